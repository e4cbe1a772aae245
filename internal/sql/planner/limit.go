package planner

// This file plans LIMIT and OFFSET.

import (
	"errors"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/builtin"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

func (p *planner) limit(node plan.Node, t tail) (plan.Node, error) {
	if t.limit == nil {
		return node, nil
	}
	if t.limit.Type == "LIMIT_PERCENT_MODIFIER" || hasClass(t.limit.Exprs(), "SUBQUERY") {
		return p.computedLimit(node, t)
	}
	count, span, err := p.rows(t.limit.Limit, plan.Endless)
	if err != nil {
		return nil, err
	}
	offset, offsetSpan, err := p.rows(t.limit.Offset, 0)
	if err != nil {
		return nil, err
	}
	if count == plan.Endless && offset == 0 {
		return node, nil
	}
	origin := p.origin("Limit", "", span)
	if !span.Known() { // there is no count to edit, but the place still tells this limit from others
		start := p.token(p.text.Forward(t.at, "OFFSET", "FETCH")).Start
		if origin = origin.At(p.text.Span(start, start)); count != plan.Endless {
			origin.Text = "1"
		}
	}
	if offsetSpan.Known() {
		origin.Text = strings.TrimSpace(origin.Text + " OFFSET " + p.text.Of(offsetSpan))
	}
	return plan.NewFirst(origin, node, count, offset)
}

// rows reads a count of rows and finds its place. It gives the default where there is none, or NULL.
func (p *planner) rows(e *syntax.Expr, otherwise int64) (int64, plan.Span, error) {
	if e == nil {
		return otherwise, plan.Span{}, nil
	}
	span := e.Span
	if at, ok := p.text.Locate(e.Location); ok && (e.Class == "CONSTANT" || e.Class == "ARGUMENT") {
		span = p.token(at)
	}
	value, err := p.constantAs(e, types.Int)
	n, given := value.(int64)
	switch {
	case err != nil || !given:
		return otherwise, span, err
	case n < 0:
		return 0, span, syntax.Errorf(e.Span, "a count of rows cannot be negative")
	}
	return min(n, plan.Endless), span, nil
}

func (p *planner) constantAs(e *syntax.Expr, t *types.Type) (value any, err error) {
	bound, err := (&bind.Scope{Args: p.step.Args}).Expr(e)
	if err == nil {
		bound, err = plan.WrittenCast(plan.OpCast, bound, t)
	}
	if err == nil {
		value, err = bind.Constant(bound)
	}
	return value, syntax.At(e.Span, err)
}

// computedLimit plans a limit that depends on the data, as a percentage and a subquery do. It numbers the rows and filters them.
func (p *planner) computedLimit(node plan.Node, t tail) (_ plan.Node, err error) {
	origin := p.origin("Cut", "Limit", p.text.Clause(p.text.Forward(t.at, "LIMIT", "OFFSET", "FETCH")))
	defer func() { err = syntax.At(origin.Span, err) }()
	defer compose.Recover(&err)
	columns, percent := node.Columns(), t.limit.Type == "LIMIT_PERCENT_MODIFIER"
	node, place := withPlaces(origin, node)
	// amount gives a count, a percentage or an offset, and joins the rows with it if it is not constant.
	amount := func(e *syntax.Expr, as *types.Type, most, otherwise int64) *plan.Expr {
		value := compose.Null(as)
		if e != nil && hasClass([]*syntax.Expr{e}, "SUBQUERY") {
			one := compose.Must(p.query(selecting([]*syntax.Expr{e}, []string{"amount"}, t.at), t.env))
			node = compose.Must(plan.NewJoin(origin, plan.Join{Type: plan.Scalar, Left: node, Right: one}))
			value = compose.Must(plan.WrittenCast(plan.OpCast, one.Columns()[0].Ref(), as))
		} else if e != nil {
			value = plan.Literal(compose.Must(p.constantAs(e, as)), as)
		}
		outside := plan.Or(plan.Must(plan.OpLt, value, plan.Int(0)), plan.Must(plan.OpGt, value, plan.Int(most)))
		const fault = "a count of rows cannot be negative, nor a percentage above 100"
		if value.Op != plan.OpLiteral {
			value = compose.If(outside, compose.Must(builtin.Call("error", plan.Text(fault))), value)
		} else if compose.Must(bind.Constant(outside)) == true {
			compose.Check(errors.New(fault))
		}
		return plan.Must(plan.OpCoalesce, value, plan.Int(otherwise))
	}
	offset := amount(t.limit.Offset, types.Int, plan.Endless, 0)
	var count *plan.Expr
	if percent {
		share, total := amount(t.limit.Limit, types.Float, 100, 100), plan.Compute("rows", plan.Must(plan.OpCountRows))
		node = compose.Must(plan.NewWindow(origin, node, nil, nil, total))
		count = plan.Must(plan.OpMul, plan.Must(plan.OpDiv, share, plan.Int(100)), total.Ref())
	} else {
		count = amount(t.limit.Limit, types.Int, plan.Endless, plan.Endless)
	}
	kept := plan.And(plan.Must(plan.OpGt, place, offset), plan.Must(plan.OpLe, plan.Must(plan.OpSub, place, offset), count))
	node = compose.Must(plan.NewSort(origin, compose.Must(plan.NewFilter(origin, node, kept)), compose.Ascending(place)))
	return plan.NewProject(origin, node, plan.Keep(columns...))
}

// withPlaces numbers rows from 1, in the order in which a limit would cut them.
func withPlaces(origin plan.Origin, node plan.Node) (plan.Node, *plan.Expr) {
	if !plan.InSourceOrder(node) {
		node = compose.Limit(node, plan.Endless, 0)
	}
	place := plan.Compute("place", plan.Must(plan.OpRowNumber))
	return compose.Must(plan.Window{Input: node, Calls: []plan.Item{place}, InOrder: true}.Complete(origin)), place.Ref()
}
