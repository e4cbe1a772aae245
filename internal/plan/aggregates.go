package plan

// This file has the catalogue's entries for aggregates. clauses.go has their FILTER and ORDER BY.

import (
	"fmt"

	"github.com/wherefore-kernel/wherefore/internal/types"
)

// OpGrouping is GROUPING(keys), which is bound like an aggregate. No plan holds one.
const OpGrouping Op = "grouping"

// OpFineSum is a sum of floats whose rounding errors do not grow with the count of rows. It takes no DISTINCT, clause or window.
const OpFineSum Op = "fine sum"

// An aggregate's Spark is the name of its function there, if it has one that takes the same arguments and gives the same value.
var aggregates = []Function{
	{Name: OpCountRows, Shown: "count(*)", takes: fixed(types.Int), Is: Aggregates | AnyOrder | Safe | Counts, Merge: OpSum},
	{Name: OpCount, takes: counting, Is: reducing | Safe | Counts, Merge: OpSum, Spark: "count"},
	{Name: OpSum, takes: unary(sumOf), Is: reducing | Overflows | Recast, Merge: OpSum},
	{Name: OpAvg, Synonyms: "mean", takes: unary(meanOf), Is: reducing | Safe, Ratio: [2]Op{OpSum, OpCount}},
	{Name: OpMin, takes: alike(1), Is: reducing | Safe, Merge: OpMin, Spark: "min"},
	{Name: OpMax, takes: alike(1), Is: reducing | Safe, Merge: OpMax, Spark: "max"},
	{Name: OpList, Synonyms: "array_agg", takes: unary(types.ListOf), Is: Aggregates | Safe},
	{Name: "bool_and", takes: fixed(types.Bool, types.Bool), Is: reducing | Safe, Merge: "bool_and", Spark: "bool_and"},
	{Name: "bool_or", takes: fixed(types.Bool, types.Bool), Is: reducing | Safe, Merge: "bool_or", Spark: "bool_or"},
	{Name: "count_if", Synonyms: "countif", takes: fixed(types.Integer(types.Int128), types.Bool), Is: reducing | Safe | Recast, Merge: OpSum},
	{Name: "product", takes: ofFloat, Is: reducing | Safe, Merge: "product"},

	{Name: "string_agg", Synonyms: "group_concat listagg", takes: joining, Is: Aggregates | SkipsNull | Safe},
	{Name: "first", Synonyms: "arbitrary", takes: unary(same), Is: Aggregates | Safe},
	{Name: "last", takes: unary(same), Is: Aggregates | Safe},
	{Name: "any_value", takes: unary(same), Is: Aggregates | SkipsNull | Safe},
	{Name: "arg_min", Synonyms: "argmin min_by", takes: pickedBy, Is: Aggregates | SkipsNull | Safe},
	{Name: "arg_max", Synonyms: "argmax max_by", takes: pickedBy, Is: Aggregates | SkipsNull | Safe},
	{Name: "mode", takes: unary(same), Is: Aggregates | SkipsNull | Safe},

	{Name: "median", takes: unary(interpolated), Is: reducing | Safe},
	{Name: "quantile_cont", Shown: "quantile_cont;percentile_cont", takes: quantile(interpolated), Is: reducing},
	{Name: "quantile_disc", Synonyms: "quantile", Shown: "quantile_disc;percentile_disc", takes: quantile(same), Is: reducing},

	{Name: "stddev_samp", Synonyms: "stddev", takes: ofFloat, Is: reducing},
	{Name: "stddev_pop", takes: ofFloat, Is: reducing},
	{Name: "var_samp", Synonyms: "variance", takes: ofFloat, Is: reducing},
	{Name: "var_pop", takes: ofFloat, Is: reducing},
	{Name: "covar_samp", takes: ofPairs, Is: reducing | Safe, Spark: "covar_samp"},
	{Name: "covar_pop", takes: ofPairs, Is: reducing | Safe, Spark: "covar_pop"},
	{Name: "corr", takes: ofPairs, Is: reducing},

	// These have entries since they give 0 for no rows, which no other built-in aggregate does.
	{Name: "regr_count", takes: fixed(types.Int, types.Float, types.Float), Is: reducing | Safe | Counts | Recast, Spark: "regr_count"},
	{Name: "approx_count_distinct", takes: counting, Is: reducing | Safe | Counts},
	{Name: "entropy", takes: unary(func(*types.Type) *types.Type { return types.Float }), Is: reducing | Safe | Counts},

	{Name: OpGrouping, takes: grouping, Is: Aggregates | AnyOrder | Safe | Internal},
	{Name: OpFineSum, takes: ofFloat, Is: reducing | Safe | Internal, Merge: OpFineSum},
	{Name: opFilter, takes: fixed(types.Bool, types.Bool), Is: Safe | Internal},
	{Name: opAscending, takes: unary(same), Is: Safe | Internal},
	{Name: opDescending, takes: unary(same), Is: Safe | Internal},
	{Name: opAscendingNullsFirst, takes: unary(same), Is: Safe | Internal},
	{Name: opDescendingNullsFirst, takes: unary(same), Is: Safe | Internal},
	{Name: opAsTheyCome, takes: fixed(types.Bool), Is: Safe | Internal},
}

const reducing = Aggregates | SkipsNull | AnyOrder

var (
	counting = unary(func(*types.Type) *types.Type { return types.Int })
	ofPairs  = fixed(types.Float, types.Float, types.Float)
)

// joining takes values of any type, and perhaps a separator. The values are left as they are, since with DISTINCT a key of
// ORDER BY must be one of the arguments.
func joining(args []*Expr) ([]*Expr, *types.Type, error) {
	if len(args) != 2 {
		return unary(func(*types.Type) *types.Type { return types.Text })(args)
	}
	separator, err := convert(args[1], types.Text)
	if err != nil {
		return nil, nil, err
	}
	return []*Expr{args[0], separator}, types.Text, fixedValue(separator, "separator")
}

// pickedBy takes a value, and the key by which its row is picked.
func pickedBy(args []*Expr) ([]*Expr, *types.Type, error) {
	if len(args) != 2 {
		return nil, nil, errArity
	}
	return args, args[0].Type, nil
}

// quantile takes values and a fraction. A decimal fraction stays one, since DuckDB then finds its place exactly.
func quantile(result func(*types.Type) *types.Type) signature {
	return func(args []*Expr) ([]*Expr, *types.Type, error) {
		if len(args) != 2 {
			return nil, nil, errArity
		}
		if !args[1].Type.Numeric() {
			return nil, nil, unfit(args[1])
		}
		_, t, err := unary(result)(args[:1])
		if err != nil {
			return nil, nil, err
		}
		return args, t, fixedValue(args[1], "fraction")
	}
}

// interpolated gives the type of a number that lies between two others.
func interpolated(t *types.Type) *types.Type {
	switch {
	case t.Kind == types.KindDecimal && t.Native == "":
		return t
	case t.Numeric() && t.Native != types.Single || t.Kind == types.KindNull:
		return types.Float
	default:
		return nil
	}
}

func fixedValue(e *Expr, what string) error {
	if len(e.Reads()) > 0 {
		return fmt.Errorf("the %s must be a constant", what)
	}
	return nil
}

// grouping takes as many keys as its result has bits for.
func grouping(keys []*Expr) ([]*Expr, *types.Type, error) {
	if len(keys) > 63 {
		return nil, nil, errArity
	}
	return keys, types.Int, nil
}
