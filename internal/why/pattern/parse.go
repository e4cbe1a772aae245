package pattern

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
)

// Parse reads a pattern. The grammar, whose keywords match in any letter case:
//
//	record   = "{" [edge {"," edge}] "}"
//	edge     = [".."] name {("." | "..") name} ":" pattern
//	pattern  = all {"or" all}
//	all      = term {"and" term}
//	term     = "?" | record | "[" [member {"," member}] "]" | "(" pattern ")" | "not" term
//	         | "count" "(" pattern ")" bound | "length" bound
//	         | [compare] value | "contains" value | "like" value | "in" "(" value {"," value} ")"
//	         | "is" term | "between" value "and" value
//	member   = pattern | "*"
//	bound    = [compare] value
//	value    = ["date" | "timestamp"] string | number | "true" | "false" | "null" | "$" digits
func Parse(at site.Mark, text string, args []any) *Tree {
	t := &Tree{mark: at, text: text}
	t.root, t.err = parse(text, args)
	return t
}

func parse(text string, args []any) (*node, error) {
	if len(text) > maxBytes {
		return nil, fmt.Errorf("the pattern has %d bytes; the limit is %d", len(text), maxBytes)
	}
	if !utf8.ValidString(text) {
		return nil, fmt.Errorf("the pattern is not UTF-8")
	}
	p := &parser{text: text, args: args, used: make([]bool, len(args))}
	if p.skip(); !p.sees("{") {
		return nil, mistakef(p.at, "a pattern starts with {, as in {name: \"Jay\"}")
	}
	root := p.term()
	if p.err == nil && p.at < len(text) {
		p.expected("the end of the pattern")
	}
	for i, used := range p.used {
		if !used && p.err == nil {
			return nil, fmt.Errorf("argument %d is never used; write $%d where it belongs", i+1, i+1)
		}
	}
	return root, p.err
}

// parser keeps its first error, and from then on sees only the end of the text.
type parser struct {
	text         string
	at           int
	args         []any
	used         []bool
	depth, nodes int
	err          error

	sql     bool          // a backslash in quotes is no escape
	columns []plan.Column // in SQL, the names that are no text though they stand in double quotes
}

func (p *parser) fail(at int, format string, args ...any) {
	if p.err == nil {
		p.err = mistakef(at, format, args...)
	}
	p.at = len(p.text)
}

func (p *parser) expected(what string) {
	if p.at == len(p.text) {
		p.fail(p.at, "the pattern ends where %s is needed", what)
	}
	p.fail(p.at, "%s is needed here", what)
}

func (p *parser) skip() {
	p.at = len(p.text) - len(strings.TrimLeftFunc(p.text[p.at:], unicode.IsSpace))
}

func (p *parser) advance(n int) {
	p.at += n
	p.skip()
}

func (p *parser) sees(symbol string) bool { return strings.HasPrefix(p.text[p.at:], symbol) }

func (p *parser) takes(symbol string) bool {
	seen := p.sees(symbol)
	if seen {
		p.advance(len(symbol))
	}
	return seen
}

func inWord(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

func plainWord(name string) bool { return name != "" && strings.TrimFunc(name, inWord) == "" }

func (p *parser) word() string {
	rest := p.text[p.at:]
	return rest[:len(rest)-len(strings.TrimLeftFunc(rest, inWord))]
}

func (p *parser) keyword(word string) bool {
	seen := strings.EqualFold(p.word(), word)
	if seen {
		p.advance(len(p.word()))
	}
	return seen
}

func (p *parser) start(f form) *node {
	if p.nodes++; p.nodes > maxNodes {
		p.fail(p.at, "the pattern has more than %d parts", maxNodes)
	}
	return &node{form: f, at: p.at}
}

// descend counts a level of nesting, and returns the function that leaves it.
func (p *parser) descend() func() {
	if p.depth++; p.depth > maxDepth {
		p.fail(p.at, "the pattern is nested more than %d levels deep", maxDepth)
	}
	return func() { p.depth-- }
}

// sequence parses items with commas between them, up to a closing symbol.
func (p *parser) sequence(closer string, item func()) {
	for p.err == nil && !p.takes(closer) {
		if item(); !p.takes(",") && !p.sees(closer) {
			p.expected("a comma or " + closer)
		}
	}
}

func (p *parser) pattern() *node {
	return p.joined(oneOf, "or", func() *node { return p.joined(allOf, "and", p.term) })
}

func (p *parser) joined(f form, word string, part func() *node) *node {
	n := &node{form: f, at: p.at, parts: []*node{part()}}
	for p.keyword(word) {
		n.parts = append(n.parts, part())
	}
	if len(n.parts) == 1 {
		return n.parts[0]
	}
	return n
}

func (p *parser) term() *node {
	defer p.descend()()
	n := p.start(tested)
	switch {
	case p.err != nil:
	case p.takes("?"):
		n.form = anything
	case p.takes("{"):
		n.form = record
		p.sequence("}", func() { n.parts = append(n.parts, p.edge(p.takes(".."))) })
	case p.takes("["):
		n.form = list
		p.sequence("]", func() {
			if p.takes("*") {
				n.open = true
			} else {
				n.parts = append(n.parts, p.pattern())
			}
		})
	case p.takes("("):
		return p.closed()
	case p.keyword("is"):
		return p.term()
	case p.keyword("between"):
		p.between(n)
	case p.keyword("not"):
		n.form, n.parts = negated, []*node{p.term()}
	case p.keyword("count"):
		if !p.takes("(") {
			p.expected("(")
		}
		n.form, n.parts = counted, []*node{p.closed()}
		p.comparison(n)
	case p.keyword("length"):
		n.form = measured
		p.comparison(n)
	case p.keyword("contains"):
		n.op, n.values = "contains", []*plan.Expr{p.value()}
	case p.keyword("like"):
		n.op, n.values = plan.OpLike, []*plan.Expr{p.value()}
	case p.keyword("in"):
		p.members(n)
	default:
		p.comparison(n)
		return p.expand(n)
	}
	return n
}

func (p *parser) closed() *node {
	n := p.pattern()
	if !p.takes(")") {
		p.expected(")")
	}
	return n
}

// name reads a word or a name in quotes, if one comes next.
func (p *parser) name() string {
	if p.sees(`"`) || p.sees("'") {
		return p.quoted()
	}
	word := p.word()
	p.advance(len(word))
	return word
}

// between reads the two bounds of a range.
func (p *parser) between(n *node) {
	low, high := p.start(tested), p.start(tested)
	if low.op, low.values = plan.OpGe, []*plan.Expr{p.value()}; !p.keyword("and") {
		p.expected("and")
	}
	high.at, high.op, high.values = p.at, plan.OpLe, []*plan.Expr{p.value()}
	n.form, n.parts = allOf, []*node{low, high}
}

func (p *parser) edge(descendant bool) *node {
	n := p.start(edge)
	n.descendant = descendant
	if n.name = p.name(); p.at == n.at {
		p.expected("an attribute's name")
	}
	if p.takes(":") {
		n.parts = []*node{p.pattern()}
		return n
	}
	below := &node{form: record, at: p.at}
	n.parts = []*node{below}
	if deep := p.takes(".."); deep || p.takes(".") {
		defer p.descend()()
		below.parts = []*node{p.edge(deep)}
	} else if p.word() != "" {
		p.fail(p.at, "a colon is needed here; a name with spaces goes in double quotes")
	} else {
		p.expected("a colon")
	}
	return n
}

type comparison struct {
	symbol string
	op     plan.Op
}

var comparisons = []comparison{
	{"<=", plan.OpLe}, {">=", plan.OpGe}, {"<>", plan.OpNe}, {"!=", plan.OpNe}, {"==", plan.OpEq},
	{"<", plan.OpLt}, {">", plan.OpGt}, {"=", plan.OpEq},
}

func (p *parser) comparison(n *node) {
	n.op = plan.OpEq
	for _, c := range comparisons {
		if p.takes(c.symbol) {
			n.op = c.op
			break
		}
	}
	n.values = []*plan.Expr{p.value()}
}
