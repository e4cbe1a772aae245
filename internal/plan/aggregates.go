package plan

// This file has the catalogue's entries for aggregates. clauses.go has their FILTER and ORDER BY.

import "github.com/wherefore-kernel/wherefore/internal/types"

// OpGrouping is GROUPING(keys), which is bound like an aggregate. No plan holds one.
const OpGrouping Op = "grouping"

// An aggregate's Spark is the name of its function there.
var aggregates = []Function{
	{Name: OpCountRows, Shown: "count(*)", takes: fixed(types.Int), Is: Aggregates | AnyOrder | Safe | Counts, Merge: OpSum},
	{Name: OpCount, takes: unary(func(*types.Type) *types.Type { return types.Int }), Is: reducing | Safe | Counts, Merge: OpSum, Spark: "count"},
	{Name: OpSum, takes: unary(sumOf), Is: reducing | Overflows | Recast, Merge: OpSum},
	{Name: OpAvg, Synonyms: "mean", takes: unary(meanOf), Is: reducing | Safe, Ratio: [2]Op{OpSum, OpCount}},
	{Name: OpMin, takes: alike(1), Is: reducing | Safe, Merge: OpMin, Spark: "min"},
	{Name: OpMax, takes: alike(1), Is: reducing | Safe, Merge: OpMax, Spark: "max"},
	{Name: OpList, Synonyms: "array_agg", takes: unary(types.ListOf), Is: Aggregates | Safe},
	{Name: "bool_and", takes: fixed(types.Bool, types.Bool), Is: reducing | Safe, Merge: "bool_and", Spark: "bool_and"},
	{Name: "bool_or", takes: fixed(types.Bool, types.Bool), Is: reducing | Safe, Merge: "bool_or", Spark: "bool_or"},

	{Name: OpGrouping, takes: grouping, Is: Aggregates | AnyOrder | Safe | Internal},
	{Name: opFilter, takes: fixed(types.Bool, types.Bool), Is: Safe | Internal},
	{Name: opAscending, takes: unary(same), Is: Safe | Internal},
	{Name: opDescending, takes: unary(same), Is: Safe | Internal},
	{Name: opAscendingNullsFirst, takes: unary(same), Is: Safe | Internal},
	{Name: opDescendingNullsFirst, takes: unary(same), Is: Safe | Internal},
	{Name: opAsTheyCome, takes: fixed(types.Bool), Is: Safe | Internal},
}

const reducing = Aggregates | SkipsNull | AnyOrder

// grouping takes as many keys as its result has bits for.
func grouping(keys []*Expr) ([]*Expr, *types.Type, error) {
	if len(keys) > 63 {
		return nil, nil, errArity
	}
	return keys, types.Int, nil
}
