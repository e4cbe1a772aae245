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
	for node := range plan.Throughout(root) {
		if _, ok := done[node]; ok {
			continue
		}
		inputs := lists.Map(node.Inputs(), func(input plan.Node) slackened { return done[input] })
		s := slacken(node, inputs)
		for i, c := range node.Columns() {
			if stage := plan.StageOf(node); stage == nil {
				break
			} else if _, noisy := done[stage.Root].slacks[stage.Root.Columns()[i].ID]; noisy { // a stage is not computed again for its slack
				s.slacks[c.ID] = nil
			}
		}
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
	case *plan.Distinct:
		keys := plan.Keep(plan.Visible(n.Columns())...)
		extra := own.compute(keys, below)
		for i := range extra {
			extra[i].Expr = plan.Must(plan.OpMax, extra[i].Expr)
		}
		if len(keys) == len(n.Columns()) {
			return slackened{compose.Must(plan.NewAggregate(origin, nodes[0], keys, extra)), own}
		}
	case *plan.Explode:
		return below.widened(n, compose.Must(plan.NewExplode(origin, nodes[0], n.List, n.Member.Table, n.Member.Name, n.Outer)))
	case *plan.Flatten:
		return below.widened(n, compose.Must(plan.NewFlatten(origin, nodes[0], n.Struct)))
	case *plan.Scan, *plan.Recursion, *plan.LastRound:
	}
	own = below.roughly()
	for i, input := range node.Inputs() {
		nodes[i] = narrowed(nodes[i], input)
	}
	for _, c := range node.Columns() {
		if plan.Is[*plan.Recursion](node) && hasFloats(c.Type) {
			own[c.ID] = nil
		}
	}
	return slackened{plan.WithInputs(node, nodes...), own}
}

// widened takes an Explode or a Flatten, and its copy over a rewritten input. It gives the copy the columns of the original.
func (s slacks) widened(original, copied plan.Node) slackened {
	passed, had := plan.SetOf(copied.Inputs()[0].Columns()...), plan.SetOf(original.Columns()...)
	made := slices.DeleteFunc(slices.Clone(copied.Columns()), func(c plan.Column) bool { return passed[c.ID] })
	items := plan.Keep(original.Columns()...)
	for i, item := range items {
		if passed[item.ID] {
			continue
		}
		if items[i].Expr, made = made[0].Ref(), made[1:]; hasFloats(item.Type) && s.noisy(original.Exprs()[0]) {
			s[item.ID] = nil
		}
	}
	for _, c := range copied.Inputs()[0].Columns() {
		if !had[c.ID] {
			items = append(items, plan.Keep(c)...)
		}
	}
	return slackened{compose.Project(copied, items...), s}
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
