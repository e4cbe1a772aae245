package pattern

// This file reads the values in a pattern: constants, and the arguments that $1 and $2 stand for.

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wherefore-kernel/wherefore/internal/frame/govalue"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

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
	// typedText is how SQL writes a date. Text is read as the type beside it anyway.
	typedText = regexp.MustCompile(`(?i)^(?:date|timestamp)\s*'`)

	errBareDate = errors.New("a date goes in quotes")
)

func (p *parser) value() *plan.Expr {
	at := p.at
	rest := p.text[at:min(at+512, len(p.text))]
	switch digits := number.FindString(rest); {
	case p.sees(`"`) || p.sees("'"):
		text := p.quoted()
		if rest[0] == '"' && column(p.columns, text) != "" {
			p.fail(at, "a value is needed here")
		}
		return plan.Text(text)
	case typedText.MatchString(rest):
		p.advance(len(p.word()))
		return plan.Text(p.quoted())
	case date.MatchString(rest):
		p.fail(at, "%w", errBareDate)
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
	return null()
}

func null() *plan.Expr { return plan.Literal(nil, types.Null) }

func (p *parser) argument() *plan.Expr {
	at := p.at
	p.at++
	digits := p.word()
	p.advance(len(digits))
	n, err := strconv.Atoi(digits)
	if err != nil || n < 1 || n > len(p.args) {
		p.fail(at, "there is no $%s: the call has %d arguments", digits, len(p.args))
		return null()
	}
	p.used[n-1] = true
	value, t, err := govalue.Of(p.args[n-1])
	if err != nil {
		p.fail(at, "$%d: %w", n, err)
		return null()
	}
	return plan.Literal(value, t)
}

// quoted reads a string in either kind of quotes, with Go's escapes. As in SQL, a quote that is written twice stands for itself.
func (p *parser) quoted() string {
	start, delimiter := p.at, p.text[p.at]
	var b strings.Builder
	for rest := p.text[start+1:]; rest != ""; {
		if len(rest) > 1 && rest[0] == delimiter && rest[1] == delimiter {
			b.WriteByte(delimiter)
			rest = rest[2:]
			continue
		}
		if p.sql && rest[0] == '\\' {
			b.WriteByte('\\')
			rest = rest[1:]
			continue
		}
		if rest[0] == delimiter {
			if p.advance(len(p.text) - len(rest) + 1 - start); !utf8.ValidString(b.String()) {
				p.fail(start, "the bytes of these escapes are not UTF-8")
			}
			return b.String()
		}
		r, multibyte, tail, err := strconv.UnquoteChar(rest, delimiter)
		if err != nil {
			p.fail(len(p.text)-len(rest), `this escape is unknown; write \\ for a backslash`)
			return ""
		}
		if rest = tail; multibyte {
			b.WriteRune(r)
		} else {
			b.WriteByte(byte(r))
		}
	}
	p.fail(start, "the quote is never closed")
	return ""
}
