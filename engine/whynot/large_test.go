package whynot_test

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/why/effects"
	"github.com/wherefore-kernel/wherefore/internal/why/pattern"
)

// ledger has customers without orders, orders without a customer, a customer who is there twice, and NULLs.
func ledger(db *engine.Session, size int) engine.Tables {
	var orders, customers []engine.Row
	for i := range size {
		row := engine.Row{"id": i, "cust": i * i % 23, "day": i * 7 % size, "due": i * 11 % size, "qty": i % 9, "v": i*i%1009 + 1, "f": float64(i) / 7}
		if row["tags"] = []int{i % 3, i % 5}[:i%3]; i%13 == 0 {
			row["cust"], row["day"] = nil, nil
		}
		orders = append(orders, row)
	}
	for i := range 21 {
		customers = append(customers, engine.Row{"c": max(1, i), "tier": i % 4, "area": []string{"north", "south", "west"}[i%3]})
	}
	return engine.Tables{"orders": db.From(orders), "customers": db.From(customers)}
}

func TestRepairsThatRunTogetherHaveTheEffectsOfTheirOwnRuns(t *testing.T) {
	t.Parallel()
	db := open(t)
	tables, session := ledger(db, 200), (*lazy.Session)(db)
	for _, c := range []struct {
		query string
		edits [][2]string
		joins bool
	}{
		{"SELECT cust, sum(v) AS n, sum(f), count(DISTINCT qty) FROM orders WHERE day < 40 AND qty > 2 GROUP BY cust",
			[][2]string{{"40", "45"}, {"day <", "due <"}, {"> 2", "> 7"}, {"sum(v)", "sum(id)"}, {"sum(f)", "sum(f) AS other"}}, true},
		{"SELECT count(*) AS n, max(v) FROM orders WHERE day < 0", [][2]string{{"< 0", "< 9"}, {"< 0", "< -1"}}, true},
		{"SELECT area, qty, count(*) AS n FROM orders JOIN customers ON cust = c AND tier > 1 WHERE day < 90 GROUP BY ALL HAVING sum(v) > 900 ORDER BY n",
			[][2]string{{"tier > 1", "tier > 0"}, {"< 90", "< 70"}, {"900", "400"}}, true},
		{"SELECT cust, count(c) AS n FROM (FROM orders WHERE qty > 2) LEFT JOIN customers ON cust = c WHERE tier IS DISTINCT FROM 1 GROUP BY cust",
			[][2]string{{"> 2", "> 0"}, {"FROM 1", "FROM 2"}}, true},
		{"SELECT t, sum(v) AS n FROM orders, unnest(tags) AS u(t) WHERE t < 2 AND cust IN (SELECT c FROM customers) GROUP BY t", [][2]string{{"< 2", "< 4"}}, true},
		{"SELECT qty, count(*) AS n FROM orders WHERE v > (SELECT avg(v) FROM orders) AND day < 50 GROUP BY qty", [][2]string{{"50", "60"}}, true},
		{"SELECT count(*) AS n FROM orders WHERE day < 40 GROUP BY cust", [][2]string{{"40", "45"}}, false},
		{"SELECT c, count(id) AS n FROM customers LEFT JOIN orders ON cust = c AND qty > 2 GROUP BY c", [][2]string{{"> 2", "> 3"}, {"LEFT", ""}}, false},
		{"SELECT qty, count(*) AS n FROM orders WHERE cust IN (SELECT c FROM customers WHERE tier > 1) GROUP BY qty", [][2]string{{"> 1", "> 0"}}, false},
		{"SELECT qty, first(v) AS n FROM orders WHERE day < 40 GROUP BY qty", [][2]string{{"40", "45"}}, false},
	} {
		side := func(text string) effects.Side {
			root, _, err := (*lazy.Frame)(db.SQL(text, tables)).Result(t.Context())
			require.NoError(t, err)
			question, err := (*pattern.Tree)(whynot.Pattern("{n: > 3}")).Compile(root.Columns())
			require.NoError(t, err)
			return effects.Side{Root: root, Match: question.Condition}
		}
		original := side(c.query)
		var repairs []effects.Side
		var want effects.Joint
		for _, edit := range c.edits {
			repaired := side(strings.Replace(c.query, edit[0], edit[1], 1))
			require.Equal(t, c.joins, effects.Joins(repaired, original), "%s: %s", c.query, edit)
			own, err := effects.Measure(t.Context(), session, repaired, original)
			require.NoError(t, err)
			repairs, want.Repairs = append(repairs, repaired), append(want.Repairs, own)
		}
		if !c.joins {
			repairs, want.Repairs = repairs[:1], want.Repairs[:1]
		}
		got, err := effects.Together(t.Context(), session, repairs, original)
		require.NoError(t, err)
		want.Rows, _ = db.SQL(c.query, tables).Count(t.Context())
		want.Matches, _ = db.SQL(c.query, tables).Where("n > 3").Count(t.Context())
		assert.Equal(t, want, got, c.query)
	}
}

// total asks for the first value of a query, as the column n.
func total(t *testing.T, q *engine.Frame) *whynot.Tree {
	rows, err := q.Collect(t.Context())
	require.NoError(t, err)
	return whynot.Pattern(`{n: $1}`, rows[0]["n"])
}

func TestTheShortcutsForLargeInputsChangeNoReport(t *testing.T) {
	db := open(t)
	tables := ledger(db, 400)
	const exists = "SELECT sum(c) AS n FROM customers WHERE %s EXISTS (FROM orders WHERE id = c AND qty < %d)"
	const counts = "SELECT c, count(id) AS n FROM customers %s JOIN orders ON cust = c AND qty > 6 AND tier < 3 AND area LIKE '%%th' GROUP BY c"
	for _, c := range []struct {
		query   string
		missing *whynot.Tree
		want    string
	}{
		{fmt.Sprintf(counts, ""), whynot.Pattern("{n: 0}"), "LEFT JOIN"},
		{fmt.Sprintf(counts, "LEFT"), whynot.Pattern("{n: > 30}"), "qty > "},
		{"SELECT sum(v) AS n FROM orders WHERE day < 200", total(t, db.SQL("SELECT sum(v) AS n FROM orders WHERE day < 230", tables)), "day < 230"},
		{"SELECT cust FROM orders JOIN customers ON cust = c GROUP BY cust HAVING sum(qty) < 200", whynot.Pattern("{cust: 1}"), "customers repeats"},
		{fmt.Sprintf(exists, "", 5), total(t, db.SQL(fmt.Sprintf(exists, "", 3), tables)), "qty < 3"},
		{fmt.Sprintf(exists, "NOT", 5), total(t, db.SQL(fmt.Sprintf(exists, "NOT", 2), tables)), "qty < 2"},
		{"SELECT qty, sum(v) AS n FROM orders WHERE day < 400 GROUP BY qty", whynot.Pattern("{qty: 2}"), "there are 1"},
		// The run of all the repairs fails, since one lets a negative number through.
		{"SELECT qty, max(sqrt(id - 2)) AS n FROM orders WHERE qty > 1 GROUP BY qty", whynot.Pattern("{qty: 1}"), "was left out"},
		{"SELECT qty, sqrt(sum(-v)) AS n FROM orders WHERE qty > 1 GROUP BY qty", whynot.Pattern("{qty: 1}"), "square root"},
	} {
		var reports []string
		for _, large := range []int64{math.MaxInt64, 0} {
			largeFrom(t, large)
			report, err := whynot.Explain(t.Context(), db.SQL(c.query, tables), c.missing)
			if err != nil {
				reports = append(reports, err.Error())
			} else {
				reports = append(reports, report.String())
			}
		}
		assert.Contains(t, reports[1], c.want, c.query)
		assert.Equal(t, reports[0], reports[1], c.query)
	}
}

func TestAnExactTotalOfLargeInputsIsFirstSoughtWithTheConstantsAsTheyAre(t *testing.T) {
	largeFrom(t, 0)
	db := open(t)
	tables := ledger(db, 30)
	const query, spared = "SELECT sum(v) AS n FROM orders WHERE day < 20 AND qty > 2", "no other constants were tried"
	ask := func(edits []string, opts ...whynot.Option) *whynot.Report {
		missing := total(t, db.SQL(strings.NewReplacer(edits...).Replace(query), tables))
		report, err := whynot.Explain(t.Context(), db.SQL(query, tables), missing, append(opts, whynot.Alternatives("day", "due"))...)
		require.NoError(t, err)
		for i := 1; i < len(edits); i += 2 {
			assert.Contains(t, report.Explanations[0].Repairs[0].Source(), edits[i])
		}
		return report
	}
	swapped := ask([]string{"day", "due"})
	assert.Contains(t, swapped.String(), spared)
	assert.False(t, swapped.Complete)
	assert.NotContains(t, ask([]string{"day", "due"}, whynot.Effort(2)).String(), spared)
	assert.NotContains(t, ask([]string{"> 2", "> 4"}).String(), spared)
	assert.NotContains(t, ask([]string{"day", "due", "> 2", "> 1"}).String(), spared)
}

func TestASwapThatOverflowsDoesNotHideAnotherRepairOfLargeInputs(t *testing.T) {
	largeFrom(t, 0)
	db := open(t)
	path := filepath.Join(t.TempDir(), "prices.parquet")
	const columns = "v::DECIMAL(15, 2) AS price, qty::DECIMAL(15, 2) AS qty, (id * 1e11)::DECIMAL(15, 2) AS vast, day"
	require.NoError(t, db.SQL("SELECT "+columns+" FROM orders", ledger(db, 30)).Write(t.Context(), path))
	prices := db.Read(path)
	q := func(days int) *engine.Frame {
		return prices.Where(fmt.Sprint("day < ", days)).Agg("sum(price * qty) AS n")
	}
	report, err := whynot.Explain(t.Context(), q(20), total(t, q(25)), whynot.Alternatives("qty", "vast"))
	require.NoError(t, err)
	assert.Contains(t, report.String(), "day < 25")
}

// A mean hardly moves, so that some other constant meets its first digits too.
func TestACoincidenceDoesNotHideTheFanOutBelowAMeanOfLargeInputs(t *testing.T) {
	largeFrom(t, 0)
	db := open(t)
	var orders, items []engine.Row
	for i := range 40 {
		orders, items = append(orders, engine.Row{"id": i, "day": i, "v": 1000}), append(items, engine.Row{"order_id": i})
	}
	items = append(items, items[0], items[0])
	orders[0]["v"], orders[20]["v"] = 1020, 963 // one more day makes up for the repeats
	tables := engine.Tables{"orders": db.From(orders), "items": db.From(items)}
	for _, mean := range []string{"avg(v)", "sum(v) / count(*)"} {
		q := db.SQL("SELECT "+mean+" AS n FROM orders JOIN items ON order_id = id WHERE day < 20", tables)
		report, err := whynot.Explain(t.Context(), q, whynot.Pattern("{n: > 1000.9 and < 1001.1}"))
		require.NoError(t, err)
		assert.Contains(t, report.Explanations[0].Cause, "items repeats", mean)
		assert.Contains(t, report.String(), "day < 21", mean)
	}
}

func TestTheNullsOfATableThatIsTooLargeToLookAtAreStillSuspected(t *testing.T) {
	t.Parallel()
	db := open(t)
	var rows []engine.Row
	for i := range 5000 {
		rows = append(rows, engine.Row{"v": []any{nil, i, i}[i%3]})
	}
	tables := engine.Tables{"t": db.From(rows)}
	for wrong, right := range map[string]string{"count(*)": "count(v)", "avg(v)": "avg(COALESCE(v, 0))"} {
		q := func(call string) *engine.Frame { return db.SQL("SELECT "+call+" AS n FROM t", tables) }
		report, err := whynot.Explain(t.Context(), q(wrong), total(t, q(right)))
		require.NoError(t, err)
		require.NotEmpty(t, report.Explanations, wrong)
		assert.Contains(t, report.Explanations[0].Repairs[0].Source(), right)
	}
}

func TestOtherConstantsInAJoinDoNotCrowdOutItsOuterType(t *testing.T) {
	t.Parallel()
	db := open(t)
	tables := ledger(db, 200)
	q := db.SQL("SELECT c, count(id) AS n FROM customers JOIN orders ON cust = c AND v > 990 GROUP BY c", tables)
	lone, err := db.SQL("SELECT cust FROM orders WHERE cust BETWEEN 1 AND 20 GROUP BY cust HAVING max(v) <= 990 ORDER BY cust", tables).Collect(t.Context())
	require.NoError(t, err)
	report, err := whynot.Explain(t.Context(), q, whynot.Pattern("{c: $1}", lone[0]["cust"]))
	require.NoError(t, err)
	assert.Contains(t, report.String(), "LEFT JOIN")
}
