package effects

// This file makes one plan of several that differ only in their conditions and their values, so that one run gives the rows of all.

import (
	"errors"
	"maps"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
)

var errUnlike = errors.New("the plans cannot be run as one")

func need(alike bool) {
	if !alike {
		compose.Check(errUnlike)
	}
}

// merged has, in no order, each row that any of some plans has.
type merged struct {
	node plan.Node
	// For each plan, the columns that stand for its own, and the condition under which a row is one of its own.
	columns []map[plan.ID]*plan.Expr
	has     []*plan.Expr
	// grouped is set if no two rows agree on the keys.
	grouped bool
	keys    []*plan.Expr
}

// merge takes the operators that stand at one place in each plan. It fails with errUnlike if they differ too much, or if one depends
// on the order of its rows.
func merge(nodes []plan.Node) *merged {
	switch nodes[0].(type) {
	case *plan.Scan:
		return mergeScans(all[*plan.Scan](nodes))
	case *plan.Sort:
		all[*plan.Sort](nodes)
		return mergeInputs(nodes, 0)
	case *plan.Filter:
		conditions := lists.Map(all[*plan.Filter](nodes), func(n *plan.Filter) []*plan.Expr { return plan.Conjuncts(n.Condition) })
		m := mergeInputs(nodes, 0)
		m.filter(m.split(conditions))
		return m
	case *plan.Project:
		items := lists.Map(all[*plan.Project](nodes), func(n *plan.Project) []plan.Item { return n.Items })
		return mergeInputs(nodes, 0).compute(items)
	case *plan.Flatten:
		items := lists.Map(all[*plan.Flatten](nodes), (*plan.Flatten).Items)
		return mergeInputs(nodes, 0).compute(items)
	case *plan.Explode:
		explodes := all[*plan.Explode](nodes)
		return mergeInputs(nodes, 0).explode(explodes)
	case *plan.Join:
		joins := all[*plan.Join](nodes)
		return mergeInputs(nodes, 0).join(mergeInputs(nodes, 1), joins)
	case *plan.Aggregate:
		groups := all[*plan.Aggregate](nodes)
		return mergeInputs(nodes, 0).aggregate(groups)
	case *plan.Distinct, *plan.Union, *plan.Limit, *plan.Window, *plan.Recursion, *plan.LastRound:
	}
	need(false)
	return nil
}

func all[T plan.Node](nodes []plan.Node) []T {
	return lists.Map(nodes, func(node plan.Node) T {
		n, ok := node.(T)
		need(ok)
		return n
	})
}

func mergeInputs(nodes []plan.Node, place int) *merged {
	return merge(lists.Map(nodes, func(n plan.Node) plan.Node { return n.Inputs()[place] }))
}

func mergeScans(scans []*plan.Scan) *merged {
	node, columns := compose.Scan(scans[0].Source)
	m := &merged{node: node}
	for _, scan := range scans {
		need(scan.Source == scans[0].Source)
		m.columns, m.has = append(m.columns, plan.Bind(scan.Columns(), plan.Refs(columns))), append(m.has, plan.Bool(true))
	}
	return m
}

// read restates an expression of one of the plans.
func (m *merged) read(i int, e *plan.Expr) *plan.Expr {
	restated := compose.Must(e.Substitute(m.columns[i]))
	need(restated.Type.Equal(e.Type) && !e.Has(plan.IsCollate))
	return restated
}

// whole reports whether every plan has every row.
func (m *merged) whole() bool {
	return !slices.ContainsFunc(m.has, func(has *plan.Expr) bool { return !has.Is(true) })
}

// distinctItems makes one column of the expressions that are the same.
type distinctItems struct {
	items []plan.Item
	byKey map[string]*plan.Expr
}

func (d *distinctItems) add(e *plan.Expr) *plan.Expr {
	if d.byKey == nil {
		d.byKey = map[string]*plan.Expr{}
	}
	key := e.Key()
	if d.byKey[key] == nil {
		item := plan.Compute("merged", e)
		d.items, d.byKey[key] = append(d.items, item), item.Ref()
	}
	return d.byKey[key]
}

func (m *merged) compute(items [][]plan.Item) *merged {
	var made distinctItems
	for i, own := range items {
		values := lists.Map(own, func(item plan.Item) *plan.Expr { return m.read(i, item.Expr) })
		for k, value := range values {
			if value.Op != plan.OpColumn {
				value = made.add(value)
			}
			m.columns[i][own[k].ID] = value
		}
	}
	m.node = compose.Extend(m.node, made.items...)
	return m
}

// split restates the conjuncts of each plan, and takes out those that all have.
func (m *merged) split(conjuncts [][]*plan.Expr) (common []*plan.Expr, own [][]*plan.Expr) {
	for i, list := range conjuncts {
		own = append(own, lists.Map(list, func(e *plan.Expr) *plan.Expr { return m.read(i, e) }))
	}
	for _, e := range slices.Clone(own[0]) {
		key := e.Key()
		same := func(other *plan.Expr) bool { return other.Key() == key }
		if !slices.ContainsFunc(own, func(list []*plan.Expr) bool { return !slices.ContainsFunc(list, same) }) {
			common, own = append(common, e), lists.Map(own, func(list []*plan.Expr) []*plan.Expr { return slices.DeleteFunc(list, same) })
		}
	}
	return common, own
}

// filter keeps the rows that some plan keeps. It also states what that implies for each table, so that an engine can test it before a join.
func (m *merged) filter(common []*plan.Expr, own [][]*plan.Expr) {
	for _, scan := range plan.Find[*plan.Scan](m.node) {
		table := plan.SetOf(scan.Columns()...)
		common = append(common, anyOf(lists.Map(own, func(list []*plan.Expr) *plan.Expr {
			return plan.And(slices.DeleteFunc(slices.Clone(list), func(e *plan.Expr) bool { return !table.Covers(e) })...)
		})))
	}
	var made distinctItems
	for i, list := range own {
		if m.has[i] = plan.And(append(list, m.has[i])...); !m.has[i].Is(true) && m.has[i].Op != plan.OpColumn {
			m.has[i] = made.add(m.has[i])
		}
	}
	m.node = compose.Filter(compose.Extend(compose.Filter(m.node, common...), made.items...), anyOf(m.has))
}

func anyOf(conditions []*plan.Expr) *plan.Expr {
	seen := map[string]bool{}
	return plan.Or(slices.DeleteFunc(slices.Clone(conditions), func(e *plan.Expr) (again bool) {
		again, seen[e.Key()] = seen[e.Key()], true
		return again
	})...)
}

func (m *merged) explode(explodes []*plan.Explode) *merged {
	list := m.read(0, explodes[0].List)
	node, member := compose.Explode(m.node, list, explodes[0].Outer)
	for i, n := range explodes {
		need(n.Outer == explodes[0].Outer && m.read(i, n.List).Key() == list.Key())
		m.columns[i][n.Member.ID] = member
	}
	m.node, m.grouped = node, false
	return m
}

// join needs the same keys in all plans. Where it matters that a row has no partner, the partners must be the same in all too.
func (m *merged) join(right *merged, joins []*plan.Join) *merged {
	kind, sides := joins[0].Type, [2]plan.Set{plan.SetOf(m.node.Columns()...), plan.SetOf(right.node.Columns()...)}
	need(kind == plan.Inner || kind == plan.Right || right.whole())
	need(kind != plan.Right && kind != plan.Full || m.whole())
	for i, n := range joins {
		need(n.Type == kind)
		maps.Copy(m.columns[i], right.columns[i])
		m.has[i] = plan.And(m.has[i], right.has[i])
	}
	if kind == plan.Scalar {
		value := m.read(0, joins[0].Right.Columns()[0].Ref())
		for i, n := range joins {
			need(m.read(i, n.Right.Columns()[0].Ref()).Column == value.Column)
		}
		columns := right.node.Columns()
		right.node = compose.Project(right.node, plan.Keep(columns[plan.Index(columns, value.Column)])...)
	}
	common, own := m.split(lists.Map(joins, func(n *plan.Join) []*plan.Expr { return n.Conditions }))
	for _, e := range slices.Concat(own...) {
		need(kind == plan.Inner && (sides[0].Covers(e) || sides[1].Covers(e)))
	}
	m.node, m.grouped = compose.Join(kind, m.node, right.node, common...), false
	m.filter(nil, own)
	return m
}

// aggregate needs the same keys in all plans. Each call takes only the rows of its own plan.
func (m *merged) aggregate(groups []*plan.Aggregate) *merged {
	var keys, calls distinctItems
	above := &merged{grouped: true}
	for i, n := range groups {
		need(len(n.Keys) == len(groups[0].Keys) && !plan.Follows(n.Calls))
		columns, has := map[plan.ID]*plan.Expr{}, plan.Bool(true)
		for k, key := range n.Keys {
			if columns[key.ID] = keys.add(m.read(i, key.Expr)); i == 0 {
				above.keys = append(above.keys, columns[key.ID])
			}
			need(columns[key.ID] == above.keys[k])
		}
		for _, c := range n.Calls {
			call := m.read(i, c.Expr)
			if !m.has[i].Is(true) {
				call = compose.Must(plan.Filtered(call, m.has[i]))
			}
			need(call.Type.Equal(c.Type))
			columns[c.ID] = calls.add(call)
		}
		if len(n.Keys) > 0 && !m.has[i].Is(true) {
			has = plan.Must(plan.OpGt, calls.add(countIf(m.has[i])), plan.Int(0))
		}
		above.columns, above.has = append(above.columns, columns), append(above.has, has)
	}
	above.node = compose.Must(plan.NewAggregate(plan.Origin{}, m.node, keys.items, calls.items))
	return above
}

func countIf(conditions ...*plan.Expr) *plan.Expr {
	return plan.Must(plan.OpCount, plan.If(plan.And(conditions...), plan.Int(1)))
}
