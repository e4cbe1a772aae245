package database_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testpostgres"
)

// server is PostgreSQL with a connection of the test's own.
type server struct {
	testpostgres.Server
	conn *pgx.Conn
}

func (s server) run(t *testing.T, script string) {
	t.Helper()
	_, err := s.conn.PgConn().Exec(t.Context(), script).ReadAll()
	require.NoError(t, err)
}

// others counts the product's connections that are within a transaction.
func (s server) others(t *testing.T, condition string) (n int) {
	assert.NoError(t, s.conn.QueryRow(t.Context(), "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'wherefore' AND xact_start IS NOT NULL AND "+condition).Scan(&n))
	return n
}

var fetch = regexp.MustCompile(`execute <unnamed>: SELECT ((?:"\w+"(?:, )?)*) FROM "\w+"\."(\w+)"`)

// fetches lists the tables and the columns that the server is asked for during a call.
func (s server) fetches(t *testing.T, do func()) (asked []string) {
	before, err := os.ReadFile(s.Log)
	require.NoError(t, err)
	do()
	after, err := os.ReadFile(s.Log)
	require.NoError(t, err)
	for _, found := range fetch.FindAllStringSubmatch(string(after[len(before):]), -1) {
		asked = append(asked, found[2]+"("+strings.ReplaceAll(found[1], `"`, "")+")")
	}
	return asked
}

func TestPostgreSQL(t *testing.T) {
	s := server{Server: testpostgres.Start(t)}
	var err error
	s.conn, err = pgx.Connect(t.Context(), s.URL())
	require.NoError(t, err)
	s.run(t, `ALTER DATABASE postgres SET TIME ZONE -5.5; ALTER DATABASE postgres SET DateStyle = 'SQL, DMY';
		ALTER DATABASE postgres SET IntervalStyle = iso_8601; ALTER DATABASE postgres SET extra_float_digits = -3`)
	t.Run("types", s.types)
	t.Run("columns", s.columns)
	t.Run("snapshot", s.snapshot)
	t.Run("reloads", s.reloads)
	t.Run("moved rows", s.movedRows)
	t.Run("passwords", s.passwords)
	t.Run("interrupt", s.interrupt)
	t.Run("questions", func(t *testing.T) {
		s.run(t, shop)
		ask(t, attached(t, "shop", s.URL()), true, func(script string) {
			assert.Zero(t, s.others(t, "true"))
			s.run(t, script)
		})
	})
}

func (s server) types(t *testing.T) {
	cases := []struct{ declared, values, want string }{
		{"int2", "-32768 | NULL", "integer: -32768; <nil>"},
		{"int8", "9223372036854775807", "integer: 9223372036854775807"},
		{"bool", "true | false", "boolean: true; false"},
		{"float4", "0.1 | 'NaN' | '-Infinity'", "float: 0.1; nan; -inf"},
		{"float8", "0.1::float8 + 0.2", "float: 0.30000000000000004"},
		{"numeric(38,10)", "1234567890123456789012345678.0123456789", "decimal(38,10): 1234567890123456789012345678.0123456789"},
		{"numeric", "1.50 | -12345678901234567890123456789.1", "decimal(38,2): 1.50; -12345678901234567890123456789.10"},
		{"numeric", "1.0 / 3 | 10", "decimal(38,20): 0.33333333333333333333; 10.00000000000000000000"},
		{"numeric", "150 / 100.0", "decimal(38,6): 1.500000"},
		{"numeric", "NULL", "decimal(38,0): <nil>"},
		{"numeric(60,50)", "0.25", "decimal(38,6): 0.250000"},
		{"numeric(3,-2)", "12300", "decimal(38,0): 12300"},
		{"numeric", "1e30 | 1e-10", "refused: need 41 digits"},
		{"numeric", "1 | 'NaN'", "refused: NaN"},
		{"numeric", "'-Infinity'", "refused: infinity"},
		{"numeric(5,2)", "'NaN'", `refused: "NaN"`},
		{"money", "1234.56", "decimal(38,2): 1234.56"},
		{"price", "1.5", "decimal(6,2): 1.50"},
		{"char(4)", "'ab'", "text: ab"},
		{"text", `'é, "x" BC' | ''`, `text: é, "x" BC; `},
		{"bytea", `'\x00ff' | ''`, `bytes: \x00\xFF; `},
		{"date", "'2024-02-03' | '0044-03-15 BC' | 'infinity'", "date: 2024-02-03; 0044-03-15 (BC); infinity"},
		{"timestamp", "'2024-02-03 04:05:06.000007' | '0044-03-15 12:00 BC'", "timestamp: 2024-02-03 04:05:06.000007; 0044-03-15 (BC) 12:00:00"},
		{"timestamptz", "'2024-01-01 00:30+02' | '1500-01-01 00:00+00' | '-infinity'", "timestamp: 2023-12-31 22:30:00+00; 1500-01-01 00:00:00+00; -infinity"},
		{"time", "'24:00' | '01:02:03.5'", "time: 24:00:00; 01:02:03.5"},
		{"timetz", "'01:02+05:30'", "timetz: 01:02:00+05:30"},
		{"interval", "'-14 months 3 days -100:00:00.5' | '-1 day 2 hours' | '0'", "interval: -1 year -2 months 3 days -100:00:00.5; -1 day 02:00:00; 00:00:00"},
		{"uuid", "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'", "uuid: a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
		{"jsonb", `'{"n": 12345678901234567890.10}' | 'null'`, `text: {"n": 12345678901234567890.10}; null`},
		{"mood", "'ok'", "enum('sad', 'ok'): ok"},
		{"mood[]", "'{ok,NULL}' | '{}'", "list<enum('sad', 'ok')>: [ok, NULL]; []"},
		{"inet", "'10.0.0.1'", "text: 10.0.0.1"},
		{"int4[]", "'{1,NULL}' | '{}' | NULL", "list<integer>: [1, NULL]; []; <nil>"},
		{"int4[]", "'{{1,2},{3,4}}' | '{}'", "list<list<integer>>: [[1, 2], [3, 4]]; []"},
		{"text[]", `ARRAY['a,b', 'NULL', NULL, '"', '']`, `list<text>: ['a,b', 'NULL', NULL, '"', '']`},
		{"numeric[]", "'{12345678901234567890.123,1}'", "list<decimal(38,3)>: [12345678901234567890.123, 1.000]"},
		{"price[]", "'{1.5}'", "list<decimal(6,2)>: [1.50]"},
		{"bool[]", "'{t,f}'", "list<boolean>: [true, false]"},
		{"timestamptz[]", `'{"2024-01-01 00:30+02"}'`, "list<timestamp>: ['2023-12-31 22:30:00+00']"},
		{"jsonb[]", `ARRAY['{"a": "b"}', '"c"']::jsonb[]`, `list<text>: [{"a": "b"}, "c"]`},
		{"int4[]", "'{1}' | '{{1}}'", "refused: different numbers of dimensions"},
		{"int4[]", "'[0:1]={1,2}'", "refused: index 1"},
		{"point", "'(1,2)'", "refused: no type here for point"},
		{"int4range", "'[1,2)'", "refused: no type here for int4range"},
	}
	script := "CREATE SCHEMA types; CREATE TYPE mood AS ENUM ('sad', 'ok'); CREATE DOMAIN price AS numeric(6,2);"
	for i, c := range cases {
		script += fmt.Sprintf("CREATE TABLE types.t%d (v %s, ok int DEFAULT 1);", i, c.declared)
		for value := range strings.SplitSeq(c.values, " | ") {
			script += fmt.Sprintf("INSERT INTO types.t%d (v) VALUES (%s);", i, value)
		}
	}
	s.run(t, script)
	db := attached(t, "pg", s.URL())
	for i, c := range cases {
		t.Run(c.declared, func(t *testing.T) {
			table := db.Table(fmt.Sprint("t", i))
			if reason, refused := strings.CutPrefix(c.want, "refused: "); refused {
				assert.Regexp(t, `column "v" .*cannot be read.*`+reason, failure(t, table))
				assert.Equal(t, "1", rows(t, table.Select("ok").Distinct()))
			} else {
				assert.Equal(t, c.want, typed(t, table.Select("v")))
			}
		})
	}
}

func (s server) columns(t *testing.T) {
	s.run(t, `CREATE TABLE wide AS SELECT n AS a, n % 3 AS b, n * 2 AS c, 'x' AS d FROM generate_series(1, 9) n;
		CREATE VIEW failing AS SELECT a, 1.0 / (a - 1) AS ratio, a * 0.5 AS half FROM wide;
		CREATE TABLE "Wide" AS SELECT 1 AS "A", 2 AS a; CREATE USER clerk PASSWORD 'desk'; GRANT SELECT (a) ON wide TO clerk`)
	for query, want := range map[string]string{
		"WITH w AS (SELECT * FROM wide), x AS (SELECT * FROM w WHERE b = 1) SELECT sum(a) FROM x":         "wide(a, b)",
		"WITH w AS (SELECT * FROM wide) SELECT l.a FROM w l JOIN w r ON l.a = r.c":                        "wide(a, c)",
		"SELECT a FROM (SELECT * FROM wide UNION ALL SELECT * FROM wide) ORDER BY b LIMIT 2":              "wide(a, b)",
		"SELECT a FROM wide WHERE EXISTS (SELECT * FROM wide o WHERE o.b = wide.a)":                       "wide(a, b)",
		"SELECT a FROM (SELECT *, rank() OVER (ORDER BY b) AS n FROM wide) WHERE n = 1":                   "wide(a, b)",
		"SELECT a FROM (SELECT *, row_number() OVER (PARTITION BY b ORDER BY a) n FROM wide) WHERE n = 1": "wide(a, b)",
		"SELECT count(*) FROM wide": "wide()",
	} {
		db := attached(t, "pg", s.URL())
		assert.Equal(t, []string{want}, s.fetches(t, func() { rows(t, db.SQL(query, nil)) }), query)
	}

	s.run(t, "CREATE VIEW long AS SELECT n, 1 / (n - 900000) AS late FROM (SELECT generate_series(1, 1000000) AS n) AS numbers")
	assert.Contains(t, shown(t, attached(t, "pg", s.URL()).Table("long")), "late", "a preview stops long before the row that fails")

	const query = "SELECT b, sum(a) AS total FROM wide WHERE a > 7 GROUP BY b"
	for name, question := range map[string]func(*engine.Session, *engine.Frame) (any, error){
		"Audit": func(_ *engine.Session, q *engine.Frame) (any, error) { return why.Audit(t.Context(), q) },
		"Trace": func(_ *engine.Session, q *engine.Frame) (any, error) { return why.Trace(t.Context(), q, nil) },
		"Diff": func(db *engine.Session, q *engine.Frame) (any, error) {
			return why.Diff(t.Context(), q, db.SQL(strings.Replace(query, "a > 7", "c > 7", 1), nil))
		},
		"Explain": func(_ *engine.Session, q *engine.Frame) (any, error) {
			return whynot.Explain(t.Context(), q, whynot.Pattern("{b: 1}"))
		},
	} {
		db := attached(t, "pg", s.URL())
		assert.Len(t, s.fetches(t, func() {
			_, err := question(db, db.SQL(query, nil))
			require.NoError(t, err)
		}), 1, name)
	}

	db := attached(t, "pg", s.URL(), "clerk", fmt.Sprintf("host=127.0.0.1 port=%d user=clerk password=desk dbname=postgres", s.Port))
	assert.Equal(t, "22.5", rows(t, db.Table("pg.failing").Agg("sum(half)")))
	assert.Contains(t, failure(t, db.Table("pg.failing")), "division by zero")
	assert.Equal(t, "1, 2", rows(t, db.Table(`pg."Wide"`).Select("A_1", "a_2")))
	assert.Contains(t, failure(t, db.Table(`pg."Wide"`).Select("a")), `no column "a"`)
	assert.Equal(t, "1", rows(t, db.Table("clerk.wide").Limit(1)))
	assert.Contains(t, failure(t, db.Table("clerk.failing")), "permission denied")
}

func (s server) snapshot(t *testing.T) {
	s.run(t, `CREATE TABLE debit AS SELECT 1 AS n, 1 AS m; CREATE TABLE credit AS SELECT 1 AS n; CREATE SEQUENCE counter;
		CREATE VIEW counting AS SELECT nextval('counter')`)
	db := attached(t, "pg", s.URL())
	ctx, end := lazy.Begin(t.Context())
	one := func(ctx context.Context, query string) (n int) {
		require.NoError(t, db.SQL(query, nil).Scan(ctx, &n))
		return n
	}
	assert.Equal(t, 1, one(ctx, "SELECT n FROM debit"))
	s.run(t, "UPDATE debit SET n = 2, m = 2; UPDATE credit SET n = 2")
	_, err := db.Table("counting").Collect(ctx)
	assert.ErrorContains(t, err, "read-only transaction")
	assert.Equal(t, 2, one(ctx, "SELECT m + credit.n FROM debit, credit"))
	assert.Equal(t, 4, one(t.Context(), "SELECT m + credit.n FROM debit, credit"))
	end()
	assert.Zero(t, s.others(t, "true"))
}

// A snapshot that is older than a table's storage sees no rows in it.
func (s server) reloads(t *testing.T) {
	s.run(t, `CREATE SCHEMA loads; SET search_path = loads; CREATE TABLE steady AS SELECT 1 AS n; CREATE INDEX ON steady (n);
		CREATE TABLE loaded AS SELECT 1 AS n; CREATE TABLE swapped AS SELECT 1 AS n; CREATE TABLE spare (n int); CREATE VIEW above AS TABLE loaded;
		CREATE FUNCTION total() RETURNS bigint LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT sum(n) FROM loads.loaded); END';
		CREATE VIEW calling AS SELECT total() AS n`)
	defer s.run(t, "RESET search_path")
	db := attached(t, "pg", s.URL())
	const reload = "TRUNCATE loaded; INSERT INTO loaded VALUES (1)"
	for _, c := range []struct{ table, script string }{
		{"loaded", reload}, {"above", reload}, {"calling", reload},
		{"swapped", "ALTER TABLE swapped ALTER n TYPE bigint"},
		{"swapped", "DROP TABLE swapped; CREATE TABLE swapped AS SELECT 1 AS n"},
		{"swapped", "INSERT INTO spare VALUES (1); DROP TABLE swapped; ALTER TABLE spare RENAME TO swapped"},
	} {
		ctx, end := lazy.Begin(t.Context())
		_, err := db.Table("no such table").Schema(ctx) // which starts the snapshot
		require.Error(t, err)
		s.run(t, c.script+"; REINDEX TABLE steady")
		_, err = db.Table(c.table).Collect(ctx)
		assert.ErrorContains(t, err, "reloaded or replaced", c)
		_, err = db.Table("steady").Collect(ctx)
		assert.NoError(t, err, c)
		end()
		assert.Equal(t, "1", rows(t, db.Table(c.table)), c)
	}
}

func (s server) movedRows(t *testing.T) {
	s.run(t, "CREATE TABLE visits AS SELECT n, 0 AS seen FROM generate_series(1, 4) n")
	lineage, err := why.Trace(t.Context(), attached(t, "pg", s.URL()).SQL("SELECT n, lag(n) OVER (ORDER BY n) AS last FROM visits", nil), whynot.Pattern("{n: 2}"))
	require.NoError(t, err)
	require.Equal(t, "1, 0, 1; 2, 0, 1", rows(t, lineage.Source("visits")))
	s.run(t, "UPDATE visits SET seen = 0 WHERE n = 1")
	assert.Contains(t, failure(t, lineage.Source("visits")), "has changed since")
}

func (s server) passwords(t *testing.T) {
	db, address := testengine.Embedded(t), fmt.Sprint("127.0.0.1:", s.Port)
	t.Setenv("PGHOST", "127.0.0.1") // so a target that names no server means the test's own
	t.Setenv("PGPORT", fmt.Sprint(s.Port))
	t.Setenv("PGUSER", "postgres")
	t.Setenv("PGPASSFILE", filepath.Join(t.TempDir(), "pgpass"))
	for _, target := range []string{
		"postgres://postgres:hunter2@" + address, "postgres://postgres:hunter2@127.0.0.1:port", "postgres://postgres:a@hunter2@" + address,
		"postgres://" + address + "/hunter2@" + address, "postgres://postgres:%zhunter2@" + address, "postgres://?password=hunter2&sslmode=odd",
		"user= password=hunter2", "user=postgres;password=hunter2", "postgres://postgres:" + s.Password + "@" + address + "/postgres&password=hunter2",
		"password=hunter2", "password='hunter2", "password=a hunter2", "mysql://root:hunter2@" + address, "jdbc:postgresql://" + address + "?password=hunter2",
	} {
		for _, err := range []error{db.Attach(t.Context(), "pg", target), db.Attach(t.Context(), target, "pg")} {
			require.Error(t, err, target)
			assert.NotContains(t, fmt.Sprintf("%v %#v", err, err), "hunter2")
		}
	}
	assert.NotContains(t, failure(t, db.Table("postgres://postgres:hunter2@"+address)), "hunter2")
	assert.ErrorContains(t, db.Attach(t.Context(), "pg", "password=hunter2"), "password authentication failed")

	require.NoError(t, os.WriteFile(os.Getenv("PGPASSFILE"), []byte(address+":*:postgres:"+s.Password+"\n"), 0o600))
	assert.NoError(t, db.Attach(t.Context(), "pg", "postgresql://"))
	require.NoError(t, os.Remove(os.Getenv("PGPASSFILE")))
	t.Setenv("PGPASSWORD", s.Password)
	assert.NoError(t, db.Attach(t.Context(), "pg", "dbname=postgres"))
}

func (s server) interrupt(t *testing.T) {
	s.run(t, "CREATE VIEW endless AS SELECT n, pg_sleep(CASE WHEN n > 20000 THEN 3600 ELSE 0 END)::text AS nap FROM generate_series(1, 30000) n")
	db := attached(t, "pg", s.URL())
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	failed := make(chan error)
	go func() {
		_, err := db.Table("endless").Collect(ctx)
		failed <- err
	}()
	require.Eventually(t, func() bool { return s.others(t, "wait_event = 'PgSleep'") == 1 }, time.Minute, 10*time.Millisecond)
	cancel()
	assert.ErrorIs(t, <-failed, context.Canceled)
	require.Eventually(t, func() bool { return s.others(t, "true") == 0 }, time.Minute, 10*time.Millisecond)
}
