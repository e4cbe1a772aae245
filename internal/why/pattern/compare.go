package pattern

// This file turns the leaves of a pattern into comparisons.

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// around gives the floats that equal a constant. A constant that could have been copied from a table, which shows 12
// digits, matches all that would show so. A longer one allows only for the order of a summation.
func around(constant float64) (low, high float64) {
	size := math.Abs(constant)
	inward, outward := size*1e-13, size*1e-13
	text := strconv.FormatFloat(size, 'e', 11, 64)
	if shown, _ := strconv.ParseFloat(text, 64); shown == size && size != 0 {
		digits, exponent, _ := strings.Cut(text, "e")
		outward, _ = strconv.ParseFloat("0.000000000005e"+exponent, 64)
		if inward = outward; digits == "1.00000000000" {
			inward /= 10 // below a power of ten, a table has one more decimal
		}
	}
	if constant < 0 {
		return constant - outward, constant + inward
	}
	return constant - inward, constant + outward
}

func (c *compiler) scalar(n *node, p place) (*plan.Expr, error) {
	nullTest := (n.op == plan.OpEq || n.op == plan.OpNe) && n.values[0].Value == nil
	switch t := p.value.Type; {
	case nullTest:
	case t.Kind == types.KindList && n.op == "contains":
		member := *n
		member.op = plan.OpEq
		return c.list(&node{form: list, at: n.at, open: true, parts: []*node{&member}}, p)
	case t.Kind == types.KindList:
		return nil, mistakef(n.at, "%s is a list; write [%s, *] for a member that matches", p, n)
	case t.Nested():
		return nil, mistakef(n.at, "%s is a %s; write {field: ...} for what is inside", p, t.Kind)
	}
	condition, err := test(n, p.value)
	if err != nil {
		return nil, mistakef(n.at, "%s is %s: %w", p, p.value.Type.Brief(), err)
	}
	if p.certain && !nullTest && len(n.values) > 0 && slices.Contains([]plan.Op{plan.OpEq, plan.OpIn, plan.OpLike, "contains"}, n.op) {
		c.clues = append(c.clues, Clue{Column: p.column, Path: p.path, Value: n.values[0], node: n})
	}
	return condition, nil
}

func test(n *node, value *plan.Expr) (*plan.Expr, error) {
	if n.op == plan.OpIn {
		return among(n, value)
	}
	constant := n.values[0]
	switch {
	case constant.Value == nil && n.op == plan.OpEq:
		return plan.Must(plan.OpIsNull, value), nil
	case constant.Value == nil && n.op == plan.OpNe:
		return plan.Must(plan.OpIsNotNull, value), nil
	case constant.Value == nil:
		return nil, errors.New("null can only be tested as null or not null")
	case n.op == plan.OpLike || n.op == "contains":
		if value.Type.Kind != types.KindText && value.Type.Kind != types.KindNull && !value.Type.Spelt() || constant.Type.Kind != types.KindText {
			return nil, fmt.Errorf("%s needs text on both sides", n.op)
		}
		if value.Type.Kind == types.KindNull && n.op == "contains" {
			return plan.Call(plan.OpGt, plan.Must("strpos", value, constant), plan.Int(0))
		}
	}
	exact, err := exactly(constant, value.Type)
	if err != nil {
		return nil, err
	}
	condition, err := plan.Call(n.op, value, exact)
	if err != nil {
		return nil, fmt.Errorf("it cannot be compared with the %s %s", constant.Type.Kind, Spell(constant.Value, constant.Type))
	}
	if f, ok := condition.Args[1].Value.(float64); ok && (n.op == plan.OpEq || n.op == plan.OpNe) && value.Type.Native != types.Single && !math.IsNaN(f) && !math.IsInf(f, 0) {
		low, high := around(f)
		condition = plan.Must(plan.OpBetween, value, plan.Literal(low, types.Float), plan.Literal(high, types.Float))
		if n.op == plan.OpNe {
			condition = plan.Must(plan.OpNot, condition)
		}
	}
	return condition, nil
}

// exactly gives the value that a constant stands for beside a type. Text keeps all that it says, where SQL would round it to
// the type, and a number beside a float is the float nearest to it.
func exactly(constant *plan.Expr, t *types.Type) (_ *plan.Expr, err error) {
	if text, ok := constant.Value.(string); ok {
		if constant, err = plan.ParseLiteral(text, t); err != nil {
			return nil, err
		}
	}
	if t.Kind == types.KindFloat && constant.Type.Numeric() {
		f, _ := strconv.ParseFloat(types.Format(constant.Value, constant.Type), map[bool]int{true: 32, false: 64}[t.Native == types.Single])
		return plan.Literal(f, t), nil
	}
	return constant, nil
}

// among is an IN, where the values are plain ones that engines can look up at once.
func among(n *node, value *plan.Expr) (*plan.Expr, error) {
	exact := []*plan.Expr{value}
	var others []*plan.Expr
	for _, constant := range n.values {
		condition, err := test(&node{op: plan.OpEq, values: []*plan.Expr{constant}}, value)
		switch {
		case err != nil:
			return nil, err
		case condition.Op == plan.OpEq:
			exact = append(exact, condition.Args[1])
		default:
			others = append(others, condition)
		}
	}
	if len(exact) > 1 {
		in, err := plan.Call(plan.OpIn, exact...)
		if err != nil {
			return nil, errors.New("the values are not of one type")
		}
		others = append(others, in)
	}
	return plan.Or(others...), nil
}

func bound(n *node, count *plan.Expr) (*plan.Expr, error) {
	if n.values[0].Type.Kind != types.KindInt {
		return nil, mistakef(n.at, "a count or a length is compared with a whole number")
	}
	return plan.Call(n.op, count, n.values[0])
}
