package syntax

// This file finds the entry of a WITH clause that some text lies in.

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// CTEAround returns the name of the innermost CTE that holds the start of a span, or nothing.
func (t *Text) CTEAround(span plan.Span) string {
	if !span.Known() || len(t.Tokens) == 0 {
		return ""
	}
	for open := t.Tokens[t.First(span)].Inside; open >= 0; open = t.Tokens[open].Inside {
		if name := t.defined(open); name > 0 && !t.inWindowClause(name) {
			return t.Unquoted(name)
		}
	}
	return ""
}

// defined returns the index of the name in `name [(columns)] AS [NOT] [MATERIALIZED] (`, given that of the last bracket, or else 0.
func (t *Text) defined(open int) int {
	at := open - 1
	for at > 0 && slices.Contains([]string{"NOT", "MATERIALIZED"}, strings.ToUpper(t.Of(t.Tokens[at].Span))) {
		at--
	}
	if t.Key(open) != "(" || t.Key(at) != "AS" {
		return 0
	}
	if at--; t.Key(at) == ")" {
		at = t.Tokens[at].Pair - 1
	}
	if !t.keyIn(at-1, "WITH", "RECURSIVE", "WINDOW", ",") {
		return 0
	}
	return at
}

// inWindowClause reports whether a defined name is that of a window, by the word that its list starts with.
func (t *Text) inWindowClause(name int) bool {
	for t.Key(name-1) == "," && t.Key(name-2) == ")" {
		name = t.defined(t.Tokens[name-2].Pair)
	}
	return !t.keyIn(name-1, "WITH", "RECURSIVE")
}
