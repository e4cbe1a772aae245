package govalue

// This file settles the one type that several Go values share, and widens each of them to it.

import (
	"database/sql/driver"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/wording"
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
	if slices.Contains(open, t) || t.Kind() != reflect.Pointer && t.Implements(reflect.TypeFor[driver.Valuer]()) {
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
		if fields := fieldsOf(t); len(fields) > 0 {
			result := lists.Map(fields, func(f field) types.Field { return types.Field{Name: f.name, Type: declared(f.typ, open)} })
			return types.StructOf(result...)
		}
	case reflect.Interface, reflect.Map:
		return types.Null
	}
	if _, zero, err := of(reflect.Zero(t), 0); err == nil {
		return zero
	}
	return types.Null
}

// widening holds the error of a value that would change as it is widened.
type widening struct{ err error }

// float lets a fraction round, but not an integer, since two ids must not become one.
func (w *widening) float(n *big.Rat) float64 {
	f, exact := n.Float64()
	if !exact && n.IsInt() && w.err == nil {
		w.err = fmt.Errorf("%s stands among floats, which would round it; give them all as text or as engine.Decimal", n.Num())
	}
	return f
}

// decimal refuses a number whose whole digits leave no room for the places that another one needs.
func (w *widening) decimal(d types.Decimal, t *types.Type) types.Decimal {
	if t.Precision == types.MaxPrecision && w.err == nil && len(strings.TrimPrefix(types.Unscaled(d, t.Scale).String(), "-")) > t.Precision {
		w.err = fmt.Errorf("%s stands among decimals with %s, and would then have more than %d digits; round those, or give them all as text",
			d, wording.Counted(t.Scale, "place"), types.MaxPrecision)
	}
	return d
}

// conform widens a value, in place where it is nested, to a type that merging gave.
func (w *widening) conform(value any, t *types.Type) any {
	switch v := value.(type) {
	case int64:
		if t.Kind == types.KindFloat {
			return w.float(big.NewRat(v, 1))
		}
		if t.Kind == types.KindDecimal {
			return w.decimal(types.NewDecimal(big.NewInt(v), 0), t)
		}
	case types.Decimal:
		if t.Kind == types.KindFloat {
			return w.float(v.Rat())
		}
		return w.decimal(v, t)
	case []any:
		for i := range v {
			v[i] = w.conform(v[i], t.Elem)
		}
	case map[string]any:
		w.conformFields(v, t)
	}
	return value
}

func (w *widening) conformFields(row map[string]any, t *types.Type) {
	if t.Kind == types.KindMap {
		for key := range row {
			row[key] = w.conform(row[key], t.Elem)
		}
		return
	}
	for _, f := range t.Fields {
		row[f.Name] = w.conform(row[f.Name], f.Type)
	}
	if len(row) == len(t.Fields) {
		return
	}
	// Another row spelt a key in another letter case.
	for name, value := range row {
		if f, _ := t.Field(name); f.Name != name {
			row[f.Name] = w.conform(value, f.Type)
			delete(row, name)
		}
	}
}
