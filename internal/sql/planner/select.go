package planner

// This file takes one SELECT through its clauses.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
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

	subqueries map[string]*plan.Expr // those of the keys, by their text
	binding    *syntax.Expr          // the aggregate that outerAggregate has in hand
	unnesting  *unnesting
	grouping   bind.Grouping
	windows    bind.Windows
}

// start plans FROM and WHERE, and binds the select list.
func (p *planner) start(q *syntax.Query, e env) (*block, error) {
	e, err := p.enter(q, e)
	if err != nil {
		return nil, err
	}
	b := &block{planner: p, q: q, env: e, subqueries: map[string]*plan.Expr{}}
	if q.Grouping != "STANDARD_HANDLING" && q.Grouping != "FORCE_AGGREGATES" {
		return nil, b.refuse(q.At, words(q.Grouping), "")
	}
	if b.tail, err = p.tailOf(q, e); err != nil {
		return nil, err
	}
	f, err := p.from(q.From, e)
	if err == nil {
		err = f.sampled(q)
	}
	if err != nil {
		return nil, err
	}
	b.columns = f.columns
	if err := b.where(f); err != nil {
		return nil, err
	}
	return b, b.selectList()
}

func (b *block) selectList() error {
	part := lazy.Part{Columns: b.columns, Gives: make([][]plan.Column, len(b.q.Items)), Text: b.text, Query: b.q}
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
			if item.Name == "" {
				item.Name = "unnest" // the parser's own item, for x = ANY(list)
			}
			b.items, b.aliases = append(b.items, item), append(b.aliases, e.Alias != "")
			part.Gives[i] = append(part.Gives[i], item.Column)
		}
	}
	if len(b.items) == 0 {
		return syntax.Errorf(b.token(b.q.At), "the select list gives no columns")
	}
	b.step.Planned(b.ctx, part)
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
	qualify, err := b.qualify()
	if err != nil {
		return nil, err
	}
	keys, err := b.orderBy(b.tail)
	if err != nil {
		return nil, err
	}
	on, err := b.distinctOn(keys)
	if err != nil {
		return nil, err
	}
	// These are the expressions that are computed last. Each step below rewrites them over its own output.
	var last []**plan.Expr
	for i := range b.items {
		last = append(last, &b.items[i].Expr)
	}
	for _, keys := range [][]sortKey{keys, on} {
		for i := range keys {
			if keys[i].item < 0 {
				last = append(last, &keys[i].Expr)
			}
		}
	}
	if after := slices.Concat(last, b.windows.Exprs(), qualify.exprs()); b.groups(after) {
		if err := b.aggregate(after, having, keys); err != nil {
			return nil, err
		}
	}
	if err := b.window(last, qualify); err != nil {
		return nil, err
	}
	if b.unnesting != nil {
		if err := b.explode(last); err != nil {
			return nil, err
		}
	}
	if on != nil || slices.ContainsFunc(keys, sortKey.dropped) {
		if err := b.drawOnce(); err != nil {
			return nil, err
		}
	}
	if err := b.keepFirst(on, keys, last); err != nil {
		return nil, err
	}
	return b.project(keys, b.tail.distinct && on == nil)
}

// drawOnce computes the random items of the select list early, so that a key which names one sees the value that it gives.
func (b *block) drawOnce() (err error) {
	var drawn []plan.Item
	for i, item := range b.items {
		if item.Expr.Has(plan.IsRandom) {
			drawn = append(drawn, plan.Compute(item.Name, item.Expr))
			b.items[i].Expr = drawn[len(drawn)-1].Ref()
		}
	}
	if drawn != nil {
		b.node, err = plan.NewProject(b.origin("Select", "", b.text.Clause(b.q.At)), b.node, append(plan.Keep(b.node.Columns()...), drawn...))
	}
	return err
}

// project adds the select list, DISTINCT, ORDER BY and LIMIT. The sort goes below the select list if it needs a value
// that the list drops, which is sound because order lasts through a Project.
func (b *block) project(keys []sortKey, distinct bool) (plan.Node, error) {
	node := b.node
	var err error
	if slices.ContainsFunc(keys, sortKey.dropped) {
		if node, err = b.sort(node, b.tail, b.belowItems(keys)); err != nil {
			return nil, err
		}
		keys = nil
	}
	var origin plan.Origin
	if slices.ContainsFunc(b.q.Items, func(e *syntax.Expr) bool { return e.Span.Known() }) {
		origin = b.origin("Select", "", b.text.Clause(b.q.At))
	}
	if node, err = plan.NewProject(origin, node, b.items); err != nil {
		return nil, syntax.At(b.text.Clause(b.q.At), err)
	}
	if distinct {
		node = b.distinct(node, b.token(b.text.Forward(b.q.At, "DISTINCT")))
	}
	sorted := lists.Map(keys, func(key sortKey) plan.SortKey {
		key.Expr = bind.StandIn(b.items[key.item].Column, key.span)
		return key.SortKey
	})
	if node, err = b.sort(node, b.tail, sorted); err != nil {
		return nil, err
	}
	return b.limit(node, b.tail)
}

// dropped reports whether the key is no item of the select list.
func (key sortKey) dropped() bool { return key.item < 0 }

// belowItems restates keys over the input of the select list.
func (b *block) belowItems(keys []sortKey) []plan.SortKey {
	return lists.Map(keys, func(key sortKey) plan.SortKey {
		if !key.dropped() {
			key.Expr = b.items[key.item].Expr.Unplaced()
		}
		return key.SortKey
	})
}

func (p *planner) distinct(node plan.Node, span plan.Span) plan.Node {
	origin := p.origin("Distinct", "", span)
	origin.Text = ""
	return plan.NewDistinct(origin, node)
}
