package ducksql

// This file gives what DuckDB's readers yield the types of the table.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// fileValue converts what a reader yields into the types of the table.
type fileValue struct {
	json  bool
	depth int // of lambdas, which name their parameters by it
}

// convert returns value, which is held as s says, in the type want.
func (v fileValue) convert(value string, s source.Stored, want *types.Type) string {
	cast := func(value string) string { return "CAST(" + value + " AS " + quote.Type(want) + ")" }
	switch {
	case s.Type.Kind == types.KindNull && want.Kind != types.KindNull:
		return nullOfStoredType(want)
	case s.Type.Equal(want) && storedWithin(s, source.Exact):
		return value
	case s.Form == source.Counted:
		if s.Held == source.TimesOfDay {
			value = "epoch_us(" + value + ")"
		}
		return "CASE WHEN " + value + " IS NOT NULL THEN " + cast(fmt.Sprintf(duckCounts[s.Count.Unit], gen.Counted(value, s, ""))) + " END"
	case !s.Type.Nested():
		switch s.Form {
		case source.Instant:
			value = instantInUTC(value)
		case source.Spelt, source.InPath:
			if s.Numerals {
				value = unmarkNumerals(value)
			}
			value = spelledValue(value, s.Spelling, s.Type)
		default:
			return cast(value)
		}
		if s.Type.Equal(want) {
			return value
		}
		return cast(value)
	case s.Type.Equal(want) && storedWithin(s, source.Cast):
		return cast(value)
	}

	inner := fileValue{v.json, v.depth + 1}
	x := fmt.Sprintf("member%d", v.depth)
	switch s.Type.Kind {
	case types.KindList:
		return fmt.Sprintf("list_transform(%s, lambda %s: %s)", value, x, inner.convert(x, s.Members[0], want.Elem))
	case types.KindMap:
		return fmt.Sprintf("map_from_entries(list_transform(map_entries(%s), lambda %s: {key: %s, value: %s}))", value, x,
			inner.convert("struct_extract("+x+", 'key')", s.Members[0], want.Key),
			inner.convert("struct_extract("+x+", 'value')", s.Members[1], want.Elem))
	}
	asText := v.json && awkwardKeys(s.Members)
	members := map[string]source.Stored{}
	for _, m := range s.Members {
		members[strings.ToLower(m.Name)] = m
	}
	fields := make([]string, len(want.Fields))
	for i, f := range want.Fields {
		field := nullOfStoredType(f.Type)
		if m, ok := members[strings.ToLower(f.Name)]; ok && asText {
			field = v.convert(jsonStoredMember(value, m), m, f.Type)
		} else if ok {
			field = v.convert("struct_extract("+value+", "+quote.Text(m.Key)+")", m, f.Type)
		}
		fields[i] = quote.Name(f.Name) + " := " + field
	}
	return fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN struct_pack(%s) END", value, strings.Join(fields, ", "))
}

// RowNumber is the Parquet reader's name for a row's place in its file.
const RowNumber = "file_row_number"

var duckCounts = map[source.Unit]string{
	source.Months: "DATE '1970-01-01' + to_months(CAST(%s AS INTEGER))", source.Days: "DATE '1970-01-01' + CAST(%s AS INTEGER)",
	source.Microseconds: "make_timestamp(%s)", source.Duration: "struct_pack(seconds := %s)", source.RowNumbers: "%s",
}

// storedWithin reports whether all of s keeps its names, and needs no more than the given form, Exact or Cast.
func storedWithin(s source.Stored, most source.Form) bool {
	return s.Form <= most && !slices.ContainsFunc(s.Members, func(m source.Stored) bool {
		return m.Name != m.Key || !storedWithin(m, most)
	})
}

func storedLeafType(s source.Stored) string {
	switch s.Form {
	case source.Spelt:
		return "VARCHAR"
	case source.Raw:
		return "JSON"
	default:
		return quote.Type(s.Type)
	}
}

func folderValue(pathColumn, key string) string {
	return fmt.Sprintf("url_decode(regexp_extract(%s, %s, 1))", quote.Name(pathColumn), quote.Text(gen.FolderPattern(key)))
}

// instantInUTC does not depend on the session's time zone, as a cast would.
func instantInUTC(instant string) string {
	return fmt.Sprintf("CASE WHEN isfinite(%[1]s) THEN make_timestamp(epoch_us(%[1]s)) ELSE CAST(%[1]s AS TIMESTAMP) END",
		instant)
}

// Tidied applies the steps of a spelling that turn text into text.
func Tidied(text string, s source.Spelling) string {
	if s.Trim {
		text = "trim(" + text + ")"
	}
	if len(s.NullWords) > 0 {
		// A long IN would become a join, and so lose the order of the rows.
		text = fmt.Sprintf("CASE WHEN NOT list_contains([%[2]s], %[1]s) THEN %[1]s END", text, quote.Texts(s.NullWords))
	}
	if s.Guarded {
		text = fmt.Sprintf("CASE WHEN regexp_matches(%[1]s, %[2]s) THEN substring(%[1]s, 2) ELSE %[1]s END", text, quote.Text(source.Guarded))
	}
	if s.Amount {
		number := text
		if s.Currency != "" {
			number = fmt.Sprintf("replace(%s, %s, '')", text, quote.Text(s.Currency))
		}
		text = fmt.Sprintf(`CASE WHEN NOT regexp_matches(%[1]s, '\d') THEN '0' ELSE CASE WHEN regexp_matches(%[1]s, '[%[2]s]') THEN '-' ELSE '' END || `+
			`regexp_extract(%[3]s, '[\d.,](.*\d)?') END`, text, source.Negative, number)
	}
	for _, mark := range s.Thousands {
		text = fmt.Sprintf("replace(%s, %s, '')", text, quote.Text(mark))
	}
	if s.DecimalComma {
		text = "replace(" + text + ", ',', '.')"
	}
	return text
}

// narrowDigits is the most that a decimal of 64 bits holds. DuckDB parses a wider one forty times more slowly.
const narrowDigits = 18

// spelledValue returns the value of type t that text spells.
func spelledValue(text string, s source.Spelling, t *types.Type) string {
	text = Tidied(text, s)
	switch {
	case t.Kind == types.KindText:
		return text
	case len(s.DateFormats) > 0:
		text = fmt.Sprintf("strptime(%s, [%s])", text, quote.Texts(s.DateFormats))
		if s.Zoned {
			text = "make_timestamp(epoch_us(" + text + "))"
		}
	case s.Zoned:
		// A cast to TIMESTAMP drops an offset without applying it, and one to TIMESTAMPTZ assumes the session's zone.
		return fmt.Sprintf(`CASE WHEN regexp_matches(%[1]s, ':.*[+-]') THEN make_timestamp(epoch_us(CAST(%[1]s AS TIMESTAMPTZ))) `+
			"ELSE CAST(%[1]s AS TIMESTAMP) END", text)
	case t.Kind == types.KindDecimal && t.Precision > narrowDigits && t.Scale < narrowDigits:
		return fmt.Sprintf("coalesce(CAST(TRY_CAST(%[1]s AS %[2]s) AS %[3]s), CAST(%[1]s AS %[3]s))",
			text, quote.Type(types.DecimalOf(narrowDigits, t.Scale)), quote.Type(t))
	}
	return "CAST(" + text + " AS " + quote.Type(t) + ")"
}
