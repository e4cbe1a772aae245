package files

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/files/xlsx"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

var (
	directive      = regexp.MustCompile(`%-?.`)
	yearDirective  = regexp.MustCompile(`%-?[YyGcx]`)
	timeDirective  = regexp.MustCompile(`%-?[HIMSTXc]`)
	zoneDirective  = regexp.MustCompile(`%[zZ]`)
	dayThenMonth   = regexp.MustCompile(`^[^%]*%-?d[^%]*%-?m`)
	monthThenDay   = regexp.MustCompile(`^[^%]*%-?m[^%]*%-?d`)
	joinedNumbers  = regexp.MustCompile(`(%[YymdHMS]){2,}`)
	timesAfterDate = []string{" %H:%M:%S", " %H:%M", " %H:%M:%S.%f", " %I:%M:%S %p", " %I:%M %p"}

	// dateShapes gives the formats that a date of each shape may be in. Nobody puts the month first between points.
	dateShapes = []struct {
		start   *regexp.Regexp
		formats []string
	}{
		{regexp.MustCompile(`^\d{4}/`), []string{"%Y/%m/%d"}},
		{regexp.MustCompile(`^\d{4}\.`), []string{"%Y.%m.%d"}},
		{regexp.MustCompile(`^\d{4}-`), []string{"%Y-%m-%d"}},
		{regexp.MustCompile(`^\d+/`), []string{"%d/%m/%Y", "%m/%d/%Y"}},
		{regexp.MustCompile(`^\d+-\d`), []string{"%d-%m-%Y", "%m-%d-%Y"}},
		{regexp.MustCompile(`^\d+\.`), []string{"%d.%m.%Y"}},
		{regexp.MustCompile(`^\d+-`), []string{"%d-%b-%Y"}},
		{regexp.MustCompile(`^\d+ `), []string{"%d %b %Y", "%d %B %Y"}},
		{regexp.MustCompile(`^\pL`), []string{"%b %d, %Y", "%B %d, %Y"}},
	}
)

// confusesMonths reports whether a format has the signs of %m and %M taken for each other. With such a format strptime puts
// every date in January, or in the month of its minute.
func confusesMonths(format string) bool {
	count := func(letters string) (n int) {
		for _, d := range directive.FindAllString(format, -1) {
			n += strings.Count(letters, d[len(d)-1:])
		}
		return n
	}
	months, minutes := count("m"), count("M")
	return months > 1 || minutes > 1 || count("d") > 0 && count("mbBhcxj") == 0 || minutes > 0 && count("HI") == 0
}

// reading is one format that a column may be in, and its trial.
type reading struct {
	*trial
	formats []string // the first names the reading; the others add times of day to it
	given   bool
	timed   bool
}

func newReading(c *column, format string, addTimes, given bool) reading {
	formats := []string{format}
	if addTimes {
		for _, t := range timesAfterDate {
			formats = append(formats, format+t)
		}
	}
	timed := addTimes || timeDirective.MatchString(format)
	if c.cells.dates() > 0 { // those that a workbook stores, among those that were typed as text
		formats = append(formats, "%Y-%m-%d")
		if c.cells.kinds[xlsx.Timestamp] > 0 {
			formats, timed = append(formats, "%Y-%m-%d %H:%M:%S", "%Y-%m-%d %H:%M:%S.%f"), true
		}
	}
	attempts := make([]string, len(formats))
	for i, format := range formats {
		attempts[i] = "try_strptime(t, " + quote.Text(format) + ")"
	}
	// strptime takes 24 for the year 24, and words such as "epoch" for a day in 1900.
	condition := fmt.Sprintf(`regexp_matches(t, '\d') AND year(coalesce(%s)) >= CASE WHEN contains(t, '0001') THEN 0 ELSE 100 END`,
		strings.Join(attempts, ", "))
	// It also takes one digit for two, so 1 January 2024 without its leading zero, 10124, would be 10 December 2004.
	for _, joined := range joinedNumbers.FindAllString(format, -1) {
		condition += fmt.Sprintf(` AND regexp_matches(t, '\d{%d}')`, len(joined)+2*strings.Count(joined, "Y"))
	}
	// A format such as %Y-%d-%m must not read a stored date in its own way.
	if c.cells.dates() > 0 {
		condition += fmt.Sprintf(" AND coalesce(%s = TRY_CAST(t AS TIMESTAMP), true)", attempts[0])
	}
	// It takes an abbreviation for some region's zone: BST for Bangladesh, and CST in July for daylight time in Chicago.
	if strings.Contains(format, "%Z") {
		condition += ` AND regexp_matches(t, '(?i)UTC|GMT|[a-z]/[a-z]')`
	}
	return reading{&trial{column: c, condition: condition}, formats, given, timed}
}

// order tells whether a format starts with the day and the month, and which way round.
func order(format string) string {
	switch {
	case dayThenMonth.MatchString(format):
		return "day first"
	case monthThenDay.MatchString(format):
		return "month first"
	default:
		return ""
	}
}

// readings lists the formats to try on a column, the user's first.
func (ch chooser) readings(c *column) []reading {
	if c.cells.dates() >= c.total() {
		return nil
	}
	var readings []reading
	given := ch.asked.DateFormat
	if given != "" {
		readings = append(readings, newReading(c, given, false, true))
		if !timeDirective.MatchString(given) {
			readings = append(readings, newReading(c, given, true, true))
		}
	}
	if !c.has(otherDate, otherTimestamp) || !c.only(class.date) {
		return readings
	}
	sample := c.sample(among(otherDate, otherTimestamp))
	for _, shape := range dateShapes {
		if !shape.start.MatchString(sample) {
			continue
		}
		for _, format := range shape.formats {
			if order(given) == "" || order(format) == "" || order(format) == order(given) {
				readings = append(readings, newReading(c, format, c.has(otherTimestamp, isoTimestamp), false))
			}
		}
		break
	}
	return readings
}

// chooseDates types the columns of dates and timestamps. Any that are not in ISO 8601's notation may cost one more pass.
func (ch chooser) chooseDates(ctx context.Context) error {
	if format := ch.asked.DateFormat; format != "" {
		if _, err := ch.db.ExecContext(ctx, "SELECT try_strptime('', "+quote.Text(format)+")"); err != nil {
			return fmt.Errorf("engine.DateFormat(%q): %s", format, gist(err))
		}
	}
	readings := map[*column][]reading{}
	var columns []*column
	var trials []*trial
	for _, c := range ch.columns {
		if c.typ == nil && c.total() > 0 && (c.given == nil || c.given.Temporal()) {
			columns, readings[c] = append(columns, c), ch.readings(c)
			for _, r := range readings[c] {
				trials = append(trials, r.trial)
			}
		}
	}
	if err := ch.try(ctx, ch.text, byValue, trials); err != nil {
		return err
	}

	fitting := map[*column][]reading{}
	orders := map[string]bool{} // those that some column leaves no doubt of
	for _, c := range columns {
		fitting[c] = slices.DeleteFunc(slices.Clone(readings[c]), func(r reading) bool { return r.failed })
		if fits := fitting[c]; len(fits) == 1 && order(fits[0].formats[0]) != "" {
			orders[order(fits[0].formats[0])] = true
		}
	}
	used := false
	for _, c := range columns {
		fits := fitting[c]
		if len(fits) == 2 && len(orders) == 1 && !fits[0].given && orders[order(fits[1].formats[0])] {
			fits = fits[1:]
		}
		var err error
		switch {
		case len(fits) == 2 && !fits[0].given && order(fits[0].formats[0]) != "" && len(orders) != 1:
			err = ch.eitherOrder(ctx, c, fits)
		case len(fits) > 0:
			used = true
			ch.spellDates(c, fits[0])
		case c.only(among(isoDate, isoTimestamp, isoZoned)):
			ch.spellISO(c)
		default:
			err = ch.notDates(ctx, c, readings[c])
		}
		if err != nil {
			return err
		}
		if c.given != nil && c.given.Kind == types.KindDate && c.typ.Kind == types.KindTimestamp {
			return ch.misfit(ctx, c, c.sample(not(among(isoDate, otherDate))))
		}
		if c.given != nil {
			c.typ = c.given
		}
	}
	if ch.asked.DateFormat != "" && !used && len(columns) > 0 {
		ch.notes.add("no column is in the format %q", ch.asked.DateFormat)
	}
	return nil
}

// eitherOrder refuses to guess between 1 February and 2 January. JSON has said that the value is text, so there it
// can stay text.
func (ch chooser) eitherOrder(ctx context.Context, c *column, fits []reading) error {
	options := fmt.Sprintf("engine.DateFormat(%q) or engine.DateFormat(%q)", fits[0].formats[0], fits[1].formats[0])
	if ch.isCSV() || c.given != nil {
		doubtful := cmp.Or(c.sample(among(otherDate, otherTimestamp)), c.sample(class.date)) // not a stored date beside it
		return ch.faultIn(ctx, c, doubtful, "is a date with either the day or the month first; say which, with %s", options)
	}
	ch.notes.about(c.name, "text, since either the day or the month may come first; %s says which", options)
	return nil
}

func (ch chooser) spellDates(c *column, r reading) {
	c.typ = types.Date
	if r.timed {
		c.typ = types.Timestamp
	}
	c.spelling.DateFormats, c.spelling.Zoned = r.formats, zoneDirective.MatchString(r.formats[0])
	switch {
	case r.given:
	case order(r.formats[0]) != "":
		ch.notes.about(c.name, "dates read with the %s, as %s", order(r.formats[0]), r.formats[0])
	default:
		ch.notes.about(c.name, "dates read as %s", r.formats[0])
	}
}

func (ch chooser) spellISO(c *column) {
	c.typ = types.Date
	if c.has(isoTimestamp, isoZoned) {
		c.typ = types.Timestamp
	}
	if c.spelling.Zoned = c.has(isoZoned); c.spelling.Zoned && c.has(isoTimestamp) {
		ch.notes.about(c.name, "only some timestamps have a zone; the others are taken to be in UTC")
	}
	if c.fine {
		ch.notes.about(c.name, finerThanKept)
	}
}

const finerThanKept = "timestamps are kept to the microsecond, and finer digits dropped"

// notDates deals with a column that no format fits: by an error if the user expects dates in it, and by a note if it
// looks like dates.
func (ch chooser) notDates(ctx context.Context, c *column, readings []reading) error {
	dateLike := 2*c.values(func(k class) bool { return k.date() || k == vagueDate }) >= c.total()
	misfit := c.sample(not(class.date))
	if len(readings) > 0 {
		best := slices.MaxFunc(readings, func(a, b reading) int { return int(a.passes - b.passes) })
		if best.given && strings.Contains(best.formats[0], "%Z") && (c.given != nil || dateLike || 2*best.passes > c.total()) {
			return ch.faultIn(ctx, c, best.misfit, "is not a date in the format %q, in which %%Z is UTC, GMT or a name such as "+
				`Europe/London, and no other abbreviation; keep the column with engine.ColumnType(%q, "text")`, best.formats[0], c.name)
		}
		if best.given && (c.given != nil || dateLike || 2*best.passes > c.total() && !c.only(class.number)) {
			return ch.faultIn(ctx, c, best.misfit, "is not a date in the format %q; change engine.DateFormat, list it in "+
				`engine.NullWords, or keep the column with engine.ColumnType(%q, "text")`, best.formats[0], c.name)
		}
		if misfit == "" {
			misfit = best.misfit
		}
	}
	if c.given != nil {
		return ch.faultIn(ctx, c, misfit, "is not a %s in a known format; give the format with engine.DateFormat or, "+
			"if it means NULL, list it in engine.NullWords", c.given)
	}
	if dateLike {
		ch.notes.about(c.name, "text, since %s is not a date in a known format; engine.DateFormat or engine.NullWords "+
			"can settle it", excerpt(misfit))
	}
	return nil
}
