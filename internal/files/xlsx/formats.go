package xlsx

// This file says what a number stands for under the format of its cell.

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// Format is what the style of a cell says of its value.
type Format struct {
	Kind     Kind // of a number in it
	Text     bool // what is typed into it is text
	Padded   bool // it shows zeros before a number
	Percent  bool
	Plus     bool   // it shows the sign of a positive number, as for a change
	Currency string // the sign that it shows
	Places   int    // the digits after the point in a format such as 0 or 0.00, or else -1
}

var general = Format{Kind: Number, Places: -1}

var (
	// decoration matches the parts of a format's code that show no part of the value.
	decoration = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general|standard`)
	elapsed    = regexp.MustCompile(`\[(h+|m+|s+)\]`)
	digit      = regexp.MustCompile(`(^|[^.,0])[#?0]|^[.,]`) // but not the fraction in ss.00
	plus       = regexp.MustCompile(`^(\[[^\]]*\]|_.|["\\ ])*\+`)
	fixed      = regexp.MustCompile(`^0(\.(0+))?$`)
	currency   = regexp.MustCompile(`\[\$([^\]-]*)[^\]]*\]|_.|(\p{Sc})`)
)

// builtIn gives a code of the right kind for the formats that a workbook names only by number. Those from 27 are East
// Asian, and those from 71 Thai.
func builtIn(id int) string {
	within := func(low, high int) bool { return low <= id && id <= high }
	switch {
	case id == 1:
		return "0"
	case id == 2:
		return "0.00"
	case id == 9, id == 10:
		return "0%"
	case id == 49:
		return "@"
	case id == 22, id == 77:
		return "y h"
	case id == 46, id == 79:
		return "[h]"
	case within(18, 21), within(32, 35), within(45, 47), within(55, 56), within(75, 80):
		return "h"
	case within(14, 17), within(27, 36), within(50, 58), within(71, 81):
		return "y"
	default:
		return ""
	}
}

// formatsOf lists the formats of a workbook's styles.
func formatsOf(f *excelize.File) (formats []Format) {
	if f.Styles.CellXfs == nil {
		return nil
	}
	codes := map[int]Format{}
	if f.Styles.NumFmts != nil {
		for _, format := range f.Styles.NumFmts.NumFmt {
			codes[format.NumFmtID] = parseFormat(format.FormatCode)
		}
	}
	for _, style := range f.Styles.CellXfs.Xf {
		id := 0
		if style.NumFmtID != nil {
			id = *style.NumFmtID
		}
		if _, known := codes[id]; !known {
			codes[id] = parseFormat(builtIn(id))
		}
		format := codes[id]
		format.Text = format.Text || style.QuotePrefix != nil && *style.QuotePrefix // typed after an apostrophe
		formats = append(formats, format)
	}
	return formats
}

func parseFormat(code string) Format {
	f := general
	for _, m := range currency.FindAllStringSubmatch(code, -1) {
		if f.Currency == "" {
			f.Currency = m[1] + m[2]
		}
	}
	if m := fixed.FindStringSubmatch(code); m != nil {
		f.Places = len(m[2])
	}
	code = strings.ToLower(code)
	bare, _, _ := strings.Cut(decoration.ReplaceAllString(code, ""), ";")
	clock := strings.ContainsAny(bare, "hs")
	switch {
	case elapsed.MatchString(code):
		f.Kind = Duration
	case bare == "@":
		f.Text = true
	case digit.MatchString(bare):
		f.Padded, f.Percent = strings.HasPrefix(bare, "00"), strings.Contains(bare, "%")
		f.Plus = plus.MatchString(code)
	case clock && (strings.ContainsAny(bare, "yd") || strings.Contains(bare, "mmm")):
		f.Kind = Timestamp
	case clock:
		f.Kind = Time
	case strings.ContainsAny(bare, "ymd"):
		f.Kind = Date
	}
	return f
}

// calendar is the way that a workbook counts days.
type calendar struct {
	from1904 bool
	leap1900 bool // it has a 29 February 1900, as Excel does and LibreOffice does not
}

const (
	dayMillis  = 24 * 60 * 60 * 1000
	firstMarch = 61 // of 1900, from which all programs count alike
)

var (
	dayZero     = time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	dayZero1904 = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
)

// spell gives what a number stands for, under a format of some kind, in SQL's notation. A format may hide a part of the
// value, such as the hour, and the kind is then the one that holds it all. Times are kept to the millisecond, as in Excel:
// finer digits are the noise of a float.
func (c calendar) spell(stored string, x float64, kind Kind) (string, Kind) {
	if kind == Number || math.Abs(x) > 4e6 {
		return spellNumber(stored, x), Number
	}
	millis := int64(math.Round(x * dayMillis))
	switch {
	case (kind == Time || kind == Timestamp && !c.from1904) && 0 <= millis && millis < dayMillis:
		return clock(millis), Time
	case kind == Duration, kind == Time && x < firstMarch:
		return clock(millis), Duration
	}
	zero, layout := dayZero, time.DateOnly
	if kind != Date || millis%dayMillis != 0 {
		kind, layout = Timestamp, time.DateTime+".999"
	}
	switch day := millis / dayMillis; {
	case c.from1904:
		zero = dayZero1904
	case !c.leap1900 || millis < 0 || day >= firstMarch:
	case millis == 0:
		return "1900-01-00", Text // which is how Excel shows it
	case day == 0:
		return clock(millis), Time
	case day == firstMarch-1:
		return "1900-02-29", Text
	default:
		zero = zero.AddDate(0, 0, 1)
	}
	moment := time.UnixMilli(zero.UnixMilli() + millis).UTC()
	if moment.Year() < 1 || moment.Year() > 9999 {
		return spellNumber(stored, x), Number
	}
	return moment.Format(layout), kind
}

// clock spells a length of time in hours, minutes and seconds.
func clock(millis int64) string {
	if millis < 0 {
		return "-" + clock(-millis)
	}
	hours := strconv.FormatInt(millis/3_600_000, 10)
	return "00"[min(2, len(hours)):] + hours + time.UnixMilli(millis).UTC().Format(":04:05.999")
}

// spellNumber gives the shortest digits of a number, since Excel stores 0.1 as 0.10000000000000001. Other programs store
// integers that a float cannot hold, and those keep their digits.
func spellNumber(stored string, x float64) string {
	if n, err := strconv.ParseInt(stored, 10, 64); err == nil {
		return strconv.FormatInt(n, 10)
	}
	if size := math.Abs(x); size >= 1e15 || size < 1e-38 && size > 0 {
		return strconv.FormatFloat(x, 'e', -1, 64)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}
