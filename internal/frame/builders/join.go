package builders

// This file plans the joins.

import (
	"context"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

var joinTypes = map[string]plan.JoinType{
	"Join": plan.Inner, "LeftJoin": plan.Left, "RightJoin": plan.Right, "FullJoin": plan.Full,
	"SemiJoin": plan.Semi, "AntiJoin": plan.Anti,
}

// Join plans Join(other, on) and its five siblings.
func Join(_ context.Context, step *lazy.Step) (plan.Node, error) {
	c := start(step)
	join := plan.Join{Type: joinTypes[c.Name], Left: c.Nodes[0], Right: c.Nodes[1]}
	c.scope.Columns = slices.Concat(join.Left.Columns(), join.Right.Columns())
	if names, ok := c.sharedNames(); ok {
		return bind.JoinShared(c.origin("Join"), join, names)
	}
	condition, err := c.expr(0)
	if err != nil {
		return nil, err
	}
	join.Conditions = []*plan.Expr{condition}
	return plan.NewJoin(c.origin("Join"), join)
}

// sharedNames reads the argument as names with commas between them, if it is that and not a condition.
func (c call) sharedNames() ([]bind.SharedName, bool) {
	on := c.Texts[0]
	if c.scope.Has([]string{on}) {
		return []bind.SharedName{{Name: on, Span: c.whole(0)}}, true
	}
	text, err := syntax.Scan(on, 0)
	if err != nil {
		return nil, false
	}
	var names []bind.SharedName
	for first, i := 0, 0; i <= len(text.Tokens); i++ {
		if i < len(text.Tokens) && text.Key(i) != "," {
			continue
		}
		if first == i {
			return nil, false
		}
		name := bind.SharedName{Span: text.Between(first, i-1)}
		name.Name = text.Of(name.Span)
		switch one := i == first+1; {
		case one && text.Tokens[first].Kind == syntax.QuotedName:
			name.Name = text.Unquoted(first)
		case one && text.Tokens[first].Kind == syntax.Word && text.Key(first) != "TRUE" && text.Key(first) != "FALSE":
		case !c.scope.Has([]string{name.Name}):
			return nil, false
		}
		names, first = append(names, name), i+1
	}
	return names, true
}
