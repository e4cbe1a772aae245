package trace

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/engine/whynot/internal/attribute"
	"github.com/wherefore-kernel/wherefore/engine/whynot/internal/change"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// condition is one choice of a Where or a join: a conjunct, or the bounds on one value.
type condition struct {
	*value
	conjuncts []*plan.Expr
	choice    *change.Choice // nil if it stays as it is
	count     bool           // it is the count of a Limit
}

func (t *Tracer) condition(operator plan.Origin, conjuncts []*plan.Expr, scope []plan.Column) condition {
	c := condition{value: &value{expr: plan.And(conjuncts...)}, conjuncts: conjuncts}
	spans := make([]plan.Span, len(conjuncts))
	for i, e := range conjuncts {
		spans[i] = e.Span
	}
	if operator.Kind != "Where" && operator.Kind != "Join" || slices.ContainsFunc(spans, func(s plan.Span) bool { return !s.Known() }) {
		return c
	}
	if c.choice = t.choices.At(operator, "condition", spans...); t.only != nil && !t.changes(c.choice) {
		c.choice = nil
		return c
	}
	use := attribute.Use{Operator: operator, Expr: c.expr, Role: attribute.Tested, From: scope, Scope: scope}
	c.value = t.value(use, func() *change.Choice { return c.choice }, func(swap *attribute.Swap) bool {
		// Comparing an attribute with itself is a way to drop the condition, not another story about it.
		return len(swap.Expr.Args) != 2 || swap.Expr.Args[0].Key() != swap.Expr.Args[1].Key()
	})
	return c
}

func (t *Tracer) filter(n *plan.Filter, d demand) *relation {
	c := t.condition(n.Origin(), plan.Conjuncts(n.Condition), n.Input.Columns())
	below := d.passing(d.goal)
	c.ask(below, live)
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
	conjuncts := make([]*plan.Expr, len(c.conjuncts))
	for i, e := range c.conjuncts {
		conjuncts[i] = r.retype(e)
	}
	g := change.NewGuard(c.choice, conjuncts, t.fold)
	g.Count = c.count
	tests, options := []*plan.Expr{r.read(c.expr)}, slices.Clone(c.options)
	for _, swap := range c.swaps {
		tests = append(tests, r.read(swap.Expr))
	}
	for _, variant := range g.Variants() {
		if t.only == nil || t.only[variant.Option] {
			tests, options = append(tests, harmless(variant.Test)), append(options, variant.Option)
		}
	}
	if !g.Count {
		options = append(options, c.choice.Dropped())
	}
	m := newMark(r.with("passes", bits(append(tests, plan.Bool(true)))), each(options), false)
	m.guard, m.choices[c.choice] = g, true
	m.passed, m.operands = make([]*plan.Expr, len(g.Atoms)), make([]*plan.Expr, len(g.Atoms))
	for i, atom := range g.Atoms {
		if len(g.Atoms) > 1 {
			m.passed[i] = r.with("passed", harmless(atom.Test))
		}
		if atom.Operand != nil {
			operand := *atom.Operand
			operand.Implicit = false // the cast must last, although nothing compares the operand here
			m.operands[i] = r.with("operand", harmless(&operand))
		}
	}
	r.marks = append(r.marks, m)
}

// fold evaluates a constant such as DATE '1994-01-01' + INTERVAL 1 YEAR. It gives nil for one that fails.
func (t *Tracer) fold(e *plan.Expr) any {
	if e.Op == plan.OpLiteral {
		return e.Value
	}
	if _, ok := t.folded[e.Key()]; !ok {
		one := plan.NewScan(plan.Origin{}, &source.Rows{Columns: []types.Field{{Name: "one", Type: types.Int}}, Values: [][]any{{nil}}})
		value := must(plan.Cast(call("try", e), e.Type))
		t.folded[e.Key()] = t.fetch(must(plan.NewProject(plan.Origin{}, one, []plan.Item{plan.Compute("value", value)})))[0][0]
	}
	return t.folded[e.Key()]
}
