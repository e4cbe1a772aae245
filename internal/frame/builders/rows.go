package builders

// This file plans the builders that filter, group, unite, sort and cut rows.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/wording/nearest"
)

// Where plans Where(cond). A window function in it sees all the rows, as in QUALIFY.
func Where(_ context.Context, step *lazy.Step) (plan.Node, error) {
	c, windows := startWithWindows(step)
	condition, err := c.exprBy(0, c.scope.Every)
	if err != nil {
		return nil, err
	}
	conjuncts := plan.Conjuncts(condition)
	if len(conjuncts) > 2*lazy.MaxDepth {
		return nil, lazy.ErrTooDeep
	}
	return c.passing(windows, func(input plan.Node) (plan.Node, error) {
		return bind.Filters(c.origin("Where"), &syntax.Text{Source: c.Texts[0]}, input, conjuncts)
	})
}

// GroupBy records GroupBy(keys...). It only checks the keys, so that a mistake in them is reported at its own line.
func GroupBy(input *lazy.Frame, keys []string) lazy.Call {
	return lazy.Call{
		Name: "GroupBy", Inputs: []*lazy.Frame{input}, Texts: keys,
		Build: func(_ context.Context, step *lazy.Step) (plan.Node, error) {
			c := start(step)
			_, err := c.grouping(len(c.Texts))
			return c.input, err
		},
		Code: func(_ lazy.Call, inputs []string) string { return inputs[0] }, // Agg writes the keys, as it may edit them
	}
}

// GroupedAgg records the Agg that follows a GroupBy, and makes the operator.
func GroupedAgg(groupBy *lazy.Frame, exprs []string) lazy.Call {
	keys := groupBy.Call().Texts
	return lazy.Call{
		Name: "Agg", Inputs: []*lazy.Frame{groupBy}, Texts: slices.Concat(keys, exprs), Build: Agg(len(keys)),
		Code: func(call lazy.Call, inputs []string) string {
			texts := lazy.GoStrings(call.Texts)
			return lazy.Method(inputs[0], "GroupBy", texts[:len(keys)]...) + ".Agg(" + strings.Join(texts[len(keys):], ", ") + ")"
		},
	}
}

// Limit records Limit(n), whose count is kept as text so that a repair can edit it.
func Limit(input *lazy.Frame, n int) lazy.Call {
	return lazy.Call{
		Name: "Limit", Inputs: []*lazy.Frame{input}, Texts: []string{strconv.Itoa(n)}, Build: limit,
		Code: func(call lazy.Call, inputs []string) string { return lazy.Method(inputs[0], "Limit", call.Texts...) },
	}
}

// Agg returns the plan of GroupBy(keys...).Agg(exprs...), whose first few texts are the keys.
func Agg(keys int) func(context.Context, *lazy.Step) (plan.Node, error) {
	return func(_ context.Context, step *lazy.Step) (plan.Node, error) {
		c, windows := startWithWindows(step)
		grouping, err := c.grouping(keys)
		if err != nil {
			return nil, err
		}
		values, err := c.items(keys, len(c.Texts))
		if err != nil {
			return nil, err
		}
		var items []plan.Item
		for _, key := range grouping.Keys {
			items = append(items, plan.Keep(key.Column)...)
		}
		for _, item := range values {
			if item.Expr, err = grouping.Lift(item.Expr, windows.Has); err != nil {
				return nil, err
			}
			items = append(items, item)
		}
		for _, e := range windows.Exprs() {
			if *e, err = grouping.Lift(*e, nil); err != nil {
				return nil, err
			}
		}
		if len(grouping.Keys)+len(grouping.Calls) == 0 {
			return nil, errors.New("an aggregate is needed, such as count(*)")
		}
		text := strings.Join(c.Texts[keys:], ", ")
		if keys > 0 {
			text = strings.TrimSpace(text + " BY " + strings.Join(c.Texts[:keys], ", "))
		}
		origin := c.Origin("Agg", text)
		grouped, err := grouping.Plan(origin, c.input)
		if err != nil {
			return nil, err
		}
		last := origin
		if windows.Any() { // they stand between the two parts of the call
			last = c.Origin("Select", strings.Join(c.Texts, ", "))
		}
		return project(last, grouped, windows, items)
	}
}

// Union plans Union(other), which matches columns by name.
func Union(_ context.Context, step *lazy.Step) (plan.Node, error) {
	var sides [2]*types.Type
	for i, side := range step.Nodes {
		fields, err := plan.Result(side)
		if err != nil {
			return nil, err
		}
		sides[i] = types.StructOf(fields...)
	}
	for i, side := range sides {
		for _, f := range side.Fields {
			if _, ok := sides[1-i].Field(f.Name); !ok {
				return nil, fmt.Errorf("the %s frame has no column %q%s", [...]string{"second", "first"}[i], f.Name,
					nearest.Hint(f.Name, plan.Paths("", sides[1-i].Fields)))
			}
		}
	}
	aligned, err := bind.Align(step.Nodes)
	if err != nil {
		return nil, err
	}
	return plan.NewUnion(step.Origin("Union", ""), aligned...)
}

// Distinct plans Distinct() and DistinctOn(keys...).
func Distinct(_ context.Context, step *lazy.Step) (plan.Node, error) {
	c := start(step)
	if len(c.Texts) == 0 {
		return plan.NewDistinct(c.origin("Distinct"), c.input), nil
	}
	keys, err := c.items(0, len(c.Texts))
	if err != nil {
		return nil, err
	}
	return c.passing(&bind.Windows{}, func(input plan.Node) (plan.Node, error) {
		return bind.FirstOfEach(c.origin("Distinct"), input, plan.Exprs(keys), nil, plan.SetOf(input.Columns()...))
	})
}

// OrderBy plans OrderBy(keys...).
func OrderBy(_ context.Context, step *lazy.Step) (plan.Node, error) {
	c, windows := startWithWindows(step)
	if len(c.Texts) == 0 {
		return nil, errors.New("a key is needed")
	}
	var keys []plan.SortKey
	for i := range c.Texts {
		more, err := c.sortKeys(i)
		if err != nil {
			return nil, err
		}
		keys = append(keys, more...)
	}
	return c.passing(windows, func(input plan.Node) (plan.Node, error) { return plan.NewSort(c.origin("OrderBy"), input, keys) })
}

func (c call) sortKeys(i int) ([]plan.SortKey, error) {
	if e, err := c.exact(i); e != nil || err != nil {
		return []plan.SortKey{{Expr: e}}, err
	}
	text, err := c.Scan(i)
	if err != nil {
		return nil, err
	}
	orders, err := text.Orders()
	if err != nil {
		return nil, err
	}
	var keys []plan.SortKey
	for _, order := range orders {
		if bind.Spreads(order.Expression) {
			items, err := c.scope.Each(order.Expression)
			if err != nil {
				return nil, syntax.At(c.whole(i), err)
			}
			for _, item := range items {
				keys = append(keys, bind.SortKey(order, item.Expr))
			}
			continue
		}
		e, err := c.scope.Unpacked(order.Expression)
		if err != nil {
			return nil, err
		}
		if len(e.Reads()) == 0 {
			return nil, syntax.Errorf(c.whole(i), "a constant sorts nothing; name a column")
		}
		keys = append(keys, bind.SortKey(order, e))
	}
	return keys, nil
}

func limit(_ context.Context, step *lazy.Step) (plan.Node, error) {
	c := start(step)
	n, err := strconv.ParseInt(c.Texts[0], 10, 64)
	if err != nil {
		return nil, err
	}
	origin := c.origin("Limit")
	origin.Span = c.whole(0)
	return plan.NewFirst(origin, c.input, n, 0)
}
