// Package sqlgen writes a plan as one SELECT statement.
//
// Read sqlgen.go first. It, operators.go and joins.go give the statement its shape, which is the same for every engine; a
// Dialect spells the rest: duckdb.go for the embedded engine, and spark.go for a cluster. Where the engine gains from it,
// chains.go, correlated.go and shared.go choose a faster shape with the same rows.
package sqlgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Dialect spells what differs between engines.
type Dialect interface {
	// Name quotes an identifier.
	Name(name string) string
	// Table returns a table expression whose columns are the source's fields.
	Table(from source.Source) string
	// Expr spells an expression.
	Expr(e *plan.Expr, name Namer) string
	// Windowed spells an aggregate, or a row's number, over a window.
	Windowed(call *plan.Expr, name Namer, over Window) string
	// SortKey returns what to sort a value by, so that a NULL inside it counts as the greatest.
	SortKey(value string, t *types.Type, name Namer) string
	// Members spells the select item that repeats a row for each member of a list.
	Members(list string, outer bool) string
	// Sealed returns a table expression with the rows of one that has a LIMIT, into which the engine moves no filter.
	Sealed(table string) string
	// Fenced returns a table expression with the rows of another, whose columns the engine computes before any filter.
	Fenced(table string) string
	// Limit spells the clause that skips some rows and keeps the next.
	Limit(count, offset int64) string
	// Watch returns a condition that always holds, but ends a cancelled query, for an engine that does not look for a
	// cancellation while it pairs rows. It is empty for one that does.
	Watch() string
	// Reshapes reports whether the engine gains from the shapes of chains.go, correlated.go and shared.go.
	Reshapes() bool
}

// Namer returns a column's quoted name, which no other column or table in the statement has.
type Namer func(id plan.ID, preferred string) string

// Window is the SQL of a window's parts.
type Window struct {
	Partition []string
	Order     []string
	Columns   []string // all that the rows carry on
}

func (w Window) String() string {
	var clauses []string
	if len(w.Partition) > 0 {
		clauses = append(clauses, "PARTITION BY "+strings.Join(w.Partition, ", "))
	}
	if len(w.Order) > 0 {
		clauses = append(clauses, "ORDER BY "+strings.Join(w.Order, ", "))
	}
	return " OVER (" + strings.Join(clauses, " ") + ")"
}

// Select returns the statement whose result is the plan's visible columns, in the plan's order if it has one.
func Select(d Dialect, root plan.Node) string {
	g := newGenerator(d)
	if d.Reshapes() {
		g.findTwins(root)
	}
	return g.statement(root)
}

func newGenerator(d Dialect) *generator {
	return &generator{dialect: d, names: map[plan.ID]string{}, taken: map[string]int{}, inlined: map[plan.ID]int{}, held: map[plan.Node]*held{}}
}

func (g *generator) statement(root plan.Node) string {
	result := plan.Visible(root.Columns())
	g.result = result
	var r relation
	var tail string
	if limit, ok := root.(*plan.Limit); ok {
		r, tail = g.limited(limit)
	} else {
		r = g.relation(root, needs{}.columns(result...), true)
	}
	if len(r.order) > 0 && r.alias == "" {
		r = g.project(r, plan.Keep(result...), nil, "")
	}
	items := make([]string, len(result))
	for i, c := range result {
		items[i] = alias(g.name(c.ID, c.Name), g.dialect.Name(c.Name))
	}
	body := r.selecting(items) + g.orderBy(r) + tail
	return g.withClause() + body
}

type generator struct {
	dialect Dialect
	names   map[plan.ID]string
	taken   map[string]int
	result  []plan.Column
	tables  int
	inlined map[plan.ID]int // the size of each computed column's expression, with its inputs written out

	held  map[plan.Node]*held // the nodes whose rows are read from a table of the WITH clause
	twins []*held             // those of the tables that are still to be written
	with  []string            // the others, each after those that it reads
	apart bool                // the node in hand may read none of them
}

// name is the statement's Namer.
func (g *generator) name(id plan.ID, preferred string) string {
	if name, ok := g.names[id]; ok {
		return name
	}
	if len(preferred) > 64 || preferred == "" {
		preferred = "column"
	}
	name, base := preferred, strings.ToLower(preferred)
	for g.taken[strings.ToLower(name)] > 0 {
		g.taken[base]++
		name = fmt.Sprintf("%s_%d", preferred, g.taken[base])
	}
	g.taken[strings.ToLower(name)] = 1
	g.names[id] = g.dialect.Name(name)
	return g.names[id]
}

func (g *generator) expr(e *plan.Expr) string { return g.dialect.Expr(e, g.name) }

// relation is a FROM and a WHERE clause, in which each column that is needed above is known by its name.
type relation struct {
	from  string
	alias string // of from, unless it is a join
	where []string
	order []plan.SortKey // each a column
	has   needs          // all the columns that from gives, needed or not
	chain int            // how many joins from has, if more may be added to them
}

func (r relation) selecting(items []string) string {
	if len(items) == 0 {
		items = []string{"1"}
	}
	statement := "SELECT " + strings.Join(items, ", ") + "\nFROM " + r.from
	if len(r.where) > 0 {
		statement += "\nWHERE " + strings.Join(r.where, " AND ")
	}
	return statement
}

// subquery makes a relation of a statement. Its alias is no column's name, or t1.x could be taken for a struct's field.
func (g *generator) subquery(statement string) relation {
	for {
		g.tables++
		alias := fmt.Sprintf("t%d", g.tables)
		if g.taken[alias] == 0 && !slices.ContainsFunc(g.result, func(c plan.Column) bool { return strings.EqualFold(c.Name, alias) }) {
			g.taken[alias] = 1
			return relation{from: "(" + statement + ") AS " + alias, alias: alias}
		}
	}
}

// wrapped puts a subquery's table expression through a function.
func (r relation) wrapped(wrap func(table string) string) relation {
	r.from = wrap(r.from) + " AS " + r.alias
	return r
}

func (g *generator) orderBy(r relation) string {
	if len(r.order) == 0 {
		return ""
	}
	return "\nORDER BY " + strings.Join(g.sortKeys(r), ", ")
}

// sortKeys qualifies its keys, since a bare name could be taken for one of the select list.
func (g *generator) sortKeys(r relation) []string {
	keys := make([]string, len(r.order))
	for i, key := range r.order {
		if keys[i] = g.expr(key.Expr); r.alias != "" {
			keys[i] = r.alias + "." + keys[i]
		}
		if keys[i] = g.dialect.SortKey(keys[i], key.Expr.Type, g.name); key.Descending {
			keys[i] += " DESC"
		}
		if key.NullsFirst {
			keys[i] += " NULLS FIRST"
		} else {
			keys[i] += " NULLS LAST"
		}
	}
	return keys
}

func alias(value, name string) string {
	if value == name {
		return name
	}
	return value + " AS " + name
}

// valuesTable writes Go rows out in full.
func valuesTable(rows *source.Rows, name func(string) string, typed func(any, *types.Type) string) string {
	names := make([]string, len(rows.Columns))
	for i, c := range rows.Columns {
		names[i] = name(c.Name)
	}
	values, tail := rows.Values, ""
	if len(values) == 0 {
		values, tail = [][]any{make([]any, len(names))}, " LIMIT 0"
	}
	tuples := make([]string, len(values))
	for i, row := range values {
		cells := make([]string, len(row))
		for j, value := range row {
			cells[j] = typed(value, rows.Columns[j].Type)
		}
		tuples[i] = "(" + strings.Join(cells, ", ") + ")"
	}
	return "(SELECT * FROM (VALUES " + strings.Join(tuples, ", ") + ") AS go_rows(" + strings.Join(names, ", ") + ")" + tail + ")"
}

func limitClause(count, offset int64) string {
	if offset > 0 {
		return fmt.Sprintf("LIMIT %d OFFSET %d", count, offset)
	}
	return fmt.Sprintf("LIMIT %d", count)
}

// caseExpr takes a condition, a value, a condition, a value, and so on, and then the value otherwise.
func caseExpr(args ...string) string {
	var checks strings.Builder
	for i := 0; i+1 < len(args); i += 2 {
		checks.WriteString(" WHEN " + args[i] + " THEN " + args[i+1])
	}
	return "(CASE" + checks.String() + " ELSE " + args[len(args)-1] + " END)"
}

// needs is the set of columns that the nodes above read. The rest are left out of the statement.
type needs map[plan.ID]bool

func (n needs) columns(columns ...plan.Column) needs {
	for _, c := range columns {
		n[c.ID] = true
	}
	return n
}

func (n needs) reading(exprs ...*plan.Expr) needs {
	for _, e := range exprs {
		for _, id := range e.Reads() {
			n[id] = true
		}
	}
	return n
}

// among returns the needed ones of some columns.
func (n needs) among(columns []plan.Column) needs {
	some := needs{}
	for _, c := range columns {
		if n[c.ID] {
			some[c.ID] = true
		}
	}
	return some
}

// of keeps the needed items.
func (n needs) of(items []plan.Item) []plan.Item {
	var needed []plan.Item
	for _, item := range items {
		if n[item.ID] {
			needed = append(needed, item)
		}
	}
	return needed
}

// inputs returns what the items read.
func inputs(items []plan.Item) needs {
	n := needs{}
	for _, item := range items {
		n.reading(item.Expr)
	}
	return n
}
