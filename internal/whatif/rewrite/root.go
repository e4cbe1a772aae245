package rewrite

// This file finds the value of a family at which a sum is 0 in every row, such as 100 for d in x − x·d/100.

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// rootOf takes a number of the first degree in the family. It solves it exactly for a row of random fractions, so a root that
// depends on the row is no float. Nor is that of 1 − d + 1e-20, which a rerun tells from 1.
func rootOf(e *plan.Expr, family string) (root float64, ok bool) {
	if e.Has(func(m *plan.Expr) bool {
		return m.Op == plan.OpMul && reads(m.Args[0], family) && reads(m.Args[1], family)
	}) {
		return 0, false
	}
	// The root of 0.1 + d is a float if 0.1 is read as one, and that of 1 − 0.01·d if 0.01 is read as a decimal.
	for _, format := range []byte{'x', 'e'} {
		row := randomRow{family: family, format: format, random: rand.New(rand.NewPCG(1, 2)), drawn: map[string]*big.Rat{}}
		start, slope := row.value(e, 0), row.value(e, 1)
		if slope.Sub(start, slope).Sign() != 0 {
			if root, ok = start.Quo(start, slope).Float64(); ok {
				break
			}
		}
	}
	return root, ok
}

func reads(e *plan.Expr, family string) bool {
	return e.Has(func(v *plan.Expr) bool { return v.Op == plan.OpVariable && v.Name == family })
}

// randomRow has a fraction for each column, condition and function, and for each variable of another family.
type randomRow struct {
	family string
	format byte // in which constants are read
	random *rand.Rand
	drawn  map[string]*big.Rat
}

func (r randomRow) draw(key string) *big.Rat {
	if r.drawn[key] == nil {
		r.drawn[key] = big.NewRat(r.random.Int64(), r.random.Int64()|1)
	}
	return new(big.Rat).Set(r.drawn[key])
}

// value gives a number where all the family's variables are at one value. It weighs the branches of a CASE at random.
func (r randomRow) value(e *plan.Expr, at int64) *big.Rat {
	if alwaysNull(e) {
		return new(big.Rat)
	}
	if x, ok := provenance.Number(e.Value); ok && e.Op == plan.OpLiteral && x-x == 0 {
		constant, _ := new(big.Rat).SetString(strconv.FormatFloat(x, r.format, -1, 64))
		return constant
	}
	arg := func(i int) *big.Rat { return r.value(e.Args[i], at) }
	arithmetic := e.Type.Native != types.Single && !slices.ContainsFunc(e.Args, func(a *plan.Expr) bool { return !a.Type.Numeric() })
	switch result, last := new(big.Rat), len(e.Args)-1; {
	case e.Op == plan.OpVariable && e.Name == r.family:
		return result.SetInt64(at)
	case e.Op == plan.OpCase, e.Op == plan.OpCoalesce:
		step := map[plan.Op]int{plan.OpCase: 2, plan.OpCoalesce: 1}[e.Op]
		result = arg(last)
		for i := last - step; i >= 0; i -= step {
			change := arg(i + step - 1)
			result.Add(result, change.Mul(change.Sub(change, result), r.draw("if "+e.Args[i].Key())))
		}
		return result
	case !arithmetic:
	case e.Op == plan.OpAdd:
		return result.Add(arg(0), arg(1))
	case e.Op == plan.OpSub:
		return result.Sub(arg(0), arg(1))
	case e.Op == plan.OpMul:
		return result.Mul(arg(0), arg(1))
	case e.Op == plan.OpNegate:
		return result.Neg(arg(0))
	case e.Op == plan.OpDiv && arg(1).Sign() != 0:
		return result.Quo(arg(0), arg(1))
	case e.Op == plan.OpCast && e.Type.Kind == types.KindFloat:
		return arg(0)
	}
	return r.draw(e.Key())
}
