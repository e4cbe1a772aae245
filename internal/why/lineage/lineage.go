// Package lineage finds the source rows that some rows of a result come from.
//
// Read lineage.go first. identify.go rewrites a plan so that each row carries its identity, which for a joined row is that of both
// its parts. shares.go then goes from the result down to the sources, and gives each operator its share: the identities of its rows
// that the matching rows come from, and how often each is used. Only a grouping, a window and a semi join read the data again for
// that. Shares stay in the engine. Counts reach Go, and for a view (describe.go) a few rows of each table and the whole of a small lineage.
package lineage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/why/hold"
	"github.com/wherefore-kernel/wherefore/internal/why/pattern"
)

// Result is the lineage of some rows.
type Result struct {
	Graph    plan.Graph
	Question string  // the pattern, or nothing for all the rows
	Matches  int64   // rows of the result
	Rows     []int64 // of each operator of the graph, those that the matching rows come from
	Untraced []bool  // of each operator, whether some of those rows are not counted
	Tables   []*Table
	Notes    []string

	// Describe sets these, and the first rows of each table.
	Repeats    []Repeat
	Polynomial *Term // nil unless it is small
	Sum        *Sum  // nil unless the result has one

	query   *lazy.Frame
	root    plan.Node
	mu      sync.Mutex
	pending *tracer // until the result is described
}

// File holds a Result. A public type embeds it through an unexported alias, which adds nothing to that type's API.
type File struct{ held *Result }

func (f File) lineageResult() *Result { return f.held }

// Hold returns the File that holds a result.
func Hold(r *Result) File { return File{r} }

// Of returns the result of a value that embeds a File, or nil.
func Of(v interface{ lineageResult() *Result }) *Result { return v.lineageResult() }

type tracer struct {
	ctx     context.Context
	session *lazy.Session
	store   hold.Store
	result  *Result

	classes    map[plan.Node]*class
	order      []*class // each after its inputs
	operators  map[plan.Origin]plan.Operator
	identified map[plan.Node]relation
	steady     map[plan.Node]plan.Node
	stages     map[*plan.Stage]*staged
	needs      map[*plan.Stage]plan.Set // the columns of each root that the query reads
	windows    map[string]map[int]bool  // what windowsRead has found in stages
	tables     map[*plan.Scan]*Table
	parts      map[string]*part // by sourceKey
	matching   share
	sums       []*summed
	adders     []adder
	suspects   []Repeat
}

// Trace finds the lineage of the rows that match a pattern, or of all the rows if that is nil.
func Trace(ctx context.Context, query *lazy.Frame, rows *pattern.Tree) (*Result, error) {
	ctx, end := lazy.Begin(ctx)
	defer end()
	root, _, err := query.Result(ctx)
	if err != nil {
		return nil, err
	}
	if err := query.Repeatable(root); err != nil {
		return nil, err
	}
	r, match := &Result{Graph: plan.NewGraph(root), query: query, root: root}, plan.Bool(true)
	if rows != nil {
		question, err := rows.Compile(root.Columns())
		if err != nil {
			return nil, err
		}
		r.Question, match = rows.Text(), question.Condition
	}
	defer progress.Step(ctx, "Tracing the rows")()
	t := &tracer{
		ctx: ctx, session: query.Session(), result: r, classes: map[plan.Node]*class{}, operators: map[plan.Origin]plan.Operator{},
		identified: map[plan.Node]relation{}, steady: map[plan.Node]plan.Node{}, stages: map[*plan.Stage]*staged{},
		windows: map[string]map[int]bool{}, tables: map[*plan.Scan]*Table{}, parts: map[string]*part{},
	}
	if err := t.run(match); err != nil {
		t.store.Release()
		return nil, cmp.Or(ctx.Err(), query.Wrap(err))
	}
	r.Notes = append(r.Notes, lazy.ModelNotes(root)...)
	return r, nil
}

func (t *tracer) run(match *plan.Expr) (err error) {
	defer compose.Recover(&err)
	r := t.result
	for _, op := range r.Graph.Operators() {
		t.operators[op.Origin] = op
	}
	r.Rows, r.Untraced = make([]int64, len(t.operators)), make([]bool, len(t.operators))
	_, t.needs = compose.StageNeeds(r.root, nil)
	top := t.classify(r.root)
	t.findTables()
	t.sums = t.findSums(match)

	all := t.identify(r.root)
	t.matching = t.settle(top, share{rows: compose.Filter(all.node, match), ids: all.refs(), times: compose.Float(1)})
	if r.Matches = t.matching.count; r.Matches == 0 {
		r.Notes = []string{"No row matches. whynot.Explain says why such a row is missing."}
		if r.Question == "" {
			r.Notes = []string{"The query gives no rows. why.Audit says where they are lost, and whynot.Explain why one is missing."}
		}
		return nil
	}
	top.receive(use{share: t.matching}, r.root, plan.SetOf(plan.Visible(r.root.Columns())...))
	for _, c := range slices.Backward(t.order) {
		t.pass(c)
	}
	t.shareTables()
	r.pending = t
	return nil
}

// giveUp notes that the rows of an opaque class are not followed any further.
func (t *tracer) giveUp(c *class) {
	own := t.operators[c.node.Origin()]
	for node := range plan.Throughout(c.node) {
		if op, ok := t.operators[node.Origin()]; ok && op.ID != own.ID {
			t.result.Untraced[op.ID-1] = true
		}
		if scan, ok := node.(*plan.Scan); ok && t.tableOf(scan) != nil {
			t.tableOf(scan).Untraced = true
		}
	}
	for _, recursion := range plan.Find[*plan.Recursion](c.node) {
		note := fmt.Sprintf("Rows are not traced through %s, so what it reads is not counted.", t.name(recursion.Origin()))
		if !slices.Contains(t.result.Notes, note) {
			t.result.Notes = append(t.result.Notes, note)
		}
	}
}

// name gives an operator's name and number, as in "Join 3".
func (t *tracer) name(origin plan.Origin) string {
	if op, ok := t.operators[origin]; ok {
		return fmt.Sprint(op.Name(), " ", op.ID)
	}
	return "subquery"
}
