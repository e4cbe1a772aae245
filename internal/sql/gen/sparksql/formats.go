package sparksql

// This file spells strftime and strptime. Java's patterns differ from C's in what they accept, not only in notation,
// so a timestamp is written piece by piece, and read with a regular expression.

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen"
)

var (
	formatPiece = regexp.MustCompile(`(?s)%-?.?|[^%]+`)
	shorthands  = strings.NewReplacer("%%", "%%", "%c", "%Y-%m-%d %H:%M:%S", "%x", "%Y-%m-%d", "%X", "%H:%M:%S", "%T", "%H:%M:%S")
)

const (
	sparkYear    = "(CASE WHEN year(@1) BETWEEN 0 AND 9999 THEN lpad(year(@1), 4, '0') ELSE string(year(@1)) END)"
	sparkISOYear = "extract(YEAROFWEEK FROM @1)"
)

// writtenAs has the directives that one of Java's writes alike, and then the others.
var (
	writtenAs = map[string]string{
		"%a": "EEE", "%A": "EEEE", "%d": "dd", "%-d": "d", "%b": "MMM", "%h": "MMM", "%B": "MMMM", "%m": "MM", "%-m": "M",
		"%H": "HH", "%-H": "H", "%I": "hh", "%-I": "h", "%p": "a", "%M": "mm", "%-M": "m", "%S": "ss", "%-S": "s",
		"%f": "SSSSSS", "%g": "SSS", "%n": "SSSSSSSSS", "%j": "DDD", "%-j": "D",
	}
	computedAs = map[string]string{
		"%Y": sparkYear, "%y": "lpad(abs(year(@1)) % 100, 2, '0')", "%-y": "string(abs(year(@1)) % 100)",
		"%w": "string(dayofweek(@1) - 1)", "%u": "string(weekday(@1) + 1)", "%z": "'+00'", "%Z": "''", "%%": "'%'",
		"%G": "lpad(" + sparkISOYear + ", 4, '0')", "%V": "lpad(weekofyear(@1), 2, '0')",
		"%U": "lpad((dayofyear(@1) + 7 - dayofweek(@1)) DIV 7, 2, '0')", "%W": "lpad((dayofyear(@1) + 6 - weekday(@1)) DIV 7, 2, '0')",
	}
)

func (w sparkWriter) formatting(e *plan.Expr) rule {
	format, ok := w.constant(e, 1, "format")
	if !ok {
		return null(e)
	}
	pieces := []string{"left(string(@1), 0)"} // which is NULL for NULL
	for _, piece := range formatPiece.FindAllString(shorthands.Replace(format), -1) {
		switch {
		case piece[0] != '%':
			pieces = append(pieces, templateText(piece))
		case writtenAs[piece] != "":
			pieces = append(pieces, "date_format(@1, '"+writtenAs[piece]+"')")
		case computedAs[piece] != "":
			pieces = append(pieces, computedAs[piece])
		default:
			w.refuse("strftime cannot write %s", piece)
		}
	}
	return rule{sql: "concat(" + strings.Join(pieces, ", ") + ")"}
}

// templateText quotes a user's text for a template, in which no @ may stand.
func templateText(text string) string { return strings.ReplaceAll(Text(text), "@", `\u0040`) }

// reading is how strptime reads one directive: the pattern, the part of a timestamp that it gives, and its value from @g,
// the text that it matched.
type reading struct{ pattern, part, value string }

func digits(most int, part string) reading {
	return reading{fmt.Sprintf(`\d{1,%d}+`, most), part, "int(@g)"}
}

func names(count int, name func(int) string, letters int) string {
	all := make([]string, count)
	for i := range all {
		all[i] = name(i)[:min(letters, len(name(i)))]
	}
	return "(?i:" + strings.Join(all, "|") + ")"
}

func monthName(i int) string { return time.Month(i + 1).String() }
func dayName(i int) string   { return time.Weekday(i).String() }

const monthByName = "((instr('jan feb mar apr may jun jul aug sep oct nov dec', lower(left(@g, 3))) + 3) DIV 4)"

var readAs = map[string]reading{
	"Y": digits(4, "year"), "m": digits(2, "month"), "d": digits(2, "day"),
	"H": digits(2, "hour"), "M": digits(2, "minute"), "S": digits(2, "second"),
	"y": {`\d{1,2}+`, "year", "(int(@g) + CASE WHEN int(@g) >= 69 THEN 1900 ELSE 2000 END)"},
	"I": {`(?>0[1-9]|1[0-2]|[1-9](?!\d))`, "hour", "int(@g)"},
	"p": {`(?i:am|pm)`, "half", "CASE WHEN lower(@g) = 'pm' THEN 12 ELSE 0 END"},
	"f": {`\d{1,6}+`, "micros", "int(rpad(@g, 6, '0'))"}, "g": {`\d{1,3}+`, "micros", "int(rpad(@g, 6, '0'))"},
	"b": {names(12, monthName, 3), "month", monthByName}, "h": {names(12, monthName, 3), "month", monthByName},
	"B": {names(12, monthName, 9), "month", monthByName},
	"a": {pattern: names(7, dayName, 3)}, "A": {pattern: names(7, dayName, 9)}, "%": {pattern: "%"},
	"z": {`[+-]\d\d(?::?\d\d)?+`, "offset", "(int(left(@g, 1) || '60') * (int(substring(@g, 2, 2)) * 60 + " +
		"CASE WHEN length(@g) > 3 THEN int(right(@g, 2)) ELSE 0 END))"},
}

func (w sparkWriter) parsing(e *plan.Expr) rule {
	format, ok := w.constant(e, 1, "format")
	if !ok {
		return null(e)
	}
	pattern, groups, parts := `\A\s*+`, 0, map[string]string{}
	for _, piece := range formatPiece.FindAllString(shorthands.Replace(format), -1) {
		if piece[0] != '%' {
			pattern += plainPattern(piece)
			continue
		}
		r, known := readAs[strings.TrimPrefix(piece[1:], "-")]
		if !known {
			w.refuse("%s cannot read %s", e.Op, piece)
		}
		pattern, groups = pattern+"("+r.pattern+")", groups+1
		parts[r.part] = with(r.value, "@g", fmt.Sprintf("regexp_extract(@1, @3, %d)", groups))
	}
	part := func(name, otherwise string) string { return cmp.Or(parts[name], otherwise) }
	hour, fits := part("hour", "0"), "@1 RLIKE @3 AND "+part("minute", "0")+" < 60 AND "+part("second", "0")+" < 60"
	if parts["half"] != "" {
		hour, fits = "("+hour+" % 12 + "+parts["half"]+")", fits+" AND "+hour+" <= 12"
	}
	moment := fmt.Sprintf("try_make_timestamp(%s, %s, %s, %s, %s, %s)",
		part("year", "1900"), part("month", "1"), part("day", "1"), hour, part("minute", "0"), part("second", "0"))
	moment = fmt.Sprintf("timestamp_micros(unix_micros(%s) + %s - %s * 1000000L)", moment, part("micros", "0"), part("offset", "0"))
	r := rule{constants: []string{Text(pattern + `\s*\z`)}}
	if read := gen.Case(fits, moment, matches(rareWord), unreadable("a timestamp", "the format"), "NULL"); e.Op == "try_strptime" {
		r.sql = read
	} else {
		r.lenient, r.fault = read, `concat('the text "', @1, '" does not fit the format "', @2, '"')`
	}
	return r
}

var formatSpaces = regexp.MustCompile(`[ \t\n\v\f\r]+`)

// plainPattern matches the text between directives, in which spaces stand for one or more.
func plainPattern(text string) string {
	var pattern strings.Builder
	for _, r := range formatSpaces.ReplaceAllString(text, " ") {
		if r == ' ' {
			pattern.WriteString(`\s++`)
		} else {
			pattern.WriteString(javaRune(r))
		}
	}
	return pattern.String()
}
