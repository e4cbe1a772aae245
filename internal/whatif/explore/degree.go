package explore

// This file finds whether a cell is a polynomial in the variables, which spares Split most of its scenarios.

import (
	"context"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// unbounded is the degree of what is no polynomial.
const unbounded = 1 << 20

// isTotal reports whether the cell is a sum or a count that only a lack of rows can take away, so that it then stands for 0.
func (c *Cell) isTotal() bool {
	part, columns := inline(c.p.Model().Finish)
	if part == nil || columns[c.column] == nil {
		return false
	}
	for node := range plan.Nodes(c.p.Model().Finish) {
		if filter, ok := node.(*plan.Filter); ok {
			if _, condition := inline(compose.Select(filter.Input, filter.Condition)); condition[0] == nil || !testsCount(part, condition[0]) {
				return false
			}
		} else if plan.Is[*plan.Limit](node) {
			return false
		}
	}
	return isSum(part, columns[c.column])
}

func testsCount(part *provenance.Part, e *plan.Expr) bool {
	if e.Op != plan.OpGt || e.Args[1].Value != int64(0) {
		return false
	}
	slot := part.SlotOf(e.Args[0])
	return slot >= 0 && strings.HasPrefix(part.Columns[part.Plain()+slot].Name, "count(")
}

// isSum reports whether an expression is a multiple of slots, or NULL where those have no rows.
func isSum(part *provenance.Part, e *plan.Expr) bool {
	if value := valueOrNull(e); value != nil {
		return isMultiple(part, value) && (testsCount(part, e.Args[0]) || !readsSlot(part, e.Args[0]))
	}
	return isMultiple(part, e)
}

// isMultiple also takes the limbs of a wide sum.
func isMultiple(part *provenance.Part, e *plan.Expr) bool {
	switch {
	case e.Op == plan.OpAdd:
		return isMultiple(part, e.Args[0]) && isMultiple(part, e.Args[1])
	case widens(e), e.Op == plan.OpMul && e.Args[1].Op == plan.OpLiteral:
		return isMultiple(part, e.Args[0])
	default:
		return part.SlotOf(e) >= 0
	}
}

// widens reports whether an expression is a cast that rounds no more than a float does.
func widens(e *plan.Expr) bool {
	if e.Op != plan.OpCast || !e.Args[0].Type.Numeric() {
		return false
	}
	from, to := e.Args[0].Type, e.Type
	return to.Kind == types.KindFloat && to.Native != types.Single || to.Kind == types.KindDecimal && from.Kind != types.KindFloat && to.Scale >= from.Scale
}

// valueOrNull gives the only value of a CASE that is otherwise NULL.
func valueOrNull(e *plan.Expr) *plan.Expr {
	if e.Op == plan.OpCase && (len(e.Args) == 2 || len(e.Args) == 3 && e.Args[2].Op == plan.OpLiteral && e.Args[2].Value == nil) {
		return e.Args[1]
	}
	return nil
}

func readsSlot(part *provenance.Part, e *plan.Expr) bool {
	return e.Has(func(e *plan.Expr) bool { return part.SlotOf(e) >= 0 })
}

// degree bounds the variables that meet in one term of the cell, wherever it has a value.
func (c *Cell) degree(ctx context.Context) (int, error) {
	m := c.p.Model()
	part, columns := inline(m.Finish)
	if part == nil || columns[c.column] == nil {
		return unbounded, nil
	}
	// With several rows of the part, a filter or a limit could pick now one and now another.
	if sources, err := c.partRows(ctx, part, columns, 2); len(sources) != 1 || err != nil {
		return unbounded, err
	}
	inFactor := 1
	for _, g := range m.Guards {
		inFactor = max(inFactor, g.Variables)
	}
	return min(unbounded, max(1, degreeInSlots(part, columns[c.column]))*m.Monomials.Degree*inFactor), nil
}

func degreeInSlots(part *provenance.Part, e *plan.Expr) int {
	of := func(i int) int { return degreeInSlots(part, e.Args[i]) }
	switch {
	case part.SlotOf(e) >= 0:
		return 1
	case !readsSlot(part, e):
		return 0
	case valueOrNull(e) != nil:
		return of(1)
	case e.Type.Native == types.Single || slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return !arg.Type.Numeric() }):
		return unbounded
	case e.Op == plan.OpAdd, e.Op == plan.OpSub:
		return max(of(0), of(1))
	case e.Op == plan.OpMul:
		return min(unbounded, of(0)+of(1))
	case e.Op == plan.OpNegate, widens(e), e.Op == plan.OpDiv && e.Type.Kind == types.KindFloat && of(1) == 0:
		return of(0)
	default:
		return unbounded
	}
}
