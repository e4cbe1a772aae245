package lazy

import (
	"context"
	"fmt"

	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// Together fetches the rows of several plans, each of which gives few, in one query. Those of each plan come in the
// canonical order.
func (s *Session) Together(ctx context.Context, roots []plan.Node) ([][][]any, error) {
	if len(roots) == 0 {
		return nil, nil
	}
	rows := make([]*plan.Expr, len(roots))
	for i, root := range roots {
		var values []*plan.Expr
		for _, c := range plan.Visible(root.Columns()) {
			values = append(values, c.Ref())
		}
		rows[i] = plan.Tuple(values...)
	}
	// Each plan fills a column of its own, which is NULL in the rows of the others.
	branches := make([]plan.Node, len(roots))
	for i, root := range roots {
		items := make([]plan.Item, len(roots))
		for j, row := range rows {
			if j != i {
				row = plan.Literal(nil, row.Type)
			}
			items[j] = plan.Compute("row", row)
		}
		var err error
		if branches[i], err = plan.NewProject(plan.Origin{}, root, items); err != nil {
			return nil, err
		}
	}
	all := branches[0]
	if len(branches) > 1 {
		var err error
		if all, err = plan.NewUnion(plan.Origin{}, branches...); err != nil {
			return nil, err
		}
	}
	fetched, err := s.First(ctx, all, mostTogether+1)
	if err != nil {
		return nil, err
	}
	if len(fetched) > mostTogether {
		return nil, fmt.Errorf("the plans that are fetched together give more than %d rows", mostTogether)
	}
	results := make([][][]any, len(roots))
	for _, row := range fetched {
		for i, packed := range row {
			if fields, ok := packed.(map[string]any); ok {
				var values []any
				for _, f := range rows[i].Type.Fields {
					values = append(values, fields[f.Name])
				}
				results[i] = append(results[i], values)
			}
		}
	}
	return results, nil
}

// mostTogether is far more rows than Together is meant for.
const mostTogether = 10_000
