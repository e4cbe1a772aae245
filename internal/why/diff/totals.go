package diff

// This file adds up by how much the numbers of a column changed.

import (
	"context"
	"fmt"
	"math"
	"math/big"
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
		case types.Decimal:
			*t.into[i].(*types.Decimal) = value
		case float64:
			*t.into[i].(*float64) = value
		}
	}
	return err
}

// amount is a sum of changes.
type amount struct {
	exact  types.Decimal
	floats float64
	sizes  float64 // of the floats that went into it
	moves  float64 // the sizes of the changes
	slack  float64 // of the floats, together
}

// summable is the most digits that an exact number may have if very many of them are to be added up.
const summable = 26

// tally adds up the second of two numbers less the first, so many times for each row, over the rows that meet a condition. NULL counts
// as 0. The slack may be nil.
func (a *amount) tally(t *tally, where *plan.Expr, values [2]*plan.Expr, times, slack *plan.Expr) {
	rise := func(to *types.Type) *plan.Expr {
		as := func(e *plan.Expr) *plan.Expr {
			return plan.Must(plan.OpCoalesce, compose.Must(plan.Cast(e, to)), compose.Must(plan.Cast(plan.Int(0), to)))
		}
		return plan.Must(plan.OpMul, plan.Must(plan.OpSub, as(values[after]), as(values[before])), times)
	}
	sizes := plan.Must(plan.OpAdd, size(values[before]), size(values[after]))
	if own := values[after].Type; own.Kind != types.KindFloat {
		own = types.AsDecimal(own)
		if own.Precision <= summable {
			t.add(&a.exact, plan.OpSum, compose.When(where, rise(own)))
			return
		}
		fits := plan.Must(plan.OpLt, sizes, compose.Float(math.Pow10(summable-own.Scale)))
		t.add(&a.exact, plan.OpSum, compose.When(where, compose.When(fits, rise(own))))
		where = plan.And(where, not(fits))
	}
	t.add(&a.floats, plan.OpSum, compose.When(where, rise(types.Float)))
	t.add(&a.moves, plan.OpSum, compose.When(where, plan.Must("abs", rise(types.Float))))
	t.add(&a.sizes, plan.OpSum, compose.When(where, plan.Must(plan.OpMul, sizes, size(times))))
	if slack != nil {
		t.add(&a.slack, plan.OpSum, compose.When(where, plan.Must(plan.OpMul, slack, size(times))))
	}
}

// sum adds up amounts. It drops the digits that come from rounding, which are not the same on each run.
func sum(amounts ...amount) float64 {
	var all amount
	exact := new(big.Rat)
	for _, a := range amounts {
		exact.Add(exact, a.exact.Rat())
		all.floats, all.sizes, all.moves, all.slack = all.floats+a.floats, all.sizes+a.sizes, all.moves+a.moves, all.slack+a.slack
	}
	place := max(math.Ceil(math.Log10(all.sizes*effects.Unit)), math.Floor(math.Log10(all.slack)), math.Floor(math.Log10(all.moves*effects.Rough)))
	if math.Abs(place) < 300 {
		all.floats, _ = strconv.ParseFloat(fmt.Sprintf("%.0fe%d", all.floats/math.Pow10(int(place)), int(place)), 64) // it is a number
	}
	nearest, _ := exact.Float64()
	return nearest + all.floats
}

func size(e *plan.Expr) *plan.Expr {
	return plan.Must(plan.OpCoalesce, plan.Must("abs", compose.Must(plan.Cast(e, types.Float))), compose.Float(0))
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
