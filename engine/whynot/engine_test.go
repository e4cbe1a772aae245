package whynot_test

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/testkit/tpch"
)

// watcher sees everything that an explanation asks of the engine.
type watcher struct {
	backend.Backend
	plans  []plan.Node
	rows   int
	before func(query int)
}

func (w *watcher) Query(ctx context.Context, root plan.Node, most int, yield func([]any) error) error {
	if w.plans = append(w.plans, root); w.before != nil {
		w.before(len(w.plans))
	}
	return w.Backend.Query(ctx, root, most, func(row []any) error {
		w.rows++
		return yield(row)
	})
}

func watch(t *testing.T) (*engine.Session, *watcher) {
	w := &watcher{Backend: (*lazy.Session)(open(t)).Backend()}
	return (*engine.Session)(lazy.NewSession(w, 1_000_000)), w
}

// readsData reports whether a plan scans a file. Its other sources are our own small tables.
func readsData(root plan.Node) bool {
	for node := range plan.Nodes(root) {
		if scan, ok := node.(*plan.Scan); ok {
			if _, isFile := scan.Source.(*source.File); isFile {
				return true
			}
		}
	}
	return false
}

func hasKey(j *plan.Join) bool {
	from := func(e *plan.Expr, side plan.Node) bool {
		return len(e.Reads()) > 0 && !slices.ContainsFunc(e.Reads(), func(id plan.ID) bool {
			return !slices.ContainsFunc(side.Columns(), func(c plan.Column) bool { return c.ID == id })
		})
	}
	return slices.ContainsFunc(j.Conditions, func(e *plan.Expr) bool {
		return e.Op == plan.OpEq && (from(e.Args[0], j.Left) && from(e.Args[1], j.Right) || from(e.Args[1], j.Left) && from(e.Args[0], j.Right))
	})
}

func TestNoCrossProductAndOnlySummariesReachGo(t *testing.T) {
	for text, pattern := range map[string]string{
		`SELECT c_name, l_shipmode FROM customer JOIN orders ON c_custkey = o_custkey AND o_totalprice > c_acctbal
			JOIN lineitem ON o_orderkey = l_orderkey WHERE l_shipmode <> 'AIR' AND l_discount > 0.02`: `{l_shipmode: "AIR"}`,
		`SELECT c_mktsegment, count(*) AS n FROM customer LEFT JOIN orders ON c_custkey = o_custkey
			WHERE o_orderstatus = 'P' AND NOT EXISTS (FROM lineitem WHERE l_orderkey = o_orderkey AND l_returnflag = 'R')
			GROUP BY 1`: `{c_mktsegment: "BUILDING", n: > 2000}`,
	} {
		db, w := watch(t)
		tables := engine.Tables{}
		for _, table := range tpch.Tables {
			tables[table] = db.Read(tpch.Path(tpch.Slice(t), table))
		}
		report, err := whynot.Explain(t.Context(), db.SQL(text, tables), whynot.Pattern(pattern),
			whynot.Alternatives("l_discount", "l_tax"), whynot.Alternatives("l_orderkey", "l_partkey"))
		require.NoError(t, err)
		require.NotEmpty(t, report.Explanations)
		joins := 0
		for _, root := range w.plans {
			for node := range plan.Nodes(root) {
				if j, ok := node.(*plan.Join); ok && readsData(j.Left) && readsData(j.Right) {
					joins++
					assert.True(t, hasKey(j), "a join of data with data has no key")
				}
			}
		}
		assert.Positive(t, joins)
		// Thousands of the 120,000 line items are compatible with each question.
		assert.Less(t, w.rows, 200, "rows that reached Go")
	}
}

func TestAllAlternativesShareOneTrace(t *testing.T) {
	db, w := watch(t)
	_, err := whynot.Explain(t.Context(), mentions(db), whynot.Pattern(`{name: "Jay"}`), whynot.Alternatives("retweeted", "quoted"), whynot.Quick())
	require.NoError(t, err)
	assert.Len(t, w.plans, 3, "the check that the answer is missing, the trace, and the counting pass")
}

func TestAnInterruptStopsEveryStep(t *testing.T) {
	db, w := watch(t)
	q := db.Read("../testdata/calls.csv").Where("Dur > 5 + 5").GroupBy("Num").Agg("sum(Dur) AS total").OrderBy("total").Limit(1)
	for _, pattern := range []string{`{Num: "555-777", total: 100}`, `{Num: "555-000"}`} {
		for _, opts := range [][]whynot.Option{{whynot.Discover()}, {whynot.Quick()}} {
			w.plans, w.before = nil, nil
			_, err := whynot.Explain(t.Context(), q, whynot.Pattern(pattern), opts...)
			require.NoError(t, err)
			steps := len(w.plans)
			require.Greater(t, steps, 3)
			for step := 1; step <= steps; step++ {
				ctx, cancel := context.WithCancel(t.Context())
				w.plans, w.before = nil, func(query int) {
					if query == step {
						cancel()
					}
				}
				_, err := whynot.Explain(ctx, q, whynot.Pattern(pattern), opts...)
				cancel()
				require.ErrorIs(t, err, context.Canceled, "step %d", step)
				assert.Len(t, w.plans, step, "nothing runs after the interrupt")
			}
		}
	}
}
