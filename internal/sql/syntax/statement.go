package syntax

// This file has the tree of a whole statement, and finds the token of each query and table.

import "encoding/json"

// Query is a SELECT or a set operation in DuckDB's tree. Which fields are set depends on its Type.
type Query struct {
	Type      string
	Modifiers []Modifier
	With      struct{ Map []CTE } `json:"cte_map"`

	Items     []*Expr `json:"select_list"` // SELECT_NODE
	From      *Table  `json:"from_table"`
	Where     *Expr   `json:"where_clause"`
	Groups    []*Expr `json:"group_expressions"`
	GroupSets [][]int `json:"group_sets"`
	Grouping  string  `json:"aggregate_handling"` // FORCE_AGGREGATES for GROUP BY ALL
	Having    *Expr
	Qualify   *Expr
	Sample    json.RawMessage

	Operation   string `json:"setop_type"` // SET_OPERATION_NODE
	All         bool   `json:"setop_all"`
	Left, Right *Query

	Name     string   `json:"cte_name"` // RECURSIVE_CTE_NODE, which has sides too
	Columns  []string `json:"aliases"`
	UnionAll bool     `json:"union_all"`

	// At is the index of the token SELECT, FROM, UNION or the like, set by Statement. A query that the parser made up
	// has that of some token nearby.
	At int `json:"-"`
}

// Subquery is a query inside another.
type Subquery struct{ Node *Query }

// CTE is one entry of a WITH clause.
type CTE struct {
	Name  string `json:"key"`
	Value struct {
		Columns []string `json:"aliases"`
		Query   Subquery
		Keys    []*Expr `json:"key_targets"`
	}
}

// Table is a part of a FROM clause. Which fields are set depends on its Type.
type Table struct {
	Type     string
	Alias    string
	Columns  []string `json:"column_name_alias"`
	Sample   json.RawMessage
	Location uint64 `json:"query_location"`

	Name    string          `json:"table_name"` // BASE_TABLE
	Schema  string          `json:"schema_name"`
	Catalog string          `json:"catalog_name"`
	Version json.RawMessage `json:"at_clause"`

	Left, Right *Table // JOIN
	Condition   *Expr
	Join        string   `json:"join_type"`
	Form        string   `json:"ref_type"` // REGULAR, CROSS, NATURAL, ASOF or POSITIONAL
	Using       []string `json:"using_columns"`

	Subquery *Subquery // SUBQUERY

	Function   *Expr  // TABLE_FUNCTION
	Ordinality string `json:"with_ordinality"`

	Values [][]*Expr // EXPRESSION_LIST
	Source *Table    // PIVOT
	Pivot

	// At is the index of the name's token or of a join's first keyword, set by Statement. For a comma join or a subquery
	// it is that of a token within.
	At int `json:"-"`
}

// Statement parses the text as one query, and places all its parts.
func (t *Text) Statement() (*Query, error) {
	var q Query
	// The space keeps offset 0, which the parser gives to a * that nobody wrote, outside the text.
	if err := t.Parse(" ", &q); err != nil {
		return nil, err
	}
	return &q, t.placeQuery(&q, 0, 0)
}

// Exprs lists the expressions of the query's own clauses, other than FROM.
func (q *Query) Exprs() []*Expr {
	exprs := append(present(q.Items...), present(q.Where)...)
	exprs = append(append(exprs, q.Groups...), present(q.Having, q.Qualify)...)
	for _, m := range q.Modifiers {
		exprs = append(append(exprs, m.DistinctOn...), m.Exprs()...)
		for _, order := range m.Orders {
			exprs = append(exprs, order.Expression)
		}
	}
	return exprs
}

// Exprs lists the count and the offset of a limit.
func (m *Modifier) Exprs() []*Expr { return present(m.Limit, m.Offset) }

// Exprs lists the table's own expressions.
func (t *Table) Exprs() []*Expr {
	exprs := append(present(t.Condition, t.Function), t.exprs()...)
	for _, row := range t.Values {
		exprs = append(exprs, row...)
	}
	return exprs
}

// placeQuery takes the index of a token to fall back on.
func (t *Text) placeQuery(q *Query, near, depth int) error {
	q.At = near
	for _, cte := range q.With.Map {
		if err := t.placeQuery(cte.Value.Query.Node, near, depth); err != nil {
			return err
		}
	}
	for _, e := range q.Exprs() {
		if _, err := t.place(e, depth); err != nil {
			return err
		}
	}
	if q.Left != nil {
		return t.placeSides(q, depth)
	}
	if q.From == nil {
		return nil
	}
	if err := t.placeTable(q.From, near, depth); err != nil {
		return err
	}
	for _, item := range q.Items {
		if item.Span.Known() {
			q.At = t.Back(t.First(item.Span), "SELECT")
			return nil
		}
	}
	first := q.From
	for first.Left != nil {
		first = first.Left
	}
	if q.At = first.At; first.Subquery != nil {
		q.At = max(0, t.Tokens[q.At].Inside)
	}
	q.At = t.Back(q.At, "FROM", "VALUES", "TABLE")
	return nil
}

func (t *Text) placeSides(q *Query, depth int) error {
	for _, side := range []*Query{q.Left, q.Right} {
		if err := t.placeQuery(side, q.At, depth); err != nil {
			return err
		}
	}
	last := q.Left
	for last.Right != nil {
		last = last.Right
	}
	q.At = t.Forward(last.At, "UNION", "EXCEPT", "INTERSECT")
	return nil
}

func (t *Text) placeTable(table *Table, near, depth int) error {
	table.At = near
	if err := t.parseLists(&table.Pivot); err != nil {
		return err
	}
	for _, e := range table.Exprs() {
		if _, err := t.place(e, depth); err != nil {
			return err
		}
		if e.Span.Known() {
			table.At = t.First(e.Span)
		}
	}
	if table.Left != nil {
		for _, side := range []*Table{table.Left, table.Right} {
			if err := t.placeTable(side, near, depth); err != nil {
				return err
			}
		}
		// The parser's own offset for a join is lost within a set operation.
		if table.At = table.Right.At; t.Key(t.lead(table.Right)) == "JOIN" {
			table.At = t.StartOfJoin(t.lead(table.Right))
		}
		return nil
	}
	if table.Source != nil {
		err := t.placeTable(table.Source, near, depth)
		table.At = table.Source.At
		return err
	}
	if table.Subquery != nil {
		err := t.placeQuery(table.Subquery.Node, near, depth)
		table.At = table.Subquery.Node.At
		return err
	}
	if at, located := t.Locate(table.Location); located {
		table.At = at
	}
	return nil
}

// lead returns the FROM, the JOIN or the comma that comes before a table.
func (t *Text) lead(table *Table) int {
	at := table.At
	switch {
	case table.Left != nil:
		return t.lead(table.Left)
	case table.Subquery != nil:
		// The parser makes a subquery of a join in brackets that has an alias.
		if from := table.Subquery.Node.From; from != nil && from.Left != nil {
			if lead := t.lead(from); t.Key(lead) != "FROM" {
				return lead
			}
		}
		at = max(0, t.Tokens[at].Inside)
	}
	return t.Back(at, "FROM", "JOIN", ",")
}
