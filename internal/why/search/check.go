package search

import (
	"fmt"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

// The budget for checking what the trace proposes.
const (
	maxRuns    = 60 // repairs checked in all
	maxRepairs = 2  // kept for one explanation: so many with swaps, and so many without
	maxTries   = 6  // failures in one story, after which each shape gets only one try
)

// candidate is a setting that has been turned into a query.
type candidate struct {
	setting change.Setting
	// traced is the setting that other candidates are compared with. It lacks the larger limits until widenTraced adds them.
	traced change.Setting
	*edited
	added, removed Range
}

// story holds the settings that change the same operators and make the same swaps, and so explain the absence in the same
// way. The smallest change comes first.
type story struct {
	settings []change.Setting
	shapes   map[string]bool // whether the last that was tried of each shape worked
	failures int
}

func swaps(s change.Setting) change.Setting {
	return s.Only(func(o *change.Option) bool { return o.Kind == change.Swap })
}

func dropsAny(s change.Setting) bool {
	return slices.ContainsFunc(s, func(o *change.Option) bool { return o.Kind == change.Drop })
}

// operatorsOf lists the operators that a setting changes, once each.
func operatorsOf(s change.Setting) []plan.Origin {
	var operators []plan.Origin
	for _, o := range s {
		if !slices.Contains(operators, o.Choice.Operator) {
			operators = append(operators, o.Choice.Operator)
		}
	}
	return operators
}

func within[T comparable](some, all []T) bool {
	return !slices.ContainsFunc(some, func(x T) bool { return !slices.Contains(all, x) })
}

// coveredBy reports whether b changes every operator that a does.
func coveredBy(a, b change.Setting) bool {
	return !slices.ContainsFunc(a, func(x *change.Option) bool {
		return !slices.ContainsFunc(b, func(y *change.Option) bool { return x.Choice.Operator == y.Choice.Operator })
	})
}

func sameOperators(a, b change.Setting) bool { return coveredBy(a, b) && coveredBy(b, a) }

func sameStory(a, b change.Setting) bool {
	return sameOperators(a, b) && slices.Equal(swaps(a), swaps(b))
}

// outdone reports whether a setting that is known to work makes another setting needless.
//
// It does if it changes fewer of the same operators and makes the same swaps. A setting that makes a swap in place of
// another change is a different explanation, and stays. So does one that adds a swap to the working setting, provided that
// the swap changes the answer's values, and that either the user suggested it or it is the only swap and the data supports
// it.
func outdone(s, working change.Setting) bool {
	if !coveredBy(working, s) || !within(swaps(working), swaps(s)) {
		return false
	}
	further := swaps(s).Only(func(o *change.Option) bool { return !slices.Contains(working, o) })
	larger := !sameOperators(s, working) || len(working) < len(s)
	if len(further) == 0 || !larger {
		return larger
	}
	return slices.ContainsFunc(further, func(o *change.Option) bool {
		return o.Choice.Condition || o.Choice.Operator.Kind == "Join" || o.Weight > 1 || o.Discovered && len(swaps(working)) > 0
	})
}

// search traces the query and checks what the trace proposes.
func (e *explainer) search() ([]candidate, error) {
	defer progress.Step(e.ctx, "Tracing the compatible rows")()
	settings, err := e.tracer.Find(e.question.Condition)
	if err != nil {
		return nil, err
	}
	if err := e.runTogether(settings); err != nil {
		return nil, err
	}
	found, err := e.check(nil, settings, e.try)
	if err != nil {
		return nil, err
	}
	widenTraced(found)
	stretched := func(c candidate) bool {
		return slices.ContainsFunc(c.setting, func(o *change.Option) bool { return o.Choice.Operator.Kind == "Limit" })
	}
	if slices.ContainsFunc(found, stretched) || e.passedOver {
		if settings, err = e.tracer.FindRanked(e.question.Condition); err != nil {
			return nil, err
		}
		if found, err = e.check(found, settings, e.try); err != nil {
			return nil, err
		}
		widenTraced(found)
	}
	if slices.ContainsFunc(e.skipped, func(s change.Setting) bool {
		return !needless(s, found) && !slices.ContainsFunc(found, func(c candidate) bool { return sameOperators(s, c.setting) })
	}) {
		e.cuts = append(e.cuts, fmt.Sprintf("After %d repairs of the same operators had failed, others like them were not checked.", e.tracer.Budget(maxTries)))
	}
	if len(found) == 0 {
		e.cuts = append(e.cuts, e.tracer.Beyond...)
	}
	all := slices.Clone(found)
	found = slices.DeleteFunc(found, func(c candidate) bool { return needless(c.setting, all) || !e.Quick && idle(c, all) })
	if e.Quick && len(found) > 0 && e.goal != nil {
		err = e.bound(found)
	}
	return found, err
}

// widenTraced adds each candidate's larger limits to the setting that other candidates are compared with. It is called once
// the trace that proposed them is done.
func widenTraced(found []candidate) {
	for i := range found {
		found[i].traced = found[i].setting
	}
}

// needless reports whether a setting is outdone, or drops a condition although something gentler works. A change that turns
// away the rows which pass now, as from <> to =, is not gentler.
func needless(s change.Setting, found []candidate) bool {
	return slices.ContainsFunc(found, func(c candidate) bool {
		gentler := dropsAny(s) && !dropsAny(c.traced) && sameStory(s, c.traced) && !slices.ContainsFunc(c.traced, turnsAway)
		return gentler || outdone(s, c.traced)
	})
}

// turnsAway reports whether an option may drop rows that pass its condition now.
func turnsAway(o *change.Option) bool {
	return o.Choice.Condition && o.Kind == change.Adjust && !o.Widens
}

// idle reports whether a candidate adds to a smaller one only discovered swaps that make no difference.
func idle(c candidate, found []candidate) bool {
	given := c.setting.Only(func(o *change.Option) bool { return !o.Discovered })
	return len(given) < len(c.setting) && slices.ContainsFunc(found, func(smaller candidate) bool {
		return slices.Equal(smaller.setting, given) && smaller.added == c.added && smaller.removed == c.removed
	})
}

// check adds to found the settings that work. Each set of operators first gets one repair, the smallest sets first, and
// only then does any get more.
func (e *explainer) check(found []candidate, settings []change.Setting, try func(change.Setting) (candidate, bool, error)) ([]candidate, error) {
	stories := storiesOf(settings)
	for wanted := 1; wanted <= maxRepairs; wanted++ {
		for _, st := range stories {
			for len(st.settings) > 0 {
				s := st.settings[0]
				if needless(s, found) {
					st.settings = st.settings[1:]
					continue
				}
				if repairsLike(s, found) >= wanted {
					break
				}
				worked, tried := st.shapes[s.Shape()]
				if st.settings = st.settings[1:]; worked {
					continue
				}
				if tried && st.failures >= e.tracer.Budget(maxTries) {
					e.skipped = append(e.skipped, s)
					continue
				}
				if most := e.tracer.Runs(maxRuns); e.runs >= most {
					if cut := fmt.Sprintf("Only the %d likeliest repairs were checked.", most); wanted == 1 && !slices.Contains(e.cuts, cut) {
						e.cuts = append(e.cuts, cut)
					}
					return found, nil
				}
				c, works, err := try(s)
				if err != nil {
					return nil, err
				}
				if st.shapes[s.Shape()] = works; !works {
					st.failures++
					continue
				}
				if !slices.ContainsFunc(found, func(other candidate) bool { return other.setting.Shape() == c.setting.Shape() }) {
					found = append(found, c)
				}
				break
			}
		}
	}
	return found, nil
}

// repairsLike counts the repairs that change the same operators as a setting, have swaps if it has, and only retype joins if it does.
func repairsLike(s change.Setting, found []candidate) (repairs int) {
	for _, c := range found {
		if (s.Weight() > 0) == (c.traced.Weight() > 0) && retypes(s) == retypes(c.traced) && sameOperators(s, c.traced) && !needless(c.traced, found) {
			repairs++
		}
	}
	return repairs
}

// retypes reports whether a setting only makes joins outer. That is another explanation than a change of their conditions.
func retypes(s change.Setting) bool {
	return !slices.ContainsFunc(s, func(o *change.Option) bool { return o.Shape != "outer" })
}

// storiesOf groups settings, which come with the smallest changes first.
func storiesOf(settings []change.Setting) []*story {
	var stories []*story
	byKey := map[string]*story{}
	numbers := map[plan.Origin]int{}
	for _, s := range settings {
		var operators []int
		for _, operator := range operatorsOf(s) {
			if numbers[operator] == 0 {
				numbers[operator] = len(numbers) + 1
			}
			operators = append(operators, numbers[operator])
		}
		slices.Sort(operators)
		key := fmt.Sprint(operators, swaps(s).Key(), retypes(s))
		if byKey[key] == nil {
			byKey[key] = &story{shapes: map[string]bool{}}
			stories = append(stories, byKey[key])
		}
		byKey[key].settings = append(byKey[key].settings, s)
	}
	slices.SortStableFunc(stories, func(a, b *story) int {
		return len(operatorsOf(a.settings[0])) - len(operatorsOf(b.settings[0]))
	})
	return stories
}
