package lineage

// This file finds where a value, or a NULL, comes from.

import (
	"fmt"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

func isNull(e *plan.Expr) *plan.Expr { return plan.Must(plan.OpIsNull, e) }

// padded parts the rows of a join into those for which a side has no row, and the others.
func (b *blamer) padded(s some, n *plan.Join, side int) (without, with some) {
	if n.Type != plan.Full && (side != 0 || n.Type != plan.Right) && (side != 1 || n.Type != plan.Left && n.Type != plan.Scalar) {
		return some{}, s
	}
	in := b.identify(n)
	return b.split(s, isNull(in.ids[in.parts[side][0]].Ref()))
}

// null takes rows in which a column is NULL.
func (b *blamer) null(s some, column *plan.Expr) {
	if b.stops(s) {
		return
	}
	switch n := s.node.(type) {
	case *plan.Scan:
		if plan.StageOf(n) == nil {
			b.blame(s.origin, nil, s.count, fmt.Sprintf("%s already has NULL for %s in %s.", b.tableName(n), column.Name, wording.Counted(s.count, "row")))
			return
		}
	case *plan.Join:
		side := slices.IndexFunc(n.Inputs(), func(input plan.Node) bool { return plan.SetOf(input.Columns()...).Covers(column) })
		var without some
		if without, s = b.padded(s, n, side); without.count > 0 {
			rows := wording.Counted(without.count, "row")
			message := fmt.Sprintf("The %s join finds no partner for %s, and so gives NULL for %s.", n.Type, rows, column.Name)
			if n.Type == plan.Scalar || !n.Origin().Known() {
				message = "A subquery finds nothing for " + rows + ", and so gives NULL."
			}
			b.blame(without.origin, nil, without.count, message, b.gathered(func() { b.unmatched(without, n, side) })...)
		}
		if s.count == 0 {
			return
		}
	case *plan.Aggregate:
		if call := computed(n, column); plan.IsAggregate(call) {
			b.nullAggregate(s, call)
			return
		}
	case *plan.Project, *plan.Filter, *plan.Flatten, *plan.Explode, *plan.Union, *plan.Distinct, *plan.Sort, *plan.Limit, *plan.Window, *plan.Recursion, *plan.LastRound:
	}
	followed := false
	for i, in := range b.below(s) {
		if e := inInput(s.node, i, column); e != nil {
			followed = true
			b.nullOf(in, e, s.origin, e)
		}
	}
	if !followed {
		b.givesNull(s.origin, computed(s.node, column), s.count)
	}
}

// computed returns the expression by which a node gives a column, or else the column.
func computed(node plan.Node, column *plan.Expr) *plan.Expr {
	if own := plan.ReadBy(column).Items(node.Properties().Computes); len(own) > 0 {
		return own[0].Expr
	}
	return column.Unplaced()
}

func (b *blamer) givesNull(origin plan.Origin, e *plan.Expr, rows int64, because ...Cause) {
	b.blame(origin, e, rows, fmt.Sprintf("%s gives NULL for %s.", spelling(origin, e), wording.Counted(rows, "row")), because...)
}

// nullAggregate follows a NULL sum, minimum or the like to its terms, where those are all NULL.
func (b *blamer) nullAggregate(s some, call *plan.Expr) {
	in := b.below(s)[0]
	if len(call.Operands()) > 0 && in.count > 0 {
		if nulls, others := b.split(in, isNull(call.Operands()[0])); others.count == 0 {
			b.nullOf(nulls, call.Operands()[0], s.origin, call)
			return
		}
	}
	b.givesNull(s.origin, call, s.count)
}

// nullOf takes rows in which an expression of an operator is NULL. Whole is what to blame if no column is, or nil for a test's own.
func (b *blamer) nullOf(s some, e *plan.Expr, origin plan.Origin, whole *plan.Expr) {
	var args []*plan.Expr // those whose being NULL makes the expression so
	switch f := e.Function(); {
	case s.count == 0:
		return
	case e.Op == plan.OpColumn:
		b.null(s, e)
		return
	case e.Op == plan.OpCase:
		for i := 0; i+1 < len(e.Args); i += 2 {
			var taken some
			taken, s = b.split(s, e.Args[i])
			b.nullOf(taken, e.Args[i+1], origin, e)
		}
		args = e.Args[len(e.Args)/2*2:]
		whole = e
	case e.Op == plan.OpCoalesce || e.Op == plan.OpField || e.Op == plan.OpTryCast || f != nil && f.Is.Any(plan.StrictInFirst):
		args = e.Args[:1]
	case e.Op == plan.OpCast || f != nil && f.Is.Any(plan.Strict):
		args = e.Args
	}
	for _, arg := range args {
		if len(arg.Reads()) > 0 {
			var nulls some
			nulls, s = b.split(s, isNull(arg))
			b.nullOf(nulls, arg, origin, whole)
		}
	}
	if s.count == 0 || whole == nil {
		return
	}
	if len(e.Reads()) > 0 {
		whole = e
	}
	// Of a function that the catalogue does not describe, it is not known whether a NULL argument is the reason.
	b.givesNull(origin, whole, s.count, b.gathered(func() {
		for _, column := range columnsRead(s.node, e) {
			if nulls, _ := b.split(s, isNull(column)); e.Op == plan.OpBuiltin {
				b.null(nulls, column)
			}
		}
	})...)
}

// value follows a column to the table that has its values, or to the expression that computes them. Each cause is given some reasons.
func (b *blamer) value(s some, column *plan.Expr, because []Cause) {
	if b.stops(s) {
		return
	}
	if scan, ok := s.node.(*plan.Scan); ok && plan.StageOf(scan) == nil {
		b.blame(s.origin, nil, s.count, fmt.Sprintf("%s already has the %s %s, in %s.",
			b.tableName(scan), column.Name, b.examples(b.values(s), column), wording.Counted(s.count, "row")), because...)
		return
	}
	if n, ok := s.node.(*plan.Join); ok {
		side := slices.IndexFunc(n.Inputs(), func(input plan.Node) bool { return plan.SetOf(input.Columns()...).Covers(column) })
		without, _ := b.padded(s, n, side)
		b.null(without, column)
	}
	followed, inputs := false, b.below(s)
	for i, in := range inputs {
		e := inInput(s.node, i, column)
		if followed = followed || e != nil; e == nil || in.count == 0 {
			continue
		}
		if e.Uncast().Op == plan.OpColumn {
			b.value(in, e.Uncast(), because)
			continue
		}
		// An expression that hands a value on as it is, as coalesce may, has not made it.
		for _, read := range columnsRead(in.node, e) {
			if same, err := plan.Call(plan.OpEq, e, read); err == nil && read.Type.Kind == e.Type.Kind && in.count > 0 && passesOn(e, read) {
				var kept some
				kept, in = b.split(in, same)
				b.value(kept, read, because)
			}
		}
		if in.count > 0 {
			b.gives(s.origin, e, b.examples(b.values(in), e), in.count, because)
		}
	}
	if !followed {
		b.gives(s.origin, computed(s.node, column), b.examples(b.values(s), column), s.count, because)
	}
}

// passesOn reports whether a column is one that an expression can give, or the only one that it reads.
func passesOn(e, column *plan.Expr) bool {
	switch e = e.Uncast(); e.Op {
	case plan.OpCoalesce:
		return slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return passesOn(arg, column) })
	case plan.OpCase:
		for i, arg := range e.Args {
			if (i%2 == 1 || i == len(e.Args)-1) && passesOn(arg, column) {
				return true
			}
		}
		return false
	default:
		return len(e.Reads()) > 0 && plan.ReadBy(column).Covers(e)
	}
}

func (b *blamer) gives(origin plan.Origin, e *plan.Expr, values string, rows int64, because []Cause) {
	b.blame(origin, e, rows, fmt.Sprintf("%s gives %s, for %s.", spelling(origin, e), values, wording.Counted(rows, "row")), because...)
}
