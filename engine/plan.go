package engine

import (
	"context"

	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// Plan is a query's graph of operators. It displays as a picture.
type Plan plan.Graph

// Plan returns the query's operators, numbered as explanations number them.
func (f *Frame) Plan(ctx context.Context) (Plan, error) {
	root, err := f.inner().Plan(ctx)
	if err != nil {
		return Plan{}, err
	}
	return Plan(plan.NewGraph(root)), nil
}

// String lists the operators from the inputs to the result.
func (p Plan) String() string { return plan.Graph(p).String() }
