package xlsx

import (
	"errors"
	"strings"

	"github.com/xuri/excelize/v2"
)

// Area is a rectangle of cells, counted from 1. The zero value stands for all of a sheet.
type Area struct{ Top, Left, Bottom, Right int }

// ParseArea reads a range such as B3:F20. One such as B3:F or B:F goes on to the sheet's end.
func ParseArea(text string) (Area, error) {
	corner := func(name string, otherwise int) (column, row int, err error) {
		if column, err = excelize.ColumnNameToNumber(name); err == nil {
			return column, otherwise, nil
		}
		return excelize.CellNameToCoordinates(name)
	}
	first, last, two := strings.Cut(strings.ReplaceAll(text, "$", ""), ":")
	if !two {
		last = first
	}
	left, top, firstErr := corner(first, 1)
	right, bottom, lastErr := corner(last, excelize.TotalRows)
	if firstErr != nil || lastErr != nil || left > right || top > bottom {
		return Area{}, errors.New(`a range names its top left and bottom right cells, as in "B3:F20"`)
	}
	return Area{top, left, bottom, right}, nil
}

func (a Area) has(row, column int) bool {
	return a == Area{} || a.Top <= row && row <= a.Bottom && a.Left <= column && column <= a.Right
}

// Address names a cell, as in C5.
func Address(row, column int) string {
	name, _ := excelize.CoordinatesToCellName(column, row) // callers keep within a sheet
	return name
}
