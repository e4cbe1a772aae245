package planner

// This file joins the tables that have commas between them, on conditions from WHERE.

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// link is a conjunct of WHERE that could be a join's condition.
type link struct {
	condition *plan.Expr
	span      plan.Span
	// implied marks an equality that every branch of an OR states. The OR stays a Where, and a repair edits only that.
	implied bool
}

// connect joins the parts, and returns the conjuncts that did not become conditions of those joins. It takes the parts
// in the order written, except that one which an equality ties to those before it goes ahead of one which none does.
func (f *from) connect(conjuncts []*plan.Expr) (plan.Node, []*plan.Expr, error) {
	var links []link
	for _, c := range conjuncts {
		links = append(links, link{condition: c, span: c.Span})
		for _, equal := range implied(c) {
			links = append(links, link{condition: equal.Unplaced(), span: equal.Span, implied: true})
		}
	}
	node, rest := f.parts[0].node, slices.Clone(f.parts[1:])
	for len(rest) > 0 {
		next, chosen := choose(node, rest, links)
		var err error
		if node, err = f.comma(node, rest[next], chosen); err != nil {
			return nil, nil, err
		}
		rest = slices.Delete(rest, next, next+1)
		conjuncts = slices.DeleteFunc(slices.Clone(conjuncts), func(c *plan.Expr) bool {
			return slices.ContainsFunc(chosen, func(l link) bool { return l.condition == c })
		})
	}
	return node, conjuncts, nil
}

// choose picks the part to join next, and the join's conditions: the equalities, or failing those any that tie the two.
func choose(node plan.Node, rest []part, links []link) (int, []link) {
	left := plan.SetOf(node.Columns()...)
	for _, ties := range []func(link, plan.Set, plan.Set) bool{link.equates, link.spans} {
		for i, candidate := range rest {
			right := plan.SetOf(candidate.node.Columns()...)
			if chosen := slices.DeleteFunc(slices.Clone(links), func(l link) bool { return !ties(l, left, right) }); len(chosen) > 0 {
				return i, chosen
			}
		}
	}
	return 0, nil
}

func (l link) equates(left, right plan.Set) bool {
	e := l.condition
	return (e.Op == plan.OpEq || e.Op == plan.OpSame) &&
		(within(e.Args[0], left) && within(e.Args[1], right) || within(e.Args[0], right) && within(e.Args[1], left))
}

func (l link) spans(left, right plan.Set) bool {
	other := func(id plan.ID) bool { return !left[id] && !right[id] }
	return !l.implied && left.Feeds(l.condition) && right.Feeds(l.condition) && !slices.ContainsFunc(l.condition.Reads(), other)
}

// within reports whether the expression reads some of the columns, and no other column or parameter.
func within(e *plan.Expr, columns plan.Set) bool {
	return columns.Feeds(e) && columns.Covers(e) && !e.Has(plan.IsParameter)
}

// implied returns the equalities that are conjuncts of every branch of an OR, and so are true wherever it is.
func implied(e *plan.Expr) []*plan.Expr {
	if e.Op != plan.OpOr {
		return nil
	}
	key := func(equal *plan.Expr) [2]string {
		a, b := equal.Args[0].Key(), equal.Args[1].Key()
		return [2]string{min(a, b), max(a, b)}
	}
	shared := slices.DeleteFunc(plan.Conjuncts(e.Args[0]), func(c *plan.Expr) bool { return c.Op != plan.OpEq })
	for _, branch := range e.Args[1:] {
		stated := map[[2]string]bool{}
		for _, c := range plan.Conjuncts(branch) {
			if c.Op == plan.OpEq {
				stated[key(c)] = true
			}
		}
		shared = slices.DeleteFunc(shared, func(c *plan.Expr) bool { return !stated[key(c)] })
	}
	return shared
}

// comma makes the inner join that a comma or CROSS JOIN stands for.
func (f *from) comma(left plan.Node, right part, links []link) (plan.Node, error) {
	join := plan.Join{Type: plan.Inner, Left: left, Right: right.node}
	origin := f.origin("Join", "CrossJoin", f.token(right.at))
	texts := make([]string, len(links))
	for i, l := range links {
		join.Conditions, texts[i] = append(join.Conditions, l.condition), f.text.Of(l.span)
		origin = origin.At(links[0].span)
		origin.Label = ""
	}
	origin.Text = strings.Join(texts, " AND ")
	return plan.NewJoin(origin, join)
}
