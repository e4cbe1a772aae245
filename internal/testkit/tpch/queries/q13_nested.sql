SELECT c_count, count(*) AS custdist
FROM (
  SELECT c_custkey, count(o.o_orderkey) AS c_count
  FROM customer_nested
    LEFT JOIN unnest(list_filter(c_orders, lambda x: x.o_comment NOT LIKE '%special%requests%')) AS placed(o) ON true
  GROUP BY c_custkey
) AS counts
GROUP BY c_count
ORDER BY custdist DESC, c_count DESC
