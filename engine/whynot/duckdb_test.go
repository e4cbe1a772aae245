package whynot_test

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

// readings has columns that could stand for each other, and whose types give one constant different values.
const readings = `SELECT id, (id * 5 % 7)::TINYINT AS small, (id * 3 % 8)::BIGINT AS large, ((id * 7 % 10) / 10)::FLOAT AS r,
	(id * 3 % 10) * 0.1e0 + 0.1e0 AS f, (id * 9 % 11 / 4)::DECIMAL(6,2) AS m, DATE '2024-02-27' + (id * 3 % 5)::INTEGER AS d,
	TIMESTAMP '2024-02-28' + INTERVAL (id * 19 % 60) HOUR AS ts, TIMESTAMPTZ '2024-02-28 00:00:00+00' + INTERVAL (id * 13 % 60) HOUR AS tz,
	chr(97 + (id * 2 % 5)::INTEGER) AS state
FROM (SELECT (range * 5 % 12) + 1 AS id FROM range(12))`

// bareDuckDB has the readings as the table t, in a session and in a DuckDB with nothing before it.
type bareDuckDB struct {
	*sql.DB
	db     *engine.Session
	tables engine.Tables
}

func openBoth(t *testing.T) bareDuckDB {
	bare, err := sql.Open("duckdb", "")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, bare.Close()) })
	path := filepath.Join(t.TempDir(), "t.parquet")
	_, err = bare.Exec(fmt.Sprintf("SET GLOBAL TimeZone = 'UTC'; COPY (%s) TO %s; CREATE VIEW t AS FROM %[2]s", readings, quote.Text(path)))
	require.NoError(t, err)
	db := open(t)
	return bareDuckDB{bare, db, engine.Tables{"t": db.Read(path)}}
}

func (b bareDuckDB) ids(t *testing.T, text string) (ids []int) {
	rows, err := b.Query(text)
	require.NoError(t, err, text)
	for rows.Next() {
		ids = append(ids, 0)
		require.NoError(t, rows.Scan(&ids[len(ids)-1]))
	}
	require.NoError(t, rows.Err(), text)
	return ids
}

// check runs each repair's SQL in bare DuckDB, where it must give the missing row and have the side effects that it claims.
func (b bareDuckDB) check(t *testing.T, q *engine.Frame, missing int, opts ...whynot.Option) (repairs int) {
	var before []int
	require.NoError(t, q.Scan(t.Context(), &before))
	opts = append(opts, whynot.Alternatives("small", "large", "r", "f", "m"), whynot.Alternatives("d", "ts", "tz"))
	for _, e := range explain(t, q, fmt.Sprintf("{id: %d}", missing), opts...).Explanations {
		for _, repair := range e.Repairs {
			after := b.ids(t, repair.Source())
			assert.Contains(t, after, missing, repair.Source())
			for _, side := range []struct {
				claimed  whynot.Range
				of, less []int
			}{{repair.Added, after, before}, {repair.Removed, before, after}} {
				n := int64(len(slices.DeleteFunc(slices.Clone(side.of), func(id int) bool { return slices.Contains(side.less, id) })))
				assert.True(t, side.claimed.Min <= n && n <= side.claimed.Max, "%s claims %v for %d rows", repair.Source(), side.claimed, n)
			}
			repairs++
		}
	}
	return repairs
}

// forms are queries that give each id at most once. They take two conditions, a key to partition by, and an order without ties.
var forms = []string{
	"SELECT id FROM t WHERE $1 QUALIFY row_number() OVER (PARTITION BY $3 ORDER BY $4) = 1",
	"SELECT id FROM (SELECT *, rank() OVER (ORDER BY $4) AS n FROM t WHERE $1) WHERE n <= 3 AND $2",
	"SELECT id FROM t WHERE $1 WINDOW w AS (PARTITION BY $3 ORDER BY $4) QUALIFY sum(small) OVER w > 4 OR lag(large) OVER w = 3",
	"SELECT id FROM t WHERE $1 QUALIFY large > avg(large) OVER (PARTITION BY $3)",
	"SELECT DISTINCT ON ($3) id FROM t WHERE $1 ORDER BY $4",
	"SELECT id FROM t WHERE $1 INTERSECT SELECT large FROM t WHERE $2",
	"SELECT id FROM t WHERE $1 EXCEPT ALL SELECT small FROM t WHERE $2",
	"SELECT coalesce(large, 12) AS id FROM t WHERE $1 GROUP BY ROLLUP (large) HAVING count(*) > 1",
	"SELECT id FROM t WHERE $2 OR id IN (SELECT large FROM t WHERE $1)",
	"SELECT id FROM t o WHERE $2 OR NOT EXISTS (FROM t WHERE large = o.id AND ($1))",
	"SELECT id FROM t WHERE $2 AND id > ALL (SELECT small FROM t WHERE $1)",
	"SELECT best AS id FROM (SELECT DISTINCT state AS s FROM t), LATERAL (SELECT id AS best FROM t WHERE state = s AND ($1) ORDER BY $4 LIMIT 1)",
}

func TestRepairsHoldInBareDuckDB(t *testing.T) {
	b, dice := openBoth(t), rand.New(rand.NewPCG(3, 4))
	pick := func(words ...string) string { return words[dice.IntN(len(words))] }
	test := func() string {
		column, constant := "state", func() string { return pick("'a'", "'b'", "'z'") }
		switch dice.IntN(5) {
		case 0, 1:
			column = pick("small", "large", "r", "f", "m")
			constant = func() string {
				return pick("0.7", "0.3", "2", "'0.7'", "'2.5'", "'1.254'", "0.30000000000000004", "0.7e0")
			}
		case 2, 3:
			column = pick("d", "ts", "tz")
			constant = func() string {
				return pick("'2024-02-29'", "'2024-02-29 10:00:00'", "DATE '2024-02-28'", "TIMESTAMP '2024-02-29 10:00'")
			}
		}
		form := pick(" = $1", " < $1", " >= $1", " <> $1", " IN ($1, $2)", " BETWEEN $1 AND $2")
		return column + strings.NewReplacer("$1", constant(), "$2", constant()).Replace(form)
	}
	repairs := 0
	for range testengine.Cases(*oracleCases * 3 / 4) {
		conditions := make([]string, 1+dice.IntN(2))
		for i := range conditions {
			conditions[i] = test()
		}
		form := pick("SELECT id FROM t WHERE $1", "SELECT id FROM t WHERE $1", "SELECT id FROM t WHERE $1 LIMIT 3")
		if dice.IntN(2) == 0 {
			form = pick(forms...)
		}
		text := strings.NewReplacer("$1", strings.Join(conditions, pick(" AND ", " OR ")), "$2", test(),
			"$3", pick("state", "small % 2", "d"), "$4", pick("large", "r", "ts")+pick("", " DESC")+", id").Replace(form)
		q, present := b.db.SQL(text, b.tables), b.ids(t, text)
		if missing := 1 + dice.IntN(12); !slices.Contains(present, missing) {
			repairs += b.check(t, q, missing) + b.check(t, q, missing, whynot.Quick())
		}
	}
	t.Logf("%d repairs were run", repairs)
	assert.Greater(t, repairs, testengine.Cases(*oracleCases))
}

func TestASwapReadsTheConstantAsDuckDBDoes(t *testing.T) {
	b := openBoth(t)
	ids := b.ids(t, "SELECT id FROM t WHERE d = DATE '2024-02-29' AND ts >= TIMESTAMP '2024-02-29 10:00:00'")
	require.NotEmpty(t, ids)
	q := b.db.SQL("SELECT id FROM t WHERE ts < '2024-02-29 10:00:00'", b.tables)
	assert.Positive(t, b.check(t, q, ids[0]))
	assert.Positive(t, b.check(t, q, ids[0], whynot.Quick()))
}

func TestASliceIsWrittenOutAsDuckDBTakesIt(t *testing.T) {
	b := openBoth(t)
	for _, list := range []string{"($1)", "$1"} {
		q := b.db.SQL("SELECT id FROM t WHERE id > 5 AND state IN "+list, b.tables, []string{"a", "c"})
		assert.Positive(t, b.check(t, q, 1))
	}
}

func TestTheFirstRepairKeepsTheRowsThatAreRight(t *testing.T) {
	b := openBoth(t)
	for _, c := range [][3]string{
		{"SELECT id FROM t WHERE state = 'a'", `{id: 3}`, "state IN ('a', 'b')"},
		{"SELECT id FROM t WHERE 'a' = state", `{id: 3}`, "state IN ('a', 'b')"},
		{"SELECT id FROM t WHERE id + 1 = 2", `{id: 3}`, "id + 1 IN (2, 4)"},
		{"SELECT id FROM t WHERE state = 'a' OR state = 'c'", `{id: 3}`, "state = 'a' OR state IN ('c', 'b')"},
		{"SELECT state, count(*) AS n FROM t WHERE state = 'a' GROUP BY state", `{state: "b", n: 2}`, "state IN ('a', 'b')"},
		{"SELECT id FROM t WHERE state <> 'b'", `{id: 3}`, "true"},
		{"SELECT id FROM t WHERE state = 'B'", `{id: 3}`, "state = 'b'"}, // no row is right
	} {
		for _, speed := range []whynot.Option{{}, whynot.Quick()} {
			report := explain(t, b.db.SQL(c[0], b.tables), c[1], speed)
			require.NotEmpty(t, report.Explanations, c[0])
			assert.Equal(t, c[2], report.Explanations[0].Repairs[0].Changes[0].After, c[0])
		}
	}
}
