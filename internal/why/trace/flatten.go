package trace

// This file traces Flatten.

import (
	"maps"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/attribute"
)

// flatten traces a Flatten whose struct may be swapped for another. After the swap, a name means the other struct's field if
// there is one. Otherwise it means the input's column of that name, which the first struct's field may have hidden.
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
				e = compose.Field(from, c.Name)
			} else if e == nil {
				e = plan.Literal(nil, types.Null)
			}
			defined[c.ID] = append(defined[c.ID], e)
		}
		if variants := defined[c.ID]; !slices.ContainsFunc(variants, func(e *plan.Expr) bool { return e.Column != c.ID }) {
			delete(defined, c.ID)
		}
	}
	below := d.passing(backtrace(d.goal, defined, plan.SetOf(n.Input.Columns()...)))
	v.ask(below, why)
	for _, variants := range defined {
		below.want(carried, variants...)
	}
	r := t.trace(n.Input, below)
	t.repeat(r, v)
	env := map[plan.ID]*plan.Expr{}
	for _, id := range slices.Sorted(maps.Keys(defined)) {
		variants := lists.Map(defined[id], r.read)
		env[id] = r.with("field", v.choose(variants))
	}
	maps.Copy(r.env, env)
	return r
}
