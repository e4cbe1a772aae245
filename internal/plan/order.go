package plan

// This file has the order of sources, which a plan's rows keep until an operator looks at several of them at once.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
)

// InSourceOrder reports whether a plan's rows come in the order of its sources: those of a union's inputs one after another,
// and a list's members as they stand.
func InSourceOrder(root Node) bool {
	if limit, ok := root.(*Limit); ok {
		return limit.InOrder
	}
	if stage := StageOf(root); stage != nil {
		return stage.Light
	}
	if HasSubquery(root) { // it will be a join
		return false
	}
	return root.Properties().KeepsOrder && !slices.ContainsFunc(root.Inputs(), func(input Node) bool { return !InSourceOrder(input) })
}

// NewFirst returns the limit that a user means: it cuts in the order of the sources if its input keeps that.
func NewFirst(origin Origin, input Node, count, offset int64) (*Limit, error) {
	n, err := NewLimit(origin, input, count, offset)
	if err == nil {
		n.InOrder = InSourceOrder(input) || InRounds(input)
	}
	return n, err
}

// Numbered adds a column that numbers rows from 1 as they come. The numbers mean something only as far as the input keeps the
// order of its sources.
func Numbered(input Node) (Node, SortKey) {
	place := Compute("place", Must(OpRowNumber))
	n, _ := NewWindow(Origin{}, input, nil, nil, place) // it reads no column
	n.InOrder = true
	return n, SortKey{Expr: place.Ref()}
}

// Sorted reports whether a node's rows have an order that a Sort gave them.
func Sorted(node Node) bool {
	if Is[*Sort](node) {
		return true
	}
	if len(node.Inputs()) == 1 && HasSubquery(node) { // it will be a join, which goes below the sort only for a select list
		return Is[*Project](node) && Is[*Sort](node.Inputs()[0])
	}
	return len(node.Inputs()) == 1 && (node.Properties().KeepsOrder || Is[*Limit](node)) && Sorted(node.Inputs()[0])
}

// TieBreak returns a node with the input's rows, and keys that order them as they come: as they were sorted, or else in the order
// of their sources, and failing those by some columns.
func TieBreak(origin Origin, input Node, columns []Column) (Node, []SortKey) {
	ties := lists.Map(columns, func(c Column) SortKey { return SortKey{Expr: c.Ref()} })
	if !Sorted(input) && !InSourceOrder(input) {
		return input, ties
	}
	place := Compute("place", Must(OpPlace))
	place.Hidden = true
	n, _ := Window{Input: input, Ties: ties, Calls: []Item{place}, InOrder: true}.Complete(origin) // the columns are the input's
	return n, []SortKey{{Expr: place.Ref()}}
}

// OrderedScans lists the scans whose order an operator depends on.
func OrderedScans(root Node) []*Scan {
	limit, limits := root.(*Limit)
	window, numbers := root.(*Window)
	groups, aggregates := root.(*Aggregate)
	if limits && limit.InOrder || numbers && window.InOrder || aggregates && groups.FollowsSources() {
		return Scans(root)
	}
	return slices.Concat(lists.Map(root.Inputs(), OrderedScans)...)
}
