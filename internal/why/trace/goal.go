package trace

import (
	"maps"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// Bounds on one backtraced condition. A larger one is not pushed further, which costs only speed.
const (
	maxGoalParts    = 2000
	maxGoalVariants = 64
)

// backtrace restates a goal over a node's input. Defined gives, for a column that the node makes, every expression that
// it could hold under some swap; a row stays if it passes under any. A condition on any other column is left behind.
func backtrace(goal []*plan.Expr, defined map[plan.ID][]*plan.Expr, passed plan.Set) []*plan.Expr {
	var below []*plan.Expr
	for _, g := range goal {
		if restated := restate(g, defined, passed); restated != nil {
			below = append(below, plan.Conjuncts(restated)...)
		}
	}
	return below
}

func restate(g *plan.Expr, defined map[plan.ID][]*plan.Expr, passed plan.Set) *plan.Expr {
	combinations := []map[plan.ID]*plan.Expr{{}}
	for _, id := range g.Reads() {
		variants := defined[id]
		switch {
		case variants == nil && passed[id]:
			continue
		case variants == nil || len(combinations)*len(variants) > maxGoalVariants:
			return nil
		}
		var extended []map[plan.ID]*plan.Expr
		for _, c := range combinations {
			for _, v := range variants {
				next := map[plan.ID]*plan.Expr{id: v}
				maps.Copy(next, c)
				extended = append(extended, next)
			}
		}
		combinations = extended
	}
	var cases []*plan.Expr
	parts := 0
	for _, c := range combinations {
		restated, err := g.Substitute(c)
		if err != nil || restated.Has(func(*plan.Expr) bool { parts++; return parts > maxGoalParts }) {
			return nil
		}
		cases = append(cases, restated)
	}
	return plan.Or(cases...)
}

// rejectsNull reports whether the goal fails for every row in which all these columns are NULL. It may say no wrongly,
// which costs only speed.
func rejectsNull(goal []*plan.Expr, null plan.Set) bool {
	return slices.ContainsFunc(goal, func(g *plan.Expr) bool {
		switch g.Op {
		case plan.OpAnd:
			return rejectsNull(g.Args, null)
		case plan.OpOr:
			return !slices.ContainsFunc(g.Args, func(arg *plan.Expr) bool { return !rejectsNull([]*plan.Expr{arg}, null) })
		case plan.OpIsNotNull:
			return givesNull(g.Args[0], null)
		default:
			return givesNull(g, null)
		}
	})
}

// rejectsPadding is rejectsNull for the rows that an outer join pads. It also evaluates the conditions that read only the padded
// columns and put a constant in place of NULL, as a subquery's count of no rows does.
func (t *Tracer) rejectsPadding(goal []*plan.Expr, null plan.Set) bool {
	return rejectsNull(goal, null) || slices.ContainsFunc(goal, func(g *plan.Expr) bool {
		if !null.Covers(g) || !g.Has(func(e *plan.Expr) bool { return e.Op == plan.OpCoalesce }) {
			return false
		}
		padded, err := g.Rewrite(func(e *plan.Expr) (*plan.Expr, error) {
			if e.Op == plan.OpColumn && null[e.Column] {
				return plan.Literal(nil, e.Type), nil
			}
			return nil, nil
		})
		return err == nil && t.fold(padded) != true
	})
}

func givesNull(e *plan.Expr, null plan.Set) bool {
	switch is := e.Function().Is; {
	case e.Op == plan.OpColumn:
		return null[e.Column]
	case is.Any(plan.StrictInFirst):
		return givesNull(e.Args[0], null)
	default:
		return is.Any(plan.Strict) && slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return givesNull(arg, null) })
	}
}

// seeksMember reports whether a condition says only that some member of a list column passes a test of its own.
func seeksMember(g *plan.Expr) bool {
	if g.Op != plan.OpGe || g.Args[1].Value != int64(1) || g.Args[0].Op != "length" {
		return false
	}
	filter := g.Args[0].Args[0]
	return filter.Op == "list_filter" && filter.Args[0].Op == plan.OpColumn && len(filter.Args[1].Reads()) == 0
}
