package capture

// This file carries exact sums that have more digits than a float. Each coefficient is cut into limbs, which are runs of its
// digits. A limb is a slot of its own, whose sums floats hold exactly, and the finish puts the limbs together again. The slot that
// they came from stays, with rounded coefficients, to be shown.

import (
	"math"
	"math/big"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

const (
	// mostLimbDigits leaves bits to spare for scaling a limb as a float.
	mostLimbDigits = 13
	// mostWideUnits keeps the limbs and their sum within a decimal.
	mostWideUnits = 1e37
)

// widen gives limbs to a slot whose terms have a size, and returns their summands. No polynomial has more than so many monomials.
func (c *capturer) widen(part *provenance.Part, slot int, terms []*summand, size float64, monomials int64) (limbs []*summand) {
	whole := part.Columns[part.Plain()+slot]
	scale, first := whole.Type.Scale, len(part.Columns)
	digits := min(mostLimbDigits, int(math.Log10(mostUnits/float64(monomials))))
	count := 1 + int(math.Ceil((math.Log10(size)-mostLimbDigits)/float64(digits)))
	wide := types.DecimalOf(types.MaxPrecision, scale)
	for k := range count {
		for _, term := range terms {
			exact := compose.Cast(term.exact, wide)
			last := func(limbs int) *plan.Expr {
				return plan.Must("%", exact, plan.Literal(units(limbs*digits, scale), wide))
			}
			run := exact
			if k < count-1 {
				run = last(k + 1)
			}
			if k > 0 {
				run = plan.Must(plan.OpSub, run, last(k))
			}
			limb := *term
			limb.slot, limb.coefficient = part.Slots, shifted(run, scale-k*digits)
			limbs = append(limbs, &limb)
		}
		part.Columns, part.Slots = append(part.Columns, plan.NewColumn(whole.Name, types.Int)), part.Slots+1
		part.Expansions = append(part.Expansions, provenance.Expansion{Form: provenance.Limb})
	}
	c.model.Finish = compose.Must(plan.Replace(c.model.Finish, func(n plan.Node) (plan.Node, error) {
		if scan, ok := n.(*plan.Scan); !ok || scan.Source != part {
			return n, nil
		}
		scan, columns := compose.Scan(part)
		exprs := plan.Refs(columns)
		exprs[part.Plain()+slot] = compose.Cast(joined(exprs[first:], digits, scale), whole.Type)
		return compose.Alias(scan, n.Columns(), exprs[:first]), nil
	}))
	return limbs
}

// shifted gives an exact number times a power of ten, which must be whole, as a float.
func shifted(exact *plan.Expr, digits int) *plan.Expr {
	return plan.Must("round", plan.Must(plan.OpMul, compose.Cast(exact, types.Float), compose.Float(math.Pow10(digits))))
}

// units gives a power of ten, counted in the last digit of a scale.
func units(power, scale int) types.Decimal {
	return types.NewDecimal(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(power)), nil), scale)
}

// joined gives the decimal that has some limbs, the lowest first.
func joined(limbs []*plan.Expr, digits, scale int) (sum *plan.Expr) {
	for k, limb := range slices.Backward(limbs) {
		unit := units(k*digits, scale)
		term := plan.Must(plan.OpMul, compose.Cast(limb, types.DecimalOf(types.MaxPrecision, 0)), plan.Literal(unit, types.TypeOfDecimal(unit)))
		if sum != nil {
			term = plan.Must(plan.OpAdd, sum, term)
		}
		sum = term
	}
	return sum
}
