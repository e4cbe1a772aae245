package sqlite

// This file types a column. SQLite lets any column hold any value, so the declared type is only a wish: the column gets the first
// type that holds every one of its values exactly.

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/wherefore-kernel/wherefore/internal/files"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// survey is what has been seen of a column.
type survey struct {
	key, declared string
	wished        *types.Type   // or nil
	fitting       []*types.Type // those that hold all the values so far, the likeliest first
	first, odd    any           // the first value, and the one that left no type
	zoned         bool          // some timestamp has an offset
}

var sized = regexp.MustCompile(`^(?:DECIMAL|NUMERIC|NUMBER)\s*\(\s*(\d{1,2})\s*(?:,\s*(\d{1,2})\s*)?\)`)

// wishes returns the types that a declaration asks for. They follow SQLite's own rules, which go by parts of words.
func wishes(declared string) []*types.Type {
	declared = strings.ToUpper(declared)
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(declared, part) })
	}
	if size := sized.FindStringSubmatch(declared); size != nil {
		precision, _ := strconv.Atoi(size[1])
		scale, _ := strconv.Atoi(size[2])
		if precision > 0 && scale <= precision && precision <= types.MaxPrecision {
			return []*types.Type{types.DecimalOf(precision, scale), types.DecimalOf(types.MaxPrecision, scale)}
		}
	}
	switch {
	case has("INT"):
		return []*types.Type{types.Int}
	case has("CHAR", "CLOB", "TEXT"):
		return []*types.Type{types.Text}
	case has("BLOB"):
		return []*types.Type{types.Bytes}
	case has("REAL", "FLOA", "DOUB"):
		return []*types.Type{types.Float}
	case has("BOOL"):
		return []*types.Type{types.Bool}
	case has("DATETIME", "TIMESTAMP"):
		return []*types.Type{types.Timestamp}
	case has("DATE"):
		return []*types.Type{types.Date, types.Timestamp}
	}
	return nil
}

func newSurvey(key, declared string) *survey {
	s := &survey{key: key, declared: declared, fitting: wishes(declared)}
	if s.fitting != nil {
		s.wished = s.fitting[0]
	}
	for _, t := range []*types.Type{types.Int, types.Float, types.Text, types.Bytes} {
		if t != s.wished {
			s.fitting = append(s.fitting, t)
		}
	}
	return s
}

func (s *survey) see(value any) {
	if value == nil || s.odd != nil {
		return
	}
	if s.first == nil {
		s.first = value
	}
	if s.fitting = slices.DeleteFunc(s.fitting, func(t *types.Type) bool { return !holds(t, value) }); len(s.fitting) == 0 {
		s.odd = value
	} else if text, ok := value.(string); ok && s.fitting[0] == types.Timestamp {
		s.zoned = s.zoned || strings.ContainsAny(text[len(time.DateOnly):], "+-")
	}
}

func (s *survey) column() files.Column {
	c := files.Column{Key: s.key}
	if text, ok := s.odd.(string); ok && !utf8.ValidString(text) {
		c.Refused = "it has text that is not UTF-8, such as " + shown(text)
		return c
	} else if s.odd != nil {
		c.Refused = fmt.Sprintf("no one type holds all its values, such as %s and %s", shown(s.first), shown(s.odd))
		return c
	}
	switch c.Type = s.fitting[0]; {
	case s.first == nil && s.wished == nil:
		c.Type = types.Null
	case s.wished != nil && s.wished.Kind != c.Type.Kind:
		c.Note = fmt.Sprintf("declared %s, but read as %s, since not all its values are of that type", s.declared, c.Type)
	case s.zoned:
		c.Note = "timestamps with an offset are taken to UTC"
	}
	return c
}

func shown(value any) string {
	switch v := value.(type) {
	case string:
		return fmt.Sprintf("%.40q", v)
	case []byte:
		return "a blob"
	}
	return fmt.Sprint(value)
}

// holds reports whether a type has a value, which is not NULL, exactly.
func holds(t *types.Type, value any) bool {
	switch v := value.(type) {
	case int64:
		return t.Kind == types.KindInt || t.Kind == types.KindBool && (v == 0 || v == 1) ||
			t.Kind == types.KindFloat && -1<<53 <= v && v <= 1<<53 || t.Kind == types.KindDecimal && hasDigits(t, spelt(v))
	case float64:
		return t.Kind == types.KindFloat || t.Kind == types.KindDecimal && !math.IsInf(v, 0) && hasDigits(t, spelt(v))
	case string:
		if t.Temporal() {
			_, ok := moment(v)
			return ok && (t.Kind == types.KindTimestamp || len(v) == len(time.DateOnly))
		}
		return t.Kind == types.KindText && utf8.ValidString(v)
	}
	return t.Kind == types.KindBytes
}

func hasDigits(t *types.Type, number string) bool {
	whole, fraction, _ := strings.Cut(strings.TrimLeft(number, "-0"), ".")
	return len(whole) <= t.Precision-t.Scale && len(fraction) <= t.Scale
}

// moment reads the forms that SQLite's own functions take for a date or a timestamp, to the microsecond.
func moment(text string) (time.Time, bool) {
	const date = len(time.DateOnly)
	switch {
	case len(text) == date:
		text += "T00:00:00"
	case len(text) < date+6 || text[date] != ' ' && text[date] != 'T' || strings.Contains(text, ","):
		return time.Time{}, false
	case len(text) == date+6 || text[date+6] != ':':
		text = text[:date+6] + ":00" + text[date+6:]
	}
	for _, sign := range []string{"+", "-", "Z"} { // a space may come before the zone
		text = text[:date+1] + strings.Replace(text[date+1:], " "+sign, sign, 1)
	}
	zone := "Z"
	if strings.ContainsAny(text[date:], "Z+-") {
		zone = ""
	}
	t, err := time.Parse(time.RFC3339, text[:date]+"T"+text[date+1:]+zone)
	return t.UTC(), err == nil && t.Nanosecond()%1000 == 0
}

// spelt gives any value as text. Bytes that are no text are escaped.
func spelt(value any) string {
	switch v := value.(type) {
	case int64:
		return strconv.FormatInt(v, 10)
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case []byte:
		return spelt(string(v))
	}
	text := value.(string)
	if !utf8.ValidString(text) {
		text = strconv.Quote(text)
		return text[1 : len(text)-1]
	}
	return text
}

// send converts a value as database.Sent says, and reports whether the type holds it. Text holds all, for a column that is refused.
func send(value any, t *types.Type) (any, bool) {
	switch {
	case value == nil:
		return nil, true
	case t.Kind == types.KindText:
		return spelt(value), true
	case !holds(t, value):
		return nil, false
	case t.Kind == types.KindBool:
		return value == int64(1), true
	case t.Kind == types.KindDecimal:
		return spelt(value), true
	}
	switch v := value.(type) {
	case int64:
		if t.Kind == types.KindFloat {
			return float64(v), true
		}
	case string:
		if t.Kind == types.KindTimestamp {
			at, _ := moment(v)
			return at.Format(time.RFC3339Nano), true
		}
	case []byte:
		return append([]byte{}, v...), true // the driver gives nil for an empty one
	}
	return value, true
}
