package kernel

// This file writes a repaired query as a cell to paste, in the names that the notebook has.

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/dbt"
	"github.com/wherefore-kernel/wherefore/internal/frame/govalue"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/why/witness"
	"github.com/wherefore-kernel/wherefore/kernel/internal/cell"
)

var _ witness.Notebook = (*notebook)(nil)

// mostCompared is the most rows of From that are compared with those of a variable.
const mostCompared = 10_000

func (n *notebook) Asking() bool { return n.asking.Load() }

// Cell gives SQL if all that has changed was written in %%sql cells, and otherwise an expression of Go. That changes no variable.
func (n *notebook) Cell(original, repaired *lazy.Frame) (language, before, after string) {
	n.lending.Lock()
	defer n.lending.Unlock()
	names := n.session.Globals()
	if before, after, ok := n.views.script(original, repaired, names, n.Asking()); ok {
		return "SQL", before, after
	}
	maps.Copy(names, n.lent)
	session := func() string { return n.lend(names, "session", (*engine.Session)(repaired.Session())) }
	model := func(f *lazy.Frame) string { return f.ModelCode(n.lend(names, "project", f.Call().Model.Project)) }
	held := map[*lazy.Frame]string{}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(names))) {
		if frame, ok := names[name].(*engine.Frame); ok {
			held[(*lazy.Frame)(frame)] = name
		}
	}
	given, remarks := map[*lazy.Frame]string{}, ""
	after = repaired.CodeWith(session, func(f *lazy.Frame) string {
		if given[f] = held[f]; given[f] == "" && f.Call().Model != nil {
			given[f] = model(f)
		} else if given[f] == "" && f.Call().StandIn.Name != "" {
			if given[f] = sameRows(names, f, session); given[f] == "" {
				given[f] = n.lend(names, "input", (*engine.Frame)(f))
			}
		}
		remark := fmt.Sprintf("// The kernel has given the name %s to the result of %s in %s.\n", given[f], f.Call().Name, site.Of(f))
		if n.lent[given[f]] != nil && !strings.Contains(remarks, "name "+given[f]+" ") {
			remarks += remark
		}
		return given[f]
	})
	before = original.CodeWith(session, func(f *lazy.Frame) string {
		if given[f] == "" && f.Call().Model != nil {
			return model(f)
		}
		return cmp.Or(given[f], f.Call().StandIn.Name)
	})
	return "Go", remarks + before, remarks + after
}

// sameRows returns code for a call of From, if some variable has its very rows. Otherwise it returns "".
func sameRows(names map[string]any, f *lazy.Frame, session func() string) string {
	rows, ok := f.Call().StandIn.Value.(*source.Rows)
	if !ok || len(rows.Values) > mostCompared {
		return ""
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if v := reflect.ValueOf(names[name]); v.Kind() == reflect.Slice && v.Len() == len(rows.Values) {
			if table, err := govalue.Table(names[name]); err == nil && reflect.DeepEqual(table, rows) {
				return session() + ".From(" + name + ")"
			}
		}
		frame, _ := names[name].(*engine.Frame)
		if other := (*lazy.Frame)(frame); other != nil && other.Session() == f.Session() && reflect.DeepEqual(other.Call().StandIn.Value, any(rows)) {
			return name
		}
	}
	return ""
}

// holder returns the name of a variable that holds a pointer, or "". Of several it prefers db, and then the first.
func holder(names map[string]any, pointer any) string {
	for _, name := range append([]string{"db"}, slices.Sorted(maps.Keys(names))...) {
		if reflect.TypeOf(names[name]) == reflect.TypeOf(pointer) && names[name] == pointer {
			return name
		}
	}
	return ""
}

// lend returns the name of a variable that holds a frame, a session or a project. If there is none, there will be once the cell has ended.
func (n *notebook) lend(names map[string]any, stem string, value any) string {
	name := holder(names, value)
	for i := 1; name == ""; i++ {
		if _, taken := names[stem+strconv.Itoa(i)]; !taken {
			name = stem + strconv.Itoa(i)
			names[name], n.lent[name] = value, value
		}
	}
	return name
}

// declareLent declares the variables that the code of repairs has been written with.
func (n *notebook) declareLent() {
	n.lending.Lock()
	defer n.lending.Unlock()
	for name, value := range n.lent {
		if n.session.Scope().Lookup(name) != nil {
			continue
		}
		switch value := value.(type) {
		case *engine.Frame:
			cell.Define(n.session, name, value)
		case *engine.Session:
			cell.Define(n.session, name, value)
		case *dbt.Project:
			cell.Define(n.session, name, value)
		}
	}
	clear(n.lent)
}
