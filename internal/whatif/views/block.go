package views

// This file takes a query's joins apart, and puts them together again around the declarations.

import (
	"fmt"
	"maps"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/whatif/declare"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// Apply rewrites a query that Retype gave, or refuses it.
func (v *Views) Apply(root plan.Node) (plan.Node, error) {
	if err := v.checkEqualRows(root); err != nil {
		return nil, err
	}
	return v.rewrite(root, plan.SetOf(plan.Visible(root.Columns())...), nil)
}

// block is a largest part of a query that only joins, filters and projects.
type block struct {
	leaves     []*leaf
	conditions []condition
	// columns gives the query's columns in terms of the leaves': those of a table's scan, or of any other node.
	columns map[plan.ID]*plan.Expr
	// current gives each of those after the changes so far.
	current map[plan.ID]*plan.Expr
	// spoilt has the reason for each column whose change could not be made.
	spoilt map[plan.ID]error
}

type condition struct {
	*plan.Expr
	origin plan.Origin
}

// leaf is an input of a block.
type leaf struct {
	node     plan.Node
	scan     *plan.Scan // if it is a table, which may have declarations of its own
	declared []*declare.Declaration
	group    *group
}

// group is some leaves that have been joined.
type group struct {
	node   plan.Node
	joined []*plan.Expr // the conditions, in terms of the leaves' columns
}

// rewrite takes the declarations that stand above the node in the query, and so need not be made again below.
func (v *Views) rewrite(n plan.Node, need plan.Set, above []plan.Origin) (plan.Node, error) {
	b := &block{columns: map[plan.ID]*plan.Expr{}, current: map[plan.ID]*plan.Expr{}, spoilt: map[plan.ID]error{}}
	b.add(n)
	if len(b.leaves) == 1 && b.leaves[0].node == n && b.leaves[0].scan == nil {
		if declare.Of(n) != nil {
			above = append(slices.Clip(above), n.Origin())
		}
		below := compose.NeededBelow(n, need)
		inputs, err := lists.TryMap(n.Inputs(), func(input plan.Node) (plan.Node, error) { return v.rewrite(input, below, above) })
		if err != nil {
			return nil, err
		}
		return plan.WithInputs(n, inputs...), nil
	}

	used := plan.Set{}
	for _, c := range need.Columns(n.Columns()) {
		used.AddReads(b.columns[c.ID])
	}
	for _, c := range b.conditions {
		used.AddReads(c.Expr)
	}
	changed := false
	for _, l := range b.leaves {
		l.group = &group{node: l.node}
		if l.scan == nil {
			rewritten, err := v.rewrite(l.node, used, above)
			if err != nil {
				return nil, err
			}
			l.group.node, changed = rewritten, changed || rewritten != l.node
		}
	}
	for _, c := range v.changes {
		if slices.ContainsFunc(above, c.is) {
			continue
		}
		applied, err := b.apply(v, c)
		if err != nil {
			return nil, err
		}
		changed = changed || applied
	}
	for _, id := range slices.Sorted(maps.Keys(b.spoilt)) {
		if used[id] {
			return nil, b.spoilt[id]
		}
	}
	if !changed {
		return n, nil
	}
	return b.finish(n)
}

// add takes a node into the block.
func (b *block) add(n plan.Node) {
	if b.addTable(n) {
		return
	}
	items, conditions, ok := transparent(n)
	if ok {
		leaves, earlier := len(b.leaves), len(b.conditions)
		for _, input := range n.Inputs() {
			b.add(input)
		}
		computed := map[plan.ID]*plan.Expr{}
		for _, item := range items {
			computed[item.ID] = compose.Substitute(item.Expr, b.columns)
			ok = ok && !compose.Longer(computed[item.ID], mostParts)
		}
		for _, c := range conditions {
			for _, e := range plan.Conjuncts(compose.Substitute(c, b.columns)) {
				b.conditions = append(b.conditions, condition{e, n.Origin()})
			}
		}
		if maps.Copy(b.columns, computed); ok {
			return
		}
		b.leaves, b.conditions = b.leaves[:leaves], b.conditions[:earlier]
	}
	b.leaves = append(b.leaves, &leaf{node: n})
	for _, c := range n.Columns() {
		b.columns[c.ID], b.current[c.ID] = c.Ref(), c.Ref()
	}
}

// addTable takes a scan, or a declaration on one whose columns are still all in their places.
func (b *block) addTable(n plan.Node) bool {
	l := &leaf{node: n}
	for below := n; l.scan == nil; {
		scan, isScan := below.(*plan.Scan)
		switch {
		case isScan:
			l.scan = scan
			continue
		case declare.Of(below) != nil:
			l.declared = append(l.declared, declare.Of(below))
		case below == n || !inPlace(below):
			return false
		}
		below = below.Inputs()[0]
	}
	for i, c := range n.Columns() {
		base := l.scan.Columns()[i]
		if _, err := plan.Cast(base.Ref(), c.Type); err != nil {
			return false
		}
	}
	for i, c := range n.Columns() {
		base := l.scan.Columns()[i]
		b.columns[c.ID], b.current[base.ID] = compose.Cast(base.Ref(), c.Type), c.Ref()
	}
	b.leaves = append(b.leaves, l)
	return true
}

// inPlace reports whether a node gives its input's columns as they are, or as Retype converts them.
func inPlace(n plan.Node) bool {
	p, ok := n.(*plan.Project)
	return ok && slices.EqualFunc(p.Items, p.Input.Columns(), func(item plan.Item, c plan.Column) bool {
		e := item.Expr
		if e.Op == plan.OpCast && !p.Origin().Known() {
			e = e.Args[0]
		}
		return e.Op == plan.OpColumn && e.Column == c.ID
	})
}

// join merges the leaves' groups into one, by conditions that read only those leaves.
func (b *block) join(leaves []*leaf, conditions []condition) (*group, error) {
	whole := leaves[0].group
	pending := map[*plan.Expr]plan.Origin{}
	var order []*plan.Expr
	for _, c := range conditions {
		e, err := substitute(c.Expr, b.current)
		if err != nil {
			return nil, provenance.Refuse(c.origin, "%v", err)
		}
		pending[e], order = c.origin, append(order, e)
	}
	ready := func(nodes ...plan.Node) []*plan.Expr {
		have := plan.Set{}
		for _, n := range nodes {
			have.Add(n.Columns()...)
		}
		return slices.DeleteFunc(slices.Clone(order), func(e *plan.Expr) bool { return !have.Covers(e) })
	}
	for {
		for _, e := range ready(whole.node) {
			var err error
			if whole.node, err = plan.NewFilter(pending[e], whole.node, e); err != nil {
				return nil, err
			}
			order = slices.DeleteFunc(order, func(other *plan.Expr) bool { return other == e })
		}
		// The next group is one that a condition leads to, so that there is no cross product where the query has none.
		var next *group
		for _, l := range leaves {
			if g := l.group; g != whole && (next == nil || len(ready(whole.node, g.node)) > len(ready(g.node))) {
				next = g
			}
		}
		if next == nil {
			break
		}
		whole.node, whole.joined = compose.Join(plan.Inner, whole.node, next.node), append(whole.joined, next.joined...)
		for _, l := range b.leaves {
			if l.group == next {
				l.group = whole
			}
		}
	}
	for _, c := range conditions {
		whole.joined = append(whole.joined, c.Expr)
	}
	return whole, nil
}

// finish joins what is left, and gives the columns of the node that the block was.
func (b *block) finish(n plan.Node) (plan.Node, error) {
	done := map[string]bool{}
	for _, l := range b.leaves {
		for _, e := range l.group.joined {
			done[e.Key()] = true
		}
	}
	whole, err := b.join(b.leaves, slices.DeleteFunc(b.conditions, func(c condition) bool { return done[c.Key()] }))
	if err != nil {
		return nil, err
	}
	exprs := make([]*plan.Expr, len(n.Columns()))
	for i, c := range n.Columns() {
		if exprs[i], err = substitute(b.columns[c.ID], b.current); err == nil && !exprs[i].Type.Equal(c.Type) {
			err = fmt.Errorf("%q is %s in the query and %s in the view", c.Name, c.Type.Brief(), exprs[i].Type.Brief())
		}
		if err != nil {
			return nil, provenance.Refuse(n.Origin(), "%v; build the query on the parameterized frame itself", err)
		}
	}
	return compose.Alias(whole.node, n.Columns(), exprs), nil
}
