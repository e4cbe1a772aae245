// Package seed reads a CSV file as `dbt seed` does, which makes none of the judgements that Read makes.
package seed

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Options has the settings of a seed.
type Options struct {
	Delimiter string
	Types     map[string]*types.Type // by column
	// Copied is set if the database reads the file itself, as DuckDB does by default. The word null is then text like any other.
	Copied bool
}

// Read returns the rows of a file, as a table of some name. The session's engine converts them from text, as dbt's database would.
func Read(ctx context.Context, session *lazy.Session, table string, data []byte, o Options) (*source.Rows, error) {
	header, records, err := split(bytes.TrimPrefix(data, []byte("\ufeff")), cmp.Or(o.Delimiter, ","))
	if err != nil {
		return nil, err
	}
	texts, typed := &source.Rows{Values: make([][]any, len(records))}, &source.Rows{Name: table}
	for j, name := range header {
		texts.Columns = append(texts.Columns, types.Field{Name: "c" + strconv.Itoa(j), Type: types.Text})
		typed.Columns = append(typed.Columns, types.Field{Name: name, Type: cmp.Or(o.Types[name], guess(records, j))})
	}
	if o.Copied && !bytes.Contains(data, []byte(`"`)) {
		unquote(records)
	}
	for j, name := range header {
		t, guessed := typed.Columns[j].Type, o.Types[name] == nil
		for i, record := range records {
			var value any = record[j]
			if record[j] == "" || isNull(record[j]) && (t.Kind != types.KindText || !o.Copied) {
				value = nil
			} else if guessed && t.Numeric() {
				value = digits(record[j])
			}
			texts.Values[i] = append(texts.Values[i], value)
		}
	}
	scan := plan.NewScan(plan.Origin{}, texts)
	items := make([]plan.Item, len(header))
	for j, c := range scan.Columns() {
		value, err := plan.WrittenCast(plan.OpCast, c.Ref(), typed.Columns[j].Type)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", header[j], err)
		}
		items[j] = plan.Compute(c.Name, value)
	}
	converted, err := plan.NewProject(plan.Origin{}, scan, items)
	if err != nil {
		return nil, err
	}
	if typed.Values, err = session.Collect(ctx, converted); err != nil {
		return nil, fmt.Errorf("%w; column_types gives a column another type", err)
	}
	return typed, nil
}

func split(data []byte, delimiter string) (header []string, records [][]string, err error) {
	if !utf8.Valid(data) {
		return nil, nil, errors.New("the file is not UTF-8, which dbt needs; save it as that")
	}
	if !bytes.Contains(data, []byte("\n")) {
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	reader := csv.NewReader(bytes.NewReader(data))
	reader.LazyQuotes = true
	reader.Comma, _ = utf8.DecodeRuneInString(delimiter)
	if header, err = reader.Read(); errors.Is(err, io.EOF) {
		return nil, nil, errors.New("the file is empty; a seed starts with the names of its columns")
	}
	for err == nil {
		// The reader passes over blank lines, which in a file of one column are NULLs.
		for rest := data[reader.InputOffset():]; len(header) == 1; records = append(records, []string{""}) {
			var blank bool
			if rest, blank = bytes.CutPrefix(bytes.TrimPrefix(rest, []byte("\r")), []byte("\n")); !blank {
				break
			}
		}
		var record []string
		if record, err = reader.Read(); err == nil {
			records = append(records, record)
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, nil, err
	}
	for j, name := range header {
		if name == "" || slices.ContainsFunc(header[:j], func(other string) bool { return strings.EqualFold(name, other) }) {
			return nil, nil, fmt.Errorf("column %d needs a name of its own", j+1)
		}
	}
	return header, records, nil
}

// unquote takes apostrophes for quotes, as DuckDB does if each that opens a value also closes it.
func unquote(records [][]string) {
	for _, field := range slices.Concat(records...) {
		if strings.HasPrefix(field, "'") && (len(field) < 2 || !strings.HasSuffix(field, "'")) {
			return
		}
	}
	for _, record := range records {
		for j, field := range record {
			if strings.HasPrefix(field, "'") {
				record[j] = strings.ReplaceAll(field[1:len(field)-1], "''", "'")
			}
		}
	}
}

func isNull(text string) bool {
	text = strings.TrimSpace(text)
	return text == "" || strings.EqualFold(text, "null")
}

var (
	number  = regexp.MustCompile(`(?i)^[+-]?((\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(e[+-]?\d+)?|nan|inf|infinity)$`)
	instant = regexp.MustCompile(`^\d{4}-?\d\d-?\d\dT\d\d(:?\d\d(:?\d\d([.,]\d+)?)?)?(Z|[+-]\d\d(:?\d\d)?)?$`)
)

// digits takes from a number the marks that dbt passes over: of percentages, currencies and thousands.
func digits(text string) string {
	text, negative := strings.CutPrefix(strings.Trim(strings.TrimSpace(text), "%"), "-")
	if text = strings.ReplaceAll(strings.Trim(text, "؋$ƒ៛¥₡₱£€¢﷼₪₩₭₮₦฿₤₫"), ",", ""); negative {
		return "-" + text
	}
	return text
}

// guess gives a column the first of dbt's types that all its values have.
func guess(records [][]string, column int) *types.Type {
	all := func(are func(string) bool) bool {
		return !slices.ContainsFunc(records, func(r []string) bool { return !isNull(r[column]) && !are(strings.TrimSpace(r[column])) })
	}
	laidOut := func(layout string) func(string) bool {
		return func(text string) bool {
			_, err := time.Parse(layout, text)
			return err == nil && !strings.ContainsAny(text, ".,") // Go would take fractions of a second
		}
	}
	whole := func(text string) bool {
		f, _ := strconv.ParseFloat(strings.ReplaceAll(digits(text), "_", ""), 64)
		return f == math.Trunc(f) || math.IsNaN(f)
	}
	switch numbers := all(func(text string) bool { return number.MatchString(digits(text)) }); {
	case numbers && all(whole):
		return types.Integer(types.Int32)
	case numbers:
		return types.Float
	case all(laidOut("2006-1-2")):
		return types.Date
	case all(laidOut("2006-1-2 15:4:5")) || all(instant.MatchString):
		return types.Timestamp
	case all(func(text string) bool { return strings.EqualFold(text, "true") || strings.EqualFold(text, "false") }):
		return types.Bool
	default:
		return types.Text
	}
}
