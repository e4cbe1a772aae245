package types

// This file tells DuckDB's infinite dates and timestamps, which it holds as the furthest of each, from the others.

import (
	"math"
	"slices"
	"time"
)

// Infinity returns "infinity" or "-infinity" for an infinite date or timestamp, and otherwise nothing.
func Infinity(moment time.Time) string {
	const lastDay = math.MaxInt32 * 24 * 60 * 60
	switch {
	case moment.Unix() == lastDay || moment.Equal(time.UnixMicro(math.MaxInt64)):
		return "infinity"
	case moment.Unix() == -lastDay || moment.Equal(time.UnixMicro(-math.MaxInt64)):
		return "-infinity"
	default:
		return ""
	}
}

// HasInfinity reports whether a value has an infinite date or timestamp, at any depth.
func HasInfinity(value any) bool {
	switch v := value.(type) {
	case time.Time:
		return Infinity(v) != ""
	case []any:
		return slices.ContainsFunc(v, HasInfinity)
	case map[string]any:
		for _, member := range v {
			if HasInfinity(member) {
				return true
			}
		}
	}
	return false
}
