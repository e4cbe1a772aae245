package audit_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/testkit/manual"
	"github.com/wherefore-kernel/wherefore/internal/testkit/publicdata"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/testkit/texttest"
)

// On any data, each of these has its finding exactly when it gives other rows than the right query, which its first repair then gives.
func TestAFindingMeansOtherRowsOnRandomData(t *testing.T) {
	t.Parallel()
	pairs := []bug{
		{Finding: "fan-out", Wrong: "SELECT g, sum(v) AS s FROM a JOIN b ON b.k = a.k GROUP BY g", Right: "SELECT g, sum(v) AS s FROM a WHERE k IN (SELECT k FROM b) GROUP BY g"},
		{Finding: "fan-out", Wrong: "SELECT a.id FROM b, a WHERE b.k = a.k AND w > 0", Right: "SELECT id FROM a WHERE k IN (SELECT k FROM b WHERE w > 0)"},
		{Finding: "not-in-null", Wrong: "SELECT id FROM a WHERE id NOT IN (SELECT k FROM b) AND v > 0", Right: "SELECT id FROM a ANTI JOIN b ON b.k = id WHERE v > 0"},
		{
			Finding: "counted-empty-row", Wrong: "SELECT id, count(*) AS n FROM a LEFT JOIN b ON b.k = a.k GROUP BY id",
			Right: "SELECT id, (SELECT count(*) FROM b WHERE b.k = a.k) AS n FROM a",
		},
	}
	type a struct {
		ID, G, V int
		K        *int
	}
	type b struct {
		K *int
		W int
	}
	db, random, fired := testengine.Embedded(t), rand.New(rand.NewPCG(3, 4)), 0
	key := func() *int { return []*int{nil, new(0), new(1), new(2), new(3)}[random.IntN(5)] }
	cases := testengine.Cases(40)
	for i := range cases {
		as, bs := make([]a, 1+random.IntN(4)), make([]b, 1+random.IntN(5))
		for j := range as {
			as[j] = a{j, random.IntN(2), random.IntN(3), key()}
		}
		for j := range bs {
			bs[j] = b{key(), random.IntN(3)}
		}
		tables, p := engine.Tables{"a": db.From(as), "b": db.From(bs)}, pairs[i%len(pairs)]
		wrong, right := db.SQL(p.Wrong, tables), rows(t, db.SQL(p.Right, tables))
		found := audit(t, wrong)
		at := slices.Index(kinds(found), p.Finding)
		require.Equal(t, !slices.Equal(rows(t, wrong), right), at >= 0, "case %d: %s", i, found)
		if at >= 0 {
			fired++
			assert.True(t, slices.ContainsFunc(found.List[at].Repairs, func(r whynot.Repair) bool { return slices.Equal(rows(t, r.Query), right) }), "case %d: %s", i, found)
		}
	}
	assert.True(t, testing.Short() || fired > cases/5 && fired < cases*4/5, "%d of %d cases have the finding", fired, cases)
}

func TestArgumentsAreAuditedAsConstants(t *testing.T) {
	t.Parallel()
	db := testengine.Embedded(t)
	tables := shop(t, db)
	orders, day := tables["orders"], time.Date(2024, 3, 31, 0, 0, 0, 0, time.UTC)
	for want, q := range map[string]*engine.Frame{
		`Where("status = 'paid' AND total > 50")`:               orders.Where("status = $1 AND total > $2", "Paid", 50),
		`Where("status IN ('open', 'paid')")`:                   orders.Where("status IN $1", []string{"open", "Paid"}),
		`Where("status IN ('paid')")`:                           orders.Where("status IN ($1)", []string{"Paid"}),
		`Where("placed_at < '2024-04-01'")`:                     orders.Where("placed_at <= $1", day),
		`Where("id > 100 AND placed_at < '2024-04-01'")`:        orders.Where("id > 100 AND placed_at <= $1", "2024-03-31"),
		`Where("coupon IS NULL")`:                               orders.Where("coupon = $1", nil),
		`"customer_id = customers.id AND status = 'paid'")`:     tables["customers"].LeftJoin(orders, "customer_id = customers.id").Where("status = $1", "paid"),
		"p.order_id = o.id AND p.method = 'card') -- paid ones": db.SQL("SELECT sum(total) FROM orders o JOIN payments p ON p.order_id = o.id WHERE p.method = $1 -- paid ones", tables, "card"),
	} {
		found := audit(t, q)
		if assert.Len(t, found.List, 1, want) && assert.NotEmpty(t, found.List[0].Repairs, want) {
			assert.Contains(t, found.List[0].Repairs[0].Source(), want)
		}
	}
	assert.Empty(t, kinds(audit(t, orders.Where("$1 IS NULL OR coupon = $1", nil))), "a filter that NULL turns off")
	assert.Empty(t, kinds(audit(t, orders.Where("placed_at <= $1", "2024-03-31 00:00:00"))))
}

func TestEvidenceAndRepairsCanBeQueriedFurther(t *testing.T) {
	t.Parallel()
	db := testengine.Embedded(t)
	f := audit(t, db.SQL("SELECT sum(total) AS revenue FROM orders o\n  JOIN payments p ON p.order_id = o.id", shop(t, db))).List[0]
	assert.Equal(t, [2]int{2, 22}, [2]int{f.Operator.SQLLine, f.Operator.SQLColumn})
	assert.Equal(t, []string{"106 3"}, rows(t, f.Evidence.Where("times > 2").Select("id", "times")))
	assert.Equal(t, []string{"101 106"}, rows(t, f.Evidence.As("a").Join(f.Evidence.As("b"), "a.times < b.times").Select("a.id", "b.id AS other")))
	assert.Equal(t, []string{"580.75"}, rows(t, f.Repairs[0].AddedRows()))
}

func TestWhatCannotBeAuditedIsAnErrorOrANote(t *testing.T) {
	t.Parallel()
	db := testengine.Embedded(t)
	tables := shop(t, db)
	for want, q := range map[string]*engine.Frame{
		"the frame is nil":         nil,
		`no column "totl"`:         tables["orders"].Select("totl"),
		"Could not convert":        tables["orders"].Select("status::INTEGER"),
		"other values on each run": tables["orders"].Where("random() < 0.5"),
	} {
		_, err := why.Audit(t.Context(), q)
		assert.ErrorContains(t, err, want)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := why.Audit(cancelled, tables["orders"])
	assert.ErrorIs(t, err, context.Canceled)

	assert.Equal(t, "Nothing was found.\nNote: From 0 rows has no rows, so nothing that depends on them could be checked.",
		audit(t, db.From([]struct{ N int }{}).Where("N > 1")).String())
	assert.Contains(t, audit(t, db.SQL(
		"WITH RECURSIVE n(i, s) AS (SELECT 1, 'one' UNION ALL SELECT i + 1, 'two' FROM n WHERE s = 'one') SELECT * FROM n", nil)).String(),
		"Where s = 'one' was not fully checked for near-miss-constant: its rows depend on the rounds of a recursion.")
}

func TestLongQueriesAreAudited(t *testing.T) {
	t.Parallel()
	db := testengine.Embedded(t)
	tables := shop(t, db)
	joins, members := "", make([]string, testengine.Cases(1000))
	for i := range testengine.Cases(12) {
		joins += fmt.Sprintf(" JOIN customers c%d ON c%d.id = o.customer_id", i, i)
	}
	for i := range members {
		members[i] = fmt.Sprintf("'method %d'", i)
	}
	found := audit(t, db.SQL("SELECT sum(total) FROM orders o"+joins+" JOIN payments p ON p.order_id = o.id AND method IN ('card', 'Cash', "+
		strings.Join(members, ", ")+")", tables))
	assert.Equal(t, []string{"fan-out", "near-miss-constant"}, kinds(found))
	assert.Empty(t, found.Notes)
}

func TestRealTweetsRepeatThroughTheirMentions(t *testing.T) {
	manual.SkipIfShort(t, "the probe of a wide file")
	t.Parallel()
	tweets := testengine.Embedded(t).Read(publicdata.Path(t, "twitter/tweets.ndjson"))
	found := audit(t, tweets.Explode("entities.user_mentions", "mention").Agg("sum(user.followers_count) AS reach"))
	require.Equal(t, []string{"fan-out"}, kinds(found))
	assert.Equal(t, rows(t, tweets.Where("len(entities.user_mentions) > 1").Select("id", "len(entities.user_mentions)")), rows(t, found.List[0].Evidence.Select("id", "times")))
}

// The usual run takes one query, and -spark.scale 2 one of each kind.
func TestFindingsAreTheSameOnSpark(t *testing.T) {
	t.Parallel()
	queries := []string{"carts\n.Explode items; item\n.Where buyer.city IN ('Zurich', 'Lyon') OR id = 3\n.Agg sum(total) AS t"}
	if testengine.Sample(1) > 1 {
		queries = append(queries,
			"SELECT id FROM orders ORDER BY total LIMIT 5",
			"SELECT id FROM orders QUALIFY row_number() OVER (PARTITION BY customer_id ORDER BY total) = 1",
			"SELECT id FROM orders WHERE status = 'web' OR id = id",
			"SELECT sum(o.total * p.price) AS t FROM orders o JOIN prices p ON p.sku = o.sku",
			"SELECT customer_id, arg_max(id, total) AS a FROM orders GROUP BY 1",
			"SELECT id FROM orders WHERE total > 1000")
		for _, b := range bugs(t, "testdata/bugs.jsonl") {
			if b.Finding != "" {
				queries = append(queries, b.Wrong)
			}
		}
	}
	spark, embedded := testengine.Spark(t), testengine.Embedded(t)
	there, here := shop(t, spark), shop(t, embedded)
	for i, query := range queries {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			want := described(t, audit(t, texttest.Read(embedded, here, query)))
			assert.NotEmpty(t, want)
			assert.Equal(t, want, described(t, audit(t, texttest.Read(spark, there, query))))
		})
	}
}
