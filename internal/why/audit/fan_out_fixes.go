package audit

// This file offers the fixes of a fan-out that leave each row one partner.

import (
	"cmp"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

// fanOutFixes puts first what the data itself suggests: a condition that leaves every row exactly one partner.
func (c *check) fanOutFixes(f *Finding, to consumer, p suspect, owners []plan.Node) {
	if p.join == nil {
		f.fix(c.unexploded(p.explode)...)
		f.fix(c.distinct(to)...)
		return
	}
	sample := c.sample(p)
	found := slices.Concat(c.narrowings(p, linksOf(p)), sample.flags(marksCurrent))
	slices.SortStableFunc(found, func(a, b narrowing) int { return cmp.Compare(b.kept, a.kept) })
	for len(found) > 0 && found[0].kept == 1 {
		f.fix(c.linked(p, found[0].link))
		found = found[1:]
	}
	if c.tied(p) { // or else each row would only ask whether the other table is empty
		f.fix(c.semiJoin(p, owners)...)
	}
	f.fix(c.groupedFirst(to, p)...)
	for _, option := range c.latest(p, sample) {
		f.fix(option)
	}
	f.fix(c.distinct(to)...)
	if c.groupsBy(to, p) { // the partner describes the row
		found = append(found, sample.flags(marksKind)...)
	}
	for _, n := range found {
		f.fix(c.linked(p, n.link))
	}
}

// tied reports whether some condition, of the join or above it, reads both a side of the join and other rows.
func (c *check) tied(p suspect) bool {
	side, own := p.join.Inputs()[p.side], p.join.Inputs()[1-p.side]
	theirs := plan.SetOf(side.Columns()...)
	for node := plan.Node(p.join); node != nil; node = c.parents[node] {
		for _, e := range slices.Concat(lists.Map(node.Exprs(), plan.Conjuncts)...) {
			chooses := plan.Is[*plan.Filter](node) || plan.Is[*plan.Join](node)
			if chooses && c.feeds(side.Columns(), p.join, node, e) && (c.feeds(own.Columns(), p.join, node, e) || node != p.join && plan.Is[*plan.Join](node) && !theirs.Covers(e)) {
				return true
			}
		}
	}
	return false
}

// passing returns those of some rows, which have columns of a join, that pass the later filters on them. A narrowing must leave one of
// them and not just any row, and a probe must not make the pairs that the query spares itself.
func (c *check) passing(n *plan.Join, rows plan.Node) plan.Node {
	filters, _ := c.uses(n, rows.Columns(), nil, c.needed[c.root])
	for _, m := range filters {
		if test, _ := downTo(m.node, m.expr, n); !risky(test) {
			rows = compose.Filter(rows, test)
		}
	}
	return rows
}

// narrowing is a condition under which no row has several partners.
type narrowing struct {
	link link
	kept float64 // the share of the rows with a partner that still have one
	rows int64   // how many were looked at
}

// Bounds on the search for a narrowing.
const (
	mostColumns = 32
	leastKept   = 0.5
	sampleRows  = 4000
)

// spare lists the columns of a join's side that are no part of its condition, and that are of some kinds.
func (p suspect) spare(kinds ...types.Kind) []plan.Column {
	read := plan.ReadBy(slices.DeleteFunc(slices.Clone(p.join.Conditions), comparesItself)...)
	columns := slices.DeleteFunc(plan.Visible(p.join.Inputs()[p.side].Columns()), func(c plan.Column) bool {
		return read[c.ID] || !slices.Contains(kinds, c.Type.Kind)
	})
	return columns[:min(len(columns), mostColumns)]
}

var discrete = []types.Kind{types.KindBool, types.KindInt, types.KindText, types.KindDate, types.KindTimestamp}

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
		return []*change.Option{c.followed(operator, step{name: "Distinct"})}
	default:
		return nil
	}
}
