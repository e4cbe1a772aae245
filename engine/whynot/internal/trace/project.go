package trace

import (
	"maps"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine/whynot/internal/attribute"
	"github.com/wherefore-kernel/wherefore/engine/whynot/internal/change"
	"github.com/wherefore-kernel/wherefore/internal/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// column is a column that a node makes, with what it can hold.
type column struct {
	id plan.ID
	*value
}

// items finds the swaps of the items that are needed. An item that only carries an attribute along is not to blame, where
// another operator picks it: one below that chose and renamed it, or one above to which both candidates are passed.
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

// flatten gives each name the column that it would have after the swap. That is the alternative's field if it has one
// of that name, and otherwise the input's column, which the original's field may have shadowed.
func (t *Tracer) flatten(n *plan.Flatten, d demand) *relation {
	feeds := func(from *plan.Expr) bool {
		return slices.ContainsFunc(plan.Visible(n.Columns()), func(c plan.Column) bool {
			_, lifted := from.Type.Field(c.Name)
			return lifted && d.need[c.ID] > carried
		})
	}
	why := carried
	if feeds(n.Struct) {
		why = live
	}
	v := t.item(n.Origin(), plan.Item{Expr: n.Struct}, n.Input, live, func(swap *attribute.Swap) bool { return why == live || feeds(swap.Expr) })
	inputs := map[string]*plan.Expr{}
	for _, c := range plan.Visible(n.Input.Columns()) {
		inputs[strings.ToLower(c.Name)] = c.Ref()
	}
	defined := map[plan.ID][]*plan.Expr{}
	for _, c := range n.Columns() {
		if d.need[c.ID] == 0 || c.Hidden {
			continue
		}
		for _, from := range v.variants() {
			e := inputs[strings.ToLower(c.Name)]
			if _, ok := from.Type.Field(c.Name); ok {
				e = must(plan.Field(from, c.Name))
			} else if e == nil {
				e = plan.Literal(nil, types.Null)
			}
			defined[c.ID] = append(defined[c.ID], e)
		}
		if variants := defined[c.ID]; !slices.ContainsFunc(variants, func(e *plan.Expr) bool { return e.Column != c.ID }) {
			delete(defined, c.ID)
		}
	}
	below := d.passing(backtrace(d.goal, defined, setOf(n.Input.Columns())))
	v.ask(below, why)
	for _, variants := range defined {
		below.want(carried, variants...)
	}
	r := t.trace(n.Input, below)
	t.repeat(r, v)
	env := map[plan.ID]*plan.Expr{}
	for _, id := range slices.Sorted(maps.Keys(defined)) {
		variants := make([]*plan.Expr, len(defined[id]))
		for i, e := range defined[id] {
			variants[i] = r.read(e)
		}
		env[id] = r.with("field", v.choose(variants))
	}
	maps.Copy(r.env, env)
	return r
}

// explode keeps the rows that an inner Explode would drop, and records that it would have.
//
// The goal is tested again on the member. A tweet that mentions Jay and Sue is compatible with {name: "Jay"} as a
// whole, but the row for Sue is not, and must blame nothing.
func (t *Tracer) explode(n *plan.Explode, d demand) *relation {
	list := n.List
	if list.Op == "map_entries" && !list.Span.Known() {
		list = list.At(list.Args[0].Span)
	}
	v := t.item(n.Origin(), plan.Item{Expr: list}, n.Input, live, nil)
	memberless := !rejectsNull(d.goal, columnSet{n.Member.ID: true})
	var outer *change.Option
	if !n.Outer && memberless {
		outer = t.outerExplode(n.Origin())
	}
	inputs := setOf(n.Input.Columns())
	goal := backtrace(d.goal, nil, inputs)
	if !memberless || !n.Outer && outer == nil {
		goal = append(goal, someMember(d.goal, n.Member, v.variants(), inputs)...)
	}
	below := d.passing(goal)
	v.ask(below, live)
	r := t.trace(n.Input, below)
	traced := t.compute(r, v)
	if outer != nil {
		filled := call(plan.OpGt, call("length", traced), plan.Int(0))
		r.marks = append(r.marks, newMark(r.with("kept", bits([]*plan.Expr{filled, plan.Bool(true)})), each([]*change.Option{outer}), false))
	}
	r.env[n.Member.ID] = r.explode(n.Member.Name, traced, n.Outer && memberless || outer != nil)
	return r
}

// someMember backtraces the conditions on a list's member alone to one on the list.
func someMember(goal []*plan.Expr, member plan.Column, lists []*plan.Expr, inputs columnSet) []*plan.Expr {
	own := slices.DeleteFunc(slices.Clone(goal), func(g *plan.Expr) bool { return inputs.holds(g) || !(columnSet{member.ID: true}).holds(g) })
	if len(own) == 0 {
		return nil
	}
	var cases []*plan.Expr
	for _, list := range lists {
		parameter := plan.NewColumn("member", plan.Member(list.Type))
		test, err := plan.And(own...).Substitute(map[plan.ID]*plan.Expr{member.ID: parameter.Ref()})
		if err != nil {
			return nil
		}
		cases = append(cases, call(plan.OpGe, plan.CountMembers(list, parameter, harmless(test)), plan.Int(1)))
	}
	return []*plan.Expr{plan.Or(cases...)}
}

// outerExplode offers ExplodeOuter or, for an unnest in FROM, a LEFT JOIN.
func (t *Tracer) outerExplode(operator plan.Origin) *change.Option {
	o := change.Option{Widens: true, Edits: []lazy.Edit{{Name: "ExplodeOuter"}}}
	switch {
	case operator.Kind != "Explode":
		return nil
	case !inSQL(operator):
		return t.offer(t.choices.At(operator, "type"), o)
	case change.Written(operator, operator.Span) == operator.Text:
		remark(&t.Gaps, "The rows with empty lists, which %s drops, were not tried. Move its unnest to FROM to have that tried.", t.name(operator))
		return nil
	}
	// The edit is made in two parts around the call, so that a swap of the list can go between them.
	before, after := operator.Span, operator.Span
	before.End = before.Start + strings.Index(change.Written(operator, operator.Span), operator.Text)
	after.Start = before.End + len(operator.Text)
	o.Edits = []lazy.Edit{{Span: before, Text: " LEFT JOIN "}, {Span: after, Text: " ON true"}}
	o.After = "LEFT JOIN " + operator.Text + " ON true"
	return t.offer(t.choices.At(operator, "type", operator.Span), o)
}

func inSQL(operator plan.Origin) bool { return change.Call(operator).Call().Name == "SQL" }

func (t *Tracer) sort(n *plan.Sort, d demand) *relation {
	if !d.ordered {
		return t.trace(n.Input, d)
	}
	below := d.passing(d.goal)
	below.ordered = false
	below.want(live, n.Exprs()...)
	r := t.trace(n.Input, below)
	r.order = slices.Clone(n.Keys)
	for i, key := range r.order {
		r.order[i].Expr = r.with("key", r.read(key.Expr))
	}
	return r
}

// union gives each side the other's marks as NULL, since its rows exist whatever is changed over there.
func (t *Tracer) union(n *plan.Union, d demand) *relation {
	var sides []*relation
	var marks [][]*plan.Expr
	r := &relation{env: map[plan.ID]*plan.Expr{}}
	for _, input := range n.Inputs() {
		defined := map[plan.ID][]*plan.Expr{}
		below := d.below(nil)
		for i, c := range n.Columns() {
			if own := input.Columns()[i].Ref(); d.need[c.ID] != 0 {
				defined[c.ID] = []*plan.Expr{own}
				below.want(d.need[c.ID], own)
			}
		}
		below.goal, below.ordered = backtrace(d.goal, defined, nil), false
		side := t.trace(input, below)
		env := map[plan.ID]*plan.Expr{}
		for id, own := range defined {
			env[id], r.env[id] = side.env[own[0].Column], side.env[own[0].Column]
		}
		side.env = env
		sides, marks = append(sides, side), append(marks, side.columns()[len(env):])
		r.marks = append(r.marks, optional(side.marks)...)
	}
	nodes := make([]plan.Node, len(sides))
	for i, side := range sides {
		exprs := side.columns()[:len(side.env)]
		for j, columns := range marks {
			for _, e := range columns {
				if i != j {
					e = plan.Literal(nil, e.Type)
				}
				exprs = append(exprs, e)
			}
		}
		items, _ := named("column", append(exprs, plan.Int(0)))
		nodes[i] = must(plan.NewProject(plan.Origin{}, side.plan(), items))
	}
	r.node = must(plan.NewUnion(plan.Origin{}, nodes...))
	next := 0
	r.remap(func(*plan.Expr) *plan.Expr {
		next++
		return r.node.Columns()[next-1].Ref()
	})
	return r
}
