package outline

// This file reads and edits one expression.

import (
	"encoding/json"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// Expr is an expression in its block. The zero Expr is none.
type Expr struct {
	*syntax.Expr
	Block *Block
	Text  *syntax.Text
	Kind  string // of the operator that evaluates it
}

// Part returns an expression within this one.
func (e Expr) Part(part *syntax.Expr) Expr {
	e.Expr = part
	return e
}

// All visits the expression and its parts that have a place in the text. It does not enter subqueries.
func (e Expr) All() iter.Seq[Expr] {
	return func(yield func(Expr) bool) {
		more := true
		e.Walk(func(part *syntax.Expr) bool {
			more = more && (!part.Span.Known() || yield(e.Part(part)))
			return more
		})
	}
}

// Has reports whether the expression or a part of it passes a test.
func (e Expr) Has(test func(Expr) bool) bool {
	for part := range e.All() {
		if test(part) {
			return true
		}
	}
	return false
}

// Place returns the expression's span, which for a call leaves out what follows it.
func (e Expr) Place() plan.Span {
	if e.IsAggregate() {
		return e.Text.Call(e.Expr)
	}
	return e.Span
}

// Written returns the expression's text.
func (e Expr) Written() string { return e.Text.Of(e.Place()) }

// Same reports whether two expressions are one column, or have one text.
func (e Expr) Same(other Expr) bool {
	if c := e.Column(); c != nil {
		return c == other.Column()
	}
	return strings.EqualFold(e.Written(), other.Written())
}

// Column returns the column that the expression names, or nil.
func (e Expr) Column() *Column {
	if e.Expr == nil || e.Class != "COLUMN_REF" {
		return nil
	}
	same := func(a, b []string) bool { return slices.EqualFunc(a, b, strings.EqualFold) }
	for _, c := range e.Block.Columns {
		if same(c.Path, e.Names) || len(e.Names) > 1 && strings.EqualFold(c.Alias, e.Names[0]) && same(c.Path, e.Names[1:]) {
			return c
		}
	}
	return nil
}

// Constant returns the value of a literal or an argument: text, a float64, a bool, or nil for NULL.
func (e Expr) Constant() (value any, ok bool) {
	args := e.Block.Call.Call().Args
	switch {
	case e.Class == "ARGUMENT" && e.Argument <= len(args):
		if n, isInt := args[e.Argument-1].Value.(int64); isInt {
			return float64(n), true
		}
		return args[e.Argument-1].Value, true
	case e.Class == "CAST":
		return e.Part(e.Child).Constant()
	case e.Class != "CONSTANT" || !e.Span.Known():
		return nil, false
	case e.Value.Null:
		return nil, true
	case e.Value.Type.ID == "VARCHAR":
		var text string
		err := json.Unmarshal(e.Value.Value, &text)
		return text, err == nil
	}
	number, err := strconv.ParseFloat(e.Written(), 64)
	return number, err == nil
}

// Called returns the name of the function that the expression calls, in lower case.
func (e Expr) Called() string { return strings.ToLower(e.Function) }

// IsAggregate reports whether the expression is the call of one, without OVER.
func (e Expr) IsAggregate() bool {
	f := plan.Lookup(e.Called())
	return e.Class == "FUNCTION" && (e.Called() == "count_star" || f != nil && f.Is.Any(plan.Aggregates))
}

// Aggregates reports whether any part of the expression is an aggregate.
func (e Expr) Aggregates() bool { return e.Has(Expr.IsAggregate) }

// Tokens returns the indexes of the expression's first and last token.
func (e Expr) Tokens() (first, last int) { return e.Text.First(e.Place()), e.Text.Last(e.Place()) }

// Find returns the first token of the expression, outside its brackets, that is one of some keys, or -1.
func (e Expr) Find(keys ...string) int {
	first, last := e.Tokens()
	for i := first; i <= last; i = max(i, e.Text.Tokens[i].Pair) + 1 {
		if slices.Contains(keys, e.Text.Key(i)) {
			return i
		}
	}
	return -1
}

// Bracketed returns the expression's span with the round brackets that hold nothing else.
func (e Expr) Bracketed() plan.Span {
	first, last := e.Tokens()
	opens := []string{"", "(", ",", "AND", "OR", "NOT", "WHERE", "HAVING", "QUALIFY", "ON", "WHEN", "SELECT", "DISTINCT", "BY"}
	for e.Text.Key(first-1) == "(" && e.Text.Tokens[first-1].Pair == last+1 && slices.Contains(opens, e.Text.Key(first-2)) &&
		(first < 2 || e.Text.Key(first-2) != "") {
		first, last = first-1, last+1
	}
	return e.Text.Between(first, last)
}

// Edit makes edits within the expression.
func (e Expr) Edit(edits ...lazy.Edit) Patch { return e.editWithin(e.Place(), edits...) }

func (e Expr) editWithin(span plan.Span, edits ...lazy.Edit) Patch {
	for _, edit := range edits {
		span.Start, span.End = min(span.Start, edit.Span.Start), max(span.End, edit.Span.End)
	}
	after, err := lazy.Splice(e.Text.Source, span, edits)
	if err != nil {
		return nil
	}
	return e.Block.patch(e.Kind, span, e.Text.Of(span), after, edits...)
}

// Becomes gives the expression another text.
func (e Expr) Becomes(text string) Patch { return e.Edit(e.Put(text)) }

// Put is the edit that gives the expression another text.
func (e Expr) Put(text string) lazy.Edit { return lazy.Edit{Span: e.Place(), Text: text} }

// PutTokens is the edit that replaces some tokens by keywords or symbols.
func (e Expr) PutTokens(first, last int, keywords string) lazy.Edit {
	return lazy.Edit{Span: e.Text.Between(first, last), Text: e.Block.Word(keywords)}
}

// Before is the edit that puts text in front of a token.
func (e Expr) Before(token int, text string) lazy.Edit {
	at := e.Text.Tokens[token].Span.Start
	return lazy.Edit{Span: e.Text.Span(at, at), Text: text}
}

// After is the edit that puts text behind a token.
func (e Expr) After(token int, text string) lazy.Edit {
	at := e.Text.Tokens[token].Span.End
	return lazy.Edit{Span: e.Text.Span(at, at), Text: text}
}

// Cut is the edit that takes out some tokens, with the space on one side of them.
func (e Expr) Cut(first, last int) lazy.Edit { return cut(e.Text, first, last) }

// cut takes out whole lines where the tokens have them to themselves, and leaves comments on the lines that they are on.
func cut(text *syntax.Text, first, last int) lazy.Edit {
	span := text.Between(first, last)
	before, rest := text.Source[:span.Start], text.Source[span.End:]
	indent, trail := len(before)-len(strings.TrimRight(before, " \t")), len(rest)-len(strings.TrimLeft(rest, " \t\r"))
	starts, ends := strings.HasSuffix(before[:len(before)-indent], "\n"), strings.HasPrefix(rest[trail:], "\n")
	leads := slices.Contains([]string{",", "AND", "OR"}, text.Key(last)) || text.Key(first-1) == "(" || first == 0
	switch {
	case starts && ends:
		span.Start, span.End = span.Start-indent, span.End+trail+1
	case starts && trail < len(rest), leads && !ends:
		span.End += trail
	case starts:
		span.Start = len(strings.TrimRight(before, " \t\r\n"))
	case trail > 0 || ends || rest == "" || last+1 < len(text.Tokens) && text.Tokens[last+1].Kind == syntax.Symbol:
		span.Start -= indent
	}
	return lazy.Edit{Span: span}
}

// Flipped turns a key of a sort the other way round.
func (o Order) Flipped() Patch { return o.Sorted(o.Written(), !o.Descending) }

// Sorted gives a key of a sort another text or direction.
func (o Order) Sorted(text string, descending bool) Patch {
	last := o.Text.Last(o.Bracketed())
	var edits []lazy.Edit
	if text != o.Written() {
		edits = append(edits, o.Put(text))
	}
	switch key := o.Text.Key(last + 1); {
	case descending == o.Descending:
	case key == "DESC":
		edits = append(edits, o.PutTokens(last+1, last+1, "ASC"))
	case key == "ASC":
		edits = append(edits, o.PutTokens(last+1, last+1, "DESC"))
	default:
		edits = append(edits, o.After(last, o.Block.Word(" DESC")))
	}
	return o.Edit(edits...)
}

// OrdersOf lists the keys of a sort that stands within an expression.
func (e Expr) OrdersOf(orders []syntax.Order) (keys []Order) {
	for _, o := range orders {
		if o.Expression.Span.Known() {
			keys = append(keys, Order{e.Part(o.Expression), o.Type == "DESCENDING"})
		}
	}
	return keys
}
