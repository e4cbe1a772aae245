// Package interpret runs plans in Go, so that a scenario need not go to the engine for a ratio, a top-k, a join or a second
// aggregation. It knows only the functions for which it gives the engine's results, and leaves to the engine any run in which
// one would fail.
//
// Read plan.go first, then words.go. Operators work on whole columns (table.go), and so do the common functions (kernels.go).
// The others, and the conditions of guards, are computed row by row (expr.go).
package interpret

import (
	"errors"
	"fmt"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

// Program is a compiled plan. It is safe for concurrent use once its rows have been encoded.
type Program struct {
	// Rowwise says that there is one scan, and that each row of the result comes from one of its rows alone.
	Rowwise bool
	*Dictionary
	root      plan.Node
	operators map[plan.Node]operator
	// These serve while it is being compiled.
	tabulate Tabulate
	inputs   []plan.Node
}

type operator func(r *run, inputs []table) table

// run is one execution of a program.
type run struct {
	*Program
	scan func(source.Source) []Vector
	done map[plan.Node]table
	// unfit is set once a number or a result is too large. What is computed from then on means nothing.
	unfit bool
}

// mostRows is the most rows that a join or an explode makes.
const mostRows = 1 << 22

// Plan compiles a plan. Its error names the first thing in the plan that only the engine can do, as in "a window". Tabulate may be nil.
func Plan(root plan.Node, words *Dictionary, tabulate Tabulate) (_ *Program, err error) {
	defer compose.Recover(&err)
	p := &Program{Rowwise: true, root: root, operators: map[plan.Node]operator{}, Dictionary: words, tabulate: tabulate}
	p.add(root)
	p.tabulate = nil
	return p, nil
}

func (p *Program) add(node plan.Node) {
	if p.operators[node] != nil {
		return
	}
	for _, input := range node.Inputs() {
		p.add(input)
	}
	p.Rowwise = p.Rowwise && len(node.Inputs()) <= 1 && node.Properties().RowByRow
	p.inputs = node.Inputs()
	p.operators[node] = p.operator(node)
	for _, c := range node.Columns() {
		if unordered(c.Type) {
			compose.Check(fmt.Errorf("a column of type %s", c.Type.Brief()))
		}
	}
}

func (p *Program) operator(node plan.Node) operator {
	switch n := node.(type) {
	case *plan.Scan:
		return func(r *run, _ []table) table {
			vectors := r.scan(n.Source)
			return table{rows: len(vectors[0]), columns: lists.Map(vectors, whole)}
		}
	case *plan.Project:
		return p.project(n.Exprs(), n.Input.Columns())
	case *plan.Filter:
		condition := p.kernel(n.Condition, n.Input.Columns())
		return func(r *run, in []table) table { return in[0].pick(trueRows(condition.over(r, in[0]))) }
	case *plan.Explode:
		return p.repeat(n)
	case *plan.Sort:
		return p.sort(n)
	case *plan.Limit:
		return p.limit(n)
	case *plan.Join:
		return p.join(n)
	case *plan.Aggregate:
		return p.aggregate(n)
	case *plan.Union:
		return p.union(n)
	case *plan.Window:
		compose.Check(errors.New("a window"))
	case *plan.Flatten, *plan.Distinct, *plan.Recursion, *plan.LastRound:
		compose.Check(errors.New(node.Origin().Name()))
	}
	return nil
}

// project passes columns on without reading them.
func (p *Program) project(exprs []*plan.Expr, columns []plan.Column) operator {
	items := lists.Map(exprs, func(e *plan.Expr) func(*run, table) *column {
		if i := plan.Index(columns, e.Column); e.Op == plan.OpColumn {
			return func(_ *run, t table) *column { return t.columns[i] }
		}
		k := p.kernel(e, columns)
		return func(r *run, t table) *column { return whole(k.over(r, t)) }
	})
	return func(r *run, in []table) table {
		t := in[0]
		t.columns = lists.Map(items, func(item func(*run, table) *column) *column { return item(r, in[0]) })
		return t
	}
}

// repeat explodes range(n), which is how equal rows are kept once.
func (p *Program) repeat(n *plan.Explode) operator {
	if n.List.Op != plan.OpRange || len(n.List.Args) > 1 || n.Outer {
		compose.Check(errors.New("a list"))
	}
	times := p.kernel(n.List.Args[0], n.Input.Columns())
	return func(r *run, in []table) table {
		picks, members := make([]int32, 0, in[0].rows), make(Vector, 0, in[0].rows)
		for row, count := range times.over(r, in[0]) {
			if count == null || r.failsIf(count > int64(mostRows-len(picks))) {
				continue
			}
			for i := range count {
				picks, members = append(picks, int32(row)), append(members, i)
			}
		}
		t := in[0].pick(picks)
		t.columns = append(t.columns, whole(members))
		return t
	}
}

func (p *Program) union(n *plan.Union) operator {
	var branches []operator
	for _, input := range n.Inputs() {
		exprs := plan.Refs(plan.Visible(input.Columns()))
		for i, c := range n.Columns() {
			exprs[i] = compose.Cast(exprs[i], c.Type)
		}
		branches = append(branches, p.project(exprs, input.Columns()))
	}
	return func(r *run, in []table) table {
		stacked := make([]Vector, len(n.Columns()))
		for i, branch := range branches {
			for j, c := range branch(r, in[i:]).columns {
				stacked[j] = append(stacked[j], c.all()...)
			}
		}
		return table{rows: len(stacked[0]), columns: lists.Map(stacked, whole)}
	}
}

func (r *run) failsIf(unfit bool) bool {
	r.unfit = r.unfit || unfit
	return unfit
}

func (r *run) table(node plan.Node) table {
	t, done := r.done[node]
	if !done {
		if inputs := lists.Map(node.Inputs(), r.table); !r.unfit {
			t = r.operators[node](r, inputs)
		}
		r.done[node] = t
	}
	return t
}

// Run gives the result in the plan's order and then the canonical one. Scan gives the columns of a source, which Run does not change.
// It reports false if a number or a result is too large, and so is work for the engine.
func (p *Program) Run(scan func(source.Source) []Vector) ([][]any, bool) {
	r := &run{Program: p, scan: scan, done: make(map[plan.Node]table, len(p.operators))}
	t := r.table(p.root)
	if r.unfit {
		return nil, false
	}
	columns := p.root.Columns()
	vectors := lists.Map(t.columns, (*column).all)
	rows, values := make([][]any, t.rows), make([]any, t.rows*len(columns))
	for i, row := range t.first(t.rows, slices.Concat(t.order, p.canonical(t, columns, columns))) {
		rows[i], values = values[:len(columns):len(columns)], values[len(columns):]
		for j, c := range columns {
			rows[i][j] = p.value(vectors[j][row], c.Type)
		}
	}
	return rows, true
}
