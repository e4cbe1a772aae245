package outline

// This file edits the select list and the keys of a grouping.

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// entries splits a span at its own commas.
func entries(text *syntax.Text, list plan.Span) (spans []plan.Span) {
	first, last := text.First(list), text.Last(list)
	for i := first; i <= last+1; i++ {
		switch {
		case i <= last && text.Key(i) != ",":
			i = max(i, text.Tokens[i].Pair)
		case first < i:
			spans = append(spans, text.Between(first, i-1))
			fallthrough
		default:
			first = i + 1
		}
	}
	return spans
}

func (b *Block) readItems(in Expr, items []*syntax.Expr, list plan.Span, gives [][]plan.Column) {
	spans := entries(in.Text, list)
	if len(spans) != len(items) || slices.ContainsFunc(items, func(e *syntax.Expr) bool { return !e.Span.Known() }) {
		return
	}
	for i, e := range items {
		item := &Item{Expr: in.Part(e), Whole: spans[i]}
		if item.Aggregates() && b.sql != nil {
			item.Kind = "Agg"
		}
		if gives != nil {
			item.Gives = gives[i]
		}
		b.Items = append(b.Items, item)
	}
}

// without gives the edits that take some entries out of a list, each with one comma.
func without(text *syntax.Text, spans []plan.Span, dropped func(i int) bool) (edits []lazy.Edit) {
	for i := 0; i < len(spans); i++ {
		if !dropped(i) {
			continue
		}
		first := text.First(spans[i])
		for i+1 < len(spans) && dropped(i+1) && spans[i+1].Arg == spans[i].Arg {
			i++
		}
		switch last := text.Last(spans[i]); {
		case text.Key(last+1) == ",":
			edits = append(edits, cut(text, first, last+1))
		case text.Key(first-1) == "," && !strings.Contains(text.Of(text.Between(first-1, first)), "--"):
			edits = append(edits, cut(text, first-1, last))
		case text.Key(first-1) == ",":
			edits = append(edits, cut(text, first-1, first-1), cut(text, first, last))
			edits[len(edits)-2].Span.End = text.Tokens[first-1].Span.End
		default:
			edits = append(edits, lazy.Edit{Span: text.Between(first, last)})
		}
	}
	return edits
}

// Meant returns the item that a key of ORDER BY or GROUP BY stands for by its place or its alias, or nil.
func (e Expr) Meant() *Item {
	b := e.Block
	value, _ := e.Constant()
	if n, ok := value.(float64); ok && n >= 1 && int(n) <= len(b.Items) && b.width() == len(b.Items) && (e.Kind == "OrderBy" || slices.Contains(b.Keys, e)) {
		return b.Items[int(n)-1]
	}
	for _, item := range b.Items {
		if len(e.Names) == 1 && strings.EqualFold(e.Names[0], item.Alias) && (e.Kind == "OrderBy" || e.Column() == nil) && b.sql != nil {
			return item
		}
	}
	return nil
}

// Resolved returns the expression of the item that this one stands for, or else itself.
func (e Expr) Resolved() Expr {
	if item := e.Meant(); item != nil {
		return item.Expr
	}
	return e
}

// spellOut writes an item's expression wherever another clause means one of some items, by its place if byPlace and else also by
// its alias.
func (b *Block) spellOut(moved func(*Item) bool, byPlace bool, except []Expr) (patch Patch) {
	for _, e := range b.Exprs() {
		for part := range e.All() {
			if part.Class == "CONSTANT" && part != e || byPlace && part.Class != "CONSTANT" || slices.Contains(except, e) {
				continue
			}
			if item := part.Meant(); item != nil && item.Expr != e && moved(item) {
				patch = append(patch, part.Becomes(item.Written()).Quiet()...)
			}
		}
	}
	return patch
}

// Drop takes out some items and some keys. The other clauses go on meaning what they did.
func (b *Block) Drop(items []*Item, keys []Expr) Patch {
	if b.sql == nil {
		items = slices.DeleteFunc(slices.Clone(b.Items), func(item *Item) bool { return !slices.Contains(items, item) && !slices.Contains(keys, item.Expr) })
	}
	if len(items) == len(b.Items) || b.sql == nil && b.Name() == "With" {
		return nil
	}
	var patch Patch
	if len(items) > 0 {
		patch = b.dropItems(items)
		first := slices.Index(b.Items, items[0])
		patch = append(patch, b.spellOut(func(item *Item) bool { return slices.Contains(items, item) }, false, keys)...)
		patch = append(patch, b.spellOut(func(item *Item) bool {
			return !slices.Contains(items, item) && slices.Index(b.Items, item) > first
		}, true, keys)...)
	}
	switch {
	case len(keys) == 0 || b.sql == nil:
		return patch
	case len(keys) == len(b.Keys):
		return append(patch, b.dropClause("Agg", "GROUP")...)
	}
	edits := without(b.sql.Text, lists.Map(b.Keys, Expr.Bracketed), func(i int) bool { return slices.Contains(keys, b.Keys[i]) })
	return append(patch, keys[0].editWithin(b.sql.Clause(b.sql.clauses["GROUP"]), edits...)...)
}

func (b *Block) dropItems(items []*Item) Patch {
	var edits []lazy.Edit
	var gone []string
	for i, item := range items {
		gone = append(gone, item.Text.Of(item.Whole))
		if i > 0 && items[i-1].Text == item.Text {
			continue
		}
		own := slices.DeleteFunc(slices.Clone(b.Items), func(other *Item) bool { return other.Text != item.Text })
		spans := lists.Map(own, func(item *Item) plan.Span { return item.Whole })
		edits = append(edits, without(item.Text, spans, func(i int) bool { return slices.Contains(items, own[i]) })...)
	}
	if b.sql == nil {
		edits = append(edits, retold(func(keys, others []string) (_, _ []string) { return keys, others }))
	}
	return b.patch(items[0].Kind, items[0].Whole, strings.Join(gone, ", "), "", edits...)
}

// AddItem puts an item at a place in the select list.
func (b *Block) AddItem(at int, text string) Patch {
	if len(b.Items) == 0 || b.Name() == "With" {
		return nil
	}
	if at = min(at, len(b.Items)); b.sql == nil {
		return b.patch("", plan.Span{}, "", text, retold(func(keys, others []string) (_, _ []string) {
			return keys, slices.Insert(others, max(0, min(at-len(keys), len(others))), text)
		}))
	}
	near, space, commasLead := b.Items[min(at, len(b.Items)-1)], " ", false
	if len(b.Items) > 1 {
		second := near.Text.First(b.Items[1].Whole)
		if commasLead = near.Text.Lead(second-1) != " "; commasLead {
			second--
		}
		space = near.Text.Lead(second)
	}
	edits := []lazy.Edit{near.Before(near.Text.First(near.Whole), text+","+space)}
	switch last := near.Text.Last(b.Items[max(0, at-1)].Whole); {
	case commasLead && at > 0:
		edits = []lazy.Edit{behind(near.Text, last, space+", "+text)}
	case commasLead:
		edits[0].Text = text + space + ", "
	case at == len(b.Items) && near.Text.Key(last+1) == ",":
		edits = []lazy.Edit{behind(near.Text, last+1, space+text+",")}
	case at == len(b.Items):
		edits = []lazy.Edit{near.After(last, ","), behind(near.Text, last, space+text)}
	}
	renumbered := b.spellOut(func(item *Item) bool { return slices.Index(b.Items, item) >= at }, true, nil)
	return append(b.patch("Select", near.Whole, "", text, edits...), renumbered...)
}

// AddKeys adds keys to GROUP BY. Among builders they become columns too.
func (b *Block) AddKeys(texts ...string) Patch {
	list := strings.Join(texts, ", ")
	switch {
	case b.sql == nil && b.Groups:
		return b.patch("Agg", plan.Span{}, "", spell("GroupBy", texts...), retold(func(keys, others []string) (_, _ []string) { return append(keys, texts...), others }))
	case b.sql == nil || len(b.Keys) != len(b.sql.query.Groups):
		return nil
	case b.sql.query.Grouping == "FORCE_AGGREGATES": // GROUP BY ALL takes its keys from the select list
		return b.patch("Agg", b.Head(), "", "")
	case len(b.Keys) == 0:
		return b.addClause("Agg", "GROUP BY", list)
	}
	last := b.Keys[len(b.Keys)-1]
	return last.editWithin(b.sql.Clause(b.sql.clauses["GROUP"]), last.After(last.Text.Last(last.Bracketed()), ", "+list))
}

// Key returns the key that an item repeats.
func (item *Item) Key() (Expr, bool) {
	for _, key := range item.Block.Keys {
		if key.Resolved().Same(item.Expr) {
			return key, true
		}
	}
	return Expr{}, false
}

// KeepName gives an item its present name as an alias, if it has none.
func (item *Item) KeepName() Patch {
	if item.Alias != "" || len(item.Gives) != 1 || item.Block.Name() == "With" {
		return nil
	}
	alias := item.After(item.Text.Last(item.Whole), item.Block.Word(" AS ")+quote.Path(item.Gives[0].Name))
	return item.Block.patch(item.Kind, item.Whole, "", "", alias)
}

// Reordered gives a SELECT the items at some places in turn.
func (b *Block) Reordered(places []int) Patch {
	if b.sql == nil || len(places) != len(b.Items) {
		return nil
	}
	var edits []lazy.Edit
	for i, item := range b.Items {
		edits = append(edits, lazy.Edit{Span: item.Whole, Text: b.sql.Of(b.Items[places[i]].Whole)})
	}
	in := b.Items[0].Expr
	in.Kind = "Select"
	return append(in.editWithin(b.Head(), edits...), b.spellOut(func(*Item) bool { return true }, true, nil)...)
}
