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
func Discover() Option { return option(func(s *search.Options) { s.Discover = true }) }

// Quick takes the repairs from the trace without running them in full. They are not verified, and their side effects
// are bounds.
func Quick() Option { return option(func(s *search.Options) { s.Quick = true }) }

// Effort scales the work that a search may do: 4 tries about four times as many changes, and 0.25 a quarter. Work is counted and not
// timed, so the result is the same on any machine.
func Effort(factor float64) Option { return option(func(s *search.Options) { s.Effort = factor }) }

// Explain finds out why no row of q matches the pattern.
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
