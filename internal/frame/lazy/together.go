package lazy

import (
	"context"
	"fmt"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Together fetches the rows of several plans, each of which gives few, in one query. Those of each plan come in the
// canonical order.
func (s *Session) Together(ctx context.Context, roots []plan.Node) (_ [][][]any, err error) {
	defer compose.Recover(&err)
	if len(roots) == 0 {
		return nil, nil
	}
	rows := lists.Map(roots, func(root plan.Node) *plan.Expr { return plan.Tuple(plan.Refs(plan.Visible(root.Columns()))...) })
	// Each plan fills a column of its own, which is NULL in the rows of the others.
	branches := make([]plan.Node, len(roots))
	for i, root := range roots {
		values := lists.Map(rows, func(row *plan.Expr) *plan.Expr { return compose.Null(row.Type) })
		values[i] = rows[i]
		branches[i] = compose.Project(root, compose.Named("row", values...)...)
	}
	fetched, err := s.First(ctx, compose.Union(branches...), mostTogether+1)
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
				values := lists.Map(rows[i].Type.Fields, func(f types.Field) any { return fields[f.Name] })
				results[i] = append(results[i], values)
			}
		}
	}
	return results, nil
}

// mostTogether is far more rows than Together is meant for.
const mostTogether = 10_000
