package interpret

// This file does arithmetic on words. An exact result that is out of range sends the run to the engine, which has more
// digits or else the error.

import (
	"math"
	"math/bits"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// mostDigits is how many always fit a word.
const mostDigits = 18

func exact(t *types.Type) bool { return t.Kind == types.KindInt || t.Kind == types.KindDecimal }

func double(t *types.Type) bool { return t.Kind == types.KindFloat && t.Native != types.Single }

var floatOperators = map[plan.Op]func(r *run, a, b int64) int64{
	plan.OpAdd: func(_ *run, a, b int64) int64 { return wordOf(floatOf(a) + floatOf(b)) },
	plan.OpSub: func(_ *run, a, b int64) int64 { return wordOf(floatOf(a) - floatOf(b)) },
	plan.OpMul: func(_ *run, a, b int64) int64 { return wordOf(floatOf(a) * floatOf(b)) },
	plan.OpDiv: func(_ *run, a, b int64) int64 { return wordOf(floatOf(a) / floatOf(b)) },
}

// numberKernel returns nil for an expression that it does not know.
func numberKernel(e *plan.Expr, args []kernel) kernel {
	if len(args) == 0 {
		return nil
	}
	first, last := e.Args[0].Type, e.Args[len(args)-1].Type
	switch {
	case e.Op == plan.OpCast && e.Name == "":
		return castKernel(args[0], first, e.Type)
	case double(e.Type) && first.Kind == types.KindFloat && floatOperators[e.Op] != nil:
		return zip(args[0], args[1], true, floatOperators[e.Op])
	case !exact(e.Type) || !exact(first) || !exact(last) || e.Type.Scale > mostDigits:
		return nil
	}
	switch e.Op {
	case plan.OpAdd, plan.OpSub:
		second := rescaled(args[1], e.Type.Scale-last.Scale)
		if e.Op == plan.OpSub {
			second = zip(second, constant(-1), true, (*run).times)
		}
		return within(zip(rescaled(args[0], e.Type.Scale-first.Scale), second, true, (*run).plus), e.Type)
	case plan.OpMul:
		return within(zip(args[0], args[1], true, (*run).times), e.Type)
	case plan.OpNegate:
		return within(zip(args[0], constant(-1), true, (*run).times), e.Type)
	default:
		return nil
	}
}

func castKernel(arg kernel, from, to *types.Type) kernel {
	counts := exact(from) || from.Kind == types.KindBool
	switch {
	case from.Kind == types.KindNull:
		return constant(null)
	case !counts || max(from.Scale, to.Scale) > mostDigits:
		return nil
	case exact(to) && to.Scale >= from.Scale:
		return within(rescaled(arg, to.Scale-from.Scale), to)
	case double(to):
		unit := power(from.Scale)
		return func(r *run, t table) Vector {
			return each(arg(r, t), func(units int64) int64 { return wordOf(toFloat(units, unit)) })
		}
	default:
		return nil
	}
}

// toFloat rounds as DuckDB does, which converts the whole part of a long decimal apart from its fraction.
func toFloat(units, unit int64) float64 {
	if -1<<53 <= units && units <= 1<<53 {
		return float64(units) / float64(unit)
	}
	return float64(units/unit) + float64(units%unit)/float64(unit)
}

func power(digits int) int64 { return int64(math.Pow10(digits)) }

func rescaled(arg kernel, digits int) kernel {
	if digits == 0 {
		return arg
	}
	factor := power(digits)
	return func(r *run, t table) Vector {
		return each(arg(r, t), func(units int64) int64 { return r.times(units, factor) })
	}
}

// within checks that a type holds each result. It leaves those of an unsigned type to the engine.
func within(arg kernel, to *types.Type) kernel {
	var end int64
	switch {
	case to.Kind == types.KindDecimal && to.Precision <= mostDigits:
		end = power(to.Precision)
	case to.Native.Bits() > 0:
		end = 1 << (to.Native.Bits() - 1)
	case !to.Native.Unsigned():
		return arg
	}
	return func(r *run, t table) Vector {
		v := arg(r, t)
		for _, word := range v {
			r.failsIf(word != null && (word <= -end || word >= end))
		}
		return v
	}
}

func (r *run) plus(a, b int64) int64 {
	sum := a + b
	r.failsIf((a^sum)&(b^sum) < 0 || sum == null)
	return sum
}

func (r *run) times(a, b int64) int64 {
	high, low := bits.Mul64(uint64(max(a, -a)), uint64(max(b, -b)))
	r.failsIf(high != 0 || low >= null)
	return a * b
}
