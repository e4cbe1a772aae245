package search

// This file finds the settings under which a missing row appears, by a trace.

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/why/attribute"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
	"github.com/wherefore-kernel/wherefore/internal/why/effects"
	"github.com/wherefore-kernel/wherefore/internal/why/hold"
	"github.com/wherefore-kernel/wherefore/internal/why/pattern"
	"github.com/wherefore-kernel/wherefore/internal/why/trace"
)

// explainer holds the trace of one pattern.
type explainer struct {
	*searcher
	missing  *pattern.Tree
	question *pattern.Question
	finder   *attribute.Finder
	tracer   *trace.Tracer
	original original
	joint    bool                       // the repairs may run together
	measured map[string]effects.Effects // by the key of a setting
	failed   string                     // why the last repair that gave an error did so
	runs     int
	skipped  []change.Setting // left untried, since too many like them had failed
	// passedOver is set once a row was traced that no larger count lets through a Limit, as when it lies before an offset.
	passedOver bool
}

func newExplainer(s *searcher, missing *pattern.Tree) (e *explainer, err error) {
	e = &explainer{searcher: s, missing: missing, original: original{rows: trace.Unknown}, measured: map[string]effects.Effects{}}
	if e.question, err = e.missing.Compile(e.root.Columns()); err != nil {
		return nil, err
	}
	e.finder = attribute.NewFinder(plan.Opened(e.root, math.MaxInt))
	e.finder.Discover = e.Discover
	for _, group := range e.Groups {
		call := "whynot.Alternatives(" + strings.Join(lazy.GoStrings(group), ", ") + ")"
		// One list of groups often serves several queries, so a group that is about other tables is no error.
		if err := e.finder.Give(group); errors.Is(err, attribute.ErrUnknown) {
			e.notes = append(e.notes, fmt.Sprintf("%s was not used: %s.", call, err))
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", call, err)
		}
	}
	e.tracer = trace.New(e.ctx, e.query.Session(), e.root, e.finder, e.store)
	e.tracer.Effort = e.Effort
	e.tracer.Fits = remembering(func(s change.Setting) bool { return e.edit(s) != nil })
	return e, nil
}

// remembering asks only once about each setting.
func remembering(test func(change.Setting) bool) func(change.Setting) bool {
	known := map[string]bool{}
	return func(s change.Setting) bool {
		if _, asked := known[s.Key()]; !asked {
			known[s.Key()] = test(s)
		}
		return known[s.Key()]
	}
}

// look seeks the pattern's values in the inputs, if alternatives are to be discovered.
func (e *explainer) look() error {
	if e.Discover {
		end := progress.Step(e.ctx, "Looking for alternatives")
		_, err := e.finder.Look(e.ctx, e.query.Session(), e.question.Clues)
		if end(); err != nil {
			return err
		}
		if e.finder.OnlyNamesakes {
			e.cuts = append(e.cuts, "The inputs are wide and large, so the pattern's values were sought only in attributes with the expected names, "+
				"and few other swaps were tried.")
		}
	}
	return nil
}

// explain gives the settings that work, or else notes on why none can.
func (e *explainer) explain() (found []candidate, notes []string, err error) {
	if err = e.look(); err == nil {
		found, err = e.searchSparingly()
	}
	if err = cmp.Or(e.absent(), err); err != nil { // the query's own failure says more than that of its trace
		return nil, nil, err
	}
	if len(found) == 0 {
		return e.lastResort()
	}
	if !e.Quick && !hold.Worth(e.root) && !slices.ContainsFunc(found, convincing) {
		more, _, err := e.guess()
		return append(found, more...), nil, err
	}
	return found, nil, nil
}

// searchSparingly first tries a cheaper trace of large inputs if an exact total is asked for, and stops there if that gives a plain
// repair. A tuned constant that met the same total would most likely do so by coincidence.
func (e *explainer) searchSparingly() ([]candidate, error) {
	t, cuts := e.tracer, len(e.cuts)
	t.Sparing = e.Effort <= 1 && hold.Worth(e.root) && e.exactness() >= exactBits
	found, err := e.search()
	if !t.Sparing || errors.Is(err, errPresent) || e.ctx.Err() != nil {
		return found, err
	}
	if err == nil && (len(t.Spared) == 0 || slices.ContainsFunc(found, plain)) {
		for _, operator := range t.Spared {
			e.cuts = append(e.cuts, fmt.Sprintf("The inputs are large and a plain change gives the value, so no other constants were tried below %s, "+
				"and no changes of several conditions at once. Add whynot.Effort(2) to try those too.", operator))
		}
		return found, nil
	}
	t.Sparing, t.Cuts, t.Beyond = false, nil, nil
	e.cuts, e.skipped, e.runs = e.cuts[:cuts], nil, 0
	return e.search()
}

// plain reports whether a repair is convincing, and changes a comparison only at its boundary.
func plain(c candidate) bool {
	return convincing(c) && !slices.ContainsFunc(c.setting, func(o *change.Option) bool { return o.Shape == "comparison" && o.Distance > 0 })
}

// propose gives the settings that the trace alone speaks for, or none if it fails.
func (e *explainer) propose() []candidate {
	if e.look() != nil {
		return nil
	}
	found, _ := e.search() // the other sources of steps remain
	return found
}

// edited is the query under a setting.
type edited struct {
	frame *lazy.Frame
	root  plan.Node
	match *plan.Expr
}

// edit makes a setting's changes to the user's text. It gives nil if the query is then ill typed, or the pattern no longer
// fits its result.
func (e *explainer) edit(s change.Setting) *edited {
	frame, err := s.Apply(e.query, e.root)
	if err != nil {
		return nil
	}
	root, _, err := frame.Result(e.ctx)
	if err != nil {
		return nil
	}
	question, err := e.missing.Compile(root.Columns())
	if err != nil {
		return nil
	}
	return &edited{frame: frame, root: root, match: question.Condition}
}
