package plan

// This file has every operator but the join and the window.

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Scan reads a source. Its columns are the source's fields, in order.
type Scan struct {
	node
	Source source.Source
}

// NewScan returns a scan with columns of its own.
func NewScan(origin Origin, from source.Source) *Scan {
	n := &Scan{node: node{origin: origin}, Source: from}
	for _, f := range from.Fields() {
		c := NewColumn(f.Name, f.Type)
		c.Table = from.Table()
		n.columns = append(n.columns, c)
	}
	return n
}

// Project computes its items for each row.
type Project struct {
	node
	Input Node
	Items []Item
	// Opens is set by Opened, where the projection gives the rows of that stage. An engine then need not compute its input.
	Opens *Stage
}

// NewProject returns a projection.
func NewProject(origin Origin, input Node, items []Item) (*Project, error) {
	n := &Project{node: over(origin, input, items), Input: input, Items: items}
	return n, n.check(false)
}

func over(origin Origin, input Node, items []Item) node {
	n := node{origin: origin, inputs: []Node{input}}
	for _, item := range items {
		n.columns, n.exprs = append(n.columns, item.Column), append(n.exprs, item.Expr)
	}
	return n
}

// passing starts a node that has its input's columns.
func passing(origin Origin, input Node, exprs ...*Expr) node {
	return node{origin: origin, inputs: []Node{input}, columns: input.Columns(), exprs: exprs}
}

// Filter keeps the rows for which its condition is true. A row for which it is NULL is dropped.
type Filter struct {
	node
	Input     Node
	Condition *Expr
}

// NewFilter returns a filter.
func NewFilter(origin Origin, input Node, condition *Expr) (*Filter, error) {
	condition, err := Condition(condition)
	if err != nil {
		return nil, err
	}
	n := &Filter{node: passing(origin, input, condition), Input: input, Condition: condition}
	return n, n.check(false)
}

// Flatten lifts a struct's fields to columns, which shadow those of the same name.
type Flatten struct {
	node
	Input  Node
	Struct *Expr
	Fields []Column
}

// NewFlatten returns a flatten of the struct that an expression gives.
func NewFlatten(origin Origin, input Node, from *Expr) (*Flatten, error) {
	switch from.Type.Kind {
	case types.KindStruct:
	case types.KindList, types.KindMap:
		return nil, fmt.Errorf("%s is a %s, not a struct; use Explode", from.Describe(), from.Type.Kind)
	case types.KindNull:
		return nil, fmt.Errorf("%s is NULL in every row, so it has no fields", from.Describe())
	default:
		return nil, fmt.Errorf("%s is %s, not a struct", from.Describe(), from.Type)
	}
	n := &Flatten{node: passing(origin, input, from), Input: input, Struct: from}
	for _, f := range from.Type.Fields {
		n.Fields = append(n.Fields, NewColumn(f.Name, f.Type))
	}
	n.columns = shadow(n.columns, n.Fields...)
	return n, n.check(false)
}

// Items gives each new column with the field that it reads.
func (n *Flatten) Items() []Item {
	items := make([]Item, len(n.Fields))
	for i, c := range n.Fields {
		items[i] = Item{Column: c, Expr: &Expr{Op: OpField, Args: []*Expr{n.Struct}, Name: c.Name, Type: c.Type}}
	}
	return items
}

// shadow appends columns, and hides the earlier ones that have their names. A column that comes with an alias of its
// own stands beside its namesakes instead.
func shadow(columns []Column, added ...Column) []Column {
	names := map[string]bool{}
	for _, c := range added {
		names[strings.ToLower(c.Name)] = c.Table == ""
	}
	columns = slices.Clone(columns)
	for i, c := range columns {
		columns[i].Hidden = c.Hidden || names[strings.ToLower(c.Name)]
	}
	return append(columns, added...)
}

// Explode repeats a row for each member of a list. If it is outer, a row with an empty or NULL list stays once, with a
// NULL member.
type Explode struct {
	node
	Input  Node
	List   *Expr
	Member Column
	Outer  bool
}

// NewExplode returns an explode whose member has the given alias and name. A map explodes into its entries.
func NewExplode(origin Origin, input Node, list *Expr, table, name string, outer bool) (*Explode, error) {
	if list.Type.Kind == types.KindMap {
		list = Must("map_entries", list)
	}
	t := Member(list.Type)
	if t == nil {
		return nil, fmt.Errorf("%s is %s, not a list; a struct is opened by Flatten", list.Describe(), list.Type.Brief())
	}
	n := &Explode{node: passing(origin, input, list), Input: input, List: list, Member: NewColumn(name, t), Outer: outer}
	n.Member.Table = table
	n.columns = shadow(n.columns, n.Member)
	return n, n.check(false)
}

// Aggregate gives one row for each value of its keys, NULL being a value. Without keys it gives one row, even for no
// input. Each of its Calls is one aggregate function of a scalar expression.
type Aggregate struct {
	node
	Input Node
	Keys  []Item
	Calls []Item
}

// NewAggregate returns an aggregation, whose columns are the keys and then the calls.
func NewAggregate(origin Origin, input Node, keys, calls []Item) (*Aggregate, error) {
	for _, key := range keys {
		if key.Expr.Has(IsAggregate) {
			return nil, errors.New("an aggregate cannot be a grouping key")
		}
	}
	for _, call := range calls {
		nested := func(arg *Expr) bool { return arg.Has(IsAggregate) }
		if !IsAggregate(call.Expr) || slices.ContainsFunc(call.Expr.Args, nested) {
			return nil, errors.New("an aggregate cannot stand inside another; use a second Agg")
		}
	}
	n := &Aggregate{node: over(origin, input, slices.Concat(keys, calls)), Input: input, Keys: keys, Calls: calls}
	return n, n.check(true)
}

// Union gives the rows of all its inputs, duplicates too. The inputs' columns match by position.
type Union struct {
	node
}

// NewUnion returns a union with the first input's names. Columns are converted to their common types.
func NewUnion(origin Origin, inputs ...Node) (*Union, error) {
	n := &Union{node{origin: origin}}
	for _, c := range Visible(inputs[0].Columns()) {
		n.columns = append(n.columns, NewColumn(c.Name, c.Type))
	}
	for _, input := range inputs[1:] {
		columns := Visible(input.Columns())
		if len(columns) != len(n.columns) {
			return nil, fmt.Errorf("one side has %d columns and the other %d", len(n.columns), len(columns))
		}
		for i, c := range columns {
			t, ok := types.Common(n.columns[i].Type, c.Type)
			if !ok {
				return nil, fmt.Errorf("%q is %s on one side and %s on the other; cast one of them",
					n.columns[i].Name, n.columns[i].Type.Brief(), c.Type.Brief())
			}
			n.columns[i].Type = t
		}
	}
	var err error
	n.inputs, err = lists.TryMap(inputs, func(input Node) (Node, error) { return conform(input, n.columns) })
	if err != nil {
		return nil, err
	}
	return n, nil
}

// conform gives an input exactly the types of the model, and no hidden columns.
func conform(input Node, model []Column) (Node, error) {
	items := Keep(Visible(input.Columns())...)
	changed := len(items) != len(input.Columns())
	for i, item := range items {
		if !item.Type.Equal(model[i].Type) {
			converted, err := Cast(item.Expr, model[i].Type)
			if err != nil {
				return nil, err
			}
			items[i], changed = Compute(item.Name, converted), true
		}
	}
	if !changed {
		return input, nil
	}
	return NewProject(Origin{}, input, items)
}

// Distinct keeps one of each set of rows that agree on the visible columns.
type Distinct struct {
	node
	Input Node
}

// NewDistinct returns a duplicate removal.
func NewDistinct(origin Origin, input Node) *Distinct {
	n := &Distinct{node: passing(origin, input), Input: input}
	n.columns = Visible(n.columns)
	return n
}

// SortKey is one key of an order. NULLs come last in either direction, unless NullsFirst is set.
type SortKey struct {
	Expr       *Expr
	Descending bool
	NullsFirst bool
}

// Sort orders its rows. The order lasts through Project, Filter, Flatten, Explode and Limit, and no other node.
type Sort struct {
	node
	Input Node
	Keys  []SortKey
}

// NewSort returns a sort.
func NewSort(origin Origin, input Node, keys []SortKey) (*Sort, error) {
	n := &Sort{node: passing(origin, input), Input: input, Keys: keys}
	for _, key := range keys {
		n.exprs = append(n.exprs, key.Expr)
	}
	return n, n.check(false)
}

// Limit skips Offset rows and keeps the next Count. Rows that its input's order does not tell apart follow the
// canonical order: ascending by each column in turn.
type Limit struct {
	node
	Input         Node
	Count, Offset int64
	InOrder       bool // the order of the sources stands in place of the canonical one
}

// Ties lists the columns by which the limit orders rows that are otherwise tied: the visible ones, and then the hidden ones.
func (n *Limit) Ties() []Column {
	return append(Visible(n.columns), slices.DeleteFunc(slices.Clone(n.columns), func(c Column) bool { return !c.Hidden })...)
}

// Endless is the count of a limit that only skips rows. Engines add the two, and refuse a sum near the largest integer.
const Endless = 1 << 60

// NewLimit returns a limit.
func NewLimit(origin Origin, input Node, count, offset int64) (*Limit, error) {
	if count < 0 || offset < 0 {
		return nil, errors.New("a count of rows cannot be negative")
	}
	return &Limit{node: passing(origin, input), Input: input, Count: count, Offset: offset}, nil
}
