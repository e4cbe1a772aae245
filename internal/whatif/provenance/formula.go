package provenance

// This file writes expressions for people.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/interpret"
)

// Formula is a polynomial or another expression, in pieces that a display typesets.
type Formula []Piece

// Piece is a run of a formula's text.
type Piece struct {
	Role Role
	Text string
	// Key and Power are a variable's subscript and exponent, if it has them.
	Key   string
	Power int
}

// Role says what a piece is.
type Role uint8

// The roles.
const (
	Sign    Role = iota // an operator, a bracket or a word of SQL
	Numeral             // a number
	Symbol              // a variable
	Datum               // any other value, or a column's name
	Remark              // what stands for terms that are left out
)

// String writes the formula as plain text.
func (f Formula) String() string {
	var b strings.Builder
	for _, piece := range f {
		b.WriteString(piece.Text)
		if piece.Key != "" {
			b.WriteString("[" + piece.Key + "]")
		}
		if piece.Power > 1 {
			b.WriteString("^" + strconv.Itoa(piece.Power))
		}
	}
	return b.String()
}

func sign(text string) Formula { return Formula{{Role: Sign, Text: text}} }

func datum(value any, t *types.Type) Formula {
	if _, ok := Number(value); ok {
		return Formula{{Role: Numeral, Text: types.Show(value, t)}}
	}
	return Formula{{Role: Datum, Text: types.Show(value, t)}}
}

func symbol(v Variable) Formula {
	return Formula{{Role: Symbol, Text: v.Family.Name, Key: v.Family.keyText(v.Key)}}
}

// Write gives an expression as a person would write it.
func Write(e *plan.Expr) string {
	f, _ := (&writer{}).write(e)
	return f.String()
}

// How tightly a formula binds.
const (
	bindsOr = iota
	bindsAnd
	bindsComparison
	bindsSum
	bindsProduct
	bindsAtom
)

var infixes = map[plan.Op]struct {
	text  string
	binds int
}{
	plan.OpOr: {" or ", bindsOr}, plan.OpAnd: {" and ", bindsAnd},
	plan.OpEq: {" = ", bindsComparison}, plan.OpNe: {" ≠ ", bindsComparison},
	plan.OpLt: {" < ", bindsComparison}, plan.OpLe: {" ≤ ", bindsComparison},
	plan.OpGt: {" > ", bindsComparison}, plan.OpGe: {" ≥ ", bindsComparison},
	plan.OpSame: {" is ", bindsComparison}, plan.OpDiffers: {" is not ", bindsComparison},
	plan.OpAdd: {" + ", bindsSum}, plan.OpSub: {" − ", bindsSum},
	plan.OpMul: {"·", bindsProduct}, plan.OpDiv: {" / ", bindsProduct},
}

// writer writes expressions for one row, and works out what the row alone decides.
type writer struct {
	columns []plan.Column
	row     []any
	// special is offered each expression first, and returns nil for those that it leaves.
	special func(*plan.Expr) (Formula, int)
}

func (w *writer) constant(e *plan.Expr) (any, bool) {
	if f := interpret.Expr(e, w.columns); f != nil {
		return f(w.row), true
	}
	return nil, false
}

func (w *writer) write(e *plan.Expr) (Formula, int) {
	if value, ok := w.constant(e); ok {
		return datum(value, e.Type), bindsAtom
	}
	if w.special != nil {
		if f, binds := w.special(e); f != nil {
			return f, binds
		}
	}
	args := e.Args
	switch e.Op {
	case plan.OpColumn:
		return Formula{{Role: Datum, Text: e.Name}}, bindsAtom
	case plan.OpVariable:
		return Formula{{Role: Symbol, Text: e.Name, Key: w.list(args, ", ", bindsOr).String()}}, bindsAtom
	case plan.OpField:
		return append(w.at(args[0], bindsAtom), Piece{Role: Datum, Text: "." + e.Name}), bindsAtom
	case plan.OpCountRows:
		return sign("count(*)"), bindsAtom
	case plan.OpNegate:
		return append(sign("−"), w.at(args[0], bindsAtom)...), bindsProduct
	case plan.OpCast:
		if e.Implicit || e.Type.Kind == types.KindFloat {
			return w.write(args[0])
		}
		return slices.Concat(sign("cast("), w.at(args[0], bindsOr), sign(" as "+e.Type.Brief()+")")), bindsAtom
	case plan.OpDiffers:
		if args[1].Is(true) {
			return append(sign("not "), w.at(args[0], bindsComparison)...), bindsAnd
		}
	case plan.OpAnd, plan.OpOr:
		args = slices.DeleteFunc(slices.Clone(args), func(arg *plan.Expr) bool {
			value, _ := w.constant(arg)
			return value == (e.Op == plan.OpAnd)
		})
		if len(args) == 1 {
			return w.write(args[0])
		}
	case plan.OpCase:
		for len(args) > 1 {
			value, ok := w.constant(args[0])
			if !ok {
				return slices.Concat(sign("if("), w.list(args, ", ", bindsOr), sign(")")), bindsAtom
			}
			if value == true {
				return w.write(args[1])
			}
			args = args[2:]
		}
		return w.write(args[0])
	}
	if infix, ok := infixes[e.Op]; ok {
		return slices.Concat(w.at(args[0], infix.binds), sign(infix.text), w.list(args[1:], infix.text, infix.binds+1)), infix.binds
	}
	return slices.Concat(sign(string(e.Op)+"("), w.list(args, ", ", bindsOr), sign(")")), bindsAtom
}

// at writes an expression, in parentheses if it binds less tightly than its place needs.
func (w *writer) at(e *plan.Expr, least int) Formula {
	f, binds := w.write(e)
	if binds < least {
		return slices.Concat(sign("("), f, sign(")"))
	}
	return slices.Clone(f)
}

func (w *writer) list(exprs []*plan.Expr, between string, least int) Formula {
	var f Formula
	for i, e := range exprs {
		if i > 0 {
			f = append(f, sign(between)...)
		}
		f = append(f, w.at(e, least)...)
	}
	return f
}
