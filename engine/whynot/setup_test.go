package whynot_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

// open returns an embedded session that ends with the test.
var open = testengine.Embedded

// explain asks a question, and checks each repair by running it on its own.
func explain(t *testing.T, q *engine.Frame, pattern string, opts ...whynot.Option) *whynot.Report {
	t.Helper()
	missing := whynot.Pattern(pattern)
	report, err := whynot.Explain(t.Context(), q, missing, opts...)
	require.NoError(t, err)
	for _, e := range report.Explanations {
		for _, repair := range e.Repairs {
			n, err := whynot.Matches(repair.Query, missing).Count(t.Context())
			require.NoError(t, err)
			require.Positive(t, n, "%s", repair)
		}
	}
	return report
}

// kinds lists a report's explanations, as in "{Where} {Flatten, Where}".
func kinds(report *whynot.Report) string {
	var all []string
	for _, e := range report.Explanations {
		all = append(all, e.String())
	}
	return strings.Join(all, " ")
}

func asJSON(t *testing.T, q *engine.Frame) string {
	t.Helper()
	rows, err := q.Collect(t.Context())
	require.NoError(t, err)
	text, err := json.Marshal(rows)
	require.NoError(t, err)
	return string(text)
}
