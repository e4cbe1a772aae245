package search

// This file tries a step on the stage that it changes, which costs a small part of a run of the whole query.

import (
	"math"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/effects"
	"github.com/wherefore-kernel/wherefore/internal/why/symptom"
)

// The outcomes of trying a first step on its own stage, as bits by which it is put off.
const (
	harmsRight  = 6.0
	leavesWrong = math.MaxFloat64
)

// footprint tries an attempt on the one stage that it changes. It cannot mend the wrong rows unless it changes some of theirs there.
func (s *searcher) footprint(a *attempt) float64 {
	if !s.staged() || a.depth > 1 {
		return 0
	}
	was := s.query.Calls()
	edited := slices.DeleteFunc(a.frame.Calls(), func(call *lazy.Frame) bool {
		return !slices.ContainsFunc(was, func(old *lazy.Frame) bool {
			return old != call && old.SameCall(call) && !slices.Equal(old.Call().Texts, call.Call().Texts)
		})
	})
	if len(edited) != 1 {
		return 0
	}
	stage := s.byCall[was[slices.IndexFunc(was, edited[0].SameCall)]]
	if stage == nil {
		return 0
	}
	root, err := edited[0].Plan(s.ctx)
	if err != nil {
		return leavesWrong
	}
	if _, known := s.footprints[stage]; !known {
		s.footprints[stage] = s.printsOf(stage, stage.Use())
	}
	before, after := s.footprints[stage], s.printsOf(stage, root)
	switch {
	case before[0] != 0 && before[0] == after[0], before[0] == 0 && s.changesNothing(stage, root):
		return leavesWrong
	case before[1] != 0 && after[1] != 0 && before[1] != after[1]:
		return harmsRight
	}
	return 0
}

// changesNothing reports whether a plan has the rows of a stage, in the columns that the query reads.
func (s *searcher) changesNothing(stage *plan.Stage, root plan.Node) bool {
	use := stage.Use()
	old, edited := plan.Visible(use.Columns()), plan.Visible(root.Columns())
	if !slices.EqualFunc(old, edited, func(a, b plan.Column) bool { return a.Name == b.Name && a.Type.Equal(b.Type) }) || plan.Sorted(root) {
		return false
	}
	var before, after []*plan.Expr
	for i, c := range plan.Visible(stage.Root.Columns())[:len(old)] {
		if s.needs[stage][c.ID] {
			before, after = append(before, old[i].Ref()), append(after, edited[i].Ref())
		}
	}
	if len(before) == 0 {
		return false
	}
	s.spend(s.wholeWork() * s.share(root))
	e, err := effects.Measure(s.ctx, s.query.Session(), effects.Whole(compose.Select(root, after...)), effects.Whole(compose.Select(use, before...)))
	return err == nil && e.Added+e.Removed == 0
}

// mostPrinted is the most rows of a stage that a footprint compares.
const mostPrinted = 2000

// printsOf gives the prints of the wrong and of the right rows in a plan that has a stage's columns by name, or 0 for what is not known.
func (s *searcher) printsOf(stage *plan.Stage, root plan.Node) (prints [2]uint64) {
	namesakes := map[plan.ID]*plan.Expr{}
	var read []*plan.Expr
	for _, c := range plan.Visible(stage.Root.Columns()) {
		if i := slices.IndexFunc(root.Columns(), func(own plan.Column) bool { return !own.Hidden && strings.EqualFold(own.Name, c.Name) }); i >= 0 {
			if namesakes[c.ID] = root.Columns()[i].Ref(); s.needs[stage][c.ID] {
				read = append(read, namesakes[c.ID])
			}
		}
	}
	for i, rows := range []*location{s.wrong, s.right} {
		if rows == nil || len(rows.goals[stage]) == 0 {
			continue
		}
		goal, err := plan.Or(rows.goals[stage]...).Substitute(namesakes)
		if err != nil || !plan.SetOf(root.Columns()...).Covers(goal) {
			continue
		}
		picked := compose.Select(compose.Filter(root, goal), read...)
		if found, whole, err := s.fetchFrom(s.query.Session(), picked, mostPrinted, 1); whole && err == nil {
			fields := lists.Map(picked.Columns(), func(c plan.Column) types.Field { return types.Field{Name: c.Name, Type: c.Type} })
			prints[i] = symptom.Of(lazy.Table{Columns: fields, Rows: found}).Print()
		}
	}
	return prints
}
