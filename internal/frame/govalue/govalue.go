// Package govalue carries values between the Go types that users choose and the forms of package types. Read
// govalue.go for the way in, then scan.go for the way out.
package govalue

import (
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// maxDepth is how deeply a Go value may nest. It also ends the walk of a value that holds itself.
const maxDepth = 64

var errTooDeep = fmt.Errorf("the value is nested more than %d levels deep", maxDepth)

// Of converts a Go value, and finds its type.
func Of(value any) (any, *types.Type, error) {
	v, t, err := of(reflect.ValueOf(value), 0)
	if err != nil {
		return nil, nil, err
	}
	var w widening
	v = w.conform(v, t)
	return v, t, w.err
}

// Table converts a slice of structs or maps. The columns of maps come in alphabetical order.
func Table(rows any) (*source.Rows, error) {
	if kind := reflect.ValueOf(rows).Kind(); kind != reflect.Slice && kind != reflect.Array {
		return nil, fmt.Errorf("a slice of structs or maps is needed, not %T", rows)
	}
	value, t, err := Of(rows)
	if err != nil {
		return nil, err
	}
	if t.Kind == types.KindList && t.Elem.Kind == types.KindNull {
		return nil, errors.New("no row has a field, so the columns are unknown; an empty table needs a slice of structs")
	}
	if t.Kind != types.KindList || t.Elem.Kind != types.KindStruct {
		return nil, fmt.Errorf("a slice of structs or maps with string keys is needed, not %T", rows)
	}
	list, _ := value.([]any)
	table := &source.Rows{Columns: t.Elem.Fields, Values: make([][]any, len(list))}
	for i, member := range list {
		row, _ := member.(map[string]any)
		table.Values[i] = make([]any, len(table.Columns))
		for j, f := range table.Columns {
			table.Values[i][j] = row[f.Name]
		}
	}
	return table, nil
}

func of(v reflect.Value, depth int) (any, *types.Type, error) {
	if depth > maxDepth {
		return nil, nil, errTooDeep
	}
	if !v.IsValid() {
		return nil, types.Null, nil
	}
	if v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		if v.IsNil() {
			return nil, declared(v.Type(), nil), nil
		}
		if v.Kind() == reflect.Pointer {
			depth++
		}
		return of(v.Elem(), depth)
	}
	switch x := v.Interface().(type) {
	case time.Time:
		return x.UTC().Truncate(time.Microsecond), types.Timestamp, nil
	case time.Duration:
		return int64(x), types.Duration, nil
	case types.Decimal:
		return x, types.TypeOfDecimal(x), nil
	case json.Number:
		if n, err := x.Int64(); err == nil {
			return n, types.Int, nil
		}
		if d, err := types.ParseDecimal(x.String()); err == nil && !strings.Contains(x.String(), ".") {
			return d, types.TypeOfDecimal(d), nil // a float would lose the last digits of an id
		}
		f, err := x.Float64()
		return f, types.Float, err
	case driver.Valuer:
		if err := checkWhole(v.Type(), reflect.TypeFor[driver.Valuer]()); err != nil {
			return nil, nil, err
		}
		inner, err := x.Value()
		if err != nil {
			return nil, nil, err
		}
		return of(reflect.ValueOf(inner), depth+1)
	}
	switch v.Kind() {
	case reflect.Slice, reflect.Array:
		return ofList(v, depth)
	case reflect.Struct:
		return ofStruct(v, depth)
	case reflect.Map:
		return ofMap(v, depth)
	default:
		return ofScalar(v)
	}
}

func ofScalar(v reflect.Value) (any, *types.Type, error) {
	switch {
	case v.Kind() == reflect.Bool:
		return v.Bool(), types.Bool, nil
	case v.CanInt():
		return v.Int(), types.Int, nil
	case v.CanUint() && v.Uint() <= math.MaxInt64:
		return int64(v.Uint()), types.Int, nil
	case v.CanUint():
		d := types.NewDecimal(new(big.Int).SetUint64(v.Uint()), 0)
		return d, types.TypeOfDecimal(d), nil
	case v.Kind() == reflect.Float32:
		// float32(0.1) means 0.1 to whoever wrote it, not 0.10000000149.
		f, err := strconv.ParseFloat(strconv.FormatFloat(v.Float(), 'g', -1, 32), 64)
		return f, &types.Type{Kind: types.KindFloat, Native: types.Digits}, err
	case v.CanFloat():
		return v.Float(), types.Float, nil
	case v.Kind() == reflect.String && utf8.ValidString(v.String()):
		return v.String(), types.Text, nil
	case v.Kind() == reflect.String:
		return nil, nil, fmt.Errorf("%.40q is not UTF-8; pass it as []byte", v.String())
	default:
		return nil, nil, fmt.Errorf("a %s cannot be a value in a query", v.Type())
	}
}

func ofList(v reflect.Value, depth int) (any, *types.Type, error) {
	if v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8 {
		if v.IsNil() {
			return nil, types.Bytes, nil
		}
		return slices.Clone(v.Bytes()), types.Bytes, nil
	}
	list, elem := make([]any, v.Len()), declared(v.Type().Elem(), nil)
	for i := range list {
		member, t, err := of(v.Index(i), depth+1)
		if err == nil {
			elem, err = merge(elem, t)
		}
		if err != nil {
			return nil, nil, within(fmt.Sprintf("index %d", i), err)
		}
		list[i] = member
	}
	if v.Type().Elem().Kind() != reflect.Struct && elem.Kind == types.KindStruct && v.Len() > 0 && isMap(v.Index(0)) {
		elem = types.StructOf(slices.SortedFunc(slices.Values(elem.Fields), byName)...)
	}
	return list, types.ListOf(elem), nil
}

func isMap(v reflect.Value) bool { return reflect.ValueOf(v.Interface()).Kind() == reflect.Map }

func byName(a, b types.Field) int { return strings.Compare(a.Name, b.Name) }

func within(place string, err error) error {
	if errors.Is(err, errTooDeep) {
		return err
	}
	return fmt.Errorf("%s: %w", place, err)
}

func ofStruct(v reflect.Value, depth int) (any, *types.Type, error) {
	fields := fieldsOf(v.Type())
	if len(fields) == 0 {
		return nil, nil, fmt.Errorf("%s has no exported fields", v.Type())
	}
	names, values := make([]string, len(fields)), make([]reflect.Value, len(fields))
	for i, f := range fields {
		names[i] = f.name
		values[i], _ = v.FieldByIndexErr(f.index) // a field behind a nil embedded pointer is NULL
	}
	return ofFields(names, values, depth)
}

// ofMap reads a map with string keys as a struct, as JSON would, and any other as a map.
func ofMap(v reflect.Value, depth int) (any, *types.Type, error) {
	if v.Len() == 0 {
		return nil, types.Null, nil
	}
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	names, values := make([]string, len(keys)), make([]reflect.Value, len(keys))
	for i, key := range keys {
		names[i], values[i] = fmt.Sprint(key), v.MapIndex(key)
		switch {
		case key.Kind() == reflect.String:
			names[i] = key.String()
		case key.CanInt():
			names[i] = strconv.FormatInt(key.Int(), 10)
		default:
			return nil, nil, fmt.Errorf("the keys of a map must be strings or signed integers, not %s", key.Type())
		}
	}
	value, t, err := ofFields(names, values, depth)
	if err != nil || v.Type().Key().Kind() == reflect.String {
		return value, t, err
	}
	elem := types.Null
	for _, f := range t.Fields {
		if elem, err = merge(elem, f.Type); err != nil {
			return nil, nil, within("key "+f.Name, err)
		}
	}
	return value, types.MapOf(types.Int, elem), nil
}

func ofFields(names []string, values []reflect.Value, depth int) (any, *types.Type, error) {
	row, fields := make(map[string]any, len(names)), make([]types.Field, len(names))
	folded := make(map[string]string, len(names))
	for i, name := range names {
		if name == "" {
			return nil, nil, errors.New("a key is empty, and a field needs a name")
		}
		if strings.Contains(name, "\x00") || !utf8.ValidString(name) {
			return nil, nil, fmt.Errorf("the key %.40q cannot name a field; a name must be UTF-8 and hold no NUL", name)
		}
		if other, twice := folded[strings.ToLower(name)]; twice {
			return nil, nil, fmt.Errorf("%q and %q are one name, since names match in any letter case", other, name)
		}
		folded[strings.ToLower(name)] = name
		value, t, err := of(values[i], depth+1)
		if err != nil {
			return nil, nil, within(strconv.Quote(name), err)
		}
		row[name], fields[i] = value, types.Field{Name: name, Type: t}
	}
	return row, types.StructOf(fields...), nil
}
