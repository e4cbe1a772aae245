package files

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wherefore-kernel/wherefore/internal/files/xlsx"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/wording/nearest"
)

// request is the user's options, checked and in standard spelling.
type request struct {
	source.ReadOptions
	format      source.Format // empty if the extension is to tell
	area        xlsx.Area     // that Range names
	columnTypes []*types.Type // one for each of ColumnTypes
}

var (
	formats = map[string]source.Format{
		"csv": source.CSV, "tsv": source.CSV, "json": source.JSON, "jsonl": source.JSON, "ndjson": source.JSON,
		"parquet": source.Parquet, "xlsx": source.Excel,
	}
	formatNames = map[source.Format]string{source.CSV: "CSV", source.JSON: "JSON", source.Parquet: "Parquet", source.Excel: "Excel"}

	// encodings gives keys of charsets. Windows-1252 is Latin-1 with signs such as € in place of controls that no text has,
	// and what is called Latin-1 often has them.
	encodings = map[string]string{
		"": "utf-8", "utf8": "utf-8", "utf16": "utf-16", "utf16le": "utf-16", "utf16be": "utf-16be",
		"latin1": "windows-1252", "iso88591": "windows-1252", "windows1252": "windows-1252", "cp1252": "windows-1252",
	}

	typeNames = map[string]*types.Type{
		"text": types.Text, "string": types.Text, "varchar": types.Text,
		"integer": types.Int, "int": types.Int, "int64": types.Int, "bigint": types.Int,
		"float": types.Float, "float64": types.Float, "double": types.Float,
		"boolean": types.Bool, "bool": types.Bool, "date": types.Date, "timestamp": types.Timestamp,
	}
	decimalName = regexp.MustCompile(`^(?:decimal|numeric)\((\d{1,2}),(\d{1,2})\)$`)
)

func newRequest(options source.ReadOptions) (request, error) {
	r := request{ReadOptions: options}
	var ok bool
	r.Format = strings.ToLower(r.Format)
	if r.format, ok = formats[r.Format]; !ok && r.Format != "" {
		return r, fmt.Errorf("engine.Format(%q): no such format%s",
			options.Format, nearest.Hint(r.Format, slices.Sorted(maps.Keys(formats))))
	}
	if r.Encoding, ok = encodings[strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(r.Encoding))]; !ok {
		return r, fmt.Errorf(`engine.Encoding(%q): the encodings are "utf-8", "latin-1", "windows-1252", "utf-16" and "utf-16be"; `+
			"save a file in any other as UTF-8", options.Encoding)
	}
	if r.Separator == `\t` || r.Separator == "" && r.Format == "tsv" {
		r.Separator = "\t"
	}
	if r.Records != "" {
		r.Records = "/" + strings.TrimPrefix(r.Records, "/")
	}
	switch {
	case utf8.RuneCountInString(r.Separator) > 1 || strings.ContainsAny(r.Separator, "\"\r\n\x00\uFFFD"):
		return r, fmt.Errorf("engine.Separator(%q): a separator is one character, and no quote or line end", r.Separator)
	case r.SkipRows != nil && *r.SkipRows < 0:
		return r, fmt.Errorf("engine.SkipRows(%d): the number cannot be negative", *r.SkipRows)
	case r.DecimalMark != "" && r.DecimalMark != "." && r.DecimalMark != ",":
		return r, fmt.Errorf(`engine.DecimalMark(%q): the mark is "." or ","`, r.DecimalMark)
	case r.DateFormat != "" && !yearDirective.MatchString(r.DateFormat):
		return r, fmt.Errorf(`engine.DateFormat(%q): a format is in strftime's notation and has a year, as in "%%d/%%m/%%Y"`,
			r.DateFormat)
	case confusesMonths(r.DateFormat):
		return r, fmt.Errorf("engine.DateFormat(%q): %%m is the month and %%M the minute; a format has each at most once, "+
			"a day needs a month, and a minute an hour", r.DateFormat)
	}
	if r.Range != "" {
		var err error
		if r.area, err = xlsx.ParseArea(r.Range); err != nil {
			return r, fmt.Errorf("engine.Range(%q): %w", r.Range, err)
		}
	}
	for _, c := range r.ColumnTypes {
		t, err := parseType(c.Type)
		if err != nil {
			return r, fmt.Errorf("engine.ColumnType(%q, %q): %w", c.Column, c.Type, err)
		}
		r.columnTypes = append(r.columnTypes, t)
	}
	return r, nil
}

func parseType(name string) (*types.Type, error) {
	name = strings.ToLower(strings.ReplaceAll(name, " ", ""))
	if t, ok := typeNames[name]; ok {
		return t, nil
	}
	if m := decimalName.FindStringSubmatch(name); m != nil {
		precision, _ := strconv.Atoi(m[1]) // the pattern allows only digits
		scale, _ := strconv.Atoi(m[2])
		if precision < 1 || precision > types.MaxPrecision || scale > precision {
			return nil, fmt.Errorf("a decimal has 1 to %d digits, and no more than those after the point", types.MaxPrecision)
		}
		return types.DecimalOf(precision, scale), nil
	}
	return nil, errors.New("the types are text, integer, float, decimal(p,s), boolean, date and timestamp")
}

// suits refuses an option that would have no effect on a format.
func (r request) suits(format source.Format) error {
	csv, json, excel := format == source.CSV, format == source.JSON, format == source.Excel
	for _, option := range []struct {
		name         string
		given, suits bool
	}{
		{"Records", r.Records != "", json},
		{"Sheet", r.Sheet != "", excel},
		{"Range", r.Range != "", excel},
		{"Separator", r.Separator != "", csv},
		{"Header", r.Header != nil, csv || excel},
		{"SkipRows", r.SkipRows != nil, csv || excel},
		{"Footer", r.Footer != "", csv || excel},
		{"KeepApostrophes", r.KeepApostrophes, csv},
		{"Encoding", r.Encoding != "utf-8", csv},
		{"DecimalMark", r.DecimalMark != "", csv || excel},
		{"DateFormat", r.DateFormat != "", csv || json || excel},
		{"NullWords", r.NullWords != nil, csv || json || excel},
		{"ColumnType", len(r.ColumnTypes) > 0, csv || json || excel},
	} {
		if option.given && !option.suits {
			return fmt.Errorf("engine.%s does not apply to %s", option.name, formatNames[format])
		}
	}
	return nil
}

// giveTypes marks the columns that the user gave a type. Of two types for one column the later wins.
func (r request) giveTypes(columns []*column) error {
	names := make([]string, len(columns))
	for i, c := range columns {
		if names[i] = c.name; r.AsTyped {
			c.given = types.Text
		}
	}
	for i, given := range r.ColumnTypes {
		at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, given.Column) })
		if at < 0 {
			return fmt.Errorf("engine.ColumnType(%q, %q): no column %[1]q of plain values%[3]s",
				given.Column, given.Type, nearest.Hint(given.Column, names))
		}
		columns[at].given = r.columnTypes[i]
	}
	return nil
}
