package trace

// This file offers the changes to a join: another type, or another key.

import (
	"context"
	"regexp"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/builders"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/why/attribute"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

var outerKinds = map[plan.JoinType][]plan.JoinType{
	plan.Inner: {plan.Left, plan.Right, plan.Full}, plan.Left: {plan.Full}, plan.Right: {plan.Full},
}

// outerJoin offers another type. A join that SQL states with a comma has no word to change.
func (t *Tracer) outerJoin(n *plan.Join, kind plan.JoinType, fits bool) *change.Option {
	operator, word := n.Origin(), kind.String()
	o := change.Option{Shape: "outer", Distance: float64(kind), Widens: true, Loose: n.Shared && kind != plan.Left}
	switch {
	case n.Keyword.Known():
		o.Edits = []lazy.Edit{{Span: n.Keyword, Text: strings.ToUpper(word) + " JOIN"}}
		return t.offerAlike(t.choices.At(operator, "type", n.Keyword), o, fits)
	case operator.Known() && !inSQL(operator):
		o.Edits = []lazy.Edit{{Name: strings.ToUpper(word[:1]) + word[1:] + "Join"}}
		return t.offerAlike(t.choices.At(operator, "type"), o, fits)
	case operator.Known() && followsJoin(operator):
		remark(&t.Gaps, "No outer type was tried for %s, since it is tied to a subquery.", t.name(operator))
	case operator.Known():
		remark(&t.Gaps, "No outer type was tried for a join that is written with a comma. Write JOIN … ON to have that tried.")
	}
	return nil
}

// followsJoin reports whether an operator of SQL stands after the word JOIN, and not after a comma or in WHERE.
func followsJoin(operator plan.Origin) bool {
	if !operator.Span.Known() {
		return false
	}
	text := tokens(operator, operator.Span)
	return text.Key(text.Back(text.First(operator.Span), "JOIN", ",", "FROM", "WHERE")) == "JOIN"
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
