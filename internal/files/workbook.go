package files

// This file has the sheet of a workbook read as CSV, from a private copy that has a line for each of its rows.
// workbook_cells.go keeps what the cells say of their own types, which their text cannot.

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/files/xlsx"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// sheetSeparator parts the cells of a copy. Unlike a comma or a semicolon, it says nothing of the decimal mark.
const sheetSeparator = "\t"

// sheets is the reader of workbooks. It holds one sheet at a time, whose layout is found before the next is read.
type sheets struct {
	embedded
	sheet   *xlsx.Sheet
	columns []int // the sheet's numbers for the columns of the copy, which are those that have values
}

func (p *probe) workbooks(ctx context.Context) (parts []source.Part, err error) {
	if p.decoded, err = p.copies.newFolder(ctx); err != nil {
		return nil, err
	}
	p.found.format, p.asked.format = source.CSV, source.CSV
	p.asked.Separator, p.asked.KeepApostrophes = sheetSeparator, true
	if p.asked.Range != "" && p.asked.SkipRows == nil {
		p.asked.SkipRows = new(p.asked.area.Top - 1)
	}
	p.sheets = &sheets{embedded: embedded{p}}
	parts, err = p.parts(ctx, p.sheets)
	if f, ok := errors.AsType[*fault](err); ok && strings.HasPrefix(f.path, p.decoded) {
		f.path, f.line, f.unit = strings.TrimPrefix(f.path, p.decoded), rowAt(ctx, f.path, f.line), "row"
	}
	for i, part := range parts {
		parts[i].Decoded = p.decoded
		parts[i].Paths = lists.Map(part.Paths, func(path string) string { return strings.TrimPrefix(path, p.decoded) })
	}
	return parts, err
}

// rowAt returns the number of the sheet's row that starts at a line of its copy, or 0.
func rowAt(ctx context.Context, copied string, line int) (number int) {
	// This only adds a row to a message, so a file that cannot be read has none.
	_ = readBytes(ctx, copied, source.Uncompressed, func(r io.Reader) error {
		return eachRow(r, sheetSeparator, func(r row) bool {
			if r.line == line {
				number = r.above + 1
			}
			return r.line < line
		})
	})
	return number
}

// ends copies each sheet, and visits the ends of the copy.
func (s *sheets) ends(ctx context.Context, paths []string, visit func(Ends) error) (err error) {
	defer func() { s.sheet = nil }()
	for _, path := range paths {
		if s.sheet, err = xlsx.Read(ctx, path, s.asked.Sheet, s.asked.area); err == nil {
			err = s.arrange(len(paths) == 1)
		}
		if err != nil {
			return faultAt(path, 0, "%v", err)
		}
		if err := s.copy(s.decoded + path); err != nil {
			return faultAt(path, 0, "cannot keep a copy of the sheet: %v; set TMPDIR to a folder with room", err)
		}
		if err := s.embedded.ends(ctx, []string{s.decoded + path}, visit); err != nil {
			return err
		}
	}
	return nil
}

// decode has nothing to do, since a copy is plain UTF-8.
func (*sheets) decode(context.Context, Ends) (string, error) { return "", nil }

// arrange resolves the merged cells of the sheet, and finds its columns.
func (s *sheets) arrange(alone bool) error {
	sheet, headed := s.sheet, s.asked.Header == nil || *s.asked.Header
	if len(sheet.Rows) == 0 && alone {
		return errors.New("the sheet " + excerpt(sheet.Name) + " has no values" + map[bool]string{true: " in " + s.asked.Range}[s.asked.Range != ""])
	}
	if len(sheet.Passed) > 0 {
		s.notes.add("read the sheet %q, and passed over the hidden %s; engine.Sheet picks another", sheet.Name, some(sheet.Passed))
	} else if sheet.Hidden && s.asked.Sheet == "" {
		s.notes.add("read the sheet %q, which is hidden, since no other has values", sheet.Name)
	}
	sheet.Own = sheet.Own && headed && s.asked.SkipRows == nil && s.asked.Footer == ""
	if headed && s.asked.SkipRows == nil {
		for _, row := range sheet.JoinHeadings(mostTitleRows) {
			s.notes.add("the merged headings in row %d are put before the names below them; engine.SkipRows says where the header is", row)
		}
	}
	if s.asked.SkipRows == nil && s.asked.Footer == "" && !s.asked.AsTyped {
		totals, remarks := sheet.CutTotals()
		for _, row := range totals {
			s.notes.add("left out row %d, whose formulas total the rows above; engine.SkipRows keeps it", row)
		}
		if len(remarks) > 0 {
			s.notes.add("left out %s below the totals, starting with %s", wording.Counted(len(remarks), "row"), excerpt(remarks[0]))
		}
	}
	if err := sheet.FillDown(); err != nil {
		return err
	}
	used := map[uint16]bool{}
	s.columns = nil
	for _, r := range sheet.Rows {
		for _, c := range r.Cells {
			if !used[c.Column] {
				used[c.Column], s.columns = true, append(s.columns, int(c.Column))
			}
		}
	}
	slices.Sort(s.columns)
	if n := len(sheet.Rows); n > 0 && sheet.Rows[n-1].Number*len(s.columns) > mostCells {
		return errors.New("the sheet's values are spread over " + wording.Counted(int64(sheet.Rows[n-1].Number*len(s.columns)), "cell") +
			", and the limit is 100 million; engine.Range can say where the table is")
	}
	return nil
}

// mostCells bounds the rectangle that a sheet's values lie in, of which the copy has every cell.
const mostCells = 100_000_000

// copy writes the sheet as CSV. A number has the decimal mark that the user gave, so that it means the same under that.
func (s *sheets) copy(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, TailBytes)
	var line []byte
	rows := s.sheet.Rows
	for number := 1; len(rows) > 0 || s.sheet.Own && number <= s.sheet.Last; number++ {
		var cells []xlsx.Cell
		if len(rows) > 0 && rows[0].Number == number {
			cells, rows = rows[0].Cells, rows[1:]
		} else if len(rows) == len(s.sheet.Rows) { // above them all, where an empty line takes least of the file's head
			_ = out.WriteByte('\n') // Flush reports it
			continue
		}
		line = line[:0]
		for _, column := range s.columns {
			if len(cells) > 0 && int(cells[0].Column) == column {
				line, cells = s.appendCell(line, cells[0]), cells[1:]
			}
			line = append(line, sheetSeparator...)
		}
		if !s.sheet.Own { // whose lines keep a last separator, so that a row of one NULL is no empty line
			line = line[:len(line)-1]
		}
		if len(line) == 0 {
			line = append(line, ' ') // which is counted as a blank row
		}
		_, _ = out.Write(append(line, '\n')) // Flush reports it
	}
	return errors.Join(out.Flush(), file.Close())
}

func (s *sheets) appendCell(line []byte, c xlsx.Cell) []byte {
	switch {
	case c.Kind == xlsx.Text, c.Kind == xlsx.Error:
		return append(append(append(line, '"'), strings.ReplaceAll(c.Value, `"`, `""`)...), '"')
	case c.Kind == xlsx.Number && s.asked.AsTyped:
		return append(line, asTyped(c.Value, s.sheet.Format(c), s.asked.DecimalMark)...)
	case c.Kind == xlsx.Number && s.asked.DecimalMark == ",":
		return append(line, strings.Replace(c.Value, ".", ",", 1)...)
	default:
		return append(line, c.Value...)
	}
}

// layout is csvLayout for the copy of the present sheet. One that Write made needs no judgement.
func (s *sheets) layout(ctx context.Context, f Ends) (part *csvPart, err error) {
	if s.sheet.Own {
		part = &csvPart{exact: true, header: make([]string, len(s.columns)+1), Part: source.Part{Paths: []string{f.Path}, CSV: source.CSVLayout{
			Encoding: f.encoding, Separator: sheetSeparator, Quote: `"`, Escape: `"`, Skip: s.sheet.Rows[0].Number,
		}}}
		for i, column := range s.columns {
			name, _ := s.sheet.At(part.CSV.Skip, column)
			part.header[i] = name.Value
		}
	} else if part, err = s.csvLayout(ctx, f, nil); err != nil {
		return nil, err
	}
	part.CSV.QuotedEmpty = true
	return part, s.count(part)
}
