SELECT l.l_orderkey, sum(l.l_extendedprice * (1 - l.l_discount)) AS revenue, o_orderdate, o_shippriority
FROM customer, orders_nested, unnest(o_lineitems) AS items(l)
WHERE c_mktsegment = 'BUILDING'
  AND c_custkey = o_custkey
  AND o_orderdate < DATE '1995-03-15'
  AND l.l_shipdate > DATE '1995-03-15'
GROUP BY l.l_orderkey, o_orderdate, o_shippriority
ORDER BY revenue DESC, o_orderdate
LIMIT 10
