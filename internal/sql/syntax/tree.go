package syntax

// This file has the tree of an expression, and parses a builder's argument.

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// Expr is a node of DuckDB's unbound expression tree. Which fields are set depends on its Class.
type Expr struct {
	Class    string
	Type     string
	Alias    string
	Location uint64 `json:"query_location"`

	Names []string `json:"column_names"` // COLUMN_REF
	Value *Value   // CONSTANT
	Index int      // POSITIONAL_REFERENCE

	Collation string // COLLATE, of Child

	Function string `json:"function_name"` // FUNCTION
	Schema   string
	Catalog  string
	Distinct bool
	Filter   *Expr
	OrderBy  Modifier `json:"order_bys"`
	Export   bool     `json:"export_state"`

	Children            []*Expr // FUNCTION, OPERATOR and CONJUNCTION
	Left, Right         *Expr   // COMPARISON
	Input, Lower, Upper *Expr   // BETWEEN

	Child    *Expr       // CAST, and the value that a SUBQUERY is compared with
	CastType LogicalType `json:"cast_type"`
	TryCast  bool        `json:"try_cast"`

	Checks []struct {
		When *Expr `json:"when_expr"`
		Then *Expr `json:"then_expr"`
	} `json:"case_checks"` // CASE
	Else *Expr `json:"else_expr"`

	Parameters *Expr `json:"lhs"` // LAMBDA
	Body       *Expr `json:"expr"`

	Table            string        `json:"relation_name"` // STAR
	Exclude          []string      `json:"exclude_list"`
	QualifiedExclude []Qualified   `json:"qualified_exclude_list"`
	Replace          []Replacement `json:"replace_list"`
	Rename           []Renaming    `json:"rename_list"`
	Columns          bool

	Over // WINDOW, which also has a FUNCTION's name, children and DISTINCT

	Subquery     *Subquery // SUBQUERY
	SubqueryType string    `json:"subquery_type"`
	Comparison   string    `json:"comparison_type"`

	// Span is set by Place. It is exact for a column, a call, a condition, and a whole operand of a comparison; for
	// another part of an operand it may be as wide as the operand.
	Span plan.Span `json:"-"`
	// Argument is the n of $n, set by Place. The Class is then ARGUMENT.
	Argument int `json:"-"`
	// Now is the moment of the text, set by Place.
	Now time.Time `json:"-"`
}

// Value is a constant as the parser serialises it.
type Value struct {
	Type  LogicalType
	Null  bool `json:"is_null"`
	Value json.RawMessage
}

// Modifier is an ORDER BY, or another clause that follows a select list.
type Modifier struct {
	Type          string
	Orders        []Order
	DistinctOn    []*Expr `json:"distinct_on_targets"`
	Limit, Offset *Expr
}

// Order is one key of an ORDER BY.
type Order struct {
	Type       string // ASCENDING, DESCENDING or ORDER_DEFAULT
	Nulls      string `json:"null_order"`
	Expression *Expr
}

// Parts lists the expressions directly inside e.
func (e *Expr) Parts() []*Expr {
	parts := append(present(e.Children...), present(e.Left, e.Right, e.Input, e.Lower, e.Upper, e.Child, e.Parameters, e.Body, e.Filter)...)
	for _, order := range e.OrderBy.Orders {
		parts = append(parts, order.Expression)
	}
	for _, replacement := range e.Replace {
		parts = append(parts, replacement.Value)
	}
	for _, check := range e.Checks {
		parts = append(parts, check.When, check.Then)
	}
	return slices.Concat(parts, present(e.Else), e.parts())
}

// Walk visits the expression and, where visit returns true, its parts. It does not enter subqueries.
func (e *Expr) Walk(visit func(*Expr) bool) {
	if visit(e) {
		for _, part := range e.Parts() {
			part.Walk(visit)
		}
	}
}

func present(exprs ...*Expr) []*Expr {
	return slices.DeleteFunc(slices.Clone(exprs), func(e *Expr) bool { return e == nil })
}

// clauses are the words that would take a builder's argument past its own clause.
var clauses = []string{
	"FROM", "WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "OFFSET", "FETCH", "UNION", "EXCEPT", "INTERSECT", "QUALIFY",
	"WINDOW", "USING", "INTO", ";",
}

// fragment parses text that must stay inside the clause that prefix opens.
func (t *Text) fragment(prefix string, tree any) error {
	for i, token := range t.Tokens {
		stray := t.keyIn(i, clauses...) && t.Key(i-1) != "DISTINCT" || i == 0 && t.keyIn(i, "DISTINCT", "ALL")
		if token.Inside < 0 && stray {
			return Errorf(token.Span, "%s cannot stand in an expression; if it is a name, put it in double quotes", token.Key)
		}
	}
	return t.Parse(prefix, tree)
}

// Items parses the text as a select list.
func (t *Text) Items() ([]*Expr, error) {
	var tree struct {
		Items []*Expr `json:"select_list"`
	}
	if err := t.fragment("SELECT ", &tree); err != nil {
		return nil, err
	}
	return tree.Items, t.Place(tree.Items...)
}

// Expression parses the text as one expression, with no alias.
func (t *Text) Expression() (*Expr, error) {
	var tree struct {
		Where *Expr `json:"where_clause"`
	}
	if err := t.fragment("SELECT 1 WHERE ", &tree); err != nil {
		return nil, err
	}
	return tree.Where, t.Place(tree.Where)
}

// Orders parses the text as the keys of an ORDER BY.
func (t *Text) Orders() ([]Order, error) {
	var tree struct{ Modifiers []Modifier }
	if err := t.fragment("SELECT 1 ORDER BY ", &tree); err != nil {
		return nil, err
	}
	for _, order := range tree.Modifiers[0].Orders {
		if err := t.Place(order.Expression); err != nil {
			return nil, err
		}
	}
	return tree.Modifiers[0].Orders, nil
}
