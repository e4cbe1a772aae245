package effects

// This file works out how far the order of a summation can move a float, which is its slack. Adding n terms in any order is
// wrong by less than n half units in the last place of the sum of their sizes. So a sum of three terms has almost no slack, one
// of whole numbers has none, and one whose terms cancel has more than its own size suggests.

import (
	"maps"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

const (
	// Unit is the gap between neighbouring floats, as a share of their size.
	Unit = 0x1p-52
	// Rough is the most slack that a sum has, as a share of the sizes of its terms, since the errors of very many mostly cancel.
	// It is also the slack of whatever has no rule here, as a share of its own size.
	Rough = 1e-11
	// wholeFloats is the size up to which every whole number is a float.
	wholeFloats = 0x1p53
)

// slacks has an entry for each column that depends on the order of a summation. The entry is nil if the slack is rough.
type slacks map[plan.ID]*plan.Expr

// slackened is a plan that gives the rows and the columns of another, and hidden columns with their slack.
type slackened struct {
	node   plan.Node
	slacks slacks
}

// withSlack rewrites a plan to compute the slack of its columns. A plan that sums no floats stays as it is.
func withSlack(root plan.Node) slackened {
	done := map[plan.Node]slackened{}
	for node := range plan.Nodes(root) {
		if _, ok := done[node]; ok {
			continue
		}
		inputs := lists.Map(node.Inputs(), func(input plan.Node) slackened { return done[input] })
		s := slacken(node, inputs)
		has := plan.SetOf(node.Columns()...)
		maps.DeleteFunc(s.slacks, func(id plan.ID, _ *plan.Expr) bool { return !has[id] })
		done[node] = s
	}
	return done[root]
}

// slacken rebuilds one operator over its rewritten inputs.
func slacken(node plan.Node, inputs []slackened) slackened {
	below, own, origin := slacks{}, slacks{}, node.Origin()
	for _, input := range inputs {
		maps.Copy(below, input.slacks)
	}
	nodes := lists.Map(inputs, func(s slackened) plan.Node { return s.node })
	if len(below) == 0 && slices.Equal(nodes, node.Inputs()) && !slices.ContainsFunc(node.Exprs(), below.noisy) {
		return slackened{node, own}
	}
	switch n := node.(type) {
	case *plan.Project:
		extra := own.compute(n.Items, below)
		return slackened{compose.Must(plan.NewProject(origin, nodes[0], slices.Concat(n.Items, extra))), own}
	case *plan.Aggregate:
		extra := own.aggregate(n.Calls, below)
		for _, key := range n.Keys {
			if below.noisy(key.Expr) {
				own[key.ID] = nil
			}
		}
		return slackened{compose.Must(plan.NewAggregate(origin, nodes[0], n.Keys, slices.Concat(n.Calls, extra))), own}
	case *plan.Window:
		window := *n
		window.Input, window.Calls = nodes[0], slices.Concat(n.Calls, own.aggregate(n.Calls, below))
		maps.Copy(own, below)
		return slackened{compose.Must(window.Complete(origin)), own}
	case *plan.Filter:
		return slackened{compose.Must(plan.NewFilter(origin, nodes[0], n.Condition)), below}
	case *plan.Sort:
		return slackened{compose.Must(plan.NewSort(origin, nodes[0], n.Keys)), below}
	case *plan.Limit:
		limit := compose.Must(plan.NewLimit(origin, nodes[0], n.Count, n.Offset))
		limit.InOrder = n.InOrder
		return slackened{limit, below}
	case *plan.Join:
		join := *n
		join.Left, join.Right = nodes[0], nodes[1]
		if n.Type == plan.Scalar {
			join.Right = narrowed(nodes[1], n.Right)
			maps.Copy(below, inputs[1].slacks.roughly())
		}
		return slackened{compose.Must(plan.NewJoin(origin, join)), below}
	case *plan.Union:
		return slackenUnion(n, inputs)
	case *plan.Scan, *plan.Flatten, *plan.Explode, *plan.Distinct, *plan.Recursion, *plan.LastRound:
	}
	own = below.roughly()
	passed := plan.Set{}
	for i, input := range node.Inputs() {
		nodes[i] = narrowed(nodes[i], input)
		passed.Add(input.Columns()...)
	}
	for _, c := range node.Columns() {
		if !passed[c.ID] && hasFloats(c.Type) && (len(node.Exprs()) == 0 || slices.ContainsFunc(node.Exprs(), below.noisy)) {
			own[c.ID] = nil
		}
	}
	return slackened{plan.WithInputs(node, nodes...), own}
}

func slackenUnion(n *plan.Union, inputs []slackened) slackened {
	values := lists.Map(n.Inputs(), func(input plan.Node) []*plan.Expr { return plan.Refs(plan.Visible(input.Columns())) })
	own, columns := slacks{}, slices.Clone(n.Columns())
	for i, c := range n.Columns() {
		for j, input := range inputs {
			if input.slacks.noisy(values[j][i]) {
				own[c.ID] = nil
			}
		}
		if _, noisy := own[c.ID]; noisy && c.Type.Kind == types.KindFloat {
			for j, input := range inputs {
				values[j] = append(values[j], input.slacks.of(values[j][i]))
			}
			slack := hidden(values[0][len(columns)]).Column
			own[c.ID], columns = slack.Ref(), append(columns, slack)
		}
	}
	branches := make([]plan.Node, len(inputs))
	for j, input := range inputs {
		branches[j] = compose.Select(input.node, values[j]...)
	}
	union := compose.Union(branches...)
	return slackened{compose.Alias(union, columns, plan.Refs(union.Columns())), own}
}

// narrowed drops the columns that a rewritten node has gained.
func narrowed(rewritten, original plan.Node) plan.Node {
	if len(rewritten.Columns()) == len(original.Columns()) {
		return rewritten
	}
	return compose.Project(rewritten, plan.Keep(original.Columns()...)...)
}

func hidden(e *plan.Expr) plan.Item {
	item := plan.Compute("slack", e)
	item.Hidden = true
	return item
}

// roughly gives the same columns, for where their slack was not computed.
func (s slacks) roughly() slacks {
	rough := slacks{}
	for id := range s {
		rough[id] = nil
	}
	return rough
}

// compute enters the items of a projection, and returns the further ones that give their slack.
func (s slacks) compute(items []plan.Item, below slacks) (extra []plan.Item) {
	for _, item := range items {
		if !below.noisy(item.Expr) {
			continue
		}
		if s[item.ID] = nil; item.Type.Kind == types.KindFloat {
			slack := hidden(below.of(item.Expr))
			s[item.ID], extra = slack.Ref(), append(extra, slack)
		}
	}
	return extra
}

// aggregate enters the calls of an aggregation or a window, and returns the further ones that their slack is made of.
func (s slacks) aggregate(calls []plan.Item, below slacks) (extra []plan.Item) {
	for _, call := range calls {
		e := call.Expr
		if !below.noisy(e) {
			continue
		}
		if s[call.ID] = nil; !plan.IsAggregate(e) || !slices.Contains([]plan.Op{plan.OpSum, plan.OpAvg, plan.OpMin, plan.OpMax}, e.Op) || e.Type.Kind != types.KindFloat {
			continue
		}
		over := func(op plan.Op, value *plan.Expr) *plan.Expr {
			extra = append(extra, hidden(plan.Must(op, value).WithClauses(plan.Clauses{Filter: e.Clauses().Filter})))
			return extra[len(extra)-1].Ref()
		}
		term := e.Args[0]
		switch {
		case term.Type.Kind != types.KindFloat: // the mean of exact numbers is rounded only as it is divided
			s[call.ID] = times(size(call.Ref()), compose.Float(2*Unit))
		case e.Op == plan.OpMin || e.Op == plan.OpMax:
			s[call.ID] = over(plan.OpMax, below.of(term))
		default:
			n, sizes := over(plan.OpCount, term), over(plan.OpSum, size(term))
			whole := plan.And(over("bool_and", plan.Must(plan.OpEq, term, plan.Must("floor", term))), plan.Must(plan.OpLe, sizes, compose.Float(wholeFloats)))
			slack := compose.If(whole, compose.Float(0), times(sizes, plan.Must("least", times(n, compose.Float(Unit)), compose.Float(Rough))))
			if below.noisy(term) {
				slack = plus(slack, over(plan.OpSum, below.of(term)))
			}
			if e.Op == plan.OpAvg {
				slack = plan.Must(plan.OpDiv, slack, n)
			}
			s[call.ID] = slack
		}
	}
	return extra
}

// picking lists the aggregates that choose among their values, and add none up.
var picking = []plan.Op{
	plan.OpMin, plan.OpMax, plan.OpList, "first", "last", "any_value", "arg_min", "arg_max", "mode", "median", "quantile_cont", "quantile_disc",
}

// noisy reports whether some float in a value can depend on the order of a summation. One that was rounded counts as exact.
func (s slacks) noisy(e *plan.Expr) bool {
	adds := func(e *plan.Expr) bool {
		return (e.Op == plan.OpAdd || e.Op == plan.OpSub) && e.Type.Kind == types.KindFloat
	}
	switch {
	case !hasFloats(e.Type), slices.Contains([]plan.Op{"round", "floor", "ceil", "trunc"}, e.Op):
		return false
	case e.Op == plan.OpColumn:
		_, ok := s[e.Column]
		return ok
	case plan.IsAggregate(e) && !slices.Contains(picking, e.Op) && e.Type.Kind == types.KindFloat, e.Op == "list_sum", adds(e) && slices.ContainsFunc(e.Args, adds):
		return true
	default:
		return slices.ContainsFunc(e.Args, s.noisy)
	}
}

// of gives the slack of a float, which can be NULL or not finite where the float is.
func (s slacks) of(e *plan.Expr) *plan.Expr {
	if !s.noisy(e) {
		return compose.Float(0)
	}
	rounding := times(size(e), compose.Float(Unit))
	switch e.Op {
	case plan.OpColumn:
		if s[e.Column] != nil {
			return s[e.Column]
		}
	case plan.OpAdd, plan.OpSub: // in another order, a term can be rounded beside any of the others
		return plus(plus(s.of(e.Args[0]), s.of(e.Args[1])), times(termSizes(e), compose.Float(2*Unit)))
	case plan.OpMul:
		return plus(plus(times(s.of(e.Args[0]), size(e.Args[1])), times(s.of(e.Args[1]), size(e.Args[0]))), rounding)
	case plan.OpDiv:
		return plus(plan.Must(plan.OpDiv, plus(s.of(e.Args[0]), times(s.of(e.Args[1]), size(e))), size(e.Args[1])), rounding)
	case plan.OpNegate, "abs", "nullif":
		return s.of(e.Args[0])
	case plan.OpCast:
		if e.Type.Native == "" {
			return s.of(e.Args[0])
		}
	case plan.OpCoalesce, "greatest", "least":
		return plan.Must("greatest", lists.Map(e.Args, s.of)...)
	case plan.OpCase:
		args := slices.Clone(e.Args)
		for i, arg := range args {
			if i%2 == 1 || i == len(args)-1 {
				args[i] = s.of(arg)
			}
		}
		return plan.Must(plan.OpCase, args...)
	}
	return times(size(e), compose.Float(Rough))
}

// termSizes adds up the sizes of the terms in a chain of additions.
func termSizes(e *plan.Expr) *plan.Expr {
	if e.Op != plan.OpAdd && e.Op != plan.OpSub || e.Type.Kind != types.KindFloat {
		return size(e)
	}
	return plus(termSizes(e.Args[0]), termSizes(e.Args[1]))
}

func hasFloats(t *types.Type) bool {
	return t.Has(func(part *types.Type) bool { return part.Kind == types.KindFloat })
}

func size(e *plan.Expr) *plan.Expr     { return plan.Must("abs", compose.Must(plan.Cast(e, types.Float))) }
func plus(a, b *plan.Expr) *plan.Expr  { return plan.Must(plan.OpAdd, a, b) }
func times(a, b *plan.Expr) *plan.Expr { return plan.Must(plan.OpMul, a, b) }
