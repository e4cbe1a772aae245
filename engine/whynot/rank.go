package whynot

import (
	"cmp"
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot/internal/change"
	"github.com/wherefore-kernel/wherefore/internal/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/witness"
)

// rank gathers the repairs by their operators, and orders both: fewer operators first, then fewer side effects.
func (e *explainer) rank(found []candidate) []Explanation {
	operators := map[plan.Origin]Operator{}
	for _, op := range plan.NewGraph(e.root).Operators() {
		line, column := lazy.PlaceInSQL(op.Origin)
		operators[op.Origin] = Operator{ID: op.ID, Kind: op.Kind, Text: op.Text, Position: op.Position, SQLLine: line, SQLColumn: column}
	}
	byID := func(a, b Operator) int { return a.ID - b.ID }
	e.preferEqualities(found)
	var explanations []Explanation
	for n, c := range found {
		made := &witness.Case{Original: e.query, Repaired: c.frame, Root: e.root, Missing: e.missing, Without: map[int]*lazy.Frame{}}
		repair := Repair{Query: (*engine.Frame)(c.frame), Verified: !e.quick, Added: c.added, Removed: c.removed, file: witness.Hold(made)}
		var changed []Operator
		for _, o := range c.setting {
			op := operators[o.Choice.Operator]
			others := c.setting.Only(func(other *change.Option) bool { return other.Choice.Operator != o.Choice.Operator })
			made.Without[op.ID], _ = others.Apply(e.query, e.root) // edits that fit together also fit without some
			repair.Changes, changed = append(repair.Changes, Change{Operator: op, Before: o.Choice.Before, After: o.After}), append(changed, op)
		}
		slices.SortStableFunc(repair.Changes, func(a, b Change) int { return byID(a.Operator, b.Operator) })
		slices.SortFunc(changed, byID)
		changed = slices.Compact(changed)
		i := slices.IndexFunc(explanations, func(x Explanation) bool { return slices.Equal(x.Operators, changed) })
		if i < 0 {
			i, explanations = len(explanations), append(explanations, Explanation{Operators: changed})
		}
		// Two ways to write one change, as > 0 and >= 1 are, show as the same swaps with the same side effects.
		same := func(other candidate) bool {
			return sameOperators(c.setting, other.setting) && slices.Equal(swaps(c.setting), swaps(other.setting)) &&
				c.added == other.added && c.removed == other.removed
		}
		if e.quick || !slices.ContainsFunc(found[:n], same) {
			explanations[i].Repairs = append(explanations[i].Repairs, repair)
		}
	}
	for _, x := range explanations {
		slices.SortStableFunc(x.Repairs, func(a, b Repair) int { return cmp.Compare(a.sideEffects(), b.sideEffects()) })
	}
	slices.SortStableFunc(explanations, func(a, b Explanation) int {
		return cmp.Or(len(a.Operators)-len(b.Operators), cmp.Compare(a.Repairs[0].sideEffects(), b.Repairs[0].sideEffects()))
	})
	return explanations
}

// preferEqualities puts a repair that makes an IN of an equality after its sibling that does not. That decides only where their
// side effects are the same, as when no row has the constant that was written. Bounds that are the same do not show that.
func (e *explainer) preferEqualities(found []candidate) {
	lists := func(c candidate) bool {
		return slices.ContainsFunc(c.setting, func(o *change.Option) bool { return o.Lists })
	}
	for i, c := range found {
		j := slices.IndexFunc(found[i:], func(other candidate) bool {
			return !lists(other) && (!e.quick || other.removed.Max == 0) &&
				sameOperators(c.setting, other.setting) && slices.Equal(swaps(c.setting), swaps(other.setting))
		})
		if j > 0 && lists(c) {
			found[i], found[i+j] = found[i+j], found[i]
		}
	}
}

// sideEffects is the upper bound on the rows added and removed.
func (r Repair) sideEffects() int64 {
	return r.Added.Max + min(r.Removed.Max, math.MaxInt64-r.Added.Max)
}
