package trace

import (
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

// The budget for working out one operator under many settings.
const (
	maxSettings = 20_000
	minSettings = 6          // tried whatever they cost
	maxWork     = 30_000_000 // partial aggregates times settings
	maxSurveyed = 5000       // distinct values of one operand that reach Go
	maxSteps    = 300_000    // combinations looked at
)

// rounds orders the search: how many marks change at once, and how many of each one's settings are used. The likelier
// combinations come first, since the budget may end the search anywhere.
var rounds = [][2]int{{1, 4}, {1, 24}, {2, 4}, {1, math.MaxInt}, {2, 20}, {3, 5}, {2, math.MaxInt}, {4, 3}, {3, 20}}

// combine lists settings that every mark can judge, the query as written first. Cost prices a setting, or is negative
// for one to leave out.
func (t *Tracer) combine(operator plan.Origin, marks []*mark, s survey, most int, cost func(change.Setting) int64) []change.Setting {
	c := &combiner{marks: marks, most: most, cost: cost, settings: []change.Setting{nil}, seen: map[string]bool{"": true}}
	if c.budget = maxWork; t.rankLimits || t.sorting {
		c.budget /= sortCost // all that is made here is sorted above
	}
	for _, m := range marks {
		own := m.settings[1:]
		if m.tunable() != nil {
			own = slices.Concat(own, each(s.tuned[m.guard.Choice])[1:])
		}
		c.own = append(c.own, own)
	}
	order := slices.Clone(rounds)
	for n := 3; n <= len(marks); n++ {
		order = append(order, [2]int{n, math.MaxInt})
	}
	room := !slices.ContainsFunc(s.first, func(first change.Setting) bool { return cost(first) >= 0 && !c.add(first) })
	for _, round := range order {
		compose.Check(t.ctx.Err())
		if !room || !c.extend(nil, 0, round[0], round[1]) {
			remark(&t.Cuts, "Only the likeliest %d combinations of changes were tried below %s.", len(c.settings), t.name(operator))
			break
		}
	}
	return c.settings
}

type combiner struct {
	marks        []*mark
	own          [][]change.Setting
	most         int
	cost         func(change.Setting) int64
	settings     []change.Setting
	seen         map[string]bool
	work, budget int64
	steps        int
}

// extend adds to a setting one from each of n more marks. It reports false once the budget is spent.
func (c *combiner) extend(s change.Setting, from, n, reach int) bool {
	if n == 0 {
		return c.add(s)
	}
	for i := from; i+n <= len(c.marks); i++ {
		for _, own := range c.own[i][:min(reach, len(c.own[i]))] {
			if c.steps++; c.steps > maxSteps {
				return false
			}
			both, ok := s.With(own)
			if ok && both.Weight() <= change.MaxWeight && c.cost(both) >= 0 && !c.extend(both, i+1, n-1, reach) {
				return false
			}
		}
	}
	return true
}

func (c *combiner) add(s change.Setting) bool {
	unjudged := func(m *mark) bool { _, ok := m.request(s); return !ok }
	if c.seen[s.Key()] || slices.ContainsFunc(c.marks, unjudged) {
		return true
	}
	if c.work += c.cost(s); len(c.settings) == c.most || c.work > c.budget && len(c.settings) >= minSettings {
		return false
	}
	c.settings, c.seen[s.Key()] = append(c.settings, s), true
	return true
}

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
	return wants
}

// settleToSort is settle for an operator that sorts the rows of each setting. The survey must have counted them.
func (t *Tracer) settleToSort(operator plan.Origin, r *relation, s survey) (wants []*plan.Expr) {
	cost := share(r.marks, s.estimates[0])
	return settle(r, t.combine(operator, r.marks, s, maxSettings, func(change.Setting) int64 { return cost }), false, nil, nil)
}
