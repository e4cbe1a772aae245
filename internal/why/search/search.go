// Package search finds the repairs of a query that give a missing answer, and ranks them.
//
// Read search.go first. Package trace proposes settings, check.go picks those to try, and verify.go runs them. If none
// works, diagnose.go looks for the reason, and guess.go tries the constants that a trace cannot follow.
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/why/attribute"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
	"github.com/wherefore-kernel/wherefore/internal/why/hold"
	"github.com/wherefore-kernel/wherefore/internal/why/pattern"
	"github.com/wherefore-kernel/wherefore/internal/why/trace"
)

// Options says what to try.
type Options struct {
	Groups          [][]string // of alternatives
	Discover, Quick bool
}

// Result is what a search found.
type Result struct {
	Query             *lazy.Frame
	Missing           *pattern.Tree // nil if no row is missing
	Root              plan.Node
	Present, Complete bool
	Explanations      [][]Repair // each has the repairs of one set of operators; the best come first
	Notes             []string
}

// Run searches for the changes under which a row of the query matches the pattern.
func Run(ctx context.Context, query *lazy.Frame, missing *pattern.Tree, options Options) (Result, error) {
	e := &explainer{Options: options, ctx: lazy.Pin(ctx), query: query, missing: missing, fitted: map[string]bool{}}
	defer progress.Step(ctx, "Explaining")()
	defer e.store.Release()
	if err := e.prepare(); err != nil {
		return Result{}, err
	}
	result := Result{Query: query, Missing: missing, Root: e.root}
	if err := e.answer(&result); err != nil {
		return Result{}, cmp.Or(ctx.Err(), query.Wrap(err))
	}
	return result, nil
}

// explainer holds one search.
type explainer struct {
	Options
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
	if err := e.query.Repeatable(e.root); err != nil {
		return err
	}
	if e.question, err = e.missing.Compile(e.root.Columns()); err != nil {
		return err
	}
	e.finder = attribute.NewFinder(e.root)
	e.finder.Discover = e.Discover
	for _, group := range e.Groups {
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

func (e *explainer) answer(report *Result) error {
	matches, err := e.runOriginal()
	if err != nil {
		return err
	}
	if matches > 0 {
		report.Present, report.Complete = true, true
		report.Notes = []string{fmt.Sprintf("whynot.Matches gives the rows that match; there are %d.", matches)}
		return nil
	}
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
	found, err := e.search()
	if err != nil {
		return err
	}
	if len(found) == 0 {
		found, report.Notes, err = e.lastResort()
	} else if !e.Quick && !hold.Worth(e.root) && !slices.ContainsFunc(found, convincing) {
		var more []candidate
		more, _, err = e.guess()
		found = append(found, more...)
	}
	if err != nil {
		return err
	}
	report.Explanations = e.rank(found)
	cuts := slices.Concat(e.standIns(), e.tracer.Gaps, e.tracer.Cuts, e.cuts)
	report.Complete = len(cuts) == 0
	report.Notes = slices.Concat(report.Notes, displaced(found), e.notes, lazy.FileNotes(e.root), cuts)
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
