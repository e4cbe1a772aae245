package trace

import (
	"maps"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

// The two sides of a join, as indexes.
const left, right = 0, 1

// joining is a join split into its keys and its other conditions. The trace still joins on the keys, so that it never
// becomes a cross product. The other conditions are traced as filters.
type joining struct {
	*plan.Join
	columns [2]plan.Set
	keys    [][2]*value
	equal   []plan.Op // for each key, = or IS NOT DISTINCT FROM
	others  []condition
	// kinds are the types that the join can have, its own first, with the option for each of the rest.
	kinds   []plan.JoinType
	options []*change.Option
	// lone says for each side whether its rows without a partner can matter.
	lone [2]bool
	// wantsNull is set if the goal asks for a NULL, which a row may get by losing its partners.
	wantsNull bool
}

// keepsLone reports whether a type of join keeps the rows of a side that match nothing.
func keepsLone(kind plan.JoinType, side int) bool {
	return kind == plan.Full || side == right && kind == plan.Right ||
		side == left && (kind == plan.Left || kind == plan.Anti || kind == plan.NotIn)
}

func (t *Tracer) join(n *plan.Join, d demand) *relation {
	if n.Type == plan.Scalar {
		return t.scalar(n, d)
	}
	if totals := totalsOf(n); totals != nil {
		return t.lookUp(n, totals, d)
	}
	j := t.takeApart(n, d)
	sides, keys := t.keysOf(j, t.trace(n.Left, j.demand(left, d)), t.trace(n.Right, j.demand(right, d)))
	if n.Type.Filters() {
		return t.semi(j, sides, keys, d)
	}
	return t.pairs(j, sides, keys, d)
}

// keysOf computes the keys of a join's traced sides.
func (t *Tracer) keysOf(j *joining, l, r *relation) (sides [2]*relation, keys [2][]*plan.Expr) {
	r.tellFrom(l)
	sides = [2]*relation{l, r}
	for side := range sides {
		for _, key := range j.keys {
			keys[side] = append(keys[side], t.compute(sides[side], key[side]))
		}
	}
	return sides, keys
}

func (t *Tracer) takeApart(n *plan.Join, d demand) *joining {
	j := &joining{Join: n, columns: [2]plan.Set{plan.SetOf(n.Left.Columns()...), plan.SetOf(n.Right.Columns()...)}, kinds: []plan.JoinType{n.Type}}
	scope := slices.Concat(n.Left.Columns(), n.Right.Columns())
	var others []*plan.Expr
	for i, e := range n.Conditions {
		pair, isKey := j.key(e)
		if !isKey && (i > 0 || n.Type != plan.NotIn) {
			others = append(others, e)
			continue
		}
		j.keys = append(j.keys, [2]*value{t.key(j, e, pair, left, scope), t.key(j, e, pair, right, scope)})
		j.equal = append(j.equal, e.Op)
	}
	for _, e := range others {
		if len(j.keys) > 0 {
			j.others = append(j.others, t.condition(n.Origin(), []*plan.Expr{e}, scope, d.counted || d.exact || keepsLone(n.Type, left) || keepsLone(n.Type, right)))
			continue
		}
		j.others = append(j.others, condition{value: &value{expr: e}})
		remark(&t.Gaps, "The condition of %s has no equality, so no change of it was tried: that would take a cross product.", t.name(n.Origin()))
	}
	j.wantsNull = plan.And(d.goal...).Has(func(e *plan.Expr) bool { return e.Op == plan.OpIsNull })
	possible := [2]bool{left: n.Type.Filters() || !t.rejectsPadding(d.goal, j.columns[right]), right: !t.rejectsPadding(d.goal, j.nullOnLeft())}
	for _, kind := range outerKinds[n.Type] {
		helps := func(side int) bool { return keepsLone(kind, side) && !keepsLone(n.Type, side) && possible[side] }
		if !helps(left) && !helps(right) || n.Correlated && kind != plan.Left { // a lateral join has no right rows of its own
			continue
		}
		if t.trusted[n.Origin()] && helps(right) {
			continue
		}
		if option := t.outerJoin(n, kind, len(j.options) > 0 && !n.Shared); option != nil {
			j.kinds, j.options = append(j.kinds, kind), append(j.options, option)
		}
	}
	for side := range j.lone {
		j.lone[side] = possible[side] && slices.ContainsFunc(j.kinds, func(kind plan.JoinType) bool { return keepsLone(kind, side) })
	}
	return j
}

// key splits an equality into its left and its right value, if it has one on each side.
func (j *joining) key(e *plan.Expr) ([2]*plan.Expr, bool) {
	if e.Op != plan.OpEq && e.Op != plan.OpSame {
		return [2]*plan.Expr{}, false
	}
	a, b := e.Args[0].Uncast(), e.Args[1].Uncast()
	if !j.columns[left].Covers(a) {
		a, b = b, a
	}
	return [2]*plan.Expr{a, b}, len(a.Reads()) > 0 && len(b.Reads()) > 0 && j.columns[left].Covers(a) && j.columns[right].Covers(b)
}

// merged returns the shared keys of the left side. If a repair makes the join a right or a full one, they take the right
// side's value in a row that has no left partner. A join that is written so already has a projection above it that does
// this.
func (j *joining) merged() plan.Set {
	set := plan.Set{}
	for _, key := range j.keys {
		if j.Shared && !keepsLone(j.Type, right) && !j.Type.Filters() {
			set[key[left].expr.Column] = true
		}
	}
	return set
}

func (j *joining) nullOnLeft() plan.Set {
	null, merged := maps.Clone(j.columns[left]), j.merged()
	maps.DeleteFunc(null, func(id plan.ID, _ bool) bool { return merged[id] })
	return null
}

// demand returns what is asked of one side. Its rows are pruned by the goal's conditions on its own columns, and by those on
// the other side's keys.
//
// That is not sound where the other side's lone rows matter: a row pruned here would leave its partner there alone, and
// so make up an answer. The exception is a merged key, which holds the same value in both rows.
func (j *joining) demand(side int, d demand) demand {
	other := 1 - side
	across := map[plan.ID][]*plan.Expr{}
	var present []*plan.Expr
	for i, key := range j.keys {
		if key[other].expr.Op == plan.OpColumn && len(key[other].swaps) == 0 {
			across[key[other].expr.Column] = key[side].variants()
		}
		if len(key[side].swaps) == 0 && !j.lone[side] && j.Type != plan.NotIn && j.equal[i] == plan.OpEq {
			present = append(present, call(plan.OpIsNotNull, key[side].expr))
		}
	}
	var goal []*plan.Expr
	merged := j.merged()
	for _, key := range j.keys {
		if len(key[left].swaps) > 0 {
			delete(merged, key[left].expr.Column)
		}
	}
	for _, g := range d.goal {
		onMerged := len(merged) > 0 && merged.Covers(g)
		switch {
		case j.columns[side].Covers(g) && (!j.lone[other] || onMerged):
			goal = append(goal, g)
		case j.columns[other].Covers(g) && j.Type != plan.NotIn && (!j.lone[side] || onMerged) && (side == right || !j.Type.Filters()):
			goal = append(goal, backtrace([]*plan.Expr{g}, across, nil)...)
		}
	}
	below := d.passing(append(goal, present...))
	below.ordered, below.exact = false, d.exact || j.lone[other]
	why := live
	if side == right && j.Type.Filters() {
		below.counted, below.exact, why = false, below.exact || d.counted, tested
	}
	for _, key := range j.keys {
		key[side].ask(below, why)
	}
	for _, c := range j.others {
		c.ask(below, why)
	}
	return below
}
