package display

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lazy"
	"github.com/wherefore-kernel/wherefore/internal/provenance"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// absent stands for the values of a row that does not exist on one side of a comparison.
var absent = typeset{text: "–", html: `<span style="` + muted + `">–</span>`, number: true}

// outcome shows each row's baseline, new value and change. Where not all rows fit, those that changed come first.
func outcome(ctx context.Context, o *provenance.Outcome) (bundle, error) {
	pairs, err := o.Pairs(ctx)
	if err != nil {
		return nil, err
	}
	c := newComparison(o.Provenance().Model(), pairs)
	changed := slices.DeleteFunc(slices.Clone(pairs), c.same)
	footer := fmt.Sprintf("%s, %d changed", plural(int64(len(pairs)), "row"), len(changed))
	if len(pairs) > previewRows {
		pairs = append(changed, slices.DeleteFunc(pairs, func(pair provenance.Pair) bool { return !c.same(pair) })...)[:previewRows]
		footer += fmt.Sprintf("; %d shown, changes first", previewRows)
	}
	t := lazy.Table{Columns: c.header()}
	for _, pair := range pairs {
		t.Rows = append(t.Rows, c.row(pair))
	}
	return table(t, footer), nil
}

// outcomes shows the rows that the first few scenarios change.
func outcomes(ctx context.Context, all []*provenance.Outcome) (bundle, error) {
	footer := plural(int64(len(all)), "scenario")
	if len(all) == 0 {
		return bundle{plainText: footer}, nil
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
	c := newComparison(model, pairs)
	t := lazy.Table{Columns: append([]types.Field{{Name: "scenario", Type: types.Int}}, c.header()...)}
	for i, pair := range pairs {
		t.Rows = append(t.Rows, append([]any{scenarios[i]}, c.row(pair)...))
	}
	return table(t, footer), nil
}

// comparison lays rows out with the baseline beside each value that varies.
type comparison struct {
	columns []types.Field
	varying []bool
	marks   bool // some row is added or removed
}

func newComparison(m *provenance.Model, pairs []provenance.Pair) comparison {
	lone := func(pair provenance.Pair) bool { return pair.Before == nil || pair.After == nil }
	return comparison{columns: m.Columns(), varying: m.Varying(), marks: slices.ContainsFunc(pairs, lone)}
}

func (c comparison) same(pair provenance.Pair) bool {
	if pair.Before == nil || pair.After == nil {
		return false
	}
	for i, column := range c.columns {
		if types.Show(pair.Before[i], column.Type) != types.Show(pair.After[i], column.Type) {
			return false
		}
	}
	return true
}

func (c comparison) header() []types.Field {
	var fields []types.Field
	for i, column := range c.columns {
		if c.varying[i] {
			fields = append(fields, types.Field{Name: "baseline", Type: column.Type})
		}
		if fields = append(fields, column); c.varying[i] && column.Type.Numeric() {
			fields = append(fields, types.Field{Name: "change", Type: column.Type})
		}
	}
	if c.marks {
		fields = append(fields, types.Field{Name: "row", Type: types.Text})
	}
	return fields
}

func (c comparison) row(pair provenance.Pair) []any {
	var cells []any
	for i, column := range c.columns {
		var before, after any = absent, absent
		if pair.Before != nil {
			before = pair.Before[i]
		}
		if pair.After != nil {
			after = pair.After[i]
		}
		switch {
		case c.varying[i] && column.Type.Numeric():
			cells = append(cells, before, after, change(before, after))
		case c.varying[i]:
			cells = append(cells, before, after)
		case pair.After == nil:
			cells = append(cells, before)
		default:
			cells = append(cells, after)
		}
	}
	switch {
	case pair.Before == nil:
		cells = append(cells, "added")
	case pair.After == nil:
		cells = append(cells, "removed")
	case c.marks:
		cells = append(cells, typeset{})
	}
	return cells
}

// change shows a difference with its sign. For floats it keeps only the digits that the two values show, since the rest
// is the noise of their summation.
func change(before, after any) typeset {
	a, hasA := provenance.Number(before)
	b, hasB := provenance.Number(after)
	if !hasA || !hasB || math.IsNaN(b-a) {
		return absent
	}
	var text string
	switch before := before.(type) {
	case int64:
		text = new(big.Int).Sub(big.NewInt(after.(int64)), big.NewInt(before)).String()
	case types.Decimal:
		_, fraction, _ := strings.Cut(before.String(), ".")
		text = new(big.Rat).Sub(after.(types.Decimal).Rat(), before.Rat()).FloatString(len(fraction))
	default:
		text = types.Show(provenance.Difference(a, b), types.Float)
	}
	if strings.Trim(text, "0.") != "" && text[0] != '-' && text[0] != '+' {
		text = "+" + text
	}
	return typeset{text: text, html: "<b>" + text + "</b>", number: true}
}
