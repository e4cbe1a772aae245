package plan

// This file joins conditions and takes them apart.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
)

// And joins conditions, and is true when there are none.
func And(conditions ...*Expr) *Expr { return connect(OpAnd, true, conditions) }

// Or joins conditions, and is false when there are none.
func Or(conditions ...*Expr) *Expr { return connect(OpOr, false, conditions) }

func connect(op Op, neutral bool, conditions []*Expr) *Expr {
	var kept []*Expr
	for _, c := range conditions {
		switch {
		case c.Is(!neutral):
			return c
		case !c.Is(neutral) && !slices.Contains(kept, c):
			kept = append(kept, c)
		}
	}
	switch len(kept) {
	case 0:
		return Bool(neutral)
	case 1:
		return kept[0]
	default:
		return Must(op, kept...)
	}
}

// Is reports whether the expression is the constant true or false.
func (e *Expr) Is(value bool) bool {
	b, ok := e.Value.(bool)
	return ok && e.Op == OpLiteral && b == value
}

// Conjuncts splits a condition at its ANDs.
func Conjuncts(e *Expr) []*Expr {
	if e.Op != OpAnd {
		return []*Expr{e}
	}
	return slices.Concat(lists.Map(e.Args, Conjuncts)...)
}
