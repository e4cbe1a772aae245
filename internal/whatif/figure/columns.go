package figure

// This file says which columns are cleaned. A float that only passes through from the data keeps every bit.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Computed reports, for each column of a query's result, whether it comes from a value variable or from a summation.
func Computed(query plan.Node) []bool {
	computed := map[plan.ID]bool{}
	sums := func(e *plan.Expr) bool {
		return e.Op == plan.OpVariable || plan.IsAggregate(e) && e.Op != plan.OpMin && e.Op != plan.OpMax && e.Type.Kind == types.KindFloat
	}
	reads := func(e *plan.Expr) bool {
		return e.Has(sums) || slices.ContainsFunc(e.Reads(), func(id plan.ID) bool { return computed[id] })
	}
	mark := func(items []plan.Item) {
		for _, item := range items {
			computed[item.ID] = reads(item.Expr)
		}
	}
	for node := range plan.Nodes(query) {
		switch n := node.(type) {
		case *plan.Filter, *plan.Join, *plan.Sort, *plan.Limit, *plan.Distinct:
		case *plan.Project:
			mark(n.Items)
		case *plan.Aggregate:
			mark(slices.Concat(n.Keys, n.Calls))
		case *plan.Window:
			mark(n.Calls)
		case *plan.Union:
			for i, c := range n.Columns() {
				computed[c.ID] = slices.ContainsFunc(n.Inputs(), func(in plan.Node) bool { return computed[in.Columns()[i].ID] })
			}
		case *plan.Scan, *plan.Flatten, *plan.Explode, *plan.Recursion, *plan.LastRound:
			from := compose.StageFor(n) != nil || slices.ContainsFunc(n.Exprs(), reads)
			for _, c := range n.Columns() {
				if len(n.Inputs()) == 0 || plan.Index(n.Inputs()[0].Columns(), c.ID) < 0 {
					computed[c.ID] = from
				}
			}
		}
	}
	return lists.Map(plan.Visible(query.Columns()), func(c plan.Column) bool { return computed[c.ID] })
}

func isDouble(t *types.Type) bool { return t.Kind == types.KindFloat && t.Native != types.Single }

// Finish is the last operators of a query, ready to have their rows cleaned. Its columns are the result's, and then the sizes of some.
type Finish struct {
	plan.Node
	columns []column
}

type column struct {
	computed bool
	size     int // the position of the column with the size of its terms, or 0
}

// NewFinish takes what Computed gave for the query.
func NewFinish(finish plan.Node, computed []bool) Finish {
	// These cannot be built anew in a plan, and a 32-bit float has no digits to spare.
	apart := func(t *types.Type) bool {
		return t.Kind == types.KindMap || t.Native == types.Single || t.Nested() && t.Native != ""
	}
	f, own, wanted := Finish{Node: finish}, finish.Columns(), plan.Set{}
	for i, c := range own {
		f.columns = append(f.columns, column{computed: computed[i] && c.Type.Has(isDouble) && !c.Type.Has(apart)})
		wanted[c.ID] = f.columns[i].computed
	}
	root, sizes := withSizes(finish, wanted)
	items := plan.Keep(own...)
	for i, c := range own {
		if size := sizes[c.ID]; size != nil && f.columns[i].computed {
			f.columns[i].size, items = len(items), append(items, plan.Compute("size of terms "+compose.Name(i), size))
		}
	}
	if len(items) > len(own) {
		f.Node = compose.Project(root, items...)
	}
	return f
}

// Clean cleans rows of the finish in place, and leaves out their sizes.
func (f Finish) Clean(rows [][]any) [][]any {
	for n, row := range rows {
		for i, c := range f.columns {
			if x, isFloat := row[i].(float64); isFloat && c.size > 0 {
				size, _ := row[c.size].(float64)
				row[i] = Settle(x, size)
			}
			if c.computed {
				row[i] = Within(row[i])
			}
		}
		rows[n] = slices.Clip(row[:len(f.columns)])
	}
	return rows
}
