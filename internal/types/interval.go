package types

// This file reads and writes the text of intervals.

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Length is an interval in its three parts, which DuckDB keeps apart since a month has no fixed number of days.
type Length struct{ Months, Days, Micros int64 }

const (
	microsPerSecond = int64(time.Second / time.Microsecond)
	microsPerMinute = 60 * microsPerSecond
	microsPerHour   = 60 * microsPerMinute
	microsPerDay    = 24 * microsPerHour
)

var units = map[string]Length{
	"year": {Months: 12}, "month": {Months: 1}, "week": {Days: 7}, "day": {Days: 1}, "hour": {Micros: microsPerHour},
	"minute": {Micros: microsPerMinute}, "second": {Micros: microsPerSecond}, "millisecond": {Micros: 1000}, "microsecond": {Micros: 1},
}

// The sizes of the numbers keep each part within 64 bits.
var (
	counted = regexp.MustCompile(`^(-?\d{1,9}) +([a-z]+?)s?(?: +|$)`)
	clock   = regexp.MustCompile(`^(-?)(\d{1,9}):([0-5]\d):([0-5]\d)(?:\.(\d{1,6}))?$`)
)

// ParseInterval reads whole numbers of units and then a time, each of which can be left out: "1 year -2 days 03:00:00.5". DuckDB
// writes that form, and reads others too.
func ParseInterval(text string) (l Length, ok bool) {
	number := func(digits string) int64 {
		n, _ := strconv.ParseInt(digits, 10, 64) // the patterns allow nothing else
		return n
	}
	for text = strings.ToLower(strings.Trim(text, " ")); counted.MatchString(text); ok = true {
		match := counted.FindStringSubmatch(text)
		n, unit := number(match[1]), units[match[2]]
		l = Length{l.Months + n*unit.Months, l.Days + n*unit.Days, l.Micros + n*unit.Micros}
		if unit == (Length{}) || max(l.Months, -l.Months, l.Days, -l.Days) > math.MaxInt32 || max(l.Micros, -l.Micros) > 1<<62 {
			return l, false
		}
		text = text[len(match[0]):]
	}
	match := clock.FindStringSubmatch(text)
	if match == nil {
		return l, ok && text == ""
	}
	micros := number(match[2])*microsPerHour + number(match[3])*microsPerMinute + number(match[4])*microsPerSecond + number((match[5] + "000000")[:6])
	l.Micros += number(match[1]+"1") * micros
	return l, true
}

// String writes the interval as DuckDB does.
func (l Length) String() string {
	var parts []string
	for i, n := range []int64{l.Months / 12, l.Months % 12, l.Days} {
		if unit := []string{"year", "month", "day"}[i]; n == 1 || n == -1 {
			parts = append(parts, fmt.Sprint(n, " ", unit))
		} else if n != 0 {
			parts = append(parts, fmt.Sprint(n, " ", unit, "s"))
		}
	}
	if l.Micros != 0 || len(parts) == 0 {
		size := max(l.Micros, -l.Micros)
		text := fmt.Sprintf("%02d:%02d:%02d", size/microsPerHour, size/microsPerMinute%60, size/microsPerSecond%60) +
			strings.TrimRight(fmt.Sprintf(".%06d", size%microsPerSecond), ".0")
		if l.Micros < 0 {
			text = "-" + text
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, " ")
}

// Duration gives the length with days of 24 hours. It reports false if there are months, or more than some 292 years.
func (l Length) Duration() (time.Duration, bool) {
	const most = math.MaxInt64 / int64(time.Microsecond)
	micros := l.Days*microsPerDay + l.Micros
	return time.Duration(micros) * time.Microsecond, l.Months == 0 && max(l.Days, -l.Days) <= most/microsPerDay && max(micros, -micros) <= most
}
