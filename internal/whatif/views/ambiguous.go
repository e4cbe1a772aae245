package views

// This file refuses views that could mean either of two things.

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/whatif/declare"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// checkEqualRows refuses to take two calls of From for one table where they may be two that happen to have equal rows, as
// a budget and its first forecast do. That is so if the query reads both, or if another view changes the query's.
func (v *Views) checkEqualRows(query plan.Node) error {
	anchors := slices.Concat(lists.Map(v.changes, (*change).anchors)...)
	scans := plan.Scans(query)
	for _, table := range anchors {
		for _, scan := range scans {
			if scan.Origin().Kind != "From" || scan.Source == table.Source || !sameSource(scan.Source, table.Source) {
				continue
			}
			isOther := func(s *plan.Scan) bool { return s.Source != scan.Source && sameSource(s.Source, scan.Source) }
			if slices.ContainsFunc(scans, isOther) || slices.ContainsFunc(anchors, func(s *plan.Scan) bool { return s.Source == scan.Source }) {
				return provenance.Refuse(scan.Origin(), "another call of From has equal rows, so it is unclear whether the view changes these; "+
					"if they are one table, use one frame for both, and if not, build the query on the parameterized frame itself")
			}
		}
	}
	return nil
}

// CheckRepeats takes the plans of a query and its views. It refuses them if two have separate calls that parameterize one
// column by one family. Both calls would apply, although the user most likely meant one to repeat the other.
func CheckRepeats(plans []plan.Node) error {
	only := func(a, b plan.Node) []*declare.Declaration {
		others := declare.All(b)
		return slices.DeleteFunc(declare.All(a), func(d *declare.Declaration) bool {
			return d.Kind != provenance.Value || slices.ContainsFunc(others, func(e *declare.Declaration) bool { return callOf(d).SameCall(callOf(e)) })
		})
	}
	for i, view := range plans {
		for _, earlier := range plans[:i] {
			for _, d := range only(view, earlier) {
				if slices.ContainsFunc(only(earlier, view), func(e *declare.Declaration) bool { return repeats(d, e) }) {
					return provenance.Refuse(d.Origin(), "the query or another view parameterizes that column by the same variables, "+
						"so they would apply twice; call Parameterize once, and build both on its frame")
				}
			}
		}
	}
	return nil
}

func callOf(d *declare.Declaration) *lazy.Frame { return d.Origin().Call.(*lazy.Frame) }

func repeats(d, e *declare.Declaration) bool {
	column := func(d *declare.Declaration) string {
		path := callOf(d).Call().Texts[0]
		return strings.Trim(path[strings.LastIndex(path, ".")+1:], `" `)
	}
	family := func(a, b declare.Use) bool { return strings.EqualFold(a.Variable.Name, b.Variable.Name) }
	table := func(a, b *plan.Scan) bool {
		has := func(c plan.Column) bool { return strings.EqualFold(c.Name, d.Columns()[d.Index].Name) }
		return sameSource(a.Source, b.Source) && slices.ContainsFunc(a.Columns(), has)
	}
	return strings.EqualFold(column(d), column(e)) && share(declare.Uses(d.Expr), declare.Uses(e.Expr), family) &&
		share(plan.Scans(d.Input), plan.Scans(e.Input), table)
}

func share[T any](as, bs []T, same func(a, b T) bool) bool {
	return slices.ContainsFunc(as, func(a T) bool { return slices.ContainsFunc(bs, func(b T) bool { return same(a, b) }) })
}
