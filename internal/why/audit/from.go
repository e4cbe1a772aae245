package audit

// This file edits the sides of a join: a table of a FROM clause, or an input of a builder.

import (
	"context"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/builders"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

// from is a FROM clause, as tokens.
type from struct {
	*syntax.Text
	operator      plan.Origin
	keyword, last int
	entries       []entry
}

// entry is one table of a FROM clause. It runs from the comma or the join's words before the table to the end of its condition.
type entry struct {
	first, table, endOfTable, last int
	alias                          int // the token that names it
}

// fromOf returns the FROM clause that an operator of SQL belongs to, or nil.
func fromOf(operator plan.Origin) *from {
	if !inSQL(operator) || !operator.Span.Known() {
		return nil
	}
	f := &from{Text: tokens(operator, operator.Span), operator: operator}
	if f.keyword = f.Back(f.First(operator.Span), "FROM", "SELECT"); f.Key(f.keyword) != "FROM" {
		return nil
	}
	f.last = f.Last(f.Clause(f.keyword))
	f.entries = f.split(f.keyword+1, f.last)
	return f
}

// split finds the entries among some tokens.
func (f *from) split(first, last int) []entry {
	entries := []entry{{first: first, table: first}}
	for i := first; i <= last; i = max(i, f.Tokens[i].Pair) + 1 {
		if key := f.Key(i); key == "," {
			entries = append(entries, entry{first: i, table: i + 1})
		} else if key == "JOIN" {
			entries = append(entries, entry{first: f.StartOfJoin(i), table: i + 1})
		}
	}
	for i := range entries {
		e := &entries[i]
		if e.last = last; i+1 < len(entries) {
			e.last = entries[i+1].first - 1
		}
		if e.endOfTable = e.last; f.Forward(e.table, "ON", "USING") > e.table {
			e.endOfTable = min(e.last, f.Forward(e.table, "ON", "USING")-1)
		}
		if e.alias = e.endOfTable; f.Key(e.alias) == ")" { // it names its columns too, or is a function
			e.alias = f.Tokens[e.alias].Pair - 1
		}
	}
	return entries
}

// find returns the place among the entries of the table with an alias, or -1.
func (f *from) find(alias string) int {
	return slices.IndexFunc(f.entries, func(e entry) bool { return e.alias >= e.table && strings.EqualFold(f.Unquoted(e.alias), alias) })
}

// entryOf finds the table that a node stands for: by its alias, or as the subquery that its text lies in. It looks inside a join in brackets.
func (f *from) entryOf(node plan.Node) (entry, bool) {
	if i := f.find(aliasOf(node)); i >= 0 {
		return f.entries[i], true
	}
	inner := node
	for !inner.Origin().Known() && len(inner.Inputs()) == 1 {
		inner = inner.Inputs()[0]
	}
	within := func(e entry, operator plan.Origin) bool {
		at := f.First(operator.Span)
		return f.Key(e.table) == "(" && operator.Call == f.operator.Call && operator.Span.Known() && e.table < at && at < f.Tokens[e.table].Pair
	}
	for _, e := range f.entries {
		if within(e, f.operator) {
			joined := *f
			joined.entries = f.split(e.table+1, f.Tokens[e.table].Pair-1)
			return joined.entryOf(node)
		}
		if within(e, inner.Origin()) && !plan.Is[*plan.Join](inner) {
			return e, true
		}
	}
	return entry{}, false
}

func (f *from) table(e entry) string { return textOf(f.operator, f.Between(e.table, e.endOfTable)) }

// where returns the edits that add a condition to the WHERE after the clause, or add that.
func (f *from) where(condition string) []lazy.Edit {
	if f.Key(f.last+1) == "WHERE" {
		return extended(f.operator, f.Clause(f.last+1), condition)
	}
	end := f.Tokens[f.last].Span.End
	return []lazy.Edit{{Span: f.Span(end, end), Text: f.Lead(f.keyword) + "WHERE " + condition}}
}

// step is a builder's call that a fix adds.
type step struct {
	name  string
	texts []string
	keys  int // of Agg: how many of the texts are those of GroupBy
}

var builds = map[string]func(context.Context, *lazy.Step) (plan.Node, error){
	"Where": builders.Where, "Select": builders.Select, "With": builders.With, "Distinct": builders.Distinct, "As": builders.As,
}

func (s step) String() string {
	list := func(texts []string) string { return "(" + strings.Join(lazy.GoStrings(texts), ", ") + ")" }
	if s.keys > 0 {
		return "GroupBy" + list(s.texts[:s.keys]) + "." + s.name + list(s.texts[s.keys:])
	}
	return s.name + list(s.texts)
}

// chained returns a frame followed by some steps.
func chained(f *lazy.Frame, steps []step) *lazy.Frame {
	for _, s := range steps {
		next := lazy.Call{Name: s.name, Inputs: []*lazy.Frame{f}, Texts: s.texts, Build: builds[s.name]}
		if s.name == "Agg" {
			next.Build = builders.Agg(s.keys)
			next.Code = func(c lazy.Call, inputs []string) string {
				return inputs[0] + ".\n\t" + step{s.name, c.Texts, s.keys}.String()
			}
		}
		f = f.With(next)
	}
	return f
}

func chain(steps []step) string { return strings.Join(lists.Map(steps, step.String), ".") }

// around returns the option that puts another frame in the place of a builder's call.
func (c *check) around(operator plan.Origin, aspect, after string, replace func(*lazy.Frame) *lazy.Frame) *change.Option {
	return c.choices.At(operator, c.kind.name+aspect).Offer(change.Option{After: after, Edits: []lazy.Edit{{Around: replace}}})
}

// followed returns the option that adds some steps after a builder's call.
func (c *check) followed(operator plan.Origin, steps ...step) *change.Option {
	after := change.Call(operator).Call().Name + "(…)." + chain(steps)
	return c.around(operator, "", after, func(f *lazy.Frame) *lazy.Frame { return chained(f, steps) })
}

// reshaped returns the option that puts a query in the place of one side of a join, or nil if that side is no single table. In SQL it
// is head, FROM, the table and tail. For a builder it is the side followed by some steps.
func (c *check) reshaped(n *plan.Join, side int, head, tail string, steps ...step) *change.Option {
	operator, alias := n.Origin(), aliasOf(n.Inputs()[side])
	if !inSQL(operator) {
		if last := steps[len(steps)-1].name; (last == "Agg" || last == "With") && c.mentions(n, alias) {
			steps = append(steps, step{name: "As", texts: []string{alias}})
		}
		input := [...]string{"left", "right"}[side]
		return c.around(operator, input, change.Call(operator).Call().Name+" with "+input+"."+chain(steps), func(f *lazy.Frame) *lazy.Frame {
			join := f.Call()
			join.Inputs = slices.Clone(join.Inputs)
			join.Inputs[side] = chained(join.Inputs[side], steps)
			return f.With(join)
		})
	}
	f := fromOf(operator)
	if f == nil || n.Correlated {
		return nil
	}
	e, found := f.entryOf(n.Inputs()[side])
	if !found {
		return nil
	}
	query := "(" + strings.TrimSpace(head+" FROM "+f.table(e)+" "+tail) + ")"
	if e.alias >= e.table {
		query += " " + f.Of(f.Tokens[e.alias].Span)
	}
	return c.replaced(operator, f.Between(e.table, e.endOfTable), query)
}

// mentions reports whether a node or one above it puts an alias in front of a column.
func (c *check) mentions(node plan.Node, alias string) bool {
	for ; node != nil && alias != ""; node = c.parents[node] {
		if strings.Contains(strings.ToLower(strings.ReplaceAll(node.Origin().Text, `"`, "")), strings.ToLower(alias)+".") {
			return true
		}
	}
	return false
}

// onOf returns the span of a join's condition, to which more can be added. It reports false if the join names shared columns.
func onOf(n *plan.Join) (plan.Span, bool) {
	operator := n.Origin()
	switch {
	case len(n.Conditions) == 0 || n.Shared || !placed(operator, n.Conditions[0]):
		return plan.Span{}, false
	case inSQL(operator):
		return operator.Span, operator.Span.Known()
	default:
		return plan.Span{End: len(change.Call(operator).Call().Texts[0])}, true
	}
}

// narrowed returns the option that lets only those rows of one side of a join find partners which meet some conditions. Write gives
// their text for an operator over some inputs.
func (c *check) narrowed(n *plan.Join, side int, write func(inputs ...plan.Node) ([]string, bool)) *change.Option {
	if on, ok := onOf(n); ok && n.Type != plan.Full { // which would keep the rows that fail them
		if conditions, ok := write(n.Inputs()...); ok {
			return c.within(n.Origin(), on, extended(n.Origin(), on, conditions...)...)
		}
		return nil
	}
	conditions, ok := write(n.Inputs()[side])
	if !ok {
		return nil
	}
	return c.reshaped(n, side, "SELECT *", "WHERE "+allOf(conditions), step{name: "Where", texts: []string{allOf(conditions)}})
}

// allOf joins conditions with AND.
func allOf(conditions []string) string {
	if len(conditions) == 1 {
		return conditions[0]
	}
	return strings.Join(lists.Map(conditions, conjunct), " AND ")
}
