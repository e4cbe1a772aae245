package trace

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/why/attribute"
)

// column is a column that a node makes, with what it can hold.
type column struct {
	id plan.ID
	*value
}

// items finds the swaps of the items that are needed. An item that only passes an attribute on gets no swap if another
// operator chooses the attribute: one below that picked and renamed it, or one above that receives both candidates.
func (t *Tracer) items(operator plan.Origin, input plan.Node, items []plan.Item, need map[plan.ID]interest) []column {
	var columns []column
	for _, item := range items {
		if need[item.ID] == 0 {
			continue
		}
		columns = append(columns, column{item.ID, t.item(operator, item, input, need[item.ID], func(swap *attribute.Swap) bool {
			carriedToo := func(other plan.Item) bool { return other.Expr.Naming && other.Expr.Key() == swap.To.Key() }
			return !item.Expr.Naming || !t.finder.Picked(item.Expr) && !slices.ContainsFunc(items, carriedToo)
		})})
	}
	return columns
}

// define computes columns. After each that has swaps it applies the goal, so that the copies do not multiply.
func (t *Tracer) define(r *relation, columns []column, goal []*plan.Expr) map[plan.ID]*plan.Expr {
	env := map[plan.ID]*plan.Expr{}
	for _, c := range columns {
		marks := len(r.marks)
		if env[c.id] = t.compute(r, c.value); len(r.marks) > marks {
			pursueWith(r, env, goal)
		}
	}
	return env
}

// pursueWith applies a goal on the columns of a node that is only partly traced.
func pursueWith(r *relation, env map[plan.ID]*plan.Expr, goal []*plan.Expr) {
	input := r.env
	r.env = env
	r.pursue(goal)
	r.env = input
}

func definitions(columns []column) map[plan.ID][]*plan.Expr {
	defined := map[plan.ID][]*plan.Expr{}
	for _, c := range columns {
		defined[c.id] = c.variants()
	}
	return defined
}

func (t *Tracer) project(n *plan.Project, d demand) *relation {
	columns := t.items(n.Origin(), n.Input, n.Items, d.need)
	below := d.below(backtrace(d.goal, definitions(columns), nil))
	for _, c := range columns {
		c.ask(below, d.need[c.id])
	}
	r := t.trace(n.Input, below)
	r.env = t.define(r, columns, d.goal)
	return r
}
