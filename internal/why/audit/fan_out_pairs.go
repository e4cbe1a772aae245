package audit

// This file finds the fan-outs whose copies differ, so that no value plainly counts twice.

import (
	"fmt"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

const (
	// glanceRows is how many rows of a table are read to see whether its key repeats.
	glanceRows = 100_000
	// beyondChance is the number of rows from which it is no chance that most have one partner under a link, and none several.
	beyondChance = 100
	// fewestRows is that number if they all have one.
	fewestRows = 4
)

// lacksKey finds a join whose pairs could all be meant, as in sum(amount * rate), or in a sum for each tier that a customer has ever had.
// They are not if the join is many to many, and a condition on columns that the query never reads leaves each row one partner.
// A result that shows both sides lists the pairs, and is left alone.
func (c *check) lacksKey(to consumer, n *plan.Join, side int) bool {
	keys, own := keysOf(n), n.Inputs()[1-side]
	if to.call == nil || len(keys) == 0 || n.Correlated || n.Type != plan.Inner && !slices.Contains(optional(n), side) {
		return false
	}
	p := suspect{join: n, side: side, rows: n.Inputs()[side], key: sideOf(keys, side)}
	links := c.overlooked(p)
	if len(links) == 0 || !c.seemsToRepeat(n.Right, sideOf(keys, 1)) || !c.seemsToRepeat(n.Left, sideOf(keys, 0)) {
		return false
	}
	found := slices.DeleteFunc(c.narrowings(p, links), func(n narrowing) bool { return n.rows < fewestRows || n.kept < 1 && n.rows < beyondChance })
	if len(found) == 0 {
		return false
	}
	s := &spread{owners: []plan.Node{own}, suspects: []suspect{p}, partial: true}
	to.keys = nil
	repeated, all := c.repeated(s.repetition(to, 0))
	if repeated == 0 {
		return false
	}
	linked := rewrite{n: func(node plan.Node) plan.Node {
		return rejoined(node.(*plan.Join), n.Type, slices.Concat(n.Conditions, plan.Conjuncts(found[0].link.test)))
	}}
	f := &Finding{subject: fmt.Sprint(side), Evidence: s.evidence(to, 0), without: []rewrite{linked}}
	f.Message = fmt.Sprintf("%s lacks %s and repeats %s, so %s.", p.name(), found[0].link, share(repeated, all, s.table()), c.against(to, linked))
	f.offer = func() {
		for _, n := range found {
			f.fix(c.linked(p, n.link))
		}
	}
	c.report(n, f)
	return true
}

// against sets what an aggregate gives over all its rows against what it would give after a rewrite.
func (c *check) against(to consumer, r rewrite) string {
	e := to.call.Expr
	values := lists.Map(c.fetch(total(to.input, e), total(rewritten(to.input, r), e)), func(rows [][]any) string {
		return number(rows[0][0], e.Type)
	})
	return fmt.Sprintf("%s is %s and not %s", unqualified(to.node.Origin(), e), values[0], values[1])
}

// overlooked lists the links of which the query reads nothing on the partner's side, and the flags for the current row. A table that is
// joined with itself has none, since each row would find just itself.
func (c *check) overlooked(p suspect) []link {
	links, read := linksOf(p), c.needed[p.rows]
	dated := slices.ContainsFunc(read.Columns(p.rows.Columns()), func(column plan.Column) bool { return column.Type.Temporal() })
	for _, column := range p.spare(types.KindBool) {
		if mentionsAny(column, "current", "latest") && !dated { // a query that reads the dates wants the history
			links = append(links, link{test: column.Ref(), columns: []plan.Column{column}, format: "%s"})
		}
	}
	return slices.DeleteFunc(links, func(l link) bool {
		homes := lists.Map(l.columns, func(column plan.Column) plan.Node {
			home, _ := source(p.join, column.Ref())
			return home
		})
		return len(read.Columns(l.columns)) > 0 || len(homes) > 1 && sameRows(homes[0], homes[1])
	})
}

// sameRows reports whether two nodes are uses of one table or one subquery.
func sameRows(a, b plan.Node) bool {
	if plan.Is[*plan.Scan](a) && plan.Is[*plan.Scan](b) && tableOf(a) != "" {
		return tableOf(a) == tableOf(b)
	}
	return a.Origin() == b.Origin()
}

// seemsToRepeat reports whether a key repeats among the first rows of the table that it comes from, or of one that is joined to that.
// It is there to clear a join cheaply.
func (c *check) seemsToRepeat(rows plan.Node, key []*plan.Expr) bool {
	for !uniqueOn(rows, key) {
		input, restated, ok := allBelow(rows, key)
		if !ok || merges(rows) || slices.ContainsFunc(key, risky) {
			probe := c.shared("first repeats", rows, key, func() plan.Node { return c.repeats(atLeast(rows, glanceRows), key) })
			return whole(c.fetch(probe)[0][0][0]) > 0
		}
		if n, ok := rows.(*plan.Join); ok && n.Type <= plan.Full {
			other := 1 - slices.Index(n.Inputs(), input)
			if theirs := sideOf(keysOf(n), other); len(theirs) == 0 || c.seemsToRepeat(n.Inputs()[other], theirs) {
				return true
			}
		}
		rows, key = input, restated
	}
	return false
}
