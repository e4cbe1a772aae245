package effects

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// This file has the rules for the slack of aggregates and of other expressions.

// compute enters the items of a projection, and returns the further ones that give their slack.
func (s slacks) compute(items []plan.Item, below slacks) (extra []plan.Item) {
	for _, item := range items {
		if !below.noisy(item.Expr) {
			continue
		}
		if s[item.ID] = nil; item.Type.Kind == types.KindFloat {
			slack := hidden(below.of(item.Expr))
			s[item.ID], extra = slack.Ref(), append(extra, slack)
		}
	}
	return extra
}

// aggregate enters the calls of an aggregation or a window, and returns the further ones that their slack is made of.
func (s slacks) aggregate(calls []plan.Item, below slacks) (extra []plan.Item) {
	for _, call := range calls {
		e := call.Expr
		if !below.noisy(e) {
			continue
		}
		if s[call.ID] = nil; !plan.IsAggregate(e) || !slices.Contains([]plan.Op{plan.OpSum, plan.OpAvg, plan.OpMin, plan.OpMax}, e.Op) || e.Type.Kind != types.KindFloat {
			continue
		}
		over := func(op plan.Op, value *plan.Expr) *plan.Expr {
			extra = append(extra, hidden(plan.Must(op, value).WithClauses(plan.Clauses{Filter: e.Clauses().Filter})))
			return extra[len(extra)-1].Ref()
		}
		term := e.Args[0]
		switch {
		case term.Type.Kind != types.KindFloat: // the mean of exact numbers is rounded only as it is divided
			s[call.ID] = times(size(call.Ref()), compose.Float(2*Unit))
		case e.Op == plan.OpMin || e.Op == plan.OpMax:
			s[call.ID] = over(plan.OpMax, below.of(term))
		default:
			n, sizes := over(plan.OpCount, term), over(plan.OpSum, size(term))
			whole := plan.And(over("bool_and", plan.Must(plan.OpEq, term, plan.Must("floor", term))), plan.Must(plan.OpLe, sizes, compose.Float(wholeFloats)))
			slack := compose.If(whole, compose.Float(0), times(sizes, plan.Must("least", times(n, compose.Float(Unit)), compose.Float(Rough))))
			if below.noisy(term) {
				slack = plus(slack, over(plan.OpSum, below.of(term)))
			}
			if e.Op == plan.OpAvg {
				slack = plan.Must(plan.OpDiv, slack, n)
			}
			s[call.ID] = slack
		}
	}
	return extra
}

// picking lists the aggregates that choose among their values, and add none up.
var picking = []plan.Op{
	plan.OpMin, plan.OpMax, plan.OpList, "first", "last", "any_value", "arg_min", "arg_max", "mode", "median", "quantile_cont", "quantile_disc",
}

// noisy reports whether some float in a value can depend on the order of a summation. One that was rounded counts as exact.
func (s slacks) noisy(e *plan.Expr) bool {
	switch {
	case !hasFloats(e.Type), slices.Contains([]plan.Op{"round", "floor", "ceil", "trunc"}, e.Op):
		return false
	case e.Op == plan.OpColumn:
		_, ok := s[e.Column]
		return ok
	case plan.IsAggregate(e) && !slices.Contains(picking, e.Op) && e.Type.Kind == types.KindFloat, e.Op == "list_sum", len(terms(e)) > 2:
		return true
	default:
		return slices.ContainsFunc(e.Args, s.noisy)
	}
}

// of gives the slack of a float, which can be NULL or not finite where the float is.
func (s slacks) of(e *plan.Expr) *plan.Expr {
	if !s.noisy(e) {
		return compose.Float(0)
	}
	if all := terms(e); len(all) > 1 { // in another order, a term can be rounded beside any of the others
		own := times(total(lists.Map(all, size)), compose.Float(float64(len(all))*Unit))
		return total(append(lists.Map(slices.DeleteFunc(all, func(term *plan.Expr) bool { return !s.noisy(term) }), s.of), own))
	}
	rough, rounding := times(size(e), compose.Float(Rough)), times(size(e), compose.Float(Unit))
	if (e.Op == plan.OpMul || e.Op == plan.OpDiv) && compose.Longer(e, longestProduct) {
		return rough
	}
	switch e.Op {
	case plan.OpColumn:
		if s[e.Column] != nil {
			return s[e.Column]
		}
	case plan.OpMul:
		return plus(plus(times(s.of(e.Args[0]), size(e.Args[1])), times(s.of(e.Args[1]), size(e.Args[0]))), rounding)
	case plan.OpDiv:
		return plus(plan.Must(plan.OpDiv, plus(s.of(e.Args[0]), times(s.of(e.Args[1]), size(e))), size(e.Args[1])), rounding)
	case plan.OpNegate, "abs", "nullif":
		return s.of(e.Args[0])
	case plan.OpCast:
		if e.Type.Native == "" {
			return s.of(e.Args[0])
		}
	case plan.OpCoalesce, "greatest", "least":
		return plan.Must("greatest", lists.Map(e.Args, s.of)...)
	case plan.OpCase:
		args := slices.Clone(e.Args)
		for i, arg := range args {
			if i%2 == 1 || i == len(args)-1 {
				args[i] = s.of(arg)
			}
		}
		return plan.Must(plan.OpCase, args...)
	}
	return rough
}

// longestProduct is the most parts of a product or a quotient whose slack is worked out. That repeats its factors at each level.
const longestProduct = 40

// terms lists those of a chain of additions and subtractions of floats.
func terms(e *plan.Expr) []*plan.Expr {
	if e.Op != plan.OpAdd && e.Op != plan.OpSub || e.Type.Kind != types.KindFloat {
		return []*plan.Expr{e}
	}
	return append(terms(e.Args[0]), terms(e.Args[1])...)
}

// total adds floats in a balanced tree, since engines take long to plan a deep expression.
func total(values []*plan.Expr) *plan.Expr {
	if len(values) == 1 {
		return values[0]
	}
	return plus(total(values[:len(values)/2]), total(values[len(values)/2:]))
}

func hasFloats(t *types.Type) bool {
	return t.Has(func(part *types.Type) bool { return part.Kind == types.KindFloat })
}

func size(e *plan.Expr) *plan.Expr     { return plan.Must("abs", compose.Must(plan.Cast(e, types.Float))) }
func plus(a, b *plan.Expr) *plan.Expr  { return plan.Must(plan.OpAdd, a, b) }
func times(a, b *plan.Expr) *plan.Expr { return plan.Must(plan.OpMul, a, b) }
