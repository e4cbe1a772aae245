package sparksql

// This file spells try, which Spark has only for single functions.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// try gives NULL where any part of an expression would fail. It is enough that the part gives NULL, unless something
// above it hides that: try(coalesce(CAST('x' AS BIGINT), 0)) is NULL, not 0.
func (w sparkWriter) try(e *plan.Expr) string {
	w.trying = true
	if !w.hidesFailure(e) {
		return w.expr(e)
	}
	return gen.Case(w.fails(e), "NULL", w.expr(e))
}

// tried returns an expression as it is spelt, and whether it is a call whose failure would count.
func tried(e *plan.Expr) (*plan.Expr, bool) {
	if len(e.Args) == 0 || e.Op == "try" || e.Op == plan.OpTryCast || e.Op == plan.OpVariable ||
		e.Type.Kind == types.KindNull && e.Op != plan.OpLambda {
		return e, false
	}
	return splitCast(e), true
}

func (w sparkWriter) failsItself(e *plan.Expr) bool {
	r, _ := w.rule(e)
	return r.lenient != ""
}

func (w sparkWriter) canFail(e *plan.Expr) bool {
	if e.Op == plan.OpTryCast {
		return w.canFail(e.Args[0])
	}
	e, counts := tried(e)
	return counts && (w.failsItself(e) || slices.ContainsFunc(e.Args, w.canFail))
}

func (w sparkWriter) hidesFailure(e *plan.Expr) bool {
	if e.Op == plan.OpTryCast {
		return w.hidesFailure(e.Args[0])
	}
	e, counts := tried(e)
	if !e.Function().Is.Any(plan.Strict) { // it may give a value though an argument is NULL
		return w.canFail(e)
	}
	return counts && slices.ContainsFunc(e.Args, w.hidesFailure)
}

// fails returns a condition that is true where the expression would fail, and otherwise false or NULL.
func (w sparkWriter) fails(e *plan.Expr) string {
	if !w.canFail(e) {
		return "false"
	}
	if e.Op == plan.OpTryCast {
		return w.fails(e.Args[0])
	}
	e = splitCast(e)
	var steps []string
	switch e.Op {
	case plan.OpCase: // only the branch that is taken can fail
		for i := 0; i+1 < len(e.Args); i += 2 {
			steps = append(steps, w.failsAsCondition(e.Args[i]), "true", w.expr(e.Args[i]), w.fails(e.Args[i+1]))
		}
		return gen.Case(append(steps, w.fails(e.Args[len(e.Args)-1]))...)
	case plan.OpCoalesce:
		for _, arg := range e.Args {
			steps = append(steps, w.fails(arg), "true", w.expr(arg)+" IS NOT NULL", "false")
		}
		return gen.Case(append(steps, "false")...)
	case "list_filter", "list_transform":
		lambda := e.Args[1]
		inside := "exists(" + w.expr(e.Args[0]) + ", " + w.name(lambda.Column, lambda.Name) + " -> " + w.fails(lambda.Args[0]) + ")"
		return balanced([]string{w.fails(e.Args[0]), inside}, " OR ")
	}
	for _, arg := range e.Args {
		if w.canFail(arg) {
			steps = append(steps, w.fails(arg))
		}
	}
	if r, _ := w.rule(e); r.lenient != "" {
		steps = append(steps, w.fill("("+r.whenGiven(len(e.Args))+" AND "+r.lenient+" IS NULL)", append(lists.Map(e.Args, w.expr), r.constants...)...))
	}
	return balanced(steps, " OR ")
}

// failsAsCondition is fails for what follows WHEN, where AND and OR stop as soon as they know the answer.
func (w sparkWriter) failsAsCondition(e *plan.Expr) string {
	if e.Op != plan.OpAnd && e.Op != plan.OpOr || !w.canFail(e) {
		return w.fails(e)
	}
	decided := map[plan.Op]string{plan.OpAnd: " IS NOT TRUE", plan.OpOr: " IS TRUE"}[e.Op]
	var steps []string
	for _, arg := range e.Args {
		steps = append(steps, w.failsAsCondition(arg), "true", w.expr(arg)+decided, "false")
	}
	return gen.Case(append(steps, "false")...)
}
