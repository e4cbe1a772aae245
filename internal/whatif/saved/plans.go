package saved

// This file stores expressions and operators. A function is stored by its name in package plan, which must therefore last.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/sql/builtin"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// expr is an expression. A column is known by its position among those of the node's inputs, after which come the
// parameters of the functions around it.
type expr struct {
	Op       string    `json:"op"`
	Args     []expr    `json:"args,omitempty"`
	Column   int       `json:"column,omitempty"`
	Name     string    `json:"name,omitempty"`  // of a field, a parameter, a built-in call, or the type that a cast goes through
	Type     *dataType `json:"type,omitempty"`  // of a literal, a cast, a struct, or a function's parameter
	Value    any       `json:"value,omitempty"` // of a literal
	Distinct bool      `json:"distinct,omitempty"`
	Implicit bool      `json:"implicit,omitempty"`
}

type item struct {
	Name string `json:"name"`
	Expr expr   `json:"expr"`
}

type sortKey struct {
	Expr       expr `json:"expr"`
	Descending bool `json:"descending,omitempty"`
	NullsFirst bool `json:"nulls_first,omitempty"`
}

// node is an operator.
type node struct {
	Op     string    `json:"op"`
	Inputs []node    `json:"inputs,omitempty"`
	Part   int       `json:"part,omitempty"`  // of a scan
	Items  []item    `json:"items,omitempty"` // of a projection or a window; of an aggregation, its keys and then its calls
	Keys   int       `json:"keys,omitempty"`  // of an aggregation
	Exprs  []expr    `json:"exprs,omitempty"` // the conditions of a filter or a join, or the list of an explode
	Order  []sortKey `json:"order,omitempty"`
	Join   string    `json:"join,omitempty"`
	Outer  bool      `json:"outer,omitempty"`
	Count  int64     `json:"count,omitempty"`
	Offset int64     `json:"offset,omitempty"`
	Window *window   `json:"window,omitempty"`
	Domain bool      `json:"domain,omitempty"` // of a join
	Number int       `json:"number,omitempty"` // of the operator that is read again
}

var joins = map[plan.JoinType]string{
	plan.Inner: "inner", plan.Left: "left", plan.Right: "right", plan.Full: "full", plan.Semi: "semi", plan.Anti: "anti",
	plan.NotIn: "not in", plan.Scalar: "scalar",
}

func encodeExpr(e *plan.Expr, scope []plan.Column) expr {
	saved := expr{Op: string(e.Op), Distinct: e.Distinct, Implicit: e.Implicit}
	switch e.Op {
	case plan.OpColumn:
		saved.Column = -1
		for i, c := range scope { // the last, which is the innermost
			if c.ID == e.Column {
				saved.Column = i
			}
		}
	case plan.OpLiteral:
		saved.Type, saved.Value = encodeType(e.Type), encodeValue(e.Value, e.Type)
	case plan.OpCast, plan.OpTryCast, plan.OpStruct:
		saved.Type, saved.Name = encodeType(e.Type), e.Name
	case plan.OpField, plan.OpNamed, plan.OpBuiltin, plan.OpBuiltinAggregate:
		saved.Name = e.Name
	case plan.OpLambda:
		saved.Type, saved.Name = encodeType(e.Parameter()), e.Name
		scope = append(slices.Clip(scope), plan.Column{ID: e.Column})
	}
	for _, arg := range e.Args {
		saved.Args = append(saved.Args, encodeExpr(arg, scope))
	}
	return saved
}

// expr goes through the constructors of package plan, so what it gives is well typed. After a fault it gives NULL.
func (d *decoder) expr(saved expr, scope []plan.Column) *plan.Expr {
	op := plan.Op(saved.Op)
	if op == plan.OpLambda {
		scope = append(slices.Clip(scope), plan.NewColumn(cmp.Or(saved.Name, "member"), d.dataType(saved.Type)))
	}
	args := d.exprs(saved.Args, scope)
	var e *plan.Expr
	var err error
	switch unary := len(args) == 1; {
	case d.err != nil:
	case op == plan.OpColumn && saved.Column >= 0 && saved.Column < len(scope):
		e = scope[saved.Column].Ref()
	case op == plan.OpLiteral:
		t := d.dataType(saved.Type)
		e = plan.Literal(d.value(saved.Value, t), t)
	case op == plan.OpLambda && unary:
		e = plan.Lambda(scope[len(scope)-1], args[0])
	case op == plan.OpNamed && unary:
		e = plan.Named(saved.Name, args[0])
	case op == plan.OpBuiltin || op == plan.OpBuiltinAggregate:
		if e, err = builtin.Call(saved.Name, args...); err == nil {
			e.Distinct = saved.Distinct
			d.check(e.Op == op, "expression")
		}
	case op == plan.OpField && unary:
		e, err = plan.Field(args[0], saved.Name)
	case (op == plan.OpCast || op == plan.OpTryCast) && unary && saved.Name != "":
		e, err = plan.WrittenCast(op, args[0], d.dataType(saved.Type))
	case op == plan.OpTryCast && unary:
		e, err = plan.TryCast(args[0], d.dataType(saved.Type))
	case op == plan.OpCast && unary:
		if e, err = plan.Cast(args[0], d.dataType(saved.Type)); err == nil && e != args[0] && e.Op == plan.OpCast {
			e.Implicit = saved.Implicit
		}
	case op == plan.OpStruct && d.dataType(saved.Type).Native == types.Unnamed:
		e, err = plan.Row(args...)
	case op == plan.OpStruct:
		names := lists.Map(d.dataType(saved.Type).Fields, func(f types.Field) string { return f.Name })
		if len(names) == len(args) {
			e, err = plan.Struct(names, args)
		}
	default:
		if e, err = plan.Call(op, args...); err == nil {
			e.Distinct = saved.Distinct
		}
	}
	if !d.check(e != nil && err == nil, "expression") {
		return compose.Null(types.Null)
	}
	return e
}

func (d *decoder) exprs(saved []expr, scope []plan.Column) []*plan.Expr {
	return lists.Map(saved, func(e expr) *plan.Expr { return d.expr(e, scope) })
}

func encodeOrder(keys []plan.SortKey, scope []plan.Column) []sortKey {
	return lists.Map(keys, func(key plan.SortKey) sortKey {
		return sortKey{encodeExpr(key.Expr, scope), key.Descending, key.NullsFirst}
	})
}

func (d *decoder) order(saved []sortKey, scope []plan.Column) []plan.SortKey {
	return lists.Map(saved, func(key sortKey) plan.SortKey {
		return plan.SortKey{Expr: d.expr(key.Expr, scope), Descending: key.Descending, NullsFirst: key.NullsFirst}
	})
}

func encodeFinish(m *provenance.Model) node {
	return (&encoder{parts: m.Parts, numbers: map[plan.Node]int{}}).node(m.Finish)
}

// encoder numbers the operators from 1, each after its inputs. One that is read again is stored as its number.
type encoder struct {
	parts   []*provenance.Part
	numbers map[plan.Node]int
}

func (c *encoder) node(n plan.Node) node {
	if number := c.numbers[n]; number > 0 {
		return node{Op: "again", Number: number}
	}
	var saved node
	var scope []plan.Column
	for _, input := range n.Inputs() {
		saved.Inputs, scope = append(saved.Inputs, c.node(input)), append(scope, input.Columns()...)
	}
	for _, it := range n.Properties().Computes {
		saved.Items = append(saved.Items, item{it.Name, encodeExpr(it.Expr, scope)})
	}
	if saved.Items == nil && !plan.Is[*plan.Sort](n) {
		saved.Exprs = lists.Map(n.Exprs(), func(e *plan.Expr) expr { return encodeExpr(e, scope) })
	}
	switch n := n.(type) {
	case *plan.Scan:
		saved.Op, saved.Part = "scan", slices.Index(c.parts, n.Source.(*provenance.Part))
	case *plan.Project:
		saved.Op = "project"
	case *plan.Filter:
		saved.Op = "filter"
	case *plan.Explode:
		saved.Op, saved.Outer = "explode", n.Outer
	case *plan.Aggregate:
		saved.Op, saved.Keys = "aggregate", len(n.Keys)
	case *plan.Join:
		saved.Op, saved.Join, saved.Domain = "join", joins[n.Type], n.Domain
	case *plan.Union:
		saved.Op = "union"
	case *plan.Sort:
		saved.Op, saved.Order = "sort", encodeOrder(n.Keys, scope)
	case *plan.Limit:
		saved.Op, saved.Count, saved.Offset = "limit", n.Count, n.Offset
	case *plan.Window:
		saved.Op, saved.Order, saved.Window = "window", encodeOrder(n.Order, scope), encodeWindow(n, scope)
	case *plan.Flatten, *plan.Distinct, *plan.Recursion, *plan.LastRound:
		panic(fmt.Sprintf("saved: a finish has no %T", n))
	}
	c.numbers[n] = len(c.numbers) + 1
	return saved
}

// Renewed returns a copy of a model's finish in which every column is new, as after a save and a load.
func Renewed(m *provenance.Model) (plan.Node, error) {
	d := &decoder{model: provenance.Model{Parts: m.Parts}}
	finish := d.node(encodeFinish(m))
	return finish, d.err
}

// node gives nil after a fault.
func (d *decoder) node(saved node) plan.Node {
	if saved.Op == "again" && saved.Number >= 1 && saved.Number <= len(d.nodes) {
		return d.nodes[saved.Number-1]
	}
	var inputs []plan.Node
	var scope []plan.Column
	for _, input := range saved.Inputs {
		n := d.node(input)
		if n == nil {
			return nil
		}
		inputs, scope = append(inputs, n), append(scope, n.Columns()...)
	}
	exprs := d.exprs(saved.Exprs, scope)
	items := lists.Map(saved.Items, func(it item) plan.Item { return plan.Compute(it.Name, d.expr(it.Expr, scope)) })
	order := d.order(saved.Order, scope)
	var n plan.Node
	var err error
	switch none, unary := (plan.Origin{}), len(inputs) == 1; {
	case d.err != nil:
	case saved.Op == "scan" && saved.Part >= 0 && saved.Part < len(d.model.Parts):
		n = plan.NewScan(none, d.model.Parts[saved.Part])
	case saved.Op == "project" && unary:
		n, err = plan.NewProject(none, inputs[0], items)
	case saved.Op == "filter" && unary && len(exprs) == 1:
		n, err = plan.NewFilter(none, inputs[0], exprs[0])
	case saved.Op == "explode" && unary && len(exprs) == 1:
		n, err = plan.NewExplode(none, inputs[0], exprs[0], "member", "member", saved.Outer)
	case saved.Op == "aggregate" && unary && saved.Keys >= 0 && saved.Keys <= len(items):
		n, err = plan.NewAggregate(none, inputs[0], items[:saved.Keys], items[saved.Keys:])
	case saved.Op == "union" && len(inputs) > 0:
		n, err = plan.NewUnion(none, inputs...)
	case saved.Op == "sort" && unary:
		n, err = plan.NewSort(none, inputs[0], order)
	case saved.Op == "window" && unary && saved.Window != nil && len(items) > 0:
		window := d.window(saved.Window, scope)
		window.Input, window.Order, window.Calls = inputs[0], order, items
		n, err = window.Complete(none)
	case saved.Op == "limit" && unary:
		n, err = plan.NewLimit(none, inputs[0], saved.Count, saved.Offset)
	case saved.Op == "join" && len(inputs) == 2:
		for t, name := range joins {
			if name == saved.Join {
				n, err = plan.NewJoin(none, plan.Join{Type: t, Left: inputs[0], Right: inputs[1], Conditions: exprs, Domain: saved.Domain})
			}
		}
	}
	if !d.check(n != nil && err == nil && d.err == nil, "operator") {
		return nil
	}
	d.nodes = append(d.nodes, n)
	return n
}
