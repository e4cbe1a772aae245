package sparksql

// This file spells the functions of text.

import (
	"strings"
	"unicode"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen"
)

const (
	// asInt takes a count to 32 bits, beyond which no text reaches.
	asInt = "int(CASE WHEN @n > 1e9 THEN 1e9 WHEN @n < -1e9 THEN -1e9 ELSE @n END)"
	// cutAt splits the text at a plain separator, or into characters at an empty one.
	cutAt = `split(@1, regexp_replace(@2, '([^\\p{L}\\p{N}])', '\\\\$1'))`
)

// sparkTextRules has the functions that are built from the parts in this file.
var sparkTextRules = map[plan.Op]rule{
	"repeat":  {sql: "repeat(@1, " + with(asInt, "@n", "@2") + ")"},
	"lower":   {sql: lowered("@1")},
	"upper":   {sql: uppered()},
	"slice":   {sql: with(slicing, "@cut", "substring", "@n", "length(@1)")},
	"element": {sql: with(substring, "@3", "1L")},
	"left":    {sql: "left(@1, " + sideCount + ")"}, "right": {sql: "right(@1, " + sideCount + ")"},

	"string_split": {sql: "(CASE WHEN @1 = '' OR @1 IS NOT NULL AND @2 IS NULL THEN array(@1) ELSE " + cutAt + " END)"},
	"split_part": {sql: "(CASE WHEN @1 IS NOT NULL AND @2 IS NOT NULL AND @3 IS NOT NULL THEN coalesce(try_element_at(" + cutAt +
		", try_cast(nullif(@3, 0) AS INT)), '') END)"},
}

var sideCount = with(asInt, "@n", "(CASE WHEN @2 < 0 THEN length(@1) + @2 ELSE @2 END)")

// substring takes @3 characters from place @2, or the ones before that place if @3 is negative. Places count from 1, or
// from the end if negative, and go on past both ends of the text.
var substring = with(with("(CASE WHEN @2 IS NOT NULL AND @3 IS NOT NULL THEN substring(@1, int(@from + 1), int(@to - @from)) END)",
	"@from", "greatest(0L, least(length(@1), @start + least(@3, 0L)))", "@to", "greatest(0L, least(length(@1), @start + greatest(@3, 0L)))"),
	"@start", "(CASE WHEN @2 < 0 THEN length(@1) + @2 ELSE @2 - 1 END)")

// lowered maps each character by itself. Spark would make two of İ, and choose a sigma by its place in the word.
func lowered(value string) string { return "lower(translate(" + value + ", 'İΣ', 'iσ'))" }

// uppered keeps one character for each. Spark would make SS of ß, and FI of the ligature.
func uppered() string {
	from, to := "ß", "ẞ"
	for r := 'ᾀ'; r <= 'ῳ'; r++ {
		if unicode.IsTitle(unicode.ToUpper(r)) && unicode.IsLower(r) {
			from, to = from+string(r), to+string(unicode.ToUpper(r))
		}
	}
	return "(CASE WHEN length(upper(@1)) = length(@1) THEN upper(@1) ELSE array_join(transform(split(@1, ''), @x -> " +
		"CASE WHEN length(upper(@x)) = 1 THEN upper(@x) ELSE translate(@x, '" + from + "', '" + to + "') END), '') END)"
}

// spaces holds every character that trim drops by default.
var spaces = func() string {
	var all strings.Builder
	for r := range rune(0x3001) {
		if unicode.Is(unicode.Zs, r) {
			all.WriteRune(r)
		}
	}
	return Text(all.String())
}()

var sparkTrims = map[plan.Op]string{"trim": "BOTH", "ltrim": "LEADING", "rtrim": "TRAILING"}

func (w sparkWriter) textRule(e *plan.Expr) (rule, bool) {
	if r, ok := sparkTextRules[e.Op]; ok {
		return r, true
	}
	switch e.Op {
	case "trim", "ltrim", "rtrim":
		return rule{sql: "trim(" + sparkTrims[e.Op] + " @2 FROM @1)", constants: []string{spaces}}, true
	case "substring":
		return substringRule(e), true
	case plan.OpLike, plan.OpILike:
		return w.like(e), true
	default:
		return rule{}, false
	}
}

func substringRule(e *plan.Expr) rule {
	switch {
	case gen.InsideOrAfter(e):
		return rule{sql: "substring(@1, int(@2), int(@3))", constants: []string{"2147483647"}}
	case len(e.Args) == 2:
		return rule{sql: with(substring, "@3", "4294967295L")}
	default:
		return rule{sql: substring}
	}
}

// like doubles each backslash, which Spark takes for an escape unless it is given another.
func (w sparkWriter) like(e *plan.Expr) rule {
	text, pattern := "@1", `replace(@2, '\\', '\\\\')`
	var constants []string
	if len(e.Args) == 3 {
		escape, escapeOK := w.constant(e, 2, "escape")
		written, patternOK := w.constant(e, 1, "pattern")
		if !escapeOK || !patternOK {
			return null(e)
		}
		translated, ok := withBackslashes(written, escape)
		if !ok {
			w.refuse("the escape of %s is one character, and cannot end the pattern", e.Op)
		}
		pattern, constants = "@4", []string{Text(translated)}
	}
	if e.Op == plan.OpILike {
		text, pattern = lowered(text), lowered(pattern)
	}
	return rule{sql: "(" + text + " LIKE " + pattern + ")", constants: constants}
}

// withBackslashes rewrites a pattern for Spark's own escape, which may stand only before a wildcard or itself.
func withBackslashes(pattern, escape string) (string, bool) {
	var translated strings.Builder
	escaped := false
	for _, r := range pattern {
		if !escaped && string(r) == escape {
			escaped = true
			continue
		}
		if r == '\\' || escaped && (r == '%' || r == '_') {
			translated.WriteByte('\\')
		}
		translated.WriteRune(r)
		escaped = false
	}
	return translated.String(), !escaped && len(escape) <= 1
}
