package xlsx

// This file gives the cells that a merged cell covers the values that a reader of the sheet would.

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// find returns the place in Rows of a row, or of the next that has values.
func (s *Sheet) find(row int) (int, bool) {
	return slices.BinarySearchFunc(s.Rows, row, func(r Row, number int) int { return cmp.Compare(r.Number, number) })
}

func (r Row) find(column int) (int, bool) {
	return slices.BinarySearchFunc(r.Cells, column, func(c Cell, column int) int { return cmp.Compare(int(c.Column), column) })
}

// At returns a cell, if it has a value.
func (s *Sheet) At(row, column int) (Cell, bool) {
	if i, ok := s.find(row); ok {
		if j, ok := s.Rows[i].find(column); ok {
			return s.Rows[i].Cells[j], true
		}
	}
	return Cell{}, false
}

// add puts a cell in a row, unless its place has a value.
func (r *Row) add(c Cell) {
	if at, taken := r.find(int(c.Column)); !taken {
		r.Cells = slices.Insert(r.Cells, at, c)
	}
}

// FillDown repeats a label that is merged over several rows in each of them that has values. A number stays in the first,
// so that it adds up as it does in the sheet.
func (s *Sheet) FillDown() error {
	bytes := 0
	for _, m := range s.Merged {
		c, ok := s.At(m.Top, m.Left)
		if !ok || !c.Labels() {
			continue
		}
		for i, _ := s.find(m.Top + 1); i < len(s.Rows) && s.Rows[i].Number <= m.Bottom; i++ {
			s.Rows[i].add(c)
			if bytes += len(c.Value) + 32; bytes > MaxBytes { // with about what a cell takes in a file
				return ErrTooLarge
			}
		}
	}
	return nil
}

// Labels reports whether a value is of a kind that is not added up.
func (c Cell) Labels() bool { return c.Kind != Number && c.Kind != Duration }

// JoinHeadings puts a heading that is merged over several names before each of them, as in "2024 Q1", and removes the row
// of such headings. It looks at the first few rows, and returns the numbers of those that it removed.
func (s *Sheet) JoinHeadings(most int) (removed []int) {
	widest := 0
	for _, r := range s.Rows[:min(len(s.Rows), most)] {
		widest = max(widest, len(r.Cells))
	}
	// The first row that is more than half full is the header, if no such headings come before it.
	for i := 0; i+2 < len(s.Rows) && i < most; i++ {
		above, below := s.Rows[i], &s.Rows[i+1]
		bands := s.bands(above, *below, s.Rows[i+2])
		wide := 2*len(above.Cells) > widest && len(above.Cells) > 1
		if len(bands) == 0 && !wide {
			continue
		} else if len(bands) == 0 && !s.tall(above, *below) {
			break
		}
		for _, band := range bands {
			heading, _ := s.At(band.Top, band.Left)
			for at, _ := below.find(band.Left); at < len(below.Cells) && int(below.Cells[at].Column) <= band.Right; at++ {
				c := &below.Cells[at]
				c.Value, c.Kind = strings.TrimSpace(heading.Value)+" "+strings.TrimSpace(c.Value), Text
			}
		}
		for _, c := range above.Cells {
			if at, taken := below.find(int(c.Column)); !taken {
				below.add(c)
			} else if name := &below.Cells[at]; !slices.ContainsFunc(bands, func(b Area) bool { return b.Left == int(c.Column) }) {
				name.Value, name.Kind = strings.TrimSpace(c.Value)+" "+strings.TrimSpace(name.Value), Text
			}
		}
		for j, m := range s.Merged { // what is merged from here down has moved
			if m.Top == above.Number {
				s.Merged[j].Top = below.Number
			}
		}
		s.Merged = slices.DeleteFunc(s.Merged, func(m Area) bool { return m.Top > m.Bottom })
		removed, s.Rows = append(removed, above.Number), slices.Delete(s.Rows, i, i+1)
		s.liftIndexNames(i)
		i, most = i-1, most-1
	}
	return removed
}

// liftIndexNames moves to the header the row in which pandas names an index, which has text only to the left of the header.
func (s *Sheet) liftIndexNames(i int) {
	header, next := &s.Rows[i], s.Rows[i+1]
	if !slices.ContainsFunc(next.Cells, func(c Cell) bool { return c.Kind != Text || c.Column >= header.Cells[0].Column }) &&
		len(next.Cells) == int(header.Cells[0].Column)-1 && len(next.Cells) > 1 {
		header.Number, header.Cells = next.Number, slices.Concat(next.Cells, header.Cells)
		s.Rows = slices.Delete(s.Rows, i+1, i+2)
	}
}

// tall reports whether two rows of nothing but text are one header, since some name is merged over both.
func (s *Sheet) tall(above, below Row) bool {
	return !slices.ContainsFunc(slices.Concat(above.Cells, below.Cells), func(c Cell) bool { return c.Kind != Text }) &&
		slices.ContainsFunc(s.Merged, func(m Area) bool { return m.Top == above.Number && m.Bottom == below.Number })
}

// bands returns the merged cells of a row that each head several names in the next. To take a row of data for names is worse
// than to miss them, so it has none unless the next row has the signs of a header.
func (s *Sheet) bands(above, below, next Row) (bands []Area) {
	figure := func(c Cell) bool { return c.Kind != Text }
	unlikeName := func(c Cell) bool { return figure(c) && !year.MatchString(c.Value) }
	edge := int(below.Cells[0].Column)
	title := len(above.Cells) == 1 && int(above.Cells[0].Column) <= edge
	if below.Number != above.Number+1 || title || slices.ContainsFunc(below.Cells, unlikeName) {
		return nil
	}
	var atEdge, overFigures bool
	for _, m := range s.Merged {
		if m.Top != above.Number || m.Bottom != m.Top {
			continue
		}
		_, headed := above.find(m.Left)
		from, named := below.find(m.Left)
		if to, _ := below.find(m.Right + 1); headed && named && to-from > 1 {
			at, valued := next.find(m.Left)
			bands, atEdge, overFigures = append(bands, m), atEdge || m.Left == edge, overFigures || valued && figure(next.Cells[at])
		}
	}
	// A further value with another below it is the sign of a title over a header, or of a header over data.
	stacked := 0
	for _, c := range above.Cells {
		if _, both := below.find(int(c.Column)); both {
			stacked++
		}
	}
	if stacked > len(bands) && (atEdge || !overFigures) {
		return nil
	}
	return bands
}

var year = regexp.MustCompile(`^(19|20)\d\d$`)
