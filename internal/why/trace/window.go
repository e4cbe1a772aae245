package trace

// This file traces windows. window_changes.go has what a repair may change in them.

import (
	"maps"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

func (t *Tracer) window(n *plan.Window, d demand) *relation {
	switch {
	case !n.InOrder:
		return t.windows(n, d)
	case n.Calls[0].Expr.Op == plan.OpPlace:
		return t.place(n, d)
	}
	// The numbers have no gaps, and so depend on the setting. They are a window's, in the order of the places.
	place := plan.Compute("place", call(plan.OpPlace))
	placed := compose.Must(plan.Window{Input: n.Input, Ties: n.Ties, Calls: []plan.Item{place}, InOrder: true}.Complete(n.Origin()))
	return t.windows(compose.Must(plan.NewWindow(n.Origin(), placed, n.Partition, compose.Ascending(place.Ref()), n.Calls...)), d)
}

// windows traces a window together with those directly below it that it does not read. Those whose columns nothing needs are
// left out.
//
// A window's value depends on the other rows of its partition, so it is computed under each setting. Only the goal's
// conditions on the partition's keys pass below. The trace is rough, since an edit can change which columns break ties.
func (t *Tracer) windows(top *plan.Window, d demand) *relation {
	run, input := t.runOf(top, d.need)
	if len(run.windows) == 0 {
		d.ordered = false
		return t.trace(input, d)
	}
	t.Rough = true
	defer t.meet(slices.Concat(lists.Map(run.windows, func(w *windowing) []plan.Item { return w.Calls })...))()
	var passing, own []*plan.Expr
	for _, g := range d.goal {
		if run.keepsWhole(g) {
			passing = append(passing, g)
		} else if plan.SetOf(input.Columns()...).Covers(g) {
			own = append(own, g)
		}
	}
	below := d.passing(passing)
	below.counted, below.ordered = true, false
	run.ask(below, d.need)
	defer func(sorting, frugal bool) { t.sorting, t.finder.Frugal = sorting, frugal }(t.sorting, t.finder.Frugal)
	t.sorting, t.finder.Frugal = true, t.finder.Frugal || len(passing) == 0
	r := t.trace(input, below)
	r.order = nil
	r.keepOnly(below.need)
	for _, k := range run.keys {
		if k.partitions {
			k.column = t.partitionBy(r, k.value)
		}
	}
	setting := t.settleRun(r, run, own)
	var results [][]*plan.Expr
	for _, w := range run.windows {
		results = append(results, w.compute(r, setting))
	}
	for i, w := range run.windows {
		variants := results[i]
		for j, v := range w.calls {
			if len(v.swaps) > 0 {
				r.pursue(d.goal) // so that the copies do not multiply
			}
			t.repeat(r, v)
			n := len(v.swaps) + 1
			r.env[w.Calls[j].ID], variants = r.with("value", v.choose(variants[:n])), variants[n:]
		}
	}
	return r
}

// partitionBy computes a partition's key. Only its equality matters, so variants that have no common type are taken as text.
func (t *Tracer) partitionBy(r *relation, v *value) *plan.Expr {
	variants := lists.Map(v.variants(), r.read)
	if slices.ContainsFunc(variants, func(e *plan.Expr) bool {
		return !e.Type.Nested() && e.Type.Kind != variants[0].Type.Kind && (!e.Type.Numeric() || !variants[0].Type.Numeric())
	}) {
		variants = lists.Map(variants, func(e *plan.Expr) *plan.Expr { return compose.Cast(e, types.Text) })
	}
	t.repeat(r, v)
	return r.with("value", v.choose(variants))
}

// place traces the window that gives rows their places as they come. Those serve only to order the rows, and the order of two rows
// is the same under every setting that has both. So the traced rows are numbered once, and may be pruned first.
func (t *Tracer) place(n *plan.Window, d demand) *relation {
	id := n.Calls[0].ID
	if d.need[id] == 0 {
		d.ordered = false
		return t.trace(n.Input, d)
	}
	below := d.passing(backtrace(d.goal, nil, plan.SetOf(n.Input.Columns()...)))
	var ties []plan.SortKey
	if below.ordered = true; !plan.InSourceOrder(n.Input) {
		ties = n.Ties
		below.want(carried, n.Exprs()...)
	}
	r := t.trace(n.Input, below)
	order := r.order
	for _, key := range ties {
		order = append(slices.Clip(order), plan.SortKey{Expr: r.read(key.Expr)})
	}
	if len(order) > 0 {
		r.env[id] = r.window(nil, order, call(plan.OpRowNumber))[0]
	} else {
		place := plan.Compute("place", call(plan.OpPlace))
		r.node = compose.Must(plan.Window{Input: r.plan(), Calls: []plan.Item{place}, InOrder: true}.Complete(plan.Origin{}))
		r.env[id] = place.Ref()
	}
	r.order = nil
	return r
}

// keepsWhole reports whether a condition keeps or drops whole partitions of every window, whatever is swapped.
func (run *windowRun) keepsWhole(condition *plan.Expr) bool {
	return !slices.ContainsFunc(run.windows, func(w *windowing) bool { return !w.decides(condition) })
}

// decides reports whether an expression has one value in each partition.
func (w *windowing) decides(e *plan.Expr) bool {
	return slices.ContainsFunc(w.partition, func(k *windowKey) bool { return len(k.swaps) == 0 && k.expr.Key() == e.Key() }) ||
		e.Op != plan.OpColumn && !slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return !w.decides(arg) })
}

// ask records the columns that the windows read.
func (run *windowRun) ask(d demand, need map[plan.ID]interest) {
	for _, w := range run.windows {
		why := carried
		for i, v := range w.calls {
			why = max(why, need[w.Calls[i].ID].computed())
			v.ask(d, why)
		}
		for _, k := range slices.Concat(w.partition, w.order) {
			k.ask(d, why)
		}
		d.want(carried, w.Exprs()...)
	}
}

// settleRun repeats the rows for each setting, and computes the keys that order them. It returns the column that names the
// setting, unless there is only one. Own holds the conditions that a row of the answer must pass.
func (t *Tracer) settleRun(r *relation, run *windowRun, own []*plan.Expr) (setting []*plan.Expr) {
	var free []*value
	for _, k := range run.keys {
		for _, v := range []*value{k.value, k.reversal} {
			if !k.partitions && v != nil && len(v.options) > 0 {
				free = append(free, v)
			}
		}
	}
	if settled := len(r.marks) == 1 && r.marks[0].single && !r.marks[0].nullable; len(free) > 0 || len(r.marks) > 0 && !settled {
		s := t.surveyRun(r, run, plan.And(own...))
		// Every row exists under each option of an order, so those rows are repeated only for the settings that the budget allows.
		for _, v := range free {
			m := newMark(r.with("free", compose.Null(types.Int)), each(v.options), true)
			m.nullable, r.marks = true, append(r.marks, m)
		}
		picks := t.settleToSort(run.windows[0].Origin(), r, s)
		for i, v := range free {
			v.pick = picks[len(picks)-len(free)+i]
		}
	}
	for _, k := range run.keys {
		if !k.partitions {
			k.column = r.with("key", k.choose(lists.Map(k.variants(), r.read)))
		}
	}
	return columnsOf(r.marks)
}

// surveyRun drops the partitions in which no row passes a condition, and surveys the rest. The settings that bring such a row
// to the windows are tried first.
func (t *Tracer) surveyRun(r *relation, run *windowRun, wanted *plan.Expr) survey {
	if !wanted.Is(true) && !slices.ContainsFunc(run.windows, func(w *windowing) bool { return len(w.partition) == 0 }) {
		passes, found := r.with("wanted", r.read(wanted)), map[string]*plan.Expr{}
		var tests []*plan.Expr
		for _, w := range run.windows {
			keys := keyColumns(w.partition)
			if same := plan.Tuple(keys...).Key(); found[same] == nil {
				found[same] = r.window(keys, nil, call(plan.OpCount, plan.If(passes, plan.Int(1))))[0]
				tests = append(tests, call(plan.OpGt, found[same], plan.Int(0)))
			}
		}
		r.where(plan.Or(tests...))
	}
	partitioning := slices.DeleteFunc(slices.Clone(run.keys), func(k *windowKey) bool { return !k.partitions })
	t.hold(r, append(append(slices.Collect(maps.Values(r.env)), keyColumns(partitioning)...), r.with("row", plan.Bool(true))))
	s := t.survey(r, r.marks, call(plan.OpCountRows))
	if !wanted.Is(true) && len(r.marks) > 0 {
		s.first = t.settingsIn(&relation{node: compose.Filter(r.plan(), r.read(wanted)), marks: r.marks})
	}
	return s
}

func keyColumns(keys []*windowKey) []*plan.Expr {
	return lists.Map(keys, func(k *windowKey) *plan.Expr { return k.column })
}

// compute adds a column for each variant of each call.
func (w *windowing) compute(r *relation, setting []*plan.Expr) []*plan.Expr {
	n := compose.Must(w.Mapped(func(e *plan.Expr) (*plan.Expr, error) { return r.read(e), nil }))
	n.Partition, n.Order = slices.Concat(setting, keyColumns(w.partition)), nil
	for i, k := range w.order {
		key := w.Order[i]
		if key.Expr = k.column; k.reversal != nil {
			reversed := plan.SortKey{Expr: plan.If(equals(k.reversal.pick, 1), k.column), Descending: !key.Descending, NullsFirst: key.NullsFirst}
			n.Order, key.Expr = append(n.Order, reversed), plan.If(equals(k.reversal.pick, 0), k.column)
		}
		n.Order = append(n.Order, key)
	}
	var variants []*plan.Expr
	for _, v := range w.calls {
		variants = append(variants, lists.Map(v.variants(), r.read)...)
	}
	variants, narrow := wideSums(variants)
	n.Input, n.Calls = r.plan(), compose.Named("window", variants...)
	r.node = compose.Must(n.Complete(plan.Origin{}))
	return narrow(lists.Map(n.Calls, plan.Item.Ref))
}
