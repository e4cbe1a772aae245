package figure

// This file has Clean and Settle as plans, for rows that stay in the engine.

import (
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Plan cleans the rows of the finish in the engine. Root is the finish over an outcome's values. It returns the result's columns.
func (f Finish) Plan(root plan.Node) (plan.Node, []*plan.Expr) {
	columns := plan.Refs(root.Columns())
	// A step that is used several times becomes a column. The n-th steps of all figures share a projection.
	var steps [][]plan.Item
	for i, c := range f.columns {
		if !c.computed {
			continue
		}
		n := 0
		step := func(e *plan.Expr) *plan.Expr {
			if n == len(steps) {
				steps = append(steps, nil)
			}
			item := plan.Compute("step", e)
			steps[n], n = append(steps[n], item), n+1
			return item.Ref()
		}
		if c.size > 0 {
			columns[i] = step(settled(columns[i], columns[c.size], step))
		}
		columns[i] = within(columns[i], step)
	}
	for _, items := range steps {
		root = compose.Extend(root, items...)
	}
	return root, columns[:len(f.columns)]
}

type stepper func(*plan.Expr) *plan.Expr

var (
	call  = plan.Must
	float = compose.Float
)

func within(e *plan.Expr, step stepper) *plan.Expr {
	inPlace := func(e *plan.Expr) *plan.Expr { return within(e, func(e *plan.Expr) *plan.Expr { return e }) }
	switch t := e.Type; {
	case !t.Has(isDouble):
		return e
	case t.Kind == types.KindFloat:
		return cleaned(e, step)
	case t.Kind == types.KindList:
		return compose.Each("list_transform", e, inPlace)
	default:
		names := lists.Map(t.Fields, func(f types.Field) string { return f.Name })
		fields := lists.Map(names, func(name string) *plan.Expr { return inPlace(compose.Field(e, name)) })
		return compose.When(call(plan.OpIsNotNull, e), compose.Must(plan.Struct(names, fields)))
	}
}

// scalable holds where a size is in the range that can be scaled. The second result is 1 in place of any other.
func scalable(size *plan.Expr) (holds, safe *plan.Expr) {
	holds = plan.And(call(plan.OpGt, size, float(least)), call(plan.OpLt, size, float(most)))
	return holds, compose.If(holds, size, float(1))
}

func cleaned(x *plan.Expr, step stepper) *plan.Expr {
	size := call("abs", x)
	inRange, safe := scalable(size)
	power := step(call(plan.OpSub, float(15), call("floor", call("log10", safe))))
	scale := call("pow", float(10), power)
	digits := step(compose.Cast(call("round", call(plan.OpMul, safe, scale)), types.Int))
	slack := step(compose.If(call(plan.OpGe, size, float(whole)), float(most), call(plan.OpMul, float(mostShortened), scale)))
	var branches []*plan.Expr
	for _, r := range roundings {
		near := call(plan.OpMul, call("//", call(plan.OpAdd, digits, plan.Int(r.unit/2)), plan.Int(r.unit)), plan.Int(r.unit))
		if r.unit > 10 {
			branches = append(branches, call(plan.OpLe, call("abs", call(plan.OpSub, near, digits)), call("least", float(float64(r.reach)), slack)))
		}
		branches = append(branches, near)
	}
	text := call("concat", call(plan.OpCase, branches...), plan.Text("e"), compose.Cast(call(plan.OpNegate, power), types.Int))
	units := call("floor", x)
	cents := call(plan.OpDiv, call("round", call(plan.OpMul, call(plan.OpSub, x, units), float(100))), float(100))
	return call(plan.OpCase,
		call(plan.OpEq, x, float(0)), float(0),
		plan.And(call(plan.OpGe, size, float(coarse)), call(plan.OpLt, size, float(whole))), call(plan.OpAdd, units, cents),
		inRange, call(plan.OpMul, call("sign", x), compose.Cast(text, types.Float)),
		x)
}

func settled(x, size *plan.Expr, step stepper) *plan.Expr {
	inRange, safe := scalable(size)
	unit := step(call("least", call("pow", float(10), call(plan.OpSub, call("floor", call("log10", safe)), float(9))), float(0.001)))
	near := call(plan.OpMul, call("round", call(plan.OpDiv, x, unit)), unit)
	return compose.If(plan.And(inRange,
		call(plan.OpLt, call("abs", x), call(plan.OpDiv, size, float(100))),
		call(plan.OpLe, call("abs", call(plan.OpSub, x, near)), call("least", call(plan.OpMul, float(termNoise), size), float(mostMoved))),
	), near, x)
}
