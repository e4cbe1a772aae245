package plan

// This file has the traversals of expressions and plans.

import (
	"iter"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// All visits the expression and then everything inside it.
func (e *Expr) All() iter.Seq[*Expr] {
	return func(yield func(*Expr) bool) { e.visit(yield) }
}

func (e *Expr) visit(yield func(*Expr) bool) bool {
	if !yield(e) {
		return false
	}
	for _, arg := range e.Args {
		if !arg.visit(yield) {
			return false
		}
	}
	return true
}

// Has reports whether the expression or any part of it passes the test.
func (e *Expr) Has(test func(*Expr) bool) bool {
	return !e.visit(func(part *Expr) bool { return !test(part) })
}

// Reads lists the columns that the expression reads, in order and once each. A lambda's parameter is not one.
func (e *Expr) Reads() []ID {
	var ids []ID
	seen := map[ID]bool{}
	for part := range e.All() {
		if part.Op == OpColumn && !seen[part.Column] {
			ids = append(ids, part.Column)
		}
		seen[part.Column] = true
	}
	return ids
}

// Rewrite replaces each outermost part for which replace gives an expression, and derives the types above it again.
// It fails if the result is ill typed.
func (e *Expr) Rewrite(replace func(*Expr) (*Expr, error)) (*Expr, error) {
	if replaced, err := replace(e); replaced != nil || err != nil {
		return replaced, err
	}
	args, err := lists.TryMap(e.Args, func(arg *Expr) (*Expr, error) { return arg.Rewrite(replace) })
	if err != nil {
		return nil, err
	}
	if slices.Equal(args, e.Args) {
		return e, nil
	}
	return e.WithArgs(args...)
}

// Substitute replaces the columns that have an entry. It fails if the result is ill typed.
func (e *Expr) Substitute(columns map[ID]*Expr) (*Expr, error) {
	return e.Rewrite(func(part *Expr) (*Expr, error) {
		if part.Op == OpColumn {
			return columns[part.Column], nil
		}
		return nil, nil
	})
}

// Unplaced returns the expression without its spans, so that no edit of it reaches the user's text.
func (e *Expr) Unplaced() *Expr {
	e = e.At(Span{})
	e.Args = lists.Map(e.Args, (*Expr).Unplaced)
	return e
}

// Unplaced returns the key without its spans.
func (k SortKey) Unplaced() SortKey {
	k.Expr = k.Expr.Unplaced()
	return k
}

// WithArgs rebuilds the expression over other arguments.
func (e *Expr) WithArgs(args ...*Expr) (*Expr, error) {
	var rebuilt *Expr
	var err error
	switch {
	case e.Implicit:
		return args[0], nil // the parent casts it again if it must
	case e.Op == OpField:
		rebuilt, err = Field(args[0], e.Name)
	case (e.Op == OpCast || e.Op == OpTryCast) && e.Name != "":
		rebuilt, err = WrittenCast(e.Op, args[0], e.Type)
	case e.Op == OpCast || e.Op == OpTryCast:
		rebuilt, err = cast(e.Op, args[0], e.Type)
	case e.Op == OpStruct && e.Type.Native == types.Unnamed:
		rebuilt, err = Row(args...)
	case e.Op == OpStruct:
		names := make([]string, len(args))
		for i, f := range e.Type.Fields {
			names[i] = f.Name
		}
		rebuilt, err = Struct(names, args)
	case e.Op == OpLambda:
		rebuilt = Lambda(Column{ID: e.Column, Name: e.Name}, args[0])
	case IsBuiltin(e):
		rebuilt, err = e.rebind(args)
	case e.Op == OpNamed:
		rebuilt = Named(e.Name, args[0])
	case e.Op == OpVariable:
		rebuilt = Variable(e.Name, args, e.Value, e.Type)
	default:
		rebuilt, err = Call(e.Op, args...)
	}
	if err != nil {
		return nil, err
	}
	rebuilt = rebuilt.At(e.Span)
	rebuilt.Distinct, rebuilt.Naming = e.Distinct, e.Naming
	return rebuilt, nil
}

// Nodes visits the plan's nodes, each after its inputs.
func Nodes(root Node) iter.Seq[Node] {
	return func(yield func(Node) bool) { visitNode(root, yield) }
}

func visitNode(n Node, yield func(Node) bool) bool {
	for _, input := range n.Inputs() {
		if !visitNode(input, yield) {
			return false
		}
	}
	return yield(n)
}

// Find lists the plan's nodes of one type, each after its inputs.
func Find[T Node](root Node) (found []T) {
	for node := range Nodes(root) {
		if n, ok := node.(T); ok {
			found = append(found, n)
		}
	}
	return found
}

// Scans lists the scans of a plan's tables from left to right. In place of the first scan of a stage, it has those within that.
func Scans(root Node) (scans []*Scan) {
	for node := range Throughout(root) {
		if scan, ok := node.(*Scan); ok && StageOf(scan) == nil {
			scans = append(scans, scan)
		}
	}
	return scans
}

// HasNode reports whether any node of a plan passes the test.
func HasNode(root Node, test func(Node) bool) bool {
	return !visitNode(root, func(n Node) bool { return !test(n) })
}

// HasExpr reports whether any node of a plan evaluates an expression that passes the test. It does not test their parts.
func HasExpr(root Node, test func(*Expr) bool) bool {
	return HasNode(root, func(n Node) bool { return slices.ContainsFunc(n.Exprs(), test) })
}
