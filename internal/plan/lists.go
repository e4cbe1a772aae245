package plan

// This file types the functions of lists and maps.

import (
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Member returns the type of a list's members, or nil if t is not a list. A value that is always NULL counts as one.
func Member(t *types.Type) *types.Type {
	switch t.Kind {
	case types.KindNull:
		return t
	case types.KindList:
		return t.Elem
	default:
		return nil
	}
}

func onList(result func(list *types.Type) *types.Type) signature {
	return unary(func(t *types.Type) *types.Type {
		if t.Kind == types.KindList {
			return result(t)
		}
		return Member(t)
	})
}

func same(list *types.Type) *types.Type   { return list }
func member(list *types.Type) *types.Type { return list.Elem }
func total(list *types.Type) *types.Type  { return sumOf(list.Elem) }

func inner(list *types.Type) *types.Type {
	if list.Elem.Kind != types.KindList {
		return nil
	}
	return list.Elem
}

func onMap(member func(*types.Type) *types.Type) signature {
	return unary(func(t *types.Type) *types.Type {
		if t.Kind != types.KindMap {
			return nil
		}
		return types.ListOf(member(t))
	})
}

func listValue(args []*Expr) ([]*Expr, *types.Type, error) {
	args, t, err := unify(args)
	return args, types.ListOf(t), err
}

// length counts characters, members or entries.
func length(args []*Expr) ([]*Expr, *types.Type, error) {
	if len(args) == 1 && args[0].Type.Elem != nil {
		return args, types.Int, nil
	}
	return fixed(types.Int, types.Text)(args)
}

// containment looks for a part of a text, a member of a list or a key of a map.
func containment(args []*Expr) ([]*Expr, *types.Type, error) {
	if len(args) != 2 {
		return nil, nil, errArity
	}
	list := args[0]
	switch list.Type.Kind {
	case types.KindMap:
		return fixed(types.Bool, list.Type, list.Type.Key)(args)
	case types.KindNull:
		list = coerce(list, types.ListOf(types.Null))
	case types.KindList:
	default:
		return search(args)
	}
	pair, t, err := unify([]*Expr{{Op: OpColumn, Name: "a member", Type: list.Type.Elem}, args[1]})
	if err != nil {
		return nil, nil, err
	}
	return []*Expr{coerce(list, types.ListOf(t)), pair[1]}, types.Bool, nil
}

// position looks for a member of a list, which may be NULL.
func position(args []*Expr) ([]*Expr, *types.Type, error) {
	if len(args) > 0 && args[0].Type.Kind != types.KindList {
		return nil, nil, unfit(args[0])
	}
	args, _, err := containment(args)
	return args, types.Integer(types.Int32), err
}

// overlap takes two lists of one type.
func overlap(args []*Expr) ([]*Expr, *types.Type, error) {
	args, t, err := alike(2)(args)
	if err == nil && t.Kind != types.KindList {
		err = unfit(args[0])
	}
	return args, types.Bool, err
}

// element indexes a list or a text from 1, or a map by key.
func element(args []*Expr) ([]*Expr, *types.Type, error) {
	if len(args) != 2 {
		return nil, nil, errArity
	}
	switch t := args[0].Type; t.Kind {
	case types.KindNull:
		return args, t, nil
	case types.KindList:
		return fixed(t.Elem, t, types.Int)(args)
	case types.KindMap:
		return fixed(t.Elem, t, t.Key)(args)
	default:
		return fixed(types.Text, types.Text, types.Int)(args)
	}
}

func slice(args []*Expr) ([]*Expr, *types.Type, error) {
	t := types.Text
	if len(args) > 0 && Member(args[0].Type) != nil {
		t = args[0].Type
	}
	return fixed(t, t, types.Int, types.Int)(args)
}
