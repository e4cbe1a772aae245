// Package figure takes the noise of summation out of the floats of a result, so that 449.46000000000043 is 449.46.
//
// Read figure.go first. It has the rule in Go, and engine.go has the same rule as a plan. sizes.go finds how large the terms of a
// difference were, columns.go which columns the rule applies to, and change.go subtracts one figure from another. sums.go keeps the
// noise within the rule's reach.
package figure

import (
	"math"
	"strconv"
)

// A rounding applies to the first 16 digits of a float, as an integer. It takes them to a multiple of unit that lies within reach.
type rounding struct{ unit, reach int64 }

// roundings are tried in order. A float that has 13 digits to its last bits keeps them. After that, the shorter a number is the
// further noise may have moved it, since few floats lie so near a short number by chance. What is near none keeps 15 digits.
var roundings = [...]rounding{{1e3, 2}, {1e8, 50_000}, {1e6, 5000}, {1e5, 1000}, {1e4, 200}, {1e3, 30}, {100, 10}, {10, 5}}

const (
	// mostMoved is less than half a cent, so that no amount loses one.
	mostMoved = 0.004
	// mostShortened is less than half a thousandth, which is the last digit of cents times 1.1.
	mostShortened = 0.0004
	// From coarse to whole, a float has no digit to spare beyond its cents. Above that it has no cents.
	coarse, whole = 1e13, 1 << 53
	// A float outside this range cannot be scaled, and stays as it is.
	least, most = 1e-290, 1e300
	// termNoise is the share of their size by which a sum of terms can be off.
	termNoise = 1e-14
)

// Clean gives the decimal number that a computed float stands for. It moves none by more than 5 parts in 10¹¹.
func Clean(x float64) float64 {
	size := math.Abs(x)
	switch {
	case x == 0:
		return 0
	case !(least < size && size < most):
		return x
	case coarse <= size && size < whole:
		return math.Floor(x) + math.Round((x-math.Floor(x))*100)/100
	}
	power := 15 - int(math.Floor(math.Log10(size)))
	scale := math.Pow10(power)
	digits := int64(math.Round(size * scale))
	for _, r := range roundings {
		near := (digits + r.unit/2) / r.unit * r.unit
		if moved := max(near-digits, digits-near); moved <= r.reach && (r.unit == 10 || size >= whole || float64(moved) <= mostShortened*scale) {
			digits = near
			break
		}
	}
	if 1 <= power && power <= 23 { // both numbers are exact, so their quotient is the nearest float
		return math.Copysign(float64(digits/10)/math.Pow10(power-1), x)
	}
	size, _ = strconv.ParseFloat(strconv.FormatInt(digits, 10)+"e"+strconv.Itoa(-power), 64)
	return math.Copysign(size, x)
}

// Settle is for a sum whose terms have some size, and whose noise is theirs however little is left of them. If that noise is all
// that parts the sum from a number of thousandths, or from one in the first ten digits of the size, it gives that number.
func Settle(x, size float64) float64 {
	if !(least < size && size < most) {
		return x
	}
	unit := min(math.Pow10(int(math.Floor(math.Log10(size)))-9), 0.001)
	if near := math.Round(x/unit) * unit; math.Abs(x) < size/100 && math.Abs(x-near) <= min(termNoise*size, mostMoved) {
		return near
	}
	return x
}

// Within cleans the floats of a value, at any depth. It changes no list or struct in place.
func Within(value any) any {
	switch v := value.(type) {
	case float64:
		return Clean(v)
	case []any:
		cleaned := make([]any, len(v))
		for i, member := range v {
			cleaned[i] = Within(member)
		}
		return cleaned
	case map[string]any:
		cleaned := make(map[string]any, len(v))
		for name, member := range v {
			cleaned[name] = Within(member)
		}
		return cleaned
	default:
		return value
	}
}
