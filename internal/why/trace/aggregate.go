package trace

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
	"github.com/wherefore-kernel/wherefore/internal/why/hold"
)

// aggregate traces an aggregation or a Distinct.
//
// The rows pass through ungrouped in two cases: if only the keys matter, since any row then stands for its group, and if the
// goal only seeks a member of a nested list. Otherwise the aggregates are computed under each setting. Only the goal's
// conditions on the keys can then drop rows early, since every row of a group counts towards its aggregates.
func (t *Tracer) aggregate(operator plan.Origin, input plan.Node, keys, calls []plan.Item, ties []plan.SortKey, d demand) *relation {
	calls = slices.DeleteFunc(slices.Clone(calls), func(c plan.Item) bool { return d.need[c.ID] == 0 })
	if len(keys)+len(calls) == 0 { // it gives one row whatever is changed below
		return newRelation(oneRow())
	}
	defer t.meet(calls)()
	seeking := len(calls) == 1 && calls[0].Expr.Op == plan.OpList && calls[0].Expr.Clauses().Filter == nil && d.need[calls[0].ID] == sought
	passes := !d.counted && (seeking || len(calls) == 0 && len(keys) > 0)
	need := d.need
	if !passes {
		need = map[plan.ID]interest{}
		for _, key := range keys {
			need[key.ID] = live
		}
	}
	columns := t.items(operator, input, keys, need)
	defined := definitions(columns)
	values := make([]*value, len(calls))
	for i, c := range calls {
		if operator.Kind == "Nest" || passes {
			c.Expr = c.Expr.Args[0] // the member is swapped, and the list made of that
		}
		values[i] = t.item(operator, c, input, d.need[c.ID], nil)
	}
	if passes && seeking {
		for _, member := range values[0].variants() {
			defined[calls[0].ID] = append(defined[calls[0].ID], call("list_value", member))
		}
	}
	below := d.below(backtrace(d.goal, defined, nil))
	follows := !passes && plan.Follows(calls)
	below.ordered, below.counted = follows, !passes
	if follows {
		below.want(carried, lists.Map(ties, func(key plan.SortKey) *plan.Expr { return key.Expr })...)
	}
	for _, c := range columns {
		c.ask(below, need[c.id])
	}
	for i, v := range values {
		v.ask(below, max(carried, d.need[calls[i].ID]))
	}
	r := t.trace(input, below)
	var order []plan.SortKey
	if follows {
		order = r.asTheyCome(plan.InSourceOrder(input), ties)
	}
	r.order = nil
	env := t.define(r, columns, d.goal)
	switch {
	case passes && seeking:
		env[calls[0].ID] = r.with("members", call("list_value", t.compute(r, values[0])))
	case !passes:
		t.totals(operator, r, env, keys, calls, values, order, d)
	}
	r.env = env
	return r
}

// asTheyCome returns keys that stand for the order of an aggregation's input.
func (r *relation) asTheyCome(ofSources bool, ties []plan.SortKey) []plan.SortKey {
	order := slices.Clone(r.order)
	if ofSources {
		numbered, place := plan.Numbered(r.plan())
		r.node, order = numbered, append(order, place)
	}
	for _, key := range ties {
		order = append(order, plan.SortKey{Expr: r.with("tie", r.read(key.Expr))})
	}
	return order
}

// totals groups the rows under each setting, and leaves the keys and the calls in env. Every variant of a call is
// computed in the same pass, and a group is repeated for them only afterwards.
func (t *Tracer) totals(operator plan.Origin, r *relation, env map[plan.ID]*plan.Expr, keys, calls []plan.Item, values []*value,
	order []plan.SortKey, d demand,
) {
	var variants []*plan.Expr
	for i, v := range values {
		if operator.Kind == "Nest" {
			variants = append(variants, call(plan.OpList, t.compute(r, v)))
			exchange(r, env, v)
			continue
		}
		if picked := t.pickFirst(r, v); picked != nil {
			values[i], variants = &value{expr: v.expr}, append(variants, picked.Settled(order))
			continue
		}
		variants = append(variants, lists.Map(v.variants(), func(e *plan.Expr) *plan.Expr { return r.read(e).Settled(order) })...)
	}
	by := lists.Map(keys, func(key plan.Item) *plan.Expr { return env[key.ID] })
	variants, narrow := wideSums(variants)
	by, variants = t.groupBySetting(operator, r, by, variants, t.mostSettings(), d.counted)
	variants = narrow(variants)
	for i, key := range keys {
		env[key.ID] = by[i]
	}
	for i, v := range values {
		n := len(v.swaps) + 1
		t.repeat(r, v)
		env[calls[i].ID], variants = r.with("total", v.choose(variants[:n])), variants[n:]
		pursueWith(r, env, d.goal)
	}
}

// pickFirst repeats few rows for the swaps of a DISTINCT call, and returns the one call that is left. It gives nil for any other.
//
// Each variant of such a call needs a table of values of its own for each group under each setting. As a mark, a swap is tried only
// in the combinations that the budget allows. Among many rows there are few of those, and copies would cost more.
func (t *Tracer) pickFirst(r *relation, v *value) *plan.Expr {
	if !v.expr.Distinct || len(v.expr.Args) != 1 || len(v.swaps) == 0 || hold.Worth(r.plan()) {
		return nil
	}
	arguments := lists.Map(v.variants(), func(e *plan.Expr) *plan.Expr { return r.read(e).Args[0] })
	t.repeat(r, v)
	return compose.Must(v.expr.WithArgs(r.with("argument", v.choose(arguments))))
}

// exchange traces a Nest in which a nested column is swapped for a key. Nest groups by all the columns that it does not
// nest, so the column that was nested becomes a key in turn.
func exchange(r *relation, keys map[plan.ID]*plan.Expr, packed *value) {
	for _, part := range packed.parts {
		for i, swap := range part.swaps {
			if key := keys[swap.To.Column]; key != nil && swap.From.Op == plan.OpColumn {
				from := r.read(swap.From)
				keys[swap.To.Column] = r.with("key", call(plan.OpCase, equals(part.pick, i+1), conform(from, widen(key.Type, from.Type)), key))
			}
		}
	}
}

// groupBySetting aggregates by the keys under each setting. It returns the new columns of the keys and of the calls.
//
// The rows are first reduced to partial aggregates, one for each combination of marks and of the values that constants
// are compared with. A setting's aggregate is then a sum over those, not over the data. Where the combinations are too
// many, each condition gets partials of its own, over the rows that pass all the other conditions as written, and so
// only one condition's constants change at a time. Again is set if an operator above groups the result in turn.
func (t *Tracer) groupBySetting(operator plan.Origin, r *relation, keys, calls []*plan.Expr, most int, again bool) (by, totals []*plan.Expr) {
	if len(r.marks) == 0 {
		grouped, totals := r.group(keys, calls)
		return lists.Map(keys, grouped), totals
	}
	partials, merge := plan.Decompose(calls)
	g := &grouping{r: r, keys: keys}
	for _, m := range r.marks {
		if m.tunable() != nil {
			g.tunable = append(g.tunable, m)
		}
	}
	var s survey
	var columns []*plan.Expr
	if merge != nil {
		s, columns = t.reduce(operator, g, partials)
	} else {
		s, calls = t.surveyRows(g, calls)
	}
	if t.meeting && slices.ContainsFunc(r.marks, func(m *mark) bool { return m.guard != nil }) {
		remark(&t.Beyond, "Below %s, no condition was changed in two ways at once, and only one constant was tuned for each number in the pattern.",
			t.name(operator))
	}
	if g.view != nil && len(g.conditions()) > 1 {
		remark(&t.Cuts, "Below %s, a changed constant was not tried together with a change of another condition.", t.name(operator))
	}
	if twin := sameChoices(t.beside.marks, newMark(nil, nil, true).covering(r.marks)); twin != nil {
		s.first = twin.settings
	} else if t.beside.most > 0 {
		most = min(most, t.beside.most)
	}
	var above int64 // what the groups of one setting cost later
	if again && len(keys) > 0 && !t.sorting && !t.rankLimits && share(r.marks, s.estimates[0])*sortCost > int64(t.Budget(maxWork)/most) {
		groups := call(plan.OpCount, plan.Tuple(g.keys...))
		groups.Distinct = true
		_, counts := t.look(r, nil, []*plan.Expr{groups})
		above = sortCost * min(counts[0], share(r.marks, s.estimates[0]))
	}
	settings := t.combine(operator, r.marks, s, most, func(setting change.Setting) int64 {
		view := g.viewOf(setting)
		switch {
		case g.view == nil && (view >= 0 || g.spared == nil):
			return above + share(r.marks, s.estimates[0])
		case view >= 0:
			return above + share(r.marks, s.estimates[view])
		default:
			return -1
		}
	})
	if merge != nil {
		if t.large && slices.Max(s.estimates)*int64(len(settings)) > manyPairs {
			columns = g.coarsen(settings, partials, columns)
		}
		calls = merge(columns)
	} else if len(keys) == 0 {
		calls = presentOnly(r, calls)
	}
	settle(r, settings, len(keys) == 0, g.view, g.viewOf)
	grouped, totals := finish(r, append(slices.Clone(g.keys), r.marks[0].column), calls)
	r.marks[0] = r.marks[0].remap(grouped)
	return lists.Map(g.keys, grouped), totals
}

// finish groups by the keys, and computes expressions over aggregate calls.
func finish(r *relation, keys, exprs []*plan.Expr) (func(*plan.Expr) *plan.Expr, []*plan.Expr) {
	var calls []*plan.Expr
	for _, e := range exprs {
		for part := range e.All() {
			if plan.IsAggregate(part) {
				calls = append(calls, part)
			}
		}
	}
	grouped, columns := r.group(keys, calls)
	return grouped, lists.Map(exprs, func(e *plan.Expr) *plan.Expr {
		return r.with("total", compose.Must(e.Rewrite(func(part *plan.Expr) (*plan.Expr, error) {
			if i := slices.Index(calls, part); i >= 0 {
				return columns[i], nil
			}
			return nil, nil
		})))
	})
}

// presentOnly makes the calls ignore the row of NULLs that the outer join gives a setting under which no row exists.
func presentOnly(r *relation, calls []*plan.Expr) []*plan.Expr {
	present := call(plan.OpIsNotNull, r.with("present", plan.Int(1)))
	return lists.Map(calls, func(c *plan.Expr) *plan.Expr { return compose.Must(plan.Filtered(c, present)) })
}
