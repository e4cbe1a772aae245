package outline

// This file edits the names in FROM, and finds what stands around a SELECT.

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
)

// nameEnd returns the last token of the table's name, which may have a schema.
func (t *Table) nameEnd() int {
	last := t.name
	for t.Block.sql.Key(last+1) == "." {
		last += 2
	}
	return last
}

// qualified lists the block's columns that are written with the table's alias.
func (t *Table) qualified() (found []Expr) {
	for _, whole := range t.Block.Exprs() {
		for e := range whole.All() {
			if len(e.Names) > 1 && strings.EqualFold(e.Names[0], t.Alias) || e.Class == "STAR" && strings.EqualFold(e.Table, t.Alias) {
				found = append(found, e)
			}
		}
	}
	return found
}

// Becomes reads another table under this one's alias.
func (t *Table) Becomes(name string) Patch {
	s := t.Block.sql
	span := s.Between(t.name, t.nameEnd())
	if strings.EqualFold(name, s.Of(span)) {
		return nil
	}
	if t.Alias == t.Name && len(t.qualified()) > 0 {
		name += t.Block.Word(" AS ") + quote.Path(t.Alias)
	}
	return t.Block.patch("Read", span, s.Of(span), name, lazy.Edit{Span: span, Text: name, Tables: true})
}

// Aliased gives the table another alias, as a part of another patch.
func (t *Table) Aliased(alias string) Patch {
	s := t.Block.sql
	edit := behind(s.Text, t.nameEnd(), " "+quote.Path(alias))
	if t.Alias != t.Name {
		edit = lazy.Edit{Span: s.Tokens[t.last].Span, Text: quote.Path(alias)}
	}
	patch := t.Block.patch("Read", t.anchor(), "", "", edit)
	for _, e := range t.qualified() {
		first, _ := e.Tokens()
		patch = append(patch, e.Edit(lazy.Edit{Span: s.Tokens[first].Span, Text: quote.Path(alias)}).Quiet()...)
	}
	return patch
}

// Uses gives the table's USING other columns.
func (t *Table) Uses(names []string) Patch {
	s := t.Block.sql
	open := s.Tokens[t.last].Pair
	if s.Key(open-1) != "USING" {
		return nil
	}
	span := s.Between(open, t.last)
	text := "(" + strings.Join(lists.Map(names, func(name string) string { return quote.Path(name) }), ", ") + ")"
	using := t.Block.Word("USING ")
	return t.Block.patch("Join", span, using+s.Of(span), using+text, lazy.Edit{Span: span, Text: text})
}

// CTEs spells those that end before a SELECT, apart by whether their name comes up again.
func (b *Block) CTEs() (unread, read []string) {
	s := b.sql
	for i := 1; i+2 < s.first; i++ {
		if s.Key(i-1) != "WITH" && s.Key(i-1) != "," || s.Key(i+1) != "AS" || s.Key(i+2) != "(" || s.Tokens[i+2].Pair > s.first {
			continue
		}
		again := false
		for j := s.Tokens[i+2].Pair; j < len(s.Tokens) && !again; j++ {
			again = strings.EqualFold(s.Unquoted(j), s.Unquoted(i))
		}
		if again {
			read = append(read, s.Of(s.Tokens[i].Span))
		} else {
			unread = append(unread, s.Of(s.Tokens[i].Span))
		}
	}
	return unread, read
}

// Around returns the block that has this one as a subquery in an expression, and that expression. It is nil for any other.
func (b *Block) Around() (*Block, Expr) {
	if b.sql == nil || b.sql.Key(b.sql.first-1) != "(" {
		return nil, Expr{}
	}
	for _, other := range b.Query.Blocks {
		for _, whole := range other.Exprs() {
			if other.Call != b.Call || whole.Span.Start > b.Span().Start || whole.Span.End < b.Span().End {
				continue
			}
			parts := slices.Collect(whole.All())
			if i := slices.IndexFunc(parts, func(e Expr) bool { return e.Subquery != nil && e.Subquery.Node == b.sql.query }); i >= 0 {
				return other, parts[i]
			}
		}
	}
	return nil, Expr{}
}
