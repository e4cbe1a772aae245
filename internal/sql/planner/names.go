package planner

// This file says what a name in a clause refers to: a column, an alias or the query around it.

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// maxExpanded bounds what aliases may stand for in all, since each can double the one before it.
const maxExpanded = 50_000

// names says what a clause can refer to besides columns.
type names struct {
	aliases  int  // how many items of the select list lend it their aliases. A column of the same name comes first.
	unnest   bool // it may call unnest and window functions
	expanded bool // it is an item that an alias stands for
}

// scope returns the scope of one of the block's clauses.
func (b *block) scope(n names) *bind.Scope {
	own := &bind.Scope{Columns: b.columns, Outer: b.env.outer, Args: b.step.Args}
	own.Special = func(s *bind.Scope, e *syntax.Expr) (*plan.Expr, error) {
		if n.expanded {
			if b.expanded++; b.expanded > maxExpanded {
				return nil, fmt.Errorf("aliases stand for more than %d terms; compute some in a subquery", maxExpanded)
			}
		}
		switch {
		case e.Class == "SUBQUERY" && s != own:
			// It is computed outside the lambda, where a parameter's name would be taken for a column's. So it may read neither.
			return b.scalar(e, &bind.Scope{Outer: s})
		case e.Class == "SUBQUERY":
			return b.scalar(e, b.around())
		case e.Class == "WINDOW" && n.unnest:
			return b.windows.Bind(s, e, b.origin("Window", "", e.Span))
		case isUnnest(e) && n.unnest:
			return b.unnest(s, e)
		case isUnnest(e):
			return nil, errors.New("unnest can stand only in FROM and in the select list")
		case e.Class == "COLUMN_REF" && len(e.Names) == 1 && !own.Has(e.Names) && !isParameter(s, own, e):
			return b.alias(e, n)
		}
		return nil, nil
	}
	return own
}

// isParameter reports whether a name is that of a lambda's parameter, in a scope that lies within the clause's own.
func isParameter(s, own *bind.Scope, e *syntax.Expr) bool {
	for ; s != own; s = s.Outer {
		if s.Has(e.Names) {
			return true
		}
	}
	return false
}

// alias binds the item that a name is the alias of, the last one if there are several. It returns nil if there is none.
func (b *block) alias(e *syntax.Expr, n names) (*plan.Expr, error) {
	for i, item := range slices.Backward(b.q.Items[:n.aliases]) {
		if !strings.EqualFold(item.Alias, e.Names[0]) {
			continue
		}
		bound, err := b.scope(names{aliases: i, unnest: n.unnest, expanded: true}).Expr(item)
		if err != nil {
			return nil, err
		}
		// An edit of this use must not reach the item's text.
		return bound.Unplaced().At(e.Span), nil
	}
	return nil, nil
}

// bind binds an expression that must not read an outer query.
func (b *block) bind(e *syntax.Expr, n names) (*plan.Expr, error) {
	bound, err := b.scope(n).Expr(e)
	if err != nil {
		return nil, err
	}
	return bound, uncorrelated(bound, b.env.outer)
}

// uncorrelated refuses an expression that reads any of the outer columns.
func uncorrelated(e *plan.Expr, outer *bind.Scope) error {
	for ; outer != nil; outer = outer.Outer {
		if part, span := reading(e, plan.SetOf(outer.Columns...).Has, e.Span); part != nil {
			return syntax.Errorf(span, "%s belongs to an outer query, which is not supported here; a subquery can read the "+
				"query directly around it, in its WHERE, if it follows EXISTS or IN or is a single aggregate", part.Describe())
		}
	}
	return nil
}

// reading finds the first use of any of the columns, and the narrowest span around it.
func reading(e *plan.Expr, columns func(plan.ID) bool, span plan.Span) (*plan.Expr, plan.Span) {
	if e.Span.Known() {
		span = e.Span
	}
	if e.Op == plan.OpColumn && columns(e.Column) {
		return e, span
	}
	for _, arg := range e.Args {
		if part, span := reading(arg, columns, span); part != nil {
			return part, span
		}
	}
	return nil, span
}

// position reads an integer constant as the place of one of n columns, from 0. It gives -1 for any other expression.
func position(e *syntax.Expr, n int) (int, error) {
	if e.Class != "CONSTANT" || e.Value.Type.ID != "INTEGER" && e.Value.Type.ID != "BIGINT" {
		return -1, nil
	}
	i, _ := strconv.Atoi(string(e.Value.Value))
	if i < 1 || i > n {
		return 0, syntax.Errorf(e.Span, "there is no column %d: the select list has %d", i, n)
	}
	return i - 1, nil
}

// bareName returns the name that an expression is, if it is only that.
func bareName(e *syntax.Expr) (string, bool) {
	if e.Class != "COLUMN_REF" || len(e.Names) != 1 {
		return "", false
	}
	return e.Names[0], true
}

// aliasedItem returns the index of the last item with an alias, or -1.
func (b *block) aliasedItem(alias string) int {
	for i, item := range slices.Backward(b.items) {
		if b.aliases[i] && strings.EqualFold(item.Name, alias) {
			return i
		}
	}
	return -1
}
