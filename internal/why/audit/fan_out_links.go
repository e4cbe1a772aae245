package audit

// This file finds what a join's condition may lack: a part of the key, or the period in which a row holds.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

// link is a condition that a join could gain.
type link struct {
	test    *plan.Expr
	columns []plan.Column
	format  string // its text, given theirs
	name    string // that both sides have, if it is an equality of namesakes
	closed  bool   // it is the period before it, with the end included
}

func (l link) String() string {
	return fmt.Sprintf(l.format, lists.Map(l.columns, func(c plan.Column) any {
		if c.Table == "" {
			return nameOf(c)
		}
		return quote.Path(c.Table, c.Name)
	})...)
}

// linksOf lists the equalities of columns that belong together by their names, then the periods, and then the days.
func linksOf(p suspect) []link {
	own, side := p.join.Inputs()[1-p.side], p.join.Inputs()[p.side]
	times := p.spare(types.KindDate, types.KindTimestamp)
	var keys, periods, days []link
	for _, ours := range plan.Visible(own.Columns()) {
		for _, theirs := range p.spare(discrete...) {
			if ours.Type.Kind != theirs.Type.Kind {
				continue
			}
			namesakes := stem(ours) == stem(theirs) && stem(ours) != "id" // each table has ids of its own
			if namesakes || refers(ours, theirs, side) || refers(theirs, ours, own) {
				keys = append(keys, equality(theirs, ours))
			}
		}
		if !ours.Type.Temporal() {
			continue
		}
		for i := 1; i < len(times); i++ {
			for _, before := range []plan.Op{plan.OpLt, plan.OpLe} {
				start, end, at := times[i-1].Ref(), times[i].Ref(), ours.Ref()
				periods = append(periods, link{
					closed: before == plan.OpLe, test: plan.And(call(plan.OpGe, at, start), plan.Or(call(before, at, end), isNull(end))),
					columns: []plan.Column{ours, times[i-1], times[i]}, format: "%[1]s >= %[2]s AND (%[1]s " + string(before) + " %[3]s OR %[3]s IS NULL)",
				})
			}
		}
		switch {
		case len(times) != 1 || times[0].Type.Kind != types.KindDate:
		case ours.Type.Kind == types.KindTimestamp:
			test := call(plan.OpEq, times[0].Ref(), compose.Cast(ours.Ref(), times[0].Type))
			days = append(days, link{test: test, columns: []plan.Column{times[0], ours}, format: "%s = CAST(%s AS DATE)"})
		case stem(ours) != stem(times[0]):
			days = append(days, equality(times[0], ours))
		}
	}
	links := slices.Concat(keys, periods, days)
	return links[:min(len(links), mostColumns)]
}

func equality(theirs, ours plan.Column) link {
	l := link{test: call(plan.OpEq, theirs.Ref(), ours.Ref()), columns: []plan.Column{theirs, ours}, format: "%s = %s"}
	if strings.EqualFold(ours.Name, theirs.Name) {
		l.name = ours.Name
	}
	return l
}

// narrowings keeps the links under which no row of a sample has several partners, and most rows have one.
func (c *check) narrowings(p suspect, links []link) (found []narrowing) {
	if len(links) == 0 {
		return nil
	}
	m, some := &marks{}, atLeast(c.passing(p.join, p.join.Inputs()[1-p.side]), sampleRows)
	id := m.number(some)
	pairs := c.passing(p.join, compose.Join(plan.Inner, m.carry(some), p.join.Inputs()[p.side], p.join.Conditions...))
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
			found = append(found, narrowing{link: l, kept: kept, rows: counts[0]})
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
	write := func(inputs ...plan.Node) ([]string, bool) {
		var names []any
		for _, column := range l.columns {
			name, ok := spell(column.Ref(), inputs...)
			if names = append(names, name); !ok {
				return nil, false
			}
		}
		return []string{fmt.Sprintf(l.format, names...)}, true
	}
	if _, on := onOf(p.join); !on && p.join.Type == plan.Inner && inSQL(p.join.Origin()) { // after USING or a comma, it can stand in WHERE
		f := fromOf(p.join.Origin())
		if texts, ok := write(p.join.Inputs()...); ok && f != nil {
			shown := f.Between(f.entries[len(f.entries)-1].table, f.last)
			if f.Key(f.last+1) == "WHERE" {
				shown = f.Clause(f.last + 1)
			}
			return c.within(f.operator, shown, f.where(texts[0])...)
		}
	}
	option := c.narrowed(p.join, p.side, write)
	if texts, ok := write(p.join); option == nil && ok && p.join.Type == plan.Inner && !inSQL(p.join.Origin()) {
		return c.followed(p.join.Origin(), step{name: "Where", texts: texts})
	}
	return option
}
