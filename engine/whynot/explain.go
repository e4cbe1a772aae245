// Package whynot explains why an answer is missing from a query's result.
//
// Describe the answer with a [Pattern], and [Explain] reports the sets of operators that can be changed so that it
// appears. Each comes with repairs: changed queries that were run, with the rows that they add and remove.
//
// Read explain.go first. The search is in internal/why/search.
package whynot

import (
	"context"
	"slices"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/internal/reports"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
	"github.com/wherefore-kernel/wherefore/internal/why/search"
	"github.com/wherefore-kernel/wherefore/internal/why/witness"
)

// Option changes how Explain, why.Unwanted and why.Differs search.
type Option search.Option

func option(apply func(*search.Options)) Option { return Option(search.Setting(apply)) }

// Alternatives names one group of input attributes that may stand for each other. It can be repeated. An attribute is
// named by its path in an input, by an unambiguous end of that path, or with its table's name in front.
func Alternatives(paths ...string) Option {
	paths = slices.Clone(paths)
	return option(func(s *search.Options) { s.Groups = append(s.Groups, paths) })
}

// Discover finds alternatives by their type, shape, name and place in the schema, and by where the pattern's values
// occur in the data.
//
// For each use it tries the attributes that hold the pattern's values, and then the likeliest by type, shape, name and place in
// the schema: 12 in a condition, 8 for a value, 3 for a join key, and 16 each if the inputs have at most 10,000 rows; only then
// does it guess at a window's keys, or at a join key whose name is unlike those of a well-named pair, as `Effort(2)` also does.
func Discover() Option { return option(func(s *search.Options) { s.Discover = true }) }

// Quick takes the repairs from the trace without running them in full. They are not verified, and their side effects
// are bounds.
//
// Quick still looks for the answer in a repaired query where the trace is only approximate, as around outer joins and windows.
// It does not run a repair in full, so one can fail on another row, as a looser filter may before a `sqrt`. Its upper bound on
// added rows is unknown for most queries that group.
func Quick() Option { return option(func(s *search.Options) { s.Quick = true }) }

// Effort scales the work that a search may do: 4 tries about four times as many changes, and 0.25 a quarter. Work is counted and not
// timed, so the result is the same on any machine.
func Effort(factor float64) Option { return option(func(s *search.Options) { s.Effort = factor }) }

// Explain finds out why no row of q matches the pattern.
//
// # Changes
//
// These are traced in any combination. Explain also tries the fixes of the audit and, one at a time, those edits in
// docs/repairs.md that do not choose from the data.
//
//   - Where, `HAVING`, `QUALIFY`: another constant or comparison, looser or tighter; a range moved; `=` made an `IN`, or a
//     rank's `= 1` a `<=`; below an aggregate, `= 'paid'` made `<> 'cancelled'` and back; a member added to an `IN` or taken
//     out; NULL let through; a swapped attribute; as a last resort, `true`
//   - a join: a more outer type; a swapped key; its other conjuncts as for Where
//   - a semi or anti join, `IN`, `EXISTS`: a swapped key; its other conjuncts as for Where
//   - Explode, `unnest`: inner to outer; a swapped list
//   - Flatten, Select, With, Rename, Pack, Nest: a swapped attribute
//   - Agg, with `ROLLUP` and its kin: a swapped key or argument, also in a call's `ORDER BY` or `FILTER`
//   - a window function: a swapped argument, partition key or sort key; the opposite direction for its first sort key
//   - `DISTINCT ON`, DistinctOn: the keys given up, which leaves a plain `DISTINCT`; in SQL, the opposite direction for the
//     first sort key that is not one of them
//   - Limit: a larger count
//
// A filter below a window decides which rows compete, so it may have to be tighter. A frame, a CTE or a named window that is
// used twice changes in both places. A swap replaces one use of an attribute.
//
// Some constants are not traced. If no other change gives the answer, Explain guesses at them, one at a time, and runs each
// guess. Below 4 MiB of input it also guesses if each other repair drops a condition, turns one round or needs a swap from
// Discover. Quick does not guess.
//
//   - in a comparison within a `CASE`, a `FILTER` or any other computed value: the values that it is compared with, or round
//     ones among many; `>` for `>=` and the like
//   - a frame's offset, the count in `lag`, `lead`, `ntile` or `nth_value`, a series' bound, a period as in
//     `current_date - 30`: one more or less, and familiar counts such as 7, 12, 30 and 365
//
// # Budgets
//
//   - a pattern: 64 KiB, 32 levels, 1,000 parts; 6 different sub-patterns in a list, unless all are plain values
//   - swaps in one repair: 5; one of Discover's guesses counts as 2 in a condition, 3 for a value and 4 for a join key
//   - combinations of changes below one aggregate: 20,000, or fewer so that they meet 30 million partial aggregates; past four
//     aggregates and windows they share 80,000, with at least 2,000 each
//   - combinations on the two sides of a join: each side's with the other as written; of both at once, as many as make 50,000
//     rows, and fewer in each further join
//   - joins above each other that get Discover's swaps, and a right or a full type: the 12 whose keys' values overlap least
//   - combinations of changes below one window: 20,000, or fewer so that 2 million rows are sorted, but at least 6
//   - subqueries under `OR`, in the select list or used as a value, that one repair changes: 2
//   - guessed constants: 100, or 16 from 4 MiB of input
//   - repairs checked: 60; after 6 failures for the same operators and swaps, one of each form; an explanation keeps two with
//     swaps and two without
func Explain(ctx context.Context, q *engine.Frame, missing *Tree, opts ...Option) (*Report, error) {
	asked := witness.Case{Original: (*lazy.Frame)(q), Goal: witness.Missing, Pattern: missing.inner()}
	found, err := search.Run(ctx, asked, search.OptionsOf(opts, reports.Embedded))
	if err != nil {
		return nil, err
	}
	return newReport(found), nil
}

func init() { reports.New = func(found search.Result) any { return newReport(found) } }

func newReport(found search.Result) *Report {
	graph := plan.NewGraph(found.Root)
	report := &Report{Plan: engine.Plan(graph), Missing: (*Tree)(found.Pattern), Present: found.Present, Complete: found.Complete, Notes: found.Notes}
	asked := found.Case
	report.file = witness.Hold(&asked)
	for _, repairs := range found.Explanations {
		x := Explanation{Cause: repairs[0].Cause}
		for _, r := range repairs {
			x.Repairs = append(x.Repairs, newRepair(r, graph, asked))
		}
		for _, c := range x.Repairs[0].Changes {
			x.Operators = slices.CompactFunc(append(x.Operators, c.Operator), func(a, b Operator) bool { return a.ID == b.ID })
		}
		report.Explanations = append(report.Explanations, x)
	}
	return report
}

func newRepair(r search.Repair, graph plan.Graph, made witness.Case) Repair {
	made.Repaired, made.Pair, made.Without = r.Query, r.Pair, map[int]*lazy.Frame{}
	repair := Repair{
		Query: (*engine.Frame)(r.Query), Verified: r.Verified, Fitted: r.Fitted,
		Added: Range(r.Added), Removed: Range(r.Removed), Wrong: r.Wrong, file: witness.Hold(&made),
	}
	made.Reshapes = r.Cause != "" || slices.ContainsFunc(r.Setting, func(o *change.Option) bool { return o.Kind == change.Reshape })
	for _, op := range graph.Operators() {
		for _, o := range r.Setting.Only(func(o *change.Option) bool { return o.Choice.Operator == op.Origin }) {
			others := r.Setting.Only(func(other *change.Option) bool { return other.Choice.Operator != op.Origin })
			if len(others) == 0 {
				made.Without[op.ID] = made.Original
			} else if !made.Reshapes {
				made.Without[op.ID], _ = others.Apply(made.Original, made.Root) // edits that fit together also fit without some
			}
			line, column := lazy.PlaceInSQL(op.Origin)
			operator := Operator{ID: op.ID, Kind: op.Kind, Text: op.Text, Position: op.Position, SQLLine: line, SQLColumn: column}
			if o.At.Model != "" && o.At.Line > 0 {
				operator.Position = o.At
			}
			repair.Changes = append(repair.Changes, Change{Operator: operator, Before: o.Choice.Before, After: o.After})
		}
	}
	return repair
}
