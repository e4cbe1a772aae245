package views

// This file matches a view's tables and conditions to a query's.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/whatif/declare"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// mostTries bounds the search for the ways in which a query's tables can stand for a view's.
const mostTries = 100_000

// apply makes a change for each of the block's tables that it touches, and reports whether there was one.
func (b *block) apply(v *Views, c *change) (applied bool, err error) {
	var made [][]*leaf
	for _, l := range b.leaves {
		if l.scan == nil || slices.ContainsFunc(l.declared, func(d *declare.Declaration) bool { return c.is(d.Origin()) }) {
			continue
		}
		for _, table := range c.anchors() {
			var failure error
			switch {
			case sameSource(table.Source, l.scan.Source):
				if err := v.checkOrder(c, l); err != nil {
					return false, err
				}
				var match []*leaf
				if match, failure = b.match(c, table, l); failure == nil && !slices.ContainsFunc(made, func(m []*leaf) bool { return slices.Equal(m, match) }) {
					made = append(made, match)
					failure = b.declare(c, match)
				}
			case overlap(table.Source, l.scan.Source):
				return false, provenance.Refuse(l.scan.Origin(), "the view reads the same file in another way, so their rows "+
					"cannot be matched; use one frame for both")
			}
			if failure != nil && c.kind == provenance.Row {
				return false, failure
			}
			if failure != nil {
				b.spoilt[l.scan.Columns()[slices.Index(table.Columns(), c.target)].ID] = failure
			}
		}
	}
	return len(made) > 0, nil
}

// checkOrder refuses a table whose own declarations in the query read a column that the view changes, other than to
// change it too. They come first, and so would read its old value.
func (v *Views) checkOrder(c *change, l *leaf) error {
	i := slices.Index(c.tables[c.owner].Columns(), c.target)
	for _, d := range l.declared {
		inView := slices.ContainsFunc(v.changes, func(other *change) bool { return other.is(d.Origin()) })
		if i >= 0 && i != d.Index && !inView && reads(d.Expr, d.Input.Columns()[i].ID) {
			return provenance.Refuse(d.Origin(), "it reads %q, which the view changes only afterwards; declare both in the view", c.target.Name)
		}
	}
	return nil
}

// match finds the one way in which leaves stand for the change's tables, given one of them, such that the block's
// conditions imply those of the view.
func (b *block) match(c *change, table *plan.Scan, anchor *leaf) ([]*leaf, error) {
	facts := newFacts(b.conditions)
	var found [][]*leaf
	var lacking *plan.Expr
	tries := 0
	var extend func(match []*leaf)
	extend = func(match []*leaf) {
		columns := c.columns(match)
		for _, condition := range c.conditions {
			if e, err := substitute(condition, columns); err == nil && !facts.imply(e) {
				lacking = condition
				return
			}
		}
		if len(match) == len(c.tables) {
			found = append(found, slices.Clone(match))
			return
		}
		next := c.tables[len(match)]
		for _, l := range b.leaves {
			if tries++; tries < mostTries && len(found) < 2 && l.scan != nil && (l == anchor) == (next == table) &&
				!slices.Contains(match, l) && sameSource(next.Source, l.scan.Source) {
				extend(append(match, l))
			}
		}
	}
	extend(nil)

	what := fmt.Sprintf("%s.%s", tableName(table), c.target.Name)
	if c.kind == provenance.Row {
		what = "the rows of " + tableName(table)
	}
	var others []string
	for _, t := range c.tables {
		if t != table {
			others = append(others, tableName(t))
		}
	}
	at := anchor.scan.Origin()
	switch {
	case len(found) > 1 || tries >= mostTries:
		return nil, provenance.Refuse(at, "%s makes %s depend on %s, and the query joins them in more than one way; "+
			"build the query on the parameterized frame itself", provenance.Operator(c.origin), what, strings.Join(others, " and "))
	case len(found) == 1:
		return found[0], nil
	case lacking != nil:
		return nil, provenance.Refuse(at, "%s defines %s only where %s, and the query reads it without that condition; "+
			"add the condition to the query, or take it out of the view", provenance.Operator(c.origin), what, c.write(lacking))
	default:
		return nil, provenance.Refuse(at, "%s defines %s only in a join with %s, and the query reads it without that inner join; "+
			"join them as the view does, or parameterize the table itself", provenance.Operator(c.origin), what, strings.Join(others, " and "))
	}
}

// write gives a condition of the view with each column's table in front.
func (c *change) write(e *plan.Expr) string {
	named := map[plan.ID]*plan.Expr{}
	for _, table := range c.tables {
		for _, column := range table.Columns() {
			column.Name = strings.TrimPrefix(column.Table+"."+column.Name, ".")
			named[column.ID] = column.Ref()
		}
	}
	return provenance.Write(compose.Substitute(e, named))
}

// columns maps the columns of the change's first tables to those of the leaves that stand for them.
func (c *change) columns(match []*leaf) map[plan.ID]*plan.Expr {
	columns := map[plan.ID]*plan.Expr{}
	for i, l := range match {
		maps.Copy(columns, plan.Bind(c.tables[i].Columns(), plan.Refs(l.scan.Columns())))
	}
	return columns
}

// declare joins the matched leaves as the view does, and puts the declaration on top.
func (b *block) declare(c *change, match []*leaf) error {
	columns := c.columns(match)
	inQuery := func(e *plan.Expr) *plan.Expr { return compose.Substitute(e, columns) }
	var conditions []condition
	for _, e := range append([]*plan.Expr{c.expr}, c.conditions...) {
		for _, id := range inQuery(e).Reads() {
			if b.spoilt[id] != nil {
				return b.spoilt[id]
			}
		}
		conditions = append(conditions, condition{inQuery(e), c.origin})
	}
	whole, err := b.join(match, conditions[1:])
	if err != nil {
		return err
	}
	d := &declare.Declaration{Kind: c.kind, Input: whole.node, Domain: c.domain}
	if d.Expr, err = substitute(inQuery(c.expr), b.current); err != nil {
		return provenance.Refuse(c.origin, "after the views before it, %v", err)
	}
	if c.kind == provenance.Row {
		whole.node, err = d.Filter(c.origin)
		return err
	}
	target := columns[c.target.ID].Column
	if slices.ContainsFunc(whole.joined, func(e *plan.Expr) bool { return reads(e, target) }) {
		return provenance.Refuse(c.origin, "an earlier view joins or filters on %q before it varies; put this view first", c.target.Name)
	}
	if c.kind == provenance.Choice {
		if d.Cell, err = substitute(inQuery(c.cell), b.current); err != nil || !d.Cell.Type.Equal(c.cell.Type) {
			return provenance.Refuse(c.origin, "%q is parameterized; make the choice first", c.target.Name)
		}
		whole.node, err = d.Filter(c.origin)
		return err
	}
	item := plan.Compute(c.target.Name, d.Expr)
	b.current[target] = item.Ref()
	whole.node, err = plan.NewProject(c.origin, whole.node, append(plan.Keep(whole.node.Columns()...), item))
	return err
}

// facts is what a block's conditions say of each of its rows.
type facts struct {
	stated map[string]bool
	equal  map[string]string // leads from an expression towards the one that stands for all those equal to it
}

func newFacts(conditions []condition) facts {
	f := facts{stated: map[string]bool{}, equal: map[string]string{}}
	for _, c := range conditions {
		f.stated[canonical(c.Expr)] = true
		if c.Op == plan.OpEq {
			if a, b := f.class(c.Args[0]), f.class(c.Args[1]); a != b {
				f.equal[a] = b
			}
		}
	}
	return f
}

func (f facts) class(e *plan.Expr) string {
	key := e.Key()
	for f.equal[key] != "" {
		key = f.equal[key]
	}
	return key
}

// imply knows a condition that is stated, and an equality that follows from others.
func (f facts) imply(e *plan.Expr) bool {
	return f.stated[canonical(e)] || e.Op == plan.OpEq && e.Args[0].Key() != e.Args[1].Key() && f.class(e.Args[0]) == f.class(e.Args[1])
}

// canonical is the same for a < b and b > a.
func canonical(e *plan.Expr) string {
	if flipped, ok := map[plan.Op]plan.Op{plan.OpGt: plan.OpLt, plan.OpGe: plan.OpLe}[e.Op]; ok {
		return plan.Must(flipped, e.Args[1], e.Args[0]).Key()
	}
	return e.Key()
}
