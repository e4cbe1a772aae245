package syntax

// This file finds keywords and clauses among the tokens.

import (
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// First returns the index of a span's first token.
func (t *Text) First(span plan.Span) int { return t.tokenAt(span.Start) }

// Last returns the index of a span's last token.
func (t *Text) Last(span plan.Span) int { return t.tokenAt(span.End - 1) }

// keyword reports whether the i-th token is one of the keys, and not a part of IS DISTINCT FROM.
func (t *Text) keyword(i int, keys ...string) bool {
	return t.keyIn(i, keys...) && (t.Key(i) != "FROM" || t.Key(i-1) != "DISTINCT")
}

// Back returns the nearest of the keywords at or before a token, leaving brackets but entering none. If there is none
// it returns the token.
func (t *Text) Back(from int, keys ...string) int {
	for i := from; i >= 0; i = min(i, t.Tokens[i].Pair) - 1 {
		if t.keyword(i, keys...) {
			return i
		}
	}
	return from
}

// Forward is Back in the other direction.
func (t *Text) Forward(from int, keys ...string) int {
	for i := from; i < len(t.Tokens); i = max(i, t.Tokens[i].Pair) + 1 {
		if t.keyword(i, keys...) {
			return i
		}
	}
	return from
}

var endsClause = []string{
	"SELECT", "FROM", "WHERE", "GROUP", "HAVING", "WINDOW", "QUALIFY", "ORDER", "LIMIT", "OFFSET", "FETCH",
	"UNION", "EXCEPT", "INTERSECT", ";",
}

// Clause returns the span of what follows a keyword such as SELECT or ORDER, up to the next clause. It leaves out the
// words BY and DISTINCT, and the keys of DISTINCT ON.
func (t *Text) Clause(keyword int) plan.Span {
	first := keyword + 1
	if t.keyIn(first, "BY", "DISTINCT") || t.Key(keyword) == "SELECT" && t.Key(first) == "ALL" {
		first++
	}
	if t.Key(first-1) == "DISTINCT" && t.Key(first) == "ON" {
		first = t.Tokens[first+1].Pair + 1
	}
	end := first
	for end < len(t.Tokens) && t.Tokens[end].Inside == t.Tokens[keyword].Inside && !t.keyword(end, endsClause...) {
		end = max(end, t.Tokens[end].Pair) + 1
	}
	if end == first {
		return t.Tokens[keyword].Span
	}
	return t.Between(first, end-1)
}

// Call returns the span of a function's call alone, with its FILTER. The expression's own span can be wider.
func (t *Text) Call(e *Expr) plan.Span {
	at, located := t.Locate(e.Location)
	if !located || t.Key(at+1) != "(" {
		return e.Span
	}
	last := t.Tokens[at+1].Pair
	if t.Key(last+1) == "WITHIN" && t.Key(last+3) == "(" {
		last = t.Tokens[last+3].Pair
	}
	if t.Key(last+1) == "FILTER" && t.Key(last+2) == "(" {
		last = t.Tokens[last+2].Pair
	}
	return t.Between(at, last)
}

// StartOfJoin returns the first of the keywords that end in the JOIN at a token.
func (t *Text) StartOfJoin(at int) int {
	for t.keyIn(at-1, "CROSS", "NATURAL", "ASOF", "POSITIONAL", "INNER", "OUTER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI") {
		at--
	}
	return at
}

// Lead returns the line break and the indent before a token, or a space if it does not start a line.
func (t *Text) Lead(token int) string {
	before := t.Source[:t.Tokens[token].Span.Start]
	trimmed := strings.TrimRight(before, " \t")
	switch {
	case strings.HasSuffix(trimmed, "\r\n"):
		return before[len(trimmed)-2:]
	case strings.HasSuffix(trimmed, "\n"):
		return before[len(trimmed)-1:]
	default:
		return " "
	}
}
