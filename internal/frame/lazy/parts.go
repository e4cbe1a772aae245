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

// Parts plans the frame, and lists its parts. One that is used twice is listed twice.
func (f *Frame) Parts(ctx context.Context) (root plan.Node, parts []Part, err error) {
	root, _, err = f.Result(context.WithValue(ctx, partsKey{}, &parts))
	return root, parts, err
}

// Planned notes a part of the call.
func (s *Step) Planned(ctx context.Context, part Part) {
	if parts, ok := ctx.Value(partsKey{}).(*[]Part); ok {
		part.Call = s.frame
		*parts = append(*parts, part)
	}
}
