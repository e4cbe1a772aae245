package provenance

// This file turns the values of the polynomials into the query's rows, and pairs them with the baseline's.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/provenance/compose"
	"github.com/wherefore-kernel/wherefore/internal/provenance/flat"
	"github.com/wherefore-kernel/wherefore/internal/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Outcome is the values of the polynomials under a scenario. The finish runs when its rows are asked for.
type Outcome struct {
	provenance *Provenance
	result     flat.Result  // if the provenance is compiled
	kept       *source.Kept // if not
}

// Outcomes is the outcomes of several scenarios.
type Outcomes struct {
	all []*Outcome
}

// NewOutcomes takes the slice as its own.
func NewOutcomes(all []*Outcome) *Outcomes { return &Outcomes{all: all} }

// All lists the outcomes. The caller must not change it.
func (o *Outcomes) All() []*Outcome {
	if o == nil {
		return nil
	}
	return o.all
}

// Check refuses an outcome that did not come from Eval.
func (o *Outcome) Check() error {
	if o == nil || o.provenance == nil {
		return errors.New("the outcome is nil; get one from Eval, and check its error")
	}
	return nil
}

// Provenance returns what was evaluated.
func (o *Outcome) Provenance() *Provenance { return o.provenance }

// Release frees what the engine holds for an outcome that is of no further use.
func (o *Outcome) Release() {
	if o.kept != nil {
		o.kept.Release()
	}
}

// Plan gives the query's result as a plan.
func (o *Outcome) Plan() (plan.Node, error) {
	m := o.provenance.model
	if o.kept != nil {
		return m.finishPlan(o.kept)
	}
	values := &source.Rows{Columns: pairs}
	for i := range m.Polynomials() {
		values.Values = append(values.Values, []any{i, o.provenance.compiled.Value(o.result, int(i))})
	}
	return m.finishPlan(values)
}

// Columns lists the result's columns.
func (m *Model) Columns() []types.Field {
	var fields []types.Field
	for _, c := range m.Finish.Columns() {
		fields = append(fields, types.Field{Name: c.Name, Type: c.Type})
	}
	return fields
}

// Rows gives the query's result, in its own order and then the canonical one.
func (o *Outcome) Rows(ctx context.Context) ([][]any, error) {
	if err := cmp.Or(o.Check(), ctx.Err()); err != nil {
		return nil, err
	}
	p := o.provenance
	if p.FinishesInGo() {
		scanned := make([][]any, len(p.compiled.rows))
		for i := range scanned {
			scanned[i] = p.compiled.row(p.model.Parts[0], o.result, i)
		}
		if rows, ok := p.compiled.finish.Run(scanned); ok {
			cloneBytes(rows)
			return rows, nil
		}
	}
	root, err := o.Plan()
	if err != nil {
		return nil, err
	}
	// A limit that cuts nothing gives the canonical order even where the rows have an order of their source.
	return p.session.Collect(ctx, compose.Limit(root, math.MaxInt32, 0))
}

// cloneBytes keeps a caller who changes a row from changing the provenance.
func cloneBytes(rows [][]any) {
	for _, row := range rows {
		for i, value := range row {
			if raw, ok := value.([]byte); ok {
				row[i] = slices.Clone(raw)
			}
		}
	}
}

// Try runs the finish only to learn whether it fails.
func (o *Outcome) Try(ctx context.Context) error {
	root, err := o.Plan()
	if err != nil {
		return err
	}
	return o.provenance.session.Backend().Query(ctx, root, 0, func([]any) error { return nil })
}

// Pair is a row before and after a scenario. It is nil on the side where it does not exist.
type Pair struct{ Before, After []any }

// Pairs matches the outcome's rows to those of the baseline. They come in the outcome's order, and then those that are
// gone.
func (o *Outcome) Pairs(ctx context.Context) ([]Pair, error) {
	after, err := o.Rows(ctx)
	if err != nil {
		return nil, err
	}
	before, err := o.provenance.baseline.Rows(ctx)
	if err != nil {
		return nil, err
	}
	return o.provenance.model.match(before, after), nil
}

// match pairs the rows of two results that agree on the columns that do not vary. Where several do, those that are
// wholly the same pair first.
func (m *Model) match(before, after [][]any) []Pair {
	columns, varying := m.Columns(), m.Varying()
	matched := make([]Pair, len(after))
	taken := make([]bool, len(before))
	for _, whole := range []bool{true, false} {
		identity := func(row []any) string {
			var b strings.Builder
			for i, c := range columns {
				if !varying[i] {
					fmt.Fprintf(&b, "%q", Spell(row[i], c.Type))
				} else if whole { // up to the digits that the order of a summation decides
					fmt.Fprintf(&b, "%t%q", row[i] == nil, types.Show(row[i], c.Type))
				}
			}
			return b.String()
		}
		waiting := map[string][]int{}
		for i, row := range before {
			if !taken[i] {
				key := identity(row)
				waiting[key] = append(waiting[key], i)
			}
		}
		for i, row := range after {
			matched[i].After = row
			if key := identity(row); matched[i].Before == nil && len(waiting[key]) > 0 {
				first := waiting[key][0]
				matched[i].Before, taken[first], waiting[key] = before[first], true, waiting[key][1:]
			}
		}
	}
	for i, row := range before {
		if !taken[i] {
			matched = append(matched, Pair{Before: row})
		}
	}
	return matched
}

// Number gives any number as a float. It reports false for NULL and for other values.
func Number(value any) (float64, bool) {
	switch v := value.(type) {
	case float64:
		return v, true
	case int64:
		return float64(v), true
	case types.Decimal:
		return v.Float64(), true
	default:
		return 0, false
	}
}

// Difference gives after − before, rounded to the twelfth significant digit of the larger. What lies beyond depends on
// the order of a summation.
func Difference(before, after float64) float64 {
	size := max(math.Abs(before), math.Abs(after))
	unit := math.Pow(10, math.Floor(math.Log10(size))-11)
	if unit == 0 || math.IsInf(unit, 0) {
		return after - before
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(math.Round((after-before)/unit)*unit, 'g', 14, 64), 64)
	if rounded == 0 {
		return 0 // and not -0
	}
	return rounded
}

// Cell is the place of one number in a result.
type Cell struct {
	Column string
	Type   *types.Type
	Key    string // the row's values that do not vary
	Twin   int    // from 1, among the rows that have this key
}

// Name gives the column and the row's key, as in Revenue[Jan].
func (c Cell) Name() string {
	name := c.Column
	if c.Key != "" {
		name += "[" + c.Key + "]"
	}
	if c.Twin > 1 {
		name += fmt.Sprintf(" #%d", c.Twin)
	}
	return name
}

// Cells visits the numbers in a result that vary.
func (m *Model) Cells(rows [][]any) iter.Seq2[Cell, any] {
	return func(yield func(Cell, any) bool) {
		columns, varying, seen := m.Columns(), m.Varying(), map[string]int{}
		for _, row := range rows {
			var values []string
			for i, c := range columns {
				if !varying[i] {
					values = append(values, types.Show(row[i], c.Type))
				}
			}
			key := strings.Join(values, ", ")
			seen[key]++
			for i, c := range columns {
				if varying[i] && c.Type.Numeric() && !yield(Cell{c.Name, c.Type, key, seen[key]}, row[i]) {
					return
				}
			}
		}
	}
}
