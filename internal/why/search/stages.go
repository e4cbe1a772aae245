package search

// This file fits the search to a large query, where an attempt plans and runs again all the stages above its change. Steps come only from
// the suspects of locate.go, and each is first tried on its own stage.

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/why/attribute"
	"github.com/wherefore-kernel/wherefore/internal/why/audit"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
	"github.com/wherefore-kernel/wherefore/internal/why/slip"
	"github.com/wherefore-kernel/wherefore/internal/why/trace"
	"github.com/wherefore-kernel/wherefore/internal/why/witness"
)

const (
	stagedBudget = 1200
	tableRuns    = 2 * fewestRuns // more for an expected table, which says enough to tell many changes apart
	editsPerRun  = 20             // that take about as long to find and to weigh as a plain query does to run
	secondSlip   = 4              // the bits against looking for another step
	mostLost     = 3              // the parts that are traced for all their rows
	mostDropping = 12             // the filters that are traced for some
	mostCalls    = 16             // that the rules look at
	tracedNodes  = 40             // of the stages below a part, which are traced with it
	mostTraced   = 5              // the steps that one trace gives
)

// staging is what a search of a large query knows of its stages.
type staging struct {
	wrong, right *location // of the rows in question, and of some that are as they should be
	reach        *reach
	byCall       map[*lazy.Frame]*plan.Stage
	needs        map[*plan.Stage]plan.Set
	misses       map[plan.Origin]int // the first steps at each operator that were run in vain
	footprints   map[*plan.Stage][2]uint64
}

func (s *searcher) staged() bool { return len(s.stages) > 0 }

// follow locates the wrong rows, and the right ones unless that wish is nil. It proposes what would let in the rows that are lost.
func (s *searcher) follow(first *attempt, wrong wish, empty bool, right *wish) (err error) {
	defer progress.Step(s.ctx, "Following the rows through the models")()
	s.limit, s.byCall, s.footprints = max(s.limit, stagedBudget), map[*lazy.Frame]*plan.Stage{}, map[*plan.Stage][2]uint64{}
	if !s.onlyLetsIn() { // the rules need the labels of large tables
		s.data.Largest = 0
	}
	if s.Goal == witness.Expected {
		s.limit = stagedBudget + tableRuns*s.wholeWork()
	}
	for _, stage := range s.stages { // that of a call comes after those of its CTEs
		s.byCall[lazy.CallOf(stage.Root)] = stage
	}
	delete(s.byCall, s.query)
	_, s.needs = compose.StageNeeds(s.root, nil)
	s.reach, s.misses = s.reachOf(first), map[plan.Origin]int{}
	if s.wrong, err = s.locate(wrong, empty, false); err == nil && right != nil {
		s.right, err = s.locate(*right, false, true)
	}
	if err != nil || s.Goal == witness.Unwanted {
		return err
	}
	for i, part := range s.wrong.lost[:min(len(s.wrong.lost), s.scaled(mostLost))] {
		t, hope := task{priority: float64(i - 8), cost: 2}, 4-float64(i)
		if len(s.wrong.dropped) > 0 && !s.drops(part.part) { // it only has another value, and is slow to trace
			t.priority, t.cost, hope = 5, 6, -1
		}
		t.expand = func() { s.traceSuspect(first, part, hope) }
		s.queue.add(t)
	}
	for _, filter := range s.wrong.dropped[:min(len(s.wrong.dropped), s.scaled(mostDropping))] {
		if !slices.ContainsFunc(s.wrong.lost, func(part suspect) bool { return part.part == filter.part }) {
			s.queue.add(task{priority: s.reach.against(s.reach.operators[filter.root.Origin()]) - 1, cost: 2, expand: func() { s.traceSuspect(first, filter, dropsRows) }})
		}
	}
	return nil
}

// drops reports whether an operator of a part drops some of the rows in question.
func (s *searcher) drops(part plan.Node) bool {
	return plan.HasNode(part, func(node plan.Node) bool { return s.wrong.signs[node.Origin()] == dropsRows })
}

// traceSuspect proposes the settings under which a suspect gives a row: for a part the least, and for a filter those that let the most through.
func (s *searcher) traceSuspect(first *attempt, at suspect, hope float64) {
	root, call := at.root, lazy.CallOf(at.part)
	if at.root == at.part {
		root = plan.Opened(root, s.scaled(tracedNodes))
	}
	finder := attribute.NewFinder(root)
	finder.Discover, finder.Frugal = s.Discover, true
	for _, group := range s.Groups {
		_ = finder.Give(group) // it may be about other stages
	}
	tracer := trace.New(s.ctx, s.query.Session(), root, finder, s.store)
	tracer.Effort, tracer.Fits = s.Effort, remembering(func(setting change.Setting) bool {
		edited, err := setting.Apply(call, root)
		if err == nil {
			_, err = edited.Plan(s.ctx)
		}
		return err == nil
	})
	s.spend(traceWork * float64(len(slices.Collect(plan.Nodes(root)))) / nodesPerRun)
	settings, _ := tracer.Find(at.goal) // the other sources of steps remain
	if at.root != at.part {
		settings = slices.DeleteFunc(settings, func(setting change.Setting) bool {
			return len(setting) != 1 || setting[0].Choice.Operator != root.Origin() || setting[0].Kind == change.Swap
		})
		slices.SortStableFunc(settings, func(a, b change.Setting) int { return cmp.Compare(b[0].Distance, a[0].Distance) })
	}
	var picked []change.Setting
	for _, setting := range settings {
		if len(picked) < s.scaled(mostTraced) && !slices.ContainsFunc(picked, func(better change.Setting) bool {
			return better.Shape() == setting.Shape() || outdone(setting, better)
		}) {
			picked = append(picked, setting)
		}
	}
	for i, setting := range picked {
		st := traced(setting)
		st.Hope = hope - float64(i)/4 - s.reach.against(lists.Map(setting, func(o *change.Option) plan.Set { return s.reach.operators[o.Choice.Operator] })...)
		if slices.ContainsFunc(setting, turnsAway) { // only the first that works is sure to be run, so it should keep the other rows
			st.Hope -= 3
		}
		s.propose(first, 0, i+1, st)
	}
}

// suspected picks the parts that are audited: for a missing row, only those where something happens to its rows.
func (s *searcher) suspected() audit.Among {
	if !s.staged() || s.Goal != witness.Missing {
		return nil
	}
	return func(part plan.Node) bool {
		return slices.ContainsFunc(s.wrong.lost, func(lost suspect) bool { return lost.part == part }) || s.drops(part)
	}
}

// inView gives the parts of the calls that the rules look at: those against which most speaks, and of equal ones the last.
func (s *searcher) inView(a *attempt) []lazy.Part {
	if !s.staged() {
		return a.parts
	}
	calls := s.query.Calls()
	slices.Reverse(calls)
	calls = slices.DeleteFunc(calls, func(call *lazy.Frame) bool { return len(call.Call().Inputs) == 0 && call.Call().Name != "SQL" })
	signs := map[*lazy.Frame]float64{}
	for origin, bits := range s.wrong.signs {
		signs[change.Call(origin)] = max(signs[change.Call(origin)], bits)
	}
	for _, part := range s.wrong.lost {
		signs[lazy.CallOf(part.part)] += computesValue
	}
	slices.SortStableFunc(calls, func(a, b *lazy.Frame) int { return cmp.Compare(signs[b], signs[a]) })
	if most := s.scaled(mostCalls); len(calls) > most {
		if calls = calls[:most]; a.parent == nil {
			s.passedBy = fmt.Sprintf("The query is large, so changes were tried only in the %d parts of it against which most speaks. "+
				"Ask about a model further down, or add whynot.Effort(%v).", most, min(mostEffort, 4*s.Effort))
		}
	}
	return slices.DeleteFunc(slices.Clone(a.parts), func(part lazy.Part) bool { return !slices.ContainsFunc(calls, part.Call.SameCall) })
}

// reweigh puts first the edits of the operators against which most speaks. What the symptom says counts for less so far from the result.
func (s *searcher) reweigh(a *attempt, r *reach, edits []slip.Edit) (kept []slip.Edit) {
	was, now := operatorsByCall(s.root), operatorsByCall(a.root)
	against, least := make([]float64, len(edits)), math.Inf(1)
	for i, e := range edits {
		if e.More != nil { // it learns from runs of the whole query
			edits[i].Hope = -2
			continue
		}
		var reached []plan.Set
		for _, piece := range e.Patch {
			if operators := now(piece.Call); len(operators) > 0 && (piece.Before != "" || piece.After != "") {
				reached = append(reached, r.of(piece, blamed(operators, piece))...)
			}
		}
		against[i] = r.against(reached...)
		least = min(least, against[i])
		if operators := was(e.Patch[0].Call); len(operators) > 0 && !e.Guessed {
			edits[i].Hope = min(e.Hope, 1) + s.wrong.signs[blamed(operators, e.Patch[0])]
		}
	}
	for i, e := range edits {
		if e.Hope -= max(0, against[i]-least); against[i]-least < leavesAll-1 {
			kept = append(kept, e)
		}
	}
	return kept
}

// perMiss is the bits by which each run in vain speaks against its operator. Runs are few, so they should not all go to one place.
const perMiss = 1.5

// missed notes that an attempt was run in vain, unless it has come nearer to the goal.
func (s *searcher) missed(a *attempt) {
	if place, ok := s.soleOperator(a); ok && a.distance >= a.parent.distance {
		s.misses[place]++
	}
}

// putsOff queues a task again if runs at its operator have been in vain since it was queued.
func (s *searcher) putsOff(t task) bool {
	place, ok := s.soleOperator(t.try)
	if !ok {
		return false
	}
	misses := s.misses[place]
	if s.wrong.signs[place] == dropsRows { // the least change that lets some of them through seldom lets all
		misses--
	}
	if misses <= t.misses {
		return false
	}
	t.priority, t.misses = t.priority+perMiss*float64(misses-t.misses), misses
	s.queue.add(t)
	return true
}

// convinces reports whether a repair leaves little reason to search on. One that may be a coincidence does so at a filter that was suspected.
func (s *searcher) convinces(a *attempt) bool {
	place, _ := s.soleOperator(a)
	return !s.harmful(a) && (!s.fitted(a) || s.wrong.signs[place] >= passesLabels)
}

// soleOperator gives the operator that a first step in a large query changes, unless it mends a finding. All later steps count as one place.
func (s *searcher) soleOperator(a *attempt) (plan.Origin, bool) {
	if s.staged() && a.depth > 1 {
		return plan.Origin{}, true
	}
	if !s.staged() || a.cause != "" || len(s.changes(a)) == 0 {
		return plan.Origin{}, false
	}
	return s.changes(a)[0].Choice.Operator, true
}

// operatorsByCall returns a function that lists the operators which a call, or another version of it, has in a plan.
func operatorsByCall(root plan.Node) func(*lazy.Frame) []plan.Operator {
	operators, byCall := plan.NewGraph(root).Operators(), map[*lazy.Frame][]plan.Operator{}
	return func(call *lazy.Frame) []plan.Operator {
		if byCall[call] == nil {
			byCall[call] = slices.DeleteFunc(slices.Clone(operators), func(op plan.Operator) bool { return !change.Call(op.Origin).SameCall(call) })
		}
		return byCall[call]
	}
}

// stagedNodes counts the nodes of the stages that a plan has and the original lacks.
func (s *searcher) stagedNodes(root plan.Node) (nodes int) {
	for _, stage := range plan.Stages(root) {
		if !slices.Contains(s.stages, stage) {
			nodes += len(slices.Collect(plan.Nodes(stage.Root)))
		}
	}
	return nodes
}

// share is about how much of a run of the whole query it takes to run a plan, since the original's stages are computed already.
func (s *searcher) share(root plan.Node) float64 {
	if !s.staged() {
		return 1
	}
	steps := func(root plan.Node, held []*plan.Stage) (n float64) {
		parts := []plan.Node{root}
		for _, stage := range plan.Stages(root) {
			if !slices.Contains(held, stage) {
				parts = append(parts, stage.Root)
			}
		}
		for _, part := range parts {
			for node := range plan.Nodes(part) {
				if !plan.Is[*plan.Project](node) {
					n++
				}
			}
		}
		return n
	}
	return min(1, steps(root, s.stages)/steps(s.root, nil))
}

// tidy frees the stages of the attempts.
func (s *searcher) tidy() { backend.KeepOnly(s.ctx, s.query.Session().Backend(), s.lasting...) }
