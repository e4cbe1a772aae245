package sparksql

// This file spells casts from text. Spark takes some texts that DuckDB does not, such as 1f for a float and 2024 for a
// date, and refuses others, so each text is first matched against DuckDB's grammar.

import (
	"github.com/wherefore-kernel/wherefore/internal/sql/gen"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

const (
	someDigits  = `\d+(?:_\d+)*`
	exactNumber = `[+-]?(?:` + someDigits + `(?:\.(?:` + someDigits + `)?)?|\.` + someDigits + `)(?:[eE][+-]?` + someDigits + `)?`

	// The groups are the year, the separator, the month and the day; then the time of day and the zone.
	dayPattern    = `\A\s*(-?\d{2,7})([-/\\ ])(\d\d?)\2(\d\d?)(?!\d)`
	momentPattern = dayPattern + `(?:(?:T|\s)\s*((?!24)\d\d?:\d\d?(?::\d\d?(?:\.\d*)?|(?=\s*\z)))` +
		`(Z|[+-](?:0\d|1[0-7])(?::?[0-5]\d){0,2}| UTC)?\s*)?\z`

	// DuckDB reads these too: infinity, epoch, years BC and years of one digit; and in a timestamp odd hours and zones.
	rareWord   = `(?i)\A\s*(?:-?inf(?:inity)?|epoch)\s*\z`
	rareDay    = rareWord + `|\A\s*\d[-/\\ \d]+\s\(BC\)|\A\s*-?\d([-/\\ ])\d\d?\1\d\d?(?!\d)`
	rareMoment = dayPattern + `(?:T|\s)\s*(?:24:|\d{3,}:|\d\d?:\d\d?:(?:[\d.]+(?: ?[a-zA-Z]|[+-]\d\d)|\s*\z))`
	// And it finds numbers in these.
	rareNumber = `(?i)\A\s*(?:[+-]\s+\z|\+-[\d.in]|[+-]?nan\(|[+-]?(?:0+\.?|0*\.0+)e\+?\d{2,}\s*\z)`
)

func matches(pattern string) string { return "@1 RLIKE " + Text(pattern) }

func spelt(pattern string) string { return matches(`\A\s*(?:` + pattern + `)\s*\z`) }

// parsedAs returns the value that a text spells, or NULL.
func parsedAs(t *types.Type) string {
	number := func(t *types.Type) string { return "try_cast(replace(@1, '_', '') AS " + Type(t) + ")" }
	rare := func(steps ...string) string {
		return gen.Case(append([]string{matches(rareNumber), unreadable("a number", "-12.5")}, steps...)...)
	}
	switch t.Kind {
	case types.KindBool:
		return gen.Case(matches(`\A(?i:t|true|y|yes|1)\z`), "true", matches(`\A(?i:f|false|n|no|0)\z`), "false", "NULL")
	case types.KindInt:
		inBase := func(base string) string {
			return `try_cast(conv(regexp_replace(@1, '\\A\\s*0.0*(?=.)|_', ''), ` + base + ", 10) AS BIGINT)"
		}
		return gen.Case(spelt(`[+-]?\d+`), "try_cast(@1 AS BIGINT)", rare(
			spelt(exactNumber), "try_cast("+number(types.DecimalOf(20, 0))+" AS BIGINT)",
			matches(`\A\s*0[xX]0*\p{XDigit}(?:_?\p{XDigit}){0,15}\z`), inBase("16"),
			matches(`\A\s*0[bB]0*[01](?:_?[01]){0,63}\z`), inBase("2"), "NULL"))
	case types.KindDecimal:
		return rare(spelt(exactNumber), number(t), "NULL")
	case types.KindFloat:
		return gen.Case(spelt(exactNumber+`|[+-]?(?i:inf|infinity)`), number(t), rare(spelt(`[+-]?(?i:nan)`), sparkNaN, "NULL"))
	case types.KindBytes:
		return gen.Case(matches(`\A(?:[\x00-\x5B\x5D-\x7F]++|\\x\p{XDigit}{2})*+\z`),
			`unhex(array_join(transform(regexp_extract_all(@1, '(?s)\\\\x..|.', 0), @x -> CASE WHEN length(@x) = 1 THEN hex(@x) ELSE right(@x, 2) END), ''))`,
			"NULL")
	default:
		return parsedMoment(t, true)
	}
}

// unreadable fails on a rare spelling, even in a TRY_CAST, since NULL would be a wrong answer.
func unreadable(what, example string) string {
	return `raise_error(concat('on a cluster, "', @1, '" cannot be read as ` + what + `; write it as in ` + example + `'))`
}

// parsedMoment reads a date or a timestamp. Unless it is zoned, it drops an offset.
func parsedMoment(t *types.Type, zoned bool) string {
	pattern := momentPattern
	if t.Kind == types.KindDate {
		pattern = dayPattern // whatever follows
	}
	group := func(n string) string { return "regexp_extract(@1, " + Text(pattern) + ", " + n + ")" }
	day := sparkDay("int("+group("1")+")", group("3"), group("4"))
	refusal := unreadable("a "+t.String(), "2024-01-31 13:45:00+02:00")
	if t.Kind == types.KindDate {
		return gen.Case(matches(`\A\d{4}-\d\d-\d\d\z`), "try_cast(@1 AS DATE)", matches(rareDay), refusal, matches(pattern), day, "NULL")
	}
	zone := "''"
	if zoned {
		zone = group("6")
	}
	moment := "try_cast(concat(" + day + ", ' ', coalesce(nullif(" + group("5") + ", ''), '0:0'), " +
		"CASE WHEN " + group("5") + " NOT LIKE '%:%:%' THEN ':0' ELSE '' END, " + zone + ") AS TIMESTAMP)"
	return gen.Case(matches(`\A\d{4}-\d\d-\d\d(?:[T ](?:[01]\d|2[0-3]):\d\d:\d\d(?:\.\d+)?Z?)?\z`), "try_cast(@1 AS TIMESTAMP)",
		matches(pattern), moment, matches(rareDay)+" OR "+matches(rareMoment), refusal, "NULL")
}
