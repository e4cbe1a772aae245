package ducksql

// This file spells the calls that the catalogue does not cover. Their arguments get the types that they would have in the
// user's own text, so that DuckDB picks the same overload.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// form is a call that has a syntax of its own.
type form struct {
	least, most int // arguments; most is 0 for any number
	spell       func(args []string) string
}

func infix(operator string) form {
	return form{2, 2, func(args []string) string { return "(" + args[0] + " " + operator + " " + args[1] + ")" }}
}

// Stepped is the name of x[a:b:c]. Its second argument is a constant that shows which bounds are given, such as "a::c".
const Stepped = "stepped slice"

// failure stands for error within try, where DuckDB does not take that.
const failure = "failure in try"

// triable returns an expression with failure in place of each error.
func triable(e *plan.Expr) *plan.Expr {
	if !e.Has(plan.IsError) {
		return e
	}
	changed := *e
	if changed.Args = lists.Map(e.Args, triable); plan.IsError(e) {
		changed.Name = failure
	}
	return &changed
}

var forms = map[plan.Op]form{
	plan.OpEq: infix("="), plan.OpNe: infix("<>"), plan.OpLt: infix("<"), plan.OpLe: infix("<="), plan.OpGt: infix(">"), plan.OpGe: infix(">="),
	plan.OpSame: infix("IS NOT DISTINCT FROM"), plan.OpDiffers: infix("IS DISTINCT FROM"),
	plan.OpBetween:  {3, 3, func(args []string) string { return "(" + args[0] + " BETWEEN " + args[1] + " AND " + args[2] + ")" }},
	plan.OpIn:       {2, 0, func(args []string) string { return "(" + args[0] + " IN (" + strings.Join(args[1:], ", ") + "))" }},
	plan.OpCase:     {3, 0, func(args []string) string { return gen.Case(args...) }},
	plan.OpCoalesce: {1, 0, func(args []string) string { return "coalesce(" + strings.Join(args, ", ") + ")" }},
	"element":       {2, 2, func(args []string) string { return "(" + args[0] + ")[" + args[1] + "]" }},
	plan.Collate:    {2, 2, spellCollate},
	failure:         {1, 1, func(args []string) string { return "CAST('error: ' || " + args[0] + " AS INTEGER)" }},
	Stepped:         {5, 5, spellStepped},
}

// spellCollate quotes each of the collations that points join.
func spellCollate(args []string) string {
	names := strings.Split(strings.Trim(args[1], "'"), ".")
	return "(" + args[0] + " COLLATE " + strings.Join(lists.Map(names, quote.Name), ".") + ")"
}

func spellStepped(args []string) string {
	from, to := "", "-"
	if strings.Contains(args[1], "a") {
		from = args[2]
	}
	if strings.Contains(args[1], "b") {
		to = args[3]
	}
	return "(" + args[0] + ")[" + from + ":" + to + ":" + args[4] + "]"
}

// IsForm reports whether a built-in call of this name has a syntax of its own.
func IsForm(name string) bool { return forms[plan.Op(name)].spell != nil }

// Builtin spells a built-in call without the cast to the plan's type.
func Builtin(e *plan.Expr, name gen.Namer) (string, error) {
	if f := forms[plan.Op(e.Name)]; len(e.Args) < f.least || f.most > 0 && len(e.Args) > f.most {
		return "", fmt.Errorf("%s cannot take %d arguments", e.Name, len(e.Args))
	}
	return duckBuiltin(e, lists.Map(e.Args, func(arg *plan.Expr) string { return Dialect{}.Expr(arg, name) })), nil
}

func duckBuiltin(e *plan.Expr, args []string) string {
	function, args := callee(e, args)
	if f, ok := forms[plan.Op(e.Name)]; ok {
		return f.spell(args)
	}
	return function + "(" + strings.Join(args, ", ") + ")"
}

// callee returns the name by which DuckDB is to call a function, and the arguments as it is to get them.
func callee(e *plan.Expr, args []string) (string, []string) {
	if !plan.IsBuiltin(e) {
		return string(e.Op), args
	}
	for i, arg := range e.Operands() {
		args[i] = asWritten(arg, args[i])
	}
	return quote.Name(e.Name), args
}

// asWritten leaves the type of a constant open where DuckDB does: a text or a small integer takes the type of its parameter.
func asWritten(e *plan.Expr, spelt string) string {
	n, whole := e.Value.(int64)
	switch {
	case e.Op == plan.OpNamed:
		return quote.Name(e.Name) + " := " + asWritten(e.Args[0], spelt)
	case plan.IsError(e) || e.Name == failure && plan.IsBuiltin(e):
		return "CAST(" + spelt + ` AS "NULL")`
	case e.Op == "list_value" && e.Type.Elem.Kind == types.KindNull:
		return "[" + strings.Join(slices.Repeat([]string{"NULL"}, len(e.Args)), ", ") + "]"
	case e.Op == plan.OpLiteral && whole && e.Type.Native == types.Int32:
		return "(" + strconv.FormatInt(n, 10) + ")"
	default:
		return Argument(spelt, e.Type)
	}
}

// Argument gives a value the very type that DuckDB would.
func Argument(value string, t *types.Type) string {
	switch {
	case t.Kind == types.KindNull:
		return "NULL"
	case t.Kind == types.KindList && t.Elem.Kind == types.KindNull: // as [] is
		return "CAST(" + value + ` AS "NULL"[])`
	default:
		return Native(value, t)
	}
}
