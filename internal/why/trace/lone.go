package trace

// This file finds the lone rows of a large join that no goal prunes. To number its pairs and gather those of each row would sort them
// all, so the partners are gathered by their keys instead.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

// byKeys reports whether a join's lone rows can be found so, and are worth it. All the rows that have one key must have the same
// partners, but for tests of their own.
func (t *Tracer) byKeys(j *joining, sides [2]*relation, keys [2][]*plan.Expr, goal []*plan.Expr) bool {
	_, collation := plan.FindExpr(t.root, plan.IsCollate)
	settled := func(m *mark) bool { return m.settled }
	return t.large && collation == nil && len(j.keys) > 0 && !j.Domain && (j.varies(left, sides) || j.varies(right, sides)) &&
		!slices.ContainsFunc(goal, func(g *plan.Expr) bool { return g.Op != plan.OpIsNotNull }) &&
		!slices.ContainsFunc(j.others, func(c condition) bool { return j.sideOf(c) < 0 }) &&
		!slices.ContainsFunc(slices.Concat(sides[left].marks, sides[right].marks), settled) &&
		slices.EqualFunc(keys[left], keys[right], func(a, b *plan.Expr) bool { return a.Type.Equal(b.Type) && !a.Type.Nested() })
}

// sideOf returns the only side that a condition reads under any swap, or -1.
func (j *joining) sideOf(c condition) int {
	return slices.IndexFunc(j.columns[:], func(own plan.Set) bool { return own.Covers(plan.Tuple(c.variants()...)) })
}

// rolesByKeys gives the pairs and the lone rows of each side as a union.
func (t *Tracer) rolesByKeys(j *joining, sides [2]*relation, keys [2][]*plan.Expr, need map[plan.ID]interest) roles {
	var guards [2][]*mark
	fixed := [2]*plan.Expr{plan.Bool(true), plan.Bool(true)} // the conditions that no change touches
	var result roles
	for _, c := range j.others {
		side := j.sideOf(c)
		if r := sides[side]; c.choice == nil {
			fixed[side] = r.with("passes", plan.And(fixed[side], r.read(c.expr)))
		} else {
			t.guard(r, c)
			last := len(r.marks) - 1
			guards[side], result.guards, r.marks = append(guards[side], r.marks[last]), append(result.guards, r.marks[last]), r.marks[:last]
		}
	}
	for side, r := range sides {
		own := r.marks
		r.marks = slices.Concat(own, guards[side])
		// It is read up to three times.
		if r.keepOnly(need); len(r.marks) > 0 || !fixed[side].Is(true) || !plan.InSourceOrder(r.plan()) || plan.HasNode(r.plan(), plan.Is[*plan.Explode]) {
			t.keep(r, slices.Concat(r.columns(), keys[side], []*plan.Expr{fixed[side]}))
		}
		r.marks = own
	}
	few := t.fewSwaps(slices.Concat(sides[left].marks, sides[right].marks))
	pairs := joined(plan.Inner, sides[left], sides[right], append(j.equalities(keys), fixed[left], fixed[right], few))

	role := plan.NewColumn("role", plan.Int(0).Type)
	branches, parts := []plan.Node{pairs.plan()}, []int{pair}
	columns := append(slices.Clone(pairs.plan().Columns()), role)
	for side, own := range sides {
		if !j.lone[side] {
			continue
		}
		other := 1 - side
		partner := slices.Concat(sides[other].marks, result.guards)
		settings := t.loneSettings(j, side, pairs, partner)
		partners := &relation{node: sides[other].plan()}
		partners.where(fixed[other])
		grouped, matched := partners.group(keys[other], []*plan.Expr{call(plan.OpBitOrAll, satisfied(slices.Concat(sides[other].marks, guards[other]), settings))})
		matching := keys
		matching[other] = lists.Map(keys[other], grouped)
		r := joined(plan.Left, &relation{node: own.plan()}, partners, j.equalities(matching))
		alone := aloneMark(r, call(plan.OpCase, plan.And(fixed[side], call(plan.OpIsNotNull, matched[0])),
			call(plan.OpBitAnd, matched[0], satisfied(guards[side], settings)), plan.Int(0)), settings, partner)
		r.where(call(plan.OpNe, alone.column, plan.Int(0)))
		branches, parts = append(branches, r.plan()), append(parts, side)
		if j.varies(side, sides) {
			result.alone[side], columns = alone, append(columns, r.plan().Columns()[plan.Index(r.plan().Columns(), alone.column.Column)])
		}
	}
	for i, branch := range branches {
		own := plan.Bind(branch.Columns(), plan.Refs(branch.Columns()))
		own[role.ID] = integer(parts[i])
		branches[i] = compose.Select(branch, lists.Map(columns, func(c plan.Column) *plan.Expr {
			if own[c.ID] == nil {
				return compose.Null(c.Type)
			}
			return own[c.ID]
		})...)
	}
	union := compose.Union(branches...)
	pairs.node = compose.Alias(union, columns, plan.Refs(union.Columns()))
	result.relation, result.role = pairs, role.Ref()
	return result
}

// aloneMark marks the settings under which a row has no partner, given those under which it has one.
func aloneMark(r *relation, matched *plan.Expr, settings []change.Setting, partner []*mark) *mark {
	m := newMark(r.with("alone", call(plan.OpBitXor, matched, plan.Int(1<<len(settings)-1))), settings, false).covering(partner)
	m.nullable, m.lenient, m.parts = true, true, len(settings) > 1
	return m
}
