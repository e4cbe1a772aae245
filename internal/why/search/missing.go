package search

// This file has the goal that some row matches a pattern.

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/why/hold"
	"github.com/wherefore-kernel/wherefore/internal/why/symptom"
	"github.com/wherefore-kernel/wherefore/internal/why/trace"
)

// missing leaves most of the work to the trace. The rules add the changes of shape, one at a time.
type missing struct {
	*explainer
	found   []candidate
	nothing []string // why the trace found nothing
}

func newMissing(s *searcher) (goal, error) {
	s.Quick = s.Quick && !s.staged() // the trace of one stage bounds no side effects of the whole
	e, err := newExplainer(s, s.Pattern)
	return &missing{explainer: e}, err
}

func (m *missing) start(s *searcher, first *attempt) (reached bool, err error) {
	if m.joint = m.postpones(); !m.joint {
		err = m.absent()
	}
	if err == nil && !s.staged() {
		m.found, m.nothing, err = m.explain()
	}
	if errors.Is(err, errPresent) {
		s.notes = []string{fmt.Sprintf("whynot.Matches gives the rows that match; there are %d.", m.original.matches)}
		return true, nil
	} else if err != nil {
		return false, err
	}
	if first.distance, s.limit = 1, budget/3; m.original.rows != trace.Unknown {
		s.rows = m.original.rows
	}
	for _, c := range m.distinct(m.found) {
		a := first.next(traced(c.setting), 0)
		a.frame, a.root, a.added, a.removed, a.checked, a.reaches = c.frame, c.root, c.added, c.removed, true, true
		s.reached, s.limit = append(s.reached, a), missingBudget
	}
	s.cuts = slices.Concat(m.tracer.Gaps, m.tracer.Cuts, s.cuts)
	if s.staged() {
		return false, s.follow(first, wish{goal: plan.Conjuncts(m.question.Condition)}, true, nil)
	}
	return false, nil
}

func (m *missing) judge(s *searcher, a *attempt) error {
	match, err := s.Match(a.root)
	if err != nil {
		return err
	}
	rows, _, err := s.fetch(compose.Select(compose.Filter(a.root, match)), 1)
	a.distance = float64(1 - len(rows))
	return err
}

func (m *missing) verify(s *searcher, a *attempt) error {
	match, err := s.Match(a.root)
	if err != nil {
		return err
	}
	c := candidate{edited: &edited{frame: a.frame, root: a.root, match: match}}
	a.reaches, err = m.measure(&c)
	a.added, a.removed = c.added, c.removed
	return err
}

// needsNoFanOut reports whether a large query has a repair beside which repeated rows would explain nothing: either no count of rows
// bears on the answer, or a convincing repair gives a total too exact to be met by chance.
func (m *missing) needsNoFanOut() bool {
	if m.staged() || !hold.Worth(m.root) || len(m.reached) == 0 {
		return false
	}
	return !m.tracer.Counts && !m.tracer.Limited() || slices.ContainsFunc(m.found, func(c candidate) bool {
		return convincing(c) && m.exactness()-new(attempt).next(traced(c.setting), 0).leeway >= exactBits
	})
}

// flawless reports whether a large query has a convincing repair that adds the missing row and does nothing else.
func (m *missing) flawless() bool {
	return m.large() && slices.ContainsFunc(m.found, func(c candidate) bool {
		return convincing(c) && c.setting.Tuned() == 0 && c.added.Max == 1 && c.removed.Max == 0
	})
}

func (m *missing) names(string) bool { return true }

// evidence is that of the aggregates' values in the pattern. A row that is only let through is no coincidence.
func (m *missing) evidence() float64 {
	bits, asked := 0.0, false
	for _, clue := range m.question.Clues {
		if clue.Value != nil && clue.Value.Type.Numeric() && len(m.totalsOf(clue.Column)) > 0 {
			bits, asked = bits+symptom.Bits(clue.Value.Value), true
		}
	}
	if !asked {
		return math.Inf(1)
	}
	return bits
}

// around adds the notes that only a missing row has.
func (m *missing) around(notes []string, listed []*attempt) []string {
	if len(listed) == 0 && m.staged() {
		sightings, _ := m.finder.Look(m.ctx, m.query.Session(), m.question.Clues) // the report stands without
		m.nothing, _ = m.lacking(sightings)
	}
	if len(listed) == 0 {
		notes = append(m.nothing, notes...)
	}
	notes = append(displaced(m.found), notes...)
	if m.failed != "" {
		notes = append(notes, m.failed)
	}
	if !m.finder.Active() {
		notes = append(notes, "No attribute was swapped for another. Add whynot.Discover() to try that too.")
	}
	return notes
}
