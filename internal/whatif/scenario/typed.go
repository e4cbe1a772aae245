package scenario

// This file reads a value as people type it into a sheet.

import (
	"cmp"
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"golang.org/x/text/width"

	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

var (
	// numeral has an opening bracket, a sign, a sign after a currency, the digits, the exponent, a unit and a closing bracket.
	numeral = regexp.MustCompile(`^(\(?)\pZ*([-+−–]?)\pZ*(?:\p{Sc}\pZ*([-+−–]?)|[x×]\pZ*)?([.,]?\d(?:[\d.,'’\pZ]*\d)?)([eE][-+]?\d{1,3})?` +
		`\pZ*([%x×]|\p{Sc}|)\pZ*(\)?)$`)
	// digitsUnder says, for each decimal mark, how digits may be parted.
	digitsUnder = map[string]*regexp.Regexp{
		".": regexp.MustCompile(`^(\d*|[1-9]\d{0,2}([,'’\pZ]\d{3})+)(\.\d+)?$`),
		",": regexp.MustCompile(`^(\d*|[1-9]\d{0,2}([.'’\pZ]\d{3})+)(,\d+)?$`),
	}
	notDigit = regexp.MustCompile(`\D`)
	// accounting matches a currency before a bracket, or before the dash that stands for 0.
	accounting = regexp.MustCompile(`^\p{Sc}\pZ*(\(.*|-)$`)
	presence   = map[string]float64{"true": 1, "yes": 1, "present": 1, "false": 0, "no": 0, "deleted": 0}
)

// partsOf matches numeral, also after an apostrophe, with full-width digits, or with a minus at the end as ledgers have it.
func partsOf(text string) []string {
	text = strings.TrimPrefix(text, "'")
	if m := accounting.FindStringSubmatch(text); m != nil {
		if text = m[1]; text == "-" {
			text = "0"
		}
	}
	if digits, negative := strings.CutSuffix(text, "-"); negative {
		text = "-" + digits
	}
	return numeral.FindStringSubmatch(width.Fold.String(text))
}

// style is how a sheet writes numbers.
type style struct {
	mark  string // settles a number such as 1,100, or is empty if nothing does
	given bool   // by the user, so that no number has the other
	point bool   // 1.100 is a fraction even with no mark
}

// styleOf takes the decimal mark from the numbers that can have only one, if they agree.
func styleOf(numerals []string, given string, semicolons bool) style {
	if given != "" {
		return style{mark: given, given: true}
	}
	shown := map[string]bool{}
	for _, text := range numerals {
		if m := partsOf(text); m != nil && digitsUnder["."].MatchString(m[4]) != digitsUnder[","].MatchString(m[4]) {
			shown[map[bool]string{true: ".", false: ","}[digitsUnder["."].MatchString(m[4])]] = true
		}
	}
	switch {
	case shown["."] == shown[","]:
		return style{point: !shown[","] && !semicolons}
	case shown["."]:
		return style{mark: "."}
	default:
		return style{mark: ","}
	}
}

// value gives what Set would take for a cell's text.
func (s style) value(text string, f *provenance.Family) (any, error) {
	if f.Kind == provenance.Choice {
		key, err := (&provenance.Family{Name: f.Name, Key: []provenance.KeyPart{{Type: f.Cell}}}).ParseKey(text)
		if err == nil {
			return key[0], nil
		}
		if !f.Cell.Numeric() {
			return text, nil // for Set to refuse
		}
	}
	if x, known := presence[strings.ToLower(text)]; known && f.Kind == provenance.Row {
		return x, nil
	}
	m := partsOf(text)
	if m == nil || len(m[1]) != len(m[7]) || len(text) > 100 || m[2] != "" && m[3] != "" || m[1] != "" && m[2]+m[3] != "" {
		if f.Kind == provenance.Row {
			return nil, fmt.Errorf("%s takes 1 or yes for a row that is present, and 0 or no for one that is deleted, not %.60q", f.Name, text)
		}
		return nil, fmt.Errorf("%s takes a number, such as 1.1 or 110%%, not %.60q", f.Name, text)
	}
	x, err := s.digits(m[4], m[5])
	if err != nil {
		return nil, err
	}
	sign := cmp.Or(m[1], m[2], m[3])
	if sign != "" && sign != "+" {
		x.Neg(x)
	}
	if m[6] == "%" {
		x.Quo(x, big.NewRat(100, 1))
		err = percentage(x, text, sign != "", f)
	}
	number, _ := x.Float64()
	return number, err
}

func (s style) digits(text, exponent string) (*big.Rat, error) {
	var marks []string
	for _, mark := range []string{".", ","} {
		if digitsUnder[mark].MatchString(text) && (!s.given || mark == s.mark) {
			marks = append(marks, mark)
		}
	}
	switch {
	case len(marks) == 0:
		return nil, fmt.Errorf("%s has its decimal mark or its thousands out of place", text)
	case len(marks) == 1, !strings.ContainsAny(text, ".,"), s.point && strings.Contains(text, "."):
	case s.mark != "":
		marks[0] = s.mark
	default:
		return nil, fmt.Errorf("%s could have a fraction or thousands; write it another way, or give engine.DecimalMark", text)
	}
	whole, fraction, _ := strings.Cut(text, marks[0])
	x, _ := new(big.Rat).SetString("0" + notDigit.ReplaceAllString(whole, "") + "." + fraction + "0" + exponent) // the patterns allow no other
	return x, nil
}

// percentage makes a change, such as +10%, the value of a factor. A sheet drops the plus, so a small percentage without one is in doubt.
func percentage(x *big.Rat, text string, signed bool, f *provenance.Family) error {
	one := big.NewRat(1, 1)
	spelt := func(x *big.Rat) float64 { number, _ := x.Float64(); return number }
	switch {
	case f.Kind != provenance.Value || f.Default == 0:
	case signed && f.Default == 1:
		x.Add(x, one)
	case signed:
		return fmt.Errorf("%s could be a share of the default of %s, which is %v, or be added to it; write the new value", text, f.Name, f.Default)
	case f.Default == 1 && x.Cmp(big.NewRat(1, 2)) < 0:
		return fmt.Errorf("%s is 1 by default, so %s could mean %v or a rise to %v; write one of those", f.Name, text, spelt(x), spelt(one.Add(one, x)))
	}
	return nil
}
