// Package gen writes a plan as one SELECT statement.
//
// Read gen.go first. It, operators.go, joins.go and order.go give the statement its shape, which is the same for every engine. A
// Dialect (dialect.go) spells the rest: ducksql for the embedded engine, and sparksql for a cluster. Where the engine gains from
// it, chains.go, correlated.go and shared.go choose a faster shape with the same rows.
package gen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// Select returns the statement whose result is the plan's visible columns, in the plan's order if it has one.
func Select(d Dialect, root plan.Node) (string, error) {
	g := newGenerator(d)
	g.holdDrawn(root)
	g.holdDrifting(root)
	if d.Reshapes() && !g.holdRepeated(root) {
		g.findTwins(root)
	}
	statement := g.statement(root)
	return statement, g.err
}

func newGenerator(d Dialect) *generator {
	taken := map[string]int{"1": 1} // that is the column of a table of which none is needed
	return &generator{dialect: d, names: map[plan.ID]string{}, taken: taken, inlined: map[plan.ID]int{}, held: map[plan.Node]*held{}}
}

func (g *generator) statement(root plan.Node) string {
	result := plan.Visible(root.Columns())
	g.result = result
	var r relation
	var tail string
	if limit, ok := root.(*plan.Limit); ok {
		r, tail = g.limited(limit, plan.SetOf(result...))
	} else {
		g.inOrder = plan.InSourceOrder(root)
		r = g.relation(root, plan.SetOf(result...), true)
	}
	if len(r.order) > 0 && r.alias == "" {
		r = g.project(r, plan.Keep(result...), nil, "")
	}
	items := lists.Map(result, func(c plan.Column) string { return alias(g.name(c.ID, c.Name), g.dialect.Name(c.Name)) })
	body := r.selecting(items) + g.orderBy(r) + tail
	return g.withClause() + body
}

type generator struct {
	dialect Dialect
	err     error // of an operator that has no SQL
	names   map[plan.ID]string
	taken   map[string]int
	result  []plan.Column
	inOrder bool // something above the node in hand wants its rows in the order of the sources
	tables  int
	inlined map[plan.ID]int // the size of each computed column's expression, with its inputs written out

	held     map[plan.Node]*held // the nodes whose rows are read from a table of the WITH clause
	twins    []*held             // those of the tables that are still to be written
	drifting []*held             // more of them, each after those that it reads
	with     []string            // the others, each after those that it reads
	apart    bool                // the node in hand may read none of them but those with random values
	draws    bool                // there are such, so no node may be replaced by another with the same rows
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
	has   plan.Set       // all the columns that from gives, needed or not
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
