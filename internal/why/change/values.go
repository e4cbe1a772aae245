package change

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

const microsPerDay = 86_400_000_000

// position places a number or a time on a line. It is nil for anything else, and for a float that is not finite.
func position(value any) *big.Rat {
	switch v := value.(type) {
	case int64:
		return big.NewRat(v, 1)
	case types.Decimal:
		return v.Rat()
	case float64:
		// Through its shortest text, so that 0.1 moved by 0.2 is 0.3.
		r, _ := new(big.Rat).SetString(strconv.FormatFloat(v, 'g', -1, 64))
		return r
	case time.Time:
		return big.NewRat(v.UnixMicro(), 1)
	default:
		return nil
	}
}

// at is the inverse of position. It is nil if the type cannot hold the value exactly.
func at(p *big.Rat, t *types.Type) any {
	whole := p.IsInt() && p.Num().IsInt64()
	switch t.Kind {
	case types.KindFloat:
		if f, _ := p.Float32(); t.Native == types.Single {
			return float64(f)
		}
		f, _ := p.Float64()
		return f
	case types.KindDecimal:
		d, err := types.ParseDecimal(p.FloatString(t.Scale))
		if err == nil && d.Rat().Cmp(p) == 0 && types.TypeOfDecimal(d).Precision <= t.Precision {
			return d
		}
	case types.KindInt:
		if whole {
			return p.Num().Int64()
		}
	case types.KindDate, types.KindTimestamp:
		if whole && (t.Kind == types.KindTimestamp || p.Num().Int64()%microsPerDay == 0) {
			return time.UnixMicro(p.Num().Int64()).UTC()
		}
	}
	return nil
}

// convert gives a value in a type that holds it.
func convert(value any, t *types.Type) any {
	if p := position(value); p != nil {
		if converted := at(p, t); converted != nil {
			return converted
		}
	}
	return value
}

// distance measures a change of constant. It is 0 where values have no distance.
func distance(a, b any) float64 {
	p, q := position(a), position(b)
	if p == nil || q == nil {
		return 0
	}
	f, _ := p.Sub(p, q).Float64()
	return math.Abs(f)
}

// step is the gap between neighbouring values of a type that people count in, or nil.
func step(t *types.Type) *big.Rat {
	switch t.Kind {
	case types.KindInt:
		return big.NewRat(1, 1)
	case types.KindDate:
		return big.NewRat(microsPerDay, 1)
	default:
		return nil
	}
}

// literal writes a constant for a comparison with the atom's operand, in the operand's own type if it fits.
func (a *Atom) literal(value any) string {
	if micros, ok := value.(int64); ok && a.clock != nil {
		length := types.Length{Micros: micros}
		if a.clock.Kind == types.KindInterval {
			length = types.Length{Days: micros / microsPerDay, Micros: micros % microsPerDay}
		}
		return quote.Value(length.String(), a.clock)
	}
	t := a.Operand.Type
	if p := position(value); p != nil {
		if own := at(p, a.written.Type); own != nil && a.written.Type.Kind != types.KindFloat {
			value, t = own, a.written.Type
		}
		if t.Temporal() && at(p, types.Date) != nil {
			t = types.Date // midnight reads better as its day
		}
	}
	if f, ok := value.(float64); ok && position(f) != nil {
		for _, bits := range []int{32, 64} {
			if text := strconv.FormatFloat(f, 'f', -1, bits); len(text) <= 24 && a.reads(text, f) {
				return text
			}
		}
	}
	text := quote.Value(value, t)
	if t.Numeric() {
		return strings.Trim(text, "()")
	}
	return text
}

// reads reports whether a number without an exponent stands for a float beside the atom's operand. It is a decimal, which does not
// always convert to the nearest float.
func (a *Atom) reads(number string, f float64) bool {
	constant, _ := plan.ParseLiteral(number, types.Float)
	model := types.Float
	if a.written.Type.Kind == types.KindFloat {
		model = a.written.Type
	}
	return plan.Must(plan.OpEq, plan.Literal(nil, model), constant).Args[1].Value == f
}
