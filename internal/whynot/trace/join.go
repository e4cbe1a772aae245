package trace

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/builders"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/whynot/attribute"
	"github.com/wherefore-kernel/wherefore/internal/whynot/change"
)

// The two sides of a join, as indexes.
const left, right = 0, 1

// joining is a join taken apart. Its keys stay in force in the trace, so that it never becomes a cross product; its
// other conditions are traced as filters.
type joining struct {
	*plan.Join
	columns [2]plan.Set
	keys    [][2]*value
	others  []condition
	// kinds are the types that the join can have, its own first, with the option for each of the rest.
	kinds   []plan.JoinType
	options []*change.Option
	// lone says for each side whether its rows without a partner can matter.
	lone [2]bool
	// wantsNull is set if the goal asks for a NULL, which a row may get by losing its partners.
	wantsNull bool
}

// keepsLone reports whether a type of join keeps the rows of a side that match nothing.
func keepsLone(kind plan.JoinType, side int) bool {
	return kind == plan.Full || side == right && kind == plan.Right ||
		side == left && (kind == plan.Left || kind == plan.Anti || kind == plan.NotIn)
}

func (t *Tracer) join(n *plan.Join, d demand) *relation {
	if n.Type == plan.Scalar {
		return t.scalar(n, d)
	}
	j := t.takeApart(n, d)
	var sides [2]*relation
	var keys [2][]*plan.Expr
	for side, input := range n.Inputs() {
		sides[side] = t.trace(input, j.demand(side, d))
		for _, key := range j.keys {
			keys[side] = append(keys[side], t.compute(sides[side], key[side]))
		}
	}
	if n.Type.Filters() {
		return t.semi(j, sides, keys, d)
	}
	return t.pairs(j, sides, keys)
}

func (t *Tracer) takeApart(n *plan.Join, d demand) *joining {
	j := &joining{Join: n, columns: [2]plan.Set{plan.SetOf(n.Left.Columns()...), plan.SetOf(n.Right.Columns()...)}, kinds: []plan.JoinType{n.Type}}
	scope := slices.Concat(n.Left.Columns(), n.Right.Columns())
	var others []*plan.Expr
	for i, e := range n.Conditions {
		pair, isKey := j.key(e)
		if !isKey && (i > 0 || n.Type != plan.NotIn) {
			others = append(others, e)
			continue
		}
		j.keys = append(j.keys, [2]*value{t.key(j, e, pair, left, scope), t.key(j, e, pair, right, scope)})
	}
	for _, e := range others {
		if len(j.keys) > 0 {
			j.others = append(j.others, t.condition(n.Origin(), []*plan.Expr{e}, scope, d.counted || d.exact || keepsLone(n.Type, left) || keepsLone(n.Type, right)))
			continue
		}
		j.others = append(j.others, condition{value: &value{expr: e}})
		remark(&t.Gaps, "The condition of %s has no equality, so no change of it was tried: that would take a cross product.", t.name(n.Origin()))
	}
	j.wantsNull = plan.And(d.goal...).Has(func(e *plan.Expr) bool { return e.Op == plan.OpIsNull })
	possible := [2]bool{left: n.Type.Filters() || !rejectsNull(d.goal, j.columns[right]), right: !rejectsNull(d.goal, j.nullOnLeft())}
	for _, kind := range outerKinds[n.Type] {
		helps := func(side int) bool { return keepsLone(kind, side) && !keepsLone(n.Type, side) && possible[side] }
		if !helps(left) && !helps(right) {
			continue
		}
		if option := t.outerJoin(n, kind); option != nil {
			j.kinds, j.options = append(j.kinds, kind), append(j.options, option)
		}
	}
	for side := range j.lone {
		j.lone[side] = possible[side] && slices.ContainsFunc(j.kinds, func(kind plan.JoinType) bool { return keepsLone(kind, side) })
	}
	return j
}

// key splits an equality into its left and its right value, if it has one on each side.
func (j *joining) key(e *plan.Expr) ([2]*plan.Expr, bool) {
	if e.Op != plan.OpEq {
		return [2]*plan.Expr{}, false
	}
	a, b := e.Args[0].Uncast(), e.Args[1].Uncast()
	if !j.columns[left].Covers(a) {
		a, b = b, a
	}
	return [2]*plan.Expr{a, b}, len(a.Reads()) > 0 && len(b.Reads()) > 0 && j.columns[left].Covers(a) && j.columns[right].Covers(b)
}

// merged returns the left columns that take the right's value in a row that has no left partner: the shared keys of a
// join that a repair turns to the right. A join that is written so has a projection above it for that.
func (j *joining) merged() plan.Set {
	set := plan.Set{}
	for _, key := range j.keys {
		if j.Shared && !keepsLone(j.Type, right) && !j.Type.Filters() {
			set[key[left].expr.Column] = true
		}
	}
	return set
}

func (j *joining) nullOnLeft() plan.Set {
	null, merged := maps.Clone(j.columns[left]), j.merged()
	maps.DeleteFunc(null, func(id plan.ID, _ bool) bool { return merged[id] })
	return null
}

// demand prunes a side by the goal on its own columns, and by the goal on the other's keys.
//
// That is not sound where the other side's lone rows matter: a row pruned here would leave its partner there alone, and
// so make up an answer. The exception is a merged key, which holds the same value in both rows.
func (j *joining) demand(side int, d demand) demand {
	other := 1 - side
	across := map[plan.ID][]*plan.Expr{}
	var present []*plan.Expr
	for _, key := range j.keys {
		if key[other].expr.Op == plan.OpColumn && len(key[other].swaps) == 0 {
			across[key[other].expr.Column] = key[side].variants()
		}
		if len(key[side].swaps) == 0 && !j.lone[side] && j.Type != plan.NotIn {
			present = append(present, call(plan.OpIsNotNull, key[side].expr))
		}
	}
	var goal []*plan.Expr
	merged := j.merged()
	for _, key := range j.keys {
		if len(key[left].swaps) > 0 {
			delete(merged, key[left].expr.Column)
		}
	}
	for _, g := range d.goal {
		onMerged := len(merged) > 0 && merged.Covers(g)
		switch {
		case j.columns[side].Covers(g) && (!j.lone[other] || onMerged):
			goal = append(goal, g)
		case j.columns[other].Covers(g) && j.Type != plan.NotIn && (!j.lone[side] || onMerged) && (side == right || !j.Type.Filters()):
			goal = append(goal, backtrace([]*plan.Expr{g}, across, nil)...)
		}
	}
	below := d.passing(append(goal, present...))
	below.ordered, below.exact = false, d.exact || j.lone[other]
	if side == right && j.Type.Filters() {
		below.counted, below.exact = false, below.exact || d.counted
	}
	for _, key := range j.keys {
		key[side].ask(below, live)
	}
	for _, c := range j.others {
		c.ask(below, live)
	}
	return below
}

var outerKinds = map[plan.JoinType][]plan.JoinType{
	plan.Inner: {plan.Left, plan.Right, plan.Full}, plan.Left: {plan.Full}, plan.Right: {plan.Full},
}

// outerJoin offers another type. A join that SQL states with a comma has no word to change.
func (t *Tracer) outerJoin(n *plan.Join, kind plan.JoinType) *change.Option {
	operator, word := n.Origin(), kind.String()
	o := change.Option{Shape: "outer", Distance: float64(kind), Widens: true, Loose: n.Shared && kind != plan.Left}
	switch {
	case n.Keyword.Known():
		o.Edits = []lazy.Edit{{Span: n.Keyword, Text: strings.ToUpper(word) + " JOIN"}}
		return t.offer(t.choices.At(operator, "type", n.Keyword), o)
	case operator.Known() && !inSQL(operator):
		o.Edits = []lazy.Edit{{Name: strings.ToUpper(word[:1]) + word[1:] + "Join"}}
		return t.offer(t.choices.At(operator, "type"), o)
	case operator.Known():
		remark(&t.Gaps, "No outer type was tried for %s, since it is written with a comma. Write JOIN … ON to have that tried.", t.name(operator))
	}
	return nil
}

// key finds the swaps of one side of an equality.
func (t *Tracer) key(j *joining, equality *plan.Expr, pair [2]*plan.Expr, side int, scope []plan.Column) *value {
	if !equality.Span.Known() {
		return &value{expr: pair[side]}
	}
	own := j.Inputs()[side].Columns()
	use := attribute.Use{Operator: j.Origin(), Expr: pair[side], Role: attribute.Joined, From: own, Scope: scope, Partner: pair[1-side]}
	choice := func() *change.Choice {
		return t.choices.At(j.Origin(), [...]string{"left key", "right key"}[side], equality.Span)
	}
	if !j.Shared {
		return t.value(use, choice, nil)
	}
	use.Expr, use.Scope = use.Expr.At(equality.Span), own
	return t.value(use, choice, func(swap *attribute.Swap) bool { return respell(j, swap, pair, side, scope) })
}

var (
	beforeUsing = regexp.MustCompile(`(?i)USING\s*\(\s*$`)
	afterUsing  = regexp.MustCompile(`^\s*\)`)
)

// respell makes the edit for a swap of a shared name, which stands for both sides at once. In SQL, USING becomes ON. For
// a builder, the other frame's key takes the name that is joined on, which leaves the result's columns as they were.
func respell(j *joining, swap *attribute.Swap, pair [2]*plan.Expr, side int, scope []plan.Column) bool {
	edit, shared := &swap.Option.Edits[0], pair[right].Name
	var texts [2]string
	for i := range texts {
		texts[i] = quote.Path(pair[i].Name)
	}
	alternative := edit.Text
	texts[side] = alternative
	swap.Option.After, swap.Option.Loose = texts[left]+" = "+texts[right], true
	switch {
	case inSQL(j.Origin()):
		pair[side] = swap.To
		for i, path := range pair {
			texts[i], _ = (&bind.Scope{Columns: scope}).Spell(path) // an empty text does not parse, and so is not tried
		}
		text := change.Call(j.Origin()).Call().Texts[0]
		opening, closing := beforeUsing.FindString(text[:edit.Span.Start]), afterUsing.FindString(text[edit.Span.End:])
		edit.Span.Start, edit.Span.End = edit.Span.Start-len(opening), edit.Span.End+len(closing)
		swap.Option.After = texts[left] + " = " + texts[right]
		edit.Text = "ON " + swap.Option.After
		return opening != "" && closing != ""
	case side == right:
		edit.Text = change.Written(j.Origin(), edit.Span)
		edit.Other = func(f *lazy.Frame) *lazy.Frame { return after(f, "With", builders.With, shared, alternative) }
		return true
	default:
		name := swap.To.Name
		edit.Text = quote.Path(name)
		edit.Other = func(f *lazy.Frame) *lazy.Frame { return after(f, "Rename", builders.Rename, shared, name) }
		return swap.To.Op == plan.OpColumn
	}
}

// after records a builder's call on a frame.
func after(f *lazy.Frame, name string, build func(context.Context, *lazy.Step) (plan.Node, error), texts ...string) *lazy.Frame {
	return lazy.New(nil, site.Caller(), lazy.Call{Name: name, Inputs: []*lazy.Frame{f}, Texts: texts, Build: build})
}
