// Package rewrite splits a query with variables into cuts, whose polynomials are captured once, and a finish that runs
// for each scenario.
//
// Read rewrite.go first. Below a cut, a relation holds every row that any scenario could give it. Each row has a
// condition on variables under which it is present, and a column that varies is an expression over variables and plain
// columns. An aggregate expands these into polynomials (aggregate.go, terms.go). An operator that polynomials cannot pass
// gets its input cut row by row (rows.go), and becomes part of the finish. So what is not a polynomial is still exact.
package rewrite

import (
	"maps"
	"slices"

	"github.com/wherefore-kernel/wherefore/engine/whatif/internal/declare"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/provenance"
	"github.com/wherefore-kernel/wherefore/internal/provenance/compose"
)

// mostParts is the size past which an expression is cut and no longer substituted, which could double it at each step.
const mostParts = 4000

// Options is what a rewrite needs to know of the data.
type Options struct {
	// Families are those of all declarations, by lower-case name. They have no tables while variables are being found.
	Families map[string]*provenance.Family
	// KeepsOwn holds the choices in which some variable starts at provenance.Own.
	KeepsOwn map[*provenance.Family]bool
	// Inexact holds the columns whose polynomials turned out to be more than floats can carry.
	Inexact map[plan.ID]bool
	// Cautious leaves to the finish every expression that may fail and that meets rows or values that vary.
	Cautious bool
	// Unique reports whether no two rows of one side of a join have the same key.
	Unique func(side plan.Node, key []*plan.Expr) (bool, error)
}

// Result is a rewritten query.
type Result struct {
	Cuts      []*Cut
	Finish    plan.Node
	Steps     []string
	Sightings []Sighting
}

// Sighting is a plan whose rows are keys of a family. For a choice, the cell's own value follows each key.
type Sighting struct {
	Family *provenance.Family
	Keys   plan.Node
}

// Query rewrites a query.
func Query(root plan.Node, options Options) (*Result, error) {
	w := &rewriter{Options: options, labels: map[plan.ID]*string{}}
	result := plan.Visible(root.Columns())
	need := compose.Needs{}.Add(compose.Refs(result)...)
	r, err := w.rewrite(root, need)
	if err != nil {
		return nil, err
	}
	if r, err = w.cutRows(root.Origin(), r, true); err != nil {
		return nil, err
	}
	items := make([]plan.Item, len(result))
	for i, c := range result {
		items[i] = plan.Compute(c.Name, r.columns[c.ID])
	}
	w.Finish = compose.Project(compose.Sort(r.node, r.order...), items...)
	return &w.Result, nil
}

// Variables finds only the variables of a plan.
func Variables(root plan.Node, options Options) ([]Sighting, error) {
	w := &rewriter{Options: options, labels: map[plan.ID]*string{}}
	_, err := w.rewrite(root, compose.Needs{})
	return w.Sightings, err
}

type rewriter struct {
	Options
	Result
	// labels leads from a column of the query to the name under which a part shows it.
	labels map[plan.ID]*string
}

// relation is a node of the query, rewritten.
type relation struct {
	node plan.Node // has no variables
	// columns gives the query's columns in terms of the node's columns and of variables.
	columns map[plan.ID]*plan.Expr
	present []*plan.Expr   // conditions on variables, all true of a row that is there
	order   []plan.SortKey // yet to be applied
	// finishing names the operator at which the relation became part of the finish. It then has no variables left.
	finishing string
}

func (r relation) late() bool { return r.finishing != "" }

// bind gives an expression of the query in the relation's terms.
func (r relation) bind(e *plan.Expr) *plan.Expr { return simplify(compose.Substitute(e, r.columns)) }

func (r relation) bindAll(exprs []*plan.Expr) []*plan.Expr {
	bound := make([]*plan.Expr, len(exprs))
	for i, e := range exprs {
		bound[i] = r.bind(e)
	}
	return bound
}

// ids lists the columns in an order that is the same on each run.
func (r relation) ids() []plan.ID { return slices.Sorted(maps.Keys(r.columns)) }

// only drops the columns that are not needed.
func (r relation) only(need compose.Needs) relation {
	r.columns = maps.Clone(r.columns)
	maps.DeleteFunc(r.columns, func(id plan.ID, _ *plan.Expr) bool { return !need[id] })
	return r
}

// pin has the node compute the columns that do not vary, so that each is computed once and where the query computes it.
func (r relation) pin() relation {
	var items []plan.Item
	for _, id := range r.ids() {
		if e := r.columns[id]; e.Op != plan.OpColumn && !compose.Varies(e) {
			item := plan.Compute("value", e)
			items, r.columns[id] = append(items, item), item.Ref()
		}
	}
	r.node = compose.Extend(r.node, items...)
	return r
}

// where keeps the rows that meet bound conditions.
func (r relation) where(conditions ...*plan.Expr) relation {
	fixed, varying := partition(conditions)
	r.node, r.present = compose.Filter(r.node, fixed...), slices.Concat(r.present, varying)
	return r
}

// partition splits conditions into the conjuncts that have no variables and those that have.
func partition(conditions []*plan.Expr) (fixed, varying []*plan.Expr) {
	for _, condition := range conditions {
		for _, c := range plan.Conjuncts(condition) {
			if compose.Varies(c) {
				varying = append(varying, c)
			} else {
				fixed = append(fixed, c)
			}
		}
	}
	return fixed, varying
}

func (w *rewriter) rewrite(node plan.Node, need compose.Needs) (relation, error) {
	if untouched(node) {
		r := relation{node: node, columns: map[plan.ID]*plan.Expr{}}
		for _, c := range node.Columns() {
			r.columns[c.ID] = c.Ref()
		}
		return r.only(need), nil
	}
	below := need.Below(node)
	inputs := make([]relation, len(node.Inputs()))
	for i, input := range node.Inputs() {
		var err error
		if inputs[i], err = w.rewrite(input, below); err == nil && w.Cautious {
			inputs[i], err = w.shield(node, inputs[i])
		}
		if err != nil {
			return relation{}, err
		}
	}
	r, err := w.operator(node, inputs, need)
	if err != nil {
		return relation{}, err
	}
	if r.late() && (inputs[0].late() || !isAggregation(node)) {
		w.step(node)
	}
	r = r.only(need).pin()
	for _, e := range r.columns {
		if compose.Longer(e, mostParts) {
			return w.cutRows(node.Origin(), r, false)
		}
	}
	return r, nil
}

// untouched reports whether a plan can stand as it is. One with an order cannot, since the order must outlast a cut.
func untouched(root plan.Node) bool {
	for node := range plan.Nodes(root) {
		switch node.(type) {
		case *plan.Sort, *plan.Limit:
			return false
		}
		if slices.ContainsFunc(node.Exprs(), compose.Varies) {
			return false
		}
	}
	return true
}

func isAggregation(node plan.Node) bool {
	_, aggregate := node.(*plan.Aggregate)
	_, distinct := node.(*plan.Distinct)
	return aggregate || distinct
}

// step notes that an operator runs for each scenario.
func (w *rewriter) step(node plan.Node) {
	computes := func(e *plan.Expr) bool { return e.Op != plan.OpColumn }
	if _, projects := node.(*plan.Project); !node.Origin().Known() || projects && !slices.ContainsFunc(node.Exprs(), computes) {
		return
	}
	if name := provenance.Operator(node.Origin()); !slices.Contains(w.Steps, name) {
		w.Steps = append(w.Steps, name)
	}
}

func (w *rewriter) operator(node plan.Node, inputs []relation, need compose.Needs) (relation, error) {
	r := inputs[0]
	if d := declare.Of(node); d != nil {
		return w.declaration(d, r, need)
	}
	switch n := node.(type) {
	case *plan.Project:
		return w.project(r, n.Items, need), nil
	case *plan.Filter:
		r, err := w.cutUnless(guardable(r.bind(n.Condition)) && (len(r.present) == 0 || !partial(r.bind(n.Condition))), n, r)
		return r.where(r.bind(n.Condition)), err
	case *plan.Flatten:
		for _, c := range n.Fields {
			if need[c.ID] {
				r.columns[c.ID] = r.bind(compose.Field(n.Struct, c.Name))
			}
		}
		return r, nil
	case *plan.Explode:
		return w.explode(n, r)
	case *plan.Sort:
		r.order = slices.Clone(n.Keys)
		for i, key := range n.Keys {
			r.order[i].Expr = r.bind(key.Expr)
		}
		return r, nil
	case *plan.Limit:
		return w.limit(n, r)
	case *plan.Aggregate:
		calls := slices.DeleteFunc(slices.Clone(n.Calls), func(call plan.Item) bool { return !need[call.ID] })
		return w.aggregate(n, r, n.Keys, calls)
	case *plan.Distinct:
		return w.aggregate(n, r, plan.Keep(n.Columns()...), nil)
	case *plan.Join:
		return w.join(n, inputs[0], inputs[1])
	case *plan.Union:
		return w.union(n, inputs, need)
	default:
		return relation{}, provenance.Refuse(node.Origin(), "what-if analysis does not know this operator")
	}
}

func (w *rewriter) project(r relation, items []plan.Item, need compose.Needs) relation {
	columns := map[plan.ID]*plan.Expr{}
	for _, item := range items {
		if !need[item.ID] {
			continue
		}
		columns[item.ID] = r.bind(item.Expr)
		if label := w.labels[item.Expr.Column]; label != nil && item.Expr.Op == plan.OpColumn {
			*label, w.labels[item.ID] = item.Name, label
		} else {
			w.name(item.Column)
		}
	}
	r.columns = columns
	return r
}

// name starts a label for a column that a later cut may show.
func (w *rewriter) name(c plan.Column) { w.labels[c.ID] = &c.Name }

// cutUnless cuts the input of an operator that polynomials cannot pass.
func (w *rewriter) cutUnless(passes bool, node plan.Node, r relation) (relation, error) {
	if passes {
		return r, nil
	}
	cut, err := w.cutRows(node.Origin(), r, false)
	if err != nil {
		return r, err
	}
	return cut, nil
}

// explode opens the list as it is in the data, and applies to the member what was to be applied to each.
func (w *rewriter) explode(n *plan.Explode, r relation) (relation, error) {
	list := r.bind(n.List)
	if !compose.Varies(list) {
		r.node, r.columns[n.Member.ID] = compose.Explode(r.node, list, n.Outer)
		return r, nil
	}
	data, each, ok := mapped(list)
	if !ok {
		r, err := w.cutRows(n.Origin(), r, false)
		if err != nil {
			return r, err
		}
		return w.explode(n, r)
	}
	var member *plan.Expr
	r.node, member = compose.Explode(r.node, data, n.Outer)
	r.columns[n.Member.ID] = each(member)
	if n.Outer {
		r.columns[n.Member.ID] = compose.When(plan.Must(plan.OpGt, plan.Must("length", data), plan.Int(0)), each(member))
	}
	return r, nil
}

// limit needs to know which rows there are and how they compare. It breaks ties by every column, as the query does, and
// that order lasts.
func (w *rewriter) limit(n *plan.Limit, r relation) (relation, error) {
	r, err := w.cutUnless(r.fixed(), n, r)
	if err != nil {
		return r, err
	}
	hidden := slices.DeleteFunc(slices.Clone(n.Columns()), func(c plan.Column) bool { return !c.Hidden })
	columns := append(plan.Visible(n.Columns()), hidden...)
	order := slices.Concat(r.order, compose.Ascending(r.bindAll(compose.Refs(columns))...))
	var keys compose.Exprs
	for _, key := range order {
		keys.Add(key.Expr)
	}
	r.node = compose.Select(r.node, keys.List...)
	refs := compose.Refs(r.node.Columns())
	for i, key := range order {
		order[i].Expr = refs[keys.Add(key.Expr)]
	}
	for _, c := range columns {
		r.columns[c.ID] = refs[keys.Add(r.bind(c.Ref()))]
	}
	r.node, r.order = compose.Limit(compose.Sort(r.node, order...), n.Count, n.Offset), order
	return r, nil
}

// exprs lists what the relation gives to the operators above: its columns, and the keys of its order.
func (r relation) exprs() []*plan.Expr {
	var exprs []*plan.Expr
	for _, id := range r.ids() {
		exprs = append(exprs, r.columns[id])
	}
	for _, key := range r.order {
		exprs = append(exprs, key.Expr)
	}
	return exprs
}

// fixed reports whether the relation has no variables.
func (r relation) fixed() bool {
	return len(r.present) == 0 && !slices.ContainsFunc(r.exprs(), compose.Varies)
}
