package trace

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/attribute"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

// condition is one choice of a Where or a join: a conjunct, or the bounds on one value.
type condition struct {
	*value
	conjuncts []*plan.Expr
	choice    *change.Choice // nil if it stays as it is
	// together is set if an answer can depend on many rows at once. New constants then cannot be taken from any single row.
	together bool
	count    bool // it is the count of a Limit
}

func (t *Tracer) condition(operator plan.Origin, conjuncts []*plan.Expr, scope []plan.Column, together bool) condition {
	c := condition{value: &value{expr: plan.And(conjuncts...)}, conjuncts: conjuncts, together: together}
	spans := lists.Map(conjuncts, func(e *plan.Expr) plan.Span { return e.Span })
	c.count = operator.Kind == "Limit" // in a correlated subquery, that is a filter on the rows' numbers
	if operator.Kind != "Where" && operator.Kind != "Join" && !c.count || slices.ContainsFunc(spans, func(s plan.Span) bool { return !s.Known() }) {
		return c
	}
	if c.choice = t.choices.At(operator, "condition", spans...); t.only != nil && !t.changes(c.choice) {
		c.choice = nil
		return c
	}
	if c.count {
		return c
	}
	t.postponePeriods(operator, c.expr)
	use := attribute.Use{Operator: operator, Expr: c.expr, Role: attribute.Tested, From: scope, Scope: scope}
	c.value = t.value(use, func() *change.Choice { return c.choice }, func(swap *attribute.Swap) bool {
		// Comparing an attribute with itself is a way to drop the condition, not another story about it.
		return len(swap.Expr.Args) != 2 || swap.Expr.Args[0].Key() != swap.Expr.Args[1].Key()
	})
	return c
}

func (t *Tracer) filter(n *plan.Filter, d demand) *relation {
	switch n.Origin().Kind {
	case "Distinct":
		return t.firstOfEach(n, d)
	case "AsOfJoin", "Cut": // the filter is a part of it that the text does not spell
		remark(&t.Gaps, "No change of %s itself was tried.", t.name(n.Origin()))
	}
	c := t.condition(n.Origin(), plan.Conjuncts(n.Condition), n.Input.Columns(), d.counted || d.exact)
	below := d.passing(d.goal)
	c.ask(below, tested)
	r := t.trace(n.Input, below)
	t.guard(r, c)
	return r
}

// guard keeps the rows that a condition would drop, and marks which variants of it they pass. A condition that is NULL
// drops a row as surely as one that is false, and sets no bit.
func (t *Tracer) guard(r *relation, c condition) {
	if c.choice == nil {
		r.where(r.read(c.expr))
		return
	}
	conjuncts := lists.Map(c.conjuncts, r.retype)
	g := change.NewGuard(c.choice, conjuncts, t.fold)
	g.Count, g.Rank = c.count, t.keepsFirst(c.expr)
	tests, options := []*plan.Expr{r.read(c.expr)}, slices.Clone(c.options)
	for _, swap := range c.swaps {
		tests = append(tests, r.read(swap.Expr))
	}
	variants := g.Variants()
	if c.together && t.only == nil {
		variants = append(variants, t.retuned(r, g, maxBits-len(tests)-len(variants)-1)...)
	}
	for _, variant := range variants {
		if t.only == nil || t.only[variant.Option] {
			tests, options = append(tests, harmless(variant.Test)), append(options, variant.Option)
		}
	}
	if !g.Count {
		options = append(options, t.dropped(c))
	}
	tests = append(tests, plan.Bool(true))
	m := newMark(r.with("passes", bits(tests)), each(options), false)
	m.guard, m.choices[c.choice] = g, true
	if t.large {
		m.recipe = newRecipe(g, tests, options)
	}
	if r.marks = append(r.marks, m); len(g.Atoms) > maxWitnessSize {
		remark(&t.Beyond, "No constant was taken from a row for %s, which has more than %d tests.", t.name(c.choice.Operator), maxWitnessSize)
		return
	}
	m.passed, m.operands = make([]*plan.Expr, len(g.Atoms)), make([]*plan.Expr, len(g.Atoms))
	for i, atom := range g.Atoms {
		if len(g.Atoms) > 1 {
			m.passed[i] = r.with("passed", harmless(atom.Test))
		}
		if atom.Operand != nil {
			m.operands[i] = r.with("operand", operandOf(atom))
		}
	}
}

// keepsFirst reports whether a condition says that a rank is 1.
func (t *Tracer) keepsFirst(e *plan.Expr) bool {
	return e.Op == plan.OpEq && slices.ContainsFunc(e.Args, t.finder.IsRank) &&
		slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return arg.Value == int64(1) })
}

// retuned lists variants with other constants for a condition of several atoms. A condition of one needs none, since
// its operand travels with the rows and any constant can be tried later.
func (t *Tracer) retuned(r *relation, g *change.Guard, room int) []change.Variant {
	var tunable []int
	var operands []*plan.Expr
	for i, atom := range g.Atoms {
		if atom.Operand != nil && len(g.Atoms) > 1 && len(tunable) >= room {
			remark(&t.Cuts, "Only the first %d constants were changed in %s.", room, t.name(g.Choice.Operator))
		} else if atom.Operand != nil {
			tunable, operands = append(tunable, i), append(operands, r.with("operand", operandOf(atom)))
		} else if atom.Test.Has(func(e *plan.Expr) bool { return e.Op == plan.OpLiteral }) && !t.postponed(g.Choice.Operator, atom.Test.Span) {
			remark(&t.Gaps, "No other constant was tried for a part of %s.", t.name(g.Choice.Operator))
		}
	}
	if len(g.Atoms) == 1 || len(tunable) == 0 {
		return nil
	}
	var variants []change.Variant
	values, _ := t.look(r, operands, nil)
	retune := g.Retuner(tunable[len(tunable)-1]+1, func(e *plan.Expr) *plan.Expr { return r.with("rest", harmless(e)) })
	for k, i := range tunable {
		for _, o := range t.tune(g, g.Atoms[i], values[k], room/len(tunable)) {
			variants = append(variants, change.Variant{Option: o, Test: retune(i, o.Tuning)})
		}
	}
	return variants
}

func operandOf(atom *change.Atom) *plan.Expr {
	operand := *atom.Operand
	operand.Implicit = false // the cast must last, although nothing compares the operand here
	return harmless(&operand)
}

// fold evaluates a constant such as DATE '1994-01-01' + INTERVAL 1 YEAR. It gives nil for one that fails.
func (t *Tracer) fold(e *plan.Expr) any {
	if e.Op == plan.OpLiteral {
		return e.Value
	}
	if _, ok := t.folded[e.Key()]; !ok {
		value := compose.Must(plan.Cast(call("try", e), e.Type))
		t.folded[e.Key()] = t.fetch(compose.Project(oneRow(), plan.Compute("value", value)))[0][0]
	}
	return t.folded[e.Key()]
}

func oneRow() plan.Node {
	return plan.NewScan(plan.Origin{}, &source.Rows{Columns: []types.Field{{Name: "one", Type: types.Int}}, Values: [][]any{{nil}}})
}
