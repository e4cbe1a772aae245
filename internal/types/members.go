package types

// This file treats a map as the list of its entries.

import (
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Member returns the type of a list's members, or of a map's entries: structs of a key and a value.
func (t *Type) Member() *Type {
	if t.Kind == KindMap {
		return StructOf(Field{Name: "key", Type: t.Key}, Field{Name: "value", Type: t.Elem})
	}
	return t.Elem
}

// Innermost returns what lists and maps hold, however deeply they nest. For any other type it returns t.
func (t *Type) Innermost() *Type {
	for t.Elem != nil {
		t = t.Elem
	}
	return t
}

// Members returns the members of a list, or the entries of a map that comes from Go, whose keys are integers, bytes or text.
// Equal maps give their entries in one order.
func Members(value any, t *Type) []any {
	entries, isMap := value.(map[string]any)
	if !isMap {
		return value.([]any)
	}
	members := make([]any, 0, len(entries))
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		var key any = name
		switch t.Key.Kind {
		case KindInt:
			key, _ = strconv.ParseInt(name, 10, 64) // the name was formatted from an integer
		case KindBytes:
			key, _ = hex.DecodeString(strings.TrimPrefix(name, "0x"))
		}
		members = append(members, map[string]any{"key": key, "value": entries[name]})
	}
	return members
}

// FromEntries makes a map of its entries. Only a file's map can have a key twice, which is an error.
func FromEntries(members []any, t *Type) (map[string]any, error) {
	entries := make(map[string]any, len(members))
	for i, member := range members {
		entry := member.(map[string]any)
		key := Format(entry["key"], t.Key)
		if entries[key] = entry["value"]; len(entries) <= i {
			return nil, fmt.Errorf("a map has the key %q twice; Explode gives a row for each of its entries", key)
		}
	}
	return entries, nil
}
