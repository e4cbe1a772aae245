package plan

// This file gives a constant the type of its place, with the value that DuckDB gives it there.

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/types"
)

// widen converts a constant, so that engines see a plain comparison that they can push into a scan.
func widen(value any, to *types.Type) (any, bool) {
	switch v := value.(type) {
	case nil:
		return v, true
	case time.Time:
		return v, to.Temporal() && types.Infinity(v) == ""
	case int64:
		if to.Kind == types.KindInterval { // of a time.Duration
			return types.Length{Micros: time.Duration(v).Microseconds()}.String(), true
		}
		return widen(types.NewDecimal(big.NewInt(v), 0), to)
	case types.Decimal:
		switch {
		case to.Native == types.Single:
			return floatOf[float32](v, 24), true
		case to.Kind == types.KindFloat:
			return floatOf[float64](v, 53), true
		}
		return v, true
	default:
		return nil, false
	}
}

// floatOf converts a decimal to a float of so many significant bits. Like DuckDB it divides the digits by a power of ten, and
// takes the whole part by itself if the digits do not fit. The result is not always the nearest float.
func floatOf[F float32 | float64](d types.Decimal, bits uint) float64 {
	round := func(n *big.Int) F {
		f, _ := new(big.Float).SetPrec(bits).SetInt(n).Float64()
		return F(f)
	}
	scale := types.TypeOfDecimal(d).Scale
	digits, unit := types.Unscaled(d, scale), F(math.Pow10(scale))
	if digits.CmpAbs(big.NewInt(1<<bits)) <= 0 {
		return float64(round(digits) / unit)
	}
	whole, fraction := new(big.Int).QuoRem(digits, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil), new(big.Int))
	return float64(round(whole) + round(fraction)/unit)
}

func textLiteral(e *Expr) (string, bool) {
	text, ok := e.Value.(string)
	return text, ok && e.Op == OpLiteral && e.Type.Kind == types.KindText && e.Type.Native == ""
}

var momentLayouts = []string{
	"2006-1-2", "2006-1-2 15:04:05.999999999", "2006-1-2 15:04:05.999999999Z07:00", "2006-1-2 15:04:05.999999999Z07", "2006-1-2 15:04",
}

// parseMoment reads a date or a timestamp, in the zone that it states or else in UTC.
func parseMoment(text string, t *types.Type) (time.Time, error) {
	for _, layout := range momentLayouts {
		if moment, err := time.Parse(layout, strings.Replace(strings.TrimSpace(text), "T", " ", 1)); err == nil {
			return moment.Truncate(time.Microsecond), nil
		}
	}
	return time.Time{}, fmt.Errorf("'%s' is not a %s; write it as '2024-01-31' or '2024-01-31 13:45:00'", text, t)
}

// oddMoment reports whether text that parseMoment cannot read is still to be shown to DuckDB, which reads many more forms. Text in
// the usual form, such as '2024-13-01', is simply wrong, and so is text that has neither a digit nor one of DuckDB's words.
func oddMoment(text string) bool { return oddForm.MatchString(text) && !usualForm.MatchString(text) }

var (
	usualForm = regexp.MustCompile(`^\d{4}-\d\d?-\d\d?$`)
	oddForm   = regexp.MustCompile(`(?i)^\s*(-?\d+[-/\\ ]\d\d?[-/\\ ]\d\d?($|\D)|-?(inf|infinity|epoch)\s*$)`)
)

// momentAs gives a moment a type. Only a timestamp with a zone honours an offset; the others keep what the clock there says.
func momentAs(moment time.Time, t *types.Type) *Expr {
	if _, offset := moment.Zone(); t.Native != types.Zoned {
		moment = moment.Add(time.Duration(offset) * time.Second)
	}
	if moment = moment.UTC(); t.Kind == types.KindDate {
		moment = time.Date(moment.Year(), moment.Month(), moment.Day(), 0, 0, 0, 0, time.UTC)
	}
	return Literal(moment, t)
}

// ParseLiteral reads text that stands for a value like t, such as '2024-01-31' for a date, and keeps all that it says. So the
// result's own type can differ from t: '2.5' stays 2.5 beside an integer.
func ParseLiteral(text string, t *types.Type) (*Expr, error) {
	trimmed := strings.TrimSpace(text)
	switch {
	case t.Temporal():
		moment, err := parseMoment(text, t)
		if !strings.Contains(text, ":") {
			return Literal(moment, t), err
		}
		return Literal(moment.UTC(), types.Timestamp), err
	case t.Numeric():
		if n, err := strconv.ParseInt(trimmed, 10, 64); err == nil {
			return Int(n), nil
		}
		if d, err := types.ParseDecimal(trimmed); err == nil {
			return Literal(d, types.TypeOfDecimal(d)), nil
		}
		if f, err := strconv.ParseFloat(trimmed, 64); err == nil {
			return Literal(f, types.Float), nil
		}
		return nil, fmt.Errorf("'%s' is not a number", text)
	case t.Kind == types.KindBool:
		if b, err := strconv.ParseBool(strings.ToLower(trimmed)); err == nil {
			return Bool(b), nil
		}
		return nil, fmt.Errorf("'%s' is neither true nor false", text)
	case t.Spelt():
		if value, ok := spelling(text, t); ok {
			return Literal(value, t), nil
		}
		if t.Opaque() && t.Kind != types.KindInterval {
			return textAs(text, t)
		}
		return nil, fmt.Errorf("'%s' is not a value of type %s; write it as a table shows it", text, t)
	default:
		return Text(text), nil
	}
}

// textAs reads a text constant that stands in SQL beside values of the type t. DuckDB casts it to that type, so '2.5' beside an
// integer is 3, and '2024-01-31 10:00' beside a date is that day.
func textAs(text string, t *types.Type) (*Expr, error) {
	if t.Enum() {
		return Text(text), nil
	}
	if t.Opaque() || t.Nested() {
		return WrittenCast(OpCast, Text(text), t)
	}
	parsed, err := ParseLiteral(text, t)
	switch {
	case err != nil && (t.Temporal() && oddMoment(text) || t.Equal(types.Time) && strings.Contains(text, ":")):
		return WrittenCast(OpCast, Text(text), t)
	case err != nil || !t.Temporal() && !t.Numeric():
		return parsed, err
	case t.Temporal():
		moment, _ := parseMoment(text, t)
		return momentAs(moment, t), nil
	case t.Kind == types.KindFloat:
		f, err := strconv.ParseFloat(strings.TrimSpace(text), map[bool]int{true: 32, false: 64}[t.Native == types.Single])
		if err != nil {
			return nil, fmt.Errorf("'%s' is too large for a FLOAT", text)
		}
		return Literal(f, t), nil
	}
	if f, isFloat := parsed.Value.(float64); !isFloat || math.Abs(f) < 1e38 && (f == 0 || math.Abs(f) > 1e-300) {
		if exact, ok := new(big.Rat).SetString(strings.TrimSpace(text)); ok {
			return ParseLiteral(exact.FloatString(t.Scale), t) // which rounds halves away from zero
		}
	}
	return nil, fmt.Errorf("'%s' does not fit the type %s", text, t)
}
