package rewrite

// This file holds what each operator is rewritten to.

import (
	"maps"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
)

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

// ids lists the columns in an order that is the same on each run.
func (r relation) ids() []plan.ID { return slices.Sorted(maps.Keys(r.columns)) }

// only drops the columns that are not needed.
func (r relation) only(need plan.Set) relation {
	r.columns = maps.Clone(r.columns)
	maps.DeleteFunc(r.columns, func(id plan.ID, _ *plan.Expr) bool { return !need[id] })
	return r
}

// pin moves the expressions that have no variables into the node, so that each is computed once, at the same step as in the
// query.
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

// exprs lists what the relation gives to the operators above: its columns, and the keys of its order.
func (r relation) exprs() []*plan.Expr {
	exprs := lists.Map(r.ids(), func(id plan.ID) *plan.Expr { return r.columns[id] })
	for _, key := range r.order {
		exprs = append(exprs, key.Expr)
	}
	return exprs
}

// fixed reports whether the relation has no variables.
func (r relation) fixed() bool {
	return len(r.present) == 0 && !slices.ContainsFunc(r.exprs(), compose.Varies)
}
