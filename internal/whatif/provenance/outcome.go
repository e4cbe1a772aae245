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
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/figure"
	"github.com/wherefore-kernel/wherefore/internal/whatif/flat"
)

// Outcome is the values of the polynomials under a scenario. The finish runs when its rows are asked for.
type Outcome struct {
	provenance *Provenance
	result     flat.Result  // if the provenance is compiled
	kept       *source.Kept // if not
	// fromRows, if it is set, stands for the outcome. It is of a provenance that has the query's rows.
	fromRows *Outcome
}

// Source returns the outcome whose polynomials and finish give the rows.
func (o *Outcome) Source() *Outcome { return cmp.Or(o.fromRows, o) }

// OutcomeKind is the kind of the operator by which a query reads an outcome.
const OutcomeKind = "Outcome"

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
	if kept := o.Source().kept; kept != nil {
		kept.Release()
	}
}

// Plan gives the query's result as a plan.
func (o *Outcome) Plan() (plan.Node, error) { return o.PlanOf(o.Source().provenance.model.Finish) }

// PlanOf is Plan with a copy of the source's finish.
func (o *Outcome) PlanOf(finish plan.Node) (plan.Node, error) {
	o = o.Source()
	if o.kept != nil {
		return finishPlan(finish, o.kept)
	}
	values, err := o.provenance.numbered(o.provenance.compiled.values(o.result))
	if err != nil {
		return nil, err
	}
	return finishPlan(finish, values)
}

// numbered gives a table of some values with their positions. A few stand in the plan, and more go to the engine in vectors.
func (p *Provenance) numbered(values []float64) (source.Source, error) {
	if len(values) <= backend.BatchRows {
		rows := &source.Rows{Columns: pairs}
		for i, value := range values {
			rows.Values = append(rows.Values, []any{int64(i), value})
		}
		return rows, nil
	}
	return p.session.Backend().Hold(context.Background(), pairs, len(values), func() func(backend.Batch) { // it only waits for a reader
		next := 0
		return func(batch backend.Batch) {
			for i := range batch.Rows {
				batch.Columns[0].Ints[i], batch.Columns[1].Floats[i] = int64(next+i), values[next+i]
			}
			next += batch.Rows
		}
	})
}

// Columns lists the result's columns.
func (m *Model) Columns() []types.Field {
	var fields []types.Field
	for _, c := range m.Finish.Columns() {
		fields = append(fields, types.Field{Name: c.Name, Type: c.Type})
	}
	return fields
}

// Rows gives the query's result, in its own order and then the canonical one. Its figures are clean.
func (o *Outcome) Rows(ctx context.Context) ([][]any, error) { return o.rows(ctx, Clean) }

func (o *Outcome) rows(ctx context.Context, digits Digits) ([][]any, error) {
	if err := cmp.Or(o.Check(), ctx.Err()); err != nil {
		return nil, err
	}
	o = o.Source()
	p := o.provenance
	f := p.finishing(digits)
	if p.FinishesInGo() {
		if rows, ok := p.compiled.finish.rows(digits, o.result); ok {
			return f.Clean(rows), nil
		}
	}
	root, err := o.PlanOf(f.Node)
	if err != nil {
		return nil, err
	}
	// A limit that cuts nothing gives the canonical order even where the rows have an order of their source.
	rows, err := p.session.Collect(ctx, compose.Limit(root, math.MaxInt32, 0))
	return f.Clean(rows), err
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
type Pair struct {
	Before, After []any
	// Unsure is set for a lone row whose other side may be any of several rows.
	Unsure bool
}

// Pairs matches the outcome's rows to those of the baseline. They come in the outcome's order, and then those that are
// gone.
func (o *Outcome) Pairs(ctx context.Context) ([]Pair, error) {
	after, err := o.Rows(ctx)
	if err != nil {
		return nil, err
	}
	before, err := o.Source().provenance.baseline.Rows(ctx)
	if err != nil {
		return nil, err
	}
	return o.provenance.model.Match(before, after), nil
}

// Identity writes the values of a row that vary, or those that do not, so that rows can be compared by them.
func (m *Model) Identity() func(row []any, ofVarying bool) string {
	columns, varying := m.Columns(), m.Varying()
	return func(row []any, ofVarying bool) string {
		var b strings.Builder
		for i, c := range columns {
			switch {
			case varying[i] != ofVarying:
			case ofVarying: // up to the digits that the order of a summation decides
				fmt.Fprintf(&b, "%t%q", row[i] == nil, figure.Show(row[i], c.Type))
			default:
				fmt.Fprintf(&b, "%q", Spell(row[i], c.Type))
			}
		}
		return b.String()
	}
}

// Match pairs the rows of two results that agree on the columns that do not vary. Where several do, nothing says which
// became which, so only those that are wholly the same pair.
func (m *Model) Match(before, after [][]any) []Pair {
	identity := m.Identity()
	// kin lists, for each key, the places of its rows before and after.
	kin := map[string][2][]int{}
	for side, rows := range [][][]any{before, after} {
		for i, row := range rows {
			key := identity(row, false)
			places := kin[key]
			places[side] = append(places[side], i)
			kin[key] = places
		}
	}
	matched, gone := make([]Pair, len(after)), make([]Pair, len(before))
	for _, places := range kin {
		were, are := places[0], places[1]
		if len(were) == 1 && len(are) == 1 {
			matched[are[0]] = Pair{Before: before[were[0]], After: after[are[0]]}
			continue
		}
		waiting, unpaired := map[string][]int{}, len(were)
		for _, i := range were {
			values := identity(before[i], true)
			waiting[values] = append(waiting[values], i)
		}
		for _, i := range are {
			matched[i].After = after[i]
			if values := identity(after[i], true); len(waiting[values]) > 0 {
				matched[i].Before, waiting[values] = before[waiting[values][0]], waiting[values][1:]
				unpaired--
			}
		}
		unsure := unpaired > 0 && len(are) > len(were)-unpaired // rows are left on both sides
		for _, i := range are {
			matched[i].Unsure = unsure && matched[i].Before == nil
		}
		for _, left := range waiting {
			for _, i := range left {
				gone[i] = Pair{Before: before[i], Unsure: unsure}
			}
		}
	}
	return append(matched, slices.DeleteFunc(gone, func(p Pair) bool { return p.Before == nil })...)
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
				switch {
				case varying[i]:
				case c.Type.Kind == types.KindText:
					values = append(values, Spell(row[i], c.Type))
				default:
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
