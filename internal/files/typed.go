package files

// This file serves small tables that people fill in, whose cells are read as they were typed and whose mistakes are named by row.

import (
	"context"
	"math/big"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/files/xlsx"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

// asTyped spells a sheet's number so that its decimal mark cannot be taken for one of thousands.
func asTyped(number string, format xlsx.Format, mark string) string {
	sign := ""
	if x, ok := new(big.Rat).SetString(number); ok && format.Percent {
		places, _ := x.Mul(x, big.NewRat(100, 1)).FloatPrec()
		number, sign = x.FloatString(places), "%"
		if format.Plus && x.Sign() >= 0 {
			number = "+" + number
		}
	}
	if whole, fraction, _ := strings.Cut(number, "."); len(fraction) == 3 && whole != "0" {
		number += "0"
	}
	if mark == "," {
		number = strings.Replace(number, ".", ",", 1)
	}
	return number + sign
}

// RowNumbers gives the number that a spreadsheet shows beside each row of a table in one CSV file or sheet on this machine. The caller
// should check that there are as many as the table has rows.
func RowNumbers(ctx context.Context, file *source.File) (numbers []int, err error) {
	part := file.Parts[0]
	if part.Decoded != "" {
		part.Compression, part.CSV.Encoding = source.Uncompressed, "utf-8"
	}
	err = eachDataRow(ctx, part.Decoded+part.Paths[0], part, func(r row) bool {
		leftOut := func(cells []string) bool { return slices.Equal(cells, fitted(r.cells, len(cells))) }
		if filled(r.cells) > 0 && !slices.ContainsFunc(part.CSV.LeftOut, leftOut) {
			numbers = append(numbers, r.above+1)
		}
		return true
	})
	return numbers, err
}
