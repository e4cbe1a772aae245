package sparksql

// This file spells aggregates.

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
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
	if spelt, ok := w.orderedAggregate(e); ok {
		return spelt
	}
	operands, filter := e.Operands(), e.Clauses().Filter
	args := lists.Map(operands, w.expr)
	if filter != nil { // Spark takes no FILTER in a window, and all of these skip NULL
		args[0] = gen.Case(w.expr(filter), args[0], "NULL")
	}
	call := func(function string, args ...string) string { return w.called(e, function, args...) }
	value, t := args[0], operands[0].Type
	switch e.Op {
	case plan.OpSum:
		return sparkAs(call("sum", value), e.Type)
	case plan.OpFineSum: // the whole numbers add up exactly, and what is left of them is small
		whole := "rint(" + value + ")"
		return "(" + call("sum", whole) + " + nanvl(" + call("sum", value+" - "+whole) + ", 0D))"
	case "count_if":
		return call("sum", "bigint("+value+")")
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
	case "product":
		return w.let(call("collect_list", value), "(CASE WHEN size(@1) > 0 THEN aggregate(@1, 1D, (@x, @y) -> @x * @y) END)")
	case "stddev_samp", "stddev_pop", "var_samp", "var_pop":
		return w.finite(e, call(string(e.Op), value))
	case "corr": // Spark's own fails where either value never changes
		spread := func(a, b string) string { return w.finite(e, call("stddev_pop", gen.Case(b+" IS NULL", "NULL", a))) }
		if e.Distinct {
			return w.refuse("DISTINCT in corr is not supported")
		}
		parts := "array(" + call("covar_pop", args...) + ", " + spread(value, args[1]) + " * " + spread(args[1], value) + ")"
		return w.let(parts, "(CASE WHEN @1[1] = 0 THEN double('nan') ELSE @1[0] / @1[1] END)")
	case "median":
		return w.quantile(e, call("collect_list", value), plan.Literal(0.5, types.Float))
	case "quantile_cont", "quantile_disc":
		if !t.Nested() {
			return w.quantile(e, call("collect_list", value), operands[1])
		}
	}
	if e.Function().Spark == "" {
		return w.refuse("the aggregate %s is not supported", e.Op)
	}
	return call(e.Function().Spark, args...)
}

// called spells a call of one of Spark's aggregates, with the DISTINCT and the window of the plan's.
func (w sparkWriter) called(e *plan.Expr, function string, args ...string) string {
	if e.Distinct {
		return function + "(DISTINCT " + strings.Join(args, ", ") + ")" + w.over
	}
	return function + "(" + strings.Join(args, ", ") + ")" + w.over
}

// let computes a value once, and fills a template in which it is @1 and the constants follow it.
func (w sparkWriter) let(value, template string, constants ...string) string {
	name := w.fresh()
	return "transform(array(" + value + "), " + name + " -> " + w.fill(template, append([]string{name}, constants...)...) + ")[0]"
}

// finite fails the query for a statistic that is infinite or NaN, as DuckDB does.
func (w sparkWriter) finite(e *plan.Expr, value string) string {
	return w.let(value, "(CASE WHEN abs(@1) >= double('inf') THEN raise_error('"+string(e.Op)+" is out of range') ELSE @1 END)")
}

// quantile finds a place in the list of a group's values with DuckDB's arithmetic. A negative fraction counts from the top.
func (w sparkWriter) quantile(e *plan.Expr, values string, fraction *plan.Expr) string {
	// @a is the place from 0, @b the way from there to the next value, and @l and @h are those two values.
	place, found := "double(size(@1) - 1) * abs(double(@2))", "@l * (1 - @b) + @h * @b"
	switch t := e.Type; {
	case e.Op == "quantile_disc":
		place, found = "greatest(0, size(@1) - floor(size(@1) - size(@1) * abs(@2)) - 1)", "@l"
	case t.Kind == types.KindDecimal: // the way is measured in units of the last digit
		found = "@i + CAST(bigint(double(@j - @i) * @b) AS DECIMAL(38,0))"
		if t.Precision > 18 {
			found = "CAST(rint(double(@i) * (1 - @b) + double(@j) * @b) AS DECIMAL(38,0))"
		}
		units := func(value string) string { return "CAST(replace(string(" + value + "), '.', '') AS DECIMAL(38,0))" }
		found = sparkAs("concat(string("+with(found, "@i", units("@l"), "@j", units("@h"))+"), 'E-"+strconv.Itoa(t.Scale)+"')", t)
	}
	template := "(CASE WHEN @2 IS NULL OR abs(@2) > 1 THEN raise_error('the fraction of a quantile must be from -1 to 1') " +
		"WHEN size(@1) = 0 THEN NULL WHEN @b = 0 THEN @l ELSE " + found + " END)"
	template = with(template, "@l", sparkAs("get(@1, int(floor(@a)))", e.Type), "@h", sparkAs("get(@1, int(ceil(@a)))", e.Type), "@b", "(@a - floor(@a))")
	q := w.expr(fraction)
	sorted := w.let("sort_array("+values+")", "(CASE WHEN @2 < 0 THEN reverse(@1) ELSE @1 END)", q)
	return w.let(sorted, with(template, "@a", "("+place+")"), q)
}
