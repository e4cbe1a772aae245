package planner

// This file plans ASOF and POSITIONAL joins.

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// nearestJoin is an ASOF join. In each of its conditions the first argument reads the left side, and the second the right.
type nearestJoin struct {
	origin      plan.Origin
	kind        plan.JoinType
	left, right plan.Node
	keys        []*plan.Expr
	bound       *plan.Expr // the one inequality
}

var mirrored = map[plan.Op]plan.Op{
	plan.OpEq: plan.OpEq, plan.OpSame: plan.OpSame, plan.OpLt: plan.OpGt, plan.OpLe: plan.OpGe, plan.OpGt: plan.OpLt, plan.OpGe: plan.OpLe,
}

// byOrder joins the entry in hand with the table after ASOF JOIN or POSITIONAL JOIN.
func (f *from) byOrder(t *syntax.Table) error {
	right, err := f.table(t.Right)
	if err != nil {
		return err
	}
	if _, l, err := f.lateral(right, t.At); l != nil || err != nil {
		return cmp.Or(err, f.refuse(t.At, "a "+t.Form+" JOIN with a table that reads those before it", ""))
	}
	i, err := f.gather(idsOf(f.entry))
	if err != nil {
		return err
	}
	left := f.parts[i].node
	join := f.asOf
	if t.Form == "POSITIONAL" {
		join = f.positional
	}
	node, err := join(t, left, right)
	if err != nil {
		return syntax.At(f.token(t.At), err)
	}
	// The result has a column in the place of each of the left side's, and then those of the right.
	renewed := func(c plan.Column) plan.Column {
		if at := plan.Index(left.Columns(), c.ID); at >= 0 {
			return node.Columns()[at]
		}
		return c
	}
	f.parts[i].node, f.columns = node, lists.Map(f.columns, renewed)
	f.entry = append(lists.Map(f.entry, renewed), node.Columns()[len(left.Columns()):]...)
	return nil
}

func (f *from) asOf(t *syntax.Table, left, right plan.Node) (plan.Node, error) {
	j := nearestJoin{kind: joinTypes[t.Join], left: left, right: right}
	if j.kind == plan.Right || j.kind == plan.Full {
		return nil, f.refuse(t.At, "ASOF "+t.Join+" JOIN", "")
	}
	conditions, span, err := f.asOfConditions(t, right)
	if err != nil {
		return nil, err
	}
	j.origin = f.origin("AsOfJoin", "", span)
	own, other := plan.SetOf(left.Columns()...), plan.SetOf(right.Columns()...)
	for _, c := range conditions {
		if mirrored[c.Op] != "" && within(c.Args[0], other) {
			c = plan.Must(mirrored[c.Op], c.Args[1], c.Args[0]).At(c.Span)
		}
		switch {
		case mirrored[c.Op] == "" || !within(c.Args[0], own) || !within(c.Args[1], other):
			return nil, refuse(cmp.Or(c.Span, span), "in an ASOF JOIN, a condition that does not compare one side with the other", "move it to a WHERE")
		case mirrored[c.Op] == c.Op:
			j.keys = append(j.keys, c.Unplaced())
		case j.bound != nil:
			return nil, syntax.Errorf(span, "an ASOF JOIN takes only one inequality")
		default:
			j.bound = c.Unplaced()
		}
	}
	if j.bound == nil {
		return nil, syntax.Errorf(span, "an ASOF JOIN needs an inequality, such as a.time >= b.time")
	}
	return j.plan(t.Using)
}

// asOfConditions returns the conjuncts of ON, or those that USING stands for: equalities, and >= for its last name.
func (f *from) asOfConditions(t *syntax.Table, right plan.Node) (conditions []*plan.Expr, span plan.Span, err error) {
	if t.Condition != nil {
		condition, err := f.bind(t.Condition, right.Columns())
		if err != nil {
			return nil, span, err
		}
		return plan.Conjuncts(condition), t.Condition.Span, nil
	}
	open := f.using(t) + 1
	span = f.text.Between(open+1, f.text.Tokens[open].Pair-1)
	for i, name := range t.Using {
		pair, err := lists.TryMap([][]plan.Column{f.entry, right.Columns()}, func(columns []plan.Column) (*plan.Expr, error) {
			return (&bind.Scope{Columns: columns}).Path([]string{name})
		})
		op := plan.OpEq
		if i == len(t.Using)-1 {
			op = plan.OpGe
		}
		var condition *plan.Expr
		if err == nil {
			condition, err = plan.Call(op, pair...)
		}
		if err != nil {
			return nil, span, syntax.At(span, err)
		}
		conditions = append(conditions, condition)
	}
	return conditions, span, nil
}

// plan sorts the rows of both sides together, so that each left row comes after the right rows that it could match, and takes the
// last of those. Of right rows that are equally near, that is the least. The right side's shared columns are hidden.
func (j nearestJoin) plan(shared []string) (_ plan.Node, err error) {
	defer compose.Recover(&err)
	compared := append(slices.Clone(j.keys), j.bound)
	var sides [2][]*plan.Expr
	var matchable []*plan.Expr
	for _, c := range compared {
		sides[0], sides[1] = append(sides[0], c.Args[0].Uncast()), append(sides[1], c.Args[1].Uncast())
		if c.Op != plan.OpSame {
			matchable = append(matchable, plan.Must(plan.OpIsNotNull, c.Args[1]))
		}
	}
	packed := compose.Struct(plan.Refs(j.right.Columns())...)
	sides[0] = slices.Concat(sides[0], []*plan.Expr{plan.Bool(true), compose.Null(packed.Type)}, plan.Refs(j.left.Columns()))
	sides[1] = append(sides[1], plan.Bool(false), packed)
	for _, c := range j.left.Columns() {
		sides[1] = append(sides[1], compose.Null(c.Type))
	}
	both := compose.Must(plan.NewUnion(j.origin, compose.Select(j.left, sides[0]...), compose.Select(compose.Filter(j.right, matchable...), sides[1]...)))
	refs := plan.Refs(both.Columns())
	keys, moment, isLeft, row, passed := refs[:len(j.keys)], refs[len(j.keys)], refs[len(compared)], refs[len(compared)+1], refs[len(compared)+2:]
	op := j.bound.Op
	match := plan.Compute("match", plan.Must("last_value", row))
	window := compose.Must(plan.Window{
		Input: both, Partition: keys, Calls: []plan.Item{match}, IgnoreNulls: true, Frame: plan.Frame{End: plan.Bound{Side: plan.Current}},
		Order: []plan.SortKey{
			{Expr: moment, Descending: op == plan.OpLt || op == plan.OpLe, NullsFirst: true},
			{Expr: isLeft, Descending: op == plan.OpLt || op == plan.OpGt},
			{Expr: row, Descending: true},
		},
	}.Complete(j.origin))
	kept := []*plan.Expr{isLeft}
	if j.kind == plan.Anti {
		kept = append(kept, plan.Must(plan.OpIsNull, match.Ref()))
	} else if j.kind != plan.Left {
		kept = append(kept, plan.Must(plan.OpIsNotNull, match.Ref()))
	}
	var items []plan.Item
	add := func(model plan.Column, value *plan.Expr, hidden bool) {
		item := plan.Compute(model.Name, value)
		item.Table, item.Hidden = model.Table, model.Hidden || hidden
		items = append(items, item)
	}
	for i, c := range j.left.Columns() {
		add(c, passed[i], false)
	}
	for i, c := range j.right.Columns() {
		if !j.kind.Filters() {
			add(c, plan.Part(match.Ref(), i), slices.ContainsFunc(shared, func(name string) bool { return strings.EqualFold(name, c.Name) }))
		}
	}
	return plan.NewProject(j.origin, compose.Must(plan.NewFilter(j.origin, window, plan.And(kept...))), items)
}

// positional pairs the rows of two sides by their places, and fills the shorter side with NULL.
func (f *from) positional(t *syntax.Table, left, right plan.Node) (_ plan.Node, err error) {
	defer compose.Recover(&err)
	sides, places := []plan.Node{left, right}, make([]*plan.Expr, 2)
	for i, side := range sides {
		if !plan.InSourceOrder(side) && !plan.Sorted(side) {
			return nil, errors.New("a POSITIONAL JOIN of rows that have no order is not supported; give each side an ORDER BY")
		}
		sides[i], places[i] = withPlaces(plan.Origin{}, side)
	}
	origin := f.origin("PositionalJoin", "", f.token(t.At))
	origin.Text = ""
	join := compose.Must(plan.NewJoin(origin, plan.Join{Type: plan.Full, Left: sides[0], Right: sides[1], Conditions: []*plan.Expr{plan.Must(plan.OpEq, places...)}}))
	sorted := compose.Must(plan.NewSort(origin, join, compose.Ascending(plan.Must(plan.OpCoalesce, places...))))
	return plan.NewProject(origin, sorted, plan.Keep(slices.Concat(left.Columns(), right.Columns())...))
}
