package interpret

// This file groups a table.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/figure"
)

// grouping says to which of some groups each row belongs.
type grouping struct {
	of    []int32
	count int
}

// call gives a word for each group.
type call func(r *run, t table, g grouping) Vector

func (p *Program) aggregate(n *plan.Aggregate) operator {
	keys := p.project(plan.Exprs(n.Keys), n.Input.Columns())
	calls := lists.Map(n.Calls, func(item plan.Item) call { return p.call(item.Expr, n.Input.Columns()) })
	return func(r *run, in []table) table {
		t, g := keys(r, in), grouping{count: 1}
		if t.order = nil; len(n.Keys) == 0 {
			g.of, t.rows = make([]int32, t.rows), 1
		} else {
			vectors := make([]Vector, len(n.Keys))
			for i, key := range n.Keys {
				vectors[i] = identities(t.columns[i].all(), key.Type)
			}
			index, numbers := number(vectors, t.rows)
			t, g = t.pick(index.firsts), grouping{numbers, len(index.firsts)}
		}
		for _, c := range calls {
			t.columns = append(t.columns, whole(c(r, in[0], g)))
		}
		return t
	}
}

func (p *Program) call(e *plan.Expr, columns []plan.Column) call {
	operand := plan.Bool(true)
	if len(e.Args) > 0 {
		operand = e.Args[0]
	}
	reduce := p.reduction(e.Op, operand.Type)
	if reduce == nil || e.HasClauses() {
		compose.Check(fmt.Errorf("the aggregate %s", cmp.Or(e.Name, string(e.Op))))
	}
	arg := p.kernel(operand, columns)
	return func(r *run, t table, g grouping) Vector {
		v := arg.over(r, t)
		if e.Distinct {
			groups := lists.Map(g.of, func(group int32) int64 { return int64(group) })
			index, _ := number([]Vector{groups, identities(v, operand.Type)}, t.rows)
			g.of = lists.Map(index.firsts, func(row int32) int32 { return g.of[row] })
			v = lists.Map(index.firsts, func(row int32) int64 { return v[row] })
		}
		return reduce(r, v, g)
	}
}

// reduction gives a word for each group, from the words that are not NULL.
type reduction func(r *run, v Vector, g grouping) Vector

// reduction returns nil for a function that it does not know.
func (p *Program) reduction(op plan.Op, t *types.Type) reduction {
	switch op {
	case plan.OpCountRows, plan.OpCount:
		return count
	case plan.OpMin, plan.OpMax, "bool_and", "bool_or":
		compare, least := p.compare(t), op == plan.OpMin || op == "bool_and"
		return merging(func(_ *run, a, b int64) int64 {
			if compare(b, a) < 0 == least {
				return b
			}
			return a
		})
	case plan.OpSum:
		if exact(t) {
			return merging((*run).plus)
		}
		if double(t) {
			return merging(floatOperators[plan.OpAdd])
		}
	case plan.OpFineSum:
		return fineSum
	case plan.OpAvg:
		if sum := p.reduction(plan.OpSum, t); sum != nil && t.Scale <= mostDigits {
			return mean(sum, t)
		}
	}
	return nil
}

func count(_ *run, v Vector, g grouping) Vector {
	counts := make(Vector, g.count)
	for row, word := range v {
		counts[g.of[row]] += truth(word != null)
	}
	return counts
}

func merging(merge func(r *run, a, b int64) int64) reduction {
	return func(r *run, v Vector, g grouping) Vector {
		totals := slices.Repeat(Vector{null}, g.count)
		for row, word := range v {
			switch total := &totals[g.of[row]]; {
			case word == null:
			case *total == null:
				*total = word
			default:
				*total = merge(r, *total, word)
			}
		}
		return totals
	}
}

func fineSum(r *run, v Vector, g grouping) Vector {
	tallies := make([]figure.Tally, g.count)
	for row, word := range v {
		if word != null {
			tallies[g.of[row]].Add(floatOf(word))
		}
	}
	sums := count(r, v, g)
	for i, n := range sums {
		if sums[i] = null; n > 0 {
			sums[i] = wordOf(tallies[i].Sum())
		}
	}
	return sums
}

func mean(sum reduction, t *types.Type) reduction {
	return func(r *run, v Vector, g grouping) Vector {
		means := sum(r, v, g)
		for i, n := range count(r, v, g) {
			switch {
			case n == 0:
			case exact(t):
				means[i] = wordOf(float64(means[i]) / (float64(n) * float64(power(t.Scale))))
			default:
				means[i] = wordOf(floatOf(means[i]) / float64(n))
			}
		}
		return means
	}
}
