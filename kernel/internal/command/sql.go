package command

// This file knows as much of SQL's spelling as it takes to find where it starts and ends.

import (
	"errors"
	"regexp"
	"strings"

	"github.com/wherefore-kernel/wherefore/kernel/internal/check"
)

// quoted matches a string, a name in quotes or a comment.
const quoted = `'[^']*'|"(?:[^"\\]|\\.)*"|\$\$(?s:.*?)\$\$|--.*|/\*(?s:.*?)\*/`

var (
	// A line that starts with a command ends the query or the question above it.
	following = regexp.MustCompile(quoted + `|\n[ \t]*(%%sql|%%?(?:audit|why|whynot|unwanted|differs|diff)|%(?:attach|who|reset|time|cd|env|help))\b`)
	comment   = regexp.MustCompile(quoted + `|(?m:^[ \t]*//.*|[ \t]# .*)`)
)

// bodyEnd returns the length of the query or the question that some text starts with.
func bodyEnd(text string) int {
	for at := 0; ; {
		match := following.FindStringSubmatchIndex(text[at:])
		if match == nil {
			return len(text)
		}
		if match[2] >= 0 {
			return at + match[0]
		}
		at += match[1]
	}
}

// uncommented puts spaces for the comments in some text.
func uncommented(text string) string {
	return comment.ReplaceAllStringFunc(text, func(match string) string {
		if strings.Contains(`'"$`, match[:1]) {
			return match
		}
		return Blank(match)
	})
}

// Blank puts a space for each byte but the ends of lines.
func Blank(text string) string {
	blanked := []byte(text)
	for i, b := range blanked {
		if b != '\n' {
			blanked[i] = ' '
		}
	}
	return string(blanked)
}

var (
	statement = regexp.MustCompile(`(?i)^[(\s]*(?:select|with|from|values|create|describe|summarize|pivot|unpivot|show)(?:[\s*'"(]|$)`)
	twoWords  = regexp.MustCompile(`^(\pL+)[ \t]+[\pL_']`)
	goAfter   = regexp.MustCompile(`^(?:select\s*\{|\w+\s*(?::=|[-+*/]?=|,|\.\D))`)
)

// BareSQL returns a Mistake if the cell's Go, which has failed to compile, is SQL that lacks its command, or a question that lacks its %.
func (c Cell) BareSQL(declared func(name string) bool) error {
	start := Word{Text: c.Go}.from(len(preamble.FindString(c.Go)))
	if match := twoWords.FindStringSubmatch(start.Text); match != nil && tables["%"+strings.ToLower(match[1])] > 0 {
		return start.Errorf("a command starts with %%; write %%%s", strings.ToLower(match[1]))
	}
	word := strings.Trim(statement.FindString(start.Text), "( \t\r\n*'\"")
	if word == "" || goAfter.MatchString(start.Text) || declared(word) && check.Parses(c.Go) {
		return nil
	}
	return &Mistake{start.At, errors.New("this is SQL, and a cell is Go unless it says otherwise; put the line %%sql above it, " +
		"or %%sql NAME to name the result")}
}

// barePath matches a path that SQL would need quotes around.
var barePath = regexp.MustCompile(`^[^'"(]*[-/\\*~][^'"(]*$|^[\d.][^'"(]*$`)

// From returns the query that gives the rows of a question's table, and how many bytes it puts before that.
func From(table string) (query string, lead int) {
	switch {
	case barePath.MatchString(table):
		return "FROM '" + table + "'", len("FROM '")
	case statement.MatchString(table) && strings.HasPrefix(table, "(") && strings.HasSuffix(table, ")"):
		return table[1 : len(table)-1], -1
	}
	return "FROM " + table, len("FROM ")
}
