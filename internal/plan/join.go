package plan

// This file has the join.

import (
	"errors"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
)

// JoinType says which rows and columns a join gives.
type JoinType uint8

// The types of join.
const (
	Inner  JoinType = iota
	Left            // also the left rows that match nothing, with NULLs on the right
	Right           // also the right rows that match nothing
	Full            // both
	Semi            // the left rows that have a match, once each
	Anti            // the left rows that have none
	NotIn           // Anti, where the first condition is left = right and also matches when it is NULL
	Scalar          // each left row with the right's only row, or with NULL; more than one row is an error
)

var joinNames = [...]string{"inner", "left", "right", "full", "semi", "anti", "anti", "scalar"}

func (t JoinType) String() string { return joinNames[t] }

// Filters reports whether the join only keeps or drops left rows, and adds no columns.
func (t JoinType) Filters() bool { return t == Semi || t == Anti || t == NotIn }

// Join pairs the rows of two inputs for which all its conditions are true.
type Join struct {
	node
	Type        JoinType
	Left, Right Node
	Conditions  []*Expr
	// Shared is set when the user named shared columns in place of a condition. Each condition is then left = right,
	// its span is that of the name, and the right column is hidden.
	Shared bool
	// Keyword is where SQL text states the type, as in LEFT JOIN. It is unknown for builders and for comma joins.
	Keyword Span
	// Correlated is set when the right input was a subquery that read the left one. It has no bearing on the meaning.
	Correlated bool
	// Domain is set when that subquery computes the left rows again, for the distinct values that it reads of them.
	Domain bool
}

// HasDomain reports whether any join of a plan has a domain.
func HasDomain(root Node) bool {
	return slices.ContainsFunc(Find[*Join](root), func(n *Join) bool { return n.Domain })
}

// NewJoin completes a join of which the exported fields are given.
func NewJoin(origin Origin, j Join) (*Join, error) {
	j.node = node{origin: origin, inputs: []Node{j.Left, j.Right}, columns: slices.Concat(j.Left.Columns(), j.Right.Columns())}
	conditions, err := lists.TryMap(j.Conditions, Condition)
	if err != nil {
		return nil, err
	}
	conditions = slices.Concat(lists.Map(conditions, Conjuncts)...)
	j.Conditions, j.exprs = conditions, conditions
	if err := j.check(false); err != nil {
		return nil, err
	}
	switch {
	case j.Type == NotIn && (len(conditions) == 0 || conditions[0].Op != OpEq):
		return nil, errors.New("NOT IN needs a value to look for")
	case j.Type == Scalar && (len(conditions) > 0 || len(j.Right.Columns()) != 1):
		return nil, errors.New("a scalar subquery gives one column and takes no condition")
	case j.Type.Filters():
		j.columns = j.Left.Columns()
	case j.Shared:
		for _, e := range conditions {
			right := e.Args[1].Uncast().Column
			j.columns[Index(j.columns, right)].Hidden = true
		}
	}
	return &j, nil
}
