package trace

// This file offers changes to the constants that a trace takes as they are: those of a CASE, an aggregate's FILTER, a window's frame,
// a series and a period. Only a run can show whether one works, so they are guesses, for when the trace has found nothing.

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

// fewValues is the most values for each of which a bound is guessed. Among more, the round numbers are likelier.
const fewValues = 24

// Guess holds the options of one choice, the likeliest first.
type Guess struct {
	Operator string // as a note names it
	Options  []*change.Option
	All      bool // any other constant would give the same rows as one of these
}

// untraced is a choice whose constants the answer depends on. It is a test of an input's rows, or else some counts and days.
type untraced struct {
	choice *change.Choice
	test   *plan.Expr
	input  plan.Node
	steps  plan.Span
	asked  bool  // it feeds an aggregate whose value is asked for
	shifts []int // how far on in the text the test is spelt again, as in a GROUP BY
}

func (t *Tracer) postpone(u untraced) {
	if !slices.ContainsFunc(t.untraced, func(other untraced) bool { return other.choice == u.choice }) {
		u.asked = t.meeting
		t.untraced = append(t.untraced, u)
	}
}

// postponed reports whether a span of an operator's text holds a count that is left to a guess.
func (t *Tracer) postponed(operator plan.Origin, span plan.Span) bool {
	return slices.ContainsFunc(t.untraced, func(u untraced) bool { return u.choice.Operator == operator && u.steps.Known() && holds(span, u.steps) })
}

func holds(whole, part plan.Span) bool {
	return whole.Arg == part.Arg && whole.Start <= part.Start && part.End <= whole.End
}

// postponeTests records the comparisons with constants in an expression that computes a column.
func (t *Tracer) postponeTests(operator plan.Origin, item plan.Item, input plan.Node) {
	if !slices.Contains([]string{"Select", "With", "Agg", "Window"}, operator.Kind) {
		return
	}
	e := item.Expr
	var shifts []int
	for _, echo := range item.Echoes {
		if span := echo.Span; span.Known() && span.Arg == e.Span.Arg && change.Written(operator, span) == change.Written(operator, e.Span) {
			shifts = append(shifts, span.Start-e.Span.Start)
		}
	}
	comparisons := []plan.Op{plan.OpEq, plan.OpNe, plan.OpLt, plan.OpLe, plan.OpGt, plan.OpGe, plan.OpIn, plan.OpBetween}
	for test := range e.All() {
		if slices.Contains(comparisons, test.Op) && test.Span.Known() && plan.SetOf(input.Columns()...).Covers(test) {
			t.postpone(untraced{choice: t.choices.At(operator, "test", test.Span), test: test, input: input, shifts: shifts})
		}
	}
}

// postponeOffsets records how far a window's frame reaches, and the counts in calls such as lag and ntile.
func (t *Tracer) postponeOffsets(w *plan.Window) {
	offsets := []*plan.Expr{w.Frame.Start.Offset, w.Frame.End.Offset}
	for _, c := range w.Calls {
		if i, ok := map[plan.Op]int{"ntile": 0, "lag": 1, "lead": 1, "nth_value": 1}[c.Expr.Op]; ok && i < len(c.Expr.Operands()) {
			offsets = append(offsets, c.Expr.Args[i])
		}
	}
	for _, offset := range slices.DeleteFunc(offsets, func(e *plan.Expr) bool { return e == nil }) {
		for part := range offset.All() {
			if part.Span.Known() && len(part.Reads()) == 0 {
				t.postponeSteps(w.Origin(), part.Span)
				break
			}
		}
	}
}

// postponePeriods records the lengths of time that a condition adds to a column or to the clock, as in current_date - 30.
func (t *Tracer) postponePeriods(operator plan.Origin, condition *plan.Expr) {
	fixed := func(e *plan.Expr) bool { return len(e.Reads()) == 0 && !plan.ReadsClock(e) }
	for sum := range condition.All() {
		if (sum.Op == plan.OpAdd || sum.Op == plan.OpSub) && sum.Type.Temporal() && !fixed(sum) {
			for _, period := range sum.Args {
				if fixed(period) {
					t.postponeSteps(operator, period.Uncast().Span)
				}
			}
		}
	}
}

// postponeSteps records the counts and days within a span.
func (t *Tracer) postponeSteps(operator plan.Origin, span plan.Span) {
	if !span.Known() || change.Call(operator) == nil {
		return
	}
	shown := span
	if holds(operator.Span, span) {
		shown = operator.Span
	}
	t.postpone(untraced{choice: t.choices.At(operator, "steps at "+strconv.Itoa(span.Start), shown), steps: span})
}

// Guesses lists other constants for those that the last trace took as they are.
func (t *Tracer) Guesses() (guesses []Guess, err error) {
	defer compose.Recover(&err)
	for _, u := range t.untraced {
		guess := Guess{Operator: t.name(u.choice.Operator)}
		if u.test == nil {
			guess.Options = stepped(u.choice, u.steps)
			for _, o := range guess.Options {
				o.Among = len(guess.Options) * int(ones(u.asked))
			}
		} else {
			guess.Options, guess.All = t.retested(u)
		}
		for _, o := range guess.Options {
			own := o.Edits
			for _, shift := range u.shifts {
				for _, edit := range own {
					edit.Span.Start, edit.Span.End = edit.Span.Start+shift, edit.Span.End+shift
					o.Edits = append(o.Edits, edit)
				}
			}
		}
		if len(guess.Options) > 0 {
			guesses = append(guesses, guess)
		}
	}
	return guesses, nil
}

// retested lists other constants for a test, after the comparison that differs only at its boundary.
func (t *Tracer) retested(u untraced) (options []*change.Option, all bool) {
	g := change.NewGuard(u.choice, []*plan.Expr{u.test}, t.fold)
	atom := g.Tunable()
	if atom == nil {
		return nil, true
	}
	surveys, _ := t.look(&relation{node: u.input}, []*plan.Expr{operandOf(atom)}, nil)
	if ranged := atom.Low != nil || atom.High != nil; ranged && len(surveys[0].Values) > fewValues {
		surveys[0].Values = nil
	}
	for _, v := range g.Variants() {
		if v.Shape == "comparison" && v.Distance == 0 {
			options = append(options, v.Option)
		}
	}
	surveys[0].Asked = u.asked
	tuned, all := atom.Tune(surveys[0], math.MaxInt)
	// Only one repair of a choice is kept, and a constant that is wrong is likelier than one that is missing.
	slices.SortStableFunc(tuned, func(a, b *change.Option) int { return int(ones(a.Lists) - ones(b.Lists)) })
	return append(options, tuned...), all
}

var countOrDay = regexp.MustCompile(`^'?(\d{4}-\d\d-\d\d|\d{1,15})( [\w :]+)?'?$`)

// familiar lists the counts in which people measure time.
var familiar = []int{1, 2, 3, 6, 7, 12, 14, 24, 28, 30, 48, 60, 72, 90, 180, 365}

// stepped offers, for each count or day within a span, the one before it and the one after, and then the familiar counts.
func stepped(choice *change.Choice, span plan.Span) (options []*change.Option) {
	text := tokens(choice.Operator, span)
	for _, token := range text.Tokens[text.First(span) : text.Last(span)+1] {
		written := text.Of(token.Span)
		found := countOrDay.FindStringSubmatch(written)
		if found == nil {
			continue
		}
		offer := func(other string, distance int) {
			edit := lazy.Edit{Span: token.Span, Text: strings.Replace(written, found[1], other, 1)}
			if o := choice.Offer(change.Option{Edits: []lazy.Edit{edit}, Distance: float64(distance)}); !slices.Contains(options, o) {
				options = append(options, o)
			}
		}
		if day, err := time.Parse(time.DateOnly, found[1]); err == nil {
			offer(day.AddDate(0, 0, -1).Format(time.DateOnly), 0)
			offer(day.AddDate(0, 0, 1).Format(time.DateOnly), 0)
		} else if n, err := strconv.Atoi(found[1]); err == nil {
			for _, other := range append([]int{n - 1, n + 1}, familiar...) {
				if other >= 0 && other != n {
					offer(strconv.Itoa(other), max(other-n, n-other))
				}
			}
		}
	}
	slices.SortStableFunc(options, func(a, b *change.Option) int { return cmp.Compare(a.Distance, b.Distance) })
	return options
}
