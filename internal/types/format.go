package types

// This file writes values as plain text.

import (
	"encoding/hex"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Format gives a scalar's plain text, with every digit. Inside a nested value, text is quoted.
func Format(value any, t *Type) string { return format(value, t, -1, false) }

// Show is Format with floats cut to 12 significant digits, so that the order of a summation does not show.
func Show(value any, t *Type) string { return format(value, t, 12, false) }

func format(value any, t *Type, digits int, nested bool) string {
	var parts []string
	switch v := value.(type) {
	case nil:
		return "NULL"
	case string:
		if nested {
			return strconv.Quote(v)
		}
		return v
	case float64:
		if v == 0 && digits >= 0 {
			return "0" // engines keep or lose the sign of zero as they sort and group
		}
		if t != nil && t.Native == Single { // its own shortest digits: 0.7, and not 0.699999988079
			v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', -1, 32), 64)
		}
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64)
		if size := max(rounded, -rounded); size >= 1e-6 && size < 1e15 && (digits < 0 || size < math.Pow10(digits)) { // zeros must not stand for cut digits
			return strconv.FormatFloat(rounded, 'f', -1, 64)
		}
		return strconv.FormatFloat(v, 'g', digits, 64)
	case []byte:
		return "0x" + hex.EncodeToString(v)
	case time.Time:
		if word := Infinity(v); word != "" {
			return word
		}
		if t.Kind == KindDate {
			return v.Format(time.DateOnly)
		}
		return v.Format("2006-01-02 15:04:05.999999")
	case []any:
		for _, member := range v {
			parts = append(parts, format(member, t.Elem, digits, true))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		for _, f := range t.Fields {
			parts = append(parts, f.Name+": "+format(v[f.Name], f.Type, digits, true))
		}
		if t.Kind == KindMap {
			for _, key := range slices.Sorted(maps.Keys(v)) {
				parts = append(parts, key+": "+format(v[key], t.Elem, digits, true))
			}
		}
		return "{" + strings.Join(parts, ", ") + "}"
	default:
		return fmt.Sprint(v)
	}
}
