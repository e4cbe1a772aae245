package diff

// This file gives the rows that differ.

import (
	"context"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/effects"
)

// What the first column says of a row.
const (
	Added   = "added"
	Removed = "removed"
	Changed = "changed"
)

// Rows returns the frame of the rows that differ. Like any other, it is planned anew for each action. The result may be nil.
func (r *Result) Rows(at site.Mark) *lazy.Frame {
	if r == nil {
		r = &Result{}
	}
	return lazy.New(nil, at, lazy.Call{
		Name:   callName,
		Inputs: r.Frames[:],
		Build: func(_ context.Context, step *lazy.Step) (_ plan.Node, err error) {
			defer compose.Recover(&err)
			c := compose.Must(compare([2]plan.Node{plan.Uniquely(step.Nodes[before]), plan.Uniquely(step.Nodes[after])}, r.Keys))
			rows := c.bagRows
			if len(r.Keys) > 0 {
				rows = c.keyedRows
			}
			node, items := rows()
			return plan.NewProject(step.Origin(callName, strings.Join(r.Keys, ", ")), node, items)
		},
		StandIn: lazy.StandIn{Name: "difference", Value: r},
		Code:    func(_ lazy.Call, names []string) string { return names[0] + ".Rows()" },
	})
}

// keyedRows has one row for each key: the change, the key, the names of the columns that changed, and each column before and after.
func (c comparison) keyedRows() (plan.Node, []plan.Item) {
	j := c.join()
	var keys, values []plan.Item
	for i, key := range c.keys {
		keys = append(keys, plan.Compute(c.names[i], compose.If(j.has[before], key.Common[before], key.Common[after])))
	}
	names := []*plan.Expr{compose.Null(types.Text)}
	for i, p := range c.Pairs {
		name := p.Own[before].Name
		names = append(names, compose.When(j.differs[i], plan.Text(name)))
		values = append(values, plan.Compute(name+"_before", p.Own[before]), plan.Compute(name+"_after", p.Own[after]))
	}
	for side, only := range c.Only {
		for _, column := range only {
			values = append(values, plan.Compute(column.Name+"_"+sideNames[side], column.Ref()))
		}
	}
	change := plan.Must(plan.OpCase, not(j.has[before]), plan.Text(Added), not(j.has[after]), plan.Text(Removed), plan.Text(Changed))
	changed := compose.Each("list_filter", plan.Must("list_value", names...), func(name *plan.Expr) *plan.Expr { return plan.Must(plan.OpIsNotNull, name) })
	items := named(keys, slices.Concat(values, []plan.Item{plan.Compute("change", change), plan.Compute("columns", changed)}))
	last := len(items) - 2
	differing := compose.Filter(j.node, plan.Or(append(j.differs, not(j.has[before]), not(j.has[after]))...))
	return compose.Sort(differing, compose.Ascending(plan.Exprs(keys)...)...),
		slices.Concat(items[last:last+1], items[:len(keys)], items[last+1:], items[len(keys):last])
}

// bagRows has each row as often as it was added or removed. They are sorted by their values, so that similar ones are neighbours.
func (c comparison) bagRows() (plan.Node, []plan.Item) {
	compared, shown := c.Comparison, c.Pairs
	names := lists.Map(shown, func(p effects.Pair) string { return p.Own[before].Name })
	if len(shown) == 0 {
		compared = c.apart()
		shown, names = compared.Pairs[1:], lists.Map(slices.Concat(c.Only[:]...), func(c plan.Column) string { return c.Name })
	}
	groups, lost, values := compared.Bags(lists.Map(shown, func(p effects.Pair) effects.Carried { return effects.Carried{Of: p.Common, By: plan.OpMin} })...)
	values = values[:len(shown)]
	copies, _ := compose.Explode(compose.Filter(groups, plan.Must(plan.OpNe, lost, plan.Int(0))), plan.Must(plan.OpRange, plan.Must("abs", lost)), false)
	items := make([]plan.Item, len(values))
	for i, value := range values {
		items[i] = plan.Compute(names[i], value)
	}
	items = named(items, []plan.Item{plan.Compute("change", compose.If(plan.Must(plan.OpGt, lost, plan.Int(0)), plan.Text(Removed), plan.Text(Added)))})
	return compose.Sort(copies, compose.Ascending(values...)...), slices.Concat(items[len(values):], items[:len(values)])
}

// named joins the user's columns and those that are made here, of which one gets a number if its name is taken.
func named(own, made []plan.Item) []plan.Item {
	items := slices.Concat(own, made)
	for i, column := range plan.UniqueNames(lists.Map(items, func(item plan.Item) plan.Column { return item.Column })) {
		items[i].Column = column
	}
	return items
}
