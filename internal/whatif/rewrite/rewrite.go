// Package rewrite splits a query with variables in two. The cuts are the places where rows become polynomials, and are run
// once. The finish is the operators above the cuts, and is run for each scenario.
//
// Read rewrite.go first, then relation.go and operators.go. Below a cut, a relation holds every row that any scenario could
// give it. Each row has a condition on variables under which it is present, and a column that varies is an expression over
// variables and plain columns. An aggregate expands these into polynomials (aggregate.go, terms.go). If an operator cannot
// work on polynomials, its input is cut row by row (rows.go) and the operator joins the finish, so its result is still
// exact.
package rewrite

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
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
	Inexact plan.Set
	// Scattered holds, by their first columns, the aggregations whose polynomials turned out to be as large as their input.
	Scattered plan.Set
	// Cautious leaves to the finish every expression that may fail and that meets rows or values that vary.
	Cautious bool
	// AsWritten leaves to the finish every number whose terms may cancel within a row.
	AsWritten bool
	// Unique reports whether no two rows of one side of a join have the same key.
	Unique func(side plan.Node, key []*plan.Expr) (bool, error)
}

// Result is a rewritten query.
type Result struct {
	Cuts   []*Cut
	Finish plan.Node
	Steps  []string
}

// Sighting is a plan whose rows are keys of a family. For a choice, the cell's own value follows each key.
type Sighting struct {
	Family *provenance.Family
	Keys   plan.Node
}

// Query rewrites a query.
func Query(root plan.Node, options Options) (*Result, error) {
	w := newRewriter(root, options)
	result := plan.Visible(root.Columns())
	need := plan.SetOf(result...)
	r, err := w.rewrite(root, need)
	if err != nil {
		return nil, err
	}
	if r, err = w.cutAs(root.Origin(), r, resultRows, ""); err != nil {
		return nil, err
	}
	items := lists.Map(result, func(c plan.Column) plan.Item { return plan.Compute(c.Name, r.columns[c.ID]) })
	w.Finish = compose.Project(compose.Sort(r.node, r.order...), items...)
	w.trim()
	w.hurdles()
	return &w.Result, nil
}

// Variables rewrites a plan only to find where the keys of its variables come from.
func Variables(root plan.Node, options Options) ([]Sighting, error) {
	w := newRewriter(root, options)
	_, err := w.rewrite(root, plan.Set{})
	return w.sightings, err
}

type rewriter struct {
	Options
	Result
	sightings []Sighting
	// labels leads from a column of the query to the name under which a part shows it.
	labels map[plan.ID]*string
	// inOrder is set below an operator that follows the order of the sources. Each relation then has that order as its own.
	inOrder bool
	// uses counts the readers of each node that sums floats, and cut has the relations of those with several.
	uses map[string]int
	cut  map[string]relation
	// padded is an outer join whose reader takes no notice of how often a row comes with NULLs for a match.
	padded *plan.Join
}

func newRewriter(root plan.Node, options Options) *rewriter {
	return &rewriter{Options: options, labels: map[plan.ID]*string{}, uses: usesOfSums(root), cut: map[string]relation{}}
}

func (w *rewriter) rewrite(node plan.Node, need plan.Set) (relation, error) {
	if untouched(node) && !w.sharesSums(node) {
		r := relation{node: node, columns: plan.Bind(node.Columns(), plan.Refs(node.Columns()))}
		if w.inOrder {
			numbered, place := plan.Numbered(node)
			r.node, r.order = numbered, []plan.SortKey{place}
		}
		return r.only(need), nil
	}
	if w.uses[summing(node)] > 1 {
		return w.once(node, need)
	}
	return w.node(node, need)
}

// node rewrites a node's inputs, and then the node.
func (w *rewriter) node(node plan.Node, need plan.Set) (relation, error) {
	if plan.Is[*plan.Recursion](node) {
		return relation{}, provenance.Refuse(node.Origin(), "a recursive query reads something that varies, so its rounds differ "+
			"from scenario to scenario; declare the variables above it")
	}
	if followsSources(node) && !w.inOrder {
		w.inOrder = true
		defer func() { w.inOrder = false }()
	}
	if groups, ok := node.(*plan.Aggregate); ok {
		defer w.notePadding(groups, need)()
	}
	below := compose.NeededBelow(node, need)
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
	if r.late() && (inputs[0].late() || !plan.Is[*plan.Aggregate](node) && !plan.Is[*plan.Distinct](node)) {
		w.step(node)
	}
	r = r.only(need).pin()
	for _, e := range r.columns {
		if compose.Longer(e, mostParts) {
			return w.cutRows(node.Origin(), r, "an expression has grown too long to expand")
		}
	}
	return r, nil
}

func followsSources(node plan.Node) bool {
	limit, limits := node.(*plan.Limit)
	groups, aggregates := node.(*plan.Aggregate)
	window, numbers := node.(*plan.Window)
	return numbers && window.InOrder && plan.InSourceOrder(window.Input) || limits && limit.InOrder || aggregates && groups.FollowsSources()
}

// untouched reports whether a plan needs no rewriting. One that sorts always does, since its order must be applied again
// after a cut.
func untouched(root plan.Node) bool {
	if slices.ContainsFunc(root.Exprs(), compose.Varies) {
		return false
	}
	if limit, ok := root.(*plan.Limit); ok && !limit.InOrder || plan.Is[*plan.Sort](root) {
		return false
	}
	if !root.Properties().KeepsOrder && !plan.HasExpr(root, compose.Varies) {
		return true // whatever order lies below, it ends here
	}
	return !slices.ContainsFunc(root.Inputs(), func(input plan.Node) bool { return !untouched(input) })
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
