package plan

// This file has an aggregate's FILTER and ORDER BY. Each clause is a trailing argument of the call, under an Op that marks it,
// so that traversals and saved plans treat it like any other part.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// The marks of clauses. Saved provenance holds them, so they must last.
const (
	opFilter               Op = "filter where"
	opAscending            Op = "order by"
	opDescending           Op = "order by desc"
	opAscendingNullsFirst  Op = "order by nulls first"
	opDescendingNullsFirst Op = "order by desc nulls first"
	opAsTheyCome           Op = "order as they come"
)

// sortMarks has the marks of sort keys. Descending adds 1 to the index, and NullsFirst adds 2.
var sortMarks = []Op{opAscending, opDescending, opAscendingNullsFirst, opDescendingNullsFirst}

// IsClause reports whether an argument of an aggregate is one of its clauses.
func IsClause(e *Expr) bool {
	return e.Op == opFilter || e.Op == opAsTheyCome || slices.Contains(sortMarks, e.Op)
}

// splitClauses separates a call's own arguments from its clauses.
func splitClauses(args []*Expr) (own, clauses []*Expr) {
	if i := slices.IndexFunc(args, IsClause); i >= 0 {
		return args[:i:i], args[i:]
	}
	return slices.Clip(args), nil
}

// Clauses say which rows an aggregate reads, and in what order.
type Clauses struct {
	Filter *Expr // nil for all rows
	Order  []SortKey
	// AsTheyCome orders the rows that Order leaves tied as the aggregation's input has them.
	AsTheyCome bool
}

// Operands returns an aggregate's own arguments, without its clauses.
func (e *Expr) Operands() []*Expr {
	own, _ := splitClauses(e.Args)
	return own
}

// HasClauses reports whether an aggregate has any clause.
func (e *Expr) HasClauses() bool { return slices.ContainsFunc(e.Args, IsClause) }

// Clauses returns those of an aggregate.
func (e *Expr) Clauses() Clauses {
	var c Clauses
	for _, arg := range e.Args {
		switch i := slices.Index(sortMarks, arg.Op); {
		case arg.Op == opFilter:
			c.Filter = arg.Args[0]
		case arg.Op == opAsTheyCome:
			c.AsTheyCome = true
		case i >= 0:
			c.Order = append(c.Order, SortKey{Expr: arg.Args[0], Descending: i&1 != 0, NullsFirst: i&2 != 0})
		}
	}
	return c
}

// WithClauses returns an aggregate with other clauses.
func (e *Expr) WithClauses(c Clauses) *Expr {
	call := *e
	call.Args = e.Operands()
	if c.Filter != nil {
		call.Args = append(call.Args, Must(opFilter, c.Filter))
	}
	call.Args = append(call.Args, lists.Map(c.Order, sortClause)...)
	if c.AsTheyCome {
		call.Args = append(call.Args, Must(opAsTheyCome))
	}
	return &call
}

func sortClause(key SortKey) *Expr {
	i := 0
	if key.Descending {
		i++
	}
	if key.NullsFirst {
		i += 2
	}
	return Must(sortMarks[i], key.Expr)
}

// Filtered returns an aggregate that reads only those of its rows for which a condition is true.
//
// For an aggregate with partial results the condition goes into the argument, so that the analyses still split the call. That
// is sound since all of those skip NULL. It would not be for list.
func Filtered(call, condition *Expr) (*Expr, error) {
	condition, err := Condition(condition)
	if err != nil {
		return nil, err
	}
	if call.Op == OpCountRows {
		call = Must(OpCount, Int(1)).At(call.Span)
	}
	if f := call.Function(); f.Is.Any(SkipsNull) && (f.Merge != "" || f.Ratio[0] != "") && len(call.Args) == 1 {
		return call.WithArgs(Must(OpCase, condition, call.Args[0], Literal(nil, types.Null)))
	}
	c := call.Clauses()
	if c.Filter != nil {
		condition = And(c.Filter, condition)
	}
	c.Filter = condition
	return call.WithClauses(c), nil
}

// MapInputs rebuilds an aggregate with another expression for each argument, condition and key. It leaves constants, since
// some arguments must be constant.
func (e *Expr) MapInputs(to func(*Expr) *Expr) (*Expr, error) {
	args, err := lists.TryMap(e.Args, func(arg *Expr) (*Expr, error) {
		switch {
		case IsClause(arg):
			return arg.MapInputs(to)
		case len(arg.Reads()) == 0:
			return arg, nil
		default:
			return to(arg), nil
		}
	})
	if err != nil {
		return nil, err
	}
	return e.WithArgs(args...)
}
