package interpret

// This file runs a chain of operators.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Program is a chain of operators above one scan.
type Program struct {
	// Rowwise says that each row of the result comes from one row of the scan alone.
	Rowwise bool
	stages  []stage
	order   []plan.SortKey
}

// row is a row with the values that it is sorted by.
type row struct{ values, key []any }

// stage reports false if its result is too large to hold.
type stage func(rows []row) ([]row, bool)

// mostRepeats is the most rows that a program makes by repeating them.
const mostRepeats = 100_000

// Plan compiles a plan. It returns nil if it does not know all of its operators and functions.
func Plan(root plan.Node) *Program {
	p := &Program{Rowwise: true}
	for node := range plan.Nodes(root) {
		if _, isScan := node.(*plan.Scan); !isScan && !p.add(node) {
			return nil
		}
	}
	if slices.ContainsFunc(root.Columns(), unsortable) {
		return nil
	}
	return p
}

func unsortable(c plan.Column) bool { return unordered(c.Type) }

func (p *Program) add(node plan.Node) bool {
	exprs := node.Exprs()
	if explode, ok := node.(*plan.Explode); ok {
		if explode.List.Op != plan.OpRange || len(explode.List.Args) > 1 || explode.Outer {
			return false
		}
		exprs = explode.List.Args
	}
	funcs := make([]Func, len(exprs))
	for i, e := range exprs {
		if funcs[i] = Expr(e, node.Inputs()[0].Columns()); funcs[i] == nil {
			return false
		}
	}
	compute := func(values []any) []any {
		computed := make([]any, len(funcs))
		for i, f := range funcs {
			computed[i] = f(values)
		}
		return computed
	}
	switch n := node.(type) {
	case *plan.Project:
		p.each(func(r *row) { r.values = compute(r.values) })
	case *plan.Filter:
		p.stages = append(p.stages, func(rows []row) ([]row, bool) {
			return slices.DeleteFunc(rows, func(r row) bool { return funcs[0](r.values) != true }), true
		})
	case *plan.Explode:
		p.stages = append(p.stages, repeat(funcs[0]))
	case *plan.Sort:
		p.order = n.Keys
		p.each(func(r *row) { r.key = compute(r.values) })
		return !slices.ContainsFunc(exprs, func(e *plan.Expr) bool { return unordered(e.Type) })
	case *plan.Limit:
		order := p.order
		p.Rowwise = false
		p.stages = append(p.stages, func(rows []row) ([]row, bool) {
			sortRows(rows, order)
			rows = rows[min(n.Offset, int64(len(rows))):]
			return rows[:min(n.Count, int64(len(rows)))], true
		})
		return !slices.ContainsFunc(n.Columns(), unsortable)
	case *plan.Scan, *plan.Flatten, *plan.Join, *plan.Aggregate, *plan.Distinct, *plan.Union, *plan.Window, *plan.Recursion, *plan.LastRound:
		return false
	}
	return true
}

func (p *Program) each(change func(*row)) {
	p.stages = append(p.stages, func(rows []row) ([]row, bool) {
		for i := range rows {
			change(&rows[i])
		}
		return rows, true
	})
}

func repeat(count Func) stage {
	return func(rows []row) ([]row, bool) {
		var repeated []row
		for _, r := range rows {
			n, _ := count(r.values).(int64)
			if n > int64(mostRepeats-len(repeated)) {
				return nil, false
			}
			for i := range n {
				repeated = append(repeated, row{append(slices.Clip(r.values), i), r.key})
			}
		}
		return repeated, true
	}
}

func sortRows(rows []row, order []plan.SortKey) {
	slices.SortFunc(rows, func(a, b row) int {
		for i, key := range order {
			c := types.Compare(a.key[i], b.key[i])
			if hasNull := a.key[i] == nil || b.key[i] == nil; hasNull && key.NullsFirst || !hasNull && key.Descending {
				c = -c
			}
			if c != 0 {
				return c
			}
		}
		return slices.CompareFunc(a.values, b.values, types.Compare)
	})
}

// Run gives the result for the scan's rows, in the plan's order and then the canonical one. It reports false if the
// result is too large, and so is work for the engine.
func (p *Program) Run(scanned [][]any) ([][]any, bool) {
	rows := make([]row, len(scanned))
	for i, values := range scanned {
		rows[i].values = values
	}
	for _, run := range p.stages {
		var ok bool
		if rows, ok = run(rows); !ok {
			return nil, false
		}
	}
	sortRows(rows, p.order)
	result := lists.Map(rows, func(r row) []any { return r.values })
	return result, true
}
