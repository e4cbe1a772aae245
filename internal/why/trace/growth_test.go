package trace_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/why/attribute"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
	"github.com/wherefore-kernel/wherefore/internal/why/hold"
	"github.com/wherefore-kernel/wherefore/internal/why/pattern"
	"github.com/wherefore-kernel/wherefore/internal/why/trace"
)

// work is what one trace asked of the engine and of the planner, and what it gave.
type work struct {
	backend.Backend
	plans    []plan.Node
	replans  int
	settings []string // each as the texts of its options
	cuts     string
	runs     int // left of 100
}

func (w *work) Query(ctx context.Context, root plan.Node, most int, yield func([]any) error) error {
	w.plans = append(w.plans, root)
	return w.Backend.Query(ctx, root, most, yield)
}

func (w *work) Keep(ctx context.Context, root plan.Node, number string) (*source.Kept, error) {
	w.plans = append(w.plans, root)
	return w.Backend.Keep(ctx, root, number)
}

// nodes counts the operators of all the plans, and gives the most aggregations and partitioned windows in one of them.
func (w *work) nodes() (all, groupings int) {
	for _, root := range w.plans {
		own := 0
		for n := range plan.Nodes(root) {
			if window, ok := n.(*plan.Window); ok && len(window.Partition) > 0 || plan.Is[*plan.Aggregate](n) {
				own++
			}
			all++
		}
		groupings = max(groupings, own)
	}
	return all, groupings
}

// tableRows gives the size of the largest table that came from Go, which is that of the settings.
func (w *work) tableRows() (most int) {
	for _, root := range w.plans {
		for _, scan := range plan.Scans(root) {
			if rows, ok := scan.Source.(*source.Rows); ok {
				most = max(most, len(rows.Values))
			}
		}
	}
	return most
}

// traced traces a query over the table t, of 20 rows, with Discover.
func traced(t *testing.T, query, missing string, effort float64) *work {
	t.Helper()
	return tracedOn(t, testengine.Embedded(t), query, missing, effort)
}

func tracedOn(t *testing.T, session *engine.Session, query, missing string, effort float64) *work {
	t.Helper()
	w := &work{Backend: (*lazy.Session)(session).Backend()}
	db := (*engine.Session)(lazy.NewSession(w, 1_000_000))
	var rows []struct{ ID, Next, Far, V int }
	for i := range 20 {
		rows = append(rows, struct{ ID, Next, Far, V int }{i, (i + 1) % 20, 100 + i, 1 << i})
	}
	ctx, q := lazy.Pin(t.Context()), (*lazy.Frame)(db.SQL(query, engine.Tables{"t": db.From(rows)}))
	root, err := q.Plan(ctx)
	require.NoError(t, err)
	question, err := pattern.Parse(site.Caller(), missing, nil).Compile(root.Columns())
	require.NoError(t, err)
	var store hold.Store
	defer store.Release()
	finder := attribute.NewFinder(root)
	finder.Discover = true
	tracer := trace.New(ctx, q.Session(), root, finder, &store)
	tracer.Effort, tracer.Fits = effort, func(change.Setting) bool { w.replans++; return true }
	settings, err := tracer.Find(question.Condition)
	require.NoError(t, err)
	for _, s := range settings {
		var texts []string
		for _, o := range s {
			texts = append(texts, o.After)
		}
		w.settings = append(w.settings, strings.Join(texts, "; "))
	}
	w.cuts, w.runs = strings.Join(tracer.Cuts, "\n"), tracer.Runs(100)
	return w
}

// The last join but one has a wrong key, which is found although only three joins get swaps.
func TestChainsOfJoinsCostInProportion(t *testing.T) {
	chain := func(n int) *work {
		query := "SELECT t0.V FROM t t0"
		for i := 1; i <= n; i++ {
			query += fmt.Sprintf(" JOIN t t%d ON t%d.Next = t%[1]d.%[3]s", i, i-1, map[bool]string{false: "ID", true: "Far"}[i == n-1])
		}
		w := traced(t, query, "{V: 8}", 0.25)
		assert.Contains(t, w.settings, fmt.Sprintf("t%d.Next = t%d.ID", n-2, n-1))
		return w
	}
	short, long := chain(3), chain(18)
	few, _ := short.nodes()
	many, groupings := long.nodes()
	assert.LessOrEqual(t, many, 8*few)
	assert.LessOrEqual(t, long.replans, 6*short.replans)
	assert.LessOrEqual(t, groupings, 12)
	assert.Equal(t, []int{25, 16}, []int{short.runs, long.runs})
	assert.Empty(t, short.cuts)
	assert.Contains(t, long.cuts, "only in the 3 joins whose keys match worst")
}

func TestDeepTracesAreRunInParts(t *testing.T) {
	query := "SELECT ID, V FROM t WHERE Next > 5"
	for range 10 {
		query = "SELECT ID, sum(V) AS V FROM (" + query + ") GROUP BY ID"
	}
	w := traced(t, query, "{ID: 3, V: 8}", 0.01)
	_, groupings := w.nodes()
	assert.LessOrEqual(t, groupings, 12)
	assert.Contains(t, w.settings, "Next > 3")
}

func TestMembersThatNoRowHasCostNoSettings(t *testing.T) {
	list := func(n int) *work {
		members := make([]string, n)
		for i := range members {
			members[i] = fmt.Sprint(2 * i)
		}
		return traced(t, "SELECT count(*) AS n FROM t WHERE ID IN ("+strings.Join(members, ", ")+")", "{n: 9}", 1)
	}
	short, long := list(10), list(500)
	assert.Equal(t, short.tableRows(), long.tableRows())
	assert.True(t, slices.ContainsFunc(long.settings, func(s string) bool { return strings.HasPrefix(s, "ID IN (0, 4, 6,") }))
}

func TestSwapsOfADistinctCallShareOneCall(t *testing.T) {
	w := traced(t, "SELECT max(n) AS n FROM (SELECT count(DISTINCT Far) AS n FROM t WHERE ID > 2 GROUP BY ID % 2)", "{n: 10}", 1)
	for _, root := range w.plans {
		for _, n := range plan.Find[*plan.Aggregate](root) {
			counts := slices.DeleteFunc(slices.Clone(n.Calls), func(c plan.Item) bool { return !c.Expr.Distinct || c.Expr.Op != plan.OpCount })
			assert.LessOrEqual(t, len(counts), 1)
		}
	}
	assert.NotEmpty(t, w.settings)
}

// Each side has more settings than can meet all those of the other. Any one constant is still found, on either side.
func TestJoinedAggregatesDoNotPairAllTheirSettings(t *testing.T) {
	const sides = "(SELECT 1 AS k, sum(V) AS x FROM t WHERE ID < 3 AND V > 0 GROUP BY 1) a %s JOIN " +
		"(SELECT 1 AS k, sum(V) AS y FROM t WHERE Far < 102 AND V > 0 GROUP BY 1) b ON a.k = b.k"
	for _, kind := range []string{"", "FULL"} {
		for want, difference := range map[string]int{"ID < 17": 1<<17 - 1 - 3, "Far < 118": 7 - (1<<18 - 1)} {
			w := traced(t, "SELECT x - y AS d FROM "+fmt.Sprintf(sides, kind), fmt.Sprintf("{d: %d}", difference), 0.01)
			assert.Contains(t, w.cuts, "Only the likeliest changes on one side")
			assert.Contains(t, w.settings, want)
		}
	}
	const twice = "WITH c AS (SELECT ID % 2 AS k, sum(V) AS x FROM t WHERE ID < 3 AND V > 0 GROUP BY 1) SELECT a.x + b.x AS d FROM c a JOIN c b ON a.k < b.k"
	w := traced(t, twice, fmt.Sprintf("{d: %d}", 1<<17-1), 0.01)
	assert.Contains(t, w.cuts, "Only the likeliest changes on one side")
	assert.Contains(t, w.settings, "ID < 17")
}

func TestEffortScalesTheSettings(t *testing.T) {
	const query = "SELECT sum(V) AS total FROM t WHERE ID > 2 AND Next < 15 AND Far > 104"
	less, more := traced(t, query, "{total: 5}", 0.01), traced(t, query, "{total: 5}", 0.03)
	assert.Equal(t, []int{200, 600}, []int{less.tableRows(), more.tableRows()})
	assert.Contains(t, more.cuts, "Only the likeliest 600 combinations")
}

// The query has a join that is trusted, and two aggregates whose settings meet.
func TestBoundedTracesOnSpark(t *testing.T) {
	if testengine.Sample(1) == 1 {
		t.Skip("it takes many jobs, and so runs only with -spark.scale 2 or more")
	}
	const query = "SELECT x - y AS d FROM (SELECT max(ID) AS k, sum(V) AS x FROM t WHERE ID < 3 AND V > 0) a " +
		"JOIN (SELECT sum(V) AS y FROM t WHERE Far < 102 AND V > 0) b ON k > 0 JOIN t u ON u.ID = k"
	missing := fmt.Sprintf("{d: %d}", 1<<17-1-3)
	here, there := traced(t, query, missing, 0.01), tracedOn(t, testengine.Spark(t), query, missing, 0.01)
	assert.Contains(t, here.settings, "ID < 17")
	assert.Contains(t, here.cuts, "on one side")
	assert.Contains(t, here.cuts, "keys match worst")
	assert.ElementsMatch(t, here.settings, there.settings)
	assert.Equal(t, here.cuts, there.cuts)
}
