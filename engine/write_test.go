package engine_test

import (
	"context"
	"encoding/csv"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/wherefore-kernel/wherefore/engine"
)

func writtenText(t *testing.T, q *engine.Frame, name string, opts ...engine.WriteOption) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, q.Write(t.Context(), path, opts...))
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func TestWriteThenRead(t *testing.T) {
	t.Parallel()
	db, dir := open(t), t.TempDir()
	flat := db.From([]engine.Row{
		{"n": int64(9007199254740993), "f": 0.30000000000000004, "it's": "a,\"b\"\n\tc", "b": true, "t": time.Date(2024, 1, 31, 10, 0, 0, 5000, time.UTC)},
		{"n": -1, "f": 1e-300, "it's": "", "b": nil, "t": nil},
		{"n": nil, "f": nil, "it's": nil, "b": false, "t": nil},
	}).With("d", "DATE '2024-02-29'")
	nested := db.Read("testdata/tweets.jsonl")
	for name, q := range map[string]*engine.Frame{
		"it's [1].csv": flat, "a.tsv": flat, "a.csv.gz": flat, "a.jsonl": flat, "a.json": flat, "A.PARQUET": flat,
		"a.tsv.zst": flat, "b.json.zst": nested, "b.parquet": nested, "b.ndjson.gz": nested,
	} {
		want, err := q.Collect(t.Context())
		require.NoError(t, err)
		require.NoError(t, q.Write(t.Context(), filepath.Join(dir, name)))
		got, err := db.Read(filepath.Join(dir, name)).Collect(t.Context())
		require.NoError(t, err)
		require.Equal(t, want, got, name)
	}
}

func TestWriteText(t *testing.T) {
	db := open(t)
	price := decimalOf(t, "9999999999999999.99")
	q := db.From([]engine.Row{{"b": []byte{0, 255}, "p": price, "s": engine.Row{"l": []any{[]byte("hi")}, "p": price}}})
	require.Equal(t, `{"b":"AP8=","p":9999999999999999.99,"s":{"l":["aGk="],"p":9999999999999999.99}}`+"\n", writtenText(t, q, "t.jsonl"))
	require.Equal(t, "b,p,s\n"+`AP8=,9999999999999999.99,"{""l"":[""aGk=""],""p"":9999999999999999.99}"`+"\n", writtenText(t, q, "t.csv"))
	require.Equal(t, "b,p,s\n", writtenText(t, q.Where("false"), "t.csv"))
	require.Equal(t, "n\n3\n2\n1\n", writtenText(t, db.From([]engine.Row{{"n": 1}, {"n": 3}, {"n": 2}}).OrderBy("n DESC"), "t.csv"))
}

func TestWriteGuardsFormulas(t *testing.T) {
	texts := []string{"=1+1", "+SUM(A1)", "-2+3", "@cmd", "\t=1", " =1", "-5", "a=b"}
	var rows []engine.Row
	for _, text := range texts {
		rows = append(rows, engine.Row{"=h": text, "n": -1})
	}
	q := open(t).From(rows)
	firstColumn := func(opts ...engine.WriteOption) (cells []string) {
		records, err := csv.NewReader(strings.NewReader(writtenText(t, q, "t.csv", opts...))).ReadAll()
		require.NoError(t, err)
		require.Equal(t, "-1", records[1][1])
		for _, record := range records {
			cells = append(cells, record[0])
		}
		return cells
	}
	require.Equal(t, []string{"'=h", "'=1+1", "'+SUM(A1)", "'-2+3", "'@cmd", "'\t=1", "' =1", "-5", "a=b"}, firstColumn())
	require.Equal(t, append([]string{"=h"}, texts...), firstColumn(engine.KeepFormulas()))
	require.Contains(t, writtenText(t, q, "t.jsonl"), `{"=h":"=1+1"`)
}

// Text that looks like anything else, in names too, and rows of nothing but NULLs or blanks, come back from CSV.
func TestCSVKeepsText(t *testing.T) {
	t.Parallel()
	db := open(t)
	text := rapid.OneOf(rapid.StringMatching(`[-'=a 1;"\n]{0,3}`), rapid.SampledFrom([]string{
		"-abc", "'-abc", "''=1", "'", "'tis", "12", "-5", "1.10", "007", "true", "NaN", "NA", "$5", "USD 5", "31.01.2024", "01/02/2024", "Total", "kg",
	}))
	rapid.Check(t, func(r *rapid.T) {
		names := []string{"id"}
		if odd := rapid.SampledFrom([]string{"", "s", "-x", "'-x", "'x", " x ", "a;b", "2024"}).Draw(r, "name"); odd != "" {
			names = append(names, odd)
		}
		numbers := rapid.Bool().Draw(r, "numbers")
		var want []engine.Row
		for range rapid.IntRange(1, 4).Draw(r, "rows") {
			row := engine.Row{}
			for _, name := range names {
				if row[name] = nil; rapid.IntRange(0, 2).Draw(r, "filled") > 0 {
					row[name] = text.Draw(r, "text")
				}
			}
			if numbers {
				row["n"] = rapid.SampledFrom([]any{nil, int64(1), int64(2)}).Draw(r, "n")
			}
			want = append(want, row)
		}
		if len(names) > 1 && !numbers { // so that not every cell has quotes
			want = append(want, engine.Row{"id": want[0]["id"], names[1]: nil})
		}
		name := rapid.SampledFrom([]string{"t.csv", "t.tsv"}).Draw(r, "file")
		content := writtenText(t, db.From(want), name)
		got, err := db.Read(folderOf(t, name, content)).Collect(t.Context())
		require.NoError(r, err, "%q", content)
		require.Equal(r, want, got, "%q", content)
	})
}

func TestWriteReplacesOnlyOnSuccess(t *testing.T) {
	db := open(t)
	dir := folderOf(t, "out.csv", "n\n1\n", "in.csv", "s\n"+strings.Repeat("1\n", 5000)+"x\n")
	path, link := filepath.Join(dir, "out.csv"), filepath.Join(dir, "link.csv")
	require.NoError(t, os.Chmod(path, 0o600))
	require.NoError(t, os.Symlink(path, link))
	requireOnly := func(want string) {
		t.Helper()
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, want, string(text))
		entries, err := os.ReadDir(dir)
		require.NoError(t, err)
		require.Len(t, entries, 3, "no draft is left")
	}

	in := db.Read(filepath.Join(dir, "in.csv"))
	require.ErrorContains(t, in.Select("s::INT AS n").Write(t.Context(), path), "'x'")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, in.Write(cancelled, path), context.Canceled)
	require.ErrorContains(t, in.Write(t.Context(), filepath.Join(dir, "out.xls")), "end it in .parquet")
	require.ErrorContains(t, in.Write(t.Context(), filepath.Join(dir, "absent", "out.csv")), "there is no folder")
	requireOnly("n\n1\n")

	require.NoError(t, db.Read(path).Select("n + 1 AS n").Write(t.Context(), link))
	requireOnly("n\n2\n")
	info, err := os.Stat(path)
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), info.Mode().Perm())
}
