package why_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

func repairsOf(report *whynot.Report) (all []whynot.Repair) {
	for _, e := range report.Explanations {
		all = append(all, e.Repairs...)
	}
	return all
}

func TestADiffKeepsTheLayoutAndTheComments(t *testing.T) {
	db := testengine.Embedded(t)
	tables, _ := shopWithBugs(t, db)
	const text = "select\n    channel, -- as sold\n    sum(total) as revenue\nfrom orders -- all years\n%sgroup by 1\n"
	report, err := why.Differs(t.Context(), db.SQL(fmt.Sprintf(text, ""), tables), db.SQL(fmt.Sprintf(text, "where status = 'paid'\n"), tables))
	assert.Equal(t, "--- query\n+++ repaired\n@@ -2,4 +2,5 @@\n     channel, -- as sold\n     sum(total) as revenue\n from orders -- all years\n"+
		"+where status = 'paid'\n group by 1\n", firstRepair(t, report, err).Diff())
}

func TestColumnsPairByNameAndThenByValues(t *testing.T) {
	db := testengine.Embedded(t)
	tables, _ := shopWithBugs(t, db)
	q := db.SQL("SELECT id, status, channel FROM orders", tables)
	for expected, present := range map[string]bool{
		"SELECT channel, id, status FROM orders":                      true,
		"SELECT channel AS a, id AS b, status AS c FROM orders":       true,
		"SELECT id::TEXT AS id, status, channel FROM orders":          true,
		"SELECT id, channel AS status, status AS channel FROM orders": false,
		"SELECT id, NULL::INT AS status, channel FROM orders":         false,
		"SELECT id, status, channel FROM orders, range(2)":            false,
	} {
		report, err := why.Differs(t.Context(), q, db.SQL(expected, tables), whynot.Effort(0.02))
		require.NoError(t, err)
		assert.Equal(t, present, report.Present, expected)
	}
}

func TestWhatOnlyComesNearIsNotVerifiedAndShowsTheWrongRows(t *testing.T) {
	db := testengine.Embedded(t)
	tables, _ := shopWithBugs(t, db)
	expected := db.SQL("SELECT order_id, amount FROM payments WHERE method = 'card' UNION ALL SELECT 999, 1.5", tables)
	report, err := why.Differs(t.Context(), db.SQL("SELECT order_id, amount FROM payments WHERE method = 'Card'", tables), expected, whynot.Effort(0.1))
	repair := firstRepair(t, report, err)
	assert.Contains(t, repair.Source(), "'card'")
	assert.Equal(t, int64(1), repair.Wrong)
	assert.Equal(t, []string{`["missing",999,1.5]`}, valuesOf(t, repair.WrongRows().Select("wrong", "order_id", "amount::DOUBLE AS amount")))
	for _, r := range repairsOf(report) {
		assert.False(t, r.Verified, "%s", r)
	}
	assert.Contains(t, report.Notes[0], "No small change")
}

func TestUnwantedRowsGoAndTheOthersStay(t *testing.T) {
	db := testengine.Embedded(t)
	tables, _ := shopWithBugs(t, db)
	q, rows := db.SQL("SELECT id FROM orders WHERE channel = 'web' OR channel = 'shop' AND status = 'paid'", tables), whynot.Pattern("{id: 103}")
	report, err := why.Unwanted(t.Context(), q, rows)
	require.NoError(t, err)
	brackets := false
	for _, r := range repairsOf(report) {
		assert.Empty(t, valuesOf(t, whynot.Matches(r.Query, rows)), "%s", r)
		lost := valuesOf(t, r.RemovedRows().Where("id <> 103"))
		assert.Equal(t, len(lost) == 0, r.Verified, "%s", r)
		assert.Len(t, valuesOf(t, r.WrongRows()), len(lost))
		brackets = brackets || strings.Contains(r.Source(), "(channel = 'web' OR channel = 'shop')")
	}
	assert.True(t, brackets, "the slip also lets in a row that was not named:\n%s", report)

	report, err = why.Unwanted(t.Context(), q, whynot.Pattern("{id: 999}"))
	require.NoError(t, err)
	assert.True(t, report.Present)
	assert.Equal(t, "No row matches.", report.String())
}

func TestAThresholdTunedToOneNumberIsFitted(t *testing.T) {
	db := testengine.Embedded(t)
	tables := engine.Tables{"t": db.SQL("SELECT i AS a, i * 7 % 300 AS b FROM range(300) r(i)", nil)}
	q := db.SQL("SELECT count(*) AS n FROM t WHERE a > 100 AND b > 50", tables)
	differs, err := why.Differs(t.Context(), q, db.SQL("SELECT 141 AS n", nil), whynot.Effort(0.2))
	require.NoError(t, err)
	explain, err := whynot.Explain(t.Context(), q, whynot.Pattern("{n: 141}"))
	require.NoError(t, err)
	for _, report := range []*whynot.Report{differs, explain} {
		require.NotEmpty(t, repairsOf(report))
		for _, r := range repairsOf(report) {
			assert.True(t, r.Verified && r.Fitted, "%s", r)
			assert.True(t, strings.Contains(r.Source(), "a > 100") || strings.Contains(r.Source(), "b > 50") || !strings.Contains(r.Source(), "AND"), "%s", r)
		}
		assert.Contains(t, report.String(), "may be a coincidence")
	}
}

func TestEffortBoundsTheSearchAndTheReportSaysSo(t *testing.T) {
	db := testengine.Embedded(t)
	tables, _ := shopWithBugs(t, db)
	const from = " FROM orders o JOIN customers c ON c.id = o.customer_id"
	q, expected := db.SQL("SELECT name, max(total) AS t"+from+" GROUP BY 1", tables), db.SQL("SELECT name, sum(total) AS t"+from+" WHERE status = 'paid' GROUP BY 1", tables)
	report, err := why.Differs(t.Context(), q, expected, whynot.Effort(0.002))
	require.NoError(t, err)
	assert.False(t, report.Complete)
	assert.Contains(t, report.String(), "whynot.Effort(0.008)")

	report, err = why.Differs(t.Context(), q, expected)
	assert.ElementsMatch(t, valuesOf(t, expected), valuesOf(t, firstRepair(t, report, err).Query))
	again, err := why.Differs(t.Context(), q, expected)
	require.NoError(t, err)
	assert.Equal(t, report.String(), again.String())
}

// The tables are larger than a trial reads, so the search works on the rows of a few keys and verifies on all.
func TestALargeResultIsMendedFromAFewOfItsRows(t *testing.T) {
	db, dir := testengine.Embedded(t), t.TempDir()
	tables := engine.Tables{}
	for name, text := range map[string]string{
		"sales":  "SELECT i AS id, i % 20000 AS buyer, ['paid', 'open', 'void'][1 + i * i % 7 % 3] AS state, i % 97 AS amount FROM range(60000) r(i)",
		"buyers": "SELECT i AS id, 'b' || i AS name FROM range(20000) r(i)",
	} {
		require.NoError(t, db.SQL(text, nil).Write(t.Context(), dir+"/"+name+".parquet"))
		tables[name] = db.Read(dir + "/" + name + ".parquet")
	}
	const text = "SELECT name, sum(amount) AS t FROM buyers JOIN sales ON buyer = buyers.id%s GROUP BY 1"
	right := fmt.Sprintf(text, " WHERE sales.state <> 'void'")
	report, err := why.Differs(t.Context(), db.SQL(fmt.Sprintf(text, ""), tables), db.SQL(right, tables))
	repair := firstRepair(t, report, err)
	assert.Equal(t, right, repair.Source())
	assert.True(t, repair.Verified && !repair.Fitted)
}

func TestABadQuestionGetsAClearError(t *testing.T) {
	db := testengine.Embedded(t)
	q := db.SQL("SELECT 1 AS a", nil)
	_, err := why.Differs(t.Context(), q, nil)
	assert.ErrorContains(t, err, "the expected table: the frame is nil")
	_, err = why.Differs(t.Context(), q, testengine.Embedded(t).SQL("SELECT 2 AS a", nil))
	assert.ErrorContains(t, err, "different sessions")
	_, err = why.Unwanted(t.Context(), q, whynot.Pattern("{b: 1}"))
	assert.ErrorContains(t, err, `"b"`)
	_, err = why.Unwanted(t.Context(), q, nil)
	assert.ErrorContains(t, err, "pattern")
	_, err = why.Differs(t.Context(), q, q, whynot.Effort(-1))
	assert.ErrorContains(t, err, "whynot.Effort(-1)")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = why.Differs(ended, q, db.SQL("SELECT 2 AS a", nil))
	assert.ErrorIs(t, err, context.Canceled)
}

func TestNoChangeIsTriedThatCouldMakeARecursionEndless(t *testing.T) {
	db := testengine.Embedded(t)
	const bounded = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 5) SELECT * FROM r"
	report, err := why.Differs(t.Context(), db.SQL(bounded+" WHERE n > 2", nil), db.SQL(bounded+" WHERE n >= 2", nil))
	assert.Equal(t, bounded+" WHERE n >= 2", firstRepair(t, report, err).Source())
	for _, text := range []string{bounded, "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT n FROM r WHERE n > 0 LIMIT 5"} {
		report, err = why.Differs(t.Context(), db.SQL(text, nil), db.SQL("SELECT -7 AS n", nil), whynot.Effort(0.1))
		require.NoError(t, err)
		assert.Contains(t, report.String(), "recursive CTE")
	}
}

func TestALimitThatEndsAVastSeriesStays(t *testing.T) {
	db := testengine.Embedded(t)
	const first = "SELECT n FROM (SELECT i AS n FROM range(1000000000000) t(i) LIMIT 3) WHERE n > "
	report, err := why.Differs(t.Context(), db.SQL(first+"1", nil), db.SQL(first+"0", nil))
	assert.ElementsMatch(t, []string{"[1]", "[2]"}, valuesOf(t, firstRepair(t, report, err).Query))
}

func TestTheFixOfAFindingKeepsTheLayoutAndTheLetterCase(t *testing.T) {
	db := testengine.Embedded(t)
	tables, _ := shopWithBugs(t, db)
	const right = "select sum(total) as t\nfrom orders o\nwhere exists (select 1 from payments p where p.order_id = o.id)\n"
	wrong := db.SQL("select sum(total) as t\nfrom orders o\njoin payments p on p.order_id = o.id\n", tables)
	report, err := why.Differs(t.Context(), wrong, db.SQL(right, tables))
	assert.Equal(t, right, firstRepair(t, report, err).Source())
}

func TestTheColumnsAndTheCopiesOfALargeResultAreMended(t *testing.T) {
	db := testengine.Embedded(t)
	tables := engine.Tables{"t": db.SQL("SELECT i AS id, 'n' || i AS name, 'k' || i % 3 AS kind FROM range(30000) r(i)", nil)}
	for wrong, right := range map[string]string{
		"SELECT id, name, kind FROM t": "SELECT id, name FROM t",
		"SELECT id FROM t":             "SELECT id, name FROM t",
		"SELECT kind FROM t":           "SELECT DISTINCT kind FROM t",
	} {
		report, err := why.Differs(t.Context(), db.SQL(wrong, tables), db.SQL(right, tables))
		assert.Equal(t, right, firstRepair(t, report, err).Source())
	}
}

func TestUnwantedFindsASpellingBeyondTheRowsThatWereRead(t *testing.T) {
	t.Parallel()
	type order struct {
		ID     int
		Status string
	}
	orders := make([]order, 12_000)
	for i := range orders {
		orders[i] = order{i, []string{"paid", "paid", "paid", "open", "void"}[i%5]}
	}
	orders[11_000].Status = "Paid "
	db := testengine.Embedded(t)
	for _, test := range []string{"Status <> 'paid'", "Status NOT IN ('paid', 'void')"} {
		q := db.SQL("SELECT ID FROM orders WHERE "+test, engine.Tables{"orders": db.From(orders)})
		report, err := why.Unwanted(t.Context(), q, whynot.Pattern("{ID: 11000}"))
		require.NoError(t, err)
		require.NotEmpty(t, report.Explanations, "%s", report)
		assert.Contains(t, report.Explanations[0].Repairs[0].Source(), "lower(trim(Status))", "%s", report)
	}
}
