package change

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// keepNames gives an alias to each edited item that is named by its own text, such as sum(tax), so that the repaired
// query has the columns of the original. An item with an argument counts as edited, since a repair's text holds the value.
func keepNames(root plan.Node, edits []lazy.Edit) []lazy.Edit {
	var aliases []lazy.Edit
	for node := range plan.Throughout(root) {
		call := Call(node.Origin())
		var items []plan.Item
		if n, ok := node.(*plan.Project); ok {
			items = n.Items
		} else if n, ok := node.(*plan.Aggregate); ok && call != nil && call.Call().Name != "SQL" { // in SQL, the select list names a key
			items = n.Keys
		}
		for _, item := range items {
			span := item.Expr.Span
			if _, _, isPath := item.Expr.Path(); call == nil || !span.Known() || isPath && !item.Expr.Lifted {
				continue
			}
			edited := slices.ContainsFunc(edits, func(e lazy.Edit) bool {
				return e.Call == call && e.Span.Arg == span.Arg && e.Span.Start >= span.Start && e.Span.End <= span.End && e.Span != span
			})
			if item.Name != Written(node.Origin(), span) || !edited && !hasArgument(item.Name) {
				continue
			}
			if at, aliased := itemEnd(call.Call().Texts[span.Arg], span); !aliased {
				end := plan.Span{Arg: span.Arg, Start: at, End: at}
				aliases = append(aliases, lazy.Edit{Call: call, Span: end, Text: " AS " + quote.Path(item.Name)})
			}
		}
	}
	return aliases
}

func hasArgument(code string) bool {
	text, err := syntax.Scan(code, 0)
	return err == nil && slices.ContainsFunc(text.Tokens, func(t syntax.Token) bool { return t.Kind == syntax.Parameter })
}

// itemEnd gives the offset at which an item ends, and whether its own text follows as an alias. Its span leaves out the
// round brackets around it.
func itemEnd(code string, span plan.Span) (at int, aliased bool) {
	text, err := syntax.Scan(code, span.Arg)
	if err != nil {
		return span.End, false
	}
	first, last := text.First(span), text.Last(span)
	for text.Key(first-1) == "(" {
		first--
	}
	last = max(last, text.Tokens[first].Pair)
	aliased = text.Key(last+1) == "AS" || last+1 < len(text.Tokens) && text.Unquoted(last+1) == text.Of(span)
	return text.Tokens[last].Span.End, aliased
}
