package govalue

// This file names the fields of Go structs.

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// field is a field of a Go struct, under the name that it has in a query.
type field struct {
	name  string
	index []int
	typ   reflect.Type
}

var fieldCache sync.Map // reflect.Type to []field

// fieldsOf lists a struct's exported fields. As in encoding/json, a json tag renames a field or leaves it out, the
// fields of an embedded struct count as the outer one's, and a field hides those of its name that lie deeper.
func fieldsOf(t reflect.Type) []field {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]field)
	}
	all := fieldsWithin(t, nil, nil)
	fields := slices.DeleteFunc(slices.Clone(all), func(f field) bool {
		return slices.ContainsFunc(all, func(other field) bool { return other.name == f.name && len(other.index) < len(f.index) })
	})
	fieldCache.Store(t, fields)
	return fields
}

// fieldsWithin lists the fields of a struct that is embedded at an index, hidden ones too. Open lists the structs around it.
func fieldsWithin(t reflect.Type, at []int, open []reflect.Type) []field {
	if slices.Contains(open, t) {
		return nil
	}
	var fields []field
	for f := range t.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		inner, index := f.Type, slices.Concat(at, f.Index)
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		switch {
		case f.Anonymous && name == "" && inner.Kind() == reflect.Struct && hasExported(inner):
			fields = append(fields, fieldsWithin(inner, index, append(open, t))...)
		case f.IsExported() && f.Tag.Get("json") != "-":
			fields = append(fields, field{name: cmp.Or(name, f.Name), index: index, typ: f.Type})
		}
	}
	return fields
}

func hasExported(t reflect.Type) bool {
	return slices.ContainsFunc(reflect.VisibleFields(t), reflect.StructField.IsExported)
}

// checkWhole refuses a struct that may have a method of database/sql only from a field that it embeds, since that method
// would pass over its other fields.
func checkWhole(t, method reflect.Type) error {
	if t.Kind() != reflect.Struct {
		return nil
	}
	for f := range t.Fields() {
		if !f.Anonymous || !f.Type.Implements(method) && !reflect.PointerTo(f.Type).Implements(method) {
			continue
		}
		if slices.ContainsFunc(fieldsOf(t), func(other field) bool { return other.index[0] != f.Index[0] }) {
			return fmt.Errorf("a struct that embeds %s counts as one value, which leaves its other fields out; give that field a name", f.Type)
		}
		return checkWhole(f.Type, method)
	}
	return nil
}
