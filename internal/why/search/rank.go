package search

// This file orders the repairs by how likely each is to be the fix, and says which may be a coincidence.

import (
	"cmp"
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
	"github.com/wherefore-kernel/wherefore/internal/why/witness"
)

// Range bounds a number of rows.
type Range struct{ Min, Max int64 }

// Repair is a changed query, with its side effects.
type Repair struct {
	Setting          change.Setting
	Query            *lazy.Frame
	Added, Removed   Range
	Verified, Fitted bool
	Wrong            int64  // rows
	Pair             []int  // see witness.Case
	Cause            string // the message of the finding that it mends
}

// score is the cost of an attempt, and more for a constant that could have been tuned to anything. For a missing row, side effects count: the more rows a change brings in, the less it says
// that the missing one is among them. Rows that it removes were right as far as anyone has said.
func (s *searcher) score(a *attempt) float64 {
	if s.Goal != witness.Missing {
		return a.cost + float64(a.tuned)*max(0, min(3, a.leeway-s.goal.evidence()))
	}
	bits := func(rows Range) float64 { return math.Log2(1 + float64(min(rows.Max, 1<<40))) }
	if s.staged() { // a total over many rows changes them all, which says far less than that they are lost
		lost := max(0, a.removed.Max-a.added.Max)
		return a.cost + 0.6*bits(a.added) + 0.3*bits(a.removed) + bits(Range{Max: lost}) + float64(min(1, a.removed.Max))
	}
	return a.cost + 0.6*bits(a.added) + 0.6*bits(a.removed) + float64(min(1, a.removed.Max))
}

// coincidence is the chance, in bits, above which a repair is Fitted: about one in twenty.
const coincidence = -4.3

// fitted reports whether so many attempts were as likely that one of them may have met the goal by accident. A single step that
// chose nothing from the data had no such freedom.
func (s *searcher) fitted(a *attempt) bool {
	chosen := slices.DeleteFunc(a.steps(), func(at *attempt) bool { return at.leeway == at.parent.leeway })
	if len(chosen) == 0 || len(chosen) == 1 && chosen[0].Among == 0 && chosen[0].Cost < 4 {
		return false
	}
	return a.leeway-s.goal.evidence() > coincidence
}

// manyTargets reports whether the goal says so much that two constants may be tuned to it.
func (s *searcher) manyTargets() bool {
	x, ok := s.goal.(*expected)
	return ok && len(x.wanted.Rows) > 2 && x.bits > 30
}

// compare puts causes first and coincidences last, and between them what reaches the goal before what does not.
func (s *searcher) compare(a, b *attempt) int {
	tier := func(a *attempt) int {
		switch {
		case a.reaches && s.fitted(a):
			return 3
		case a.mends() != "" && (a.reaches || a.clears):
			return 0
		case a.reaches:
			return 1
		default:
			return 2
		}
	}
	if !a.reaches && !b.reaches && !a.clears && !b.clears {
		return 0 // they come in their own order
	}
	return cmp.Or(tier(a)-tier(b), cmp.Compare(s.score(a), s.score(b)), cmp.Compare(a.added.Max, b.added.Max))
}

// explanations gathers the repairs that change the same operators. For a missing row, each joins the best of its kind. Otherwise only
// the fixes of one finding do, so that the order stays that of their likelihood.
func (s *searcher) explanations(listed []*attempt) (explanations [][]Repair) {
	for _, a := range listed {
		r := Repair{
			Setting: s.changes(a), Query: a.frame, Added: a.added, Removed: a.removed, Wrong: a.wrong, Pair: a.pair, Cause: a.mends(),
			Verified: a.reaches && (!s.Quick || s.Goal != witness.Missing), Fitted: a.reaches && s.fitted(a),
		}
		i := slices.IndexFunc(explanations, func(x []Repair) bool {
			return sameOperators(x[0].Setting, r.Setting) && x[0].Fitted == r.Fitted && x[0].Verified == r.Verified &&
				(s.Goal == witness.Missing || r.Cause != "" && x[0].Cause == r.Cause)
		})
		if i < 0 || s.Goal != witness.Missing && i < len(explanations)-1 {
			i, explanations = len(explanations), append(explanations, nil)
		}
		explanations[i] = append(explanations[i], r)
	}
	return explanations
}
