package planner

// This file lets the parts of FROM read the tables before them, and hold subqueries.

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/decorrelate"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// beside returns what the next table can name. It reads the tables before it through f.before.
func (f *from) beside() env {
	f.before = &bind.Parameters{}
	return env{ctes: f.env.ctes, outer: &bind.Scope{Columns: slices.Concat(f.columns, f.entry), Outer: f.env.outer, Parameters: f.before}}
}

// lateral is a table that reads those before it.
type lateral struct {
	parameters []plan.Column
	arguments  []*plan.Expr
	reads      []plan.ID // of the tables before it
}

// lateral readies the table that was planned last for its join. It gives no lateral for one that reads no table before it.
func (f *from) lateral(node plan.Node, at int) (plan.Node, *lateral, error) {
	if f.before == nil || !plan.HasExpr(node, f.before.Feed) {
		return node, nil, nil
	}
	node, err := lower(node, nil)
	if err != nil {
		return nil, nil, err
	}
	l := &lateral{parameters: plan.ParametersOf(node)}
	l.arguments = lists.Map(l.parameters, f.before.Argument)
	for _, argument := range l.arguments {
		if l.reads = append(l.reads, argument.Reads()...); argument.Has(plan.IsAggregate) {
			return nil, nil, syntax.Errorf(f.token(at), "an aggregate in FROM cannot read only the tables before it")
		}
	}
	if f.keepsRight > 0 && slices.ContainsFunc(l.reads, plan.SetOf(f.columns...).Has) {
		return nil, nil, f.refuse(f.keepsRight, "a RIGHT or FULL JOIN that reads a table before a comma", "write CROSS JOIN for the comma")
	}
	return node, l, nil
}

// resolve turns a join with the table into ordinary ones.
func (l *lateral) resolve(join plan.Node) (plan.Node, error) {
	return placed(decorrelate.Lateral(join.(*plan.Join), l.parameters, l.arguments))
}

// begin starts an entry with its first table. One that reads earlier entries joins their part at once.
func (f *from) begin(node plan.Node, at int) error {
	node, l, err := f.lateral(node, at)
	if err != nil {
		return err
	}
	if f.entry = node.Columns(); l == nil {
		f.parts = append(f.parts, part{node, at})
		return nil
	}
	i, err := f.gather(l.reads)
	if err != nil {
		return err
	}
	if node, err = f.lateralComma(f.parts[i].node, part{node, at}); err == nil {
		f.parts[i].node, err = l.resolve(node)
	}
	return err
}

// lateralComma makes the join that a comma or CROSS JOIN stands for. Its conditions will come from within the table.
func (f *from) lateralComma(left plan.Node, right part) (plan.Node, error) {
	origin := f.origin("Join", "LateralJoin", f.token(right.at))
	origin.Text = ""
	if columns := right.node.Columns(); len(columns) > 0 {
		origin.Text = strings.TrimSpace(columns[0].Table)
	}
	return plan.NewJoin(origin, plan.Join{Type: plan.Inner, Left: left, Right: right.node})
}

// scope returns that of an expression over the entry in hand and more columns, and failing those over the earlier entries.
func (f *from) scope(more []plan.Column) *bind.Scope {
	over := func(parameters *bind.Parameters) *bind.Scope {
		earlier := &bind.Scope{Columns: f.columns, Outer: f.env.outer, Parameters: parameters}
		return &bind.Scope{Columns: slices.Concat(f.entry, more), Outer: earlier, Parameters: parameters, Args: f.step.Args}
	}
	own := over(nil)
	own.Special = func(s *bind.Scope, e *syntax.Expr) (*plan.Expr, error) {
		if e.Class != "SUBQUERY" || s != own {
			return nil, nil
		}
		return f.call(e, s, env{ctes: f.env.ctes, outer: over(&bind.Parameters{})})
	}
	return own
}
