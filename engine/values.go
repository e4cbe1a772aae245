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
