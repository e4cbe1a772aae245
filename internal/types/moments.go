package types

// This file tells DuckDB's infinite dates and timestamps, which it holds as the furthest of each, from the others, and reads
// timestamps of nanoseconds.

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/lists"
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

// ForUsers gives a value as a Row has it, where a finite TIMESTAMP_NS is a time.Time and not its text.
func ForUsers(value any, t *Type) any {
	switch v := value.(type) {
	case string:
		if moment, err := time.Parse(time.DateTime, v); err == nil && t.Equal(FineTimestamp) {
			return moment
		}
	case []any:
		return lists.Map(v, func(member any) any { return ForUsers(member, t.Elem) })
	case map[string]any:
		members := make(map[string]any, len(v))
		for name, member := range v {
			f, _ := t.Field(name)
			members[name] = ForUsers(member, cmp.Or(f.Type, t.Elem))
		}
		return members
	}
	return value
}
