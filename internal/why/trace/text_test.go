package trace_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/testkit/texttest"
	"github.com/wherefore-kernel/wherefore/internal/why/attribute"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
	"github.com/wherefore-kernel/wherefore/internal/why/hold"
	"github.com/wherefore-kernel/wherefore/internal/why/pattern"
	"github.com/wherefore-kernel/wherefore/internal/why/trace"
)

// TestText runs the command "trace", which takes a query and, on its last line, a pattern. It prints the settings that the
// trace proposes, and its gaps. Each setting is also run as an edited query, and marked if no row of that matches.
//
// The argument alternatives=(a,b) allows a swap, and ranked keeps the limits in force.
func TestText(t *testing.T) {
	texttest.Run(t, func(t *testing.T, d *datadriven.TestData, query func(string) *lazy.Frame) string {
		ctx, last := lazy.Pin(t.Context()), strings.LastIndex(d.Input, "\n")
		q, missing := query(d.Input[:last]), pattern.Parse(site.Caller(), d.Input[last+1:], nil)
		root, err := q.Plan(ctx)
		require.NoError(t, err)
		ask := func(s change.Setting) (plan.Node, *plan.Expr, error) {
			edited, err := s.Apply(q, root)
			if err != nil {
				return nil, nil, err
			}
			node, err := edited.Plan(ctx)
			if err != nil {
				return nil, nil, err
			}
			question, err := missing.Compile(node.Columns())
			if err != nil {
				return nil, nil, err
			}
			return node, question.Condition, nil
		}
		finder := attribute.NewFinder(root)
		if group, ok := d.Arg("alternatives"); ok {
			require.NoError(t, finder.Give(group.Vals))
		}
		var store hold.Store
		defer store.Release()
		tracer := trace.New(ctx, q.Session(), root, finder, &store)
		tracer.Fits = func(s change.Setting) bool { _, _, err := ask(s); return err == nil }
		question, err := missing.Compile(root.Columns())
		require.NoError(t, err)
		find := tracer.Find
		if d.HasArg("ranked") {
			find = tracer.FindRanked
		}
		settings, err := find(question.Condition)
		require.NoError(t, err)

		var out strings.Builder
		unusable := map[string]int{}
		for _, s := range settings {
			var changes []string
			for _, o := range s {
				changes = append(changes, fmt.Sprintf("%s: %s → %s", o.Choice.Operator.Name(), o.Choice.Before, strings.TrimSpace(o.After)))
			}
			node, match, err := ask(s)
			if err != nil { // the search passes over such a setting
				unusable[err.Error()]++
				continue
			}
			matching, err := plan.NewFilter(plan.Origin{}, node, match)
			require.NoError(t, err)
			n, err := q.Session().Count(ctx, matching)
			require.NoError(t, err)
			fmt.Fprintf(&out, "%s%s\n", cmp.Or(strings.Join(changes, "; "), "as written"), map[bool]string{true: "  (no row matches)"}[n == 0])
		}
		for _, why := range slices.Sorted(maps.Keys(unusable)) {
			fmt.Fprintf(&out, "%d more, where %s\n", unusable[why], why)
		}
		if len(settings) == 0 {
			fmt.Fprintln(&out, "nothing")
		}
		for _, gap := range append(tracer.Gaps, tracer.Cuts...) {
			fmt.Fprintln(&out, "gap:", gap)
		}
		if tracer.Rough {
			fmt.Fprintln(&out, "rough")
		}
		return out.String()
	})
}
