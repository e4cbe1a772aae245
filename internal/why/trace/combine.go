package trace

// This file chooses the settings under which an operator is worked out. The budget may end the list anywhere, so the likelier
// combinations come first.

import (
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

// The budget for working out one operator under many settings.
const (
	maxSettings = 20_000
	minSettings = 6          // tried whatever they cost
	maxWork     = 30_000_000 // partial aggregates times settings
	maxSurveyed = 5000       // distinct values of one operand that reach Go
	maxSteps    = 300_000    // combinations looked at
)

// round is a part of the search: how many marks change at once, how many of each one's settings are used, and how many changes
// each of those may have. Only the mark of an earlier aggregate or window has settings of several.
type round struct{ marks, reach, size int }

const unlimited = math.MaxInt

var (
	firstRounds = []round{{1, 4, unlimited}, {1, 24, unlimited}, {2, 4, unlimited}, {1, unlimited, 1}}
	laterRounds = []round{{2, 20, unlimited}, {3, 5, unlimited}, {1, unlimited, 2}, {2, unlimited, 1}, {1, unlimited, unlimited}, {2, unlimited, unlimited}, {4, 3, unlimited}, {3, 20, unlimited}}
)

// combine lists settings that every mark can judge, the query as written first. Cost prices a setting, or is negative
// for one to leave out.
func (t *Tracer) combine(operator plan.Origin, marks []*mark, s survey, most int, cost func(change.Setting) int64) []change.Setting {
	c := &combiner{
		marks: marks, most: most, numbers: t.asked.numbers, cost: cost, settings: []change.Setting{nil}, seen: map[string]bool{"": true},
		budget: int64(t.Budget(maxWork)), steps: t.Budget(maxSteps),
	}
	if t.rankLimits || t.sorting {
		c.budget /= sortCost // all that is made here is sorted above
	}
	for _, m := range marks {
		own := m.settings[1:]
		if m.tunable() != nil {
			own = slices.Concat(own, each(s.tuned[m.guard.Choice])[1:])
		}
		c.own = append(c.own, own)
	}
	order := slices.Clone(laterRounds)
	for n := 3; n <= len(marks); n++ {
		order = append(order, round{n, unlimited, unlimited})
	}
	addAll := func(settings []change.Setting) bool {
		return !slices.ContainsFunc(settings, func(s change.Setting) bool { return cost(s) >= 0 && !c.add(s) })
	}
	play := func(rounds []round) bool {
		return !slices.ContainsFunc(rounds, func(r round) bool {
			compose.Check(t.ctx.Err())
			return !c.play(r)
		})
	}
	if !addAll(s.first) || !play(firstRounds) || !addAll(c.openings()) || !play(order) {
		remark(&t.Cuts, "Only the likeliest %d combinations of changes were tried below %s.", len(c.settings), t.name(operator))
	}
	return c.settings
}

type combiner struct {
	marks        []*mark
	own          [][]change.Setting
	most         int
	numbers      int // the most tuned constants in a setting
	cost         func(change.Setting) int64
	settings     []change.Setting
	seen         map[string]bool
	work, budget int64
	steps        int // left
}

// openings lists the ways to give up several conditions at once: all of them, and then the smaller sets before the larger. Nothing
// in those is free to be tuned, so one that meets the goal is seldom a coincidence. They take a small share of the budget.
func (c *combiner) openings() []change.Setting {
	var drops change.Setting
	for _, own := range c.own {
		for _, s := range own {
			if len(s) == 1 && s[0].Kind == change.Drop {
				drops, _ = drops.With(s) // a choice has one such option
			}
		}
	}
	sets := []change.Setting{nil}
	for i := 0; i < len(sets) && len(sets) < c.most/16; i++ {
		for _, o := range drops {
			if s := sets[i]; len(s) == 0 || s[len(s)-1].Choice.ID < o.Choice.ID {
				sets = append(sets, append(slices.Clip(s), o))
			}
		}
	}
	return slices.Insert(sets[1:], 0, drops)
}

// play adds the combinations of a round. It reports false once the budget is spent.
func (c *combiner) play(r round) bool {
	// The settings of each mark are listed again without the tuned ones, for combinations that have no room for more of those.
	own, untuned := make([][]change.Setting, len(c.own)), make([][]change.Setting, len(c.own))
	for i, settings := range c.own {
		for _, s := range settings[:min(r.reach, len(settings))] {
			if len(s) > r.size {
				continue
			}
			if own[i] = append(own[i], s); s.Tuned() == 0 {
				untuned[i] = append(untuned[i], s)
			}
		}
	}
	var extend func(s change.Setting, from, n int) bool
	extend = func(s change.Setting, from, n int) bool {
		if n == 0 {
			return c.add(s)
		}
		further := own
		if s.Tuned() >= c.numbers {
			further = untuned
		}
		for i := from; i+n <= len(c.marks); i++ {
			for _, next := range further[i] {
				if c.steps--; c.steps < 0 {
					return false
				}
				both, ok := s.With(next)
				if ok && both.Weight() <= change.MaxWeight && both.Tuned() <= c.numbers && c.cost(both) >= 0 && !extend(both, i+1, n-1) {
					return false
				}
			}
		}
		return true
	}
	return extend(nil, 0, r.marks)
}

func (c *combiner) add(s change.Setting) bool {
	unjudged := func(m *mark) bool { _, ok := m.request(s); return !ok }
	key := s.Key()
	if c.seen[key] || slices.ContainsFunc(c.marks, unjudged) {
		return true
	}
	if c.work += c.cost(s); len(c.settings) >= c.most || c.work > c.budget && len(c.settings) >= minSettings {
		return false
	}
	c.settings, c.seen[key] = append(c.settings, s), true
	return true
}
