package quote

// This file writes the names of types, and reads those that DuckDB writes.

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

var scalarNames = map[types.Kind]string{
	types.KindNull:      "INTEGER", // holds only NULL, which casts to any other type
	types.KindBool:      "BOOLEAN",
	types.KindInt:       "BIGINT",
	types.KindFloat:     "DOUBLE",
	types.KindText:      "VARCHAR",
	types.KindBytes:     "BLOB",
	types.KindDate:      "DATE",
	types.KindTimestamp: "TIMESTAMP",
	types.KindInterval:  "INTERVAL",
}

// Type names the DuckDB type that holds the values of t.
func Type(t *types.Type) string { return typeName(t, func(types.Native) bool { return false }) }

// ShownType is Type with those native types that give a value a text of its own.
func ShownType(t *types.Type) string {
	return typeName(t, func(n types.Native) bool { return n == types.Single || n == types.Zoned || n == types.JSON })
}

// NativeType names the type that DuckDB itself gives the values of t, except that no cast can name a struct without names.
func NativeType(t *types.Type) string {
	return typeName(t, func(n types.Native) bool { return n != "" && n != types.Digits && n != types.Nanos })
}

func typeName(t *types.Type, wanted func(types.Native) bool) string {
	switch {
	case t.Kind == types.KindList && wanted(t.Native):
		return typeName(t.Elem, wanted) + string(t.Native)
	case t.Kind == types.KindList:
		return typeName(t.Elem, wanted) + "[]"
	case t.Kind == types.KindMap:
		return "MAP(" + typeName(t.Key, wanted) + ", " + typeName(t.Elem, wanted) + ")"
	case t.Kind == types.KindStruct:
		fields := lists.Map(t.Fields, func(f types.Field) string { return Name(f.Name) + " " + typeName(f.Type, wanted) })
		return "STRUCT(" + strings.Join(fields, ", ") + ")"
	case t.Kind == types.KindOther || wanted(t.Native):
		return string(t.Native)
	case t.Kind == types.KindDecimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	default:
		return scalarNames[t.Kind]
	}
}

var namedTypes = map[string]*types.Type{
	"NULL": types.Null, `"NULL"`: types.Null, "BOOLEAN": types.Bool,
	"TINYINT": types.Integer(types.Int8), "SMALLINT": types.Integer(types.Int16), "INTEGER": types.Integer(types.Int32), "BIGINT": types.Int,
	"UTINYINT": types.Integer(types.Uint8), "USMALLINT": types.Integer(types.Uint16), "UINTEGER": types.Integer(types.Uint32),
	"UBIGINT": types.Wide(types.Uint64), "HUGEINT": types.Wide(types.Int128), "UHUGEINT": types.Wide(types.Uint128),
	"FLOAT": types.Float32, "DOUBLE": types.Float, "VARCHAR": types.Text, "JSON": types.JSONText, "BLOB": types.Bytes,
	"DATE": types.Date, "TIMESTAMP": types.Timestamp, "TIMESTAMPTZ": types.Instant, "INTERVAL": types.Interval,
	"TIMESTAMP_S": {Kind: types.KindTimestamp, Native: types.Seconds}, "TIMESTAMP_MS": {Kind: types.KindTimestamp, Native: types.Millis},
	"TIME": types.Time, "TIMETZ": types.TimeTZ, "UUID": types.UUID, "BIT": types.Bit,
	"DURATION":     types.Duration, // not DuckDB's, but the way to write a time.Duration
	"TIMESTAMP_NS": types.FineTimestamp, "TIME_NS": types.Other("TIME_NS"), "BIGNUM": types.Other("BIGNUM"),
}

var typeTokens = regexp.MustCompile(`"(?:[^"]|"")*"|'(?:[^']|'')*'|[^\s(),\[\]]+|\S`)

// ParseType reads a type as DuckDB's DESCRIBE and typeof write it. It is the reverse of NativeType.
func ParseType(name string) (*types.Type, error) {
	p := typeParser{tokens: typeTokens.FindAllString(name, -1)}
	t := p.whole()
	if p.failed || len(p.tokens) > 0 {
		return nil, fmt.Errorf("the type %s is not supported", name)
	}
	return t, nil
}

type typeParser struct {
	tokens []string // those still to read
	failed bool
}

func (p *typeParser) peek(ahead int) string {
	if ahead >= len(p.tokens) {
		return ""
	}
	return p.tokens[ahead]
}

func (p *typeParser) next() string {
	token := p.peek(0)
	p.tokens = p.tokens[min(1, len(p.tokens)):]
	return token
}

// take passes over the tokens if they come next.
func (p *typeParser) take(tokens ...string) bool {
	for i, token := range tokens {
		if p.peek(i) != token {
			return false
		}
	}
	p.tokens = p.tokens[len(tokens):]
	return true
}

func (p *typeParser) need(holds bool) { p.failed = p.failed || !holds }

func (p *typeParser) number() int {
	n, err := strconv.Atoi(p.next())
	p.need(err == nil && n >= 0)
	return n
}

// bracketed reads what stands between brackets, with commas between.
func bracketed[T any](p *typeParser, item func() T) []T {
	p.need(p.take("("))
	var items []T
	for more := true; more && !p.failed; more = p.take(",") {
		items = append(items, item())
	}
	p.need(p.take(")"))
	return items
}

func (p *typeParser) whole() *types.Type {
	t := p.base()
	for p.take("[") {
		if p.take("]") {
			t = types.ListOf(t)
		} else {
			t = types.ArrayOf(t, p.number())
			p.need(p.take("]"))
		}
	}
	return t
}

// base reads a type short of the square brackets that make lists of it.
func (p *typeParser) base() *types.Type {
	name := p.next()
	if p.take("WITH", "TIME", "ZONE") {
		name += "TZ"
	}
	switch name {
	case "DECIMAL":
		if sizes := bracketed(p, p.number); len(sizes) == 2 {
			return types.DecimalOf(sizes[0], sizes[1])
		}
	case "MAP":
		if sides := bracketed(p, p.whole); len(sides) == 2 {
			return types.MapOf(sides[0], sides[1])
		}
	case "ENUM":
		labels := bracketed(p, func() string { return unquoted(p.next(), "'") })
		return types.Other(types.Native("ENUM(" + Texts(labels) + ")"))
	case "STRUCT":
		fields := bracketed(p, p.field)
		if len(fields) > 0 && fields[0].Name == "" {
			return types.RowOf(lists.Map(fields, func(f types.Field) *types.Type { return f.Type })...)
		}
		return types.StructOf(fields...)
	}
	t, known := namedTypes[name]
	p.need(known)
	return t
}

// field reads a struct's field, which has no name if no type follows its first word.
func (p *typeParser) field() types.Field {
	if after := p.peek(1); strings.Contains(",()[", after) || after == "WITH" {
		return types.Field{Type: p.whole()}
	}
	name := unquoted(p.next(), `"`)
	return types.Field{Name: name, Type: p.whole()}
}

func unquoted(token, mark string) string {
	if len(token) < 2 || !strings.HasPrefix(token, mark) {
		return token
	}
	return strings.ReplaceAll(token[1:len(token)-1], mark+mark, mark)
}
