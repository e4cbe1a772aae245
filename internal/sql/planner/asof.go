package planner

// This file plans ASOF and POSITIONAL joins.

import (
	"cmp"
	"errors"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// nearestJoin is an ASOF join. In each of its keys and in its bound the first argument reads the left side, and the second the right.
type nearestJoin struct {
	origin      plan.Origin
	kind        plan.JoinType
	left, right plan.Node
	keys        []*plan.Expr
	bound       *plan.Expr // the one inequality
	// The other conditions pick the rows of one side that can match.
	ofLeft, ofRight []*plan.Expr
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
	f.columns = lists.Map(f.columns, renewed)
	f.parts[i].node, err = f.merge(t, node, lists.Map(f.entry, renewed), node.Columns()[len(left.Columns()):])
	return syntax.At(f.token(t.At), err)
}

func (f *from) asOf(t *syntax.Table, left, right plan.Node) (plan.Node, error) {
	j := nearestJoin{kind: joinTypes[t.Join], left: left, right: right}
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
		switch compares := mirrored[c.Op] != "" && within(c.Args[0], own) && within(c.Args[1], other); {
		case !compares && own.Feeds(c) && other.Feeds(c): // DuckDB tests it before or after it picks the match, by the tables' sizes
			return nil, refuse(cmp.Or(c.Span, span), "in an ASOF JOIN, a condition on both sides that is no comparison of them", "move it to a WHERE")
		case !compares && (j.kind == plan.Right || j.kind == plan.Full):
			return nil, refuse(cmp.Or(c.Span, span), "in an ASOF "+t.Join+" JOIN, a condition on one side", "")
		case !compares && within(c, other):
			j.ofRight = append(j.ofRight, c.Unplaced())
		case !compares:
			j.ofLeft = append(j.ofLeft, c.Unplaced())
		case mirrored[c.Op] == c.Op:
			j.keys = append(j.keys, c.Unplaced())
		case j.bound != nil:
			return nil, syntax.Errorf(span, "an ASOF JOIN takes only one inequality")
		default:
			j.bound = c.Unplaced()
		}
	}
	if len(j.ofLeft) > 0 && slices.ContainsFunc(j.keys, func(c *plan.Expr) bool { return c.Op == plan.OpSame }) { // DuckDB can ignore those then
		return nil, refuse(span, "in an ASOF JOIN, IS NOT DISTINCT FROM beside a condition on the left side", "use =")
	}
	if j.bound == nil {
		return nil, syntax.Errorf(span, "an ASOF JOIN needs an inequality, such as a.time >= b.time")
	}
	return j.plan()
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

// The first columns of the rows of both sides. Then come the keys, and the columns of the left side.
const (
	momentAt = iota // the side's value in the inequality
	isLeftAt
	rowAt       // a right row as a struct
	candidateAt // whether it can match
	keysAt
)

// both gives the rows of the two sides in one table.
func (j nearestJoin) both() plan.Node {
	candidate, row := slices.Clone(j.ofRight), compose.Struct(plan.Refs(j.right.Columns())...)
	for _, c := range append(slices.Clone(j.keys), j.bound) {
		if c.Op != plan.OpSame || !j.kind.Filters() { // DuckDB matches NULL keys only in semi and anti joins
			candidate = append(candidate, plan.Must(plan.OpIsNotNull, c.Args[1]))
		}
	}
	left := []*plan.Expr{j.bound.Args[0].Uncast(), plan.Bool(true), compose.Null(row.Type), plan.Bool(false)}
	right := []*plan.Expr{j.bound.Args[1].Uncast(), plan.Bool(false), row, plan.And(candidate...)}
	for _, c := range j.keys {
		left, right = append(left, c.Args[0].Uncast()), append(right, c.Args[1].Uncast())
	}
	for _, c := range j.left.Columns() {
		left, right = append(left, c.Ref()), append(right, compose.Null(c.Type))
	}
	return compose.Must(plan.NewUnion(j.origin, compose.Select(j.left, left...), compose.Select(j.right, right...)))
}

// plan sorts the rows of both sides together, so that each left row comes after the right rows that it could match, and takes the
// last of those. Of right rows that are equally near, that is the least. A right row is some row's match if a left row follows it.
//
// Each candidate starts a stretch of the rows that it matches. Looking back for it from each row would cost the square of a stretch.
func (j nearestJoin) plan() (_ plan.Node, err error) {
	defer compose.Recover(&err)
	both, op := j.both(), j.bound.Op
	refs := plan.Refs(both.Columns())
	isLeft, row, passed := refs[isLeftAt], refs[rowAt], refs[keysAt+len(j.keys):]
	candidate := plan.If(refs[candidateAt], row)
	stretch := plan.Compute("stretch", plan.Must(plan.OpCount, plan.If(refs[candidateAt], plan.Int(1))))
	window := plan.Window{
		Input: both, Partition: refs[keysAt : keysAt+len(j.keys)], Calls: []plan.Item{stretch},
		Frame: plan.Frame{End: plan.Bound{Side: plan.Current}},
		Order: []plan.SortKey{
			{Expr: refs[momentAt], Descending: op == plan.OpLt || op == plan.OpLe, NullsFirst: true},
			{Expr: isLeft, Descending: op == plan.OpLt || op == plan.OpGt},
			{Expr: row, Descending: true},
		},
	}
	last := plan.Compute("match", plan.Must("first_value", candidate))
	node := compose.Must(plan.NewWindow(j.origin, compose.Must(window.Complete(j.origin)), append(slices.Clip(window.Partition), stretch.Ref()),
		[]plan.SortKey{{Expr: refs[candidateAt], Descending: true}}, last))
	match := last.Ref()
	parts := func(of *plan.Expr) (values []*plan.Expr) {
		for i := range j.right.Columns() {
			values = append(values, plan.Part(of, i))
		}
		return values
	}
	columns := slices.Concat(j.left.Columns(), j.right.Columns())
	if len(j.ofLeft) > 0 {
		match = plan.If(compose.Substitute(plan.And(j.ofLeft...), plan.Bind(j.left.Columns(), passed)), match)
	}
	kept := isLeft
	if j.kind == plan.Anti {
		kept = plan.And(isLeft, plan.Must(plan.OpIsNull, match))
	} else if j.kind != plan.Left && j.kind != plan.Full {
		kept = plan.And(isLeft, plan.Must(plan.OpIsNotNull, match))
	}
	if j.kind == plan.Right || j.kind == plan.Full {
		followed := plan.Compute("followed", plan.Must("lead", isLeft, plan.Int(1), plan.Bool(false)))
		window.Input, window.Calls = node, []plan.Item{followed}
		node = compose.Must(window.Complete(j.origin))
		lone := plan.Must(plan.OpNot, plan.Or(isLeft, plan.And(refs[candidateAt], followed.Ref())))
		kept, match = plan.Or(kept, lone), compose.If(isLeft, match, row)
	}
	if j.kind.Filters() {
		columns = j.left.Columns()
	}
	items := make([]plan.Item, len(columns))
	for i, value := range slices.Concat(passed, parts(match))[:len(columns)] {
		items[i] = plan.Compute(columns[i].Name, value)
		items[i].Table, items[i].Hidden = columns[i].Table, columns[i].Hidden
	}
	return plan.NewProject(j.origin, compose.Must(plan.NewFilter(j.origin, node, kept)), items)
}

// merge lets each name of USING stand for one column: the left side's, or where right rows are kept a new one in its place.
func (f *from) merge(t *syntax.Table, node plan.Node, left, right []plan.Column) (_ plan.Node, err error) {
	defer compose.Recover(&err)
	items := plan.Keep(node.Columns()...)
	f.entry = slices.Concat(left, right)
	if len(t.Using) == 0 || len(right) == 0 {
		return node, nil
	}
	hide := func(side []plan.Column, name string) *plan.Expr {
		column := compose.Must((&bind.Scope{Columns: side}).Path([]string{name}))
		items[plan.Index(node.Columns(), column.Column)].Hidden, f.entry[plan.Index(f.entry, column.Column)].Hidden = true, true
		return column
	}
	for _, name := range t.Using {
		value := hide(right, name)
		if t.Join != "RIGHT" && t.Join != "FULL" {
			continue
		}
		own := hide(left, name)
		if t.Join == "FULL" {
			value = plan.Must(plan.OpCoalesce, own, value)
		}
		merged := plan.Compute(own.Name, value)
		items, f.entry = append(items, merged), slices.Insert(f.entry, plan.Index(f.entry, own.Column), merged.Column)
	}
	return plan.NewProject(plan.Origin{}, node, items)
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
