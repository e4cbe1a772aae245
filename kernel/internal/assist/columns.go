package assist

// This file completes column names and nested paths in SQL.

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// subscript is the step of a path that [...] takes.
const subscript = "\x00"

// typed is the path that some SQL ends in.
type typed struct {
	steps       []string // before the last dot
	prefix      string   // after it, without quotes
	first, last int      // the offsets of the path and of the prefix
	naming      bool     // it follows AS, or is in a string, a number or a comment
}

// sqlToken matches a token, which may lack its end.
var sqlToken = regexp.MustCompile(`(?s)^(?:--[^\n]*\n?|/\*.*?(?:\*/|$)|'[^']*'?|"(?:[^"]|"")*"?|\pN[\pN.]*|[\pL\pM\pN_$]+|\s+|.)`)

func pathAtEnd(sql string) (p typed) {
	var outer []typed // the paths before each open [
	dotted, word := false, ""
	for at := 0; at < len(sql); {
		token := sqlToken.FindString(sql[at:])
		start, first := at, []rune(token)[0]
		at += len(token)
		next := typed{first: at, last: at}
		switch {
		case first >= '0' && first <= '9':
			next.naming = true
		case first == '"' || inWord(first):
			next = typed{first: start, last: start, prefix: token, naming: word == "AS"}
			if dotted {
				next.steps, next.first = p.steps, p.first
			}
			if word = strings.ToUpper(token); first == '"' {
				next.prefix = strings.ReplaceAll(token[1:len(token)-(1-strings.Count(token, `"`)%2)], `""`, `"`)
			}
		case token == ".":
			next.steps, next.first = append(slices.Clone(p.steps), p.prefix), p.first
		case token == "[":
			outer = append(outer, p)
		case token == "]" && len(outer) > 0:
			next, outer = outer[len(outer)-1], outer[:len(outer)-1]
			next.steps, next.prefix, next.naming = append(slices.Clone(next.steps), next.prefix), subscript, true
		case first == '\'':
			next.naming = true
		case strings.HasPrefix(token, "--") || strings.HasPrefix(token, "/*"):
			next.naming = !strings.HasSuffix(token, "\n") && !strings.HasSuffix(token, "*/")
		case strings.TrimSpace(token) == "":
			next.naming = word == "AS"
		default:
			word = ""
		}
		p, dotted = next, token == "."
	}
	return p
}

// completeColumn completes the path that some SQL ends in.
func completeColumn(sql string, columns []plan.Column, r role) (start int, matches []Match) {
	p := pathAtEnd(sql)
	if p.naming {
		return 0, nil
	}
	if p.steps != nil {
		return p.last, fieldMatches(fieldsAfter(p.steps, columns, r), p.prefix, r)
	}
	// A whole argument can be a name with spaces, which has been typed with no quotes.
	if whole := columnMatches(columns, sql, r); p.last > 0 && len(whole) > 0 {
		return 0, whole
	}
	matches = columnMatches(columns, p.prefix, r)
	if len(matches) == 0 && p.prefix != "" && (r == expression || r == condition) && sql[p.last] != '"' {
		for _, f := range plan.Functions() {
			if name := string(f.Name); hasPrefixFold(name, p.prefix) && quote.Path(name) == name {
				matches = append(matches, Match{Text: name, Kind: "function"})
			}
		}
		slices.SortFunc(matches, func(a, b Match) int { return strings.Compare(a.Text, b.Text) })
	}
	return p.last, matches
}

// columnMatches offers columns, with the alias of each that needs one, and then the aliases if there are several.
func columnMatches(columns []plan.Column, prefix string, r role) (matches []Match) {
	uses := map[string]int{}
	var aliases []string
	for _, c := range plan.Visible(columns) {
		uses[strings.ToLower(c.Name)]++
		if c.Table != "" && !slices.Contains(aliases, c.Table) {
			aliases = append(aliases, c.Table)
		}
	}
	for _, c := range plan.Visible(columns) {
		if !hasPrefixFold(c.Name, prefix) || !r.admits(c.Type) {
			continue
		}
		m := Match{spell(c.Name), "property", c.Type.Brief()}
		if uses[strings.ToLower(c.Name)] > 1 && c.Table != "" && r != condition && r != attribute {
			m.Text = spell(c.Table) + "." + m.Text
		}
		matches = add(matches, m)
	}
	for _, alias := range aliases {
		if hasPrefixFold(alias, prefix) && (len(aliases) > 1 || len(matches) == 0 && prefix != "") {
			matches = add(matches, Match{spell(alias), "module", "table"})
		}
	}
	return matches
}

// spell writes a name for SQL. A word with a letter outside ASCII is no keyword, so it needs no quotes.
func spell(name string) string {
	first, _ := utf8.DecodeRuneInString(name)
	if strings.TrimFunc(name, inWord) == "" && unicode.IsLetter(first) && utf8.RuneCountInString(name) < len(name) {
		return name
	}
	return quote.Path(name)
}

// add appends a match, unless its text is there already.
func add(matches []Match, m Match) []Match {
	if len(matches) > maxMatches || slices.ContainsFunc(matches, func(other Match) bool { return other.Text == m.Text }) {
		return matches
	}
	return append(matches, m)
}

func fieldMatches(fields []types.Field, prefix string, r role) (matches []Match) {
	for _, f := range fields {
		if hasPrefixFold(f.Name, prefix) && r.admits(f.Type) {
			matches = add(matches, Match{spell(f.Name), "property", f.Type.Brief()})
		}
	}
	return matches
}

// admits reports whether a value of a type can play a role, or has a field that can.
func (r role) admits(t *types.Type) bool {
	switch r {
	case structPath:
		return t.Kind == types.KindStruct
	case listPath:
		return t.Elem != nil || slices.ContainsFunc(t.Fields, func(f types.Field) bool { return r.admits(f.Type) })
	}
	return true
}

// fieldsAfter returns what can follow a path that starts with a column, or with an alias.
func fieldsAfter(steps []string, columns []plan.Column, r role) (found []types.Field) {
	var bare, aliased []types.Field
	for _, c := range columns {
		if !c.Hidden {
			bare = append(bare, types.Field{Name: c.Name, Type: c.Type})
		}
		if c.Table != "" && strings.EqualFold(c.Table, steps[0]) {
			aliased = append(aliased, types.Field{Name: c.Name, Type: c.Type})
		}
	}
	if r != column {
		found = follow(bare, steps, r == attribute)
	}
	if len(found) > 0 { // unnest gives its member's name to the table too
		aliased = slices.DeleteFunc(aliased, func(f types.Field) bool { return strings.EqualFold(f.Name, steps[0]) })
	}
	if r != column || len(steps) == 1 {
		found = append(found, follow(aliased, steps[1:], r == attribute)...)
	}
	return found
}

// follow returns the fields at the end of a path.
func follow(fields []types.Field, steps []string, throughLists bool) (found []types.Field) {
	if len(steps) == 0 {
		return fields
	}
	for _, f := range fields {
		if !strings.EqualFold(f.Name, steps[0]) {
			continue
		}
		t, rest := f.Type, steps[1:]
		for t.Elem != nil && len(rest) > 0 && rest[0] == subscript {
			t, rest = t.Elem, rest[1:]
		}
		if throughLists {
			t = t.Innermost()
		}
		found = append(found, follow(t.Fields, rest, throughLists)...)
	}
	return found
}
