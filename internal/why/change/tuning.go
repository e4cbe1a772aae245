package change

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// Tuning is an atom with other constants, in a form that a trace can take as data. A value passes if it is Plus, or if
// it passes Base, lies between the bounds and is not Minus. What is nil is not tested.
type Tuning struct {
	Base        Base
	Low, High   *Bound
	Plus, Minus any
}

// Base is the part of a tuning that does not depend on its constants.
type Base uint8

// The bases.
const (
	Everything Base = iota
	AsWritten
)

// The constants of a tuning, by the test that a value must pass.
const (
	atLeast = iota
	above
	atMost
	under
	except
	also
	Slots
)

var slotTests = [Slots]plan.Op{plan.OpGe, plan.OpGt, plan.OpLe, plan.OpLt, plan.OpNe, plan.OpEq}

// Constants lays the tuning out as one row of a table, with nil in the slots that it does not use.
func (t *Tuning) Constants() (slots [Slots]any) {
	slots[except], slots[also] = t.Minus, t.Plus
	for slot, b := range map[int]*Bound{atLeast: t.Low, atMost: t.High} {
		if b != nil && b.Strict {
			slots[slot+1] = b.Value
		} else if b != nil {
			slots[slot] = b.Value
		}
	}
	return slots
}

// Admits returns the condition that a tuning stands for, given its base and its constants. The constants are literals, or
// the columns of a table with a row for each tuning, in which NULL marks an unused slot. A slot that no tuning uses is nil.
func Admits(base, operand *plan.Expr, constants [Slots]*plan.Expr) *plan.Expr {
	passes := base
	for i, constant := range constants {
		if constant == nil {
			continue
		}
		test := plan.Must(slotTests[i], operand, constant)
		switch {
		case i == also:
			passes = plan.Or(passes, test)
		case constant.Op == plan.OpLiteral:
			passes = plan.And(passes, test)
		default:
			passes = plan.And(passes, plan.Or(plan.Must(plan.OpIsNull, constant), test))
		}
	}
	return passes
}

// Tuned counts the constants of a setting that were tuned to meet a value.
func (s Setting) Tuned() int {
	n := 0
	for _, o := range s {
		if o.Among > 0 {
			n++
		}
	}
	return n
}

// Retuner returns the function that gives the guard's condition with other constants in one of its atoms, which comes before the
// n-th. What a clause has from that atom on is the same each time, and is passed once through share, which may make a column of it.
func (g *Guard) Retuner(n int, share func(*plan.Expr) *plan.Expr) func(i int, t *Tuning) *plan.Expr {
	rests := map[*clause]*plan.Expr{}
	var build func(c *clause, i int, t *Tuning) *plan.Expr
	build = func(c *clause, i int, t *Tuning) *plan.Expr {
		switch {
		case c.parts == nil && c.atom == i:
			return g.Atoms[i].tuned(t)
		case c.parts == nil:
			return g.Atoms[c.atom].Test
		}
		join := func(parts []*clause, more ...*plan.Expr) *plan.Expr {
			tests := append(lists.Map(parts, func(part *clause) *plan.Expr { return build(part, i, t) }), more...)
			if c.any {
				return plan.Or(tests...)
			}
			return plan.And(tests...)
		}
		rest := slices.IndexFunc(c.parts, func(part *clause) bool { return part.atom >= n })
		if rest < 0 || c.atom >= n {
			return join(c.parts)
		}
		if rests[c] == nil {
			rests[c] = share(join(c.parts[rest:]))
		}
		return join(c.parts[:rest], rests[c])
	}
	return func(i int, t *Tuning) *plan.Expr { return build(g.tree, i, t) }
}

func (a *Atom) tuned(t *Tuning) *plan.Expr {
	test := plan.Bool(true)
	if t.Base == AsWritten {
		test = a.Test
	}
	var constants [Slots]*plan.Expr
	for i, value := range t.Constants() {
		if value != nil {
			constants[i] = plan.Literal(value, a.Operand.Type)
		}
	}
	return Admits(test, a.Operand, constants)
}
