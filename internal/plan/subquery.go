package plan

// This file has the subquery as an expression, and the parameters through which it reads the queries around it. Both last only
// while SQL text is planned: package decorrelate turns them into joins, so no engine or analysis meets one.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/types"
)

// NewParameter returns a column that no operator gives, and that every operator may read. It is the same in all their rows.
func NewParameter(name string, t *types.Type) Column {
	c := NewColumn(name, t)
	c.ID = -c.ID
	return c
}

// IsParameter reports whether a column came from NewParameter.
func (id ID) IsParameter() bool { return id < 0 }

// IsParameter reports whether the expression itself reads a parameter.
func IsParameter(e *Expr) bool { return e.Op == OpColumn && e.Column.IsParameter() }

// ParametersOf lists those that a plan reads.
func ParametersOf(root Node) (found []Column) {
	for node := range Nodes(root) {
		for _, e := range node.Exprs() {
			for part := range e.All() {
				if IsParameter(part) && Index(found, part.Column) < 0 {
					found = append(found, Column{ID: part.Column, Name: part.Name, Type: part.Type})
				}
			}
		}
	}
	return found
}

// SubqueryKind says what value is made of a subquery's rows.
type SubqueryKind uint8

// The kinds of subquery.
const (
	OnlyValue SubqueryKind = iota // that of its one row, or NULL if it has none; more rows are an error
	AllValues                     // a list, in the order of the rows
	Exists                        // whether it has a row
	AnyRow                        // the OR of comparing some values with each row
)

// Subquery is a plan that is a function of its parameters.
type Subquery struct {
	Kind       SubqueryKind
	Compare    Op // for AnyRow
	Plan       Node
	Parameters []Column
}

const (
	// OpSubquery is the value of a subquery. Its first argument is a parameter that stands for the subquery, so that it is never
	// taken for a constant. The others are those of Subquery.Call, and are rewritten like the arguments of any function.
	OpSubquery Op = "subquery"
	// OpAtMostOne is true of a count of rows, or fails the query.
	OpAtMostOne Op = "at_most_one"
)

const tooManyRows = "'more than one row returned by a subquery used as an expression'"

var subqueryFunctions = []Function{
	{Name: OpSubquery, Is: Internal, takes: func(args []*Expr) ([]*Expr, *types.Type, error) { return args, args[0].Type, nil }},
	{ // DuckDB's error cannot stand under try, so a cast fails in its place.
		Name: OpAtMostOne, takes: fixed(types.Bool, types.Int), Is: Strict | Internal,
		DuckDB:      "CAST(CASE WHEN @1 > 1 THEN " + tooManyRows + " WHEN @1 <= 1 THEN 'true' END AS BOOLEAN)",
		SparkOrNull: "(CASE WHEN @1 <= 1 THEN true END)", Fault: tooManyRows,
	},
}

// Call returns the subquery's value for a value of each parameter. Sought are the values that AnyRow compares.
func (s *Subquery) Call(arguments, sought []*Expr) *Expr {
	t := types.Bool
	switch s.Kind {
	case OnlyValue:
		t = Visible(s.Plan.Columns())[0].Type
	case AllValues:
		t = types.ListOf(Visible(s.Plan.Columns())[0].Type)
	case Exists, AnyRow:
	}
	handle := NewParameter("subquery", t).Ref()
	handle.Value = s
	return &Expr{Op: OpSubquery, Args: slices.Concat([]*Expr{handle}, arguments, sought), Type: t}
}

// IsSubquery reports whether the expression itself is the value of a subquery.
func IsSubquery(e *Expr) bool { return e.Op == OpSubquery }

// Subquery takes apart an expression for which IsSubquery holds.
func (e *Expr) Subquery() (s *Subquery, arguments, sought []*Expr) {
	s = e.Args[0].Value.(*Subquery)
	return s, e.Args[1 : 1+len(s.Parameters)], e.Args[1+len(s.Parameters):]
}

// HasSubquery reports whether a node's own expressions hold a subquery.
func HasSubquery(node Node) bool {
	return slices.ContainsFunc(node.Exprs(), func(e *Expr) bool { return e.Has(IsSubquery) })
}

// Quantified returns the EXISTS or the comparison with ANY that a condition is, apart from some NOTs. It is nil for any other.
func Quantified(condition *Expr) (subquery *Expr, negated bool) {
	for condition.Op == OpNot {
		condition, negated = condition.Args[0], !negated
	}
	if !IsSubquery(condition) {
		return nil, false
	}
	if s, _, _ := condition.Subquery(); s.Kind != Exists && s.Kind != AnyRow {
		return nil, false
	}
	return condition, negated
}
