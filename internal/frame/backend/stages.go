package backend

// This file runs the stages of a large query, in the same way on every engine.

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

// staging is the tables that one action has made of stages on one engine.
type staging struct {
	sync.Mutex
	held map[*plan.Stage]compose.Table
	all  []*source.Kept // also those that a wider one has replaced, which a query may still be reading
}

type stagingKey struct{ Backend }

func (a *Action) staging(b Backend) *staging {
	return Held(a, stagingKey{b}, func(s *staging) {
		for _, kept := range s.all {
			kept.Release()
		}
	})
}

// Unstaged has an engine keep the stages that a plan reads until the action ends, and returns the plan that reads those tables.
func (a *Action) Unstaged(ctx context.Context, b Backend, root plan.Node) (plan.Node, error) {
	if !plan.HasNode(root, func(node plan.Node) bool { return compose.StageFor(node) != nil }) {
		return root, nil
	}
	s := a.staging(b)
	s.Lock()
	defer s.Unlock()
	if s.held == nil {
		s.held = map[*plan.Stage]compose.Table{}
	}
	return compose.Unstaged(root, s.held, func(stage plan.Node) (*source.Kept, error) {
		kept, err := b.Keep(ctx, stage, "")
		if err == nil {
			s.all = append(s.all, kept)
		}
		return kept, err
	})
}

// KeepOnly frees the tables of all stages but those of some plans. No query may be running in the action.
func KeepOnly(ctx context.Context, b Backend, roots ...plan.Node) {
	_, action, end := Begin(ctx)
	defer end()
	s, wanted := action.staging(b), slices.Concat(lists.Map(roots, plan.Stages)...)
	s.Lock()
	defer s.Unlock()
	for stage, table := range s.held {
		if !slices.Contains(wanted, stage) {
			table.Rows.Release()
			delete(s.held, stage)
		}
	}
}

// Statement writes a plan as one statement, whose WITH clause has the stages.
func Statement(root plan.Node, write func(plan.Node) (string, error)) (string, error) {
	var stages []string
	root, err := compose.Unstaged(root, map[*plan.Stage]compose.Table{}, func(stage plan.Node) (*source.Kept, error) {
		columns, _ := plan.Result(stage) // they are named by their places
		name := fmt.Sprint("stage_", len(stages)+1)
		statement, err := write(stage)
		stages = append(stages, name+" AS ("+statement+")")
		return &source.Kept{Name: name, Columns: columns}, err
	})
	if err != nil {
		return "", err
	}
	statement, err := write(root)
	if len(stages) == 0 || err != nil {
		return statement, err
	}
	if rest, more := strings.CutPrefix(statement, "WITH "); more {
		return "WITH " + strings.Join(append(stages, rest), ",\n"), nil
	}
	return "WITH " + strings.Join(stages, ",\n") + "\n" + statement, nil
}
