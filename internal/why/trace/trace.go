// Package trace rewrites a query into one that runs it under all its candidate changes at once.
//
// Read trace.go first, then marks.go. In a traced query, a filter keeps the rows that it would drop, joins and explodes
// become outer ones, and a swap repeats a row for each alternative. Extra columns, the marks, say under which changes each
// row exists. A setting is one combination of changes. Where a value depends on many rows, as in an aggregate or a
// window, it is computed for each setting (settings.go). At the top, the rows that match the pattern are grouped by their marks, and
// only those groups reach Go (extract.go).
//
// The goal is the pattern's condition, restated for each operator on the way down (goal.go). It drops early the rows that
// cannot match.
package trace

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/why/attribute"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
	"github.com/wherefore-kernel/wherefore/internal/why/hold"
)

// Tracer traces one query.
type Tracer struct {
	// Fits reports whether the query is still well typed, and the pattern still fits it, after a change.
	Fits func(change.Setting) bool
	// Effort scales the budgets. It is 1 by default.
	Effort float64
	// Cuts says what was left out to stay within a budget, and Gaps what cannot be traced at all.
	Cuts, Gaps []string
	// Beyond says which changes lie outside what a trace covers. They are worth telling only if nothing else gives the answer.
	Beyond []string
	// Rough is set if the trace may claim that a change gives a row when it does not. Each repair must then be run.
	Rough bool
	// Sparing lets a trace of large inputs leave out what is costly and seldom needed: room for products that overflow and, below
	// an aggregate of many rows and conditions, other constants and changes of several conditions. Spared names those aggregates.
	Sparing bool
	Spared  []string
	// Counts is set if it matters to the answer how often some row occurs.
	Counts bool

	ctx     context.Context // of the one Explain that the tracer serves
	session *lazy.Session
	root    plan.Node
	large   bool // its inputs are
	finder  *attribute.Finder
	store   *hold.Store
	choices change.Choices
	folded  map[string]any
	depths  map[plan.Node]int
	// trusted holds the joins of a long chain that get only their cheap changes. It is nil until the first trace.
	trusted map[plan.Origin]bool
	longest int // the most joins that lie above each other
	// blocking holds the filters whose rows can stand in the answer's way, as those below an anti join do.
	blocking []*plan.Filter
	untraced []untraced

	only       map[*change.Option]bool // if set, no other option is traced, except a larger limit
	rankLimits bool                    // rank the rows under each Limit, where by default all pass
	sorting    bool                    // an operator above sorts all the rows that the node in hand gives
	beside     beside
	asked      asked
	meeting    bool // the node in hand feeds an aggregate whose value is asked for
}

// New returns a tracer for a query's plan. What it keeps in the engine goes into the store.
func New(ctx context.Context, session *lazy.Session, root plan.Node, finder *attribute.Finder, store *hold.Store) *Tracer {
	return &Tracer{
		Effort: 1, ctx: ctx, session: session, root: root, large: hold.Worth(root), finder: finder, store: store,
		folded: map[string]any{}, depths: map[plan.Node]int{},
	}
}

// interest says why the operators above want a column.
type interest uint8

const (
	carried interest = iota + 1 // its value is needed, but no swap of it can help
	tested                      // it only decides which rows pass
	sought                      // a list, of which the goal asks only that some member match
	live                        // it may feed the pattern
)

// computed returns the interest in the values that a column is computed from, by way of many rows.
func (why interest) computed() interest {
	if why == sought {
		return live
	}
	return why
}

// demand is what the operators above ask of a node.
type demand struct {
	need map[plan.ID]interest
	// goal holds conditions on the node's columns. A row that fails one cannot affect any matching answer.
	goal []*plan.Expr
	// counted is set if it matters how many times a row occurs, and exact if it matters that a row is absent.
	counted, exact bool
	ordered        bool
}

// below returns the demand on an input whose columns are not the node's. It has a new goal, and needs no column yet.
func (d demand) below(goal []*plan.Expr) demand {
	d.need, d.goal = map[plan.ID]interest{}, goal
	return d
}

// passing is the demand on an input whose columns pass through.
func (d demand) passing(goal []*plan.Expr) demand {
	d.need, d.goal = maps.Clone(d.need), goal
	return d
}

func (d demand) want(why interest, exprs ...*plan.Expr) {
	for _, e := range exprs {
		for _, id := range e.Reads() {
			if was := d.need[id]; was == sought || was != 0 && why == sought {
				d.need[id] = live
			} else {
				d.need[id] = max(was, why)
			}
		}
	}
}

func (t *Tracer) trace(node plan.Node, d demand) *relation {
	compose.Check(t.ctx.Err())
	t.Counts = t.Counts || d.counted
	if origin := node.Origin(); origin.Kind == "Generate" {
		t.postponeSteps(origin, origin.Span)
	}
	var r *relation
	switch n := node.(type) {
	case *plan.Filter:
		if d.exact {
			t.blocking = append(t.blocking, n)
		}
		return t.filter(n, d)
	case *plan.Sort:
		return t.sort(n, d)
	case *plan.Project:
		return t.project(n, d)
	case *plan.Scan:
		r = newRelation(n)
	case *plan.Flatten:
		r = t.flatten(n, d)
	case *plan.Explode:
		r = t.explode(n, d)
	case *plan.Join:
		r = t.join(n, d)
	case *plan.Aggregate:
		if isDomain(n) {
			r = t.domain(n, d)
		} else {
			r = t.aggregate(n.Origin(), n.Input, n.Keys, n.Calls, n.Ties(), d)
		}
	case *plan.Distinct:
		r = t.aggregate(n.Origin(), n.Input, plan.Keep(n.Columns()...), nil, nil, d)
	case *plan.Union:
		r = t.union(n, d)
	case *plan.Limit:
		r = t.limit(n, d)
	case *plan.Window:
		r = t.window(n, d)
	case *plan.Recursion, *plan.LastRound:
	}
	if r == nil {
		r = t.opaque(node)
	}
	r.pursue(d.goal)
	if len(r.marks) > 0 && len(r.order) == 0 && !plan.InSourceOrder(node) { // a table has no order
		t.shorten(r, d.need)
	}
	return r
}

// opaque treats an operator that has no rule as if it were a table, so that only the operators above it are traced. That
// makes the trace rough: a frame below the operator may also be used above it, and a repair would change both uses.
func (t *Tracer) opaque(node plan.Node) *relation {
	remark(&t.Gaps, "No change was tried at or below %s, which cannot be traced.", t.name(node.Origin()))
	t.Rough, t.Counts = true, true
	return newRelation(node)
}

// offer adds an option to a choice, and returns it if it is to be traced.
func (t *Tracer) offer(choice *change.Choice, o change.Option) *change.Option {
	return t.offerAlike(choice, o, false)
}

// offerAlike is offer for an option that may be known to fit, since one like it did. To find out takes a plan of the whole query.
func (t *Tracer) offerAlike(choice *change.Choice, o change.Option, fits bool) *change.Option {
	option := choice.Offer(o)
	if t.only != nil && !t.only[option] || t.only == nil && !fits && !t.Fits(change.Setting{option}) {
		return nil
	}
	return option
}

// changes reports whether any option of a choice is among those that t.only allows.
func (t *Tracer) changes(choice *change.Choice) bool {
	for o, traced := range t.only {
		if traced && o.Choice == choice {
			return true
		}
	}
	return false
}

func remark(notes *[]string, format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(*notes, note) {
		*notes = append(*notes, note)
	}
}

// name names an operator in a note.
func (t *Tracer) name(operator plan.Origin) string {
	for _, op := range plan.NewGraph(t.root).Operators() {
		if op.Origin == operator {
			return fmt.Sprintf("operator %d (%s)", op.ID, op.Name())
		}
	}
	return "a subquery"
}

// fetch runs a plan that gives few rows.
func (t *Tracer) fetch(node plan.Node) [][]any {
	return compose.Must(t.store.Near(t.session, node).Fetch(t.ctx, node))
}

func call(op plan.Op, args ...*plan.Expr) *plan.Expr { return compose.Must(plan.Call(op, args...)) }

func integer(n int) *plan.Expr { return plan.Int(int64(n)) }

func equals(e *plan.Expr, n int) *plan.Expr { return call(plan.OpEq, e, integer(n)) }

func inSQL(operator plan.Origin) bool { return change.Call(operator).Call().Name == "SQL" }
