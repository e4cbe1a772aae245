package trace

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/why/attribute"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
	"github.com/wherefore-kernel/wherefore/internal/why/hold"
)

// sortCost is how much more it costs to rank a row than to add it to an aggregate.
const sortCost = 15

// limit traces a Limit. It either lets every row through, or ranks all the rows and marks those within the count.
//
// A row's rank depends on all the others, so ranking allows no pruning, and must be done under each setting. Most
// missing answers are lost before the Limit, and are found far faster without it; Stretch then ranks once for each
// repair. Where the rows that a Limit drops matter to an operator above, it must rank at once.
func (t *Tracer) limit(n *plan.Limit, d demand) *relation {
	if n.InOrder && (plan.InRounds(n.Input) || hold.Vast(n.Input)) { // the Limit may be all that ends the recursion or the series
		return t.opaque(n)
	}
	if !t.rankLimits && !d.exact && !d.counted {
		return t.trace(n.Input, d)
	}
	below := d.passing(nil)
	below.counted, below.ordered = true, true
	var ties []plan.Column
	if !n.InOrder {
		ties = n.Ties()
	}
	below.want(carried, plan.Refs(ties)...)
	r := t.trace(n.Input, below)
	if n.InOrder {
		numbered, place := plan.Numbered(r.plan())
		r.node, r.order = numbered, append(slices.Clip(r.order), place)
	}
	if len(r.marks) > 0 {
		t.settleToSort(n.Origin(), r, t.survey(r, r.marks, call(plan.OpCountRows)))
	}
	order := slices.Clone(r.order)
	for _, c := range ties {
		order = append(order, plan.SortKey{Expr: r.env[c.ID]})
	}
	rank := r.with("rank", call(plan.OpSub, r.window(columnsOf(r.marks), order, call(plan.OpRowNumber))[0], plan.Int(n.Offset)))
	r.order = []plan.SortKey{{Expr: rank}}
	r.where(call(plan.OpGt, rank, plan.Int(0)))
	span := n.Origin().Span
	within := call(plan.OpLe, rank, plan.Int(n.Count).At(span)).At(span)
	c := condition{value: &value{expr: within}, conjuncts: []*plan.Expr{within}, count: true}
	if span.Known() {
		c.choice = t.choices.At(n.Origin(), "count", span)
	}
	t.guard(r, c)
	return r
}

func limits(root plan.Node) []plan.Origin {
	return lists.Map(plan.Find[*plan.Limit](root), (*plan.Limit).Origin)
}

// Limited reports whether the query has a Limit, so that what Find gives must go through Stretch.
func (t *Tracer) Limited() bool { return len(limits(t.root)) > 0 }

// FindRanked is Find with every Limit in force. It also finds changes that let the answer in by pushing other rows out.
func (t *Tracer) FindRanked(goal *plan.Expr) ([]change.Setting, error) {
	t.rankLimits, t.finder.Frugal = true, true
	defer func() { t.rankLimits, t.finder.Frugal = false, false }()
	return t.Find(goal)
}

// Stretch adds to a setting the larger counts that the query's limits need. It takes the plan that the setting gives and
// the goal on that, and reports false if no count is enough.
func (t *Tracer) Stretch(s change.Setting, edited plan.Node, goal *plan.Expr) (change.Setting, bool, error) {
	ranker := New(t.ctx, t.session, edited, attribute.NewFinder(edited), t.store)
	ranker.Effort, ranker.only = t.Effort, map[*change.Option]bool{}
	found, err := ranker.FindRanked(goal)
	t.Rough = t.Rough || ranker.Rough
	if err != nil || len(found) == 0 {
		return nil, false, err
	}
	for _, o := range found[0] {
		operator := limits(t.root)[slices.Index(limits(edited), o.Choice.Operator)]
		choice := t.choices.At(operator, "count", operator.Span)
		larger := change.Option{Edits: []lazy.Edit{{Span: operator.Span, Text: o.After}}, Shape: o.Shape, Distance: o.Distance, Widens: true}
		s, _ = s.Only(func(o *change.Option) bool { return o.Choice != choice }).With(change.Setting{choice.Offer(larger)})
	}
	return s, true, nil
}

func (t *Tracer) sort(n *plan.Sort, d demand) *relation {
	if !d.ordered {
		return t.trace(n.Input, d)
	}
	below := d.passing(d.goal)
	below.ordered = false
	below.want(live, n.Exprs()...)
	r := t.trace(n.Input, below)
	r.order = slices.Clone(n.Keys)
	for i, key := range r.order {
		r.order[i].Expr = r.with("key", r.read(key.Expr))
	}
	return r
}
