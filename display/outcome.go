package display

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/display/internal/chart"
	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/display/internal/table"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/figure"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// outcome shows each row's baseline, new value and change. Where not all rows fit, those that changed come first.
func outcome(ctx context.Context, o *provenance.Outcome) (table.Table, error) {
	pairs, err := o.Pairs(ctx)
	if err != nil {
		return table.Table{}, err
	}
	c := newComparison(o.Provenance().Model(), pairs)
	changed := slices.DeleteFunc(slices.Clone(pairs), c.same)
	footer := fmt.Sprintf("%s, %d changed", wording.Counted(len(pairs), "row"), len(changed))
	if len(pairs) > previewRows {
		pairs = append(changed, slices.DeleteFunc(pairs, func(pair provenance.Pair) bool { return !c.same(pair) })...)[:previewRows]
		footer += fmt.Sprintf("; %d shown, changes first", previewRows)
	}
	return c.table(pairs, footer), nil
}

// outcomes shows the rows that the first few scenarios change.
func outcomes(ctx context.Context, all []*provenance.Outcome) (bundle, error) {
	footer := wording.Counted(len(all), "scenario")
	if len(all) == 0 {
		return bundle{markup.Plain: footer}, nil
	}
	var pairs []provenance.Pair
	var scenarios []int64
	model, looked := all[0].Provenance().Model(), 0
	for ; looked < min(len(all), previewRows) && len(pairs) < previewRows; looked++ {
		more, err := all[looked].Pairs(ctx)
		if err != nil {
			return nil, err
		}
		for _, pair := range slices.DeleteFunc(more, newComparison(model, nil).same) {
			pairs, scenarios = append(pairs, pair), append(scenarios, int64(looked))
		}
	}
	footer += "; only rows that change are shown"
	if looked < len(all) || len(pairs) > previewRows {
		pairs = pairs[:min(len(pairs), previewRows)]
		footer += ", and only the first of them"
	}
	t := newComparison(model, pairs).table(pairs, footer)
	t.Columns = slices.Insert(t.Columns, 0, table.Column{Field: types.Field{Name: "scenario", Type: types.Int}, Title: "Scenario", Caption: "from 0"})
	for i, row := range t.Rows {
		t.Rows[i] = slices.Insert(row, 0, any(scenarios[i]))
	}
	return tabled(t)
}

// comparison lays rows out with the baseline beside each value that varies.
type comparison struct {
	columns []types.Field
	varying []bool
	grouped []bool // the column has its thousands set apart
	marks   bool   // some row is added or removed
}

func newComparison(m *provenance.Model, pairs []provenance.Pair) comparison {
	lone := func(pair provenance.Pair) bool { return pair.Before == nil || pair.After == nil }
	c := comparison{columns: m.Columns(), varying: m.Varying(), marks: slices.ContainsFunc(pairs, lone)}
	for i, column := range c.columns {
		var values []any
		for _, pair := range pairs {
			for _, row := range [][]any{pair.Before, pair.After} {
				if row != nil {
					values = append(values, row[i])
				}
			}
		}
		c.grouped = append(c.grouped, large(values) && amounts(column.Name, c.varying[i], column.Type, values))
	}
	return c
}

func (c comparison) same(pair provenance.Pair) bool {
	if pair.Before == nil || pair.After == nil {
		return false
	}
	for i, column := range c.columns {
		if differs(pair.Before[i], pair.After[i], column.Type) {
			return false
		}
	}
	return true
}

// differs also sees a change in a float that lies beyond the digits shown.
func differs(before, after any, t *types.Type) bool {
	a, hasA := before.(float64)
	b, hasB := after.(float64)
	if hasA && hasB && !math.IsNaN(b-a) {
		return figure.Change(a, b) != 0
	}
	return types.Show(before, t) != types.Show(after, t)
}

const unpaired = "Rows that differ only in what varies cannot be paired, so they show as removed and added; select a key to pair them"

func (c comparison) table(pairs []provenance.Pair, note string) table.Table {
	t := table.Table{Columns: c.header(), Notes: []string{note}}
	if slices.ContainsFunc(pairs, func(pair provenance.Pair) bool { return pair.Unsure }) {
		t.Notes = append(t.Notes, unpaired)
	}
	for _, pair := range pairs {
		var mark table.Mark
		if pair.Before == nil {
			mark = table.Added
		} else if pair.After == nil {
			mark = table.Removed
		}
		t.Rows, t.Marks = append(t.Rows, c.row(pair)), append(t.Marks, mark)
	}
	for i, column := range c.columns {
		changes := slices.ContainsFunc(pairs, func(p provenance.Pair) bool {
			return p.Before != nil && p.After != nil && differs(p.Before[i], p.After[i], column.Type)
		})
		for j := range t.Columns {
			if c.varying[i] && (t.Columns[j].Title == column.Name || t.Columns[j].Aside && t.Columns[j-1].Title == column.Name) {
				t.Columns[j].Weight = map[bool]table.Weight{false: table.Computed, true: table.Differs}[changes]
			}
		}
	}
	if len(c.columns) > 8 { // fewer keep their order, since all may be needed to name the row
		return t.Foremost(2)
	}
	return t
}

func (c comparison) header() []table.Column {
	var columns []table.Column
	for i, f := range c.columns {
		head := func(name, caption string) table.Column {
			return table.Column{Field: types.Field{Name: name, Type: f.Type}, Title: f.Name, Caption: caption}
		}
		if !c.varying[i] {
			columns = append(columns, table.Column{Field: f})
			continue
		}
		if columns = append(columns, head("baseline", "baseline"), head(f.Name, "new value")); f.Type.Numeric() {
			columns = append(columns, head("change", "change"), table.Column{Field: types.Field{Type: types.Text}, Aside: true})
		}
	}
	if c.marks {
		columns = append(columns, table.Column{Field: types.Field{Name: "row", Type: types.Text}, Caption: "row"})
	}
	return columns
}

func (c comparison) row(pair provenance.Pair) []any {
	var cells []any
	for i, column := range c.columns {
		var before, after any = table.Absent, table.Absent
		if pair.Before != nil {
			before = pair.Before[i]
		}
		if pair.After != nil {
			after = pair.After[i]
		}
		old, present := groupedIf(c.grouped[i], before, column.Type), groupedIf(c.grouped[i], after, column.Type)
		switch {
		case c.varying[i] && column.Type.Numeric():
			cells = append(cells, old, present, change(before, after, c.grouped[i]), trend(before, after))
		case c.varying[i]:
			cells = append(cells, old, present)
		case pair.After == nil:
			cells = append(cells, old)
		default:
			cells = append(cells, present)
		}
	}
	switch {
	case pair.Before == nil:
		cells = append(cells, "added")
	case pair.After == nil:
		cells = append(cells, "removed")
	case c.marks:
		cells = append(cells, table.Typeset{})
	}
	return cells
}

// change shows a difference with its sign. For floats it leaves out the noise of their summation.
func change(before, after any, grouped bool) table.Typeset {
	a, hasA := provenance.Number(before)
	b, hasB := provenance.Number(after)
	if !hasA || !hasB || math.IsNaN(b-a) {
		return table.Absent
	}
	var text string
	switch before := before.(type) {
	case int64:
		text = new(big.Int).Sub(big.NewInt(after.(int64)), big.NewInt(before)).String()
	case types.Decimal:
		_, fraction, _ := strings.Cut(before.String(), ".")
		text = new(big.Rat).Sub(after.(types.Decimal).Rat(), before.Rat()).FloatString(len(fraction))
	default:
		text = figure.Show(figure.Change(a, b), types.Float)
	}
	if strings.Trim(text, "0.") != "" && text[0] != '-' && text[0] != '+' {
		text = "+" + text
	}
	set := text
	if size, negative := strings.CutPrefix(text, "-"); negative {
		set = "−" + size
	}
	if grouped {
		set = chart.Grouped(set)
	}
	return table.Typeset{Text: text, HTML: changeHTML(set), Number: true}
}

var changeHTML = markup.Template[string](`{{if eq . "0"}}<span style="@muted">0</span>{{else}}<b>{{.}}</b>{{end}}`)

type trendView struct {
	Up      bool
	Percent string
}

var trendHTML = markup.Template[trendView](`
	{{if .Up}}<span style="color:@blue">▲</span>{{else}}<span style="color:@accent">▼</span>{{end}} <span style="@muted">{{.Percent}}</span>`)

// trend shows which way a number moves, and by what share of its size.
func trend(before, after any) table.Typeset {
	a, hasA := provenance.Number(before)
	b, hasB := provenance.Number(after)
	if !hasA || !hasB || math.IsNaN(b-a) || figure.Change(a, b) == 0 {
		return table.Typeset{}
	}
	view := trendView{Up: b > a}
	if percent := plotted(100 * math.Abs(figure.Change(a, b)/a)); percent < 0.1 {
		view.Percent = "< 0.1%"
	} else if chart.Drawable(percent) {
		view.Percent = chart.Number(math.Round(10*percent)/10, 6) + "%"
	}
	return table.Typeset{HTML: trendHTML(view)}
}
