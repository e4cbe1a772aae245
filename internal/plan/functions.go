package plan

// This file is the catalogue: one entry for each function. catalogue.go says what an entry holds.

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
	{"", forAnalyses}, {"", subqueryFunctions},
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
	{Name: "//", takes: fixed(types.Int, types.Int, types.Int), Is: Overflows | Strict | Infix},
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
	{Name: "log10", Synonyms: "log", takes: ofFloat, Is: Strict, SparkOrNull: "log10(@1)", Fault: noLogarithm},
	{ // Spark divides two logarithms, which for some powers of two gives no whole number.
		Name: "log2", takes: ofFloat, Is: Strict, Fault: noLogarithm,
		SparkOrNull: "(CASE WHEN pow(2, rint(log2(@1))) = @1 THEN rint(log2(@1)) ELSE log2(@1) END)",
	},
	trigonometric("sin"), trigonometric("cos"), trigonometric("tan"),
	{Name: "pi", takes: fixed(types.Float), Is: plain, Spark: "pi()"},
	{Name: "isnan", takes: fixed(types.Bool, types.Float), Is: plain, Spark: "(@1 = double('nan'))"},
	{Name: "isinf", takes: fixed(types.Bool, types.Float), Is: plain, Spark: "(abs(@1) = double('inf'))"},
}

func trigonometric(name string) Function {
	return Function{
		Name: Op(name), takes: ofFloat, Is: Strict,
		SparkOrNull: "(CASE WHEN abs(@1) <> double('inf') THEN " + name + "(@1) END)", Fault: "'cannot take " + name + " of infinity'",
	}
}

var textFunctions = []Function{
	{Name: "||", Shown: "||;list_concat", takes: concatenation, Is: plain | Infix, Spark: "concat(@1, @2)"},
	{Name: OpLike, Synonyms: "~~ like_escape", Shown: "LIKE", takes: likeness, Is: Strict},
	{Name: OpILike, Synonyms: "~~* ilike_escape", Shown: "ILIKE", takes: likeness, Is: Strict},
	{
		Name: "length", Synonyms: "len char_length character_length array_length cardinality", Shown: "length;len;cardinality",
		takes: length, Is: plain | Recast, Spark: "bigint(length(@1))",
	},
	{Name: "lower", Synonyms: "lcase", takes: edit, Is: plain},
	{Name: "upper", Synonyms: "ucase", takes: edit, Is: plain},
	{Name: "trim", takes: trim, Is: plain},
	{Name: "ltrim", takes: trim, Is: plain},
	{Name: "rtrim", takes: trim, Is: plain},
	padding("lpad"), padding("rpad"),
	{Name: "substring", Synonyms: "substr", takes: optional(1, types.Text, types.Text, types.Int, types.Int), Is: Overflows | Strict},
	{Name: "left", takes: fixed(types.Text, types.Text, types.Int), Is: Overflows | Strict},
	{Name: "right", takes: fixed(types.Text, types.Text, types.Int), Is: Overflows | Strict},
	{Name: "replace", takes: fixed(types.Text, types.Text, types.Text, types.Text), Is: plain, Spark: "replace(@1, @2, @3)"},
	{Name: "repeat", takes: fixed(types.Text, types.Text, types.Int), Is: Overflows | Strict},
	{ // DuckDB turns round whole graphemes.
		Name: "reverse", takes: edit, Is: plain,
		Spark: `(CASE WHEN octet_length(@1) = length(@1) THEN reverse(@1) ELSE array_join(reverse(regexp_extract_all(@1, '\\X', 0)), '') END)`,
	},
	{Name: "concat", takes: spelled(1), Is: Safe},
	{Name: "concat_ws", takes: spelled(2), Is: Safe | StrictInFirst},
	{
		Name: "contains", Synonyms: "list_contains array_contains list_has map_contains", Shown: "contains;list_contains;map_contains",
		takes: containment, Is: plain, Spark: "contains(@1, @2)",
	},
	{Name: "starts_with", Synonyms: "prefix ^@", takes: search, Is: plain, Spark: "startswith(@1, @2)"},
	{Name: "ends_with", Synonyms: "suffix", takes: search, Is: plain, Spark: "endswith(@1, @2)"},
	{Name: "strpos", Synonyms: "position instr", takes: fixed(types.Int, types.Text, types.Text), Is: plain, Spark: "bigint(instr(@1, @2))"},
	{Name: "split_part", takes: fixed(types.Text, types.Text, types.Text, types.Int), Is: plain},
	{Name: "string_split", Synonyms: "split str_split string_to_array", takes: fixed(types.ListOf(types.Text), types.Text, types.Text), Is: Safe | StrictInFirst},
	{Name: "regexp_matches", takes: search, Is: Strict},
	{Name: "regexp_full_match", Shown: "regexp_full_match;SIMILAR TO", takes: search, Is: Strict},
	{Name: "regexp_extract", takes: optional(1, types.Text, types.Text, types.Text, types.Int), Is: StrictInFirst},
	{Name: "regexp_replace", takes: optional(1, types.Text, types.Text, types.Text, types.Text, types.Text), Is: Strict},
	{ // DuckDB counts edits in bytes.
		Name: "levenshtein", takes: fixed(types.Int, types.Text, types.Text), Is: plain,
		Spark: "bigint(levenshtein(decode(binary(@1), 'ISO-8859-1'), decode(binary(@2), 'ISO-8859-1')))",
	},
	{Name: "md5", takes: edit, Is: plain, Spark: "md5(@1)"},
	{
		Name: "chr", takes: fixed(types.Text, types.Int), Is: Strict, DuckDB: "chr(@1::INTEGER)", Fault: "concat('no character has the code ', @1)",
		SparkOrNull: `(CASE WHEN @1 = 65279 THEN '\uFEFF' WHEN @1 BETWEEN 0 AND 55295 OR @1 BETWEEN 57344 AND 1114111 THEN ` +
			"decode(unhex(lpad(hex(@1), 8, '0')), 'UTF-32') END)",
	},
}

func padding(name string) Function {
	return Function{
		Name: Op(name), takes: fixed(types.Text, types.Text, types.Int, types.Text), Is: Strict, DuckDB: name + "(@1, @2::INTEGER, @3)",
		SparkOrNull: "(CASE WHEN @2 BETWEEN -2147483648 AND 2147483647 AND (@3 <> '' OR @2 <= length(@1)) THEN " + name + "(@1, int(@2), @3) END)",
		Fault:       "'" + name + " has nothing to pad with, or too long a length'",
	}
}

var dateFunctions = []Function{
	{Name: "year", Shown: "extract;date_part;year", takes: datePart, Is: plain, Spark: "bigint(year(@1))"},
	{Name: "quarter", takes: datePart, Is: plain, Spark: "bigint(quarter(@1))"},
	{Name: "month", takes: datePart, Is: plain, Spark: "bigint(month(@1))"},
	{Name: "week", Synonyms: "weekofyear", takes: datePart, Is: plain, Spark: "bigint(weekofyear(@1))"},
	{Name: "day", Synonyms: "dayofmonth", takes: datePart, Is: plain, Spark: "bigint(day(@1))"},
	{Name: "dayofweek", takes: datePart, Is: plain, Spark: "(dayofweek(@1) - 1L)"},
	{Name: "isodow", takes: datePart, Is: plain, Spark: "(weekday(@1) + 1L)"},
	{Name: "dayofyear", takes: datePart, Is: plain, Spark: "bigint(dayofyear(@1))"},
	{Name: "hour", takes: datePart, Is: plain, Spark: "bigint(hour(@1))"},
	{Name: "minute", takes: datePart, Is: plain, Spark: "bigint(minute(@1))"},
	{Name: "second", takes: datePart, Is: plain, Spark: "bigint(second(@1))"},
	{Name: "epoch", takes: fixed(types.Float, types.Timestamp), Is: plain, Spark: "(unix_micros(@1) / 1e6D)"},
	{Name: "dayname", takes: fixed(types.Text, types.Timestamp), Is: plain, Spark: "date_format(@1, 'EEEE')"},
	{Name: "monthname", takes: fixed(types.Text, types.Timestamp), Is: plain, Spark: "date_format(@1, 'MMMM')"},
	{Name: "last_day", takes: fixed(types.Date, types.Timestamp), Is: plain, Spark: "last_day(@1)"},
	{Name: "make_date", takes: fixed(types.Date, types.Int, types.Int, types.Int), Is: Strict},
	{Name: "date_trunc", Synonyms: "datetrunc", takes: fixed(types.Timestamp, types.Text, types.Timestamp), Is: plain | Recast},
	{Name: "date_diff", Synonyms: "datediff", takes: dateDifference, Is: plain},
	{Name: "strftime", takes: fixed(types.Text, types.Timestamp, types.Text), Is: plain}, // a bad format fails before any row is read
	{Name: "strptime", takes: fixed(types.Timestamp, types.Text, types.Text), Is: Strict | Recast},
	{Name: "try_strptime", takes: fixed(types.Timestamp, types.Text, types.Text), Is: plain | Recast},
	{Name: "to_timestamp", takes: fixed(types.Timestamp, types.Float), Is: Strict, DuckDB: "make_timestamp((@1 * 1e6)::BIGINT)"},
	period("to_years", "::INTEGER", "@1"), period("to_quarters", "::INTEGER", "0, @1 * 3"), period("to_months", "::INTEGER", "0, @1"),
	period("to_weeks", "::INTEGER", "0, 0, @1"), period("to_days", "::INTEGER", "0, 0, 0, @1"),
	period("to_hours", "", "0, 0, 0, 0, @1"), period("to_minutes", "", "0, 0, 0, 0, 0, @1"),
	{
		Name: "to_seconds", Shown: "INTERVAL", takes: fixed(types.Interval, types.Float), Is: Overflows | Strict,
		Spark: "make_interval(0, 0, 0, 0, 0, 0, CAST(rint(@1 * 1e6D) / 1e6D AS DECIMAL(18,6)))",
	},
}

// period is what the parser makes of INTERVAL. Of Spark's intervals only the old kind mixes months with days, as DuckDB's does.
func period(name, cast, parts string) Function {
	return Function{
		Name: Op(name), Shown: "INTERVAL", takes: fixed(types.Interval, types.Int), Is: Overflows | Strict,
		DuckDB: name + "(@1" + cast + ")", Spark: "make_interval(" + parts + ")",
	}
}

var listFunctions = []Function{
	{Name: "list_value", Shown: "[a, b]", takes: listValue, Is: Safe},
	{Name: "element", Shown: "l[1];m[key]", takes: element, Is: Overflows | Strict, DuckDB: "(@1)[@2]"},
	{Name: "slice", Synonyms: "list_slice array_slice", Shown: "l[2:3]", takes: slice, Is: Overflows | Strict, DuckDB: "array_slice(@1, @2, @3)"},
	{Name: "list_sort", Synonyms: "array_sort", takes: onList(same), Is: plain},
	{Name: "list_distinct", Synonyms: "array_distinct", takes: onList(same), Is: plain},
	{Name: "list_reverse", takes: onList(same), Is: plain, Spark: "reverse(@1)"},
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
	{Name: OpBitAnd, takes: fixed(types.Int, types.Int, types.Int), Is: plain | Infix | Internal, Spark: "(@1 & @2)"},
	{Name: OpBitXor, takes: fixed(types.Int, types.Int, types.Int), Is: plain | Internal, Spark: "(@1 ^ @2)"},
	{Name: OpMicros, takes: ofClock, Is: Overflows | Strict | Internal, DuckDB: "epoch_us(@1)", Spark: "unix_micros(timestamp(concat('1970-01-01 ', @1)))"},
	{Name: OpBitOrAll, takes: fixed(types.Int, types.Int), Is: reducing | Safe | Internal, Merge: OpBitOrAll, Spark: "bit_or"},
}
