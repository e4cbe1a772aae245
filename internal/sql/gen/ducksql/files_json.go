package ducksql

// This file calls DuckDB's readers of JSON.

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// jsonPartReader is filePartReader for JSON. The fastest reader takes the columns straight from the file. It serves unless
// the text of each record has to be worked on.
func jsonPartReader(part source.Part, inFile []source.Stored, more string) (from string, cell func(int) string) {
	l := part.JSON
	if !l.Whole && l.Within == "" && !awkwardKeys(inFile) && !slices.ContainsFunc(inFile, hasNumerals) {
		columns := make([]string, len(inFile))
		for i, s := range inFile {
			columns[i] = quote.Text(s.Key) + ": " + quote.Text(jsonReaderType(s))
		}
		more += ", records = true, columns = {" + strings.Join(columns, ", ") + "}"
		return jsonReaderCall("read_json", part, more), func(i int) string { return quote.Name(part.Columns[i].Key) }
	}

	// Marking is slow, so the columns that need it are parsed apart, and only by a query that reads them.
	records := map[bool]*source.Stored{false: {Type: types.StructOf()}, true: {Type: types.StructOf()}}
	for _, s := range inFile {
		if record := records[hasNumerals(s)]; l.Whole {
			*record = s
		} else {
			record.Members = append(record.Members, s)
		}
	}
	names, texts := map[bool]string{false: "plain", true: "marked"}, map[bool]string{false: "json", true: markNumerals("json")}
	from = "(SELECT *"
	for _, marked := range []bool{false, true} {
		if record := records[marked]; record.Type.Kind != types.KindStruct || len(record.Members) > 0 {
			from += ", " + jsonAsStored(texts[marked], *record) + " AS " + names[marked]
		}
	}
	return from + " FROM " + Records(part) + ")", func(i int) string {
		s := part.Columns[i]
		switch marked := hasNumerals(s); {
		case l.Whole:
			return names[marked]
		case awkwardKeys(records[marked].Members):
			return jsonStoredMember(names[marked], s)
		default:
			return "struct_extract(" + names[marked] + ", " + quote.Text(s.Key) + ")"
		}
	}
}

// NoListInFile starts the error of a query that finds no list where a JSON part has its records. The file's path follows.
const NoListInFile = "no list of records in file "

// Records returns a table expression for the records of a JSON part, in a column named json, and their files' paths.
func Records(part source.Part) string {
	path := filePathColumn(part)
	documents := jsonReaderCall("read_json_objects", part, ", filename = "+quote.Text(path))
	if part.JSON.Within == "" {
		return documents
	}
	members := fmt.Sprintf(`CASE WHEN json_type(json, %s) IN ('ARRAY', 'NULL') THEN json_extract(json_extract(%s, %[1]s), '$[*]') `+
		`ELSE error('%[3]s"' || %s || '"') END`, quote.Text(part.JSON.Within), markNumerals("json"), NoListInFile, quote.Name(path))
	return fmt.Sprintf("(SELECT %s AS json, %s FROM (SELECT unnest(%s) AS member, %[2]s FROM %[4]s))",
		unmarkNumerals("member"), quote.Name(path), members, documents)
}

// DuckDB's parser makes a float of each number with a fraction or an exponent. So in a record's text such a number gives way
// to a string of a mark and its digits. The mark is a run of white space that no text has, which a cast to a number passes over.
const (
	numeralMark        = `\v\f\v\v\f`             // as a pattern
	escapedNumeralMark = `\u000B\f\u000B\u000B\f` // as DuckDB writes it in JSON
)

func hasNumerals(s source.Stored) bool {
	return s.Numerals || slices.ContainsFunc(s.Members, hasNumerals)
}

// markNumerals matches strings too, in order to pass over them, and then drops the empty marks that follow those.
func markNumerals(text string) string {
	const token = `("(?:[^"\\]|\\.)*")|(-?\d+[.eE][\d.eE+-]*)`
	return fmt.Sprintf(`replace(regexp_replace(%s, '%s', '\1"%s\2"', 'g'), '""%s"', '"')`,
		text, token, strings.ReplaceAll(escapedNumeralMark, `\`, `\\`), escapedNumeralMark)
}

// unmarkNumerals takes a plain value's text, or JSON.
func unmarkNumerals(text string) string {
	return fmt.Sprintf(`regexp_replace(%s, '^%s|"%s([^"]+)"', '\1', 'g')`,
		text, numeralMark, strings.ReplaceAll(escapedNumeralMark, `\`, `\\`))
}

var jsonFramings = map[source.Framing]string{
	source.Lines: "newline_delimited", source.Array: "array", source.Documents: "unstructured",
}

func jsonReaderCall(function string, part source.Part, more string) string {
	if part.JSON.MaxRecordBytes > 0 {
		more += fmt.Sprintf(", maximum_object_size = %d", part.JSON.MaxRecordBytes)
	}
	return fmt.Sprintf("%s(%s, format = '%s', %s%s)",
		function, textPaths(part), jsonFramings[part.JSON.Framing], textFileOptions(part), more)
}

// awkwardKeys reports whether an object has keys that a DuckDB struct cannot. It is then read as JSON text.
func awkwardKeys(members []source.Stored) bool {
	return slices.ContainsFunc(members, func(m source.Stored) bool { return m.Name != m.Key })
}

// jsonReaderType is the type in which the JSON reader is to yield s.
func jsonReaderType(s source.Stored) string {
	switch s.Type.Kind {
	case types.KindList:
		return jsonReaderType(s.Members[0]) + "[]"
	case types.KindMap:
		return "MAP(VARCHAR, " + jsonReaderType(s.Members[1]) + ")"
	case types.KindStruct:
		if awkwardKeys(s.Members) {
			return "JSON"
		}
		fields := make([]string, len(s.Members))
		for i, m := range s.Members {
			fields[i] = quote.Name(m.Key) + " " + jsonReaderType(m)
		}
		return "STRUCT(" + strings.Join(fields, ", ") + ")"
	default:
		return storedLeafType(s)
	}
}

func jsonAsStored(text string, s source.Stored) string {
	structure, _ := json.Marshal(jsonReaderType(s)) // a string always marshals
	return fmt.Sprintf("json_transform(%s, %s)", text, quote.Text(string(structure)))
}

var jsonPointerKey = strings.NewReplacer("~", "~0", "/", "~1")

// JSONPointer returns the step of a JSON Pointer that leads to a key.
func JSONPointer(key string) string { return "/" + jsonPointerKey.Replace(key) }

func jsonStoredMember(object string, m source.Stored) string {
	return jsonAsStored(fmt.Sprintf("json_extract(%s, %s)", object, quote.Text(JSONPointer(m.Key))), m)
}
