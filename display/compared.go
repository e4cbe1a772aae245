package display

// This file shows named scenarios beside the baseline, as a table and as a chart of their changes.

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/display/internal/chart"
	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/display/internal/table"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/types"
	explored "github.com/wherefore-kernel/wherefore/internal/whatif/explore"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// Limits of the view. The frame and the workbook have everything.
const (
	shownScenarios = 6
	shownMeasures  = 3
	shownBars      = 30
)

// sideBySide is the part of a comparison that is shown.
type sideBySide struct {
	explored.Comparison
	comparison // of the rows under all scenarios
}

var comparedHTML = markup.Template[drawing](`
	<div style="@heading;margin-top:10px"><b>{{.Subject}}</b> {{.Relation}}</div>{{.Numbers}}
	{{if .Image}}<img alt="Chart: change in {{.Subject}}" src="{{.Image}}" style="display:block;max-width:100%;margin:8px 0 0"/>{{end}}{{.Notes}}`)

// compared gives each column that varies a table and a chart of its own, since one table of them all would be too wide to read.
func compared(c *whatif.Comparison) (bundle, error) {
	all, err := (*explored.Compared)(c).Comparison()
	if err != nil {
		return nil, err
	}
	v, notes := shownOf(all)
	var measures []int
	for _, changing := range []bool{true, false} {
		for i := range v.columns {
			if v.varying[i] && changing == slices.ContainsFunc(v.Rows, func(row explored.Versions) bool { return v.moves(row, i) }) {
				measures = append(measures, i)
			}
		}
	}
	if len(measures) > shownMeasures {
		notes, measures = append(notes, fmt.Sprintf("%d of the %d columns that vary are shown; Frame has them all", shownMeasures, len(measures))), measures[:shownMeasures]
	}
	if len(measures) == 0 {
		measures = []int{-1}
	}
	tables, drawings := lists.Map(measures, v.table), make([]drawing, len(measures))
	for n, i := range measures {
		if drawings[n], err = v.drawing(i); err != nil {
			return nil, err
		}
	}
	tables[len(tables)-1].Notes = notes
	return markup.Fit(func(room markup.Room) (bundle, error) {
		var texts []string
		var parts []markup.HTML
		for n, t := range tables {
			d := drawings[n]
			if d.Numbers = t.HTML(room); int(room) > len(tables)-n {
				d.Image, d.Notes = "", ""
			}
			texts, parts = append(texts, t.Text(room)), append(parts, comparedHTML(d))
		}
		return bundle{markup.Plain: strings.Join(texts, "\n"), markup.Rich: markup.Page(parts...)}, nil
	})
}

// shownOf cuts a comparison to size. Where not all rows fit, those that change come first.
func shownOf(all *explored.Comparison) (v sideBySide, notes []string) {
	v = sideBySide{*all, newComparison(all.Provenance.Model(), nil)}
	v.Scenarios = v.Scenarios[:min(len(v.Scenarios), shownScenarios)]
	var changed, same []explored.Versions
	for _, row := range all.Rows {
		if slices.ContainsFunc(row[1:], func(after []any) bool { return !v.same(provenance.Pair{Before: row[0], After: after}) }) {
			changed = append(changed, row)
		} else {
			same = append(same, row)
		}
	}
	notes = []string{fmt.Sprintf("%s, %d changed", wording.Counted(len(all.Rows), "row"), len(changed))}
	if len(v.Rows) > previewRows {
		v.Rows, notes[0] = append(changed, same...)[:previewRows], notes[0]+fmt.Sprintf("; %d shown, changes first", previewRows)
	}
	if len(v.Scenarios) < len(all.Scenarios) {
		notes = append(notes, fmt.Sprintf("%d of %d scenarios are shown; give Compare the names of others", len(v.Scenarios), len(all.Scenarios)))
	}
	if all.Unsure {
		notes = append(notes, unpaired)
	}
	var pairs []provenance.Pair
	for _, row := range v.Rows {
		pairs = append(pairs, lists.Map(row[1:], func(after []any) provenance.Pair { return provenance.Pair{Before: row[0], After: after} })...)
	}
	v.comparison = newComparison(all.Provenance.Model(), pairs)
	return v, notes
}

func (v sideBySide) moves(row explored.Versions, i int) bool {
	return slices.ContainsFunc(row[1:], func(after []any) bool {
		return row[0] == nil || after == nil || differs(row[0][i], after[i], v.columns[i].Type)
	})
}

// table has the columns that do not vary, and one that does, or none for -1.
func (v sideBySide) table(measure int) table.Table {
	t := table.Table{Rows: make([][]any, len(v.Rows))}
	for _, c := range v.Columns(measure < 0) {
		if c.Role != explored.Key && c.Role != explored.Fate && c.Source != measure {
			continue
		}
		head := table.Column{Field: c.Field}
		if caption, titled := map[explored.Role]string{explored.Value: "value", explored.Change: "change", explored.Percent: "%", explored.Fate: "row"}[c.Role]; titled {
			head.Title, head.Caption = v.Scenarios[c.Scenario].Name, caption
		} else if c.Role == explored.Baseline {
			head.Title, head.Caption = v.BaselineName(), "value"
		}
		if c.Role == explored.Fate && measure >= 0 { // which the value's cell says
			continue
		}
		t.Columns = append(t.Columns, head)
		for j, row := range v.Rows {
			t.Rows[j] = append(t.Rows[j], v.cell(c, row))
		}
	}
	return t
}

var fateHTML = markup.Template[string](`{{if eq . "added"}}<span style="@added;padding:1px 4px">{{.}}</span>
	{{else if eq . "removed"}}<span style="@removed;padding:1px 4px">{{.}}</span>{{else}}<span style="@muted">{{.}}</span>{{end}}`)

func (v sideBySide) cell(c explored.Column, row explored.Versions) any {
	value, _ := c.Of(row)
	fate := row.Fate(c.Scenario)
	switch {
	case c.Role == explored.Baseline && row[0] == nil, c.Role == explored.Percent && value == nil:
		return table.Absent
	case c.Role == explored.Fate, c.Role == explored.Value && row[1+c.Scenario] == nil, c.Role == explored.Change && fate == "added":
		return table.Typeset{Text: fate, HTML: fateHTML(fate), Number: true}
	case c.Role == explored.Change:
		return change(row.Value(0, c.Source), row.Value(1+c.Scenario, c.Source), v.grouped[c.Source])
	case c.Role == explored.Percent:
		text := percentage(value.(float64))
		return table.Typeset{Text: strings.Replace(text, "−", "-", 1), HTML: fateHTML(text), Number: true}
	default:
		return groupedIf(v.grouped[c.Source], value, c.Type)
	}
}

// percentage has one place, or as many as it takes to show that there is a change.
func percentage(x float64) string {
	if x = plotted(x); math.Abs(x) < 0.1 || math.Abs(x) >= 1000 {
		return signed(x, 1) + "%"
	}
	return strings.Replace(fmt.Sprintf("%+.1f%%", x), "-", "−", 1)
}

// drawing has a bar for the change under each scenario in the rows that change.
func (v sideBySide) drawing(measure int) (drawing, error) {
	d := drawing{Subject: "Rows", Relation: "under " + wording.Counted(len(v.Scenarios), "scenario")}
	if measure < 0 {
		return d, nil
	}
	column := v.columns[measure]
	d.Subject = markup.Clip(column.Name, 100)
	rows := slices.DeleteFunc(slices.Clone(v.Rows), func(row explored.Versions) bool { return !v.moves(row, measure) })
	if !column.Type.Numeric() || len(rows) == 0 {
		return d, nil
	}
	if most := shownBars / len(v.Scenarios); len(rows) > most {
		rows, d.Notes = rows[:most], markup.Notes([]string{fmt.Sprintf("The chart has the first %d rows that change", most)})
	}
	names := markup.Names(lists.Map(v.Scenarios, func(n provenance.Named) string { return n.Name }), 20)
	var bars []chart.Bar
	for _, row := range rows {
		var key []string
		for i, c := range v.columns {
			if !v.varying[i] {
				key = append(key, types.Show(row.Any()[i], c.Type))
			}
		}
		for s, name := range names {
			bar := chart.Bar{Name: name, Value: math.NaN(), Label: cmp.Or(row.Fate(s), "no value"), Series: 3 + s} // the first two colours mean rise and fall
			if change, _ := (explored.Column{Field: types.Field{Type: types.Float}, Role: explored.Change, Source: measure, Scenario: s}).Of(row); change != nil {
				bar.Value, bar.Label = plotted(change), signed(plotted(change), 6)
			}
			if len(key) > 0 && len(names) > 1 {
				bar.Name = markup.Name(strings.Join(key, ", "), 40) + " · " + name
			} else if len(key) > 0 {
				bar.Name = strings.Join(key, ", ")
			}
			bars = append(bars, bar)
		}
	}
	svg, err := chart.Bars("Change in "+column.Name, "", bars)
	d.Image = markup.Image(svgType, svg)
	return d, err
}
