package trace

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

// fewSettings lists as many settings as one set of bits holds.
func (t *Tracer) fewSettings(operator plan.Origin, r *relation, marks []*mark) []change.Setting {
	return t.combine(operator, marks, t.survey(r, marks), maxBits, func(change.Setting) int64 { return 0 })
}

// share estimates how many of some rows one setting is joined to. A mark that names one setting in each row is joined by
// equality, so the rows are divided among its settings.
func share(marks []*mark, rows int64) int64 {
	ways := 1
	for _, m := range marks {
		if m.single && !m.nullable {
			ways = max(ways, len(m.settings))
		}
	}
	return rows/int64(ways) + 1
}

// settle repeats each row for each setting under which it exists, and replaces the marks by one that names the setting.
// The settings are a small table, so this join is no cross product of the data. With all set, a setting that no row
// meets still gives one row. View, if set, is a column that must equal viewOf the setting.
//
// For each of the old marks, it returns the column that says what a row's setting asks of it.
func settle(r *relation, settings []change.Setting, all bool, view *plan.Expr, viewOf func(change.Setting) int) (wants []*plan.Expr) {
	table := &source.Rows{Values: make([][]any, len(settings))}
	add := func(t *types.Type, value func(i int) any) int {
		table.Columns = append(table.Columns, types.Field{Name: "setting " + types.Format(int64(len(table.Columns)), types.Int), Type: t})
		for i := range settings {
			table.Values[i] = append(table.Values[i], value(i))
		}
		return len(table.Columns) - 1
	}
	add(types.Int, func(i int) any { return int64(i) })
	if view != nil {
		add(types.Int, func(i int) any { return int64(viewOf(settings[i])) })
	}
	places := make([][change.Slots + 1]int, len(r.marks))
	for k, m := range r.marks {
		requests := make([]request, len(settings))
		for i, s := range settings {
			requests[i], _ = m.request(s)
		}
		places[k][change.Slots] = add(types.Int, func(i int) any { return requests[i].want })
		for slot := range change.Slots {
			if slices.ContainsFunc(requests, func(r request) bool { return r.slots[slot] != nil }) {
				places[k][slot] = add(m.operands[0].Type, func(i int) any { return requests[i].slots[slot] })
			}
		}
	}
	scan, columns := compose.Scan(table)
	var conditions []*plan.Expr
	if view != nil {
		conditions = append(conditions, call(plan.OpEq, view, columns[1].Ref()))
	}
	for k, m := range r.marks {
		p := parameters{want: columns[places[k][change.Slots]].Ref()}
		for slot := range change.Slots {
			if places[k][slot] > 0 {
				p.slots[slot] = columns[places[k][slot]].Ref()
			}
		}
		conditions, wants = append(conditions, m.admits(p)), append(wants, p.want)
	}
	kind := plan.Inner
	if all {
		kind = plan.Right
	}
	r.node = compose.Join(kind, r.plan(), scan, conditions...)
	r.marks = []*mark{newMark(columns[0].Ref(), settings, true).covering(r.marks)}
	r.marks[0].settled = true
	return wants
}

// settleToSort is settle for an operator that sorts the rows of each setting. The survey must have counted them.
func (t *Tracer) settleToSort(operator plan.Origin, r *relation, s survey) (wants []*plan.Expr) {
	cost := share(r.marks, s.estimates[0])
	return settle(r, t.combine(operator, r.marks, s, t.mostSettings(), func(change.Setting) int64 { return cost }), false, nil, nil)
}
