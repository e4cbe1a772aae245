package figure

// This file works with clean figures as the decimal numbers that they stand for.

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Exact gives a finite number as it is written. It gives nil for any other value.
func Exact(value any) *big.Rat {
	switch value.(type) {
	case int64, float64, types.Decimal:
		r, _ := new(big.Rat).SetString(types.Format(value, types.Float))
		return r
	default:
		return nil
	}
}

// Shortened rounds a decimal to some significant digits, and keeps its scale.
func Shortened(d types.Decimal, digits int) types.Decimal {
	whole, fraction, _ := strings.Cut(d.String(), ".")
	units, _ := new(big.Int).SetString(whole+fraction, 10)
	excess := len(new(big.Int).Abs(units).String()) - digits
	if excess <= 0 {
		return d
	}
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(excess)), nil)
	units.SetString(new(big.Rat).SetFrac(units, unit).FloatString(0), 10)
	return types.NewDecimal(units.Mul(units, unit), len(fraction))
}

// spelling counts the significant digits of a finite float, and gives the power of ten of the first.
func spelling(x float64) (digits, power int) {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(math.Abs(x), 'e', -1, 64), "e")
	power, _ = strconv.Atoi(exponent)
	return len(strings.Replace(mantissa, ".", "", 1)), power
}

// Places counts the places after the point that can be trusted in all of some finite floats: to the twelfth digit of the largest, or
// to thousandths. A figure of up to 14 digits ended by itself, so if all are such, all their places count.
func Places(figures ...float64) int {
	size, own, ended := 0.0, 0, true
	for _, x := range figures {
		digits, power := spelling(x)
		size, own, ended = max(size, math.Abs(x)), max(own, digits-1-power), ended && digits <= 14
	}
	_, power := spelling(size)
	if ended {
		return max(11-power, 3, own)
	}
	return max(11-power, 3)
}

// Change gives after − before for clean figures. One that lies beyond the places that both can be trusted to is still given, to the
// fourteenth digit.
func Change(before, after float64) float64 {
	rough := after - before
	if rough == 0 || math.IsNaN(rough) || math.IsInf(rough, 0) {
		return rough
	}
	places := Places(before, after)
	if math.Abs(rough) < 0.99*math.Pow10(-places) {
		if places += 2; math.Abs(rough) < 0.99*math.Pow10(-places) {
			return 0
		}
	}
	change, _ := strconv.ParseFloat(new(big.Rat).Sub(Exact(after), Exact(before)).FloatString(places), 64)
	return change
}

// Percent gives a change as a percentage of the baseline's size, so that it has the sign of the change. It reports false if there is none.
func Percent(baseline, change float64) (float64, bool) {
	if change == 0 {
		return 0, true
	}
	percent := 100 * (change / math.Abs(baseline))
	return Clean(percent), !math.IsNaN(percent) && !math.IsInf(percent, 0)
}

// Show is types.Show, except that a large float keeps its cents.
func Show(value any, t *types.Type) string {
	if x, ok := value.(float64); ok && 1e10 <= math.Abs(x) && math.Abs(x) < 1e15 && t.Native != types.Single {
		return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(x, 'f', 2, 64), "0"), ".")
	}
	return types.Show(value, t)
}
