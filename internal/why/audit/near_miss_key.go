package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

// normalisers are the ways to make two spellings of a key one, in the order in which they apply.
var normalisers = []struct {
	op      plan.Op
	more    []string // its arguments after the key
	ignores string
}{
	{"trim", nil, "spaces at either end"},
	{"lower", nil, "letter case"},
	{"regexp_replace", []string{"^0+(.)", `\1`}, "leading zeros"}, // ltrim would make one key of '0' and ''
}

// form is a set of normalisers, with a bit for each.
type form uint

// forms has each, the simplest first.
var forms = []form{1, 2, 4, 3, 5, 6, 7}

func (f form) of(e *plan.Expr) *plan.Expr {
	for i, n := range normalisers {
		if f>>i&1 == 1 {
			e = call(n.op, append([]*plan.Expr{e}, lists.Map(n.more, plan.Text)...)...)
		}
	}
	return e
}

// text returns what goes before and after a key to give it the form, and says what the form ignores.
func (f form) text() (before, after, ignores string) {
	var words []string
	for i, n := range normalisers {
		if f>>i&1 == 1 {
			before, words = string(n.op)+"("+before, append(words, n.ignores)
			for _, arg := range n.more {
				after += ", " + quote.Text(arg)
			}
			after += ")"
		}
	}
	return before, after, strings.Join(words, " and ")
}

// nearMissKey finds the rows that have no partner in a join on text, but would have one if the keys were normalised.
func nearMissKey(c *check) {
	n, ok := asJoin(c.node)
	if !ok || !n.Origin().Known() {
		return
	}
	keys := slices.DeleteFunc(keysOf(n, plan.OpSame), func(k key) bool { return k.sides[0].Type.Kind != types.KindText })
	if len(keys) == 0 {
		return
	}
	loosened := func(f form) map[*plan.Expr]*plan.Expr {
		parts := map[*plan.Expr]*plan.Expr{}
		for _, k := range keys {
			parts[k.condition] = call(k.condition.Op, f.of(k.condition.Args[0]), f.of(k.condition.Args[1]))
		}
		return parts
	}
	near := func(t plan.JoinType, side int, f form) plan.Node {
		own, other := n.Inputs()[side], n.Inputs()[1-side]
		blank := lists.Map(sideOf(keys, side), func(e *plan.Expr) *plan.Expr { return call(plan.OpNe, form(1).of(e), plan.Text("")) })
		alone := compose.Join(plan.Anti, compose.Filter(own, blank...), other, n.Conditions...)
		return compose.Join(t, alone, other, swapping(loosened(f))(n).Exprs()...)
	}
	missed := func(f form) []plan.Node {
		if n.Type.Filters() {
			return []plan.Node{near(plan.Semi, 0, f)}
		}
		return []plan.Node{near(plan.Semi, 0, f), near(plan.Semi, 1, f)}
	}
	most := c.counts(missed(forms[len(forms)-1])...)
	side := slices.IndexFunc(most, func(n int64) bool { return n > 0 })
	if side < 0 {
		return
	}
	counts := slices.Collect(slices.Chunk(c.counts(slices.Concat(lists.Map(forms, missed)...)...), len(most)))
	simplest := forms[max(0, slices.IndexFunc(counts, func(own []int64) bool { return slices.Equal(own, most) }))]
	own, pair := n.Inputs()[side], [][]*plan.Expr{sideOf(keys, side), sideOf(keys, 1-side)}
	answers := c.fetch(total(own, countRows()), compose.Limit(compose.Select(near(plan.Inner, side, simplest), slices.Concat(pair...)...), 1, 0))
	_, _, ignores := simplest.text()
	f := &Finding{
		Message: fmt.Sprintf("%s finds no partner for %s, which would have one but for %s, as with %s and %s.",
			joinNamed(n, n.Inputs()[1-side]), share(most[side], whole(answers[0][0][0]), tableOf(own)), ignores,
			constants(answers[1][0], pair[0]), constants(answers[1][0][len(keys):], pair[1])),
		Evidence: shown(near(plan.Semi, side, simplest), own), without: []rewrite{{c.node: swapping(loosened(simplest))}},
	}
	f.offer = func() {
		if n.Shared { // the result shows the key, so it is better to change just one side
			f.fix(c.normalised(n, keys, simplest, 1)...)
			f.fix(c.normalised(n, keys, simplest, 0)...)
		}
		f.fix(c.normalised(n, keys, simplest, 0, 1)...)
	}
	c.report(c.node, f)
}

// asJoin returns a join, or the one that a filter completes, as in JOIN t ON true WHERE t.k = k.
func asJoin(node plan.Node) (*plan.Join, bool) {
	input := node
	for plan.Is[*plan.Filter](input) {
		input = input.Inputs()[0]
	}
	n, ok := input.(*plan.Join)
	if !ok || input == node {
		return n, ok
	}
	if n.Type != plan.Inner || len(keysOf(n)) > 0 {
		return nil, false
	}
	return compose.Must(plan.NewJoin(node.Origin(), plan.Join{Left: n.Left, Right: n.Right, Conditions: slices.Concat(n.Conditions, node.Exprs())})), true
}

// normalised returns the options that give the keys on some sides of a join a form.
func (c *check) normalised(n *plan.Join, keys []key, f form, sides ...int) (options []*change.Option) {
	before, after, _ := f.text()
	if n.Shared {
		for _, side := range sides {
			var steps []step
			var replaced []string
			for _, e := range sideOf(keys, side) {
				name := e.Uncast().Name
				value := before + quote.Path(name) + after
				steps, replaced = append(steps, step{name: "With", texts: []string{name, value}}), append(replaced, value+" AS "+quote.Path(name))
			}
			options = append(options, c.reshaped(n, side, "SELECT * REPLACE ("+strings.Join(replaced, ", ")+")", "", steps...))
		}
		return options
	}
	for _, k := range keys {
		var edits []lazy.Edit
		for side, e := range k.sides {
			spans := []plan.Span{e.Uncast().Span}
			if !placed(n.Origin(), e) {
				spans = selectedAt(n.Inputs()[side], e.Uncast(), n.Origin())
			}
			if len(spans) == 0 {
				return nil
			}
			for _, span := range spans {
				edits = append(edits, lazy.Edit{Span: span, Text: before + textOf(n.Origin(), span) + after})
			}
		}
		options = append(options, c.edited(n.Origin(), edits...))
	}
	return options
}

// selectedAt finds where the subquery of an IN selects its column, in each branch if it is a union.
func selectedAt(node plan.Node, e *plan.Expr, in plan.Origin) (spans []plan.Span) {
	if union, ok := node.(*plan.Union); ok && e.Op == plan.OpColumn {
		for _, input := range union.Inputs() {
			spans = append(spans, selectedAt(input, input.Columns()[plan.Index(union.Columns(), e.Column)].Ref(), in)...)
		}
		return spans
	}
	input, e, ok := below(node, e)
	switch {
	case !ok:
		return nil
	case node.Origin().Call == in.Call && placed(in, e):
		return []plan.Span{e.Uncast().Span}
	default:
		return selectedAt(input, e.Uncast(), in)
	}
}
