package lazy

// This file deals with what can change from run to run: the clock, and random values.

import (
	"context"
	"fmt"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

type momentKey struct{}

// momentOf returns the time at which a context was pinned.
func momentOf(ctx context.Context) time.Time {
	moment, _ := Pin(ctx).Value(momentKey{}).(time.Time)
	return moment
}

// Repeatable refuses a plan with random values for an analysis, which runs a query many times and compares the rows.
func (f *Frame) Repeatable(root plan.Node) error {
	if node, call := plan.FindExpr(root, plan.IsRandom); call != nil {
		return f.BlameExpr(node, call, fmt.Errorf("%s gives other values on each run, so the query cannot be analysed; "+
			"Write the rows that have them to a file and Read that", call.Name))
	}
	return nil
}

// BlameExpr places an error at an expression of a node in the frame's plan.
func (f *Frame) BlameExpr(node plan.Node, e *plan.Expr, err error) error {
	if own, ok := node.Origin().Call.(*Frame); ok {
		return own.blame(syntax.At(e.Span, err))
	}
	return f.Wrap(err)
}
