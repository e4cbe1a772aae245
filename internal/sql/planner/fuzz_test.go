package planner_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// Any text is planned or refused without a panic, and the span of each Where holds one whole condition.
func FuzzStatement(f *testing.F) {
	p := small(f)
	for _, text := range statementsOf(f, "agree") {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		root, err := (*lazy.Frame)(p.db.SQL(text, p.tables)).Plan(t.Context())
		if err != nil {
			return
		}
		for node := range plan.Nodes(root) {
			if _, ok := node.(*plan.Filter); ok {
				span := node.Origin().Span
				condition, err := syntax.Scan(text[span.Start:span.End], 0)
				require.NoError(t, err)
				_, err = condition.Expression()
				require.NoError(t, err, condition.Source)
				_, err = (*lazy.Frame)(p.db.SQL(text[:span.Start]+" true "+text[span.End:], p.tables)).Plan(t.Context())
				if err != nil {
					require.NotContains(t, err.Error(), "syntax error", condition.Source)
				}
			}
		}
	})
}
