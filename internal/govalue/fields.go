package govalue

import (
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

// fieldsOf lists a struct's exported fields. As in encoding/json, a json tag renames a field or leaves it out, and the
// fields of an embedded struct count as the outer one's.
func fieldsOf(t reflect.Type) []field {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]field)
	}
	var fields []field
	var closed []int // the last embedded field that is not opened
	for _, f := range reflect.VisibleFields(t) {
		if len(closed) > 0 && len(f.Index) > len(closed) && slices.Equal(f.Index[:len(closed)], closed) {
			continue
		}
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		inner := f.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		if f.Anonymous && name == "" && inner.Kind() == reflect.Struct && hasExported(inner) {
			continue
		}
		closed = f.Index
		if name == "" {
			name = f.Name
		}
		if f.IsExported() && f.Tag.Get("json") != "-" {
			fields = append(fields, field{name: name, index: f.Index, typ: f.Type})
		}
	}
	fieldCache.Store(t, fields)
	return fields
}

func hasExported(t reflect.Type) bool {
	return slices.ContainsFunc(reflect.VisibleFields(t), reflect.StructField.IsExported)
}
