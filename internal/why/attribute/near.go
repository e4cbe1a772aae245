package attribute

// This file finds the values that come closest to one that no input holds.

import (
	"context"
	"fmt"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/pattern"
)

// shownNear is how many near values a message gives.
const shownNear = 3

// Near returns the values of an attribute that are closest to a constant, written as a pattern would.
func Near(ctx context.Context, session *lazy.Session, a Attribute, constant *plan.Expr) (_ []string, err error) {
	defer compose.Recover(&err)
	var node plan.Node = a.Scan
	value := a.column()
	for _, step := range a.Path[1:] {
		if step == members {
			node, value = compose.Explode(node, value, false)
		} else {
			value = compose.Field(value, step)
		}
	}
	values := plan.Compute("value", value)
	gap, near := gapTo(values.Ref(), constant)
	if gap == nil {
		return nil, nil
	}
	distinct := compose.Must(plan.NewAggregate(plan.Origin{}, node, []plan.Item{values}, nil))
	rows, err := session.First(ctx, compose.Sort(compose.Filter(distinct, near), plan.SortKey{Expr: gap}), shownNear)
	spelt := lists.Map(rows, func(row []any) string { return fmt.Sprintf("%.80s", pattern.Spell(row[0], a.Type)) })
	return spelt, err
}

// gapTo measures how far a value is from a constant, and says when that is near enough to mention.
func gapTo(value, constant *plan.Expr) (gap, near *plan.Expr) {
	t := value.Type
	if text, ok := constant.Value.(string); ok && t.Kind == types.KindText {
		wanted := []rune(strings.ToLower(strings.Trim(text, " %")))
		wanted = wanted[:min(len(wanted), 100)]
		folded := plan.Must("lower", plan.Must("trim", value))
		slips := int64(max(1, len(wanted)/4))
		gap = plan.Must("levenshtein", plan.Must("left", folded, plan.Int(int64(len(wanted))+slips+1)), plan.Text(string(wanted)))
		return gap, plan.Or(plan.Must(plan.OpLe, gap, plan.Int(slips)), plan.Must("contains", folded, plan.Text(string(wanted))))
	}
	pair, err := plan.Call(plan.OpEq, value, constant)
	if err != nil || !t.Numeric() && !t.Temporal() && !t.Clock() {
		return nil, nil
	}
	return plan.Must("abs", plan.Must(plan.OpSub, plan.Measure(value), plan.Measure(pair.Args[1]))), plan.Must(plan.OpIsNotNull, value)
}
