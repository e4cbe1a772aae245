package lazy

// This file tells an analysis which names each part of a query could read, which a plan no longer shows.

import (
	"context"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// Part is a call as it was planned, or one SELECT or set operation in its SQL.
type Part struct {
	Call    *Frame
	Columns []plan.Column // of its inputs, or of its FROM
	// Gives has the columns of each entry of a select list. For a call it has one entry, with all its columns.
	Gives [][]plan.Column
	Text  *syntax.Text
	Query *syntax.Query // nil for a call
}

type partsKey struct{}

// partsOf returns the list to which the parts that are planned are added.
func partsOf(ctx context.Context) *[]Part {
	if parts, ok := ctx.Value(partsKey{}).(*[]Part); ok {
		return parts
	}
	return new([]Part)
}

// Parts plans the frame, and lists its parts. One that is used twice is listed twice, unless it is in a stage.
func (f *Frame) Parts(ctx context.Context) (root plan.Node, parts []Part, err error) {
	ctx = Pin(ctx)
	var own []Part
	if root, _, err = f.Result(context.WithValue(ctx, partsKey{}, &own)); err != nil {
		return nil, nil, err
	}
	for _, stage := range plan.Stages(root) {
		if more, ok := pinned(ctx).Load(stage); ok { // those of a CTE are its call's
			parts = append(parts, more.([]Part)...)
		}
	}
	return root, append(parts, own...), nil
}

// Planned notes a part of the call.
func (s *Step) Planned(ctx context.Context, part Part) {
	part.Call = s.frame
	*partsOf(ctx) = append(*partsOf(ctx), part)
}
