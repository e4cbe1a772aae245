package engine

// This file has the values that go into queries and come out of them.

import (
	"github.com/wherefore-kernel/wherefore/internal/frame/govalue"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Row is one row of a result, or one struct or map inside it. Its values are int64, float64, string, bool, []byte,
// time.Time in UTC, [Decimal], nil, []any and Row. An interval, a time of day, a UUID and the like are strings, as DuckDB
// writes them.
//
// Where a result has two columns of one name, the later ones are numbered as in DuckDB's subqueries: `id`, `id_1`, `id_2`.
// Patterns, files and further queries know them by those names. A builder can also say `b.id`. A map's keys are text, and the
// fields of `(a, b)` are element1 and element2.
//
// Integers widen to decimals and floats, and dates to timestamps. Structs merge by field name. Other kinds convert as in
// DuckDB: `zip = 1` casts the text to a number, and fails on a row where it is none.
//
// The types that a Row has as strings compare, sort and group as in DuckDB. They also serve where text is needed, as in
// `id LIKE 'f8%'`. Scan fills a `time.Duration` from a time, or from an interval without months. A `time.Duration` in From or
// in an argument is its number of nanoseconds, and becomes an interval beside one, a time, a date or a timestamp:
// `Where("ended - started > $1", time.Hour)`.
//
// A value from a Parquet file or a cast remembers DuckDB's own type, where that changes a result. `TRY_CAST(700 AS TINYINT)` is
// NULL, a `FLOAT` of 0.7 passes `>= 0.7`, and only a `TIMESTAMPTZ` honours an offset. The time zone is always UTC.
type Row = map[string]any

// Decimal is an exact number. It has the methods String, Float64, Rat and Cmp, and encoding/json writes it as a number.
type Decimal = types.Decimal

// ParseDecimal reads a number such as "-12.50".
func ParseDecimal(text string) (Decimal, error) { return types.ParseDecimal(text) }

// Position is where a builder was called: a notebook's Cell or a Go File, with a Line and a Column.
type Position = site.Position

// Lit quotes a value for use in any expression. A value that a query cannot hold, such as a channel, gives text that
// fails the query and says why.
func Lit(value any) string {
	converted, t, err := govalue.Of(value)
	if err != nil {
		return "invalid_literal(" + quote.Text(err.Error()) + ")"
	}
	return quote.Value(converted, t)
}

// Name quotes a column's name for use in any expression.
func Name(name string) string { return quote.Name(name) }
