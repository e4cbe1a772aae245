package search

// This file picks the attempts that a report lists, and words what they leave unsaid.

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/why/witness"
)

// The most repairs that a report has besides those of a trace, and the most that are only near or may be coincidences.
const (
	mostListed = 5
	mostWeak   = 3
)

// choose verifies the best attempts that reach the goal, and adds those that come nearest.
func (s *searcher) choose(first *attempt) (listed []*attempt, err error) {
	defer progress.Step(s.ctx, "Checking the repairs")()
	slices.SortStableFunc(s.reached, s.compare)
	ruled := 0
	for _, a := range s.reached {
		traced := s.Goal == witness.Missing && a.Rule == tracedRule && !s.staged() // it has been weeded and run
		if !traced && !s.worthListing(a, len(listed), ruled) || slices.ContainsFunc(listed, func(better *attempt) bool { return s.repeats(a, better) }) {
			continue
		}
		if s.check(a); !a.reaches {
			continue
		}
		if listed = append(listed, a); !traced {
			ruled++
		}
	}
	if s.Goal != witness.Missing {
		listed = append(listed, s.nearest(first, listed)...)
		slices.SortStableFunc(listed, s.compare)
	}
	return listed, s.ctx.Err()
}

// worthListing takes the number of better repairs, and of those among them that no trace gave.
func (s *searcher) worthListing(a *attempt, listed, ruled int) bool {
	switch {
	case ruled == s.scaled(mostListed), ruled >= mostWeak && s.fitted(a):
		return false
	case ruled > 0 && s.large() && !a.checked && a.held == nil: // it would take another run
		return false
	case listed > 0 && s.score(a) > s.bound() && a.mends() == "":
		return false
	default:
		return !slices.ContainsFunc(s.reached, func(other *attempt) bool { return extends(s.changes(a), s.changes(other)) }) && s.needsAll(a)
	}
}

// repeats reports whether a repair adds nothing to a better one. For a missing row, that is so if it is the same query, if it makes
// more changes, or if it is a rule's way to get the same side effects from the same operators.
func (s *searcher) repeats(a, better *attempt) bool {
	if s.Goal != witness.Missing {
		return s.alike(a, better)
	}
	if a.Rule == tracedRule && better.Rule == tracedRule {
		return false
	}
	own, theirs := s.changes(a), s.changes(better)
	return extends(own, theirs) || a.frame.Key() == better.frame.Key() ||
		a.Rule != tracedRule && within(operatorsOf(theirs), operatorsOf(own)) && a.added == better.added && a.removed == better.removed
}

// nearest verifies the attempts that fall least short of the goal, where none reaches it. It also gives the likely slips that take out
// the unwanted rows together with some others, since a user seldom names all that are wrong.
func (s *searcher) nearest(first *attempt, reaching []*attempt) (near []*attempt) {
	likely := 5.0
	for _, a := range reaching {
		if !s.fitted(a) {
			likely = min(likely, a.cost)
		}
	}
	candidates := slices.DeleteFunc(slices.Clone(s.tried), func(a *attempt) bool {
		switch {
		case a.reaches:
			return true
		case a.clears:
			if s.staged() && a.depth == 1 && len(reaching) == 0 && a.left == len(a.symptom.Wanted.Rows) && !a.Tuned {
				return false // the other rows stay, and a total in them no longer counts the unwanted ones
			}
			losesMost := 4*a.symptom.Missing > 3*len(a.symptom.Wanted.Rows) && a.cause == ""
			return a.depth > 1 || a.Among > 0 || a.cost >= likely || losesMost
		case a.tuned > 0 && a.distance > first.distance/4: // a constant can always be tuned a part of the way
			return true
		default:
			return len(reaching) > 0 || a.distance > 0.8*first.distance || len(a.symptom.Amiss) > 0
		}
	})
	shortfall := func(a *attempt) float64 { return a.cost + 2*fullGain*a.distance/first.distance }
	slices.SortStableFunc(candidates, func(a, b *attempt) int { return cmp.Compare(shortfall(a), shortfall(b)) })
	prints := map[uint64]bool{}
	for _, a := range candidates[:min(len(candidates), 3*mostWeak)] {
		if len(near) == mostWeak || len(prints) > 0 && s.large() || prints[a.print] || !a.clears && !s.needsAll(a) {
			continue
		}
		prints[a.print] = true
		if s.check(a); a.wrong < math.MaxInt64 && (a.clears || a.wrong < first.wrong || slices.Contains(first.pair, -1)) {
			near = append(near, a)
		}
	}
	return near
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
