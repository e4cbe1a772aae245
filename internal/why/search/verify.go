package search

import (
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
	measured, err := effects.Measure(e.ctx, e.query.Session(),
		effects.Side{Root: c.root, Match: c.match}, effects.Side{Root: e.root, Match: e.question.Condition, Held: e.original.held})
	c.added, c.removed = Range{measured.Added, measured.Added}, Range{measured.Removed, measured.Removed}
	return measured.Matches > 0, err
}

// count counts the rows of a plan that match.
func (e *explainer) count(root plan.Node, match *plan.Expr) (int64, error) {
	matching, err := plan.NewFilter(plan.Origin{}, root, match)
	if err != nil {
		return 0, err
	}
	return e.query.Session().Count(e.ctx, matching)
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
