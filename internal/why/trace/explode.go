package trace

// This file traces Explode.

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

// explode keeps the rows that an inner Explode would drop, and records that it would have.
//
// The goal is tested again on the member. A tweet that mentions Jay and Sue is compatible with {name: "Jay"} as a
// whole, but the row for Sue is not, and must blame nothing.
func (t *Tracer) explode(n *plan.Explode, d demand) *relation {
	list := n.List
	if list.Op == "map_entries" && !list.Span.Known() {
		list = list.At(list.Args[0].Span)
	}
	v := t.item(n.Origin(), plan.Item{Expr: list}, n.Input, live, nil)
	memberless := !rejectsNull(d.goal, plan.Set{n.Member.ID: true})
	var outer *change.Option
	if !n.Outer && memberless {
		outer = t.outerExplode(n.Origin())
	}
	inputs := plan.SetOf(n.Input.Columns()...)
	goal := backtrace(d.goal, constantMembers(n), inputs)
	if !memberless || !n.Outer && outer == nil {
		goal = append(goal, someMember(d.goal, n.Member, v.variants(), inputs)...)
	}
	below := d.passing(goal)
	v.ask(below, live)
	r := t.trace(n.Input, below)
	traced := t.compute(r, v)
	if outer != nil {
		filled := call(plan.OpGt, call("length", traced), plan.Int(0))
		r.marks = append(r.marks, newMark(r.with("kept", bits([]*plan.Expr{filled, plan.Bool(true)})), each([]*change.Option{outer}), false))
	}
	r.env[n.Member.ID] = r.explode(n.Member.Name, traced, n.Outer && memberless || outer != nil)
	return r
}

// constantMembers defines the member of a constant list, such as that of a rollup's grouping sets, as any of its values. A goal on the
// rollup's keys then passes below it.
func constantMembers(n *plan.Explode) map[plan.ID][]*plan.Expr {
	members, _ := n.List.Value.([]any)
	if n.List.Op != plan.OpLiteral || len(members) == 0 {
		return nil
	}
	return map[plan.ID][]*plan.Expr{n.Member.ID: lists.Map(members, func(value any) *plan.Expr { return plan.Literal(value, n.Member.Type) })}
}

// someMember backtraces the conditions on a list's member alone to one on the list.
func someMember(goal []*plan.Expr, member plan.Column, variants []*plan.Expr, inputs plan.Set) []*plan.Expr {
	own := slices.DeleteFunc(slices.Clone(goal), func(g *plan.Expr) bool { return inputs.Covers(g) || !(plan.Set{member.ID: true}).Covers(g) })
	if len(own) == 0 {
		return nil
	}
	var cases []*plan.Expr
	for _, list := range variants {
		parameter := plan.NewColumn("member", plan.Member(list.Type))
		test, err := plan.And(own...).Substitute(map[plan.ID]*plan.Expr{member.ID: parameter.Ref()})
		if err != nil {
			return nil
		}
		cases = append(cases, call(plan.OpGe, plan.CountMembers(list, parameter, harmless(test)), plan.Int(1)))
	}
	return []*plan.Expr{plan.Or(cases...)}
}

// outerExplode offers ExplodeOuter or, for an unnest in FROM, a LEFT JOIN.
func (t *Tracer) outerExplode(operator plan.Origin) *change.Option {
	o := change.Option{Widens: true, Edits: []lazy.Edit{{Name: "ExplodeOuter"}}}
	switch {
	case operator.Kind != "Explode":
		return nil
	case !inSQL(operator):
		return t.offer(t.choices.At(operator, "type"), o)
	case change.Written(operator, operator.Span) == operator.Text:
		remark(&t.Gaps, "The rows with empty lists, which %s drops, were not tried. Move its unnest to FROM to have that tried.", t.name(operator))
		return nil
	}
	// The edit is made in two parts around the call, so that a swap of the list can go between them.
	before, after := operator.Span, operator.Span
	before.End = before.Start + strings.Index(change.Written(operator, operator.Span), operator.Text)
	after.Start = before.End + len(operator.Text)
	o.Edits = []lazy.Edit{{Span: before, Text: " LEFT JOIN "}, {Span: after, Text: " ON true"}}
	o.After = "LEFT JOIN " + operator.Text + " ON true"
	return t.offer(t.choices.At(operator, "type", operator.Span), o)
}
