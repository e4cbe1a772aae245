package planner

// This file plans VALUES.

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// values plans the rows of VALUES. Plain constants make a table like that of From. Rows that compute their cells are the members
// of one list, and those that read a table are a SELECT each.
func (p *planner) values(t *syntax.Table, e env) (plan.Node, error) {
	origin := p.origin("From", "Values", p.token(p.text.Back(t.At, "VALUES")))
	if origin.Text = fmt.Sprintf("%d rows", len(t.Values)); len(t.Values) == 1 {
		origin.Text = "1 row"
	}
	names := make([]string, len(t.Values[0]))
	for i := range names {
		names[i] = "col" + strconv.Itoa(i)
	}
	if readsTables(t.Exprs()) {
		return p.selectedRows(origin, t, names, e)
	}
	scope, constant := &bind.Scope{Args: p.step.Args}, true
	columns := make([][]*plan.Expr, len(names))
	for i := range columns {
		cells, err := lists.TryMap(t.Values, func(row []*syntax.Expr) (*plan.Expr, error) { return scope.Expr(row[i]) })
		if err != nil {
			return nil, err
		}
		list, err := plan.WrittenCall("list_value", cells...)
		if err != nil || list.Op != "list_value" {
			list, err = mixedCells(cells)
		}
		if err != nil {
			return nil, syntax.Errorf(origin.Span, "in column %d: %w", i+1, cause(err))
		}
		columns[i] = lists.Map(list.Args, (*plan.Expr).Unplaced)
		constant = constant && !slices.ContainsFunc(list.Args, func(cell *plan.Expr) bool { return cell.Op != plan.OpLiteral })
	}
	if !constant {
		node, err := computedRows(origin, names, columns)
		return node, syntax.At(origin.Span, err)
	}
	rows := &source.Rows{Values: make([][]any, len(t.Values))}
	for i, cells := range columns {
		rows.Columns = append(rows.Columns, types.Field{Name: names[i], Type: plan.Must("list_value", cells...).Type.Elem})
		for j, cell := range cells {
			rows.Values[j] = append(rows.Values[j], cell.Value)
		}
	}
	return p.step.Source(plan.NewScan(origin, rows)), nil
}

// mixedCells lists cells of kinds that do not widen to one. They meet as the sides of a union do, except that a text constant takes
// the type of the others.
func mixedCells(cells []*plan.Expr) (*plan.Expr, error) {
	quoted := func(cell *plan.Expr) bool { return cell.Op == plan.OpLiteral && cell.Type.Kind == types.KindText }
	others, err := plan.Call("list_value", bind.Beside(slices.DeleteFunc(slices.Clone(cells), quoted))...)
	if err != nil {
		return nil, err
	}
	cells, err = lists.TryMap(cells, func(cell *plan.Expr) (*plan.Expr, error) {
		return plan.WrittenCast(plan.OpCast, cell, others.Type.Elem)
	})
	if err != nil {
		return nil, err
	}
	return plan.Call("list_value", cells...)
}

// cause leaves out of a call's error the name of the function, which the user did not write.
func cause(err error) error {
	if wrapper, ok := err.(interface{ Unwrap() error }); ok {
		return wrapper.Unwrap()
	}
	return err
}

// readsTables reports whether any of the expressions has a name or a subquery in it.
func readsTables(exprs []*syntax.Expr) bool {
	return hasClass(exprs, "COLUMN_REF", "SUBQUERY")
}

func hasClass(exprs []*syntax.Expr, classes ...string) (found bool) {
	for _, e := range exprs {
		e.Walk(func(part *syntax.Expr) bool {
			found = found || slices.Contains(classes, part.Class)
			return !found
		})
	}
	return found
}

func computedRows(origin plan.Origin, names []string, columns [][]*plan.Expr) (_ plan.Node, err error) {
	defer compose.Recover(&err)
	rows := make([]*plan.Expr, len(columns[0]))
	for i := range rows {
		rows[i] = compose.Must(plan.Struct(names, lists.Map(columns, func(cells []*plan.Expr) *plan.Expr { return cells[i] })))
	}
	explode := compose.Must(plan.NewExplode(origin, oneRow(), compose.Must(plan.Call("list_value", rows...)), "", "row", false))
	return plan.NewProject(origin, explode, lists.Map(names, func(name string) plan.Item {
		return plan.Compute(name, compose.Field(explode.Member.Ref(), name))
	}))
}

func (p *planner) selectedRows(origin plan.Origin, t *syntax.Table, names []string, e env) (plan.Node, error) {
	rows, err := lists.TryMap(t.Values, func(row []*syntax.Expr) (plan.Node, error) { return p.query(selecting(row, names, t.At), e) })
	if err != nil {
		return nil, err
	}
	if rows, err = convertSides(rows); err != nil {
		return nil, syntax.At(origin.Span, err)
	}
	union, err := plan.NewUnion(origin, rows...)
	return union, syntax.At(origin.Span, err)
}

// selecting makes up a SELECT without FROM. Its items have no place, so it is no operator to the user.
func selecting(exprs []*syntax.Expr, names []string, at int) *syntax.Query {
	q := &syntax.Query{Type: "SELECT_NODE", From: &syntax.Table{Type: "EMPTY", At: at}, Grouping: "STANDARD_HANDLING", At: at}
	for i, e := range exprs {
		item := *e
		item.Alias, item.Span = names[i], plan.Span{}
		q.Items = append(q.Items, &item)
	}
	return q
}
