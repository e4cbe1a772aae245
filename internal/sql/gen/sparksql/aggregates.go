package sparksql

// This file spells aggregates.

import (
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// GroupKey keeps the sign of a zero, which Spark drops from its keys, and which shows in 1 / x and in text.
func (*spark) GroupKey(value string, t *types.Type) string {
	if holdsFloat(t) {
		return "first(" + value + ")"
	}
	return value
}

func holdsFloat(t *types.Type) bool {
	if t.Elem != nil {
		return holdsFloat(t.Member())
	}
	return t.Kind == types.KindFloat || slices.ContainsFunc(t.Fields, func(f types.Field) bool { return holdsFloat(f.Type) })
}

func (w sparkWriter) aggregate(e *plan.Expr) string {
	if e.Op == plan.OpCountRows {
		return "count(*)" + w.over
	}
	if e.HasClauses() {
		return w.refuse("ORDER BY and FILTER in %s are not supported", e.Op)
	}
	value, t := w.expr(e.Args[0]), e.Args[0].Type
	call := func(function, value string) string {
		if e.Distinct {
			value = "DISTINCT " + value
		}
		return function + "(" + value + ")" + w.over
	}
	switch e.Op {
	case plan.OpSum:
		return sparkAs(call("sum", value), e.Type)
	case plan.OpAvg: // Spark would round the mean of decimals, and add integers as floats
		if t.Kind == types.KindInt {
			value = sparkAs(value, types.AsDecimal(t))
		}
		sum, count := call("sum", value), call("count", value)
		if t.Scale > 0 { // rounded once, the mean of 0.10 and 0.10 and 0.10 is 0.1
			sum, count = "replace(string("+sum+"), '.', '')", count+" * "+sparkValue(math.Pow10(t.Scale), types.Float)
		}
		return "try_divide(double(" + sum + "), " + count + ")"
	case plan.OpMin, plan.OpMax:
		if t.Nested() {
			present := w.once(value, func(value string) string { return gen.Case(value+" IS NULL", "NULL", w.ranked(value, t)) })
			return "(" + call(string(e.Op), present) + ")['v']"
		}
	case plan.OpList: // wrapped, a NULL is collected too
		return gen.Case("count(*)"+w.over+" = 0", "NULL", "sort_array("+call("collect_list", w.ranked(value, t))+")['v']")
	}
	if e.Function().Spark == "" {
		return w.refuse("the aggregate %s is not supported", e.Op)
	}
	return call(e.Function().Spark, value)
}
