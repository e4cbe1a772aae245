package bind

// This file binds a name that is no column's, and a column by its position.

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/builtin"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// The functions that need no brackets.
var (
	bareClocks = []string{"current_date", "current_timestamp", "current_time", "localtimestamp", "localtime"}
	bareOthers = []string{"current_catalog", "current_schema", "current_role", "current_user", "session_user", "user"}
)

// reference binds a path. A name that no column has may be a table's, which stands for a struct of its columns, or a function's.
func (s *Scope) reference(e *syntax.Expr) (*plan.Expr, error) {
	name := strings.ToLower(e.Names[0])
	for scope := s; scope != nil; scope = scope.Outer {
		if scope.lambda() && len(e.Names) > 1 && scope.Has(e.Names[:1]) {
			if column, err := scope.Outer.qualified(e.Names); column != nil || err != nil {
				return column, err // DuckDB takes t.x for a table's column, even if t is a parameter too
			}
		}
		if len(e.Names) > 1 && !scope.lambda() || scope.Has(e.Names) {
			return s.Path(e.Names)
		}
		columns := slices.DeleteFunc(slices.Clone(scope.Columns), func(c plan.Column) bool { return !strings.EqualFold(c.Table, name) })
		if len(columns) > 0 {
			return scope.lent(plan.Struct(lists.Map(columns, func(c plan.Column) string { return c.Name }), plan.Refs(columns)))
		}
	}
	switch {
	case len(e.Names) == 1 && slices.Contains(bareClocks, name):
		return clocks[name](e.Now)
	case len(e.Names) == 1 && slices.Contains(bareOthers, name):
		return builtin.Call(name)
	default:
		return s.Path(e.Names)
	}
}

// qualified returns nil and no error unless a path starts with a table's name and one of its columns.
func (s *Scope) qualified(names []string) (*plan.Expr, error) {
	for ; s != nil; s = s.Outer {
		if column, err := s.follow(names[0], names[1:]); column != nil || err != nil {
			return s.lent(column, err)
		}
	}
	return nil, nil
}

// positional binds #n, which counts the columns of FROM.
func (s *Scope) positional(n int) (*plan.Expr, error) {
	for s.lambda() {
		s = s.Outer
	}
	switch {
	case len(plan.Visible(s.Columns)) < len(s.Columns):
		return nil, errors.New("a column's position is not supported where USING, NATURAL or Flatten has merged columns; write its name")
	case n < 1 || n > len(s.Columns):
		return nil, fmt.Errorf("there is no column #%d: the input has %d", n, len(s.Columns))
	default:
		return s.Columns[n-1].Ref(), nil
	}
}
