package trace

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

// Bounds on what is read from a trace.
const (
	maxGroups      = 20_000 // combinations of marks
	maxPerGroup    = 200    // settings made from one of them
	maxWitnessSize = 64     // atoms of one condition whose values are kept
)

// Find traces the query, and returns settings under which some row passes the goal, those with the fewest and the
// smallest changes first. The empty setting is among them if no change is needed.
func (t *Tracer) Find(goal *plan.Expr) (found []change.Setting, err error) {
	defer compose.Recover(&err)
	t.asked = t.askedBy(goal)
	if t.trusted == nil && t.only == nil {
		t.trusted = t.trustedJoins()
	}
	d := demand{need: map[plan.ID]interest{}, goal: plan.Conjuncts(goal)}
	for _, g := range d.goal {
		if seeksMember(g) {
			d.want(sought, g)
		} else {
			d.want(live, g)
		}
	}
	r := t.trace(t.root, d)
	r.pursue(d.goal)
	return t.settingsIn(r), nil
}

// settingsIn lists the least settings under which a relation has each of its rows.
func (t *Tracer) settingsIn(r *relation) (found []change.Setting) {
	summary := summarize(r, t.Budget(maxGroups))
	t.noteTries(summary)
	rows := t.fetch(summary)
	if len(rows) > t.Budget(maxGroups) {
		remark(&t.Cuts, "Only the %d simplest combinations of changes were read from the trace.", t.Budget(maxGroups))
	}
	seen := map[string]bool{}
	for _, row := range rows {
		compose.Check(t.ctx.Err())
		for _, s := range t.settingsOf(r.marks, row) {
			if !seen[s.Key()] {
				found, seen[s.Key()] = append(found, s), true
			}
		}
	}
	slices.SortStableFunc(found, compare)
	return found
}

// noteTries sets Rough if a part of the trace turns an error into NULL, since the repaired query would fail there.
func (t *Tracer) noteTries(part plan.Node) {
	t.Rough = t.Rough || plan.HasExpr(part, func(e *plan.Expr) bool {
		return e.Has(func(part *plan.Expr) bool { return part.Op == "try" || part.Op == plan.OpTryCast })
	})
}

// compare orders settings by how little they change: few options, few conditions dropped, few guesses, small steps. Of two
// equal steps, the one that keeps the rows which pass now comes first.
func compare(a, b change.Setting) int {
	drops := func(s change.Setting) int {
		return len(s.Only(func(o *change.Option) bool { return o.Kind == change.Drop }))
	}
	return cmp.Or(len(a)-len(b), drops(a)-drops(b), a.Weight()-b.Weight(), slices.CompareFunc(a, b, func(x, y *change.Option) int {
		return cmp.Or(x.Choice.ID-y.Choice.ID, int(x.Kind)-int(y.Kind), cmp.Compare(x.Distance, y.Distance),
			int(ones(y.Lists)-ones(x.Lists)), cmp.Compare(x.After, y.After))
	}))
}

// summarize groups the traced rows by their marks. Each result row has a column for each mark, and then a witness: the
// values that the conditions tested in the row of the group that comes closest to passing them.
//
// If a row passes a condition as it is written, the other bits of that mark are cleared, since no change is needed there.
func summarize(r *relation, most int) plan.Node {
	var keys, distances, readings []*plan.Expr
	for _, m := range r.marks {
		if m.single {
			keys = append(keys, call(plan.OpCoalesce, m.column, plan.Int(0)))
			continue
		}
		keys = append(keys, call(plan.OpCase, m.asWritten(), plan.Int(1), m.column))
		if seen := m.readings(); len(seen) > 0 {
			failed := call(plan.OpNot, m.asWritten())
			readings = append(readings, plan.If(failed, plan.Tuple(seen...)))
			if distance := m.distance(); distance != nil {
				distances = append(distances, plan.If(failed, distance))
			}
		}
	}
	witness := plan.Tuple(slices.Concat(distances, []*plan.Expr{plan.Int(0)}, readings)...)
	keys = append(keys, plan.Bool(true)) // with no marks, there must still be no group where there is no row
	summary := &relation{node: r.plan()}
	grouped, closest := summary.group(keys, []*plan.Expr{call(plan.OpMin, witness)})
	columns, changes := lists.Map(keys[:len(r.marks)], grouped), []*plan.Expr(nil)
	for i, m := range r.marks {
		original := 1
		if m.single {
			original = 0
		}
		changes = append(changes, call(plan.OpCase, equals(columns[i], original), plan.Int(0), plan.Int(1)))
	}
	for i := range readings {
		columns = append(columns, plan.Part(closest[0], len(distances)+1+i))
	}
	return compose.Limit(summary.selecting("mark", append([]*plan.Expr{total(changes)}, columns...)...), int64(most)+1, 0)
}

// readings lists the columns of what a guard's atoms saw.
func (m *mark) readings() []*plan.Expr {
	return slices.DeleteFunc(slices.Concat(m.passed, m.operands), func(e *plan.Expr) bool { return e == nil })
}

// distance is how far a row lies outside a guard's range, or nil if the guard is no range of numbers or times.
func (m *mark) distance() *plan.Expr {
	atom := m.tunable()
	if atom == nil || !m.operands[0].Type.Numeric() && !m.operands[0].Type.Temporal() {
		return nil
	}
	value := plan.Measure(m.operands[0])
	var gaps []*plan.Expr
	for _, b := range []*change.Bound{atom.Low, atom.High} {
		if b != nil {
			gaps = append(gaps, call("abs", call(plan.OpSub, value, plan.Measure(plan.Literal(b.Value, m.operands[0].Type)))))
		}
	}
	if len(gaps) == 0 {
		return nil
	}
	return call("least", gaps...)
}

// settingsOf lists the settings under which the rows of one group exist.
func (t *Tracer) settingsOf(marks []*mark, row []any) []change.Setting {
	values, witnesses := row[1:1+len(marks)], row[1+len(marks):]
	settings := []change.Setting{nil}
	failing := map[*change.Choice]int{}
	for i, m := range marks {
		var witness map[string]any
		if !m.single && len(m.readings()) > 0 {
			witness, _ = witnesses[0].(map[string]any)
			witnesses = witnesses[1:]
		}
		for choice := range m.choices {
			// An operator that is used twice is changed in both places, which a mark for one of them cannot foresee.
			if failing[choice]++; failing[choice] > 1 {
				t.Rough = true
			}
		}
		var next []change.Setting
		own := m.allowed(values[i].(int64), witness)
		for _, s := range settings {
			for _, o := range own {
				if both, ok := s.With(o); ok && both.Weight() <= change.MaxWeight && both.Tuned() <= t.asked.numbers {
					next = append(next, both)
				} else if !ok && m.guard != nil {
					next = append(next, reconcile(s, o[0])...)
				}
			}
		}
		if settings = next; len(settings) > t.Budget(maxPerGroup) {
			remark(&t.Beyond, "Only the %d smallest ways to let one row through were tried.", t.Budget(maxPerGroup))
			slices.SortStableFunc(settings, compare)
			settings = settings[:t.Budget(maxPerGroup)]
		}
	}
	return settings
}

// reconcile handles two uses of one condition that each ask for a constant of their own. The wider of two widenings
// serves both; otherwise either may, and a run decides.
func reconcile(s change.Setting, o *change.Option) []change.Setting {
	first := s.Only(func(other *change.Option) bool { return other.Choice == o.Choice })[0]
	if first.Kind != change.Adjust || o.Kind != change.Adjust {
		return nil
	}
	second, _ := s.Only(func(other *change.Option) bool { return other != first }).With(change.Setting{o})
	switch {
	case first.Shape != o.Shape || !first.Widens || !o.Widens || first.Distance == o.Distance:
		return []change.Setting{s, second}
	case first.Distance > o.Distance:
		return []change.Setting{s}
	default:
		return []change.Setting{second}
	}
}

// allowed lists the settings that a value of the mark stands for.
func (m *mark) allowed(value int64, witness map[string]any) []change.Setting {
	if m.single {
		return m.settings[value : value+1]
	}
	var settings []change.Setting
	if witness != nil {
		readings, next := make([]change.Reading, len(m.operands)), 0
		take := func(column *plan.Expr) (value any) {
			if column != nil {
				value, next = witness[strconv.Itoa(next)], next+1
			}
			return value
		}
		for i, column := range m.passed {
			readings[i].Passed = take(column) == true
		}
		for i, column := range m.operands {
			readings[i].Value = take(column)
		}
		settings = each(m.guard.Loosen(readings))[1:]
	}
	for i, s := range m.settings {
		if value>>i&1 == 1 {
			settings = append(settings, s)
		}
	}
	return settings
}
