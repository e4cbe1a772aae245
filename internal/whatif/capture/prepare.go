package capture

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/whatif/declare"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
	"github.com/wherefore-kernel/wherefore/internal/whatif/views"
	"github.com/wherefore-kernel/wherefore/internal/wording"
	"github.com/wherefore-kernel/wherefore/internal/wording/nearest"
)

// This file applies the options that change the query: Using and Coarsen.

// Coarser is a coarser key for a family.
type Coarser struct{ Family, Key string }

// Prepare returns the plan to capture, and what it was made from.
func Prepare(ctx context.Context, query *lazy.Frame, using []*lazy.Frame, coarser []Coarser) (plan.Node, *provenance.Data, error) {
	if len(using) > 0 { // a view changes tables wherever the query reads them
		ctx = lazy.Whole(ctx)
	}
	root, _, err := query.Result(ctx)
	if err != nil {
		return nil, nil, err
	}
	data := &provenance.Data{Frames: append([]*lazy.Frame{query}, using...), Plans: []plan.Node{root}}
	for _, view := range using {
		root, err := view.Plan(ctx)
		if err == nil && view.Session() != query.Session() {
			err = errors.New("the view and the query belong to different sessions; read both with the same one")
		}
		if err != nil {
			return nil, nil, fmt.Errorf("Using: %w", err) //nolint:staticcheck // it is the name of the option
		}
		data.Plans = append(data.Plans, root)
	}
	for _, root := range data.Plans {
		if err := query.Repeatable(root); err != nil {
			return nil, nil, fmt.Errorf("%w: %w", provenance.ErrUnanswerable, err)
		}
		if node, e := plan.FindExpr(root, plan.IsCollate); e != nil {
			return nil, nil, query.BlameExpr(node, e, fmt.Errorf("%w: COLLATE is not supported in a what-if query, whose keys are compared byte for byte",
				provenance.ErrUnanswerable))
		}
	}
	if len(using) > 0 {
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
	for i := 0; err == nil && i < len(coarser); i++ {
		c := coarser[i]
		if data.Plans, err = c.apply(ctx, query.Session(), data.Plans); err != nil {
			return nil, nil, fmt.Errorf("Coarsen(%s, %s): %w", lazy.GoString(c.Family), lazy.GoString(c.Key), err)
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
func (c Coarser) apply(ctx context.Context, session *lazy.Session, plans []plan.Node) ([]plan.Node, error) {
	var names []string
	width := -1 // of the old key
	coarse, both := make([]plan.Node, len(plans)), make([]plan.Node, len(plans))
	for i, root := range plans {
		for _, d := range declare.All(root) {
			for _, use := range declare.Uses(d.Expr) {
				if names = append(names, use.Variable.Name); strings.EqualFold(use.Variable.Name, c.Family) {
					width = len(use.Variable.Args)
				}
			}
		}
		var err error
		if coarse[i], err = declare.Coarsen(root, c.Family, c.Key, false); err != nil {
			return nil, err
		}
		if both[i], err = declare.Coarsen(root, c.Family, c.Key, true); err != nil {
			return nil, err
		}
	}
	if slices.Sort(names); width < 0 {
		return nil, fmt.Errorf("no variable %q%s", c.Family, nearest.Hint(c.Family, slices.Compact(names)))
	}
	return coarse, c.check(ctx, session, both, width)
}

// check takes plans in which the family has the old key and then the new. The one must determine the other in every
// scenario, or a row that a choice moves would take another variable's value.
func (c Coarser) check(ctx context.Context, session *lazy.Session, plans []plan.Node, width int) error {
	root, err := throughViews(plans)
	if err != nil {
		return err
	}
	pairs, err := Keys(ctx, session, Request{Query: root, Declared: plans}, c.Family)
	if err != nil || len(pairs.Columns()) == width {
		return err
	}
	distinct, keys, _ := compose.Group(pairs, plan.Refs(pairs.Columns()))
	grouped, _, counts := compose.Group(distinct, keys[:width], plan.Must(plan.OpCountRows))
	split, err := session.Count(ctx, compose.Filter(grouped, plan.Must(plan.OpGt, counts[0], plan.Int(1))))
	if err == nil && split > 0 {
		err = fmt.Errorf("the key is not coarser, since it would split %s; choose one that the old key determines in every scenario",
			wording.Counted(split, "variable"))
	}
	return err
}
