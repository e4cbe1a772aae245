package quote

// This file writes values as constants.

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Value writes a value of type t as a person would, for expressions that users read and edit.
func Value(value any, t *types.Type) string { return writer{}.value(value, t) }

// Typed writes a value so that DuckDB gives it exactly the type t.
func Typed(value any, t *types.Type) string { return writer{typed: true}.value(value, t) }

type writer struct{ typed bool }

func (w writer) value(value any, t *types.Type) string {
	text, exact := w.untyped(value, t)
	if w.typed && !exact {
		return text + "::" + Type(t)
	}
	return text
}

// untyped also reports whether the text has the type t without a cast.
func (w writer) untyped(value any, t *types.Type) (text string, exact bool) {
	switch v := value.(type) {
	case nil:
		return "NULL", false
	case bool:
		return strconv.FormatBool(v), true
	case string:
		if t.Spelt() && !w.typed && !t.Enum() {
			return Type(t) + " " + Text(v), true
		}
		return Text(v), !t.Spelt()
	case int64:
		if t.Native == types.Nanos && !w.typed {
			return Text(time.Duration(v).String()) + "::DURATION", true
		}
		return signed(strconv.FormatInt(v, 10)), false
	case types.Decimal:
		return signed(decimal(v)), false
	case float64:
		if size := math.Abs(v); !w.typed && t.Native == types.Digits && size >= 1e-6 && size < 1e7 {
			return signed(strconv.FormatFloat(v, 'f', -1, 64)), false
		}
		return float(v), true
	case []byte:
		var escaped strings.Builder
		for _, b := range v {
			fmt.Fprintf(&escaped, `\x%02X`, b)
		}
		return "'" + escaped.String() + "'::BLOB", true
	case time.Time:
		if word := types.Infinity(v); word != "" {
			return Type(t) + " '" + word + "'", true
		}
		if t.Kind == types.KindDate {
			return "DATE '" + v.Format(time.DateOnly) + "'", true
		}
		return "TIMESTAMP '" + v.Format("2006-01-02 15:04:05.999999") + "'", true
	case []any:
		members := lists.Map(v, func(member any) string { return w.value(member, t.Elem) })
		return "[" + strings.Join(members, ", ") + "]", len(v) > 0
	case map[string]any:
		return w.entries(v, t)
	default:
		panic(fmt.Sprintf("quote: %T is not a form of package types", value))
	}
}

func (w writer) entries(row map[string]any, t *types.Type) (text string, exact bool) {
	var entries []string
	if t.Kind == types.KindMap {
		for _, key := range slices.Sorted(maps.Keys(row)) {
			spelt := Text(key) + "::" + Type(t.Key)
			if t.Key.Kind == types.KindBytes {
				spelt = "unhex(" + Text(strings.TrimPrefix(key, "0x")) + ")"
			}
			entries = append(entries, spelt+": "+w.value(row[key], t.Elem))
		}
		return "MAP {" + strings.Join(entries, ", ") + "}", len(row) > 0
	}
	for _, f := range t.Fields {
		entries = append(entries, Name(f.Name)+": "+w.value(row[f.Name], f.Type))
	}
	return "{" + strings.Join(entries, ", ") + "}", true
}

// signed brackets a negative number, which after a minus sign would start a comment.
func signed(number string) string {
	if strings.HasPrefix(number, "-") {
		return "(" + number + ")"
	}
	return number
}

// decimal drops the zero before 38 decimal places, which DuckDB would count as a digit too many and so read a float.
func decimal(d types.Decimal) string {
	if types.TypeOfDecimal(d).Scale == types.MaxPrecision {
		return strings.Replace(d.String(), "0.", ".", 1)
	}
	return d.String()
}

// float always writes an exponent, since without one the number would be a decimal.
func float(f float64) string {
	text := strconv.FormatFloat(f, 'g', -1, 64)
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return "'" + strings.TrimPrefix(text, "+") + "'::DOUBLE"
	}
	if !strings.Contains(text, "e") {
		text += "e0"
	}
	return signed(text)
}

var plainName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// reserved holds the words that DuckDB does not read as a column's name.
var reserved = strings.Fields(`all analyse analyze and anti any array as asc asof asymmetric at authorization binary both by
	case cast check collate collation column concurrently constraint create cross default deferrable desc describe distinct
	do else end except false fetch for foreign freeze from full glob group having ilike in initially inner intersect into
	is isnull join lambda lateral leading left like limit natural not notnull null offset on only or order outer overlaps
	pivot pivot_longer pivot_wider placing positional primary qualify references returning right select semi show similar
	some summarize symmetric table tablesample then to trailing true union unique unpack unpivot using variadic verbose
	when where window with`)

// Path writes a dotted path for users to read, with quotes only where they are needed.
func Path(names ...string) string {
	parts := slices.Clone(names)
	for i, name := range names {
		if !plainName.MatchString(name) || slices.Contains(reserved, strings.ToLower(name)) {
			parts[i] = Name(name)
		}
	}
	return strings.Join(parts, ".")
}
