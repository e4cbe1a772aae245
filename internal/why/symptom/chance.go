package symptom

// This file estimates how easily a goal is met by accident.

import (
	"math"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/why/profile"
)

// Bits says how hard a value is to hit by accident. For a number, that is the logarithm of how many others with as many
// decimals lie within 30% of it.
func Bits(value any) float64 {
	x, isNumber := profile.Number(value)
	switch {
	case value == nil || isNumber && (x == 0 || math.IsNaN(x) || math.IsInf(x, 0)):
		return 0
	case !isNumber:
		return 6
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 10, 64), 64)
	_, decimals, _ := strings.Cut(strconv.FormatFloat(rounded, 'f', -1, 64), ".")
	return max(0, math.Log2(0.6*math.Abs(x))+float64(len(decimals))*math.Log2(10))
}

// Choosing is the logarithm of the number of ways to choose some of all.
func Choosing(some, all int) float64 {
	factorial := func(n int) float64 {
		logarithm, _ := math.Lgamma(float64(n + 1))
		return logarithm / math.Ln2
	}
	return factorial(all) - factorial(some) - factorial(all-some)
}

// Evidence says in bits how unlikely it is that an arbitrary change to the result gives the wanted rows: it must take out just the
// right ones, and bring in each value that is not there.
func (s *Symptom) Evidence() float64 {
	kept := len(s.Wanted.Rows) - s.Missing
	bits := 0.0
	if s.Missing == 0 || kept > 0 && s.Extra != s.Missing {
		bits = Choosing(s.Extra, s.Extra+kept)
	}
	bits += min(float64(s.Few+s.Many), float64(kept)) * 2
	absent := 0
	for i, want := range s.Wanted.Values {
		for _, value := range want.Distinct {
			if s.Pair[i] < 0 || !s.Got.Values[s.Pair[i]].Has(value) {
				bits, absent = bits+Bits(value), absent+1
			}
		}
	}
	return bits + 2*float64(max(0, s.Missing-absent))
}
