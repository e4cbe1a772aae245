package wording

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// passwords finds one, as its only group that matches, in a URL, in a list of settings, or where code sets PostgreSQL's variable.
var passwords = regexp.MustCompile(`://[^\s:/"\x60]*:((?:[^"\\\x60\n]|\\.)*)@` +
	`|(?:password=|\b(?:host|port|user|dbname) *=.* password *= *)(?:'((?:[^'\\]|\\.)*)'|((?:[^\s"\\\x60]|\\.)+))` +
	`|"PGPASSWORD", *["\x60]((?:[^"\\\x60]|\\.)*)`)

// WithoutPasswords puts a star for each character of a database's password, so that a line of the user's code can be quoted.
func WithoutPasswords(text string) string {
	var b strings.Builder
	done := 0
	for _, found := range passwords.FindAllStringSubmatchIndex(text, -1) {
		for i := 2; i < len(found); i += 2 {
			if start, end := found[i], found[i+1]; start >= 0 {
				b.WriteString(text[done:start] + strings.Repeat("*", utf8.RuneCountInString(text[start:end])))
				done = end
			}
		}
	}
	return b.String() + text[done:]
}
