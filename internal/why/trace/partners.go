package trace

import (
	"maps"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

// match joins two traced sides on their keys, and marks the pairs by the join's other conditions. It returns the pairs
// and the marks that it added.
func (t *Tracer) match(j *joining, kind plan.JoinType, sides [2]*relation, equalities []*plan.Expr) (*relation, []*mark) {
	both := &relation{env: maps.Clone(sides[left].env)}
	maps.Copy(both.env, sides[right].env)
	for _, c := range j.others {
		if c.choice == nil {
			equalities = append(equalities, both.read(c.expr))
		}
	}
	if few := t.fewSwaps(slices.Concat(sides[left].marks, sides[right].marks)); !few.Is(true) && !kind.Filters() {
		equalities = append(equalities, few)
	}
	if way := t.crossing(j.Origin(), sides); way != nil {
		equalities = append(equalities, way)
	}
	r := joined(kind, sides[left], sides[right], equalities)
	before := len(r.marks)
	for _, c := range j.others {
		if c.choice != nil {
			t.guard(r, c)
		}
	}
	return r, slices.Clone(r.marks[before:])
}

func (j *joining) equalities(keys [2][]*plan.Expr) []*plan.Expr {
	all := make([]*plan.Expr, len(keys[left]))
	for i := range all {
		all[i] = call(j.equal[i], keys[left][i], keys[right][i])
	}
	return all
}

func (j *joining) guarded() bool {
	return slices.ContainsFunc(j.others, func(c condition) bool { return c.choice != nil })
}

// number gives each row a number of its own.
func (r *relation) number() *plan.Expr { return r.window(nil, nil, call(plan.OpRowNumber))[0] }

// pairs traces an inner or an outer join.
//
// Whether a row is alone depends on the changes too: it may have partners in the trace that the other side's filters
// would drop. So a lone row is made beside its pairs, and marked with the settings under which none of those exists.
func (t *Tracer) pairs(j *joining, sides [2]*relation, keys [2][]*plan.Expr, d demand) *relation {
	if !j.lone[left] && !j.lone[right] {
		r, _ := t.match(j, plan.Inner, sides, j.equalities(keys))
		return r
	}
	var made roles
	if t.byKeys(j, sides, keys, d.goal) {
		made = t.rolesByKeys(j, sides, keys, d.need)
	} else {
		made = t.rolesByRows(j, sides, keys)
	}
	r, role, guards, alone := made.relation, made.role, made.guards, made.alone
	only := func(condition *plan.Expr) func(*plan.Expr) *plan.Expr {
		return func(e *plan.Expr) *plan.Expr { return r.with(e.Name, plan.If(condition, e)) }
	}
	r.marks = nil
	for side, own := range sides {
		if j.lone[1-side] {
			own.remap(only(call(plan.OpNe, role, integer(1-side))))
			own.marks = optional(own.marks)
		}
		maps.Copy(r.env, own.env)
		if r.marks = append(r.marks, own.marks...); alone[side] != nil {
			r.marks = append(r.marks, alone[side].remap(only(equals(role, side))))
		}
	}
	for _, m := range optional(guards) {
		r.marks = append(r.marks, m.remap(only(equals(role, pair))))
	}
	for i, key := range j.keys {
		if id := key[left].expr.Column; j.merged()[id] && j.lone[right] && r.env[id] != nil {
			r.env[id] = r.with("key", call(plan.OpCase, equals(role, right), keys[right][i], r.env[id]))
		}
	}
	if len(j.options) > 0 {
		kept := make([]*plan.Expr, len(j.kinds))
		for i, kind := range j.kinds {
			kept[i] = plan.Or(equals(role, pair),
				plan.And(equals(role, left), plan.Bool(keepsLone(kind, left))), plan.And(equals(role, right), plan.Bool(keepsLone(kind, right))))
		}
		r.marks = append(r.marks, newMark(r.with("kept", bits(kept)), each(j.options), false))
	}
	t.limitPartings(r)
	return r
}

// pair is the role of a row that has both sides. That of any other is the side that stands alone in it.
const pair = 2

// roles is a join's pairs and its lone rows.
type roles struct {
	*relation
	role   *plan.Expr
	guards []*mark  // of the join's other conditions
	alone  [2]*mark // for a side that varies
}

// varies reports whether a change can decide if a row of one side is alone.
func (j *joining) varies(side int, sides [2]*relation) bool {
	return j.lone[side] && (len(sides[1-side].marks) > 0 || j.guarded())
}

// rolesByRows makes each lone row from the first of that row's pairs.
func (t *Tracer) rolesByRows(j *joining, sides [2]*relation, keys [2][]*plan.Expr) roles {
	var present [2]*plan.Expr
	var varies [2]bool
	for side, r := range sides {
		if varies[side] = j.varies(side, sides); varies[side] {
			present[side] = r.number()
		} else {
			present[side] = r.with("present", plan.Int(1))
		}
	}
	kind := map[[2]bool]plan.JoinType{{true, false}: plan.Left, {false, true}: plan.Right, {true, true}: plan.Full}[j.lone]
	r, guards := t.match(j, kind, sides, j.equalities(keys))
	paired := plan.And(call(plan.OpIsNotNull, present[left]), call(plan.OpIsNotNull, present[right]))

	parts := []*plan.Expr{plan.If(paired, plan.Int(pair))}
	var alone [2]*mark
	for side := range sides {
		lone := call(plan.OpIsNull, present[1-side])
		if varies[side] {
			var first *plan.Expr
			alone[side], first = t.loneness(j, side, r, slices.Concat(sides[1-side].marks, guards), present[side], paired)
			lone = plan.And(call(plan.OpIsNotNull, present[side]), first, call(plan.OpNe, alone[side].column, plan.Int(0)))
		}
		if j.lone[side] {
			parts = append(parts, plan.If(lone, integer(side)))
		}
	}
	role := r.explode("role", call("list_value", parts...), false)
	r.where(call(plan.OpIsNotNull, role))
	return roles{r, role, guards, alone}
}

// maxPartings is the most outer joins in which one repair takes a row's partners away.
const maxPartings = 2

// limitPartings drops the rows that need more. A row that could lose its partners is there both with them and alone, so the rows
// would double at each outer join.
func (t *Tracer) limitPartings(r *relation) {
	var partings []*plan.Expr
	for _, m := range r.marks {
		if m.parts {
			partings = append(partings, call(plan.OpCase, m.asWritten(), plan.Int(0), plan.Int(1)))
		}
	}
	if len(partings) > maxPartings {
		remark(&t.Beyond, "No repair was tried that takes a row's partners away in more than %d outer joins.", maxPartings)
		r.where(call(plan.OpLe, total(partings), plan.Int(maxPartings)))
	}
}

// loneness marks the settings under which a row of one side has no partner. First is true for just one of that row's pairs,
// from which the lone row is made.
func (t *Tracer) loneness(j *joining, side int, r *relation, partner []*mark, row, paired *plan.Expr) (m *mark, first *plan.Expr) {
	settings := t.loneSettings(j, side, &relation{node: compose.Filter(r.plan(), paired)}, partner)
	matched := r.with("matched", call(plan.OpCase, paired, satisfied(partner, settings), plan.Int(0)))
	columns := r.window([]*plan.Expr{row}, nil, call(plan.OpBitOrAll, matched), call(plan.OpRowNumber))
	return aloneMark(r, columns[0], settings, partner), equals(columns[1], 1)
}

// loneSettings lists the settings under which a side's rows are tested for partners. Only the query as written is, unless the join
// already keeps lone rows or the goal asks for a NULL.
func (t *Tracer) loneSettings(j *joining, side int, pairs *relation, partner []*mark) []change.Setting {
	if t.Rough = t.Rough || len(partner) > 0; len(partner) == 0 || !keepsLone(j.Type, side) && !j.wantsNull {
		return []change.Setting{nil}
	}
	operator := j.Origin()
	if !operator.Known() && j.Type == plan.Full { // it gives a rollup its grand total
		operator = j.Left.Origin()
	}
	return t.fewSettings(operator, pairs, partner)
}
