package syntax

// This file undoes a rewrite that the parser makes of an aggregate.

import (
	"encoding/json"
	"strings"
)

// restoreOrder turns list_sort(list(x), direction, nulls), which has one offset for both calls, back into the list(x ORDER BY x)
// that was written. The key is then the very argument.
func (e *Expr) restoreOrder() {
	if e.Function != "list_sort" || len(e.Children) != 3 || len(e.Children[0].Children) != 1 || e.Children[1].Value == nil || e.Children[2].Value == nil {
		return
	}
	list, order := *e.Children[0], Order{Expression: e.Children[0].Children[0]}
	if list.Location != e.Location && list.Location <= 2*maxBytes || list.Function != "list" ||
		json.Unmarshal(e.Children[1].Value.Value, &order.Type) != nil || json.Unmarshal(e.Children[2].Value.Value, &order.Nulls) != nil {
		return
	}
	order.Nulls = strings.ReplaceAll(order.Nulls, "_", " ")
	list.Alias, list.Location, list.OrderBy.Orders = e.Alias, e.Location, []Order{order}
	*e = list
}
