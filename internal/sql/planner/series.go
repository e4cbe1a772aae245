package planner

// This file plans range and generate_series as tables, without ever holding a long one as a list.

import (
	"errors"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// progression is a series whose members are the same distance apart.
type progression struct {
	start, step, count *plan.Expr // integers, which for times count microseconds
	member             *types.Type
}

// progressionOf takes a call of range or generate_series. It returns nil for times whose step may hold months.
func progressionOf(call *plan.Expr) (*progression, error) {
	start, stop, step := plan.Int(0), call.Args[0], plan.Int(1)
	if len(call.Args) > 1 {
		start, stop = call.Args[0], call.Args[1]
	}
	if len(call.Args) > 2 {
		step = call.Args[2]
	}
	member := plan.Member(call.Type)
	if member.Temporal() {
		moved, err := bind.Constant(plan.Must(plan.OpToMicros, plan.Must(plan.OpAdd, plan.Literal(time.Unix(0, 0).UTC(), types.Timestamp), step)))
		const shortestMonth = int64(28 * 24 * time.Hour / time.Microsecond)
		micros, known := moved.(int64)
		if err != nil || !known || max(micros, -micros) >= shortestMonth {
			return nil, nil //nolint:nilerr // the step is no constant
		}
		start, stop, step = plan.Must(plan.OpToMicros, start), plan.Must(plan.OpToMicros, stop), plan.Int(micros)
	}
	if step.Op == plan.OpLiteral && step.Value == int64(0) {
		return nil, errors.New("the step cannot be 0")
	}
	start, stop, step = start.Unplaced(), stop.Unplaced(), step.Unplaced()
	zero, one := plan.Int(0), plan.Int(1)
	var counts []*plan.Expr
	for _, way := range []struct{ ahead, behind, back plan.Op }{{plan.OpGt, plan.OpLt, plan.OpSub}, {plan.OpLt, plan.OpGt, plan.OpAdd}} {
		reaches, distance := plan.Must(way.behind, start, stop), plan.Must(plan.OpSub, stop, start)
		if call.Op == plan.OpRange {
			distance = plan.Must(way.back, distance, one)
		} else {
			reaches = plan.Or(reaches, plan.Must(plan.OpEq, start, stop))
		}
		counts = append(counts, plan.And(plan.Must(way.ahead, step, zero), reaches), plan.Must(plan.OpAdd, plan.Must("//", distance, step), one))
	}
	return &progression{start: start, step: step, count: plan.Must(plan.OpCase, append(counts, zero)...), member: member}, nil
}

// at returns the member at an index from 0.
func (s *progression) at(index *plan.Expr) *plan.Expr {
	value := plan.Must(plan.OpAdd, s.start, plan.Must(plan.OpMul, index, s.step))
	if s.member.Temporal() {
		return compose.Cast(plan.Must(plan.OpFromMicros, value), s.member)
	}
	return value
}

// batch is the length of the lists in which a series is made if its own length depends on the row.
const batch = 1 << 16

// numbered repeats each row of the input for each member of a list, and returns the member and its index from 0. Without an input
// it makes the members alone.
func numbered(origin plan.Origin, input plan.Node, list *plan.Expr, outer bool) (_ plan.Node, member, index *plan.Expr, err error) {
	defer compose.Recover(&err)
	var s *progression
	if list.Op == plan.OpRange || list.Op == plan.OpSeries {
		s = compose.Must(progressionOf(list))
	}
	if s != nil && input == nil {
		if count, err := bind.Constant(s.count); err == nil {
			scan := plan.NewScan(origin, &source.Range{Count: count.(int64)})
			return scan, s.at(scan.Columns()[0].Ref()), scan.Columns()[0].Ref(), nil
		}
	}
	if input == nil {
		input = oneRow()
	}
	if s == nil {
		node, members, index := zipped(origin, input, []*plan.Expr{list}, outer)
		return node, members[0], index, nil
	}
	size, count := plan.Int(batch), plan.Compute("count", s.count)
	count.Hidden = true
	batches := plan.Must("//", plan.Must(plan.OpAdd, count.Ref(), plan.Int(batch-1)), size)
	node, nth := indexes(origin, compose.Extend(input, count), batches, outer)
	before := plan.Must(plan.OpMul, nth, size)
	node, within := indexes(origin, node, plan.Must("least", size, count.Ref(), plan.Must(plan.OpSub, count.Ref(), before)), outer)
	index = plan.Must(plan.OpAdd, before, within)
	return node, s.at(index), index, nil
}

// indexes repeats each row so many times, and numbers its copies from 0.
func indexes(origin plan.Origin, input plan.Node, count *plan.Expr, outer bool) (plan.Node, *plan.Expr) {
	explode := compose.Must(plan.NewExplode(origin, input, plan.Must(plan.OpRange, count), "copies", "index", outer))
	return explode, explode.Member.Ref()
}

// zipped repeats each row for the members of some lists side by side, and returns those and their index from 0. The shorter lists
// are filled with NULL.
func zipped(origin plan.Origin, input plan.Node, all []*plan.Expr, outer bool) (_ plan.Node, members []*plan.Expr, index *plan.Expr) {
	var once []plan.Item
	var lengths []*plan.Expr
	for _, list := range all {
		if list.Type.Kind == types.KindNull {
			list = compose.Null(types.ListOf(types.Null))
		}
		item := plan.Compute("list", list)
		item.Hidden = true
		once, lengths = append(once, item), append(lengths, plan.Must("length", item.Ref()))
	}
	node := compose.Must(plan.NewProject(origin, input, append(plan.Keep(input.Columns()...), once...)))
	exploded, index := indexes(origin, node, plan.Must("greatest", lengths...), outer)
	for _, list := range once {
		members = append(members, plan.Must("element", list.Ref(), plan.Must(plan.OpAdd, index, plan.Int(1))))
	}
	return exploded, members, index
}
