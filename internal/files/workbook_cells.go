package files

// This file counts what the cells of a sheet say of their own types, and has the columns follow that.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/files/xlsx"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// tally counts the cells of a column. It is zero unless the column is a sheet's.
type tally struct {
	kinds     [xlsx.Kinds]int64
	fractions bool        // some number has one
	loose     bool        // some text is in a cell whose format does not say that it is text
	written   *types.Type // that which Write was given, in a workbook that it made
	foreign   bool        // some value is not from such a workbook
}

// stored counts the cells that hold a value of some type other than text.
func (t tally) stored() (n int64) {
	for _, count := range t.kinds[xlsx.Number:xlsx.Error] {
		n += count
	}
	return n
}

func (t tally) dates() int64 { return t.kinds[xlsx.Date] + t.kinds[xlsx.Timestamp] }

func (t *tally) add(other tally) {
	for k, n := range other.kinds {
		t.kinds[k] += n
	}
	t.fractions, t.loose = t.fractions || other.fractions, t.loose || other.loose
	t.foreign = t.foreign || other.foreign || t.written != nil && other.written != nil && !t.written.Equal(other.written)
	t.written = cmp.Or(t.written, other.written)
}

// count tallies the cells of the present sheet that are in its table, and notes what their values do not show.
func (s *sheets) count(part *csvPart) error {
	sheet, names := s.sheet, distinctNames(part.header)
	rows := slices.DeleteFunc(slices.Clone(sheet.Rows), func(r xlsx.Row) bool {
		return r.Number < part.CSV.Skip || !sheet.Own && !slices.ContainsFunc(r.Cells, func(c xlsx.Cell) bool { return strings.TrimSpace(c.Value) != "" })
	})
	rows = rows[:max(0, len(rows)-len(part.footer))]
	part.cells, part.totalCells = make([]tally, len(names)), make([]tally, len(names))
	currencies, errors := make([]string, len(names)), make([]bool, len(names))
	for n, r := range rows {
		tallies := part.cells
		if part.totals != nil && n == len(rows)-1 {
			tallies = part.totalCells
		} else if r.Totals() {
			s.notes.about(fmt.Sprint("row ", r.Number), "read as data, though formulas there total other rows, which a sum would count twice")
		}
		for _, c := range r.Cells {
			if c.Kind == xlsx.Unsaved {
				return faultAt(part.Paths[0], 0, "%s has a formula whose result was not saved; open the workbook in Excel or LibreOffice, "+
					"have it recalculated and save it, or leave the cell out with engine.Footer or engine.Range", xlsx.Address(r.Number, int(c.Column)))
			}
			i, _ := slices.BinarySearch(s.columns, int(c.Column))
			if r.Number == part.CSV.Skip || i >= len(names) {
				continue
			}
			t, format := &tallies[i], sheet.Format(c)
			t.kinds[c.Kind]++
			if t.foreign = !sheet.Own; sheet.Own && t.written == nil {
				t.written = writtenType(c, format)
			}
			switch c.Kind {
			case xlsx.Text:
				t.loose = t.loose || !format.Text && c.Value != part.header[i]
			case xlsx.Error:
				if !errors[i] && !slices.Contains(s.nullWords(), c.Value) {
					errors[i] = true
					s.notes.about(names[i], "%s has the error %s; engine.NullWords(%[2]q) makes it NULL", xlsx.Address(r.Number, int(c.Column)), c.Value)
				}
			case xlsx.Number:
				t.fractions = t.fractions || strings.Contains(c.Value, ".")
				if format.Padded {
					s.notes.about(names[i], "read as the numbers that the cells hold, without the zeros that their format shows in front")
				}
				if currencies[i] = cmp.Or(currencies[i], format.Currency); format.Currency != "" && format.Currency != currencies[i] {
					s.notes.about(names[i], "read as plain numbers, though the cells show different currencies, such as %s and %s", currencies[i], format.Currency)
				}
			default:
			}
		}
	}
	if len(rows) > 0 {
		s.noteLooks(names, part.CSV.Skip+1, rows[len(rows)-1].Number)
	}
	return nil
}

// noteLooks notes the merged and the hidden cells among some rows.
func (s *sheets) noteLooks(names []string, top, bottom int) {
	for _, m := range s.sheet.Merged {
		c, valued := s.sheet.At(m.Top, m.Left)
		i, _ := slices.BinarySearch(s.columns, m.Left)
		switch {
		case !valued || m.Top < top || m.Top > bottom || i >= len(names):
		case m.Bottom > m.Top && c.Labels():
			s.notes.about(names[i], "a label that is merged over several rows is read in each of them")
		case m.Bottom > m.Top:
			s.notes.about(names[i], "a number that is merged over several rows is read in the first, so that it counts once, and is NULL in the others")
		case m.Right > m.Left:
			s.notes.about(names[i], "a value that is merged over several columns is read in the first")
		}
	}
	var hidden int64
	for _, row := range s.sheet.HiddenRows {
		if top <= row && row <= bottom {
			hidden++
		}
	}
	if hidden > 0 {
		s.notes.add("read %s that the sheet hides or filters out", wording.Counted(hidden, "row"))
	}
	for i, column := range s.columns[:min(len(s.columns), len(names))] {
		if slices.ContainsFunc(s.sheet.HiddenColumns, func(a xlsx.Area) bool { return a.Left <= column && column <= a.Right }) {
			s.notes.about(names[i], "hidden in the sheet")
		}
	}
}

// writtenType is the type of the column for which Write made a cell, or nil if its text is to tell.
func writtenType(c xlsx.Cell, f xlsx.Format) *types.Type {
	switch {
	case f.Text:
		return types.Text
	case f.Places > 0:
		return types.DecimalOf(types.MaxPrecision, f.Places)
	case f.Kind == xlsx.Time:
		return types.Time
	case f.Kind == xlsx.Duration:
		return types.Interval
	case c.Kind == xlsx.Number && f.Places < 0:
		return types.Float
	default:
		return nil
	}
}

// followCells gives a surveyed column the type that its cells state, where their text would not show it.
func (p *probe) followCells(c *column) {
	t, total := c.cells, c.total()
	switch clocks := t.kinds[xlsx.Time] + t.kinds[xlsx.Duration]; {
	case c.given != nil:
	case t.written != nil && !t.foreign:
		c.given = t.written
	case total == 0:
	case t.kinds[xlsx.Time] >= total:
		c.given = types.Time
	case clocks >= total:
		c.given = types.Interval
	case t.kinds[xlsx.Text] > 0 && !t.loose && t.stored() == 0 && p.asked.DateFormat == "" && p.asked.DecimalMark == "":
		if c.given = types.Text; !c.has(plainText, leadingZero) {
			p.notes.about(c.name, "text, as the format of its cells says; engine.ColumnType can say otherwise")
		}
	}
}

// noteTyped notes a column that has a type, though the sheet holds some of it as text.
func (p *probe) noteTyped(c *column) {
	if c.cells.foreign && c.given == nil && c.typ.Kind != types.KindText && c.cells.kinds[xlsx.Text] > 0 && c.total() > c.cells.stored() {
		p.notes.about(c.name, "values typed as text are read as what they spell; engine.ColumnType can keep them as text")
	}
}
