package trace

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
	"github.com/wherefore-kernel/wherefore/internal/why/hold"
)

// grouping is the input of an aggregation while it is reduced to partial aggregates.
type grouping struct {
	r       *relation
	keys    []*plan.Expr
	tunable []*mark
	// view is set if the partials were too many and were split into sets, called views. It numbers the view of each row. View 0
	// is grouped by no tested value, and view i only by that of tunable[i-1].
	view *plan.Expr
	// spared lists the conditions of which a setting may change only one.
	spared []*change.Choice
}

// fewCells is the most partial aggregates for which every combination of constants is judged.
const fewCells = 6000

// conditions lists the marks that hold bits.
func (g *grouping) conditions() []*mark {
	return slices.DeleteFunc(slices.Clone(g.r.marks), func(m *mark) bool { return m.single })
}

// near is true for the rows that pass every condition but one as it is written.
func (g *grouping) near(m *mark) *plan.Expr {
	var tests []*plan.Expr
	for _, other := range g.conditions() {
		if other.choices[m.guard.Choice] {
			continue
		}
		if c := g.r.recipeOf(other); c != nil {
			tests = append(tests, c.tests[0])
		} else {
			tests = append(tests, other.asWritten())
		}
	}
	return plan.And(tests...)
}

func (g *grouping) identity() []*plan.Expr {
	return slices.Concat(g.keys, columnsOf(g.r.marks))
}

// viewOf returns the view that judges a setting, or -1 if none can.
func (g *grouping) viewOf(s change.Setting) int {
	if len(s.Only(func(o *change.Option) bool { return slices.Contains(g.spared, o.Choice) })) > 1 {
		return -1
	}
	for i, m := range g.tunable {
		for _, o := range s {
			if _, listed := m.indexes[change.Setting{o}.Key()]; listed || o.Choice != m.guard.Choice {
				continue
			}
			for _, other := range g.r.marks {
				changed := func(o *change.Option) bool { return other.choices[o.Choice] && o.Choice != m.guard.Choice }
				if !other.single && slices.ContainsFunc(s, changed) {
					return -1
				}
			}
			return i + 1
		}
	}
	return 0
}

// reduce groups the rows into partials, and surveys those. It returns the partials' columns, and a survey whose estimates
// count them: all together or, past fewCells, in each view.
func (t *Tracer) reduce(operator plan.Origin, g *grouping, partials []*plan.Expr) (survey, []*plan.Expr) {
	columns, calls := []*plan.Expr(nil), partials
	// Without keys, no goal has pruned the rows.
	sparing, several := t.Sparing && t.meeting, len(g.tunable) > 1 && hold.Worth(g.r.plan())
	crowded := several && (sparing && len(g.keys) == 0 || t.crowded(g, partials))
	if crowded && sparing {
		remark(&t.Spared, "%s", t.name(operator))
		return t.reduceSparingly(g, partials)
	}
	if !crowded {
		columns = g.regroup(partials, func(m *mark) *plan.Expr { return m.operands[0] })
		cells := t.hold(g.r, slices.Concat(g.keys, columns))
		if len(g.tunable) == 0 && cells != Unknown {
			return survey{estimates: []int64{cells}}, columns
		}
		if cells <= fewCells {
			cuts := len(t.Cuts)
			s := t.survey(g.r, g.r.marks, call(plan.OpCountRows))
			if len(g.tunable) == 0 || s.estimates[0] <= fewCells {
				return s, columns
			}
			t.Cuts = t.Cuts[:cuts] // the views are surveyed anew
		}
		calls = mergedAll(partials, columns)
	}
	columns = g.separate(partials, calls)
	t.hold(g.r, slices.Concat(g.keys, columns, []*plan.Expr{g.view}))
	counts := make([]*plan.Expr, 1+len(g.tunable))
	for i := range counts {
		counts[i] = call(plan.OpCount, plan.If(equals(g.view, i), g.view))
	}
	return t.survey(g.r, g.r.marks, counts...), columns
}

// reduceSparingly leaves only what it takes to change one of the tunable conditions, with its constants as they are: the rows that
// pass all the others, grouped by no tested value.
func (t *Tracer) reduceSparingly(g *grouping, partials []*plan.Expr) (survey, []*plan.Expr) {
	g.r.where(plan.Or(lists.Map(g.tunable, g.near)...))
	for i, m := range g.r.marks {
		if copied := *m; m.tunable() != nil {
			g.spared = append(g.spared, m.guard.Choice)
			copied.guard, g.r.marks[i] = nil, &copied
		}
	}
	columns := g.regroup(partials, nil)
	return survey{estimates: []int64{t.keep(g.r, slices.Concat(g.keys, columns))}}, columns
}

// crowded reports whether the first rows of a large input already make more than fewCells partials. Grouping by several
// tested values can make about as many partials as there are rows, which would be slow to find out from all the rows.
// If there are no other rows, these take the input's place.
func (t *Tracer) crowded(g *grouping, partials []*plan.Expr) bool {
	by := g.identity()
	for _, m := range g.tunable {
		by = append(by, m.operands[0])
	}
	first, rows, err := hold.First(t.ctx, t.session, g.r.plan(), plan.ReadBy(by...).AddReads(partials...).Columns(g.r.plan().Columns()), 2*fewCells)
	compose.Check(err)
	cells, _, _ := compose.Group(first, by)
	count := compose.Must(t.store.Near(t.session, cells).Count(t.ctx, cells))
	if rows < 2*fewCells {
		t.noteTries(g.r.plan())
		g.r.node = first
	}
	return count > fewCells
}

// surveyRows takes the place of reduce for calls that cannot be split into partials. It returns the calls, rewritten to read
// columns that hold their arguments.
func (t *Tracer) surveyRows(g *grouping, calls []*plan.Expr) (survey, []*plan.Expr) {
	calls = lists.Map(calls, func(c *plan.Expr) *plan.Expr {
		return compose.Must(c.MapInputs(func(arg *plan.Expr) *plan.Expr { return g.r.with("argument", arg) }))
	})
	t.hold(g.r, slices.Concat(g.keys, calls))
	return t.survey(g.r, g.r.marks, call(plan.OpCountRows)), calls
}

func mergedAll(partials, columns []*plan.Expr) []*plan.Expr {
	calls := make([]*plan.Expr, len(partials))
	for i, partial := range partials {
		calls[i] = call(partial.Function().Merge, columns[i])
	}
	return calls
}

// separate groups the rows into views by the calls, which give the partials, and returns the partials' columns.
func (g *grouping) separate(partials, calls []*plan.Expr) []*plan.Expr {
	columns := g.regroup(calls, func(m *mark) *plan.Expr { return g.r.with("operand", plan.If(g.near(m), m.operands[0])) })
	views := []*plan.Expr{plan.Int(0)}
	for i, m := range g.tunable {
		views = append(views, plan.If(g.near(m), integer(i+1)))
	}
	view := g.r.explode("view", call("list_value", views...), false)
	g.r.where(call(plan.OpIsNotNull, view))
	g.forget(view)
	g.keys = append(slices.Clone(g.keys), view)
	columns = g.regroup(mergedAll(partials, columns), func(m *mark) *plan.Expr {
		own := 1 + slices.IndexFunc(g.tunable, func(first *mark) bool { return first.guard.Choice == m.guard.Choice })
		return g.r.with("operand", plan.If(equals(view, own), m.operands[0]))
	})
	g.keys, g.view = g.keys[:len(g.keys)-1], g.keys[len(g.keys)-1]
	return columns
}

// forget clears the bits that no setting of a view asks about, so that its partials merge. View i judges only other
// constants for tunable[i-1], which ask for its first or its free bit, with all other conditions as they are written.
func (g *grouping) forget(view *plan.Expr) {
	for k, m := range g.r.marks {
		if m.single {
			continue
		}
		var cases []*plan.Expr
		for i, own := range g.tunable {
			if own == m {
				cases = append(cases, equals(view, i+1), call(plan.OpBitAnd, m.column, plan.Int(1|1<<m.freeBit())))
			} else if !m.choices[own.guard.Choice] {
				cases = append(cases, equals(view, i+1), plan.Int(1))
			}
		}
		if len(cases) > 0 {
			copied := *m
			copied.column, g.r.marks[k] = g.r.with("passes", call(plan.OpCase, append(cases, m.column)...)), &copied
		}
	}
}

// regroup groups by the keys, the marks, and an operand for each tunable mark.
func (g *grouping) regroup(calls []*plan.Expr, operand func(*mark) *plan.Expr) []*plan.Expr {
	operands := make([]*plan.Expr, len(g.r.marks))
	for i, m := range g.r.marks {
		if m.tunable() != nil {
			operands[i] = operand(m)
		}
	}
	if columns, made := g.histogram(calls, operands); made {
		calls = mergedAll(calls, columns)
	}
	by := g.identity()
	marks := make([]*mark, len(g.r.marks))
	for i, m := range g.r.marks {
		copied := *m
		copied.passed, copied.operands = nil, nil
		if operands[i] != nil {
			copied.operands, by = operands[i:i+1], append(by, operands[i])
		}
		marks[i] = &copied
	}
	grouped, columns := g.r.group(by, calls)
	g.keys, g.tunable, g.r.marks = lists.Map(g.keys, grouped), nil, nil
	for _, m := range marks {
		if m = m.remap(grouped); m.tunable() != nil {
			g.tunable = append(g.tunable, m)
		}
		g.r.marks = append(g.r.marks, m)
	}
	return columns
}
