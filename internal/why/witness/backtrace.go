package witness

// This file works out, from the result down to the inputs, what a row must be like to be part of the missing answer.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
)

// need is what a node's row must be like to be compatible.
type need struct {
	tests []test
	// values are the parts of the row that decide whether it gives the answer.
	values []*plan.Expr
}

// test is conditions on a row. With a partner, they must hold for some row of that.
type test struct {
	conditions []*plan.Expr
	partner    plan.Node
}

// with adds conditions on the row alone.
func (n need) with(conditions ...*plan.Expr) need {
	n.tests = slices.Clip(n.tests)
	for _, condition := range plan.Conjuncts(plan.And(conditions...)) {
		n.tests = append(n.tests, test{conditions: []*plan.Expr{condition}})
	}
	return n.reading(conditions...)
}

// reading adds the attributes that some expressions read.
func (n need) reading(exprs ...*plan.Expr) need {
	for _, e := range exprs {
		if _, _, isPath := e.Path(); !isPath {
			n = n.reading(e.Args...)
		} else if !slices.ContainsFunc(n.values, func(v *plan.Expr) bool { return v.Key() == e.Key() }) {
			n.values = append(slices.Clip(n.values), e)
		}
	}
	return n
}

// meeting adds the need that a row has a partner in another plan. The partner's columns get new IDs, since its plan may
// contain the row's own node.
func (n need) meeting(partner plan.Node, conditions func(rename func(*plan.Expr) *plan.Expr) []*plan.Expr) need {
	copied := compose.Select(partner, plan.Refs(partner.Columns())...)
	renamed := byPosition(partner.Columns(), copied.Columns())
	t := test{partner: copied, conditions: conditions(func(e *plan.Expr) *plan.Expr { return compose.Substitute(e, renamed) })}
	n.tests = append(slices.Clip(n.tests), t)
	return n
}

// narrow keeps a node's compatible rows.
func (n need) narrow(node plan.Node) plan.Node {
	for _, t := range n.tests {
		if t.partner == nil {
			node = compose.Filter(node, t.conditions...)
		}
	}
	for _, t := range n.tests {
		if t.partner != nil {
			node = compose.Join(plan.Semi, node, t.partner, t.conditions...)
		}
	}
	return node
}

// restate rewrites a need for the rows of another node, given the expressions for some columns. It leaves out the conditions
// that read columns which that node lacks, and reports whether it left none out.
func (n need) restate(defined map[plan.ID]*plan.Expr, to plan.Node) (restated need, whole bool) {
	whole = true
	for _, t := range n.tests {
		kept := test{partner: t.partner}
		for _, condition := range t.conditions {
			if e := rewrite(condition, defined); e != nil && holds(to, e, t.partner) {
				kept.conditions = append(kept.conditions, e)
			}
		}
		whole = whole && len(kept.conditions) == len(t.conditions)
		if len(kept.conditions) > 0 && (t.partner == nil || keyed(kept.conditions, to, t.partner)) {
			restated.tests = append(restated.tests, kept)
		}
	}
	for _, v := range n.values {
		if e := rewrite(v, defined); e != nil {
			restated = restated.reading(e)
		}
	}
	restated.values = slices.DeleteFunc(restated.values, func(v *plan.Expr) bool { return !holds(to, v) })
	return restated, whole
}

// mostParts bounds a restated condition, which can double at each step.
const mostParts = 2000

// rewrite replaces columns. It gives nil if the result is ill typed or too long.
func rewrite(e *plan.Expr, defined map[plan.ID]*plan.Expr) *plan.Expr {
	e, err := e.Substitute(defined)
	if err != nil || compose.Longer(e, mostParts) {
		return nil
	}
	return e
}

// holds reports whether an expression reads only the columns of a node, and of others that may be nil.
func holds(n plan.Node, e *plan.Expr, others ...plan.Node) bool {
	columns := plan.SetOf(n.Columns()...)
	for _, other := range others {
		if other != nil {
			columns.Add(other.Columns()...)
		}
	}
	return columns.Covers(e)
}

// keyed reports whether conditions equate a value of each side, without which a join would be a cross product.
func keyed(conditions []*plan.Expr, a, b plan.Node) bool {
	return slices.ContainsFunc(conditions, func(e *plan.Expr) bool {
		return (e.Op == plan.OpEq || e.Op == plan.OpSame) && len(e.Args[0].Reads()) > 0 && len(e.Args[1].Reads()) > 0 &&
			(holds(a, e.Args[0]) && holds(b, e.Args[1]) || holds(b, e.Args[0]) && holds(a, e.Args[1]))
	})
}

func byPosition(from, to []plan.Column) map[plan.ID]*plan.Expr {
	return plan.Bind(from, plan.Refs(to))
}

func definitions(items []plan.Item) map[plan.ID]*plan.Expr {
	defined := map[plan.ID]*plan.Expr{}
	for _, item := range items {
		defined[item.ID] = item.Expr
	}
	return defined
}

// deciding lists the attributes by which a node keeps or drops a row.
func deciding(n plan.Node) []*plan.Expr {
	if plan.Is[*plan.Filter](n) || plan.Is[*plan.Join](n) || plan.Is[*plan.Sort](n) {
		return need{}.reading(n.Exprs()...).values
	}
	return nil
}

// backtrace visits each node with what is needed of its rows.
func backtrace(node plan.Node, wanted need, visit func(plan.Node, need)) {
	visit(node, wanted)
	for i, input := range node.Inputs() {
		backtrace(input, wanted.below(node, i), visit)
	}
}

// below gives the need on a node's i-th input.
func (n need) below(node plan.Node, i int) need {
	input := node.Inputs()[i]
	defined := definitions(node.Properties().Computes)
	switch node := node.(type) {
	case *plan.Filter:
		n = n.with(node.Condition)
	case *plan.Union:
		defined = byPosition(node.Columns(), plan.Visible(input.Columns()))
	case *plan.Explode:
		return n.belowExplode(node)
	case *plan.Aggregate:
		return n.belowAggregate(node)
	case *plan.Join:
		return n.belowJoin(node, i)
	case *plan.Scan, *plan.Project, *plan.Flatten, *plan.Sort, *plan.Distinct, *plan.Limit:
	case *plan.Window:
		return n.belowWindow(node)
	case *plan.Recursion, *plan.LastRound:
		return need{}
	default: // any row below may matter
		return need{}
	}
	below, _ := n.reading(deciding(node)...).restate(defined, input)
	return below
}

// belowExplode asks for a list in which one member passes all the tests.
func (n need) belowExplode(node *plan.Explode) need {
	below, _ := n.restate(nil, node.Input)
	var conditions, all []*plan.Expr
	partnered := false // some member needs a partner, which no test of a list can say
	for _, t := range n.tests {
		if all = append(all, t.conditions...); holds(node.Input, plan.And(t.conditions...), t.partner) {
			continue
		}
		if partnered = partnered || t.partner != nil; t.partner == nil {
			conditions = append(conditions, t.conditions[0])
		}
	}
	keys := slices.DeleteFunc(need{}.reading(append(all, node.List)...).values, func(e *plan.Expr) bool { return !holds(node.Input, e) })
	if partnered && len(keys) > 0 {
		below = below.meeting(n.narrow(node), func(rename func(*plan.Expr) *plan.Expr) []*plan.Expr {
			return compose.Same(keys, lists.Map(keys, rename))
		})
	}
	passes := plan.And(conditions...)
	some := plan.Must(plan.OpGe, plan.CountMembers(node.List, node.Member, passes), plan.Int(1))
	if node.Outer {
		length := plan.Must(plan.OpCoalesce, plan.Must("length", node.List), plan.Int(0))
		padded := compose.Substitute(passes, map[plan.ID]*plan.Expr{node.Member.ID: compose.Null(node.Member.Type)})
		some = plan.Or(some, plan.And(plan.Must(plan.OpEq, length, plan.Int(0)), padded))
	}
	return below.with(some)
}

// belowAggregate asks for the rows of the compatible groups.
func (n need) belowAggregate(node *plan.Aggregate) need {
	below, whole := n.restate(definitions(node.Keys), node.Input)
	for _, item := range slices.Concat(node.Keys, node.Calls) {
		if slices.ContainsFunc(n.values, func(v *plan.Expr) bool { return slices.Contains(v.Reads(), item.ID) }) || !plan.IsAggregate(item.Expr) {
			below = below.reading(item.Expr)
		}
	}
	if whole || len(node.Keys) == 0 {
		return below
	}
	return below.meeting(n.narrow(node), func(rename func(*plan.Expr) *plan.Expr) []*plan.Expr {
		return compose.Same(plan.Exprs(node.Keys), lists.Map(plan.Refs(node.Columns()[:len(node.Keys)]), rename))
	})
}

// belowJoin asks for a compatible partner, unless the join can give the row without one.
func (n need) belowJoin(node *plan.Join, i int) need {
	side, opposite := node.Inputs()[i], node.Inputs()[1-i]
	below, _ := n.reading(node.Conditions...).restate(nil, side)
	padded := node.Type == plan.Full || i == 0 && node.Type == plan.Right || i == 1 && node.Type == plan.Left
	if padded && !slices.ContainsFunc(below.tests, func(t test) bool { return t.partner != nil || t.conditions[0].Op != plan.OpIsNull }) {
		below.tests = nil // the answer may be a row without partners, which any partner spoils
	}
	alone := node.Type == plan.Full || i == 1 && node.Type == plan.Right ||
		i == 0 && node.Type != plan.Inner && node.Type != plan.Right && node.Type != plan.Semi
	if alone || !keyed(node.Conditions, side, opposite) {
		return below
	}
	others, _ := n.restate(nil, opposite)
	return below.meeting(others.narrow(opposite), func(rename func(*plan.Expr) *plan.Expr) []*plan.Expr {
		return lists.Map(node.Conditions, rename)
	})
}
