package audit

// This file runs the fixes of findings, and keeps those that work.

import (
	"context"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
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
	original := newAuditor(ctx, query.Session(), root)
	defer original.store.Release()
	repairs := make([][]Repair, len(found))
	for i, f := range found {
		original.rows = f.check.total
		alike := len(slices.DeleteFunc(slices.Clone(found), func(other Finding) bool { return other.Kind != f.Kind || other.check.call != f.check.call }))
		for _, fix := range f.Fixes {
			if r, works := original.try(query, f, fix, alike); works {
				if repairs[i] = append(repairs[i], r); len(repairs[i]) == mostRepairs {
					break
				}
			}
		}
	}
	return repairs, ctx.Err()
}

// try makes a fix and audits the query again for one kind, of which there must be fewer findings than before, and no more checks that
// failed. The result must keep its columns. A fix that fails with an error simply does not work.
func (a *auditor) try(query *lazy.Frame, f Finding, fix change.Setting, before int) (r Repair, works bool) {
	fixed, err := fix.Apply(query, a.root)
	if err != nil {
		return r, false
	}
	root, err := fixed.Plan(a.ctx)
	sameName := func(a, b plan.Column) bool { return a.Name == b.Name }
	if err != nil || !slices.EqualFunc(plan.Visible(root.Columns()), plan.Visible(a.root.Columns()), sameName) {
		return r, false
	}
	defer backend.KeepOnly(a.ctx, a.session.Backend(), a.root)
	e, err := a.measure(root, a.root)
	if err != nil {
		return r, false
	}
	again := auditors(a.ctx, a.session, root, func(part plan.Node) bool { return lazy.CallOf(part).SameCall(f.check.call) })
	defer releaseAll(again)
	var left []*Finding
	k, unchecked := f.check.kind, 0
	for _, part := range again {
		part.total = a.rows + e.Added - e.Removed
		left = part.find([]kind{k}, left)
		unchecked += part.unchecked[k.name]
	}
	works = len(left) < before && unchecked <= f.check.unchecked[k.name]
	return Repair{Setting: fix, Query: fixed, Added: e.Added, Removed: e.Removed}, works
}
