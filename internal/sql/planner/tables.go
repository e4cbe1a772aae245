package planner

// This file finds the frame or the CTE that a table's name means.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/wording/nearest"
)

// Tables holds the names of the frames that come with a statement, each list sorted.
type Tables struct {
	Given []string
	Used  []string // those that the statement reads
}

// FindTables finds which of the given tables a statement reads. If it does not parse there are none, and Plan says why.
func FindTables(statement string, given []string) Tables {
	t := Tables{Given: slices.Sorted(slices.Values(given))}
	text, err := syntax.Scan(statement, 0)
	if err != nil {
		return t
	}
	q, err := text.Statement()
	if err != nil {
		return t
	}
	f := finder{given: t.Given, used: map[string]bool{}, seen: map[*syntax.Query]bool{}}
	f.query(q, env{})
	t.Used = slices.Sorted(maps.Keys(f.used))
	return t
}

// matches returns the names that a table's name could mean: itself, or else those that differ only in letter case.
func matches(name string, names []string) []string {
	if slices.Contains(names, name) {
		return []string{name}
	}
	return slices.DeleteFunc(slices.Clone(names), func(other string) bool { return !strings.EqualFold(name, other) })
}

type finder struct {
	given []string
	used  map[string]bool
	seen  map[*syntax.Query]bool
}

func (f finder) query(q *syntax.Query, e env) {
	if q == nil || f.seen[q] {
		return
	}
	f.seen[q], e = true, e.with(q)
	f.query(q.Left, e)
	f.query(q.Right, e)
	f.table(q.From, e)
	f.exprs(q.Exprs(), e)
}

func (f finder) table(t *syntax.Table, e env) {
	if t == nil {
		return
	}
	f.table(t.Left, e)
	f.table(t.Right, e)
	f.exprs(t.Exprs(), e)
	if t.Subquery != nil {
		f.query(t.Subquery.Node, e)
	}
	if t.Type != "BASE_TABLE" {
		return
	}
	if c := e.ctes.find(t.Name); c != nil {
		f.query(c.Value.Query.Node, c.env)
	} else if names := matches(t.Name, f.given); len(names) == 1 {
		f.used[names[0]] = true
	}
}

func (f finder) exprs(exprs []*syntax.Expr, e env) {
	for _, expr := range exprs {
		expr.Walk(func(part *syntax.Expr) bool {
			if part.Subquery != nil {
				f.query(part.Subquery.Node, e)
			}
			return true
		})
	}
}

// cte is an entry of a WITH clause with what it can name, which includes the entries before it.
type cte struct {
	syntax.CTE
	env env
}

func (e env) with(q *syntax.Query) env {
	for _, entry := range q.With.Map {
		e.ctes = &cte{CTE: entry, env: e}
	}
	return e
}

func (c *cte) find(name string) *cte {
	for c != nil && !strings.EqualFold(c.Name, name) {
		c = c.env.ctes
	}
	return c
}

// named plans a CTE or a given frame. Each use is planned anew, so that it has columns of its own.
func (p *planner) named(t *syntax.Table, e env) (plan.Node, error) {
	if t.Schema != "" || t.Catalog != "" {
		return nil, p.refuse(t.At, "a schema before a table's name", "use the name that the table has in engine.Tables")
	}
	if t.Version != nil {
		return nil, p.refuse(p.text.Forward(t.At, "AT"), "AT", "")
	}
	if c := e.ctes.find(t.Name); c != nil {
		node, err := p.query(c.Value.Query.Node, c.env)
		if err != nil {
			return nil, err
		}
		return p.aliased(node, c.Name, c.Value.Columns, t.At)
	}
	names := matches(t.Name, p.tables.Given)
	if len(names) != 1 {
		return nil, syntax.At(p.token(t.At), p.unknownTable(t.Name, names, e))
	}
	i := slices.Index(p.tables.Used, names[0])
	if i < 0 {
		return nil, syntax.Errorf(p.token(t.At), "%q is no input of this query", t.Name)
	}
	if err := p.count(len(plan.NewGraph(p.step.Nodes[i]).Operators())); err != nil {
		return nil, err
	}
	if p.taken[i] {
		return p.step.Inputs[i].Plan(p.ctx)
	}
	p.taken[i] = true
	return p.step.Nodes[i], nil
}

func (p *planner) unknownTable(name string, alike []string, e env) error {
	if len(alike) > 1 {
		return fmt.Errorf("%q could be the table %q or %q; write it as one of those", name, alike[0], alike[1])
	}
	names := slices.Clone(p.tables.Given)
	for c := e.ctes; c != nil; c = c.env.ctes {
		names = append(names, c.Name)
	}
	if len(names) == 0 || strings.ContainsAny(name, "./") {
		return fmt.Errorf(`no table %q; give each table a name, as in engine.Tables{"t": db.Read("t.csv")}`, name)
	}
	return fmt.Errorf("no table %q%s", name, nearest.Hint(name, names))
}

// aliased gives a table's visible columns its alias, and the first few of them new names.
func (p *planner) aliased(node plan.Node, alias string, names []string, at int) (plan.Node, error) {
	items := plan.Keep(plan.Visible(node.Columns())...)
	if len(names) > len(items) {
		return nil, syntax.Errorf(p.token(at), "%q has %d columns, but %d names are given for them", alias, len(items), len(names))
	}
	for i := range items {
		if items[i].Table = alias; i < len(names) {
			items[i].Name = names[i]
		}
	}
	if slices.EqualFunc(items, node.Columns(), func(item plan.Item, c plan.Column) bool { return item.Column == c }) {
		return node, nil
	}
	return plan.NewProject(plan.Origin{}, node, items)
}
