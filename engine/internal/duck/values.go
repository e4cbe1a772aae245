package duck

// This file converts values to and from the driver's.

import (
	"fmt"
	"time"

	"github.com/duckdb/duckdb-go/v2"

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
		fits = t.Kind == types.KindText
	case []byte:
		fits = t.Kind == types.KindBytes
	case time.Time:
		value, fits = v.UTC(), t.Temporal()
	case duckdb.Decimal:
		value, fits = types.NewDecimal(v.Value, int(v.Scale)), t.Kind == types.KindDecimal
	case []any:
		fits = t.Kind == types.KindList
		for i := 0; fits && err == nil && i < len(v); i++ {
			v[i], err = decode(v[i], t.Elem)
		}
	case map[string]any:
		fits = len(v) == len(t.Fields)
		for i := 0; fits && err == nil && i < len(t.Fields); i++ {
			f := t.Fields[i]
			if _, fits = v[f.Name]; fits {
				v[f.Name], err = decode(v[f.Name], f.Type)
			}
		}
	case duckdb.OrderedMap:
		if fits = t.Kind == types.KindMap; fits {
			value, err = decodeMap(v, t)
		}
	}
	if !fits {
		return nil, fmt.Errorf("DuckDB gave a %T for a value of type %s", value, t.Brief())
	}
	return value, err
}

func decodeMap(m duckdb.OrderedMap, t *types.Type) (map[string]any, error) {
	entries, values := make(map[string]any, m.Len()), m.Values()
	for i, raw := range m.Keys() {
		key, err := decode(raw, t.Key)
		if err != nil {
			return nil, err
		}
		if entries[types.Format(key, t.Key)], err = decode(values[i], t.Elem); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// encode turns a value into what the driver's appender takes.
func encode(value any, t *types.Type) any {
	switch v := value.(type) {
	case types.Decimal:
		return duckdb.Decimal{Width: uint8(t.Precision), Scale: uint8(t.Scale), Value: types.Unscaled(v, t.Scale)}
	case []any:
		list := make([]any, len(v))
		for i, member := range v {
			list[i] = encode(member, t.Elem)
		}
		return list
	case map[string]any:
		if t.Kind == types.KindMap {
			return encodeMap(v, t)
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

func encodeMap(entries map[string]any, t *types.Type) duckdb.OrderedMap {
	var m duckdb.OrderedMap
	for _, member := range types.Members(entries, t) {
		entry := member.(map[string]any)
		m.Set(entry["key"], encode(entry["value"], t.Elem))
	}
	return m
}
