package source

import "regexp"

// ReadOptions is what the user asked of a file. The zero value of each field leaves the matter to the probe.
type ReadOptions struct {
	Format      string // as the user spelt it: "csv", "tsv", "json", "jsonl", "parquet" or "xlsx"
	Sheet       string
	Range       string // of a sheet's cells, such as "B3:F20"
	Separator   string
	Header      *bool
	SkipRows    *int
	Footer      string // how the first row below the table starts
	Encoding    string
	DateFormat  string // in strftime's notation
	DecimalMark string
	Records     string   // a JSON Pointer
	NullWords   []string // empty but not nil when the user wants none
	ColumnTypes []ColumnType

	KeepApostrophes bool // even those that Write would have put before text
	AsTyped         bool // every column is text, no row is one of totals, and a sheet's percentages have their sign
}

// ColumnType is the type that the user gave a column, in the user's words.
type ColumnType struct {
	Column, Type string
}

// WriteOptions is what the user asked of a written file.
type WriteOptions struct {
	KeepFormulas bool // leave CSV text as it is, even where a spreadsheet would run it
}

var sheetInPath = regexp.MustCompile(`(?i)^(.*\.xls[xm])#([^/]+)$`)

// CutSheet splits a path such as book.xlsx#Orders, for the places that take a path and no options. Any other has no sheet.
func CutSheet(path string) (file, sheet string) {
	if m := sheetInPath.FindStringSubmatch(path); m != nil {
		return m[1], m[2]
	}
	return path, ""
}
