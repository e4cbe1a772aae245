-- Grouping sets, one statement a line. Those that end in "-- spark" also run on a cluster.
SELECT a, s, sum(b), count(*), count(b), avg(b), min(s), bool_or(b > 5) FROM t GROUP BY ROLLUP (a, s) -- spark
SELECT a, s, count(DISTINCT b), grouping(a), grouping(s, a), grouping_id(a, s) FROM t GROUP BY CUBE (a, s) -- spark
SELECT a, s, b, count(*) FROM t GROUP BY a, ROLLUP (s), CUBE (b)
SELECT a, s, b, count(*) FROM t GROUP BY ROLLUP ((a, s), b)
SELECT a, s, sum(b) FROM t GROUP BY GROUPING SETS ((a), (a), (), (), (s, a), ROLLUP (s))
SELECT a, s FROM t GROUP BY ROLLUP (a, s)
SELECT a, count(*) FROM t GROUP BY ROLLUP (a, a)
SELECT count(*) FROM t GROUP BY ()
SELECT 1 FROM t WHERE false GROUP BY ()
SELECT count(*), sum(a) FROM t GROUP BY GROUPING SETS ((), ())
SELECT count(*), sum(a) FROM t WHERE a > 9 GROUP BY GROUPING SETS ((), ())
SELECT a, count(*), sum(b), avg(b), grouping(a) FROM t WHERE a > 9 GROUP BY ROLLUP (a) -- spark
SELECT a, count(DISTINCT b), list(b) FROM t WHERE a > 9 GROUP BY GROUPING SETS ((a), (), ())
SELECT a, s, count(*) FROM t WHERE a > 9 GROUP BY GROUPING SETS (a, s)
SELECT a, sum(a), count(a), max(a) FILTER (s = 'x') FROM t GROUP BY ROLLUP (a)
SELECT a, avg(b * 0.1), sum(b * 0.1), sum(b / 3) FROM t GROUP BY ROLLUP (a)
SELECT a % 2 AS odd, coalesce(s, 'all') AS s2, (a % 2) + 1, sum(b) FROM t GROUP BY ROLLUP (odd, s)
SELECT a, s, count(*) FROM t GROUP BY CUBE (1, 2)
SELECT 'all' AS k, a, count(*) FROM t GROUP BY ROLLUP (k, a)
SELECT 'all', count(*) FROM t GROUP BY ROLLUP ('all')
SELECT a, s, sum(b) FROM t GROUP BY CUBE (a, s) HAVING grouping(s) = 1 AND count(*) > 1
SELECT a, sum(b) FROM t GROUP BY ROLLUP (a) HAVING a IS NULL
SELECT a, s, sum(b) FROM t GROUP BY ROLLUP (a, s) ORDER BY grouping(a) + grouping(s) DESC, a NULLS FIRST, s -- ordered
SELECT a, grouping(a) + grouping(s) AS level FROM t GROUP BY ROLLUP (a, s) ORDER BY level DESC, CASE WHEN level = 0 THEN a END, 1 LIMIT 6 -- ordered
SELECT a, grouping(a), count(*) FROM t GROUP BY a
SELECT t.a, d, sum(b) FROM t JOIN u USING (a) JOIN v USING (c) GROUP BY ROLLUP (t.a, d)
SELECT * FROM (SELECT a, s, count(*) AS n FROM t GROUP BY ROLLUP (a, s)) WHERE s IS NULL AND n > 1
SELECT p.q, k, count(*) FROM n GROUP BY ROLLUP (p.q, k)
SELECT a, (SELECT max(c) FROM u), sum(b) FROM t GROUP BY ROLLUP (a)
SELECT a FROM u WHERE c IN (SELECT sum(b) FROM t GROUP BY ROLLUP (a))
SELECT a, (SELECT max(n) FROM (SELECT count(*) AS n FROM t GROUP BY ROLLUP (s))) FROM u
