package audit

// This file finds fan-outs. fan_out_shape.go says which joins could cause one, and the other files named for them offer fixes.

import (
	"fmt"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// weighing lists the aggregates whose value changes if some rows count twice.
var weighing = []plan.Op{
	plan.OpSum, plan.OpAvg, plan.OpCount, "product", "median", "quantile_cont", "quantile_disc", "stddev_samp", "stddev_pop", "var_samp", "var_pop",
}

func weighs(e *plan.Expr) bool { return slices.Contains(weighing, e.Op) && !e.Distinct }

// consumer is what a repeated row does harm to: an aggregate, or the result itself.
type consumer struct {
	node  plan.Node
	input plan.Node
	keys  []*plan.Expr // a row that counts once in each of several groups is not repeated
	call  *plan.Item   // nil for the result
}

// fanOut finds a join or an explode that repeats the rows whose values an aggregate weighs, or that the result shows alone.
func fanOut(c *check) {
	var keys []*plan.Expr
	var calls []plan.Item
	if n, ok := c.node.(*plan.Aggregate); ok {
		keys, calls = plan.Exprs(n.Keys), n.Calls
	} else if n, ok := c.node.(*plan.Window); ok {
		keys, calls = n.Partition, n.Calls
	}
	for _, item := range c.needed[c.node].Items(calls) {
		if weighs(item.Expr) && c.node.Origin().Known() && !sharedOut(c.node.Inputs()[0], item.Expr) {
			c.fanOutInto(consumer{node: c.node, input: c.node.Inputs()[0], keys: keys, call: &item})
		}
	}
	if c.node == c.root && c.stage == nil {
		c.fanOutInto(consumer{node: c.root, input: c.root})
	}
}

func (c *check) fanOutInto(to consumer) {
	s := spreadOf(to)
	// A join whose key is unique on the other side repeats nothing. That clears most, at the cost of reading one column.
	var probes []plan.Node
	for _, p := range s.suspects {
		if p.join != nil {
			probes = append(probes, c.repeats(p.rows, p.key))
		}
	}
	answers := c.fetch(probes...)
	s.suspects = slices.DeleteFunc(s.suspects, func(p suspect) (unique bool) {
		if p.join != nil {
			unique, answers = whole(answers[0][0][0]) == 0, answers[1:]
		}
		return unique
	})
	c.excuseLookups(to, s)
	for i, p := range s.suspects {
		if c.groupsBy(to, p) && c.lacksKey(to, p.join, p.side) { // its copies may lie in several groups
			continue
		}
		r := s.repetition(to, i)
		repeated, all := c.repeated(r)
		if repeated == 0 || c.countsPartners(to, r) {
			continue
		}
		f := &Finding{subject: fmt.Sprint(p.side), Evidence: s.evidence(to, i)}
		f.Message = fmt.Sprintf("%s repeats %s, so %s.", p.name(), share(repeated, all, s.table()), c.harm(to, r, f))
		f.offer = func() { c.fanOutFixes(f, to, p, s.owners) }
		c.report(p.node(), f)
	}
	for _, n := range s.pairs {
		if !c.lacksKey(to, n, 1) {
			c.lacksKey(to, n, 0)
		}
	}
}

// groupsBy reports whether the side of a join that is suspected decides a row's group.
func (c *check) groupsBy(to consumer, p suspect) bool {
	return p.join != nil && c.feeds(p.join.Inputs()[p.side].Columns(), p.join, to.input, to.keys...)
}

// repeated counts the rows that count more than once in some group, and all that count.
func (c *check) repeated(r repetition) (some, all int64) {
	groups, keys, times := compose.Group(r.counting(), slices.Concat(r.owner, r.to.keys, r.earlier), r.partners)
	owner := plan.Tuple(keys[:len(r.owner)]...)
	counts := c.totals(groups, countDistinct(plan.If(above(times[0], 1), owner)), countDistinct(owner))
	return whole(counts[0]), whole(counts[1])
}

// repetition is a consumer's input, with marks that tell where each row comes from.
type repetition struct {
	*marks
	to       consumer
	owner    []*plan.Expr // together they identify the rows that the values come from
	earlier  []*plan.Expr // the partners in the suspects below, whose repeats are not this suspect's
	partners *plan.Expr   // the aggregate that counts those in this suspect
}

func (s *spread) repetition(to consumer, i int) repetition {
	r := repetition{marks: &marks{}, to: to}
	r.owner = append(lists.Map(s.owners, r.number), lists.Map(s.members, r.place)...)
	partner := func(p suspect) *plan.Expr {
		if p.join != nil {
			return r.number(p.rows)
		}
		return r.place(p.explode)
	}
	// The last suspect causes all the repeats that are left. Its rows need no numbers, which would keep filters from reaching their scan.
	if r.earlier, r.partners = lists.Map(s.suspects[:i], partner), countRows(); i < len(s.suspects)-1 || s.partial {
		r.partners = countDistinct(partner(s.suspects[i]))
	}
	return r
}

// counts is true of a row that has a value to count. Repeats of a NULL, or of a zero in a sum, do no harm.
func (r repetition) counts() *plan.Expr {
	counts := plan.Or(lists.Map(r.owner, notNull)...)
	if r.to.call == nil {
		return counts
	}
	e := r.to.call.Expr
	if counts = plan.And(counts, notNull(e.Args[0])); e.Op == plan.OpSum && e.Args[0].Type.Numeric() {
		counts = plan.And(counts, call(plan.OpNe, e.Args[0], plan.Int(0)))
	}
	if filter := e.Clauses().Filter; filter != nil {
		counts = plan.And(counts, call(plan.OpCoalesce, filter, plan.Bool(false)))
	}
	return counts
}

func (r repetition) counting() plan.Node { return compose.Filter(r.carry(r.to.input), r.counts()) }

// once returns the input, and a test that passes one of each row's copies.
func (r repetition) once() (plan.Node, *plan.Expr) {
	copies := plan.Compute("copy", plan.Must(plan.OpRowNumber))
	rows := compose.Must(plan.NewWindow(plan.Origin{}, r.carry(r.to.input), slices.Concat(r.to.keys, r.owner, []*plan.Expr{r.counts()}), nil, copies))
	return rows, plan.Or(equals(copies.Ref(), 1), call(plan.OpNot, r.counts()))
}

// harm says what the repeats do to the consumer, and tells the finding how the plan would be without them.
func (c *check) harm(to consumer, r repetition, f *Finding) string {
	rows, first := r.once()
	if to.call == nil {
		counts := c.totals(rows, countRows(), countIf(first))
		return fmt.Sprintf("the result has %s and not %s", wording.Counted(whole(counts[0]), "row"), wording.Grouped(whole(counts[1])))
	}
	written := to.call.Expr
	meant := compose.Must(plan.Filtered(written, first))
	if n, ok := to.node.(*plan.Aggregate); ok {
		calls := slices.Clone(n.Calls)
		calls[slices.IndexFunc(calls, func(item plan.Item) bool { return item.ID == to.call.ID })].Expr = meant
		f.without = []rewrite{{n: becomes(compose.Must(plan.NewAggregate(n.Origin(), rows, n.Keys, calls)))}}
	}
	name := unqualified(to.node.Origin(), written)
	if written.Op != plan.OpSum && written.Op != plan.OpCount && len(to.keys) > 0 { // the groups have no total, so one stands for them
		groups, keys, values := compose.Group(rows, to.keys, written, meant)
		rounded := lists.Map(values, func(e *plan.Expr) *plan.Expr { return call("round", compose.Cast(e, types.Float), plan.Int(6)) })
		differing := compose.Filter(groups, call(plan.OpDiffers, rounded...))
		for _, row := range c.fetch(compose.Limit(compose.Select(differing, slices.Concat(keys, values)...), 1, 0))[0] {
			return fmt.Sprintf("%s is %s and not %s for %s", name,
				number(row[len(keys)], written.Type), number(row[len(keys)+1], written.Type), constants(row, keys))
		}
	}
	values := lists.Map(c.totals(rows, written, meant), func(value any) string { return number(value, written.Type) })
	if values[0] == values[1] {
		return name + " counts them more than once"
	}
	if c.showsAsItIs(to.node, to.call.ID) {
		f.without = nil
	}
	return fmt.Sprintf("%s is %s and not %s", name, values[0], values[1])
}

// showsAsItIs reports whether each value of a node's column is one of the result, so that no run is needed to show that it matters.
func (c *check) showsAsItIs(node plan.Node, column plan.ID) bool {
	for at := c.parents[node]; at != nil; at = c.parents[at] {
		if !plan.Is[*plan.Project](at) && !plan.Is[*plan.Sort](at) {
			return false
		}
	}
	return slices.ContainsFunc(plan.Visible(c.root.Columns()), func(shown plan.Column) bool {
		e, ok := downTo(c.root, shown.Ref(), node)
		return ok && e.Op == plan.OpColumn && e.Column == column
	})
}

// evidence gives the repeated rows, each with how often the suspect makes it count.
func (s *spread) evidence(to consumer, suspect int) plan.Node {
	r := s.repetition(to, suspect)
	var names []string
	row := slices.Clone(r.owner)
	for _, owner := range s.owners {
		for _, column := range plan.Visible(owner.Columns()) {
			names, row = append(names, column.Name), append(row, r.add(owner, column.Ref()))
		}
	}
	groups, keys, times := compose.Group(r.counting(), slices.Concat(row, to.keys, r.earlier), r.partners)
	repeated, row, times := compose.Group(compose.Filter(groups, above(times[0], 1)), keys[:len(row)], call(plan.OpMax, times[0]))
	var items []plan.Item
	for i, name := range names {
		items = append(items, plan.Compute(name, row[len(r.owner)+i]))
	}
	return compose.Project(repeated, append(items, plan.Compute("times", times[0]))...)
}
