// Package bind turns parsed SQL into typed plan expressions. It is the one place where names are resolved. Read
// scope.go first, then expr.go.
package bind

import (
	"fmt"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/wording/nearest"
)

// Scope is what the names in an expression can refer to.
type Scope struct {
	Columns []plan.Column
	// Outer is searched for a name that Columns lacks.
	Outer *Scope
	// Args are the values of $1, $2 and so on.
	Args []*plan.Expr
	// Special, if set, is offered every expression first. It returns nil for those that it leaves to the scope.
	Special func(*Scope, *syntax.Expr) (*plan.Expr, error)
	// Parameters is set if the columns are those of a query around the one in hand, which reads them only through parameters.
	Parameters *Parameters
	// Alias, if set, binds a name that Columns lacks, before Outer is searched. It returns nil for one that it does not know.
	Alias func(name string) (*plan.Expr, error)
}

// Path resolves a column, which may have its alias in front and fields behind.
func (s *Scope) Path(names []string) (*plan.Expr, error) {
	for scope := s; scope != nil; scope = scope.Outer {
		e, err := scope.resolve(names)
		if e == nil && err == nil && scope.Alias != nil && len(names) == 1 {
			e, err = scope.Alias(names[0])
		}
		if e != nil || err != nil {
			return scope.lent(e, err)
		}
	}
	return nil, s.unknown(names)
}

// Has reports whether a path starts at one of this scope's own columns.
func (s *Scope) Has(names []string) bool {
	e, err := s.resolve(names)
	return e != nil || err != nil
}

// resolve returns nil and no error if the path starts at none of the scope's own columns.
func (s *Scope) resolve(names []string) (*plan.Expr, error) {
	bare, bareErr := s.follow("", names)
	if len(names) == 1 {
		return bare, bareErr
	}
	qualified, err := s.follow(names[0], names[1:])
	switch {
	case qualified != nil && bare != nil:
		return nil, fmt.Errorf("%q could be a column of the table %s or a field of the column %s; give the table another name with As",
			strings.Join(names, "."), names[0], names[0])
	case qualified != nil || err != nil && bare == nil:
		return qualified, err
	default:
		return bare, bareErr
	}
}

func (s *Scope) follow(table string, names []string) (*plan.Expr, error) {
	var found []plan.Column
	for _, c := range s.Columns {
		if strings.EqualFold(c.Name, names[0]) && (table == "" && !c.Hidden || table != "" && strings.EqualFold(c.Table, table)) {
			found = append(found, c)
		}
	}
	if visible := plan.Visible(found); len(visible) == 1 {
		found = visible
	}
	if len(found) == 0 {
		return nil, nil
	}
	if len(found) > 1 {
		return nil, ambiguous(found)
	}
	return fields(found[0].Ref(), names[1:])
}

func ambiguous(found []plan.Column) error {
	a, b := found[0], found[1]
	if a.Table == "" || b.Table == "" || strings.EqualFold(a.Table, b.Table) {
		return fmt.Errorf("%q is ambiguous; name the inputs with As and put that name in front, or Select or Rename one first", a.Name)
	}
	return fmt.Errorf("%q is ambiguous; write %s or %s (As gives other names), or Select or Rename one first",
		a.Name, quote.Path(a.Table, a.Name), quote.Path(b.Table, b.Name))
}

func (s *Scope) unknown(names []string) error {
	written := strings.Join(names, ".")
	var fields []types.Field
	var qualified []string
	for scope := s; scope != nil; scope = scope.Outer {
		for _, c := range scope.Columns {
			if !c.Hidden {
				fields = append(fields, types.Field{Name: c.Name, Type: c.Type})
			}
			if c.Table != "" && len(names) > 1 {
				qualified = append(qualified, c.Table+"."+c.Name)
			}
		}
	}
	paths := append(plan.Paths("", fields), qualified...)
	if _, near := nearest.Name(written, paths); !near {
		if list, ok := listHolding(names[len(names)-1], "", fields); ok {
			return fmt.Errorf("no column %q; the members of the list %q have such a field, which Explode reaches", written, list)
		}
		paths = paths[:len(fields)]
	}
	names = lists.Map(fields, func(f types.Field) string { return f.Name })
	return &syntax.NoColumn{Name: written, Columns: names, Hint: nearest.Hint(written, paths)}
}

// listHolding finds a list whose members have a field of this name.
func listHolding(name, prefix string, fields []types.Field) (string, bool) {
	for _, f := range fields {
		if f.Type.Kind == types.KindList {
			if _, ok := f.Type.Elem.Field(name); ok {
				return prefix + f.Name, true
			}
		}
		if path, ok := listHolding(name, prefix+f.Name+".", f.Type.Fields); ok {
			return path, true
		}
	}
	return "", false
}

// Spell returns the shortest text that resolves to a path expression in this scope. It reports false if none does.
func (s *Scope) Spell(path *plan.Expr) (string, bool) {
	root, fields, _ := path.Path()
	for scope := s; scope != nil; scope = scope.Outer {
		for _, c := range scope.Columns {
			if c.ID != root.Column {
				continue
			}
			for _, start := range [][]string{{c.Name}, {c.Table, c.Name}} {
				names := append(start, fields...)
				if e, err := s.Path(names); err == nil && e.Key() == path.Key() {
					return quote.Path(names...), true
				}
			}
		}
	}
	return "", false
}
