package duck

// This file converts values to and from the driver's.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/ducksql"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// decode turns what the driver gives into the form of package types. A value of another type than the plan's is an
// error, so that a slip in the dialect cannot pass for an answer.
func decode(value any, t *types.Type) (any, error) {
	var fits bool
	var err error
	switch v := value.(type) {
	case nil:
		return nil, nil
	case bool:
		fits = t.Kind == types.KindBool
	case int64:
		fits = t.Kind == types.KindInt
	case float64:
		fits = t.Kind == types.KindFloat
	case string:
		fits = t.Kind == types.KindText || t.Spelt()
	case []byte:
		fits = t.Kind == types.KindBytes
	case time.Time:
		value, fits = v.UTC(), t.Temporal()
	case duckdb.Decimal:
		value, fits = types.NewDecimal(v.Value, int(v.Scale)), t.Kind == types.KindDecimal
	case []any:
		fits = t.Elem != nil
		member := t.Member()
		for i := 0; fits && err == nil && i < len(v); i++ {
			v[i], err = decode(v[i], member)
		}
		if t.Kind == types.KindMap && err == nil {
			value, err = types.FromEntries(v, t)
		}
	case map[string]any:
		fits = len(v) == len(t.Fields)
		for i := 0; fits && err == nil && i < len(t.Fields); i++ {
			f := t.Fields[i]
			if _, fits = v[f.Name]; fits {
				v[f.Name], err = decode(v[f.Name], f.Type)
			}
		}
	}
	if !fits {
		return nil, fmt.Errorf("DuckDB gave a %T for a value of type %s", value, t.Brief())
	}
	return value, err
}

// rebuilt selects the columns of a table expression after a change to each, or returns nothing if none changes. Maps pass the
// driver as lists of their entries, since it builds a map in quadratic time, drops repeated keys and refuses bytes for keys.
func rebuilt(how ducksql.Rebuild, columns []types.Field, table string) string {
	values, names, changed := make([]string, len(columns)), make([]string, len(columns)), false
	for i, c := range columns {
		names[i] = fmt.Sprint("c", i)
		value := how.DuckDB("rebuilt."+names[i], c.Type)
		values[i], changed = value+" AS "+quote.Name(cmp.Or(c.Name, names[i])), changed || value != "rebuilt."+names[i]
	}
	if !changed {
		return ""
	}
	return fmt.Sprintf("SELECT %s FROM %s AS rebuilt(%s)", strings.Join(values, ", "), table, strings.Join(names, ", "))
}

// forDriver returns a type with lists of entries in place of its maps, and text in place of its spelt types.
func forDriver(t *types.Type) *types.Type {
	switch {
	case t.Spelt():
		return types.Text
	case t.Elem != nil:
		return types.ListOf(forDriver(t.Member()))
	case t.Kind == types.KindStruct:
		fields := slices.Clone(t.Fields)
		for i, f := range fields {
			fields[i].Type = forDriver(f.Type)
		}
		return types.StructOf(fields...)
	default:
		return t
	}
}

// encode turns a value into what the driver's appender takes.
func encode(value any, t *types.Type) any {
	switch v := value.(type) {
	case types.Decimal:
		return duckdb.Decimal{Width: uint8(t.Precision), Scale: uint8(t.Scale), Value: types.Unscaled(v, t.Scale)}
	case []any:
		return lists.Map(v, func(member any) any { return encode(member, t.Elem) })
	case map[string]any:
		if t.Kind == types.KindMap {
			return encode(types.Members(v, t), types.ListOf(t.Member()))
		}
		fields := make(map[string]any, len(v))
		for _, f := range t.Fields {
			fields[f.Name] = encode(v[f.Name], f.Type)
		}
		return fields
	default:
		return value
	}
}
