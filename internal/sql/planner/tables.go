package planner

// This file finds the frame or the CTE that a table's name means.

import (
	"fmt"
	"maps"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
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
func FindTables(statement string, given []string) Tables { return FindTablesIn(nil, statement, given) }

// FindTablesIn is FindTables for a session, in which shop.orders may be an attached table rather than the given one called orders.
func FindTablesIn(session *lazy.Session, statement string, given []string) Tables {
	t := Tables{Given: slices.Sorted(slices.Values(given))}
	text, err := syntax.Scan(statement, 0)
	if err != nil {
		return t
	}
	q, err := text.Statement()
	if err != nil {
		return t
	}
	f := t.finder()
	f.session = session
	f.query(q, env{}, nil)
	t.Used = slices.Sorted(maps.Keys(f.used))
	return t
}

// finder visits the queries that a statement reads. It notes their tables, and takes the schemas out of their columns' names.
type finder struct {
	session *lazy.Session // or nil
	given   []string
	used    map[string]bool
	seen    map[*syntax.Query]bool
	reads   map[*syntax.Query]int // how often each CTE is named
}

func (t Tables) finder() finder {
	return finder{given: t.Given, used: map[string]bool{}, seen: map[*syntax.Query]bool{}, reads: map[*syntax.Query]int{}}
}

// query takes the tables of the queries around q that have no alias.
func (f finder) query(q *syntax.Query, e env, around []*syntax.Table) {
	if q == nil || f.seen[q] {
		return
	}
	f.seen[q], e, around = true, e.with(q), append(unaliased(q.From), around...)
	f.query(q.Left, e, around)
	if q.Type == "RECURSIVE_CTE_NODE" {
		e = e.recurring(q, nil)
	}
	f.query(q.Right, e, around)
	f.table(q.From, e, around)
	for side := q.Left; side != nil; side = side.Left { // ORDER BY can name the tables of a set operation's first SELECT
		around = append(unaliased(side.From), around...)
	}
	f.exprs(q.Exprs(), e, around)
}

func (f finder) table(t *syntax.Table, e env, around []*syntax.Table) {
	if t == nil {
		return
	}
	f.table(t.Left, e, around)
	f.table(t.Right, e, around)
	f.table(t.Source, e, around)
	f.exprs(t.Exprs(), e, around)
	if t.Subquery != nil {
		f.query(t.Subquery.Node, e, around)
	}
	if t.Type != "BASE_TABLE" {
		return
	}
	if c := e.ctes.find(t); c != nil {
		f.reads[c.Value.Query.Node]++
		f.query(c.Value.Query.Node, c.env, around)
	} else if keys := matches(nameOf(t), f.given); len(keys) == 1 && (!saysMore(nameOf(t), keys) || !f.session.Knows(nameOf(t))) {
		f.used[keys[0]] = true
	}
}

func (f finder) exprs(exprs []*syntax.Expr, e env, around []*syntax.Table) {
	for _, expr := range exprs {
		expr.Walk(func(part *syntax.Expr) bool {
			if part.Subquery != nil {
				f.query(part.Subquery.Node, e, around)
			}
			if part.Class == "COLUMN_REF" {
				f.shorten(part, around)
			}
			return true
		})
	}
}

// cte is an entry of a WITH clause with what it can name, which includes the entries before it.
type cte struct {
	syntax.CTE
	env env
	// rounds is set, in place of a query, for the name that a recursive query has for itself.
	rounds *plan.Rounds
	stage  *plan.Stage // once it has become one
}

func (e env) with(q *syntax.Query) env {
	for _, entry := range q.With.Map {
		e.ctes = &cte{CTE: entry, env: e}
	}
	return e
}

// find returns the entry that a table's name means, or nil. A name with a schema means none.
func (c *cte) find(t *syntax.Table) *cte {
	for c != nil && !sameName([]string{c.Name}, nameOf(t)) {
		c = c.env.ctes
	}
	return c
}

// stageNodes is the size from which a CTE that is named once becomes a stage.
const stageNodes = 80

// cte plans one use of a CTE. In a large query, one that is named twice or is large itself becomes a stage.
func (p *planner) cte(c *cte) (plan.Node, error) {
	if c.stage != nil {
		return c.stage.Use(), nil
	}
	node, err := p.query(c.Value.Query.Node, c.env)
	if err != nil || !p.step.Staged() || len(plan.ParametersOf(node)) > 0 ||
		p.reads[c.Value.Query.Node] < 2 && len(slices.Collect(plan.Nodes(node))) < stageNodes {
		return node, err
	}
	if node, err = lower(node, nil); err != nil {
		return nil, err
	}
	if c.stage = plan.NewStage(node); c.stage == nil {
		return node, nil
	}
	return c.stage.Use(), nil
}

// named plans a CTE, a given frame or a file. Each use has columns of its own.
func (p *planner) named(t *syntax.Table, e env) (plan.Node, error) {
	if t.Version != nil {
		return nil, p.refuse(p.text.Forward(t.At, "AT"), "AT", "")
	}
	if c := e.ctes.find(t); c != nil && c.rounds != nil {
		return plan.NewLastRound(*c.rounds), nil
	} else if c != nil {
		node, err := p.cte(c)
		if err != nil {
			return nil, err
		}
		// DuckDB ignores the names that a CTE has no columns for.
		return p.aliased(node, c.Name, c.Value.Columns[:min(len(c.Value.Columns), len(plan.Visible(node.Columns())))], t.At)
	}
	name := nameOf(t)
	names, span := matches(name, p.tables.Given), p.text.Between(t.At, min(t.At+2*(len(name)-1), len(p.text.Tokens)-1))
	if own := e.ctes.find(&syntax.Table{Name: t.Name}); own != nil && own.rounds != nil && sameName(name, []string{"recurring", t.Name}) {
		return nil, refuse(span, "the table recurring."+t.Name, "")
	}
	if node, err := p.attached(name, names, span); node != nil || err != nil {
		return node, err
	}
	if len(names) == 0 && isFile(dotted(name)) {
		return p.file(dotted(name), fileRequest{}, span)
	}
	if len(names) != 1 {
		return nil, syntax.At(span, p.unknownTable(dotted(name), names, e))
	}
	if err := p.claim(names[0], name); err != nil {
		return nil, syntax.At(span, err)
	}
	i := slices.Index(p.tables.Used, names[0])
	if i < 0 {
		return nil, syntax.Errorf(p.token(t.At), "%q is no input of this query", t.Name)
	}
	if p.taken[i] {
		return p.step.Again(p.ctx, i)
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
	names = append(names, p.step.Session.TableNames(p.ctx, name)...)
	if len(names) == 0 {
		return fmt.Errorf(`no table %q; give each table a name, as in engine.Tables{"t": db.Read("t.csv")}`, name)
	}
	return fmt.Errorf("no table %q%s", name, nearest.Hint(name, names))
}

// aliased gives a table's visible columns its alias, and the first few of them new names. A second a becomes a_1.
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
		return plan.Uniquely(node), nil
	}
	renamed, err := plan.NewProject(plan.Origin{}, node, items)
	return plan.Uniquely(renamed), err
}
