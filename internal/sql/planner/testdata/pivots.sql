-- PIVOT and UNPIVOT, one statement a line. Those that end in "-- spark" also run on a cluster.
PIVOT t ON s USING sum(b) -- spark
PIVOT t ON s
PIVOT t ON b USING first(s) GROUP BY a ORDER BY a DESC LIMIT 3 -- ordered
PIVOT t ON s, a USING sum(b) AS total, COUNT(*), max( b )+1
PIVOT t ON s || '_' || a USING count(DISTINCT b)
PIVOT t ON s IN ('y', 'x' AS ex, NULL, nothing), a USING avg(b)
PIVOT t ON a IN (2, '3', -1) USING list(b ORDER BY b DESC), string_agg(s, '') GROUP BY s
PIVOT t ON a IN (SELECT a FROM u ORDER BY a DESC) USING sum(b)
PIVOT t ON b > 5 IN (true, false) USING count(*) GROUP BY a
PIVOT t USING sum(b) GROUP BY a
PIVOT t JOIN u ON t.a = u.a ON s USING sum(c) GROUP BY b
PIVOT (FROM t WHERE a > 9) ON s IN ('x') USING count(*), sum(a + b)
PIVOT_WIDER (SELECT a, CASE WHEN b > 5 THEN 'A' ELSE 'a' END AS k FROM t) ON k USING count(*)
WITH w AS (SELECT a, s FROM t), p AS (PIVOT w ON s USING count(*)) SELECT a, x + y AS xy FROM p WHERE z = 0
SELECT * FROM (PIVOT t ON s USING sum(b)) AS l JOIN (PIVOT u ON c) AS r USING (a)
SELECT * FROM t PIVOT (sum(b) FOR s IN ('x', 'y'))
SELECT p.* FROM t PIVOT (sum(b) + 1, count(*) AS n FOR s IN ('x', 'y') a IN (1, 2)) AS p
SELECT * FROM t PIVOT (sum(b) FOR (s, a) IN (('x', 1), ('y', 2) AS two)) AS p(one)
SELECT * FROM v JOIN t PIVOT (max(b) FOR s IN (x, y) GROUP BY a) AS p ON p.x = v.c
UNPIVOT t ON a, b -- spark
UNPIVOT t ON a AS first, b * 1.5 INTO NAME what VALUE much
UNPIVOT t ON a::VARCHAR, s ORDER BY ALL -- ordered
UNPIVOT u ON *
SELECT * FROM t UNPIVOT (v FOR k IN (a, B AS bee))
SELECT * FROM t UNPIVOT INCLUDE NULLS (v FOR k IN (a, b)) AS x WHERE x.k = 'b'
SELECT * FROM (SELECT a, b, s, s || '!' AS loud FROM t) UNPIVOT ((n, w) FOR k IN ((a, s), (b, loud) AS second))
SELECT * FROM t UNPIVOT (s FOR k IN (a, b))
PIVOT (UNPIVOT t ON a, b) ON name USING sum(value)
PIVOT (SELECT DATE '2024-01-31' + a::INTEGER AS day, b, 1.5 * a AS x FROM t) ON day IN (DATE '2024-02-01', '2024-02-02'), x IN (1.5, 3.0) USING sum(b)
