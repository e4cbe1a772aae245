package types

// This file compares values as the engines do.

import (
	"bytes"
	"cmp"
	"maps"
	"math/big"
	"slices"
	"strings"
	"time"
)

// Compare orders two scalars of one type, or an integer and a decimal. NaN comes after every number, and NULL last.
// The type must not be Opaque.
func Compare(a, b any) int {
	if a == nil || b == nil {
		return compareBools(a == nil, b == nil)
	}
	switch a := a.(type) {
	case float64:
		return cmp.Compare(-b.(float64), -a) // cmp puts NaN first
	case int64:
		if b, ok := b.(int64); ok {
			return cmp.Compare(a, b)
		}
	case string:
		return strings.Compare(a, b.(string))
	case bool:
		return compareBools(a, b.(bool))
	case []byte:
		return bytes.Compare(a, b.([]byte))
	case time.Time:
		return a.Compare(b.(time.Time))
	}
	return exact(a).Cmp(exact(b))
}

func exact(number any) *big.Rat {
	if n, ok := number.(int64); ok {
		return big.NewRat(n, 1)
	}
	return number.(Decimal).Rat()
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	default:
		return -1
	}
}

// Same reports whether two values of one type are equal, at any depth. NULL is the same as itself, and so is NaN.
func Same(a, b any) bool {
	switch a := a.(type) {
	case []any:
		return b != nil && slices.EqualFunc(a, b.([]any), Same)
	case map[string]any:
		return b != nil && maps.EqualFunc(a, b.(map[string]any), Same)
	default:
		return Compare(a, b) == 0
	}
}
