package assist

// This file reads the string or the query around the cursor, and writes matches as it needs them.

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// text is the value of a Go string, or a query, with a cursor in it.
type text struct {
	value   string
	cursor  int
	offsets []int // for each byte of value, and its end, the offset in the cell
	quote   byte  // that the string is written with, or 0
}

// decode reads the text between two offsets of a cell.
func decode(code string, start, end, cursor int, quote byte) text {
	t := text{quote: quote}
	var value []byte
	for at := start; at < end; {
		_, width := utf8.DecodeRuneInString(code[at:end])
		part := code[at : at+width]
		if quote == '"' && part == `\` {
			if r, _, rest, err := strconv.UnquoteChar(code[at:end], quote); err == nil {
				part, width = string(r), end-at-len(rest)
			}
		}
		for range len(part) {
			t.offsets = append(t.offsets, at)
		}
		value = append(value, part...)
		if at += width; at <= cursor {
			t.cursor = len(value)
		}
	}
	t.value, t.offsets = string(value), append(t.offsets, end)
	return t
}

// moved returns the text with its offsets that much further on in the cell.
func (t text) moved(by int) text {
	for i := range t.offsets {
		t.offsets[i] += by
	}
	return t
}

func (t text) before() string { return t.value[:t.cursor] }

// offer returns matches for the text from start to the cursor, written as the string needs them.
func (t text) offer(start int, matches []Match) Completion {
	c := Completion{Start: t.offsets[start]}
	for _, m := range matches {
		if t.quote == '"' {
			quoted := strconv.Quote(m.Text)
			m.Text = quoted[1 : len(quoted)-1]
		}
		if t.quote != '`' || !strings.Contains(m.Text, "`") {
			c.Matches = append(c.Matches, m)
		}
	}
	return c
}
