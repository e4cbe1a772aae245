package change

import (
	"math"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// between returns the option that gives a range other bounds. A bound that is the atom's own stays as it is.
func (a *Atom) between(shape string, low, high *Bound) Option {
	o := Option{Shape: shape, Tuning: &Tuning{Low: low, High: high}, Widens: true}
	whole := false
	for _, end := range []struct {
		was, now *Bound
		outward  int
	}{{a.Low, low, -1}, {a.High, high, 1}} {
		if end.was == end.now {
			continue
		}
		o.Distance += distance(end.was.Value, end.now.Value)
		order := types.Compare(end.now.Value, end.was.Value) * end.outward
		o.Widens = o.Widens && (order > 0 || order == 0 && !end.now.Strict)
		now := a.restate(end.now, end.was.Strict, end.outward)
		switch {
		case now.Strict == end.was.Strict:
			o.Edits = append(o.Edits, lazy.Edit{Span: end.was.constant.Span, Text: a.literal(now.Value)})
		case end.was.test.Op == plan.OpBetween:
			whole = true
		default:
			o.Edits = append(o.Edits, a.rewritten(end.was.test, a.comparison(now, end.outward)))
		}
	}
	if whole {
		text := a.comparison(low, -1) + " AND " + a.comparison(high, 1)
		o.Edits = []lazy.Edit{{Span: a.Test.Span, Text: text}}
	}
	return o
}

// rewritten returns the edit that gives a comparison another text. It leaves alone an operand that stays where it is, so that another
// edit can change a window, an aggregate or a subquery in that.
func (a *Atom) rewritten(test *plan.Expr, text string) lazy.Edit {
	edit := lazy.Edit{Span: test.Span, Text: text}
	first, last := test.Args[0].Uncast().Span, test.Args[len(test.Args)-1].Uncast().Span
	if first.Known() && first.Start == edit.Span.Start {
		if rest, ok := strings.CutPrefix(edit.Text, Written(a.guard.Choice.Operator, first)+" "); ok {
			edit.Span.Start, edit.Text = first.End, " "+rest
		}
	}
	if last.Known() && last.End == edit.Span.End {
		if rest, ok := strings.CutSuffix(edit.Text, " "+Written(a.guard.Choice.Operator, last)); ok {
			edit.Span.End, edit.Text = last.Start, rest+" "
		}
	}
	return edit
}

// restate keeps the user's comparison where the type allows it: >= 1 is > 0 for an integer.
func (a *Atom) restate(b *Bound, strict bool, outward int) *Bound {
	gap, p := step(a.written.Type), position(b.Value)
	if b.Strict == strict || gap == nil || a.clock != nil || at(p, a.written.Type) == nil {
		return b
	}
	if b.Strict == (outward > 0) {
		gap.Neg(gap)
	}
	if value := at(p.Add(p, gap), a.Operand.Type); value != nil {
		return &Bound{Value: value, Strict: strict}
	}
	return b
}

func (a *Atom) comparison(b *Bound, outward int) string {
	op := "<"
	if outward < 0 {
		op = ">"
	}
	if !b.Strict {
		op += "="
	}
	return a.text(a.written) + " " + op + " " + a.literal(b.Value)
}

// outside gives -1 for a value below the range, 1 for one above it, and 0 for one within.
func (a *Atom) outside(value any) int {
	if b := a.Low; b != nil && (types.Compare(value, b.Value) < 0 || b.Strict && types.Compare(value, b.Value) == 0) {
		return -1
	}
	if b := a.High; b != nil && (types.Compare(value, b.Value) > 0 || b.Strict && types.Compare(value, b.Value) == 0) {
		return 1
	}
	return 0
}

// widened returns the smallest widening of a range that takes in a value outside it.
func (a *Atom) widened(value any) Option {
	if a.outside(value) < 0 {
		return a.between("low", &Bound{Value: value}, a.High)
	}
	return a.between("high", a.Low, &Bound{Value: value})
}

// moved returns the range of the same width that has one of its ends, inclusive, at a value.
func (a *Atom) moved(value any, end int) (Option, bool) {
	if a.Low == nil || a.High == nil {
		return Option{}, false
	}
	low, high, target := position(a.Low.Value), position(a.High.Value), position(value)
	if low == nil || high == nil || target == nil || low.Cmp(high) > 0 {
		return Option{}, false
	}
	edge := a.restate(a.Low, false, -1)
	if end > 0 {
		edge = a.restate(a.High, false, 1)
	}
	shift := new(big.Rat).Sub(target, position(edge.Value))
	from := &Bound{Value: at(low.Add(low, shift), a.Operand.Type), Strict: a.Low.Strict && (end > 0 || !edge.Strict)}
	to := &Bound{Value: at(high.Add(high, shift), a.Operand.Type), Strict: a.High.Strict && (end < 0 || !edge.Strict)}
	if from.Value == nil || to.Value == nil || shift.Sign() == 0 {
		return Option{}, false
	}
	return a.between("moved", from, to), true
}

func monthOf(t time.Time) int { return t.Year()*12 + int(t.Month()) - 1 }

func monthStart(month int) time.Time {
	return time.Date(0, time.Month(month+1), 1, 0, 0, 0, 0, time.UTC)
}

// months gives the first month and the count of a range that is made of whole months. The count is 0 for any other.
func (a *Atom) months() (first, count int) {
	if a.Low == nil || a.High == nil || !a.Operand.Type.Temporal() || a.Low.Strict {
		return 0, 0
	}
	from, to := a.Low.Value.(time.Time), a.High.Value.(time.Time)
	if !a.High.Strict {
		to = to.AddDate(0, 0, 1)
	}
	if !from.Equal(monthStart(monthOf(from))) || !to.Equal(monthStart(monthOf(to))) {
		return 0, 0
	}
	return monthOf(from), max(0, monthOf(to)-monthOf(from))
}

// movedToMonth moves a range of whole months so that it starts with another.
func (a *Atom) movedToMonth(month int) Option {
	_, count := a.months()
	to := monthStart(month + count)
	if !a.High.Strict {
		to = to.AddDate(0, 0, -1)
	}
	return a.between("moved", &Bound{Value: monthStart(month)}, &Bound{Value: to, Strict: a.High.Strict})
}

// replaced puts a value in place of the i-th constant of an equality, an inequality or a list.
func (a *Atom) replaced(i int, value any) Option {
	tuning := &Tuning{Base: AsWritten, Plus: value, Minus: a.values[i]}
	if a.form == unequal || a.form == notAmong {
		tuning.Plus, tuning.Minus = a.values[i], value
	}
	return Option{
		Shape: "constant", Distance: distance(a.values[i], value), Tuning: tuning,
		Edits: []lazy.Edit{{Span: a.constants[i].Span, Text: a.literal(value)}},
	}
}

// listed turns an equality into a list that has a value too, and so keeps the rows that pass now. It gives nothing for another test.
func (a *Atom) listed(value any) []Option {
	if a.form != equal || !a.written.Span.Known() {
		return nil
	}
	text, tuning := a.text(a.written)+" IN ("+a.text(a.constants[0])+", "+a.literal(value)+")", &Tuning{Base: AsWritten, Plus: value}
	if a.guard.Rank {
		tuning = &Tuning{High: &Bound{Value: value}}
		text = a.comparison(tuning.High, 1)
	}
	return []Option{{
		Shape: "listed", Lists: true, Distance: distance(a.values[0], value), Widens: true, Tuning: tuning,
		Edits: []lazy.Edit{a.rewritten(a.Test, text)},
	}}
}

// turned says what is to be left out where the test says what is to be kept, or the other way round. It gives nothing for a range.
func (a *Atom) turned(value any) []Option {
	if a.form == ranged || a.guard.Rank || !a.written.Span.Known() || a.index(value) >= 0 {
		return nil
	}
	op, tuning := " <> ", &Tuning{Minus: value}
	if a.form == unequal || a.form == notAmong {
		op, tuning = " = ", &Tuning{Low: &Bound{Value: value}, High: &Bound{Value: value}}
	}
	return []Option{{
		Shape: "turned", Lists: a.form == equal, Distance: math.MaxFloat32, Tuning: tuning,
		Edits: []lazy.Edit{a.rewritten(a.Test, a.text(a.written)+op+a.literal(value))},
	}}
}

// extended adds a value to a list.
func (a *Atom) extended(value any) Option {
	last := a.constants[len(a.constants)-1]
	o := Option{
		Shape: "added", Widens: a.form == among, Tuning: &Tuning{Base: AsWritten, Plus: value},
		Edits: []lazy.Edit{{Span: last.Span, Text: a.text(last) + ", " + a.literal(value)}},
	}
	if a.form == notAmong {
		o.Tuning = &Tuning{Base: AsWritten, Minus: value}
	}
	return o
}

// shortened takes the i-th constant out of a list that has others.
func (a *Atom) shortened(i int) Option {
	span := a.constants[i].Span
	if i > 0 {
		span.Start = a.constants[i-1].Span.End
	} else {
		span.End = a.constants[1].Span.Start
	}
	o := Option{Shape: "removed", Edits: []lazy.Edit{{Span: span}}, Tuning: &Tuning{Base: AsWritten, Minus: a.values[i]}}
	if a.form == notAmong {
		o.Widens, o.Tuning = true, &Tuning{Base: AsWritten, Plus: a.values[i]}
	}
	return o
}

// index gives the first place of a value among the atom's constants, or -1.
func (a *Atom) index(value any) int {
	if places := a.places(value); len(places) > 0 {
		return places[0]
	}
	return -1
}

// places finds a value by a binary search, since a list can have many thousands of members. It gives at most its first two places.
func (a *Atom) places(value any) []int {
	if a.sorted == nil {
		for i := range a.values {
			a.sorted = append(a.sorted, i)
		}
		slices.SortStableFunc(a.sorted, func(i, j int) int { return types.Compare(a.values[i], a.values[j]) })
	}
	from, _ := slices.BinarySearchFunc(a.sorted, value, func(i int, sought any) int { return types.Compare(a.values[i], sought) })
	to := from
	for to < min(from+2, len(a.sorted)) && types.Compare(a.values[a.sorted[to]], value) == 0 {
		to++
	}
	return a.sorted[from:to]
}

// once reports whether the i-th constant of a list has no copy, which would undo a change to it.
func (a *Atom) once(i int) bool { return len(a.places(a.values[i])) == 1 }

func (a *Atom) removable(i int) bool { return len(a.values) > 1 && a.once(i) }
