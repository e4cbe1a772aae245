package sqlgen

// This file spells the functions of dates, timestamps and intervals.

import (
	"fmt"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

var sparkDateRules = map[plan.Op]rule{
	"year": {sql: "bigint(year(@1))"}, "quarter": {sql: "bigint(quarter(@1))"}, "month": {sql: "bigint(month(@1))"},
	"week": {sql: "bigint(weekofyear(@1))"}, "day": {sql: "bigint(day(@1))"}, "dayofyear": {sql: "bigint(dayofyear(@1))"},
	"dayofweek": {sql: "(dayofweek(@1) - 1L)"}, "isodow": {sql: "(weekday(@1) + 1L)"},
	"hour": {sql: "bigint(hour(@1))"}, "minute": {sql: "bigint(minute(@1))"}, "second": {sql: "bigint(second(@1))"},
	"epoch":   {sql: "(unix_micros(@1) / 1e6D)"},
	"dayname": {sql: "date_format(@1, 'EEEE')"}, "monthname": {sql: "date_format(@1, 'MMMM')"},
	"last_day":     {sql: "last_day(@1)"},
	"make_date":    {sql: "make_date(@1, @2, @3)", lenient: sparkDay("@1", "@2", "@3")},
	"to_timestamp": {lenient: "timestamp_micros(" + with(floatToInt, "@1", "(@1 * 1e6D)") + ")", fault: "concat(@1, ' is out of the range of timestamps')"},

	"to_years": period(0, 1), "to_quarters": period(1, 3), "to_months": period(1, 1), "to_weeks": period(2, 1),
	"to_days": period(3, 1), "to_hours": period(4, 1), "to_minutes": period(5, 1),
	"to_seconds": {sql: "make_interval(0, 0, 0, 0, 0, 0, CAST(rint(@1 * 1e6D) / 1e6D AS DECIMAL(18,6)))"},
}

// period is an interval of the old kind, which alone mixes months with days, as DuckDB's does.
func period(place, times int) rule {
	return rule{sql: fmt.Sprintf("make_interval(%s@1 * %d)", strings.Repeat("0, ", place), times)}
}

// sparkDay is a date, or NULL if there is no such day.
func sparkDay(year, month, day string) string {
	return with("try_cast(concat(CASE WHEN @y < 0 THEN '-' ELSE '' END, format_string('%04d', abs(greatest(@y, -99999999))), '-', @m, '-', @d, left(@y, 0)) AS DATE)",
		"@y", year, "@m", month, "@d", day)
}

func (w sparkWriter) dateRule(e *plan.Expr) (rule, bool) {
	if r, ok := sparkDateRules[e.Op]; ok {
		return r, true
	}
	switch e.Op {
	case "date_trunc":
		return rule{sql: "date_trunc('" + dateUnit(e) + "', @2)"}, true
	case "date_diff":
		return dateDifference(dateUnit(e)), true
	case "strftime":
		return w.formatting(e), true
	case "strptime", "try_strptime":
		return w.parsing(e), true
	case plan.OpAdd, plan.OpSub, plan.OpMul:
	default:
		return rule{}, false
	}
	operation := "(@1 " + string(e.Op) + " @2)"
	switch {
	case e.Type.Kind == types.KindInterval:
		return rule{sql: operation}, true
	case e.Type.Kind == types.KindTimestamp:
		return rule{sql: operation, lenient: sparkTries[e.Op] + "(@1, @2)"}, true
	case e.Type.Kind == types.KindDate: // Spark's own would wrap round
		days := "try_cast(" + sparkTries[e.Op] + "(bigint(unix_date(@1)), @2) AS INT)"
		return rule{lenient: "date_from_unix_date(" + days + ")", fault: "'the date is out of range'"}, true
	case e.Args[0].Type.Kind == types.KindDate:
		return rule{sql: "(bigint(unix_date(@1)) - unix_date(@2))"}, true
	default:
		return rule{}, false
	}
}

// unitCounts gives the number of the year, the month and so on that a timestamp lies in.
var unitCounts = map[string]string{
	"year": "bigint(year(@t))", "quarter": "(year(@t) * 4L + quarter(@t))", "month": "(year(@t) * 12L + month(@t))",
	"week": "bigint(unix_date(date(@t)))", "day": "bigint(unix_date(date(@t)))",
	"hour":   "(unix_seconds(date_trunc('hour', @t)) DIV 3600)",
	"minute": "(unix_seconds(date_trunc('minute', @t)) DIV 60)", "second": "unix_seconds(@t)",
}

// dateUnit returns the unit that the binder has checked, in the singular.
func dateUnit(e *plan.Expr) string {
	written, _ := e.Args[0].Value.(string)
	if unit := strings.TrimSuffix(strings.ToLower(written), "s"); unitCounts[unit] != "" {
		return unit
	}
	return ""
}

// dateDifference counts the boundaries between two timestamps, but weeks whole.
func dateDifference(unit string) rule {
	difference := "(" + with(unitCounts[unit], "@t", "@3") + " - " + with(unitCounts[unit], "@t", "@2") + ")"
	if unit == "week" {
		difference = "(" + difference + " DIV 7)"
	}
	return rule{sql: difference}
}
