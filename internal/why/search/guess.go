package search

import (
	"fmt"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
	"github.com/wherefore-kernel/wherefore/internal/why/hold"
	"github.com/wherefore-kernel/wherefore/internal/why/trace"
)

// The most guesses that are run, on small inputs and on large ones.
const (
	maxGuesses      = 100
	maxLargeGuesses = 16
)

// convincing reports whether a repair neither gives up a condition nor turns it round, and needs no swap that Discover came up with.
// Any other may work by coincidence.
func convincing(c candidate) bool {
	return !slices.ContainsFunc(c.setting, func(o *change.Option) bool {
		return o.Discovered || o.Kind == change.Drop || o.Shape == "comparison" && !o.Widens
	})
}

// guess runs the query with other values for the constants that the trace took as they are, one change at a time. The choices take
// turns, and each is left once a value works. Cuts says where values were left untried.
func (e *explainer) guess() (found []candidate, cuts []string, err error) {
	defer progress.Step(e.ctx, "Trying other constants")()
	guesses, err := e.tracer.Guesses()
	if err != nil {
		return nil, nil, err
	}
	runs := e.tracer.Budget(maxGuesses)
	if e.Quick {
		runs = 0
	} else if hold.Worth(e.root) {
		runs = e.tracer.Budget(maxLargeGuesses)
	}
	for runs > 0 && slices.ContainsFunc(guesses, func(g trace.Guess) bool { return len(g.Options) > 0 }) {
		for i := range guesses {
			g := &guesses[i]
			if len(g.Options) == 0 || runs == 0 {
				continue
			}
			setting := change.Setting{g.Options[0]}
			g.Options, runs = g.Options[1:], runs-1
			if c := (candidate{setting: setting, traced: setting, edited: e.edit(setting)}); c.edited != nil && e.gives(&c) {
				found, g.Options, g.All = append(found, c), nil, true
			}
			if err := e.ctx.Err(); err != nil {
				return nil, nil, err
			}
		}
	}
	for _, g := range guesses {
		cut := fmt.Sprintf("Only the nearest other constants were tried in %s.", g.Operator)
		if e.Quick {
			cut = fmt.Sprintf("No other constant was tried in %s. Leave out whynot.Quick() to try some.", g.Operator)
		}
		if (len(g.Options) > 0 || !g.All) && !slices.Contains(cuts, cut) {
			cuts = append(cuts, cut)
		}
	}
	return found, cuts, nil
}

// gives reports whether a guess gives the answer, and then measures it. One that fails the query does not.
func (e *explainer) gives(c *candidate) bool {
	if matches, err := e.count(c.root, c.match); err != nil || matches == 0 {
		return false
	}
	works, err := e.measure(c)
	return works && err == nil
}
