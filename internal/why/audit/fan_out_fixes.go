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
	"github.com/wherefore-kernel/wherefore/internal/why/hold"
)

// fanOutFixes puts first what the data itself suggests: a condition that leaves every row exactly one partner.
func (c *check) fanOutFixes(f *Finding, to consumer, p suspect) {
	if p.join == nil {
		f.fix(c.unexploded(p.explode)...)
		f.fix(c.distinct(to)...)
		return
	}
	sample := c.sample(p)
	found := slices.Concat(c.missingKeys(p, sample), c.flags(p, sample))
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

// sample returns the partners that a join's side has for its first keys, of which some are repeated. The many probes for a narrowing read
// just those, since each fix is run in full later.
func (c *check) sample(p suspect) plan.Node {
	const keys = 500
	side, key := p.join.Inputs()[p.side], sideOf(keysOf(p.join), p.side)
	rows := compose.Join(plan.Semi, side, p.join.Inputs()[1-p.side], p.join.Conditions...)
	if len(key) == 0 || !hold.Worth(rows) {
		return rows
	}
	groups, values, counts := compose.Group(rows, key, countRows())
	rank := plan.Compute("rank", plan.Must(plan.OpRowNumber))
	ranked := compose.Must(plan.NewWindow(plan.Origin{}, groups, []*plan.Expr{above(counts[0], 1)}, compose.Ascending(values...), rank))
	chosen := compose.Filter(ranked, call(plan.OpLe, rank.Ref(), plan.Int(keys)))
	kept, _, err := c.store.Keep(c.ctx, c.session, compose.Join(plan.Semi, side, chosen, compose.Same(key, values)...), side.Columns())
	return compose.Must(kept, err)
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

// flags finds a value of a column that one row of each key has, such as that of a flag, a status, or an end that is still NULL.
func (c *check) flags(p suspect, sample plan.Node) (found []narrowing) {
	key, columns := sideOf(keysOf(p.join), p.side), p.spare(discrete...)
	if len(key) == 0 {
		return nil
	}
	columns = slices.DeleteFunc(columns, func(c plan.Column) bool { // a number that names a row is no flag
		return c.Type.Kind == types.KindInt && (strings.HasSuffix(strings.ToLower("_"+c.Name), "_id") || strings.HasSuffix(c.Name, "Id"))
	})
	slices.SortStableFunc(columns, func(a, b plan.Column) int {
		return cmp.Compare(min(a.Type.Kind, types.KindInt), min(b.Type.Kind, types.KindInt))
	})
	copies := plan.Compute("copies", countRows())
	partners := compose.Must(plan.NewWindow(plan.Origin{}, sample, key, nil, copies))
	repeated := above(copies.Ref(), 1)
	probes := []plan.Node{total(partners, countDistinct(key...), countDistinct(plan.If(repeated, plan.Tuple(key...))))}
	for _, column := range columns {
		values, value, counts := compose.Group(partners, []*plan.Expr{column.Ref()}, countRows(), countIf(repeated), countDistinct(key...))
		unique := compose.Sort(compose.Filter(values, call(plan.OpEq, counts[0], counts[2])), plan.SortKey{Expr: counts[0], Descending: true})
		probes = append(probes, compose.Limit(compose.Select(unique, value[0], counts[0], counts[1]), 3, 0))
	}
	answers := c.fetch(probes...)
	keys, repeatedKeys := float64(whole(answers[0][0][0])), float64(whole(answers[0][0][1]))
	for i, column := range columns {
		for _, row := range answers[i+1] {
			if kept := float64(whole(row[1])) / keys; kept > leastKept && float64(whole(row[2])) > leastKept*repeatedKeys {
				found = append(found, narrowing{kept: kept, option: c.narrowed(p.join, p.side, func(inputs ...plan.Node) ([]string, bool) {
					name, ok := spell(column.Ref(), inputs...)
					return []string{being(name, row[0], column.Type)}, ok
				})})
			}
		}
	}
	return found
}

// being writes the condition that a column has a value.
func being(name string, value any, t *types.Type) string {
	switch value {
	case nil:
		return name + " IS NULL"
	case true:
		return name
	case false:
		return "NOT " + name
	default:
		return name + " = " + quote.Value(value, t)
	}
}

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
func (c *check) missingKeys(p suspect, sample plan.Node) (found []narrowing) {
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
	m := &marks{}
	id := m.number(own)
	pairs := compose.Join(plan.Inner, m.carry(own), sample, p.join.Conditions...)
	calls := []*plan.Expr{countDistinct(id)}
	for _, l := range links {
		calls = append(calls, countIf(l.test), countDistinct(plan.If(l.test, id)))
	}
	if len(links) == 0 {
		return nil
	}
	counts := lists.Map(c.totals(pairs, calls...), whole)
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

// latest keeps the last row of each key, by each time or version that tells its rows apart.
func (c *check) latest(p suspect, sample plan.Node) (options []*change.Option) {
	side, key := p.join.Inputs()[p.side], sideOf(keysOf(p.join), p.side)
	columns := slices.DeleteFunc(p.spare(types.KindDate, types.KindTimestamp, types.KindInt), func(c plan.Column) bool {
		name := strings.ToLower(c.Name)
		return c.Type.Kind == types.KindInt && !slices.ContainsFunc([]string{"version", "revision", "seq"}, func(word string) bool { return strings.Contains(name, word) })
	})
	names := lists.Map(plan.ReadBy(key...).Columns(side.Columns()), nameOf)
	if len(names) == 0 {
		return nil
	}
	answers := c.fetch(lists.Map(columns, func(column plan.Column) plan.Node { return c.repeats(sample, append(slices.Clip(key), column.Ref())) })...)
	for i, column := range columns {
		if whole(answers[i][0][0]) == 0 {
			last := "row_number() OVER (PARTITION BY " + strings.Join(names, ", ") + " ORDER BY " + nameOf(column) + " DESC) = 1"
			options = append(options, c.reshaped(p.join, p.side, "SELECT *", "QUALIFY "+last, step{name: "Where", texts: []string{last}}))
		}
	}
	return options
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
