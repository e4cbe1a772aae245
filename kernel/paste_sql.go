package kernel

// This file writes a repaired query as %%sql commands.

import (
	"maps"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/sql/planner"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
)

// script is the %%sql commands that make a query, while they are worked out.
type script struct {
	views         *views
	originals     []*lazy.Frame
	now           map[string]any         // the variables
	holds         map[string]*lazy.Frame // those that the commands so far have changed
	reads         map[string]*lazy.Frame // what the queries so far need each name to go on holding
	inline        *lazy.Frame            // the query, if it was written within a question
	before, after []string
}

// script writes a repaired query as %%sql commands. Those give each changed view its new text, and end with the query's rows.
func (v *views) script(original, repaired *lazy.Frame, variables map[string]any, asking bool) (before, after string, ok bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	s := &script{views: v, originals: original.Calls(), now: variables, holds: map[string]*lazy.Frame{}, reads: map[string]*lazy.Frame{}}
	name := ""
	for _, view := range slices.Sorted(maps.Keys(v.origins)) {
		if o := v.origins[view]; name == "" && o.isView() && (*lazy.Frame)(o.frame) == original && variables[view] == any(o.frame) {
			name = view
		}
	}
	if asking && holder(variables, (*engine.Frame)(original)) == "" {
		s.inline = repaired
	}
	written, ok := s.define(name, repaired)
	if !ok || !s.settles() {
		return "", "", false
	}
	if !written {
		last := "%%sql\nFROM " + quote.Path(name)
		s.before, s.after = append(s.before, last), append(s.after, last)
	}
	return strings.Join(s.before, "\n\n"), strings.Join(s.after, "\n\n"), true
}

// held returns the frame that a name holds after the commands so far.
func (s *script) held(name string) *lazy.Frame {
	if f := s.holds[name]; f != nil {
		return f
	}
	f, _ := s.now[name].(*engine.Frame)
	return (*lazy.Frame)(f)
}

// define makes a name hold a frame, after the names that it reads. It needs no command of its own for a view that follows those.
func (s *script) define(name string, f *lazy.Frame) (written, ok bool) {
	call := f.Call().Inlined()
	if call.Name != "SQL" || call.Model != nil || !site.InCommand(site.Of(f)) && f != s.inline {
		return false, false
	}
	if len(call.Inputs) == 0 && s.now["db"] != any((*engine.Session)(f.Session())) {
		return false, false
	}
	tables := planner.FindTablesIn(f.Session(), call.Texts[0], slices.Collect(maps.Keys(call.Tables))).Used
	if len(tables) != len(call.Inputs) {
		return false, false
	}
	for i, input := range call.Inputs {
		if s.held(tables[i]) != input {
			if _, ok := s.define(tables[i], input); !ok {
				return false, false
			}
		}
	}
	for i, input := range call.Inputs {
		if s.held(tables[i]) != input || tables[i] != name && s.reads[tables[i]] != nil && s.reads[tables[i]] != input {
			return false, false
		}
		if tables[i] != name {
			s.reads[tables[i]] = input
		}
	}
	o := s.views.origins[name]
	follows := o.isView() && s.holds[name] == nil && o.earlier == nil && o.query == call.Texts[0] && (*lazy.Frame)(o.frame).Session() == f.Session()
	if s.holds[name] = f; follows {
		return false, true
	}
	was := call.Texts[0]
	if i := slices.IndexFunc(s.originals, f.SameCall); i >= 0 {
		was = s.originals[i].Call().Texts[0]
	}
	section := func(query string) string {
		return strings.TrimSpace("%%sql "+name) + "\n" + strings.TrimRight(strings.TrimLeft(query, "\r\n"), " \t\r\n")
	}
	s.before, s.after = append(s.before, section(was)), append(s.after, section(call.Texts[0]))
	return true, true
}

// settles reports whether each name ends with the frame that was read by it. One that the commands leave alone must not
// follow one that they change.
func (s *script) settles() bool {
	ok := true
	for name, f := range s.reads {
		if ok = ok && s.held(name) == f; s.holds[name] == nil {
			s.views.walk(name, s.views.origins[name], func(read string, _ *origin) { ok = ok && s.holds[read] == nil })
		}
	}
	return ok
}
