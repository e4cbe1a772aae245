package decorrelate

// This file has the rule for a recursive query, whose rounds then carry the parameters as further columns.

import (
	"maps"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
)

// recursion runs the rounds for all values of the parameters at once. The domain of a later round is that of the one before, so
// a value whose own rounds have ended gets no more rows.
func (l lifter) recursion(n *plan.Recursion, wanted ordering) rows {
	if wanted == bySources {
		compose.Check(&Refusal{n.Origin().Span, "LIMIT without ORDER BY over a recursion that reads an outer query"})
	}
	rounds := plan.NewRounds(slices.Concat(n.Columns(), l.parameters))
	later := l
	later.outer, later.rounds = plan.NewLastRound(rounds), map[plan.ID]plan.Rounds{n.Rounds.ID: rounds}
	later.arguments = plan.Refs(later.outer.Columns()[len(n.Columns()):])
	maps.Copy(later.rounds, l.rounds)
	var inputs [2]plan.Node
	for i, own := range []lifter{l, later} {
		r := own.bound(own.lift(n.Inputs()[i], unordered))
		inputs[i] = r.selecting(plan.Refs(slices.Concat(n.Inputs()[i].Columns(), l.parameters)))
	}
	return l.carried(n, compose.Must(plan.NewRecursion(n.Origin(), rounds, inputs[0], inputs[1], n.All)))
}

// depends reports whether a plan's rows depend on the parameters.
func (l lifter) depends(root plan.Node) bool {
	return plan.HasExpr(root, dependent) || slices.ContainsFunc(plan.Find[*plan.LastRound](root), func(n *plan.LastRound) bool {
		_, carries := l.rounds[n.Rounds.ID]
		return carries
	})
}
