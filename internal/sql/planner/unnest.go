package planner

// This file turns the calls of unnest in a select list into Explode.

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

func isUnnest(e *syntax.Expr) bool {
	return e.Class == "FUNCTION" && (strings.EqualFold(e.Function, "unnest") || strings.EqualFold(e.Function, "unlist"))
}

// unnesting holds the lists that a select list unnests.
type unnesting struct {
	all  []*unnested
	span plan.Span // of the first call
}

// unnested is one of those lists. The lists of one level are opened side by side. Level 0 comes last, and gives the values that
// the calls stand for; a list of lists that is opened all the way starts at a higher one.
type unnested struct {
	list   *plan.Expr
	member plan.Column // stands for the member until there is an Explode
	level  int
}

// exprs lists the places that hold the lists. There are none if nothing is unnested.
func (u *unnesting) exprs() []**plan.Expr {
	if u == nil {
		return nil
	}
	return lists.Map(u.all, func(one *unnested) **plan.Expr { return &one.list })
}

// unnest binds a call of unnest in the select list.
func (b *block) unnest(s *bind.Scope, call *syntax.Expr) (*plan.Expr, error) {
	if call.Distinct || call.Filter != nil || len(call.OrderBy.Orders) > 0 || call.Export || len(call.Children) == 0 {
		return nil, fmt.Errorf("%s takes a value, and no DISTINCT, FILTER or ORDER BY", call.Function)
	}
	value, options, err := b.unnestArgs(s, call)
	if err != nil {
		return nil, err
	}
	if b.unnests(value) {
		return nil, errors.New("unnest cannot stand inside another; write unnest(list, recursive := true)")
	}
	levels, t := 0, value.Type
	for ; levels < options.depth && t.Kind == types.KindList; t = t.Elem {
		levels++
	}
	switch {
	case value.Type.Kind == types.KindNull:
		levels = 1
	case levels == 0 && t.Kind != types.KindStruct:
		return nil, checkList(value)
	}
	for level := levels - 1; level >= 0; level-- {
		value = b.member(value, level, b.text.Call(call)).Ref()
	}
	if levels > 0 {
		value = value.At(call.Span)
		value.Lifted = true
	}
	if t.Kind != types.KindStruct || levels == options.depth {
		return value, nil
	}
	if !slices.Contains(b.q.Items, call) {
		return nil, errors.New("unnest of a struct gives several columns, so it cannot stand inside an expression")
	}
	return bind.Spread(options.fields(value.Unplaced(), "", options.depth-levels)), nil
}

type unnestOptions struct {
	depth       int // how many lists and structs are opened
	parentNames bool
}

func (b *block) unnestArgs(s *bind.Scope, call *syntax.Expr) (*plan.Expr, unnestOptions, error) {
	options := unnestOptions{depth: 1}
	for _, option := range call.Children[1:] {
		value, err := b.constant(option)
		if err != nil {
			return nil, options, err
		}
		set, err := flag(value)
		switch depth, _ := value.(int64); strings.ToLower(option.Alias) {
		case "recursive":
			if set {
				options.depth = math.MaxInt32
			}
		case "keep_parent_names":
			options.parentNames = set
		case "max_depth":
			if options.depth, err = int(min(depth, math.MaxInt32)), nil; depth < 1 {
				err = errors.New("needs a whole number from 1")
			}
		default:
			return nil, options, syntax.Errorf(option.Span, "unnest takes one value, and the options recursive, max_depth and keep_parent_names")
		}
		if err != nil {
			return nil, options, syntax.Errorf(option.Span, "the option %s %w", option.Alias, err)
		}
	}
	value, err := s.Expr(call.Children[0])
	return value, options, err
}

// fields returns the fields of a struct, and of those within it down to some depth.
func (o unnestOptions) fields(of *plan.Expr, prefix string, depth int) (items []plan.Item) {
	for i, f := range of.Type.Fields {
		field, name := plan.Part(of, i), f.Name
		if o.parentNames {
			name = prefix + name
		}
		if f.Type.Kind == types.KindStruct && depth > 1 {
			items = append(items, o.fields(field, name+".", depth-1)...)
		} else {
			items = append(items, plan.Compute(name, field))
		}
	}
	return items
}

// member returns the column that stands for the members of a list.
func (b *block) member(list *plan.Expr, level int, span plan.Span) plan.Column {
	if b.unnesting == nil {
		b.unnesting = &unnesting{span: span}
	}
	u, key := b.unnesting, list.Key()
	i := slices.IndexFunc(u.all, func(one *unnested) bool { return one.level == level && one.list.Key() == key })
	if i < 0 {
		i, u.all = len(u.all), append(u.all, &unnested{list: list, member: plan.NewColumn("unnest", plan.Member(list.Type)), level: level})
	}
	return u.all[i].member
}

// unnests reports whether the expression reads a member that the select list unnests.
func (b *block) unnests(e *plan.Expr) bool {
	return b.unnesting != nil && slices.ContainsFunc(b.unnesting.all, func(one *unnested) bool { return slices.Contains(e.Reads(), one.member.ID) })
}

// explode adds an Explode for each level of the select list's lists, and points the expressions at the members.
func (b *block) explode(exprs []**plan.Expr) (err error) {
	u := b.unnesting
	defer func() { err = syntax.At(u.span, err) }()
	defer compose.Recover(&err)
	origin := b.origin("Explode", "", u.span)
	for level := slices.MaxFunc(u.all, func(a, b *unnested) int { return a.level - b.level }).level; level >= 0; level-- {
		opened := slices.DeleteFunc(slices.Clone(u.all), func(one *unnested) bool { return one.level != level })
		all := lists.Map(opened, func(one *unnested) *plan.Expr { return one.list })
		var members []*plan.Expr
		if len(all) > 1 {
			b.node, members, _ = zipped(origin, b.node, all, false)
		} else {
			explode := compose.Must(plan.NewExplode(origin, b.node, all[0], "", "unnest", false))
			b.node, members = explode, []*plan.Expr{explode.Member.Ref()}
		}
		standing := plan.Bind(lists.Map(opened, func(one *unnested) plan.Column { return one.member }), members)
		for _, e := range slices.Concat(exprs, u.exprs()) {
			*e = compose.Must((*e).Rewrite(func(part *plan.Expr) (*plan.Expr, error) {
				if part.Op != plan.OpColumn || standing[part.Column] == nil {
					return nil, nil
				}
				member := standing[part.Column].At(part.Span)
				member.Lifted = member.Op == plan.OpColumn
				return member, nil
			}))
		}
	}
	return nil
}
