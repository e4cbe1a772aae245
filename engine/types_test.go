package engine_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
)

const speltRow = `SELECT INTERVAL '1 day -00:00:01.5' AS wait, TIME '9:05' AS opens, [{id: UUID 'F81D4FAE7DEC11D0A76500A0C91E6BF6'}] AS ids,
	'a,b'::ENUM('a,b') AS label`

func TestSpeltValuesAreWrittenAndReadBack(t *testing.T) {
	db, folder := open(t), t.TempDir()
	want := []engine.Row{{"wait": "1 day -00:00:01.5", "opens": "09:05:00", "ids": []any{engine.Row{"id": "f81d4fae-7dec-11d0-a765-00a0c91e6bf6"}}, "label": "a,b"}}
	q := db.SQL(speltRow, nil)
	rows, err := q.Collect(t.Context())
	require.NoError(t, err)
	assert.Equal(t, want, rows)

	path := filepath.Join(folder, "row.jsonl")
	require.NoError(t, q.Write(t.Context(), path))
	rows, err = db.Read(path).Collect(t.Context())
	require.NoError(t, err)
	assert.Equal(t, want, rows)

	path = filepath.Join(folder, "row.csv")
	require.NoError(t, q.Select("wait", "opens", "label").Write(t.Context(), path))
	written, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "wait,opens,label\n\"1 day -00:00:01.5\",\"09:05:00\",\"a,b\"\n", string(written))

	// Parquet keeps the types, and their values still serve as text.
	path = filepath.Join(folder, "row.parquet")
	for _, wait := range []string{"wait", "[INTERVAL '1.0005 seconds']", "{a: INTERVAL 2000 HOUR}"} {
		assert.ErrorContains(t, q.With("wait", wait).Write(t.Context(), path), "Parquet cannot hold the interval", wait)
	}
	require.NoError(t, q.With("wait", "INTERVAL 25 HOUR").Write(t.Context(), path))
	rows, err = db.Read(path).Where("wait > '1 day' AND opens LIKE '09:%'").Select("opens + wait AS next", "left(ids[1].id, 4) AS id").Collect(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []engine.Row{{"next": "10:05:00", "id": "f81d"}}, rows)
}

func TestScanGivesDurationsWhereTheyAreExact(t *testing.T) {
	db := open(t)
	var row struct {
		Wait, Opens time.Duration
		Label       string
		Fine        time.Time
	}
	require.NoError(t, db.SQL(speltRow, nil).With("fine", "'2024-01-31 00:00:00.000000001'::TIMESTAMP_NS").Scan(t.Context(), &row))
	assert.Equal(t, 24*time.Hour-1500*time.Millisecond, row.Wait)
	assert.Equal(t, 9*time.Hour+5*time.Minute, row.Opens)
	assert.Equal(t, time.Date(2024, 1, 31, 0, 0, 0, 1, time.UTC), row.Fine)
	for _, length := range []string{"1 month", "106752 days", "2000000000 hours"} {
		assert.ErrorContains(t, db.SQL("SELECT $1::INTERVAL", nil, length).Scan(t.Context(), &row.Wait), "does not fit a time.Duration", length)
	}
}

func TestADurationIsAnIntervalOnlyBesideTimes(t *testing.T) {
	start := time.Date(2024, 1, 31, 0, 0, 0, 0, time.UTC)
	type job struct {
		Start time.Time
		Took  time.Duration
	}
	jobs := open(t).From([]job{{start, 90 * time.Minute}, {start, time.Second}}).
		Where("Took > INTERVAL 1 MINUTE AND Took > $1 AND Start + $1 > Start", time.Minute)
	rows, err := jobs.Select("Took", "Took / 1e9 AS seconds", "Took::INTERVAL AS length", "Start::DATE + Took * 2 AS later",
		"Start - "+engine.Lit(time.Hour)+" AS before", engine.Lit(time.Second)+" + 1 AS n").Collect(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []engine.Row{{
		"Took": int64(90 * time.Minute), "seconds": 5400.0, "length": "01:30:00", "later": start.Add(3 * time.Hour),
		"before": start.Add(-time.Hour), "n": int64(1e9 + 1),
	}}, rows)
}

func TestASecondColumnOfOneNameIsNumbered(t *testing.T) {
	db := open(t)
	pairs := db.SQL("SELECT a.id, b.id FROM (SELECT 1 AS id) a, (SELECT 2 AS id) b", nil)
	var row struct{ ID, ID1 int }
	require.NoError(t, pairs.Scan(t.Context(), &row))
	assert.Equal(t, []int{1, 2}, []int{row.ID, row.ID1})

	path := filepath.Join(t.TempDir(), "pairs.csv")
	require.NoError(t, pairs.Write(t.Context(), path))
	for q, want := range map[*engine.Frame]engine.Row{
		db.Read(path):             {"id": int64(1), "id_1": int64(2)},
		pairs.Where("id_1 = 2"):   {"id": int64(1), "id_1": int64(2)},
		pairs.Select("id_1"):      {"id_1": int64(2)},
		pairs.Drop("id_1"):        {"id": int64(1)},
		pairs.Drop("a.id"):        {"id": int64(2)},
		pairs.Rename("b.id", "b"): {"id": int64(1), "b": int64(2)},
	} {
		rows, err := q.Collect(t.Context())
		require.NoError(t, err)
		assert.Equal(t, []engine.Row{want}, rows)
	}
}
