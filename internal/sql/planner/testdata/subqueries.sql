-- EXISTS, IN, ANY and ALL as values
FROM t WHERE a = 1 OR b IN (SELECT c FROM v)
FROM t WHERE EXISTS (FROM u WHERE u.a = t.a AND c > 7) OR NOT EXISTS (FROM v WHERE c > b) -- spark
SELECT a, a IN (SELECT a FROM u), a NOT IN (SELECT a FROM u WHERE a > 1), a IN (SELECT a FROM u WHERE false), NULL IN (SELECT a FROM u) FROM t -- spark
SELECT b, b IN (SELECT c FROM u WHERE u.a = t.a), 10 IN (SELECT c FROM u WHERE u.a <= t.a), b IN (SELECT t.a * c FROM u) FROM t
SELECT b, b > ALL (SELECT c FROM u), b >= ANY (SELECT c FROM u), b = ALL (SELECT c FROM u WHERE u.a = t.a), b <> ANY (SELECT c FROM v WHERE c < b) FROM t
FROM t WHERE b >= ALL (SELECT c FROM u WHERE u.a = t.a)
FROM t WHERE b NOT IN (SELECT c + t.a FROM u WHERE c > 1)
FROM t WHERE (a, b) IN (SELECT a, c FROM u)
FROM t WHERE (a, b) NOT IN (SELECT a, c FROM u WHERE a + c > 0)
SELECT (a, b) IN (SELECT a, c FROM u), (a, b) IN (SELECT (a, c) FROM u) FROM t
SELECT (a, b) < ANY (SELECT a, c FROM u) FROM t
SELECT 1 AS x WHERE (1, 2) IN (SELECT 1, 2)
SELECT CASE WHEN a IN (SELECT a FROM u) THEN 'in' WHEN NOT (a IN (SELECT c FROM v)) THEN 'out' END FROM t
SELECT (a IN (SELECT a FROM u)) IN (SELECT c > 7 FROM v WHERE c < b) FROM t
SELECT b / 2 IN (SELECT c FROM u), '7' IN (SELECT c FROM u), s IN (SELECT d FROM v) FROM t
SELECT id, id = ANY (k), id < ALL (k) FROM n
-- Scalars
SELECT (SELECT sum(c) FROM u WHERE u.a < t.a OR c = b), (SELECT count(*) + t.a FROM u WHERE u.a = t.a AND c <> b) FROM t -- spark
SELECT (SELECT d FROM v WHERE c = b), (SELECT t.a + 1), (SELECT b WHERE a = 2) FROM t
SELECT (SELECT c FROM u WHERE u.a = t.a) FROM t WHERE a > 1
SELECT (SELECT count(*) FROM u WHERE u.a = t.a HAVING count(*) < 2), (SELECT count(*) FROM u WHERE u.a = t.a GROUP BY u.a) FROM t
SELECT (SELECT sum(c) + (SELECT min(c) FROM v) FROM u WHERE u.a = t.a) FROM t
SELECT (SELECT c FROM u WHERE u.a <= t.a ORDER BY c DESC LIMIT 1 OFFSET 1), (SELECT c FROM u WHERE u.a = t.a LIMIT 1) FROM t
SELECT (SELECT sum(sqrt(c)) FROM u WHERE u.a = t.a) FROM t
SELECT a + 1 AS x, (SELECT count(*) FROM u WHERE u.a < x) AS y FROM t
SELECT (SELECT count(*) FROM u WHERE u.a = n.p.id), (SELECT sum(x) FROM unnest(k) AS m(x)) FROM n
-- Lists
SELECT ARRAY(SELECT c FROM u), ARRAY(SELECT c FROM u ORDER BY a DESC, c), ARRAY(SELECT a FROM u UNION SELECT c FROM v ORDER BY 1 DESC LIMIT 3)
SELECT ARRAY(SELECT c FROM u WHERE u.a <= t.a ORDER BY c DESC) FROM t -- spark
SELECT ARRAY(SELECT 5 - x FROM unnest(k) AS m(x) WHERE x > 0) FROM n
-- Each clause
SELECT sum((SELECT count(*) FROM u WHERE u.a > t.a)), count(*) FILTER (a IN (SELECT a FROM u)) FROM t
SELECT a IN (SELECT a FROM u), count(*) FROM t GROUP BY a IN (SELECT a FROM u)
SELECT (SELECT max(c) FROM u WHERE u.a = t.a) AS m, count(*) FROM t GROUP BY ALL
SELECT a, (SELECT sum(c) FROM u WHERE u.a = t.a), (SELECT count(*) FROM u WHERE c < sum(t.b)) FROM t GROUP BY a -- spark
SELECT a, (SELECT sum(c) FROM u WHERE u.a IS NOT DISTINCT FROM t.a) FROM t GROUP BY ROLLUP (a)
SELECT (SELECT max(t.b)) FROM t
SELECT a FROM t GROUP BY a HAVING max(b) > ALL (SELECT c FROM u WHERE u.a > t.a) OR EXISTS (FROM v WHERE c = min(b))
SELECT a, b FROM t ORDER BY (SELECT count(*) FROM u WHERE c < b) DESC, a -- ordered
SELECT s, (SELECT max(c) FROM u WHERE u.a = t.a) FROM t ORDER BY b, (SELECT min(c) FROM v WHERE c > a) -- ordered
SELECT a, sum((SELECT count(*) FROM u WHERE u.a = t.a)) OVER (PARTITION BY b IN (SELECT c FROM v)) FROM t
SELECT a, b FROM t QUALIFY rank() OVER (ORDER BY b) IN (SELECT u.a FROM u WHERE c > t.a)
SELECT t.a, c FROM t JOIN u ON t.a = u.a AND EXISTS (FROM v WHERE v.c = u.c AND v.c >= b)
SELECT t.a, c FROM t LEFT JOIN u ON t.a = u.a AND c = (SELECT max(c) FROM u w WHERE w.a = t.a)
SELECT t.a, c FROM t RIGHT JOIN u ON t.a = u.a AND b IN (SELECT c FROM v)
SELECT a, x FROM t, unnest((SELECT list(c) FROM u WHERE u.a = t.a)) AS m(x)
-- Correlation through each operator, and from further out
FROM t WHERE EXISTS (FROM u WHERE u.a = t.a LIMIT 1 OFFSET 1)
FROM t WHERE b IN (SELECT max(c) FROM u WHERE u.a = t.a)
FROM t WHERE EXISTS (FROM u JOIN v ON v.c = b AND u.c = v.c)
FROM t WHERE EXISTS (FROM u WHERE u.a = t.a AND EXISTS (FROM v WHERE v.c = b AND v.c = u.c)) -- spark
FROM t WHERE NOT EXISTS (FROM u WHERE NOT EXISTS (FROM v WHERE v.c > b + u.a))
FROM t WHERE b IN (SELECT c FROM u WHERE u.a = t.a UNION SELECT c - 3 FROM v)
SELECT (SELECT count(*) FROM (SELECT c FROM u WHERE u.a <= t.a EXCEPT SELECT c FROM v WHERE c > b)) FROM t
SELECT (WITH w AS (FROM u WHERE u.a >= t.a) SELECT count(DISTINCT c) FROM w WHERE c > (SELECT min(c) FROM w)) FROM t
SELECT (SELECT max(r) FROM (SELECT rank() OVER (ORDER BY c) AS r FROM u WHERE u.a <= t.a)) FROM t
SELECT (SELECT count(*) FROM (SELECT a FROM u WHERE c <= b GROUP BY ROLLUP (a))) FROM t
SELECT (SELECT count(y) FROM (SELECT c FROM u WHERE u.a = t.a) x LEFT JOIN (SELECT c, b AS y FROM v WHERE c > 7) z USING (c)) FROM t
SELECT (WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < t.b) SELECT sum(i) FROM r) FROM t
SELECT a, x FROM t, LATERAL (WITH RECURSIVE r(x) AS (SELECT t.a UNION SELECT c % 5 FROM r JOIN u ON u.a = x) FROM r)
SELECT (SELECT string_agg(d, '-') FROM (FROM v WHERE c >= b ORDER BY c)), (SELECT regr_count(c, c) FROM u WHERE u.a = t.a) FROM t
SELECT (SELECT t), (SELECT count(*) FROM u t WHERE t.c = t.b) FROM t
-- Lateral joins
SELECT a, x, y FROM t, (SELECT a + 1 AS x), LATERAL (SELECT x * b AS y)
SELECT t.a, c FROM t, LATERAL (SELECT c FROM u WHERE u.a <= t.a ORDER BY c LIMIT 2) -- spark
SELECT a, w.* FROM t LEFT JOIN LATERAL (SELECT c, c + b AS d, 1 AS one FROM u WHERE u.a = t.a) w ON true
SELECT a, w.* FROM t LEFT JOIN LATERAL (SELECT count(*) AS n FROM u WHERE u.a = t.a) w ON n = a
SELECT a, n FROM t JOIN LATERAL (SELECT count(*) AS n FROM u WHERE u.a = t.a) w ON n < 2
SELECT * FROM t JOIN LATERAL (SELECT a, c FROM u WHERE c >= b) w USING (a)
SELECT t.a, v.c, x FROM t, v, LATERAL (SELECT u.a AS x FROM u WHERE u.c = v.c AND u.c >= b)
SELECT a, x FROM t, LATERAL (VALUES (a), (b)) AS w(x)
SELECT id, x FROM n CROSS JOIN LATERAL (SELECT unnest(k) AS x)
