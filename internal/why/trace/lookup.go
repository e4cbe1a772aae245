package trace

// This file traces the join that gives each outer row the totals of its subquery, such as the count behind an EXISTS under OR.

import (
	"maps"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// The budget for repeating outer rows under the settings of their subqueries.
const (
	maxLookUps    = maxWork / sortCost
	maxSubqueries = 2 // changed at once
)

// totalsOf returns the aggregation in which a join looks up at most one row, or nil for any other join.
func totalsOf(n *plan.Join) *plan.Aggregate {
	totals, ok := n.Right.(*plan.Aggregate)
	if ok && !n.Origin().Known() && n.Type == plan.Left && len(n.Conditions) == len(totals.Keys) && (n.Correlated || len(totals.Keys) == 0) {
		return totals
	}
	return nil
}

// lookUp traces such a join, unless nothing needs its totals.
//
// The totals come once for each setting. If the budget allows, so do the outer rows, and the setting is one more key. A row is
// then alone under exactly the settings in which its subquery has no rows. A subquery that is read twice, as that of NOT IN is,
// has one setting in both places.
func (t *Tracer) lookUp(n *plan.Join, totals *plan.Aggregate, d demand) *relation {
	if !slices.ContainsFunc(totals.Columns(), func(c plan.Column) bool { return d.need[c.ID] != 0 }) {
		d.ordered = false
		return t.trace(n.Left, d)
	}
	j := t.takeApart(n, d)
	j.lone[left] = j.lone[left] && len(totals.Keys) > 0
	outer := t.trace(n.Left, j.demand(left, d))
	rows := int64(Unknown)
	count := func() int64 {
		if rows == Unknown {
			_, counts := t.look(outer, nil, []*plan.Expr{call(plan.OpCountRows)})
			rows = max(1, counts[0])
		}
		return rows
	}
	was := t.beside
	if t.beside = (beside{marks: subqueryMarks(outer)}); len(t.beside.marks) > 0 {
		t.beside.most = int(max(minSettings, int64(t.Budget(maxWork))/count()))
	}
	inner := t.trace(n.Right, j.demand(right, d))
	t.beside = was
	sides, keys := t.keysOf(j, outer, inner)
	var kept []*mark
	for _, m := range inner.marks {
		var own *plan.Expr
		m.subquery = m.single && !m.nullable
		switch twin := t.twinOf(outer, m); {
		case twin != nil:
			own = outer.with("setting", twin.indexIn(m))
			outer.where(call(plan.OpIsNotNull, own))
		case m.subquery && j.lone[left] && count()*int64(len(m.settings)) <= int64(t.Budget(maxLookUps)):
			own, rows = t.spread(outer, m), rows*int64(len(m.settings))
		default:
			kept = append(kept, m)
			continue
		}
		keys[left], keys[right], j.equal = append(keys[left], own), append(keys[right], m.column), append(j.equal, plan.OpEq)
	}
	inner.marks = kept
	return t.pairs(j, sides, keys, d)
}

// beside is what the outer rows bring to the subquery that is being traced.
type beside struct {
	marks []*mark // of their earlier subqueries
	most  int     // settings that they leave room for, if there are such marks
}

func subqueryMarks(r *relation) []*mark {
	return slices.DeleteFunc(slices.Clone(r.marks), func(m *mark) bool { return !m.subquery || m.nullable })
}

// sameChoices finds the mark that speaks for the same choices as another, or gives nil.
func sameChoices(marks []*mark, other *mark) *mark {
	if i := slices.IndexFunc(marks, func(m *mark) bool { return maps.Equal(m.choices, other.choices) }); i >= 0 {
		return marks[i]
	}
	return nil
}

// twinOf finds the mark that the outer rows have from an earlier reading of the same subquery.
func (t *Tracer) twinOf(outer *relation, m *mark) *mark {
	twin := sameChoices(subqueryMarks(outer), m)
	if twin == nil || !m.subquery {
		return nil
	}
	t.Rough = true // it may be another use of one frame, whose other readers are not matched
	return twin
}

// indexIn gives the index that a row's setting has in another mark, or NULL if it has none.
func (m *mark) indexIn(other *mark) *plan.Expr {
	indexes := make([]any, len(m.settings))
	for i, s := range m.settings {
		if at, ok := other.indexes[s.Key()]; ok {
			indexes[i] = int64(at)
		}
	}
	return call("element", plan.Literal(indexes, types.ListOf(types.Int)), call(plan.OpAdd, m.column, plan.Int(1)))
}

// spread repeats the outer rows for the settings of a subquery's mark, and returns the column that names the setting.
func (t *Tracer) spread(outer *relation, m *mark) *plan.Expr {
	copies := integer(len(m.settings))
	if few := t.fewSubqueries(outer); few != nil {
		copies = call(plan.OpCase, few, copies, plan.Int(1))
	}
	setting := outer.explode("setting", call(plan.OpRange, copies), false)
	outer.marks = append(outer.marks, m.remap(func(*plan.Expr) *plan.Expr { return setting }))
	t.limitSwaps(outer)
	return setting
}

// fewSubqueries is true for the rows that leave room for a change in one more subquery. It is nil if all do.
func (t *Tracer) fewSubqueries(r *relation) *plan.Expr {
	earlier := subqueryMarks(r)
	if len(earlier) < maxSubqueries {
		return nil
	}
	remark(&t.Cuts, "Changes within more than %d subqueries at once were not tried.", maxSubqueries)
	changed := total(lists.Map(earlier, func(m *mark) *plan.Expr { return call("least", m.column, plan.Int(1)) }))
	return call(plan.OpLt, changed, plan.Int(maxSubqueries))
}
