package types

// This file has the exact number.

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// Decimal is an exact number with a fixed count of digits after the point. The zero value is 0. Two decimals are ==
// when they have the same value and scale; Cmp compares values alone.
type Decimal struct {
	text string
}

var decimalText = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)$`)

// ParseDecimal reads a number such as "-12.50", whose scale is the count of digits written after the point.
func ParseDecimal(text string) (Decimal, error) {
	if !decimalText.MatchString(text) {
		return Decimal{}, fmt.Errorf("%q is not a decimal number", text)
	}
	whole, fraction, _ := strings.Cut(text, ".")
	if len(strings.TrimLeft(whole, "+-0"))+len(fraction) > MaxPrecision {
		return Decimal{}, fmt.Errorf("%q has more than %d digits", text, MaxPrecision)
	}
	unscaled, _ := new(big.Int).SetString(whole+fraction, 10)
	return NewDecimal(unscaled, len(fraction)), nil
}

// NewDecimal returns unscaled / 10^scale.
func NewDecimal(unscaled *big.Int, scale int) Decimal {
	if unscaled.Sign() == 0 && scale == 0 {
		return Decimal{}
	}
	digits, negative := strings.CutPrefix(unscaled.String(), "-")
	if scale > 0 {
		digits = strings.Repeat("0", max(0, scale+1-len(digits))) + digits
		digits = digits[:len(digits)-scale] + "." + digits[len(digits)-scale:]
	}
	if negative {
		digits = "-" + digits
	}
	return Decimal{text: digits}
}

// String gives every digit, trailing zeros too.
func (d Decimal) String() string {
	if d.text == "" {
		return "0"
	}
	return d.text
}

// Float64 returns the nearest float.
func (d Decimal) Float64() float64 {
	f, _ := strconv.ParseFloat(d.String(), 64) // the text is always a number
	return f
}

// Rat returns the exact value.
func (d Decimal) Rat() *big.Rat {
	r, _ := new(big.Rat).SetString(d.String())
	return r
}

// Unscaled returns d times 10^scale, for a scale that is at least d's own. It is no method, since those are public.
func Unscaled(d Decimal, scale int) *big.Int {
	exact := d.Rat()
	unscaled := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return unscaled.Quo(unscaled.Mul(unscaled, exact.Num()), exact.Denom())
}

// Cmp returns -1, 0 or 1 as d is less than, equal to or greater than other.
func (d Decimal) Cmp(other Decimal) int { return d.Rat().Cmp(other.Rat()) }

// MarshalJSON writes the decimal as a JSON number.
func (d Decimal) MarshalJSON() ([]byte, error) { return []byte(d.String()), nil }

// TypeOfDecimal returns the narrowest type that holds d.
func TypeOfDecimal(d Decimal) *Type {
	whole, fraction, _ := strings.Cut(d.String(), ".")
	return DecimalOf(max(1, len(strings.TrimLeft(whole, "-0"))+len(fraction)), len(fraction))
}
