package bind

// This file reads the parser's types and constants.

import (
	"encoding/json"
	"fmt"
	"math/big"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

func typeOf(t syntax.LogicalType) (*types.Type, error) { return quote.ParseType(t.String()) }

func constant(v *syntax.Value) (*plan.Expr, error) {
	t, err := typeOf(v.Type)
	if err != nil {
		return nil, err
	}
	if v.Null {
		return plan.Literal(nil, t), nil
	}
	switch t.Kind {
	case types.KindBool:
		return decode[bool](v.Value, t)
	case types.KindInt:
		return decode[int64](v.Value, t)
	case types.KindFloat:
		return decode[float64](v.Value, t)
	case types.KindText:
		return decode[string](v.Value, t)
	case types.KindDecimal:
		return decimal(v.Value, t)
	default:
		return nil, fmt.Errorf("this way to write a constant of type %s is not supported", t)
	}
}

func decode[T any](raw json.RawMessage, t *types.Type) (*plan.Expr, error) {
	var value T
	err := json.Unmarshal(raw, &value)
	return plan.Literal(value, t), err
}

// decimal reads the digits without the point: a JSON number, or the two halves of a 128-bit one.
func decimal(raw json.RawMessage, t *types.Type) (*plan.Expr, error) {
	unscaled, small := new(big.Int).SetString(string(raw), 10)
	if !small {
		var halves struct{ Upper, Lower *big.Int }
		if err := json.Unmarshal(raw, &halves); err != nil {
			return nil, err
		}
		unscaled = new(big.Int).Add(new(big.Int).Lsh(halves.Upper, 64), halves.Lower)
	}
	d := types.NewDecimal(unscaled, t.Scale)
	if types.TypeOfDecimal(d).Precision > types.MaxPrecision {
		return nil, fmt.Errorf("%s has more than %d digits", d, types.MaxPrecision)
	}
	if t.Scale == 0 && unscaled.IsInt64() && t.Precision == types.MaxPrecision {
		return plan.Int(unscaled.Int64()), nil
	}
	return plan.Literal(d, t), nil
}
