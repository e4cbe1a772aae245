package trace

// This file offers the changes to a window: another argument or key, or the opposite order. It also has those to
// QUALIFY and DISTINCT ON.

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/why/attribute"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

// windowRun is some windows that read the same rows, with their keys. The calls of a named window share its text, and so its keys.
type windowRun struct {
	windows []*windowing
	keys    []*windowKey
}

// windowing is a window with what its parts can be. It has only the calls that are needed.
type windowing struct {
	plan.Window
	calls            []*value
	partition, order []*windowKey
}

type windowKey struct {
	*value
	partitions bool
	reversal   *value     // its one option is the opposite direction; nil if there is none
	column     *plan.Expr // in the trace, once there is one
}

// runOf returns the run that starts at a window, and its input.
func (t *Tracer) runOf(top *plan.Window, need map[plan.ID]interest) (run *windowRun, input plan.Node) {
	var needed []*windowing
	read := plan.Set{}
	for n, ok := top, true; ok && !n.InOrder && len(read.Items(n.Calls)) == 0; n, ok = input.(*plan.Window) {
		w := &windowing{Window: *n}
		w.Calls = slices.DeleteFunc(slices.Clone(n.Calls), func(c plan.Item) bool { return need[c.ID] == 0 })
		if input = n.Input; len(w.Calls) > 0 {
			needed = append(needed, w)
			read.AddReads(n.Exprs()...)
		}
	}
	slices.Reverse(needed)
	run = &windowRun{windows: needed}
	for _, w := range needed {
		t.offerIn(run, w, input, need)
	}
	return run, input
}

// offerIn finds the changes to one window.
func (t *Tracer) offerIn(run *windowRun, w *windowing, input plan.Node, need map[plan.ID]interest) {
	operator, matters := w.Origin(), false
	for _, item := range w.Calls {
		item.Echoes = lists.Map(w.Echoes, func(echo *plan.Window) *plan.Expr { return echo.Calls[0].Expr })
		w.calls, matters = append(w.calls, t.item(operator, item, input, need[item.ID], nil)), matters || need[item.ID] > carried
	}
	if matters && operator.Kind == "Window" {
		t.postponeOffsets(&w.Window)
	}
	// A key that also partitions orders nothing, and DISTINCT ON is usually sorted by its own keys first.
	leading := slices.IndexFunc(w.Order, func(k plan.SortKey) bool {
		return !slices.ContainsFunc(w.Partition, func(e *plan.Expr) bool { return e.Key() == k.Expr.Key() })
	})
	key := func(e *plan.Expr, partitions bool, echoed func(*plan.Window) *plan.Expr) *windowKey {
		if i := slices.IndexFunc(run.keys, func(k *windowKey) bool {
			return k.partitions == partitions && k.expr.Span == e.Span && k.expr.Key() == e.Key()
		}); i >= 0 {
			return run.keys[i]
		}
		k := &windowKey{value: &value{expr: e}, partitions: partitions}
		if run.keys = append(run.keys, k); !matters || !e.Span.Known() || operator.Kind != "Window" && operator.Kind != "Distinct" {
			return k
		}
		echoes := lists.Map(w.Echoes, echoed)
		use := attribute.Use{Operator: operator, Expr: e, Echoes: echoes, Role: attribute.Windowed, From: input.Columns(), Scope: input.Columns()}
		if partitions {
			use.Role = attribute.Partitioning
		}
		k.value = t.value(use, func() *change.Choice { return t.keyChoice(operator, "key", e.Span) }, nil)
		if !partitions && leading >= 0 && e == w.Order[leading].Expr && w.reversible() {
			k.reversal = t.reversal(operator, append([]*plan.Expr{e}, echoes...))
		}
		return k
	}
	for i, e := range w.Partition { // in a subquery, the keys that the user wrote come after others
		w.partition = append(w.partition, key(e, true, func(echo *plan.Window) *plan.Expr { return echo.Partition[len(echo.Partition)-len(w.Partition)+i] }))
	}
	for i, k := range w.Order {
		w.order = append(w.order, key(k.Expr, false, func(echo *plan.Window) *plan.Expr { return echo.Order[i].Expr }))
	}
	if !w.reversible() && len(w.order) > 0 {
		w.order[0].reversal = nil
	}
}

// keyChoice returns a choice that decides which rows a window reads. Like a condition, it is not changed beside a repair that
// works without that.
func (t *Tracer) keyChoice(operator plan.Origin, aspect string, span plan.Span) *change.Choice {
	choice := t.choices.At(operator, aspect, span)
	choice.Condition = true
	return choice
}

// reversible reports whether the window may have a second key, as which the trace adds the opposite order.
func (w *windowing) reversible() bool {
	measures := w.Frame.Unit == plan.ByRange && (w.Frame.Start.Offset != nil || w.Frame.End.Offset != nil)
	return !measures && w.Calls[0].Expr.Op != "fill"
}

// reversal offers the opposite direction for a sort key, given each place that spells it.
func (t *Tracer) reversal(operator plan.Origin, places []*plan.Expr) *value {
	var o change.Option
	var whole plan.Span
	for _, key := range slices.Backward(places) {
		text := tokens(operator, key.Span)
		first, last := text.First(key.Span), text.Last(key.Span)
		for text.Key(first-1) == "(" && text.Key(last+1) == ")" {
			first, last = first-1, last+1
		}
		whole = text.Between(first, last)
		edit := lazy.Edit{Span: plan.Span{Arg: whole.Arg, Start: whole.End, End: whole.End}, Text: " DESC"}
		if opposite := map[string]string{"ASC": "DESC", "DESC": "ASC"}[text.Key(last+1)]; opposite != "" {
			whole, edit = text.Between(first, last+1), lazy.Edit{Span: text.Tokens[last+1].Span, Text: opposite}
		}
		o.Edits = append(o.Edits, edit)
	}
	if option := t.offer(t.keyChoice(operator, "direction", whole), o); option != nil {
		return &value{options: []*change.Option{option}}
	}
	return nil
}

// dropped returns the option that gives up a condition. QUALIFY needs a window, so a condition that holds the last one takes the
// clause with it, or else stays beside a true.
func (t *Tracer) dropped(c condition) *change.Option {
	option, operator := c.choice.Dropped(), c.choice.Operator
	if !inSQL(operator) || !strings.Contains(strings.ToUpper(c.choice.Before), "OVER") || t.Fits(change.Setting{option}) {
		return option
	}
	text, span := tokens(operator, operator.Span), c.conjuncts[0].Span
	first := text.First(span)
	edit := lazy.Edit{Call: change.Call(operator), Span: span, Text: "(" + text.Of(span) + " OR true)"}
	if text.Key(first-1) == "QUALIFY" && text.Clause(first-1) == span {
		edit.Span.Start, edit.Text = text.Tokens[first-2].Span.End, ""
	}
	option.Edits[0] = edit
	return option
}

// tokens scans the text that a span of an operator lies in.
func tokens(operator plan.Origin, span plan.Span) *syntax.Text {
	return compose.Must(syntax.Scan(change.Call(operator).Call().Texts[span.Arg], span.Arg)) // it was planned
}

// firstOfEach traces the filter of DISTINCT ON, or of DistinctOn, which keeps the first row of each key. Its one change
// is to give up the keys. The trace takes that to keep every row, which is rough, since whole duplicates still go.
func (t *Tracer) firstOfEach(n *plan.Filter, d demand) *relation {
	below := d.passing(d.goal)
	below.want(tested, n.Condition)
	r := t.trace(n.Input, below)
	option := t.withoutKeys(n.Origin())
	if option == nil {
		r.where(r.read(n.Condition))
		return r
	}
	kept := r.with("kept", bits([]*plan.Expr{r.read(n.Condition), plan.Bool(true)}))
	r.marks = append(r.marks, newMark(kept, each([]*change.Option{option}), false))
	return r
}

func (t *Tracer) withoutKeys(operator plan.Origin) *change.Option {
	o := change.Option{Kind: change.Drop, Widens: true}
	if !inSQL(operator) {
		choice := t.choices.At(operator, "keys")
		choice.Before = "DistinctOn(" + strings.Join(lazy.GoStrings(change.Call(operator).Call().Texts), ", ") + ")"
		o.Edits, o.After = []lazy.Edit{{Name: "Distinct", Bare: true}}, "Distinct()"
		return t.offer(choice, o)
	}
	text := tokens(operator, operator.Span)
	on := text.First(operator.Span)
	if text.Key(on) != "ON" { // a plain DISTINCT, in a query that sorts by a value which it drops
		return nil
	}
	last := text.Last(operator.Span)
	keys := operator.Span
	keys.End = text.Tokens[last+1].Span.Start // the select list follows
	o.Edits, o.After = []lazy.Edit{{Span: keys}}, text.Of(text.Tokens[on-1].Span)
	return t.offer(t.choices.At(operator, "keys", text.Between(on-1, last)), o)
}
