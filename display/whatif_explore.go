package display

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/govalue"
	"github.com/wherefore-kernel/wherefore/internal/lazy"
	"github.com/wherefore-kernel/wherefore/internal/provenance"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// shownLines is the most cells that a sweep shows.
const shownLines = 8

// line is one cell of a result at each shown point of a sweep.
type line struct {
	field types.Field
	cells []any
}

// series shows a row for each point of a sweep, and a column for each cell that moves.
func series(ctx context.Context, s *whatif.Series) (bundle, error) {
	all := (*provenance.Outcomes)(s.Outcomes).All()
	if len(all) == 0 || len(all) != len(s.Values) {
		return nil, errors.New("the series needs an outcome for each value; get one from Sweep")
	}
	points := min(len(all), previewRows+1)
	t := lazy.Table{Columns: []types.Field{{Name: s.Variable, Type: types.Float}}}
	var lines []*line
	named := map[string]*line{}
	for point := range points {
		i := point * (len(all) - 1) / max(1, points-1)
		t.Rows = append(t.Rows, []any{s.Values[i]})
		rows, err := all[i].Rows(ctx)
		if err != nil {
			return nil, err
		}
		for field, value := range all[i].Provenance().Model().Cells(rows) {
			if named[field.Name] == nil {
				named[field.Name] = &line{field, slices.Repeat([]any{absent}, points)}
				lines = append(lines, named[field.Name])
			}
			named[field.Name].cells[point] = value
		}
	}
	lines = slices.DeleteFunc(lines, func(l *line) bool {
		return !slices.ContainsFunc(l.cells, func(v any) bool { return cell(v, l.field.Type) != cell(l.cells[0], l.field.Type) })
	})
	footer := plural(int64(len(all)), "point")
	if points < len(all) {
		footer += fmt.Sprintf(", %d shown", points)
	}
	if footer += "; " + plural(int64(len(lines)), "cell") + " moved"; len(lines) > shownLines {
		lines, footer = lines[:shownLines], footer+fmt.Sprintf(", the first %d shown", shownLines)
	}
	for _, l := range lines {
		t.Columns = append(t.Columns, l.field)
		for point, value := range l.cells {
			t.Rows[point] = append(t.Rows[point], value)
		}
	}
	return table(t, footer), nil
}

// barWidth is the length of the longest bar, in characters.
const barWidth = 20

// ranking shows the largest effects, each with a bar for its size.
func ranking(r *whatif.Ranking) bundle {
	effects, largest := r.Effects[:min(len(r.Effects), previewRows)], 0.0
	for _, e := range effects {
		if size := math.Abs(e.Change); size > largest && !math.IsInf(size, 0) {
			largest = size
		}
	}
	t := lazy.Table{Columns: []types.Field{
		{Name: "variable", Type: types.Text}, {Name: "set to", Type: types.Text},
		{Name: r.Cell, Type: types.Float}, {Name: "change", Type: types.Float}, {Name: "size", Type: types.Text},
	}}
	for _, e := range effects {
		var result any = e.Result
		if math.IsNaN(e.Result) {
			result = absent
		}
		var bar typeset
		if share := math.Abs(provenance.Difference(r.Baseline, e.Result)) / largest; share > 0 && share < 2 {
			bar.text = strings.Repeat("█", max(1, int(math.Round(share*barWidth))))
			bar.html = fmt.Sprintf(`<div style="width:%.0fpx;height:10px;background:%s"></div>`, max(1, share*120), accent)
		}
		value, valueType, _ := govalue.Of(e.Value)
		t.Rows = append(t.Rows, []any{e.Variable, types.Show(value, valueType), result, change(r.Baseline, e.Result), bar})
	}
	footer := fmt.Sprintf("Baseline %s; %s", types.Show(r.Baseline, types.Float), provenance.Counted(int64(len(r.Effects)), "variable"))
	if len(effects) < len(r.Effects) {
		footer += fmt.Sprintf(", the first %d shown", len(effects))
	}
	return table(t, footer)
}
