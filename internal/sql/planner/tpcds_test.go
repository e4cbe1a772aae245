package planner_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/testkit/publicdata"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

// folder returns a pair with a table for each file that matches.
func folder(t *testing.T, pattern string) pair {
	p := newPair(t)
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		p.add(t, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), path)
	}
	return p
}

func tpcdsQuery(t *testing.T, n int) string {
	text, err := os.ReadFile(publicdata.Path(t, fmt.Sprintf("tpcds/queries/%02d.sql", n)))
	require.NoError(t, err)
	return string(text)
}

const tpcdsQueries = 99

func tpcds(t *testing.T) pair {
	return folder(t, filepath.Join(publicdata.Path(t, "tpcds"), "*.parquet"))
}

func TestTPCDS(t *testing.T) {
	p, sample := tpcds(t), spread(tpcdsQueries, testengine.Cases(tpcdsQueries))
	var empty atomic.Int64
	for _, n := range sample {
		t.Run(fmt.Sprint("Q", n), func(t *testing.T) {
			t.Parallel()
			text := tpcdsQuery(t, n)
			loose, finds := p.loosened(t, text)
			if p.agreeOnText(t, text); !finds {
				empty.Add(1)
				t.Log("it finds nothing even when loosened")
			}
			p.agreeOnText(t, loose)
		})
	}
	t.Cleanup(func() {
		assert.LessOrEqual(t, int(empty.Load()), tpcdsQueries-90, "at least 90 loosened queries must give rows")
	})
}

// The usual sample has a rank over a rollup, an INTERSECT, running totals, and EXISTS under OR. With -spark.scale it has all.
func TestTPCDSOnSpark(t *testing.T) {
	p, sample := tpcds(t).onSpark(t), []int{36, 38, 51, 10}
	if testengine.Sample(1) > 1 {
		sample = spread(tpcdsQueries, tpcdsQueries)
	}
	for _, n := range sample {
		t.Run(fmt.Sprint("Q", n), func(t *testing.T) {
			loose, _ := p.loosened(t, tpcdsQuery(t, n))
			p.agreeOnText(t, loose)
		})
	}
}

// A join whose condition can fail stays in a subquery, where DuckDB would turn it into a cross product.
func TestJoinsOnConditionsThatCanFailStayJoins(t *testing.T) {
	p := tpcds(t)
	for _, later := range []string{"JOIN store ON s_store_sk % 7 = ss_store_sk", "LEFT JOIN store ON s_store_sk = ss_store_sk"} {
		statement, err := p.db.SQL("SELECT ss_item_sk, i_item_sk, c_birth_day FROM store_sales JOIN item ON ss_item_sk % 400 = i_item_sk "+
			"JOIN customer ON c_customer_sk = ss_customer_sk "+later, p.tables).SQL(t.Context())
		require.NoError(t, err)
		_, explained, err := p.bareRows("EXPLAIN " + statement)
		require.NoError(t, err)
		assert.Contains(t, explained[0], "HASH_JOIN")
		assert.NotContains(t, explained[0], "CROSS_PRODUCT", statement)
	}
}
