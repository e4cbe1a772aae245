package display

import (
	"context"
	"errors"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/display/internal/chart"
	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/display/internal/table"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// drawing is a chart, with its numbers in a fold.
type drawing struct {
	Subject, Relation string
	Image             template.URL
	Notes, Numbers    markup.HTML
}

var figureHTML = markup.Template[drawing](`
	<div style="@heading"><b>{{.Subject}}</b> {{.Relation}}</div>
	<img alt="Chart: {{.Subject}} {{.Relation}}" src="{{.Image}}" style="display:block;max-width:100%;margin:0"/>
	{{.Notes}}
	<details style="margin-top:4px"><summary style="@fold;@muted;font-size:12px">The numbers</summary>{{.Numbers}}</details>`)

// charted shows a chart, whose plain text is the table of its numbers.
func charted(f drawing, svg []byte, numbers table.Table, notes ...string) (bundle, error) {
	f.Subject, f.Relation = markup.Clip(f.Subject, 100), markup.Clip(f.Relation, 140)
	f.Image, f.Notes = markup.Image(svgType, svg), markup.Notes(markup.Few(notes, 0))
	return markup.Fit(func(room markup.Room) (bundle, error) {
		f.Numbers = numbers.HTML(room)
		return bundle{markup.Plain: numbers.Text(room), markup.Rich: markup.Page(figureHTML(f))}, nil
	})
}

// plotted gives a value as a chart takes it. It has the digits that a table shows, so that it is the same on every run.
func plotted(value any) float64 {
	number, ok := provenance.Number(value)
	if !ok {
		return math.NaN()
	}
	number, _ = strconv.ParseFloat(types.Show(number, types.Float), 64)
	return number
}

// course is one cell of a result at each shown point of a sweep.
type course struct {
	provenance.Cell
	values []any
	// shared is set if several rows have the cell's key, so that nothing says which of them became which.
	shared bool
}

// series draws a line for each cell that moves.
func series(ctx context.Context, s *whatif.Series) (bundle, error) {
	all := (*provenance.Outcomes)(s.Outcomes).All()
	if len(all) == 0 || len(all) != len(s.Values) {
		return nil, errors.New("the series needs an outcome for each value; get one from Sweep")
	}
	most := previewRows + 1 // where each point takes a query
	if all[0].Provenance().FinishesInGo() {
		most = 201
	}
	xs := spread(s.Values, most)
	courses, err := coursesOf(ctx, spread(all, most))
	if err != nil {
		return nil, err
	}
	moved := slices.DeleteFunc(slices.Clone(courses), func(c *course) bool {
		return !slices.ContainsFunc(c.values, func(v any) bool {
			if v == table.Absent || c.values[0] == table.Absent {
				return v != c.values[0]
			}
			return differs(c.values[0], v, c.Type)
		})
	})
	cells := wording.Counted(len(moved), "cell") + " moved"
	if len(moved) > chart.MostLines {
		cells += fmt.Sprintf(", the first %d shown", chart.MostLines)
	}
	if slices.ContainsFunc(courses, func(c *course) bool { return c.shared }) {
		cells += "; rows that differ only in what varies are numbered anew at each point and not joined, so select a key to follow one"
	}
	if len(moved) > 0 {
		courses = moved
	}
	courses = courses[:min(len(courses), chart.MostLines)]
	note := func(shown int) string {
		if shown < len(all) {
			return fmt.Sprintf("%s, %d shown; %s", wording.Counted(len(all), "point"), shown, cells)
		}
		return wording.Counted(shown, "point") + "; " + cells
	}
	numbers := sweepTable(s.Variable, xs, courses)
	numbers.Notes = []string{note(len(numbers.Rows))}
	subject, lines := linesOf(courses)
	drawable := slices.ContainsFunc(lines, func(l chart.Line) bool { return slices.ContainsFunc(l.Values, chart.Drawable) })
	if !drawable || !chart.Drawable(xs[0]) || !chart.Drawable(xs[len(xs)-1]) {
		return tabled(numbers)
	}
	svg, err := chart.Lines(s.Variable, xs, isKey(s.Variable), lines)
	if err != nil {
		return nil, err
	}
	notes := []string{note(len(xs))}
	if slices.ContainsFunc(lines, func(l chart.Line) bool { return slices.ContainsFunc(l.Values, math.IsNaN) }) {
		notes[0] += "; a line breaks off where its row is absent or its value NULL"
	}
	return charted(drawing{Subject: subject, Relation: "as " + s.Variable + " moves"}, svg, numbers, notes...)
}

// spread picks at most n evenly spaced members, the first and the last among them.
func spread[T any](all []T, n int) []T {
	picked := make([]T, min(n, len(all)))
	for i := range picked {
		picked[i] = all[i*(len(all)-1)/max(1, len(picked)-1)]
	}
	return picked
}

func coursesOf(ctx context.Context, points []*provenance.Outcome) ([]*course, error) {
	defer progress.Step(ctx, "Fetching the points of the sweep")()
	var courses []*course
	named := map[string]*course{}
	for i, point := range points {
		rows, err := point.Rows(ctx)
		if err != nil {
			return nil, err
		}
		for cell, value := range point.Provenance().Model().Cells(rows) {
			if named[cell.Name()] == nil {
				named[cell.Name()] = &course{Cell: cell, values: slices.Repeat([]any{table.Absent}, len(points))}
				courses = append(courses, named[cell.Name()])
			}
			if named[cell.Name()].values[i] = value; cell.Twin > 1 {
				first := cell
				first.Twin = 1
				named[cell.Name()].shared, named[first.Name()].shared = true, true
			}
		}
	}
	return courses, nil
}

func sweepTable(variable string, xs []float64, courses []*course) table.Table {
	t := table.Table{Columns: table.Of([]types.Field{{Name: variable, Type: types.Float}})}
	points := lists.Map(spread(xs, previewRows+1), func(x float64) any { return x })
	for _, x := range points {
		t.Rows = append(t.Rows, []any{groupedIf(large(points) && !isKey(variable), x, types.Float)})
	}
	for _, c := range courses {
		t.Columns = append(t.Columns, table.Column{Field: types.Field{Name: c.Name(), Type: c.Type}})
		grouped := large(c.values) && amounts(c.Column, true, c.Type, c.values)
		for i, value := range spread(c.values, len(t.Rows)) {
			t.Rows[i] = append(t.Rows[i], groupedIf(grouped, value, c.Type))
		}
	}
	return t
}

// linesOf names the lines, and what they measure.
func linesOf(courses []*course) (subject string, lines []chart.Line) {
	var columns []string
	for _, c := range courses {
		if !slices.Contains(columns, c.Column) {
			columns = append(columns, c.Column)
		}
		line := chart.Line{Name: c.Name(), Measure: c.Column, Unjoined: c.shared, Keys: !amounts(c.Column, true, c.Type, c.values)}
		if c.Twin == 1 {
			line.Row = c.Key
		}
		for _, value := range c.values {
			line.Values = append(line.Values, plotted(value))
		}
		lines = append(lines, line)
	}
	return strings.Join(columns, ", "), lines
}
