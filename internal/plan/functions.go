package plan

// This file lists every function, and makes calls.

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/types"
)

// signature checks a function's arguments, converts them, and gives the type of its result.
type signature func(args []*Expr) ([]*Expr, *types.Type, error)

var errArity = errors.New("wrong number of arguments")

// functions holds every scalar function and operator. Each means what it means in DuckDB.
var functions = map[Op]signature{
	OpAnd: repeated(types.Bool, types.Bool), OpOr: repeated(types.Bool, types.Bool), OpNot: fixed(types.Bool, types.Bool),

	OpEq: comparison(2), OpNe: comparison(2), OpLt: comparison(2), OpLe: comparison(2), OpGt: comparison(2),
	OpGe: comparison(2), OpSame: comparison(2), OpDiffers: comparison(2), OpBetween: comparison(3), OpIn: comparison(0),
	OpIsNull: nullTest, OpIsNotNull: nullTest,

	OpCase: choice, OpCoalesce: alike(0), "nullif": alike(2), "greatest": alike(0), "least": alike(0),

	OpAdd: sum(OpAdd), OpSub: sum(OpSub), OpMul: product, OpDiv: ratio,
	"//": quotient, "%": remainder, OpNegate: sameNumber, "abs": sameNumber,
	"round": rounding(2), "floor": rounding(1), "ceil": rounding(1), "trunc": rounding(1),
	"sign": fixed(types.Int, types.Float), "pow": fixed(types.Float, types.Float, types.Float), "pi": fixed(types.Float),
	"sqrt": realFunction, "exp": realFunction, "ln": realFunction, "log10": realFunction, "log2": realFunction, "sin": realFunction, "cos": realFunction, "tan": realFunction,
	"isnan": fixed(types.Bool, types.Float), "isinf": fixed(types.Bool, types.Float),

	OpLike:  optional(1, types.Bool, types.Text, types.Text, types.Text),
	OpILike: optional(1, types.Bool, types.Text, types.Text, types.Text),
	"||":    concatenation, "concat": spelled(1), "concat_ws": spelled(2),
	"length": length, "contains": containment,
	"lower": edit, "upper": edit, "reverse": edit, "md5": edit, "chr": fixed(types.Text, types.Int),
	"trim": trim, "ltrim": trim, "rtrim": trim,
	"substring": optional(1, types.Text, types.Text, types.Int, types.Int),
	"left":      fixed(types.Text, types.Text, types.Int), "right": fixed(types.Text, types.Text, types.Int),
	"repeat":  fixed(types.Text, types.Text, types.Int),
	"replace": fixed(types.Text, types.Text, types.Text, types.Text),
	"lpad":    fixed(types.Text, types.Text, types.Int, types.Text),
	"rpad":    fixed(types.Text, types.Text, types.Int, types.Text),
	"strpos":  fixed(types.Int, types.Text, types.Text), "levenshtein": fixed(types.Int, types.Text, types.Text),
	"starts_with": search, "ends_with": search, "regexp_matches": search, "regexp_full_match": search,
	"split_part":     fixed(types.Text, types.Text, types.Text, types.Int),
	"string_split":   fixed(types.ListOf(types.Text), types.Text, types.Text),
	"regexp_extract": optional(1, types.Text, types.Text, types.Text, types.Int),
	"regexp_replace": optional(1, types.Text, types.Text, types.Text, types.Text, types.Text),

	"year": datePart, "quarter": datePart, "month": datePart, "week": datePart, "day": datePart,
	"dayofweek": datePart, "isodow": datePart, "dayofyear": datePart, "hour": datePart, "minute": datePart,
	"second": datePart, "epoch": fixed(types.Float, types.Timestamp),
	"dayname": fixed(types.Text, types.Timestamp), "monthname": fixed(types.Text, types.Timestamp),
	"last_day":     fixed(types.Date, types.Timestamp),
	"make_date":    fixed(types.Date, types.Int, types.Int, types.Int),
	"date_trunc":   fixed(types.Timestamp, types.Text, types.Timestamp),
	"date_diff":    fixed(types.Int, types.Text, types.Timestamp, types.Timestamp),
	"strftime":     fixed(types.Text, types.Timestamp, types.Text),
	"strptime":     fixed(types.Timestamp, types.Text, types.Text),
	"try_strptime": fixed(types.Timestamp, types.Text, types.Text),
	"to_timestamp": fixed(types.Timestamp, types.Float),
	"to_years":     period, "to_quarters": period, "to_months": period, "to_weeks": period, "to_days": period,
	"to_hours": period, "to_minutes": period, "to_seconds": fixed(types.Interval, types.Float),

	"list_value": listValue, "element": element, "slice": slice,
	"list_sort": onList(same), "list_distinct": onList(same), "list_reverse": onList(same),
	"list_min": onList(member), "list_max": onList(member), "list_sum": onList(total), "flatten": onList(inner),
	"array_to_string": fixed(types.Text, types.ListOf(types.Text), types.Text),
	"map_keys":        onMap(func(t *types.Type) *types.Type { return t.Key }),
	"map_values":      onMap(func(t *types.Type) *types.Type { return t.Elem }),
	"map_entries":     onMap((*types.Type).Member),

	// try gives NULL where its argument would fail the query.
	"try": alike(1),
}

// These two type their lambdas through Call, so the table cannot name them in its own initialiser.
func init() {
	functions["list_filter"], functions["list_transform"] = listFilter, listTransform
}

// aggregates holds every aggregate function. All but list skip NULLs.
var aggregates = map[Op]signature{
	OpCountRows: fixed(types.Int),
	OpCount:     unary(func(*types.Type) *types.Type { return types.Int }),
	OpSum:       unary(sumOf),
	OpAvg:       unary(meanOf),
	OpMin:       alike(1),
	OpMax:       alike(1),
	OpList:      unary(types.ListOf),
	"bool_and":  fixed(types.Bool, types.Bool),
	"bool_or":   fixed(types.Bool, types.Bool),
}

// Call applies a function, an operator or an aggregate, and converts the arguments as it needs.
func Call(op Op, args ...*Expr) (*Expr, error) {
	var check signature
	for _, table := range []map[Op]signature{functions, aggregates, rewriteFunctions, rewriteAggregates} {
		if check = table[op]; check != nil {
			break
		}
	}
	if check == nil {
		return nil, fmt.Errorf("no function %q", op)
	}
	plain := make([]*Expr, len(args))
	for i, arg := range args {
		plain[i] = arg.Uncast()
	}
	converted, t, err := check(plain)
	if errors.Is(err, errArity) {
		return nil, fmt.Errorf("%s cannot take %d arguments", op, len(args))
	}
	if err != nil {
		return nil, fmt.Errorf("in %s: %w", strings.ToUpper(string(op)), err)
	}
	return &Expr{Op: op, Args: converted, Type: withNative(op, converted, t)}, nil
}

// Must is Call for a rewrite that knows its arguments to fit. It panics if they do not.
func Must(op Op, args ...*Expr) *Expr {
	e, err := Call(op, args...)
	if err != nil {
		panic("plan: " + err.Error())
	}
	return e
}

// And joins conditions, and is true when there are none.
func And(conditions ...*Expr) *Expr { return connect(OpAnd, true, conditions) }

// Or joins conditions, and is false when there are none.
func Or(conditions ...*Expr) *Expr { return connect(OpOr, false, conditions) }

func connect(op Op, neutral bool, conditions []*Expr) *Expr {
	var kept []*Expr
	for _, c := range conditions {
		switch {
		case c.Is(!neutral):
			return c
		case !c.Is(neutral) && !slices.Contains(kept, c):
			kept = append(kept, c)
		}
	}
	switch len(kept) {
	case 0:
		return Bool(neutral)
	case 1:
		return kept[0]
	default:
		return Must(op, kept...)
	}
}

// Is reports whether the expression is the constant true or false.
func (e *Expr) Is(value bool) bool {
	b, ok := e.Value.(bool)
	return ok && e.Op == OpLiteral && b == value
}

// Conjuncts splits a condition at its ANDs.
func Conjuncts(e *Expr) []*Expr {
	if e.Op != OpAnd {
		return []*Expr{e}
	}
	var parts []*Expr
	for _, arg := range e.Args {
		parts = append(parts, Conjuncts(arg)...)
	}
	return parts
}

// IsAggregate reports whether the expression itself is a call of an aggregate function.
func IsAggregate(e *Expr) bool { return aggregates[e.Op] != nil || rewriteAggregates[e.Op] != nil }

// Functions lists the names of all functions, operators and aggregates that users can write.
func Functions() []Op {
	all := slices.AppendSeq(slices.Collect(maps.Keys(functions)), maps.Keys(aggregates))
	slices.Sort(all)
	return all
}
