package xlsx

// This file finds the rows whose formulas say that they are totals, whatever their label or their result.

import (
	"regexp"
	"slices"
)

// summary matches a formula that is one aggregate of a range, or a SUBTOTAL of a column of one of Excel's tables.
var summary = regexp.MustCompile(`^=?(?i:(?:(?:SUM|AVERAGE|COUNTA?)\(|SUBTOTAL\(\d+, ?)([$A-Z\d]+:[$A-Z\d]+)|SUBTOTAL\(\d+, ?[^\[\]()]*\[[^\[\]@]+\])\)$`)

// totalsAbove reports whether a cell's formula sums up several cells above it in its own column.
func totalsAbove(formula string, row, column int) bool {
	m := summary.FindStringSubmatch(formula)
	if m == nil || m[1] == "" {
		return m != nil
	}
	a, err := ParseArea(m[1])
	return err == nil && a.Left == column && a.Right == column && a.Top < a.Bottom && a.Bottom < row
}

// Totals reports whether a formula in the row sums up the cells above it, and no figure was typed beside that.
func (r Row) Totals() bool {
	return slices.ContainsFunc(r.Cells, func(c Cell) bool { return c.totals }) &&
		!slices.ContainsFunc(r.Cells, func(c Cell) bool { return c.Kind != Text && !c.formula })
}

// CutTotals removes the rows of totals below which there is only text, and returns their numbers. More than a few are data,
// as in a forecast by a moving average. If each row below the last total is one cell, those are remarks, and go too.
func (s *Sheet) CutTotals() (removed []int, remarks []string) {
	const most = 3
	from := len(s.Rows)
	for from > 0 && (s.Rows[from-1].Totals() || !slices.ContainsFunc(s.Rows[from-1].Cells, func(c Cell) bool { return c.Kind != Text })) {
		from--
	}
	for _, r := range s.Rows[from:] {
		if r.Totals() {
			removed = append(removed, r.Number)
		}
	}
	if len(removed) == 0 || len(removed) > most {
		return nil, nil
	}
	end := 1 + slices.IndexFunc(s.Rows, func(r Row) bool { return r.Number == removed[len(removed)-1] })
	if !slices.ContainsFunc(s.Rows[end:], func(r Row) bool { return len(r.Cells) != 1 }) {
		for _, r := range s.Rows[end:] {
			remarks = append(remarks, r.Cells[0].Value)
		}
		s.Rows = s.Rows[:end]
	}
	s.Rows = slices.DeleteFunc(s.Rows, func(r Row) bool { return slices.Contains(removed, r.Number) })
	return removed, remarks
}
