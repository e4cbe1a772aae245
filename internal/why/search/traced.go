package search

// This file makes steps of the settings that a trace proposes.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/why/change"
	"github.com/wherefore-kernel/wherefore/internal/why/slip"
)

const tracedRule = "trace"

// traced gives a setting the cost of the slips that it undoes, on the scale of package slip.
func traced(setting change.Setting) step {
	st := step{Edit: slip.Edit{Rule: tracedRule, Tuned: setting.Tuned() > 0}, setting: setting}
	for _, o := range setting {
		st.Cost, st.Among = st.Cost+cost(o), max(st.Among, o.Among)
	}
	return st
}

func cost(o *change.Option) float64 {
	switch {
	case o.Kind == change.Drop:
		return 5
	case o.Kind == change.Swap && o.Choice.Operator.Kind == "Join":
		return 6
	case o.Kind == change.Swap:
		return 4.25 + 0.25*float64(o.Weight)
	case o.Choice.Operator.Kind == "Limit":
		return 4.5
	case o.Shape == "turned" || o.Shape == "comparison" && o.Distance > 0: // not only at the boundary
		return 5
	case o.Choice.Operator.Kind == "OrderBy" || o.Choice.Operator.Kind == "Window": // the other direction
		return 2.5
	default:
		return 4
	}
}

// distinct leaves out a candidate that only spells an earlier one otherwise, as >= 1 does > 0. The two make the same swaps and have
// the same side effects.
func (e *explainer) distinct(found []candidate) (kept []candidate) {
	e.preferEqualities(found)
	for _, c := range found {
		if e.Quick || !slices.ContainsFunc(kept, func(other candidate) bool {
			return sameStory(c.setting, other.setting) && c.added == other.added && c.removed == other.removed
		}) {
			kept = append(kept, c)
		}
	}
	return kept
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
