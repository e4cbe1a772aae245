package sqlgen

// This file spells arithmetic and the functions of numbers.

import (
	"fmt"
	"math"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

const (
	sparkInfinity = "double('inf')"
	sparkNaN      = "double('nan')"
)

var sparkNumberRules = map[plan.Op]rule{
	// Spark fails on a zero divisor. Its reciprocal is the infinity of its sign.
	plan.OpDiv: {sql: "(CASE WHEN @2 = 0 THEN @1 * pow(@2, -1) ELSE @1 / @2 END)"},
	"//":       {sql: "(@1 DIV nullif(@2, 0))", lenient: "(CASE WHEN @2 = -1 THEN try_subtract(0L, @1) ELSE @1 DIV nullif(@2, 0) END)", given: "@1 IS NOT NULL AND @2 <> 0"},
	"sign":     {sql: "CAST(nanvl(signum(@1), 0D) AS BIGINT)"},
	"pi":       {sql: "pi()"},
	"exp":      {sql: "exp(@1)"},
	"isnan":    {sql: "(@1 = " + sparkNaN + ")"},
	"isinf":    {sql: "(abs(@1) = " + sparkInfinity + ")"},
	"pow": {sql: "(CASE WHEN @1 = 1 AND @2 IS NOT NULL OR @1 = -1 AND abs(@2) = " + sparkInfinity +
		" THEN 1D ELSE pow(@1, @2) END)"},

	"sqrt": {lenient: "(CASE WHEN @1 >= 0 THEN sqrt(@1) END)", fault: "'cannot take the square root of a negative number'"},
	"ln":   logarithm("ln"), "log10": logarithm("log10"),
	// Spark divides two logarithms, which for some powers of two gives no whole number.
	"log2": {lenient: "(CASE WHEN pow(2, rint(log2(@1))) = @1 THEN rint(log2(@1)) ELSE log2(@1) END)", fault: noLogarithm},
	"sin":  trigonometric("sin"), "cos": trigonometric("cos"), "tan": trigonometric("tan"),

	plan.OpBitAnd: {sql: "(@1 & @2)"}, plan.OpBitXor: {sql: "(@1 ^ @2)"},
}

const noLogarithm = "'cannot take the logarithm of zero or a negative number'"

func logarithm(name string) rule { return rule{lenient: name + "(@1)", fault: noLogarithm} }

func trigonometric(name string) rule {
	return rule{lenient: "(CASE WHEN abs(@1) <> " + sparkInfinity + " THEN " + name + "(@1) END)", fault: "'cannot take " + name + " of infinity'"}
}

var sparkTries = map[plan.Op]string{plan.OpAdd: "try_add", plan.OpSub: "try_subtract", plan.OpMul: "try_multiply"}

func (w sparkWriter) numberRule(e *plan.Expr) (rule, bool) {
	if r, ok := sparkNumberRules[e.Op]; ok {
		return r, true
	}
	kind := e.Type.Kind
	switch e.Op {
	case plan.OpAdd, plan.OpSub, plan.OpMul:
		r := rule{sql: "(@1 " + string(e.Op) + " @2)"}
		if kind != types.KindFloat {
			r.lenient = sparkTries[e.Op] + "(@1, @2)"
		}
		return r.as(e.Type), true
	case "%":
		if kind == types.KindFloat {
			return rule{sql: "(CASE WHEN @2 = 0 THEN @1 * " + sparkNaN + " ELSE @1 % @2 END)"}, true
		}
		if kind == types.KindInt {
			return rule{lenient: "(CASE WHEN @2 <> -1 OR @1 <> " + sparkValue(int64(math.MinInt64), e.Type) + " THEN try_mod(@1, @2) END)",
				given: "@1 IS NOT NULL AND @2 = -1", fault: "'the quotient overflows'"}, true
		}
		return rule{sql: "try_mod(@1, @2)"}.as(e.Type), true
	case plan.OpNegate, "abs":
		return signed(e), true
	case "round", "floor", "ceil", "trunc":
		return rounded(e), true
	default:
		return rule{}, false
	}
}

// signed spells negation and abs. Spark's own round a decimal to 34 digits.
func signed(e *plan.Expr) rule {
	r := rule{sql: "(- @1)"}
	switch e.Type.Kind {
	case types.KindInt:
		r.lenient = "try_subtract(0L, @1)"
	case types.KindDecimal:
		r.sql = sparkAs("0BD - @1", e.Type)
	default:
		if e.Op == "abs" {
			return rule{sql: "abs(@1)"}
		}
	}
	if e.Op == "abs" {
		if r.sql = caseExpr("@1 < 0", r.sql, "@1"); r.lenient != "" {
			r.lenient = caseExpr("@1 < 0", r.lenient, "@1")
		}
	}
	return r
}

// as gives a decimal result the plan's precision, which is often less than Spark's.
func (r rule) as(t *types.Type) rule {
	if t.Kind == types.KindDecimal {
		if r.sql = sparkAs(r.sql, t); r.lenient != "" {
			r.lenient = "try_cast(" + r.lenient + " AS " + SparkType(t) + ")"
		}
	}
	return r
}

// Spark's floor and ceil turn a float into an integer, and its round goes by the float's decimal text.
var floatRoundings = map[plan.Op]string{
	"floor": "(CASE WHEN rint(@1) > @1 THEN rint(@1) - 1 ELSE rint(@1) END)",
	"ceil":  "(CASE WHEN rint(@1) < @1 THEN -(-rint(@1) - 1) ELSE rint(@1) END)",
	"trunc": "(CASE WHEN abs(rint(@1)) > abs(@1) THEN signum(@1) * (abs(rint(@1)) - 1) ELSE rint(@1) END)",
	"round": "(CASE WHEN abs(@1 - rint(@1)) = 0.5D THEN @1 + signum(@1) / 2 ELSE rint(@1) END)",
}

func rounded(e *plan.Expr) rule {
	var digits int64
	if len(e.Args) == 2 {
		digits = e.Args[1].Value.(int64)
	}
	switch t := e.Args[0].Type; {
	case t.Kind == types.KindFloat && digits == 0:
		return rule{sql: floatRoundings[e.Op]}
	case t.Kind == types.KindFloat:
		scale := sparkValue(math.Pow10(int(min(max(digits, -digits), 400))), types.Float)
		scaled, back, otherwise := "(@1 * @3)", " / @3", "@1"
		if digits < 0 {
			scaled, back, otherwise = "(@1 / @3)", " * @3", "@1 * 0"
		}
		result := with(floatRoundings["round"], "@1", scaled) + back
		return rule{sql: caseExpr("abs("+result+") < "+sparkInfinity, result, "@1 IS NULL OR "+fmt.Sprint(digits > 0), "@1", "abs(nanvl("+otherwise+", 0D))"),
			constants: []string{scale}}
	case digits >= int64(t.Scale):
		return rule{sql: "@1"}
	case e.Op == "trunc":
		return rule{sql: "(CASE WHEN @1 < 0 THEN ceil(@1) ELSE floor(@1) END)"}.as(e.Type)
	case e.Op != "round":
		return rule{sql: string(e.Op) + "(@1)"}.as(e.Type)
	case digits < -types.MaxPrecision:
		return rule{sql: sparkAs("@1 * 0", e.Type)}
	default:
		call := fmt.Sprintf("round(%s, %d)", sparkAs("@1", types.AsDecimal(t)), digits)
		return rule{sql: sparkAs(call, e.Type), lenient: "try_cast(" + call + " AS " + SparkType(e.Type) + ")"}
	}
}
