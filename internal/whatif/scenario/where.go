package scenario

// This file finds the variables that a condition picks.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/whatif/declare"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// matching finds the variables of the rows that meet the conditions.
func (r *resolver) matching(ctx context.Context, conditions []Condition) ([]int64, error) {
	variables := r.family.Scan()
	var keyColumns []plan.Column
	for i, part := range r.family.Key {
		if c := variables.Columns()[i]; part.Name != "" {
			c.Name, c.Table, c.Hidden = part.Name, part.Qualifier, part.Qualified
			keyColumns = append(keyColumns, c)
		}
	}
	condition, err := bindAll(conditions, keyColumns)
	if err == nil {
		return r.collect(ctx, compose.Select(compose.Filter(variables.Node, condition), variables.Factor))
	}
	data := r.p.Data()
	if data == nil {
		return nil, fmt.Errorf("%w; a loaded provenance has no data, so a condition can read only the key of %s", err, r.family.Name)
	}
	ctx, end := lazy.Begin(ctx)
	defer end()
	if err := data.Unchanged(ctx); err != nil {
		return nil, err
	}
	rows, at, err := r.rows(data, conditions)
	if err != nil {
		return nil, err
	}
	refs := plan.Refs(rows.Columns())
	grouped, key, calls := compose.Group(rows, refs[1:], plan.Must("bool_or", refs[0]), plan.Must("bool_and", refs[0]))
	joined := compose.Join(plan.Inner, compose.Filter(grouped, calls[0]), variables.Node, compose.Same(key, variables.Key)...)
	var factors []int64
	selected := compose.Select(joined, append([]*plan.Expr{variables.Factor, calls[1]}, variables.Key...)...)
	err = r.p.Session().Backend().Query(ctx, compose.Sort(selected, plan.SortKey{Expr: selected.Columns()[0].Ref()}), 0, func(row []any) error {
		if factors = append(factors, row[0].(int64)); row[1] != true {
			return provenance.Refuse(at, "rows that meet the condition share %s with rows that do not; "+
				"put the condition's columns in the key of %s", r.family.VariableName(row[2:]), r.family.Name)
		}
		return nil
	})
	return factors, err
}

func (r *resolver) collect(ctx context.Context, n plan.Node) (factors []int64, err error) {
	err = r.p.Session().Backend().Query(ctx, n, 0, func(row []any) error {
		factors = append(factors, row[0].(int64))
		return nil
	})
	return factors, err
}

// rows gives, for each row of each frame that has the family, whether it meets the conditions, and then its key. The rows
// of a frame that lacks the conditions' columns do not meet them.
func (r *resolver) rows(data *provenance.Data, conditions []Condition) (n plan.Node, at plan.Origin, err error) {
	var branches []plan.Node
	for _, root := range data.Plans {
		for _, d := range declare.All(root) {
			for _, use := range declare.Uses(d.Expr) {
				if !strings.EqualFold(use.Variable.Name, r.family.Name) {
					continue
				}
				rows, columns, key := site(d, use)
				condition, failure := bindAll(conditions, columns)
				if failure != nil {
					condition, err = plan.Bool(false), cmp.Or(err, failure)
				} else if !at.Known() {
					at = d.Origin()
				}
				exprs := []*plan.Expr{plan.Must(plan.OpCoalesce, condition, plan.Bool(false))}
				for i, part := range key {
					exprs = append(exprs, compose.Cast(part, r.family.Key[i].Type))
				}
				branches = append(branches, compose.Select(rows, exprs...))
			}
		}
	}
	if !at.Known() {
		return nil, at, err
	}
	return compose.Union(branches...), at, nil
}

// site gives a declaration's result at the defaults, the columns that a condition sees there, and the key. Inside a list
// there is a row for each member, and the list's name stands for that member.
func site(d *declare.Declaration, use declare.Use) (rows plan.Node, columns []plan.Column, key []*plan.Expr) {
	rows, members := use.Open(d.Input)
	columns, key = slices.Clone(d.Columns()), compose.Substitute(use.Variable, members).Args
	if d.Kind != provenance.Value {
		return rows, columns, key
	}
	value := d.Expr
	for _, call := range use.Within {
		if call == value {
			value = call.Args[1].Args[0]
		}
	}
	value = compose.Substitute(value, members)
	columns[d.Index].Type = value.Type
	return compose.Extend(rows, plan.Item{Column: columns[d.Index], Expr: value}), columns, key
}

func bindAll(conditions []Condition, columns []plan.Column) (*plan.Expr, error) {
	var all []*plan.Expr
	for _, c := range conditions {
		e, err := c.bind(columns)
		if err != nil {
			return nil, fmt.Errorf("Where(%s): %w", lazy.GoString(c.Text), err)
		}
		all = append(all, e)
	}
	return plan.And(all...), nil
}

func (c Condition) bind(columns []plan.Column) (*plan.Expr, error) {
	if c.Err != nil {
		return nil, c.Err
	}
	parsed, err := (&lazy.Step{Call: lazy.Call{Texts: []string{c.Text}, Args: c.Args}}).Parse(0)
	if err != nil {
		return nil, err
	}
	e, err := (&bind.Scope{Columns: columns, Args: c.Args}).Expr(parsed)
	if err != nil {
		return nil, err
	}
	if e.Has(plan.IsAggregate) {
		return nil, errors.New("an aggregate cannot stand in a condition on rows")
	}
	return plan.Condition(e)
}
