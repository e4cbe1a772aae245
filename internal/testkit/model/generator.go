package model

import (
	"math/rand/v2"
	"slices"
)

// This file makes random tables and queries in the model of model.go.

// Generator makes them from a source of random numbers.
type Generator struct{ *rand.Rand }

func (g Generator) pick(from ...string) string { return from[g.IntN(len(from))] }

// value is never NULL in a table's first row, so that every attribute has a type.
func (g Generator) value(i int) any {
	if i > 0 && g.IntN(8) == 0 {
		return nil
	}
	return g.Int64N(domain)
}

func (g Generator) tables() (t, u []Row) {
	for i := range 5 + g.IntN(3) {
		r := Row{"id": int64(i % 6), "a": g.value(i), "b": g.value(i)}
		for _, name := range []string{"p", "q"} {
			if r[name] = nil; g.value(i) != nil {
				r[name] = Row{"x": g.value(i), "y": g.value(i)}
			}
		}
		for _, name := range []string{"l", "m"} {
			members := []any{}
			for range max(g.IntN(3), 1-i) {
				members = append(members, Row{"v": g.value(i), "w": g.value(i)})
			}
			r[name] = members
		}
		t = append(t, r)
	}
	for i := range 4 + g.IntN(3) {
		u = append(u, Row{"k": g.value(i), "j": g.value(i), "c": g.value(i), "d": g.value(i)})
	}
	return t, u
}

func (g Generator) where(input *Step, attributes ...string) *Step {
	s := &Step{Kind: "Where", a: g.pick(attributes...), op: g.pick(comparisonOps...), n: g.Int64N(domain)}
	if g.IntN(3) == 0 {
		if s.op, s.m = g.pick("between", "or", "in"), s.n+1+g.Int64N(2); s.op == "or" {
			s.b = g.pick(attributes...)
		}
	}
	if input != nil {
		s.Inputs = []*Step{input}
	}
	return s
}

// rows makes a query over the inputs, and lists the attributes that its rows have.
func (g Generator) rows(t, u []Row) (*Step, []string) {
	s, attributes := &Step{Kind: "From", rows: t}, []string{"id", "a", "b"}
	then := func(next Step, inputs ...*Step) { next.Inputs, s = append([]*Step{s}, inputs...), &next }
	maybeFilter := func(among ...string) {
		if g.IntN(2) == 0 {
			s = g.where(s, among...)
		}
	}
	maybeFilter("a", "b")
	switch g.IntN(4) {
	case 0:
		then(Step{Kind: "Flatten", a: g.pick("p", "q")})
		attributes = append(attributes, "x", "y")
		maybeFilter("x", "y")
	case 1:
		then(Step{Kind: "Explode", a: g.pick("l", "m"), op: g.pick("", "", "outer")})
		attributes = append(attributes, "e.v", "e.w")
		maybeFilter("e.v", "e.w")
	}
	if g.IntN(2) == 0 {
		other := &Step{Kind: "From", rows: u}
		if g.IntN(2) == 0 {
			other = g.where(other, "c", "d")
		}
		join := Step{Kind: "Join", a: g.pick("a", "b"), b: g.pick("k", "j"), op: g.pick("", "", "Left", "Right", "Full", "Semi", "Anti")}
		if g.IntN(3) == 0 {
			join.cond = g.where(nil, "c", "d")
		}
		if then(join, other); join.op != "Semi" && join.op != "Anti" {
			attributes = append(attributes, "c", "d")
		}
		if g.IntN(4) == 0 {
			s = g.where(s, attributes...)
		}
	}
	switch g.IntN(8) {
	case 0, 1:
		s, attributes = g.window(s, attributes), append(attributes, "w", "w", "w")
		maybeFilter("w")
	case 2:
		if !slices.Contains(attributes, "c") {
			s = g.either(s, u)
		}
	}
	return s, attributes
}

// Query makes a query whose result has the columns g and h, or g and the list hs.
func (g Generator) Query() *Step {
	t, u := g.tables()
	over := func(s Step, inputs ...*Step) *Step { s.Inputs = inputs; return &s }
	start := func(kind, op string) *Step {
		input, attributes := g.rows(t, u)
		return over(Step{Kind: kind, op: op, a: g.pick(attributes...), b: g.pick(attributes...)}, input)
	}
	s := start("Select", "")
	if g.IntN(5) < 2 {
		s = start(g.pick("Agg", "Agg", "Rollup"), g.pick("sum", "count", "max"))
	}
	switch g.IntN(13) {
	case 0:
		return over(Step{Kind: "Union"}, s, start("Select", ""))
	case 1:
		return over(Step{Kind: "Distinct", a: "g"}, s)
	case 2:
		by := g.pick("g", "h")
		return over(Step{Kind: "Limit", by: by, n: 1 + g.Int64N(3)}, over(Step{Kind: "OrderBy", by: by}, s))
	case 3:
		return over(Step{Kind: "Nest", a: "g", b: "h"}, s)
	case 4:
		return over(Step{Kind: "Agg", op: "count", a: "h", b: "g"}, s)
	case 5:
		return g.where(s, "h")
	case 6, 7:
		return over(Step{Kind: "Sets", op: g.pick("INTERSECT", "EXCEPT") + g.pick("", " ALL")}, s, start("Select", ""))
	case 8:
		if s.inOrder() {
			return over(Step{Kind: "First"}, s)
		}
		return over(Step{Kind: "Select", a: "g", b: "h"}, g.where(g.window(s, []string{"g", "h"}), "w"))
	default:
		return s
	}
}

func (g Generator) window(input *Step, attributes []string) *Step {
	s := &Step{Kind: "Window", op: g.pick("rank", "dense_rank", "sum", "max"), b: g.pick(attributes...), descending: g.IntN(2) == 0, Inputs: []*Step{input}}
	if input.inOrder() && g.IntN(2) == 0 {
		s.op = g.pick("row_number", "lag")
	}
	if g.IntN(4) > 0 {
		s.a = g.pick(attributes...)
	}
	if s.op == "sum" || s.op == "max" || s.op == "lag" {
		s.by = g.pick(attributes...)
	}
	return s
}

func (g Generator) either(input *Step, u []Row) *Step {
	other := &Step{Kind: "From", rows: u}
	if g.IntN(4) > 0 {
		other = g.where(other, "c", "d")
	}
	return &Step{
		Kind: "Either", op: g.pick("in", "not in", "all", "exists", "not exists", "count"), b: g.pick("a", "b"),
		cond: &Step{Kind: "Where", a: g.pick("a", "b"), op: g.pick("=", "<", ">"), n: g.Int64N(domain)}, Inputs: []*Step{input, other},
	}
}
