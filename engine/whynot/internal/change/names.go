package change

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/quote"
)

// keepNames gives an alias to each edited item that is named by its own text, such as sum(tax), so that the repaired
// query has the columns of the original.
func keepNames(root plan.Node, edits []lazy.Edit) []lazy.Edit {
	var aliases []lazy.Edit
	for node := range plan.Nodes(root) {
		var items []plan.Item
		switch n := node.(type) {
		case *plan.Project:
			items = n.Items
		case *plan.Aggregate:
			if call := Call(n.Origin()); call != nil && call.Call().Name != "SQL" { // in SQL, the select list names a key
				items = n.Keys
			}
		}
		call := Call(node.Origin())
		for _, item := range items {
			span := item.Expr.Span
			if _, _, isPath := item.Expr.Path(); call == nil || !span.Known() || isPath && !item.Expr.Lifted {
				continue
			}
			edited := slices.ContainsFunc(edits, func(e lazy.Edit) bool {
				return e.Call == call && e.Span.Arg == span.Arg && e.Span.Start >= span.Start && e.Span.End <= span.End && e.Span != span
			})
			if edited && item.Name == Written(node.Origin(), span) {
				end := plan.Span{Arg: span.Arg, Start: span.End, End: span.End}
				aliases = append(aliases, lazy.Edit{Call: call, Span: end, Text: " AS " + quote.Path(item.Name)})
			}
		}
	}
	return aliases
}
