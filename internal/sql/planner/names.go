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
		case e.Class == "SUBQUERY":
			return b.subquery(e, s, own, n)
		case b.env.outer != nil && e != b.binding && bind.IsAggregate(e):
			return b.outerAggregate(s, e)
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
		if bound.Has(plan.IsRandom) { // DuckDB refuses it too
			return nil, syntax.Errorf(e.Span, "%q is random, and would have another value here; compute it in a subquery", item.Alias)
		}
		// An edit of this use must not reach the item's text.
		return bound.Unplaced().At(e.Span), nil
	}
	return nil, nil
}

func (b *block) bind(e *syntax.Expr, n names) (*plan.Expr, error) { return b.scope(n).Expr(e) }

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
