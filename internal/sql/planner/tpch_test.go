package planner_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/testkit/tpch"
)

func benchmarkTables(t testing.TB, dir string) pair {
	p := newPair(t)
	for _, name := range tpch.Tables {
		p.add(t, name, tpch.Path(dir, name))
	}
	return p
}

func TestTPCH(t *testing.T) {
	p := benchmarkTables(t, tpch.Slice(t))
	check := func(name, text string, n int) {
		t.Run(name, func(t *testing.T) {
			q := p.db.SQL(text, p.tables)
			p.agree(t, q, tpch.Query(n), true)
			graph, err := q.Plan(t.Context())
			require.NoError(t, err)
			assert.NotContains(t, graph.String(), "CrossJoin")
		})
	}
	for n := 1; n <= testengine.Cases(tpch.Queries); n++ {
		check(fmt.Sprintf("Q%d", n), tpch.Query(n), n)
	}
	for _, n := range tpch.Nested {
		check(fmt.Sprintf("Q%d nested", n), tpch.NestedQuery(n), n)
	}
}

func TestTPCHWithBuildersOnNestedTables(t *testing.T) {
	p := benchmarkTables(t, tpch.Slice(t))
	lines := p.tables["orders_nested"].Explode("o_lineitems", "l").Flatten("l")
	const revenue = "sum(l_extendedprice * (1 - l_discount))"
	for n, q := range map[int]*engine.Frame{
		1: lines.Where("l_shipdate <= '1998-09-02'").GroupBy("l_returnflag", "l_linestatus").
			Agg("sum(l_quantity)", "sum(l_extendedprice)", revenue, "sum(l_extendedprice * (1 - l_discount) * (1 + l_tax))",
				"avg(l_quantity)", "avg(l_extendedprice)", "avg(l_discount)", "count(*)"),
		3: lines.Join(p.tables["customer"].Where("c_mktsegment = $1", "BUILDING"), "o_custkey = c_custkey").
			Where("o_orderdate < '1995-03-15' AND l_shipdate > '1995-03-15'").
			GroupBy("l_orderkey", "o_orderdate", "o_shippriority").Agg(revenue+" AS revenue").
			Select("l_orderkey", "revenue", "o_orderdate", "o_shippriority").OrderBy("revenue DESC", "o_orderdate").Limit(10),
		4: p.tables["orders_nested"].Where("o_orderdate BETWEEN '1993-07-01' AND '1993-09-30'").
			Where("len(list_filter(o_lineitems, lambda l: l.l_commitdate < l.l_receiptdate)) > 0").
			GroupBy("o_orderpriority").Agg("count(*) AS order_count"),
		6: lines.Where("year(l_shipdate) = 1994 AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24").
			Agg("sum(l_extendedprice * l_discount) AS revenue"),
		10: lines.Where("o_orderdate BETWEEN '1993-10-01' AND '1993-12-31' AND l_returnflag = 'R'").
			Join(p.tables["customer"], "o_custkey = c_custkey").Join(p.tables["nation"], "c_nationkey = n_nationkey").
			GroupBy("c_custkey, c_name, c_acctbal, n_name, c_address, c_phone, c_comment").Agg(revenue + " AS revenue").
			Select("c_custkey, c_name, revenue, c_acctbal, n_name, c_address, c_phone, c_comment").OrderBy("revenue DESC").Limit(20),
		13: p.tables["customer_nested"].ExplodeOuter("c_orders", "o").GroupBy("c_custkey").
			Agg("count(*) FILTER (WHERE o.o_comment NOT LIKE '%special%requests%') AS c_count").
			GroupBy("c_count").Agg("count(*) AS custdist").OrderBy("custdist DESC", "c_count DESC"),
	} {
		p.agree(t, q, tpch.Query(n), true)
	}
}
