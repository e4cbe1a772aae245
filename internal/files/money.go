package files

// This file finds the columns that are amounts of money, and has the numbers within them surveyed.

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/currency"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/ducksql"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

const shortCurrency = `(kr|Kr|zł|Kč|Ft|S?Fr|lei|лв|руб|грн|TL|Rs|Rp|RM|円|元|원)\.?`

var (
	currencyLike = regexp.MustCompile(`[A-Z]{0,3}\p{Sc}[A-Z]{0,2}|\pL+\.?`)
	currencySign = regexp.MustCompile(`\p{Sc}`)
	shortened    = regexp.MustCompile(`^` + shortCurrency + `$`)

	// wellKnown matches what means money even beside a whole number, as the codes in TOP 10 and PHP 8 do not.
	wellKnown = regexp.MustCompile(`\p{Sc}|[^\x00-\x7F]|^(USD|EUR|GBP|JPY|CHF|CNY|INR|KRW|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|kr\.?)$`)
	// reference matches a code that is joined to a whole number, which is more often a name, as EUR-2024 is.
	reference = regexp.MustCompile(`^([A-Z]{3}(-| - )?\d+|\d+(-| - )[A-Z]{3})$`)
	// dollarStyle matches amounts whose place of the sign shows that a point starts the fraction.
	dollarStyle = regexp.MustCompile(`^[^\pL\d]*[$£¥₹₩]`)
	anyAmount   = regexp.MustCompile(`^(` + amountPattern(`(`+currencyLike.String()+`)?`) + `)$`)
)

// amountPattern matches the amounts whose currency matches a pattern. A dash is how spreadsheets show zero in accounts.
func amountPattern(currency string) string {
	return strings.NewReplacer("¤", currency, " ", `\pZ*`, "N", `[.,]?\d([\d.,'\pZ]*\d)?`, "-", `[-−–]`).Replace(
		`((-|\+) )?(¤ N|N ¤)|¤ (-|\+) N|(¤ N|N ¤) -|N- ¤|\( (¤ N|N ¤) \)|¤ \(N\)|\(N\) ¤|¤ -|- ¤|0([.,]0+)?`)
}

// currencyOf returns the currency of an amount, which may have none, and whether the text is one.
func currencyOf(text string) (string, bool) {
	name := currencyLike.FindString(text)
	_, unknown := currency.ParseISO(name)
	code := unknown == nil && name == strings.ToUpper(name)
	return name, anyAmount.MatchString(text) && (name == "" || code || currencySign.MatchString(name) || shortened.MatchString(name))
}

// surelyMoney reports whether an amount is one even if no other in its column has cents.
func surelyMoney(amount string) bool {
	return wellKnown.MatchString(currencyLike.FindString(amount)) && !reference.MatchString(amount)
}

// mayBeMoney judges by a column's examples whether it is worth a trial, and returns one of its amounts.
func (c *column) mayBeMoney() (amount string) {
	for k := range classCount {
		if !c.has(k) || k.number() {
			continue
		}
		name, ok := currencyOf(c.example[k])
		switch {
		case !ok:
			return ""
		case name != "" || amount == "" && strings.ContainsAny(c.example[k], "0123456789") && k != leadingZero:
			amount = c.example[k]
		}
	}
	return amount
}

// chooseMoney gives each column of amounts in one currency that spelling, and the classes of its numbers.
func (ch chooser) chooseMoney(ctx context.Context) error {
	var trials []*trial
	amounts := map[*column]string{}
	for _, c := range ch.columns {
		if c.given != nil && !c.given.Numeric() || c.given == nil && (c.typ != nil || !ch.isCSV()) {
			continue
		}
		amounts[c] = c.mayBeMoney()
		name, ok := currencyOf(amounts[c])
		// Without a currency or other numbers, (10,20) may as well be a pair.
		if !ok || name == "" && c.given == nil && c.values(class.number) == 0 {
			continue
		}
		pattern := "(" + regexp.QuoteMeta(name) + ")"
		if c.given != nil {
			pattern += "?"
		}
		condition := "regexp_full_match(t, " + quote.Text(amountPattern(pattern)) + ")"
		if c.given == nil && len(name) == len("PHP") && !wellKnown.MatchString(name) {
			condition += ` AND NOT regexp_matches(t, '\.\d$')` // as in a version or a section
		}
		trials = append(trials, &trial{column: c, condition: condition})
	}
	if err := ch.try(ctx, ch.text, byForm, trials); err != nil {
		return err
	}
	var names []string
	byName := map[string][]*column{}
	for _, t := range trials {
		c := t.column
		name, _ := currencyOf(amounts[c])
		other, isAmount := currencyOf(t.misfit)
		switch {
		case !t.failed:
			if byName[name] == nil {
				names = append(names, name)
			}
			byName[name] = append(byName[name], c)
		case c.given != nil && isAmount:
			return ch.faultIn(ctx, c, t.misfit, "is in another currency than %s, so they cannot be one column of numbers", excerpt(amounts[c]))
		case c.given != nil:
			return ch.misfit(ctx, c, t.misfit)
		case !surelyMoney(amounts[c]) && (!isAmount || !surelyMoney(t.misfit)):
		case isAmount && other == "":
			c.typ = types.Text
			ch.notes.about(c.name, "text, since %s has a currency and %s has none; engine.ColumnType can say that they are numbers",
				excerpt(amounts[c]), excerpt(t.misfit))
		case isAmount:
			c.typ = types.Text
			ch.notes.about(c.name, "text, since %s and %s are in different currencies", excerpt(amounts[c]), excerpt(t.misfit))
		case 2*t.passes >= c.total():
			c.typ = types.Text
			ch.notes.about(c.name, "text, since %s is not an amount", excerpt(t.misfit))
		}
	}
	for _, name := range names {
		if err := ch.surveyAmounts(ctx, byName[name], name); err != nil {
			return err
		}
	}
	return nil
}

// surveyAmounts looks at the numbers within the amounts of columns that have one currency.
func (ch chooser) surveyAmounts(ctx context.Context, columns []*column, name string) error {
	spelling := source.Spelling{Amount: true, Currency: name}
	surveyed, nulls := make([]*column, len(ch.columns)), []string{""}
	for _, c := range columns {
		surveyed[c.index], nulls = &column{}, append(nulls, c.words...)
	}
	slices.Sort(nulls)
	numbers := fmt.Sprintf("(SELECT i, t AS v, %s AS n, %s AS t FROM texts WHERE t NOT IN (%s))",
		ch.reader.weight(), ducksql.Tidied("texts.t", spelling), quote.Texts(slices.Compact(nulls)))
	if err := ch.surveyOf(ctx, valuesAt(byForm, ch.text, columns), surveyed, numbers, "v", nil); err != nil {
		return err
	}
	for _, c := range columns {
		n := surveyed[c.index]
		cents := n.scale[point] == 2 || n.scale[comma] == 2
		grouped := n.has(commaOrGroup) || n.values(func(k class) bool { return k >= commaGroups && k.number() }) > 0
		switch {
		case c.given == nil && !surelyMoney(c.mayBeMoney()) && !cents && !grouped:
		case c.given == nil && !n.only(class.number):
			c.typ = types.Text
			ch.notes.about(c.name, "text, since %s is not an amount", excerpt(n.sample(not(class.number))))
		default:
			n.count[empty] = c.count[empty]
			c.count, c.example, c.long, c.whole, c.scale, c.spelling = n.count, n.example, n.long, n.whole, n.scale, spelling
		}
	}
	return nil
}
