package rewrite

// This file says how the terms of a number may cancel. The query subtracts within each row, and so can keep digits that
// the sums in a polynomial have lost.

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// numberSlot is the slot of a number's polynomials.
func numberSlot(terms []Term, e *plan.Expr, column plan.ID) Slot {
	s := Slot{Terms: terms, Column: column, Expansion: expansion(e)}
	if s.Expansion.HasWritten() {
		s.Net, s.Gross = plan.Must("abs", atDefaults(e)), gross(e)
	}
	return s
}

func mayCancel(e *plan.Expr) bool { return expansion(e).HasWritten() }

func adds(e *plan.Expr) bool { return (e.Op == plan.OpAdd || e.Op == plan.OpSub) && compose.Varies(e) }

// expansion reads a number as a product, and looks at the sums among its multipliers.
func expansion(e *plan.Expr) (x provenance.Expansion) {
	if e.Type.Kind != types.KindFloat {
		return x
	}
	var sums []*plan.Expr
	for _, m := range multipliers(e) {
		if family, root, ok := rootOf(m); ok && occurrences(e, family) == 1 {
			if x.Roots == nil {
				x.Roots = map[string]float64{}
			}
			x.Roots[family] = root
		} else if m.Has(adds) {
			sums = append(sums, m)
		}
	}
	isVariable := func(e *plan.Expr) bool {
		all := multipliers(e)
		return len(all) == 1 && all[0].Op == plan.OpVariable
	}
	multipliesSums := func(e *plan.Expr) bool { return e.Op == plan.OpMul && e.Args[0].Has(adds) && e.Args[1].Has(adds) }
	switch {
	case len(sums) == 0:
	case len(sums) == 1 && adds(sums[0]) && !slices.ContainsFunc(sums[0].Args, isVariable) && !sums[0].Has(multipliesSums):
		x.Form = provenance.Linear
	default:
		x.Form = provenance.Delicate
	}
	return x
}

// multipliers lists what a number is the product of, up to its sign, a divisor, and NULL.
func multipliers(e *plan.Expr) []*plan.Expr {
	switch {
	case e.Op == plan.OpMul:
		return append(multipliers(e.Args[0]), multipliers(e.Args[1])...)
	case e.Op == plan.OpDiv && !compose.Varies(e.Args[1]), e.Op == plan.OpNegate, e.Op == plan.OpCast && e.Type.Kind == types.KindFloat:
		return multipliers(e.Args[0])
	case e.Op == plan.OpCase && len(e.Args) == 3 && alwaysNull(e.Args[2]):
		return multipliers(e.Args[1])
	default:
		return []*plan.Expr{e}
	}
}

// rootOf gives the value of the variable at which a sum such as 1 − d is 0.
func rootOf(e *plan.Expr) (family string, root float64, ok bool) {
	for i := 0; adds(e) && i < 2; i++ {
		variable, constant := e.Args[i].Uncast(), e.Args[1-i].Uncast()
		if root, ok = provenance.Number(constant.Value); ok && constant.Op == plan.OpLiteral && variable.Op == plan.OpVariable && root-root == 0 {
			if e.Op == plan.OpAdd {
				root = -root
			}
			return variable.Name, root, true
		}
	}
	return "", 0, false
}

func occurrences(e *plan.Expr, family string) (n int) {
	e.Has(func(part *plan.Expr) bool {
		if part.Op == plan.OpVariable && part.Name == family {
			n++
		}
		return false
	})
	return n
}

// written gives a row's share of provenance.Expansion.Written. It joins the input to the variables of choices, which each
// have a default of their own.
func (c *cutter) written(families map[string]*provenance.Family, present []*plan.Expr, e *plan.Expr) *plan.Expr {
	zero := compose.Float(0)
	share := plan.Must(plan.OpCoalesce, compose.When(plan.And(present...), e), zero)
	if !e.Has(func(part *plan.Expr) bool { return part.Type.Kind == types.KindBool && compose.Varies(part) }) {
		share = compose.When(plan.Must(plan.OpNe, e, zero), share)
	}
	return compose.Swap(share, func(v *plan.Expr) *plan.Expr {
		if v.Op != plan.OpVariable {
			return nil
		}
		family := families[strings.ToLower(v.Name)]
		switch {
		case family.Kind == provenance.Value:
			return atDefaults(v)
		case family.Kind == provenance.Row || family.Table == nil:
			return compose.Float(1)
		}
		variables := family.Scan()
		c.Input = compose.Join(plan.Left, c.Input, variables.Node, compose.Same(v.Args, variables.Key)...)
		return variables.Default
	})
}

// gross gives the value of a polynomial expression at the defaults, as if no term were negative.
func gross(e *plan.Expr) *plan.Expr {
	if !compose.Varies(e) || e.Type.Kind != types.KindFloat {
		return plan.Must("abs", compose.Cast(atDefaults(e), types.Float))
	}
	args := make([]*plan.Expr, len(e.Args))
	switch e.Op {
	case plan.OpAdd, plan.OpSub:
		return plan.Must(plan.OpAdd, gross(e.Args[0]), gross(e.Args[1]))
	case plan.OpNegate:
		return gross(e.Args[0])
	case plan.OpMul, plan.OpDiv, plan.OpCoalesce, plan.OpCase:
		for i, arg := range e.Args {
			if args[i] = atDefaults(arg); arg.Type.Kind != types.KindBool {
				args[i] = gross(arg)
			}
		}
		return plan.Must(e.Op, args...)
	default:
		return plan.Must("abs", atDefaults(e))
	}
}
