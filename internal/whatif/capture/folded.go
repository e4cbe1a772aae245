package capture

// This file captures a query in Go, if package fold can sum its rows. The embedded engine streams the data itself. A cluster
// streams one grouping of it, which spares it some thirty jobs. Where a check on the size of the numbers fails, this
// gives up, and cuts.go captures the query in the engine.

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/figure"
	"github.com/wherefore-kernel/wherefore/internal/whatif/flat"
	"github.com/wherefore-kernel/wherefore/internal/whatif/fold"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
	"github.com/wherefore-kernel/wherefore/internal/whatif/rewrite"
)

// FoldFrom is the number of variables from which summing in Go is faster than in the embedded engine. With fewer, its groups
// fit in the processor's cache.
const FoldFrom = 4096

// folding is a cut as a job. Its numbers are positions among the job's totals.
type folding struct {
	fold.Job
	variables  int64    // in the largest family
	summed     bool     // each row is a group of a pass, so that counts are added up
	totals     []int    // of each of the cut's totals
	exact      [][]int  // each a list of sizes whose largest values must sum to at most mostUnits
	cancelling [][2]int // a net and a gross size
}

func (f *folding) total(e *plan.Expr) int {
	f.Totals = append(f.Totals, e)
	return len(f.Totals) - 1
}

// folding returns nil unless the cut is a grouping with counts and sums, whose terms have at most one variable each.
// It reads the data, unless it is given a pass.
func (c *capturer) folding(cut *rewrite.Cut, p *pass) *folding {
	f := &folding{Job: fold.Job{Input: cut.Input, Slots: len(cut.Slots), Budget: c.Budget, Most: map[int]float64{}}, summed: p != nil}
	key := func(e *plan.Expr) *plan.Expr { return e }
	sum := key
	if p != nil {
		key, sum = p.key, func(e *plan.Expr) *plan.Expr { return p.call(plan.Must(plan.OpSum, e)) }
	}
	f.Keys = lists.Map(cut.Keys, key)
	for _, total := range cut.Totals {
		arg := total.Args[0]
		if p != nil {
			arg = p.call(total)
		}
		switch {
		case total.Op == plan.OpCount && f.summed:
			f.totals = append(f.totals, f.total(compose.Cast(arg, types.Float)))
		case total.Op == plan.OpCount, total.Op == plan.OpSum && total.Type.Kind == types.KindFloat && arg.Type.Kind == types.KindFloat:
			f.totals = append(f.totals, f.total(arg))
		case total.Op == plan.OpSum && total.Type.Kind == types.KindInt:
			arg = compose.Cast(compose.Cast(arg, arg.Type), types.Float)
			f.totals, f.exact = append(f.totals, f.total(arg)), append(f.exact, []int{f.total(plan.Must("abs", arg))})
		default:
			return nil
		}
	}
	for i, slot := range cut.Slots {
		if slot.Once {
			return nil
		}
		if slot.Net != nil {
			f.cancelling = append(f.cancelling, [2]int{f.total(sum(slot.Net)), f.total(sum(slot.Gross))})
		}
		var sizes []int
		for _, term := range slot.Terms {
			t := fold.Term{Slot: i, Coefficient: sum(term.Coefficient())}
			for _, e := range term.Factors {
				if e.Op != plan.OpVariable || t.Family != nil {
					return nil
				}
				t.Family, t.Key = c.options.Families[strings.ToLower(e.Name)], lists.Map(e.Args, key)
				f.variables = max(f.variables, t.Family.Table.Count)
			}
			if f.Terms = append(f.Terms, t); slot.Column != 0 && cut.Part.Columns[cut.Part.Plain()+i].Type.Kind != types.KindFloat {
				sizes = append(sizes, f.total(sum(plan.Must("abs", term.Coefficient()))))
			}
		}
		for _, size := range sizes {
			f.Most[size] = mostUnits
		}
		f.exact = append(f.exact, sizes)
	}
	if !cut.Grouped || len(f.Terms) == 0 {
		return nil
	}
	return f
}

// pass is a grouping of a cut's input by all that a folding reads as a key. Until it has columns, it notes what is asked of it.
type pass struct {
	keys, calls compose.Exprs
	columns     []*plan.Expr
	long        bool // few variables part the rows, so that each sum may have many
}

func (p *pass) key(e *plan.Expr) *plan.Expr {
	if i := p.keys.Add(e); p.columns != nil {
		return p.columns[i]
	}
	return e
}

func (p *pass) call(e *plan.Expr) *plan.Expr {
	if p.long {
		e = figure.Fine(e)
	}
	if i := p.calls.Add(e); p.columns != nil {
		return p.columns[len(p.keys.List)+i]
	}
	return plan.NewColumn("call", e.Type).Ref()
}

// foldingPass is folding for an engine that first sums the rows which agree on all keys.
func (c *capturer) foldingPass(cut *rewrite.Cut) *folding {
	p := &pass{long: c.model.Variables() < FoldFrom}
	if c.folding(cut, p) == nil {
		return nil
	}
	grouped, _, _ := compose.Group(cut.Input, p.keys.List, p.calls.List...)
	p.columns = plan.Refs(grouped.Columns())
	f := c.folding(cut, p)
	f.Input = grouped
	return f
}

// sound makes the tests of checkSizes and checkCancelling. NaN fails them.
func (f *folding) sound(groups []fold.Group) bool {
	for _, sizes := range f.exact {
		var sum float64
		for _, size := range sizes {
			var largest float64
			for _, g := range groups {
				largest = max(largest, g.Totals[size].Sum)
			}
			sum += largest
		}
		if fits := sum <= mostUnits; !fits {
			return false
		}
	}
	for _, pair := range f.cancelling {
		for _, g := range groups {
			net, gross := g.Totals[pair[0]].Sum, g.Totals[pair[1]].Sum
			if fits := net == 0 || gross <= net*mostCancelling; !fits {
				return false
			}
		}
	}
	return true
}

// fold keeps the rows and the monomials of a query's only cut, and reports whether it could.
func (c *capturer) fold(ctx context.Context, cuts []*rewrite.Cut) (bool, error) {
	if len(cuts) != 1 || c.Budget == 0 {
		return false, nil
	}
	engine, cut := c.session.Backend(), cuts[0]
	var f *folding
	if _, remote := engine.(backend.Remote); remote {
		f = c.foldingPass(cut)
	} else {
		f = c.folding(cut, nil)
	}
	if f == nil || !f.summed && f.variables < c.FoldFrom {
		return false, nil
	}
	result, err := fold.Run(ctx, engine, f.Job)
	if errors.Is(err, fold.ErrUnfit) || err == nil && !f.sound(result.Groups) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	rows, _ := compose.Scan(f.rows(cut, result.Groups))
	if cut.Part.Rows, err = c.keep(ctx, rows); err != nil {
		return false, err
	}
	c.model.Parts = []*provenance.Part{cut.Part}
	c.model.Monomials, err = hold(ctx, engine, result.Polynomials)
	return true, err
}

// rows gives a part's table.
func (f *folding) rows(cut *rewrite.Cut, groups []fold.Group) *source.Rows {
	plain := cut.Part.Plain()
	table := &source.Rows{Columns: append(cut.Part.Fields()[:plain], types.Field{Name: compose.Name(plain), Type: types.Int})}
	for number, g := range groups {
		row := slices.Grow(g.Key, len(f.totals)+1)
		for i, call := range cut.Totals {
			switch total := g.Totals[f.totals[i]]; {
			case call.Op == plan.OpCount && f.summed:
				row = append(row, int64(total.Sum))
			case call.Op == plan.OpCount:
				row = append(row, total.Count)
			case total.Count == 0:
				row = append(row, nil)
			default:
				row = append(row, provenance.SlotValue(total.Sum, call.Type))
			}
		}
		table.Values = append(table.Values, append(row, int64(number)))
	}
	return table
}

// hold gives the engine first-degree polynomials in the separated layout.
func hold(ctx context.Context, engine backend.Vectors, p flat.Polynomials) (m provenance.Monomials, err error) {
	m = provenance.Monomials{Layout: provenance.Separated, Degree: 1, Count: int64(len(p.Coefficients)), Flat: &p}
	columns := []types.Field{{Name: compose.Name(0), Type: types.Int}, {Name: compose.Name(1), Type: types.Float}, {Name: compose.Name(2), Type: types.Int}}
	m.Table, err = engine.Hold(ctx, columns, len(p.Coefficients), func() func(backend.Batch) { return batchesOf(p) })
	return m, err
}

func batchesOf(p flat.Polynomials) func(backend.Batch) {
	var next, polynomial int32
	return func(batch backend.Batch) {
		copy(batch.Columns[1].Floats, p.Coefficients[next:])
		polynomials, factors := batch.Columns[0].Ints, batch.Columns[2].Ints
		for i, factor := range p.Factors[0][next:][:batch.Rows] {
			for p.Starts[polynomial+1] <= next+int32(i) {
				polynomial++
			}
			polynomials[i], factors[i] = int64(polynomial), int64(factor)
		}
		next += int32(batch.Rows)
	}
}
