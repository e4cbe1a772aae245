package syntax

// This file recognises the slips of people who are used to another dialect of SQL, or to none, and words what to write instead.

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/wording/nearest"
)

// NoColumn is the error of a name that no column has.
type NoColumn struct {
	Name    string
	Columns []string // the names that there are
	Hint    string
}

func (e *NoColumn) Error() string { return fmt.Sprintf("no column %q%s", e.Name, e.Hint) }

// unparsed is the parser's refusal of a text.
type unparsed string

func (e unparsed) Error() string { return string(e) }

// Mended returns an error in some text with the mend that its place suggests, or else as it is. Columns gives the names that the
// text could have meant, and is called only where the text does not parse.
func Mended(source string, err error, columns func() []string) error {
	placed, ok := errors.AsType[*Error](err)
	if !ok {
		return err
	}
	unknown, isUnknown := errors.AsType[*NoColumn](err)
	if _, isUnparsed := errors.AsType[unparsed](err); !isUnparsed && !isUnknown {
		return mendedByLook(source, placed, err)
	}
	t, scanErr := Scan(source, placed.Span.Arg)
	if scanErr != nil || len(t.Tokens) == 0 {
		return err
	}
	i := t.tokenAt(placed.Span.Start)
	if isUnknown {
		if name, span := t.unquotedName(t.tokenAt(placed.Span.End-1), unknown.Columns); name != "" {
			return needsQuotes(span, name)
		}
		if hint := t.textHint(i, unknown); hint != "" {
			return At(placed.Span, &NoColumn{Name: unknown.Name, Hint: hint})
		}
		return err
	}
	if span, mend := t.foreign(i); mend != "" {
		return Errorf(span, "%s", mend)
	}
	names := columns()
	for j, token := range t.Tokens { // the text may define a name itself
		if token.Kind == QuotedName {
			names = append(names, t.Unquoted(j))
		}
	}
	for _, j := range []int{i, max(0, i-1)} { // the parser may have taken the start of the name for something else
		if name, span := t.unquotedName(j, names); name != "" && t.Key(j+1) != "BY" && t.helps(span, quote.Path(name), placed.Span) {
			return needsQuotes(span, name)
		}
	}
	return err
}

var (
	bareDate   = regexp.MustCompile(`(?:^|[^'\w])(\d{4}-\d\d?-\d\d?)(?:$|[^'\w])`)
	apostrophe = regexp.MustCompile(`'[^'\n]*\pL'\pL`)
)

// mendedByLook adds a mend to an error of types or of quotes, where the text at fault has the look of a common slip.
func mendedByLook(source string, placed *Error, err error) error {
	fault := source[min(placed.Span.Start, len(source)):min(placed.Span.End, len(source))]
	switch message, date := placed.Error(), bareDate.FindStringSubmatch(fault); {
	case date != nil && strings.Contains(message, "integer"):
		return Errorf(placed.Span, "without quotes, %s is a subtraction; write '%[1]s'", date[1])
	case strings.HasPrefix(message, "in +: ") && strings.Contains(message, " is text"):
		return Errorf(placed.Span, "%w; cast it to a number, or to join texts write ||", placed.Err)
	case message == "the quote ' is never closed" && apostrophe.MatchString(source):
		return Errorf(placed.Span, "%w; an apostrophe within text is written twice, as in 'it''s'", placed.Err)
	}
	return err
}

// insteadOfStatement ends the refusal of a statement that is no query.
func (t *Text) insteadOfStatement() string {
	switch t.Key(0) {
	case "CREATE":
		return "; to name a query's result in a notebook, put %%sql NAME above the query"
	case "ATTACH":
		return "; in a notebook, write %attach NAME FILE"
	}
	return ""
}

func needsQuotes(span plan.Span, name string) error {
	return Errorf(span, "the name of this column needs double quotes; write %s", quote.Path(name))
}

// unquotedName finds the longest name that needs quotes and is spelt, without them, by some tokens around the i-th. Its span takes
// in square brackets around those.
func (t *Text) unquotedName(i int, names []string) (found string, span plan.Span) {
	const mostTokens = 12
	quoted := map[string]string{}
	for _, name := range names {
		if quote.Path(name) != name {
			quoted[strings.ToLower(name)] = name
		}
	}
	for first := max(0, i-mostTokens); first <= i; first++ {
		for last := i; last < min(len(t.Tokens), first+mostTokens); last++ {
			if name := quoted[strings.ToLower(t.Of(t.Between(first, last)))]; len(name) > len(found) {
				if found, span = name, t.Between(first, last); t.Key(first-1) == "[" && t.Key(last+1) == "]" {
					span = t.Between(first-1, last+1)
				}
			}
		}
	}
	return found, span
}

// helps reports whether the parser gets past the place of an error once a span is replaced. The text may be a statement or a part of one.
func (t *Text) helps(span plan.Span, with string, fault plan.Span) bool {
	mended, err := Scan(t.Source[:span.Start]+with+t.Source[span.End:], t.arg)
	if err != nil {
		return false
	}
	return slices.ContainsFunc([]string{"", "SELECT "}, func(prefix string) bool {
		placed, failed := errors.AsType[*Error](mended.Parse(prefix, new(any)))
		return !failed || placed.Span.Start >= max(span.End, fault.End)+len(with)-(span.End-span.Start)
	})
}

// textHint says how to write text, if the unknown name at a token stands where a value would.
func (t *Text) textHint(i int, unknown *NoColumn) string {
	token := t.Tokens[i]
	if bare := strings.Trim(unknown.Name, "‘’“”„"); bare != unknown.Name && token.Kind == Word {
		return "; these quotes are curly, and SQL needs straight ones: 'text' or \"a column\""
	}
	if t.keyIn(i, "YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "HOUR", "MINUTE", "SECOND") && strings.HasPrefix(t.Key(token.Inside-1), "DATE") {
		return fmt.Sprintf("; a part of a date goes in single quotes, as the first argument: %s('%s', …)", strings.ToLower(t.Key(token.Inside-1)), unknown.Name)
	}
	listed := token.Inside >= 0 && t.Key(token.Inside-1) == "IN" && t.keyIn(i-1, "(", ",")
	compared := listed || t.keyIn(i-1, "=", "==", "<>", "!=", "LIKE", "ILIKE")
	valued := compared || t.keyIn(i-1, "<", ">", "<=", ">=", "BETWEEN", "THEN", "ELSE", "|") || t.Key(i-1) == "AND" && t.Key(i-3) == "BETWEEN" ||
		t.Key(i-1) == "," && token.Inside > 0 && t.Tokens[token.Inside-1].Kind == Word && t.Key(token.Inside+1) != "SELECT"
	if t.Key(i+1) == "." {
		return ""
	}
	text, other := "'"+strings.ReplaceAll(unknown.Name, "'", "''")+"'", ""
	name, near := nearest.Name(unknown.Name, unknown.Columns)
	if near = near && 2*len(name) > len(unknown.Name); near { // a far shorter name is near to too much
		other = fmt.Sprintf(", or did you mean the column %s?", quote.Path(name))
	}
	switch {
	case token.Kind == QuotedName && valued:
		return "; double quotes make a name, so for text write " + text + other
	case compared && !near:
		return "; text goes in single quotes, as in " + text + nearest.Hint("", unknown.Columns)
	}
	return ""
}

var (
	top      = regexp.MustCompile(`^\(?\s*(\d+)`)
	barePath = regexp.MustCompile(`^[^\s'"(),;]+\.(?i:csv|tsv|parquet|json|jsonl|xlsx)\b[.\w]*`)
)

// foreign recognises, near the token that the parser stopped at, what another dialect has and this one lacks.
func (t *Text) foreign(i int) (plan.Span, string) {
	if j := slices.IndexFunc(t.Tokens, func(token Token) bool { return token.Key == "`" }); j >= 0 {
		name, _, _ := strings.Cut(t.Source[t.Tokens[j].Span.End:], "`")
		return t.Tokens[j].Span, fmt.Sprintf("names go in double quotes, and not in backticks; write %s", quote.Path(name))
	}
	for j := max(0, i-2); j <= min(i+1, len(t.Tokens)-1); j++ {
		span := t.Tokens[j].Span
		rest := strings.TrimLeftFunc(t.Source[span.End:], unicode.IsSpace)
		switch key := t.Key(j); {
		case t.keyIn(j, "FROM", "JOIN") && j < i && barePath.MatchString(rest):
			return t.Tokens[j+1].Span, fmt.Sprintf("a file's path goes in single quotes; write '%s'", barePath.FindString(rest))
		case key == "TOP" && t.keyIn(j-1, "SELECT", "DISTINCT") && top.MatchString(rest):
			return span, fmt.Sprintf("there is no TOP; end the query with LIMIT %s", top.FindStringSubmatch(rest)[1])
		case key == "MINUS" && t.Key(j+1) == "SELECT":
			return span, "there is no MINUS; write EXCEPT"
		case key == "{" && t.keyIn(j+1, "{", "%") && t.Tokens[j+1].Span.Start == span.End:
			return span, "this is a template, and not SQL yet; paste the compiled SQL, which dbt keeps in target/compiled"
		case key == "#" && j == i, key == "/" && t.Key(j+1) == "/" && j == i:
			return span, "a comment in SQL starts with --"
		case key == "," && j == i-1 && t.keyIn(i, "SELECT") && t.Key(j-1) == ")":
			return span, "the last query of a WITH has no comma after it"
		case key == "WHERE" && j == i && t.earlier(j, "WHERE"):
			return span, "a query has one WHERE; join its conditions with AND"
		case key == "WHERE" && j == i && t.earlier(j, "GROUP", "HAVING", "ORDER", "LIMIT"):
			return span, "WHERE comes before GROUP BY, ORDER BY and LIMIT; to filter groups, write HAVING"
		case j == i && t.keyIn(j, "GROUP", "HAVING") && t.earlier(j, "ORDER", "LIMIT"), j == i && key == "ORDER" && t.earlier(j, "LIMIT"):
			return span, "the clauses come in the order WHERE, GROUP BY, HAVING, ORDER BY, LIMIT"
		case j == i && t.keyIn(j, "JOIN", "LEFT", "RIGHT", "INNER", "FULL") && t.earlier(j, "WHERE"):
			return span, "joins come before WHERE"
		}
	}
	for j, token := range t.Tokens {
		if token.Key == "LIMIT" && t.Key(j+2) == "," && j+3 < len(t.Tokens) {
			return token.Span, fmt.Sprintf("LIMIT takes one number; write LIMIT %s OFFSET %s", t.Of(t.Tokens[j+3].Span), t.Of(t.Tokens[j+1].Span))
		}
		if closers[token.Key] != "" && token.Pair == j {
			return token.Span, fmt.Sprintf("this %s has no %s", token.Key, closers[token.Key])
		}
	}
	return plan.Span{}, ""
}

// earlier reports whether one of some keys comes before a token in its own SELECT.
func (t *Text) earlier(i int, keys ...string) bool {
	for j := i - 1; j > t.Tokens[i].Inside; j-- {
		if t.Tokens[j].Inside != t.Tokens[i].Inside {
			continue
		}
		if t.Key(j) == "FROM" && t.Key(j-1) != "DISTINCT" || t.Key(j) == "SELECT" {
			return false
		}
		if t.keyIn(j, keys...) && (!t.keyIn(j, "GROUP", "ORDER") || t.Key(j+1) == "BY") {
			return true
		}
	}
	return false
}
