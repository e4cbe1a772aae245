package search

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
	"github.com/wherefore-kernel/wherefore/internal/why/effects"
)

// try builds a repair and finds out whether it works. One that fails with an error simply does not: a looser filter can
// let a row through that a later cast rejects.
func (e *explainer) try(s change.Setting) (c candidate, works bool, err error) {
	c = candidate{setting: s, traced: s, edited: e.edit(s)}
	if c.edited == nil {
		return c, false, e.ctx.Err()
	}
	e.runs++
	defer progress.Step(e.ctx, fmt.Sprintf("Checking repair %d", e.runs))()
	if works, err = e.run(&c); err != nil && len(s) > 0 {
		message, _, _ := strings.Cut(err.Error(), "\n")
		e.failed = fmt.Sprintf("A repair that changes %s to %s was left out, since %s", s[0].Choice.Before, s[0].After, message)
		return c, false, e.ctx.Err()
	}
	return c, works, err
}

func (e *explainer) run(c *candidate) (works bool, err error) {
	if e.tracer.Limited() {
		if c.setting, works, err = e.tracer.Stretch(c.setting, c.root, c.match); !works || err != nil {
			e.passedOver = true
			return false, err
		}
		c.edited = e.edit(c.setting)
	}
	switch {
	case len(c.setting) == 0 || c.edited == nil:
		return false, nil
	case !e.Quick:
		return e.measure(c)
	case e.tracer.Rough || slices.ContainsFunc(c.setting, func(o *change.Option) bool { return o.Loose }):
		// The trace alone does not show that this works, so even a quick search looks for the answer.
		matches, err := e.count(c.root, c.match)
		return matches > 0, err
	default:
		return true, nil
	}
}

// measure runs a candidate beside the original, for its matches and its side effects.
func (e *explainer) measure(c *candidate) (works bool, err error) {
	measured, known := e.measured[c.setting.Key()]
	if !known && e.original.together && !e.original.run { // its rows were not kept
		_, err = e.runOriginal()
		e.original.run = true
	}
	if !known && err == nil {
		measured, err = effects.Measure(e.ctx, e.query.Session(), c.side(), e.side())
	}
	if err == nil && len(c.setting) > 0 {
		e.measured[c.setting.Key()] = measured
	}
	c.added, c.removed = Range{measured.Added, measured.Added}, Range{measured.Removed, measured.Removed}
	return measured.Matches > 0, err
}

func (q *edited) side() effects.Side { return effects.Side{Root: q.root, Match: q.match} }

// mostTogether is how many repairs one run measures.
const mostTogether = 8

// runTogether measures in one run with the original the settings that would be checked if all of them worked. It leaves the others, and
// all if that run fails, to runs of their own.
func (e *explainer) runTogether(settings []change.Setting) error {
	if !e.joint || len(settings) == 0 {
		return nil
	}
	if len(settings[0]) == 0 { // the trace has seen the answer
		if err := e.absent(); err != nil {
			return err
		}
	}
	var batch, others []candidate
	cuts, skipped, full := e.cuts, e.skipped, errors.New("the batch is full")
	_, _ = e.check(nil, settings, func(s change.Setting) (candidate, bool, error) {
		c := candidate{setting: s, traced: s, edited: e.edit(s)}
		_, known := e.measured[s.Key()]
		switch {
		case c.edited == nil || len(s) == 0:
			return c, false, nil
		case known:
			return c, e.measured[s.Key()].Matches > 0, nil
		case len(batch) == mostTogether:
			return c, false, full
		case effects.Joins(c.side(), e.side()):
			batch = append(batch, c)
		default:
			others = append(others, c)
		}
		return c, true, nil
	})
	e.cuts, e.skipped = cuts, skipped
	only := len(batch)+len(others) == 1 && !e.original.run // otherwise the original is kept, so that no repair runs it again
	if only {
		batch = append(batch, others...)
	}
	if len(batch) > 1 || only {
		defer progress.Step(e.ctx, "Checking the repairs")()
		sides := lists.Map(batch, func(c candidate) effects.Side { return c.side() })
		if j, err := effects.Together(e.ctx, e.query.Session(), sides, e.side()); err == nil {
			e.original.rows, e.original.matches, e.original.together = j.Rows, j.Matches, true
			for i, c := range batch {
				e.measured[c.setting.Key()] = j.Repairs[i]
			}
		}
	}
	return e.absent()
}

// count counts the rows of a plan that match.
func (e *explainer) count(root plan.Node, match *plan.Expr) (int64, error) {
	matching, err := plan.NewFilter(plan.Origin{}, root, match)
	if err != nil {
		return 0, err
	}
	return e.store.Near(e.query.Session(), matching).Count(e.ctx, matching)
}

// bound gives unverified candidates their side effects. Each adds at least the missing answer.
func (e *explainer) bound(found []candidate) error {
	defer progress.Step(e.ctx, "Bounding the side effects")()
	settings := lists.Map(found, func(c candidate) change.Setting { return c.setting })
	bounds, err := e.tracer.Bound(settings, e.original.rows)
	for i, b := range bounds {
		found[i].added, found[i].removed = Range{max(1, b.AddedMin), b.AddedMax}, Range{b.RemovedMin, b.RemovedMax}
	}
	return err
}
