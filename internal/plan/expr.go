package plan

// This file has the typed expression.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/wording/nearest"
)

// Op says what an expression computes: one of the constants below, or a function's name from functions.go.
type Op string

// The expressions that analyses tell apart.
const (
	OpColumn   Op = "column"
	OpLiteral  Op = "literal"
	OpField    Op = "field"
	OpCast     Op = "cast"
	OpTryCast  Op = "try_cast"
	OpStruct   Op = "struct"   // the field names are those of the expression's type
	OpLambda   Op = "lambda"   // Column is the parameter and Args[0] the body
	OpVariable Op = "variable" // a what-if variable: Name is its family, Args its key and Value its default
	OpCase     Op = "case"     // condition, value, condition, value, ..., the value otherwise

	OpAnd       Op = "and"
	OpOr        Op = "or"
	OpNot       Op = "not"
	OpEq        Op = "="
	OpNe        Op = "<>"
	OpLt        Op = "<"
	OpLe        Op = "<="
	OpGt        Op = ">"
	OpGe        Op = ">="
	OpSame      Op = "is not distinct from"
	OpDiffers   Op = "is distinct from"
	OpBetween   Op = "between"
	OpIn        Op = "in"
	OpIsNull    Op = "is null"
	OpIsNotNull Op = "is not null"
	OpLike      Op = "like"
	OpILike     Op = "ilike"
	OpCoalesce  Op = "coalesce"

	OpAdd    Op = "+"
	OpSub    Op = "-"
	OpMul    Op = "*"
	OpDiv    Op = "/"
	OpNegate Op = "negate"

	OpCountRows Op = "count_star"
	OpCount     Op = "count"
	OpSum       Op = "sum"
	OpAvg       Op = "avg"
	OpMin       Op = "min"
	OpMax       Op = "max"
	OpList      Op = "list"
)

// Span is a stretch of one string argument of a builder, in bytes. The zero Span is nowhere.
type Span struct {
	Arg        int
	Start, End int
}

// Known reports whether the span covers any text.
func (s Span) Known() bool { return s.End > s.Start }

// Expr is a typed, immutable expression. Only the constructors of this package make one, so it is always well typed.
type Expr struct {
	Op       Op
	Args     []*Expr
	Type     *types.Type
	Column   ID     // of a column or a lambda
	Name     string // of a column, a lambda's parameter, a field, a variable or a built-in call; of a cast, see WrittenCast
	Value    any    // of a literal or a variable
	Distinct bool   // an aggregate over distinct values
	Implicit bool   // a cast that the user did not write
	Span     Span   // where the user wrote it, if they did
	Lifted   bool   // a column that stands for what its span spells: a key or an aggregate computed below
	Naming   bool   // a path that stands alone as a result column, and so names it

	binder Binder // of a built-in call
}

// Literal returns a constant of the given type.
func Literal(value any, t *types.Type) *Expr { return &Expr{Op: OpLiteral, Value: value, Type: t} }

// Int returns an integer constant.
func Int(n int64) *Expr { return Literal(n, types.Int) }

// Text returns a text constant.
func Text(s string) *Expr { return Literal(s, types.Text) }

// Bool returns a boolean constant.
func Bool(b bool) *Expr { return Literal(b, types.Bool) }

// Field reads a struct's field or a map's entry. Every field of a value that is always NULL reads as NULL.
func Field(of *Expr, name string) (*Expr, error) {
	switch of.Type.Kind {
	case types.KindNull:
		return &Expr{Op: OpField, Args: []*Expr{of}, Name: name, Type: types.Null}, nil
	case types.KindMap:
		return Call("element", of, Text(name))
	case types.KindList:
		return nil, fmt.Errorf("%s is a list, so it has no field %q; use Explode to reach its members", of.Describe(), name)
	case types.KindStruct:
		if f, ok := of.Type.Field(name); ok {
			return &Expr{Op: OpField, Args: []*Expr{of}, Name: f.Name, Type: f.Type}, nil
		}
		hint := nearest.Hint(name, Paths("", of.Type.Fields))
		return nil, fmt.Errorf("%s has no field %q%s", of.Describe(), name, hint)
	default:
		return nil, fmt.Errorf("%s is %s, so it has no field %q", of.Describe(), of.Type, name)
	}
}

// Paths lists the dotted paths that reach through structs from these fields, each level before the next.
func Paths(prefix string, fields []types.Field) []string {
	paths := lists.Map(fields, func(f types.Field) string { return prefix + f.Name })
	for _, f := range fields {
		paths = append(paths, Paths(prefix+f.Name+".", f.Type.Fields)...)
	}
	return paths
}

// Struct packs values into a struct.
func Struct(names []string, values []*Expr) (*Expr, error) {
	if len(values) == 0 {
		return nil, fmt.Errorf("a struct needs at least one field")
	}
	fields, seen := make([]types.Field, len(values)), map[string]bool{}
	for i, v := range values {
		if seen[strings.ToLower(names[i])] {
			return nil, fmt.Errorf("two fields are named %q; give one another name with AS", names[i])
		}
		seen[strings.ToLower(names[i])] = true
		fields[i] = types.Field{Name: names[i], Type: v.Type}
	}
	t := types.StructOf(fields...)
	if fieldsIn(t) > maxFields {
		return nil, fmt.Errorf("the struct would have more than %d fields, with those inside them", maxFields)
	}
	return &Expr{Op: OpStruct, Args: values, Type: t}, nil
}

// Row packs values into a struct whose fields have no names.
func Row(values ...*Expr) (*Expr, error) {
	t := types.RowOf(lists.Map(values, func(v *Expr) *types.Type { return v.Type })...)
	row, err := Struct(lists.Map(t.Fields, func(f types.Field) string { return f.Name }), values)
	if err == nil {
		row.Type = t
	}
	return row, err
}

// maxFields bounds a struct that a query makes. Packing a column twice doubles it, so few steps could make it vast.
const maxFields = 20_000

func fieldsIn(t *types.Type) int {
	n := len(t.Fields)
	for _, f := range t.Fields {
		n += fieldsIn(f.Type)
	}
	if t.Elem != nil {
		n += fieldsIn(t.Elem)
	}
	return n
}

// Lambda returns a function of one list member, for list_filter and list_transform.
func Lambda(parameter Column, body *Expr) *Expr {
	return &Expr{Op: OpLambda, Column: parameter.ID, Name: parameter.Name, Args: []*Expr{body}, Type: body.Type}
}

// Variable returns the member of a what-if family that a key picks. A plain query reads it as its default.
func Variable(family string, key []*Expr, defaultValue any, t *types.Type) *Expr {
	return &Expr{Op: OpVariable, Name: family, Args: key, Value: defaultValue, Type: t}
}

// At returns the expression with its place in the user's text.
func (e *Expr) At(span Span) *Expr {
	placed := *e
	placed.Span = span
	return &placed
}

// Uncast returns the expression without the casts that the user did not write.
func (e *Expr) Uncast() *Expr {
	for e.Implicit {
		e = e.Args[0]
	}
	return e
}

// Path splits a column followed by fields, such as a.b.c. It reports false for any other expression.
func (e *Expr) Path() (column *Expr, fields []string, ok bool) {
	for e.Op == OpField {
		fields = append(fields, e.Name)
		e = e.Args[0]
	}
	slices.Reverse(fields)
	return e, fields, e.Op == OpColumn
}

// Describe names the expression in a message.
func (e *Expr) Describe() string {
	e = e.Uncast()
	if column, fields, ok := e.Path(); ok {
		return fmt.Sprintf("%q", strings.Join(append([]string{column.Name}, fields...), "."))
	}
	if text, ok := e.Value.(string); ok {
		return "'" + text + "'"
	}
	if e.Op == OpLiteral && e.Type.Numeric() {
		return fmt.Sprint(e.Value)
	}
	return "the value"
}

// Key is equal for two expressions exactly when they compute the same thing in the same way.
func (e *Expr) Key() string {
	var b strings.Builder
	e.writeKey(&b, nil)
	return b.String()
}

// writeKey takes the parameters of the lambdas around e. They are known by their depth, since each binding of one text
// gives them other IDs.
func (e *Expr) writeKey(b *strings.Builder, parameters []ID) {
	b.WriteString(string(e.Op))
	switch e.Op {
	case OpColumn:
		if depth := slices.Index(parameters, e.Column); depth >= 0 {
			fmt.Fprintf(b, "@%d", depth)
		} else {
			fmt.Fprintf(b, "#%d", e.Column)
		}
	case OpLambda:
		fmt.Fprintf(b, "%q", e.Name)
		parameters = append(parameters, e.Column)
	case OpLiteral, OpVariable:
		fmt.Fprintf(b, "%q %s %#v", e.Name, e.Type, e.Value)
	case OpField, OpNamed, OpBuiltin, OpBuiltinAggregate, OpRandom:
		fmt.Fprintf(b, "%q", e.Name)
	case OpCast, OpTryCast, OpStruct:
		b.WriteString(e.Type.String() + e.Name)
	}
	if e.Type.Native == types.Single {
		b.WriteString(" single")
	}
	if e.Distinct {
		b.WriteString(" distinct")
	}
	b.WriteByte('(')
	for _, arg := range e.Args {
		arg.writeKey(b, parameters)
		b.WriteByte(',')
	}
	b.WriteByte(')')
}
