package explore

// This file sets the results of named scenarios beside the baseline.

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/figure"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// Comparison is the baseline and some scenarios, row by row.
type Comparison struct {
	Provenance *provenance.Provenance
	Scenarios  []provenance.Named
	// Rows has the baseline's rows, and then those that scenarios add.
	Rows []Versions
	// Unsure says that some rows could not be told apart, and so count as removed and added.
	Unsure bool
}

// Compared hides a comparison's fields from the public type that is defined from it.
type Compared struct{ comparison *Comparison }

// Hide wraps a comparison.
func Hide(c *Comparison) *Compared { return &Compared{c} }

// Comparison refuses what Hide did not make.
func (c *Compared) Comparison() (*Comparison, error) {
	if c == nil || c.comparison == nil {
		return nil, errors.New("the comparison is nil; get one from Compare, and check its error")
	}
	return c.comparison, nil
}

// Versions is a row in the baseline, and then in each scenario. It is nil where it does not exist.
type Versions [][]any

// Any gives the first version that exists.
func (v Versions) Any() []any {
	return v[slices.IndexFunc(v, func(row []any) bool { return row != nil })]
}

// Fate says what a scenario does to the row's existence, if anything.
func (v Versions) Fate(scenario int) string {
	return map[[2]bool]string{{false, true}: "added", {true, false}: "removed", {false, false}: "absent"}[[2]bool{v[0] != nil, v[1+scenario] != nil}]
}

// Value gives nil where the row does not exist.
func (v Versions) Value(version, column int) any {
	if v[version] == nil {
		return nil
	}
	return v[version][column]
}

// mostCompared bounds the values of a comparison, which are all held in Go.
const mostCompared = 10_000_000

// Compare evaluates scenarios, and pairs their rows as an outcome's are paired with the baseline's.
func Compare(ctx context.Context, p *provenance.Provenance, scenarios []provenance.Named) (*Comparison, error) {
	rows := func(steps []provenance.Step) ([][]any, error) {
		o, err := p.Eval(ctx, provenance.Settings(steps))
		if err != nil {
			return nil, err
		}
		defer o.Release()
		return o.Rows(ctx)
	}
	baseline, err := rows(nil)
	if err != nil {
		return nil, err
	}
	c, m := &Comparison{Provenance: p, Scenarios: scenarios}, p.Model()
	tooLarge := func(rows int) error {
		if rows*(1+len(scenarios))*len(m.Finish.Columns()) <= mostCompared {
			return nil
		}
		return fmt.Errorf("%s under %s are more than %s values; compare fewer scenarios, or provision a query that groups the rows",
			wording.Counted(rows, "row"), wording.Counted(len(scenarios), "scenario"), wording.Grouped(mostCompared))
	}
	if err := tooLarge(len(baseline)); err != nil {
		return nil, err
	}
	// Match hands back the very rows that it is given, so the address of its first value tells a row from its equals.
	identity, places, keys := m.Identity(), map[*any]int{}, map[string]int{}
	for i, row := range baseline {
		c.Rows = append(c.Rows, append(Versions{row}, make(Versions, len(scenarios))...))
		places[&row[0]], keys[identity(row, false)] = i, 2
	}
	added := make([][][]any, len(scenarios))
	for s, n := range scenarios {
		after, err := rows(n.Steps)
		if err != nil {
			return nil, fmt.Errorf("the scenario %q: %w", n.Name, err)
		}
		own := map[string]int{}
		for _, pair := range m.Match(baseline, after) {
			if c.Unsure = c.Unsure || pair.Unsure; pair.Before != nil {
				c.Rows[places[&pair.Before[0]]][1+s] = pair.After
				continue
			}
			key := identity(pair.After, false)
			own[key]++
			added[s], keys[key] = append(added[s], pair.After), max(keys[key], own[key])
		}
	}
	// Rows that several scenarios add are one row if no result has another with their key, or else if they are wholly the same.
	alike := map[string][]int{}
	for s, rows := range added {
		taken := map[string]int{}
		for _, row := range rows {
			key := identity(row, false)
			if keys[key] > 1 {
				key += identity(row, true)
			}
			if taken[key] == len(alike[key]) {
				alike[key], c.Rows = append(alike[key], len(c.Rows)), append(c.Rows, make(Versions, 1+len(scenarios)))
			}
			c.Rows[alike[key][taken[key]]][1+s] = row
			taken[key]++
		}
		if err := tooLarge(len(c.Rows)); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// Role is what a column of a comparison holds.
type Role int

// The roles.
const (
	Key Role = iota
	Baseline
	Value
	Change
	Percent
	Fate
)

// Column is a column of a comparison.
type Column struct {
	types.Field
	Role             Role
	Source, Scenario int // the positions of the result's column and of the scenario, where the role has them
}

// Columns lists the columns that do not vary, and then each other one under all scenarios. Last come the fates of the rows: under each
// scenario, or only under those in which some row has one.
func (c *Comparison) Columns(everyFate bool) (all []Column) {
	fields, varying := c.Provenance.Model().Columns(), c.Provenance.Model().Varying()
	taken := map[string]bool{}
	add := func(name string, t *types.Type, role Role, source, scenario int) {
		unique := name
		for n := 2; taken[provenance.Fold(unique)]; n++ {
			unique = fmt.Sprint(name, " ", n)
		}
		taken[provenance.Fold(unique)], all = true, append(all, Column{types.Field{Name: unique, Type: t}, role, source, scenario})
	}
	for i, f := range fields {
		if !varying[i] {
			add(f.Name, f.Type, Key, i, 0)
		}
	}
	for i, f := range fields {
		if !varying[i] {
			continue
		}
		add(f.Name+" ("+c.BaselineName()+")", f.Type, Baseline, i, 0)
		for s, n := range c.Scenarios {
			if add(f.Name+" ("+n.Name+")", f.Type, Value, i, s); f.Type.Numeric() {
				add(f.Name+" change ("+n.Name+")", changeType(f.Type), Change, i, s)
				add(f.Name+" % ("+n.Name+")", types.Float, Percent, i, s)
			}
		}
	}
	for s, n := range c.Scenarios {
		if everyFate || slices.ContainsFunc(c.Rows, func(v Versions) bool { return v.Fate(s) != "" }) {
			add("row ("+n.Name+")", types.Text, Fate, 0, s)
		}
	}
	return all
}

// BaselineName makes way for a scenario that the user calls the baseline.
func (c *Comparison) BaselineName() string {
	if slices.ContainsFunc(c.Scenarios, func(n provenance.Named) bool { return provenance.Fold(n.Name) == "baseline" }) {
		return "at defaults"
	}
	return "baseline"
}

func changeType(t *types.Type) *types.Type {
	if t.Kind == types.KindDecimal {
		return types.DecimalOf(types.MaxPrecision, t.Scale)
	}
	return map[types.Kind]*types.Type{types.KindInt: types.Int, types.KindFloat: types.Float}[t.Kind]
}

// Of gives the column's value in a row. A change is NULL unless both sides have a finite number, and a percentage also if the
// baseline is 0 and the change is not. It reports false for a change that its type cannot hold.
func (c Column) Of(v Versions) (value any, fits bool) {
	switch c.Role {
	case Key:
		return v.Any()[c.Source], true
	case Baseline:
		return v.Value(0, c.Source), true
	case Value:
		return v.Value(1+c.Scenario, c.Source), true
	case Fate:
		if fate := v.Fate(c.Scenario); fate != "" {
			return fate, true
		}
		return nil, true
	case Change, Percent:
	}
	before, after := v.Value(0, c.Source), v.Value(1+c.Scenario, c.Source)
	from, to := figure.Exact(before), figure.Exact(after)
	if from == nil || to == nil {
		return nil, true
	}
	exact := to.Sub(to, from)
	change, _ := exact.Float64()
	if x, isFloat := before.(float64); isFloat {
		change = figure.Change(x, after.(float64))
	}
	switch {
	case c.Role == Percent:
		baseline, _ := provenance.Number(before)
		if percent, ok := figure.Percent(baseline, change); ok {
			return percent, true
		}
		return nil, true
	case c.Type.Kind == types.KindFloat:
		return change, !math.IsInf(change, 0)
	case c.Type.Kind == types.KindInt:
		return exact.Num().Int64(), exact.Num().IsInt64()
	default:
		units := exact.Mul(exact, tenTo(c.Type.Scale)).Num()
		return types.NewDecimal(units, c.Type.Scale), units.CmpAbs(tenTo(types.MaxPrecision).Num()) < 0
	}
}

func tenTo(power int) *big.Rat {
	r, _ := new(big.Rat).SetString(fmt.Sprint("1e", power))
	return r
}

// Table gives some columns of all the rows.
func (c *Comparison) Table(columns []Column) (*source.Rows, error) {
	t := &source.Rows{Columns: lists.Map(columns, func(c Column) types.Field { return c.Field })}
	for _, versions := range c.Rows {
		row := make([]any, len(columns))
		for i, column := range columns {
			var fits bool
			if row[i], fits = column.Of(versions); !fits {
				return nil, fmt.Errorf("%q overflows its type, which is %s", column.Name, column.Type.Brief())
			}
		}
		t.Values = append(t.Values, row)
	}
	return t, nil
}
