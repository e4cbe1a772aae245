package audit

// This file runs the checks side by side, so that the questions which they ask at the same stage reach the engine as one query.

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// check is the search for one kind at one node. It runs as a coroutine, which waits while its probes are run. A probe is a plan that
// gives few rows.
type check struct {
	*auditor
	kind  kind
	node  plan.Node
	found []*Finding

	work []func()
	wait func(probes []plan.Node) bool
}

// then adds to what the check does when it is next run.
func (c *check) then(work func()) *check {
	c.work = append(c.work, work)
	return c
}

// report records a finding at a node.
func (c *check) report(node plan.Node, f *Finding) {
	f.Kind, f.Operator, f.node, f.check = c.kind.name, node.Origin(), node, c
	c.found = append(c.found, f)
}

// run does the check's work. A failure becomes a note.
func (c *check) run(wait func([]plan.Node) bool) {
	work := c.work
	c.work, c.wait = nil, wait
	for _, do := range work {
		if err := attempt(do); err != nil {
			c.unchecked[c.kind.name]++
			reason, _, _ := strings.Cut(err.Error(), "\n")
			c.note(fmt.Sprintf("%s was not fully checked for %s: %s.", c.place(), c.kind.name, strings.TrimSuffix(reason, ".")))
		}
	}
}

func attempt(do func()) (err error) {
	defer compose.Recover(&err)
	do()
	return nil
}

// place names the check's operator, or the nearest one below that the user wrote.
func (c *check) place() string {
	node := c.node
	for !node.Origin().Known() && len(node.Inputs()) > 0 {
		node = node.Inputs()[0]
	}
	return named(node.Origin())
}

// answer is what a probe gave.
type answer struct {
	rows [][]any
	err  error
}

// together runs checks until all have ended. In each round it answers the probes that they wait for.
func (a *auditor) together(checks []*check) {
	var waiting []func() ([]plan.Node, bool)
	var asked []plan.Node
	advance := func(next func() ([]plan.Node, bool)) {
		if probes, more := next(); more {
			waiting, asked = append(waiting, next), append(asked, probes...)
		}
	}
	for _, c := range checks {
		next, stop := iter.Pull(c.run)
		defer stop()
		advance(next)
	}
	for len(waiting) > 0 && a.ctx.Err() == nil {
		a.answer(asked)
		round := waiting
		waiting, asked = nil, nil
		for _, next := range round {
			advance(next)
		}
	}
}

// batch is the most probes in one query, whose text grows with the square of their number.
const batch = 16

func (a *auditor) answer(asked []plan.Node) {
	var fresh []plan.Node
	for _, probe := range asked {
		if _, known := a.answers[probe]; !known {
			a.answers[probe], fresh = answer{}, append(fresh, probe)
		}
	}
	for probes := range slices.Chunk(fresh, batch) {
		a.answerAtOnce(probes)
	}
}

// answerAtOnce runs probes as one query. If that fails it halves them, so that only the probe at fault goes unanswered.
func (a *auditor) answerAtOnce(probes []plan.Node) {
	results, err := a.session.Together(a.ctx, probes)
	if half := len(probes) / 2; err != nil && half > 0 && a.ctx.Err() == nil {
		a.answerAtOnce(probes[:half])
		a.answerAtOnce(probes[half:])
		return
	}
	for i, probe := range probes {
		if a.answers[probe] = (answer{err: err}); err == nil {
			a.answers[probe] = answer{rows: results[i]}
		}
	}
}

var errRounds = errors.New("its rows depend on the rounds of a recursion")

// fetch returns the rows of each probe.
func (c *check) fetch(probes ...plan.Node) [][][]any {
	if slices.ContainsFunc(probes, func(probe plan.Node) bool { return !c.standsAlone(probe, nil, false) }) {
		compose.Check(errRounds)
	}
	if len(probes) > 0 && !c.wait(probes) {
		compose.Check(context.Canceled)
	}
	return lists.Map(probes, func(probe plan.Node) [][]any { return compose.Must(c.answers[probe].rows, c.answers[probe].err) })
}

// standsAlone reports whether a part of the plan can be run by itself. It cannot if it reads the last round of a recursion above it, or
// if it has a recursion without the limit that ends that in the query.
func (a *auditor) standsAlone(node plan.Node, within []plan.ID, cut bool) bool {
	if last, ok := node.(*plan.LastRound); ok {
		return slices.Contains(within, last.Rounds.ID)
	}
	if recursion, ok := node.(*plan.Recursion); ok {
		if within = append(slices.Clip(within), recursion.Rounds.ID); !cut && a.endless(recursion) {
			return false
		}
	}
	limit, limits := node.(*plan.Limit)
	cut = cut || limits && limit.InOrder && limit.Origin().Known()
	return !slices.ContainsFunc(node.Inputs(), func(input plan.Node) bool { return !a.standsAlone(input, within, cut) })
}

// endless reports whether the query takes only the first rows of a recursion, which so need not end.
func (a *auditor) endless(recursion plan.Node) bool {
	for node := a.parents[recursion]; node != nil; node = a.parents[node] {
		if limit, ok := node.(*plan.Limit); ok {
			return limit.InOrder
		}
	}
	return false
}

// totals returns aggregates over all of a plan's rows.
func (c *check) totals(rows plan.Node, calls ...*plan.Expr) []any {
	return c.fetch(total(rows, calls...))[0][0]
}

// counts counts the rows of each plan.
func (c *check) counts(plans ...plan.Node) []int64 {
	probes := lists.Map(plans, func(rows plan.Node) plan.Node { return total(rows, countRows()) })
	return lists.Map(c.fetch(probes...), func(rows [][]any) int64 { return whole(rows[0][0]) })
}

func (c *check) count(rows plan.Node) int64 { return c.counts(rows)[0] }

// any reports whether a plan has a row.
func (c *check) any(rows plan.Node) bool { return c.count(atLeast(rows, 1)) > 0 }

// atLeast gives so many of a plan's rows, or more. It stops reading early where a limit needs no sort.
func atLeast(rows plan.Node, n int64) plan.Node {
	if !plan.InSourceOrder(rows) {
		return rows
	}
	return compose.Must(plan.NewFirst(plan.Origin{}, rows, n, 0))
}

// probeKey identifies a probe that several checks may ask for.
type probeKey struct {
	node  plan.Node
	asked string
}

// repeats returns the probe that counts the values of a key which several rows have. A NULL is no value.
func (a *auditor) repeats(rows plan.Node, key []*plan.Expr) plan.Node {
	return a.shared("repeats", rows, key, func() plan.Node {
		groups, _, counts := compose.Group(compose.Filter(rows, lists.Map(key, notNull)...), key, countRows())
		return total(compose.Filter(groups, above(counts[0], 1)), countRows())
	})
}

// shared builds the probe that asks a question of some expressions over a node, unless a check has already.
func (a *auditor) shared(question string, node plan.Node, exprs []*plan.Expr, build func() plan.Node) plan.Node {
	k := probeKey{node, question + strings.Join(lists.Map(exprs, (*plan.Expr).Key), ",")}
	if a.probes[k] == nil {
		a.probes[k] = build()
	}
	return a.probes[k]
}

func total(rows plan.Node, calls ...*plan.Expr) plan.Node {
	node, _, _ := compose.Group(rows, nil, calls...)
	return node
}

// whole reads a count, or a sum of counts. The sum of none is NULL.
func whole(value any) int64 {
	if d, ok := value.(types.Decimal); ok {
		return d.Rat().Num().Int64()
	}
	n, _ := value.(int64)
	return n
}

// call is plan.Call for arguments of the user's, whose types may not fit.
func call(op plan.Op, args ...*plan.Expr) *plan.Expr { return compose.Must(plan.Call(op, args...)) }

func countRows() *plan.Expr                  { return plan.Must(plan.OpCountRows) }
func countIf(test *plan.Expr) *plan.Expr     { return call(plan.OpCount, plan.If(test, plan.Int(1))) }
func isNull(e *plan.Expr) *plan.Expr         { return call(plan.OpIsNull, e) }
func notNull(e *plan.Expr) *plan.Expr        { return call(plan.OpIsNotNull, e) }
func above(e *plan.Expr, n int64) *plan.Expr { return call(plan.OpGt, e, plan.Int(n)) }
func equals(e *plan.Expr, n int64) *plan.Expr {
	return call(plan.OpEq, e, plan.Int(n))
}

func countDistinct(values ...*plan.Expr) *plan.Expr {
	value := values[0]
	if len(values) > 1 {
		value = plan.Tuple(values...)
	}
	count := call(plan.OpCount, value)
	count.Distinct = true
	return count
}
