package slip

// This file has the engine sum up the rows that a condition would test.

import (
	"slices"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/outline"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
	"github.com/wherefore-kernel/wherefore/internal/why/symptom"
)

// lesson is how the columns of a spread's rows stand for the wanted ones.
type lesson struct {
	spread
	keys, measures []int        // wanted columns
	blind          bool         // a column is wrong that is neither
	values         []*plan.Expr // for each wanted column that is a key, its value in a row
}

var measurable = []plan.Op{plan.OpCountRows, plan.OpCount, plan.OpSum, plan.OpAvg, plan.OpMin, plan.OpMax}

func newLesson(sp spread, s *symptom.Symptom) lesson {
	l := lesson{spread: sp, values: make([]*plan.Expr, len(s.Pair))}
	for i, j := range s.Pair {
		switch {
		case slices.Contains(s.Amiss, i) || sp.outputs[j] == nil:
			l.hidden = l.hidden || j >= 0 && sp.outputs[j] != nil && !plan.IsAggregate(sp.outputs[j])
		case !plan.IsAggregate(sp.outputs[j]):
			l.keys, l.values[i] = append(l.keys, i), sp.outputs[j]
		case slices.Contains(measurable, sp.outputs[j].Op) && !sp.outputs[j].HasClauses() && (!sp.outputs[j].Distinct || sp.outputs[j].Op == plan.OpCount):
			l.measures = append(l.measures, i)
		}
		l.blind = l.blind || s.Fit[i] < 1 && l.values[i] == nil && !slices.Contains(l.measures, i) && !slices.Contains(s.Amiss, i)
	}
	return l
}

// summary groups some rows by the lesson's keys and by the columns to test. Each group has those keys, its number of rows, two values
// for each measure as a weighed has them, and last the columns.
func (l lesson) summary(rows plan.Node, s *symptom.Symptom, columns []*plan.Expr) plan.Node {
	values := append(lists.Map(l.keys, func(i int) *plan.Expr { return l.values[i] }), plan.Must(plan.OpCountRows))
	for _, i := range l.measures {
		call := l.outputs[s.Pair[i]]
		count := plan.Must(plan.OpCountRows)
		if len(call.Args) > 0 {
			count = plan.Must(plan.OpCount, call.Args[0])
		}
		switch {
		case call.Distinct:
			values = append(values, count, call.Args[0])
		case call.Op == plan.OpAvg:
			values = append(values, count, plan.Must(plan.OpSum, call.Args[0]))
		default:
			values = append(values, count, call)
		}
	}
	values = append(values, columns...)
	var keys, calls compose.Exprs
	places := lists.Map(values, func(e *plan.Expr) int {
		if plan.IsAggregate(e) {
			return -1 - calls.Add(e)
		}
		return keys.Add(e)
	})
	groups, keyRefs, callRefs := compose.Group(rows, keys.List, calls.List...)
	return compose.Select(groups, lists.Map(places, func(place int) *plan.Expr {
		if place < 0 {
			return callRefs[-1-place]
		}
		return keyRefs[place]
	})...)
}

// tallied fetches the summary of the rows that a condition on some columns would test. It gives nil if they cannot be followed to the
// result, or are too many.
func (c *Case) tallied(root plan.Node, columns []*outline.Column) (t *tally, rows [][]any) {
	var err error
	defer compose.Recover(&err) // a plan that cannot be spread teaches nothing
	refs := lists.Map(columns, func(column *outline.Column) *plan.Expr { return column.Ref })
	sp, ok := spreadOf(root, plan.ReadBy(refs...))
	if !ok || len(columns) == 0 {
		return nil, nil
	}
	l := newLesson(sp, c.Symptom)
	if len(l.keys)+len(l.measures) == 0 {
		return nil, nil
	}
	node := c.Engine.InFocus(sp.node, l.values)
	if l.cuts && l.groups && len(l.keys) > 0 { // nothing is asked of the groups that are not wanted
		want := c.Symptom.Wanted.Values[l.keys[0]]
		members := lists.Map(want.Distinct, func(value any) *plan.Expr { return plan.Literal(value, want.Type) })
		if test, err := plan.Call(plan.OpIn, append([]*plan.Expr{l.values[l.keys[0]]}, members...)...); err == nil && want.Nulls == 0 && len(members) <= mostListed {
			node = compose.Filter(node, test)
		}
	}
	if rows = c.Engine.Fetch(l.summary(node, c.Symptom, refs)); len(rows) == 0 {
		return nil, nil
	}
	return newTally(l, c.Symptom, rows), rows
}

// MostSummed is the most rows of a summary.
const MostSummed = 20_000

// batches splits a block's columns, by their places, so that a summary by each part is small. Those with the fewest values come first.
// Where trials run on few rows, one part has all.
func (c *Case) batches(columns []*outline.Column) (all [][]int) {
	const unknown = 100
	values := func(i int) int {
		switch source := columns[i].Source(); {
		case c.Engine.Small():
			return 1
		case source == nil || len(source.Distinct) == 0:
			return unknown
		case source.Table.Whole || 3*len(source.Distinct) < source.Rows:
			return len(source.Distinct) + 1
		case source.Type.Kind == types.KindDate:
			return int(source.Distinct[len(source.Distinct)-1].(time.Time).Sub(source.Distinct[0].(time.Time)).Hours()/24) + 2
		default:
			return MostSummed + 1
		}
	}
	var places []int
	for i, column := range columns {
		if profile.Plain(column.Type()) {
			places = append(places, i)
		}
	}
	slices.SortStableFunc(places, func(i, j int) int { return values(i) - values(j) })
	groups, size := max(1, len(c.Symptom.Got.Rows), len(c.Symptom.Wanted.Rows)), MostSummed+1
	for _, i := range places {
		if size *= values(i); size > MostSummed {
			if size = groups * values(i); size > MostSummed {
				break
			}
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], i)
	}
	return all
}
