package display

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/display/internal/chart"
	"github.com/wherefore-kernel/wherefore/display/internal/table"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/figure"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// waterfall draws the way from the baseline to the result.
func waterfall(w *whatif.Waterfall) (bundle, error) {
	column, _, _ := strings.Cut(w.Cell, "[")
	totals := []any{w.Baseline, w.Result}
	grouped := large(totals) && amounts(column, true, types.Float, totals)
	numbers := table.Table{Columns: table.Of([]types.Field{{Name: "assignment", Type: types.Text}, {Name: w.Cell, Type: types.Float}}), Untyped: true}
	var bars []chart.Bar
	total := func(name string, value float64) {
		bars = append(bars, chart.Bar{Name: name, Label: chart.Number(value, toCents(value)), Value: value})
		numbers.Rows = append(numbers.Rows, []any{name, groupedIf(grouped, value, types.Float)})
	}
	total("Baseline", w.Baseline)
	for _, part := range largest(w.Parts) {
		bars = append(bars, chart.Bar{Name: part.Assignment, Label: signed(part.Change, toCents(part.Change)), Value: part.Change})
		numbers.Rows = append(numbers.Rows, []any{part.Assignment, change(0.0, part.Change, grouped)})
	}
	total("Result", w.Result)
	svg, origin, err := chart.Waterfall(w.Cell, bars)
	if err != nil {
		return nil, err
	}
	numbers.Notes = append([]string{"What assignments do only together is shared equally among them"}, w.Notes...)
	notes := slices.Clone(numbers.Notes)
	if origin != 0 {
		notes = append(notes, "The bars of the baseline and the result start at "+chart.Number(origin, 12))
	}
	return charted(drawing{Subject: w.Cell, Relation: "changes by " + signed(w.Change, toCents(w.Change))}, svg, numbers, notes...)
}

// toCents gives the significant digits of a label: six, or down to hundredths.
func toCents(x float64) int { return int(min(max(6, math.Log10(math.Abs(x))+3), 15)) }

// largest keeps the parts that fit in their order, and adds up the others.
func largest(parts []whatif.Part) (kept []whatif.Part) {
	if len(parts) <= previewRows {
		return parts
	}
	order := make([]int, len(parts))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(math.Abs(parts[b].Change), math.Abs(parts[a].Change)) })
	shown, others := order[:previewRows-1], order[previewRows-1:]
	slices.Sort(shown)
	for _, i := range shown {
		kept = append(kept, parts[i])
	}
	rest := whatif.Part{Assignment: wording.Counted(len(others), "other assignment")}
	for _, i := range others {
		rest.Change = figure.Change(-rest.Change, parts[i].Change)
	}
	return append(kept, rest)
}
