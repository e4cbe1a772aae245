package search

// This file tries steps, the likeliest first, and goes on from those that come nearer to the goal.

import (
	"cmp"
	"container/heap"
	"fmt"
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/why/audit"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
	"github.com/wherefore-kernel/wherefore/internal/why/outline"
	"github.com/wherefore-kernel/wherefore/internal/why/slip"
	"github.com/wherefore-kernel/wherefore/internal/why/witness"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// The bounds of an exploration. Costs are in bits, as package slip gives them.
const (
	mostSteps     = 4
	mostReached   = 8   // attempts that reach the goal
	margin        = 4.5 // by which a repair may cost more than the best
	missingMargin = 1.5 // likewise for a missing row, which very many changes bring in
	fullGain      = 14  // what it is worth to have come all the way to the goal
	leastStep     = 2.5 // about what the cheapest steps cost
)

// exploration is what has been tried, and what is still to try.
type exploration struct {
	queue   queue
	texts   map[string]*attempt // by the key of its query
	prints  map[uint64]bool     // of their results
	others  map[*lazy.Frame]*outline.Other
	tried   []*attempt
	reached []*attempt
	causes  []audit.Finding
}

// task is to try an attempt, or to find the steps that can follow one.
type task struct {
	priority float64
	order    int
	cost     float64 // the least that a repair which comes of it costs
	try      *attempt
	misses   int // at its place, for which it has been put off
	expand   func()
}

// queue has the task with the least priority first, and of equal ones the earliest.
type queue struct {
	tasks []task
	added int
}

func (q *queue) Len() int      { return len(q.tasks) }
func (q *queue) Swap(i, j int) { q.tasks[i], q.tasks[j] = q.tasks[j], q.tasks[i] }
func (q *queue) Push(t any)    { q.tasks = append(q.tasks, t.(task)) }
func (q *queue) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(q.tasks[i].priority, q.tasks[j].priority), q.tasks[i].order-q.tasks[j].order) < 0
}

func (q *queue) Pop() any {
	last := q.tasks[len(q.tasks)-1]
	q.tasks = q.tasks[:len(q.tasks)-1]
	return last
}

func (q *queue) add(t task) {
	t.order, q.added = q.added, q.added+1
	heap.Push(q, t)
}

func (s *searcher) explore(first *attempt) error {
	s.texts, s.prints, s.others = map[string]*attempt{s.query.Key(): first}, map[uint64]bool{first.print: true}, map[*lazy.Frame]*outline.Other{}
	if err := s.proposeCauses(first); err != nil {
		return err
	}
	defer progress.Step(s.ctx, "Trying changes")()
	defer progress.Loop(s.ctx, s.fraction)()
	if s.Goal != witness.Missing && plan.HasNode(s.root, plan.Is[*plan.Recursion]) {
		s.cuts = append(s.cuts, "No change was tried at or below the recursive CTE, since it might then never end.")
	}
	s.pairs = s.data.Rows(s.root)
	if m, ok := s.goal.(*missing); !ok || !m.flawless() {
		s.expand(first, 0)
	}
	for s.queue.Len() > 0 && !s.satisfied() {
		if s.exhausted() {
			s.noteUntried()
			break
		}
		switch t := heap.Pop(&s.queue).(task); {
		case t.cost > s.bound():
		case t.try != nil && s.putsOff(t):
		case t.try != nil:
			s.attempt(t.try, first)
		default:
			t.expand()
		}
		if err := s.ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// satisfied reports whether enough attempts reach the goal. One that may be a coincidence counts for less.
func (s *searcher) satisfied() bool {
	const weight = 5
	n := 0
	for _, a := range s.reached {
		if n++; !s.fitted(a) {
			n += weight - 1
		}
	}
	return n >= weight*s.scaled(mostReached)
}

// bound is the most that a further repair may cost. One that may be a coincidence leaves more room.
func (s *searcher) bound() float64 {
	most := math.Inf(1)
	for _, a := range s.reached {
		room := margin
		if s.Goal == witness.Missing {
			room = missingMargin
		}
		if s.fitted(a) {
			room += 2
		} else if s.harmful(a) {
			continue
		} else if s.large() { // only a cause or a far likelier slip is worth another run
			room = -1
		}
		if most = min(most, max(s.score(a), leastStep)+room); s.Goal == witness.Missing && s.large() && !s.fitted(a) {
			most = min(most, leastStep)
		}
	}
	return most
}

// harmful reports whether a repair of a large query lets in the missing row at the price of others, so that a better one is likely.
func (s *searcher) harmful(a *attempt) bool {
	return s.staged() && a.removed.Max > 0 && s.onlyLetsIn()
}

// onlyLetsIn reports whether the goal is a missing row of which no aggregate's value is asked.
func (s *searcher) onlyLetsIn() bool {
	return s.Goal == witness.Missing && math.IsInf(s.goal.evidence(), 1)
}

// noteUntried says how much the budget has left out, unless that could not have given a better repair.
func (s *searcher) noteUntried() {
	best := math.Inf(1)
	for _, a := range s.reached {
		best = min(best, s.score(a))
	}
	left := slices.DeleteFunc(slices.Clone(s.queue.tasks), func(t task) bool { return t.cost >= best })
	if len(left) > 0 {
		s.cuts = append(s.cuts, fmt.Sprintf("The search stopped after the %s, with at least %s still untried. Add whynot.Effort(%v) to go further.",
			wording.Counted(len(s.tried), "likeliest change"), wording.Grouped(int64(len(left))), min(mostEffort, 4*s.Effort)))
	}
}

// proposeCauses starts with the fixes of the audit's findings, each alone and the likeliest of all together.
func (s *searcher) proposeCauses(first *attempt) (err error) {
	var except []string
	if m, ok := s.goal.(*missing); ok && m.needsNoFanOut() { // to look for one takes a grouping of each table that is joined
		except = []string{audit.FanOut}
	}
	if s.causes, _, err = audit.Run(s.ctx, s.query, s.root, s.rows, &s.choices, s.suspected(), except...); err != nil {
		return err
	}
	var all step
	mended := 0
	for _, f := range s.causes {
		for i, fix := range f.Fixes {
			s.propose(first, 0, 1, step{Edit: slip.Edit{Rule: f.Kind, Cost: 1 + 0.5*float64(i), Hope: 2}, setting: fix, cause: f.Message})
		}
		if len(f.Fixes) == 0 {
			continue
		}
		if both, ok := all.setting.With(f.Fixes[0]); ok {
			all.setting, all.Rule, all.Cost, mended = both, cmp.Or(all.Rule, f.Kind), all.Cost+1.1, mended+1
			all.cause += map[bool]string{true: " "}[all.cause != ""] + f.Message
			if mended > 1 {
				s.propose(first, 0, 1, all)
			}
		}
	}
	return nil
}

// propose queues a step after an attempt, whose own promise is so many bits.
func (s *searcher) propose(a *attempt, promise float64, rivals int, st step) {
	t := task{priority: a.cost - promise + st.Cost - st.Hope, cost: a.cost + st.Cost}
	switch {
	case st.Tuned && a.tuned > 0 && !s.manyTargets(), overwrites(st, a):
		return
	case st.More != nil:
		t.expand = func() { s.proposeAll(a, promise, rivals, st.More()) }
	default:
		t.try = a.next(st, rivals)
	}
	s.queue.add(t)
}

// overwrites reports whether a step puts another condition in the place of one that an earlier step wrote, or changes a finding's fix.
// The earlier step would then count for nothing.
func overwrites(st step, a *attempt) bool {
	for _, at := range a.steps() {
		written := lists.Map(at.setting, func(o *change.Option) string { return o.After })
		for _, piece := range at.Patch {
			written = append(written, piece.After)
		}
		if (at.cause != "" || st.Tuned) && slices.ContainsFunc(st.Patch, func(p outline.Piece) bool { return p.Before != "" && slices.Contains(written, p.Before) }) {
			return true
		}
	}
	return false
}

// proposeAll gives each edit as rivals those that are no less likely, and so many more.
func (s *searcher) proposeAll(a *attempt, promise float64, rivals int, edits []slip.Edit) {
	likely := func(e slip.Edit) float64 { return e.Cost - min(0, e.Hope) }
	costs := slices.Sorted(slices.Values(lists.Map(edits, likely)))
	for _, e := range edits {
		asLikely, _ := slices.BinarySearch(costs, likely(e)+0.01)
		s.propose(a, promise, rivals+asLikely, step{Edit: e})
	}
}

// expand asks the rules for the steps that can follow an attempt.
func (s *searcher) expand(a *attempt, promise float64) {
	s.spend(expansionWork)
	c := &slip.Case{
		Query: outline.Of(s.ctx, a.frame, plan.Opened(a.root, math.MaxInt), s.inView(a), s.data), Symptom: a.symptom, Names: s.goal.names, Engine: learner{s}, Others: s.others,
	}
	var r *reach
	if c.Staged = s.staged(); c.Staged {
		if r = s.reachOf(a); !s.onlyLetsIn() {
			c.Read = r.read
		}
	}
	edits := c.Edits()
	for i, e := range edits {
		if s.Goal == witness.Missing && e.Cost >= 4 && c.Read == nil {
			edits[i].Cost += 2 // to turn a test round or to take a join out brings in almost any row
		}
		if a.parent != nil && slip.Alike(e, a.Edit) {
			edits[i].Cost, edits[i].Among, edits[i].Tuned = 1, 0, false // one slip, made in two places
		}
	}
	if s.staged() {
		s.spend(float64(len(edits)) / editsPerRun)
		edits = s.reweigh(a, r, edits)
	}
	s.proposeAll(a, promise, 0, edits)
}

// attempt makes and tries an attempt. One that fails with an error leads nowhere.
func (s *searcher) attempt(a, first *attempt) {
	var err error
	if a.frame, err = s.edited(a); err != nil {
		return
	}
	if known := s.texts[a.frame.Key()]; known != nil {
		if a.depth < known.depth && a.cost < known.cost { // it was first made by a detour
			known.parent, known.step, known.changes = a.parent, a.step, nil
			known.depth, known.tuned, known.cost, known.leeway = a.depth, a.tuned, a.cost, a.leeway
		}
		return
	}
	s.texts[a.frame.Key()] = a
	if later := s.footprint(a); later == 0 {
		s.run(a, first)
	} else if later != leavesWrong {
		s.queue.add(task{priority: a.cost - a.hope + later, cost: a.cost, expand: func() { s.run(a, first) }})
	}
}

// run tries an attempt that is new, and queues what may follow it.
func (s *searcher) run(a, first *attempt) {
	defer s.tidy()
	if s.spend(planningWork); s.plan(a) != nil || s.goal.judge(s, a) != nil {
		return
	}
	s.tried = append(s.tried, a)
	if a.distance == 0 && s.confirm(a) {
		if s.reached = append(s.reached, a); s.staged() && s.convinces(a) { // another run would cost much, and seldom gives a likelier repair
			s.limit *= s.fraction()
		}
		return
	}
	s.missed(a)
	if a.depth == mostSteps || s.Goal == witness.Missing {
		return
	}
	promise := a.hope + fullGain*max(-0.3, 1-a.distance/first.distance)
	if s.staged() { // what spoke for its place has been put to the test, and the few runs should go to single slips first
		promise -= max(0, a.hope) + secondSlip
	}
	switch {
	case a.print == a.parent.print:
		promise -= 1.5
	case s.prints[a.print]:
		promise -= 2
	}
	s.prints[a.print] = true
	ahead := leastStep
	if a.symptom != nil && a.symptom.SameRows() {
		ahead -= slip.Closing
	}
	s.queue.add(task{priority: a.cost - promise + ahead, cost: a.cost + 1, expand: func() { s.expand(a, promise) }})
}

// confirm verifies an attempt at once if its trial saw only some of the data, or if its side effects decide its rank.
func (s *searcher) confirm(a *attempt) bool {
	if a.reaches = true; s.narrowed() || s.Goal == witness.Missing {
		s.spend(s.wholeWork() * s.share(a.root))
		s.check(a)
	}
	return a.reaches
}

// check verifies an attempt, once. One that fails the query does not reach the goal.
func (s *searcher) check(a *attempt) {
	if !a.checked {
		if a.checked = true; s.goal.verify(s, a) != nil {
			a.reaches, a.wrong = false, math.MaxInt64
		}
	}
}
