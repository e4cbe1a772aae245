package trace

// This file keeps the cost of a trace in proportion to the query. Every budget counts work, so that no result depends on the machine.

import (
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/why/hold"
)

// Budget scales a budget by the tracer's effort.
func (t *Tracer) Budget(usual int) int {
	const most = 1 << 40 // leaves room for products
	return int(max(1, min(float64(usual)*t.effort(), most)))
}

func (t *Tracer) effort() float64 {
	if t.Effort <= 0 || math.IsNaN(t.Effort) {
		return 1
	}
	return t.Effort
}

// The settings that all the aggregates and windows of a query share, and the least that each of them gets.
const (
	sharedSettings = 4 * maxSettings
	ownSettings    = maxSettings / 10
)

// mostSettings gives the number of settings under which one operator may be worked out.
func (t *Tracer) mostSettings() int {
	operators := map[plan.Origin]bool{}
	for n := range plan.Nodes(t.root) {
		if plan.Is[*plan.Aggregate](n) || plan.Is[*plan.Window](n) {
			operators[n.Origin()] = true
		}
	}
	return t.Budget(min(maxSettings, max(ownSettings, sharedSettings/max(1, len(operators)))))
}

// The most groupings that lie above each other in one statement, for small inputs and for large ones.
const (
	maxDepth      = 8
	maxLargeDepth = 12
)

// shorten keeps a relation in the engine once its plan is deep, so that what comes above starts from a table.
//
// DuckDB takes twice as long to plan a statement for each aggregation or partitioned window that lies above the others, and the trace
// of a join can have two. Each survey would also run the whole plan again.
func (t *Tracer) shorten(r *relation, need map[plan.ID]interest) {
	if depth := t.depth(r.plan()); depth >= maxLargeDepth || depth >= maxDepth && !hold.Worth(r.plan()) {
		r.keepOnly(need)
		t.keep(r, append(r.columns(), r.with("row", plan.Bool(true))))
	}
}

func (t *Tracer) depth(node plan.Node) int {
	depth, known := t.depths[node]
	if known {
		return depth
	}
	for _, input := range node.Inputs() {
		depth = max(depth, t.depth(input))
	}
	if w, ok := node.(*plan.Window); ok && len(w.Partition) > 0 || plan.Is[*plan.Aggregate](node) {
		depth++
	}
	t.depths[node] = depth
	return depth
}

// keep runs a relation, and leaves it only its marks and what some expressions read. It returns the number of rows.
func (t *Tracer) keep(r *relation, exprs []*plan.Expr) int64 {
	t.noteTries(r.plan())
	read := plan.ReadBy(exprs...).AddReads((&relation{marks: slices.Clone(r.marks)}).columns()...)
	node, rows, err := t.store.Keep(t.ctx, t.session, r.plan(), read.Columns(r.plan().Columns()))
	compose.Check(err)
	r.node = node
	return rows
}
