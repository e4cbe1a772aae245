package display

// This file sets apart the thousands of what-if's figures, but not of years and keys.

import (
	"math"
	"regexp"
	"slices"

	"github.com/wherefore-kernel/wherefore/display/internal/chart"
	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/display/internal/table"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/figure"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// keyName matches names such as order_id, max(o_orderkey), CustomerID and first_month.
var keyName = regexp.MustCompile(`((^|[^A-Za-z])(?i:id|no|nr|zip|code|sku|yr|year|month|date|period)|(?i:key|zipcode|postcode)|[a-z](ID|Id|No|Code|Date))\W*$`)

// counting matches names of figures that only mention a key, such as count(order_id) and orders_per_month.
var counting = regexp.MustCompile(`(?i)^(count|sum|avg)\(|[_ ](per|by)[_ ]`)

// amountName matches the usual names of figures.
var amountName = regexp.MustCompile(`(?i)^n(_|$)|(^|[^a-z])(count|cnt|sum|total|qty|quantity|units|amount|price|cost|revenue|sales|profit|salary|budget)([^a-z]|$)`)

// isKey reports whether a name says that its whole numbers tell things apart, and are no amounts.
func isKey(name string) bool { return keyName.MatchString(name) && !counting.MatchString(name) }

// amounts reports whether numbers are figures to be read by their size. Those that do not vary tell the rows of a result
// apart, so only a fraction or their name shows that they are.
func amounts(name string, varying bool, t *types.Type, values []any) bool {
	return t.Numeric() && ((varying || amountName.MatchString(name)) && !isKey(name) || t.Scale > 0 || slices.ContainsFunc(values, func(v any) bool {
		x, isFloat := v.(float64)
		return isFloat && x != math.Trunc(x) && !math.IsNaN(x)
	}))
}

// large reports whether any of some values is a large number.
func large(values []any) bool {
	return slices.ContainsFunc(values, func(v any) bool {
		x, ok := provenance.Number(v)
		return ok && math.Abs(x) >= chart.Large
	})
}

var figureText = markup.Template[string](`{{.}}`)

// groupedIf gives a value as a table is to show it. Plain text, which programs compare, keeps the bare digits.
func groupedIf(grouped bool, value any, t *types.Type) any {
	if _, isNumber := provenance.Number(value); !isNumber {
		return value
	}
	text := figure.Show(value, t)
	if grouped {
		return table.Typeset{Text: text, HTML: figureText(chart.Grouped(text)), Number: true}
	}
	if text != types.Show(value, t) {
		return table.Typeset{Text: text, HTML: figureText(text), Number: true}
	}
	return value
}

// signed labels a change in a chart.
func signed(change float64, digits int) string {
	if change > 0 {
		return "+" + chart.Number(change, digits)
	}
	return chart.Number(change, digits)
}
