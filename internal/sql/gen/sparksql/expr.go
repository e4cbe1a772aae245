package sparksql

// This file spells an expression for Spark from the rule of its function. The rules are in the files beside it, by topic.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// rule spells one call. Its texts are templates, in which @1 to @9 stand for the arguments and then the constants, and
// @x and @y for names that nothing else has. Nothing that a user wrote is ever part of a template.
type rule struct {
	sql       string
	constants []string

	// A call that fails on some values has a lenient form, which gives NULL for them. Unless sql is given too, the
	// strict form raises fault, an expression, wherever the lenient one is NULL though it is given something to work on.
	lenient string
	fault   string
	given   string // when it is; by default, when no argument is NULL
}

// sparkWriter writes the expressions of one place in a statement.
type sparkWriter struct {
	*spark
	name   gen.Namer
	over   string // what follows each aggregate function
	trying bool   // calls give NULL where they would fail
}

// longestExpr bounds the SQL of one expression. Each try within a try makes it some three times longer.
const longestExpr = 8 << 20

func (w sparkWriter) expr(e *plan.Expr) string {
	if w.refusal != nil {
		return "NULL"
	}
	spelt := w.spell(e)
	if len(spelt) > longestExpr {
		return w.refuse("an expression takes at most %d MiB of SQL; compute its parts with With", longestExpr>>20)
	}
	return spelt
}

func (w sparkWriter) spell(e *plan.Expr) string {
	switch {
	case e.Op == plan.OpColumn:
		return w.name(e.Column, e.Name)
	case e.Op == plan.OpLiteral || e.Op == plan.OpVariable:
		return sparkValue(e.Value, e.Type)
	case plan.IsBuiltin(e):
		return w.refuse("%s is not supported", plan.DescribeBuiltin(e))
	case e.Op == plan.OpLambda:
		return w.name(e.Column, e.Name) + " -> " + w.expr(e.Args[0])
	case plan.IsAggregate(e):
		return w.aggregate(e)
	case e.Type.Kind == types.KindNull:
		return sparkValue(nil, e.Type)
	case e.Op == "try":
		return w.try(e.Args[0])
	}
	if simpler := splitCast(e); simpler != e {
		return w.expr(simpler)
	}
	args := lists.Map(e.Args, w.expr)
	if spelt, ok := w.direct(e, args); ok {
		return spelt
	}
	r, ok := w.rule(e)
	if e.RoundsToSingle() {
		r.sql = "double(float(" + r.sql + "))"
	}
	switch {
	case !ok:
		return w.refuse("the function %s is not supported", e.Op)
	case r.lenient == "" || !w.trying && r.sql != "":
		return w.fill(r.sql, append(args, r.constants...)...)
	case w.trying:
		return w.fill(r.lenient, append(args, r.constants...)...)
	default:
		strict := "coalesce(" + r.lenient + ", CASE WHEN " + r.whenGiven(len(args)) + " THEN raise_error(" + r.fault + ") END)"
		return w.fill(strict, append(args, r.constants...)...)
	}
}

func (r rule) whenGiven(args int) string {
	if r.given != "" {
		return r.given
	}
	present := make([]string, args)
	for i := range present {
		present[i] = fmt.Sprintf("@%d IS NOT NULL", i+1)
	}
	return strings.Join(present, " AND ")
}

// direct spells the expressions that no template can, none of which fails.
func (w sparkWriter) direct(e *plan.Expr, args []string) (string, bool) {
	if len(args) > 0 && e.Args[0].Type.Kind == types.KindInterval && e.Op != plan.OpCoalesce &&
		(e.Type.Kind != types.KindInterval || !slices.Contains([]plan.Op{plan.OpAdd, plan.OpSub, plan.OpMul, plan.OpNegate}, e.Op)) {
		return w.refuse("an interval can be added, multiplied and negated, but cannot be given to %s", e.Op), true
	}
	switch e.Op {
	case plan.OpField:
		return sparkField(args[0], e.Name), true
	case plan.OpAnd, plan.OpOr:
		return balanced(args, " "+strings.ToUpper(string(e.Op))+" "), true
	case plan.OpIn:
		return "(" + args[0] + " IN (" + strings.Join(args[1:], ", ") + "))", true
	case plan.OpCase:
		return gen.Case(args...), true
	case plan.OpCoalesce:
		return "coalesce(" + strings.Join(args, ", ") + ")", true
	case plan.OpStruct:
		return sparkStruct(e.Type, args), true
	case "list_value":
		return sparkList(e.Type, args), true
	case "concat":
		return "concat_ws('', " + strings.Join(args, ", ") + ")", true
	case "concat_ws":
		return "concat_ws(" + strings.Join(args, ", ") + ")", true
	case "greatest", "least":
		if len(args) == 1 || e.Type.Nested() {
			return w.extreme(sparkList(types.ListOf(e.Type), args), e.Type, e.Op == "greatest"), true
		}
		return string(e.Op) + "(" + strings.Join(args, ", ") + ")", true
	}
	return w.ordered(e, args)
}

// balanced joins conditions in a shallow tree, since Spark walks one by recursion.
func balanced(conditions []string, operator string) string {
	if len(conditions) <= 8 {
		return "(" + strings.Join(conditions, operator) + ")"
	}
	half := len(conditions) / 2
	return "(" + balanced(conditions[:half], operator) + operator + balanced(conditions[half:], operator) + ")"
}

// rule returns the dialect's own rule for a call if it has one, and otherwise the catalogue's spelling.
func (w sparkWriter) rule(e *plan.Expr) (rule, bool) {
	for _, topic := range []func(*plan.Expr) (rule, bool){w.castRule, w.speltRule, w.listRule, w.seriesRule, w.dateRule, w.numberRule, w.textRule, w.regexpRule, w.jsonRule} {
		if r, ok := topic(e); ok {
			return r, true
		}
	}
	f := e.Function()
	return rule{sql: f.Spark, lenient: f.SparkOrNull, fault: f.Fault}, f.Spark != "" || f.SparkOrNull != ""
}

// longestRepeat is the longest SQL that a template repeats. A longer one is computed once and named, which keeps a
// statement from doubling with each level of an expression, but is slower to run.
const longestRepeat = 500

func (w sparkWriter) fill(template string, args ...string) string {
	var pairs []string
	for _, hole := range []string{"@x", "@y"} {
		if strings.Contains(template, hole) {
			pairs = append(pairs, hole, w.fresh())
		}
	}
	var before, after string
	for i, arg := range args {
		hole := "@" + strconv.Itoa(i+1)
		if len(arg) > longestRepeat && arg[0] != '\'' && strings.Count(template, hole) > 1 {
			name := w.fresh()
			before, after, arg = before+"transform(array("+arg+"), "+name+" -> ", ")[0]"+after, name
		}
		pairs = append(pairs, hole, arg)
	}
	return before + strings.NewReplacer(pairs...).Replace(template) + after
}

func (w sparkWriter) fresh() string { return w.name(plan.NewColumn("x", nil).ID, "x") }

// with returns a template in which hole, such as "@a", stands for another template.
func with(template string, holesAndParts ...string) string {
	return strings.NewReplacer(holesAndParts...).Replace(template)
}

// constant returns the text of an argument that Spark's form of a function needs before the query runs.
func (w sparkWriter) constant(e *plan.Expr, i int, what string) (text string, ok bool) {
	arg := e.Args[i]
	if arg.Op != plan.OpLiteral {
		w.refuse("the %s of %s must be a constant", what, e.Op)
	}
	text, ok = arg.Value.(string)
	return text, ok && arg.Op == plan.OpLiteral
}

// null is the rule of a call that has a NULL for a constant.
func null(e *plan.Expr) rule {
	return rule{sql: "@" + strconv.Itoa(len(e.Args)+1), constants: []string{sparkValue(nil, e.Type)}}
}
