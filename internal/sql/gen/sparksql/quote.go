package sparksql

// This file is the one place where users' names, text and types become Spark SQL.

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Name quotes an identifier.
func Name(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// Text quotes a string.
func Text(text string) string {
	var quoted strings.Builder
	for _, r := range text {
		switch {
		case r == '\\' || r == '\'':
			quoted.WriteString(`\` + string(r))
		case unicode.IsControl(r):
			fmt.Fprintf(&quoted, `\u%04X`, r)
		default:
			quoted.WriteRune(r)
		}
	}
	return "'" + quoted.String() + "'"
}

var sparkScalars = map[types.Kind]string{
	types.KindNull: "INT", types.KindBool: "BOOLEAN", types.KindInt: "BIGINT", types.KindFloat: "DOUBLE",
	types.KindText: "STRING", types.KindBytes: "BINARY", types.KindDate: "DATE", types.KindTimestamp: "TIMESTAMP",
	types.KindInterval: "INTERVAL", types.KindOther: "STRING",
}

// Type names the Spark type that holds the values of t.
func Type(t *types.Type) string {
	switch t.Kind {
	case types.KindDecimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	case types.KindList, types.KindMap:
		return "ARRAY<" + Type(t.Member()) + ">"
	case types.KindStruct:
		fields := lists.Map(t.Fields, func(f types.Field) string { return Name(f.Name) + ": " + Type(f.Type) })
		return "STRUCT<" + strings.Join(fields, ", ") + ">"
	default:
		return sparkScalars[t.Kind]
	}
}

func sparkAs(value string, t *types.Type) string {
	return "CAST(" + value + " AS " + Type(t) + ")"
}

// sparkValue writes a value so that Spark gives it exactly the type t.
func sparkValue(value any, t *types.Type) string {
	switch v := value.(type) {
	case nil:
		return sparkAs("NULL", t)
	case bool:
		return strconv.FormatBool(v)
	case string:
		if t.Kind == types.KindInterval {
			return sparkInterval(v)
		}
		return Text(v)
	case int64:
		return strconv.FormatInt(v, 10) + "L"
	case types.Decimal:
		return sparkAs(v.String()+"BD", t)
	case float64:
		text := strconv.FormatFloat(v, 'g', -1, 64)
		if size := math.Abs(v); size > 1e-300 && size < 1e300 || text == "0" {
			return text + "D"
		}
		return sparkAs(Text(text), t) // a literal has no NaN, no infinity and no sign on zero
	case []byte:
		return fmt.Sprintf("X'%X'", v)
	case time.Time:
		return sparkMoment(v, t)
	}
	if t.Kind == types.KindStruct {
		fields := lists.Map(t.Fields, func(f types.Field) string { return sparkValue(value.(map[string]any)[f.Name], f.Type) })
		return sparkStruct(t, fields)
	}
	members := lists.Map(types.Members(value, t), func(member any) string { return sparkValue(member, t.Member()) })
	return sparkList(t, members)
}

func sparkMoment(moment time.Time, t *types.Type) string {
	year := fmt.Sprintf("%04d", moment.Year())
	if moment.Year() < 0 {
		year = fmt.Sprintf("%05d", moment.Year())
	}
	if t.Kind == types.KindDate {
		return "DATE '" + year + moment.Format("-01-02") + "'"
	}
	return "TIMESTAMP '" + year + moment.Format("-01-02 15:04:05.999999") + "'"
}

func sparkStruct(t *types.Type, values []string) string {
	fields := make([]string, len(values))
	for i, f := range t.Fields {
		fields[i] = Text(f.Name) + ", " + values[i]
	}
	return "named_struct(" + strings.Join(fields, ", ") + ")"
}

func sparkList(t *types.Type, members []string) string {
	if len(members) == 0 {
		return sparkAs("array()", t)
	}
	return "array(" + strings.Join(members, ", ") + ")"
}

// sparkField uses a subscript, since Spark could take `a`.`b` for a column of a table.
func sparkField(of, name string) string { return of + "[" + Text(name) + "]" }
