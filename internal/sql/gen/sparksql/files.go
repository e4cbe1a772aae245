package sparksql

// This file takes the rows of files from views that a cluster's readers give, and makes them the table's.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/files/disk"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// ReadAs returns the type in which a reader is to give a plain value. Only the dialect can follow a date format,
// or count nanoseconds.
func ReadAs(s source.Stored) *types.Type {
	switch {
	case len(s.Spelling.DateFormats) > 0:
		return types.Text
	case s.Held == source.Nanoseconds || s.Form == source.Counted:
		return types.Int
	default:
		return s.Type
	}
}

// PartColumns declares the columns of a part's view.
func PartColumns(format source.Format, part source.Part) string {
	columns := slices.DeleteFunc(slices.Clone(part.Columns), func(s source.Stored) bool {
		return s.Name == "" || format == source.Parquet && (s.Form == source.InPath || s.Count.Unit == source.RowNumbers || parquetRefusal(s) != "")
	})
	if len(columns) == 0 {
		return "`no column` INT"
	}
	return strings.Join(declared(format, columns), ", ")
}

// declared spells each value's name, if it has one, and the type in which it is read.
func declared(format source.Format, values []source.Stored) []string {
	spelt := make([]string, len(values))
	for i, s := range values {
		if spelt[i] = readerType(format, s); s.Name != "" {
			spelt[i] = Name(s.Name) + " " + spelt[i]
		}
	}
	return spelt
}

func readerType(format source.Format, s source.Stored) string {
	members := declared(format, s.Members)
	switch {
	case s.Type.Kind == types.KindStruct && s.Form != source.Counted:
		return "STRUCT<" + strings.Join(members, ", ") + ">"
	case s.Type.Kind == types.KindList:
		return "ARRAY<" + members[0] + ">"
	case s.Type.Kind == types.KindMap && format == source.Parquet:
		return "MAP<" + members[0] + ", " + members[1] + ">"
	case s.Type.Kind == types.KindMap:
		return "ARRAY<STRUCT<key: " + members[0] + ", value: " + members[1] + ">>"
	default:
		return Type(ReadAs(s))
	}
}

// parquetRefusal says what Spark's reader cannot read in a value, or nothing.
func parquetRefusal(s source.Stored) string {
	if s.Held != "" && s.Held != source.Nanoseconds {
		return string(s.Held)
	}
	for _, m := range s.Members {
		if refusal := parquetRefusal(m); refusal != "" {
			return refusal
		}
	}
	return ""
}

// Scan returns a table expression for the rows of f, given a view of each part. A column that the reader gives in
// its own type is passed on untouched, so that filters and projections reach the reader.
//
// Views of CSV and JSON keep the order of their files. Spark takes Parquet files by size, so where the order is wanted
// their rows are sorted.
func Scan(f *source.File, views []string, ordered bool) (string, error) {
	d := &spark{}
	selects := make([]string, len(f.Parts))
	for i, part := range f.Parts {
		scan := sparkPart{spark: d, Part: part, parquet: f.Format == source.Parquet}
		columns := make([]string, len(f.Columns))
		for j, c := range f.Columns {
			columns[j] = scan.column(c) + " AS " + Name(c.Name)
		}
		selects[i] = "SELECT " + strings.Join(columns, ", ") + " FROM " + Name(views[i]) + " AS " + partAlias
		if ordered && scan.parquet && len(part.Paths) > 1 {
			selects[i] = "(" + selects[i] + " ORDER BY " + scan.fileNumber() + ", " + partAlias + "." + scan.spare("row_index") + ")"
		}
	}
	return "(" + strings.Join(selects, " UNION ALL ") + ")", d.refusal
}

// partAlias tells a column of the reader's from one of the select list.
const partAlias = "`the part`"

type sparkPart struct {
	*spark
	source.Part
	parquet bool
}

func (p sparkPart) column(c types.Field) string {
	at := slices.IndexFunc(p.Columns, func(s source.Stored) bool { return strings.EqualFold(s.Name, c.Name) })
	if at < 0 {
		return sparkValue(nil, c.Type)
	}
	s := p.Columns[at]
	if !p.parquet {
		return p.convert(partAlias+"."+Name(s.Name), s, c.Type, 0)
	}
	// The other columns can be read, so this fails only a query that needs this one.
	if refusal := parquetRefusal(s); refusal != "" {
		message := fmt.Sprintf("on a cluster, the Parquet column %q cannot be read, since it has %s; leave it out with Select or Drop", s.Name, refusal)
		return sparkAs("raise_error("+Text(message)+")", c.Type)
	}
	if s.Form == source.InPath {
		text := sparkUnescaped("regexp_extract(" + p.filePath() + ", " + Text(gen.FolderPattern(s.Key)) + ", 1)")
		for _, word := range s.Spelling.NullWords {
			text = "nullif(" + text + ", " + Text(word) + ")"
		}
		return sparkAs(text, c.Type)
	}
	if s.Count.Unit == source.RowNumbers {
		return p.convert(partAlias+"."+p.spare("row_index"), s, c.Type, 0)
	}
	if s.Type.Kind == types.KindFloat {
		// This keeps filters from the reader, which would skip rows by statistics that leave NaN out.
		return "(" + partAlias + "." + Name(s.Name) + " * 1D)"
	}
	return p.convert(partAlias+"."+Name(s.Name), s, c.Type, 0)
}

// ParquetItems returns what the view of a Parquet part selects: the reader's columns, and where each row is from.
func ParquetItems(part source.Part) []string {
	p := sparkPart{Part: part}
	return []string{"*", p.spare("_metadata") + ".file_path AS " + p.spare("file_path"), p.spare("_metadata") + ".row_index AS " + p.spare("row_index")}
}

// spare adds underscores to a name until no column has it, as Spark does for its own.
func (p sparkPart) spare(name string) string {
	for slices.ContainsFunc(p.Columns, func(s source.Stored) bool { return strings.EqualFold(s.Name, name) && s.Form != source.InPath }) {
		name = "_" + name
	}
	return name
}

func (p sparkPart) filePath() string { return sparkUnescaped(partAlias + "." + p.spare("file_path")) }

func sparkUnescaped(text string) string { return "url_decode(replace(" + text + ", '+', '%2B'))" }

func (p sparkPart) fileNumber() string {
	paths := make([]string, len(p.Paths))
	for i, path := range p.Paths {
		_, rest := disk.Split(path)
		paths[i] = Text(rest)
	}
	path := "regexp_replace(" + p.filePath() + ", '^[^/]*(//[^/]*)?', '')"
	return fmt.Sprintf("coalesce(nullif(array_position(array(%s), %s), 0), raise_error(%s))",
		strings.Join(paths, ", "), path, Text("Spark names a file otherwise than it was listed, so the order of the rows is lost"))
}

// asRead reports whether the reader gives all of s in its type.
func (p sparkPart) asRead(s source.Stored) bool {
	return ReadAs(s) == s.Type && (!p.parquet || s.Type.Kind != types.KindMap) &&
		!slices.ContainsFunc(s.Members, func(m source.Stored) bool { return !p.asRead(m) })
}

// convert returns value, which the reader gave for s, in the type want.
func (p sparkPart) convert(value string, s source.Stored, want *types.Type, depth int) string {
	member := fmt.Sprintf("`member %d`", depth)
	switch {
	case s.Count.Unit == source.Duration:
		seconds := sparkAs(gen.Counted(value, s, "BD"), want.Fields[0].Type)
		return "CASE WHEN " + value + " IS NOT NULL THEN " + sparkStruct(want, []string{seconds}) + " END"
	case s.Form == source.Counted:
		value = fmt.Sprintf(sparkCounts[s.Count.Unit], gen.Counted(value, s, ""))
	case s.Type.Equal(want) && p.asRead(s):
		return value
	case s.Type.Kind == types.KindNull:
		return sparkValue(nil, want)
	case s.Type.Kind == types.KindList:
		return fmt.Sprintf("transform(%s, %s -> %s)", value, member, p.convert(member, s.Members[0], want.Elem, depth+1))
	case s.Type.Kind == types.KindMap:
		if p.parquet {
			value = "map_entries(" + value + ")"
		}
		entry := source.Stored{Type: s.Type.Member(), Members: slices.Clone(s.Members)}
		entry.Members[0].Name, entry.Members[1].Name = "key", "value"
		return p.convert(value, source.Stored{Type: types.ListOf(entry.Type), Members: []source.Stored{entry}}, types.ListOf(want.Member()), depth)
	case s.Type.Kind == types.KindStruct:
		fields := make([]string, len(want.Fields))
		for i, f := range want.Fields {
			fields[i] = sparkValue(nil, f.Type)
			if at := slices.IndexFunc(s.Members, func(m source.Stored) bool { return strings.EqualFold(m.Name, f.Name) }); at >= 0 {
				fields[i] = p.convert(sparkField(value, s.Members[at].Name), s.Members[at], f.Type, depth)
			}
		}
		return "CASE WHEN " + value + " IS NOT NULL THEN " + sparkStruct(want, fields) + " END"
	case s.Held == source.Nanoseconds:
		value = "timestamp_micros(" + value + " DIV 1000)"
	case len(s.Spelling.DateFormats) > 0:
		value = sparkAs(p.formatted(value, s.Spelling.DateFormats), s.Type)
	}
	return sparkAs(value, want)
}

var sparkCounts = map[source.Unit]string{
	source.Months: "add_months(DATE '1970-01-01', CAST(%s AS INT))", source.Days: "date_from_unix_date(CAST(%s AS INT))",
	source.Microseconds: "timestamp_micros(%s)", source.RowNumbers: "%s",
}

// formatted reads a timestamp by the first format that fits, and fails if none does.
func (p sparkPart) formatted(text string, formats []string) string {
	column := plan.NewColumn("", types.Text)
	attempts := make([]*plan.Expr, len(formats))
	for i, format := range formats {
		attempts[i] = plan.Must("try_strptime", column.Ref(), plan.Literal(format, types.Text))
	}
	attempts[len(formats)-1].Op = "strptime"
	return p.Expr(plan.Must(plan.OpCoalesce, attempts...), func(id plan.ID, _ string) string {
		if id == column.ID {
			return text
		}
		return fmt.Sprintf("`value %d`", id)
	})
}
