package planner_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

var speltTypes = regexp.MustCompile(`\b(INTERVAL|TIME WITH TIME ZONE|TIME|UUID|BIT|BIGNUM|TIMESTAMP_NS)\b|ENUM\(.*\)`)

// agreeAsText is agree where DuckDB gives the text of each value that a Row has as text, and names the columns as in a subquery.
func (p pair) agreeAsText(t *testing.T, line string) {
	text, _, _ := strings.Cut(line, " -- ")
	rows, err := p.bare.Query("SELECT column_name, column_type FROM (DESCRIBE FROM (" + text + "))")
	if !assert.NoError(t, err, "DuckDB: %s", text) {
		return
	}
	var items []string
	for rows.Next() {
		var name, of string
		require.NoError(t, rows.Scan(&name, &of))
		of = speltTypes.ReplaceAllString(strings.ReplaceAll(of, "TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ"), "VARCHAR")
		items = append(items, fmt.Sprintf("%[1]s::%s AS %[1]s", quote.Name(name), of))
	}
	require.NoError(t, rows.Err())
	p.agree(t, p.db.SQL(text, p.tables), "SELECT "+strings.Join(items, ", ")+" FROM ("+text+")", strings.HasSuffix(line, "-- ordered"))
}

func TestEachTypeIsAColumn(t *testing.T) {
	p := typed(t)
	for _, line := range statementsOf(t, "types") {
		p.agreeAsText(t, line)
	}
}

func TestTypesOnSpark(t *testing.T) {
	p := typed(t).onSpark(t)
	for _, line := range statementsOf(t, "types") {
		if strings.HasSuffix(line, "-- spark") {
			p.agreeAsText(t, line)
		}
	}
	for text, want := range map[string]string{
		"SELECT s::BIT FROM t":                     "cannot have the type bit",
		"SELECT s::INTEGER[] FROM t":               "cannot be cast from VARCHAR to INTEGER[]",
		"SELECT ts::TIME + INTERVAL 1 HOUR FROM t": "time + interval is not supported",
		"SELECT TRY_CAST(s AS TIME) FROM t":        "cannot be read as a time",
	} {
		_, err := p.db.SQL(text, p.tables).Collect(t.Context())
		assert.ErrorContains(t, err, want, text)
	}
}

func TestTypesAreReadAsDuckDBWritesThem(t *testing.T) {
	p := newPair(t)
	for _, name := range []string{
		"USMALLINT", "UBIGINT", "HUGEINT", "DECIMAL(38,0)", "FLOAT[3][]", "JSON", "TIMESTAMPTZ", "TIMETZ[]", "TIMESTAMP_MS", "TIME_NS", "BIGNUM",
		`ENUM('a, b)', 'it''s', '')`, `MAP(UUID, INTERVAL[2])`, `STRUCT("a ""b"", (" TIMETZ, "select" STRUCT("time" TIME, x DECIMAL(4,1))[])`,
	} {
		var written, again string
		require.NoError(t, p.bare.QueryRow("SELECT typeof(NULL::"+name+")").Scan(&written))
		parsed, err := quote.ParseType(written)
		require.NoError(t, err)
		require.NoError(t, p.bare.QueryRow("SELECT typeof(NULL::"+quote.NativeType(parsed)+")").Scan(&again))
		assert.Equal(t, written, again)
	}
	for _, name := range []string{"", "UNION(a INTEGER)", "VARIANT", "STRUCT(", "STRUCT()", "MAP(INTEGER)", "INTEGER[-1]", "INTEGER) AS x", "ENUM(", "DECIMAL(1,x)"} {
		_, err := quote.ParseType(name)
		assert.ErrorContains(t, err, "is not supported", name)
	}
}

func TestIntervalsAreWrittenAndReadAsInDuckDB(t *testing.T) {
	p, r := newPair(t), rand.New(rand.NewPCG(1, 1))
	some := func(most int64) int64 { return []int64{0, 1, -1, 12, r.Int64N(2*most) - most}[r.IntN(5)] }
	for range 200 {
		length := types.Length{Months: some(500), Days: some(500), Micros: some(1e6) * []int64{1, 1e3, 1e6}[r.IntN(3)]}
		var want string
		require.NoError(t, p.bare.QueryRow("SELECT (to_months($1::INTEGER) + to_days($2::INTEGER) + to_microseconds($3))::VARCHAR",
			length.Months, length.Days, length.Micros).Scan(&want))
		assert.Equal(t, want, length.String())
		read, ok := types.ParseInterval(want)
		assert.True(t, ok, want)
		assert.Equal(t, length, read)
	}
}
