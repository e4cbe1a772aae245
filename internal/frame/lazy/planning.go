package lazy

// This file plans a frame. In a small query each use of a frame is planned in place, so that the engine and the analyses see all of
// it at once. A large one is cut into stages, each of which is planned once for an action, however many read it.

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// The most operators in one query, and on the way from one of the sources of a stage to its result.
const (
	MaxOperators = 5000
	MaxDepth     = 500
)

// The refusals of a query past those.
var (
	ErrTooLarge = fmt.Errorf("the query has more than %d operators; Write a part of it to a file and Read that", MaxOperators)
	ErrTooDeep  = fmt.Errorf("the query has more than %d operators in a row; Write a part of it to a file and Read that", MaxDepth)
)

// mostCopies bounds the tables that unions of unions stand for. They double at each level, and would fill the disk.
const mostCopies = 1 << 24

var errCopies = fmt.Errorf("the query has more than %d operators once each use is written out, and its unions read more than %d tables in full; "+
	"look for a frame or a CTE that is united with itself", MaxOperators, mostCopies)

// Large is how many operators and SELECTs, counted at each use, make a query large. Its rows do not depend on it, and only tests change it.
var Large = 300

// planning is the making of one plan.
type planning struct {
	room  int            // for more operators and SELECTs
	named map[*Frame]int // how often each frame is read, with SQL text counting double; nil unless there are stages
}

type (
	wholeKey  struct{}
	stagedKey struct{}
)

// Whole returns a context within which no query is cut into stages.
func Whole(ctx context.Context) context.Context { return context.WithValue(ctx, wholeKey{}, true) }

// Plan builds the frame's plan from the sources as they are now. Each use of a frame gets columns of its own. The result's
// columns all have different names.
func (f *Frame) Plan(ctx context.Context) (plan.Node, error) {
	root, err := f.PlanAsInput(ctx)
	if err != nil {
		return nil, err
	}
	return f.reading(ctx, plan.Uniquely(root))
}

// PlanAsInput is Plan with the columns that the next builder sees, of which some may have one name.
func (f *Frame) PlanAsInput(ctx context.Context) (plan.Node, error) {
	if f == nil || f.depth == 0 {
		return nil, errNoFrame
	}
	if f.depth > MaxOperators {
		return nil, f.Wrap(ErrTooLarge)
	}
	ctx, end := Begin(ctx)
	defer end()
	root, err := f.planned(ctx)
	if err != nil {
		return nil, withRefusal(ctx, err)
	}
	if len(plan.NewGraph(root).Operators()) > MaxOperators {
		return nil, f.Wrap(ErrTooLarge)
	}
	if slices.ContainsFunc(plan.Stages(root), func(s *plan.Stage) bool { return s.Copies > mostCopies }) {
		return nil, f.Wrap(errCopies)
	}
	if height(root) > MaxDepth || slices.ContainsFunc(plan.Stages(root), func(s *plan.Stage) bool { return height(s.Root) > MaxDepth }) {
		return nil, f.Wrap(ErrTooDeep)
	}
	return root, nil
}

// planned tries without stages first. Once an action has needed them all its plans have them, and so share those that are the same.
func (f *Frame) planned(ctx context.Context) (plan.Node, error) {
	const most = 3 * MaxOperators
	if ctx.Value(wholeKey{}) != nil {
		return f.build(ctx, &planning{room: most})
	}
	if _, staged := pinned(ctx).Load(stagedKey{}); !staged {
		p, listed := &planning{room: Large}, len(*partsOf(ctx))
		if root, err := f.build(ctx, p); p.room >= 0 {
			return root, err
		}
		*partsOf(ctx) = (*partsOf(ctx))[:listed]
		pinned(ctx).Store(stagedKey{}, true)
	}
	p := &planning{room: most, named: map[*Frame]int{}}
	for _, reader := range f.Calls() {
		for _, input := range reader.call.Inputs {
			if p.named[input]++; reader.call.Name == "SQL" {
				p.named[input]++
			}
		}
	}
	return f.build(ctx, p)
}

// Calls lists the frame and all those that lead to it, each once and after its inputs.
func (f *Frame) Calls() []*Frame { return f.calls(func(*Frame) bool { return false }) }

// calls is Calls without what lies below the calls that pass a test.
func (f *Frame) calls(last func(*Frame) bool) (all []*Frame) {
	seen := map[*Frame]bool{}
	var visit func(*Frame)
	visit = func(f *Frame) {
		if seen[f] {
			return
		}
		seen[f] = true
		for i := 0; !last(f) && i < len(f.call.Inputs); i++ {
			visit(f.call.Inputs[i])
		}
		all = append(all, f)
	}
	visit(f)
	return all
}

// height counts the operators on a plan's longest way.
func height(node plan.Node) (depth int) {
	for _, input := range node.Inputs() {
		depth = max(depth, height(input))
	}
	if origin := node.Origin(); origin.Known() && (len(node.Inputs()) == 0 || node.Inputs()[0].Origin() != origin) {
		return depth + 1
	}
	return depth
}

// use plans one use of a frame. One that is read twice or by SQL text becomes a stage, unless it is just a table.
func (f *Frame) use(ctx context.Context, p *planning) (plan.Node, error) {
	if p.named[f] < 2 || len(f.call.Inputs) == 0 && f.call.Name != "SQL" {
		return f.build(ctx, p)
	}
	if stage, ok := pinned(ctx).Load(f); ok {
		return stage.(*plan.Stage).Use(), nil
	}
	var parts []Part
	root, err := f.build(context.WithValue(ctx, partsKey{}, &parts), p)
	if err != nil {
		return nil, err
	}
	stage := plan.NewStage(root)
	if stage == nil {
		*partsOf(ctx) = append(*partsOf(ctx), parts...)
		return root, nil
	}
	pinned(ctx).Store(f, stage)
	pinned(ctx).Store(stage, parts)
	return stage.Use(), nil
}

func (f *Frame) build(ctx context.Context, p *planning) (plan.Node, error) {
	if f.depth == 0 {
		return nil, errNoFrame
	}
	inputs, err := lists.TryMap(f.call.Inputs, func(input *Frame) (plan.Node, error) { return input.use(ctx, p) })
	switch {
	case err != nil:
		return nil, err
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case f.call.Err != nil:
		return nil, f.blame(f.call.Err)
	case f.session == nil || f.session.backend == nil:
		return nil, f.blame(errors.New("the session is not open; get one from engine.Open"))
	}
	step := &Step{Call: f.call, Session: f.session, Nodes: inputs, frame: f, moment: momentOf(ctx), planning: p}
	node, err := f.call.Build(ctx, step)
	if err == nil {
		err = step.Count(0)
	}
	if err != nil {
		return nil, f.blame(step.mended(ctx, err))
	}
	step.Planned(ctx, Part{Columns: slices.Concat(lists.Map(inputs, plan.Node.Columns)...), Gives: [][]plan.Column{node.Columns()}})
	return node, nil
}

// Count adds to the size of the plan. It fails once that is too large, so that uses which multiply are stopped early.
func (s *Step) Count(more int) error {
	if s.planning.room -= more; s.planning.room < 0 {
		return ErrTooLarge
	}
	return nil
}

// Staged reports whether the query is cut into stages.
func (s *Step) Staged() bool { return s.planning.named != nil }

// Again plans a further use of the i-th input.
func (s *Step) Again(ctx context.Context, i int) (plan.Node, error) {
	return s.Inputs[i].use(ctx, s.planning)
}

// CallOf returns the call that gives a plan's rows, or nil if nobody wrote any of it.
func CallOf(root plan.Node) *Frame {
	for !root.Origin().Known() && len(plan.Feeds(root)) > 0 {
		root = plan.Feeds(root)[0]
	}
	call, _ := root.Origin().Call.(*Frame)
	return call
}
