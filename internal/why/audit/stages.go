package audit

// This file audits a large query stage by stage. Each operator is checked once, with the nearest stages below it in view, and a trap
// counts if it changes the columns of its stage that the query reads.

import (
	"context"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
)

// inView is about how many nodes an auditor sees of a large query.
const inView = 400

// Among picks the parts of a large query that are audited, by their roots: those of its stages, and its own. A nil Among picks all.
type Among func(part plan.Node) bool

type amongKey struct{}

// Only returns a context within which why.Audit looks at some parts of a large query alone. It is for a caller that audits the others too.
func Only(ctx context.Context, among Among) context.Context {
	return context.WithValue(ctx, amongKey{}, among)
}

// AmongIn returns what Only was given, or nil.
func AmongIn(ctx context.Context) Among {
	among, _ := ctx.Value(amongKey{}).(Among)
	return among
}

// auditors returns one for each part of a query that is picked, the whole query's last.
func auditors(ctx context.Context, session *lazy.Session, root plan.Node, among Among) (all []*auditor) {
	stages, needs := compose.StageNeeds(root, nil)
	for _, s := range stages {
		if among != nil && !among(s.Root) {
			continue
		}
		scan, columns := compose.Scan(s)
		read := slices.DeleteFunc(slices.Clone(columns), func(c plan.Column) bool { return !needs[s][s.Root.Columns()[plan.Index(columns, c.ID)].ID] })
		a := newAuditor(ctx, session, plan.Opened(compose.Project(scan, plan.Keep(read...)...), inView))
		a.stage, a.call = s, lazy.CallOf(s.Root)
		all = append(all, a)
	}
	if len(stages) == 0 || among == nil || among(root) {
		a := newAuditor(ctx, session, plan.Opened(root, inView))
		a.call = lazy.CallOf(root)
		all = append(all, a)
	}
	return all
}

// owns reports whether a node is in the auditor's own part of the query, and not in a stage below that.
func (a *auditor) owns(node plan.Node) bool {
	for ; node != nil; node = a.parents[node] {
		if opened, ok := node.(*plan.Project); ok && opened.Opens != nil {
			return opened.Opens == a.stage
		}
	}
	return true
}

// releaseAll frees what some auditors have kept.
func releaseAll(all []*auditor) {
	for _, a := range all {
		a.store.Release()
	}
}
