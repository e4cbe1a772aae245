package kernel

// This file keeps the frames of %%sql cells up with the names that they read, as a database does its views.

import (
	"maps"
	"slices"
	"sync"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/site"
)

// origin is where the value of a global variable came from: a %%sql cell, which makes it a view, or else a statement of Go.
type origin struct {
	at site.Position

	query  string
	frame  *engine.Frame // the view as it now stands
	tables engine.Tables // what each name that it reads held when frame was built
	// earlier is what the view's own name meant before, if it reads that. Where that was Go's frame, it has no query.
	earlier *origin

	// sources are the views that a value of Go was made from, and the names that they read. Each says whether it has changed.
	sources map[string]bool
}

func (o *origin) isView() bool { return o != nil && o.query != "" }

func (o *origin) build(session *engine.Session, tables engine.Tables) {
	o.frame = session.SQL(o.query, tables)
	site.Restamp((*lazy.Frame)(o.frame), o.at)
}

func (o *origin) session() *engine.Session {
	return (*engine.Session)((*lazy.Frame)(o.frame).Session())
}

// views holds the origins of a session's variables. The goroutines of cells use it too, so its entry points lock it.
type views struct {
	mu        sync.Mutex
	origins   map[string]*origin
	variables map[string]**engine.Frame // those in scope
	seen      engine.Tables             // what they held when the views were last brought up to date

	// What the running cell has done, or has been told.
	refreshed, outdated, warned map[string]bool
}

func newViews() *views {
	return &views{
		origins: map[string]*origin{}, seen: engine.Tables{},
		refreshed: map[string]bool{}, outdated: map[string]bool{}, warned: map[string]bool{},
	}
}

func (v *views) current(name string) *engine.Frame {
	if variable := v.variables[name]; variable != nil {
		return *variable
	}
	return nil
}

// beforeUse is called whenever Go is about to use a global frame, so that a view is right in the middle of a cell too.
func (v *views) beforeUse() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.follow()
}

// rescope takes the frame variables that are now in scope, and forgets each name that is no longer a variable.
func (v *views) rescope(variables map[string]**engine.Frame, isVariable func(name string) bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.variables = variables
	for name := range variables {
		if _, known := v.seen[name]; !known {
			v.seen[name] = nil
		}
	}
	maps.DeleteFunc(v.origins, func(name string, _ *origin) bool { return !isVariable(name) })
	v.follow()
	maps.DeleteFunc(v.seen, func(name string, _ *engine.Frame) bool { return variables[name] == nil })
}

// follow builds again each view that reads a name which has changed, and marks the values of Go that were made from one.
// A view that Go has assigned to is a view no more.
func (v *views) follow() {
	changed := false
	for name, frame := range v.seen {
		changed = changed || v.current(name) != frame
	}
	if !changed {
		return
	}
	maps.DeleteFunc(v.origins, func(name string, o *origin) bool { return o.isView() && o.frame != v.current(name) })
	done := map[*origin]bool{}
	for name, o := range v.origins {
		v.refresh(name, o, done)
	}
	for source, frame := range v.seen {
		if v.seen[source] = v.current(source); v.seen[source] != frame {
			v.outdate(source)
		}
	}
}

func (v *views) refresh(name string, o *origin, done map[*origin]bool) {
	if !o.isView() || done[o] {
		return
	}
	done[o] = true
	tables := engine.Tables{}
	for table := range o.tables {
		v.refresh(table, v.input(name, o, table), done)
		if tables[table] = v.current(table); table == name {
			tables[table] = o.earlier.frame
		}
	}
	if maps.Equal(tables, o.tables) {
		return
	}
	o.tables = maps.Clone(tables)
	maps.DeleteFunc(tables, func(_ string, frame *engine.Frame) bool { return frame == nil }) // so that the view fails
	o.build(sessionOf(slices.Sorted(maps.Keys(tables)), tables, o.session()), tables)
	if v.origins[name] == o {
		*v.variables[name], v.refreshed[name] = o.frame, true
	}
}

// input returns the origin of a table that the view of some name reads, or nil.
func (v *views) input(name string, view *origin, table string) *origin {
	if table == name {
		return view.earlier
	}
	return v.origins[table]
}

// walk visits a name with its origin, and then all that it reads if it is a view, at any depth.
func (v *views) walk(name string, o *origin, visit func(string, *origin)) {
	seen := map[*origin]bool{}
	var step func(string, *origin)
	step = func(name string, o *origin) {
		if visit(name, o); o.isView() && !seen[o] {
			seen[o] = true
			for _, table := range slices.Sorted(maps.Keys(o.tables)) {
				step(table, v.input(name, o, table))
			}
		}
	}
	step(name, o)
}

// circle returns a view that a new one reads, and that reads the new one's name in turn. It returns "" if there is none.
func (v *views) circle(name string, view *origin) (through string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, table := range slices.Sorted(maps.Keys(view.tables)) {
		v.walk(table, v.origins[table], func(read string, _ *origin) {
			if read == name && table != name && through == "" {
				through = table
			}
		})
	}
	return through
}

// define records the view that a name is about to hold, and returns its frame. The same query over the same frames keeps
// the frame that it had, so that running a cell again outdates nothing.
func (v *views) define(name string, view *origin) *engine.Frame {
	v.mu.Lock()
	defer v.mu.Unlock()
	old := v.origins[name]
	if old.isView() && old.query == view.query && maps.Equal(old.tables, view.tables) && old.session() == view.session() {
		view.frame = old.frame
		site.Restamp((*lazy.Frame)(view.frame), view.at)
	}
	if frame, readsItself := view.tables[name]; readsItself {
		if view.earlier = old; old == nil {
			view.earlier = &origin{}
		}
		view.earlier.frame = frame
	}
	v.origins[name], v.refreshed[name] = view, false
	return view.frame
}
