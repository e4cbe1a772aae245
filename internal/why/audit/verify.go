package audit

// This file runs the fixes of findings, and keeps those that work.

import (
	"context"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

// Repair is a fix that ran, and after which its finding is gone.
type Repair struct {
	Setting        change.Setting
	Query          *lazy.Frame
	Added, Removed int64 // rows, against the original result
}

// mostRepairs is how many repairs of one finding are worth their runs.
const mostRepairs = 3

// Verify returns the repairs of each of the findings that Run gave for a query.
func Verify(ctx context.Context, query *lazy.Frame, root plan.Node, found []Finding) ([][]Repair, error) {
	defer progress.Step(ctx, "Checking the repairs")()
	repairs := make([][]Repair, len(found))
	for i, f := range found {
		alike := 0
		for _, other := range found {
			if other.Kind == f.Kind {
				alike++
			}
		}
		for _, fix := range f.Fixes {
			if r, works := try(ctx, query, root, f.check.kind, fix, alike); works {
				if repairs[i] = append(repairs[i], r); len(repairs[i]) == mostRepairs {
					break
				}
			}
		}
	}
	return repairs, ctx.Err()
}

// try makes a fix and audits the query again for one kind, of which there must be fewer findings than before. The result must keep its
// columns. A fix that fails with an error simply does not work.
func try(ctx context.Context, query *lazy.Frame, root plan.Node, k kind, fix change.Setting, before int) (r Repair, works bool) {
	fixed, err := fix.Apply(query, root)
	if err != nil {
		return r, false
	}
	top, err := fixed.Plan(ctx)
	sameName := func(a, b plan.Column) bool { return a.Name == b.Name }
	if err != nil || !slices.EqualFunc(plan.Visible(top.Columns()), plan.Visible(root.Columns()), sameName) {
		return r, false
	}
	a := newAuditor(ctx, query.Session(), top)
	if len(a.find([]kind{k})) >= before || len(a.notes) > 0 {
		return r, false
	}
	e, err := a.measure(top, root)
	return Repair{Setting: fix, Query: fixed, Added: e.Added, Removed: e.Removed}, err == nil
}
