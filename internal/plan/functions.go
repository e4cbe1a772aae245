package plan

// This file is the catalogue: one entry for each function, here or in a file for its topic. catalogue.go says what an entry holds.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/types"
)

// topics has the rows of the manual's table.
var topics = []struct {
	name      string
	functions []Function
}{
	{"Logic", logic}, {"Casts", casts}, {"Numbers", numberFunctions}, {"Text", textFunctions}, {"Dates", dateFunctions},
	{"Lists", slices.Concat(listFunctions, seriesFunctions)}, {"Structs and maps", mapFunctions}, {"Aggregates", aggregates}, {"With OVER", windowFunctions},
	{"", forAnalyses}, {"", jsonRowFunctions}, {"", subqueryFunctions},
}

var logic = []Function{
	{Name: OpAnd, Shown: "AND", takes: conditions(0), Is: Safe | Infix},
	{Name: OpOr, Shown: "OR", takes: conditions(0), Is: Safe | Infix},
	{Name: OpNot, Shown: "NOT", takes: conditions(1), Is: plain, DuckDB: "(NOT @1)", Spark: "(NOT @1)"},
	{Name: OpEq, takes: comparison(2), Is: plain | Infix, Spark: "(@1 = @2)"},
	{Name: OpNe, takes: comparison(2), Is: plain | Infix, Spark: "(@1 <> @2)"},
	{Name: OpLt, takes: comparison(2), Is: plain | Infix},
	{Name: OpLe, takes: comparison(2), Is: plain | Infix},
	{Name: OpGt, takes: comparison(2), Is: plain | Infix},
	{Name: OpGe, takes: comparison(2), Is: plain | Infix},
	{Name: OpIsNull, Shown: "IS NULL", takes: nullTest, Is: Safe, DuckDB: "(@1 IS NULL)", Spark: "(@1 IS NULL)"},
	{Name: OpIsNotNull, Shown: "IS NOT NULL", takes: nullTest, Is: Safe, DuckDB: "(@1 IS NOT NULL)", Spark: "(@1 IS NOT NULL)"},
	{Name: OpDiffers, Shown: "IS DISTINCT FROM", takes: comparison(2), Is: Safe | Infix, Spark: "(NOT (@1 <=> @2))"},
	{Name: OpSame, Shown: "IS NOT DISTINCT FROM", takes: comparison(2), Is: Safe | Infix, Spark: "(@1 <=> @2)"},
	{Name: OpBetween, Shown: "BETWEEN", takes: comparison(3), Is: Safe | StrictInFirst, DuckDB: "(@1 BETWEEN @2 AND @3)"},
	{Name: OpIn, Shown: "IN", takes: comparison(0), Is: Safe | StrictInFirst},
	{Name: OpCase, Shown: "CASE;if", takes: choice, Is: Safe},
	{Name: OpCoalesce, takes: alike(0), Is: Safe},
	{Name: "nullif", takes: alike(2), Is: Safe | StrictInFirst, Spark: "(CASE WHEN @1 = @2 THEN NULL ELSE @1 END)"},
	{Name: "greatest", takes: alike(0), Is: Safe},
	{Name: "least", takes: alike(0), Is: Safe},
}

var casts = []Function{
	{Name: "try", Shown: "CAST;::;TRY_CAST;try", takes: alike(1), Is: plain}, // NULL where its argument would fail the query
	{Name: OpCast, Is: Strict | Internal},
	{Name: OpTryCast, Is: plain | Internal},
}

const noLogarithm = "'cannot take the logarithm of zero or a negative number'"

var numberFunctions = []Function{
	{Name: OpAdd, takes: sum(OpAdd), Is: Overflows | Strict | Infix},
	{Name: OpSub, takes: sum(OpSub), Is: Overflows | Strict | Infix},
	{Name: OpMul, takes: product, Is: Overflows | Strict | Infix},
	// Spark fails on a zero divisor. Its reciprocal is the infinity of its sign.
	{Name: OpDiv, takes: ratio, Is: plain | Infix, Spark: "(CASE WHEN @2 = 0 THEN @1 * pow(@2, -1) ELSE @1 / @2 END)"},
	{Name: "//", takes: ofIntegers, Is: Overflows | Strict | Infix},
	{Name: "%", Synonyms: "mod", takes: remainder, Is: Overflows | Strict | Infix},
	{Name: OpNegate, Shown: "-x", takes: sameNumber, Is: Overflows | Strict, DuckDB: "(- @1)"},
	{
		Name: "pow", Synonyms: "** ^ power", Shown: "**", takes: fixed(types.Float, types.Float, types.Float), Is: plain,
		Spark: "(CASE WHEN @1 = 1 AND @2 IS NOT NULL OR @1 = -1 AND abs(@2) = double('inf') THEN 1D ELSE pow(@1, @2) END)",
	},
	{Name: "abs", takes: sameNumber, Is: Overflows | Strict},
	{Name: "sign", takes: fixed(types.Int, types.Float), Is: plain | Recast, Spark: "CAST(nanvl(signum(@1), 0D) AS BIGINT)"},
	{Name: "round", takes: rounding(2), Is: Overflows | Strict},
	{Name: "floor", takes: rounding(1), Is: plain},
	{Name: "ceil", Synonyms: "ceiling", takes: rounding(1), Is: plain},
	{Name: "trunc", takes: rounding(1), Is: plain},
	{
		Name: "sqrt", takes: ofFloat, Is: Strict,
		SparkOrNull: "(CASE WHEN @1 >= 0 THEN sqrt(@1) END)", Fault: "'cannot take the square root of a negative number'",
	},
	{Name: "exp", takes: ofFloat, Is: plain, Spark: "exp(@1)"},
	{Name: "ln", takes: ofFloat, Is: Strict, SparkOrNull: "ln(@1)", Fault: noLogarithm},
	{
		Name: OpLogBase, takes: fixed(types.Float, types.Float, types.Float), Is: Strict | Internal, DuckDB: "log(@1, @2)",
		SparkOrNull: "(log10(@2) / nullif(log10(@1), 0D))", Fault: "'cannot take the logarithm of zero or a negative number, or to the base 1'",
	},
	{Name: "log10", Synonyms: "log", Shown: "log10;log", takes: ofFloat, Is: Strict, SparkOrNull: "log10(@1)", Fault: noLogarithm},
	{ // Spark divides two logarithms, which for some powers of two gives no whole number.
		Name: "log2", takes: ofFloat, Is: Strict, Fault: noLogarithm,
		SparkOrNull: "(CASE WHEN pow(2, rint(log2(@1))) = @1 THEN rint(log2(@1)) ELSE log2(@1) END)",
	},
	trigonometric("sin"), trigonometric("cos"), trigonometric("tan"),
	arc("asin"), arc("acos"),
	{Name: "atan", takes: ofFloat, Is: plain, Spark: "atan(@1)"},
	{Name: "cbrt", takes: ofFloat, Is: plain, Spark: "cbrt(@1)"},
	{Name: "degrees", takes: ofFloat, Is: plain, Spark: "(@1 * (180D / pi()))"},
	{Name: "radians", takes: ofFloat, Is: plain, Spark: "(@1 * (pi() / 180D))"},
	{Name: "pi", takes: fixed(types.Float), Is: plain, Spark: "pi()"},
	{Name: "isnan", takes: fixed(types.Bool, types.Float), Is: plain, Spark: "(@1 = double('nan'))"},
	{Name: "isinf", takes: fixed(types.Bool, types.Float), Is: plain, Spark: "(abs(@1) = double('inf'))"},
	{Name: "isfinite", takes: fixed(types.Bool, types.Float), Is: plain, Spark: "(abs(@1) < double('inf'))"},
	{Name: OpBitAnd, takes: ofIntegers, Is: plain | Infix, Spark: "(@1 & @2)"},
	{Name: opBitOr, takes: ofIntegers, Is: plain | Infix, Spark: "(@1 | @2)"},
	{Name: OpBitXor, takes: ofIntegers, Is: plain, Spark: "(@1 ^ @2)"},
}

// OpLogBase is log(base, x).
const OpLogBase Op = "log with a base"

const opBitOr Op = "|"

func arc(name string) Function {
	return Function{
		Name: Op(name), takes: ofFloat, Is: Strict,
		SparkOrNull: "(CASE WHEN abs(@1) <= 1 OR isnan(@1) THEN " + name + "(@1) END)", Fault: "'" + name + " takes a number from -1 to 1'",
	}
}

func trigonometric(name string) Function {
	return Function{
		Name: Op(name), takes: ofFloat, Is: Strict,
		SparkOrNull: "(CASE WHEN abs(@1) <> double('inf') THEN " + name + "(@1) END)", Fault: "'cannot take " + name + " of infinity'",
	}
}

var listFunctions = []Function{
	{Name: "list_value", Synonyms: "list_pack", Shown: "[a, b]", takes: listValue, Is: Safe},
	{Name: "element", Shown: "l[1];m[key]", takes: element, Is: Overflows | Strict, DuckDB: "(@1)[@2]"},
	{Name: "slice", Synonyms: "list_slice array_slice", Shown: "l[2:3]", takes: slice, Is: Overflows | Strict, DuckDB: "array_slice(@1, @2, @3)"},
	{Name: "list_sort", Synonyms: "array_sort", takes: onList(same), Is: plain},
	{Name: "list_distinct", Synonyms: "array_distinct", takes: onList(same), Is: plain},
	{Name: "list_reverse", takes: onList(same), Is: plain, Spark: "reverse(@1)"},
	{
		Name: "list_position", Synonyms: "list_indexof array_position array_indexof", takes: position, Is: Safe | StrictInFirst | Recast,
		Spark: "nullif(array_position(transform(@1, @x -> @x <=> @2), true), 0L)",
	},
	{
		Name: "list_has_any", Synonyms: "array_has_any &&", takes: overlap, Is: plain,
		Spark: "arrays_overlap(array_compact(@1), array_compact(@2))",
	},
	{Name: "list_min", takes: onList(member), Is: plain},
	{Name: "list_max", takes: onList(member), Is: plain},
	{Name: "list_sum", takes: onList(total), Is: Overflows | Strict | Recast},
	{Name: "list_filter", takes: applying("list_filter", 1, 1), Is: Safe | StrictInFirst},
	{Name: "list_transform", takes: applying("list_transform", 1, 1), Is: Safe | StrictInFirst, Spark: "transform(@1, @2)"},
	{Name: "flatten", takes: onList(inner), Is: plain, Spark: "flatten(array_compact(@1))"},
	{
		Name: "array_to_string", takes: fixed(types.Text, types.ListOf(types.Text), types.Text), Is: Safe | StrictInFirst,
		Spark: "(CASE WHEN array_size(@1) = 0 OR array_size(array_compact(@1)) > 0 THEN array_join(@1, coalesce(@2, ',')) END)",
	},
	{Name: OpTransformIndexed, takes: applying(OpTransformIndexed, 2, 2), Is: Safe | StrictInFirst | Internal, DuckDB: "list_transform(@1, @2)"},
	{Name: OpFilterIndexed, takes: applying(OpFilterIndexed, 2, 2), Is: Safe | StrictInFirst | Internal, DuckDB: "list_filter(@1, @2)"},
	{Name: OpReduce, takes: applying(OpReduce, 2, 3), Is: Internal},
	{Name: OpLambda, Is: plain | Internal},
}

var mapFunctions = []Function{
	{Name: "map_keys", Shown: "{a: x};s.a;map_keys", takes: onMap(func(t *types.Type) *types.Type { return t.Key }), Is: plain, Spark: "@1['key']"},
	{Name: "map_values", takes: onMap(func(t *types.Type) *types.Type { return t.Elem }), Is: plain, Spark: "@1['value']"},
	{Name: "map_entries", takes: onMap((*types.Type).Member), Is: plain, Spark: "@1"},
	{Name: OpStruct, Is: Safe | Internal},
	{Name: OpField, Is: plain | Internal},
}

var forAnalyses = []Function{
	{Name: OpColumn, Is: Safe | Internal},
	{Name: OpLiteral, Is: Safe | Internal},
	{Name: OpVariable, Is: Safe | Internal},
	{Name: OpBuiltin, Is: Recast | Internal},
	{Name: OpBuiltinAggregate, Is: Aggregates | Recast | Internal},
	{Name: OpRandom, Is: Safe | Recast | Internal},
	{Name: OpNamed, Is: Safe | Internal, DuckDB: "@1"},
	{Name: OpNow, takes: unary(same), Is: plain | Internal, DuckDB: "@1", Spark: "@1"},
	{Name: OpMicros, takes: ofClock, Is: Overflows | Strict | Internal, DuckDB: "epoch_us(@1)", Spark: "unix_micros(timestamp(concat('1970-01-01 ', @1)))"},
	{Name: OpBitOrAll, takes: fixed(types.Int, types.Int), Is: reducing | Safe | Internal, Merge: OpBitOrAll, Spark: "bit_or"},
}
