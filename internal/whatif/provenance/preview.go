package provenance

// This file fetches the first polynomials for display.

import (
	"context"
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// Sheet is the first rows of a part, for display.
type Sheet struct {
	Name    string
	Columns []types.Field
	// Rows hold a Formula where a cell depends on variables, and elsewhere a plain value.
	Rows  [][]any
	Total int64
}

// Preview gives the first rows of each part. A polynomial with more than terms monomials shows the largest, and its size.
func (p *Provenance) Preview(ctx context.Context, rows, terms int) ([]Sheet, error) {
	if err := p.Check(); err != nil {
		return nil, err
	}
	var sheets []Sheet
	for _, part := range p.model.Parts {
		sheet, err := p.sheet(ctx, part, int64(rows), terms)
		if err != nil {
			return nil, err
		}
		sheets = append(sheets, sheet)
	}
	return sheets, nil
}

func (p *Provenance) sheet(ctx context.Context, part *Part, rows int64, terms int) (Sheet, error) {
	sheet, plain := Sheet{Name: part.Name, Total: part.Rows.Count}, part.Plain()
	for _, shown := range part.Shown {
		sheet.Columns = append(sheet.Columns, types.Field{Name: shown.Name, Type: shown.Expr.Type})
	}
	polynomials, err := p.largest(ctx, part.First, min(part.End(), part.First+rows*int64(part.Slots)), terms)
	if err != nil {
		return sheet, err
	}
	factors := []int64{}
	for _, polynomial := range polynomials {
		for _, m := range polynomial.monomials {
			factors = append(factors, m.factors...)
		}
	}
	names, err := p.factorNames(ctx, factors)
	if err != nil {
		return sheet, err
	}
	scan, columns := compose.Scan(part.Rows)
	number := columns[plain].Ref()
	first := compose.Filter(scan, plan.Must(plan.OpLt, number, plan.Int(rows)))
	err = p.query(ctx, first, append([]*plan.Expr{number}, plan.Refs(columns[:plain])...), 1, func(row []any) error {
		w := &writer{columns: part.Columns[:plain], row: row[1:], special: func(e *plan.Expr) (Formula, int) {
			slot := part.SlotOf(e)
			if slot < 0 {
				return nil, 0
			}
			return polynomials[part.First+row[0].(int64)*int64(part.Slots)+int64(slot)].formula(names, e.Type.Scale)
		}}
		cells := make([]any, len(part.Shown))
		for i, shown := range part.Shown {
			var isConstant bool
			if cells[i], isConstant = w.constant(shown.Expr); !isConstant {
				cells[i], _ = w.write(shown.Expr)
			}
		}
		sheet.Rows = append(sheet.Rows, cells)
		return nil
	})
	return sheet, err
}

// SlotOf gives the slot that an expression is, or -1.
func (p *Part) SlotOf(e *plan.Expr) int {
	return slices.IndexFunc(p.Columns[p.Plain():], func(c plan.Column) bool { return e.Op == plan.OpColumn && c.ID == e.Column })
}

// excerpt is some monomials of a polynomial.
type excerpt struct {
	monomials []monomial
	total     int64
}

type monomial struct {
	coefficient float64
	factors     []int64
}

// largest fetches a range of polynomials, each cut to the monomials with the largest coefficients.
func (p *Provenance) largest(ctx context.Context, first, end int64, most int) (map[int64]excerpt, error) {
	terms := p.model.Monomials.Scan()
	rows := compose.Filter(terms.Node, plan.Must(plan.OpBetween, terms.Polynomial, plan.Int(first), plan.Int(end-1)))
	// Sizes are compared to some ten digits, so that the order of a summation does not decide between equal ones.
	size := plan.Must("round", plan.Must("ln", plan.Must("abs", terms.Coefficient)), plan.Int(10))
	ranked := compose.Struct(slices.Concat([]*plan.Expr{plan.Must(plan.OpNegate, size), compose.Struct(terms.Factors...), terms.Coefficient})...)
	grouped, keys, calls := compose.Group(rows, []*plan.Expr{terms.Polynomial}, plan.Must(plan.OpCountRows), plan.Must(plan.OpList, ranked))
	excerpts := map[int64]excerpt{}
	exprs := []*plan.Expr{keys[0], calls[0], plan.Must("slice", calls[1], plan.Int(1), plan.Int(int64(most)))}
	return excerpts, p.query(ctx, grouped, exprs, 0, func(row []any) error {
		e := excerpt{total: row[1].(int64)}
		for _, member := range row[2].([]any) {
			fields := member.(map[string]any)
			m := monomial{coefficient: fields[compose.Name(2)].(float64)}
			for d := range terms.Factors {
				if factor := fields[compose.Name(1)].(map[string]any)[compose.Name(d)].(int64); factor != One {
					m.factors = append(m.factors, factor)
				}
			}
			e.monomials = append(e.monomials, m)
		}
		if e.total <= int64(most) {
			slices.SortFunc(e.monomials, func(a, b monomial) int { return slices.Compare(a.factors, b.factors) })
		}
		excerpts[row[0].(int64)] = e
		return nil
	})
}

func (e excerpt) formula(names map[int64]Formula, scale int) (Formula, int) {
	if e.total == 0 {
		return datum(0.0, types.Float), bindsAtom
	}
	var f Formula
	for i, m := range e.monomials {
		switch {
		case i > 0 && m.coefficient < 0:
			f = append(f, sign(" − ")...)
		case i > 0:
			f = append(f, sign(" + ")...)
		case m.coefficient < 0:
			f = sign("−")
		}
		f = append(f, m.formula(names, scale)...)
	}
	if int64(len(e.monomials)) < e.total {
		f = append(f, Piece{Role: Sign, Text: " + "}, Piece{Role: Remark, Text: "… (" + wording.Counted(e.total, "monomial") + ")"})
	}
	switch {
	case len(f) == 1:
		return f, bindsAtom
	case e.total == 1:
		return f, bindsProduct
	default:
		return f, bindsSum
	}
}

func (m monomial) formula(names map[int64]Formula, scale int) Formula {
	f := datum(math.Abs(m.coefficient)/math.Pow10(scale), types.Float)
	if f[0].Text == "1" && len(m.factors) > 0 {
		f = nil
	}
	for i, factor := range m.factors {
		switch {
		case i == 0 || factor != m.factors[i-1]:
			if f != nil {
				f = append(f, sign("·")...)
			}
			f = append(f, names[factor]...)
		case f[len(f)-1].Role == Symbol:
			f[len(f)-1].Power = max(f[len(f)-1].Power, 1) + 1
		}
	}
	return f
}

// factorNames writes some factors, or all of them for nil. A guard is its condition in square brackets.
func (p *Provenance) factorNames(ctx context.Context, only []int64) (map[int64]Formula, error) {
	type instance struct {
		guard *Guard
		row   []any // the factor, then the inputs
	}
	var instances []instance
	wanted := slices.Clone(only)
	for _, g := range p.model.Guards {
		scan, inputs, factor := g.Scan()
		err := p.query(ctx, among(scan, factor, only), append([]*plan.Expr{factor}, inputs...), 0, func(row []any) error {
			instances = append(instances, instance{g, row})
			for _, v := range row[1 : 1+g.Variables] {
				if v != nil && only != nil {
					wanted = append(wanted, v.(int64))
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	names, variables := map[int64]Formula{}, map[int64]Variable{}
	for _, f := range p.model.Families {
		err := p.Variables(ctx, f, wanted, func(v Variable) error {
			names[v.Factor], variables[v.Factor] = symbol(v), v
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	for _, in := range instances {
		names[in.row[0].(int64)] = in.guard.formula(in.row[1:], variables)
	}
	return names, nil
}

func (g *Guard) formula(inputs []any, variables map[int64]Variable) Formula {
	variableOf := func(e *plan.Expr) (Variable, bool) {
		i := slices.IndexFunc(g.Inputs[:g.Variables], func(c plan.Column) bool { return c.ID == e.Column })
		if e.Op != plan.OpColumn || i < 0 || inputs[i] == nil {
			return Variable{}, false
		}
		return variables[inputs[i].(int64)], true
	}
	w := &writer{columns: g.Inputs[g.Variables:], row: inputs[g.Variables:]}
	w.special = func(e *plan.Expr) (Formula, int) {
		if v, ok := variableOf(e); ok {
			return symbol(v), bindsAtom
		}
		relation := " = "
		if e.Op == plan.OpDiffers && e.Args[1].Is(true) {
			e, relation = e.Args[0], " ≠ "
		}
		if e.Op != plan.OpEq {
			return nil, 0
		}
		v, isVariable := variableOf(e.Args[0])
		value, _ := w.constant(e.Args[1])
		switch code, isCode := value.(float64); {
		case !isVariable || !isCode || v.Family.Kind == Value:
			return nil, 0
		case v.Family.Kind == Choice:
			return slices.Concat(symbol(v), sign(relation), Formula{{Role: Datum, Text: v.Chosen(code)}}), bindsComparison
		default:
			return slices.Concat(symbol(v), sign(relation), datum(code, types.Float)), bindsComparison
		}
	}
	return slices.Concat(sign("["), w.at(g.Condition, bindsOr), sign("]"))
}
