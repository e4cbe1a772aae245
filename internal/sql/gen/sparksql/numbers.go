package sparksql

// This file spells arithmetic and the functions of numbers.

import (
	"fmt"
	"math"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

const (
	sparkInfinity = "double('inf')"
	sparkNaN      = "double('nan')"
)

var sparkTries = map[plan.Op]string{plan.OpAdd: "try_add", plan.OpSub: "try_subtract", plan.OpMul: "try_multiply"}

func (w sparkWriter) numberRule(e *plan.Expr) (rule, bool) {
	kind := e.Type.Kind
	switch e.Op {
	case plan.OpAdd, plan.OpSub, plan.OpMul:
		r := rule{sql: "(@1 " + string(e.Op) + " @2)"}
		if kind != types.KindFloat {
			r.lenient = sparkTries[e.Op] + "(@1, @2)"
		}
		return r.as(e.Type), true
	case "//":
		return rule{
			sql: "(@1 DIV nullif(@2, 0))", lenient: "(CASE WHEN @2 = -1 THEN try_subtract(0L, @1) ELSE @1 DIV nullif(@2, 0) END)",
			given: "@1 IS NOT NULL AND @2 <> 0",
		}, true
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
		if r.sql = gen.Case("@1 < 0", r.sql, "@1"); r.lenient != "" {
			r.lenient = gen.Case("@1 < 0", r.lenient, "@1")
		}
	}
	return r
}

// as gives a decimal result the plan's precision, which is often less than Spark's.
func (r rule) as(t *types.Type) rule {
	if t.Kind == types.KindDecimal {
		if r.sql = sparkAs(r.sql, t); r.lenient != "" {
			r.lenient = "try_cast(" + r.lenient + " AS " + Type(t) + ")"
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
		return rule{sql: gen.Case("abs("+result+") < "+sparkInfinity, result, "@1 IS NULL OR "+fmt.Sprint(digits > 0), "@1", "abs(nanvl("+otherwise+", 0D))"),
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
		return rule{sql: sparkAs(call, e.Type), lenient: "try_cast(" + call + " AS " + Type(e.Type) + ")"}
	}
}
