package search

// This file works out which columns of a large query's result each operator and expression can change. A slip shows in the columns that
// it reaches, so the likeliest places are those that reach all the wrong columns and few of the right ones.

import (
	"maps"
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
	"github.com/wherefore-kernel/wherefore/internal/why/outline"
)

// reach has, for each place in a query, the columns of the result that depend on it.
type reach struct {
	wrong, right plan.Set
	read         plan.Set // the columns at any depth on which those depend
	anyWrong     bool     // it is only known that one of the wrong columns is so
	operators    map[plan.Origin]plan.Set
	items        map[*lazy.Frame]map[plan.Span]plan.Set
}

// reachOf follows the columns that an attempt's symptom, or else the question, speaks of.
func (s *searcher) reachOf(a *attempt) *reach {
	r := &reach{wrong: plan.Set{}, right: plan.Set{}, read: plan.Set{}, operators: map[plan.Origin]plan.Set{}, items: map[*lazy.Frame]map[plan.Span]plan.Set{}}
	columns := plan.Visible(a.root.Columns())
	if s.Expected == nil {
		r.anyWrong = true
		if match, err := s.Match(a.root); err == nil {
			r.wrong = plan.ReadBy(match)
		}
	} else {
		for i, j := range a.symptom.Pair {
			if j >= 0 && maps.Equal(a.symptom.Wanted.Values[i].Counts, a.symptom.Got.Values[j].Counts) {
				r.right.Add(columns[j])
			} else if j >= 0 {
				r.wrong.Add(columns[j])
			}
		}
	}
	stages := plan.Stages(a.root)
	for _, c := range slices.Concat(r.wrong.Columns(columns), r.right.Columns(columns)) {
		needs := map[*plan.Stage]plan.Set{}
		r.follow(c, a.root, plan.SetOf(c), needs)
		for _, stage := range slices.Backward(stages) {
			if needs[stage] != nil {
				r.follow(c, stage.Root, needs[stage], needs)
			}
		}
	}
	return r
}

// follow notes that a column of the result depends on a node's rows, and on some of its columns.
func (r *reach) follow(result plan.Column, node plan.Node, need plan.Set, needs map[*plan.Stage]plan.Set) {
	maps.Copy(r.read, need)
	if stage := plan.StageOf(node); stage != nil {
		below := made(needs, stage)
		for i, c := range node.Columns() {
			if need[c.ID] {
				below.Add(stage.Root.Columns()[i])
			}
		}
		return
	}
	if join, ok := node.(*plan.Join); ok && join.Type == plan.Left && len(need.Columns(join.Right.Columns())) == 0 {
		r.follow(result, join.Left, need, needs) // it could only repeat rows, which the audit finds
		return
	}
	made(r.operators, node.Origin()).Add(result)
	call := change.Call(node.Origin())
	if r.items[call] == nil {
		r.items[call] = map[plan.Span]plan.Set{}
	}
	group, groups := node.(*plan.Aggregate)
	for _, item := range node.Properties().Computes {
		if !item.Expr.Span.Known() {
			continue
		}
		if reached := made(r.items[call], item.Expr.Span); need[item.ID] || groups && len(plan.SetOf(item.Column).Items(group.Calls)) == 0 {
			reached.Add(result)
		}
	}
	below := compose.NeededBelow(node, need)
	for _, input := range node.Inputs() {
		r.follow(result, input, plan.SetOf(below.Columns(input.Columns())...), needs)
	}
}

// made returns the set that a map has for a key, and adds an empty one if it has none.
func made[K comparable](sets map[K]plan.Set, key K) plan.Set {
	if sets[key] == nil {
		sets[key] = plan.Set{}
	}
	return sets[key]
}

// of lists the sets of columns that a piece can change: those of the expressions around it, or else that of its operator.
func (r *reach) of(piece outline.Piece, operator plan.Origin) (reached []plan.Set) {
	for span, columns := range r.items[piece.Call] {
		if piece.At.Known() && span.Arg == piece.At.Arg && span.Start <= piece.At.Start && piece.At.End <= span.End {
			reached = append(reached, columns)
		}
	}
	if len(reached) == 0 {
		return []plan.Set{r.operators[operator]}
	}
	return reached
}

// The bits against a change that leaves a wrong column as it is, that leaves all, and for each doubling of the right ones that it reaches.
const leavesOne, leavesAll, perDoubling = 4, 12, 1.5

// against says in bits how much speaks against a change that reaches just some sets of columns.
func (r *reach) against(reached ...plan.Set) (bits float64) {
	count := func(columns plan.Set) (n float64) {
		for id := range columns {
			if slices.ContainsFunc(reached, func(set plan.Set) bool { return set[id] }) {
				n++
			}
		}
		return n
	}
	if wrong, all := count(r.wrong), float64(len(r.wrong)); wrong < all && (wrong == 0 || !r.anyWrong) {
		bits = leavesOne + (leavesAll-leavesOne)*(1-wrong/all)
	}
	return bits + perDoubling*math.Log2(1+count(r.right))
}
