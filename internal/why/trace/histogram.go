package trace

// This file spares a large input the work of setting each bit in each row. The variants of a condition are made of few comparisons, so
// the rows are first grouped by the results of those, and only the groups get their bits. Likewise the tested values are
// grouped into ranges before they meet the settings.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

// recipe is what a guard's columns were computed from.
type recipe struct {
	tests []*plan.Expr // one for each bit
	// If the guard is tunable and its operand is only a column, or a cast of one, these are the two.
	operand, tested *plan.Expr
}

// newRecipe restates the tests by as few comparisons as it can. The first is the condition as it is written, and the last is true.
func newRecipe(g *change.Guard, tests []*plan.Expr, options []*change.Option) *recipe {
	c := &recipe{tests: lists.Map(tests, byLess)}
	atom := g.Tunable()
	if atom == nil {
		return c
	}
	if i := slices.IndexFunc(options, func(o *change.Option) bool { return o.Shape == "null" }); i >= 0 && !canFail(atom.Test) {
		c.tests[1+i] = call(plan.OpCoalesce, c.tests[0], plan.Bool(true)) // its constants are not NULL
	}
	tested := atom.Operand
	if tested.Op == plan.OpCast {
		tested = tested.Args[0]
	}
	if tested.Op == plan.OpColumn {
		c.operand, c.tested = operandOf(atom), tested
	}
	return c
}

// byLess writes > as the opposite of <=, and >= as that of <.
func byLess(test *plan.Expr) *plan.Expr {
	switch test.Op {
	case plan.OpAnd, plan.OpOr:
		return call(test.Op, lists.Map(test.Args, byLess)...)
	case plan.OpGt:
		return call(plan.OpNot, call(plan.OpLe, test.Args...))
	case plan.OpGe:
		return call(plan.OpNot, call(plan.OpLt, test.Args...))
	default:
		return test
	}
}

// recipeOf returns that of a mark, or nil if the relation no longer has what it reads.
func (r *relation) recipeOf(m *mark) *recipe {
	if m.recipe == nil || m.nullable || !plan.SetOf(r.plan().Columns()...).Covers(plan.Tuple(m.recipe.tests...)) {
		return nil
	}
	return m.recipe
}

// late returns a mark that makes its tests where it is asked, and not in each row of the relation, if they read few and small columns.
func (r *relation) late(m *mark) *mark {
	const few = 4
	c := r.recipeOf(m)
	if c == nil {
		return m
	}
	read := plan.ReadBy(c.tests...).Columns(r.plan().Columns())
	copied := *m
	copied.late = len(read) <= few && !slices.ContainsFunc(read, func(c plan.Column) bool { return !c.Type.Numeric() && !c.Type.Temporal() })
	return &copied
}

// comparisons returns the parts that the tests join by AND, OR and the like, once each, but for those that read only some known columns. A
// condition of many parts has no more to gain, so its tests count as its parts.
func (c *recipe) comparisons(known plan.Set) (parts []*plan.Expr) {
	seen := map[string]bool{}
	var add func(e *plan.Expr)
	add = func(e *plan.Expr) {
		if slices.Contains([]plan.Op{plan.OpAnd, plan.OpOr, plan.OpNot, plan.OpCoalesce}, e.Op) {
			for _, arg := range e.Args {
				add(arg)
			}
		} else if key := e.Key(); !known.Covers(e) && !seen[key] {
			parts, seen[key] = append(parts, e), true
		}
	}
	for _, test := range c.tests {
		add(test)
	}
	if len(parts) > 2*len(c.tests) {
		return slices.DeleteFunc(slices.Clone(c.tests), known.Covers)
	}
	return parts
}

// histogram groups the rows by the keys and by all that the marks' bits depend on. Operands has, for each mark, a further value to group
// by or nil. It returns the columns of the calls and replaces the operands, or reports false if no mark has a recipe.
func (g *grouping) histogram(calls, operands []*plan.Expr) (columns []*plan.Expr, made bool) {
	r := g.r
	recipes := lists.Map(r.marks, r.recipeOf)
	if !slices.ContainsFunc(recipes, func(c *recipe) bool { return c != nil }) {
		return nil, false
	}
	by := slices.Clone(g.keys)
	for i, c := range recipes {
		if c == nil {
			by = append(by, r.marks[i].column)
		}
		if operands[i] == nil {
			continue
		}
		if c != nil && operands[i] == r.marks[i].operands[0] && c.tested != nil {
			operands[i], by = c.operand, append(by, c.tested)
		} else {
			by = append(by, operands[i])
		}
	}
	known := plan.ReadBy(by...)
	for _, c := range recipes {
		if c != nil {
			by = append(by, c.comparisons(known)...)
		}
	}
	grouped, columns := r.group(by, calls)
	restated := func(e *plan.Expr) *plan.Expr { return compose.Swap(e, grouped) }
	g.keys, r.marks = lists.Map(g.keys, grouped), slices.Clone(r.marks)
	for i, c := range recipes {
		m := *r.marks[i]
		if m.recipe = nil; c == nil {
			m.column = grouped(m.column)
		} else {
			m.column = r.with("passes", bits(lists.Map(c.tests, restated)))
		}
		if r.marks[i] = &m; operands[i] != nil {
			operands[i] = r.with("operand", restated(operands[i]))
		}
	}
	return columns, true
}

// manyPairs is the number of partials times settings from which it pays to coarsen the partials.
const manyPairs = 200_000

// coarsen merges the partials whose tested values no constant of the settings tells apart, and leaves the least of those values. It
// returns the partials' new columns.
func (g *grouping) coarsen(settings []change.Setting, partials, columns []*plan.Expr) []*plan.Expr {
	r, by := g.r, g.identity()
	var least []*plan.Expr
	for _, m := range g.tunable {
		operand := m.operands[0]
		var constants []any
		for _, s := range settings {
			asked, _ := m.request(s)
			constants = append(constants, slices.DeleteFunc(asked.slots[:], func(value any) bool { return value == nil })...)
		}
		slices.SortFunc(constants, types.Compare)
		constants = slices.CompactFunc(constants, func(a, b any) bool { return types.Compare(a, b) == 0 })
		list := r.with("constants", plan.Literal(append([]any{}, constants...), types.ListOf(operand.Type)))
		for _, op := range []plan.Op{plan.OpLt, plan.OpLe} {
			by = append(by, call("length", compose.Each("list_filter", list, func(c *plan.Expr) *plan.Expr { return call(op, c, operand) })))
		}
		by, least = append(by, call(plan.OpIsNull, operand)), append(least, call(plan.OpMin, operand))
	}
	if len(least) == 0 {
		return columns
	}
	if g.view != nil {
		by = append(by, g.view)
	}
	grouped, totals := r.group(by, append(least, mergedAll(partials, columns)...))
	for i, m := range r.marks {
		if r.marks[i] = m.remap(grouped); m.tunable() != nil {
			r.marks[i].operands[0], totals = totals[0], totals[1:]
		}
	}
	if g.keys = lists.Map(g.keys, grouped); g.view != nil {
		g.view = grouped(g.view)
	}
	return totals
}
