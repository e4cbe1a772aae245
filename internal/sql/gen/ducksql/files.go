package ducksql

// This file calls DuckDB's readers of files.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Scan returns a table expression that gives the rows of f in file order, with the names of f.Fields and the
// types that quote.Type gives them. A column that is stored in its own type is passed on untouched, so that filters
// and projections reach the reader.
func Scan(f *source.File) string {
	selects := make([]string, len(f.Parts))
	before := 0
	for i, part := range f.Parts {
		selects[i], before = scanFilePart(f, part, before), before+len(part.Paths)
	}
	return "(" + strings.Join(selects, " UNION ALL ") + ")"
}

// filePathColumn is the reader's name for the path that a row came from. Only under DuckDB's own name does a filter
// on it spare whole files, so another is used only where that one is taken, or where fileNumber needs all the files.
func filePathColumn(part source.Part) string {
	name := "filename"
	if repeatsPath(part) {
		name += "_"
	}
	for slices.ContainsFunc(part.Columns, func(s source.Stored) bool { return strings.EqualFold(s.Key, name) }) {
		name += "_"
	}
	return name
}

func repeatsPath(part source.Part) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(part.Paths)))) < len(part.Paths)
}

// fileNumber gives the number of a row's file in a part, which is the same in each query. DuckDB's own counts only the files that a
// filter on their folders has left.
func fileNumber(part source.Part) string {
	if repeatsPath(part) || !slices.ContainsFunc(part.Columns, func(s source.Stored) bool { return s.Form == source.InPath }) {
		return "file_index"
	}
	return fmt.Sprintf("enum_code(CAST(%s AS ENUM(%s)))", quote.Name(filePathColumn(part)), quote.Texts(part.Paths))
}

// scanFilePart takes the number of files in the parts before this one.
func scanFilePart(f *source.File, part source.Part, before int) string {
	stored := map[string]int{}
	for i, s := range part.Columns {
		stored[strings.ToLower(s.Name)] = i
	}
	from, cell := filePartReader(f.Format, part)
	columns := make([]string, len(f.Columns))
	for i, c := range f.Columns {
		value := nullOfStoredType(c.Type)
		if at, ok := stored[strings.ToLower(c.Name)]; ok {
			s := part.Columns[at]
			read := fileValue{json: f.Format == source.JSON}
			if s.Form == source.InPath {
				value = read.convert(folderValue(filePathColumn(part), s.Key), s, c.Type)
			} else {
				value = read.convert(cell(at), s, c.Type)
			}
		}
		if f.Placed && c.Name == source.Place && len(f.Sizes) == 1 { // a filter on the bare column spares most of the file
			value = source.Place
		} else if f.Placed && c.Name == source.Place {
			value = fmt.Sprintf("((%s::BIGINT + %d) << 40) + file_row_number", fileNumber(part), before)
		}
		columns[i] = value + " AS " + quote.Name(c.Name)
	}
	return "SELECT " + strings.Join(columns, ", ") + " FROM " + from
}

// filePartReader returns what follows FROM, and a function that gives a stored column as the reader yields it.
func filePartReader(format source.Format, part source.Part) (from string, cell func(int) string) {
	inFile := slices.DeleteFunc(slices.Clone(part.Columns), func(s source.Stored) bool { return s.Form == source.InPath })
	var more string
	if len(inFile) < len(part.Columns) {
		more = ", filename = " + quote.Text(filePathColumn(part))
	}
	byKey := func(i int) string { return quote.Name(part.Columns[i].Key) }
	switch format {
	case source.CSV:
		cellTypes := make([]string, len(inFile))
		for i, s := range inFile {
			cellTypes[i] = storedLeafType(s)
		}
		from = csvReaderCall(part, cellTypes, more)
		if leftOut := RowLeftOut(part.CSV, len(inFile)); leftOut != "" {
			from += " WHERE NOT (" + leftOut + ")"
		}
		return from, func(i int) string {
			if i == 0 && part.CSV.NullRows {
				return fmt.Sprintf("CASE WHEN NOT (%s) THEN %s END", nullRow(len(inFile)), Cell(0))
			}
			return Cell(i)
		}
	case source.JSON:
		return jsonPartReader(part, inFile, more)
	default:
		// Writers leave NaN out of the least and greatest values that they record, by which DuckDB would settle a filter.
		return fmt.Sprintf("read_parquet(%s, hive_partitioning = false, can_have_nan = true%s)", Paths(part.Paths), more), byKey
	}
}

var literalPath = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

// Paths returns a list of exactly these files. DuckDB takes every path for a pattern.
func Paths(paths []string) string {
	literal := make([]string, len(paths))
	for i, path := range paths {
		literal[i] = literalPath.Replace(path)
	}
	return "[" + quote.Texts(literal) + "]"
}

// Cell names a cell of a CSV row, counting from 0.
func Cell(i int) string { return fmt.Sprintf("cells.c%d", i) }

// Cells returns a table expression for the rows of a CSV part as text, with none left out.
func Cells(part source.Part, width int) string {
	return csvReaderCall(part, slices.Repeat([]string{"VARCHAR"}, width), "")
}

// CheckWidths returns a query that fails on a CSV row with too many cells, even if the spare ones are empty. A
// scan lets those pass, though in 1,Smith, John, they show that the values have shifted.
func CheckWidths(part source.Part, width int) string {
	return "SELECT count(*) FROM " + csvReaderCall(part, slices.Repeat([]string{"VARCHAR"}, width), ", nullstr = CAST([] AS VARCHAR[])")
}

// RowLeftOut returns the condition, never NULL, under which a CSV row is no data, or nothing if all rows are.
// It looks at the first width cells.
func RowLeftOut(layout source.CSVLayout, width int) string {
	if !layout.BlankRows && len(layout.LeftOut) == 0 {
		return ""
	}
	cells := make([]string, width)
	for i := range cells {
		cells[i] = Cell(i)
	}
	// The first cell alone clears nearly every row, and CASE spares the work on the others.
	var conditions []string
	if layout.BlankRows {
		data := fmt.Sprintf("%s >= '!' AND %[1]s < '~'", cells[0])
		if layout.NullRows {
			data += " OR " + nullRow(width)
		}
		conditions = append(conditions, fmt.Sprintf(`CASE WHEN %s THEN false ELSE regexp_full_match(concat(%s), '[\s\pZ]*') END`,
			data, strings.Join(cells, ", ")))
	}
	for _, row := range layout.LeftOut {
		conditions = append(conditions, fmt.Sprintf(
			"CASE WHEN coalesce(trim(%s), '') = %s THEN [coalesce(trim(c), '') FOR c IN [%s]] = [%s] ELSE false END",
			cells[0], quote.Text(row[0]), strings.Join(cells, ", "), quote.Texts(row[:width])))
	}
	return strings.Join(conditions, " OR ")
}

// nullRow is the condition, never NULL, under which a CSV row is what source.CSVLayout says of NullRows.
func nullRow(width int) string {
	conditions := []string{Cell(0) + " IS NOT DISTINCT FROM ''"}
	for i := 1; i < width; i++ {
		conditions = append(conditions, Cell(i)+" IS NULL")
	}
	return strings.Join(conditions, " AND ")
}

func csvReaderCall(part source.Part, cellTypes []string, more string) string {
	l := part.CSV
	columns := make([]string, len(cellTypes))
	for i, t := range cellTypes {
		columns[i] = fmt.Sprintf("c%d: '%s'", i, t)
	}
	if l.QuotedEmpty {
		more += ", allow_quoted_nulls = false"
	}
	if l.MaxRowBytes > 0 {
		more += fmt.Sprintf(", max_line_size = %d, buffer_size = %d", l.MaxRowBytes, 2*l.MaxRowBytes)
	}
	if l.LineEnd != "" {
		more += ", new_line = " + strings.ReplaceAll(strconv.Quote(l.LineEnd), `"`, "'") // DuckDB takes only the escapes
	}
	if l.MixedLineEnds {
		more += ", strict_mode = false"
	}
	if l.ShortRows {
		more += ", null_padding = true"
	}
	if l.Serial {
		more += ", parallel = false"
	}
	return fmt.Sprintf("read_csv(%s, auto_detect = false, header = false, skip = %d, delim = %s, quote = %s, "+
		"escape = %s, columns = {%s}, %s%s) AS cells",
		textPaths(part), l.Skip, quote.Text(l.Separator), quote.Text(l.Quote), quote.Text(l.Escape),
		strings.Join(columns, ", "), textFileOptions(part), more)
}

// textPaths lists the files of a CSV or JSON part, or else their copies.
func textPaths(part source.Part) string {
	paths := make([]string, len(part.Paths))
	for i, path := range part.Paths {
		paths[i] = part.Decoded + path
	}
	return Paths(paths)
}

func textFileOptions(part source.Part) string {
	if part.Compression != source.Uncompressed && part.Decoded == "" {
		return "compression = " + quote.Text(string(part.Compression)) + ", hive_partitioning = false"
	}
	return "compression = 'uncompressed', hive_partitioning = false"
}

func nullOfStoredType(t *types.Type) string { return "CAST(NULL AS " + quote.Type(t) + ")" }
