package govalue

// This file settles the one type that several Go values share, and widens each of them to it.

import (
	"database/sql/driver"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strconv"

	"github.com/wherefore-kernel/wherefore/internal/types"
)

// merge is types.Common with a message that names the field at fault.
func merge(a, b *types.Type) (*types.Type, error) {
	if t, ok := types.Common(a, b); ok {
		return t, nil
	}
	for _, f := range a.Fields {
		if other, ok := b.Field(f.Name); ok {
			if _, err := merge(f.Type, other.Type); err != nil {
				return nil, within(strconv.Quote(f.Name), err)
			}
		}
	}
	if a.Kind == b.Kind && a.Elem != nil {
		if _, err := merge(a.Elem, b.Elem); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("the value is %s, but an earlier one is %s", b.Brief(), a.Brief())
}

// declared is what a Go type says of its values when there are none to look at. Open lists the types being expanded.
func declared(t reflect.Type, open []reflect.Type) *types.Type {
	if slices.Contains(open, t) {
		return types.Null
	}
	open = append(open, t)
	switch t.Kind() {
	case reflect.Pointer:
		return declared(t.Elem(), open)
	case reflect.Slice, reflect.Array:
		if t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8 {
			return types.Bytes
		}
		return types.ListOf(declared(t.Elem(), open))
	case reflect.Struct:
		if fields := fieldsOf(t); len(fields) > 0 && !t.Implements(reflect.TypeFor[driver.Valuer]()) {
			result := make([]types.Field, len(fields))
			for i, f := range fields {
				result[i] = types.Field{Name: f.name, Type: declared(f.typ, open)}
			}
			return types.StructOf(result...)
		}
	case reflect.Interface, reflect.Map:
		return types.Null
	}
	if t.Implements(reflect.TypeFor[driver.Valuer]()) {
		return types.Null
	}
	if _, zero, err := of(reflect.Zero(t), 0); err == nil {
		return zero
	}
	return types.Null
}

// conform widens a value, in place where it is nested, to a type that merging gave.
func conform(value any, t *types.Type) any {
	switch v := value.(type) {
	case int64:
		if t.Kind == types.KindFloat {
			return float64(v)
		}
		if t.Kind == types.KindDecimal {
			return types.NewDecimal(big.NewInt(v), 0)
		}
	case types.Decimal:
		if t.Kind == types.KindFloat {
			return v.Float64()
		}
	case []any:
		for i := range v {
			v[i] = conform(v[i], t.Elem)
		}
	case map[string]any:
		conformFields(v, t)
	}
	return value
}

func conformFields(row map[string]any, t *types.Type) {
	if t.Kind == types.KindMap {
		for key := range row {
			row[key] = conform(row[key], t.Elem)
		}
		return
	}
	for _, f := range t.Fields {
		row[f.Name] = conform(row[f.Name], f.Type)
	}
	if len(row) == len(t.Fields) {
		return
	}
	// Another row spelt a key in another letter case.
	for name, value := range row {
		if f, _ := t.Field(name); f.Name != name {
			row[f.Name] = conform(value, f.Type)
			delete(row, name)
		}
	}
}
