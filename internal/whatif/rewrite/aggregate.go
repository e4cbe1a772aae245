package rewrite

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// aggregate cuts at an aggregation. Sums, counts and averages of polynomials become slots. Any other call is computed in
// the finish from a cut of the rows that it reads.
func (w *rewriter) aggregate(n plan.Node, in relation, keys, calls []plan.Item) (relation, error) {
	in.order = nil
	reads := func(calls []plan.Item) relation {
		return in.only(plan.ReadBy(plan.Exprs(slices.Concat(keys, calls))...))
	}
	varies := func(item plan.Item) bool { return compose.Varies(in.bind(item.Expr)) }
	if n.Origin().FromData && n.Inputs()[0].Origin() != n.Origin() && (in.late() || len(in.present) > 0 || slices.ContainsFunc(keys, varies)) {
		return in, provenance.Refuse(n.Origin(), "its columns come from rows that may depend on variables; list its values with IN")
	}
	if len(in.present) == 0 && !slices.ContainsFunc(slices.Concat(keys, calls), varies) {
		return group(in, keys, calls), nil
	}
	a := &aggregation{
		cutter: newCutter(n.Origin(), in.node, true), families: w.Families, counts: map[string]*plan.Expr{}, sums: map[string]*plan.Expr{},
		certain: len(in.present) == 0, present: in.present, presence: (&expander{families: w.Families}).presence(in.present),
	}
	columns, rest := map[plan.ID]*plan.Expr{}, calls
	// A call that is written again, as in a share or a rank, has the polynomials and the label of the first like it.
	firsts, repeats := map[string]plan.ID{}, map[plan.ID]plan.ID{}
	var why string // there are no polynomials at all
	a.Aggregation = slices.Concat(keys, calls, []plan.Item{{}})[0].ID
	if slices.ContainsFunc(keys, varies) {
		why = "its keys vary"
	} else if w.Scattered[a.Aggregation] {
		why = "its polynomials would be as large as its rows"
	}
	polynomial := why == ""
	if polynomial {
		for _, key := range keys {
			columns[key.ID] = a.key(in.bind(key.Expr))
			a.show(key.ID, key.Name, columns[key.ID])
		}
		rest = slices.DeleteFunc(slices.Clone(calls), func(call plan.Item) bool {
			bound := in.bind(call.Expr)
			if first, repeated := firsts[bound.Key()]; repeated {
				if columns[first] != nil {
					columns[call.ID], repeats[call.ID] = columns[first], first
				}
				return columns[first] != nil
			}
			firsts[bound.Key()] = call.ID
			asWritten := w.AsWritten && bound.Type.Kind == types.KindFloat && slices.ContainsFunc(bound.Args, mayCancel)
			return !w.Inexact[call.ID] && !asWritten && a.call(call, bound, columns)
		})
	}
	var others relation
	if !polynomial || len(rest) > 0 {
		var err error
		if len(in.present) == 0 && !slices.ContainsFunc(slices.Concat(keys, rest), varies) {
			others, err = w.cutRows(n.Origin(), group(in, keys, rest), "")
		} else if others, err = w.cutAs(n.Origin(), reads(rest), keepingFor(rest), w.whyRows(why, rest)); err == nil {
			others = group(others, keys, rest)
			w.step(n)
		}
		if err != nil || len(rest) == len(calls) {
			return others, err
		}
	}
	exists := plan.Bool(true)
	if !a.certain && len(keys) > 0 {
		rows := a.count(plan.Bool(true), "count(*)")
		exists = plan.Must(plan.OpGt, rows, plan.Int(0))
		if len(calls) == 0 {
			a.show(0, "provenance", rows)
		}
	}
	r := w.close(a.cutter)
	for id, first := range repeats {
		w.labels[id] = w.labels[first]
	}
	r.node, r.columns = compose.Filter(r.node, exists), columns
	if len(rest) > 0 {
		var same []*plan.Expr
		for _, key := range keys {
			same = append(same, plan.Must(plan.OpSame, columns[key.ID], others.columns[key.ID]))
		}
		r.node = compose.Join(plan.Inner, r.node, others.node, same...)
		for _, call := range rest {
			columns[call.ID] = others.columns[call.ID]
		}
	}
	return r, nil
}

// whyRows says why some calls are computed from rows, unless that is known.
func (w *rewriter) whyRows(known string, calls []plan.Item) string {
	switch {
	case known != "":
		return known
	case w.Inexact[calls[0].ID]:
		return "floats cannot carry the terms of " + provenance.Write(calls[0].Expr)
	case calls[0].Expr.Distinct:
		return "an aggregate of distinct values is no polynomial"
	default:
		return provenance.Write(calls[0].Expr) + " is no polynomial"
	}
}

// keepingFor says which rows some calls need.
func keepingFor(calls []plan.Item) keeping {
	counts := func(call plan.Item) bool {
		e := call.Expr
		return e.HasClauses() || !e.Distinct && !slices.Contains([]plan.Op{plan.OpMin, plan.OpMax, "bool_and", "bool_or"}, e.Op)
	}
	if slices.ContainsFunc(calls, counts) {
		return allRows
	}
	return distinctRows
}

// settled makes the order of a relation part of the calls that follow it, since no cut keeps it. Its keys become columns.
func settled(in relation, calls []plan.Item, ties []plan.SortKey) []plan.Item {
	if !plan.Follows(calls) {
		return calls
	}
	order := slices.Clone(in.order)
	for i, key := range order {
		column := plan.NewColumn("place", key.Expr.Type)
		in.columns[column.ID], order[i].Expr = key.Expr, column.Ref()
	}
	return lists.Map(calls, func(call plan.Item) plan.Item {
		call.Expr = call.Expr.Settled(slices.Concat(order, ties))
		return call
	})
}

// group aggregates where no variable is in the way.
func group(in relation, keys, calls []plan.Item) relation {
	items := slices.Concat(keys, calls)
	exprs := lists.Map(plan.Exprs(items), in.bind)
	r := relation{columns: map[plan.ID]*plan.Expr{}, finishing: in.finishing}
	r.node, _, _ = compose.Group(in.node, exprs[:len(keys)], exprs[len(keys):]...)
	for i, item := range items {
		r.columns[item.ID] = r.node.Columns()[i].Ref()
	}
	return r
}

// aggregation is the cut at one aggregate.
type aggregation struct {
	*cutter
	families     map[string]*provenance.Family
	certain      bool // every row is there in every scenario
	present      []*plan.Expr
	presence     []Term // 1 for a row that is there
	counts, sums map[string]*plan.Expr
}

// call adds the columns that a bound call needs, and reports whether it could.
func (a *aggregation) call(item plan.Item, call *plan.Expr, columns map[plan.ID]*plan.Expr) bool {
	text := provenance.Write(item.Expr)
	give := func(value, shown *plan.Expr) bool {
		columns[item.ID] = value
		a.show(item.ID, text, shown)
		return true
	}
	switch {
	case call.Distinct || call.HasClauses() || partial(call):
		return false
	case call.Op == plan.OpCountRows:
		count := a.count(plan.Bool(true), text)
		return give(count, count)
	case a.certain && !compose.Varies(call) && slices.Contains([]plan.Op{plan.OpSum, plan.OpMin, plan.OpMax}, call.Op):
		return give(a.total(call), a.total(call))
	case !slices.Contains([]plan.Op{plan.OpCount, plan.OpSum, plan.OpAvg}, call.Op):
		return false
	}
	arg, argText := call.Args[0], provenance.Write(item.Expr.Args[0])
	x := &expander{families: a.families}
	x.times(a.presence, x.indicator(notNull(arg)))
	var terms []Term
	sum := call
	if call.Op == plan.OpAvg && arg.Type.Numeric() {
		sum = a.sumOfMean(arg)
	}
	if call.Op != plan.OpCount {
		terms = x.times(a.presence, x.value(arg, sum.Type.Scale))
	}
	if x.failed || !call.Type.Numeric() {
		return false
	}
	count := a.count(notNull(arg), "count("+argText+")")
	if call.Op == plan.OpCount {
		return give(count, count)
	}
	value := a.sums[sum.Key()]
	if a.certain && !compose.Varies(arg) {
		value = a.total(sum)
	} else if value == nil {
		slot := numberSlot(terms, expansion(arg), arg, item.ID)
		if slot.Net != nil {
			slot.written = a.total(plan.Must(plan.OpSum, a.written(a.families, a.present, arg)))
		}
		value = a.slot("sum("+argText+")", sum.Type, slot)
		a.sums[sum.Key()] = value
	}
	if call.Op == plan.OpAvg {
		value = plan.Must(plan.OpDiv, value, count)
	}
	return give(compose.When(plan.Must(plan.OpGt, count, plan.Int(0)), value), value)
}

// sumOfMean gives the sum that an average divides. That of decimals is exact, as in the query, if it expands so.
func (a *aggregation) sumOfMean(arg *plan.Expr) *plan.Expr {
	if arg.Type.Kind == types.KindDecimal {
		x := &expander{families: a.families}
		if x.value(arg, arg.Type.Scale); !x.failed {
			return plan.Must(plan.OpSum, arg)
		}
	}
	return plan.Must(plan.OpSum, compose.Cast(arg, types.Float))
}

// count gives the count of the rows that are there and meet a condition.
func (a *aggregation) count(condition *plan.Expr, name string) *plan.Expr {
	if a.certain && !compose.Varies(condition) {
		return a.total(plan.Must(plan.OpCount, compose.When(condition, plan.Int(1))))
	}
	key := condition.Key()
	if a.counts[key] == nil {
		x := &expander{families: a.families}
		a.counts[key] = a.slot(name, types.Int, Slot{Terms: x.times(a.presence, x.indicator(condition))})
	}
	return a.counts[key]
}
