package bind

// This file turns conjuncts into Where operators.

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// boundedValue returns what a condition bounds from one side by a constant, as x >= 5 does x. It is nil for any other.
func boundedValue(e *plan.Expr) *plan.Expr {
	if !slices.Contains([]plan.Op{plan.OpLt, plan.OpLe, plan.OpGt, plan.OpGe}, e.Op) {
		return nil
	}
	left, right := len(e.Args[0].Reads()) > 0, len(e.Args[1].Reads()) > 0
	switch {
	case left && !right:
		return e.Args[0].Uncast()
	case right && !left:
		return e.Args[1].Uncast()
	default:
		return nil
	}
}

// Filters puts one Where above the input for each conjunct, except that the bounds on one value stay together. The
// origin gives the call and its position; each operator gets its own text and span.
func Filters(origin plan.Origin, text *syntax.Text, input plan.Node, conjuncts []*plan.Expr) (plan.Node, error) {
	var groups [][]*plan.Expr
	ranges := map[string]int{}
	for _, c := range conjuncts {
		if bounded := boundedValue(c); bounded != nil {
			if i, ok := ranges[bounded.Key()]; ok {
				groups[i] = append(groups[i], c)
				continue
			}
			ranges[bounded.Key()] = len(groups)
		}
		groups = append(groups, []*plan.Expr{c})
	}
	for _, group := range groups {
		texts := lists.Map(group, func(c *plan.Expr) string { return text.Of(c.Span) })
		origin = origin.At(group[0].Span)
		origin.Kind, origin.Text = "Where", strings.Join(texts, " AND ")
		condition := group[0]
		if len(group) > 1 {
			condition = plan.And(group...)
		}
		var err error
		if input, err = plan.NewFilter(origin, input, condition); err != nil {
			return nil, syntax.At(origin.Span, err)
		}
	}
	return input, nil
}
