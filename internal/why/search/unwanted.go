package search

// This file has the goal that no row matches a pattern, and that the other rows stay.

import (
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/why/effects"
	"github.com/wherefore-kernel/wherefore/internal/why/symptom"
	"github.com/wherefore-kernel/wherefore/internal/why/witness"
)

// unwanted takes the rows that do not match for the wanted ones, and lets a result have more.
type unwanted struct {
	original effects.Side
	others   *symptom.Rows // in focus
	matches  int           // likewise
	bits     float64
}

func newUnwanted(s *searcher) (goal, error) {
	question, err := s.Pattern.Compile(s.root.Columns())
	if err != nil {
		return nil, err
	}
	return &unwanted{original: effects.Side{Root: s.root, Match: question.Condition}}, nil
}

func (u *unwanted) start(s *searcher, first *attempt) (reached bool, err error) {
	defer compose.Recover(&err)
	s.limit = budget / 2
	got, whole, err := s.first(&u.original)
	if err != nil {
		return false, err
	}
	if whole {
		s.rows = int64(len(got.Rows))
	}
	matching, others := witness.Split(held(u.original), u.original.Match)
	if first.wrong = compose.Must(s.query.Session().Count(s.ctx, matching)); first.wrong == 0 {
		return true, nil
	}
	sources := s.sources(s.root)
	if key := keyOf(symptom.Compare(got, got, sources), sources); key >= 0 && (!whole || s.large() && len(got.Rows) > 4*fewValues) {
		s.focus = compose.Must(s.focusOn(got.Columns[key].Name, key, 2*fewValues, matching, others))
	}
	u.others = s.inFocus(s.focus.narrow(others), got)
	if s.focus != nil {
		got = s.inFocus(s.focus.narrow(held(u.original)), got)
		s.slice(got.Print())
	}
	u.matches = max(1, len(got.Rows)-len(u.others.Rows))
	first.symptom, first.print, first.distance = symptom.Compare(got, u.others, sources), got.Print(), matchWeight
	u.bits = symptom.Choosing(u.matches, u.matches+len(u.others.Rows))
	if s.staged() {
		return false, s.follow(first, wish{goal: plan.Conjuncts(u.original.Match), counted: true}, false, nil)
	}
	return false, nil
}

// matchWeight is the distance of a result in which all the rows still match. The rest is for the others that are lost.
const matchWeight = 0.6

func (u *unwanted) judge(s *searcher, a *attempt) error {
	match, err := s.Match(a.root)
	if err != nil {
		return err
	}
	shown := plan.Keep(plan.Visible(a.root.Columns())...)
	flagged, whole, err := s.result(compose.Project(a.root, append(shown, plan.Compute("\x01matches", match))...))
	if err != nil || !whole || len(shown) != len(u.others.Columns) {
		return errTooMany
	}
	// The symptom leaves out the rows that are new, since nothing is known of them.
	table, matches := lazy.Table{Columns: flagged.Columns[:len(shown)]}, 0
	known := u.others.Known()
	for _, row := range flagged.Rows {
		if row[len(shown)] == true {
			matches++
		}
		if row[len(shown)] == true || known(row[:len(shown)]) {
			table.Rows = append(table.Rows, row[:len(shown)])
		}
	}
	a.symptom, a.print = symptom.Compare(symptom.Of(table), u.others, s.sources(a.root)), flagged.Print()
	if a.distance = matchWeight * min(1.2, float64(matches)/float64(u.matches)); a.symptom.Missing+a.symptom.Few > 0 {
		a.distance += (1 - matchWeight) * (0.1 + 0.9*float64(a.symptom.Missing+a.symptom.Few)/float64(len(u.others.Rows)))
	}
	a.clears, a.left = matches == 0 && len(flagged.Rows) > 0, len(flagged.Rows)
	return nil
}

func (u *unwanted) verify(s *searcher, a *attempt) error {
	match, err := s.Match(a.root)
	if err != nil {
		return err
	}
	e, err := effects.Measure(s.ctx, s.query.Session(), effects.Side{Root: a.root, Match: match}, u.original)
	a.added, a.removed = Range{e.Added, e.Added}, Range{e.Removed, e.Removed}
	first := a.steps()[0].parent
	// Of the rows that are removed, those are wrongly so that did not match. Where some still match, this is a lower bound.
	a.wrong = e.Matches + max(0, e.Removed-max(0, first.wrong-e.Matches))
	a.reaches, a.clears = a.wrong == 0, a.clears && e.Matches == 0
	return err
}

func (*unwanted) names(string) bool { return true }

func (u *unwanted) evidence() float64 { return u.bits }
