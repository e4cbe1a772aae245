package slip

// This file has the rules for the units and the formats of dates.

import (
	"slices"
	"strings"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/why/outline"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
)

// units lists the parts of a date that each is taken for, the likelier first.
var units = map[string][]string{
	"year": {"month", "quarter", "isoyear", "day"}, "quarter": {"month", "year"}, "month": {"year", "day", "quarter", "week"},
	"week": {"month", "day", "year"}, "day": {"month", "week", "hour", "year", "dayofweek", "dayofyear"},
	"hour": {"day", "minute"}, "minute": {"hour", "second"}, "second": {"minute", "hour"},
	"dow": {"isodow", "day"}, "dayofweek": {"isodow", "day"}, "isodow": {"dayofweek"}, "dayofyear": {"day"}, "isoyear": {"year"},
	"dayname": {"monthname"}, "monthname": {"dayname"},
}

// dated lists the functions whose first argument is a unit.
var dated = []string{"DATE_TRUNC", "DATETRUNC", "DATE_PART", "DATEPART", "DATE_DIFF", "DATEDIFF", "DATE_SUB", "EXTRACT"}

// grain returns the longest unit at whose start all of some moments lie, or "".
func grain(v *profile.Values) string {
	for _, unit := range []string{"year", "quarter", "month", "week", "day", "hour"} {
		if len(v.Distinct) > 0 && !slices.ContainsFunc(v.Distinct, func(value any) bool {
			at, ok := value.(time.Time)
			starts := map[string]bool{
				"year": at.YearDay() == 1, "quarter": at.Day() == 1 && at.Month()%3 == 1, "month": at.Day() == 1, "week": at.Weekday() == time.Monday, "day": true,
			}
			return !ok || !at.Equal(at.Truncate(time.Hour)) || unit != "hour" && (at.Hour() > 0 || !starts[unit])
		}) {
			return unit
		}
	}
	return ""
}

// reunit tries another unit in a function of dates or in an interval.
func reunit(c *Case, t token) {
	written := t.written()
	word := strings.Trim(written, "'")
	argument := t.key(-1) == "(" && slices.Contains(dated, t.key(-2))
	if !argument && t.key(-2) != "INTERVAL" && (t.key(1) != "(" || t.key(0) == "") {
		return
	}
	for i, unit := range units[strings.TrimSuffix(strings.ToLower(word), "s")] {
		e := Edit{Cost: 4 + 0.4*float64(i), Among: i + 1}
		for k := 0; c.Symptom != nil && argument && k < len(c.Symptom.Fit); k++ {
			if c.Symptom.Fit[k] < 1 && grain(c.Symptom.Wanted.Values[k]) == unit {
				e.Hope = 5
			}
		}
		if word[0] < 'a' {
			unit = strings.ToUpper(unit)
		}
		c.retoken(t, e, strings.Replace(written, word, unit, 1))
	}
}

// reformat tries the formats of strftime that look alike, and those of the usual periods.
func reformat(c *Case, t token) {
	old := t.written()
	if t.Called() != "strftime" && t.Called() != "strptime" || old[0] != '\'' || !strings.Contains(old, "%") {
		return
	}
	for _, pair := range [][2]string{{"%M", "%m"}, {"%y", "%Y"}, {"%I", "%H"}, {"%W", "%V"}, {"%m", "%d"}} {
		if text := strings.NewReplacer(pair[0], pair[1], pair[1], pair[0]).Replace(old); text != old {
			c.retoken(t, Edit{Cost: 3.5, Among: 2}, text)
		}
	}
	for _, format := range []string{"%Y", "%Y-%m", "%Y-%m-%d"} {
		if quote.Text(format) != old && t.Called() == "strftime" {
			c.retoken(t, Edit{Cost: 5, Among: 3}, quote.Text(format))
		}
	}
}

// truncate shows the start of a moment's day or month, where only such are wanted.
func truncate(c *Case, b *outline.Block) {
	s := c.Symptom
	for i, j := range s.Pair {
		item := c.item(b, j)
		if item == nil || s.Fit[i] == 1 || item.Column() == nil || !item.Column().Type().Temporal() {
			continue
		}
		if unit := grain(s.Wanted.Values[i]); unit != "" && unit != grain(s.Got.Values[j]) {
			text := b.Word("DATE_TRUNC(") + quote.Text(unit) + ", " + item.Written() + ")"
			patch := append(item.Becomes(text), c.keptPath(item)...)
			if key, ok := item.Key(); ok && key.Meant() == nil && key != item.Expr {
				patch = append(patch, key.Becomes(text)...)
			}
			for _, order := range b.Orders {
				if order.Meant() == nil && order.Same(item.Expr) && b.Groups {
					patch = append(patch, order.Becomes(text).Quiet()...)
				}
			}
			c.offer(Edit{Cost: 4, Hope: 5, Patch: patch})
		}
	}
}
