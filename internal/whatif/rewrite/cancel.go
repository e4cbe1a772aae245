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
func numberSlot(terms []Term, x provenance.Expansion, e *plan.Expr, column plan.ID) Slot {
	s := Slot{Terms: terms, Column: column, Expansion: x}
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
	all := multipliers(e)
	x.Roots = map[string]float64{}
	for _, v := range variables(e) {
		if _, found := x.Roots[v.Name]; !found {
			addRoot(&x, v.Name, all)
		}
	}
	// A multiplier with one variable, which has a root, is a product of the data and the distance from that root.
	sums := slices.DeleteFunc(all, func(m *plan.Expr) bool {
		read := variables(m)
		if !m.Has(adds) || len(read) != 1 || m.Has(guards) {
			return !m.Has(adds)
		}
		_, hasRoot := x.Roots[read[0].Name]
		return hasRoot
	})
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

// addRoot records the root of a family, if each multiplier that reads the family is a sum with that root and one of its variables.
func addRoot(x *provenance.Expansion, family string, multipliers []*plan.Expr) {
	var roots []float64
	for _, m := range multipliers {
		own := slices.DeleteFunc(variables(m), func(v *plan.Expr) bool { return v.Name != family })
		if len(own) == 0 {
			continue
		}
		root, ok := rootOf(m, family)
		if roots = append(roots, root); !ok || len(own) > 1 || !m.Has(adds) || root != roots[0] {
			return
		}
	}
	if roots != nil {
		x.Roots[family], x.Repeats = roots[0], x.Repeats+len(roots)-1
	}
}

func variables(e *plan.Expr) []*plan.Expr {
	var found compose.Exprs
	for part := range e.All() {
		if part.Op == plan.OpVariable {
			found.Add(part)
		}
	}
	return found.List
}

func guards(e *plan.Expr) bool { return e.Type.Kind == types.KindBool && compose.Varies(e) }

func nullOrZero(e *plan.Expr) bool {
	x, ok := provenance.Number(e.Uncast().Value)
	return alwaysNull(e) || ok && x == 0
}

// multipliers lists what a number is the product of, up to its sign, a divisor, and rows that are NULL or 0.
func multipliers(e *plan.Expr) []*plan.Expr {
	switch {
	case e.Op == plan.OpMul:
		return append(multipliers(e.Args[0]), multipliers(e.Args[1])...)
	case e.Op == plan.OpDiv && !compose.Varies(e.Args[1]), e.Op == plan.OpNegate, e.Op == plan.OpCast && e.Type.Kind == types.KindFloat:
		return multipliers(e.Args[0])
	case e.Op == plan.OpCase && len(e.Args) == 3 && nullOrZero(e.Args[2]):
		return multipliers(e.Args[1])
	case e.Op == plan.OpCoalesce && len(e.Args) == 2 && nullOrZero(e.Args[1]):
		return multipliers(e.Args[0])
	default:
		return []*plan.Expr{e}
	}
}

// written gives a row's share of provenance.Expansion.Written. It joins the input to the variables of choices, which each
// have a default of their own.
func (c *cutter) written(families map[string]*provenance.Family, present []*plan.Expr, e *plan.Expr) *plan.Expr {
	zero := compose.Float(0)
	share := plan.Must(plan.OpCoalesce, compose.When(plan.And(present...), e), zero)
	if !e.Has(guards) {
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
		table := family.Scan()
		c.Input = compose.Join(plan.Left, c.Input, table.Node, compose.Same(v.Args, table.Key)...)
		return table.Default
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
