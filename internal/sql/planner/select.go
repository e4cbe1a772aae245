package planner

// This file takes one SELECT through its clauses.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// block is one SELECT while it is planned.
type block struct {
	*planner
	q       *syntax.Query
	env     env
	tail    tail
	columns []plan.Column // those of FROM, in the order written
	node    plan.Node     // the plan so far

	items   []plan.Item
	aliases []bool // for each item, whether AS names it

	scalars    map[plan.ID]*scalar
	unnesting  *unnesting
	grouping   bind.Grouping
	correlated []*plan.Expr // the conjuncts of WHERE that read the query around this one, and are left to it
}

// start plans FROM and WHERE, and binds the select list. If correlate is set, WHERE may read the nearest outer query.
func (p *planner) start(q *syntax.Query, e env, correlate bool) (*block, error) {
	e, err := p.enter(q, e)
	if err != nil {
		return nil, err
	}
	b := &block{planner: p, q: q, env: e, scalars: map[plan.ID]*scalar{}}
	if err := b.refuseClauses(); err != nil {
		return nil, err
	}
	if b.tail, err = p.tailOf(q); err != nil {
		return nil, err
	}
	f, err := p.from(q.From, e)
	if err != nil {
		return nil, err
	}
	b.columns = f.columns
	if err := b.where(f, correlate); err != nil {
		return nil, err
	}
	return b, b.selectList()
}

func (b *block) refuseClauses() error {
	switch q := b.q; {
	case q.Qualify != nil:
		return b.refuse(b.text.Forward(q.At, "QUALIFY"), "QUALIFY", "")
	case q.Sample != nil:
		return b.refuse(b.text.Forward(q.At, "SAMPLE"), "USING SAMPLE", "")
	case q.Grouping != "STANDARD_HANDLING" && q.Grouping != "FORCE_AGGREGATES":
		return b.refuse(q.At, words(q.Grouping), "")
	}
	return nil
}

func (b *block) selectList() error {
	for i, e := range b.q.Items {
		scope := b.scope(names{aliases: i, unnest: true})
		items, err := scope.Items(b.text, e)
		if err != nil {
			return err
		}
		for _, item := range items {
			if e.Class == "COLUMN_REF" && e.Alias == "" && !scope.Has(e.Names) {
				item.Name = e.Names[len(e.Names)-1] // it repeats an earlier item
			}
			if err := uncorrelated(item.Expr, b.env.outer); err != nil {
				return err
			}
			if item.Name == "" {
				item.Name = "unnest" // the parser's own item, for x = ANY(list)
			}
			b.items, b.aliases = append(b.items, item), append(b.aliases, e.Alias != "")
		}
	}
	if len(b.items) == 0 {
		return syntax.Errorf(b.token(b.q.At), "the select list gives no columns")
	}
	return nil
}

// finish plans the clauses after WHERE.
func (b *block) finish() (plan.Node, error) {
	if err := b.groupBy(); err != nil {
		return nil, err
	}
	having, err := b.having()
	if err != nil {
		return nil, err
	}
	keys, err := b.orderBy()
	if err != nil {
		return nil, err
	}
	// These are the expressions that are computed last. Each step below rewrites them over its own output.
	var last []**plan.Expr
	for i := range b.items {
		last = append(last, &b.items[i].Expr)
	}
	for i := range keys {
		if keys[i].item < 0 {
			last = append(last, &keys[i].Expr)
		}
	}
	if b.groups(last) {
		if err := b.aggregate(last, having, keys); err != nil {
			return nil, err
		}
	}
	if b.unnesting != nil {
		if err := b.explode(last); err != nil {
			return nil, err
		}
	}
	for _, e := range last {
		if err := b.attach(*e); err != nil {
			return nil, err
		}
	}
	return b.project(keys)
}

// project adds the select list, DISTINCT, ORDER BY and LIMIT. The sort goes below the select list if it needs a value
// that the list drops, which is sound because order lasts through a Project.
func (b *block) project(keys []sortKey) (plan.Node, error) {
	below := slices.ContainsFunc(keys, func(key sortKey) bool { return key.item < 0 })
	sorted := make([]plan.SortKey, len(keys))
	for i, key := range keys {
		switch sorted[i] = key.SortKey; {
		case key.item < 0 && b.tail.distinct:
			return nil, syntax.Errorf(key.span, "with DISTINCT, a key of ORDER BY must be in the select list")
		case key.item >= 0 && below:
			sorted[i].Expr = unplaced(b.items[key.item].Expr)
		case key.item >= 0:
			sorted[i].Expr = bind.StandIn(b.items[key.item].Column, key.span)
		}
	}
	node := b.node
	var err error
	if below {
		if node, err = b.sort(node, b.tail, sorted); err != nil {
			return nil, err
		}
		sorted = nil
	}
	var origin plan.Origin
	if slices.ContainsFunc(b.q.Items, func(e *syntax.Expr) bool { return e.Span.Known() }) {
		origin = b.origin("Select", "", b.text.Clause(b.q.At))
	}
	if node, err = plan.NewProject(origin, node, b.items); err != nil {
		return nil, syntax.At(b.text.Clause(b.q.At), err)
	}
	if b.tail.distinct {
		node = b.distinct(node, b.token(b.text.Forward(b.q.At, "DISTINCT")))
	}
	if node, err = b.sort(node, b.tail, sorted); err != nil {
		return nil, err
	}
	return b.limit(node, b.tail)
}

func (p *planner) distinct(node plan.Node, span plan.Span) plan.Node {
	origin := p.origin("Distinct", "", span)
	origin.Text = ""
	return plan.NewDistinct(origin, node)
}
