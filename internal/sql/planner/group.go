package planner

// This file plans GROUP BY, aggregates and HAVING.

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

func (b *block) groupsByAll() bool { return b.q.Grouping == "FORCE_AGGREGATES" }

// groupBy binds the keys. A name there is a column first, and an alias only failing that. ALL leaves out the items
// that are the same for every row.
func (b *block) groupBy() error {
	varies := func(id plan.ID) bool { return !id.IsParameter() }
	for _, item := range b.items {
		if b.groupsByAll() && !item.Expr.Has(plan.IsAggregate) && slices.ContainsFunc(item.Expr.Reads(), varies) {
			if err := b.addKey(item, item.Expr.Span); err != nil {
				return err
			}
		}
	}
	var keys []int // the position among the keys of each expression
	for _, e := range b.q.Groups {
		i, err := position(e, len(b.items))
		if err != nil {
			return err
		}
		if e.Class == "ARGUMENT" { // written out, as a repair does, it would be a position
			return refuse(e.Span, "an argument as a grouping key", "name a column")
		}
		scope := b.scope(names{})
		if name, ok := bareName(e); ok && !scope.Has(e.Names) {
			i = b.aliasedItem(name)
		}
		var key plan.Item
		if i >= 0 {
			key = b.items[i]
		} else {
			bound, err := b.bind(e, names{})
			if err != nil {
				return err
			}
			if key = plan.Compute(b.text.Of(e.Span), bound); e.Class == "COLUMN_REF" {
				key.Column = scope.Named(bound).Column
			}
		}
		if err := b.addKey(key, e.Span); err != nil {
			return err
		}
		if twin := slices.Index(keys, b.keyOf(key.Expr)); twin >= 0 && b.apart(twin, len(keys)) {
			return refuse(e.Span, "a key that grouping sets spell in two ways, which DuckDB takes for two keys,", "spell it the same each time")
		}
		keys = append(keys, b.keyOf(key.Expr))
	}
	if len(b.q.GroupSets) > 1 {
		for _, set := range b.q.GroupSets {
			b.grouping.Sets = append(b.grouping.Sets, lists.Map(set, func(i int) int { return keys[i] }))
		}
	}
	return nil
}

// apart reports whether some grouping set has just one of two expressions of GROUP BY.
func (b *block) apart(i, j int) bool {
	return slices.ContainsFunc(b.q.GroupSets, func(set []int) bool { return slices.Contains(set, i) != slices.Contains(set, j) })
}

func (b *block) addKey(item plan.Item, span plan.Span) error {
	switch {
	case item.Expr.Has(plan.IsAggregate):
		return syntax.Errorf(span, "an aggregate cannot be a grouping key")
	case b.windows.Feed(item.Expr):
		return syntax.Errorf(span, "a window function cannot be a grouping key; list the keys, or compute it in a subquery")
	case b.unnests(item.Expr):
		return refuse(span, "grouping by an unnest of the select list", "unnest in FROM")
	}
	if i := b.keyOf(item.Expr); i >= 0 {
		if key := &b.grouping.Keys[i]; key.Expr.Span != item.Expr.Span {
			key.Echoes = append(key.Echoes, item.Expr)
		}
		return nil
	}
	key := plan.Compute(item.Name, item.Expr)
	key.Table = item.Table
	b.grouping.Keys = append(b.grouping.Keys, key)
	return nil
}

func (b *block) keyOf(e *plan.Expr) int { return b.grouping.KeyOf(e) }

// having binds HAVING. Outside its aggregates, a name is an alias first, unless GROUP BY lists that column.
func (b *block) having() (conditions, error) {
	all := names{aliases: len(b.q.Items)}
	own := b.scope(all)
	usual := own.Special
	own.Special = func(s *bind.Scope, e *syntax.Expr) (*plan.Expr, error) {
		if bind.IsAggregate(e) {
			return b.scope(all).Expr(e)
		}
		if _, bare := bareName(e); !bare || isParameter(s, own, e) {
			return usual(s, e)
		}
		if column, err := own.Path(e.Names); err == nil && b.keyOf(column) >= 0 && !b.groupsByAll() {
			return nil, nil
		}
		return b.alias(e, all)
	}
	having, err := b.conditions(b.q.Having, own)
	if err != nil || !b.groupsByAll() {
		return having, err
	}
	for _, e := range having.exprs() {
		b.groupByReads(*e)
	}
	return having, nil
}

// groupByReads makes a key of each column that an expression reads outside its aggregates. DuckDB does so with the HAVING of a
// GROUP BY ALL.
func (b *block) groupByReads(e *plan.Expr) {
	if e.Op == plan.OpColumn && plan.Index(b.columns, e.Column) >= 0 && b.keyOf(e) < 0 {
		b.grouping.Keys = append(b.grouping.Keys, plan.Compute(e.Name, e))
	}
	for _, arg := range e.Args {
		if !plan.IsAggregate(e) {
			b.groupByReads(arg)
		}
	}
}

// groups reports whether the block aggregates, given the expressions of its select list and its ORDER BY.
func (b *block) groups(last []**plan.Expr) bool {
	return len(b.q.GroupSets) > 0 || len(b.grouping.Keys) > 0 || b.q.Having != nil ||
		slices.ContainsFunc(slices.Concat(last, b.unnesting.exprs()), func(e **plan.Expr) bool { return (*e).Has(plan.IsAggregate) })
}

// aggregate adds the Aggregate and HAVING, and rewrites the last expressions over their output.
func (b *block) aggregate(last []**plan.Expr, having conditions, keys []sortKey) error {
	grouped := plan.SetOf(b.columns...)
	free := func(id plan.ID) bool { return !grouped[id] }
	exprs := slices.Concat(last, having.exprs())
	exprs = append(exprs, b.unnesting.exprs()...)
	for _, key := range keys {
		if key.item >= 0 && key.Expr != nil && !key.Expr.Has(plan.IsAggregate) {
			exprs = append(exprs, &key.Expr) // only to note where it spells a key
		}
	}
	for _, e := range exprs {
		before := len(b.grouping.Calls)
		lifted, err := b.grouping.Lift(*e, free)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(b.grouping.Calls[before:], func(call plan.Item) bool { return b.unnests(call.Expr) }) {
			return refuse(b.unnesting.span, "unnest inside an aggregate", "unnest in FROM")
		}
		if slices.ContainsFunc(b.grouping.Calls[before:], func(call plan.Item) bool { return b.windows.Feed(call.Expr) }) {
			return syntax.Errorf((*e).Span, "a window function cannot stand inside an aggregate; compute it in a subquery")
		}
		if (*e).Naming {
			lifted = lifted.At(lifted.Span)
			lifted.Naming = true
		}
		*e = lifted
	}
	if err := b.group(); err != nil {
		return err
	}
	return b.filter(having)
}

// group adds the Aggregate of the keys and calls that have been gathered.
func (b *block) group() error {
	g := &b.grouping
	if len(g.Keys)+len(g.Calls) == 0 {
		g.Calls = []plan.Item{plan.Compute("rows", plan.Must(plan.OpCountRows))} // there is one group all the same
	}
	origin := b.aggregateOrigin()
	node, err := g.Plan(origin, b.node)
	if err != nil {
		return syntax.At(origin.Span, err)
	}
	b.node = node
	return nil
}

// aggregateOrigin reads like that of the builder: the calls, then BY and the keys. It stands at the keys, or else at the
// first call.
func (b *block) aggregateOrigin() plan.Origin {
	var texts []string
	span := b.token(b.q.At)
	for _, e := range b.q.Exprs() {
		e.Walk(func(part *syntax.Expr) bool {
			if !bind.IsAggregate(part) {
				return true
			}
			call := b.text.Call(part)
			if len(texts) == 0 {
				span = call
			}
			if !slices.Contains(texts, b.text.Of(call)) {
				texts = append(texts, b.text.Of(call))
			}
			return false
		})
	}
	text := strings.Join(texts, ", ")
	if len(b.q.GroupSets) > 0 || b.groupsByAll() {
		span = b.text.Clause(b.text.Forward(b.q.At, "GROUP"))
		text = strings.TrimSpace(text + " BY " + b.text.Of(span))
	}
	origin := b.origin("Agg", "", span)
	origin.Text = text
	return origin
}
