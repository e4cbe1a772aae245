package wording

// This file sets the user's code on one line, for a reader.

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

var stretch = regexp.MustCompile(`'[^']*'|"[^"]*"|--.*|[\s\pZ]+`)

// Line makes each run of white space one space, except within quotes. There it spells out what cannot be seen, so that
// two constants which differ never look alike.
func Line(code string) string {
	return strings.TrimSpace(stretch.ReplaceAllStringFunc(code, func(part string) string {
		if part[0] == '-' {
			return strings.TrimSpace(part) // a comment, whose quotes open nothing
		}
		if part[0] != '\'' && part[0] != '"' {
			return " "
		}
		var b strings.Builder
		for _, r := range part {
			if unicode.IsPrint(r) {
				b.WriteRune(r)
			} else {
				b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
			}
		}
		return b.String()
	}))
}
