package pattern

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wherefore-kernel/wherefore/internal/govalue"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/types"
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
//	member   = pattern | "*"
//	bound    = [compare] value
//	value    = string | number | "true" | "false" | "null" | "$" digits
func Parse(at site.Mark, text string, args []any) *Tree {
	t := &Tree{mark: at, text: text}
	t.root, t.err = parse(text, args)
	return t
}

func parse(text string, args []any) (*node, error) {
	if len(text) > MaxBytes {
		return nil, fmt.Errorf("the pattern has %d bytes; the limit is %d", len(text), MaxBytes)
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
	if p.nodes++; p.nodes > MaxNodes {
		p.fail(p.at, "the pattern has more than %d parts", MaxNodes)
	}
	return &node{form: f, at: p.at}
}

// descend counts a level of nesting, and returns the function that leaves it.
func (p *parser) descend() func() {
	if p.depth++; p.depth > MaxDepth {
		p.fail(p.at, "the pattern is nested more than %d levels deep", MaxDepth)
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

func (p *parser) edge(descendant bool) *node {
	n := p.start(edge)
	n.descendant = descendant
	if n.name = p.word(); n.name != "" {
		p.advance(len(n.name))
	} else if p.sees(`"`) || p.sees("'") {
		n.name = p.quoted()
	} else {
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

var comparisons = []struct {
	symbol string
	op     plan.Op
}{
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

// members parses the values after in. An argument that is a slice stands for its members.
func (p *parser) members(n *node) {
	n.op = plan.OpIn
	add := func() {
		v := p.value()
		if members, ok := v.Value.([]any); ok {
			for _, member := range members {
				n.values = append(n.values, plan.Literal(member, v.Type.Elem))
			}
		} else {
			n.values = append(n.values, v)
		}
	}
	switch {
	case p.sees("$"):
		add()
	case p.takes("("):
		p.sequence(")", add)
	default:
		p.expected("(")
	}
}

// expand turns an argument that is a slice or a struct into the pattern that matches it.
func (p *parser) expand(n *node) *node {
	v := n.values[0]
	if n.op != plan.OpEq || v.Value == nil || v.Type.Kind != types.KindList && v.Type.Kind != types.KindStruct {
		return n
	}
	defer p.descend()()
	part := func(value any, t *types.Type) *node {
		leaf := p.start(tested)
		leaf.at, leaf.op, leaf.values = n.at, plan.OpEq, []*plan.Expr{plan.Literal(value, t)}
		return p.expand(leaf)
	}
	expanded := &node{form: record, at: n.at}
	if members, ok := v.Value.([]any); ok {
		expanded.form = list
		for i := 0; i < len(members) && p.err == nil; i++ {
			expanded.parts = append(expanded.parts, part(members[i], v.Type.Elem))
		}
	}
	for _, f := range v.Type.Fields {
		value := v.Value.(map[string]any)[f.Name]
		expanded.parts = append(expanded.parts, &node{form: edge, at: n.at, name: f.Name, parts: []*node{part(value, f.Type)}})
	}
	return expanded
}

var (
	number = regexp.MustCompile(`^[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?`)
	date   = regexp.MustCompile(`^\d{4}-\d\d?-\d`)
)

func (p *parser) value() *plan.Expr {
	at := p.at
	rest := p.text[at:min(at+512, len(p.text))]
	switch digits := number.FindString(rest); {
	case p.sees(`"`) || p.sees("'"):
		return plan.Text(p.quoted())
	case date.MatchString(rest):
		p.fail(at, "a date goes in quotes")
	case digits != "":
		p.advance(len(digits))
		literal, err := plan.ParseLiteral(digits, types.Float)
		if err == nil {
			return literal
		}
		p.fail(at, "the number is out of range")
	case p.keyword("true"):
		return plan.Bool(true)
	case p.keyword("false"):
		return plan.Bool(false)
	case p.keyword("null"):
	case p.sees("$"):
		return p.argument()
	case p.word() != "":
		p.fail(at, "a value is needed here; text goes in quotes, as in %q", p.word())
	default:
		p.expected("a value")
	}
	return plan.Literal(nil, types.Null)
}

func (p *parser) argument() *plan.Expr {
	at := p.at
	p.at++
	digits := p.word()
	p.advance(len(digits))
	n, err := strconv.Atoi(digits)
	if err != nil || n < 1 || n > len(p.args) {
		p.fail(at, "there is no $%s: the call has %d arguments", digits, len(p.args))
		return plan.Literal(nil, types.Null)
	}
	p.used[n-1] = true
	value, t, err := govalue.Of(p.args[n-1])
	if err != nil {
		p.fail(at, "$%d: %w", n, err)
		return plan.Literal(nil, types.Null)
	}
	return plan.Literal(value, t)
}

// quoted reads a string in either kind of quotes, with Go's escapes.
func (p *parser) quoted() string {
	start, delimiter := p.at, p.text[p.at]
	var b strings.Builder
	for rest := p.text[start+1:]; rest != ""; {
		if rest[0] == delimiter {
			p.advance(len(p.text) - len(rest) + 1 - start)
			return b.String()
		}
		r, _, tail, err := strconv.UnquoteChar(rest, delimiter)
		if err != nil {
			p.fail(len(p.text)-len(rest), `this escape is unknown; write \\ for a backslash`)
			return ""
		}
		b.WriteRune(r)
		rest = tail
	}
	p.fail(start, "the quote is never closed")
	return ""
}
