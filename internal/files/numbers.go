package files

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// The classes that are numbers under one decimal mark only.
var (
	needPoint = []class{point, longPoint, pointExponent, commaGroups, commaGroupsPoint, spaceGroupsPoint}
	needComma = []class{comma, longComma, commaExponent, pointGroups, pointGroupsComma, spaceGroupsComma}
)

var dateName = regexp.MustCompile(`(?i)(date|day)$|^date`)

// chooseNumbers types the columns of numbers.
func (ch chooser) chooseNumbers(ctx context.Context) error {
	var columns []*column
	for _, c := range ch.columns {
		if c.given != nil && c.given.Numeric() || c.given == nil && c.typ == nil && (ch.isCSV() || c.someNumbers) && surelyNumbers(c) {
			columns = append(columns, c)
		}
	}
	// The marks that some column leaves no doubt of. Between commas, "1,2" may as well be a list. The point in a
	// number that a workbook stores is the copy's own, and says nothing of its text.
	points := slices.ContainsFunc(columns, func(c *column) bool { return c.has(needPoint...) && !c.has(needComma...) && !c.cells.fractions })
	commas := slices.ContainsFunc(columns, func(c *column) bool {
		return c.has(needComma...) && !c.has(needPoint...) && (ch.separators != "," || c.spelling.Amount || c.has(pointGroupsComma, spaceGroupsComma))
	})
	for _, c := range columns {
		mark := ch.asked.DecimalMark
		dollars := c.spelling.Amount && dollarStyle.MatchString(c.sample(among(pointOrGroup, commaOrGroup)))
		switch {
		case mark != "":
		case c.cells.fractions && c.has(commaOrGroup) && !points && !c.has(commaGroups, commaGroupsPoint):
			return ch.eitherMark(ctx, c, c.sample(among(commaOrGroup)))
		case c.cells.fractions || !ch.isCSV() || !c.has(needComma...) && !c.has(pointOrGroup, commaOrGroup):
			mark = "."
		case c.has(needPoint...) && len(ch.separators) == 1:
			mark = "."
		case c.has(needComma...) && ch.separators == "," && points && !commas:
			mark = "."
		case c.has(needComma...) && commas && (len(ch.separators) == 1 || !c.has(pointOrGroup, commaOrGroup)):
			mark = ","
		case c.has(needComma...) && c.has(needPoint...):
			mark = "."
		case points != commas && len(ch.separators) == 1:
			mark = map[bool]string{true: ".", false: ","}[points]
		case (dollars || !c.spelling.Amount && !c.has(commaOrGroup)) && !c.has(needComma...) && !commas && !strings.Contains(ch.separators, ";"):
			if mark = "."; c.has(pointOrGroup) && (dollars || ch.separators != ",") {
				ch.notes.about(c.name, `"." read as a decimal point, though it could group thousands; engine.DecimalMark says which`)
			}
		case c.spelling.Amount && c.given == nil:
			c.typ, c.spelling = types.Text, source.Spelling{}
			ch.notes.about(c.name, "text, since %s can be read in more than one way; engine.DecimalMark can say which mark starts a fraction",
				excerpt(c.sample(among(append(needComma, pointOrGroup, commaOrGroup)...))))
			continue
		default:
			return ch.eitherMark(ctx, c, c.sample(among(append(needComma, pointOrGroup, commaOrGroup)...)))
		}
		ch.spellNumbers(c, mark)
		if least := c.example[integer]; c.given == nil && !c.spelling.Amount && c.only(among(integer)) && dateName.MatchString(c.name) &&
			c.whole == 5 && len(least) == 5 && least > "3" && least < "5" {
			ch.notes.about(c.name, "read as integers, but may be a spreadsheet's dates, which count days from 1899-12-30")
		}
	}
	return nil
}

func (ch chooser) eitherMark(ctx context.Context, c *column, value string) error {
	return ch.faultIn(ctx, c, value, `can be read in more than one way; say which mark starts a fraction, with engine.DecimalMark(".") or `+
		`engine.DecimalMark(","), or keep it with engine.ColumnType(%q, "text")`, c.name)
}

// surelyNumbers reports whether all of a column is numbers, and they could not just as well be codes: +44, 12E3,
// 192.168.100.200, 555 123 456.
func surelyNumbers(c *column) bool {
	return c.spelling.Amount || c.only(class.number) && !c.only(among(plusInteger, pointGroups, spaceGroups, bareExponent)) &&
		(!c.has(bareExponent) || !c.only(among(bareExponent, integer, longInteger, hugeInteger)))
}

// spellNumbers reads a column with a decimal mark, or leaves it as text if some value goes against that mark.
func (ch chooser) spellNumbers(c *column, mark string) {
	against, fractions := needComma, []class{pointOrGroup, point, longPoint, commaGroupsPoint, spaceGroupsPoint}
	group, grouped := ",", []class{commaOrGroup, commaGroups, commaGroupsPoint}
	if mark == "," {
		against, fractions = needPoint, []class{commaOrGroup, comma, longComma, pointGroupsComma, spaceGroupsComma}
		group, grouped = ".", []class{pointOrGroup, pointGroups, pointGroupsComma}
	}
	if c.given == nil && c.has(against...) {
		c.typ, c.spelling = types.Text, source.Spelling{}
		ch.notes.about(c.name, "text, since %s is not a number where %q starts a fraction", excerpt(c.sample(among(against...))), mark)
		return
	}
	if c.spelling.Currency != "" {
		ch.notes.about(c.name, "read as amounts in %s", c.spelling.Currency)
	} else if c.spelling.Amount {
		ch.notes.about(c.name, "read as accounts, where (1) and 1- are negative and a dash is zero")
	}
	if c.has(grouped...) {
		c.spelling.Thousands = []string{group}
		if ch.asked.DecimalMark == "" {
			ch.notes.about(c.name, "%q read as a thousands separator", group)
		}
	}
	if c.has(spaceGroups, spaceGroupsPoint, spaceGroupsComma) {
		c.spelling.Thousands = append(c.spelling.Thousands, groupSpaces...)
		ch.notes.about(c.name, "spaces or apostrophes between digits read as thousands separators")
	}
	c.spelling.DecimalComma = mark == "," && (c.has(fractions...) || c.has(commaExponent) || c.given != nil)
	if c.spelling.DecimalComma && ch.asked.DecimalMark == "" {
		ch.notes.about(c.name, "read with a decimal comma")
	}

	floats := c.has(notFinite, bareExponent, pointExponent, commaExponent)
	long := []class{longInteger, hugeInteger, longPoint, longComma}
	if c.long {
		long = append(long, commaGroups, pointGroups, spaceGroups, commaGroupsPoint, pointGroupsComma, spaceGroupsPoint, spaceGroupsComma)
	}
	tooLong, whole, scale := c.has(long...), c.whole, 0
	for _, k := range fractions {
		scale = max(scale, c.scale[k])
	}
	if len(c.spelling.Thousands) > 0 {
		whole = max(whole, len("123456")) // the survey took the mark of 123,456 for a decimal one
	}
	switch {
	case c.given != nil:
		c.typ = c.given
	case c.spelling.Amount && whole+scale <= types.MaxPrecision:
		c.typ = types.DecimalOf(types.MaxPrecision, scale)
	case !floats && !c.has(fractions...) && c.has(hugeInteger):
		c.typ = types.DecimalOf(types.MaxPrecision, 0)
	case !floats && !c.has(fractions...):
		c.typ = types.Int
	case tooLong && !floats && whole+scale <= types.MaxPrecision:
		c.typ = types.DecimalOf(types.MaxPrecision, scale)
	default:
		c.typ = types.Float
		if tooLong {
			ch.notes.about(c.name, roundedByFloats, excerpt(c.sample(among(long...))))
		}
	}
}

const roundedByFloats = "read as floats, which round values such as %s"

// numberPattern matches the numbers of a spelling that have no more digits after the mark than t keeps.
func numberPattern(t *types.Type, s source.Spelling) string {
	mark, groups := `\.`, byCommas
	if s.DecimalComma {
		mark, groups = ",", byPoints
	}
	whole := `(` + sign + `\d*|` + groups + `|` + bySpaces + `)`
	if t.Kind == types.KindFloat {
		return whole + `(` + mark + `\d*)?(` + exponent + `)?|(?i:nan|` + sign + `inf(inity)?)`
	}
	return fmt.Sprintf(`%s(%s\d{0,%d}0*)?`, whole, mark, t.Scale)
}
