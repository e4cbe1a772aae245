package sparksql

// This file says which recursive queries Spark runs as DuckDB does.

import (
	"slices"
	"strconv"

	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// mostRounds is where Spark fails a recursion. Each round can be a job.
const mostRounds = 10_000

// Recursive refuses all but a UNION ALL in which each row comes from one row of the round before.
func (d *spark) Recursive(n *plan.Recursion, inOrder bool) string {
	switch {
	case !n.All:
		d.refuse("a recursive query needs UNION ALL")
	case inOrder:
		d.refuse("a LIMIT on a recursive query needs an ORDER BY, and cannot end it")
	case !linear(n.Inputs()[1], n.Rounds):
		d.refuse("a recursive query can read itself only once, and not under a grouping, a window, a limit, a set operation or a subquery")
	}
	return " MAX RECURSION LEVEL " + strconv.Itoa(mostRounds)
}

// linear reports whether a plan reads the last round once, and through nothing but maps, filters and joins.
func linear(node plan.Node, rounds plan.Rounds) bool {
	readers := slices.DeleteFunc(slices.Clone(node.Inputs()), func(input plan.Node) bool { return !rounds.Reads(input) })
	if len(readers) != 1 {
		return plan.Is[*plan.LastRound](node)
	}
	passes := node.Properties().RowByRow && !plan.Is[*plan.Union](node)
	if join, ok := node.(*plan.Join); ok && readers[0] == join.Left {
		passes = join.Type != plan.Right && join.Type != plan.Full
	}
	return passes && linear(readers[0], rounds)
}
