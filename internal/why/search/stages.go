package search

// This file fits the search to a large query, in which each attempt plans and runs again all the stages above its change.

import (
	"fmt"
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/why/attribute"
	"github.com/wherefore-kernel/wherefore/internal/why/audit"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

const (
	tracedNodes = 100 // about how many are traced for one suspect
	stagedRuns  = 3   // the repairs that are checked for it
)

func (s *searcher) staged() bool { return len(plan.Stages(s.root)) > 0 }

// allowed bounds a number of runs of the whole query.
func (e *explainer) allowed(runs int) int {
	if e.staged() {
		return min(runs, e.tracer.Budget(stagedRuns))
	}
	return runs
}

// stagedNodes counts the nodes of the stages that a plan has and the original lacks.
func (s *searcher) stagedNodes(root plan.Node) (nodes int) {
	kept := plan.Stages(s.root)
	for _, stage := range plan.Stages(root) {
		if !slices.Contains(kept, stage) {
			nodes += len(slices.Collect(plan.Nodes(stage.Root)))
		}
	}
	return nodes
}

// tidy frees the stages of the attempts.
func (s *searcher) tidy() { backend.KeepOnly(s.ctx, s.query.Session().Backend(), s.root) }

// traceSuspects traces one suspect after another, with the nearest stages below it, until a change to one gives the missing row.
func (e *explainer) traceSuspects() (found []candidate, err error) {
	if e.suspects, err = e.locate(e.question.Condition); err != nil {
		return nil, err
	}
	for _, part := range e.suspects {
		root, call := plan.Opened(part.root, e.tracer.Budget(tracedNodes)), lazy.CallOf(part.root)
		finder := attribute.NewFinder(root)
		finder.Discover, finder.Frugal = e.Discover, true
		for _, group := range e.Groups {
			_ = finder.Give(group) // it may be about other stages
		}
		e.aim(root, part.goal, finder, func(s change.Setting) bool {
			edited, err := s.Apply(call, root)
			if err == nil {
				_, err = edited.Plan(e.ctx)
			}
			return err == nil
		})
		e.tracer.Rough, e.runs = true, 0
		if found, err = e.search(); err != nil || len(found) > 0 {
			break
		}
	}
	if len(found) == 0 && len(e.suspects) > 0 {
		e.cuts = append(e.cuts, fmt.Sprintf("The query is large, so changes were tried only where the rows of the answer are lost: in %s, and just below.",
			describe(e.suspects[0].root)))
	}
	return found, err
}

// describe names a part of a query by its last operator.
func describe(root plan.Node) string {
	operators := plan.NewGraph(root).Operators()
	last := operators[len(operators)-1]
	if model := lazy.ModelOf(last.Origin); model != nil {
		return model.Name
	}
	return "the query of " + last.Position.String()
}

// suspected picks the parts of a query that are audited.
func (s *searcher) suspected() audit.Among {
	if s.suspects == nil {
		return nil
	}
	return func(part plan.Node) bool {
		return slices.ContainsFunc(s.suspects, func(p suspect) bool { return p.root == part })
	}
}

// inView gives the plan and the parts of an attempt that the rules look at.
func (s *searcher) inView(a *attempt) (plan.Node, []lazy.Part) {
	if len(s.suspects) == 0 || a.parent != nil {
		return plan.Opened(a.root, math.MaxInt), a.parts
	}
	root, has := plan.Opened(s.suspects[0].root, tracedNodes), plan.Set{}
	for node := range plan.Nodes(root) {
		has.Add(node.Columns()...)
	}
	calls := map[*lazy.Frame]bool{}
	for _, part := range a.parts {
		calls[part.Call] = calls[part.Call] || part.Query != nil && len(has.Columns(part.Columns)) > 0
	}
	return root, slices.DeleteFunc(slices.Clone(a.parts), func(part lazy.Part) bool {
		return len(has.Columns(part.Columns)) == 0 && (len(part.Columns) > 0 || !calls[part.Call])
	})
}
