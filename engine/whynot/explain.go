// Package whynot explains why an answer is missing from a query's result.
//
// Describe the answer with a [Pattern], and [Explain] reports the sets of operators that can be changed so that it
// appears. Each comes with repairs: changed queries that were run, with the rows that they add and remove.
//
// Read explain.go first, then search.go and verify.go. The tracing is in internal/trace.
package whynot

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot/internal/attribute"
	"github.com/wherefore-kernel/wherefore/engine/whynot/internal/change"
	"github.com/wherefore-kernel/wherefore/engine/whynot/internal/hold"
	"github.com/wherefore-kernel/wherefore/engine/whynot/internal/trace"
	"github.com/wherefore-kernel/wherefore/internal/lazy"
	"github.com/wherefore-kernel/wherefore/internal/pattern"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/progress"
	"github.com/wherefore-kernel/wherefore/internal/witness"
)

// Option changes how Explain searches.
type Option struct {
	apply func(*settings)
}

type settings struct {
	groups          [][]string
	discover, quick bool
}

// Alternatives names one group of input attributes that may stand for each other. It can be repeated. An attribute is
// named by its path in an input, by an unambiguous end of that path, or with its table's name in front.
func Alternatives(paths ...string) Option {
	paths = slices.Clone(paths)
	return Option{func(s *settings) { s.groups = append(s.groups, paths) }}
}

// Discover finds alternatives by their type, shape, name and place in the schema, and by where the pattern's values
// occur in the data.
func Discover() Option { return Option{func(s *settings) { s.discover = true }} }

// Quick takes the repairs from the trace without running them in full. They are not verified, and their side effects
// are bounds.
func Quick() Option { return Option{func(s *settings) { s.quick = true }} }

// Explain finds out why no row of q matches the pattern.
func Explain(ctx context.Context, q *engine.Frame, missing *Tree, opts ...Option) (*Report, error) {
	ctx = lazy.Pin(ctx)
	e := &explainer{ctx: ctx, query: (*lazy.Frame)(q), missing: missing.inner(), fitted: map[string]bool{}}
	for _, opt := range opts {
		if opt.apply != nil {
			opt.apply(&e.settings)
		}
	}
	defer progress.Step(ctx, "Explaining")()
	defer e.store.Release()
	if err := e.prepare(); err != nil {
		return nil, err
	}
	report := &Report{Plan: engine.Plan(plan.NewGraph(e.root)), Missing: missing}
	report.file = witness.Hold(&witness.Case{Original: e.query, Root: e.root, Missing: e.missing})
	if err := e.answer(report); err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, e.query.Wrap(err)
	}
	return report, nil
}

// explainer holds one call of Explain.
type explainer struct {
	settings
	ctx      context.Context
	query    *lazy.Frame
	missing  *pattern.Tree
	root     plan.Node
	question *pattern.Question
	finder   *attribute.Finder
	tracer   *trace.Tracer
	store    hold.Store
	original original
	fitted   map[string]bool
	cuts     []string
	notes    []string
	failed   string // why the last repair that gave an error did so
	runs     int
	skipped  []change.Setting // left untried, since too many like them had failed
	// passedOver is set once a row was traced that no larger count lets through a Limit, as when it lies before an offset.
	passedOver bool
}

func (e *explainer) prepare() (err error) {
	if e.root, _, err = e.query.Result(e.ctx); err != nil {
		return err
	}
	if e.question, err = e.missing.Compile(e.root.Columns()); err != nil {
		return err
	}
	e.finder = attribute.NewFinder(e.root)
	e.finder.Discover = e.discover
	for _, group := range e.groups {
		call := "whynot.Alternatives(" + strings.Join(lazy.GoStrings(group), ", ") + ")"
		// One list of groups often serves several queries, so a group that is about other tables is no error.
		if err := e.finder.Give(group); errors.Is(err, attribute.ErrUnknown) {
			e.notes = append(e.notes, fmt.Sprintf("%s was not used: %s.", call, err))
		} else if err != nil {
			return fmt.Errorf("%s: %w", call, err)
		}
	}
	e.tracer = trace.New(e.ctx, e.query.Session(), e.root, e.finder, &e.store)
	e.tracer.Fits = func(s change.Setting) bool {
		if _, known := e.fitted[s.Key()]; !known {
			e.fitted[s.Key()] = e.edit(s) != nil
		}
		return e.fitted[s.Key()]
	}
	return nil
}

func (e *explainer) answer(report *Report) error {
	matches, err := e.runOriginal()
	if err != nil {
		return err
	}
	if matches > 0 {
		report.Present, report.Complete = true, true
		report.Notes = []string{fmt.Sprintf("whynot.Matches gives the rows that match; there are %d.", matches)}
		return nil
	}
	if e.discover {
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
	found, err := e.search()
	if err != nil {
		return err
	}
	report.Explanations = e.rank(found)
	cuts := slices.Concat(e.standIns(), e.tracer.Gaps, e.tracer.Cuts, e.cuts)
	report.Complete = len(cuts) == 0
	if len(found) == 0 {
		if report.Notes, err = e.diagnose(); err != nil {
			return err
		}
	}
	report.Notes = slices.Concat(report.Notes, e.notes, lazy.FileNotes(e.root), cuts)
	if e.failed != "" {
		report.Notes = append(report.Notes, e.failed)
	}
	if !e.finder.Active() {
		report.Notes = append(report.Notes, "No attribute was swapped for another. Add whynot.Discover() to try that too.")
	}
	return nil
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
