package database_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

// typed gives the type of a frame's one column, and its values as the engine spells them.
func typed(t *testing.T, f *engine.Frame) string {
	t.Helper()
	schema, err := f.Schema(t.Context())
	require.NoError(t, err)
	return schema.Columns[0].Type + ": " + rows(t, f.Select("CAST("+engine.Name(schema.Columns[0].Name)+" AS TEXT)"))
}

func TestSQLiteKeepsEachValueOrRefusesItsColumn(t *testing.T) {
	cases := []struct{ declared, values, want string }{
		{"INTEGER", "1, NULL, 9223372036854775807", "integer: 1; <nil>; 9223372036854775807"},
		{"INTEGER", "1, 2.5", "float: 1.0; 2.5"},
		{"INTEGER", "'n/a'", "text: n/a"},
		{"INTEGER", "1, ''", `refused: such as 1 and ""`},
		{"INTEGER", "9007199254740993, 0.5", "refused: such as 9007199254740993 and 0.5"},
		{"REAL", "0.1, 1e999", "float: 0.1; inf"},
		{"TEXT", "'007', '', 7", "text: 007; ; 7"},
		{"TEXT", "'a', CAST(x'e9' AS TEXT)", "refused: not UTF-8"},
		{"TEXT", "'a' || char(0) || 'b'", "text: a\x00b"},
		{"", "1, '1'", `refused: such as 1 and "1"`},
		{"", "NULL", "null: <nil>"},
		{"BLOB", "x'', x'00ff'", `bytes: ; \x00\xFF`},
		{"BOOLEAN", "1, 0", "boolean: true; false"},
		{"BOOLEAN", "1, 2", "integer: 1; 2"},
		{"NUMERIC(4,2)", "0.99, 3", "decimal(4,2): 0.99; 3.00"},
		{"NUMERIC(4,2)", "-12345.5", "decimal(38,2): -12345.50"},
		{"NUMERIC(4,2)", "0.999", "float: 0.999"},
		{"DATE", "'2024-02-29'", "date: 2024-02-29"},
		{"DATE", "'2023-02-29'", "text: 2023-02-29"},
		{"DATE", "'2024-02-29', '2024-03-01 10:30'", "timestamp: 2024-02-29 00:00:00; 2024-03-01 10:30:00"},
		{"DATETIME", "'2024-01-01T00:30:00.25+02:00', '2024-01-01 01:02:03Z'", "timestamp: 2023-12-31 22:30:00.25; 2024-01-01 01:02:03"},
		{"DATETIME", "'2024-01-01 00:00:00.123456789'", "text: 2024-01-01 00:00:00.123456789"},
		{"DATETIME", "'2024-01-01 10:00:00.000 +00:00', '2024-01-01 10:00 -02:00'", "timestamp: 2024-01-01 10:00:00; 2024-01-01 12:00:00"},
		{"DATETIME", "1700000000", "integer: 1700000000"},
		{"DATETIME", "'01/02/2024'", "text: 01/02/2024"},
	}
	script := "BEGIN;"
	name := func(i int) string { return "t" + strings.Repeat("x", i) }
	for i, c := range cases {
		script += "CREATE TABLE " + name(i) + " (v " + c.declared + ", ok DEFAULT 1); INSERT INTO " + name(i) + " (v) VALUES (" + strings.ReplaceAll(c.values, ", ", "), (") + ");"
	}
	db := attached(t, "s", write(t, "sqlite", filepath.Join(t.TempDir(), "s.duckdb"), script+"COMMIT"))
	for i, c := range cases {
		table := db.Table(name(i))
		if reason, refused := strings.CutPrefix(c.want, "refused: "); refused {
			assert.Contains(t, failure(t, table), `column "v" of s.main.`+name(i)+" cannot be read", c)
			assert.Contains(t, failure(t, table), reason, c)
			assert.Equal(t, "1; 1", rows(t, table.Select("ok")), c)
		} else {
			assert.Equal(t, c.want, typed(t, table.Select("v")), c)
		}
	}
	mixed := engine.Tables{"m": db.Table(name(3))}
	assert.Equal(t, "1", rows(t, db.SQL("WITH a AS (SELECT * FROM m) SELECT sum(TRY_CAST(v AS INT)) FROM a", mixed)))
	assert.Equal(t, "1; ", rows(t, db.SQL("SELECT v::TEXT FROM m", mixed)))
	assert.Equal(t, "1", rows(t, db.SQL("SELECT ok FROM (SELECT *, row_number() OVER (ORDER BY ok) AS n FROM m LIMIT 5) WHERE n = 1", mixed)))
	for _, query := range []string{
		"SELECT ok FROM m WHERE v = 1", "SELECT ok FROM m WHERE v < '5'", "SELECT ok FROM m ORDER BY v", "SELECT count(*) FROM (SELECT DISTINCT * FROM m)",
		"SELECT count(*) FROM m GROUP BY v", "SELECT 1 FROM m a JOIN m b USING (v)", "SELECT ok FROM m WHERE '1' IN (SELECT v FROM m)",
		"SELECT sum(v) FROM m", "SELECT v + 1 FROM m",
	} {
		assert.Contains(t, failure(t, db.SQL(query, mixed)), `column "v" of`, query)
	}
}

func TestSQLiteIsReadAsItIsNow(t *testing.T) {
	for _, mode := range []string{"DELETE", "WAL"} {
		made := write(t, "sqlite", filepath.Join(t.TempDir(), "made"), "PRAGMA journal_mode = "+mode+`;
			CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT); CREATE INDEX by_name ON t (name); INSERT INTO t VALUES (1, 'b'), (2, 'a');
			CREATE VIEW v AS SELECT count(*) AS n FROM t`)
		path := filepath.Join(filepath.Dir(made), "a #%20?mode=rwc.db")
		require.NoError(t, os.Rename(made, path))
		require.NoError(t, os.Symlink(path, made))
		db := attached(t, "s", path)
		assert.Equal(t, "b; a", rows(t, db.Table("t").Select("name")), "not in the order of the index")
		release := holding(t, "sqlite", made, "INSERT INTO t VALUES (3, 'c')")
		assert.Equal(t, "b, 3; a, 3; c, 3", rows(t, db.SQL("SELECT name, n FROM t, v ORDER BY id", nil)))
		release()
		release = holding(t, "sqlite", made, "BEGIN EXCLUSIVE; DELETE FROM t")
		if mode == "WAL" {
			assert.Equal(t, "3", rows(t, db.Table("v")))
		} else {
			assert.Contains(t, failure(t, db.Table("v")), "is locked by another process")
		}
		release()
	}
}

func TestATargetThatIsNoDatabase(t *testing.T) {
	db, folder := testengine.Embedded(t), t.TempDir()
	file := func(name, content string) string {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o644))
		return filepath.Join(folder, name)
	}
	for target, want := range map[string]string{
		filepath.Join(folder, "missing.duckdb"): "missing.duckdb: no such file",
		folder:                                  "it is not a file",
		"":                                      "the target is empty",
		file("text.db", "a,b\n1,2\n"):           "neither a DuckDB nor a SQLite database",
		file("empty.db", ""):                    "neither a DuckDB nor a SQLite database",
		file("cut.db", "SQLite format 3\x00"+strings.Repeat("x", 200)):  "cut.db cannot be read",
		file("cut.duckdb", "12345678DUCK"+strings.Repeat("\x00", 5000)): "cut.duckdb cannot be opened",
	} {
		assert.ErrorContains(t, db.Attach(t.Context(), "a", target), want)
	}
	assert.NoFileExists(t, filepath.Join(folder, "missing.duckdb"))
	assert.ErrorContains(t, db.Attach(t.Context(), "shop.duckdb", "shop"), "the name comes first")
	assert.Contains(t, failure(t, db.Table("t")), "Attach a database")
}

func TestSQLiteRowsComeInOneOrderWhicheverColumnsAreRead(t *testing.T) {
	for _, kind := range []string{"", "WITHOUT ROWID"} {
		path := write(t, "sqlite", filepath.Join(t.TempDir(), "s.db"), "CREATE TABLE t (a INTEGER PRIMARY KEY, b INT, c TEXT) "+kind+
			"; CREATE INDEX by_b ON t (b); INSERT INTO t VALUES (1, 9, 'x'), (2, 8, 'y')")
		for column, want := range map[string]string{"a": "1; 2", "b": "9; 8", "c": "x; y"} {
			assert.Equal(t, want, rows(t, attached(t, "s", path).Table("t").Select(column)), kind)
		}
	}
}

func TestASQLiteViewIsInterruptedAfterItsFirstRow(t *testing.T) {
	db := attached(t, "s", write(t, "sqlite", filepath.Join(t.TempDir(), "s.db"),
		"CREATE VIEW endless AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n WHERE i = 1"))
	ctx, cancel := context.WithCancel(t.Context())
	defer time.AfterFunc(200*time.Millisecond, cancel).Stop()
	_, err := db.Table("endless").Collect(ctx)
	assert.ErrorIs(t, err, context.Canceled)
}
