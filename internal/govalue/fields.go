package govalue

// This file names the fields of Go structs.

import (
	"cmp"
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
