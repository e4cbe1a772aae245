package machine

// This file gives Go's own errors for indexes, slice expressions and conversions that are out of range.

import (
	"fmt"
	"reflect"
	"strings"
)

func outOfRange(format string, args ...any) {
	Raise(runtimeError("runtime error: " + fmt.Sprintf(format, args...)))
}

// OutOfRange panics for a bad index.
func OutOfRange(index, length int) {
	if index < 0 {
		outOfRange("index out of range [%d]", index)
	}
	outOfRange("index out of range [%d] with length %d", index, length)
}

// CheckSlice panics unless the two or three bounds of a slice expression are in order and within a limit, which is a
// "length" or a "capacity".
func CheckSlice(limitName string, limit int, bounds ...int) {
	shown := make([]any, len(bounds))
	for i := len(bounds) - 1; i >= 0; i-- {
		isLast := i == len(bounds)-1
		if bounds[i] >= 0 && bounds[i] <= limit {
			limit = bounds[i]
			continue
		}
		for j := range shown {
			shown[j] = ""
		}
		shown[i] = bounds[i]
		suffix := ""
		if bounds[i] >= 0 && isLast {
			suffix = fmt.Sprintf(" with %s %d", limitName, limit)
		} else if bounds[i] >= 0 {
			shown[i+1] = limit
		}
		outOfRange("slice bounds out of range [%v"+strings.Repeat(":%v", len(shown)-1)+"]%s", append(shown, suffix)...)
	}
}

// checkArray panics if a slice is too short to be converted to an array, or a pointer to one.
func checkArray(slice reflect.Value, to reflect.Type) {
	if to.Kind() == reflect.Pointer {
		to = to.Elem()
	}
	if to.Kind() == reflect.Array && slice.Len() < to.Len() {
		outOfRange("cannot convert slice with length %d to array or pointer to array with length %d", slice.Len(), to.Len())
	}
}
