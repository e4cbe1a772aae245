// Package pattern is the language of why-not questions: tree patterns over nested rows.
//
// Read pattern.go for the tree, parse.go for its grammar, and compile.go for what it means, which is a condition on a
// plan's columns.
package pattern

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Limits on one pattern.
const (
	maxBytes = 64 << 10
	maxDepth = 32
	maxNodes = 1000
	// maxRivals is the most different sub-patterns in one list, unless all are plain values. Each subset of them is
	// checked, to make sure that they match distinct members.
	maxRivals = 6
)

type form uint8

const (
	anything form = iota // ?
	record               // {edge, ...}, whose parts are edges
	edge                 // name: part, or ..name: part
	list                 // [part, ..., *]
	counted              // count(part) op value
	measured             // length op value
	tested               // op value, where op is a comparison, contains, like or in
	allOf                // part and part
	oneOf                // part or part
	negated              // not part
	written              // a condition of SQL on the row, which stands among the edges of the root
)

type node struct {
	form       form
	at         int // the byte offset in the pattern's text
	name       string
	descendant bool // an edge that reaches any depth
	open       bool // a list with *
	op         plan.Op
	values     []*plan.Expr // constants
	parts      []*node
	condition  *syntax.Expr // of a written node, whose name is its text
}

type mark = site.Mark

// Tree is a parsed pattern, or the reason that it did not parse.
type Tree struct {
	mark
	text string
	root *node
	err  error
}

// Err returns the pattern's syntax error, if it has one.
func (t *Tree) Err() error {
	switch {
	case t == nil || t.root == nil && t.err == nil:
		return errors.New("the pattern is nil; make one with whynot.Pattern")
	case t.err != nil:
		return t.explain(t.err)
	default:
		return nil
	}
}

// Text writes the pattern on one line, with its arguments in their places.
func (t *Tree) Text() string {
	if t.Err() != nil {
		return ""
	}
	return t.root.String()
}

// mistake is an error at a byte offset of the pattern.
type mistake struct {
	at  int
	err error
}

func (m *mistake) Error() string { return m.err.Error() }
func (m *mistake) Unwrap() error { return m.err }

func mistakef(at int, format string, args ...any) error {
	return &mistake{at: at, err: fmt.Errorf(format, args...)}
}

// explain says where the pattern was written, and shows the line at fault with a caret.
func (t *Tree) explain(err error) error {
	prefix := "Pattern: "
	if position := site.Of(t).String(); position != "" {
		prefix = position + ": " + prefix
	}
	m, ok := errors.AsType[*mistake](err)
	if !ok {
		return fmt.Errorf("%s%w", prefix, err)
	}
	const context = 50
	before := []rune(t.text[strings.LastIndex(t.text[:m.at], "\n")+1 : m.at])
	after, _, _ := strings.Cut(t.text[m.at:], "\n")
	shown := strings.ReplaceAll(string(before[max(0, len(before)-context):]), "\t", " ")
	return fmt.Errorf("%s%w\n    %s%.*s\n    %s^", prefix, m.err, shown, context, after, strings.Repeat(" ", utf8.RuneCountInString(shown)))
}

func (n *node) label() string {
	if n.descendant {
		return ".." + n.spelt()
	}
	return n.spelt()
}

// spelt gives an edge's name, in quotes if it needs them.
func (n *node) spelt() string {
	if quote.Path(n.name) != n.name && !plainWord(n.name) {
		return strconv.Quote(n.name)
	}
	return n.name
}

// String writes the node in the pattern language. Equal nodes give equal text.
func (n *node) String() string {
	parts := make([]string, len(n.parts))
	for i, part := range n.parts {
		if parts[i] = part.String(); part.form == oneOf && n.form == allOf || (part.form == oneOf || part.form == allOf) && n.form == negated {
			parts[i] = "(" + parts[i] + ")"
		}
	}
	values := lists.Map(n.values, func(v *plan.Expr) string { return Spell(v.Value, v.Type) })
	if n.open {
		parts = append(parts, "*")
	}
	switch n.form {
	case record:
		return "{" + strings.Join(parts, ", ") + "}"
	case edge:
		return n.label() + ": " + parts[0]
	case list:
		return "[" + strings.Join(parts, ", ") + "]"
	case counted:
		return fmt.Sprintf("count(%s) %s %s", parts[0], n.op, values[0])
	case measured:
		return fmt.Sprintf("length %s %s", n.op, values[0])
	case allOf:
		return strings.Join(parts, " and ")
	case oneOf:
		return strings.Join(parts, " or ")
	case negated:
		return "not " + parts[0]
	case anything:
		return "?"
	case written:
		return n.name
	}
	switch n.op {
	case plan.OpEq:
		return values[0]
	case plan.OpIn:
		return "in (" + strings.Join(values, ", ") + ")"
	default:
		return string(n.op) + " " + values[0]
	}
}

// Spell writes a value as a pattern would.
func Spell(value any, t *types.Type) string {
	switch {
	case value == nil:
		return "null"
	case t.Kind == types.KindText || t.Temporal() || t.Spelt():
		return strconv.Quote(types.Format(value, t))
	default:
		return types.Format(value, t)
	}
}
