package govalue

// This file stores a result in the user's Go values.

import (
	"database/sql"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/wording/nearest"
)

// Scan stores rows in what dst points to: a slice for any number of rows, or else a struct, a map or a single value for
// exactly one. On an error dst stays as it was.
func Scan(dst any, columns []types.Field, rows []map[string]any) error {
	target := reflect.ValueOf(dst)
	if target.Kind() != reflect.Pointer || target.IsNil() {
		return fmt.Errorf("a pointer is needed, not %T; write &v", dst)
	}
	result := reflect.New(target.Type().Elem()).Elem()
	many := result.Kind() == reflect.Slice && result.Type().Elem().Kind() != reflect.Uint8
	switch {
	case many:
		result.Set(reflect.MakeSlice(result.Type(), len(rows), len(rows)))
	case len(rows) != 1:
		return fmt.Errorf("the result has %d rows, and a %s holds one; scan into a slice", len(rows), result.Type())
	}
	for i, row := range rows {
		into := result
		if many {
			into = result.Index(i)
		}
		if err := storeRow(into, columns, row); err != nil {
			return fmt.Errorf("row %d: %w", i+1, err)
		}
	}
	target.Elem().Set(result)
	return nil
}

func storeRow(into reflect.Value, columns []types.Field, row map[string]any) error {
	t := into.Type()
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	scanner := reflect.PointerTo(t).Implements(reflect.TypeFor[sql.Scanner]())
	if t.Kind() == reflect.Map || t.Kind() == reflect.Interface || t.Kind() == reflect.Struct && len(fieldsOf(t)) > 0 && !scanner {
		return store(into, row, types.StructOf(columns...))
	}
	if len(columns) != 1 {
		return fmt.Errorf("the result has %d columns, and a %s holds one; scan into a struct", len(columns), t)
	}
	return store(into, row[columns[0].Name], columns[0].Type)
}

// store never changes a value in silence: NULL needs a target that can be nil, and a number must fit.
func store(into reflect.Value, value any, t *types.Type) error {
	if scanner, ok := into.Addr().Interface().(sql.Scanner); ok {
		if err := checkWhole(into.Type(), reflect.TypeFor[sql.Scanner]()); err != nil {
			return err
		}
		if d, exact := value.(types.Decimal); exact {
			value = d.String()
		}
		return scanner.Scan(value)
	}
	if value == nil {
		switch into.Kind() {
		case reflect.Pointer, reflect.Interface, reflect.Slice, reflect.Map:
			return nil
		default:
			return fmt.Errorf("NULL does not fit a %s; use a pointer, or coalesce in the query", into.Type())
		}
	}
	if v := reflect.ValueOf(value); v.Type().AssignableTo(into.Type()) {
		into.Set(v)
		return nil
	}
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		return store(into.Elem(), value, t)
	}
	row, isRow := value.(map[string]any)
	list, isList := value.([]any)
	switch {
	case isRow && into.Kind() == reflect.Struct && t.Kind == types.KindStruct:
		return storeStruct(into, row, t)
	case isRow && into.Kind() == reflect.Map:
		return storeMap(into, row, t)
	case isList && into.Kind() == reflect.Slice:
		into.Set(reflect.MakeSlice(into.Type(), len(list), len(list)))
		for i, member := range list {
			if err := store(into.Index(i), member, t.Elem); err != nil {
				return within(fmt.Sprintf("index %d", i), err)
			}
		}
		return nil
	case t.Spelt() && into.Type() == reflect.TypeFor[time.Duration]():
		length, read := types.ParseInterval(value.(string)) // a time of day reads as the time since midnight
		if exact, fits := length.Duration(); read && fits && t.Clock() {
			into.SetInt(int64(exact))
			return nil
		}
		return fmt.Errorf("the %s %.60s does not fit a time.Duration, which has no months and at most 292 years; scan it into a string", t, value)
	case storeScalar(into, value):
		return nil
	case t.Nested():
		return fmt.Errorf("a %s does not fit a %s", t.Brief(), into.Type())
	default:
		return fmt.Errorf("the %s %.60s does not fit a %s", strings.Split(t.String(), "(")[0], fmt.Sprint(value), into.Type())
	}
}

func storeScalar(into reflect.Value, value any) bool {
	var number float64
	whole, isWhole := value.(int64)
	switch v := value.(type) {
	case int64:
		number = float64(v)
	case float64:
		number = v
		whole, isWhole = int64(v), v == math.Trunc(v) && math.Abs(v) < 1<<63
	case types.Decimal:
		exact := v.Rat()
		if n := exact.Num(); into.CanUint() && exact.IsInt() && n.IsUint64() && !into.OverflowUint(n.Uint64()) {
			into.SetUint(n.Uint64())
			return true
		}
		number = v.Float64()
		whole, isWhole = exact.Num().Int64(), exact.IsInt() && exact.Num().IsInt64()
	default:
		v2 := reflect.ValueOf(value)
		if v2.Kind() != into.Kind() || !v2.CanConvert(into.Type()) {
			return false
		}
		into.Set(v2.Convert(into.Type()))
		return true
	}
	switch {
	case into.CanFloat() && !into.OverflowFloat(number):
		into.SetFloat(number)
		if _, integer := value.(int64); integer { // two ids must not become one
			return into.Float() < 1<<63 && int64(into.Float()) == whole
		}
		if d, exact := value.(types.Decimal); exact && !strings.Contains(d.String(), ".") { // nor two that have over 63 bits
			return d.Rat().Cmp(new(big.Rat).SetFloat64(into.Float())) == 0
		}
	case into.CanInt() && isWhole && !into.OverflowInt(whole):
		into.SetInt(whole)
	case into.CanUint() && isWhole && whole >= 0 && !into.OverflowUint(uint64(whole)):
		into.SetUint(uint64(whole))
	default:
		return false
	}
	return true
}

// storeStruct fills every field of the struct. Columns that it has no field for are left out.
func storeStruct(into reflect.Value, row map[string]any, t *types.Type) error {
	fields := fieldsOf(into.Type())
	if len(fields) == 0 {
		return fmt.Errorf("a struct does not fit a %s", into.Type())
	}
	for _, f := range fields {
		column, err := columnFor(f.name, t)
		if err != nil {
			return err
		}
		target, err := into.FieldByIndexErr(f.index)
		if err != nil {
			return errors.New("an embedded struct must not be a pointer")
		}
		if err := store(target, row[column.Name], column.Type); err != nil {
			return within(strconv.Quote(column.Name), err)
		}
	}
	return nil
}

// columnFor matches a field to a column in any letter case or, failing that, without underscores.
func columnFor(name string, t *types.Type) (types.Field, error) {
	if column, ok := t.Field(name); ok {
		return column, nil
	}
	var names []string
	var matches []types.Field
	for _, column := range t.Fields {
		names = append(names, column.Name)
		if strings.EqualFold(strings.ReplaceAll(column.Name, "_", ""), name) {
			matches = append(matches, column)
		}
	}
	if len(matches) != 1 {
		return types.Field{}, fmt.Errorf("no column for the field %s%s", name, nearest.Hint(name, names))
	}
	return matches[0], nil
}

func storeMap(into reflect.Value, row map[string]any, t *types.Type) error {
	into.Set(reflect.MakeMapWithSize(into.Type(), len(row)))
	for name, value := range row {
		key, member := reflect.New(into.Type().Key()).Elem(), reflect.New(into.Type().Elem()).Elem()
		n, err := strconv.ParseInt(name, 10, 64)
		if !storeScalar(key, name) && (err != nil || !storeScalar(key, n)) {
			return fmt.Errorf("the key %q does not fit a %s", name, key.Type())
		}
		if into.MapIndex(key).IsValid() {
			return fmt.Errorf("two keys are both %v as a %s; use string keys", key, key.Type())
		}
		elem := t.Elem
		if f, ok := t.Field(name); ok {
			elem = f.Type
		}
		if err := store(member, value, elem); err != nil {
			return within(strconv.Quote(name), err)
		}
		into.SetMapIndex(key, member)
	}
	return nil
}
