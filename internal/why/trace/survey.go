package trace

import (
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
	"github.com/wherefore-kernel/wherefore/internal/why/hold"
)

// survey holds the constants that are worth trying in the conditions below an operator, as found from the operator's input.
type survey struct {
	tuned map[*change.Choice][]*change.Option
	// estimates holds the value of each further aggregate that was asked for.
	estimates []int64
	first     []change.Setting // to be tried before all others
}

// hold keeps a relation in the engine, if its inputs are large, so that a survey and the trace read them once between
// them. Only the marks and what the expressions read are left. It returns the number of rows, or Unknown.
func (t *Tracer) hold(r *relation, exprs []*plan.Expr) int64 {
	if !hold.Worth(r.plan()) {
		return Unknown
	}
	return t.keep(r, exprs)
}

// survey reads the values that the marks' constants are compared with, and so finds the other constants to try.
func (t *Tracer) survey(r *relation, marks []*mark, estimates ...*plan.Expr) survey {
	tunable := slices.DeleteFunc(slices.Clone(marks), func(m *mark) bool { return m.tunable() == nil })
	operands := lists.Map(tunable, func(m *mark) *plan.Expr { return m.operands[0] })
	s := survey{tuned: map[*change.Choice][]*change.Option{}}
	var values []change.Survey
	values, s.estimates = t.look(r, operands, estimates)
	for i, m := range tunable {
		s.tuned[m.guard.Choice] = append(s.tuned[m.guard.Choice], t.tune(m.guard, m.tunable(), values[i], math.MaxInt)...)
	}
	return s
}

// tune lists at most so many other constants for an atom, and says so if those are not all.
func (t *Tracer) tune(g *change.Guard, atom *change.Atom, values change.Survey, most int) []*change.Option {
	values.Asked, values.Effort = t.meeting, t.effort()
	options, all := atom.Tune(t.withOutsider(g, atom, values), most)
	if !all {
		remark(&t.Cuts, "Only nearby and round constants were tried in %s.", t.name(g.Choice.Operator))
	}
	return options
}

// withOutsider adds to the survey of an equality a value that only other rows have. The survey has read just the rows that can affect
// the answer, and where those stand in its way, the constant that is needed may be one that none of them has.
func (t *Tracer) withOutsider(g *change.Guard, atom *change.Atom, s change.Survey) change.Survey {
	i := slices.IndexFunc(t.blocking, func(n *plan.Filter) bool { return n.Origin() == g.Choice.Operator })
	if i < 0 || !atom.Selects(s.Values) {
		return s
	}
	filter := t.blocking[i]
	for _, written := range change.NewGuard(g.Choice, plan.Conjuncts(filter.Condition), t.fold).Atoms {
		if written.Test.Span == atom.Test.Span && written.Operand != nil && written.Operand.Type.Equal(atom.Operand.Type) {
			all, _ := t.look(&relation{node: filter.Input}, []*plan.Expr{operandOf(written)}, nil)
			return atom.WithOutsider(s, all[0])
		}
	}
	return s
}

// look reads the distinct values of some operands, and some integer aggregates, in one pass.
func (t *Tracer) look(r *relation, operands, estimates []*plan.Expr) (values []change.Survey, totals []int64) {
	calls := slices.Clone(estimates)
	for _, operand := range operands {
		distinct := call(plan.OpList, operand)
		distinct.Distinct, calls = true, append(calls, distinct)
	}
	if len(calls) == 0 {
		return nil, nil
	}
	look := &relation{node: r.plan()}
	_, columns := look.group(nil, calls)
	for i, list := range columns[len(estimates):] {
		member := plan.NewColumn("value", list.Type.Elem)
		list = look.with("values", call("list_filter", list, plan.Lambda(member, call(plan.OpIsNotNull, member.Ref()))))
		few := plan.If(call(plan.OpLe, call("length", list), integer(max(maxSurveyed, t.Budget(maxSurveyed)))), list)
		columns[len(estimates)+i] = plan.Tuple(few, call("element", list, plan.Int(1)), call("element", list, plan.Int(-1)))
	}
	for _, value := range t.fetch(look.selecting("survey", columns...))[0] {
		if found, ok := value.(map[string]any); ok {
			few, _ := found["0"].([]any)
			values = append(values, change.Survey{Values: few, Min: found["1"], Max: found["2"]})
		} else {
			totals = append(totals, value.(int64))
		}
	}
	return values, totals
}
