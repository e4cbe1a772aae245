package xlsx

// This file decodes the cells of a sheet.

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// Kind is what a cell holds.
type Kind uint8

// The kinds.
const (
	Text Kind = iota
	Number
	Boolean
	Date
	Timestamp
	Time
	Duration
	Error   // such as #DIV/0!
	Unsaved // a formula without its result
	Kinds
)

// Cell is a cell that has a value.
type Cell struct {
	Value  string // in SQL's notation, unless it is text
	Column uint16 // from 1
	Kind   Kind

	formula, totals bool // it has a formula; that sums up the cells above
	style           uint16
}

// Row is the cells of a row that have values, from left to right.
type Row struct {
	Number int // from 1
	Cells  []Cell
}

// Sheet is the cells of a sheet.
type Sheet struct {
	Name   string
	Rows   []Row // that have values, from top to bottom
	Last   int   // the number of the last row that is stored, which may have no values
	Merged []Area

	Own           bool // Write made it, so it has a header, and below that only rows
	Hidden        bool
	HiddenRows    []int
	HiddenColumns []Area   // in the first row
	Passed        []string // the quoted names of hidden sheets that have values too, if this one was not asked for

	formats []Format
}

// Format returns the format of a cell.
func (s *Sheet) Format(c Cell) Format {
	if int(c.style) < len(s.formats) {
		return s.formats[c.style]
	}
	return general
}

// sheetReader holds the place that the decoding of a sheet has reached.
type sheetReader struct {
	*book
	*Sheet
	area     Area
	column   int
	cells    []Cell   // of the present row
	bytes    int      // of all the values, in which a shared text counts each time
	zeros    [][2]int // the places in Rows of the formulas whose result is 0
	computed bool     // some formula has another result
}

// sheet reads the cells of a tab, or only enough of them to show whether it has any.
func (b *book) sheet(ctx context.Context, t tab, area Area, glance bool) (*Sheet, error) {
	r := &sheetReader{book: b, Sheet: &Sheet{Name: t.name, Hidden: t.hidden, Own: b.own, formats: b.formats}, area: area}
	err := b.decode(ctx, t.part, func(d *xml.Decoder) error {
		for !glance || len(r.Rows) == 0 {
			token, err := d.RawToken()
			switch token := token.(type) {
			case xml.StartElement:
				err = r.start(d, token)
			case xml.EndElement:
				if token.Name.Local == "row" && len(r.cells) > 0 {
					r.Rows, r.cells = append(r.Rows, Row{r.Last, slices.Clone(r.cells)}), r.cells[:0]
				} else if token.Name.Local == "worksheet" {
					return drain(d)
				}
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, damaged(err)
	}
	// XlsxWriter, which pandas uses, stores 0 for every formula, and asks that they be worked out.
	if b.stale && !r.computed {
		for _, at := range r.zeros {
			r.Rows[at[0]].Cells[at[1]].Kind = Unsaved
		}
	}
	return r.Sheet, nil
}

// drain reads on to the end of a part, where its checksum is tested.
func drain(d *xml.Decoder) error {
	for {
		if _, err := d.RawToken(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// number returns an attribute that is a whole number, or else 0.
func number(e xml.StartElement, name string) int {
	if text := attribute(e, name); text != "" {
		n, _ := strconv.Atoi(text)
		return n
	}
	return 0
}

func isTrue(text string) bool { return text == "1" || text == "true" }

func (r *sheetReader) start(d *xml.Decoder, e xml.StartElement) error {
	switch e.Name.Local {
	case "c":
		return r.cell(d, e)
	case "row":
		row := cmp.Or(number(e, "r"), r.Last+1)
		if row <= r.Last || row > excelize.TotalRows || len(r.cells) > 0 {
			return fmt.Errorf("row %d is out of place", row)
		}
		if r.Last, r.column = row, 0; isTrue(attribute(e, "hidden")) {
			r.HiddenRows = append(r.HiddenRows, row)
		}
	case "col":
		if isTrue(attribute(e, "hidden")) {
			r.HiddenColumns = append(r.HiddenColumns, Area{1, number(e, "min"), 1, number(e, "max")})
		}
	case "mergeCell":
		merged, err := ParseArea(attribute(e, "ref"))
		if err != nil {
			return fmt.Errorf("%q is no range of cells", attribute(e, "ref"))
		}
		if r.area.has(merged.Top, merged.Left) {
			if r.area != (Area{}) {
				merged.Bottom, merged.Right = min(merged.Bottom, r.area.Bottom), min(merged.Right, r.area.Right)
			}
			r.Merged = append(r.Merged, merged)
		}
	}
	return nil
}

func (r *sheetReader) cell(d *xml.Decoder, e xml.StartElement) error {
	column := r.column + 1
	if name := attribute(e, "r"); name != "" {
		column, _ = excelize.ColumnNameToNumber(strings.TrimRight(name, "0123456789")) // a bad name is out of place
	}
	if column <= r.column || column > excelize.MaxColumns || r.Last == 0 {
		return fmt.Errorf("a cell in row %d is out of place", r.Last)
	}
	r.column = column
	in, err := contentOf(d, "c")
	if err != nil || !r.area.has(r.Last, column) {
		return err
	}
	c, typ := Cell{Column: uint16(column), style: uint16(number(e, "s")), formula: in.formula}, attribute(e, "t")
	c.totals = len(in.code) > 0 && totalsAbove(string(in.code), r.Last, column)
	switch {
	case in.formula && (!in.valued || in.text == "" && typ != "str" && typ != "inlineStr"):
		c.Value, c.Kind = "=…", Unsaved
	case in.text == "" && (!r.Own || !in.valued):
		return nil
	default:
		if c.Value, c.Kind, err = r.value(in.text, typ, r.Format(c)); err != nil {
			return fmt.Errorf("%s holds %.40q, which is no value of its type", Address(r.Last, column), in.text)
		}
	}
	switch {
	case !in.formula || c.Kind == Unsaved:
	case in.text == "0":
		r.zeros = append(r.zeros, [2]int{len(r.Rows), len(r.cells)})
	default:
		r.computed = true
	}
	if c.Value != "" || r.Own {
		r.cells = append(r.cells, c)
	}
	if r.bytes += len(c.Value); r.bytes > MaxBytes {
		return ErrTooLarge
	}
	return nil
}

var errValue = errors.New("bad value")

// value interprets what a cell stores.
func (r *sheetReader) value(stored, typ string, format Format) (string, Kind, error) {
	switch typ {
	case "str", "inlineStr":
		return unescaped(stored), Text, nil
	case "e":
		return stored, Error, nil
	case "b":
		return strconv.FormatBool(isTrue(strings.ToLower(strings.TrimSpace(stored)))), Boolean, nil
	case "s":
		if i, err := strconv.Atoi(strings.TrimSpace(stored)); err == nil && 0 <= i && i < len(r.strings) {
			return r.strings[i], Text, nil
		}
		return "", Text, errValue
	case "d": // in ISO 8601's notation
		stored = strings.TrimSuffix(stored, "Z")
		if _, err := time.Parse(time.TimeOnly, strings.TrimPrefix(stored, "T")); err == nil {
			return strings.TrimPrefix(stored, "T"), Time, nil
		}
		if day, hour, _ := strings.Cut(stored, "T"); strings.Trim(hour, "0:.") == "" && (hour == "" || format.Kind == Date) {
			return day, Date, nil
		}
		return strings.Replace(stored, "T", " ", 1), Timestamp, nil
	}
	x, err := strconv.ParseFloat(strings.TrimSpace(stored), 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return stored, Text, err
	}
	value, kind := r.days.spell(stored, x, format.Kind)
	return value, kind, nil
}
