package engine_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

// Pandas, PyArrow and fastparquet wrote the files in this folder.
const parquetFiles = "../internal/files/testdata/"

func TestParquetDurationsKeepTheirUnit(t *testing.T) {
	db := open(t)
	readCase{Columns: "wait struct{seconds decimal(19,9)}", Rows: `[[{"seconds":91800.000000001}],[{"seconds":-0.002000000}],[null]]`,
		Notes: make([]string, 13)}.check(t, db.Read(parquetFiles+"pandas.parquet").Select("wait"))
	readCase{Columns: "wait struct{seconds decimal(19,6)}", Rows: `[[{"seconds":91800.500000}],[{"seconds":-2.000000}],[null]]`}.
		check(t, db.Read(parquetFiles+"fastparquet.parquet"))
	readCase{Columns: "l list<struct>{d struct{seconds decimal(19,3)}}, m map<text, struct>{seconds decimal(19,0)}",
		Rows: `[[[{"d":{"seconds":1.500}}],{"a":{"seconds":9223372036854775807}}],[null,{}]]`}.
		check(t, db.Read(parquetFiles+"nested.parquet").Select("l", "m"))
}

// Beside each column of periods, the file has their start_time.
func TestParquetPeriodsAreTheirStarts(t *testing.T) {
	db := open(t)
	rows, err := db.Read(parquetFiles + "pandas.parquet").Collect(t.Context())
	require.NoError(t, err)
	require.Len(t, rows, 3)
	for _, frequency := range []string{"Y", "Y-JUN", "Q", "Q-MAR", "M", "W", "W-WED", "D", "h", "min", "s", "ms", "us"} {
		require.NotNil(t, rows[0][frequency])
		for _, row := range rows {
			require.Equal(t, row[frequency+" start"], row[frequency], frequency)
		}
	}
	readCase{Err: `column "day" has pandas periods of the frequency "B"`}.check(t, db.Read(parquetFiles+"business-days.parquet"))
}

func TestParquetKeepsANamedIndex(t *testing.T) {
	q := open(t).Read(parquetFiles + "indexed.parquet")
	requireRows(t, `[{"v":"a","id":10},{"v":"b","id":20},{"v":"c","id":30}]`, q)
	requireRows(t, `[{"id":30}]`, q.Where("v > 'b'").Select("id"))
}

func TestMapsLoseNoEntry(t *testing.T) {
	q := open(t).Read(parquetFiles + "nested.parquet")
	readCase{Err: `column "twice": a map has the key "a" twice`}.check(t, q)
	requireRows(t, `[{"value":1},{"value":2}]`, q.Explode("twice", "e").Select("e.value"))
	requireRows(t, `[{"raw":{"0x00ff":1}},{"raw":null}]`, q.Select("raw"))
}

// The driver's own maps would take billions of steps over this one.
func TestLargeMapMakesTheRoundTrip(t *testing.T) {
	type row struct{ M map[int]map[int]bool }
	in := []row{{map[int]map[int]bool{-1: {1: true}}}, {}}
	for i := range 100_000 {
		in[0].M[i] = nil
	}
	var out []row
	require.NoError(t, open(t).From(in).Scan(t.Context(), &out))
	require.Equal(t, in, out)
}

func TestInfiniteDatesPassForNoOthers(t *testing.T) {
	q := open(t).From([]engine.Row{{"s": "infinity"}, {"s": "-infinity"}, {"s": "9999-12-31"}}).Select("s::DATE AS d", "[s::TIMESTAMP] AS l")
	table, _, err := (*lazy.Frame)(q.OrderBy("d")).Preview(t.Context(), 3)
	require.NoError(t, err)
	require.Subset(t, testengine.Shown(table), []string{"0 d time.Time -infinity", "2 d time.Time infinity", "0 l []interface {} [-infinity]"})
	for _, column := range []string{"d", "l"} {
		readCase{Err: fmt.Sprintf("column %q has an infinite date", column)}.check(t, q.Select(column))
	}
	requireRows(t, `[{"d":"9999-12-31T00:00:00Z"}]`, q.Where("d BETWEEN DATE '0001-01-01' AND DATE '9999-12-31'").Select("d"))
}
