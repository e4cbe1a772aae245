package trace

// This file offers changes to the constants that a trace takes as they are: those of a CASE, an aggregate's FILTER, a window's frame
// and a series. Only a run can show whether one works, so they are guesses, for when the trace has found nothing.

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/whynot/change"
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
}

func (t *Tracer) postpone(u untraced) {
	if !slices.ContainsFunc(t.untraced, func(other untraced) bool { return other.choice == u.choice }) {
		t.untraced = append(t.untraced, u)
	}
}

// postponeTests records the comparisons with constants in an expression that computes a column.
func (t *Tracer) postponeTests(operator plan.Origin, e *plan.Expr, input plan.Node) {
	if !slices.Contains([]string{"Select", "With", "Agg", "Window"}, operator.Kind) {
		return
	}
	comparisons := []plan.Op{plan.OpEq, plan.OpNe, plan.OpLt, plan.OpLe, plan.OpGt, plan.OpGe, plan.OpIn, plan.OpBetween}
	for test := range e.All() {
		if slices.Contains(comparisons, test.Op) && test.Span.Known() && plan.SetOf(input.Columns()...).Covers(test) {
			t.postpone(untraced{choice: t.choices.At(operator, "test", test.Span), test: test, input: input})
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

// postponeSteps records the counts and days within a span.
func (t *Tracer) postponeSteps(operator plan.Origin, span plan.Span) {
	if !span.Known() || change.Call(operator) == nil {
		return
	}
	shown := span
	if whole := operator.Span; whole.Arg == span.Arg && whole.Start <= span.Start && span.End <= whole.End {
		shown = whole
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
		} else {
			guess.Options, guess.All = t.retested(u)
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
	tuned, all := atom.Tune(surveys[0])
	// Only one repair of a choice is kept, and a constant that is wrong is likelier than one that is missing.
	slices.SortStableFunc(tuned, func(a, b *change.Option) int { return int(ones(a.Lists) - ones(b.Lists)) })
	return append(options, tuned...), all
}

var countOrDay = regexp.MustCompile(`^'?(\d{4}-\d\d-\d\d|\d{1,15})( [\w :]+)?'?$`)

// stepped offers, for each count or day within a span, the one before it and the one after.
func stepped(choice *change.Choice, span plan.Span) (options []*change.Option) {
	text := tokens(choice.Operator, span)
	for _, token := range text.Tokens[text.First(span) : text.Last(span)+1] {
		written := text.Of(token.Span)
		found := countOrDay.FindStringSubmatch(written)
		for _, step := range []int{-1, 1} {
			if found == nil {
				break
			}
			n, _ := strconv.Atoi(found[1])
			next := strconv.Itoa(max(0, n+step))
			if day, err := time.Parse(time.DateOnly, found[1]); err == nil {
				next = day.AddDate(0, 0, step).Format(time.DateOnly)
			}
			if next != found[1] {
				edit := lazy.Edit{Span: token.Span, Text: strings.Replace(written, found[1], next, 1)}
				options = append(options, choice.Offer(change.Option{Edits: []lazy.Edit{edit}}))
			}
		}
	}
	return options
}
