package attribute

// This file makes a swap, in the expression and in the user's text.

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/whynot/change"
)

// swap replaces the paths at some places, in the expression and in the text.
func (use Use) swap(places []*plan.Expr, to alternative) (Swap, bool) {
	swap := Swap{From: places[0], To: to.path}
	swap.Option = change.Option{Kind: change.Swap, Weight: to.weight, Discovered: to.score > 0, Distance: to.unlikeness()}
	chosen := func(e *plan.Expr) bool {
		_, _, isPath := e.Path()
		return isPath && slices.ContainsFunc(places, func(p *plan.Expr) bool { return p.Span == e.Span })
	}
	var err error
	swap.Expr, err = use.Expr.Rewrite(func(e *plan.Expr) (*plan.Expr, error) {
		if chosen(e) {
			return to.path.At(e.Span), nil
		}
		return nil, nil
	})
	if err != nil {
		return swap, false
	}
	edited := slices.Clone(places)
	for _, echo := range use.Echoes {
		ours, theirs := paths(use.Expr), paths(echo)
		for i := 0; len(ours) == len(theirs) && i < len(ours); i++ {
			if chosen(ours[i]) {
				edited = append(edited, theirs[i])
			}
		}
	}
	for _, place := range edited {
		text, ok := use.spell(place, to.path)
		if !ok {
			return swap, false
		}
		swap.Option.Edits = append(swap.Option.Edits, lazy.Edit{Call: change.Call(use.Operator), Span: place.Span, Text: text})
	}
	return swap, true
}

// spell writes a path in the manner of the one that it replaces: with a table in front if that had one, and under that
// one's name if it named a column.
func (use Use) spell(old, path *plan.Expr) (string, bool) {
	scope := &bind.Scope{Columns: use.Scope}
	text, ok := scope.Spell(path)
	_, oldFields, _ := old.Path()
	root, fields, _ := path.Path()
	if strings.Count(change.Written(use.Operator, old.Span), ".") > len(oldFields) {
		for _, c := range use.Scope {
			names := append([]string{c.Table, c.Name}, fields...)
			if c.ID != root.Column || c.Table == "" {
				continue
			}
			if e, err := scope.Path(names); err == nil && e.Key() == path.Key() {
				text = quote.Path(names...)
			}
		}
	}
	if old.Naming && old.Name != path.Name {
		text += " AS " + quote.Path(old.Name)
	}
	return text, ok
}
