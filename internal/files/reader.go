package files

import (
	"context"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// reader makes a probe's passes over CSV and JSON files, and judges nothing. It is embedded for the files that DuckDB
// can open, and distant for those that stay on a cluster.
type reader interface {
	// ends visits both ends of each file, in order.
	ends(ctx context.Context, paths []string, visit func(Ends) error) error
	// decode readies a file for the reader, and returns what a source.Part has for Decoded.
	decode(ctx context.Context, f Ends) (string, error)
	// sniff proposes a CSV file's separator, or nothing.
	sniff(ctx context.Context, f Ends) string
	// readCSV calls read until it gets through the part's files, and amends their layout as it must.
	readCSV(ctx context.Context, part *csvPart, read func() error) error
	// bareGuard reports whether some CSV value that has no quotes matches source.Guarded.
	bareGuard(ctx context.Context, values Values) (bool, error)
	// eachStructure passes on the rows of structures for a part's records.
	eachStructure(ctx context.Context, part *source.Part, add addStructure) error
	// checkKeys fails on an object that has a key twice, unless a scan of the part's columns would.
	checkKeys(ctx context.Context, part source.Part) error

	// pass runs a query over the values, and calls visit after it has scanned each row into dst. The query calls them
	// texts, groups them by i, and keeps to the SQL that users can write.
	pass(ctx context.Context, values []Values, query string, dst []any, visit func() error) error
	// digests returns a digest, which may be none, of the values under each index, and what a survey is to read in their place.
	digests(ctx context.Context, values []Values, indexes int) ([]digest, []Values, error)
	// weight is the expression for the number of values that a row of texts stands for.
	weight() string
	// length names the cheapest function for the length of a text, which may count bytes or characters.
	length() string

	// locate finds a value at the only place of the values. The line is 0 if it cannot be told.
	locate(ctx context.Context, values []Values, value string) (path string, line int)
	// unclosedArray reports the fault in a JSON file that starts an array and does not end it.
	unclosedArray(ctx context.Context, f Ends) error
	// strayRecord reports the first record that is not an object, in files where others are.
	strayRecord(ctx context.Context, parts []source.Part) error
	// explain places an error that a pass over JSON files met.
	explain(err error, scanned *source.File) error
}

// Values asks for the text at some places of a part. It stands for a table with a row for each value that is not NULL:
// i, the index of its place; v, the value; and t, the value without spaces around it.
type Values struct {
	Format source.Format
	Part   source.Part // whose Columns, in JSON, have text at each place
	Width  int         // of CSV
	Places []Place
	Apart  []Apart
	Bare   bool // asks a cluster for only the CSV values that have no quotes

	listed []entry // from digests, in place of all the above
}

// Place is a CSV column, or a plain value in JSON records.
type Place struct {
	Index int
	Cell  int    // in a CSV row
	Steps []Step // from a JSON record
}

// Step leads from a value to a part of it.
type Step struct {
	Kind types.Kind
	Name string // of a struct's field
}

// Apart sets apart the CSV rows that a layout would leave out. Each gives the value x under Index, once for each place.
// Of several that would, the first applies.
type Apart struct {
	Layout source.CSVLayout
	Index  int
}

// leftOut is the Index of rows that give no value.
const leftOut = -1
