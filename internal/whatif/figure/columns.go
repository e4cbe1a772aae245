package figure

// This file says which columns are cleaned. A float that only passes through from the data keeps every bit.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Noise says which noise a column's floats may have. Saved provenance holds these numbers.
type Noise int

// The kinds of noise. Floats in the data are exact, so a difference of them has no noise, however little is left.
const (
	None      Noise = iota
	Own             // that of its own last digits
	OfSums          // also that of the sums which it is a difference of
	OfAnyTerm       // also that of each row's terms, since the data has decimals or integers that floats only stand for
)

// What a column is made of.
const (
	variables = 1 << iota
	sums
	floats
)

// NoiseOf gives the noise in each column of a query's result. A column has some if it comes from a value variable or from a summation.
func NoiseOf(query plan.Node) []Noise {
	made := map[plan.ID]int{}
	of := func(e *plan.Expr) (parts int) {
		if e.Has(func(e *plan.Expr) bool { return e.Op == plan.OpVariable }) {
			parts |= variables
		}
		if e.Has(func(e *plan.Expr) bool {
			return plan.IsAggregate(e) && e.Op != plan.OpMin && e.Op != plan.OpMax && e.Type.Kind == types.KindFloat
		}) {
			parts |= sums
		}
		for _, id := range e.Reads() {
			parts |= made[id]
		}
		return parts
	}
	mark := func(items []plan.Item) {
		for _, item := range items {
			made[item.ID] = of(item.Expr)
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
				for _, in := range n.Inputs() {
					made[c.ID] |= made[in.Columns()[i].ID]
				}
			}
		case *plan.Scan, *plan.Flatten, *plan.Explode, *plan.Recursion, *plan.LastRound:
			from := 0
			if compose.StageFor(n) != nil {
				from = variables
			}
			for _, e := range n.Exprs() {
				from |= of(e)
			}
			for _, c := range n.Columns() {
				if len(n.Inputs()) > 0 && plan.Index(n.Inputs()[0].Columns(), c.ID) >= 0 {
					continue
				}
				if made[c.ID] = from; c.Type.Has(func(t *types.Type) bool { return t.Kind == types.KindFloat }) {
					made[c.ID] |= floats
				}
			}
		}
	}
	return lists.Map(plan.Visible(query.Columns()), func(c plan.Column) Noise {
		switch parts := made[c.ID]; {
		case parts&^floats == 0:
			return None
		case parts&floats == 0:
			return OfAnyTerm
		case parts&sums != 0:
			return OfSums
		default:
			return Own
		}
	})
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

// NewFinish takes what NoiseOf gave for the query.
func NewFinish(finish plan.Node, noise []Noise) Finish {
	// These cannot be built anew in a plan, and a 32-bit float has no digits to spare.
	apart := func(t *types.Type) bool {
		return t.Kind == types.KindMap || t.Native == types.Single || t.Nested() && t.Native != ""
	}
	if slices.ContainsFunc(noise, func(n Noise) bool { return n != None }) {
		finish = finelySummed(finish)
	}
	f, own, wanted := Finish{Node: finish}, finish.Columns(), plan.Set{}
	inRows := true
	for i, c := range own {
		f.columns = append(f.columns, column{computed: noise[i] != None && c.Type.Has(isDouble) && !c.Type.Has(apart)})
		wanted[c.ID] = f.columns[i].computed && noise[i] >= OfSums
		inRows = inRows && (!wanted[c.ID] || noise[i] == OfAnyTerm)
	}
	root, sizes := withSizes(finish, wanted, inRows)
	items := plan.Keep(own...)
	for i, c := range own {
		if size := sizes[c.ID]; size != nil && wanted[c.ID] {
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
