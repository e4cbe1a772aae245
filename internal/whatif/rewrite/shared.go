package rewrite

// This file cuts once the floats that a plan computes twice.
//
// A correlated subquery reads the outer rows a second time, and is joined back to them on the values that it took. Two runs of a
// sum can differ in the last bit, so with a cut of each that join would miss.

import (
	"fmt"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// summing names a node that gathers floats from many rows, and gives nothing for any other. The name is made of its columns, since
// a view or Coarsen makes a copy of it for each use.
func summing(node plan.Node) string {
	if !slices.ContainsFunc(node.Properties().Computes, func(item plan.Item) bool {
		return plan.IsAggregate(item.Expr) && item.Type.Kind == types.KindFloat && item.Expr.Op != plan.OpMin && item.Expr.Op != plan.OpMax
	}) {
		return ""
	}
	return fmt.Sprint(lists.Map(node.Columns(), func(c plan.Column) plan.ID { return c.ID }))
}

// usesOfSums counts how often a plan reads each such node.
func usesOfSums(root plan.Node) map[string]int {
	uses := map[string]int{}
	for node := range plan.Nodes(root) {
		uses[summing(node)]++
	}
	delete(uses, "")
	return uses
}

// sharesSums reports whether a plan reads a sum that the rest of the query reads too.
func (w *rewriter) sharesSums(root plan.Node) bool {
	for name, uses := range usesOfSums(root) {
		if uses < w.uses[name] {
			return true
		}
	}
	return false
}

// once gives each use of a node the same cut.
func (w *rewriter) once(node plan.Node, need plan.Set) (r relation, err error) {
	r, done := w.cut[summing(node)]
	if !done {
		if r, err = w.node(node, plan.SetOf(node.Columns()...)); err == nil {
			r, err = w.cutRows(node.Origin(), r, "the query reads its sums twice")
		}
		w.cut[summing(node)] = r
	}
	return r.only(need), err
}
