package display

import (
	"fmt"
	"math"
	"strings"

	"github.com/wherefore-kernel/wherefore/display/internal/chart"
	"github.com/wherefore-kernel/wherefore/display/internal/table"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/frame/govalue"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/figure"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// ranking draws a bar for each of the largest effects.
func ranking(r *whatif.Ranking) (bundle, error) {
	effects := r.Effects[:min(len(r.Effects), previewRows)]
	numbers := table.Table{Columns: table.Of([]types.Field{
		{Name: "variable", Type: types.Text}, {Name: "set to", Type: types.Text},
		{Name: r.Cell, Type: types.Float}, {Name: "change", Type: types.Float},
	})}
	results := append(lists.Map(effects, func(e whatif.Effect) any { return e.Result }), r.Baseline)
	column, _, _ := strings.Cut(r.Cell, "[")
	grouped := large(results) && amounts(column, true, types.Float, results)
	var bars []chart.Bar
	for _, e := range effects {
		value, valueType, _ := govalue.Of(e.Value)
		setting := types.Show(value, valueType)
		bar := chart.Bar{Name: e.Variable + " = " + setting, Value: figure.Change(r.Baseline, e.Result)}
		result := groupedIf(grouped, e.Result, types.Float)
		if bar.Label = signed(bar.Value, 6); math.IsNaN(e.Result) {
			result, bar.Label = table.Absent, "no value"
		}
		bars, numbers.Rows = append(bars, bar), append(numbers.Rows, []any{e.Variable, setting, result, change(r.Baseline, e.Result, grouped)})
	}
	baseline, note := figure.Show(r.Baseline, types.Float), "; "+wording.Counted(len(r.Effects), "variable")
	if len(effects) < len(r.Effects) {
		note += fmt.Sprintf(", the first %d shown", len(effects))
	}
	if numbers.Notes = []string{"Baseline " + baseline + note}; len(bars) == 0 {
		return tabled(numbers)
	}
	svg, err := chart.Bars("Change in "+r.Cell, "Variable", bars)
	if err != nil {
		return nil, err
	}
	if grouped {
		baseline = chart.Grouped(baseline)
	}
	return charted(drawing{Subject: r.Cell, Relation: "as each variable moves alone"}, svg, numbers, "Baseline "+baseline+note)
}
