package main

// This file lists the plain queries.

import (
	"fmt"

	"github.com/wherefore-kernel/wherefore/bench/internal/worked"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/testkit/tpch"
)

// plainQuery is one way to ask a query over TPC-H.
type plainQuery struct {
	name  string
	bare  func(dir string) string // the text for bare DuckDB
	build func(db *engine.Session, t engine.Tables) *engine.Frame
}

func (q plainQuery) frame(db *engine.Session, dir string) *engine.Frame {
	return q.build(db, worked.Tables(db, dir))
}

// plainQueries lists every query as SQL, some with windows, and then two as builder calls.
func plainQueries(nested bool) []plainQuery {
	numbers, text := tpch.Nested, tpch.NestedQuery
	if !nested {
		numbers, text = nil, tpch.Query
		for n := range tpch.Queries {
			numbers = append(numbers, n+1)
		}
	}
	baseline := func(n int) func(string) string {
		return func(dir string) string { return worked.Baseline(n, nested, dir) }
	}
	var queries []plainQuery
	for _, n := range numbers {
		queries = append(queries, plainQuery{fmt.Sprintf("Q%d", n), baseline(n), func(db *engine.Session, t engine.Tables) *engine.Frame {
			return db.SQL(text(n), t)
		}})
	}
	if !nested {
		for _, w := range windowQueries {
			queries = append(queries, plainQuery{w.name, func(dir string) string { return worked.OverFiles(w.text, dir) },
				func(db *engine.Session, t engine.Tables) *engine.Frame { return db.SQL(w.text, t) }})
		}
	}
	return append(queries,
		plainQuery{"Q3 as a frame", baseline(3), func(_ *engine.Session, t engine.Tables) *engine.Frame {
			lines := t["orders"].Join(t["lineitem"], "o_orderkey = l_orderkey")
			if nested {
				lines = explodedLines(t)
			}
			return lines.Join(t["customer"].Where("c_mktsegment = $1", "BUILDING"), "o_custkey = c_custkey").
				Where("o_orderdate < '1995-03-15' AND l_shipdate > '1995-03-15'").
				GroupBy("l_orderkey", "o_orderdate", "o_shippriority").Agg("sum(l_extendedprice * (1 - l_discount)) AS revenue").
				Select("l_orderkey", "revenue", "o_orderdate", "o_shippriority").OrderBy("revenue DESC", "o_orderdate").Limit(10)
		}},
		plainQuery{"Q6 as a frame", baseline(6), func(_ *engine.Session, t engine.Tables) *engine.Frame {
			lines := t["lineitem"]
			if nested {
				lines = explodedLines(t)
			}
			return lines.Where("l_shipdate >= '1994-01-01' AND l_shipdate < '1995-01-01'").
				Where("l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24").Agg("sum(l_extendedprice * l_discount) AS revenue")
		}},
	)
}

func explodedLines(t engine.Tables) *engine.Frame {
	return t["orders_nested"].Explode("o_lineitems", "l").Flatten("l")
}

// windowQueries has the commonest uses of windows. No result depends on how ties are broken, so that it can be checked.
var windowQueries = []struct{ name, text string }{
	{"Latest order", `SELECT year(o_orderdate) AS year, count(*) AS customers
		FROM (SELECT o_orderdate FROM orders QUALIFY row_number() OVER (PARTITION BY o_custkey ORDER BY o_orderdate DESC) = 1)
		GROUP BY year ORDER BY year`},
	{"Days between orders", `SELECT days // 30 AS months, count(*) AS orders
		FROM (SELECT o_orderdate - lag(o_orderdate) OVER (PARTITION BY o_custkey ORDER BY o_orderdate) AS days FROM orders)
		WHERE days IS NOT NULL GROUP BY months ORDER BY months`},
	{"Running total", `SELECT l_shipdate, sum(sum(l_extendedprice)) OVER (ORDER BY l_shipdate) AS so_far,
		avg(count(*)) OVER (ORDER BY l_shipdate ROWS 6 PRECEDING) AS lines FROM lineitem GROUP BY l_shipdate ORDER BY l_shipdate`},
	{"Top three of each nation", `SELECT c_nationkey, c_name, sum(o_totalprice) AS spent, rank() OVER (PARTITION BY c_nationkey ORDER BY spent DESC) AS place
		FROM customer JOIN orders ON o_custkey = c_custkey GROUP BY c_nationkey, c_name QUALIFY place <= 3 ORDER BY c_nationkey, place, c_name`},
	{"Share of the customer's total", `SELECT o_orderpriority, count(*) AS large
		FROM (SELECT o_orderpriority, o_totalprice / sum(o_totalprice) OVER (PARTITION BY o_custkey) AS share FROM orders)
		WHERE share > 0.25 GROUP BY o_orderpriority ORDER BY o_orderpriority`},
}
