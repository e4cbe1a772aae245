package main

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/wherefore-kernel/wherefore/cmd/wherefore/internal/sqlaudit"
	"github.com/wherefore-kernel/wherefore/internal/testkit/manual"
)

// audit runs the command in a new folder with some files and a table, and returns its status and both its outputs.
func audit(t *testing.T, files map[string]string, args string) (status exitStatus, stdout, stderr string) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("orders.csv", []byte("id,coupon\n1,\n2,VIP\n"), 0o644))
	for name, text := range files {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
	}
	return runCommand("audit " + args + " --table orders=orders.csv")
}

func runCommand(args string) (status exitStatus, stdout, stderr string) {
	var out, remarks strings.Builder
	root := rootCommand()
	root.SetOut(&out)
	root.SetErr(&remarks)
	root.SetArgs(strings.Fields(args))
	return execute(root), out.String(), remarks.String()
}

// labelled gives the place and the kind of each line.
func labelled(output string) []string {
	return regexp.MustCompile(`(?m)^[\w.]+(:\d+:\d+)?: [a-z-]+`).FindAllString(output, -1)
}

const nullComparison = "SELECT id FROM orders WHERE coupon = NULL"

func TestAuditPlacesFindingsHoweverTheFileWasSaved(t *testing.T) {
	const text = "-- Größe; it's a comment\nSELECT ';' AS \"a;\" FROM orders; /* ; */ ;\n\n" +
		"SELECT 1;\tSELECT 'é😀' FROM orders WHERE coupon = NULL;\nSELECT id\nFROM orders\n\tWHERE coupon = NULL;\n-- the end"
	utf16 := func(order unicode.Endianness) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		require.NoError(t, err)
		return encoded
	}
	for name, saved := range map[string]string{
		"plain": text, "BOM": "\ufeff" + text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "CR": strings.ReplaceAll(text, "\n", "\r"),
		"UTF-16LE": utf16(unicode.LittleEndian), "UTF-16BE": utf16(unicode.BigEndian),
	} {
		status, out, remarks := audit(t, map[string]string{"q.sql": saved}, "q.sql")
		assert.Equal(t, auditFound, status, name)
		assert.Equal(t, []string{"q.sql:4:41: null-comparison", "q.sql:7:8: null-comparison"}, labelled(out), name)
		assert.Regexp(t, "^Audited 4 queries: 2 findings.*`-- wherefore:accept null-comparison`", remarks, name)
	}
}

func TestTheManualsAudit(t *testing.T) {
	const page = "docs/regression.md"
	accepted, want := manual.Example(t, page, "SELECT o.channel"), manual.Example(t, page, "revenue.sql:")
	args := strings.TrimPrefix(manual.Example(t, page, "wherefore audit"), "wherefore")
	data := os.DirFS(manual.Checkout("notebooks/data"))
	t.Chdir(t.TempDir())
	require.NoError(t, os.CopyFS("data", data))
	for text, want := range map[string]string{accepted: "", strings.ReplaceAll(accepted, "wherefore:", ""): want} {
		require.NoError(t, os.WriteFile("revenue.sql", []byte(text), 0o644))
		status, out, _ := runCommand(args)
		assert.Equal(t, want, out)
		assert.Equal(t, want != "", status == auditFound)
	}
}

func TestAuditOfOneFile(t *testing.T) {
	for _, c := range []struct {
		text   string
		status exitStatus
		want   []string
		says   string
	}{
		{"SELECT id FROM orders;", 0, nil, "Audited 1 query: 0 findings.\n"},
		{nullComparison + "; -- wherefore:accept fan-out, NULL-comparison since it is a test", 0, []string{"q.sql:1:47: note"}, "0 findings, 1 accepted"},
		{"/* wherefore: accept null-comparison */\n\n" + nullComparison, 0, nil, "1 accepted"},
		{nullComparison + " -- wherefore:accept last-day", 1, []string{"q.sql:1:29: null-comparison", "q.sql:1:46: note"}, "line 1 has no such finding"},
		{"SELECT 1; -- wherefore:accept null-comparison\n" + nullComparison, 1, []string{"q.sql:2:29: null-comparison", "q.sql:1:14: note"}, ""},
		{nullComparison + " AND '-- wherefore:accept null-comparison' <> ''", 1, []string{"q.sql:1:29: null-comparison"}, ""},
		{nullComparison + " -- wherefore:accept", 2, []string{"q.sql:1:29: null-comparison", "q.sql:1:46: error"}, "name the kind"},
		{
			"DROP VIEW IF EXISTS v;\nCREATE OR REPLACE VIEW main.v (n) AS\n" + nullComparison + ";\nSELECT n FROM v;",
			1, []string{"q.sql:3:29: null-comparison", "q.sql:1:1: note"}, "Audited 2 queries",
		},
		{"INSERT INTO t (id)\n" + nullComparison, 1, []string{"q.sql:2:29: null-comparison", "q.sql:1:1: note"}, "audited but not run"},
		{"COPY (\n" + nullComparison + ") TO 'out.csv'", 1, []string{"q.sql:2:29: null-comparison"}, ""},
		{"CREATE TABLE t AS SELECT nope FROM orders;\nFROM t", 2, []string{"q.sql:1:26: error", "q.sql:2:1: error"}, "the error in its table t"},
		{"SELECT 1;\n SELEC 1;\n" + nullComparison, 2, []string{"q.sql:3:29: null-comparison", "q.sql:2:2: error"}, "1 finding, 1 error"},
		{nullComparison + ";\nSELECT 'open;", 2, []string{"q.sql:1:29: null-comparison", "q.sql:2:8: error"}, "never closed"},
		{"\nDELETE FROM orders", 2, []string{"q.sql:2:1: error"}, "only SELECT"},
		{"CREATE VIEW", 2, []string{"q.sql:1:8: error"}, "syntax error"},
		{"SELECT *\nFROM ordres", 2, []string{"q.sql:2:6: error"}, `did you mean "orders"`},
		{"FROM {{ ref('orders') }}", 2, []string{"q.sql:1:6: error"}, "the SQL that it compiles to"},
		{"\nSELECT 'M\xfcller'", 2, []string{"q.sql:2:10: error"}, "save it as UTF-8"},
		{"-- nothing\n;", 2, []string{"q.sql: error"}, "holds no query"},
		{"SELECT coupon::INT FROM orders", 2, []string{"q.sql:1:1: error"}, "VIP"},
	} {
		status, out, remarks := audit(t, map[string]string{"q.sql": c.text}, "q.sql")
		assert.Equal(t, c.status, status, c.text)
		assert.Equal(t, c.want, labelled(out+remarks), "%s\n%s", c.text, out+remarks)
		assert.Contains(t, remarks, c.says)
		assert.NotContains(t, out+remarks, ".go")
		assert.NoFileExists(t, "out.csv")
	}
}

func TestAuditGoesOnAfterErrors(t *testing.T) {
	files := map[string]string{"a.sql": "FROM lost", "b.sql": nullComparison}
	status, out, _ := audit(t, files, "absent.sql a.sql --format json b.sql b.sql --table lost=lost.csv")
	assert.Equal(t, auditFailed, status)
	var report sqlaudit.Report
	require.NoError(t, json.Unmarshal([]byte(out), &report))
	require.Len(t, report.Errors, 3)
	assert.Regexp(t, `^--table lost: .*lost.csv`, report.Errors[0].Message)
	assert.Equal(t, sqlaudit.Remark{Place: sqlaudit.Place{File: "absent.sql"}, Message: "no such file or directory"}, report.Errors[1])
	require.Len(t, report.Findings, 1)
	assert.Equal(t, sqlaudit.Place{File: "b.sql", Line: 1, Column: 29}, report.Findings[0].Place)
	assert.Equal(t, []sqlaudit.Repair{{Changes: []sqlaudit.Change{{Before: "coupon = NULL", After: "coupon IS NULL"}}, Added: 1}}, report.Findings[0].Repairs)
	assert.Contains(t, out, `"accepted": []`)
}

func TestAuditTakesMistakesInItsArgumentsForErrors(t *testing.T) {
	for args, want := range map[string]string{
		"":                       "name a file of SQL",
		"q.sql --format xml":     "text or json",
		"q.sql --table x.csv":    "needs a name and a path",
		"q.sql --table Orders=x": "twice",
		"q.sql --tabel x":        "unknown flag",
		".":                      "is a directory",
	} {
		status, out, remarks := audit(t, map[string]string{"q.sql": nullComparison}, args)
		assert.Equal(t, auditFailed, status, args)
		assert.Empty(t, out)
		assert.Contains(t, remarks, want)
	}
}

func TestAuditWithNoTablesNamesTheFlag(t *testing.T) {
	_, _, _ = audit(t, map[string]string{"q.sql": "FROM sales"}, "q.sql")
	_, _, remarks := runCommand("audit q.sql")
	assert.Contains(t, remarks, `no table "sales"; give it with --table NAME=PATH`)
}

func TestAuditTakesACommentOnTheLineThatOpensTheClause(t *testing.T) {
	for _, text := range []string{
		"SELECT sum(a.id) FROM orders a\nJOIN orders b -- wherefore:accept fan-out\n  ON b.id <= a.id",
		"SELECT sum(a.id) FROM orders a\n-- wherefore:accept fan-out\nJOIN (\n  FROM orders\n) b\n  ON (\n  b.id <= a.id)",
		"SELECT sum(a.id) FROM orders a\nJOIN (FROM orders UNION ALL FROM orders) b -- wherefore:accept fan-out\n  USING (id)",
		"SELECT id FROM orders\nWHERE -- wherefore:accept null-comparison\n  coupon = NULL",
	} {
		status, out, _ := audit(t, map[string]string{"q.sql": text}, "q.sql")
		assert.Zero(t, status, out)
		status, _, _ = audit(t, map[string]string{"q.sql": "-- wherefore:accept fan-out, null-comparison\n" + strings.ReplaceAll(text, "wherefore:", "")}, "q.sql")
		assert.Equal(t, auditFound, status, text)
	}
}
