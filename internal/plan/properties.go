package plan

// This file has what each operator states about itself.

import "slices"

// Properties are what an analysis may assume of an operator without a rule for it. The zero value assumes nothing.
//
// A column passes through an operator unchanged exactly if it keeps its ID.
type Properties struct {
	// RowByRow holds if each row comes from one row of an input, or of each, whatever other rows there are.
	RowByRow bool
	// Monotone holds if more rows in an input can only add rows.
	Monotone bool
	// KeepsOrder holds if the rows come in the order of the inputs' rows.
	KeepsOrder bool
	// AddsNoRows holds if there are never more rows than the first input has.
	AddsNoRows bool
	// Computes lists the columns that are expressions over the input, with those that a projection passes on.
	Computes []Item
}

func mapping(items []Item) Properties {
	return Properties{RowByRow: true, Monotone: true, KeepsOrder: true, AddsNoRows: true, Computes: items}
}

var streaming = Properties{RowByRow: true, Monotone: true, KeepsOrder: true}

func (*Scan) Properties() Properties      { return streaming }
func (*Explode) Properties() Properties   { return streaming }
func (*Union) Properties() Properties     { return streaming }
func (n *Project) Properties() Properties { return mapping(n.Items) }
func (n *Flatten) Properties() Properties { return mapping(n.Items()) }
func (*Filter) Properties() Properties    { return mapping(nil) }
func (*Sort) Properties() Properties {
	return Properties{RowByRow: true, Monotone: true, AddsNoRows: true}
}
func (*Distinct) Properties() Properties { return Properties{Monotone: true, AddsNoRows: true} }
func (*Limit) Properties() Properties    { return Properties{AddsNoRows: true} }
func (n *Window) Properties() Properties { return Properties{AddsNoRows: true, Computes: n.Calls} }

func (n *Aggregate) Properties() Properties {
	return Properties{Monotone: len(n.Calls) == 0, AddsNoRows: len(n.Keys) > 0, Computes: slices.Concat(n.Keys, n.Calls)}
}

func (n *Join) Properties() Properties {
	return Properties{RowByRow: n.Type == Inner, Monotone: n.Type == Inner || n.Type == Semi, AddsNoRows: n.Type.Filters()}
}

// Every reports whether each operator of a plan has a property.
func Every(root Node, has func(Properties) bool) bool {
	return !HasNode(root, func(n Node) bool { return !has(n.Properties()) })
}

// Is reports whether a node is an operator of one type.
func Is[T Node](node Node) bool {
	_, ok := node.(T)
	return ok
}
