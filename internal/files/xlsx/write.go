package xlsx

// This file writes tables as the sheets of a workbook.

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Table is what one sheet is to hold.
type Table struct {
	Name    string
	Columns []types.Field
	// Rows passes each row to yield, with its values in the forms of package types.
	Rows func(yield func(row []any) error) error
	// Formats has the code of a format for some columns of floats, by their positions.
	Formats map[int]string
}

// Write makes a workbook with a sheet for each table. It has no formulas, and each value is exact or else an error. Scratch
// is a folder for its temporary files, or empty for the system's.
func Write(out io.Writer, scratch string, tables ...Table) (err error) {
	w := writer{excelize.NewFile(excelize.Options{TmpDir: scratch}), map[string]int{}}
	defer func() { err = errors.Join(err, w.file.Close()) }()
	for i, t := range tables {
		if i == 0 {
			err = w.file.SetSheetName(w.file.GetSheetName(0), t.Name)
		} else if _, err = w.file.NewSheet(t.Name); err == nil && w.file.SheetCount <= i {
			err = errors.New("another sheet has that name")
		}
		if err != nil {
			return fmt.Errorf("the sheet %q: %w", t.Name, err)
		}
		if err := w.sheet(t); err != nil {
			return err
		}
	}
	if err := w.file.SetAppProps(&excelize.AppProperties{Application: application}); err != nil {
		return err
	}
	return w.file.Write(out)
}

type writer struct {
	file   *excelize.File
	styles map[string]int // by the code of their format
}

// sampleRows is the number of rows that the widths of columns are made to fit.
const sampleRows = 100

func (w writer) sheet(t Table) error {
	if len(t.Columns) > excelize.MaxColumns {
		return fmt.Errorf("a sheet holds %d columns, and there are %d; select fewer, or write Parquet", excelize.MaxColumns, len(t.Columns))
	}
	stream, err := w.file.NewStreamWriter(t.Name)
	if err != nil {
		return err
	}
	bold, err := w.file.NewStyle(&excelize.Style{NumFmt: 49, Font: &excelize.Font{Bold: true}})
	if err != nil {
		return err
	}
	header, widths := make([]any, len(t.Columns)), make([]int, len(t.Columns))
	for i, c := range t.Columns {
		if err := cmp.Or(checkType(c.Type), checkText(c.Name)); err != nil {
			return fmt.Errorf("column %.60q %w", c.Name, err)
		}
		header[i], widths[i] = excelize.Cell{StyleID: bold, Value: c.Name}, utf8.RuneCountInString(c.Name)
	}

	// The widths come before the rows in the file, so the first rows wait.
	waiting, written := [][]any{header}, 0
	flush := func() (err error) {
		if written == 0 {
			err = layOut(stream, widths)
		}
		for _, cells := range waiting {
			written++
			err = cmp.Or(err, stream.SetRow(Address(written, 1), cells))
		}
		waiting = waiting[:0]
		return err
	}
	err = t.Rows(func(row []any) error {
		n := written + len(waiting)
		if n == excelize.TotalRows {
			return fmt.Errorf("a sheet holds %d rows below its header, and there are more; write fewer, or write CSV or Parquet", n-1)
		}
		cells := make([]any, len(row))
		for i, value := range row {
			if value == nil {
				continue
			}
			cell, err := w.cell(value, t.Columns[i].Type, t.Formats[i])
			if err != nil {
				return fmt.Errorf("row %d of column %.60q %w", n, t.Columns[i].Name, err)
			}
			if cells[i] = cell; written == 0 {
				widths[i] = max(widths[i], utf8.RuneCountInString(strings.Trim(types.Format(value, t.Columns[i].Type), `"`)))
			}
		}
		if waiting = append(waiting, cells); n < sampleRows {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return cmp.Or(flush(), stream.Flush())
}

// layOut keeps the header in view, and gives room for so many characters. Excel shows #### for a number that lacks it.
func layOut(stream *excelize.StreamWriter, widths []int) error {
	for i, width := range widths {
		if err := stream.SetColWidth(i+1, i+1, float64(min(max(width, 9), 60)+4)); err != nil {
			return err
		}
	}
	return stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"})
}

func (w writer) cell(value any, t *types.Type, format string) (excelize.Cell, error) {
	stored, code, err := store(value, t)
	if code = cmp.Or(code, format); err != nil || code == "" {
		return excelize.Cell{Value: stored}, err
	}
	if _, known := w.styles[code]; !known {
		style := &excelize.Style{NumFmt: map[string]int{"0": 1, "@": 49}[code]}
		if style.NumFmt == 0 {
			style.CustomNumFmt = new(code)
		}
		w.styles[code], err = w.file.NewStyle(style)
	}
	return excelize.Cell{StyleID: w.styles[code], Value: stored}, err
}
