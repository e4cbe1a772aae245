package plan

// This file has the forms of signature that functions.go is written in.

import (
	"fmt"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Signatures that many functions share.
var (
	ofFloat    = fixed(types.Float, types.Float)
	ofIntegers = fixed(types.Int, types.Int, types.Int)
	edit       = fixed(types.Text, types.Text)
	trim       = optional(1, types.Text, types.Text, types.Text)
	search     = fixed(types.Bool, types.Text, types.Text)
	likeness   = optional(1, types.Bool, types.Text, types.Text, types.Text)
	nullTest   = unary(func(*types.Type) *types.Type { return types.Bool })
)

func fixed(result *types.Type, parameters ...*types.Type) signature {
	return optional(0, result, parameters...)
}

// optional is a signature whose last few parameters may be left out.
func optional(spare int, result *types.Type, parameters ...*types.Type) signature {
	return func(args []*Expr) ([]*Expr, *types.Type, error) {
		if len(args) > len(parameters) || len(args) < len(parameters)-spare {
			return nil, nil, errArity
		}
		return convertEach(args, result, func(i int) *types.Type { return parameters[i] })
	}
}

// conditions takes n conditions, or any number if n is 0.
func conditions(n int) signature {
	return func(args []*Expr) ([]*Expr, *types.Type, error) {
		if n > 0 && len(args) != n {
			return nil, nil, errArity
		}
		converted, err := lists.TryMap(args, asCondition)
		return converted, types.Bool, err
	}
}

// asCondition is Condition, except that a constant NULL stays a constant.
func asCondition(e *Expr) (*Expr, error) {
	if e.Type.Kind == types.KindNull {
		return coerce(e, types.Bool), nil
	}
	return Condition(e)
}

func convertEach(args []*Expr, result *types.Type, parameter func(int) *types.Type) ([]*Expr, *types.Type, error) {
	converted := make([]*Expr, len(args))
	for i, arg := range args {
		var err error
		if converted[i], err = convert(arg, parameter(i)); err != nil {
			return nil, nil, err
		}
	}
	return converted, result, nil
}

// unary is the signature of a function of one value, where result gives nil for a type that it does not take.
func unary(result func(*types.Type) *types.Type) signature {
	return func(args []*Expr) ([]*Expr, *types.Type, error) {
		if len(args) != 1 {
			return nil, nil, errArity
		}
		if t := result(args[0].Type); t != nil {
			return args, t, nil
		}
		return nil, nil, unfit(args[0])
	}
}

func unfit(arg *Expr) error {
	return fmt.Errorf("%s is %s, which does not fit here", arg.Describe(), arg.Type.Brief())
}

// alike takes n values of one type, or any number if n is 0, and gives that type.
func alike(n int) signature {
	return func(args []*Expr) ([]*Expr, *types.Type, error) {
		if len(args) == 0 || n > 0 && len(args) != n {
			return nil, nil, errArity
		}
		return unify(args)
	}
}

func comparison(n int) signature {
	return func(args []*Expr) ([]*Expr, *types.Type, error) {
		if len(args) == 0 || n > 0 && len(args) != n {
			return nil, nil, errArity
		}
		args, _, err := compared(args)
		return args, types.Bool, err
	}
}

func choice(args []*Expr) ([]*Expr, *types.Type, error) {
	if len(args) < 3 || len(args)%2 == 0 {
		return nil, nil, errArity
	}
	isValue := func(i int) bool { return i%2 == 1 || i == len(args)-1 }
	var values []*Expr
	for i, arg := range args {
		if isValue(i) {
			values = append(values, arg)
		}
	}
	values, t, err := unify(values)
	converted := make([]*Expr, len(args))
	for i := 0; i < len(args) && err == nil; i++ {
		if isValue(i) {
			converted[i] = values[i/2]
		} else {
			converted[i], err = asCondition(args[i])
		}
	}
	return converted, t, err
}

// datePart keeps a date a date, since engines take its parts faster than a timestamp's.
func datePart(args []*Expr) ([]*Expr, *types.Type, error) {
	if len(args) == 1 && args[0].Type.Kind == types.KindDate {
		return args, types.Int, nil
	}
	return fixed(types.Int, types.Timestamp)(args)
}

// spelled takes at least n scalars of any type, and turns each into text.
func spelled(n int) signature {
	return func(args []*Expr) ([]*Expr, *types.Type, error) {
		if len(args) < n {
			return nil, nil, errArity
		}
		converted := make([]*Expr, len(args))
		for i, arg := range args {
			if arg.Type.Nested() || arg.Type.Kind == types.KindBytes {
				return nil, nil, unfit(arg)
			}
			converted[i] = arg
			if arg.Type.Kind != types.KindText {
				converted[i] = &Expr{Op: OpCast, Args: []*Expr{arg}, Type: types.Text, Implicit: true}
			}
		}
		return converted, types.Text, nil
	}
}

func concatenation(args []*Expr) ([]*Expr, *types.Type, error) {
	if len(args) != 2 {
		return nil, nil, errArity
	}
	if args[0].Type.Kind == types.KindList || args[1].Type.Kind == types.KindList {
		return unify(args)
	}
	return spelled(2)(args)
}

// dateDifference reads a text constant as it would beside the other moment.
func dateDifference(args []*Expr) ([]*Expr, *types.Type, error) {
	if len(args) == 3 && (args[1].Type.Temporal() || args[2].Type.Temporal()) {
		moments, _, err := unify(args[1:])
		if err != nil {
			return nil, nil, err
		}
		args = []*Expr{args[0], moments[0].Uncast(), moments[1].Uncast()}
	}
	return fixed(types.Int, types.Text, types.Timestamp, types.Timestamp)(args)
}
