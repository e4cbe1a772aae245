package files

import (
	"context"
	"fmt"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/ducksql"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// chooser gives surveyed columns their types and spellings.
//
// A column has a type other than text only if every value in it has that type without loss. So what is not understood
// stays as it was written, and a note says why where the user would expect otherwise.
type chooser struct {
	*probe
	text       cells
	columns    []*column
	separators string // those of the CSV files
	spaced     bool   // the files put a space after each separator, so no space around a value is part of it
}

func (ch chooser) choose(ctx context.Context) error {
	if err := ch.chooseDates(ctx); err != nil {
		return err
	}
	if err := ch.chooseMoney(ctx); err != nil {
		return err
	}
	if err := ch.chooseNumbers(ctx); err != nil {
		return err
	}
	for _, c := range ch.columns {
		if c.typ == nil {
			ch.chooseOther(c)
		}
		if c.spelling.Zoned && ch.isCSV() && c.typ == types.Timestamp {
			c.typ = types.Instant
		}
		ch.settleNulls(c)
	}
	return ch.checkGiven(ctx)
}

func (ch chooser) isCSV() bool { return ch.found.format == source.CSV }

// faultIn reports a value by its file and line.
func (ch chooser) faultIn(ctx context.Context, c *column, value, format string, args ...any) error {
	path, line := ch.reader.locate(ctx, ch.text.values([]*column{c}), value)
	if line == 0 {
		path = ch.found.path
	}
	return faultAt(path, line, "%s in column %q %s", excerpt(value), c.name, fmt.Sprintf(format, args...))
}

func (ch chooser) chooseOther(c *column) {
	c.typ = types.Text
	switch {
	case c.given != nil:
		c.typ = c.given
	case !ch.isCSV():
	case c.total() == 0 && c.count[empty] == 0 && (len(c.words) == 0 || ch.asked.NullWords != nil):
		c.typ = types.Null
	case c.total() > 0 && c.only(among(boolean)):
		c.typ = types.Bool
	default:
		ch.explainText(c)
	}
}

// explainText notes why a column that is mostly numbers or dates is text.
func (ch chooser) explainText(c *column) {
	numeric := func(k class) bool { return k.number() || k == adorned }
	switch {
	case c.total() == 0 || c.has(leadingZero):
	case c.only(class.number):
		ch.notes.about(c.name, "text, since values such as %s need not be numbers; engine.ColumnType can say that they are",
			excerpt(c.sample(not(among(integer)))))
	case 2*c.values(numeric) >= c.total():
		ch.notes.about(c.name, "text, since %s is not a number", excerpt(c.sample(not(class.number))))
	}
}

// settleNulls decides what becomes of spaces, empty text and null words.
func (ch chooser) settleNulls(c *column) {
	text := c.typ.Kind == types.KindText
	c.spelling.Trim = c.padded && (!text || ch.spaced)
	if c.padded && !c.spelling.Trim && ch.isCSV() {
		ch.notes.about(c.name, "some values start or end with spaces, which are kept")
	}
	if c.count[empty] > 0 && (!text || c.spelling.Trim) {
		c.spelling.NullWords = []string{""}
	}
	switch {
	case len(c.words) == 0:
	case ch.asked.NullWords != nil:
		c.spelling.NullWords = append(c.spelling.NullWords, c.words...)
	case !text:
		c.spelling.NullWords = append(c.spelling.NullWords, c.words...)
		ch.notes.about(c.name, "%s read as NULL", strings.Join(c.words, " and "))
	default:
		// NA is also Namibia, and None an answer.
		for _, word := range c.words {
			if word != "None" && word != "nil" && word != "na" && c.given == nil {
				ch.notes.about(c.name, "%s kept as text; engine.NullWords(%[1]q) makes it NULL", word)
			}
		}
	}
}

// checkGiven makes sure that the types that the user gave lose nothing. DuckDB would round 2.6 to an integer.
func (ch chooser) checkGiven(ctx context.Context) error {
	var trials []*trial
	for _, c := range ch.columns {
		if c.given == nil || c.given.Kind == types.KindText || c.given.Temporal() {
			continue
		}
		number := ducksql.Tidied("t", source.Spelling{Amount: c.spelling.Amount, Currency: c.spelling.Currency})
		s := source.Spelling{Thousands: c.spelling.Thousands, DecimalComma: c.spelling.DecimalComma}
		tidied := ducksql.Tidied(number, s)
		condition := fmt.Sprintf("TRY_CAST(%s AS %s) IS NOT NULL", tidied, quote.Type(c.given))
		if c.given.Numeric() {
			exact := fmt.Sprintf("regexp_full_match(%s, %s)", number, quote.Text(numberPattern(c.given, s)))
			if c.someFloats {
				exact += fmt.Sprintf(" OR %s <= %d", placesWithExponent, c.given.Scale)
			}
			condition += " AND (" + exact + ")"
		}
		trials = append(trials, &trial{column: c, condition: condition})
	}
	if err := ch.try(ctx, ch.text, byValue, trials); err != nil {
		return err
	}
	for _, t := range trials {
		if t.failed {
			return ch.misfit(ctx, t.column, t.misfit)
		}
	}
	return nil
}

// placesWithExponent is the decimal places that a number such as 1.5e-3 needs, or NULL if it has no exponent.
const placesWithExponent = `length(rtrim(regexp_extract(t, '\.(\d+)', 1), '0')) - TRY_CAST(regexp_extract(t, '[eE](.*)', 1) AS BIGINT)`

func (ch chooser) misfit(ctx context.Context, c *column, value string) error {
	return ch.faultIn(ctx, c, value, "does not fit the type %s; change engine.ColumnType or, if it means NULL, "+
		"list it in engine.NullWords", c.given)
}

// stored describes the column to an engine.
func (c *column) stored(name, key string) source.Stored {
	s := source.Stored{Name: name, Key: key, Type: c.typ, Spelling: c.spelling}
	if sp := c.spelling; sp.Trim || sp.Amount || sp.DecimalComma || sp.Zoned || len(sp.NullWords)+len(sp.Thousands)+len(sp.DateFormats) > 0 {
		s.Form = source.Spelt
	}
	return s
}
