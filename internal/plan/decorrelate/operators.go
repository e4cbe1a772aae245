package decorrelate

// This file has the rule for each operator of a subquery but the join.

import (
	"maps"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

// ordering says which order of an operator's rows something above it depends on.
type ordering uint8

const (
	unordered ordering = iota
	bySorts
	bySources
)

func orderingOf(inOrder bool) ordering {
	if inOrder {
		return bySources
	}
	return bySorts
}

func (l lifter) lift(node plan.Node, wanted ordering) rows {
	if !l.depends(node) && (wanted != bySorts || !plan.Sorted(node)) {
		r := rows{node: node, single: oneRow(node)}
		if wanted == bySources && !r.single {
			numbered, place := plan.Numbered(node)
			r.node, r.order = numbered, []plan.SortKey{place}
		}
		return r
	}
	switch n := node.(type) {
	case *plan.Filter:
		return l.filter(n.Origin(), l.lift(n.Input, wanted), n.Condition)
	case *plan.Project:
		return l.project(n.Origin(), l.lift(n.Input, wanted), n.Items)
	case *plan.Flatten:
		return l.project(n.Origin(), l.lift(n.Input, wanted), append(plan.Keep(n.Input.Columns()...), n.Items()...))
	case *plan.Explode:
		return l.explode(n, l.plain(l.lift(n.Input, wanted)), wanted)
	case *plan.Aggregate:
		return l.aggregate(n)
	case *plan.Distinct:
		return l.group(n.Origin(), l.lift(n.Input, unordered), plan.Keep(n.Columns()...), nil)
	case *plan.Union:
		return l.union(n, wanted)
	case *plan.Sort:
		r := l.lift(n.Input, unordered)
		if wanted != unordered {
			r.order = mapKeys(n.Keys, r.read)
		}
		return r
	case *plan.Limit:
		return l.limit(n)
	case *plan.Window:
		return l.window(n)
	case *plan.Join:
		return l.join(n)
	case *plan.Recursion:
		return l.recursion(n, wanted)
	case *plan.LastRound:
		return l.carried(n, plan.NewLastRound(l.rounds[n.Rounds.ID]))
	case *plan.Scan: // it reads no parameter
	}
	compose.Check(&Refusal{node.Origin().Span, "reading an outer query from within " + node.Origin().Name()})
	return rows{}
}

// oneRow reports whether a node is a row of constants, as a query without FROM reads.
func oneRow(node plan.Node) bool {
	if scan, ok := node.(*plan.Scan); ok {
		constants, ok := scan.Source.(*source.Rows)
		return ok && len(constants.Values) == 1
	}
	return false
}

func (l lifter) filter(origin plan.Origin, r rows, test *plan.Expr) rows {
	r = l.plain(r)
	if test = r.read(test); !dependent(test) {
		r.node = compose.Must(plan.NewFilter(origin, r.node, test))
		return r
	}
	for _, e := range plan.Conjuncts(test) {
		r.conditions = append(slices.Clip(r.conditions), condition{Expr: e, origin: origin})
	}
	return r
}

// project computes the items that need no parameter, and leaves the others to the operators above. All the items of a single
// row wait, since the node may lack that row.
func (l lifter) project(origin plan.Origin, r rows, items []plan.Item) rows {
	exprs := lists.Map(plan.Exprs(items), r.read)
	if slices.ContainsFunc(exprs, long) || r.spare() && !r.single && slices.ContainsFunc(exprs, risky) {
		if r = l.plain(r); r.spare() || r.dependsOn(exprs...) {
			r = l.ground(r)
		}
	}
	var now []plan.Item
	values, needed := map[plan.ID]*plan.Expr{}, plan.ReadBy(r.exprs()...)
	for _, item := range mapItems(items, r.read) {
		if !r.single && !dependent(item.Expr) {
			now = append(now, item)
		} else if item.Expr.Column != item.ID {
			values[item.ID] = item.Expr
			needed.AddReads(item.Expr)
		}
	}
	if r.values = values; r.single {
		return r
	}
	for _, key := range r.order {
		needed.AddReads(key.Expr)
	}
	for _, item := range now {
		delete(needed, item.ID)
	}
	for _, item := range plan.Keep(needed.Columns(r.node.Columns())...) {
		item.Hidden, item.Table = true, ""
		now = append(now, item)
	}
	if len(now) > 0 {
		r.node = compose.Must(plan.NewProject(origin, r.node, now))
	}
	return r
}

// settled returns rows whose node has all these columns, as the side of a join that is padded with NULLs must.
func (l lifter) settled(r rows, columns []plan.Column) rows {
	if r = l.plain(r); len(r.values) == 0 {
		return r
	}
	if r.dependsOn(plan.Refs(columns)...) {
		r = l.ground(r)
	}
	return l.project(plan.Origin{}, r, plan.Keep(columns...))
}

func (l lifter) explode(n *plan.Explode, r rows, wanted ordering) rows {
	if r.dependsOn(n.List) || r.spare() && risky(n.List) {
		r = l.ground(r)
	}
	var member *plan.Expr
	if list := r.read(n.List); wanted == bySources && list.Type.Elem != nil { // the members' places are exploded in their stead
		var place *plan.Expr
		r.node, place = compose.Explode(r.node, call(plan.OpRange, call("length", list)), n.Outer)
		member, r.order = call("element", list, call(plan.OpAdd, place, plan.Int(1))), append(slices.Clip(r.order), plan.SortKey{Expr: place})
	} else {
		exploded := rebuild(n, r.node, r.read).(*plan.Explode)
		r.node, member = exploded, exploded.Member.Ref()
	}
	r.values = merged(r.values, map[plan.ID]*plan.Expr{n.Member.ID: member})
	return r
}

func merged(a, b map[plan.ID]*plan.Expr) map[plan.ID]*plan.Expr {
	both := map[plan.ID]*plan.Expr{}
	maps.Copy(both, a)
	maps.Copy(both, b)
	return both
}

// aggregate gives the order of the input's rows to the calls that follow it, since the new input has none.
func (l lifter) aggregate(n *plan.Aggregate) rows {
	if !plan.Follows(n.Calls) {
		return l.group(n.Origin(), l.lift(n.Input, unordered), n.Keys, n.Calls)
	}
	r := l.lift(n.Input, orderingOf(n.FollowsSources()))
	order := slices.Concat(r.order, n.Ties())
	return l.group(n.Origin(), r, n.Keys, mapItems(n.Calls, func(e *plan.Expr) *plan.Expr { return e.Settled(order) }))
}

// group adds the keys of the conditions to those of an aggregation. One that had no keys also has a row for the parameters that
// find no group, in which count gives 0. As in DuckDB, any other aggregate gives NULL there, even regr_count.
func (l lifter) group(origin plan.Origin, r rows, keys, calls []plan.Item) rows {
	r = l.keyed(r, plan.Exprs(slices.Concat(keys, calls))...)
	added, conditions := r.keys()
	if i := slices.IndexFunc(r.conditions, func(c condition) bool { return c.origin.Known() }); !origin.Known() && i >= 0 {
		origin = r.conditions[i].origin // all that the user wrote of this node is its keys
	}
	grouped := rows{conditions: conditions, single: len(keys) == 0, values: map[plan.ID]*plan.Expr{}}
	calls = mapItems(calls, r.read)
	for i, item := range calls {
		if grouped.single && len(added) > 0 && (item.Expr.Op == plan.OpCount || item.Expr.Op == plan.OpCountRows) {
			calls[i].Column = plan.NewColumn(item.Name, item.Type)
			grouped.values[item.ID] = compose.Cast(call(plan.OpCoalesce, calls[i].Ref(), plan.Int(0)), item.Type)
		}
	}
	grouped.node = compose.Must(plan.NewAggregate(origin, r.node, append(added, mapItems(keys, r.read)...), calls))
	return grouped
}

// union gives each input the domain's columns. In the order of the sources, an input's rows come after those of the one before.
func (l lifter) union(n *plan.Union, wanted ordering) rows {
	var inputs []plan.Node
	for i, input := range n.Inputs() {
		r := l.bound(l.lift(input, wanted))
		exprs := plan.Refs(slices.Concat(input.Columns(), l.parameters))
		if wanted == bySources {
			r = l.number(n.Origin(), r, input.Columns())
			exprs = append(exprs, plan.Int(int64(i)), r.order[0].Expr)
		}
		inputs = append(inputs, r.selecting(exprs))
	}
	return l.carried(n, compose.Must(plan.NewUnion(n.Origin(), inputs...)))
}

// number numbers the rows for each value of the parameters, in their order and then by some columns. The number is their new order.
func (l lifter) number(origin plan.Origin, r rows, ties []plan.Column) rows {
	order := slices.Concat(r.order, compose.Ascending(plan.Refs(ties)...))
	r = l.keyed(r, lists.Map(order, func(key plan.SortKey) *plan.Expr { return key.Expr })...)
	order = mapKeys(order, func(e *plan.Expr) *plan.Expr { return r.read(e).Unplaced() })
	place := hidden("place", call(plan.OpRowNumber))
	r.node = compose.Must(plan.NewWindow(origin, r.node, r.partition(), order, place))
	r.order = compose.Ascending(place.Ref())
	return r
}

func (r rows) partition() []*plan.Expr {
	keys, _ := r.keys()
	return lists.Map(plan.Exprs(keys), (*plan.Expr).Unplaced)
}

func (l lifter) limit(n *plan.Limit) rows {
	r := l.lift(n.Input, orderingOf(n.InOrder))
	if r.single && n.Offset == 0 && n.Count > 0 {
		return r
	}
	r = l.number(n.Origin(), r, n.Ties())
	place := r.order[0].Expr
	if n.Offset > 0 {
		r.node, place = compose.Filter(r.node, call(plan.OpGt, place, plan.Int(n.Offset))), call(plan.OpSub, place, plan.Int(n.Offset))
	}
	count := n.Origin().Span
	r.node = compose.Must(plan.NewFilter(n.Origin(), r.node, call(plan.OpLe, place, plan.Int(n.Count).At(count)).At(count)))
	return r
}

func (l lifter) window(n *plan.Window) rows {
	if n.InOrder {
		r := l.lift(n.Input, orderingOf(plan.InSourceOrder(n.Input)))
		r.order = slices.Concat(r.order, n.Ties)
		r = l.number(n.Origin(), r, nil)
		r.values = merged(r.values, map[plan.ID]*plan.Expr{n.Calls[0].ID: r.order[0].Expr})
		return r
	}
	r := l.keyed(l.lift(n.Input, unordered), n.Exprs()...)
	window := overWindow(n, r.node, r.read)
	window.Partition = append(r.partition(), window.Partition...)
	r.node, r.order = compose.Must(window.Complete(n.Origin())), nil
	return r
}
