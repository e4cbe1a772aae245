package whatif

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif/internal/capture"
	"github.com/wherefore-kernel/wherefore/engine/whatif/internal/declare"
	"github.com/wherefore-kernel/wherefore/engine/whatif/internal/views"
	"github.com/wherefore-kernel/wherefore/internal/lazy"
	"github.com/wherefore-kernel/wherefore/internal/nearest"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/provenance"
	"github.com/wherefore-kernel/wherefore/internal/provenance/compose"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// This file applies the options that change the query: Using and Coarsen.

// Using answers a query over base tables through a parameterized view: a join of some of those tables, with variables. A
// table of the query matches one of the view if they read the same source in the same way.
//
// Wherever the query reads a column that the view parameterizes, it must make the inner join that lies below that
// declaration, with at least the same conditions. Otherwise it is unanswerable. Several views apply in their order.
func Using(view *engine.Frame) Option {
	return Option{func(s *settings) { s.views = append(s.views, (*lazy.Frame)(view)) }}
}

// Coarsen merges a family's variables by a coarser key, such as "Zip" or "(Zip, Plan)" for a family that was declared by
// customer. An empty key merges them into one. The provenance is smaller, and exact for the scenarios that it can still
// express: those that give one value to all the variables that were merged. The key reads the frame that the family was
// declared on, and each old key must have only one new key, whatever a choice or a deleted row does.
func Coarsen(family, key string) Option {
	return Option{func(s *settings) { s.coarser = append(s.coarser, coarser{family, key}) }}
}

type coarser struct{ family, key string }

// prepare returns the plan to capture, and what it was made from.
func (s *settings) prepare(ctx context.Context, query *lazy.Frame) (plan.Node, *provenance.Data, error) {
	root, _, err := query.Result(ctx)
	if err != nil {
		return nil, nil, err
	}
	data := &provenance.Data{Frames: append([]*lazy.Frame{query}, s.views...), Plans: []plan.Node{root}}
	for _, view := range s.views {
		root, err := view.Plan(ctx)
		if err == nil && view.Session() != query.Session() {
			err = errors.New("the view and the query belong to different sessions; read both with the same one")
		}
		if err != nil {
			return nil, nil, fmt.Errorf("Using: %w", err)
		}
		data.Plans = append(data.Plans, root)
	}
	if len(s.views) > 0 {
		changes, err := views.Read(data.Plans[1:])
		if err == nil {
			err = views.CheckRepeats(data.Plans)
		}
		if err != nil {
			return nil, nil, err
		}
		if data.Plans[0], _, err = changes.Retype(query, root).Result(ctx); err != nil {
			return nil, nil, fmt.Errorf("%w (a column that a view parameterizes is a float)", err)
		}
	}
	// The views are matched first, so that a query which they cannot answer is not blamed on Coarsen.
	root, err = throughViews(data.Plans)
	for i := 0; err == nil && i < len(s.coarser); i++ {
		c := s.coarser[i]
		if data.Plans, err = c.apply(ctx, query.Session(), data.Plans); err != nil {
			return nil, nil, fmt.Errorf("Coarsen(%s, %s): %w", lazy.GoString(c.family), lazy.GoString(c.key), err)
		}
		root, err = throughViews(data.Plans)
	}
	return root, data, err
}

// throughViews rewrites the first plan to have the variables of the others.
func throughViews(plans []plan.Node) (plan.Node, error) {
	if len(plans) == 1 {
		return plans[0], nil
	}
	changes, err := views.Read(plans[1:])
	if err != nil {
		return nil, err
	}
	return changes.Apply(plans[0])
}

// apply returns the plans with the coarser key.
func (c coarser) apply(ctx context.Context, session *lazy.Session, plans []plan.Node) ([]plan.Node, error) {
	var names []string
	width := -1 // of the old key
	coarse, both := make([]plan.Node, len(plans)), make([]plan.Node, len(plans))
	for i, root := range plans {
		for _, d := range declare.All(root) {
			for _, use := range declare.Uses(d.Expr) {
				if names = append(names, use.Variable.Name); strings.EqualFold(use.Variable.Name, c.family) {
					width = len(use.Variable.Args)
				}
			}
		}
		var err error
		if coarse[i], err = declare.Coarsen(root, c.family, c.key, false); err != nil {
			return nil, err
		}
		if both[i], err = declare.Coarsen(root, c.family, c.key, true); err != nil {
			return nil, err
		}
	}
	if slices.Sort(names); width < 0 {
		return nil, fmt.Errorf("no variable %q%s", c.family, nearest.Hint(c.family, slices.Compact(names)))
	}
	return coarse, c.check(ctx, session, both, width)
}

// check takes plans in which the family has the old key and then the new. The one must determine the other in every
// scenario, or a row that a choice moves would take another variable's value.
func (c coarser) check(ctx context.Context, session *lazy.Session, plans []plan.Node, width int) error {
	root, err := throughViews(plans)
	if err != nil {
		return err
	}
	pairs, err := capture.Keys(ctx, session, capture.Request{Query: root, Declared: plans}, c.family)
	if err != nil || len(pairs.Columns()) == width {
		return err
	}
	distinct, keys, _ := compose.Group(pairs, compose.Refs(pairs.Columns()))
	grouped, _, counts := compose.Group(distinct, keys[:width], plan.Must(plan.OpCountRows))
	split, err := session.Count(ctx, compose.Filter(grouped, plan.Must(plan.OpGt, counts[0], plan.Int(1))))
	if err == nil && split > 0 {
		err = fmt.Errorf("the key is not coarser, since it would split %s; choose one that the old key determines in every scenario",
			wording.Counted(split, "variable"))
	}
	return err
}
