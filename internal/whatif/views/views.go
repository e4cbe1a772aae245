// Package views rewrites a query over base tables so that it has the variables of parameterized views.
//
// Read views.go first. A declaration in a view changes a column of one base table, and its context is the join below it:
// some tables and the conditions between them. The price of a plan may depend on the customer that it is joined to. A
// query that reads the column is answerable if, wherever it does, it makes that same join (match.go). The declaration is
// then put on top of that join in the query (block.go). A query that does not read the column is answerable as it is.
package views

import (
	"cmp"
	"errors"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/declare"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// Views holds the changes that some views make to base tables, in the order in which they apply.
type Views struct {
	changes []*change
}

// change is a declaration, in terms of the columns of its view's tables.
type change struct {
	kind       provenance.Kind
	origin     plan.Origin
	tables     []*plan.Scan
	conditions []*plan.Expr
	// owner is the position among the tables of the one whose column changes. Optional rows have neither.
	owner  int
	target plan.Column
	expr   *plan.Expr // the column's new value, or else the variable
	cell   *plan.Expr // of a choice
	domain []any
}

// Read finds the changes of views. Those of one view apply from the bottom up, and views apply in their order, except that
// views without value variables come first: a choice must be made before a join on it.
func Read(roots []plan.Node) (*Views, error) {
	var early, late []*change
	for _, root := range roots {
		r := &reader{}
		if err := r.find(root); err != nil {
			return nil, err
		}
		if len(r.changes) == 0 {
			return nil, provenance.Blame(root.Origin(), errors.New("nothing in the view varies; give Using a frame made by Parameterize, Choice or Optional"))
		}
		if err := r.checkOnce(root); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(r.changes, func(c *change) bool { return c.kind == provenance.Value }) {
			late = append(late, r.changes...)
		} else {
			early = append(early, r.changes...)
		}
	}
	v := &Views{}
	for _, c := range append(early, late...) {
		if !slices.ContainsFunc(v.changes, func(earlier *change) bool { return earlier.is(c.origin) }) {
			v.changes = append(v.changes, c)
		}
	}
	return v, nil
}

// is reports whether the change is the declaration with that origin.
func (c *change) is(origin plan.Origin) bool {
	return c.origin.Call.(*lazy.Frame).SameCall(origin.Call.(*lazy.Frame))
}

// anchors lists the tables whose rows the change touches.
func (c *change) anchors() []*plan.Scan {
	if c.kind == provenance.Row {
		return c.tables
	}
	return c.tables[c.owner : c.owner+1]
}

// Retype returns the query with a float in place of each column that the views parameterize. Root is the query's plan. A
// column that the query parameterizes by the same declaration is left alone, since that declaration converts it.
func (v *Views) Retype(query *lazy.Frame, root plan.Node) *lazy.Frame {
	own := declare.All(root)
	return query.WithSources(func(n plan.Node) plan.Node {
		scan, ok := n.(*plan.Scan)
		if !ok {
			return n
		}
		items, retyped := plan.Keep(scan.Columns()...), false
		for _, c := range v.changes {
			if c.kind != provenance.Value || !sameSource(c.tables[c.owner].Source, scan.Source) ||
				slices.ContainsFunc(own, func(d *declare.Declaration) bool { return c.is(d.Origin()) }) {
				continue
			}
			i := slices.Index(c.tables[c.owner].Columns(), c.target)
			if t, ok := types.Common(items[i].Type, c.expr.Type); ok && !t.Equal(items[i].Type) {
				items[i], retyped = plan.Compute(items[i].Name, compose.Cast(scan.Columns()[i].Ref(), t)), true
				items[i].Table = scan.Columns()[i].Table
			}
		}
		if !retyped {
			return n
		}
		return compose.Project(scan, items...)
	})
}

// sameSource reports whether two sources give the same rows.
func sameSource(a, b source.Source) bool {
	x, isRows := a.(*source.Rows)
	y, alsoRows := b.(*source.Rows)
	if !isRows || !alsoRows || a == b {
		return a == b || reflect.DeepEqual(a, b)
	}
	return reflect.DeepEqual(x.Columns, y.Columns) && slices.EqualFunc(x.Values, y.Values, func(a, b []any) bool { return types.Same(a, b) })
}

// overlap reports whether two sources read a file in common.
func overlap(a, b source.Source) bool {
	x, isFile := a.(*source.File)
	y, alsoFile := b.(*source.File)
	if !isFile || !alsoFile {
		return false
	}
	real := func(path string) string {
		resolved, _ := filepath.EvalSymlinks(path) // a path that is not local stays as it is
		return cmp.Or(resolved, path)
	}
	paths := map[string]bool{}
	for _, path := range x.Paths() {
		paths[real(path)] = true
	}
	return slices.ContainsFunc(y.Paths(), func(path string) bool { return paths[real(path)] })
}

// substitute replaces columns, and derives the types above them again.
func substitute(e *plan.Expr, columns map[plan.ID]*plan.Expr) (*plan.Expr, error) {
	for _, id := range e.Reads() {
		if columns[id] == nil {
			return nil, errors.New("it reads a copy of a column from before that was parameterized")
		}
	}
	return e.Uncast().Substitute(columns)
}

func reads(e *plan.Expr, id plan.ID) bool { return slices.Contains(e.Reads(), id) }

// mostParts is the size past which an expression is no longer put in the place of a column.
const mostParts = 2000
