package source

// This file describes a table in files.

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Format is a way of storing a table.
type Format string

// The formats. CSV covers every separator, and JSON covers JSON Lines.
const (
	CSV     Format = "csv"
	JSON    Format = "json"
	Parquet Format = "parquet"
	Excel   Format = "xlsx" // which no File has, since a sheet is read from a copy in CSV
)

// File is a table stored in one or more files. It is immutable, describes one version of them, and leaves nothing for
// an engine to guess.
type File struct {
	Name    string // the stem of the file or folder, such as "calls"
	Format  Format
	Columns []types.Field
	Parts   []Part           // in the order of their rows, at least one
	Sizes   map[string]int64 // of each file in bytes, by its path
	Notes   []string         // the judgements made in reading it, each a phrase for the user
	Placed  bool             // set by WithPlaces

	whole *File // the table that this one was made from, which keeps the decoded copies alive
}

// Table returns the stem of the file or folder.
func (f *File) Table() string { return f.Name }

// Fields returns the columns.
func (f *File) Fields() []types.Field { return f.Columns }

// Place names the column that WithPlaces adds.
const Place = "file_row_number"

// HasPlaces reports whether the embedded engine can tell where each row is stored. It does so under two names, which a column of
// the files would hide.
func (f *File) HasPlaces() bool {
	hides := func(s Stored) bool {
		return slices.ContainsFunc([]string{s.Key, s.Name}, func(name string) bool { return strings.EqualFold(name, Place) || strings.EqualFold(name, "file_index") })
	}
	return f.Format == Parquet && len(f.Sizes) <= 1<<20 && !slices.ContainsFunc(f.Parts, func(part Part) bool { return slices.ContainsFunc(part.Columns, hides) })
}

// WithPlaces returns the table with one more column, which grows from row to row.
func (f *File) WithPlaces() *File {
	placed := *f
	placed.Columns, placed.Placed = append(slices.Clip(f.Columns), types.Field{Name: Place, Type: types.Int}), true
	return &placed
}

// Paths lists the files in the order of their rows.
func (f *File) Paths() []string {
	var paths []string
	for _, part := range f.Parts {
		paths = append(paths, part.Paths...)
	}
	return paths
}

// Probed returns the table as it was found, which Split and WithRaw make theirs from. It is the same until the files change.
func (f *File) Probed() *File {
	for f.whole != nil {
		f = f.whole
	}
	return f
}

// Split returns a table for each of the files, with the columns of them all.
func (f *File) Split() (each []*File) {
	for _, part := range f.Parts {
		for _, path := range part.Paths {
			one := *f
			part.Paths = []string{path}
			one.Parts, one.Sizes, one.whole = []Part{part}, map[string]int64{path: f.Sizes[path]}, f
			each = append(each, &one)
		}
	}
	return each
}

// WithRaw returns a table of JSON files in which one column is text: the JSON of its values.
func (f *File) WithRaw(name string) *File {
	raw := *f
	raw.Columns, raw.Parts, raw.whole = slices.Clone(f.Columns), slices.Clone(f.Parts), f
	for i, c := range raw.Columns {
		if c.Name == name {
			raw.Columns[i].Type = types.Text
		}
	}
	for i, part := range raw.Parts {
		raw.Parts[i].Columns = slices.Clone(part.Columns)
		for j, s := range part.Columns {
			if strings.EqualFold(s.Name, name) && s.Form != InPath {
				raw.Parts[i].Columns[j] = Stored{Name: s.Name, Key: s.Key, Type: types.Text, Form: Raw}
			}
		}
	}
	return &raw
}

// Part is a run of files that are read alike.
type Part struct {
	Paths       []string // absolute or URLs, and never patterns
	Compression Compression
	CSV         CSVLayout
	JSON        JSONLayout

	// Decoded is set where the embedded engine cannot decode the files, as with workbooks. Put before a path, it gives that of a copy in plain
	// UTF-8, which lasts as long as the File and its session.
	Decoded string

	// Columns are what the files hold. Each gives the table's column of its name, whose type may be wider. A column of
	// the table that the part lacks is NULL, as is a field of a struct.
	Columns []Stored
}

// CSVLayout says where the cells of a CSV file are. The cells of a row are the part's columns, in order. An empty
// line is no row, and an empty cell is NULL.
type CSVLayout struct {
	Encoding    string // "utf-8", "windows-1252", "utf-16" (little-endian) or "utf-16be"; a byte order mark overrules it
	Separator   string
	Quote       string // `"`, or nothing where quotes are ordinary text
	Escape      string // what stands before a quote inside quotes: `"` or `\`
	Skip        int    // the rows above the data: titles, empty lines and the header
	LineEnd     string // what ends a row, where the first line of the file does not show it
	QuotedEmpty bool   // `""` is empty text, and only a bare empty cell is NULL
	MaxRowBytes int    // room for the longest row, where it is over 2 MB

	Serial        bool       // the start of a row cannot be told from the middle of the file, so each file is read by one thread
	MixedLineEnds bool       // some lines end in LF and others in CRLF, or some rows that are left out have too many cells
	ShortRows     bool       // some rows that are left out have too few cells
	NullRows      bool       // a row whose first cell is `""` and whose others are NULL is all NULL, and is not blank
	BlankRows     bool       // rows of nothing but spaces and separators occur, and are left out
	LeftOut       [][]string // rows with these cells, once cut or padded, are no data: a repeated header, totals, a footer
}

// JSONLayout says where the records of a JSON file are.
type JSONLayout struct {
	Framing        Framing
	MaxRecordBytes int // room for the longest record, where it is over 16 MB

	// Within is a JSON Pointer, or empty. It leads from each of the file's Documents to a list of the records, or to null.
	Within string

	// Whole is set where each record is the value of the only column. Otherwise a record is an object of columns.
	Whole bool
}

// Framing is the way that JSON records follow each other.
type Framing uint8

// The framings.
const (
	Lines     Framing = iota // one record a line
	Array                    // the members of one array
	Documents                // one after another, over any number of lines
)

// Stored says how a file holds a column or a part of one.
type Stored struct {
	Name     string      // in the table; empty for a CSV column that is left out, and for a list's or map's members
	Key      string      // in the file, where it may be empty or differ from another only in letter case
	Type     *types.Type // once it is read
	Form     Form
	Held     Held     // in Parquet, where an engine may need to know
	Spelling Spelling // of a Spelt or InPath value
	Count    Count    // of a Counted value
	Numerals bool     // JSON may have numbers with a fraction or an exponent here, whose text is as the file has it
	Members  []Stored // a struct's fields, a list's member, or a map's key and value
}

// Form is what an engine must do to a stored value to give it its type.
type Form uint8

// The forms. That of a nested value is Exact, whatever its members need.
const (
	Exact   Form = iota // nothing
	Cast                // convert it from a kindred type, such as a 32-bit integer or a UUID
	Instant             // take a timestamp with a zone to UTC
	Spelt               // read it as text, and follow its Spelling
	Raw                 // give a JSON value's own text, even the quotes of a string
	InPath              // take it from the last folder named Key=value, undo %-escapes, and follow its Spelling
	Counted             // read it as an integer, and follow its Count
)

// Count says what an integer n in a Parquet file stands for, which is n*Step+Start of a unit.
type Count struct {
	Unit        Unit
	Step, Start int64
}

// Unit is what a Count counts.
type Unit uint8

// The units. Those of time count from the start of 1970.
const (
	Months Unit = iota + 1
	Days
	Microseconds
	Duration   // n is the digits of the only field of a struct, which is a decimal
	RowNumbers // n is not stored, but is the row's place in its file, from 0
)

// Held names what a Parquet file holds where the table has another type or name.
type Held string

// What not every engine can convert.
const (
	Nanoseconds Held = "timestamps in nanoseconds"
	TimesOfDay  Held = "times of day"
	Intervals   Held = "intervals"
	UUIDs       Held = "UUIDs"
	Geometries  Held = "geometries"

	// ClashingNames marks the fields of a struct or a table in which some Key is not the file's own.
	ClashingNames Held = "a name, or one beside it, that is empty or differs from another only in letter case"
)

// Patterns that mean the same in RE2 and in Java.
const (
	FormulaStart = `([\t\r\n]|[ \t\n\f\r]*[=+@＝＋＠－-])` // of text that a spreadsheet would run
	Blank        = `[\t\n\f\r\pZ]*\z`
	Guarded      = `^'+(` + FormulaStart + `|` + Blank + `)` // text to which Write has added an apostrophe
)

// Negative has the characters that make an amount negative.
const Negative = "-−–("

// Spelling says how text stands for a value. Its steps apply in order. After them a number is in SQL's notation, and
// a date or timestamp without formats is in ISO 8601's.
type Spelling struct {
	Trim         bool     // spaces around the value are dropped
	NullWords    []string // these mean NULL
	Amount       bool     // the value is negative if it has a sign of that, and zero if it has no digit
	Currency     string   // this is dropped from an amount, and then all else around its number
	Thousands    []string // these are dropped from a number
	DecimalComma bool
	Guarded      bool     // text that matches Guarded loses its first character
	DateFormats  []string // in strftime's notation; the first that fits applies
	Zoned        bool     // some timestamps have a zone, and are taken to UTC; the others are in UTC already
}
