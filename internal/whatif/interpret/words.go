package interpret

// This file holds every value in 64 bits, so that one loop serves all types.

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Vector is a column of words. A word is the bits of a float, an integer, the units of a decimal's last digit, 0 or 1 for
// a boolean, or the code of any other value in the program's dictionary.
type Vector []int64

// null is the word of NULL in every type. As a float it is a NaN that no arithmetic gives.
const null = math.MaxInt64

func floatOf(word int64) float64 { return math.Float64frombits(uint64(word)) }
func wordOf(x float64) int64     { return int64(math.Float64bits(x)) }

func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// Numbers gives the vector of some finite floats, which for an exact type count its units.
func Numbers(n int, t *types.Type, number func(row int) float64) Vector {
	v := make(Vector, n)
	for i := range v {
		if x := number(i); t.Kind == types.KindFloat {
			v[i] = wordOf(x)
		} else {
			v[i] = int64(x)
		}
	}
	return v
}

// Dictionary gives equal values one code. Programs that read the same vectors share one.
type Dictionary struct {
	values []any
	codes  map[any]int64
}

// NewDictionary returns an empty one.
func NewDictionary() *Dictionary { return &Dictionary{codes: map[any]int64{}} }

// Len counts the values that have a code.
func (d *Dictionary) Len() int { return len(d.values) }

type blob string

// Encode gives the word of a value. It reports false for a number that has none. A program must not be running, unless it has
// encoded that value before.
func (d *Dictionary) Encode(value any, t *types.Type) (int64, bool) {
	key := value
	switch v := value.(type) {
	case nil:
		return null, true
	case bool:
		return truth(v), true
	case int64:
		return v, v != null
	case float64:
		if math.IsNaN(v) {
			v = math.NaN()
		}
		return wordOf(v), true
	case types.Decimal:
		digits, fraction, _ := strings.Cut(v.String(), ".")
		units, err := strconv.ParseInt(digits+fraction+strings.Repeat("0", max(0, t.Scale-len(fraction))), 10, 64)
		return units, err == nil && units != null && len(fraction) <= t.Scale
	case []byte:
		key = blob(v)
	case time.Time:
		key = v.UTC()
	}
	code, known := d.codes[key]
	if !known {
		code = int64(len(d.values))
		d.codes[key], d.values = code, append(d.values, value)
	}
	return code, true
}

func (d *Dictionary) value(word int64, t *types.Type) any {
	switch {
	case word == null:
		return nil
	case t.Kind == types.KindBool:
		return word == 1
	case t.Kind == types.KindInt:
		return word
	case t.Kind == types.KindDecimal:
		return types.NewDecimal(big.NewInt(word), t.Scale)
	case t.Kind == types.KindFloat:
		return floatOf(word)
	case t.Kind == types.KindBytes:
		return slices.Clone(d.values[word].([]byte)) // the caller may change it
	default:
		return d.values[word]
	}
}

// compare gives the function that orders the words of a type, none of them NULL.
func (d *Dictionary) compare(t *types.Type) func(a, b int64) int {
	switch t.Kind {
	case types.KindBool, types.KindInt, types.KindDecimal:
		return cmp.Compare[int64]
	case types.KindFloat:
		return func(a, b int64) int { return cmp.Compare(-floatOf(b), -floatOf(a)) } // cmp puts NaN first
	case types.KindText:
		return func(a, b int64) int { return strings.Compare(d.values[a].(string), d.values[b].(string)) }
	default:
		return func(a, b int64) int {
			if a == b {
				return 0
			}
			return types.Compare(d.values[a], d.values[b])
		}
	}
}

// identities gives equal values the same word, which only 0 and NaN among the floats do not have.
func identities(v Vector, t *types.Type) Vector {
	if t.Kind != types.KindFloat {
		return v
	}
	return each(v, func(word int64) int64 {
		switch x := floatOf(word); {
		case x == 0:
			return 0
		case math.IsNaN(x):
			return wordOf(math.NaN())
		default:
			return word
		}
	})
}
