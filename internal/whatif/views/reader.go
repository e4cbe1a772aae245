package views

// This file reads a view as changes to base tables.

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/whatif/declare"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// reader finds the changes of one view.
type reader struct {
	changes []*change
	top     plan.Origin // the declaration being read, which is blamed for an operator that the user did not write
}

// context is a join of tables, with the columns of its result in terms of theirs. A table's column stands for its value
// after the changes so far.
type context struct {
	tables     []*plan.Scan
	conditions []*plan.Expr
	columns    map[plan.ID]*plan.Expr
}

// find reads each topmost declaration. What stands above it changes no base table.
func (r *reader) find(n plan.Node) error {
	if declare.Of(n) != nil {
		r.top = n.Origin()
		_, err := r.read(n)
		return err
	}
	for _, input := range n.Inputs() {
		if err := r.find(input); err != nil {
			return err
		}
	}
	return nil
}

// checkOnce refuses a view that has a changed table twice, since a query's table could stand for either.
func (r *reader) checkOnce(root plan.Node) error {
	for _, c := range r.changes {
		for _, scan := range plan.Scans(root) {
			if slices.ContainsFunc(c.anchors(), func(t *plan.Scan) bool { return t != scan && sameSource(t.Source, scan.Source) }) {
				return provenance.Refuse(c.origin, "the view reads %s twice, so it is unclear which of them a query means; "+
					"build the query on the parameterized frame itself", tableName(scan))
			}
		}
	}
	return nil
}

func tableName(scan *plan.Scan) string {
	return cmp.Or(scan.Source.Table(), provenance.Operator(scan.Origin()))
}

func (r *reader) read(n plan.Node) (context, error) {
	c := context{columns: map[plan.ID]*plan.Expr{}}
	if n.Origin().Kind == provenance.OutcomeKind {
		return c, provenance.Refuse(r.top, "the view reads an outcome, which is no table that a query's could be matched to; "+
			"build the query on the parameterized frame itself, and leave Using out")
	}
	for _, input := range n.Inputs() {
		below, err := r.read(input)
		if err != nil {
			return c, err
		}
		c.tables, c.conditions = append(c.tables, below.tables...), append(c.conditions, below.conditions...)
		maps.Copy(c.columns, below.columns)
	}
	if d := declare.Of(n); d != nil {
		if err := r.declaration(d, c); err != nil {
			return c, provenance.Refuse(n.Origin(), "%v", err)
		}
		return c, nil
	}
	if scan, ok := n.(*plan.Scan); ok {
		c.tables, c.columns = []*plan.Scan{scan}, plan.Bind(scan.Columns(), plan.Refs(scan.Columns()))
		return c, nil
	}
	items, conditions, ok := transparent(n)
	if !ok {
		at := n.Origin()
		if !at.Known() {
			at = r.top
		}
		return c, provenance.Refuse(at, "below its declarations a view may have only inner joins, filters and "+
			"projections; build the query on the parameterized frame itself, and leave Using out")
	}
	for _, item := range items {
		// A column that cannot be traced is a fault only once something reads it.
		if e, err := substitute(item.Expr, c.columns); err == nil && !compose.Longer(e, mostParts) {
			c.columns[item.ID] = e
		}
	}
	for _, condition := range conditions {
		e, err := substitute(condition, c.columns)
		if err != nil {
			return c, provenance.Refuse(n.Origin(), "%v", err)
		}
		c.conditions = append(c.conditions, plan.Conjuncts(e)...)
	}
	return c, nil
}

// transparent reads a node as part of a join: the columns that it computes, and the conditions that it sets.
func transparent(node plan.Node) (items []plan.Item, conditions []*plan.Expr, ok bool) {
	if plan.Is[*plan.Filter](node) || plan.Is[*plan.Join](node) {
		return nil, node.Exprs(), node.Properties().RowByRow && declare.Of(node) == nil
	}
	return node.Properties().Computes, nil, (plan.Is[*plan.Project](node) || plan.Is[*plan.Flatten](node)) && declare.Of(node) == nil
}

func (r *reader) declaration(d *declare.Declaration, below context) (err error) {
	c := &change{kind: d.Kind, origin: d.Origin(), tables: below.tables, conditions: below.conditions, domain: d.Domain}
	r.changes = append(r.changes, c)
	// Every SELECT without FROM scans an equal row, which would match them all.
	if d.Kind == provenance.Row && slices.ContainsFunc(c.tables, func(t *plan.Scan) bool { return !t.Origin().Known() }) {
		return errors.New("some of its rows come from no table, so a query's cannot be matched to them; " +
			"build the query on the parameterized frame itself")
	}
	if c.expr, err = substitute(d.Expr, below.columns); err != nil || d.Kind == provenance.Row {
		return err
	}
	old := d.Input.Columns()[d.Index]
	base, err := substitute(old.Ref(), below.columns)
	if err != nil {
		return err
	}
	if base.Op == plan.OpCast && slices.ContainsFunc(r.changes, func(earlier *change) bool { return reads(base, earlier.target.ID) }) {
		base = base.Args[0] // to the type that an earlier change gave it
	}
	root, path, isPath := base.Path()
	if !isPath {
		return fmt.Errorf("%q is computed in the view, so no table has it; parameterize a column that it is computed from", old.Name)
	}
	for i, table := range c.tables {
		if j := plan.Index(table.Columns(), root.Column); j >= 0 {
			c.owner, c.target = i, table.Columns()[j]
		}
	}
	if slices.ContainsFunc(c.conditions, func(e *plan.Expr) bool { return reads(e, c.target.ID) }) {
		return fmt.Errorf("the view joins or filters on %q before it varies, so it is unclear which value a query's "+
			"conditions mean; declare it on its table, before the join", c.target.Name)
	}
	if d.Kind == provenance.Choice {
		c.cell, err = substitute(d.Cell, below.columns)
		if err == nil && c.cell.Has(func(e *plan.Expr) bool { return e.Op == plan.OpCast }) {
			err = fmt.Errorf("%q is parameterized; make the choice first", old.Name)
		}
	} else {
		base, c.expr = compose.Cast(base, d.Expr.Type), declare.WithField(root, path, c.expr)
	}
	maps.DeleteFunc(below.columns, func(_ plan.ID, e *plan.Expr) bool {
		whole, other, isPath := e.Path()
		n := min(len(path), len(other))
		elsewhere := isPath && whole.Column == c.target.ID && !slices.Equal(path[:n], other[:n])
		return reads(e, c.target.ID) && !elsewhere
	})
	below.columns[d.Columns()[d.Index].ID] = base
	return err
}
