package files

// This file finds the rows at the end of a CSV file that are no data.

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// mostFooterRows is the number of rows with values that may stand below a table.
const mostFooterRows = 50

const totalsWord = `((grand )?totals?|sum):?`

var (
	totalsLabel  = regexp.MustCompile(`(?i)^` + totalsWord + `$`)
	closingLabel = regexp.MustCompile(`(?i)(\b(balance|totals?|solde)|saldo|kontostand|summe)\b`)
	balanceLabel = regexp.MustCompile(`(?i)^(opening|closing|beginning|ending) balance\b`)
)

// lastRow is one of the last lines of a file that have a value.
type lastRow struct {
	cells  []string
	ended  bool // by a line end, which a row that was cut short has not
	quoted bool // its first value has quotes
	gap    bool // the line above it has no value
}

// lastRows returns the last rows of a file, last first, as far as each is one line and below the header.
func lastRows(f Ends, part *csvPart) []lastRow {
	var rows []lastRow
	lines := strings.Split(linesOf(f.end), "\n")
	first := part.CSV.Skip
	if len(f.Tail) == TailBytes {
		first = 1
	}
	for i := len(lines) - 1; i >= first && len(rows) <= mostFooterRows; i-- {
		switch found := (head{text: lines[i], whole: true}).rows(part.CSV.Separator); {
		case strings.Count(lines[i], `"`)%2 == 1 || !utf8.ValidString(lines[i]):
			return rows
		case len(found) > 0:
			rows = append(rows, lastRow{cells: found[0].cells, ended: i < len(lines)-1, quoted: strings.Contains(lines[i], `"`+label(found[0].cells)+`"`)})
		case part.CSV.NullRows && strings.HasPrefix(lines[i], `""`): // which is data
			return rows
		case len(rows) > 0:
			rows[len(rows)-1].gap = true
		}
	}
	return rows
}

// findFooter sets the rows below a part's table, and the row of totals above those. The data starts with the rows given.
func (p *probe) findFooter(f Ends, part *csvPart, data []row) error {
	last, width := lastRows(f, part), len(part.header)
	n := 0
	if asked := p.asked.Footer; asked != "" {
		n = 1 + slices.IndexFunc(last, func(r lastRow) bool { return strings.HasPrefix(label(r.cells), asked) })
		if n == 0 {
			return faultAt(f.Path, 0, "none of the last %d rows starts with %s, as engine.Footer says; the file may be cut short",
				mostFooterRows, excerpt(asked))
		}
	} else if part.loose {
		n = footerRows(last, data, width)
	}
	for _, r := range slices.Backward(last[:n]) {
		part.footer = append(part.footer, fitted(r.cells, width))
	}
	part.CSV.LeftOut = slices.Clip(part.footer)
	if part.loose && !p.asked.AsTyped && n < len(last)-1 && (part.written == nil || !last[n].quoted) &&
		len(last[n].cells) == width && totalsLabel.MatchString(label(last[n].cells)) {
		part.totals = last[n].cells
	}
	return nil
}

// footerRows counts the last rows that are below the table. As with titles, that takes positive signs: both a label and
// a shape that no row of data has, and that no cut could have given one.
func footerRows(last []lastRow, data []row, width int) int {
	for i, r := range data {
		if len(r.cells) != width || i > 0 && r.above > data[i-1].above+1 {
			data = data[:i]
			break
		}
	}
	spaced := len(last) > 1 && !slices.ContainsFunc(last, func(r lastRow) bool { return !r.gap })
	n := 0
	for i, r := range last[:max(0, len(last)-1)] {
		if !labelsFooter(r.cells, data, len(r.cells) < width) || filled(r.cells) == width && len(r.cells) == width {
			break
		}
		// A short row that was not cut speaks for itself. Any other must be set apart, in a file where not all are.
		if len(r.cells) < width && r.ended && n == i || r.gap && !spaced {
			n = i + 1
		}
	}
	return n
}

// labelsFooter reports whether a row has a word with two of three signs: it is the first value, it speaks of a balance or a
// total, and it stands under numbers or dates. A row with figures in their columns needs more, since it may be data:
// Pending stands under dates, and New Balance is a firm.
func labelsFooter(cells []string, data []row, short bool) bool {
	figures := false
	for i, cell := range cells {
		figures = figures || valueLike.MatchString(cell) && columnOfValues(data, i)
	}
	for i, cell := range cells {
		first, closing := cell == label(cells), closingLabel.MatchString(cell)
		if isWord(cell) && (first && closing && (short || !figures || balanceLabel.MatchString(cell)) ||
			(closing || first && !figures) && columnOfValues(data, i)) {
			return true
		}
	}
	return false
}
