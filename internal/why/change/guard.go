package change

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Guard is a condition that the user wrote, taken apart into the tests whose constants can change.
type Guard struct {
	Choice *Choice
	Atoms  []*Atom
	// Count is set for the count of a Limit, which can only grow.
	Count bool
	// Rank is set if the condition is that a rank is 1, which is widened to a bound and not to a list.
	Rank bool

	tree *clause
}

// clause is an atom, or an AND or an OR of clauses.
type clause struct {
	atom  int // its first
	any   bool
	parts []*clause
}

type form uint8

const (
	opaque   form = iota // nothing in it can be adjusted
	ranged               // a lower bound, an upper bound, or both
	equal                // = c
	unequal              // <> c
	among                // IN (c, ...)
	notAmong             // NOT IN (c, ...)
)

// Atom is one test of a value against constants.
type Atom struct {
	Test *plan.Expr
	// Operand is the value tested, in the type that it shares with the constants. It is nil for any other test.
	Operand   *plan.Expr
	Low, High *Bound

	form      form
	written   *plan.Expr  // the operand as the user wrote it
	clock     *types.Type // of an interval or a time, for which Operand and the values are counts of microseconds
	constants []*plan.Expr
	values    []any
	sorted    []int // the places of the values in their order, once one has been looked up
	guard     *Guard
}

// Bound is one end of a range.
type Bound struct {
	Value  any
	Strict bool

	test     *plan.Expr // the comparison or BETWEEN that states it
	constant *plan.Expr
}

// Fold evaluates an expression that reads no column.
type Fold func(*plan.Expr) any

// NewGuard takes apart the conjuncts that make one choice.
func NewGuard(choice *Choice, conjuncts []*plan.Expr, fold Fold) *Guard {
	choice.Condition = true
	g := &Guard{Choice: choice}
	g.tree = g.join(false, conjuncts, fold)
	return g
}

func (g *Guard) join(anyOf bool, tests []*plan.Expr, fold Fold) *clause {
	joined := &clause{atom: len(g.Atoms), any: anyOf}
	for _, test := range tests {
		if test = outsideRange(test); test.Op == plan.OpAnd || test.Op == plan.OpOr {
			joined.parts = append(joined.parts, g.join(test.Op == plan.OpOr, test.Args, fold))
			continue
		}
		atom := g.atom(test, fold)
		merged := !anyOf && slices.ContainsFunc(joined.parts, func(c *clause) bool { return c.parts == nil && g.Atoms[c.atom].absorb(atom) })
		if !merged {
			joined.parts, g.Atoms = append(joined.parts, &clause{atom: len(g.Atoms)}), append(g.Atoms, atom)
		}
	}
	return joined
}

// outsideRange writes NOT BETWEEN as two comparisons, where each can take any bound by a change of its constant alone.
func outsideRange(test *plan.Expr) *plan.Expr {
	if test.Op != plan.OpNot || test.Args[0].Op != plan.OpBetween {
		return test
	}
	args := test.Args[0].Args
	if step(args[0].Type) == nil || args[0].Implicit {
		return test
	}
	return plan.Or(plan.Must(plan.OpLt, args[0], args[1]).At(test.Span), plan.Must(plan.OpGt, args[0], args[2]).At(test.Span))
}

var mirrored = map[plan.Op]plan.Op{
	plan.OpLt: plan.OpGt, plan.OpLe: plan.OpGe, plan.OpGt: plan.OpLt, plan.OpGe: plan.OpLe, plan.OpEq: plan.OpEq, plan.OpNe: plan.OpNe,
}

func constant(e *plan.Expr) bool { return len(e.Reads()) == 0 }

func (g *Guard) atom(test *plan.Expr, fold Fold) *Atom {
	opaqueAtom := &Atom{Test: test, guard: g}
	op, args, f := test.Op, test.Args, opaque
	if op == plan.OpNot && args[0].Op == plan.OpIn {
		args, f = args[0].Args, notAmong
	}
	if mirrored[op] != "" && constant(args[0]) {
		op, args = mirrored[op], []*plan.Expr{args[1], args[0]}
	}
	switch op {
	case plan.OpLt, plan.OpLe, plan.OpGt, plan.OpGe, plan.OpBetween:
		f = ranged
	case plan.OpEq:
		f = equal
	case plan.OpNe:
		f = unequal
	case plan.OpIn:
		f = among
	}
	if f == opaque || constant(args[0]) || !ordered(args[0].Type) || !test.Span.Known() {
		return opaqueAtom
	}
	a := &Atom{Test: test, Operand: args[0], form: f, written: args[0].Uncast(), guard: g}
	counted := func(e *plan.Expr) *plan.Expr { return e }
	if t := args[0].Type; t.Clock() {
		counted = func(e *plan.Expr) *plan.Expr { return plan.Must(plan.OpMicros, e) }
		a.clock, a.Operand = t, counted(args[0])
	}
	for _, arg := range args[1:] {
		if !constant(arg) || plan.ReadsClock(arg) || !arg.Uncast().Span.Known() {
			return opaqueAtom
		}
		value := fold(counted(arg))
		if value == nil {
			return opaqueAtom
		}
		a.constants, a.values = append(a.constants, arg.Uncast()), append(a.values, value)
	}
	bound := func(i int) *Bound {
		return &Bound{Value: a.values[i], Strict: op == plan.OpLt || op == plan.OpGt, test: test, constant: a.constants[i]}
	}
	switch op {
	case plan.OpGt, plan.OpGe:
		a.Low = bound(0)
	case plan.OpLt, plan.OpLe:
		a.High = bound(0)
	case plan.OpBetween:
		a.Low, a.High = bound(0), bound(1)
	}
	return a
}

func ordered(t *types.Type) bool {
	return t.Numeric() || t.Temporal() || t.Kind == types.KindText || t.Kind == types.KindBool || t.Clock() || t.Equal(types.UUID)
}

// absorb makes one range of a lower and an upper bound on the same value, and reports whether it could.
func (a *Atom) absorb(b *Atom) bool {
	if a.form != ranged || b.form != ranged || a.written.Key() != b.written.Key() ||
		a.Low != nil && b.Low != nil || a.High != nil && b.High != nil {
		return false
	}
	common, ok := types.Common(a.Operand.Type, b.Operand.Type)
	if !ok || !a.clock.Equal(b.clock) {
		return false
	}
	if a.clock == nil {
		a.Operand, _ = plan.Cast(a.written, common) // every type casts to a common one
	}
	if a.Test = plan.And(a.Test, b.Test); a.Low == nil {
		a.Low = b.Low
	} else {
		a.High = b.High
	}
	a.Low.Value, a.High.Value = convert(a.Low.Value, common), convert(a.High.Value, common)
	return true
}

// Tunable returns the guard's only atom if it has constants to change, and otherwise nil.
func (g *Guard) Tunable() *Atom {
	if len(g.Atoms) == 1 && g.Atoms[0].Operand != nil {
		return g.Atoms[0]
	}
	return nil
}

// text gives an operand as it was written, in the brackets that its span leaves out if it needs them.
func (a *Atom) text(e *plan.Expr) string {
	text := Written(a.guard.Choice.Operator, e.Span)
	if _, _, isPath := e.Path(); e.Type.Kind == types.KindBool && !isPath && e.Op != plan.OpLiteral {
		return "(" + text + ")"
	}
	return text
}
