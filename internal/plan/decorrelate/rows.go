package decorrelate

// This file has the rows of a subquery for all values of its parameters at once.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// rows stands for an operator of a subquery. For given parameters, its rows are those of node that meet the conditions. The node
// itself reads no parameter.
type rows struct {
	node       plan.Node
	conditions []condition
	// values has those of the operator's columns that node lacks, as expressions over its columns and the parameters.
	values map[plan.ID]*plan.Expr
	// single is set if the operator always has one row. Where no row of node meets the conditions, that row is one of NULLs.
	single bool
	order  []plan.SortKey
}

// condition is a conjunct that reads a parameter.
type condition struct {
	*plan.Expr
	origin plan.Origin // of the operator that it has left
	binds  bool        // it says that a column is a parameter's value from the domain
}

// own returns which side of an equality reads only columns, if the other reads only parameters. It is -1 for any other condition.
func (c condition) own() int {
	if c.Op != plan.OpEq && c.Op != plan.OpSame {
		return -1
	}
	isColumn := func(id plan.ID) bool { return !id.IsParameter() }
	for i, arg := range c.Args {
		if len(arg.Reads()) > 0 && !dependent(arg) && !slices.ContainsFunc(c.Args[1-i].Reads(), isColumn) {
			return i
		}
	}
	return -1
}

func (c condition) isKey() bool { return c.own() >= 0 }

func (r rows) exprs() []*plan.Expr {
	return lists.Map(r.conditions, func(c condition) *plan.Expr { return c.Expr })
}

// read turns an expression over the operator's columns into one over the node's.
func (r rows) read(e *plan.Expr) *plan.Expr {
	bound := map[plan.ID]*plan.Expr{}
	for _, c := range r.conditions {
		if c.binds && !r.single {
			bound[c.Args[1].Column] = c.Args[0]
		}
	}
	return substitute(substitute(e, r.values), bound)
}

// dependsOn reports whether any of the expressions needs a parameter that the node has no column for.
func (r rows) dependsOn(exprs ...*plan.Expr) bool {
	return slices.ContainsFunc(exprs, func(e *plan.Expr) bool { return dependent(r.read(e)) })
}

// spare reports whether the node may have rows that no outer row asks for. Nothing that can fail should be computed for those.
func (r rows) spare() bool { return len(r.conditions) > 0 && !r.grounded() }

// grounded reports whether the node has been joined with the domain.
func (r rows) grounded() bool {
	return slices.ContainsFunc(r.conditions, func(c condition) bool { return c.binds })
}

// keys returns the columns' side of each condition, and the conditions over those keys. All must be equalities.
func (r rows) keys() (keys []plan.Item, conditions []condition) {
	for _, c := range r.conditions {
		args, i := slices.Clone(c.Args), c.own()
		key := hidden("key", args[i].At(args[i].Span))
		key.Expr.Implicit = false // the key is grouped as it is compared, since a cast can make two values one
		args[i] = standIn(key.Column)
		c.Expr = call(c.Op, args...).Unplaced()
		keys, conditions = append(keys, key), append(conditions, c)
	}
	return keys, conditions
}

// lifter rewrites one subquery.
type lifter struct {
	outer      plan.Node
	parameters []plan.Column
	arguments  []*plan.Expr // over outer
	// rounds has, for each recursion around the operator in hand, the rounds that take the place of its own.
	rounds map[plan.ID]plan.Rounds
}

// outside turns an expression over the parameters into one over the outer rows.
func (l lifter) outside(e *plan.Expr) *plan.Expr {
	return substitute(e, plan.Bind(l.parameters, l.arguments))
}

// with adds a parameter.
func (l lifter) with(argument *plan.Expr) (lifter, *plan.Expr) {
	parameter := plan.NewParameter("sought", argument.Type)
	l.parameters, l.arguments = append(slices.Clip(l.parameters), parameter), append(slices.Clip(l.arguments), argument)
	return l, parameter.Ref()
}

// ground joins the rows with the domain. After that each parameter is a column, and the only conditions are those that say so.
func (l lifter) ground(r rows) rows {
	domain := l.domain()
	columns := lists.Map(domain.Columns(), standIn)
	bound := plan.Bind(l.parameters, columns)
	// A condition stays the operator that the user wrote, unless the join would be a cross product without it.
	var joining []*plan.Expr
	var filters []condition
	for _, c := range r.conditions {
		if i := c.own(); i >= 0 && c.origin.Known() && c.Args[i].Uncast().Span.Known() { // a repair may swap the key's column
			args, key := slices.Clone(c.Args), hidden("key", c.Args[i].Uncast())
			r.node = compose.Must(plan.NewProject(c.origin, r.node, append(plan.Keep(r.node.Columns()...), key)))
			args[i] = key.Ref()
			c.Expr = call(c.Op, args...)
		}
		if c.isKey() || r.single || !slices.ContainsFunc(r.conditions, condition.isKey) {
			joining = append(joining, substitute(c.Expr, bound).Unplaced())
		} else {
			filters = append(filters, c)
		}
	}
	kind := plan.Inner
	if r.single {
		kind = plan.Left
	}
	r.node, r.conditions, r.single = compose.Join(kind, domain, r.node, joining...), nil, false
	for _, c := range filters {
		r.node = compose.Must(plan.NewFilter(c.origin, r.node, substitute(c.Expr, bound)))
	}
	r.conditions = l.bindings(columns)
	checkSize(r.node)
	return r
}

func (l lifter) bindings(columns []*plan.Expr) []condition {
	return lists.Map(compose.Same(columns, plan.Refs(l.parameters)), func(e *plan.Expr) condition { return condition{Expr: e, binds: true} })
}

// domain returns the distinct values of the parameters.
//
// More values than the outer rows have do no harm, since nothing looks them up. So they are taken from below any earlier subquery
// that has a domain too, or each subquery of a select list would double the plan.
func (l lifter) domain() plan.Node {
	from, keys := l.outer, l.arguments
	for node, values := from, keys; len(node.Inputs()) > 0; {
		input := node.Inputs()[0]
		if n, ok := node.(*plan.Project); ok {
			computed := plan.Bind(n.Columns(), plan.Exprs(n.Items))
			values = lists.Map(values, func(e *plan.Expr) *plan.Expr { return substitute(e, computed) })
		}
		join, joins := node.(*plan.Join)
		passes := plan.Is[*plan.Project](node) || plan.Is[*plan.Filter](node) || joins && join.Type != plan.Right && join.Type != plan.Full
		lost := func(e *plan.Expr) bool { return long(e) || risky(e) || !plan.SetOf(input.Columns()...).Covers(e) }
		if !passes || slices.ContainsFunc(values, lost) {
			break
		}
		if node = input; joins && join.Domain {
			from, keys = node, values
		}
	}
	_, collation := plan.FindExpr(from, plan.IsCollate)
	items := make([]plan.Item, len(keys))
	for i, key := range keys {
		if collation != nil && key.Type.Innermost().Kind == types.KindText { // texts that the collation equates would become one value
			compose.Check(&Refusal{collation.Span, "COLLATE below a subquery that reads outer text in anything but an equality"})
		}
		items[i] = hidden(l.parameters[i].Name, key.Unplaced())
	}
	return compose.Must(plan.NewAggregate(plan.Origin{}, from, items, nil))
}

// plain returns rows that are not single, so that the node has each of them.
func (l lifter) plain(r rows) rows {
	if r.single && len(r.conditions) > 0 {
		return l.ground(r)
	}
	r.single = false
	return r
}

// bound returns rows whose node has a column for each parameter.
func (l lifter) bound(r rows) rows {
	if r = l.plain(r); r.dependsOn(plan.Refs(l.parameters)...) {
		return l.ground(r)
	}
	return r
}

func (r rows) selecting(exprs []*plan.Expr) plan.Node {
	return compose.Select(r.node, lists.Map(exprs, r.read)...)
}

// carried returns the rows of an operator, given a node with its columns, then the parameters, and then any keys of their order.
func (l lifter) carried(operator, node plan.Node) rows {
	columns, own := lists.Map(node.Columns(), standIn), len(operator.Columns())
	return rows{
		node: node, values: plan.Bind(operator.Columns(), columns), conditions: l.bindings(columns[own : own+len(l.parameters)]),
		order: compose.Ascending(columns[own+len(l.parameters):]...),
	}
}

// keyed readies rows for an operator that looks at several at once and computes some expressions. Each condition is then an
// equality, so the rows for one value of the parameters are those that agree on the keys.
func (l lifter) keyed(r rows, exprs ...*plan.Expr) rows {
	r = l.plain(r)
	unkeyed := slices.ContainsFunc(r.conditions, func(c condition) bool { return !c.isKey() })
	if unkeyed || r.dependsOn(exprs...) || r.spare() && slices.ContainsFunc(exprs, risky) {
		return l.ground(r)
	}
	return r
}
