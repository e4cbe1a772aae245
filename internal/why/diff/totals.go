package diff

// This file adds up by how much the numbers of a column changed.

import (
	"context"
	"fmt"
	"math"
	"strconv"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/effects"
)

// tally is some aggregates that are fetched together, each into its own variable. NULL leaves a variable as it is.
type tally struct {
	calls []*plan.Expr
	into  []any
}

func (t *tally) add(into any, op plan.Op, args ...*plan.Expr) {
	t.calls, t.into = append(t.calls, plan.Must(op, args...)), append(t.into, into)
}

func (t *tally) count(into *int64, condition *plan.Expr) {
	t.add(into, plan.OpCount, compose.When(condition, plan.Bool(true)))
}

func (t *tally) fetch(ctx context.Context, session *lazy.Session, root plan.Node) error {
	values, err := session.Totals(ctx, root, compose.Items(t.calls...)...)
	for i, value := range values {
		switch value := value.(type) {
		case int64:
			*t.into[i].(*int64) = value
		case float64:
			*t.into[i].(*float64) = value
		}
	}
	return err
}

// amount is a sum of changes.
type amount struct {
	sum   float64
	sizes float64 // of the floats that went into it
	slack float64 // of those, together
}

// rounded drops the digits of an amount that come from rounding, which are not the same on each run.
func (a amount) rounded(t *types.Type) float64 {
	place := max(math.Ceil(math.Log10(a.sizes*effects.Unit)), math.Floor(math.Log10(a.slack)), math.Floor(math.Log10(math.Abs(a.sum)))-11)
	if t.Kind != types.KindFloat {
		place = max(-float64(t.Scale), math.Floor(math.Log10(math.Abs(a.sum)))-14)
	}
	if math.IsNaN(place) || math.Abs(place) > 300 {
		return a.sum
	}
	value, _ := strconv.ParseFloat(fmt.Sprintf("%.0fe%d", a.sum/math.Pow10(int(place)), int(place)), 64) // it is a number
	if value == 0 {
		return 0 // never the negative one
	}
	return value
}

func (a amount) plus(b amount) amount {
	return amount{a.sum + b.sum, a.sizes + b.sizes, a.slack + b.slack}
}

func float(e *plan.Expr) *plan.Expr { return compose.Must(plan.Cast(e, types.Float)) }

func orZero(e *plan.Expr) *plan.Expr { return plan.Must(plan.OpCoalesce, e, compose.Float(0)) }

func size(e *plan.Expr) *plan.Expr { return orZero(plan.Must("abs", float(e))) }

// rise gives the second of two numbers less the first, as a float. NULL counts as 0. Exact numbers are subtracted before they
// become floats, where that cannot overflow.
func rise(values [2]*plan.Expr) *plan.Expr {
	t, rough := values[before].Type, plan.Must(plan.OpSub, orZero(float(values[after])), orZero(float(values[before])))
	if t.Kind == types.KindFloat {
		return rough
	}
	wide := types.DecimalOf(types.MaxPrecision, t.Scale)
	exact := float(plan.Must(plan.OpSub, compose.Must(plan.Cast(values[after], wide)), compose.Must(plan.Cast(values[before], wide))))
	// Floats of up to 12 digits have enough to spare, and are much faster.
	needed := plan.And(
		plan.Must(plan.OpGt, size(values[before]), compose.Float(math.Pow10(12-t.Scale))),
		plan.Must(plan.OpLt, plan.Must("abs", rough), size(values[before])),
	)
	return compose.If(needed, exact, rough)
}

// slackNote says what a pair allows for, given the most slack that any of its values has.
func slackNote(p effects.Pair, most float64) []string {
	switch {
	case p.Slack() != nil && most > 0:
		return []string{fmt.Sprintf("The order of a summation can move %s, so its values may differ by up to %.1g and count as the same.", label(p), most)}
	case p.Slack() == nil && p.Noisy():
		return []string{fmt.Sprintf("The order of a summation can move the floats in %s, so those that agree in 11 digits count as the same.", label(p))}
	default:
		return nil
	}
}
