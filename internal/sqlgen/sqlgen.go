// Package sqlgen writes a plan as one SELECT statement.
//
// Read sqlgen.go first. It and operators.go give the statement its shape, which is the same for every engine; a
// Dialect, one to a file, spells the rest.
package sqlgen

import (
	"fmt"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/source"
)

// Dialect spells what differs between engines.
type Dialect interface {
	// Name quotes an identifier.
	Name(name string) string
	// Table returns a table expression whose columns are the source's fields.
	Table(from source.Source) string
	// Expr spells an expression other than a column, given the SQL of its arguments. A lambda's parameter comes first.
	Expr(e *plan.Expr, args []string) string
	// Members spells the select item that repeats a row for each member of a list.
	Members(list string, outer bool) string
	// Sealed returns a table expression with the rows of one that has a LIMIT, into which the engine moves no filter.
	Sealed(table string) string
}

// Select returns the statement whose result is the plan's visible columns, in the plan's order if it has one.
func Select(d Dialect, root plan.Node) string {
	g := &generator{dialect: d, names: map[plan.ID]string{}, taken: map[string]int{}, inlined: map[plan.ID]int{}}
	result := plan.Visible(root.Columns())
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
		items[i] = alias(g.name(c.ID, c.Name), d.Name(c.Name))
	}
	return r.selecting(items) + g.orderBy(r) + tail
}

type generator struct {
	dialect Dialect
	names   map[plan.ID]string
	taken   map[string]int
	tables  int
	inlined map[plan.ID]int // the size of each computed column's expression, with its inputs written out
}

// name returns a column's quoted name, which no other column in the statement has.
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

func (g *generator) expr(e *plan.Expr) string {
	var args []string
	switch e.Op {
	case plan.OpColumn:
		return g.name(e.Column, e.Name)
	case plan.OpLambda:
		args = append(args, g.name(e.Column, e.Name))
	case plan.OpVariable:
		return g.expr(plan.Literal(e.Value, e.Type))
	}
	for _, arg := range e.Args {
		args = append(args, g.expr(arg))
	}
	return g.dialect.Expr(e, args)
}

// relation is a FROM and a WHERE clause, in which each column that is needed above is known by its name.
type relation struct {
	from  string
	alias string // of from, unless it is a join
	where []string
	order []plan.SortKey // each a column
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

// subquery makes a relation of a statement.
func (g *generator) subquery(statement string) relation {
	g.tables++
	alias := fmt.Sprintf("t%d", g.tables)
	return relation{from: "(" + statement + ") AS " + alias, alias: alias}
}

// orderBy qualifies its keys, since a bare name could be taken for one of the select list.
func (g *generator) orderBy(r relation) string {
	if len(r.order) == 0 {
		return ""
	}
	keys := make([]string, len(r.order))
	for i, key := range r.order {
		if keys[i] = g.expr(key.Expr); r.alias != "" {
			keys[i] = r.alias + "." + keys[i]
		}
		if key.Descending {
			keys[i] += " DESC"
		}
		if key.NullsFirst {
			keys[i] += " NULLS FIRST"
		} else {
			keys[i] += " NULLS LAST"
		}
	}
	return "\nORDER BY " + strings.Join(keys, ", ")
}

func alias(value, name string) string {
	if value == name {
		return name
	}
	return value + " AS " + name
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
