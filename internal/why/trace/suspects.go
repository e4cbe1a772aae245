package trace

// This file picks the joins of a long chain that get the costly changes. A guessed key repeats the rows, and a right or a full join
// adds marks that every later operator carries, so the cost of offering those everywhere would grow with the cube of the length.

import (
	"cmp"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
)

// maxSuspects is how many joins that lie above each other get all their changes.
const maxSuspects = 12

// trustedJoins gives the joins that do not. They are those whose keys look most as if they belonged together.
func (t *Tracer) trustedJoins() map[plan.Origin]bool {
	written := func(n plan.Node) bool { return plan.Is[*plan.Join](n) && n.Origin().Kind == "Join" }
	var joins []*plan.Join
	heights, seen, trusted := map[plan.Node]int{}, map[plan.Origin]bool{}, map[plan.Origin]bool{}
	var height func(plan.Node) int
	height = func(n plan.Node) int {
		if _, known := heights[n]; !known {
			below := 0
			for _, input := range n.Inputs() {
				below = max(below, height(input))
			}
			heights[n] = below + int(ones(written(n)))
			if written(n) && !seen[n.Origin()] {
				joins, seen[n.Origin()] = append(joins, n.(*plan.Join)), true
			}
		}
		return heights[n]
	}
	longest, most := height(t.root), t.Budget(maxSuspects)
	if t.longest = longest; longest <= most {
		return trusted
	}
	most = max(most, most*len(joins)/longest) // joins that lie beside each other add to the cost, and do not multiply it
	fit := map[*plan.Join]float64{}
	for _, n := range joins {
		fit[n] = t.fit(n)
	}
	slices.SortStableFunc(joins, func(a, b *plan.Join) int { return cmp.Compare(fit[a], fit[b]) })
	for _, n := range joins[min(most, len(joins)):] {
		trusted[n.Origin()] = true
	}
	if len(trusted) > 0 {
		remark(&t.Cuts, "A right or a full join, and the swaps that Discover comes up with, were tried only in the %d joins whose keys match worst.", most)
	}
	return trusted
}

// fit scores how well the worst key of a join matches.
func (t *Tracer) fit(n *plan.Join) float64 {
	j, worst := &joining{columns: [2]plan.Set{plan.SetOf(n.Left.Columns()...), plan.SetOf(n.Right.Columns()...)}}, 1.0
	for _, e := range n.Conditions {
		if pair, isKey := j.key(e); isKey {
			worst = min(worst, compose.Must(t.finder.Affinity(t.ctx, t.session, pair[left], pair[right])))
		}
	}
	return worst
}

// Runs scales a budget for runs of the query. A long chain of joins gets fewer, since the engine is slow to put them in order.
func (t *Tracer) Runs(usual int) int {
	return t.Budget(max(usual/5, usual*maxSuspects/max(maxSuspects, t.longest)))
}
