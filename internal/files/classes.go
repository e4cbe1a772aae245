package files

// This file names the ways in which a value can be written, and tells them apart in SQL.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
)

// class is a way in which a value can be written.
type class uint8

const (
	plainText class = iota
	empty
	nullWord
	boolean

	integer      // a float holds it exactly
	longInteger  // 64 bits hold it
	hugeInteger  // a decimal holds it
	plusInteger  // +44, a number or a dialling code
	bareExponent // 12E3, a number or a code
	notFinite    // NaN, inf
	pointOrGroup // 1.234
	commaOrGroup // 1,234
	point        // 0.15
	comma        // 0,15
	longPoint    // more digits than a float holds
	longComma
	pointExponent
	commaExponent
	commaGroups      // 1,234,567
	pointGroups      // 1.234.567
	spaceGroups      // 1 234 567
	commaGroupsPoint // 1,234.5
	pointGroupsComma // 1.234,5
	spaceGroupsPoint // 1 234.5
	spaceGroupsComma // 1 234,5

	leadingZero // 02134, a code
	adorned     // $5, 12 kg, (3.5), 5.

	isoDate
	isoTimestamp
	isoZoned
	otherDate // 31/01/2024, 31 Jan 2024
	otherTimestamp
	vagueDate // 31/01/24, or ISO's shape with no such day

	classCount
)

func (c class) number() bool { return c >= integer && c <= spaceGroupsComma }
func (c class) date() bool   { return c >= isoDate && c <= otherTimestamp }

// Pieces of the patterns below, which are in RE2's notation.
const (
	sign        = `[+-]?`
	wholePart   = `(0|[1-9]\d*)?`
	firstGroup  = sign + `[1-9]\d{0,2}`
	byCommas    = `(` + firstGroup + `(,\d{3}){1,5}|` + sign + `[1-9]\d?(,\d\d){1,6},\d{3})` // the second is India's way
	byPoints    = firstGroup + `(\.\d{3}){1,5}`
	bySpaces    = firstGroup + `([ '\x{A0}\x{202F}]\d{3}){1,5}`
	exponent    = `[eE][+-]?\d{1,3}`
	isoDay      = `\d{4}-\d\d-\d\d`
	isoMinute   = `([01]\d|2[0-3]):[0-5]\d`
	isoSecond   = `(` + isoMinute + `:[0-5]\d(\.\d+)?|24:00:00(\.0+)?)`
	isoZone     = `(Z| UTC|[+-]([01]\d|2[0-3])(:?[0-5]\d)?)`
	monthName   = `(?i:(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)`
	otherDay    = `(\d\d?[/.-]\d\d?[/.-]\d{4}|\d{4}[/.-]\d\d?[/.-]\d\d?|\d\d?[ -]` + monthName + `[ -]\d{4}|` + monthName + ` \d\d?, \d{4})`
	otherTime   = ` \d\d?:\d\d(:\d\d(\.\d+)?)?( [AaPp][Mm])?`
	amount      = `\d[\d.,]*`
	floatDigits = 17 // the most that the shortest text of a float has
)

// groupSpaces are the marks of bySpaces.
var groupSpaces = []string{" ", "'", "\u00A0", "\u202F"}

// usualNullWords stand for NULL in a column whose other values are all numbers, dates or booleans.
var usualNullWords = []string{"NA", "N/A", "n/a", "na", "#N/A", "<NA>", "NULL", "null", "Null", "None", "nil", "NaT", `\N`}

// classify returns SQL for the class of t, which is a value without spaces around it. The first test that passes
// decides, so the commonest come first, and the conditions of a test are tried in order, so the cheapest do.
func classify(nullWords []string, length string) string {
	var sql strings.Builder
	when := func(c class, conditions ...string) {
		test := conditions[len(conditions)-1]
		for _, earlier := range slices.Backward(conditions[:len(conditions)-1]) {
			test = "CASE WHEN " + earlier + " THEN " + test + " END"
		}
		fmt.Fprintf(&sql, " WHEN %s THEN %d", test, c)
	}
	is := func(pattern string) string { return "regexp_full_match(t, " + quote.Text(pattern) + ")" }
	casts := func(to string) string { return "TRY_CAST(t AS " + to + ") IS NOT NULL" }
	long := fmt.Sprintf("%s(t) > %d", length, floatDigits+1)
	precise := fmt.Sprintf("%s(trim(replace(replace(t, '.', ''), ',', ''), '+-0')) > %d", length, floatDigits)
	finite := "NOT isinf(TRY_CAST(replace(t, ',', '.') AS DOUBLE))"
	const (
		dashed  = "t LIKE '____-%' AND t >= '0001'"
		realDay = "TRY_CAST(left(t, 10) AS DATE) IS NOT NULL" // engines differ on which times they cast
		dotted  = "contains(t, '.')"
	)

	when(empty, "t = ''")
	if len(nullWords) > 0 {
		when(nullWord, "t >= "+quote.Text(slices.Min(nullWords)), "list_contains(["+quote.Texts(nullWords)+"], t)")
	}
	when(plainText, "t >= 'A' AND t < '~'", "NOT "+is(`(?i:true|false|nan|inf|infinity)|`+monthName+` \d.*`))
	when(isoDate, length+"(t) = 10", dashed, is(isoDay), casts("DATE"))
	when(isoTimestamp, length+"(t) > 15", dashed, is(isoDay+`[T ](`+isoSecond+`|`+isoMinute+`|24:00)`), realDay)
	when(integer, "NOT "+dotted, is(`-?(0|[1-9]\d{0,14})`))
	when(pointOrGroup, length+"(t) - strpos(t, '.') = 3", is(firstGroup+`\.\d{3}`))
	when(longPoint, long, dotted, precise, is(sign+wholePart+`\.\d+`))
	when(point, is(sign+wholePart+`\.\d+`))
	when(isoZoned, dashed, is(isoDay+`[T ]`+isoSecond+isoZone), realDay)
	when(vagueDate, is(isoDay+`([T ]\d\d:.*)?|\d\d?(/\d\d?/|-`+monthName+`-)\d\d(`+otherTime+`)?|\d\d[.-]\d\d[.-]\d\d`))
	when(boolean, is(`(?i:true|false)`))
	when(longInteger, is(`-?[1-9]\d*`), casts("BIGINT"))
	when(hugeInteger, is(`-?[1-9]\d{0,37}`))
	when(leadingZero, is(`0\d+`))
	when(commaOrGroup, is(firstGroup+`,\d{3}`))
	when(longComma, long, precise, is(sign+wholePart+`,\d+`))
	when(comma, is(sign+wholePart+`,\d+`))
	when(plusInteger, is(`\+(0|[1-9]\d{0,5})`))
	when(bareExponent, is(`\d+[eE]\d{1,3}`), finite)
	when(pointExponent, is(sign+`\d+(\.\d+)?`+exponent), finite)
	when(commaExponent, is(sign+`\d+,\d+`+exponent), finite)
	when(notFinite, is(`(?i:nan|`+sign+`inf(inity)?)`))
	when(commaGroups, is(byCommas))
	when(pointGroups, is(byPoints))
	when(spaceGroups, is(bySpaces))
	when(commaGroupsPoint, is(byCommas+`\.\d+`))
	when(pointGroupsComma, is(byPoints+`,\d+`))
	when(spaceGroupsPoint, is(bySpaces+`\.\d+`))
	when(spaceGroupsComma, is(bySpaces+`,\d+`))
	when(otherDate, is(otherDay))
	when(otherTimestamp, is(otherDay+otherTime))
	when(adorned, is(`-?[\p{Sc}−] ?-?`+amount+`|-?`+amount+`(-|\pZ?[%\p{Sc}]|\pZ\pL{1,3})|\(`+amount+`\)|\d{39,}|-?\d+\.`))
	return fmt.Sprintf("CASE%s ELSE %d END", sql.String(), plainText)
}

func among(classes ...class) func(class) bool {
	return func(k class) bool { return slices.Contains(classes, k) }
}

func not(test func(class) bool) func(class) bool {
	return func(k class) bool { return !test(k) }
}
