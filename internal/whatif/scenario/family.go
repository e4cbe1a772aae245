package scenario

// This file sets a whole family.

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/govalue"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/flat"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// whole sets a family from one value, a slice, a map or a frame.
func (r *resolver) whole(ctx context.Context, value any) error {
	if frame, ok := value.(*lazy.Frame); ok {
		return r.fromFrame(ctx, frame)
	}
	_, isBytes := value.([]byte)
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.Map:
		return r.fromMap(ctx, v)
	case (v.Kind() == reflect.Slice || v.Kind() == reflect.Array) && (!isBytes || r.family.Kind != provenance.Choice):
		return r.fromSlice(ctx, v)
	default:
		return r.set(ctx, r.family.First, r.family.Table.Count, value)
	}
}

func (r *resolver) fromSlice(ctx context.Context, slice reflect.Value) error {
	f := r.family
	if int64(slice.Len()) != f.Table.Count {
		return fmt.Errorf("%s has %s and the slice has %s; give one for each, in the order of Variables",
			f.Name, wording.Counted(f.Table.Count, "variable"), wording.Counted(slice.Len(), "value"))
	}
	values, ready := slice.Interface().([]float64)
	if !ready || f.Kind != provenance.Value || !flat.Finite(values) {
		values = make([]float64, slice.Len())
		for i := range values {
			var err error
			if values[i], err = r.numberFor(ctx, f.First+int64(i), 1, slice.Index(i).Interface()); err != nil {
				return fmt.Errorf("at index %d: %w", i, err)
			}
		}
	}
	if len(values) > 0 {
		r.settings = append(r.settings, provenance.Setting{First: f.First, Count: f.Table.Count, Values: values})
	}
	return nil
}

// fromMap takes a key as a value, as an array or a struct of its parts, or for a compound key as text.
func (r *resolver) fromMap(ctx context.Context, m reflect.Value) error {
	type entry struct {
		text       string
		key, value any
	}
	var entries []entry
	for each := m.MapRange(); each.Next(); {
		entries = append(entries, entry{fmt.Sprint(each.Key()), each.Key().Interface(), each.Value().Interface()})
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.text, b.text) }) // for the same error on each run
	keys, err := lists.TryMap(entries, func(e entry) ([]any, error) { return r.mapKey(e.key) })
	if err != nil {
		return err
	}
	return r.setEach(ctx, keys, lists.Map(entries, func(e entry) any { return e.value }))
}

func (r *resolver) mapKey(key any) ([]any, error) {
	if len(r.family.Key) == 1 {
		return r.family.ConvertKey([]any{key})
	}
	if array := reflect.ValueOf(key); array.Kind() == reflect.Array {
		parts := make([]any, array.Len())
		for i := range parts {
			parts[i] = array.Index(i).Interface()
		}
		return r.family.ConvertKey(parts)
	}
	converted, t, err := govalue.Of(key)
	if err != nil {
		return nil, err
	}
	switch v := converted.(type) {
	case string:
		return r.family.ParseKey(v)
	case map[string]any:
		order, err := r.keyColumns(t.Fields)
		parts := lists.Map(order, func(j int) any { return v[t.Fields[j].Name] })
		if err != nil {
			return nil, err
		}
		return r.family.ConvertKey(parts)
	default:
		return r.family.ConvertKey([]any{v})
	}
}

// keyColumns finds the field for each part of the key: by name, or by position if no name matches.
func (r *resolver) keyColumns(fields []types.Field) ([]int, error) {
	var byName, byPosition []int
	var names []string
	for i, part := range r.family.Key {
		if j := slices.IndexFunc(fields, func(f types.Field) bool { return strings.EqualFold(f.Name, part.Name) }); j >= 0 {
			byName = append(byName, j)
		}
		byPosition, names = append(byPosition, i), append(names, cmp.Or(part.Name, part.Type.Brief()))
	}
	switch {
	case len(byName) == len(names):
		return byName, nil
	case len(fields) == len(names) && (len(byName) == 0 || !slices.ContainsFunc(byName, func(j int) bool {
		return !strings.EqualFold(fields[j].Name, r.family.Key[j].Name)
	})):
		return byPosition, nil
	default:
		return nil, fmt.Errorf("the key of %s is (%s); give a column for each part, and the value last", r.family.Name, strings.Join(names, ", "))
	}
}

// fromFrame takes the last column as the value. The others hold the key, or one named key holds its text, as in Variables.
func (r *resolver) fromFrame(ctx context.Context, frame *lazy.Frame) error {
	root, columns, err := frame.Result(ctx)
	if err != nil {
		return err
	}
	last := len(columns) - 1
	if slices.ContainsFunc(r.family.Key, func(part provenance.KeyPart) bool { return strings.EqualFold(part.Name, columns[last].Name) }) &&
		r.family.Kind != provenance.Choice {
		return fmt.Errorf("the frame's last column is the key's %s; Select the key first and the value last", columns[last].Name)
	}
	named := func(name string) int {
		return slices.IndexFunc(columns[:last], func(f types.Field) bool { return f.Name == name && f.Type.Kind == types.KindText })
	}
	order, err := r.keyColumns(columns[:last])
	text, family := named("key"), named("family")
	if slices.ContainsFunc(r.family.Key, func(part provenance.KeyPart) bool { return strings.EqualFold(part.Name, "key") }) && family < 0 {
		text = -1
	}
	if err != nil && text < 0 {
		return err
	}
	var keys [][]any
	var values []any
	unclear := map[int][]any{}
	err = frame.Session().Backend().Query(ctx, root, 0, func(row []any) (err error) {
		var key []any
		value := row[last]
		if text >= 0 && family >= 0 {
			if f, err := Family(r.p, types.Format(row[family], types.Text)); f != r.family {
				return err
			}
			value = r.unspell(value)
		}
		if text >= 0 && len(r.family.Key) > 0 {
			key, err = r.family.ParseKey(types.Format(row[text], types.Text))
			if family < 0 && row[text] != nil && len(key) == 1 && r.family.Key[0].Type.Kind == types.KindText && key[0] != row[text] {
				unclear[len(keys)] = []any{row[text]}
			}
		} else {
			for _, i := range order {
				key = append(key, row[i])
			}
			key, err = r.family.ConvertKey(key)
		}
		keys, values = append(keys, key), append(values, value)
		return err
	})
	if err == nil && len(unclear) > 0 {
		err = r.settle(ctx, keys, unclear)
	}
	if err != nil {
		return err
	}
	return r.setEach(ctx, keys, values)
}

// unspell reads a number from the text that Variables gives as its default when some family is a choice.
func (r *resolver) unspell(value any) any {
	if text, ok := value.(string); ok && r.family.Kind != provenance.Choice {
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			return number
		}
	}
	return value
}

// settle resolves the texts in a column named key that have two readings. NULL or 'a' is one key if read as Variables spells
// keys, and another if taken literally. Keys has the first readings, and plain the second, by position. The one that names a
// variable wins.
func (r *resolver) settle(ctx context.Context, keys [][]any, plain map[int][]any) error {
	positions := slices.Sorted(maps.Keys(plain))
	var readings [][]any
	for _, i := range positions {
		readings = append(readings, keys[i], plain[i])
	}
	factors, err := r.p.Find(ctx, r.family, readings)
	if err != nil {
		return err
	}
	for n, i := range positions {
		switch {
		case factors[2*n+1] == provenance.Missing:
		case factors[2*n] == provenance.Missing:
			keys[i] = plain[i]
		default:
			return fmt.Errorf("the key %q could mean %s or %s; keep the column family if it comes from Variables, and otherwise "+
				"give the column key another name", plain[i][0], r.family.VariableName(keys[i]), r.family.VariableName(plain[i]))
		}
	}
	return nil
}

// setEach sets variables that come in no order, so that none may have two values.
func (r *resolver) setEach(ctx context.Context, keys [][]any, values []any) error {
	factors, err := r.factors(ctx, keys)
	if err != nil {
		return err
	}
	given := make(map[int64]float64, len(factors))
	for i, factor := range factors {
		if err := r.set(ctx, factor, 1, values[i]); err != nil {
			return fmt.Errorf("for %s: %w", r.family.VariableName(keys[i]), err)
		}
		value := r.settings[len(r.settings)-1].Value
		if earlier, ok := given[factor]; ok && earlier != value {
			return fmt.Errorf("%s is given two different values; keep one for each key", r.family.VariableName(keys[i]))
		}
		given[factor] = value
	}
	return nil
}
