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
	"github.com/wherefore-kernel/wherefore/internal/wording"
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
	// Even a semi join may visit every pair, so each side meets only the distinct keys of the other.
	var distinct [2]plan.Node
	var times [2]*plan.Expr
	for side, input := range n.Inputs() {
		distinct[side], times[side] = condensed(input, n.Conditions)
	}
	near := func(t plan.JoinType, side int, f form, own plan.Node) plan.Node {
		other := distinct[1-side]
		blank := lists.Map(sideOf(keys, side), func(e *plan.Expr) *plan.Expr { return call(plan.OpNe, form(1).of(e), plan.Text("")) })
		alone := compose.Join(plan.Anti, compose.Filter(own, blank...), other, n.Conditions...)
		return compose.Join(t, alone, other, swapping(loosened(f))(n).Exprs()...)
	}
	sides := []int{0, 1}
	if n.Type.Filters() {
		sides = sides[:1]
	}
	missed := func(forms ...form) []int64 {
		var probes []plan.Node
		for _, f := range forms {
			for _, side := range sides {
				probes = append(probes, total(near(plan.Semi, side, f, distinct[side]), call(plan.OpSum, times[side])))
			}
		}
		return lists.Map(c.fetch(probes...), func(rows [][]any) int64 { return whole(rows[0][0]) })
	}
	most := missed(forms[len(forms)-1])
	side := slices.IndexFunc(most, func(n int64) bool { return n > 0 })
	if side < 0 {
		return
	}
	counts := slices.Collect(slices.Chunk(missed(forms...), len(most)))
	simplest := forms[max(0, slices.IndexFunc(counts, func(own []int64) bool { return slices.Equal(own, most) }))]
	own, pair := n.Inputs()[side], [][]*plan.Expr{sideOf(keys, side), sideOf(keys, 1-side)}
	pairs := near(plan.Inner, side, simplest, distinct[side])
	answers := c.fetch(total(own, countRows()), compose.Limit(compose.Select(pairs, slices.Concat(pair...)...), 1, 0),
		total(pairs, call(plan.OpSum, call(plan.OpMul, times[0], times[1]))))
	_, _, ignores := simplest.text()
	f := &Finding{
		Message: fmt.Sprintf("%s finds no partner for %s, which would have one but for %s, as with %s and %s.",
			joinNamed(n, n.Inputs()[1-side]), share(most[side], whole(answers[0][0][0]), tableOf(own)), ignores,
			constants(answers[1][0], pair[0]), constants(answers[1][0][len(keys):], pair[1])),
		Evidence: shown(near(plan.Semi, side, simplest, own), own),
	}
	c.report(c.node, f)
	if gained := whole(answers[2][0][0]); !n.Type.Filters() && gained > max(mostPairs, 2*(most[0]+most[1])) {
		c.note(fmt.Sprintf("%s would gain %s with its keys normalised, so that was not run.", joinNamed(n, n.Inputs()[1-side]), wording.Counted(gained, "row")))
		return
	}
	f.without = []rewrite{{c.node: swapping(loosened(simplest))}}
	f.offer = func() {
		if n.Shared { // the result shows the key, so it is better to change just one side
			f.fix(c.normalised(n, keys, simplest, 1)...)
			f.fix(c.normalised(n, keys, simplest, 0)...)
		}
		f.fix(c.normalised(n, keys, simplest, 0, 1)...)
	}
}

// mostPairs bounds the rows that a many-to-many join may gain in a run that the user did not ask for.
const mostPairs = 100_000_000

// condensed gives one row for each value of the columns that some conditions read, and how many rows it stands for.
func condensed(rows plan.Node, conditions []*plan.Expr) (plan.Node, *plan.Expr) {
	read, times := plan.ReadBy(conditions...).Columns(rows.Columns()), plan.NewColumn("times", types.Int)
	groups, values, counts := compose.Group(rows, plan.Refs(read), countRows())
	return compose.Alias(groups, append(read, times), slices.Concat(values, counts)), times.Ref()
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
