package tpch

import (
	"database/sql"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
)

func TestSlice(t *testing.T) {
	db, err := sql.Open("duckdb", "")
	require.NoError(t, err)
	defer func() { require.NoError(t, db.Close()) }()
	for _, table := range Tables {
		_, err := db.Exec("CREATE VIEW " + table + " AS FROM " + quote.Text(Path(Slice(t), table)))
		require.NoError(t, err)
	}
	count := func(query string) (n int) {
		require.NoError(t, db.QueryRow("SELECT count(*) FROM ("+query+")").Scan(&n), query)
		return n
	}
	for _, broken := range []string{
		"FROM lineitem ANTI JOIN partsupp ON l_partkey = ps_partkey AND l_suppkey = ps_suppkey",
		"FROM lineitem ANTI JOIN orders ON l_orderkey = o_orderkey",
		"FROM orders ANTI JOIN customer ON o_custkey = c_custkey",
		"FROM partsupp ANTI JOIN supplier ON ps_suppkey = s_suppkey",
		"SELECT 1 FROM partsupp GROUP BY ps_partkey HAVING count(DISTINCT ps_suppkey) <> 4",
		"FROM customer_nested WHERE c_custkey % 3 = 0 AND c_orders IS DISTINCT FROM []",
	} {
		assert.Zero(t, count(broken), broken)
	}
	for n := 1; n <= Queries; n++ {
		assert.Positive(t, count("FROM ("+Query(n)+") WHERE COLUMNS(*) IS NOT NULL"), "Q%d has no answer", n)
	}
	for _, n := range Nested {
		assert.Zero(t, count(fmt.Sprintf("((%s) EXCEPT ALL (%s)) UNION ALL ((%[2]s) EXCEPT ALL (%[1]s))", Query(n), NestedQuery(n))), "Q%d", n)
	}
}

func TestScaleIsChecked(t *testing.T) {
	for _, scale := range []float64{0, -1, 0.001, 1.5} {
		assert.ErrorContains(t, Generate(t.TempDir(), scale), "give a whole number")
	}
}
