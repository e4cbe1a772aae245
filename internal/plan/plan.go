// Package plan is the nested bag algebra: typed expressions, and operators that derive their own columns.
//
// Read plan.go first, then nodes.go, expr.go and catalogue.go. Plans are immutable. Names are resolved before a plan is built, and
// from then on a column is known by its ID. The constructors refuse what is ill typed, so analyses and dialects need
// not check again. Analyses rewrite plans into plans with the traversals of walk.go.
package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// ID identifies a column. An operator that passes a column on keeps its ID.
type ID int64

var lastID atomic.Int64

// Column is one output of a node.
type Column struct {
	ID     ID
	Name   string
	Table  string // the alias that tells it from others of its name; may be empty
	Type   *types.Type
	Hidden bool // shadowed or merged: reached only through its alias, and no part of a result
}

// NewColumn returns a column with an ID of its own.
func NewColumn(name string, t *types.Type) Column {
	return Column{ID: ID(lastID.Add(1)), Name: name, Type: t}
}

// Ref returns the expression that reads the column.
func (c Column) Ref() *Expr { return &Expr{Op: OpColumn, Column: c.ID, Name: c.Name, Type: c.Type} }

// Refs returns the expressions that read the columns.
func Refs(columns []Column) []*Expr { return lists.Map(columns, Column.Ref) }

// Bind maps each column to the expression at its position, for Expr.Substitute.
func Bind(columns []Column, exprs []*Expr) map[ID]*Expr {
	bound := make(map[ID]*Expr, len(columns))
	for i, c := range columns {
		bound[c.ID] = exprs[i]
	}
	return bound
}

// Visible returns the columns that are part of a result.
func Visible(columns []Column) []Column {
	return slices.DeleteFunc(slices.Clone(columns), func(c Column) bool { return c.Hidden })
}

// Index returns the place of a column among some, or -1.
func Index(columns []Column, id ID) int {
	return slices.IndexFunc(columns, func(c Column) bool { return c.ID == id })
}

// Result returns the names and types of a plan's result. It fails if two columns have one name, which Uniquely prevents.
func Result(root Node) ([]types.Field, error) {
	var fields []types.Field
	seen := map[string]bool{}
	for _, c := range Visible(root.Columns()) {
		if seen[strings.ToLower(c.Name)] {
			return nil, fmt.Errorf("the result has two columns named %q; "+
				"name the inputs with As, then keep one with Select or change one with Rename", c.Name)
		}
		seen[strings.ToLower(c.Name)] = true
		fields = append(fields, types.Field{Name: c.Name, Type: c.Type})
	}
	return fields, nil
}

// Item is a column with the expression that computes it.
type Item struct {
	Column
	Expr *Expr
	// Echoes are other places in the text that spell the same expression and must change with it, such as a GROUP BY
	// key repeated in the select list.
	Echoes []*Expr
}

// Compute returns an item that makes a new column.
func Compute(name string, e *Expr) Item { return Item{Column: NewColumn(name, e.Type), Expr: e} }

// Keep returns items that pass columns on.
func Keep(columns ...Column) []Item {
	return lists.Map(columns, func(c Column) Item { return Item{Column: c, Expr: c.Ref()} })
}

// Exprs returns the expressions of some items.
func Exprs(items []Item) []*Expr { return lists.Map(items, func(item Item) *Expr { return item.Expr }) }

// Origin says what the user wrote to get a node. Nodes with equal origins are one operator to the user: the parts of
// one Agg, or the two uses of a frame that is joined to itself. The zero Origin marks a node that nobody wrote.
type Origin struct {
	Kind     string // the builder's name
	Label    string // its fuller name, if it has one: LeftJoin for a Join
	Text     string
	Position site.Position
	Call     any  // the builder call, whose arguments the spans in the node refer to
	Span     Span // the part of the call that is this operator, if it is not the whole
	FromData bool // its columns were chosen from the rows that its input had when it was planned
}

// Known reports whether the user wrote the node.
func (o Origin) Known() bool { return o.Kind != "" }

// At returns the origin of the operator that is written at a span of the same call.
func (o Origin) At(span Span) Origin {
	if call, ok := o.Call.(interface{ PositionOf(Span) site.Position }); ok {
		o.Position = call.PositionOf(span)
	}
	o.Span = span
	return o
}

// Name returns the origin's label, or else its kind.
func (o Origin) Name() string { return cmp.Or(o.Label, o.Kind) }

// Node is an operator of the algebra. The types in nodes.go, join.go and window.go are all there are, and the linter fails a
// switch that misses one.
//
//sumtype:decl
type Node interface {
	Columns() []Column
	Inputs() []Node
	Origin() Origin
	// Exprs lists the expressions that the node evaluates.
	Exprs() []*Expr
	Properties() Properties
	// Over returns a copy of the node that has other inputs. WithInputs checks them first.
	Over(inputs []Node) Node
	sealed()
}

// node holds what every Node has.
type node struct {
	origin  Origin
	inputs  []Node
	columns []Column
	exprs   []*Expr
}

func (n *node) Columns() []Column { return n.columns }
func (n *node) Inputs() []Node    { return n.inputs }
func (n *node) Origin() Origin    { return n.origin }
func (n *node) Exprs() []*Expr    { return n.exprs }
func (*node) sealed()             {}

// check verifies that the expressions read only the inputs' columns, and that each column can be told apart and held.
func (n *node) check(aggregating bool) error {
	available := Set{}
	for _, input := range n.inputs {
		available.Add(input.Columns()...)
	}
	for _, e := range n.exprs {
		if !available.Covers(e) {
			return fmt.Errorf("%s reads a column that its input lacks", e.Describe())
		}
		if !aggregating && e.Has(IsAggregate) {
			return errors.New("an aggregate cannot stand here; compute it with Agg, and filter on it afterwards")
		}
	}
	if len(n.columns) == 0 {
		return errors.New("no columns are left")
	}
	seen := make(Set, len(n.columns))
	for _, c := range n.columns {
		if seen[c.ID] {
			return fmt.Errorf("the column %q is passed on twice", c.Name)
		}
		seen[c.ID] = true
	}
	return nil
}
