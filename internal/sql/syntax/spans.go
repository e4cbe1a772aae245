package syntax

// This file widens the parser's offsets to the spans of expressions.

import (
	"cmp"
	"strconv"
	"strings"
)

// stretch is a range of tokens, both ends included. It is empty when first > last.
type stretch struct{ first, last int }

func (s stretch) with(other stretch) stretch {
	return stretch{min(s.first, other.first), max(s.last, other.last)}
}

// Place gives spans to parsed expressions and to all their parts, and refuses those that nest too deeply.
func (t *Text) Place(exprs ...*Expr) error {
	for _, e := range exprs {
		if _, err := t.place(e, 0); err != nil {
			return err
		}
	}
	return nil
}

// place returns the tokens that the expression is known to cover. Its span reaches from those out to the nearest
// tokens that cannot belong to it.
func (t *Text) place(e *Expr, depth int) (stretch, error) {
	known := stretch{len(t.Tokens), -1}
	if depth > maxDepth {
		return known, At(t.Span(0, len(t.Source)), errTooDeep)
	}
	t.expand(e)
	e.restoreOrder()
	at, located := t.Locate(e.Location)
	if located {
		known = stretch{at, at}
	}
	if e.Class == "COLUMN_REF" && located {
		known.last = min(at+2*(len(e.Names)-1), len(t.Tokens)-1)
		e.Span = t.Between(known.first, known.last)
		if t.Tokens[at].Kind == Parameter {
			e.Class = "ARGUMENT"
			e.Argument, _ = strconv.Atoi(t.Of(t.Tokens[at].Span)[1:]) // too large a number is clamped, and so is unknown
		}
		return known, nil
	}
	if e.Class == "WINDOW" && located {
		return t.placeWindow(e, at, depth)
	}
	if e.Subquery != nil {
		if open := t.Forward(at, "("); located {
			known.last = max(at, t.Tokens[open].Pair)
		}
		if err := t.placeQuery(e.Subquery.Node, at, depth+1); err != nil {
			return known, err
		}
	}
	called := located && t.callsAt(at, e)
	for _, part := range e.Parts() {
		covered, err := t.place(part, depth+1)
		if err != nil {
			return known, err
		}
		known = known.with(covered)
		called = called && (at < covered.first || at > covered.last) // in [list_value(x)], the call is the member's
	}
	if known.first > known.last {
		return known, nil
	}
	known = t.balance(known)
	// COALESCE and IF have no offset of their own, so only their arguments are known so far.
	if open := t.Tokens[known.first].Inside; !located && e.Class != "CAST" && t.keyIn(open-1, "COALESCE", "IFNULL", "IF") &&
		(e.Class == "CASE" || e.Type == "OPERATOR_COALESCE") {
		known = stretch{open - 1, t.Tokens[open].Pair}
	}
	// The offset of a list or a struct in brackets is that of its first member.
	if open := t.Tokens[known.first].Inside; t.Key(open) == literalBrackets[cmp.Or(e.Function, e.Type)] && open >= 0 && !called {
		known = stretch{open, t.Tokens[open].Pair}
	}
	// A field has none either, and what it is taken from may stand in round brackets.
	if e.Type == "STRUCT_EXTRACT" && !located {
		known = t.throughField(known)
	}
	wide := t.widen(known, e)
	if called && known.first == at {
		wide = t.balance(known.with(stretch{at + 1, at + 1}))
	}
	e.Span = t.Between(wide.first, wide.last)
	return known, nil
}

var literalBrackets = map[string]string{"list_value": "[", "ARRAY_CONSTRUCTOR": "[", "struct_pack": "{"}

// throughField widens a stretch to the next point, and the name after it.
func (t *Text) throughField(s stretch) stretch {
	for i := s.last + 1; i+1 < len(t.Tokens); i = max(i, t.Tokens[i].Pair) + 1 {
		if t.Key(i) == "." {
			return t.balance(stretch{s.first, i + 1})
		}
	}
	return s
}

// callsAt reports whether the expression is written at a token as its function's name and a bracket.
func (t *Text) callsAt(at int, e *Expr) bool {
	name := strings.TrimSuffix(strings.ToUpper(e.Function), "_STAR")
	return name != "" && t.Tokens[at].Kind == Word && t.Key(at) == name && t.Key(at+1) == "("
}

// balance widens a stretch until it closes every bracket that it opens.
func (t *Text) balance(s stretch) stretch {
	for {
		s.first, s.last = min(s.first, t.Tokens[s.first].Pair), max(s.last, t.Tokens[s.last].Pair)
		a, b := t.Tokens[s.first].Inside, t.Tokens[s.last].Inside
		switch {
		case a == b:
			return s
		case a > b || a >= 0 && t.Tokens[a].Pair < s.last && t.Tokens[a].Pair > a:
			s.first = a
		case t.Tokens[b].Pair > b:
			s.last = t.Tokens[b].Pair
		default:
			return s
		}
	}
}

func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}

var (
	endsCondition = set(`, ; : := AND OR NOT SELECT DISTINCT ALL FROM WHERE ON USING GROUP BY HAVING ORDER LIMIT OFFSET FETCH
		QUALIFY WINDOW UNION EXCEPT INTERSECT JOIN INNER LEFT RIGHT FULL CROSS SEMI ANTI NATURAL WHEN THEN ELSE AS ASC DESC NULLS
		ROWS RANGE GROUPS PRECEDING FOLLOWING IGNORE RESPECT`)
	endsOperand = set(`= == <> != < <= > >= IS IN BETWEEN LIKE ILIKE SIMILAR ESCAPE ISNULL NOTNULL`)
)

// isCondition reports whether the expression is built with one of the tokens that end an operand.
func isCondition(e *Expr) bool {
	switch e.Class {
	case "COMPARISON", "BETWEEN", "CONJUNCTION":
		return true
	case "SUBQUERY":
		return e.SubqueryType != "SCALAR"
	case "OPERATOR":
		return strings.HasPrefix(e.Type, "COMPARE_") || strings.HasPrefix(e.Type, "OPERATOR_IS") || e.Type == "OPERATOR_NOT"
	default:
		return strings.Contains(e.Function, "~") || strings.HasSuffix(e.Function, "like_escape")
	}
}

func (t *Text) widen(s stretch, e *Expr) stretch {
	condition := isCondition(e)
	ends := func(i int) bool {
		if t.keyIn(i, "LEFT", "RIGHT") && t.Key(i+1) == "(" || t.Key(i) == "NOT" && t.Key(i-1) == "IS" {
			return false
		}
		return endsCondition[t.Key(i)] || !condition && endsOperand[t.Key(i)]
	}
	inside := t.Tokens[s.first].Inside
	for s.first > 0 && t.Tokens[s.first-1].Inside == inside && !ends(s.first-1) {
		s.first = min(s.first-1, t.Tokens[s.first-1].Pair)
	}
	for s.last+1 < len(t.Tokens) && t.Tokens[s.last+1].Inside == inside && !ends(s.last+1) {
		s.last = max(s.last+1, t.Tokens[s.last+1].Pair)
	}
	// An alias without AS is the last token of its item.
	if e.Alias != "" && s.last > s.first && t.Key(s.last+1) != "AS" && t.Key(s.first-1) != ":" && t.Key(s.first-1) != ":=" {
		s.last--
	}
	return s
}
