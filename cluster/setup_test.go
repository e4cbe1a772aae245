package cluster_test

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

func engines(t testing.TB) (embedded, spark *engine.Session) {
	t.Helper()
	return testengine.Embedded(t), testengine.Spark(t)
}

// show writes values with their Go types, and floats to 12 digits, as the order of a summation may change the rest.
func show(values ...any) string {
	parts := make([]string, len(values))
	for i, value := range values {
		switch v := value.(type) {
		case float64:
			parts[i] = types.Show(v, types.Float) + "f"
		case string:
			parts[i] = strconv.Quote(v)
		case time.Time:
			parts[i] = v.Format(time.RFC3339Nano)
		case engine.Decimal:
			parts[i] = v.String() + "d"
		case []any:
			parts[i] = "[" + show(v...) + "]"
		case engine.Row:
			for _, name := range slices.Sorted(maps.Keys(v)) {
				parts[i] += " " + name + ": " + show(v[name])
			}
			parts[i] = "{" + parts[i] + " }"
		default:
			parts[i] = fmt.Sprint(v)
		}
	}
	return strings.Join(parts, ", ")
}

func shownRows(t testing.TB, q *engine.Frame) (shown []string) {
	t.Helper()
	rows, err := q.Collect(t.Context())
	require.NoError(t, err)
	for _, row := range rows {
		shown = append(shown, show(row))
	}
	return shown
}

// requireSameRows compares a query's rows, in order. It fails if there are none.
func requireSameRows(t testing.TB, embedded, spark *engine.Session, query func(db *engine.Session) *engine.Frame) {
	t.Helper()
	want := shownRows(t, query(embedded))
	require.NotEmpty(t, want)
	require.Equal(t, strings.Join(want, "\n"), strings.Join(shownRows(t, query(spark)), "\n"))
}
