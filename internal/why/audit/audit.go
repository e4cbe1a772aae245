// Package audit finds the classic traps that a query falls into on its data.
//
// A finding needs a shape in the plan, rows that the shape affects, and a bearing on the result. Each kind has a file of its name, with
// a function that looks at one node. That decides from the shape first, then asks the engine the cheapest question that could clear the
// node, and only then counts rows.
//
// Read audit.go first, then probe.go and null_comparison.go. follow.go and rewrite.go move about the plan, text.go and from.go edit the
// user's text, and verify.go runs the fixes.
package audit

import (
	"context"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
	"github.com/wherefore-kernel/wherefore/internal/why/effects"
	"github.com/wherefore-kernel/wherefore/internal/why/hold"
)

// Finding is one trap, with the rows that show it.
type Finding struct {
	Kind     string
	Operator plan.Origin
	Message  string
	Evidence plan.Node
	Fixes    []change.Setting // the likeliest first; none has been run

	node plan.Node
	// subject tells apart the findings of one kind at one operator.
	subject string
	// without has ways to rewrite the plan so that the trap is gone. If there are any, one must change the result.
	without []rewrite
	// offer adds the fixes, which may take more probes.
	offer func()
	check *check
}

// kind is one trap, and the function that looks for it at a node.
type kind struct {
	name  string
	look  func(*check)
	loses bool // the trap takes rows away
}

// FanOut is the kind of finding in which a join repeats rows.
const FanOut = "fan-out"

// kinds has the gravest first.
var kinds = []kind{
	{FanOut, fanOut, false},
	{"not-in-null", notInNull, true},
	{undoneKind, undoneOuterJoin, true},
	{"near-miss-key", nearMissKey, true},
	{"near-miss-constant", nearMissConstant, true},
	{"wrong-column", wrongColumn, true},
	{"last-day", lastDay, true},
	{"null-comparison", nullComparison, true},
	{"self-comparison", selfComparison, true},
	{"counted-empty-row", countedEmptyRow, false},
	{"arbitrary-pick", arbitraryPick, false},
	{emptyKind, emptyStep, false},
}

// auditor is one audit of one plan.
type auditor struct {
	ctx     context.Context
	session *lazy.Session
	root    plan.Node
	choices *change.Choices
	stage   *plan.Stage // of a large query, unless the root is the query's own
	call    *lazy.Frame // that gives the root

	nodes       []plan.Node // each once, and after its inputs
	parents     map[plan.Node]plan.Node
	needed      map[plan.Node]plan.Set // the columns of each node that the result depends on
	rows, total int64                  // of the root, and of the query's result

	answers   map[plan.Node]answer
	probes    map[probeKey]plan.Node
	notes     []string
	unchecked map[string]int // the checks that failed, by kind
	store     hold.Store
	held      plan.Node // the result, if it has been kept
}

// Run audits a query, whose plan is root. It returns the findings, the gravest first, and notes on what it could not check. The options
// of the fixes are offered to choices. Rows is the size of the result, or negative if the query has not been run yet. It fails if
// the query itself does. It leaves out the kinds that except names.
func Run(ctx context.Context, query *lazy.Frame, root plan.Node, rows int64, choices *change.Choices, among Among, except ...string,
) (found []Finding, notes []string, err error) {
	defer progress.Step(ctx, "Auditing the query")()
	if err := query.Repeatable(root); err != nil {
		return nil, nil, err
	}
	if rows < 0 {
		if rows, err = runQuery(ctx, query.Session(), root); err != nil {
			return nil, nil, query.Wrap(err)
		}
	}
	parts := auditors(ctx, query.Session(), root, among)
	defer releaseAll(parts)
	var all []*Finding
	for _, a := range parts {
		a.choices, a.notes, a.total = choices, notes, rows
		earlier := len(all)
		all = a.find(slices.DeleteFunc(slices.Clone(kinds), func(k kind) bool { return slices.Contains(except, k.name) }), all)
		var offers []*check
		for _, f := range all[earlier:] {
			if f.offer != nil && len(f.check.then(f.offer).work) == 1 {
				offers = append(offers, f.check)
			}
		}
		a.together(offers)
		notes = a.notes
	}
	gravity := func(f *Finding) int { return slices.IndexFunc(kinds, func(k kind) bool { return k.name == f.Kind }) }
	slices.SortStableFunc(all, func(a, b *Finding) int { return gravity(a) - gravity(b) })
	return lists.Map(all, func(f *Finding) Finding { return *f }), notes, ctx.Err()
}

func newAuditor(ctx context.Context, session *lazy.Session, root plan.Node) *auditor {
	a := &auditor{
		ctx: ctx, session: session, root: root, parents: map[plan.Node]plan.Node{}, needed: map[plan.Node]plan.Set{},
		answers: map[plan.Node]answer{}, probes: map[probeKey]plan.Node{}, unchecked: map[string]int{},
	}
	// A node is read twice only by the domain of a subquery, which comes after its proper place.
	var visit func(node, parent plan.Node, need plan.Set)
	visit = func(node, parent plan.Node, need plan.Set) {
		if a.needed[node] != nil {
			return
		}
		a.parents[node], a.needed[node] = parent, plan.SetOf(need.Columns(node.Columns())...)
		below := compose.NeededBelow(node, a.needed[node])
		for _, input := range node.Inputs() {
			visit(input, node, below)
		}
		a.nodes = append(a.nodes, node)
	}
	visit(root, nil, plan.SetOf(plan.Visible(root.Columns())...))
	return a
}

// runQuery counts the result's rows. It reads every column, so that it fails where the query would.
func runQuery(ctx context.Context, session *lazy.Session, root plan.Node) (int64, error) {
	calls := []*plan.Expr{countRows()}
	for _, c := range plan.Visible(root.Columns()) {
		calls = append(calls, plan.Must(plan.OpCount, c.Ref()))
	}
	counts, err := session.Totals(ctx, root, compose.Items(calls...)...)
	if err != nil {
		return 0, err
	}
	return whole(counts[0]), nil
}

// find looks for some kinds at every node, and adds to what is found already. What the user wrote once is reported once, however
// often the plan has it.
func (a *auditor) find(kinds []kind, found []*Finding) []*Finding {
	if a.rows = a.total; a.stage != nil {
		a.rows, _ = a.session.Count(a.ctx, a.root) // the query has run
	}
	own := slices.DeleteFunc(slices.Clone(a.nodes), func(node plan.Node) bool { return !a.owns(node) })
	var checks []*check
	for _, k := range kinds {
		nodes := own
		if k.name == undoneKind { // it starts from the join, which may lie in a stage below
			nodes = a.nodes
		}
		for _, node := range nodes {
			c := &check{auditor: a, kind: k, node: node}
			checks = append(checks, c.then(func() { k.look(c) }))
		}
	}
	a.together(checks)
	var suspected []*Finding
	for _, c := range checks {
		suspected = append(suspected, c.found...)
	}
	for _, f := range suspected {
		same := func(g *Finding) bool { return g.Kind == f.Kind && g.Operator == f.Operator && g.subject == f.subject }
		if !slices.ContainsFunc(found, same) && !explained(f, found) && a.matters(f, suspected) {
			found = append(found, f)
		}
	}
	return found
}

// matters reports whether the result would be another without a trap. One trap can hide another, as when each drops the same rows, so
// it is also tried with all the others gone.
func (a *auditor) matters(f *Finding, all []*Finding) bool {
	var others []rewrite
	for _, other := range all {
		if other != f && len(other.without) > 0 && f.check.kind.loses && other.check.kind.loses {
			others = append(others, other.without[0])
		}
	}
	for _, own := range f.without {
		differs, err := a.differs(nil, own)
		if err == nil && !differs && len(others) > 0 {
			differs, err = a.differs(others, own)
		}
		if differs || err != nil { // the rows that the trap kept out may be ones on which the query fails
			return true
		}
	}
	return len(f.without) == 0
}

// differs reports whether one more rewrite changes the result.
func (a *auditor) differs(made []rewrite, more rewrite) (_ bool, err error) {
	defer compose.Recover(&err)
	before, after := rewritten(a.root, made...), rewritten(a.root, append(slices.Clip(made), more)...)
	e, err := a.measure(after, before)
	return e.Added+e.Removed > 0, err
}

// measure compares two results. The query's own is kept after its first use, if that is cheaper than to plan and run it each time.
func (a *auditor) measure(after, before plan.Node) (e effects.Effects, err error) {
	const manyNodes, manyRows = 40, 100_000
	original := effects.Whole(before)
	if before == a.root && a.rows < manyRows && (hold.Worth(a.root) || len(a.nodes) > manyNodes) {
		if a.held == nil {
			a.held, _, err = a.store.Keep(a.ctx, a.session, a.root, plan.Visible(a.root.Columns()))
		}
		if original.Held = a.held; err != nil {
			return e, err
		}
	}
	return effects.Measure(a.ctx, a.session, effects.Whole(after), original)
}

func (a *auditor) note(text string) {
	if !slices.Contains(a.notes, text) {
		a.notes = append(a.notes, text)
	}
}
