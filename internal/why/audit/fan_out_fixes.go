package audit

// This file offers the fixes of a fan-out that leave each row one partner.

import (
	"cmp"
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

// fanOutFixes puts first what the data itself suggests: a condition that leaves every row exactly one partner.
func (c *check) fanOutFixes(f *Finding, to consumer, p suspect) {
	if p.join == nil {
		f.fix(c.unexploded(p.explode)...)
		f.fix(c.distinct(to)...)
		return
	}
	sample := c.sample(p)
	found := slices.Concat(c.missingKeys(p), c.flags(p, sample))
	slices.SortStableFunc(found, func(a, b narrowing) int { return cmp.Compare(b.kept, a.kept) })
	for len(found) > 0 && found[0].kept == 1 {
		f.fix(found[0].option)
		found = found[1:]
	}
	f.fix(c.semiJoin(p)...)
	f.fix(c.groupedFirst(to, p)...)
	for _, option := range c.latest(p, sample) {
		f.fix(option)
	}
	f.fix(c.distinct(to)...)
	for _, n := range found {
		f.fix(n.option)
	}
}

// chosen returns those rows of a join's side that pass the later filters on it. A narrowing must leave one of them, and not just any row.
func (c *check) chosen(p suspect) plan.Node {
	side := p.join.Inputs()[p.side]
	filters, _ := c.uses(p.join, side.Columns(), nil, c.needed[c.root])
	for _, m := range filters {
		if test, _ := downTo(m.node, m.expr, p.join); !risky(test) {
			side = compose.Filter(side, test)
		}
	}
	return side
}

// narrowing is a condition under which no row has several partners.
type narrowing struct {
	option *change.Option
	kept   float64 // the share of the rows with a partner that still have one
}

// Bounds on the search for a narrowing.
const (
	mostColumns = 32
	leastKept   = 0.5
	sampleRows  = 4000
)

// spare lists the columns of a join's side that are no part of its condition, and that are of some kinds.
func (p suspect) spare(kinds ...types.Kind) []plan.Column {
	read := plan.ReadBy(p.join.Conditions...)
	columns := slices.DeleteFunc(plan.Visible(p.join.Inputs()[p.side].Columns()), func(c plan.Column) bool {
		return read[c.ID] || !slices.Contains(kinds, c.Type.Kind)
	})
	return columns[:min(len(columns), mostColumns)]
}

var discrete = []types.Kind{types.KindBool, types.KindInt, types.KindText, types.KindDate, types.KindTimestamp}

// link is a condition on both sides that a join could gain.
type link struct {
	test    *plan.Expr
	columns []plan.Column
	format  string // its text, given theirs
	name    string // that both sides have, if it is an equality of namesakes
	closed  bool   // it is the period before it, with the end included
}

// stem gives a column's name without the short prefix that may stand for its table, as in ps_partkey.
func stem(c plan.Column) string {
	if prefix, rest, _ := strings.Cut(c.Name, "_"); len(prefix) <= 3 && len(rest) > 3 {
		return strings.ToLower(rest)
	}
	return strings.ToLower(c.Name)
}

// missingKeys finds what the join's condition may lack: an equality of columns with like names, or the period in which a row holds.
func (c *check) missingKeys(p suspect) (found []narrowing) {
	own := p.join.Inputs()[1-p.side]
	var links, periods []link
	for _, ours := range plan.Visible(own.Columns()) {
		for _, theirs := range p.spare(discrete...) {
			if ours.Type.Kind == theirs.Type.Kind && stem(ours) == stem(theirs) {
				l := link{test: call(plan.OpEq, theirs.Ref(), ours.Ref()), columns: []plan.Column{theirs, ours}, format: "%s = %s"}
				if strings.EqualFold(ours.Name, theirs.Name) {
					l.name = ours.Name
				}
				links = append(links, l)
			}
		}
		times := p.spare(types.KindDate, types.KindTimestamp)
		for i := 1; i < len(times) && ours.Type.Temporal(); i++ {
			for _, before := range []plan.Op{plan.OpLt, plan.OpLe} {
				start, end, at := times[i-1].Ref(), times[i].Ref(), ours.Ref()
				periods = append(periods, link{
					closed: before == plan.OpLe, test: plan.And(call(plan.OpGe, at, start), plan.Or(call(before, at, end), isNull(end))),
					columns: []plan.Column{ours, times[i-1], times[i]}, format: "%[1]s >= %[2]s AND (%[1]s " + string(before) + " %[3]s OR %[3]s IS NULL)",
				})
			}
		}
	}
	links = append(links, periods...)
	links = links[:min(len(links), mostColumns)]
	if len(links) == 0 {
		return nil
	}
	m, some := &marks{}, atLeast(own, sampleRows)
	id := m.number(some)
	pairs := compose.Join(plan.Inner, m.carry(some), c.chosen(p), p.join.Conditions...)
	rows, _, partners := compose.Group(pairs, []*plan.Expr{id}, lists.Map(links, func(l link) *plan.Expr { return countIf(l.test) })...)
	calls := []*plan.Expr{countRows()}
	for _, n := range partners {
		calls = append(calls, call(plan.OpSum, n), countIf(above(n, 0)))
	}
	counts := lists.Map(c.totals(rows, calls...), whole)
	for i, l := range links {
		if l.closed && i > 0 && counts[2*i+1] == counts[2*i-1] { // the period without its end has the same rows
			continue
		}
		if kept := float64(counts[2*i+2]) / float64(counts[0]); counts[2*i+1] == counts[2*i+2] && kept > leastKept {
			found = append(found, narrowing{c.linked(p, l), kept})
		}
	}
	return found
}

// linked returns the option that adds a link to a join.
func (c *check) linked(p suspect, l link) *change.Option {
	if conditions := p.join.Conditions; p.join.Shared && l.name != "" && placed(p.join.Origin(), conditions...) {
		last := conditions[len(conditions)-1].Span
		return c.replaced(p.join.Origin(), last, change.Written(p.join.Origin(), last)+", "+quote.Path(l.name))
	}
	return c.narrowed(p.join, p.side, func(inputs ...plan.Node) ([]string, bool) {
		var names []any
		for _, column := range l.columns {
			name, ok := spell(column.Ref(), inputs...)
			if names = append(names, name); !ok {
				return nil, false
			}
		}
		return []string{fmt.Sprintf(l.format, names...)}, true
	})
}

func nameOf(c plan.Column) string { return quote.Path(c.Name) }

// distinct removes the repeats where they do harm: from a count, or from the result. A sum has no such fix, since two rows may have one
// value.
func (c *check) distinct(to consumer) []*change.Option {
	if to.call != nil {
		operator, e := to.node.Origin(), to.call.Expr
		if e.Op != plan.OpCount || !placed(operator, e.Args[0]) {
			return nil
		}
		return c.recalled(to.node, e, "", "DISTINCT "+code(operator, e.Args[0]), "")
	}
	node := to.node
	for len(node.Inputs()) == 1 && (!node.Origin().Known() || plan.Is[*plan.Sort](node) || plan.Is[*plan.Limit](node)) {
		node = node.Inputs()[0]
	}
	switch operator := node.Origin(); {
	case inSQL(operator) && operator.Kind == "Select" && operator.Span.Known():
		start := operator.Span
		start.End = start.Start
		return []*change.Option{c.within(operator, operator.Span, lazy.Edit{Span: start, Text: "DISTINCT "})}
	case operator.Known() && !inSQL(operator):
		steps := []step{{name: "Distinct"}}
		after := change.Call(operator).Call().Name + "(…)." + chain(steps)
		return []*change.Option{c.around(operator, "", after, func(f *lazy.Frame) *lazy.Frame { return chained(f, steps) })}
	default:
		return nil
	}
}
