package audit

// This file tells the repeats that are meant from a fan-out.

import (
	"fmt"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
)

// countsPartners reports whether a count is plainly meant to count the partners. It is so where each group has one row of the side that
// is counted, since the count would otherwise always be 1.
func (c *check) countsPartners(to consumer, r repetition) bool {
	if to.call == nil || to.call.Expr.Op != plan.OpCount {
		return false
	}
	groups, _, owners := compose.Group(r.counting(), to.keys, countDistinct(r.owner...))
	return !c.any(compose.Filter(groups, above(owners[0], 1)))
}

// excuseLookups makes owners of the suspects whose rows each look up one value, which is then meant to count for each of them. That is so
// for a price, and for the count of the rows for which a left join has found something. The data cannot show it, so it gets a note.
func (c *check) excuseLookups(to consumer, s *spread) {
	s.suspects = slices.DeleteFunc(s.suspects, func(p suspect) bool {
		if to.call == nil || p.join == nil || p.side != 0 || len(p.key) == 0 || len(p.taken) == 0 {
			return false
		}
		meant := !slices.ContainsFunc(p.taken, func(column plan.Column) bool { return !perUnit(column) })
		if to.call.Expr.Op == plan.OpCount {
			meant = p.join.Type == plan.Left
		}
		if !meant || whole(c.fetch(c.repeats(p.join.Right, sideOf(keysOf(p.join), 1)))[0][0][0]) > 0 {
			return false
		}
		c.note(fmt.Sprintf("%s takes a value once for each row that looks it up in %s, which is taken to be meant.",
			unqualified(to.node.Origin(), to.call.Expr), joinNamed(p.join, p.join.Right)))
		s.owners = append(s.owners, p.rows)
		return true
	})
}

// sharedOut reports whether a sum divides each value by a count, which shares it out among its copies.
func sharedOut(input plan.Node, sum *plan.Expr) bool {
	_, value := source(input, sum.Args[0])
	return sum.Op == plan.OpSum && value.Has(func(e *plan.Expr) bool {
		return e.Op == plan.OpDiv && slices.ContainsFunc(e.Args[1].Reads(), func(id plan.ID) bool { return isCount(input, id) })
	})
}

// isCount reports whether a column of a node, or of one below it, has the values of a count.
func isCount(top plan.Node, column plan.ID) bool {
	return plan.HasNode(top, func(node plan.Node) bool {
		return slices.ContainsFunc(node.Properties().Computes, func(item plan.Item) bool {
			e := item.Expr.Uncast()
			return item.ID == column && (e.Op == plan.OpCount || e.Op == plan.OpCountRows || e.Op == plan.OpColumn && e.Column != column && isCount(node, e.Column))
		})
	})
}
