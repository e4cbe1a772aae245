package lineage

// This file finds where several rows come to have one key.

import (
	"fmt"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// different counts, for each list of expressions, the different values that it has in some rows.
func (b *blamer) different(s some, keys ...[]*plan.Expr) []int64 {
	if s.count == 0 {
		return make([]int64, len(keys))
	}
	rows := b.values(s)
	counts := b.together(lists.Map(keys, func(exprs []*plan.Expr) plan.Node {
		groups, _, _ := compose.Group(rows, exprs)
		count, _, _ := compose.Group(groups, nil, plan.Must(plan.OpCountRows))
		return count
	}))
	return lists.Map(counts, func(rows [][]any) int64 { return rows[0][0].(int64) })
}

// surplus counts the rows that are not the first with their key.
func (b *blamer) surplus(s some, keys []*plan.Expr) int64 { return s.count - b.different(s, keys)[0] }

// shared lists the first few keys that several rows have.
func (b *blamer) shared(s some, keys []*plan.Expr) string {
	groups, refs, calls := compose.Group(b.values(s), keys, plan.Must(plan.OpCountRows))
	return b.examples(compose.Filter(groups, plan.Must(plan.OpGt, calls[0], plan.Int(1))), refs...)
}

// varying names those of some expressions that have several values for one key.
func (b *blamer) varying(s some, keys, others []*plan.Expr) string {
	const mostLooked, mostNamed = 64, 3
	others = others[:min(len(others), mostLooked)]
	counts := b.different(s, append(lists.Map(others, func(e *plan.Expr) []*plan.Expr { return append(slices.Clip(keys), e) }), keys)...)
	var names []string
	for i, e := range others {
		if counts[i] > counts[len(others)] && len(names) < mostNamed {
			names = append(names, nameOfValue(e))
		}
	}
	if len(names) == 0 {
		return ""
	}
	return joined(names)
}

// repeatedValues takes rows of which several have one value of some expressions of an operator. It blames an expression that gives
// one value for different columns, and follows the columns that were the same already.
func (b *blamer) repeatedValues(s some, origin plan.Origin, keys []*plan.Expr, tested plan.Set) {
	columns := columnsRead(s.node, keys...)
	if i := slices.IndexFunc(keys, func(e *plan.Expr) bool { return e.Op != plan.OpColumn && (len(columns) == 0 || len(e.Reads()) > 0) }); i >= 0 && s.count > 0 {
		counts := b.different(s, keys, columns)
		if len(columns) == 0 {
			counts[1] = s.count
		}
		if made := counts[1] - counts[0]; made > 0 {
			b.blame(origin, keys[i], made, fmt.Sprintf("%s gives one value for different rows: %s.", spelling(origin, keys[i]), b.shared(s, keys)))
		}
	}
	if len(columns) > 0 {
		b.repeated(s, columns, tested)
	}
}

// repeated takes rows of which several may have one key. Tested has the columns that conditions above the node have read.
func (b *blamer) repeated(s some, keys []*plan.Expr, tested plan.Set) {
	if s.count < 2 || b.stops(s) {
		return
	}
	inputs := b.below(s)
	restated := func(i int) []*plan.Expr {
		return lists.Map(keys, func(key *plan.Expr) *plan.Expr { return inInput(s.node, i, key) })
	}
	follow := func(i int) {
		below := plan.Set{}
		for _, column := range tested.Columns(s.node.Columns()) {
			if e := inInput(s.node, i, column.Ref()); e != nil {
				below.AddReads(e)
			}
		}
		if f, ok := s.node.(*plan.Filter); ok {
			below.AddReads(f.Condition)
		}
		b.repeatedValues(inputs[i], s.origin, restated(i), below)
	}
	// blame notes the node as the cause of the surplus that its inputs do not have.
	blame := func(inherited int64, message string, because func()) {
		if made := b.surplus(s, keys) - inherited; made > 0 {
			b.blame(s.origin, nil, made, fmt.Sprintf("%s for one %s: %s.", message, named(keys), b.shared(s, keys)), b.gathered(because)...)
		}
	}
	nothing := func() {}
	join, joins := s.node.(*plan.Join)
	switch {
	case joins && !join.Type.Filters():
		b.repeatedByJoin(s, join, inputs, keys, tested)
		return
	case plan.Is[*plan.Scan](s.node) && len(inputs) == 0:
		blame(0, b.tableName(s.node.(*plan.Scan))+" already has several rows", nothing)
		return
	case len(inputs) == 0 || slices.Contains(restated(0), nil):
		blame(0, operatorName(s.origin)+" gives several rows", nothing)
		return
	}
	switch n := s.node.(type) {
	case *plan.Aggregate:
		blame(0, "The query also groups by "+b.varying(inputs[0], restated(0), plan.Exprs(n.Keys))+", and so gives several rows", func() { follow(0) })
	case *plan.Distinct:
		blame(0, "DISTINCT keeps rows that differ in "+b.varying(s, keys, plan.Refs(n.Columns()))+", and so gives several", func() { follow(0) })
	case *plan.Union:
		var inherited int64
		for i, in := range inputs {
			inherited += b.surplus(in, restated(i))
			follow(i)
		}
		blame(inherited, "Several sides of the union have a row", nothing)
	case *plan.Explode:
		blame(b.surplus(inputs[0], keys), "The list "+spelling(s.origin, n.List)+" gives several rows", nothing)
		follow(0)
	case *plan.Window:
		if len(tested.Items(n.Calls)) == 0 || len(n.Order) == 0 || !plan.ReadBy(n.Partition...).Covers(plan.Tuple(keys...)) {
			follow(0)
		} else if finer := b.varying(s, keys, n.Partition); finer != "" {
			blame(0, "The window also partitions by "+finer+", so its condition keeps several rows", func() { follow(0) })
		} else {
			blame(0, "The condition on "+spelling(s.origin, tested.Items(n.Calls)[0].Expr)+" keeps several rows", func() { follow(0) })
		}
	case *plan.Scan, *plan.Project, *plan.Filter, *plan.Flatten, *plan.Join, *plan.Sort, *plan.Limit, *plan.Recursion, *plan.LastRound:
		follow(0)
	}
}

// repeatedByJoin blames a join for the copies that it makes of a side which has the key. If the key has columns of both sides, a side
// is to blame for rows that are alike in its part of the key and in what it is joined by.
func (b *blamer) repeatedByJoin(s some, n *plan.Join, inputs []some, keys []*plan.Expr, tested plan.Set) {
	own := lists.Map(inputs, func(in some) []*plan.Expr { return columnsRead(in.node, keys...) })
	side := slices.IndexFunc(own, func(columns []*plan.Expr) bool { return len(columns) == len(keys) })
	var made int64
	var because []Cause
	if side >= 0 {
		if made = b.surplus(s, keys) - b.surplus(inputs[side], keys); made > 0 {
			other := inputs[1-side]
			because = b.gathered(func() {
				if theirs := joinKeys(n)[1-side]; len(theirs) > 0 {
					b.repeatedValues(other, s.origin, theirs, plan.Set{})
				}
			})
		}
		b.repeated(inputs[side], keys, tested)
	} else {
		own = lists.Map(inputs, func(in some) []*plan.Expr { return columnsRead(in.node, slices.Concat(keys, n.Conditions)...) })
		counts := b.different(s, keys, slices.Concat(own...))
		made = counts[1] - counts[0]
		for i, in := range inputs {
			b.repeated(in, own[i], tested)
		}
	}
	if made > 0 {
		b.blame(s.origin, nil, made, fmt.Sprintf("%s makes %s too many, by giving several for one %s: %s.",
			operatorName(s.origin), wording.Counted(made, "row"), named(keys), b.shared(s, keys)), because...)
	}
}
