package profile

// This file compares values in Go, as far as is needed to choose what to try. The engine has the last word.

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Null is the key of NULL.
const Null = "\x00"

// Key is equal for values that a person would call equal: 7, 7.0 and '7', or two floats that agree in about ten digits.
func Key(value any) string {
	switch v := value.(type) {
	case nil:
		return Null
	case string:
		return v
	case int64:
		return strconv.FormatInt(v, 10)
	case types.Decimal:
		return Key(v.Float64())
	case float64:
		if whole := math.Round(v); math.Abs(v-whole) <= 1e-11*math.Abs(v) && math.Abs(v) < 1e18 {
			return Key(int64(whole))
		}
		return strconv.FormatFloat(v*(1+3.82e-12), 'g', 10, 64) // no round number then lies on a border
	case time.Time:
		return strings.TrimSuffix(v.Format("2006-01-02 15:04:05.999999"), " 00:00:00")
	case []any:
		return "[" + RowKey(v) + "]"
	case map[string]any:
		var parts []any
		for _, name := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, name, v[name])
		}
		return "{" + RowKey(parts) + "}"
	default:
		return fmt.Sprint(v)
	}
}

// RowKey is Key for several values.
func RowKey(row []any) string {
	var b strings.Builder
	for _, value := range row {
		b.WriteString(Key(value))
		b.WriteByte(1)
	}
	return b.String()
}

// Number returns a value as a float, if it is a number.
func Number(value any) (float64, bool) {
	switch v := value.(type) {
	case int64:
		return float64(v), true
	case float64:
		return v, true
	case types.Decimal:
		return v.Float64(), true
	default:
		return 0, false
	}
}

// Values sums up some values of one type.
type Values struct {
	Type        *types.Type
	Rows, Nulls int
	Counts      map[string]int // by Key, without NULL
	Distinct    []any          // ascending, without NULL
}

// ValuesOf sums up values.
func ValuesOf(values []any, t *types.Type) *Values {
	v := &Values{Type: t, Rows: len(values), Counts: map[string]int{}}
	for _, value := range values {
		if value == nil {
			v.Nulls++
			continue
		}
		key := Key(value)
		if v.Counts[key]++; v.Counts[key] == 1 {
			v.Distinct = append(v.Distinct, value)
		}
	}
	if Plain(t) {
		slices.SortFunc(v.Distinct, compare)
	}
	return v
}

// compare is types.Compare, without its exact arithmetic where floats can tell.
func compare(a, b any) int {
	x, _ := Number(a)
	if y, _ := Number(b); x < y {
		return -1
	} else if x > y {
		return 1
	}
	return types.Compare(a, b)
}

// Has reports whether a value is among them.
func (v *Values) Has(value any) bool { return v.Counts[Key(value)] > 0 }

// Shared counts the distinct values that both have.
func (v *Values) Shared(other *Values) (n int) {
	if len(other.Counts) < len(v.Counts) {
		v, other = other, v
	}
	for key := range v.Counts {
		if other.Counts[key] > 0 {
			n++
		}
	}
	return n
}

// Spans reports whether a number or a moment lies between the least and the greatest.
func (v *Values) Spans(value any) bool {
	if len(v.Distinct) == 0 {
		return false
	}
	least, greatest := v.Distinct[0], v.Distinct[len(v.Distinct)-1]
	if x, ok := Number(value); ok && v.Type.Numeric() {
		low, _ := Number(least)
		high, _ := Number(greatest)
		return low <= x && x <= high
	}
	_, isMoment := value.(time.Time)
	return isMoment && v.Type.Temporal() && types.Compare(least, value) <= 0 && types.Compare(value, greatest) <= 0
}

// Unique reports whether next to no value occurs twice.
func (v *Values) Unique() bool { return 100*len(v.Distinct) >= 97*(v.Rows-v.Nulls) }

// Holds reports whether the column has all of some values or, where only its first rows are known, is likely to.
func (c *Column) Holds(v *Values) bool {
	shared := c.Shared(v)
	return len(v.Distinct) > 0 && (shared == len(v.Distinct) || !c.Table.Whole && shared > 0 && Alike(c.Type, v.Type))
}

// Alike reports whether a column of one type could be mistaken for one of another.
func Alike(a, b *types.Type) bool {
	return a.Numeric() && b.Numeric() || a.Temporal() && b.Temporal() || a.Kind == b.Kind && !a.Nested()
}
