package attribute

// This file makes the swaps of one expression, both in the plan and in the user's text.

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

// Use is one expression of an operator, in which attributes may be swapped.
type Use struct {
	Operator plan.Origin
	Expr     *plan.Expr
	Echoes   []*plan.Expr
	Role     Role
	// From are the columns that an alternative may be read from, and Scope all those that the text can name.
	From, Scope []plan.Column
	// Partner is the other side of a join key. An alternative with a name like its own is more likely.
	Partner *plan.Expr
	// Effort scales the number of guesses. With 0 there are none.
	Effort float64
}

// Swap is a use with one attribute replaced by another.
type Swap struct {
	Expr     *plan.Expr
	From, To *plan.Expr // the two paths
	Option   change.Option
}

// Swaps lists the swaps of a use that are well typed and that fit accepts, the given ones first. Each place where an
// attribute is written is swapped alone, and all its places together.
func (f *Finder) Swaps(use Use, fit func(*Swap) bool) []Swap {
	if !f.Active() {
		return nil
	}
	var swaps []Swap
	written := paths(use.Expr)
	for i, path := range written {
		same := func(other *plan.Expr) bool { return other.Key() == path.Key() }
		if slices.IndexFunc(written, same) < i {
			continue
		}
		places := slices.DeleteFunc(slices.Clone(written), func(other *plan.Expr) bool { return !same(other) })
		sets := [][]*plan.Expr{places}
		for j := 0; len(places) > 1 && len(places) <= 4 && j < len(places); j++ {
			sets = append(sets, places[j:j+1])
		}
		guesses, placed := 0, false
		for _, alternative := range f.alternatives(use, path) {
			if alternative.weight > 1 && (float64(guesses) >= use.Effort*float64(f.guesses(use.Role)) || placed && f.OnlyNamesakes) {
				f.Unguessed = true
				break
			}
			before := len(swaps)
			for _, set := range sets {
				if swap, ok := use.swap(set, alternative); ok && fit(&swap) {
					swaps = append(swaps, swap)
				}
			}
			if len(swaps) > before {
				guesses, placed = guesses+1, placed || alternative.weight == 1 && alternative.score > 0
			}
		}
	}
	slices.SortStableFunc(swaps, func(a, b Swap) int { return a.Option.Weight - b.Option.Weight })
	return swaps
}

// paths lists the longest paths that the user wrote in an expression, once for each place.
func paths(e *plan.Expr) []*plan.Expr {
	var found []*plan.Expr
	var search func(*plan.Expr)
	search = func(e *plan.Expr) {
		root, _, isPath := e.Path()
		if !isPath {
			for _, arg := range e.Args {
				search(arg)
			}
		} else if e.Span.Known() && !root.Lifted && !slices.ContainsFunc(found, func(p *plan.Expr) bool { return p.Span == e.Span }) {
			found = append(found, e)
		}
	}
	search(e)
	return found
}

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
