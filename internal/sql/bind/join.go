package bind

// This file binds a join on shared names.

import (
	"fmt"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// SharedName is a column that both inputs of a join have, and where the user named it.
type SharedName struct {
	Name string
	Span plan.Span
}

// JoinShared joins on shared column names, as USING does. Each such column comes out once, in the left one's place;
// the two originals stay within reach, and in order, through their aliases.
// Of the join, Type, Left, Right and Keyword are given.
func JoinShared(origin plan.Origin, join plan.Join, names []SharedName) (plan.Node, error) {
	join.Shared = true
	var pairs [][2]*plan.Expr
	for _, name := range names {
		var pair [2]*plan.Expr
		for i, side := range []plan.Node{join.Left, join.Right} {
			var err error
			if pair[i], err = (&Scope{Columns: side.Columns()}).Path([]string{name.Name}); err != nil {
				return nil, syntax.At(name.Span, fmt.Errorf("on the %s: %w", [...]string{"left", "right"}[i], err))
			}
		}
		equal, err := plan.Call(plan.OpEq, pair[0], pair[1])
		if err != nil && join.Type != plan.Full { // for which DuckDB has no column to hold both
			join.Shared = false
			equal, err = operate(plan.OpEq, pair[0], pair[1])
		}
		if err != nil {
			return nil, syntax.At(name.Span, err)
		}
		pairs = append(pairs, pair)
		if slices.ContainsFunc(join.Conditions, func(e *plan.Expr) bool { return e.Key() == equal.Key() }) {
			return nil, syntax.Errorf(name.Span, "%q is named twice", name.Name)
		}
		join.Conditions = append(join.Conditions, equal.At(name.Span))
	}
	if !join.Shared {
		return joinMixed(origin, join, pairs)
	}
	joined, err := plan.NewJoin(origin, join)
	if err != nil || join.Type != plan.Right && join.Type != plan.Full {
		return joined, err
	}
	items := plan.Keep(joined.Columns()...)
	for _, equal := range joined.Conditions {
		i := slices.IndexFunc(items, func(item plan.Item) bool { return item.ID == equal.Args[0].Uncast().Column })
		items[i].Hidden = true
		merged := plan.Must(plan.OpCoalesce, plan.Rounded([]*plan.Expr{equal.Args[0].Uncast(), equal.Args[1].Uncast()})...)
		if right := equal.Args[1].Uncast(); join.Type == plan.Right && (!right.Type.Equal(merged.Type) || right.Type.Native != merged.Type.Native) {
			merged = right.At(plan.Span{}) // it keeps its own type
		}
		items = slices.Insert(items, i, plan.Compute(items[i].Name, merged))
	}
	return plan.NewProject(plan.Origin{}, joined, items)
}

// joinMixed joins on shared names of which one needs a cast, such as a number on one side and text on the other. No edit of a name
// could state another condition, so these have no place.
func joinMixed(origin plan.Origin, join plan.Join, pairs [][2]*plan.Expr) (plan.Node, error) {
	join.Conditions = lists.Map(join.Conditions, (*plan.Expr).Unplaced)
	joined, err := plan.NewJoin(origin, join)
	if err != nil || join.Type.Filters() {
		return joined, err
	}
	items := plan.Keep(joined.Columns()...)
	at := func(e *plan.Expr) int {
		return slices.IndexFunc(items, func(item plan.Item) bool { return item.ID == e.Column })
	}
	for _, pair := range pairs {
		items[at(pair[1])].Hidden = true
		if i := at(pair[0]); join.Type == plan.Right {
			items[i].Hidden = true
			items = slices.Insert(items, i, plan.Compute(items[i].Name, pair[1]))
		}
	}
	return plan.NewProject(plan.Origin{}, joined, items)
}
