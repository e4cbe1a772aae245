package trace

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/engine/whynot/internal/change"
	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// grouping is the input of an aggregation on its way to partial aggregates.
type grouping struct {
	r       *relation
	keys    []*plan.Expr
	tunable []*mark
	// apart is set if the partials come in views: view 0 has no operand, and view i has only that of tunable[i-1].
	apart bool
}

// conditions lists the marks that hold bits.
func (g *grouping) conditions() []*mark {
	return slices.DeleteFunc(slices.Clone(g.r.marks), func(m *mark) bool { return m.single })
}

// near is true for the rows that pass every condition but one as it is written.
func (g *grouping) near(m *mark) *plan.Expr {
	var tests []*plan.Expr
	for _, other := range g.conditions() {
		if !other.choices[m.guard.Choice] {
			tests = append(tests, other.asWritten())
		}
	}
	return plan.And(tests...)
}

func (g *grouping) identity() []*plan.Expr {
	columns := slices.Clone(g.keys)
	for _, m := range g.r.marks {
		columns = append(columns, m.column)
	}
	return columns
}

// estimates gives the aggregates that count the partials: with all operands together, and then in each view.
func (g *grouping) estimates(reducible bool) []*plan.Expr {
	if !reducible {
		return []*plan.Expr{call(plan.OpCountRows)}
	}
	together := g.identity()
	all := []*plan.Expr{nil, call(plan.OpAboutUnique, plan.Tuple(together...))}
	for _, m := range g.tunable {
		together = append(together, m.operands[0])
		all = append(all, call(plan.OpAboutUnique, plan.If(g.near(m), plan.Tuple(append(g.identity(), m.operands[0])...))))
	}
	all[0] = call(plan.OpAboutUnique, plan.Tuple(together...))
	return all
}

// viewOf returns the view that judges a setting, or -1 if none can.
func (g *grouping) viewOf(s change.Setting) int {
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

// reduce groups the rows into partials. It returns the partials' columns, and the column of the view if there is one.
func (g *grouping) reduce(partials []*plan.Expr) (columns []*plan.Expr, view *plan.Expr) {
	if !g.apart {
		return g.regroup(partials, func(m *mark) *plan.Expr { return m.operands[0] }), nil
	}
	columns = g.regroup(partials, func(m *mark) *plan.Expr { return g.r.with("operand", plan.If(g.near(m), m.operands[0])) })
	views := []*plan.Expr{plan.Int(0)}
	for i, m := range g.tunable {
		views = append(views, plan.If(g.near(m), integer(i+1)))
	}
	view = g.r.explode("view", call("list_value", views...), false)
	g.r.where(call(plan.OpIsNotNull, view))
	again := make([]*plan.Expr, len(partials))
	for i, partial := range partials {
		again[i] = merged(partial, columns[i])
	}
	g.keys = append(slices.Clone(g.keys), view)
	columns = g.regroup(again, func(m *mark) *plan.Expr {
		own := 1 + slices.IndexFunc(g.tunable, func(first *mark) bool { return first.guard.Choice == m.guard.Choice })
		return g.r.with("operand", plan.If(equals(view, own), m.operands[0]))
	})
	g.keys, view = g.keys[:len(g.keys)-1], g.keys[len(g.keys)-1]
	return columns, view
}

// regroup groups by the keys, the marks, and an operand for each tunable mark.
func (g *grouping) regroup(calls []*plan.Expr, operand func(*mark) *plan.Expr) []*plan.Expr {
	by := g.identity()
	marks := make([]*mark, len(g.r.marks))
	for i, m := range g.r.marks {
		copied := *m
		copied.passed, copied.operands = nil, nil
		if m.tunable() != nil {
			copied.operands = []*plan.Expr{operand(m)}
			by = append(by, copied.operands[0])
		}
		marks[i] = &copied
	}
	grouped, columns := g.r.group(by, calls)
	g.keys, g.tunable, g.r.marks = mapped(g.keys, grouped), nil, nil
	for _, m := range marks {
		if m = m.remap(grouped); m.tunable() != nil {
			g.tunable = append(g.tunable, m)
		}
		g.r.marks = append(g.r.marks, m)
	}
	return columns
}
