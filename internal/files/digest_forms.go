package files

// This file gives a value its form: a key that it shares only with values which a survey, and the patterns of amounts, treat alike.
// It names no class, so it can only be too careful, which costs time.

import (
	"slices"
	"strings"
	"time"
	"unicode"
)

// former makes forms, one at a time.
type former struct {
	nullWords []string
	nullStart [256]bool // their first bytes
	key       []byte
}

func newFormer(nullWords []string) former {
	f := former{nullWords: nullWords}
	for _, word := range nullWords {
		if word != "" {
			f.nullStart[word[0]] = true
		}
	}
	return f
}

// form takes a value, and the same without the spaces around it. Its result lasts until the next call.
func (f *former) form(v, t string) []byte {
	key, ok := append(f.key[:0], byte(min(1, len(v)-len(t)))), true
	switch {
	case t == "" || v[0] == '\'' || f.nullStart[t[0]] && slices.Contains(f.nullWords, t):
		ok = false
	case startsWithDay(t):
		key = appendMoment(append(key, 'd'), t)
	case !prose(t):
		key, ok = appendFigures(append(key, 'f'), t)
	}
	if !ok {
		key = append(append(key[:0], '='), v...)
	}
	f.key = key
	return key
}

func isDigit(b byte) bool { return b-'0' <= 9 }

// digitsEnd returns the end of the run of digits that starts at i.
func digitsEnd(text string, i int) int {
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	return i
}

// prose reports whether a text has too many letters, or too little else, to be anything but text.
func prose(t string) bool {
	words, letters, start, figures := 0, 0, 0, false
	for i, r := range t {
		if uint32(r|' ')-'a' >= 26 && (r <= unicode.MaxASCII || !unicode.IsLetter(r)) {
			letters, figures = 0, figures || '+' <= r && r <= '9' || r == '−' || r == '–'
			continue
		}
		if letters++; letters == 1 {
			words, start = words+1, i
		}
		if words == 3 || letters == 4 && !startsKeyword(t[start:]) {
			return true
		}
	}
	return words > 0 && !figures && !startsKeyword(t)
}

// startsKeyword reports whether a text may start with a month, a boolean or a number that is not finite.
func startsKeyword(text string) bool {
	if len(text) < 3 {
		return false
	}
	switch string([]byte{text[0] | ' ', text[1] | ' ', text[2] | ' '}) {
	case "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec", "tru", "fal", "nan", "inf":
		return true
	default:
		return strings.HasPrefix(text, "ſ") // an s, to a pattern that ignores case
	}
}

// appendFigures keeps all of a text but the values of its digits. It fails where they may decide whether a float is finite.
func appendFigures(key []byte, t string) ([]byte, bool) {
	for i := 0; i < len(t); {
		end := digitsEnd(t, i)
		if end == i {
			key, i = append(key, t[i]), i+1
			continue
		}
		if before := strings.TrimSuffix(strings.TrimSuffix(t[:i], "-"), "+"); end == len(t) && (end-i == 3 || end > 200) &&
			len(before) > 1 && before[len(before)-1]|' ' == 'e' && isDigit(before[len(before)-2]) {
			return key, false
		}
		key, i = appendDigits(key, t[i:end]), end
	}
	return key, true
}

// appendDigits keeps of a run of digits its length, the zeros at its ends, and whether 64 bits hold it.
func appendDigits(key []byte, run string) []byte {
	first, end := 0, len(run)
	for first < end && run[first] == '0' {
		first++
	}
	for first < end && run[end-1] == '0' {
		end--
	}
	key = append(key, run...)
	inner := key[len(key)-len(run):][first:end]
	for i := range inner {
		inner[i] = '1'
	}
	if const64 := "9223372036854775808"; len(run) == len(const64) {
		key = append(key, 0xF9+byte(strings.Compare(run, const64))) // no text has these bytes
	}
	return key
}

func startsWithDay(t string) bool {
	return len(t) >= 10 && t[4] == '-' && t[7] == '-' && digitsEnd(t, 0) == 4 && digitsEnd(t, 5) == 7 && digitsEnd(t[:10], 8) == 10
}

// appendMoment keeps of a day in ISO's notation whether it exists, and of each pair of digits after it whether it can be an hour,
// a minute or the end of a day.
func appendMoment(key []byte, t string) []byte {
	pair := func(i int) int { return int(t[i]-'0')*10 + int(t[i+1]-'0') }
	year, month, day := pair(0)*100+pair(2), pair(5), pair(8)
	if year > 0 && month >= 1 && month <= 12 && day >= 1 && (day <= 28 || time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Day() == day) {
		key = append(key, 0xFF)
	} else {
		key = append(key, t[:10]...)
	}
	for i := 10; i < len(t); {
		end := max(digitsEnd(t, i), i+1)
		switch {
		case t[i-1] == '.' && isDigit(t[i]):
			key = appendDigits(key, t[i:end])
		case end-i != 2:
			key = append(key, t[i:end]...)
		default:
			kind, _ := slices.BinarySearch([]int{0, 23, 24, 59}, pair(i))
			key = append(key, 0xFB+byte(kind))
		}
		i = end
	}
	return key
}
