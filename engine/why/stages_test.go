package why_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/testkit/warehouse"
)

// stagedFrom sets the size from which a query has stages, until the test ends. The test must not be parallel.
func stagedFrom(t *testing.T, size int) {
	was := lazy.Large
	lazy.Large = size
	t.Cleanup(func() { lazy.Large = was })
}

func martOf(db *engine.Session, models []warehouse.Model) *engine.Frame {
	sources := engine.Tables{}
	for name, text := range warehouse.Sources(60) {
		sources[name] = db.SQL(text, nil)
	}
	return warehouse.Frames(db, sources, models)[warehouse.Mart]
}

func TestStagesChangeNoRowsAndNoLineage(t *testing.T) {
	q := martOf(testengine.Embedded(t), warehouse.Models(1))
	var answers []string
	for _, large := range []int{1 << 20, 0} {
		stagedFrom(t, large)
		root, err := (*lazy.Frame)(q).Plan(t.Context())
		require.NoError(t, err)
		assert.Equal(t, large == 0, len(plan.Stages(root)) > 0)
		rows, err := q.Collect(t.Context())
		require.NoError(t, err)
		l := traceOf(t, q, "{customer_id: 7}")
		answers = append(answers, fmt.Sprint(plan.NewGraph(root), rows, l.Steps, l))
	}
	assert.Equal(t, answers[0], answers[1])
}

func TestTraceThroughStagesAgreesWithBruteForce(t *testing.T) {
	stagedFrom(t, 0)
	db, staged := testengine.Embedded(t), 0
	for seed := uint64(0); staged < testengine.Cases(25); seed++ {
		g, query := randomQuery(seed)
		root, err := (*lazy.Frame)(query.Frame(db)).Plan(t.Context())
		require.NoError(t, err)
		if len(plan.Stages(root)) > 0 {
			staged++
			t.Run(fmt.Sprint(seed), func(t *testing.T) { traceRandomQuery(t, db, g, query) })
		}
	}
}

func TestAModelThatIsUsedTwiceCountsOnce(t *testing.T) {
	t.Parallel()
	root, err := (*lazy.Frame)(martOf(testengine.Embedded(t), warehouse.Models(24))).Plan(t.Context())
	require.NoError(t, err)
	assert.InDelta(t, 2000, len(plan.NewGraph(root).Operators()), 100)
	nodes := 0
	for range plan.Throughout(root) {
		nodes++
	}
	assert.Less(t, nodes, 6000) // written out, it would have more than a billion
}

func TestEachQuestionFindsTheModelAtFault(t *testing.T) {
	stagedFrom(t, 0)
	db, ctx, models := testengine.Embedded(t), t.Context(), warehouse.Models(2)
	wrong := func(model, old, text string) *engine.Frame {
		return martOf(db, warehouse.Edited(models, model, old, text))
	}
	const statuses = "in ('completed', 'shipped')"
	mends := func(want string) func(*whynot.Report, error) {
		return func(report *whynot.Report, err error) {
			t.Helper()
			require.NoError(t, err)
			require.NotEmpty(t, report.Explanations, "%s", report)
			repair := report.Explanations[0].Repairs[0]
			assert.Contains(t, strings.ToLower(repair.Changes[0].After), want, "%s", report)
			assert.True(t, repair.Verified)
			d, err := why.Diff(ctx, repair.Query, martOf(db, models))
			require.NoError(t, err)
			assert.Zero(t, d.Added+d.Removed, "%s", report)
		}
	}
	lost := wrong("stg_orders", statuses, "= 'completed'")
	mends(statuses)(whynot.Explain(ctx, lost, whynot.Pattern("{customer_id: 7}")))
	mends("true")(whynot.Explain(ctx, wrong("stg_orders", statuses, statuses+" and customer_id <> 7"), whynot.Pattern("{customer_id: 7}")))
	mends(statuses)(why.Unwanted(ctx, wrong("stg_orders", "'shipped')", "'shipped', 'test')"), whynot.Pattern("{customer_id: 3}")))
	mends("")(why.Differs(ctx, wrong("int_orders_00_a", "nth <= 100", "nth <= 8"), martOf(db, models)))

	findings, err := why.Audit(ctx, wrong("stg_orders", "'completed'", "'Completed'"))
	require.NoError(t, err)
	require.Len(t, findings.List, 1, "%s", findings)
	assert.Equal(t, "near-miss-constant", findings.List[0].Kind)
	assert.EqualValues(t, 56, findings.List[0].Repairs[0].Added.Min) // of the 60 customers, 3 have only shipped orders and 1 only tests
}

// ridesOf chains five models over two tables, after one edit of their text. Riders 25 to 29 have only cancelled trips.
func ridesOf(db *engine.Session, old, text string) *engine.Frame {
	tables := engine.Tables{}
	for _, model := range [][2]string{
		{"riders", "SELECT i AS rider, i % 3 AS city FROM range(30) t(i)"},
		{"trips", `SELECT i % 30 AS rider, (i * 7919) % 1009 AS fare, i % 7 = 0 AS is_test,
			CASE WHEN i % 30 >= 25 OR i % 11 = 0 THEN 'cancelled' ELSE 'done' END AS status FROM range(300) t(i)`},
		{"stg_trips", "select rider, fare, status from trips where not is_test"},
		{"spent", "select rider, sum(fare) as spent from stg_trips where status = 'done' group by 1"},
		{"dim", "select r.rider, r.city, s.spent from riders r left join spent s on r.rider = s.rider"},
		{"cities", "select city, sum(spent) as total from dim group by 1"},
		{"mart", "select dim.*, total from dim left join cities using (city)"},
	} {
		tables[model[0]] = db.SQL(strings.Replace(model[1], old, text, 1), maps.Clone(tables))
	}
	return tables["mart"]
}

func TestSlipsFarBelowTheResult(t *testing.T) {
	stagedFrom(t, 0)
	db, ctx := testengine.Embedded(t), t.Context()
	right := ridesOf(db, "", "")
	mends := func(report *whynot.Report, err error) {
		t.Helper()
		require.NoError(t, err)
		require.NotEmpty(t, report.Explanations, "%s", report)
		d, err := why.Diff(ctx, report.Explanations[0].Repairs[0].Query, right)
		require.NoError(t, err)
		assert.Zero(t, d.Added+d.Removed+d.Changed, "%s", report)
	}
	mends(whynot.Explain(ctx, ridesOf(db, "left join spent", "join spent"), whynot.Pattern("{rider: 27}")))
	mends(why.Differs(ctx, ridesOf(db, " where not is_test", ""), right))
	rows, err := right.Where("rider = 7").Collect(ctx)
	require.NoError(t, err)
	mends(whynot.Explain(ctx, ridesOf(db, " where not is_test", ""), whynot.Pattern("{rider: 7, spent: $1}", rows[0]["spent"])))
}

func TestASumHasNoTermsOfAnotherUse(t *testing.T) {
	for _, large := range []int{1 << 20, 0} {
		stagedFrom(t, large)
		q := ridesOf(testengine.Embedded(t), "", "")
		assert.NotContains(t, traceOf(t, q, "{rider: 7}").String(), "for spent") // the total reads those of the whole city
		assert.Contains(t, traceOf(t, q, "{rider: 7, total: > 0}").String(), "for total")
	}
}

func TestStagesOnSpark(t *testing.T) {
	stagedFrom(t, 0)
	const text = `WITH totals AS (SELECT i % 4 AS k, sum(i) AS n FROM range(20) t(i) GROUP BY 1 ORDER BY n DESC)
		SELECT a.k, a.n + b.n AS n FROM (FROM totals LIMIT 2) a JOIN totals b ON b.k = a.k - 1 ORDER BY 1`
	q := testengine.Spark(t).SQL(text, nil)
	rows, err := q.Collect(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []engine.Row{{"k": int64(2), "n": int64(95)}, {"k": int64(3), "n": int64(105)}}, rows)
}
