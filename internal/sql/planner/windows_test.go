package planner_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

func TestWindowsAgreeWithDuckDB(t *testing.T) { small(t).agreeOnFile(t, "windows") }

func TestWindowsOnSpark(t *testing.T) { small(t).agreeOnFileOnSpark(t, "windows") }

func TestBuildersTakeWindows(t *testing.T) {
	p := small(t)
	rows := p.tables["t"]
	for text, q := range map[string]*engine.Frame{
		"SELECT a, sum(b) OVER (PARTITION BY a) AS n FROM t":             rows.Select("a", "sum(b) OVER (PARTITION BY a) AS n"),
		"SELECT *, rank() OVER (ORDER BY b) AS r FROM t":                 rows.With("r", "rank() OVER (ORDER BY b)"),
		"FROM t QUALIFY a > 1 AND rank() OVER (ORDER BY b) < 3":          rows.Where("a > 1 AND rank() OVER (ORDER BY b) < $1", 3),
		"FROM t ORDER BY count(*) OVER (PARTITION BY s), b LIMIT 2":      rows.OrderBy("count(*) OVER (PARTITION BY s)", "b").Limit(2),
		"SELECT s, sum(b) / sum(sum(b)) OVER () AS x FROM t GROUP BY s":  rows.GroupBy("s").Agg("sum(b) / sum(sum(b)) OVER () AS x"),
		"SELECT DISTINCT ON (a) * FROM t ORDER BY b DESC LIMIT 2":        rows.OrderBy("b DESC").DistinctOn("a").Limit(2),
		"SELECT *, rank() OVER (ORDER BY s) r FROM t ORDER BY b LIMIT 1": rows.OrderBy("b").With("r", "rank() OVER (ORDER BY s)").Limit(1),
	} {
		p.agree(t, q, text, false)
	}
}

// The files are read by several threads, and the middle one is a part of its own, since it has another column.
func TestTiesFollowTheOrderOfTheFiles(t *testing.T) {
	p, dir := newPair(t), t.TempDir()
	for i, more := range []string{"", "", ", 1 AS more", ""} {
		_, err := p.bare.Exec(fmt.Sprintf("COPY (SELECT id, {k: id %% 7} AS s%s FROM range(%d, %d) AS r(id)) TO %s (ROW_GROUP_SIZE 2048)",
			more, i*9000, (i+1)*9000, quote.Text(filepath.Join(dir, fmt.Sprint(i, ".parquet")))))
		require.NoError(t, err)
	}
	q := p.db.Read(dir).Flatten("s").Where("id % 2 = 0").With("step", "id - lag(id) OVER (PARTITION BY k)").GroupBy("step").Agg("count(*) AS n")
	p.agree(t, q, "FROM (VALUES (NULL, 7), (14, 17993)) AS v(step, n)", false)
}

// events has a table whose id is the order of its rows, and whose other columns have ties and NULLs.
func events(t *testing.T) pair {
	p, path := newPair(t), filepath.Join(t.TempDir(), "events.parquet")
	_, err := p.bare.Exec(`COPY (SELECT id, nullif(id * 7 % 3, 2) AS k, nullif(id * 11 % 7, 3) AS x, nullif(id * 5 % 13, 4) / 4 AS f,
		(nullif(id * 3 % 5, 1) * 0.75)::DECIMAL(6,2) AS price, DATE '2024-02-26' + nullif(id * 13 % 9, 0)::INTEGER AS day,
		TIMESTAMP '2024-02-28 10:00:00' + INTERVAL (id * 17 % 11 * 9) HOUR AS moment, chr(97 + nullif(id * 19 % 5, 2)::INTEGER) AS s
		FROM range(30) AS r(id)) TO ` + quote.Text(path))
	require.NoError(t, err)
	p.add(t, "events", path)
	return p
}

var (
	rankings    = []string{"rank()", "dense_rank()", "percent_rank()", "cume_dist()"}
	positionals = []string{"row_number()", "ntile(4)", "lag(x)", "lead(s, 2, 'none')", "lag(price, -1, 0.125)", "lead(x, 2 IGNORE NULLS)", "lag(f, 1, x IGNORE NULLS)", "lag(id, k)"}
	picks       = []string{"first_value(x@)", "last_value(s@)", "nth_value(day, 2@)", "first_value(x@ IGNORE NULLS)", "last_value(x@ IGNORE NULLS)", "nth_value(s, 2@ IGNORE NULLS)", "list(x@)"}
	totals      = []string{"count(*)", "count(x)", "sum(x)", "sum(price)", "avg(price)", "avg(f)", "min(s)", "max(f)", "sum(x) FILTER (s > 'a')", "count(DISTINCT s)", "sum(DISTINCT x) FILTER (f > 1)"}
	// distances has the offsets that fit each key of a RANGE frame.
	distances = map[string][]string{
		"x": {"0", "2", "1.5"}, "f": {"1", "0.25"}, "price": {"1", "0.755"}, "day": {"2", "INTERVAL 3 DAY"}, "moment": {"INTERVAL '20 hours'", "INTERVAL 1 DAY"},
	}
)

// randomWindow writes a window function, and the same with the ties broken by id wherever they matter.
func randomWindow(r *rand.Rand) (text, settled string) {
	one := func(options ...string) string { return options[r.IntN(len(options))] }
	key := one("x", "f", "price", "day", "moment")
	partition, order := one("", "PARTITION BY k", "PARTITION BY k, s > 'b'"), key+one("", " DESC", " NULLS FIRST", " DESC NULLS FIRST")
	over := func(order, frame string) string {
		return " OVER (" + partition + " ORDER BY " + order + " " + frame + ")"
	}
	unit, offsets := one("ROWS", "RANGE", "GROUPS"), []string{"0", "1", "3"}
	if unit == "RANGE" {
		offsets = distances[key]
	}
	start := one("UNBOUNDED PRECEDING", "UNBOUNDED PRECEDING", one(offsets...)+" PRECEDING", "CURRENT ROW")
	end := one("UNBOUNDED FOLLOWING", one(offsets...)+" FOLLOWING", "CURRENT ROW")
	if r.IntN(8) == 0 {
		start, end = "UNBOUNDED PRECEDING", one(offsets...)+" PRECEDING"
	}
	frame := unit + " BETWEEN " + start + " AND " + end + one("", "", "", "", "", " EXCLUDE CURRENT ROW")
	if r.IntN(4) == 0 {
		unit, frame = "RANGE", ""
	}
	total := order
	if unit == "ROWS" {
		total += ", id"
	}
	switch r.IntN(6) {
	case 0:
		text = one(rankings...) + over(order, "")
		return text, text
	case 1:
		call := one(positionals...)
		return call + over(order, ""), call + over(order+", id", "")
	case 2, 3:
		call, own := one(picks...), one("", "", " ORDER BY s DESC")
		keys := strings.TrimPrefix(own+", "+order+", id", ", ")
		return strings.Replace(call, "@", own, 1) + over(order, frame),
			strings.Replace(call, "@", " ORDER BY "+strings.TrimPrefix(keys, " ORDER BY "), 1) + over(total, frame)
	default:
		call := one(totals...)
		return call + over(order, frame), call + over(total, frame)
	}
}

// agreeOnWindows compares statements of several windows each. It leaves out those that the session refuses for a cluster.
func (p pair) agreeOnWindows(t *testing.T, statements int) {
	r, refused := rand.New(rand.NewPCG(1, 0)), 0
	const each = 6
	for range statements {
		var texts, settled []string
		for len(texts) < each {
			text, same := randomWindow(r)
			if _, err := p.db.SQL("SELECT "+text+" FROM events", p.tables).SQL(t.Context()); err != nil {
				require.ErrorContains(t, err, "on a cluster", text)
				refused++
				continue
			}
			texts, settled = append(texts, fmt.Sprint(text, " AS w", len(texts))), append(settled, fmt.Sprint(same, " AS w", len(texts)))
		}
		statement := func(items []string) string { return "SELECT id,\n" + strings.Join(items, ",\n") + "\nFROM events" }
		p.agree(t, p.db.SQL(statement(texts), p.tables), statement(settled), false)
	}
	assert.Less(t, refused, statements*each/2)
}

func TestRandomWindowsAgreeWithDuckDB(t *testing.T) {
	events(t).agreeOnWindows(t, testengine.Cases(100))
}

func TestRandomWindowsOnSpark(t *testing.T) {
	events(t).onSpark(t).agreeOnWindows(t, testengine.Sample(5))
}

func TestTheWindowTestsCallEveryFunction(t *testing.T) {
	calls := fmt.Sprint(rankings, positionals, picks, statementsOf(t, "windows"))
	for _, f := range plan.Functions() {
		if f.Is.Any(plan.Windowed) {
			assert.Contains(t, calls, string(f.Name)+"(")
		}
	}
}
