package plan

// This file has the expressions that only analyses make.

import (
	"strconv"

	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Functions that rewrites use and users cannot write.
const (
	OpBitAnd   Op = "&"
	OpBitXor   Op = "xor"
	OpMicros   Op = "micros" // of an interval, whose months have 30 days, or of a time of day
	OpBitOrAll Op = "bit_or" // an aggregate
)

// CountMembers counts the members of a list for which a condition on member is true. It is NULL for a NULL list.
func CountMembers(list *Expr, member Column, condition *Expr) *Expr {
	return Must("length", Must("list_filter", list, Lambda(member, condition)))
}

// Measure turns a number, a moment, a time or an interval into a float, so that distances can be compared.
func Measure(e *Expr) *Expr {
	if e.Type.Clock() {
		e = Must(OpMicros, e)
	}
	if e.Type.Temporal() {
		return Must("epoch", e)
	}
	if e.Type.Kind == types.KindFloat && e.Type.Native == "" {
		return e
	}
	return &Expr{Op: OpCast, Args: []*Expr{e}, Type: types.Float}
}

// If is CASE WHEN condition THEN value END.
func If(condition, value *Expr) *Expr {
	return Must(OpCase, condition, value, Literal(nil, value.Type))
}

// Tuple packs values into a struct whose fields are named by their positions, from 0.
func Tuple(values ...*Expr) *Expr {
	fields := make([]types.Field, len(values))
	for i, v := range values {
		fields[i] = types.Field{Name: strconv.Itoa(i), Type: v.Type}
	}
	return &Expr{Op: OpStruct, Args: values, Type: types.StructOf(fields...)}
}

// Part reads the i-th field of a struct.
func Part(of *Expr, i int) *Expr {
	return &Expr{Op: OpField, Args: []*Expr{of}, Name: of.Type.Fields[i].Name, Type: of.Type.Fields[i].Type}
}
