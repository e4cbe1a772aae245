package scenario

// This file reads scenarios from the cells of a sheet.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

var headings = [...]string{"scenario", "variable", "value"}

// Sheet is a table as it was typed.
type Sheet struct {
	Path   string
	Header []string // nil if it has none
	Rows   [][]string
	// Place names a row as the user sees it.
	Place func(row int) string
	// DecimalMark is that which the user gave, if any. Semicolons says that they part the cells, as where the mark is a comma.
	DecimalMark string
	Semicolons  bool
}

// MostRows is the most rows in a sheet.
const MostRows = 100_000

// columns finds the place of each heading. Other columns, such as notes, are passed over.
func (s Sheet) columns() (places [3]int, err error) {
	if s.Header == nil && len(s.Rows[0]) >= len(headings) {
		return [3]int{0, 1, 2}, nil
	}
	names := lists.Map(s.Header, func(name string) string { return strings.TrimSuffix(strings.Trim(provenance.Fold(name), ":* "), "s") })
	for i, heading := range headings {
		if places[i] = slices.Index(names, heading); places[i] < 0 {
			return places, fmt.Errorf("no column is headed %q; the sheet needs scenario, variable and value, and has %.200s", heading,
				cmp.Or(strings.Join(s.Header, ", "), "fewer columns"))
		}
	}
	return places, nil
}

// entry is a row with an assignment.
type entry struct {
	row, scenario   int
	variable, value string
	family          *provenance.Family
	first, count    int64
}

// FromSheet gives the scenarios in the order of their first rows. A row with no scenario belongs to the one above it.
func FromSheet(ctx context.Context, p *provenance.Provenance, s Sheet) ([]provenance.Named, error) {
	if len(s.Rows) == 0 {
		return nil, errors.New("the sheet has no rows below its header")
	}
	places, err := s.columns()
	if err != nil {
		return nil, err
	}
	var scenarios []provenance.Named
	var entries []entry
	var starts []int // the first row of each scenario
	var faults []error
	failed := 0
	fail := func(row int, err error) {
		if failed++; failed <= mostFaults {
			faults = append(faults, fmt.Errorf("%s: %w", s.Place(row), err))
		}
	}
	numbers, current := map[string]int{}, -1
	for i, row := range s.Rows {
		name, e := strings.TrimSpace(row[places[0]]), entry{row: i, variable: strings.TrimSpace(row[places[1]]), value: strings.TrimSpace(row[places[2]])}
		if name != "" {
			if _, known := numbers[provenance.Fold(name)]; !known {
				numbers[provenance.Fold(name)] = len(scenarios)
				scenarios, starts = append(scenarios, provenance.Named{Name: name, Sheet: s.Path}), append(starts, i)
			}
			current = numbers[provenance.Fold(name)]
		}
		if e.scenario = current; e.variable != "" || e.value != "" {
			entries = append(entries, e)
		}
	}
	var numerals []string
	for i := range entries {
		if f, err := Family(p, strings.TrimSpace(strings.Split(entries[i].variable, "[")[0])); err == nil && f.Kind == provenance.Value {
			numerals = append(numerals, entries[i].value)
		}
	}
	style := styleOf(numerals, s.DecimalMark, s.Semicolons)
	earlier, used := map[[3]int64]entry{}, map[int]bool{}
	for _, e := range entries {
		used[e.scenario] = true
		step, err := e.step(ctx, p, style)
		if ctx.Err() != nil || failed > mostFaults {
			break
		}
		if err != nil {
			fail(e.row, err)
			continue
		}
		key := [3]int64{int64(e.scenario), e.first, e.count}
		if before, twice := earlier[key]; twice && e.count > 0 {
			fail(e.row, fmt.Errorf("%s is set for %q in %s too; keep one of them", e.variable, scenarios[e.scenario].Name, s.Place(before.row)))
		}
		earlier[key], scenarios[e.scenario].Steps = e, append(scenarios[e.scenario].Steps, step)
	}
	for i, n := range scenarios {
		if !used[i] && failed == 0 {
			fail(starts[i], fmt.Errorf("the scenario %.60q sets no variable", n.Name))
		}
	}
	if failed > mostFaults {
		faults = append(faults, errors.New("and there are more mistakes below"))
	}
	return scenarios, cmp.Or(ctx.Err(), errors.Join(faults...))
}

// mostFaults is the most mistakes that one error lists.
const mostFaults = 5

func (e *entry) step(ctx context.Context, p *provenance.Provenance, style style) (step provenance.Step, err error) {
	switch {
	case e.scenario < 0:
		return step, errors.New("the scenario has no name")
	case e.variable == "":
		return step, fmt.Errorf("the value %.60q has no variable", e.value)
	case e.value == "":
		return step, fmt.Errorf("%.100s has no value", e.variable)
	}
	if e.family, e.first, e.count, err = Named(ctx, p, e.variable); err != nil {
		return step, err
	}
	value, err := style.value(e.value, e.family)
	if err != nil {
		return step, err
	}
	r := resolver{p: p, family: e.family}
	err = r.set(ctx, e.first, e.count, value)
	return provenance.Step{Caption: e.variable + " = " + Spell(value, ""), Settings: r.settings}, err
}
