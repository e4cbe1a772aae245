// Package search finds the repairs of a query that reach a goal, and ranks them. The goal is that some row matches a pattern
// (missing.go), that none does (unwanted.go), or that the result is a given table (expected.go).
//
// Read search.go first, then explore.go. Three sources propose steps: the audit, the rules of package slip, and the trace of a missing
// row, for which explain.go, check.go and guess.go pick and run settings. trial.go tries steps on few rows, needed.go weeds out
// those that a repair can do without, and choose.go and rank.go list what is left.
//
// The audit's fixes, the edits of each rule and, for a missing row, the settings of a trace go into one queue, the likeliest
// first. The symptom moves them up or down: duplicates speak for `DISTINCT`, and a wanted value for the column that holds it.
// An edit that brings the result nearer is built upon. A condition is learnt from one run that shows, for each row, whether it
// should stay or what it adds to a total. Of repairs that also agree with a third of the rows left out, only the likeliest is
// listed.
//
// # A missing row
//
//  1. The query runs, to see that the answer is missing. That run also counts or keeps a grouped result, for step 6.
//  2. The pattern is backtraced to conditions on the inputs, which prune them.
//  3. One traced query covers all changes. Filters keep their rows, joins and explodes turn outer, and a swap repeats a row.
//     Each row carries bits that say under which changes it exists. Joins keep their keys, so there is no cross product.
//  4. Where a value depends on many rows, as in an aggregate, the rows are reduced to partial aggregates. Those show which
//     other constants are worth trying, and are summed under each combination of changes. An anti join takes a pass of its own
//     for that. A window is computed under each combination too, over just the partitions that hold a compatible row. A window
//     or a subquery whose value nothing needs is left out.
//  5. The matching rows are grouped by their bits. Only those groups reach Go, each with the row that came closest to passing.
//  6. Each repair runs in one query with the original, which counts the matches and the side effects.
//
// From 4 MiB of input, the engine keeps the partial aggregates and a grouped result until Explain returns, instead of computing
// them again, and Explain takes these shortcuts:
//
//   - A query that groups runs after the trace, in one pass with its repairs. They share its scans, joins and groups where they
//     differ only in conditions and values.
//   - If the pattern gives a sum or a count to about four digits, or another total to about eight, and several conditions on
//     many rows lie below it, a first trace changes one of those at a time and tunes no constant. If a suggested swap or
//     another plain change gives the total, the search ends with a note. `Effort(2)` goes on.
//   - The audit seeks no fan-out if no count of rows bears on the answer, or a plain repair gives a total too exact to be met
//     by chance. No edit of the shape is tried if a plain repair adds the missing row and does nothing else.
//
// Past 100 attributes as well, Discover first seeks the pattern's values in attributes with the expected names. If those hold
// the missing ones it reads no others, makes at most three guesses in a place, and says so in a note. A deep trace is run in
// parts, each kept in the engine, since DuckDB's planning time doubles with each aggregation or window in a statement.
//
// A Limit is left out of the trace at first, since it would stop all pruning, and each repair is then ranked by itself. If the
// answer exists and is only cut off, a second trace ranks all rows, and finds changes that push others out.
//
// Explanations rank by how likely the slip is, and by the rows added and removed. So `state IN ('a', 'b')` comes before
// `state = 'b'`, unless no row has `'a'`. None is a superset of another with the same swaps. A swap that the answer does not
// need is listed only if it changes a value that the pattern asks about, and either you suggested it or the wanted value occurs
// there.
//
// A constant below an aggregate can be tuned to give almost any value, so a repair has at most one such constant for each
// aggregated number in the pattern. A range that moves as a whole is one. A constant that lets all the compatible rows through
// is not tuned, and combines freely, as do a label among at most three, a dropped condition, another comparison, a join's type
// and a swap.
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
