package capture

// This file splits a factor into its form, which all rows share, and the keys and constants that differ from row to row.

import (
	"fmt"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// factor is a term's factor, with all that depends on the row taken out of it.
type factor struct {
	guard     *provenance.Guard // nil for a variable
	variables []variable
	constants []*plan.Expr
}

type variable struct {
	family *provenance.Family
	key    []*plan.Expr
}

// over gives the factor with each expression moved to another table.
func (f factor) over(move func(*plan.Expr) *plan.Expr) factor {
	moved := factor{guard: f.guard, constants: lists.Map(f.constants, move)}
	for _, v := range f.variables {
		moved.variables = append(moved.variables, variable{v.family, lists.Map(v.key, move)})
	}
	return moved
}

// shapes gives conditions of one form the same guard, so that their monomials can merge.
type shapes struct {
	families map[string]*provenance.Family
	guards   map[string]*provenance.Guard
	inputs   map[string]plan.Column
}

func (c *capturer) family(v *plan.Expr) *provenance.Family {
	return c.options.Families[strings.ToLower(v.Name)]
}

func (s *shapes) factor(e *plan.Expr) factor {
	if e.Op == plan.OpVariable {
		return factor{variables: []variable{{s.families[strings.ToLower(e.Name)], e.Args}}}
	}
	var variables, constants compose.Exprs
	condition := compose.Swap(e, func(part *plan.Expr) *plan.Expr {
		switch {
		case part.Op == plan.OpVariable:
			return s.input("variable", variables.Add(part), part.Type).Ref()
		case part.Op == plan.OpLiteral || part.Type.Kind == types.KindInterval && part.Op != plan.OpColumn || compose.Varies(part):
			return nil
		default:
			return s.input("constant", constants.Add(compose.Cast(part, part.Type)), part.Type).Ref()
		}
	})
	f := factor{guard: s.guards[condition.Key()], constants: constants.List}
	for _, v := range variables.List {
		f.variables = append(f.variables, s.factor(v).variables...)
	}
	if f.guard == nil {
		f.guard = &provenance.Guard{Condition: condition, Variables: len(variables.List)}
		for i, v := range variables.List {
			f.guard.Inputs = append(f.guard.Inputs, s.input("variable", i, v.Type))
		}
		for i, constant := range constants.List {
			f.guard.Inputs = append(f.guard.Inputs, s.input("constant", i, constant.Type))
		}
		s.guards[condition.Key()] = f.guard
	}
	return f
}

// input gives the one column that stands for the i-th variable or constant of a type, in any guard.
func (s *shapes) input(role string, i int, t *types.Type) plan.Column {
	if s.inputs == nil {
		s.inputs, s.guards = map[string]plan.Column{}, map[string]*provenance.Guard{}
	}
	key := fmt.Sprint(role, i, t)
	if _, ok := s.inputs[key]; !ok {
		s.inputs[key] = plan.NewColumn(role, t)
	}
	return s.inputs[key]
}
