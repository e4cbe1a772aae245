// Package search finds the repairs of a query that reach a goal, and ranks them. The goal is that some row matches a pattern
// (missing.go), that none does (unwanted.go), or that the result is a given table (expected.go).
//
// Read search.go first, then explore.go. Three sources propose steps: the audit, the rules of package slip, and the trace of a missing
// row, for which explain.go, check.go and guess.go pick and run settings. trial.go tries steps on few rows, needed.go weeds out
// those that a repair can do without, and choose.go and rank.go list what is left.
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
	"github.com/wherefore-kernel/wherefore/internal/why/hold"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
	"github.com/wherefore-kernel/wherefore/internal/why/witness"
)

// Options says what to try.
type Options struct {
	Groups          [][]string // of alternatives
	Discover, Quick bool
	Effort          float64 // scales every budget
	// Embedded opens an engine in this process, on which a cluster's small tables are tried.
	Embedded func() (*lazy.Session, error)
}

// Option sets some of the options. It is an alias so that the public type which is defined from it converts to it.
type Option = struct{ apply func(*Options) }

// Setting returns the option that calls a function.
func Setting(apply func(*Options)) Option { return Option{apply} }

// OptionsOf applies some options to the defaults.
func OptionsOf[O ~Option](opts []O, embedded func() (*lazy.Session, error)) Options {
	options := Options{Effort: 1, Embedded: embedded}
	for _, opt := range opts {
		if apply := Option(opt).apply; apply != nil {
			apply(&options)
		}
	}
	return options
}

// tinyTable is the size in bytes of the largest table whose rows are looked at for a missing row. The trace looks at the others.
const tinyTable = 32 << 10

// mostEffort keeps the budgets within what an integer holds.
const mostEffort = 1000

// Result is what a search found.
type Result struct {
	witness.Case
	Present, Complete bool
	Explanations      [][]Repair // each has the repairs of one set of operators; the best come first
	Notes             []string
}

// goal is what the three questions differ in.
type goal interface {
	// start runs the query as it is written. It reports whether that reaches the goal.
	start(s *searcher, first *attempt) (reached bool, err error)
	// judge tries an attempt, and sets its distance from the goal.
	judge(s *searcher, a *attempt) error
	// verify runs an attempt on all the data, and counts its side effects and the rows that are still wrong.
	verify(s *searcher, a *attempt) error
	// names reports whether the question names a column of the result.
	names(column string) bool
	// evidence says in bits how hard the goal is to reach by accident.
	evidence() float64
}

// searcher holds one search.
type searcher struct {
	Options
	witness.Case
	ctx     context.Context
	query   *lazy.Frame
	root    plan.Node
	rows    int64 // of the original result, or -1 if they were not counted
	goal    goal
	store   *hold.Store
	data    *profile.Data
	stages  []*plan.Stage // of the original, if it is large
	lasting []plan.Node   // the plans whose stages stay in the engine

	choices     change.Choices
	cuts, notes []string
	passedBy    string // what was not looked at, which is worth telling only if nothing was found
	staging
	trials
	exploration
}

// Run searches for the changes under which the case's query reaches its goal.
func Run(ctx context.Context, asked witness.Case, options Options) (_ Result, err error) {
	if math.IsNaN(options.Effort) || options.Effort <= 0 || options.Effort > mostEffort {
		return Result{}, fmt.Errorf("whynot.Effort(%v): the effort must be above 0 and at most %d; 1 is the default", options.Effort, mostEffort)
	}
	ctx, end := lazy.Begin(ctx)
	defer end()
	s := &searcher{Options: options, Case: asked, ctx: ctx, query: asked.Original, rows: -1, store: &hold.Store{}}
	s.store.Embedded = s.near
	defer progress.Step(ctx, "Explaining")()
	defer s.store.Release()
	defer func() { err = errors.Join(err, s.close()) }()
	first := &attempt{frame: s.query}
	if first.root, first.parts, err = s.query.Parts(s.ctx); err != nil {
		return Result{}, err
	}
	s.root, s.Root, s.data = first.root, first.root, profile.New(s.ctx, s.query.Session())
	s.stages, s.lasting = plan.Stages(s.root), []plan.Node{s.root}
	if asked.Goal == witness.Missing {
		s.data.Largest = tinyTable
	}
	if err := s.query.Repeatable(s.root); err != nil {
		return Result{}, err
	}
	switch asked.Goal {
	case witness.Missing:
		s.goal, err = newMissing(s)
	case witness.Unwanted:
		s.goal, err = newUnwanted(s)
	case witness.Expected:
		s.goal, err = newExpected(s)
	}
	if err != nil {
		return Result{}, err
	}
	result := Result{Case: s.Case}
	if err := s.answer(first, &result); err != nil {
		if _, placed := errors.AsType[*site.Error](err); !placed {
			err = s.query.Wrap(err)
		}
		return Result{}, cmp.Or(ctx.Err(), err)
	}
	return result, nil
}

func (s *searcher) answer(first *attempt, result *Result) (err error) {
	if result.Present, err = s.goal.start(s, first); err != nil || result.Present {
		result.Complete, result.Notes = true, s.notes
		return err
	}
	if !s.Quick || s.Goal != witness.Missing {
		if err := s.explore(first); err != nil {
			return err
		}
	}
	listed, err := s.choose(first)
	if err != nil {
		return err
	}
	result.Explanations = s.explanations(listed)
	s.cuts = append(s.standIns(), s.cuts...)
	if s.passedBy != "" && len(s.reached) == 0 {
		s.cuts = append(s.cuts, s.passedBy)
	}
	result.Complete = len(s.cuts) == 0
	result.Notes = slices.Concat(s.verdict(first, listed), s.notes, lazy.FileNotes(s.root), s.cuts)
	if m, ok := s.goal.(*missing); ok {
		result.Notes = m.around(result.Notes, listed)
	}
	return nil
}
