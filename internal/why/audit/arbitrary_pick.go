package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// arbitraryPick finds a cut that falls among rows which its order does not tell apart. This engine settles such a tie in a fixed way, but
// the query does not say how. It is no finding if the rows agree in all that the result takes from them.
func arbitraryPick(c *check) {
	if n, ok := c.node.(*plan.Limit); ok && n.Origin().Known() {
		c.tiedLimit(n)
	}
	c.tiedCalls()
	if !plan.Is[*plan.Filter](c.node) && !plan.Is[*plan.Join](c.node) {
		return
	}
	var tests []*plan.Expr
	var window *plan.Window
	for _, e := range slices.Concat(lists.Map(c.node.Exprs(), plan.Conjuncts)...) {
		if len(e.Reads()) != 1 {
			continue
		}
		node, test := source(rowsFor(c.node, e), e)
		if n, ok := node.(*plan.Window); ok && n.Calls[0].Expr.Op == plan.OpRowNumber && slices.Equal(test.Reads(), []plan.ID{n.Calls[0].ID}) {
			if window != nil && window != n {
				c.tiedNumbers(window, plan.And(tests...))
				tests = nil
			}
			window, tests = n, append(tests, test)
		}
	}
	if window != nil {
		c.tiedNumbers(window, plan.And(tests...))
	}
}

// order marks a node's rows with the keys by which the user has sorted them, and returns those and their text.
func (m *marks) order(node plan.Node) ([]plan.SortKey, string) {
	for len(node.Inputs()) == 1 {
		if n, ok := node.(*plan.Sort); ok && n.Origin().Known() {
			return lists.Map(n.Keys, func(key plan.SortKey) plan.SortKey {
				key.Expr = m.add(n, key.Expr)
				return key
			}), clipped(n.Origin().Text)
		}
		if window, ok := node.(*plan.Window); !node.Properties().KeepsOrder && !plan.Is[*plan.Limit](node) && (!ok || !window.InOrder) {
			break
		}
		node = node.Inputs()[0]
	}
	return nil, ""
}

func keyExprs(keys []plan.SortKey) []*plan.Expr {
	return lists.Map(keys, func(key plan.SortKey) *plan.Expr { return key.Expr })
}

// settled returns rewrites that settle a node's ties by some columns, one way and the other.
func settled(node plan.Node, columns []plan.Column, by func(ties []plan.SortKey) plan.Node) []rewrite {
	return lists.Map([]bool{true, false}, func(descending bool) rewrite {
		return rewrite{node: becomes(by(lists.Map(columns, func(c plan.Column) plan.SortKey {
			return plan.SortKey{Expr: c.Ref(), Descending: descending, NullsFirst: descending}
		})))}
	})
}

// tiedLimit looks at the two rows on either side of each cut. A limit with no order asks for any rows, and is no finding.
func (c *check) tiedLimit(n *plan.Limit) {
	m := &marks{}
	order, text := m.order(n.Input)
	needed := c.needed[n].Columns(n.Columns())
	if len(order) == 0 || len(needed) == 0 || n.Count == 0 {
		return
	}
	rows, keys := m.carry(n.Input), keyExprs(order)
	for _, cut := range []int64{n.Offset + n.Count, n.Offset} {
		if cut == 0 || cut >= plan.Endless || c.rows > 0 && c.rows < cut-n.Offset && c.givesResult(n) {
			continue
		}
		pair := compose.Limit(compose.Select(rows, keys...), 2, cut-1)
		groups, values, counts := compose.Group(pair, plan.Refs(pair.Columns()), countRows())
		tie := compose.Filter(groups, above(counts[0], 1))
		for _, row := range c.fetch(tie)[0] {
			tied := compose.Join(plan.Semi, rows, tie, compose.Same(keys, values)...)
			f := &Finding{
				Message: fmt.Sprintf("%s cuts through %s that tie on %s at %s, so the order does not say which are kept.",
					named(n.Origin()), wording.Counted(c.count(tied), "row"), text, constants(row, keys)),
				Evidence: shown(tied, n.Input),
			}
			f.without = settled(n, needed, func(ties []plan.SortKey) plan.Node {
				return compose.Limit(compose.Sort(rows, slices.Concat(order, ties)...), n.Count, n.Offset)
			})
			c.report(n, f)
		}
	}
}

// givesResult reports whether each row of a node is one of the result.
func (c *check) givesResult(node plan.Node) bool {
	for node != c.root && plan.Is[*plan.Project](c.parents[node]) {
		node = c.parents[node]
	}
	return node == c.root
}

// writtenOrder returns the ORDER BY of a limit in a subquery that reads the outer row. Such a limit is planned as a window, whose order has
// those keys and then others that settle its ties.
func writtenOrder(n *plan.Window) ([]plan.SortKey, string) {
	operator := n.Origin()
	if !inSQL(operator) || !operator.Span.Known() {
		return nil, ""
	}
	text := tokens(operator, operator.Span)
	keyword := text.Back(text.First(operator.Span), "ORDER", "SELECT")
	clause, keys := text.Clause(keyword), 1
	if text.Key(keyword) != "ORDER" || text.Key(keyword+2) == "ALL" {
		return nil, ""
	}
	for _, token := range text.Tokens[keyword : text.Last(clause)+1] {
		if token.Key == "," && token.Inside == text.Tokens[keyword].Inside {
			keys++
		}
	}
	return n.Order[:min(keys, len(n.Order))], clipped(text.Of(clause))
}

// tiedNumbers looks for peers of which a test of their row_number keeps some and drops others. The builder DistinctOn keeps the first row
// of its source, and so has no ties there.
func (c *check) tiedNumbers(n *plan.Window, kept *plan.Expr) {
	operator, m, order := n.Origin(), &marks{}, n.Order
	text := strings.Join(lists.Map(order, func(key plan.SortKey) string { return said(operator, key.Expr) }), ", ")
	if operator.Kind == "Limit" {
		order, text = writtenOrder(n)
	} else if len(order) == 0 {
		order, text = m.order(n.Input)
	}
	needed := c.needed[n].Columns(n.Input.Columns())
	if !slices.Contains([]string{"Window", "Distinct", "Limit"}, operator.Kind) || n.InOrder || len(needed) == 0 ||
		len(order) == 0 && (len(n.Partition) == 0 || operator.Kind == "Limit" || !inSQL(operator) && operator.Kind == "Distinct") {
		return
	}
	rows, peers := m.carry(n), slices.Concat(n.Partition, keyExprs(order))
	groups, values, counts := compose.Group(rows, peers, countIf(kept), countRows(), countDistinct(plan.Tuple(plan.Refs(needed)...)))
	ties := compose.Filter(groups, above(counts[0], 0), call(plan.OpLt, counts[0], counts[1]), above(counts[2], 1))
	totals := c.totals(ties, countRows(), call(plan.OpSum, counts[1]))
	if whole(totals[0]) == 0 {
		return
	}
	among := "that tie on " + text
	if len(order) == 0 {
		among = "that have no order"
	}
	f := &Finding{
		Message: fmt.Sprintf("%s picks among %s %s in %s, so the order does not say which are kept.",
			named(operator), wording.Counted(whole(totals[1]), "row"), among, wording.Counted(whole(totals[0]), "group")),
		Evidence: shown(compose.Join(plan.Semi, m.carry(n.Input), ties, compose.Same(peers, values)...), n.Input),
	}
	f.without = settled(n, needed, func(ties []plan.SortKey) plan.Node {
		window := *n
		window.Input, window.Order, window.Ties = m.carry(n.Input), order, ties
		return compose.Must(window.Complete(operator))
	})
	c.report(n, f)
}
