package scenario

// This file reads scenarios from the cells of a sheet.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

var headings = [...]string{"scenario", "variable", "value"}

// Sheet is a table as it was typed.
type Sheet struct {
	Path   string
	Header []string   // nil if it has none
	Rows   [][]string // without spaces around the cells
	// Place names a row as the user sees it.
	Place func(row int) string
	// DecimalMark is that which the user gave, if any. Semicolons says that they part the cells, as where the mark is a comma.
	DecimalMark string
	Semicolons  bool
	Commas      bool // they part the cells of a text file, and so also a number that was typed as 1,05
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

// entries also lists the scenarios, as yet without steps, and the first row of each. A row with no scenario belongs to the one above it.
func (s Sheet) entries(places [3]int) (scenarios []provenance.Named, starts []int, entries []entry) {
	numbers, current := map[string]int{}, -1
	for i, row := range s.Rows {
		if name := row[places[0]]; name != "" {
			if _, known := numbers[provenance.Fold(name)]; !known {
				numbers[provenance.Fold(name)] = len(scenarios)
				scenarios, starts = append(scenarios, provenance.Named{Name: name, Sheet: s.Path}), append(starts, i)
			}
			current = numbers[provenance.Fold(name)]
		}
		if e := (entry{row: i, scenario: current, variable: row[places[1]], value: row[places[2]]}); e.variable != "" || e.value != "" {
			entries = append(entries, e)
		}
	}
	return scenarios, starts, entries
}

var (
	digits   = regexp.MustCompile(`^[-+]?\d+$`)
	fraction = regexp.MustCompile(`^\d+ ?[%x]?$`)
	remarks  = regexp.MustCompile(`(?i)^(column\d+$|note|comment|remark)`)
)

// splitNumbers refuses a value whose fraction or thousands may have fallen into the next column, unless that is one of whole numbers.
func (s Sheet) splitNumbers(value int, fail func(row int, err error)) {
	next := value + 1
	if !s.Commas || next == len(s.Rows[0]) {
		return
	}
	whole := func(row []string) bool { return digits.MatchString(row[next]) && row[next][0] != '0' }
	if s.Header != nil && !remarks.MatchString(s.Header[next]) && !slices.ContainsFunc(s.Rows, func(row []string) bool { return !whole(row) }) {
		return
	}
	for i, row := range s.Rows {
		if digits.MatchString(row[value]) && fraction.MatchString(row[next]) {
			fail(i, fmt.Errorf("%.40s,%.40s could be one number or two cells; put a number with a comma in quotes, or write %.40[1]s.0", row[value], row[next]))
		}
	}
}

// FromSheet gives the scenarios in the order of their first rows.
func FromSheet(ctx context.Context, p *provenance.Provenance, s Sheet) ([]provenance.Named, error) {
	if len(s.Rows) == 0 {
		return nil, errors.New("the sheet has no rows below its header")
	}
	places, err := s.columns()
	if err != nil {
		return nil, err
	}
	scenarios, starts, entries := s.entries(places)
	var faults []error
	failed := 0
	fail := func(row int, err error) {
		if failed++; failed <= mostFaults {
			faults = append(faults, fmt.Errorf("%s: %w", s.Place(row), err))
		}
	}
	s.splitNumbers(places[2], fail)
	var numerals []string
	for i := range entries {
		if f, err := Family(p, strings.TrimSpace(strings.Split(entries[i].variable, "[")[0])); err == nil && f.Kind == provenance.Value {
			numerals = append(numerals, entries[i].value)
		}
	}
	style := styleOf(numerals, s.DecimalMark, s.Semicolons)
	// A run with no variables stands for any of its family.
	type run struct {
		scenario     int
		family       *provenance.Family
		first, count int64
	}
	earlier, used := map[run]entry{}, map[int]bool{}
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
		same, kin := run{e.scenario, e.family, e.first, e.count}, run{scenario: e.scenario, family: e.family}
		if before, twice := earlier[same]; twice {
			fail(e.row, fmt.Errorf("%s is set for %q in %s too; keep one of them", e.variable, scenarios[e.scenario].Name, s.Place(before.row)))
		} else if before, some := earlier[kin]; some && e.count > 1 {
			fail(e.row, fmt.Errorf("%s would undo %s in %s; put the whole family first", e.variable, before.variable, s.Place(before.row)))
		}
		earlier[same], earlier[kin], scenarios[e.scenario].Steps = e, e, append(scenarios[e.scenario].Steps, step)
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
	// An accent may be part of its letter in the sheet and apart from it in the data, or the other way round.
	for _, name := range slices.Compact([]string{e.variable, norm.NFC.String(e.variable), norm.NFD.String(e.variable)}) {
		if e.family, e.first, e.count, err = Named(ctx, p, name); err == nil {
			break
		}
	}
	if err != nil {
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
