// Package explore asks questions that take many scenarios: sweeps, sensitivity, solving, comparisons and splits. Read
// cell.go first, and then the file of one of those.
package explore

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/figure"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
	"github.com/wherefore-kernel/wherefore/internal/whatif/scenario"
	"github.com/wherefore-kernel/wherefore/internal/wording"
	"github.com/wherefore-kernel/wherefore/internal/wording/nearest"
)

// Cell reads one value from outcomes.
type Cell struct {
	Name   string
	p      *provenance.Provenance
	column int
	// The row is the one with these values in these columns.
	key        []any
	keyColumns []int
	// sources are the rows of the provenance that give the cell's row in the baseline, where each row can be finished alone.
	sources []int32
	digits  provenance.Digits
}

// NewCell finds a numeric column and checks a key.
func NewCell(ctx context.Context, p *provenance.Provenance, column string, key []any) (*Cell, error) {
	if err := p.Check(); err != nil {
		return nil, err
	}
	columns, varying := p.Model().Columns(), p.Model().Varying()
	c := &Cell{p: p, column: slices.IndexFunc(columns, func(f types.Field) bool { return strings.EqualFold(f.Name, column) })}
	if c.column < 0 {
		return nil, fmt.Errorf("no column %q%s", column, nearest.Hint(column, plan.Paths("", columns)[:len(columns)]))
	}
	if t := columns[c.column].Type; !t.Numeric() {
		return nil, fmt.Errorf("%q is %s, where a number is needed", column, t.Brief())
	}
	var texts []string
	for i, f := range columns {
		if varying[i] || i == c.column || f.Type.Nested() {
			continue
		}
		if c.keyColumns = append(c.keyColumns, i); len(c.key) < len(key) {
			value, err := provenance.Convert(key[len(c.key)], f.Type)
			if err != nil {
				return nil, fmt.Errorf("for %s: %w", f.Name, err)
			}
			c.key, texts = append(c.key, value), append(texts, provenance.Spell(value, f.Type))
		}
	}
	if len(c.key) < len(key) {
		return nil, fmt.Errorf("the key has %s; %s", wording.Counted(len(key), "value"), c.advice())
	}
	if c.Name = columns[c.column].Name; len(key) > 0 {
		c.Name += "[" + strings.Join(texts, ", ") + "]"
	}
	c.sources = p.Sources(c.picks)
	return c, ctx.Err()
}

func (c *Cell) advice() string {
	if len(c.keyColumns) == 0 {
		return "no column of the result stays the same to tell rows apart"
	}
	names := lists.Map(c.keyColumns, func(i int) string { return c.p.Model().Columns()[i].Name })
	return "CellOf takes the row's " + strings.Join(names, ", ")
}

func (c *Cell) picks(row []any) bool {
	for i, value := range c.key {
		if own := row[c.keyColumns[i]]; types.Compare(own, value) != 0 && types.Compare(figure.Within(own), value) != 0 {
			return false
		}
	}
	return true
}

var errAmbiguous = errors.New("in more than one row")

// read gives NaN for a cell that is NULL or whose row is not there.
func (c *Cell) read(ctx context.Context, o *provenance.Outcome) (float64, error) {
	rows, err := o.RowsNear(ctx, c.sources, c.digits)
	if err != nil {
		return 0, err
	}
	value, found := math.NaN(), false
	for _, row := range rows {
		if !c.picks(row) {
			continue
		}
		if found {
			return 0, fmt.Errorf("%s is %w; %s", c.Name, errAmbiguous, c.advice())
		}
		found = true
		if number, ok := provenance.Number(row[c.column]); ok {
			value = number
		}
	}
	return value, nil
}

type evaluator func(context.Context, []provenance.Setting) (*provenance.Outcome, error)

// under reads the cell under a scenario.
func (c *Cell) under(ctx context.Context, eval evaluator, settings []provenance.Setting) (float64, error) {
	o, err := eval(ctx, settings)
	if err != nil {
		return 0, err
	}
	defer o.Release()
	return c.read(ctx, o)
}

// Axis is a run of value variables that move together, while others stay as given.
type Axis struct {
	p            *provenance.Provenance
	given        []provenance.Setting
	first, count int64
	start        float64 // the value of the first of them before it moves
}

// NewAxis finds the variables that a name stands for.
func NewAxis(ctx context.Context, p *provenance.Provenance, variable string, given []provenance.Setting) (*Axis, error) {
	f, first, count, err := scenario.Named(ctx, p, variable)
	if err != nil {
		return nil, err
	}
	if f.Kind != provenance.Value {
		return nil, fmt.Errorf("%s is a %s variable, and has no range; compare its values with EvalMany or Sensitivity", f.Name, f.Kind)
	}
	start := provenance.ValueOf(provenance.Variable{Factor: first, Default: f.Default}, given)
	return &Axis{p: p, given: given, first: first, count: count, start: start}, nil
}

func (a *Axis) at(x float64) []provenance.Setting {
	return append(slices.Clip(a.given), provenance.Setting{First: a.first, Count: a.count, Value: x})
}

// Eval evaluates one point.
func (a *Axis) Eval(ctx context.Context, x float64) (*provenance.Outcome, error) {
	return a.p.Eval(ctx, a.at(x))
}

// Points spaces values evenly. They are worked out in decimal, so that a step on a filter's boundary is the number that the
// user would type: 0.3, and not 0.30000000000000004.
func Points(from, to float64, n int) []float64 {
	decimal := func(x float64) *big.Rat {
		r, _ := new(big.Rat).SetString(strconv.FormatFloat(x, 'g', -1, 64))
		return r
	}
	start := decimal(from)
	span := new(big.Rat).Sub(decimal(to), start)
	points := make([]float64, n)
	for i := range points {
		x := new(big.Rat).Mul(span, big.NewRat(int64(i), int64(n-1)))
		points[i], _ = x.Add(x, start).Float64()
	}
	return points
}
