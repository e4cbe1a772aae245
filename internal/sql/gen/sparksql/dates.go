package sparksql

// This file spells the functions of dates, timestamps and intervals.

import (
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// sparkDay is a date, or NULL if there is no such day.
func sparkDay(year, month, day string) string {
	return with("try_cast(concat(CASE WHEN @y < 0 THEN '-' ELSE '' END, format_string('%04d', abs(greatest(@y, -99999999))), '-', @m, '-', @d, left(@y, 0)) AS DATE)",
		"@y", year, "@m", month, "@d", day)
}

func (w sparkWriter) dateRule(e *plan.Expr) (rule, bool) {
	switch e.Op {
	case "make_date":
		return rule{sql: "make_date(@1, @2, @3)", lenient: sparkDay("@1", "@2", "@3")}, true
	case "to_timestamp":
		return rule{lenient: "timestamp_micros(" + with(floatToInt, "@1", "(@1 * 1e6D)") + ")", fault: "concat(@1, ' is out of the range of timestamps')"}, true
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
