package planner_test

import (
	"database/sql"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/duckdb/duckdb-go/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
)

// pair is a session, and a DuckDB with no plan before it, that have the same tables.
type pair struct {
	db     *engine.Session
	tables engine.Tables
	bare   *sql.DB
}

func newPair(t testing.TB) pair {
	t.Helper()
	db, err := engine.Open()
	require.NoError(t, err)
	bare, err := sql.Open("duckdb", "")
	require.NoError(t, err)
	t.Cleanup(func() {
		require.NoError(t, db.Close())
		require.NoError(t, bare.Close())
	})
	return pair{db: db, tables: engine.Tables{}, bare: bare}
}

func (p pair) add(t testing.TB, name, path string) {
	t.Helper()
	p.tables[name] = p.db.Read(path)
	_, err := p.bare.Exec("CREATE VIEW " + quote.Name(name) + " AS FROM " + quote.Text(path))
	require.NoError(t, err)
}

// small has four tables with NULLs, duplicates and empty lists.
func small(t testing.TB) pair {
	p := newPair(t)
	for _, name := range []string{"t", "u", "v", "n"} {
		p.add(t, name, "testdata/"+name+".jsonl")
	}
	return p
}

// bareRows returns the names of the columns that DuckDB gives for a text, and its rows as spell writes them.
func (p pair) bareRows(text string) (names, spelled []string, err error) {
	rows, err := p.bare.Query(text)
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, rows.Err(), rows.Close()) }()
	names, err = rows.Columns()
	for err == nil && rows.Next() {
		row, targets := make([]any, len(names)), make([]any, len(names))
		for i := range row {
			targets[i] = &row[i]
		}
		err = rows.Scan(targets...)
		spelled = append(spelled, spell(row))
	}
	return names, spelled, err
}

// agree checks that a frame has the rows that DuckDB gives for a text, and their order too if ordered is set.
func (p pair) agree(t *testing.T, q *engine.Frame, text string, ordered bool) {
	t.Helper()
	names, want, err := p.bareRows(text)
	if !assert.NoError(t, err, "DuckDB: %s", text) {
		return
	}
	var got []string
	table, err := (*lazy.Frame)(q).Collect(t.Context())
	if !assert.NoError(t, err, text) {
		return
	}
	for _, row := range table.Rows {
		got = append(got, spell(row))
	}
	if !ordered {
		slices.Sort(want)
		slices.Sort(got)
	}
	assert.Equal(t, want, got, text)
	for i, c := range table.Columns {
		// The two spell the name of an expression differently, and a repeated name gets a number here.
		if i < len(names) && slices.Index(names, names[i]) == i && quote.Path(names[i]) == names[i] && quote.Path(c.Name) == c.Name {
			assert.Equal(t, strings.ToLower(names[i]), strings.ToLower(c.Name), text)
		}
	}
}

// spell writes a value so that equal numbers of different types look alike.
func spell(value any) string {
	var parts []string
	switch v := value.(type) {
	case duckdb.Decimal:
		exact, _ := new(big.Rat).SetString(v.String())
		return exact.RatString()
	case engine.Decimal:
		return v.Rat().RatString()
	case float64:
		return fmt.Sprintf("%.10g", v)
	case time.Time:
		return v.UTC().String()
	case string:
		return fmt.Sprintf("%q", v)
	case []any:
		for _, member := range v {
			parts = append(parts, spell(member))
		}
	case map[string]any:
		for name, field := range v {
			parts = append(parts, name+":"+spell(field))
		}
		slices.Sort(parts)
	default:
		return fmt.Sprint(v)
	}
	return fmt.Sprint(parts)
}
