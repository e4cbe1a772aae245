package search

import (
	"errors"

	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/why/effects"
	"github.com/wherefore-kernel/wherefore/internal/why/hold"
	"github.com/wherefore-kernel/wherefore/internal/why/trace"
)

// original is what is known of the result of the query as it was written.
type original struct {
	held plan.Node // gives its rows without running it again; nil if they were not kept
	rows int64     // trace.Unknown if they were not counted
	// matches counts the rows that match the pattern, once the query has run by itself or together with some repairs.
	matches       int64
	run, together bool
}

// errPresent ends a search that began before the query had run.
var errPresent = errors.New("the answer is not missing")

// absent runs the query by itself, unless it has run. It fails if the query does, or if a row matches.
func (e *explainer) absent() (err error) {
	if !e.original.run && !e.original.together {
		e.original.matches, err = e.runOriginal()
		e.original.run = err == nil
	}
	if err == nil && e.original.matches > 0 {
		return errPresent
	}
	return err
}

// postpones reports whether the query is best run after the trace, together with the repairs that come of that.
func (e *explainer) postpones() bool {
	own := e.side()
	return !e.Quick && !e.staged() && hold.Worth(e.root) && effects.Joins(own, own)
}

func (e *explainer) side() effects.Side {
	return effects.Side{Root: e.root, Match: e.question.Condition, Held: e.original.held}
}

// runOriginal counts the rows that match the pattern.
//
// The pattern prunes that run. But where later steps would run the whole query again, one run serves them all.
func (e *explainer) runOriginal() (matches int64, err error) {
	defer progress.Step(e.ctx, "Looking for the answer in the result")()
	match := e.question.Condition
	switch {
	case !hold.Worth(e.root):
	case e.Quick && !trace.RowByRow(e.root):
		return e.countOriginal()
	case !e.Quick && summarises(e.root):
		e.original.held, e.original.rows, err = e.store.Keep(e.ctx, e.query.Session(), e.root, plan.Visible(e.root.Columns()))
		if err != nil {
			return 0, err
		}
		return e.count(e.original.held, match)
	}
	return e.count(e.root, match)
}

func (e *explainer) countOriginal() (matches int64, err error) {
	counts, err := e.query.Session().Totals(e.ctx, e.root,
		plan.Compute("rows", plan.Must(plan.OpCountRows)),
		plan.Compute("matches", plan.Must(plan.OpCount, plan.If(e.question.Condition, plan.Int(1)))))
	if err != nil {
		return 0, err
	}
	e.original.rows = counts[0].(int64)
	return counts[1].(int64), nil
}

// summarises reports whether a plan's result is cheap to keep: it is no larger than the groups or the top rows that the
// engine must hold anyway to compute it.
func summarises(root plan.Node) bool {
	if plan.Is[*plan.Aggregate](root) || plan.Is[*plan.Distinct](root) || plan.Is[*plan.Limit](root) {
		return true
	}
	p := root.Properties()
	return p.RowByRow && p.AddsNoRows && summarises(root.Inputs()[0])
}
