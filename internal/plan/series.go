package plan

// This file has the functions that count through numbers or times.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/types"
)

// The lists from a start to a stop by a step. A lone integer is the stop, and the start is then 0.
const (
	OpRange  Op = "range"           // without the stop
	OpSeries Op = "generate_series" // with it
)

// A timestamp as the microseconds since 1970, and the way back.
const (
	OpToMicros   Op = "to micros"
	OpFromMicros Op = "from micros"
)

var seriesFunctions = []Function{
	{Name: OpRange, takes: series, Is: plain},
	{Name: OpSeries, takes: series, Is: plain},
	{Name: OpToMicros, takes: fixed(types.Int, types.Timestamp), Is: plain | Internal, DuckDB: "epoch_us(@1)", Spark: "unix_micros(@1)"},
	{
		Name: OpFromMicros, takes: fixed(types.Timestamp, types.Int), Is: Overflows | Strict | Internal,
		DuckDB: "make_timestamp(@1)", Spark: "timestamp_micros(@1)",
	},
}

func series(args []*Expr) ([]*Expr, *types.Type, error) {
	if len(args) < 1 || len(args) > 3 {
		return nil, nil, errArity
	}
	if len(args) < 3 || !slices.ContainsFunc(args, func(arg *Expr) bool { return arg.Type.Temporal() || arg.Type.Kind == types.KindInterval }) {
		return fixed(types.ListOf(types.Int), slices.Repeat([]*types.Type{types.Int}, len(args))...)(args)
	}
	moment := types.Timestamp
	if args[0].Type.Native == types.Zoned || args[1].Type.Native == types.Zoned {
		moment = types.Instant
	}
	return fixed(types.ListOf(moment), moment, moment, types.Interval)(args)
}
