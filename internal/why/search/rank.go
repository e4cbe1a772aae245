package search

// This file orders the repairs by how likely each is to be the fix, and says which may be a coincidence.

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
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

// mostListed is how many repairs a report has of a search by rules, and mostNear how many that fall short.
const (
	mostListed = 5
	mostNear   = 3
)

// score is the cost of an attempt, and more for a constant that could have been tuned to anything. For a missing row, side effects count: the more rows a change brings in, the less it says
// that the missing one is among them. Rows that it removes were right as far as anyone has said.
func (s *searcher) score(a *attempt) float64 {
	if s.Goal != witness.Missing {
		return a.cost + float64(a.tuned)*max(0, min(3, a.leeway-s.goal.evidence()))
	}
	bits := func(rows Range) float64 { return math.Log2(1 + float64(min(rows.Max, 1<<40))) }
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

// choose verifies the best attempts that reach the goal. Where none does, or they may all be coincidences, it adds those that come nearest.
func (s *searcher) choose(first *attempt) (listed []*attempt, err error) {
	defer progress.Step(s.ctx, "Checking the repairs")()
	slices.SortStableFunc(s.reached, s.compare)
	ruled := 0
	for _, a := range s.reached {
		if s.Goal == witness.Missing && a.Rule == tracedRule {
			if !slices.ContainsFunc(listed, func(better *attempt) bool { return s.repeats(a, better) }) {
				listed = append(listed, a)
			}
			continue
		}
		if ruled == s.scaled(mostListed) || ruled >= mostNear && s.fitted(a) || ruled > 0 && s.large() && !a.checked || ruled+len(listed) > 0 && s.score(a) > s.bound() && a.mends() == "" || !s.needsAll(a) ||
			slices.ContainsFunc(s.reached, func(other *attempt) bool { return extends(s.changes(a), s.changes(other)) }) ||
			slices.ContainsFunc(listed, func(better *attempt) bool { return s.Goal == witness.Missing && s.repeats(a, better) }) {
			continue
		}
		if slices.ContainsFunc(listed, func(better *attempt) bool { return s.Goal != witness.Missing && s.alike(a, better) }) {
			continue
		}
		if s.check(a); a.reaches {
			listed, ruled = append(listed, a), ruled+1
		}
	}
	if s.Goal != witness.Missing {
		listed = append(listed, s.nearest(first, listed)...)
		slices.SortStableFunc(listed, s.compare)
	}
	return listed, s.ctx.Err()
}

// repeats reports whether a repair of a missing row adds nothing to a better one from another source: it is the same query, or it makes
// more changes, or it is a rule's way to get the same side effects from the same operators.
func (s *searcher) repeats(a, better *attempt) bool {
	own, theirs := s.changes(a), s.changes(better)
	if a.Rule == tracedRule && better.Rule == tracedRule {
		return false
	}
	return extends(own, theirs) || a.frame.Code() == better.frame.Code() ||
		a.Rule != tracedRule && within(operatorsOf(theirs), operatorsOf(own)) && a.added == better.added && a.removed == better.removed
}

// nearest verifies the attempts that fall least short of the goal. Beside repairs that reach it, it gives only the likelier slips
// that take out the unwanted rows with some others, since a user seldom names all that are wrong.
func (s *searcher) nearest(first *attempt, reaching []*attempt) (near []*attempt) {
	best := math.Inf(1)
	for _, a := range reaching {
		if !s.fitted(a) {
			best = min(best, a.cost)
		}
	}
	candidates := slices.DeleteFunc(slices.Clone(s.tried), func(a *attempt) bool {
		if a.clears {
			return a.reaches || a.depth > 1 || a.Among > 0 || a.cost >= min(best, 5) || a.symptom.Missing > len(a.symptom.Wanted.Rows)*3/4 && a.cause == ""
		}
		return len(reaching) > 0 || a.reaches || a.tuned > 0 && a.distance > first.distance/4 || a.distance > 0.8*first.distance || len(a.symptom.Amiss) > 0
	})
	slices.SortStableFunc(candidates, func(a, b *attempt) int { return cmp.Compare(s.shortfall(a, first), s.shortfall(b, first)) })
	prints := map[uint64]bool{}
	for _, a := range candidates[:min(len(candidates), 3*mostNear)] {
		if len(near) == mostNear || len(prints) > 0 && s.large() || prints[a.print] || !a.clears && !s.needsAll(a) {
			continue
		}
		prints[a.print] = true
		if s.check(a); a.wrong < math.MaxInt64 && (a.clears || a.wrong < first.wrong || slices.Contains(first.pair, -1)) {
			near = append(near, a)
		}
	}
	return near
}

// shortfall weighs an attempt's distance from the goal against its cost.
func (s *searcher) shortfall(a, first *attempt) float64 {
	return a.cost + 2*fullGain*a.distance/first.distance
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

// explanations gathers repairs that change the same operators. Those of a missing row join the best of their kind; any others only
// the one before them, so that the order stays that of their likelihood.
func (s *searcher) explanations(listed []*attempt) (explanations [][]Repair) {
	for _, a := range listed {
		r := Repair{
			Setting: s.changes(a), Query: a.frame, Added: a.added, Removed: a.removed, Wrong: a.wrong, Pair: a.pair, Cause: a.mends(),
			Verified: a.reaches && (!s.Quick || s.Goal != witness.Missing), Fitted: a.reaches && s.fitted(a),
		}
		i := slices.IndexFunc(explanations, func(x []Repair) bool {
			return sameOperators(x[0].Setting, r.Setting) && x[0].Fitted == r.Fitted &&
				(s.Goal == witness.Missing || r.Cause != "" && x[0].Cause == r.Cause && x[0].Verified == r.Verified && x[len(x)-1].Query == explanations[len(explanations)-1][len(explanations[len(explanations)-1])-1].Query)
		})
		if i < 0 {
			i, explanations = len(explanations), append(explanations, nil)
		}
		explanations[i] = append(explanations[i], r)
	}
	return explanations
}

// verdict says what to make of a report whose repairs do not speak for themselves, and names the findings that none of them mends.
func (s *searcher) verdict(first *attempt, listed []*attempt) (notes []string) {
	const next = " why.Trace shows where a row comes from, and why.Audit what else is amiss."
	switch {
	case len(listed) == 0 && s.Goal == witness.Missing:
		notes = append(notes, "To look further, why.Audit checks the query for common traps, why.Trace shows where a row that is there comes from, "+
			"and why.Diff compares the result with another.")
	case !slices.ContainsFunc(listed, func(a *attempt) bool { return a.reaches }):
		notes = append(notes, "No small change that was tried gives this result."+next)
	case !slices.ContainsFunc(listed, func(a *attempt) bool { return a.reaches && !s.fitted(a) }):
		notes = append(notes, "The search had so much freedom that it would have met many other targets too, so what it found may be a coincidence. "+
			"More rows, or a number with more digits, would tell."+next)
	}
	for _, f := range s.causes {
		mended := slices.ContainsFunc(listed, func(a *attempt) bool { return a.mends() != "" && a.steps()[0].Rule == f.Kind })
		touches := slices.ContainsFunc(s.tried, func(a *attempt) bool { return a.cause == f.Message && a.distance < first.distance })
		if !mended && (touches || len(listed) == 0 || len(f.Fixes) == 0 && s.Goal != witness.Missing && f.Kind == "arbitrary-pick") {
			notes = append(notes, fmt.Sprintf("The audit found %s: %s", f.Kind, f.Message))
		}
	}
	return notes
}
