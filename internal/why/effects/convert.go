package effects

import (
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// This file brings two values to one type, so that none which differ become the same.

// common converts two values to one type, which is text if there is no other.
func common(own [2]*plan.Expr) (values [2]*plan.Expr) {
	t, ok := types.Common(own[0].Type, own[1].Type)
	if !ok {
		t = types.Text
	}
	for side, e := range own {
		switch other := own[1-side].Type; {
		case t.Kind == types.KindFloat && !types.Identical(e.Type, other):
			values[side] = asFloat(e, other)
		case t.Kind == types.KindDecimal && cramped(e.Type, t):
			values[side] = compose.Must(plan.TryCast(e, t))
		default:
			values[side] = compose.Must(plan.Cast(e, t))
		}
	}
	return values
}

// cramped reports whether a decimal type has fewer whole digits than an exact number can need.
func cramped(from, to *types.Type) bool {
	return from.Numeric() && types.AsDecimal(from).Precision-types.AsDecimal(from).Scale > to.Precision-to.Scale
}

// Beyond gives, as floats, the numbers that are too large for the pair's common type and so are NULL there. It reports whether there
// can be any.
func (p Pair) Beyond() (values [2]*plan.Expr, some bool) {
	if t := p.Common[0].Type; t.Kind != types.KindDecimal || !cramped(p.Own[0].Type, t) && !cramped(p.Own[1].Type, t) {
		return values, false
	}
	for side, own := range p.Own {
		values[side] = compose.When(plan.Must(plan.OpIsNull, p.Common[side]), compose.Cast(own, types.Float))
	}
	return values, true
}

// asFloat converts a number that is compared with a float, or a float that is compared with another number. A decimal is the same
// as the float that its digits are read as.
func asFloat(e *plan.Expr, other *types.Type) *plan.Expr {
	direct := compose.Must(plan.Cast(e, types.Float))
	read := compose.Must(plan.Cast(compose.Must(plan.Cast(e, types.Text)), types.Float))
	switch {
	case e.Type.Native == types.Single && other.Kind == types.KindDecimal:
		return read
	case e.Type.Kind == types.KindDecimal && e.Type.Precision > 15: // DuckDB's cast of more digits can miss the nearest float
		return compose.If(plan.Must(plan.OpLt, plan.Must("abs", direct), compose.Float(math.Pow10(15-e.Type.Scale))), direct, read)
	default:
		return direct
	}
}

// lost gives the text of the numbers in a value that do not survive its conversion to a type, and otherwise NULL. So an id of 19
// digits is not the same as the nearest float.
func lost(own *plan.Expr, to *types.Type) *plan.Expr {
	from, nothing := own.Type, compose.Null(types.Text)
	var survives *plan.Expr
	switch {
	case from.Kind == types.KindList && to.Kind == types.KindList:
		each := compose.Each("list_transform", own, func(member *plan.Expr) *plan.Expr { return lost(member, to.Elem) })
		if lost(plan.NewColumn("member", from.Elem).Ref(), to.Elem).Op != plan.OpLiteral {
			return plan.Must("list_min", each)
		}
	case from.Kind == types.KindMap && to.Kind == types.KindMap:
		return lost(plan.Must("map_entries", own), plan.Must("map_entries", compose.Null(to)).Type)
	case from.Kind == types.KindStruct && to.Kind == types.KindStruct:
		for i, f := range to.Fields {
			if field := fieldOf(own, to, i); lost(field, f.Type).Op != plan.OpLiteral {
				nothing = plan.Must(plan.OpCoalesce, lost(field, f.Type), nothing)
			}
		}
	case to.Kind == types.KindFloat && (from.Kind == types.KindInt && from.Native.Bits() == 0 || from.Kind == types.KindDecimal && from.Scale == 0):
		survives = plan.Must(plan.OpSame, compose.Must(plan.TryCast(asFloat(own, to), from)), own)
	case to.Kind == types.KindDecimal && cramped(from, to):
		survives = plan.Must(plan.OpIsNotNull, compose.Must(plan.TryCast(own, to)))
	}
	if survives == nil {
		return nothing
	}
	return compose.If(survives, nothing, compose.Must(plan.Cast(own, types.Text)))
}

// digest gives a text that tells values apart under any collation.
func digest(e *plan.Expr) *plan.Expr {
	return plan.Must("sha256", compose.Cast(ordered(e), types.Text))
}

// fieldOf reads the field of a struct that becomes the i-th of another type, or gives NULL.
func fieldOf(e *plan.Expr, t *types.Type, i int) *plan.Expr {
	if f, ok := e.Type.Counterpart(t, i); ok {
		return plan.Part(e, slices.Index(e.Type.Fields, f))
	}
	return compose.Null(types.Null)
}

// ordered makes each map in a value a list of its entries by key, since their order means nothing.
func ordered(e *plan.Expr) *plan.Expr {
	switch {
	case !e.Type.Has(func(t *types.Type) bool { return t.Kind == types.KindMap }):
		return e
	case e.Type.Kind == types.KindMap:
		return plan.Must("list_sort", ordered(plan.Must("map_entries", e)))
	default:
		return eachPart(e, ordered)
	}
}

// eachPart applies a function to the members of a list or the fields of a struct. A struct that is NULL stays apart from one of NULLs.
func eachPart(e *plan.Expr, f func(*plan.Expr) *plan.Expr) *plan.Expr {
	if e.Type.Kind == types.KindList {
		return compose.Each("list_transform", e, f)
	}
	var fields []*plan.Expr
	for i := range e.Type.Fields {
		fields = append(fields, f(plan.Part(e, i)))
	}
	return plan.Tuple(append(fields, plan.Must(plan.OpIsNull, e))...)
}
