package interpret

// This file looks up the results of a function that only the engine can compute.

import (
	"errors"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
)

// Tabulate lists the distinct values that some expressions over a node can have together. It reports false if they are not known.
type Tabulate func(node plan.Node, exprs []*plan.Expr) ([][]any, bool)

// kernel computes an expression over the inputs of the operator that is being compiled, or else looks it up.
func (p *Program) kernel(e *plan.Expr, columns []plan.Column) kernel {
	k, err := func() (_ kernel, err error) {
		defer compose.Recover(&err)
		return p.computed(e, columns), nil
	}()
	reads := plan.Refs(plan.ReadBy(e).Columns(columns))
	for i := 0; err != nil && p.tabulate != nil && !unordered(e.Type) && i < len(p.inputs); i++ {
		if rows, ok := p.tabulate(p.inputs[i], append(slices.Clip(reads), e)); ok {
			return p.lookedUp(reads, e, columns, rows)
		}
	}
	return compose.Must(k, err)
}

// lookedUp takes rows that have the columns which an expression reads, and then its value. Any other row is work for the engine.
func (p *Program) lookedUp(reads []*plan.Expr, e *plan.Expr, columns []plan.Column, rows [][]any) kernel {
	args := lists.Map(reads, func(read *plan.Expr) kernel { return p.computed(read, columns) })
	var vectors []Vector
	for i, column := range append(slices.Clip(reads), e) {
		vectors = append(vectors, lists.Map(rows, func(row []any) int64 {
			word, ok := p.Encode(row[i], column.Type)
			if !ok {
				compose.Check(errors.New("a number of more than 18 digits"))
			}
			return word
		}))
	}
	index, _ := number(vectors[:len(reads)], len(rows))
	return func(r *run, t table) Vector {
		keys, result := lists.Map(args, func(arg kernel) Vector { return arg.over(r, t) }), make(Vector, t.rows)
		for row := range result {
			if result[row] = null; r.unfit {
				continue
			}
			if n := *index.place(keys, row); !r.failsIf(n == 0) {
				result[row] = vectors[len(reads)][index.firsts[n-1]]
			}
		}
		return result
	}
}
