package main

// This file lists the plain queries.

import (
	"fmt"

	"github.com/wherefore-kernel/wherefore/bench/internal/worked"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/testkit/tpch"
)

// plainQuery is one way to ask a TPC-H query.
type plainQuery struct {
	name   string
	number int
	nested bool
	build  func(db *engine.Session, t engine.Tables) *engine.Frame
}

func (q plainQuery) frame(db *engine.Session, dir string) *engine.Frame {
	return q.build(db, worked.Tables(db, dir))
}

// plainQueries lists every query as SQL, and then two as builder calls.
func plainQueries(nested bool) []plainQuery {
	numbers, text := tpch.Nested, tpch.NestedQuery
	if !nested {
		numbers, text = nil, tpch.Query
		for n := range tpch.Queries {
			numbers = append(numbers, n+1)
		}
	}
	var queries []plainQuery
	for _, n := range numbers {
		queries = append(queries, plainQuery{fmt.Sprintf("Q%d", n), n, nested, func(db *engine.Session, t engine.Tables) *engine.Frame {
			return db.SQL(text(n), t)
		}})
	}
	return append(queries,
		plainQuery{"Q3 as a frame", 3, nested, func(_ *engine.Session, t engine.Tables) *engine.Frame {
			lines := t["orders"].Join(t["lineitem"], "o_orderkey = l_orderkey")
			if nested {
				lines = explodedLines(t)
			}
			return lines.Join(t["customer"].Where("c_mktsegment = $1", "BUILDING"), "o_custkey = c_custkey").
				Where("o_orderdate < '1995-03-15' AND l_shipdate > '1995-03-15'").
				GroupBy("l_orderkey", "o_orderdate", "o_shippriority").Agg("sum(l_extendedprice * (1 - l_discount)) AS revenue").
				Select("l_orderkey", "revenue", "o_orderdate", "o_shippriority").OrderBy("revenue DESC", "o_orderdate").Limit(10)
		}},
		plainQuery{"Q6 as a frame", 6, nested, func(_ *engine.Session, t engine.Tables) *engine.Frame {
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
