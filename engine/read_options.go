package engine

// This file has the options of Read.

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

// ReadOption settles something that Read would otherwise work out from the file.
type ReadOption struct {
	source string // the option as Go text
	apply  func(*source.ReadOptions)
}

// Format names the format of a file whose extension does not: "csv", "tsv", "json", "jsonl", "parquet" or "xlsx".
func Format(name string) ReadOption {
	return ReadOption{fmt.Sprintf("engine.Format(%q)", name), func(o *source.ReadOptions) { o.Format = name }}
}

// Sheet names the sheet of a workbook to read. Without it, only one of the sheets that are not hidden may have values.
func Sheet(name string) ReadOption {
	return ReadOption{fmt.Sprintf("engine.Sheet(%q)", name), func(o *source.ReadOptions) { o.Sheet = name }}
}

// Range says which cells of a sheet are the table, with its header: "B3:F20", or "B3:F" down to the end. No title, row of
// totals or footer is then left out unasked.
func Range(cells string) ReadOption {
	return ReadOption{fmt.Sprintf("engine.Range(%q)", cells), func(o *source.ReadOptions) { o.Range = cells }}
}

// Separator gives the character between the fields of a CSV file, such as ";" or "\t".
func Separator(text string) ReadOption {
	return ReadOption{fmt.Sprintf("engine.Separator(%q)", text), func(o *source.ReadOptions) { o.Separator = text }}
}

// Header says whether the first row of a CSV file or a sheet names its columns. Without one they are column1, column2 and so on.
func Header(present bool) ReadOption {
	return ReadOption{fmt.Sprintf("engine.Header(%t)", present), func(o *source.ReadOptions) { o.Header = &present }}
}

// SkipRows gives the number of rows, blank ones included, above the table in a CSV file or a sheet. No title, row of units, row of
// totals or footer is then left out unasked.
func SkipRows(n int) ReadOption {
	return ReadOption{fmt.Sprintf("engine.SkipRows(%d)", n), func(o *source.ReadOptions) { o.SkipRows = &n }}
}

// Footer gives the text with which the first row below the table in a CSV file or a sheet starts, such as "Closing balance". That row
// and the rest are left out. A file that has no such row is an error, since it may be cut short.
func Footer(start string) ReadOption {
	return ReadOption{fmt.Sprintf("engine.Footer(%q)", start), func(o *source.ReadOptions) { o.Footer = start }}
}

// Encoding names the encoding of a CSV file that is not in UTF-8: "latin-1", "windows-1252", "utf-16" or "utf-16be". A
// file that starts with a byte order mark needs none.
func Encoding(name string) ReadOption {
	return ReadOption{fmt.Sprintf("engine.Encoding(%q)", name), func(o *source.ReadOptions) { o.Encoding = name }}
}

// KeepApostrophes reads CSV text such as "'=1+1" as it stands. Without it, a file that is quoted as Write quotes loses the
// apostrophes that Write puts before such text.
func KeepApostrophes() ReadOption {
	return ReadOption{"engine.KeepApostrophes()", func(o *source.ReadOptions) { o.KeepApostrophes = true }}
}

// DateFormat says how dates or timestamps are written, in strftime's notation: "%d/%m/%Y", "%m/%d/%Y %H:%M".
//
// It applies to each column that it fits. A time may follow a date, and numbers that touch, as in %d%m%y, need their leading
// zeros. It refuses `%M`, the minute, in the place of `%m`, the month. Its `%Z` takes `UTC`, `GMT` and names such as
// `Europe/London`, but not `BST` or `CST`, which have several meanings.
func DateFormat(format string) ReadOption {
	return ReadOption{fmt.Sprintf("engine.DateFormat(%q)", format), func(o *source.ReadOptions) { o.DateFormat = format }}
}

// DecimalMark says whether "." or "," starts the fraction of a number in a CSV file. The other may group thousands.
func DecimalMark(mark string) ReadOption {
	return ReadOption{fmt.Sprintf("engine.DecimalMark(%q)", mark), func(o *source.ReadOptions) { o.DecimalMark = mark }}
}

// Records says where a JSON file has its list of rows, if that lies within paging details or the like. The place is a JSON
// Pointer: "/data" in {"meta": {...}, "data": [...]}, "/result/items" deeper down, and "/1" in [{"page": 1}, [...]].
func Records(pointer string) ReadOption {
	return ReadOption{fmt.Sprintf("engine.Records(%q)", pointer), func(o *source.ReadOptions) { o.Records = pointer }}
}

// NullWords lists the words that mean NULL in every column of a CSV or JSON file. They take the place of the usual
// ones, such as NA and NULL, which count only in CSV columns that are not text.
//
// They match as text, so -999 is not -999.0.
func NullWords(words ...string) ReadOption {
	words = append([]string{}, words...)
	quoted := lists.Map(words, strconv.Quote)
	return ReadOption{
		"engine.NullWords(" + strings.Join(quoted, ", ") + ")",
		func(o *source.ReadOptions) { o.NullWords = words },
	}
}

// ColumnType gives a column its type: "text", "integer", "float", "decimal(15,2)", "boolean", "date" or "timestamp".
// In JSON the column may be a path such as "user.zip". A value that the type cannot hold is an error, and is never
// rounded to fit an integer or a decimal. The option can be repeated.
func ColumnType(column, typ string) ReadOption {
	return ReadOption{fmt.Sprintf("engine.ColumnType(%q, %q)", column, typ), func(o *source.ReadOptions) {
		o.ColumnTypes = append(o.ColumnTypes, source.ColumnType{Column: column, Type: typ})
	}}
}
