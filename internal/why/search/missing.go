package search

// This file has the goal that some row matches a pattern.

import (
	"fmt"
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/why/symptom"
	"github.com/wherefore-kernel/wherefore/internal/why/trace"
)

// missing leaves most of the work to the trace. The rules add the changes of shape, one at a time.
type missing struct {
	*explainer
	found  []candidate
	absent []string // why the trace found nothing
}

func newMissing(s *searcher) (goal, error) {
	s.Quick = s.Quick && !s.staged() // the trace of one stage bounds no side effects of the whole
	e, err := newExplainer(s, s.Pattern)
	return &missing{explainer: e}, err
}

func (m *missing) start(s *searcher, first *attempt) (reached bool, err error) {
	matches, err := m.runOriginal()
	if err != nil || matches > 0 {
		s.notes = []string{fmt.Sprintf("whynot.Matches gives the rows that match; there are %d.", matches)}
		return true, err
	}
	if !s.staged() {
		if m.found, m.absent, err = m.explain(); err != nil {
			return false, err
		}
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

func (m *missing) names(string) bool { return true }

// evidence is that of the aggregates' values in the pattern. A row that is only let through is no coincidence.
func (m *missing) evidence() float64 {
	bits, asked := 0.0, false
	sources := m.data.Sources(m.root)
	for _, clue := range m.question.Clues {
		for _, group := range plan.Find[*plan.Aggregate](plan.Opened(m.root, math.MaxInt)) {
			if clue.Value != nil && clue.Value.Type.Numeric() && slices.ContainsFunc(group.Calls, func(call plan.Item) bool { return sources.Derives(clue.Column.ID, call.ID) }) {
				bits, asked = bits+symptom.Bits(clue.Value.Value), true
				break
			}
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
		m.absent, _ = m.lacking(sightings)
	}
	if len(listed) == 0 {
		notes = append(m.absent, notes...)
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
