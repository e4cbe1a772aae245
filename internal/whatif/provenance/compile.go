package provenance

// This file copies a model into Go, if it fits the budget.

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"math/big"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/flat"
	"github.com/wherefore-kernel/wherefore/internal/whatif/interpret"
)

// compiled is a model's copy in Go.
type compiled struct {
	*flat.Evaluator
	numbers map[*Family]*numbering
	finish  *finish // nil if that stays in the engine
}

// values gives every polynomial of a result. The caller must not change them.
func (c *compiled) values(r flat.Result) []float64 {
	if r.Dense {
		return r.Values
	}
	values := slices.Clone(c.Baseline())
	for i, polynomial := range r.Changed {
		values[polynomial] = r.Values[i]
	}
	return values
}

// Size is the bytes that a copy takes for so many polynomials and monomials, without their factors and plain columns.
func Size(polynomials, monomials int64, degree int) int64 {
	return monomials*flat.BytesEach(degree, polynomials) + polynomials*bytesPerPolynomial
}

// What the copy takes besides its monomials, in bytes. Text and nested values are counted on top as they arrive.
const (
	bytesPerPolynomial = 80
	bytesPerFactor     = 48
	bytesPerValue      = 32
	bytesPerWord       = 8
)

var errOverBudget = errors.New("over budget")

// compiler copies a model while its budget lasts.
type compiler struct {
	*Provenance
	left int64
}

func (c *compiler) spend(bytes int64) error {
	if c.left -= bytes; c.left < 0 {
		return errOverBudget
	}
	return nil
}

func (c *compiler) hold(values []any) error {
	for _, v := range values {
		size := int64(bytesPerValue)
		switch v := v.(type) {
		case string:
			size += int64(len(v))
		case []byte:
			size += int64(len(v))
		case []any, map[string]any:
			size += 4 * int64(len(fmt.Sprint(v)))
		}
		if err := c.spend(size); err != nil {
			return err
		}
	}
	return nil
}

// compile copies as much as it can. An engineOnly says why that is not all.
func (p *Provenance) compile(ctx context.Context) (*compiled, error) {
	m, c := p.model, &compiler{Provenance: p, left: p.budget}
	entries := m.Monomials.Count * int64(m.Monomials.Degree)
	size := Size(m.Polynomials(), m.Monomials.Count, m.Monomials.Degree) + m.Factors()*bytesPerFactor
	unknown := func(g *Guard) bool { return interpret.Expr(g.Condition, g.Inputs) == nil }
	if i := slices.IndexFunc(m.Guards, unknown); i >= 0 {
		return nil, engineOnly("only it can test " + Write(m.Guards[i].Condition))
	}
	const tooLarge = engineOnly("the polynomials do not fit MemoryBudget")
	if c.spend(size) != nil || max(entries, m.Polynomials(), m.Factors()) >= math.MaxInt32/2 {
		return nil, tooLarge
	}
	result, err := c.polynomials(ctx)
	if errors.Is(err, errOverBudget) {
		return nil, tooLarge
	}
	if err != nil {
		return nil, err
	}
	result.finish, err = c.finish(ctx, result)
	return result, err
}

func (c *compiler) polynomials(ctx context.Context) (*compiled, error) {
	m, result := c.model, &compiled{numbers: map[*Family]*numbering{}}
	defaults := make([]float64, m.Factors())
	defaults[One] = 1
	for _, f := range m.Families {
		var err error
		if result.numbers[f], err = c.variables(ctx, f, defaults[f.First:f.End()]); err != nil {
			return nil, err
		}
	}
	var guards []flat.Guards
	for _, g := range m.Guards {
		run, err := c.guards(ctx, g)
		if err != nil {
			return nil, err
		}
		guards = append(guards, run)
	}
	p, err := c.monomials(ctx)
	if err != nil {
		return nil, err
	}
	written, err := c.written(ctx)
	if err != nil {
		return nil, err
	}
	result.Evaluator = flat.New(p, defaults, guards, func(polynomial int64, monomials iter.Seq2[float64, []flat.Factor]) (float64, flat.Doubt) {
		r := m.recount(polynomial, written[polynomial])
		for coefficient, factors := range monomials {
			r.add(coefficient, factors)
		}
		return r.result()
	})
	return result, nil
}

// written fetches Model.written, by polynomial.
func (c *compiler) written(ctx context.Context) ([]float64, error) {
	n, values := c.model.written(), make([]float64, c.model.Polynomials())
	if n == nil {
		return values, nil
	}
	return values, backend.Numbers(ctx, c.session.Backend(), n, func(batch backend.Batch) error {
		for i, polynomial := range batch.Columns[0].Ints {
			if values[polynomial] = batch.Columns[1].Floats[i]; batch.Columns[1].Null(i) {
				values[polynomial] = math.NaN()
			}
		}
		return nil
	})
}

// monomials fetches the monomials in no order, since Go sorts dense numbers faster than an engine does.
func (c *compiler) monomials(ctx context.Context) (flat.Polynomials, error) {
	m := c.model.Monomials
	if m.Flat != nil {
		return *m.Flat, nil
	}
	owners, p := make([]int32, 0, m.Count), flat.Polynomials{Coefficients: make([]float64, 0, m.Count)}
	for range m.Degree {
		p.Factors = append(p.Factors, make([]int32, 0, m.Count))
	}
	narrow := func(to []int32, from []int64) []int32 {
		for _, n := range from {
			to = append(to, int32(n))
		}
		return to
	}
	terms := m.Scan()
	err := backend.Numbers(ctx, c.session.Backend(), compose.Select(terms.Node, terms.Row()...), func(batch backend.Batch) error {
		owners, p.Coefficients = narrow(owners, batch.Columns[0].Ints), append(p.Coefficients, batch.Columns[1].Floats...)
		for d := range p.Factors {
			p.Factors[d] = narrow(p.Factors[d], batch.Columns[2+d].Ints)
		}
		return nil
	})
	if err == nil {
		p.Sort(owners, int(c.model.Polynomials()), int(c.model.Factors()))
	}
	return p, err
}

func (c *compiler) guards(ctx context.Context, g *Guard) (flat.Guards, error) {
	run := flat.Guards{First: int32(g.First), Variables: make([][]int32, g.Variables)}
	var constants []any
	scan, inputs, factor := g.Scan()
	err := c.query(ctx, scan, append([]*plan.Expr{factor}, inputs...), 1, func(row []any) error {
		for v := range run.Variables {
			variable, _ := row[1+v].(int64)
			run.Variables[v] = append(run.Variables[v], int32(variable))
		}
		constants = append(constants, row[1+g.Variables:]...)
		return c.hold(row[1+g.Variables:])
	})
	condition, width := interpret.Expr(g.Condition, g.Inputs), len(g.Inputs)-g.Variables
	run.Holds = func(i int, values []float64) bool {
		row := make([]any, g.Variables, len(g.Inputs))
		for v, variables := range run.Variables {
			if variables[i] != One {
				row[v] = values[variables[i]]
			}
		}
		return condition(append(row, constants[i*width:(i+1)*width]...)) == true
	}
	if e := g.Condition; width == 1 && e.Op == plan.OpEq && e.Args[0].Column == g.Inputs[0].ID && e.Args[1].Column == g.Inputs[1].ID {
		// This is the test of a choice, of which there can be millions.
		run.Holds = func(i int, values []float64) bool {
			wanted, ok := constants[i].(float64)
			return ok && run.Variables[0][i] != One && values[run.Variables[0][i]] == wanted
		}
	}
	return run, err
}

// SlotValue gives a polynomial's value the type of its slot.
func SlotValue(v float64, t *types.Type) any {
	switch t.Kind {
	case types.KindInt:
		return int64(v)
	case types.KindDecimal:
		return types.NewDecimal(big.NewInt(int64(v)), t.Scale)
	default:
		return v
	}
}
