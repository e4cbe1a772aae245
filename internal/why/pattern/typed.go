package pattern

// This file reads a pattern as someone types it after a command such as %whynot, which is mostly as a condition of SQL.

import (
	"errors"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/wording/nearest"
)

// Typed reads a pattern over some columns: a tree pattern, whose braces may be left out, or a condition of SQL. The text has
// no comments. A mistake comes back as a *syntax.Error, with its place in the text.
//
// Each conjunct that tests one column against constants becomes an edge of the tree, so it means what it would there. Any other
// is kept as it is written.
func Typed(at site.Mark, text string, columns []plan.Column) (*Tree, error) {
	t := &Tree{mark: at, text: text}
	columns = plan.Visible(columns)
	if t.root, t.err = typed(text, columns); t.err == nil {
		_, t.err = (&compiler{columns: columns}).match(t.root, place{})
	}
	if m, ok := errors.AsType[*mistake](t.err); ok {
		return nil, syntax.At(plan.Span{Start: m.at, End: m.at}, m.err)
	}
	return t, syntax.At(plan.Span{}, t.err)
}

func typed(text string, columns []plan.Column) (*node, error) {
	p := &parser{text: text}
	p.skip()
	if p.keyword("where"); len(text) > maxBytes {
		return parse(text, nil)
	}
	// The words before the pattern are blanked out, so that offsets stay.
	text = strings.Repeat(" ", p.at) + strings.TrimRight(text[p.at:], " \t\r\n")
	braces := p.takes("{")
	first := p.at
	if p.name(); p.at == len(p.text) && p.at == first || p.sees("}") || p.afterPath(":") && !p.sees("::") {
		if braces {
			return parse(text, nil)
		}
		p = &parser{text: text, at: min(first, len(text))}
		root := p.start(record)
		for p.at < len(text) {
			if root.parts = append(root.parts, p.edge(p.takes(".."))); !p.takes(",") && p.at < len(text) {
				p.expected("a comma")
			}
		}
		return root, p.err
	}
	if braces && strings.HasSuffix(text, "}") {
		text = strings.Repeat(" ", first) + text[first:len(text)-1]
	}
	return conditions(text, columns)
}

// afterPath passes over the rest of a path, and reports whether a symbol comes next.
func (p *parser) afterPath(symbol string) bool {
	for p.takes("..") || p.takes(".") {
		p.name()
	}
	return p.sees(symbol)
}

// conditions reads conjuncts, which have AND or commas between them.
func conditions(text string, columns []plan.Column) (*node, error) {
	scanned, err := syntax.Scan(text, 0)
	if err != nil {
		return nil, err
	}
	top := func(key string) func(syntax.Token) bool {
		return func(t syntax.Token) bool { return t.Inside < 0 && t.Key == key }
	}
	root, first, between := &node{form: record}, 0, false
	for i := 0; i <= len(scanned.Tokens); i++ {
		if i < len(scanned.Tokens) {
			token := scanned.Tokens[i]
			if top("BETWEEN")(token) || between && top("AND")(token) {
				between = !between
				continue
			}
			if !top(",")(token) && !top("AND")(token) || top("AND")(token) && scanned.Key(i+1) == "" && i+1 == len(scanned.Tokens) {
				continue
			}
			if top("AND")(token) && slices.ContainsFunc(scanned.Tokens, top("OR")) { // AND binds more tightly
				continue
			}
		}
		if first == i && i < len(scanned.Tokens) {
			return nil, mistakef(scanned.Tokens[i].Span.Start, "a condition is needed before this")
		} else if first < i {
			span := scanned.Between(first, i-1)
			part, err := conjunct(text[:span.End], span.Start, columns)
			if err != nil {
				return nil, err
			}
			if root.parts = append(root.parts, part); len(root.parts) > maxNodes {
				return nil, mistakef(span.Start, "the pattern has more than %d parts", maxNodes)
			}
		}
		first = i + 1
	}
	return root, nil
}

// conjunct reads the condition that starts at an offset and ends the text.
func conjunct(text string, at int, columns []plan.Column) (*node, error) {
	p := &parser{text: text, at: at, sql: true}
	n := p.test(columns)
	if p.err == nil && p.at == len(text) {
		return n, nil
	}
	if errors.Is(p.err, errBareDate) { // SQL would take it for a subtraction
		return nil, p.err
	}
	scanned, err := syntax.Scan(strings.Repeat(" ", at)+text[at:], 0)
	if err != nil {
		return nil, err
	}
	if only := scanned.Tokens[0]; len(scanned.Tokens) == 1 && len(columns) > 0 && column(columns, scanned.Unquoted(0)) == "" && only.Key != "TRUE" {
		return nil, mistakef(at, "say which column has this value, as in column = value%s", nearest.Hint(scanned.Unquoted(0), namesOf(columns)))
	}
	n = &node{form: written, at: at, name: strings.Join(strings.Fields(text[at:]), " ")}
	if n.condition, err = scanned.Expression(); err == nil {
		_, err = n.bound(columns)
	}
	return n, syntax.Mended(scanned.Source, err, func() []string { return namesOf(columns) })
}

func namesOf(columns []plan.Column) []string {
	return lists.Map(columns, func(c plan.Column) string { return c.Name })
}

// bound gives the condition of a written node.
func (n *node) bound(columns []plan.Column) (*plan.Expr, error) {
	e, err := (&bind.Scope{Columns: columns}).Expr(n.condition)
	if err != nil {
		return nil, err
	}
	switch {
	case e.Has(plan.IsAggregate):
		return nil, mistakef(n.at, "a pattern tests one row of the result, so it cannot aggregate%s", nearest.Hint(n.name, namesOf(columns)))
	case e.Has(plan.IsRandom):
		return nil, mistakef(n.at, "a pattern is tested many times, so it cannot have random values")
	case !e.Type.Equal(plan.Bool(true).Type):
		return nil, mistakef(n.at, "this is %s, where a condition is needed; compare it with a value", e.Type.Brief())
	}
	return e, nil
}

// column gives a column's own spelling of a name, or "".
func column(columns []plan.Column, name string) string {
	if i := slices.IndexFunc(columns, func(c plan.Column) bool { return strings.EqualFold(c.Name, name) }); i >= 0 {
		return columns[i].Name
	}
	return ""
}

// isAlias reports whether the start of a path can only be the query's name for a table, which its result has lost.
func isAlias(columns []plan.Column, name string) bool {
	nested := slices.DeleteFunc(slices.Clone(columns), func(c plan.Column) bool { return !c.Type.Nested() })
	_, near := nearest.Name(name, namesOf(nested))
	return !near && column(columns, name) == ""
}

// test reads a path and a test of it against constants. The parser fails at anything else.
func (p *parser) test(columns []plan.Column) *node {
	root := p.start(edge)
	// A name such as Order Date or sum(total) is taken without its quotes.
	for _, c := range columns {
		rest := p.text[p.at:]
		if n := len(c.Name); !plainWord(c.Name) && n > len(root.name) && n < len(rest) && strings.EqualFold(rest[:n], c.Name) && strings.Contains(" \t\r\n=<>!", rest[n:n+1]) {
			root.name = c.Name
		}
	}
	if p.advance(len(root.name)); root.name == "" && !p.sees("'") {
		root.name = p.name()
	}
	if isAlias(columns, root.name) && p.takes(".") {
		root.at = p.at
		if root.name = p.name(); column(columns, root.name+"_1") != "" { // two tables have such a column
			p.expected("a name")
		}
	}
	if root.name == "" || column(columns, root.name) == "" && strings.Contains("0123456789", root.name[:1]) {
		p.expected("a name")
	}
	last := root
	for p.takes(".") {
		defer p.descend()()
		field := p.start(edge)
		field.name = p.name()
		last.parts, last = []*node{{form: record, at: field.at, parts: []*node{field}}}, field
	}
	p.columns = columns
	n, is := p.start(tested), p.keyword("is")
	not := p.keyword("not")
	switch {
	case is && p.keyword("null"):
		n.op, n.values = plan.OpEq, []*plan.Expr{null()}
	case is:
		p.expected("null")
	case p.keyword("in"):
		p.members(n)
	case p.keyword("like"):
		n.op, n.values = plan.OpLike, []*plan.Expr{p.value()}
	case p.keyword("between"):
		p.between(n)
	case !not && slices.ContainsFunc(comparisons, func(c comparison) bool { return p.sees(c.symbol) }):
		p.comparison(n)
	default:
		p.expected("a comparison")
	}
	if last.parts = []*node{n}; not {
		last.parts[0] = &node{form: negated, at: n.at, parts: []*node{n}}
	}
	return root
}
