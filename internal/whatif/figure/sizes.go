package figure

// This file follows the size of the terms that a column is made of. What is left of a million less a million has the noise of a
// million.

import (
	"maps"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// sizes has, for each column whose terms may be larger than itself, their size.
type sizes map[plan.ID]*plan.Expr

// withSizes adds columns for the sizes of the wanted ones. It looks no further down than a join or a union, and at the terms
// within each row of a sum only if inRows is set.
func withSizes(node plan.Node, wanted plan.Set, inRows bool) (plan.Node, sizes) {
	below := func(input plan.Node, items []plan.Item) (plan.Node, sizes) {
		read := maps.Clone(wanted)
		for _, item := range items {
			for _, id := range item.Expr.Reads() {
				read[id] = read[id] || wanted[item.ID]
			}
		}
		return withSizes(input, read, inRows)
	}
	// extended appends an item for each size that there is.
	extended := func(items []plan.Item, size func(*plan.Expr) *plan.Expr) ([]plan.Item, sizes) {
		all, found := slices.Clip(items), sizes{}
		for _, item := range items {
			if !wanted[item.ID] {
				continue
			}
			if e := size(item.Expr); e != nil {
				all = append(all, plan.Compute("size", e))
				found[item.ID] = all[len(all)-1].Ref()
			}
		}
		return all, found
	}
	var rebuilt plan.Node
	var found sizes
	var err error
	switch n := node.(type) {
	case *plan.Project:
		input, s := below(n.Input, n.Items)
		var items []plan.Item
		items, found = extended(n.Items, s.of)
		rebuilt, err = plan.NewProject(n.Origin(), input, items)
	case *plan.Aggregate:
		input, s := below(n.Input, n.Calls)
		var calls []plan.Item
		calls, found = extended(n.Calls, s.ofCalls(inRows))
		rebuilt, err = plan.NewAggregate(n.Origin(), input, n.Keys, calls)
	case *plan.Window:
		window, s := *n, sizes(nil)
		window.Input, s = below(n.Input, n.Calls)
		window.Calls, found = extended(n.Calls, s.ofCalls(inRows))
		maps.Copy(found, s)
		rebuilt, err = window.Complete(n.Origin())
	case *plan.Filter:
		rebuilt, found = below(n.Input, nil)
		rebuilt, err = plan.NewFilter(n.Origin(), rebuilt, n.Condition)
	case *plan.Sort:
		rebuilt, found = below(n.Input, nil)
		rebuilt = compose.Sort(rebuilt, n.Keys...)
	case *plan.Limit:
		if !n.InOrder {
			rebuilt, found = below(n.Input, nil)
			rebuilt = compose.Limit(rebuilt, n.Count, n.Offset)
		}
	case *plan.Scan, *plan.Flatten, *plan.Explode, *plan.Join, *plan.Distinct, *plan.Union, *plan.Recursion, *plan.LastRound:
	}
	if len(found) == 0 || err != nil {
		return node, nil
	}
	return rebuilt, found
}

func (s sizes) ofCalls(inRows bool) func(*plan.Expr) *plan.Expr {
	return func(e *plan.Expr) *plan.Expr {
		op := e.Op
		if op == plan.OpFineSum { // a size needs few digits
			op = plan.OpSum
		}
		switch {
		case op != plan.OpSum && op != plan.OpAvg || e.Distinct || e.HasClauses() || !isDouble(e.Args[0].Type):
			return nil
		case inRows:
			return call(op, s.orOwn(e.Args[0]))
		default:
			return call(op, magnitude(e.Args[0]))
		}
	}
}

func magnitude(e *plan.Expr) *plan.Expr { return call("abs", compose.Cast(e, types.Float)) }

func (s sizes) orOwn(e *plan.Expr) *plan.Expr {
	if size := s.of(e); size != nil {
		return size
	}
	return magnitude(e)
}

// of gives nil for an expression that is as large as its terms.
func (s sizes) of(e *plan.Expr) *plan.Expr {
	if !isDouble(e.Type) {
		return nil
	}
	if e.Op == plan.OpColumn {
		return s[e.Column]
	}
	args, larger := slices.Clone(e.Args), e.Op == plan.OpAdd || e.Op == plan.OpSub
	switch e.Op {
	case plan.OpNegate, "abs":
		return s.of(args[0])
	case plan.OpAdd, plan.OpSub, plan.OpMul, plan.OpDiv, plan.OpCase, plan.OpCoalesce:
	default:
		return nil
	}
	for i, arg := range args {
		if e.Op == plan.OpCase && i%2 == 0 && i < len(args)-1 {
			continue // a condition
		}
		if args[i] = s.of(arg); args[i] == nil {
			args[i] = magnitude(arg)
		} else {
			larger = true
		}
	}
	switch {
	case !larger:
		return nil
	case e.Op == plan.OpMul:
		return call("greatest", call(plan.OpMul, args[0], magnitude(e.Args[1])), call(plan.OpMul, magnitude(e.Args[0]), args[1]))
	case e.Op == plan.OpDiv:
		return call(plan.OpDiv, args[0], magnitude(e.Args[1]))
	case e.Op == plan.OpSub:
		return call(plan.OpAdd, args...)
	default:
		return call(e.Op, args...)
	}
}
