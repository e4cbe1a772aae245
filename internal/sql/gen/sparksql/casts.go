package sparksql

// This file spells casts, except for those from text.

import (
	"cmp"
	"fmt"
	"math"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// splitCast turns the cast of a nested value into casts of its parts, so that fields match by name and a missing one is
// NULL. It returns any other expression as it is.
func splitCast(e *plan.Expr) *plan.Expr {
	if e.Op != plan.OpCast && e.Op != plan.OpTryCast {
		return e
	}
	value, to := e.Args[0], e.Type
	part := func(value *plan.Expr, to *types.Type) *plan.Expr {
		return &plan.Expr{Op: e.Op, Args: []*plan.Expr{value}, Type: to, Implicit: e.Implicit}
	}
	switch {
	case value.Type.Kind == types.KindNull:
		return plan.Literal(nil, to)
	case e.Name != "":
		return e
	case value.Type.Equal(to) && !e.Narrows():
		return splitCast(value)
	case to.Elem != nil:
		member := plan.NewColumn("member", value.Type.Member())
		return &plan.Expr{Op: "list_transform", Args: []*plan.Expr{value, plan.Lambda(member, part(member.Ref(), to.Member()))}, Type: to}
	case to.Kind == types.KindStruct:
		fields := make([]*plan.Expr, len(to.Fields))
		for i, f := range to.Fields {
			fields[i] = plan.Literal(nil, f.Type)
			if source, ok := value.Type.Counterpart(to, i); ok {
				old, _ := plan.Field(value, source.Name) // the field is the struct's own
				fields[i] = part(old, f.Type)
			}
		}
		present := &plan.Expr{Op: plan.OpIsNotNull, Args: []*plan.Expr{value}, Type: types.Bool}
		packed := &plan.Expr{Op: plan.OpStruct, Args: fields, Type: to}
		return &plan.Expr{Op: plan.OpCase, Args: []*plan.Expr{present, packed, plan.Literal(nil, to)}, Type: to}
	default:
		return e
	}
}

// floatToInt rounds to even, where Spark would cut the fraction off and let 2^63 pass.
const floatToInt = "(CASE WHEN @1 >= -9223372036854775808D AND @1 < 9223372036854775808D THEN bigint(rint(@1)) END)"

// Before version 19, Java may miss the shortest digits of a large float that needs many, of a small power of two, and
// of a subnormal float. Spark folds the test of the version into a constant.
const (
	oldJava           = "string(2e23D) <> '2.0E23'"
	misspeltByOldJava = `abs(@1) < 2.3e-308D OR string(@1) RLIKE '\\d{15}' AND (abs(@1) > 1 OR pow(2, rint(log2(abs(@1)))) = abs(@1))`
)

// floatText has the shortest digits, as Java does, but an exponent only below 1e-4 and from 1e16, written as in C.
var floatText = gen.Case(
	"@1 = 0 OR abs(@1) >= 1e-3D AND abs(@1) < 1e7D", "string(@1)",
	"abs(@1) >= 1e-4D AND abs(@1) < 1e16D", `regexp_replace(string(CAST(string(@1) AS DECIMAL(38,21))), '(?<=\\d)0+$', '')`,
	"isnan(@1)", "'nan'",
	"abs(@1) = "+sparkInfinity, "lower(replace(string(@1), 'inity', ''))",
	oldJava+" AND ("+misspeltByOldJava+")", "raise_error(concat('on a cluster, the float ', string(@1), ' cannot be cast to text before Java 21'))",
	"abs(@1) < 1e-320D AND try_cast(format_string('%.0e', @1) AS DOUBLE) = @1", "format_string('%.0e', @1)",
	`regexp_replace(replace(regexp_replace(string(@1), '(\\.0)?E', 'e+'), '+-', '-'), '([+-])(\\d)$', '$1\\0$2')`)

// bytesText writes what is not plain ASCII as \xFF.
const bytesText = `array_join(transform(regexp_extract_all(hex(@1), '..', 0), @x -> CASE WHEN @x BETWEEN '20' AND '7E' ` +
	`AND @x NOT IN ('22', '27', '5C') THEN string(unhex(@x)) ELSE '\\x' || @x END), '')`

func (w sparkWriter) castRule(e *plan.Expr) (rule, bool) {
	if e.Op != plan.OpCast && e.Op != plan.OpTryCast {
		return rule{}, false
	}
	from, to := e.Args[0].Type, e.Type
	switch {
	case from.Spelt() || to.Spelt():
		return w.speltCast(from, to), true
	case e.Name != "" && !plainCast(from, to):
		return rule{sql: w.refuse("a value cannot be cast from %s to %s", quote.NativeType(from), quote.NativeType(to))}, true
	}
	r := w.conversion(from, to)
	switch bits := types.Native(e.Name).Bits(); {
	case bits > 0:
		r = rule{lenient: "bigint(try_cast(" + cmp.Or(r.lenient, r.sql) + " AS " + e.Name + "))"}
	case to.Native.Unsigned():
		r = rule{lenient: "transform(array(" + cmp.Or(r.lenient, r.sql) + "), @y -> CASE WHEN @y BETWEEN 0 AND " + mostUnsigned[to.Native] + " THEN @y END)[0]"}
	case e.Name != "" && from.Kind == types.KindFloat && to.Kind == types.KindDecimal:
		r = rule{lenient: with(r.lenient, "@1", "rint(@1)")}
	case e.Name != "" && to.Kind == types.KindTimestamp && to.Native == "":
		r = rule{lenient: parsedMoment(to, false)}
	case to.Native == types.Single:
		r = toSingle(from, r)
	}
	if e.Op == plan.OpTryCast && r.lenient != "" {
		r.sql = r.lenient
	}
	r.fault = fmt.Sprintf(`concat('cannot convert "', @1, '" to %s')`, to)
	return r, true
}

var mostUnsigned = map[types.Native]string{types.Uint8: "255", types.Uint16: "65535", types.Uint32: "4294967295", types.Uint64: "18446744073709551615BD"}

// plainCast reports whether one of DuckDB's own casts is among those that are spelt here.
func plainCast(from, to *types.Type) bool {
	text := types.Identical(from, types.Text)
	switch {
	case to.Native.Unsigned():
		return mostUnsigned[to.Native] != "" && from.Kind == types.KindInt
	case to.Temporal():
		return text && (to.Native == "" || to.Native == types.Zoned)
	default:
		return (to.Native.Bits() > 0 || to.Native == types.Int128) && (text || from.Numeric() || from.Kind == types.KindBool)
	}
}

func (w sparkWriter) conversion(from, to *types.Type) rule {
	plain, attempt := sparkAs("@1", to), "try_cast(@1 AS "+Type(to)+")"
	switch {
	case from.Nested():
		return rule{sql: w.refuse("a value cannot be cast from %s to %s", from.Kind, to.Kind)}
	case from.Kind == types.KindText:
		return rule{lenient: parsedAs(to)}
	case to.Kind == types.KindText && from.Native == types.Single:
		return rule{sql: with(floatText, "@1", "double(string(float(@1)))")}
	case to.Kind == types.KindText && from.Native == types.Zoned:
		return rule{sql: "replace(concat(" + momentText + ", '+00'), 'infinity+00', 'infinity')"}
	case to.Kind == types.KindText && from.Kind == types.KindFloat:
		return rule{sql: floatText}
	case to.Kind == types.KindText && from.Kind == types.KindBytes:
		return rule{sql: bytesText}
	case to.Kind == types.KindText && from.Temporal():
		return rule{sql: momentText}
	case to.Kind == types.KindText && from.Kind == types.KindDecimal && from.Precision == from.Scale:
		return rule{sql: "replace(string(@1), '0.', '.')"}
	case to.Kind == types.KindBool:
		return rule{sql: "(@1 <> 0)"}
	case to.Kind == types.KindInt && from.Kind == types.KindFloat:
		return rule{lenient: floatToInt}
	case to.Kind == types.KindInt && from.Kind == types.KindDecimal:
		return rule{lenient: "try_cast(round(@1) AS BIGINT)"}
	case to.Kind == types.KindDecimal && from.Kind == types.KindFloat:
		return rule{lenient: floatToDecimal(from, to)}
	case to.Kind == types.KindDecimal && from.Kind == types.KindBool:
		return rule{lenient: "try_cast(int(@1) AS " + Type(to) + ")"}
	case to.Kind == types.KindDecimal:
		exact := types.AsDecimal(from)
		if exact.Precision-exact.Scale > to.Precision-to.Scale || exact.Scale > to.Scale {
			return rule{sql: plain, lenient: attempt}
		}
	}
	return rule{sql: plain}
}

// toSingle adds the rounding to 32 bits to a conversion to a float. An integer is rounded only once.
func toSingle(from *types.Type, wide rule) rule {
	switch from.Kind {
	case types.KindFloat:
		return rule{lenient: "(CASE WHEN abs(float(@1)) <> " + sparkInfinity + " OR abs(@1) = " + sparkInfinity + " THEN double(float(@1)) END)"}
	case types.KindText:
		return rule{lenient: "double(float(" + wide.lenient + "))"}
	default:
		return rule{sql: "double(float(@1))"}
	}
}

// momentText writes years before the first as DuckDB does, and those after 9999 without a sign. To DuckDB, which may have
// written the file, the furthest date and timestamp each way are infinite.
const momentText = `(CASE WHEN string(@1) IN ('+5881580-07-11', '+294247-01-10 04:00:54.775807') THEN 'infinity' ` +
	`WHEN string(@1) IN ('-5877641-06-24', '-290308-12-21 19:59:05.224193') THEN '-infinity' ` +
	`WHEN year(@1) > 0 THEN trim(LEADING '+' FROM string(@1)) ELSE concat(format_string('%04d', 1 - year(@1)), ` +
	`regexp_replace(string(@1), '^-?\\d+(-\\d\\d-\\d\\d)', '$1 (BC)')) END)`

// floatToDecimal scales and rounds as a float, so 1.005 becomes 1.00, and then takes the float's exact digits. Spark
// would round its shortest text.
func floatToDecimal(from, to *types.Type) string {
	scaled := with(floatRoundings["round"], "@1", "(@1 * "+sparkValue(math.Pow10(to.Scale), types.Float)+")")
	if from.Native == types.Single {
		scaled = "double(float(" + scaled + "))"
	}
	// A whole float below 2^127 is the sum of three that each fit an integer.
	const exact = "(CAST(bigint(@x / 0x1p84) AS DECIMAL(13,0)) * 19342813113834066795298816BD + " +
		"CAST(bigint(@x % 0x1p84 / 0x1p42) AS DECIMAL(13,0)) * 4398046511104BD + bigint(@x % 0x1p42))"
	digits := with(exact, "0x1p84", "pow(2, 84)", "0x1p42", "pow(2, 42)")
	return fmt.Sprintf("transform(array(%s), @x -> CASE WHEN abs(@x) < 1e38D THEN try_cast(concat(%s, 'e-%d') AS %s) END)[0]",
		scaled, digits, to.Scale, Type(to))
}
