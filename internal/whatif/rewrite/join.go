package rewrite

import (
	"maps"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

const otherInputIsLate = "its other input is known only after evaluation"

// join rewrites a join. A pair is present when both of its rows are. An outer or an anti join also depends on there being no
// match, and stays below the cut only if it is known which rows could match. Otherwise both inputs are cut, and the join
// goes to the finish.
func (w *rewriter) join(n *plan.Join, left, right relation, need plan.Set) (relation, error) {
	r, err := w.joinOrCut(n, left, right, need)
	if join, ok := r.node.(*plan.Join); ok {
		join.Domain = n.Domain // so that the finish, too, computes the outer rows' sums once
	}
	return r, err
}

func (w *rewriter) joinOrCut(n *plan.Join, left, right relation, need plan.Set) (relation, error) {
	left.order, right.order = nil, nil
	why := otherInputIsLate
	if left.late() == right.late() {
		why = "which rows have a match varies"
		if r, ok, err := w.tryJoin(n, left, right); ok || err != nil {
			return r, err
		}
	}
	rest := *n
	if n.Type == plan.Left || n.Type == plan.Semi || n.Type == plan.Anti {
		right, rest.Conditions = screened(right, n.Conditions, need)
	}
	left, err := w.cutRows(n.Origin(), left, why)
	if err != nil {
		return left, err
	}
	if right, err = w.cutAs(n.Origin(), right, map[bool]keeping{true: distinctRows}[n.Type.Filters()], why); err != nil {
		return right, err
	}
	r, _, err := w.tryJoin(&rest, left, right)
	return r, err
}

// screened applies to the right input the conditions that read nothing else, and returns the others. Then neither the rows that
// fail them are kept, nor the columns that only they read.
func screened(right relation, conditions []*plan.Expr, need plan.Set) (_ relation, rest []*plan.Expr) {
	for _, c := range conditions {
		reads := c.Reads()
		own := len(reads) > 0 && !slices.ContainsFunc(reads, func(id plan.ID) bool { return right.columns[id] == nil })
		if own && !right.late() && !compose.Varies(right.bind(c)) && !fallible(c) {
			right = right.where(right.bind(c))
		} else {
			rest = append(rest, c)
		}
	}
	return right.only(maps.Clone(need).AddReads(rest...)), rest
}

func (w *rewriter) tryJoin(n *plan.Join, left, right relation) (r relation, ok bool, err error) {
	kind := n.Type
	if kind == plan.Right {
		kind, left, right = plan.Left, right, left
	}
	r = relation{columns: maps.Clone(left.columns), present: left.present, finishing: left.finishing}
	maps.Copy(r.columns, right.columns)
	fixed, varying := partition(lists.Map(n.Conditions, r.bind))
	// A pair that meets the fixed conditions matches in the scenarios that meet these.
	matches := slices.Concat(right.present, varying)
	switch {
	case !guardable(plan.And(varying...)), len(left.present)+len(right.present) > 0 && partial(plan.And(varying...)):
		return r, false, nil
	case kind == plan.Inner:
		r.node = compose.Join(kind, left.node, right.node, fixed...)
		return r.where(slices.Concat(matches, agreements(left.present, right.present))...), true, nil
	case kind == plan.Scalar:
		id := n.Right.Columns()[0].ID
		if ok = right.fixed(); ok {
			only := compose.Select(right.node, right.columns[id])
			r.node, r.columns[id] = compose.Join(kind, left.node, only), only.Columns()[0].Ref()
		}
		return r, ok, nil
	case len(matches) == 0 && kind.Filters():
		r.node, r.columns = compose.Join(kind, left.node, right.node, fixed...), left.columns
		return r, true, nil
	case kind == plan.NotIn || kind == plan.Full && len(matches)+len(left.present) > 0:
		return r, false, nil
	}
	if len(matches) > 0 && n != w.padded {
		if ok, err = w.Unique(right.node, equated(fixed, right.node)); !ok || err != nil {
			return r, false, err
		}
	}
	leftNode, hasLeft := marked(left.node)
	rightNode, hasRight := marked(right.node)
	r.node = compose.Join(plan.Left, leftNode, rightNode, fixed...)
	if kind == plan.Full {
		r.node = compose.Join(kind, leftNode, rightNode, fixed...)
		r.pad(left, hasLeft, false)
	}
	match := plan.And(append([]*plan.Expr{hasRight}, matches...)...)
	switch {
	case kind == plan.Semi:
		r = r.where(match)
	case kind == plan.Anti:
		r = r.where(negate(match))
	case len(matches) == 0:
		r.pad(right, hasRight, false)
	case n == w.padded:
		r.pad(right, match, true)
	default:
		// With one possible match at most, a row comes out either with that match or with NULLs.
		var paired *plan.Expr
		r.node, paired = compose.Explode(r.node, plan.Must("list_value", plan.Bool(true), plan.Bool(false)), false)
		r = r.where(plan.Or(hasRight, negate(paired)), compose.If(paired, plan.And(matches...), negate(match)))
		r.pad(right, paired, true)
	}
	return r, true, nil
}

// notePadding finds the outer join, if there is one, of which an aggregation only counts and sums the matches. A match that is
// absent may then stand as a row of NULLs, however many others there are. The result undoes the note.
//
// It is sound if the keys read only the other side, and each call passes over such a row. count(*) would count it.
func (w *rewriter) notePadding(n *plan.Aggregate, need plan.Set) (undo func()) {
	before, node := w.padded, n.Input
	keys, calls := plan.Exprs(n.Keys), plan.Exprs(need.Items(n.Calls))
	for plan.Is[*plan.Project](node) && !slices.ContainsFunc(node.Exprs(), func(e *plan.Expr) bool { return compose.Varies(e) || fallible(e) }) &&
		!slices.ContainsFunc(slices.Concat(keys, calls), func(e *plan.Expr) bool { return compose.Longer(e, mostParts) }) {
		keys, calls = provenance.Substituted(keys, node.Columns(), node.Exprs()), provenance.Substituted(calls, node.Columns(), node.Exprs())
		node = node.Inputs()[0]
	}
	w.padded = nil
	if join, ok := node.(*plan.Join); ok && (join.Type == plan.Left || join.Type == plan.Right) {
		side := plan.SetOf(map[plan.JoinType]plan.Node{plan.Left: join.Right, plan.Right: join.Left}[join.Type].Columns()...)
		notices := func(call *plan.Expr) bool {
			return !slices.Contains([]plan.Op{plan.OpCount, plan.OpSum, plan.OpAvg}, call.Op) || call.Distinct || call.HasClauses() || !nullWith(call.Args[0], side)
		}
		if !slices.ContainsFunc(keys, side.Feeds) && !slices.ContainsFunc(calls, notices) {
			w.padded = join
		}
	}
	return func() { w.padded = before }
}

// nullWith reports whether an expression is NULL where some columns all are.
func nullWith(e *plan.Expr, columns plan.Set) bool {
	strict := e.Op == plan.OpCast || e.Op == plan.OpField || e.Function().Is.Any(plan.Strict)
	return e.Op == plan.OpColumn && columns[e.Column] || strict && slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return nullWith(arg, columns) })
}

// marked adds a column that tells a row from the NULLs of an outer join, and returns the condition that does so.
func marked(n plan.Node) (plan.Node, *plan.Expr) {
	mark := plan.Compute("matched", plan.Bool(true))
	return compose.Extend(n, mark), plan.Must(plan.OpIsNotNull, mark.Ref())
}

// pad makes the columns of one side NULL where a row has no such side. The join has done that for plain columns, unless
// all is set.
func (r relation) pad(side relation, there *plan.Expr, all bool) {
	for id, e := range side.columns {
		if all || e.Op != plan.OpColumn {
			r.columns[id] = compose.When(there, e)
		}
	}
}

// equated lists the expressions of one side that conditions set equal to something of the other.
func equated(conditions []*plan.Expr, side plan.Node) []*plan.Expr {
	own := plan.SetOf(side.Columns()...)
	var key []*plan.Expr
	for _, c := range conditions {
		for i := 0; c.Op == plan.OpEq && i < 2; i++ {
			if own.Covers(c.Args[i]) && !own.Feeds(c.Args[1-i]) {
				key = append(key, compose.Cast(c.Args[i], c.Args[i].Type))
			}
		}
	}
	return key
}

// agreements gives conditions that drop the pairs in which one variable would need two values at once, as a choice
// does when its frame is joined to itself.
func agreements(left, right []*plan.Expr) []*plan.Expr {
	tests := func(c *plan.Expr) bool {
		return c.Op == plan.OpEq && c.Args[0].Op == plan.OpVariable && c.Args[1].Op == plan.OpColumn
	}
	var conditions []*plan.Expr
	for _, a := range left {
		for _, b := range right {
			if tests(a) && tests(b) && a.Args[0].Name == b.Args[0].Name {
				same := plan.And(compose.Same(a.Args[0].Args, b.Args[0].Args)...)
				conditions = append(conditions, plan.Or(negate(same), plan.Must(plan.OpEq, a.Args[1], b.Args[1])))
			}
		}
	}
	return conditions
}
