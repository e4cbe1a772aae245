package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

// Range bounds a number of rows.
type Range struct{ Min, Max int64 }

// Repair is a setting that works, with its query and its side effects.
type Repair struct {
	Setting        change.Setting
	Query          *lazy.Frame
	Added, Removed Range
	Verified       bool
}

// rank gathers the repairs by their operators, and orders both: fewer operators first, then fewer side effects.
func (e *explainer) rank(found []candidate) (explanations [][]Repair) {
	e.preferEqualities(found)
	for n, c := range found {
		// Two ways to write one change, as > 0 and >= 1 are, show as the same swaps with the same side effects.
		if !e.Quick && slices.ContainsFunc(found[:n], func(other candidate) bool {
			return sameStory(c.setting, other.setting) && c.added == other.added && c.removed == other.removed
		}) {
			continue
		}
		i := slices.IndexFunc(explanations, func(x []Repair) bool { return sameOperators(x[0].Setting, c.setting) })
		if i < 0 {
			i, explanations = len(explanations), append(explanations, nil)
		}
		explanations[i] = append(explanations[i], Repair{c.setting, c.frame, c.added, c.removed, !e.Quick})
	}
	bySideEffects := func(a, b Repair) int { return cmp.Compare(a.sideEffects(), b.sideEffects()) }
	for _, x := range explanations {
		slices.SortStableFunc(x, bySideEffects)
	}
	slices.SortStableFunc(explanations, func(a, b []Repair) int {
		return cmp.Or(len(operatorsOf(a[0].Setting))-len(operatorsOf(b[0].Setting)), bySideEffects(a[0], b[0]))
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
			return !lists(other) && (!e.Quick || other.removed.Max == 0) && sameStory(c.setting, other.setting)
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
