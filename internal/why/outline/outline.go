// Package outline shows a query as its author sees it: SELECTs and builder calls, with their conditions, joins and lists, and the
// columns that each can read. It makes the edits that change those, and keeps the layout and the comments around them.
//
// Read outline.go first. sql.go and calls.go fill in the blocks, and the other files edit one kind of part each.
package outline

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/hold"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
)

// Query is the outline of a frame.
type Query struct {
	Frame   *lazy.Frame
	Root    plan.Node
	Blocks  []*Block // those nearer the result come first
	Sets    []*Set
	Data    *profile.Data
	Sources profile.Sources

	ctx context.Context
}

// Block is one SELECT, or one call of a builder.
type Block struct {
	Query   *Query
	Call    *lazy.Frame
	Columns []*Column // that it can read
	Tables  []*Table  // empty where FROM is more than a chain of joins
	Clauses []*Clause
	Items   []*Item
	Keys    []Expr
	Orders  []Order
	Limit   Expr
	Offset  Expr
	// Distinct is set for DISTINCT without ON, and Groups where there are keys or aggregates.
	Distinct, Groups bool
	// Top is set if its rows are the result's, apart from what a set operation or a later call does to them.
	Top bool
	Set *Set // that it is a side of

	sql *selectText // nil for a builder
}

// Column is a column, or a field of one, that a block can read.
type Column struct {
	Ref    *plan.Expr
	Alias  string   // of its table
	Path   []string // its name, and those of the fields
	Spelt  string
	block  *Block
	source *profile.Column // once it is known
}

// Name returns the last name of the column's path.
func (c *Column) Name() string { return c.Path[len(c.Path)-1] }

// Type returns the column's type.
func (c *Column) Type() *types.Type { return c.Ref.Type }

// Source returns the column of a table that this one copies, or nil.
func (c *Column) Source() *profile.Column {
	if c.source == nil {
		c.source = c.block.Query.Sources.Of(c.Ref)
	}
	return c.source
}

// Item is an entry of a select list.
type Item struct {
	Expr
	Whole plan.Span // with its brackets and its alias
	Gives []plan.Column
	Shown int // the place of its first column in the result, or -1
}

// Order is a key of a sort.
type Order struct {
	Expr
	Descending bool
}

// New outlines a frame.
func New(ctx context.Context, frame *lazy.Frame, data *profile.Data) (*Query, error) {
	root, parts, err := frame.Parts(ctx)
	if err != nil {
		return nil, err
	}
	return Of(ctx, frame, plan.Opened(root, math.MaxInt), parts, data), nil
}

// Of outlines a frame that is planned already.
func Of(ctx context.Context, frame *lazy.Frame, root plan.Node, parts []lazy.Part, data *profile.Data) *Query {
	q := &Query{Frame: frame, Root: root, Data: data, Sources: data.Sources(root), ctx: ctx}
	type place struct {
		call *lazy.Frame
		at   int
	}
	seen, sides := map[place]bool{}, map[*syntax.Query]*Block{}
	hidden := map[*lazy.Frame]bool{}
	var sets []lazy.Part
	for _, part := range parts {
		at := place{part.Call, -1}
		if part.Query != nil {
			at.at = part.Query.At
		}
		if _, known := hidden[part.Call]; !known {
			hidden[part.Call] = frame.Hides(part.Call)
		}
		if seen[at] || hidden[part.Call] || part.Call.Call().StandIn.Name != "" {
			continue
		}
		seen[at] = true
		b := &Block{Query: q, Call: part.Call}
		switch {
		case part.Query == nil && b.readCall(part), part.Query != nil && part.Query.Left == nil && b.readSelect(part):
			q.Blocks, sides[part.Query] = append(q.Blocks, b), b
		case part.Query != nil && part.Query.Left != nil:
			sets = append(sets, part)
		}
	}
	q.leaveRecursions(sides)
	slices.Reverse(q.Blocks)
	for _, part := range sets {
		q.readSet(part, part.Query, sides)
	}
	q.findShown()
	return q
}

// leaveRecursions forgets the blocks at or below a recursion, or a limit that may be what ends one or a vast series. After a
// change there, the query might never end.
func (q *Query) leaveRecursions(blocks map[*syntax.Query]*Block) {
	var unsafe []plan.Operator
	for node := range plan.Nodes(q.Root) {
		if plan.Is[*plan.Recursion](node) || plan.Is[*plan.Limit](node) && (plan.HasNode(node, plan.Is[*plan.Recursion]) || hold.Vast(node)) && !plan.Sorted(node.Inputs()[0]) {
			unsafe = append(unsafe, plan.NewGraph(node).Operators()...)
		}
	}
	q.Blocks = slices.DeleteFunc(q.Blocks, func(b *Block) bool {
		return slices.ContainsFunc(unsafe, func(op plan.Operator) bool {
			return op.Call == any(b.Call) && (b.sql == nil || op.Kind != "Read" && op.Span.Start >= b.Span().Start && op.Span.End <= b.Span().End)
		})
	})
	maps.DeleteFunc(blocks, func(_ *syntax.Query, b *Block) bool { return !slices.Contains(q.Blocks, b) })
}

// findShown finds the items that the result shows, and the blocks that they stand in.
func (q *Query) findShown() {
	result := plan.Visible(q.Root.Columns())
	for _, b := range q.Blocks {
		for _, item := range b.Items {
			item.Shown = slices.IndexFunc(result, func(c plan.Column) bool {
				return len(item.Gives) > 0 && q.Sources.Copies(c.ID, item.Gives[0].ID)
			})
		}
	}
	for _, b := range q.Blocks {
		if width := b.width(); width == len(result) && b.Items[0].Shown == 0 {
			b.Top = true
			for _, side := range b.Set.Sides() {
				side.Top = true
				for i := 0; len(side.Items) == len(b.Items) && i < len(b.Items); i++ {
					side.Items[i].Shown = b.Items[i].Shown
				}
			}
			if len(b.Items) > 1 || b.Items[0].Class != "STAR" {
				return
			}
		}
	}
}

func (b *Block) width() (n int) {
	for _, item := range b.Items {
		n += len(item.Gives)
	}
	return n
}

// mostColumns bounds the columns and fields of a block that edits choose from.
const mostColumns = 200

// offer lists the columns, and the fields of structs among them. With qualified set, each is spelt with its table.
func (b *Block) offer(columns []plan.Column, qualified bool) {
	names := map[string]int{}
	for _, c := range plan.Visible(columns) {
		names[strings.ToLower(c.Name)]++
	}
	for _, c := range columns {
		column := &Column{Ref: c.Ref(), Alias: c.Table, Path: []string{c.Name}, Spelt: quote.Path(c.Name), block: b}
		if c.Table != "" && (qualified || c.Hidden || names[strings.ToLower(c.Name)] > 1) {
			column.Spelt = quote.Path(c.Table, c.Name)
		} else if c.Hidden {
			continue
		}
		b.Columns = append(b.Columns, column)
	}
	for i := 0; i < len(b.Columns) && len(b.Columns) < mostColumns; i++ {
		whole := b.Columns[i]
		for j, f := range whole.Type().Fields {
			path := append(slices.Clone(whole.Path), f.Name)
			b.Columns = append(b.Columns, &Column{Ref: plan.Part(whole.Ref, j), Alias: whole.Alias, Path: path, Spelt: whole.Spelt + "." + quote.Path(f.Name), block: b})
		}
	}
}

// Exprs lists the block's own expressions.
func (b *Block) Exprs() (exprs []Expr) {
	for _, c := range b.Clauses {
		exprs = append(exprs, c.Expr)
	}
	for _, item := range b.Items {
		exprs = append(exprs, item.Expr)
	}
	for _, o := range b.Orders {
		exprs = append(exprs, o.Expr)
	}
	return append(exprs, b.Keys...)
}

// IsSQL reports whether the block is a SELECT.
func (b *Block) IsSQL() bool { return b.sql != nil }

// Word writes keywords in the letter case of the block's own.
func (b *Block) Word(keywords string) string {
	if b.sql != nil && b.sql.lower {
		return strings.ToLower(keywords)
	}
	return keywords
}

// Piece is one change that a reader would count as one, with its edits. One with no text is not worth showing.
type Piece struct {
	Call          *lazy.Frame
	Kind          string    // of the operator to blame
	At, Block     plan.Span // where that is or would be, and the SELECT around it
	Before, After string
	Edits         []lazy.Edit
}

// Patch is some pieces that belong together. It is empty if the change cannot be made.
type Patch []Piece

func (b *Block) patch(kind string, at plan.Span, before, after string, edits ...lazy.Edit) Patch {
	for i := range edits {
		if edits[i].Call = b.Call; b.sql != nil {
			edits[i].Text += b.sql.lostComments(edits[i], edits)
		}
	}
	piece := Piece{Call: b.Call, Kind: kind, At: at, Before: before, After: after, Edits: edits}
	if b.sql != nil {
		piece.Block = b.Span()
	}
	return Patch{piece}
}

// Quiet returns the patch as a part of another, which says all that there is to say.
func (p Patch) Quiet() Patch {
	p = slices.Clone(p)
	for i := range p {
		p[i].Before, p[i].After = "", ""
	}
	return p
}

// Edits lists those of all the pieces.
func (p Patch) Edits() (edits []lazy.Edit) {
	for _, piece := range p {
		edits = append(edits, piece.Edits...)
	}
	return edits
}

// All joins patches, and is empty if any of them is.
func All(patches ...Patch) Patch {
	if slices.ContainsFunc(patches, func(p Patch) bool { return len(p) == 0 }) {
		return nil
	}
	return slices.Concat(patches...)
}
