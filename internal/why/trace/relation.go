package trace

import (
	"maps"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// relation is a traced node while it is built. Every expression in env, marks and order is one of its columns.
type relation struct {
	node    plan.Node
	pending []plan.Item // columns still to be added to node
	// env gives the traced column for each column of the original node. Its type is wider where an alternative's is.
	env   map[plan.ID]*plan.Expr
	marks []*mark
	order []plan.SortKey
}

func newRelation(node plan.Node) *relation {
	return &relation{node: node, env: plan.Bind(node.Columns(), plan.Refs(node.Columns()))}
}

// plan returns the node with all its columns.
func (r *relation) plan() plan.Node {
	r.node, r.pending = compose.Extend(r.node, r.pending...), nil
	return r.node
}

// with returns a column that holds the expression.
func (r *relation) with(name string, e *plan.Expr) *plan.Expr {
	if e.Op == plan.OpColumn {
		return e
	}
	reads := e.Reads()
	if slices.ContainsFunc(r.pending, func(item plan.Item) bool { return slices.Contains(reads, item.ID) }) {
		r.plan()
	}
	item := plan.Compute(name, e)
	r.pending = append(r.pending, item)
	return item.Ref()
}

// retype restates an expression of the original plan over the traced columns.
func (r *relation) retype(e *plan.Expr) *plan.Expr {
	return compose.Must(e.Rewrite(func(part *plan.Expr) (*plan.Expr, error) {
		if traced := r.env[part.Column]; traced != nil && part.Op == plan.OpColumn {
			return traced.At(part.Span), nil
		}
		return nil, nil
	}))
}

// read is retype for an expression that is evaluated.
func (r *relation) read(e *plan.Expr) *plan.Expr { return harmless(r.retype(e)) }

// harmless keeps an expression from failing the trace on a row that the query's filters would have dropped first.
//
// Each side of an OR is guarded by itself. A goal is an OR over the swaps, and one that fails must not hide the others.
func harmless(e *plan.Expr) *plan.Expr {
	switch {
	case !canFail(e):
		return e
	case plan.IsAggregate(e) || plan.IsClause(e) || e.Op == plan.OpAnd || e.Op == plan.OpOr:
		return compose.Must(e.WithArgs(lists.Map(e.Args, harmless)...))
	default:
		return call("try", e)
	}
}

// canFail passes over overflows other than those of integers and times. Guarding every product of decimals would slow each trace.
func canFail(e *plan.Expr) bool {
	overflows := e.Fails() == plan.OnOverflow && (e.Type.Kind == types.KindInt || e.Type.Temporal())
	if (overflows || e.Fails() == plan.OnSome) && len(e.Reads()) > 0 {
		return true
	}
	return e.Op != "try" && slices.ContainsFunc(e.Args, canFail)
}

func (r *relation) where(condition *plan.Expr) {
	if !condition.Is(true) {
		r.node = compose.Filter(r.plan(), condition)
	}
}

// pursue drops the rows that fail a part of the goal whose columns are here.
func (r *relation) pursue(goal []*plan.Expr) {
	var conditions []*plan.Expr
	for _, g := range goal {
		if !slices.ContainsFunc(g.Reads(), func(id plan.ID) bool { return r.env[id] == nil }) {
			conditions = append(conditions, r.read(g))
		}
	}
	r.where(plan.And(conditions...))
}

// explode repeats each row for the members of a list, and returns the member's column.
func (r *relation) explode(name string, list *plan.Expr, outer bool) *plan.Expr {
	exploded := compose.Must(plan.NewExplode(plan.Origin{}, r.plan(), list, "", name, outer))
	r.node = exploded
	return exploded.Member.Ref()
}

// window adds the calls' columns.
func (r *relation) window(partition []*plan.Expr, order []plan.SortKey, calls ...*plan.Expr) []*plan.Expr {
	items := compose.Named("window", calls...)
	r.node = compose.Must(plan.NewWindow(plan.Origin{}, r.plan(), partition, order, items...))
	return lists.Map(items, plan.Item.Ref)
}

// group aggregates the rows. It returns the function that gives the new column for a key, and the calls' columns. The
// relation's env and marks are then stale, until the caller remaps or replaces them.
func (r *relation) group(keys, calls []*plan.Expr) (func(*plan.Expr) *plan.Expr, []*plan.Expr) {
	var keyItems []plan.Item
	grouped := map[string]*plan.Expr{}
	for _, key := range keys {
		if grouped[key.Key()] == nil {
			item := plan.Compute(key.Name, key)
			keyItems, grouped[key.Key()] = append(keyItems, item), item.Ref()
		}
	}
	callItems := compose.Named("total", calls...)
	r.node, r.order = compose.Must(plan.NewAggregate(plan.Origin{}, r.plan(), keyItems, callItems)), nil
	return func(key *plan.Expr) *plan.Expr { return grouped[key.Key()] }, lists.Map(callItems, plan.Item.Ref)
}

// selecting returns the plan of just some expressions, as columns that all have one name.
func (r *relation) selecting(name string, exprs ...*plan.Expr) plan.Node {
	return compose.Project(r.plan(), compose.Named(name, exprs...)...)
}

// keepOnly forgets the columns that nothing above needs.
func (r *relation) keepOnly(need map[plan.ID]interest) {
	maps.DeleteFunc(r.env, func(id plan.ID, _ *plan.Expr) bool { return need[id] == 0 })
}

// remap replaces each column of env and marks, in a fixed order. A mark's reading is dropped where to gives nil.
func (r *relation) remap(to func(*plan.Expr) *plan.Expr) {
	for _, id := range slices.Sorted(maps.Keys(r.env)) {
		r.env[id] = to(r.env[id])
	}
	for i, m := range r.marks {
		r.marks[i] = m.remap(to)
	}
}

// columns lists those of env and marks, in the order of remap.
func (r *relation) columns() []*plan.Expr {
	var all []*plan.Expr
	r.remap(func(e *plan.Expr) *plan.Expr {
		all = append(all, e)
		return e
	})
	return all
}

// tellFrom gives a relation new columns if it shares any with another, as a subquery's domain can with its outer rows.
func (r *relation) tellFrom(other *relation) {
	columns := r.plan().Columns()
	if len(plan.SetOf(other.plan().Columns()...).Columns(columns)) == 0 {
		return
	}
	r.node, r.order = compose.Select(r.node, plan.Refs(columns)...), nil
	renewed := plan.Bind(columns, plan.Refs(r.node.Columns()))
	r.remap(func(e *plan.Expr) *plan.Expr { return renewed[e.Column] })
}

// joined returns the join of two relations, with the columns and marks of both.
func joined(kind plan.JoinType, left, right *relation, conditions []*plan.Expr) *relation {
	node := compose.Join(kind, left.plan(), right.plan(), conditions...)
	r := &relation{node: node, env: maps.Clone(left.env), marks: slices.Clone(left.marks)}
	if !kind.Filters() {
		maps.Copy(r.env, right.env)
		r.marks = append(r.marks, right.marks...)
	}
	for i, m := range r.marks { // bits are cheaper to carry through a join than the columns that they test
		copied := *m
		copied.recipe, r.marks[i] = nil, &copied
	}
	return r
}
