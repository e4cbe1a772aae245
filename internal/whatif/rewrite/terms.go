package rewrite

// This file expands expressions into sums of terms.

import (
	"math"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

const (
	// mostTerms bounds the expansion of one expression, which each product of sums multiplies.
	mostTerms = 256
	// mostFactors bounds the degree, to which every monomial is padded.
	mostFactors = 12
)

// Term gives a monomial for each row.
type Term struct {
	when        []*plan.Expr
	coefficient *plan.Expr
	exact       *plan.Expr // the same as a decimal, and not in units, if it is one value of the data
	// Factors are variables, and conditions on variables.
	Factors []*plan.Expr
}

// Coefficient is a float without variables. It is NULL for a row to which the term does not apply.
func (t Term) Coefficient() *plan.Expr { return compose.When(plan.And(t.when...), t.coefficient) }

// Exact is the coefficient as a decimal, which does not count units. It is nil if the coefficient is not known exactly.
func (t Term) Exact() *plan.Expr {
	exact := t.exact
	if whole, ok := t.coefficient.Value.(float64); exact == nil && ok && (whole == 0 || math.Abs(whole) == 1) {
		exact = asDecimal(plan.Int(int64(whole)))
	}
	if exact == nil {
		return nil
	}
	return compose.When(plan.And(t.when...), exact)
}

// asDecimal gives nil for a number that is not exact.
func asDecimal(e *plan.Expr) *plan.Expr {
	switch e.Type.Kind {
	case types.KindInt:
		return compose.Cast(e, types.DecimalOf(types.MaxPrecision, 0))
	case types.KindDecimal:
		return compose.Cast(e, e.Type)
	default:
		return nil
	}
}

// expander turns expressions into sums of terms.
type expander struct {
	families map[string]*provenance.Family
	// failed is set once an expression is not a polynomial, or too long a one.
	failed bool
}

func (x *expander) fail() []Term {
	x.failed = true
	return nil
}

func single(factors ...*plan.Expr) []Term {
	return []Term{{coefficient: compose.Float(1), Factors: factors}}
}

// indicator expands to 1 where a condition is true, and to 0 elsewhere. It never subtracts, so that a sum from which all
// has been taken away is exactly 0.
func (x *expander) indicator(c *plan.Expr) []Term {
	switch {
	case c.Is(true):
		return single()
	case c.Op == plan.OpLiteral:
		return nil
	case !compose.Varies(c):
		return []Term{{when: []*plan.Expr{c}, coefficient: compose.Float(1)}}
	case c.Op == plan.OpAnd:
		terms := single()
		for _, arg := range c.Args {
			terms = x.times(terms, x.indicator(arg))
		}
		return terms
	case c.Op == plan.OpCase:
		return x.cases(c, x.indicator)
	case c.Op == plan.OpEq && c.Args[0].Op == plan.OpVariable && x.families[strings.ToLower(c.Args[0].Name)].Kind == provenance.Row:
		return single(c.Args[0])
	case guardable(c):
		return single(c)
	default:
		return x.fail()
	}
}

// presence expands the conditions under which a row is there. Where that takes too many terms, they are one guard.
func (x *expander) presence(present []*plan.Expr) []Term {
	attempt := expander{families: x.families}
	if terms := attempt.indicator(plan.And(present...)); !attempt.failed {
		return terms
	}
	return single(plan.And(present...))
}

func (x *expander) cases(e *plan.Expr, expand func(*plan.Expr) []Term) []Term {
	var terms []Term
	reached := single()
	for i := 0; i+1 < len(e.Args); i += 2 {
		terms = x.plus(terms, x.times(x.times(reached, x.indicator(e.Args[i])), expand(e.Args[i+1])))
		reached = x.times(reached, x.indicator(negate(e.Args[i])))
	}
	return x.plus(terms, x.times(reached, expand(e.Args[len(e.Args)-1])))
}

// value expands a number, and gives 0 where it is NULL. With a positive scale it counts units of that many digits after
// the point.
func (x *expander) value(e *plan.Expr, scale int) []Term {
	expand := func(e *plan.Expr) []Term { return x.value(e, scale) }
	if x.failed || alwaysNull(e) {
		return nil
	}
	if !compose.Varies(e) {
		coefficient := compose.Cast(e, types.Float)
		if scale > 0 {
			coefficient = plan.Must("round", plan.Must(plan.OpMul, coefficient, compose.Float(math.Pow10(scale))))
		}
		return []Term{{coefficient: coefficient, exact: asDecimal(e)}}
	}
	if e.RoundsToSingle() || e.Op == plan.OpCast && e.Type.Native == types.Single {
		return x.fail()
	}
	switch e.Op {
	case plan.OpVariable:
		return single(e)
	case plan.OpCase:
		return x.cases(e, expand)
	case plan.OpCoalesce:
		var terms []Term
		reached := single()
		for _, arg := range e.Args {
			terms = x.plus(terms, x.times(reached, expand(arg)))
			reached = x.times(reached, x.indicator(negate(notNull(arg))))
		}
		return terms
	case plan.OpNegate:
		return x.times(expand(e.Args[0]), []Term{{coefficient: compose.Float(-1)}})
	case plan.OpAdd, plan.OpSub:
		if !e.Args[0].Type.Numeric() || !e.Args[1].Type.Numeric() {
			break
		}
		a, b := expand(e.Args[0]), expand(e.Args[1])
		if e.Op == plan.OpSub {
			b = x.times(b, []Term{{coefficient: compose.Float(-1)}})
		}
		terms := x.plus(x.times(x.indicator(notNull(e.Args[1])), a), x.times(x.indicator(notNull(e.Args[0])), b))
		if e.Type.Kind == types.KindFloat {
			return x.merge(terms)
		}
		return terms
	case plan.OpMul:
		if scale == 0 {
			return x.times(expand(e.Args[0]), expand(e.Args[1]))
		}
	case plan.OpDiv:
		if !compose.Varies(e.Args[1]) {
			terms := expand(e.Args[0])
			for i, t := range terms {
				terms[i].coefficient = plan.Must(plan.OpDiv, t.coefficient, e.Args[1])
			}
			return terms
		}
	case plan.OpCast:
		switch from := e.Args[0]; {
		case from.Type.Kind == types.KindBool && scale == 0:
			// The zero makes a later division by 0 show in a coefficient, even for a row that has no other term.
			return x.plus(x.indicator(from), []Term{{coefficient: compose.Float(0)}})
		case from.Type.Numeric() && e.Type.Kind == types.KindFloat:
			return expand(from)
		}
	}
	return x.fail()
}

func (x *expander) plus(a, b []Term) []Term {
	if len(a)+len(b) > mostTerms {
		return x.fail()
	}
	return slices.Concat(a, b)
}

// merge adds, within each row, the coefficients of terms that have the same factors. Summed apart, those of x·p − y·p would
// cancel only once their last digits were gone, and no scenario could tell.
func (x *expander) merge(terms []Term) (merged []Term) {
	places := map[string]int{}
	for _, t := range terms {
		keys := lists.Map(t.Factors, (*plan.Expr).Key)
		slices.Sort(keys)
		key := strings.Join(keys, "\x00")
		i, seen := places[key]
		if !seen {
			places[key], merged = len(merged), append(merged, t)
			continue
		}
		orZero := func(t Term) *plan.Expr { return plan.Must(plan.OpCoalesce, t.Coefficient(), compose.Float(0)) }
		merged[i] = Term{coefficient: plan.Must(plan.OpAdd, orZero(merged[i]), orZero(t)), Factors: t.Factors}
		if compose.Longer(merged[i].coefficient, mostParts) {
			return x.fail()
		}
	}
	return merged
}

func (x *expander) times(a, b []Term) []Term {
	if len(a)*len(b) > mostTerms {
		return x.fail()
	}
	var terms []Term
	for _, s := range a {
		for _, t := range b {
			product, possible := multiply(s, t)
			if len(product.Factors) > mostFactors {
				return x.fail()
			}
			if possible {
				terms = append(terms, product)
			}
		}
	}
	return terms
}

// multiply reports false for a product that holds both a condition and its negation.
func multiply(s, t Term) (Term, bool) {
	product := Term{coefficient: plan.Must(plan.OpMul, s.coefficient, t.coefficient)}
	switch {
	case s.coefficient.Value == 1.0:
		product.coefficient, product.exact = t.coefficient, t.exact
	case t.coefficient.Value == 1.0:
		product.coefficient, product.exact = s.coefficient, s.exact
	case t.coefficient.Value == -1.0 && s.exact != nil:
		product.exact = plan.Must(plan.OpNegate, s.exact)
	}
	held := map[string]bool{}
	for _, e := range slices.Concat(s.when, t.when, s.Factors, t.Factors) {
		switch key := e.Key(); {
		case e.Op == plan.OpVariable:
			product.Factors = append(product.Factors, e)
		case held[key]:
		case compose.Varies(e):
			held[key], product.Factors = true, append(product.Factors, e)
		default:
			held[key], product.when = true, append(product.when, e)
		}
	}
	return product, !slices.ContainsFunc(slices.Concat(product.when, product.Factors), func(e *plan.Expr) bool {
		return e.Op == plan.OpDiffers && e.Args[1].Is(true) && held[e.Args[0].Key()]
	})
}
