package why_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

// diffed compares two frames, and checks that Rows has as many of each change as were counted.
func diffed(t *testing.T, before, after *engine.Frame, keys ...string) (*why.Difference, []engine.Row) {
	t.Helper()
	d, err := why.Diff(t.Context(), before, after, keys...)
	require.NoError(t, err)
	rows, err := d.Rows().Collect(t.Context())
	require.NoError(t, err)
	listed := map[any]int64{}
	for _, row := range rows {
		listed[row["change"]]++
	}
	assert.Equal(t, changeCounts(d), [3]int64{listed["added"], listed["removed"], listed["changed"]})
	return d, rows
}

func changeCounts(d *why.Difference) [3]int64 { return [3]int64{d.Added, d.Removed, d.Changed} }

// diffRow has few values in each column, so that random rows often agree.
type diffRow struct {
	K1   *int64
	K2   *string
	N    *int64
	F    *float64
	Tags []string
}

func oneOrNull[T any](r *rand.Rand, values ...T) *T {
	if i := r.IntN(len(values) + 1); i < len(values) {
		return &values[i]
	}
	return nil
}

func spelt[T any](value *T) string {
	if value == nil {
		return "<nil>"
	}
	return fmt.Sprint(*value)
}

func valueOrZero[T any](value *T) (zero T) {
	if value == nil {
		return zero
	}
	return *value
}

func (r diffRow) key() string { return spelt(r.K1) + " " + spelt(r.K2) }

func (r diffRow) values() []string { return []string{spelt(r.N), spelt(r.F), fmt.Sprint(r.Tags)} }

func randomDiffRows(r *rand.Rand, unique bool) []diffRow {
	rows := []diffRow{}
	for range r.IntN(30) {
		row := diffRow{
			oneOrNull[int64](r, 1, 2), oneOrNull(r, "a", ""), oneOrNull[int64](r, 7, -3), oneOrNull(r, 0.5, math.NaN()),
			[][]string{{"x"}, {"x"}, {"x", "y"}}[r.IntN(3)],
		}
		if !unique || !slices.ContainsFunc(rows, func(other diffRow) bool { return other.key() == row.key() }) {
			rows = append(rows, row)
		}
	}
	return rows
}

func columnChange(d *why.Difference, name string) why.ColumnChange {
	for _, c := range d.Columns {
		if c.Name == name {
			return c
		}
	}
	return why.ColumnChange{}
}

func diffAgainstBruteForce(t *testing.T, db *engine.Session, cases int) {
	for seed := range cases {
		r := rand.New(rand.NewPCG(uint64(seed), 1))
		before, after := randomDiffRows(r, false), randomDiffRows(r, false)
		want, got, total := map[string]int{}, map[string]int{}, 0.0
		for side, rows := range [][]diffRow{before, after} {
			for _, row := range rows {
				want[fmt.Sprint(row.key(), row.values())] += 2*side - 1
				total += float64(int64(2*side-1) * valueOrZero(row.N))
			}
		}
		d, rows := diffed(t, db.From(before), db.From(after))
		var size int
		for text, net := range want {
			if size += max(net, -net); net == 0 {
				delete(want, text)
			}
		}
		for _, row := range rows {
			text := fmt.Sprint(fmt.Sprint(row["K1"])+" "+fmt.Sprint(row["K2"]), []any{row["N"], row["F"], row["Tags"]})
			got[text] += map[any]int{"added": 1, "removed": -1}[row["change"]]
		}
		assert.Equal(t, want, got, "seed %d", seed)
		assert.Len(t, rows, size, "seed %d", seed)
		assert.Equal(t, total, columnChange(d, "N").Total, "seed %d", seed)

		before, after = randomDiffRows(r, true), randomDiffRows(r, seed%4 != 3)
		checkKeyedDiff(t, db, before, after)
		checkKeyedDiff(t, db, after, before)
	}
}

func checkKeyedDiff(t *testing.T, db *engine.Session, before, after []diffRow) {
	names := []string{"N", "F", "Tags"}
	byKey, total := [2]map[string]diffRow{{}, {}}, 0.0
	for side, rows := range [][]diffRow{before, after} {
		for _, row := range rows {
			byKey[side][row.key()] = row
			total += float64(int64(2*side-1) * valueOrZero(row.N))
		}
		if len(byKey[side]) < len(rows) {
			_, err := why.Diff(t.Context(), db.From(before), db.From(after), "K1", "k2")
			require.ErrorContains(t, err, "is not unique in the frame "+[]string{"before", "after"}[side])
			return
		}
	}
	want, got, changed, by := map[string]string{}, map[string]string{}, map[string]int64{}, 0.0
	for key := range byKey[1] {
		want[key] = "added []"
	}
	for key, was := range byKey[0] {
		is, both := byKey[1][key]
		if want[key] = "removed []"; !both {
			continue
		}
		var columns []string
		for i, name := range names {
			if was.values()[i] != is.values()[i] {
				columns = append(columns, name)
				changed[name]++
			}
		}
		by += float64(valueOrZero(is.N) - valueOrZero(was.N))
		if want[key] = fmt.Sprint("changed ", columns); columns == nil {
			delete(want, key)
		}
	}
	d, rows := diffed(t, db.From(before), db.From(after), "K1", "k2")
	for _, row := range rows {
		key := fmt.Sprint(row["K1"]) + " " + fmt.Sprint(row["K2"])
		got[key] = fmt.Sprint(row["change"], " ", row["columns"])
		assert.Equal(t, spelt(byKey[0][key].N), fmt.Sprint(row["N_before"]))
		assert.Equal(t, spelt(byKey[1][key].F), fmt.Sprint(row["F_after"]))
	}
	assert.Equal(t, want, got)
	for _, name := range names {
		assert.Equal(t, changed[name], columnChange(d, name).Changed, name)
	}
	assert.Equal(t, [2]float64{by, total}, [2]float64{columnChange(d, "N").By, columnChange(d, "N").Total})
}

func TestDiffAgreesWithBruteForce(t *testing.T) {
	diffAgainstBruteForce(t, testengine.Embedded(t), testengine.Cases(40))
}

func TestDiffOnSpark(t *testing.T) {
	diffAgainstBruteForce(t, testengine.Spark(t), testengine.Sample(1))
}

func TestDiffSaysWhatReadingDropped(t *testing.T) {
	db := testengine.Embedded(t)
	read := func(nanoseconds string) *engine.Frame {
		path := filepath.Join(t.TempDir(), "events.csv")
		require.NoError(t, os.WriteFile(path, []byte("id,at\n1,2024-01-01 00:00:00."+nanoseconds+"\n"), 0o600))
		return db.Read(path)
	}
	d, _ := diffed(t, read("000000001"), read("000000002"), "id")
	require.Len(t, d.Notes, 2)
	assert.Contains(t, d.Notes[0], "events.csv: at: timestamps are kept to the microsecond")
}

func TestDiffAddsUpNumbersThatNoDecimalHoldsTogether(t *testing.T) {
	db := testengine.Embedded(t)
	before := db.SQL("SELECT range AS k, 500000000000000000000::DECIMAL(38, 0) AS v FROM range(2)", nil)
	after := db.SQL("SELECT 0 AS k, 500::DECIMAL(38, 18) AS v", nil)
	d, _ := diffed(t, before, after, "k")
	assert.InEpsilon(t, -5e20, d.Columns[0].By, 1e-9)
	assert.InEpsilon(t, -1e21, d.Columns[0].Total, 1e-9)
	d, _ = diffed(t, before, after)
	assert.InEpsilon(t, -1e21, d.Columns[1].Total, 1e-9)
}

func TestDiffOfValues(t *testing.T) {
	db := testengine.Embedded(t)
	for _, c := range []struct {
		before, after string
		same          bool
	}{
		{"'nan'::DOUBLE", "'nan'::DOUBLE", true},
		{"'nan'::DOUBLE", "NULL", false},
		{"'inf'::DOUBLE", "'-inf'::DOUBLE", false},
		{"0::DOUBLE", "-(0::DOUBLE)", true},
		{"0.3::DOUBLE", "0.30000000000000004::DOUBLE", false},
		{"19.99", "19.99::DOUBLE", true},
		{"19.99", "19.99::FLOAT", true},
		{"1234567.89", "1234567.89::FLOAT", false},
		{"0.1::FLOAT", "0.1::DOUBLE", false},
		{"16777217", "16777217::FLOAT", false},
		{"0.12345678901234567891::DECIMAL(38, 20)", "'0.12345678901234567891'::DOUBLE", true},
		{"1.5", "1.500", true},
		{"1.50", "1.501", false},
		{"3", "3::DOUBLE", true},
		{"9007199254740993", "9007199254740992::DOUBLE", false},
		{"9007199254740993::HUGEINT", "9007199254740992::DOUBLE", false},
		{"9223372036854775807", "-9223372036854775807", false},
		{"18446744073709551615::UBIGINT", "1::UTINYINT", false},
		{"repeat('9', 38)::DECIMAL(38, 0)", "NULL::DECIMAL(38, 10)", false},
		{"repeat('9', 38)::DECIMAL(38, 0)", "-repeat('9', 38)::DECIMAL(38, 0)", false},
		{"7", "'7'", true},
		{"7", "'07'", false},
		{"'a'", "'a '", false},
		{"''", "NULL", false},
		{"'a' COLLATE nocase", "'A'", false},
		{"'a' COLLATE nocase", "'a'", true},
		{"MAP {'a': 9007199254740993}", "MAP {'a': 9007199254740992::DOUBLE}", false},
		{"MAP {'a': 3}", "MAP {'a': 3::DOUBLE}", true},
		{"DATE '2024-01-31'", "TIMESTAMP '2024-01-31 00:00:00'", true},
		{"DATE '2024-01-31'", "TIMESTAMP '2024-01-31 00:00:01'", false},
		{"[1, NULL]", "[1.0, NULL]", true},
		{"[1, 2]", "[2, 1]", false},
		{"[9007199254740993]", "[9007199254740992::DOUBLE]", false},
		{"[]::INT[]", "NULL::INT[]", false},
		{"[1]", "1", false},
		{"{a: 1, b: 'x'}", "{b: 'x', A: 1}", true},
		{"{a: 1}", "{a: 1, b: 2}", false},
		{"{a: NULL::INT}", "NULL::STRUCT(a INT)", false},
		{"[{a: 1, b: 2}]", "[{b: 2, a: 1}]", true},
		{"MAP {'a': 1, 'b': 2}", "MAP {'b': 2, 'a': 1}", true},
		{"[MAP {'a': 1, 'b': 2}]", "[MAP {'b': 1, 'a': 2}]", false},
		{"'x'::BLOB", "'y'::BLOB", false},
		{"TIME '10:00:00'", "TIME '10:00:00'", true},
	} {
		t.Run(c.before+" and "+c.after, func(t *testing.T) {
			before, after := db.SQL("SELECT 1 AS k, "+c.before+" AS v", nil), db.SQL("SELECT "+c.after+" AS V, 1 AS k", nil)
			n := map[bool]int64{false: 1}[c.same]
			d, _ := diffed(t, before, after)
			assert.Equal(t, [3]int64{n, n, 0}, changeCounts(d), "as bags")
			d, _ = diffed(t, after, before, "k")
			assert.Equal(t, [3]int64{0, 0, n}, changeCounts(d), "by key")
			if !testing.Short() {
				d, _ = diffed(t, before, after, "v")
				assert.Equal(t, [3]int64{n, n, 0}, changeCounts(d), "as the key")
			}
		})
	}
}

func TestDiffInWords(t *testing.T) {
	db := testengine.Embedded(t)
	for _, c := range []struct {
		before, after string
		keys          []string
		want          string
	}{
		{"SELECT 1 AS a", "SELECT 1::BIGINT AS A", nil, "No difference. 1 row before and 1 after, compared whole."},
		{"SELECT 1 AS a WHERE false", "SELECT 1 AS a WHERE false", []string{"a"}, "No difference. 0 rows before and 0 after, compared by a."},
		{
			"FROM (VALUES (1, 1000.10, 19.98::DOUBLE, 'a'), (2, 5.00, 1, 'b')) t(id, total, f, s)",
			"FROM (VALUES (1, 2500.20, 19.99::DOUBLE, 'A'), (3, NULL, 1, 'c')) t(id, total, f, s)", []string{"id"},
			`1 row added, 1 removed, 1 changed. 2 rows before and 2 after, compared by id.
  total: 1 value changed, by +1,500.10 in total; the rows added and removed bring the change in its sum to +1,495.10
  f: 1 value changed, by +0.01 in total
  s: 1 value changed`,
		},
		{
			`SELECT 1 AS id, 2 AS "old one", 3 AS n`, "SELECT '1' AS id, 3.0 AS n, true AS new", nil,
			`The columns differ; in those that both sides have, no row does. 1 row before and 1 after, compared whole.
  id: was integer, is text
  n: was integer, is decimal(2,1)
  "old one": only before, as integer
  new: only after, as boolean
The types of id do not mix, so its values are compared as text.`,
		},
		{
			"SELECT NULL::INT AS a", "SELECT NULL::INT AS b", nil, `1 row added, 1 removed. 1 row before and 1 after, compared whole.
  a: only before, as integer
  b: only after, as integer
The frames share no column name, so no row of one is a row of the other. Rename the columns that should pair.`,
		},
		{
			"SELECT {id: 1, n: 1} AS u, 1700000000000000001 AS at", "SELECT {id: 1, n: 2} AS u, 1700000000000000004 AS at", []string{"u.id"},
			`1 row changed. 1 row before and 1 after, compared by u.id.
  u: 1 value changed
  "at": 1 value changed, by +3 in total`,
		},
		{
			"SELECT 1700000000000000001 AS n", "SELECT 1700000000000000004 AS n", nil, `1 row added, 1 removed. 1 row before and 1 after, compared whole.
  n: its sum changed by +3`,
		},
	} {
		d, _ := diffed(t, db.SQL(c.before, nil), db.SQL(c.after, nil), c.keys...)
		assert.Equal(t, c.want, d.String())
	}
}

func TestDiffRowsCanBeQueried(t *testing.T) {
	db := testengine.Embedded(t)
	before := db.SQL("SELECT i AS change, i AS n, 'x' AS old FROM range(5) t(i)", nil)
	d, err := why.Diff(t.Context(), before, before.With("n", "n * n").Drop("old"), "change", "CHANGE")
	require.NoError(t, err)
	rows, err := d.Rows().Where("n_after - n_before > 10").Collect(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []engine.Row{{
		"change_1": "changed", "change": int64(4), "columns": []any{"n"}, "n_before": int64(4), "n_after": int64(16), "old_before": "x",
	}}, rows)
}

func TestDiffErrors(t *testing.T) {
	db := testengine.Embedded(t)
	unique := db.SQL("SELECT i AS id, 'a' AS kind FROM range(100000) t(i)", nil)
	repeats := db.SQL("SELECT nullif(i % 7, 0) AS id, 'a' AS kind FROM range(15) t(i)", nil)
	for want, c := range map[string]struct {
		before, after *engine.Frame
		keys          []string
	}{
		"the key (id, kind) is not unique in the frame after: 3 rows have id IS NULL AND kind = 'a', 2 rows have id = 1 AND kind = 'a', " +
			"2 rows have id = 2 AND kind = 'a', and so on for 4 more keys": {unique, repeats, []string{"id", "kind"}},
		"not unique in the frame before: 100,000 rows have kind = 'a'": {unique, unique, []string{"kind"}},
		"not unique in the frame after: 3 rows have id IS NULL;":       {unique, repeats.Where("id IS NULL"), []string{"id"}},
		`did you mean "kind"?`:                {unique, unique, []string{"knid"}},
		`the key "kind", in the frame after`:  {unique, unique.Drop("kind"), []string{"kind"}},
		"each key as an argument of its own":  {unique, unique, []string{"id, kind"}},
		`the key "", in the frame before`:     {unique, unique, []string{""}},
		"the frame after is nil":              {unique, nil, nil},
		"different sessions":                  {unique, testengine.Embedded(t).SQL("SELECT 1 AS id", nil), nil},
		`no column "nope"`:                    {unique.Where("nope"), unique, nil},
		"random gives other values on each r": {unique, unique.With("r", "random()"), nil},
	} {
		_, err := why.Diff(t.Context(), c.before, c.after, c.keys...)
		assert.ErrorContains(t, err, want)
	}
	_, err := new(why.Difference).Rows().Count(t.Context())
	assert.Error(t, err)
}
