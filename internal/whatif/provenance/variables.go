package provenance

// This file lists variables, and finds them by their keys.

import (
	"context"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Variable is one member of a family.
type Variable struct {
	Family  *Family
	Factor  int64
	Key     []any
	Default float64
	// Own is the value that a choice's cells have in the data, unless they are Mixed.
	Own   any
	Mixed bool
}

// Name writes the variable as Set takes it.
func (v Variable) Name() string { return v.Family.VariableName(v.Key) }

// Chosen writes what a value of a choice stands for.
func (v Variable) Chosen(value float64) string {
	switch {
	case value != Own:
		return Spell(v.Family.Domain[int(value)-1], v.Family.Cell)
	case v.Mixed:
		return "(unchanged)"
	default:
		return Spell(v.Own, v.Family.Cell)
	}
}

// Variables passes a family's variables to yield in order: all of them, or only those among some factors.
func (p *Provenance) Variables(ctx context.Context, f *Family, only []int64, yield func(Variable) error) error {
	variables := f.Scan()
	k := len(f.Key)
	exprs := append([]*plan.Expr{variables.Factor}, plan.Refs(variables.Columns())...)
	return p.query(ctx, among(variables.Node, variables.Factor, only), exprs, 1, func(row []any) error {
		v := Variable{Family: f, Factor: row[0].(int64), Key: row[1 : 1+k], Default: row[1+k].(float64)}
		if f.Kind == Choice {
			v.Own, v.Mixed = row[2+k], row[3+k].(bool)
		}
		return yield(v)
	})
}

// among keeps the rows whose number is one of those given, or all rows for nil.
func among(n plan.Node, number *plan.Expr, only []int64) plan.Node {
	if only == nil {
		return n
	}
	wanted := &source.Rows{Columns: pairs[:1]}
	for _, i := range only {
		wanted.Values = append(wanted.Values, []any{i})
	}
	scan, columns := compose.Scan(wanted)
	return compose.Join(plan.Semi, n, scan, plan.Must(plan.OpEq, number, columns[0].Ref()))
}

// Missing stands for the factor of a key that its family lacks.
const Missing = -1

// FindText is a shortcut to the variable whose key is spelt exactly so. Where it gives Missing, ask Find.
func (p *Provenance) FindText(f *Family, text string) int64 {
	if p.compiled != nil {
		if number, ok := p.compiled.numbers[f].find(text); ok {
			return f.First + int64(number)
		}
	}
	return Missing
}

// Find gives the factor of each key's variable.
func (p *Provenance) Find(ctx context.Context, f *Family, keys [][]any) ([]int64, error) {
	factors := make([]int64, len(keys))
	for i, key := range keys {
		factors[i] = p.FindText(f, f.keyText(key))
	}
	if p.compiled != nil {
		return factors, nil
	}
	wanted := &source.Rows{Columns: slices.Clone(pairs[:1])}
	for i, part := range f.Key {
		wanted.Columns = append(wanted.Columns, types.Field{Name: compose.Name(i), Type: part.Type})
	}
	for i, key := range keys {
		wanted.Values = append(wanted.Values, append([]any{int64(i)}, key...))
	}
	scan, columns := compose.Scan(wanted)
	variables := f.Scan()
	joined := compose.Join(plan.Inner, scan, variables.Node, compose.Same(plan.Refs(columns[1:]), variables.Key)...)
	return factors, p.query(ctx, joined, []*plan.Expr{columns[0].Ref(), variables.Factor}, 0, func(row []any) error {
		factors[row[0].(int64)] = row[1].(int64)
		return nil
	})
}
