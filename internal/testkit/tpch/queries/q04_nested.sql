SELECT o_orderpriority, count(DISTINCT o_orderkey) AS order_count
FROM orders_nested, unnest(o_lineitems) AS items(l)
WHERE o_orderdate >= DATE '1993-07-01' AND o_orderdate < DATE '1993-07-01' + INTERVAL 3 MONTH
  AND l.l_commitdate < l.l_receiptdate
GROUP BY o_orderpriority
ORDER BY o_orderpriority
