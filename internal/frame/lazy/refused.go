package lazy

// This file refuses the columns of attached tables that have no type here, where a query reads them.

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// reading returns the frame's plan if its result can be read, and tells the action to expect it.
func (f *Frame) reading(ctx context.Context, root plan.Node) (plan.Node, error) {
	if err := f.readable(root, plan.SetOf(plan.Visible(root.Columns())...)); err != nil {
		return nil, err
	}
	_, action, end := backend.Begin(ctx)
	defer end()
	action.Expect(root)
	return root, nil
}

// readable fails if the wanted columns of a plan, or its rows, depend on a column that is refused. To break a tie by one is no use of
// it. The rows that an analysis gives are spared, since they have every column of a table without the user's asking.
func (f *Frame) readable(root plan.Node, wanted plan.Set) error {
	scans := slices.DeleteFunc(plan.Scans(root), func(scan *plan.Scan) bool {
		table, ok := scan.Source.(*source.Attached)
		return !ok || len(table.Refused) == 0
	})
	if len(scans) == 0 || slices.ContainsFunc(f.StandIns(), func(call *Frame) bool { return call.call.Name != "From" }) {
		return nil
	}
	for before := -1; before < len(wanted); {
		before = len(wanted)
		for _, node := range slices.Backward(slices.Collect(plan.Throughout(root))) {
			addUses(node, wanted)
		}
	}
	for _, scan := range scans {
		for _, c := range scan.Columns() {
			if table := scan.Source.(*source.Attached); table.Refused[c.Name] != "" && wanted[c.ID] {
				return f.BlameExpr(scan, &plan.Expr{Span: scan.Origin().Span}, refusedColumn(table, c.Name))
			}
		}
	}
	return nil
}

func refusedColumn(table *source.Attached, name string) error {
	return fmt.Errorf("column %q of %s cannot be read: %s; leave it out, or cast its text, as in TRY_CAST(%s AS DOUBLE) or %[4]s::TEXT",
		name, strings.Join(table.Name.Parts(), "."), table.Refused[name], quote.Path(name))
}

// addUses adds the columns that a node uses to give its rows, and those of its columns that are in the set.
func addUses(node plan.Node, used plan.Set) {
	if stage := plan.StageOf(node); stage != nil {
		for i, c := range node.Columns() {
			if used[c.ID] {
				used.Add(stage.Root.Columns()[i])
			}
		}
	}
	computes := node.Properties().Computes
	for _, item := range used.Items(computes) {
		addUncast(used, item.Expr)
	}
	switch n := node.(type) {
	case *plan.Project, *plan.Flatten:
	case *plan.Union:
		for _, input := range n.Inputs() {
			for i, c := range n.Columns() {
				if used[c.ID] {
					used.Add(input.Columns()[i])
				}
			}
		}
	case *plan.Distinct, *plan.Recursion:
		for _, input := range n.Inputs() {
			used.Add(plan.Visible(input.Columns())...)
		}
	case *plan.Window:
		addUncast(used, n.Partition...)
		for _, key := range n.Order {
			addUncast(used, key.Expr)
		}
	case *plan.Aggregate:
		addUncast(used, n.Exprs()[:len(n.Keys)]...)
	case *plan.Scan, *plan.Filter, *plan.Explode, *plan.Join, *plan.Sort, *plan.Limit, *plan.LastRound:
		addUncast(used, node.Exprs()...)
	}
}

// addUncast adds the columns that some expressions read, other than by a cast to text.
func addUncast(used plan.Set, exprs ...*plan.Expr) {
	for _, e := range exprs {
		if len(e.Args) == 0 {
			used.AddReads(e)
		} else if e.Op != plan.OpCast || e.Args[0].Op != plan.OpColumn || e.Args[0].Type.Native != types.Uncast || !types.Identical(e.Type, types.Text) {
			addUncast(used, e.Args...)
		}
	}
}

// withRefusal adds the cause to an error in planning that names a refused column, such as that its text cannot be summed.
func withRefusal(ctx context.Context, err error) error {
	var causes []string
	for key := range pinned(ctx).Range {
		if table, ok := key.(*source.Attached); ok {
			for name := range table.Refused {
				if named, _ := regexp.MatchString(`(?i)(^|\W)`+regexp.QuoteMeta(name)+`($|\W)`, err.Error()); named && strings.Contains(err.Error(), "text") {
					causes = append(causes, refusedColumn(table, name).Error())
				}
			}
		}
	}
	if causes == nil {
		return err
	}
	return fmt.Errorf("%w; %s", err, slices.Min(causes))
}
