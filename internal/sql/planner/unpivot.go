package planner

// This file plans UNPIVOT, which explodes a list with a struct for each column that it takes apart.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

func (p *pivot) lengthen() (plan.Node, error) {
	var rows []heading
	for _, entry := range p.On[0].Entries {
		more, err := p.rowsOf(entry)
		if err != nil {
			return nil, err
		}
		rows = append(rows, more...)
	}
	list, err := p.listOfRows(rows)
	if err != nil {
		return nil, err
	}
	origin := p.origin("Unpivot", "", p.span)
	origin.Text = p.afterKeyword()
	exploded, err := plan.NewExplode(origin, p.input, list, "unpivot", "row", false)
	if err != nil {
		return nil, err
	}
	items := p.unread(plan.ReadBy(list))
	for i, name := range slices.Concat(p.On[0].Names[:1], p.ValueNames) {
		items = append(items, plan.Compute(name, plan.Part(exploded.Member.Ref(), i)))
	}
	present := lists.Map(p.ValueNames, func(name string) *plan.Expr { // DuckDB tests the first column of that name, even one that is passed on
		return plan.Must(plan.OpIsNotNull, items[slices.IndexFunc(items, func(item plan.Item) bool { return strings.EqualFold(item.Name, name) })].Expr)
	})
	var node plan.Node = exploded
	if !p.IncludeNulls {
		if node, err = plan.NewFilter(plan.Origin{}, node, plan.And(present...)); err != nil {
			return nil, err
		}
	}
	return plan.NewProject(origin, node, items)
}

// rowsOf returns the name and the values of each row that a member of the list stands for.
func (p *pivot) rowsOf(entry syntax.PivotEntry) ([]heading, error) {
	if entry.Expr == nil {
		columns, err := lists.TryMap(entry.Values, func(value *syntax.Value) (*plan.Expr, error) {
			name, err := p.scope.Expr(&syntax.Expr{Class: "CONSTANT", Value: value})
			if err != nil {
				return nil, err
			}
			return p.scope.Path([]string{fmt.Sprint(name.Value)})
		})
		if err != nil {
			return nil, err
		}
		names := lists.Map(columns, func(column *plan.Expr) string { return column.Name })
		return []heading{{cmp.Or(entry.Alias, strings.Join(names, "_")), columns}}, nil
	}
	items, err := p.scope.Items(p.text, entry.Expr)
	if err != nil {
		return nil, err
	}
	return lists.TryMap(items, func(item plan.Item) (heading, error) {
		reads := item.Expr.Reads()
		if len(reads) != 1 {
			return heading{}, syntax.Errorf(entry.Expr.Span, "an expression in an UNPIVOT must read one column, and this reads %d", len(reads))
		}
		if entry.Expr.Alias == "" && entry.Expr.Class != "STAR" {
			item.Name = p.input.Columns()[plan.Index(p.input.Columns(), reads[0])].Name
		}
		return heading{item.Name, []*plan.Expr{item.Expr.Unplaced()}}, nil
	})
}

// listOfRows packs the rows, after giving each of their values the type of its column.
func (p *pivot) listOfRows(rows []heading) (*plan.Expr, error) {
	if len(rows) == 0 {
		return nil, errors.New("an UNPIVOT needs at least one column")
	}
	fields := make([][]*plan.Expr, len(rows))
	for i, row := range rows {
		if fields[i] = []*plan.Expr{plan.Text(row.name)}; len(row.values) != len(p.ValueNames) {
			return nil, fmt.Errorf("%s has %d columns, but %d names are given for the values", row.name, len(row.values), len(p.ValueNames))
		}
	}
	for at, name := range p.ValueNames {
		column, err := plan.WrittenCall("list_value", lists.Map(rows, func(row heading) *plan.Expr { return row.values[at] })...)
		if err != nil {
			return nil, fmt.Errorf("the columns that go into %q need one type: %w", name, cmp.Or(errors.Unwrap(err), err))
		}
		for i, value := range column.Args {
			fields[i] = append(fields[i], value)
		}
	}
	return plan.Call("list_value", lists.Map(fields, func(values []*plan.Expr) *plan.Expr { return plan.Tuple(values...) })...)
}
