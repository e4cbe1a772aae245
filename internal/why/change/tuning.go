package change

import "github.com/wherefore-kernel/wherefore/internal/plan"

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
