// Package builders plans the builder calls of a frame: each exported function is the Build of a lazy.Call. Read
// builders.go first, for how a string argument becomes a column or an expression.
package builders

import (
	"cmp"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// call is a step with the names that its first input offers.
type call struct {
	*lazy.Step
	input plan.Node
	scope *bind.Scope
}

func start(step *lazy.Step) call {
	columns := step.Nodes[0].Columns()
	scope := &bind.Scope{Columns: columns, Args: step.Args}
	for i, shown := range plan.UniqueNames(columns) { // a second id can be called id_1, as it is in the input's result
		if shown != columns[i] {
			scope.Outer = cmp.Or(scope.Outer, &bind.Scope{})
			scope.Outer.Columns = append(scope.Outer.Columns, shown)
		}
	}
	return call{Step: step, input: step.Nodes[0], scope: scope}
}

func (c call) whole(i int) plan.Span { return plan.Span{Arg: i, End: len(c.Texts[i])} }

// origin is that of a call which is one operator, written as its arguments.
func (c call) origin(kind string) plan.Origin { return c.Origin(kind, strings.Join(c.Texts, ", ")) }

// exact resolves an argument that is, as it stands, the name of a column. So Flight Date needs no quotes.
func (c call) exact(i int) (*plan.Expr, error) {
	name := []string{c.Texts[i]}
	if !c.scope.Has(name) {
		return nil, nil
	}
	e, err := c.scope.Path(name)
	if err != nil {
		return nil, syntax.At(c.whole(i), err)
	}
	return e.At(c.whole(i)), nil
}

// path resolves an argument that must be a column or a dotted path.
func (c call) path(i int) (*plan.Expr, error) {
	if e, err := c.exact(i); e != nil || err != nil {
		return e, err
	}
	names := []string{c.Texts[i]}
	if text, err := syntax.Scan(c.Texts[i], i); err == nil {
		if parsed, ok := text.Path(); ok {
			names = parsed
		}
	}
	e, err := c.scope.Path(names)
	if err != nil {
		return nil, syntax.At(c.whole(i), err)
	}
	return e.At(c.whole(i)), nil
}

// column resolves an argument that must be a whole column, to its index in the input.
func (c call) column(i int) (int, error) {
	e, err := c.path(i)
	if err != nil {
		return 0, err
	}
	if e.Op != plan.OpColumn {
		return 0, syntax.Errorf(c.whole(i), "%s is a field, not a column; Flatten its struct first", e.Describe())
	}
	return plan.Index(c.input.Columns(), e.Column), nil
}

// expr binds an argument that is a path or any other expression.
func (c call) expr(i int) (*plan.Expr, error) { return c.exprBy(i, c.scope.Unpacked) }

func (c call) exprBy(i int, binder func(*syntax.Expr) (*plan.Expr, error)) (*plan.Expr, error) {
	if e, err := c.exact(i); len(c.Args) == 0 && (e != nil || err != nil) {
		return e, err
	}
	text, err := c.Scan(i)
	if err != nil {
		return nil, err
	}
	parsed, err := text.Expression()
	if _, isPath := text.Path(); isPath && err != nil {
		return c.path(i) // it starts with a keyword
	}
	if err != nil {
		return nil, err
	}
	return binder(parsed)
}

// items binds the arguments from first to end as a select list.
func (c call) items(first, end int) ([]plan.Item, error) {
	var items []plan.Item
	for i := first; i < end; i++ {
		more, err := c.itemsOf(i)
		if err != nil {
			return nil, err
		}
		items = append(items, more...)
	}
	return items, nil
}

func (c call) itemsOf(i int) ([]plan.Item, error) {
	if e, err := c.exact(i); err != nil {
		return nil, err
	} else if e != nil {
		return []plan.Item{c.scope.Named(e)}, nil
	}
	text, err := c.Scan(i)
	if err != nil {
		return nil, err
	}
	parsed, err := text.Items()
	if err != nil {
		return nil, err
	}
	var items []plan.Item
	for _, e := range parsed {
		more, err := c.scope.Items(text, e)
		if _, isPath := text.Path(); err != nil && !isPath && onlyWords(text) {
			_, err = c.path(i) // more likely a misspelt name with a space than a column and its alias
		}
		if err != nil {
			return nil, err
		}
		items = append(items, more...)
	}
	return items, nil
}

func onlyWords(text *syntax.Text) bool {
	return len(text.Tokens) == 2 && text.Tokens[0].Kind == syntax.Word && text.Tokens[1].Kind == syntax.Word
}

// newName checks an argument that names a new column or table. The name is taken as it stands, unless it is quoted as
// engine.Name quotes it.
func (c call) newName(i int) (string, error) {
	name := c.Texts[i]
	if text, err := syntax.Scan(name, i); err == nil && len(text.Tokens) == 1 && text.Tokens[0].Kind == syntax.QuotedName {
		name = text.Unquoted(0)
	}
	if strings.TrimSpace(name) == "" || strings.Contains(name, "\x00") || !utf8.ValidString(name) {
		return "", errors.New("a name must be UTF-8 text that is not blank and holds no NUL")
	}
	return name, nil
}
