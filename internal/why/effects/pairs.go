package effects

// This file pairs the columns of two results, and says when two of their values are the same.

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Comparison is two plans whose columns are paired by name. Like package compose, its functions panic where they fail.
type Comparison struct {
	// Inputs have the rows and the columns of the two plans, and whatever else the pairs read.
	Inputs [2]plan.Node
	// Pairs are in the order of the first plan's columns.
	Pairs []Pair
	// Only lists the columns that the other plan lacks.
	Only [2][]plan.Column

	slacks   [2]slacks
	collated bool // a plan has a COLLATE, under which the engine takes different texts to be equal
}

// Pair is a value of each plan. The two are the same if all their parts are.
type Pair struct {
	Own    [2]*plan.Expr // as the plans have them
	Common [2]*plan.Expr // in one type
	AsText bool          // the types have nothing in common but their text
	Exact  [][2]*plan.Expr

	loose    []loose
	lists    [][2]*plan.Expr // that hold floats of rough slack
	collated bool
}

// loose is two floats that are the same if they are no further apart than their slacks together.
// A whole slack is how far two orders can be apart, so where both floats have one, each gets half.
type loose struct{ value, slack, whole [2]*plan.Expr }

// Compare pairs the columns of two plans, whose names must be unique.
func Compare(a, b Side) Comparison {
	var c Comparison
	for i, side := range []Side{a, b} {
		if _, collation := plan.FindExpr(side.Root, plan.IsCollate); collation != nil {
			c.collated = true
		}
		s := withSlack(side.Root)
		if c.Inputs[i], c.slacks[i] = s.node, s.slacks; side.Held != nil {
			c.Inputs[i], c.slacks[i] = side.Held, s.slacks.roughly()
		}
	}
	return c.paired(a, b)
}

func (c Comparison) paired(a, b Side) Comparison {
	c.Only[1] = slices.Clone(plan.Visible(b.Root.Columns()))
	for _, column := range plan.Visible(a.Root.Columns()) {
		i := slices.IndexFunc(c.Only[1], func(other plan.Column) bool { return strings.EqualFold(column.Name, other.Name) })
		if i < 0 {
			c.Only[0] = append(c.Only[0], column)
			continue
		}
		c.Pairs = append(c.Pairs, c.Pair(column.Ref(), c.Only[1][i].Ref()))
		c.Only[1] = slices.Delete(c.Only[1], i, i+1)
	}
	return c
}

// Exactly pairs two values of one type, with no slack.
func Exactly(a, b *plan.Expr) Pair {
	both := [2]*plan.Expr{a, b}
	return Pair{Own: both, Common: both, Exact: [][2]*plan.Expr{both}}
}

// Pair pairs a value of the first plan with one of the second.
func (c Comparison) Pair(a, b *plan.Expr) Pair {
	p := Pair{Own: [2]*plan.Expr{a, b}, collated: c.collated}
	_, related := types.Common(a.Type, b.Type)
	p.Common, p.AsText = common(p.Own), !related
	c.split(&p, p.Own)
	return p
}

// Strict returns the pair without its slack, for values that rows are joined on.
func (p Pair) Strict() Pair { return Comparison{collated: p.collated}.Pair(p.Own[0], p.Own[1]) }

// Noisy reports whether the pair allows for the order of a summation.
func (p Pair) Noisy() bool { return len(p.loose)+len(p.lists) > 0 }

// Slack gives how far apart two numbers may be. It is nil for any other pair, and for one that is compared exactly.
func (p Pair) Slack() *plan.Expr {
	if len(p.loose) == 0 || !p.Common[0].Type.Numeric() {
		return nil
	}
	return plus(p.loose[0].slack[0], p.loose[0].slack[1])
}

// Slacks gives the slack that each number would have beside one that has none. The pair must have a Slack.
func (p Pair) Slacks() [2]*plan.Expr { return p.loose[0].whole }

// Same is true of a row of each plan whose values are the same, and otherwise false. NULL is the same as itself, and so is NaN.
func (p Pair) Same() *plan.Expr {
	var all []*plan.Expr
	for _, part := range p.Exact {
		all = append(all, plan.Must(plan.OpSame, part[0], part[1]))
	}
	for _, part := range p.loose {
		all = append(all, within(part.value[0], part.value[1], plus(part.slack[0], part.slack[1])))
	}
	for _, part := range p.lists {
		all = append(all, near(part[0], part[1]))
	}
	return plan.And(all...)
}

// split adds the parts of two values to a pair.
func (c Comparison) split(p *Pair, own [2]*plan.Expr) {
	values, noisy := common(own), [2]bool{c.slacks[0].noisy(own[0]), c.slacks[1].noisy(own[1])}
	t := values[0].Type
	switch anyNoisy := (noisy[0] || noisy[1]) && hasFloats(t); {
	case t.Kind == types.KindStruct && own[0].Type.Kind == own[1].Type.Kind && (anyNoisy || !own[0].Type.Equal(own[1].Type)):
		p.Exact = append(p.Exact, [2]*plan.Expr{plan.Must(plan.OpIsNull, own[0]), plan.Must(plan.OpIsNull, own[1])})
		for i := range t.Fields {
			c.split(p, [2]*plan.Expr{fieldOf(own[0], t, i), fieldOf(own[1], t, i)})
		}
	case anyNoisy && t.Nested():
		p.lists = append(p.lists, [2]*plan.Expr{ordered(values[0]), ordered(values[1])})
	case anyNoisy:
		part := loose{value: values}
		for side := range own {
			slack := c.slacks[side].of(own[side])
			if noisy[side] {
				slack = compose.If(plan.Must("isfinite", slack), slack, compose.Float(0))
			}
			if part.whole[side], part.slack[side] = slack, slack; noisy[0] && noisy[1] {
				part.slack[side] = times(slack, compose.Float(0.5))
			}
		}
		p.loose = append(p.loose, part)
	default:
		p.Exact = append(p.Exact, [2]*plan.Expr{ordered(values[0]), ordered(values[1])})
		if lost := [2]*plan.Expr{lost(own[0], t), lost(own[1], t)}; lost[0].Op != plan.OpLiteral || lost[1].Op != plan.OpLiteral {
			p.Exact = append(p.Exact, lost)
		}
		if c.collated && t.Has(func(part *types.Type) bool { return part.Kind == types.KindText }) {
			p.Exact = append(p.Exact, [2]*plan.Expr{digest(values[0]), digest(values[1])})
		}
	}
}

func within(a, b, slack *plan.Expr) *plan.Expr {
	gap := size(plan.Must(plan.OpSub, a, b))
	close := plan.And(plan.Must("isfinite", gap), plan.Must(plan.OpLe, gap, slack))
	return plan.Or(plan.Must(plan.OpSame, a, b), plan.Must(plan.OpCoalesce, close, plan.Bool(false)))
}

// near compares two values of one type, whose floats have a rough slack.
func near(a, b *plan.Expr) *plan.Expr {
	switch {
	case !hasFloats(a.Type):
		return plan.Must(plan.OpSame, a, b)
	case a.Type.Kind == types.KindFloat:
		return within(a, b, times(size(a), compose.Float(Rough)))
	case a.Type.Kind == types.KindList:
		apart := compose.Each("list_filter", plan.Must(plan.OpSeries, plan.Int(1), plan.Must("len", a)), func(i *plan.Expr) *plan.Expr {
			return plan.Must(plan.OpNot, near(plan.Must("element", a, i), plan.Must("element", b, i)))
		})
		none := plan.Must(plan.OpEq, plan.Must(plan.OpCoalesce, plan.Must("len", apart), plan.Int(0)), plan.Int(0))
		return plan.And(plan.Must(plan.OpSame, plan.Must("len", a), plan.Must("len", b)), none)
	default:
		all := []*plan.Expr{plan.Must(plan.OpEq, plan.Must(plan.OpIsNull, a), plan.Must(plan.OpIsNull, b))}
		for i := range a.Type.Fields {
			all = append(all, near(plan.Part(a, i), plan.Part(b, i)))
		}
		return plan.And(all...)
	}
}
