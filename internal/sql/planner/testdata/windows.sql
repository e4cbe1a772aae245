SELECT a, b, row_number() OVER () FROM t -- ordered
SELECT *, row_number() OVER () AS n FROM t LIMIT 3 -- ordered
SELECT b, rank() OVER (ORDER BY b DESC) AS r FROM t LIMIT 2 -- ordered
SELECT b, row_number() OVER () FROM (SELECT * FROM t ORDER BY b DESC) -- ordered
SELECT b, lag(b) OVER () FROM (SELECT * FROM t ORDER BY b DESC LIMIT 3) -- spark
SELECT s, sum(b), sum(sum(b)) OVER (ORDER BY s), sum(b) / sum(sum(b)) OVER () FROM t GROUP BY s HAVING count(*) > 0 -- spark
SELECT sum(count(*)) OVER () FROM t
SELECT a, s, sum(b), rank() OVER (PARTITION BY grouping(a) + grouping(s) ORDER BY sum(b)) FROM t GROUP BY ROLLUP (a, s)
SELECT a, b FROM t QUALIFY row_number() OVER (PARTITION BY a ORDER BY b DESC) = 1 -- spark
SELECT a, dense_rank() OVER (ORDER BY a DESC) AS r FROM t WHERE b > 1 QUALIFY r <= 2 AND a IN (SELECT a FROM u)
SELECT a, rank() OVER (ORDER BY a DESC) AS a FROM t QUALIFY a = 1
SELECT a + 1 AS z, sum(z) OVER (ORDER BY z) FROM t
SELECT s FROM t GROUP BY s QUALIFY rank() OVER (ORDER BY count(*) DESC) = 1
SELECT a, sum(b) OVER w, avg(b) OVER (w ORDER BY b) FROM t WINDOW w AS (PARTITION BY a)
SELECT b FROM t ORDER BY sum(b) OVER (PARTITION BY a) DESC, b -- ordered
SELECT DISTINCT a, count(*) OVER (PARTITION BY a) FROM t ORDER BY count(*) OVER (PARTITION BY a), a -- ordered
SELECT a, sum((SELECT max(c) FROM u WHERE u.a = t.a)) OVER (ORDER BY a) FROM t
SELECT t.a, c, row_number() OVER (PARTITION BY t.a ORDER BY c, b) FROM t JOIN u USING (a)
SELECT unnest([1, 2]) AS m, count(*) OVER () FROM t
SELECT list_transform([1, 2], lambda m: m + sum(b) OVER ()) FROM t
SELECT CASE WHEN lag(s) OVER (ORDER BY b) IS DISTINCT FROM s THEN 1 ELSE 0 END FROM t WHERE b <> 5
SELECT b, fill(a) OVER (ORDER BY b), rank(ORDER BY b DESC) OVER (ORDER BY b ROWS 2 PRECEDING) FROM t WHERE b <> 5
SELECT a, rank(ORDER BY a) OVER w, cume_dist(ORDER BY a) OVER w FROM t WINDOW w AS (ORDER BY a ROWS BETWEEN 9 PRECEDING AND 9 FOLLOWING)
SELECT DISTINCT ON (a) a, b FROM t ORDER BY a, b DESC -- ordered
SELECT DISTINCT ON (a) s FROM t -- spark
SELECT DISTINCT ON (1, s) a % 2, b FROM t ORDER BY b
SELECT DISTINCT ON (k) b, a % 2 AS k FROM t ORDER BY b DESC LIMIT 2 -- ordered
SELECT DISTINCT ON (count(*)) s FROM t GROUP BY s ORDER BY s
SELECT DISTINCT ON (r) b, rank() OVER (ORDER BY a) AS r FROM t ORDER BY b
SELECT DISTINCT s FROM t WHERE a <> 3 ORDER BY b -- ordered
