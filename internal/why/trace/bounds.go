package trace

import (
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

// Bounds holds the least and the most rows that one setting can add and remove. They are found without running it.
type Bounds struct {
	AddedMin, AddedMax     int64 // AddedMax is math.MaxInt64 where no bound is known
	RemovedMin, RemovedMax int64
}

// Unknown stands for a number of rows that were not counted.
const Unknown = -1

// Bound bounds the side effects of all the settings in one counting pass.
//
// If each result row comes from rows of its own, the pass is a trace without a goal, which counts the rows under each
// combination of marks. Otherwise it only counts the original result, unless its rows are known.
func (t *Tracer) Bound(settings []change.Setting, rows int64) (bounds []Bounds, err error) {
	defer compose.Recover(&err)
	bounds = make([]Bounds, len(settings))
	monotone := plan.Every(t.root, func(p plan.Properties) bool { return p.Monotone })
	var marks []*mark
	var groups [][]any
	switch {
	case RowByRow(t.root):
		marks, groups = t.count(settings)
	case rows == Unknown:
		groups = [][]any{{compose.Must(t.session.Count(t.ctx, t.root))}}
	default:
		groups = [][]any{{rows}}
	}
	for i, s := range settings {
		b := &bounds[i]
		wider, exact, known := relaxed(s, marks)
		var before, after int64
		for _, group := range groups {
			n, was, is := group[len(marks)].(int64), admitted(marks, group, nil), known && admitted(marks, group, wider)
			before, after = before+n*ones(was), after+n*ones(is)
			b.AddedMax, b.RemovedMax = b.AddedMax+n*ones(is && !was), b.RemovedMax+n*ones(was && !is)
		}
		if !exact {
			b.RemovedMax = before
		}
		if monotone && !slices.ContainsFunc(s, func(o *change.Option) bool { return !o.Widens || o.Shape == "outer" }) {
			b.RemovedMax = 0
		}
		switch {
		case !known:
			b.AddedMax = mostRows(t.root, s)
		case exact:
			b.AddedMin = max(0, after-before)
			fallthrough
		default:
			b.RemovedMin = max(0, before-after)
		}
	}
	return bounds, nil
}

func ones(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// count traces only the options of the settings, and gives each combination of marks with its number of rows.
func (t *Tracer) count(settings []change.Setting) ([]*mark, [][]any) {
	t.only = map[*change.Option]bool{}
	defer func() { t.only = nil }()
	for _, s := range settings {
		for _, o := range s {
			t.only[o] = o.Shape != "outer"
		}
	}
	d := demand{need: map[plan.ID]interest{}, counted: true}
	d.want(live, plan.Refs(plan.Visible(t.root.Columns()))...)
	r := t.trace(t.root, d)
	keys := columnsOf(r.marks)
	grouped, counts := r.group(keys, []*plan.Expr{call(plan.OpCountRows)})
	return r.marks, t.fetch(r.selecting("mark", append(lists.Map(keys, grouped), counts...)...))
}

// relaxed returns a setting that the marks can judge, and that gives at least the rows of s. It reports whether the two
// give the same rows, and whether there is such a setting at all.
func relaxed(s change.Setting, marks []*mark) (wider change.Setting, exact, known bool) {
	exact = true
	for _, o := range s {
		listed := func(m *mark) bool { _, ok := m.indexes[change.Setting{o}.Key()]; return ok }
		if o.Choice.Condition && o.Kind == change.Adjust && !slices.ContainsFunc(marks, listed) {
			o, exact = o.Choice.Dropped(), false
		}
		if !slices.ContainsFunc(marks, listed) || o.Loose {
			return nil, false, false
		}
		wider = append(wider, o)
	}
	return wider, exact, true
}

func admitted(marks []*mark, group []any, s change.Setting) bool {
	for i, m := range marks {
		value, marked := group[i].(int64)
		if r, _ := m.request(s); marked && (m.single && value != r.want || !m.single && value&r.want == 0) {
			return false
		}
	}
	return true
}

// RowByRow reports whether no result row depends on how many other rows there are, or on one being absent.
func RowByRow(root plan.Node) bool {
	return plan.Every(root, func(p plan.Properties) bool { return p.RowByRow })
}

// mostRows returns the most rows that a plan can give under a setting, judging by its operators alone.
func mostRows(node plan.Node, s change.Setting) int64 {
	changed := slices.ContainsFunc(s, func(o *change.Option) bool { return o.Choice.Operator == node.Origin() })
	if limit, ok := node.(*plan.Limit); ok && !changed {
		return limit.Count
	}
	if total, ok := node.(*plan.Aggregate); ok && len(total.Keys) == 0 {
		return 1
	}
	if node.Properties().AddsNoRows {
		return mostRows(node.Inputs()[0], s)
	}
	return math.MaxInt64
}
