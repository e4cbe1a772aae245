package search

// This file follows the rows in question down through the stages of a large query, and notes what happens to them. That says where to
// look, since neither a trace nor the rules could try all the changes to a hundred models.

import (
	"fmt"
	"maps"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
)

// location is what is known of the way that some rows take through a query.
type location struct {
	// goals has, for each stage that the rows pass, the conditions on its root that pick them.
	goals map[*plan.Stage][]*plan.Expr
	// lost has the parts that lack all the rows although the stages that they need have theirs, the lowest first. Dropped has the
	// filters that turn away some.
	lost, dropped []suspect
	// signs says in bits how much speaks against an operator.
	signs map[plan.Origin]float64
}

// suspect is a plan that gives no row for which a goal holds. It is a part of the query, or lies in one.
type suspect struct {
	part, root plan.Node
	goal       *plan.Expr
}

// The signs.
const (
	dropsRows     = 3.0
	passesLabels  = 2.5 // it tests a text, and lets several through
	computesValue = 1.5
)

const (
	mostWishes = 3  // that are followed into one stage
	mostKeys   = 64 // by which rows are followed across a join
)

type locator struct {
	*searcher
	location
	quiet bool                            // only the goals are wanted
	lacks map[*plan.Stage]map[string]bool // by the wish
}

// locate follows the rows of the result for which a wish holds. Empty says that there are none.
func (s *searcher) locate(w wish, empty, quiet bool) (_ *location, err error) {
	defer compose.Recover(&err)
	l := &locator{searcher: s, quiet: quiet, lacks: map[*plan.Stage]map[string]bool{}}
	l.goals, l.signs = map[*plan.Stage][]*plan.Expr{}, map[plan.Origin]float64{}
	l.visit(s.root, w, empty)
	return &l.location, nil
}

// stop is a node with the wish on it.
type stop struct {
	node plan.Node
	wish
}

// visit goes through one part of the query, and on into the stages that may be why its rows are missing or wrong.
func (l *locator) visit(part plan.Node, w wish, empty bool) {
	w.vital = true
	stops := l.descend(part, w, nil)
	type next struct {
		stage *plan.Stage
		wish
		lacks bool
	}
	var fresh []next
	excused := false
	for _, at := range stops {
		stage := plan.StageOf(at.node)
		if stage == nil {
			continue
		}
		below := at.below(at.node, 0)
		key := fmt.Sprint(slices.Sorted(slices.Values(lists.Map(below.goal, (*plan.Expr).Key))), slices.Sorted(maps.Keys(below.values)), below.counted)
		if l.lacks[stage] == nil {
			l.lacks[stage] = map[string]bool{}
		}
		lacks, asked := l.lacks[stage][key]
		if !asked && len(l.lacks[stage]) < mostWishes {
			if !l.quiet && len(at.goal) > 0 {
				rows, err := l.ask(compose.Select(compose.Filter(at.node, at.goal...)), 1)
				lacks = err == nil && len(rows) == 0
			}
			l.lacks[stage][key], fresh = lacks, append(fresh, next{stage, below, lacks})
			l.goals[stage] = append(l.goals[stage], plan.And(below.goal...))
		}
		excused = excused || lacks && at.vital
	}
	for _, n := range fresh {
		if n.lacks && n.vital || !excused && n.weighs() {
			l.visit(n.stage.Root, n.wish, n.lacks)
		}
	}
	if l.quiet {
		return
	}
	if excused { // the rows may be rightly lacking below, and a join here wrong to insist on them
		stops = slices.DeleteFunc(stops, func(at stop) bool { return !at.vital || !plan.Is[*plan.Join](at.node) })
	}
	if l.observe(part, stops); empty && !excused {
		l.lost = append(l.lost, suspect{part, part, plan.And(w.goal...)})
	}
}

// ask fetches some rows of a plan. A goal can fail on rows that the query drops, so only an interrupt ends the search.
func (l *locator) ask(rows plan.Node, most int) ([][]any, error) {
	found, err := l.query.Session().Some(l.ctx, rows, most)
	compose.Check(l.ctx.Err())
	return found, err
}

// descend adds to a list the nodes that the rows pass within one part, and notes those that compute a value in question.
func (l *locator) descend(node plan.Node, w wish, stops []stop) []stop {
	stops = append(stops, stop{node, w})
	computes := node.Properties().Computes
	for _, item := range slices.Concat(w.values.Items(computes), plan.ReadBy(w.goal...).Items(computes)) {
		if item.Expr.Uncast().Op != plan.OpColumn && node.Origin().Known() {
			l.signs[node.Origin()] = max(l.signs[node.Origin()], computesValue)
		}
	}
	below := make([]wish, len(node.Inputs()))
	for i := range below {
		below[i] = w.below(node, i)
	}
	for i, input := range node.Inputs() {
		if !below[i].vital && !below[i].weighs() {
			continue
		}
		if join, ok := node.(*plan.Join); ok && len(below[i].goal) == 0 && len(below[1-i].goal) > 0 {
			below[i].goal = l.partnered(join, i, below[1-i].goal)
		}
		stops = l.descend(input, below[i], stops)
	}
	return stops
}

// partnered picks the rows of one side of a join by the keys of the other side's, if those are few.
func (l *locator) partnered(n *plan.Join, side int, goal []*plan.Expr) []*plan.Expr {
	for _, pair := range keyPairs(n, side) {
		if !profile.Plain(pair[1].Type) || pair[1].Type.Kind == types.KindFloat {
			continue
		}
		keys, _, _ := compose.Group(compose.Filter(n.Inputs()[1-side], append(slices.Clip(goal), plan.Must(plan.OpIsNotNull, pair[1]))...), pair[1:])
		rows, _ := l.ask(compose.Limit(keys, mostKeys+1, 0), 0)
		values := lists.Map(rows, func(row []any) *plan.Expr { return plan.Literal(row[0], pair[1].Type) })
		if test, err := plan.Call(plan.OpIn, append(pair[:1:1], values...)...); err == nil && len(rows) > 0 && len(rows) <= mostKeys {
			return []*plan.Expr{test}
		}
	}
	return nil
}

// observe notes the operators of a part that drop some of the rows, or that let several labels through.
func (l *locator) observe(part plan.Node, stops []stop) {
	var probes []plan.Node
	var then []func()
	probe := func(rows plan.Node, call *plan.Expr, least int64, do func()) {
		total, _, counts := compose.Group(rows, nil, call)
		probes, then = append(probes, compose.Select(total, plan.Must(plan.OpGe, counts[0], plan.Int(least)))), append(then, do)
	}
	for _, at := range slices.Backward(stops) {
		origin := at.node.Origin()
		sign := func(bits float64) { l.signs[origin] = max(l.signs[origin], bits) }
		if !origin.Known() {
			continue
		}
		if n, ok := at.node.(*plan.Filter); ok {
			failing := append(slices.Clip(at.goal), plan.Must(plan.OpDiffers, n.Condition.Unplaced(), plan.Bool(true)))
			probe(compose.Filter(n.Input, failing...), plan.Must(plan.OpCountRows), 1, func() {
				if sign(dropsRows); !slices.ContainsFunc(l.dropped, func(s suspect) bool { return s.root == n }) {
					l.dropped = append(l.dropped, suspect{part, n, plan.And(failing...)})
				}
			})
			for _, c := range plan.ReadBy(n.Condition).Columns(n.Columns()) {
				if labels := plan.Must(plan.OpCount, c.Ref()); c.Type.Kind == types.KindText {
					labels.Distinct = true
					probe(n, labels, 2, func() { sign(passesLabels) })
				}
			}
		} else if n, ok := at.node.(*plan.Join); ok && (n.Type == plan.Inner || n.Type == plan.Semi) && len(keyPairs(n, 0)) > 0 {
			alone := compose.Join(plan.Anti, compose.Filter(n.Left, at.below(n, 0).goal...), n.Right, n.Conditions...)
			probe(alone, plan.Must(plan.OpCountRows), 1, func() { sign(dropsRows) })
		}
	}
	answers, _ := l.query.Session().Together(l.ctx, probes) // as for ask
	compose.Check(l.ctx.Err())
	for i, rows := range answers {
		if rows[0][0] == true {
			then[i]()
		}
	}
}
