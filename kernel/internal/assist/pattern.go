package assist

// This file completes the attributes of a why-not pattern.

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// patternToken matches a token, which may lack its end.
var patternToken = regexp.MustCompile(`(?s)^(?:"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|[\pL\pM\pN_]+|\.\.|\s+|.)`)

// bracket is an open bracket of a pattern.
type bracket struct {
	record bool
	own    []types.Field // the attributes of the value that the bracket describes
	next   []types.Field // those that the next name can be, or those of the value after the colon
	naming bool          // it is a record, and the colon has yet to come
}

// completePattern completes the attribute that the start of a pattern ends in.
func completePattern(text string, columns []plan.Column) (start int, matches []Match) {
	var row []types.Field
	for _, c := range columns {
		row = append(row, types.Field{Name: c.Name, Type: c.Type})
	}
	stack := []*bracket{{next: row}}
	name, spaced := "", false
	for at := 0; at < len(text); {
		token, b := patternToken.FindString(text[at:]), stack[len(stack)-1]
		at += len(token)
		switch first := []rune(token)[0]; {
		case strings.TrimSpace(token) == "":
			start, spaced = at, name != ""
			continue
		case first == '"' || first == '\'' || inWord(first):
			start, name, spaced = at-len(token), unquoteName(token), false
			continue
		case token == "{" || token == "[" || token == "(":
			stack = append(stack, &bracket{record: token == "{", own: b.next, next: b.next, naming: token == "{"})
		case (token == "}" || token == "]" || token == ")") && len(stack) > 1:
			stack = stack[:len(stack)-1]
		case token == ",":
			b.next, b.naming = b.own, b.record
		case b.naming:
			if name != "" {
				b.next = follow(b.next, []string{name}, token != ".")
			}
			if token == ".." {
				b.next = descendants(b.next)
			}
			b.naming = token != ":"
		}
		start, name, spaced = at, "", false
	}
	b := stack[len(stack)-1]
	if !b.naming || spaced {
		return 0, nil
	}
	for _, f := range b.next {
		m := Match{f.Name, "property", f.Type.Brief()}
		if strings.TrimFunc(f.Name, inWord) != "" || f.Name == "" {
			m.Text = strconv.Quote(f.Name)
		}
		if hasPrefixFold(f.Name, name) {
			matches = add(matches, m)
		}
	}
	return start, matches
}

func unquoteName(token string) string {
	for _, closed := range []string{token, token + `"`} {
		if name, err := strconv.Unquote(closed); err == nil {
			return name
		}
	}
	return strings.Trim(token, `"'`)
}

// descendants returns some fields and all those below them.
func descendants(fields []types.Field) (all []types.Field) {
	all = append(all, fields...)
	for i := 0; i < len(all); i++ {
		all = append(all, all[i].Type.Innermost().Fields...)
	}
	return all
}
