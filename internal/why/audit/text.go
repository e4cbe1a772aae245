package audit

// This file makes fixes, which are edits of the user's text.

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

// placed reports whether expressions stand in the text of an operator's call.
func placed(operator plan.Origin, exprs ...*plan.Expr) bool {
	frame := change.Call(operator)
	return frame != nil && !slices.ContainsFunc(exprs, func(e *plan.Expr) bool {
		span, texts := e.Uncast().Span, frame.Call().Texts
		return !span.Known() || span.Arg >= len(texts) || span.End > len(texts[span.Arg])
	})
}

func inSQL(operator plan.Origin) bool {
	frame := change.Call(operator)
	return frame != nil && frame.Call().Name == "SQL"
}

// tokens returns the text that a span lies in.
func tokens(operator plan.Origin, span plan.Span) *syntax.Text {
	return compose.Must(syntax.Scan(change.Call(operator).Call().Texts[span.Arg], span.Arg))
}

// textOf returns the text of a span with the arguments written out, so that it can stand in another call.
func textOf(operator plan.Origin, span plan.Span) string { return spliced(operator, span, nil) }

// spliced is textOf after some edits.
func spliced(operator plan.Origin, span plan.Span, edits []lazy.Edit) string {
	own := change.Call(operator).Call()
	own.Texts = []string{compose.Must(lazy.Splice(own.Texts[span.Arg], span, edits))}
	return own.Inlined().Texts[0]
}

// code returns the text of an expression that is placed.
func code(operator plan.Origin, e *plan.Expr) string { return textOf(operator, e.Uncast().Span) }

// spell writes a column, or a path into one, as an operator over some inputs must name it. It prefers the form with the alias, which
// more joins do not make ambiguous.
func spell(path *plan.Expr, inputs ...plan.Node) (string, bool) {
	scope := scopeOf(inputs)
	column, fields, isPath := path.Uncast().Path()
	if i := plan.Index(scope.Columns, column.Column); isPath && i >= 0 && scope.Columns[i].Table != "" {
		names := append([]string{scope.Columns[i].Table, scope.Columns[i].Name}, fields...)
		if e, err := scope.Path(names); err == nil && e.Key() == path.Uncast().Key() {
			return quote.Path(names...), true
		}
	}
	if !isPath {
		return "", false
	}
	return scope.Spell(path.Uncast())
}

func scopeOf(inputs []plan.Node) *bind.Scope {
	var scope bind.Scope
	for _, input := range inputs {
		scope.Columns = append(scope.Columns, input.Columns()...)
	}
	return &scope
}

// edited returns the option that makes some edits to the text of one call. Its choice is the stretch that they cover.
func (c *check) edited(operator plan.Origin, edits ...lazy.Edit) *change.Option {
	span := edits[0].Span
	for _, e := range edits {
		span.Start, span.End = min(span.Start, e.Span.Start), max(span.End, e.Span.End)
	}
	return c.within(operator, span, edits...)
}

// within is edited with the stretch given.
func (c *check) within(operator plan.Origin, span plan.Span, edits ...lazy.Edit) *change.Option {
	if inSQL(operator) && writesLower(tokens(operator, span)) {
		for i := range edits {
			edits[i].Text = lowered(edits[i].Text)
		}
	}
	return c.choices.At(operator, c.kind.name, span).Offer(change.Option{Edits: edits})
}

// writesLower reports whether a statement's first SELECT or FROM is in lower case.
func writesLower(text *syntax.Text) bool {
	i := slices.IndexFunc(text.Tokens, func(t syntax.Token) bool { return t.Key == "SELECT" || t.Key == "FROM" })
	return i >= 0 && text.Source[text.Tokens[i].Span.Start] >= 'a'
}

// fixWords are the keywords that fixes write.
var fixWords = strings.Fields("SELECT DISTINCT REPLACE FROM WHERE GROUP BY QUALIFY OVER PARTITION ORDER DESC JOIN ON AS AND OR NOT IN IS NULL EXISTS")

// lowered puts the keywords of a fix in lower case.
func lowered(code string) string {
	text, err := syntax.Scan(code, 0)
	if err != nil {
		return code
	}
	lower := []byte(code)
	for _, t := range text.Tokens {
		if slices.Contains(fixWords, t.Key) {
			copy(lower[t.Span.Start:], strings.ToLower(t.Key))
		}
	}
	return string(lower)
}

// replaced returns the option that puts another text in a span's place.
func (c *check) replaced(operator plan.Origin, span plan.Span, text string) *change.Option {
	return c.edited(operator, lazy.Edit{Span: span, Text: text})
}

// fix adds a fix that is made of some options. It adds none if one is missing.
func (f *Finding) fix(options ...*change.Option) {
	if len(options) == 0 || slices.Contains(options, nil) {
		return
	}
	setting, agree := change.Setting(options).With(nil)
	if agree && !slices.ContainsFunc(f.Fixes, func(s change.Setting) bool { return s.Key() == setting.Key() }) {
		f.Fixes = append(f.Fixes, setting)
	}
}

// conjunct writes a condition so that it can stand beside an AND.
func conjunct(text string) string {
	scanned, err := syntax.Scan(text, 0)
	if err == nil && !slices.ContainsFunc(scanned.Tokens, func(t syntax.Token) bool { return t.Key == "OR" && t.Inside < 0 }) {
		return text
	}
	return "(" + text + ")"
}

// extended returns the edits that add conditions to the one in a span.
func extended(operator plan.Origin, span plan.Span, conditions ...string) []lazy.Edit {
	more := ""
	for _, condition := range conditions {
		more += " AND " + conjunct(condition)
	}
	start, end := span, span
	start.End, end.Start = span.Start, span.End
	if own := change.Written(operator, span); conjunct(own) != own {
		return []lazy.Edit{{Span: start, Text: "("}, {Span: end, Text: ")" + more}}
	}
	return []lazy.Edit{{Span: end, Text: more}}
}

// removed returns the edits that take conjuncts out of their clauses, each with an AND beside it. A WHERE goes with its last conjunct.
// Where some condition must stay, the last one becomes true.
func removed(text *syntax.Text, conjuncts ...plan.Span) (edits []lazy.Edit) {
	gone := map[int]bool{}
	beside := func(i, step int) int {
		for i += step; gone[i]; i += step {
		}
		return i
	}
	for _, span := range conjuncts {
		first, last := text.First(span), text.Last(span)
		for text.Key(beside(first, -1)) == "(" && text.Tokens[beside(first, -1)].Pair == beside(last, 1) {
			first, last = beside(first, -1), beside(last, 1)
		}
		switch before, after := beside(first, -1), beside(last, 1); {
		case text.Key(before) == "AND":
			first = before
		case text.Key(after) == "AND":
			last = after
		case text.Key(before) == "WHERE":
			first = before
		default:
			edits = append(edits, lazy.Edit{Span: span, Text: "true"})
			continue
		}
		for i := first; i <= last; i++ {
			gone[i] = true
		}
	}
	for first := 0; first < len(text.Tokens); first++ {
		if gone[first] {
			last := beside(first, 1) - 1
			edits, first = append(edits, erased(text, first, last)), last
		}
	}
	return edits
}

// erased returns the edit that takes out some tokens, with the blank space on one side of them. Comments beside them stay.
func erased(text *syntax.Text, first, last int) lazy.Edit {
	const blank = " \t\r\n"
	span := text.Between(first, last)
	start := len(strings.TrimRight(text.Source[:span.Start], blank))
	if first > 0 && start == text.Tokens[first-1].Span.End {
		span.Start = start
	} else {
		span.End = len(text.Source) - len(strings.TrimLeft(text.Source[span.End:], blank))
	}
	return lazy.Edit{Span: span}
}

// dropped returns the option that takes conjuncts out of the text of one call.
func (c *check) dropped(operator plan.Origin, conjuncts ...plan.Span) *change.Option {
	edits := removed(tokens(operator, conjuncts[0]), conjuncts...)
	if own := change.Call(operator).Call(); own.Name == "Where" {
		if rest, _ := lazy.Splice(own.Texts[0], plan.Span{End: len(own.Texts[0])}, edits); strings.TrimSpace(rest) == "true" {
			edits = []lazy.Edit{{Around: func(f *lazy.Frame) *lazy.Frame { return f.Call().Inputs[0] }}}
		}
	}
	return c.choices.At(operator, c.kind.name, conjuncts...).Offer(change.Option{Edits: edits, After: "true", Widens: true})
}

// recalled returns the options that give an aggregate another argument, and put some text around it, wherever the query has it: in the
// select list, in HAVING and in ORDER BY. Only parts of it change, so that a column which is named after it keeps its name.
func (c *check) recalled(node plan.Node, e *plan.Expr, name, argument, after string) (options []*change.Option) {
	operator := node.Origin()
	if !placed(operator, e) {
		return []*change.Option{nil}
	}
	twins := slices.DeleteFunc(slices.Clone(node.Exprs()), func(other *plan.Expr) bool { return other.Key() != e.Key() })
	for above := node; above != nil; above = c.parents[above] {
		for _, key := range above.Exprs() {
			if plan.Is[*plan.Sort](above) && above.Origin().Call == operator.Call && placed(operator, key) && strings.EqualFold(code(operator, key), code(operator, e)) {
				twins = append(twins, key)
			}
		}
	}
	for _, twin := range twins {
		text := tokens(operator, twin.Span)
		open := text.First(twin.Span) + 1
		if !placed(operator, twin) || text.Key(open) != "(" {
			return []*change.Option{nil}
		}
		inside := text.Span(text.Tokens[open].Span.End, text.Tokens[text.Tokens[open].Pair].Span.Start)
		edits := []lazy.Edit{{Span: inside, Text: argument}}
		if name != "" {
			edits = append(edits, lazy.Edit{Span: text.Tokens[open-1].Span, Text: name}, lazy.Edit{Span: text.Span(inside.End, inside.End+1), Text: ")" + after})
		}
		options = append(options, c.within(operator, twin.Span, edits...))
	}
	return options
}

// retyped returns the option that gives a join another type, such as "Left", or "" for an inner one. It is nil for a comma.
func (c *check) retyped(n *plan.Join, word string) *change.Option {
	operator := n.Origin()
	switch {
	case n.Keyword.Known():
		return c.replaced(operator, n.Keyword, strings.TrimSpace(strings.ToUpper(word)+" JOIN"))
	case operator.Known() && !inSQL(operator):
		return c.renamed(operator, word+"Join")
	default:
		return nil
	}
}

// renamed returns the option that calls another builder.
func (c *check) renamed(operator plan.Origin, builder string) *change.Option {
	return c.choices.At(operator, c.kind.name).Offer(change.Option{Edits: []lazy.Edit{{Name: builder}}})
}
