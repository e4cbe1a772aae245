package xlsx

// This file says how a cell holds each value. What Excel has no exact number for is text, under the format of its type, by
// which Read gives the column that type again.

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Excel's limits: the digits of a number that it keeps, the places that it can show, and its least float.
const (
	mostDigits = 15
	mostPlaces = 30
	leastFloat = 0x1p-1022
)

// store returns what a cell holds for a value that is not NULL, and the code of its format, if it needs one.
func store(value any, t *types.Type) (stored any, code string, err error) {
	switch v := value.(type) {
	case int64:
		if v <= -1e15 || v >= 1e15 {
			return strconv.FormatInt(v, 10), "0", nil
		}
		return v, "0", nil
	case float64:
		if size := math.Abs(v); size != 0 && !(leastFloat <= size && size < 1e308) {
			return strings.TrimPrefix(strconv.FormatFloat(v, 'g', -1, 64), "+"), "", nil
		}
		return v, "", nil
	case types.Decimal:
		text := v.String()
		if t.Scale > mostPlaces {
			return text, "", nil
		}
		code = strings.TrimSuffix("0."+strings.Repeat("0", t.Scale), ".")
		x, err := strconv.ParseFloat(text, 64)
		if math.Abs(x) >= 1e15 || len(strings.Trim(strings.Replace(text, ".", "", 1), "-0")) > mostDigits {
			return text, code, nil
		}
		return x, code, err
	case time.Time:
		return storeMoment(v, t)
	case string:
		if t.Clock() {
			stored, code = storeClock(v, t)
			return stored, code, nil
		}
		return v, "@", checkText(v)
	default:
		return v, "", nil
	}
}

func storeMoment(v time.Time, t *types.Type) (stored any, code string, err error) {
	if v.Year() < 1 || v.Year() > 9999 {
		return nil, "", errors.New("is outside the years 1 to 9999, which a workbook cannot hold; cast the column to text, or write Parquet")
	}
	code, layout := "yyyy-mm-dd", time.DateOnly
	if t.Kind == types.KindTimestamp {
		code, layout = code+" "+clockCode("hh", v.Nanosecond() != 0), time.DateTime+".999999"
	}
	days := float64(v.UnixMilli()-dayZero.UnixMilli()) / dayMillis
	if days < firstMarch || v.Nanosecond()%1e6 != 0 {
		return v.Format(layout), code, nil
	}
	return days, code, nil
}

func clockCode(hours string, fraction bool) string {
	if fraction {
		return hours + ":mm:ss.000"
	}
	return hours + ":mm:ss"
}

var clockText = regexp.MustCompile(`^(\d{2,6}):(\d\d):(\d\d(\.\d{1,3})?)$`)

// storeClock takes a time of day or an interval.
func storeClock(v string, t *types.Type) (stored any, code string) {
	hours := "hh"
	if t.Kind == types.KindInterval {
		hours = "[h]"
	}
	m := clockText.FindStringSubmatch(v)
	if m == nil || v == "24:00:00" && hours == "hh" {
		return v, clockCode(hours, false)
	}
	length, _ := time.ParseDuration(m[1] + "h" + m[2] + "m" + m[3] + "s") // the pattern allows only what fits
	return float64(length.Milliseconds()) / dayMillis, clockCode(hours, m[4] != "")
}

// checkType refuses the types that no cell holds. Its message, like checkText's, follows the name of a column.
func checkType(t *types.Type) error {
	switch {
	case t.Nested():
		return fmt.Errorf("is a %s, which a cell cannot hold; flatten it, make text of it with to_json, or write Parquet", t.Kind)
	case t.Kind == types.KindBytes:
		return errors.New("has bytes, which a cell cannot hold; make text of them with base64, or write Parquet")
	default:
		return nil
	}
}

// overlapping matches text that looks like two escapes with an underscore in common, of which excelize protects only one.
var overlapping = regexp.MustCompile(`(_x[0-9A-Fa-f]{4}){2}_`)

// checkText refuses the text that excelize would cut or change.
func checkText(text string) error {
	const advice = "; change it, or write CSV or Parquet"
	if len(text) > excelize.TotalCellChars {
		if n := len(utf16.Encode([]rune(text))); n > excelize.TotalCellChars {
			return fmt.Errorf("has %d characters, and a cell holds %d"+advice, n, excelize.TotalCellChars)
		}
	}
	if at := strings.IndexFunc(text, func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF }); at >= 0 {
		r, _ := utf8.DecodeRuneInString(text[at:])
		return fmt.Errorf("has the control character %U, which cannot be written to a cell"+advice, r)
	}
	if !utf8.ValidString(text) {
		return errors.New("is not UTF-8" + advice)
	}
	if strings.Contains(text, "_x") && overlapping.MatchString(text) {
		return fmt.Errorf("has %q, which Excel would take for an escape"+advice, overlapping.FindString(text))
	}
	return nil
}
