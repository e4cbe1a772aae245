-- One statement a line. Each must give what DuckDB gives, and in the same order if it ends in "-- ordered".

-- Select lists and names.
SELECT * FROM t;
FROM t
FROM t SELECT a WHERE b > 5
SELECT 1 + 1 AS two, 'x' s
SELECT 1 WHERE false
SELECT count(*)
select A, T.B from T
SELECT * EXCLUDE (b) FROM t
SELECT x.* FROM t x
SELECT p, q, s FROM t AS x(p, q)
SELECT p.*, n.p.q AS again FROM n
SELECT a + 1 AS z, z * 2 AS y FROM t WHERE y > 4
SELECT -a AS a, a AS was FROM t WHERE a > 1
SELECT a AS z, z + 0 AS y FROM t WHERE EXISTS (SELECT 1 AS t FROM u WHERE u.a = t.a)
SELECT id AS x, list_transform(k, lambda x: x + 1) AS m FROM n
SELECT z: a + 1 FROM t
SELECT a AS "from", b AS "Select" FROM t /* FROM u */ -- WHERE false
SELECT a AS case, b AS end, s AS as FROM t WHERE a > 1 AND b > 5
SELECT ALL a FROM t WHERE a IS DISTINCT FROM 2 AND b IS NOT DISTINCT FROM b
SELECT DISTINCT a, s FROM t
SELECT a FROM t WHERE NULL
SELECT a FROM t WHERE a >= 1 AND s <> 'q' AND (a < 3 AND (b = 5 OR b = 10))

-- Joins.
SELECT t.a, c FROM t, u
SELECT t.a, c FROM t CROSS JOIN u WHERE t.a = u.a
SELECT t.a, d FROM t, v, u WHERE t.a = u.a AND u.c = v.c
SELECT * FROM t, v, u AS w(e, f) WHERE a = e AND f = c
SELECT t.a, c FROM t, u WHERE t.a < u.a AND b > c
SELECT t.a, c FROM t, u WHERE t.a IS NOT DISTINCT FROM u.a AND b <> c
SELECT t.a, d FROM t, u, v WHERE t.a + u.c = v.c + 1
SELECT t.a, c FROM t, u WHERE t.a = u.a AND b = 10 OR u.a = t.a AND c = 7
SELECT t.a, c FROM t, u WHERE t.a = u.a AND b = 10 OR c = 7
SELECT x.a, y.b FROM t x, t y WHERE x.a = y.a
SELECT t.a, c FROM t JOIN u ON t.a = u.a AND b >= c
SELECT t.a, c FROM t LEFT JOIN u ON t.a = u.a AND b > 5
SELECT t.a, c FROM t LEFT OUTER JOIN u ON t.a = u.a WHERE c IS NULL
SELECT t.a, c FROM t RIGHT JOIN u ON t.a = u.a AND c > 1
SELECT t.a, c FROM t FULL JOIN u ON t.a = u.a
SELECT t.a, c FROM t LEFT JOIN u ON false
SELECT * FROM t SEMI JOIN u ON t.a = u.a
SELECT * FROM t ANTI JOIN u USING (a)
SELECT * FROM t JOIN u USING (a) LEFT JOIN v USING (c)
SELECT * FROM t RIGHT JOIN u USING (a)
SELECT *, t.a AS ta, u.a AS ua FROM t FULL JOIN u USING (a)
SELECT * FROM t FULL JOIN u USING (a) FULL JOIN (SELECT 4 AS a UNION SELECT 5) w USING (a)
SELECT u.* FROM t LEFT JOIN u USING (a)
SELECT t.* FROM t RIGHT JOIN u USING (a)
SELECT x.* FROM t x FULL JOIN t y USING (b, a) UNION ALL FROM t
SELECT * FROM t x JOIN t y USING (a, "b", s)
SELECT * FROM t NATURAL JOIN u NATURAL LEFT JOIN v
SELECT * FROM t NATURAL FULL JOIN u
SELECT * FROM t LEFT JOIN (u JOIN v USING (c)) USING (a)
SELECT * FROM t LEFT JOIN u JOIN v USING (c) USING (a)
SELECT d FROM (u JOIN v USING (c)) j
SELECT b, d FROM t LEFT JOIN (u JOIN v USING (c)) j ON b = c
SELECT b FROM t SEMI JOIN (FROM u JOIN v ON u.c = v.c SELECT a, d) w USING (a) UNION ALL SELECT 1
SELECT b, d FROM t LEFT JOIN (FROM u JOIN v USING (c)) w USING (a)
SELECT t.a, d FROM t LEFT JOIN (u CROSS JOIN v) ON t.a = u.a AND u.c = v.c
SELECT t.a, u.c, d FROM t, u RIGHT JOIN v ON u.c = v.c
SELECT t.a, u.c, d FROM t CROSS JOIN u RIGHT JOIN v ON u.c = v.c
SELECT t.a, u.c, d FROM t, u JOIN v ON t.b = v.c
SELECT b, c, d FROM t, u JOIN v USING (c) WHERE t.a = u.a

-- CTEs and derived tables.
WITH w AS (SELECT a, b FROM t WHERE b > 1) SELECT x.a, y.b FROM w x JOIN w y ON x.a = y.a
WITH w(p) AS MATERIALIZED (FROM t), z AS (SELECT p + b AS q FROM w) FROM z
WITH t AS (SELECT a + 1 AS a FROM t) SELECT * FROM t
WITH w AS (SELECT 1 AS a) SELECT * FROM (WITH w AS (SELECT a + 1 AS a FROM w) FROM w) x, w AS y(b)
WITH unused AS (SELECT nothing FROM nowhere) SELECT a FROM t
WITH w AS (FROM u) SELECT a FROM t WHERE a IN (SELECT a FROM w) UNION ALL SELECT c FROM w
SELECT * FROM (SELECT a, count(*) FROM t GROUP BY a) AS g(k, many) WHERE many > 1
SELECT * FROM (FROM (FROM t))
SELECT a FROM (SELECT a, b FROM t ORDER BY b DESC LIMIT 2) WHERE a > 1

-- unnest.
SELECT id, m FROM n, unnest(k) AS x(m)
SELECT id, unnest FROM n, unnest(k)
SELECT * FROM n CROSS JOIN unnest(n.l) x(m)
SELECT id, m.x FROM n LEFT JOIN unnest(l) AS e(m) ON true
SELECT id, m FROM n LEFT JOIN LATERAL unnest(k) AS e(m) ON TRUE
SELECT id, m FROM n JOIN unnest(k) AS e(m) ON m > id
SELECT id, y FROM n, unnest(l) e(m), unnest(m.ys) f(y)
SELECT id, m.x, y FROM n, unnest(l) e(m) LEFT JOIN unnest(m.ys) f(y) ON true
SELECT id, m, c FROM n, unnest(k) e(m) JOIN u ON m = a
SELECT id, m, c FROM n CROSS JOIN unnest(k) e(m) LEFT JOIN u ON m = a
SELECT * FROM n, v, unnest(k) e(m)
SELECT id, c, m FROM n, u LEFT JOIN unnest(k) e(m) ON true WHERE id = a
SELECT id, c, m FROM n, u, unnest([id, c]) e(m) WHERE id = a
SELECT * FROM unnest([1, 2, NULL]) e(m)
SELECT * FROM t, unnest([1, 2]) e(m) WHERE a = m
SELECT * FROM unnest([1, 9]) e(m) LEFT JOIN u ON a = m
SELECT id, unnest(k) AS m FROM n
SELECT unnest(k) + id AS m, unnest(k) AS again FROM n
SELECT id, unnest(l).x AS x FROM n
SELECT DISTINCT unnest(k) AS m FROM n ORDER BY m DESC LIMIT 2 -- ordered
SELECT a, unnest(list(b)) AS b FROM t GROUP BY a
SELECT unnest([1, 2]) AS m

-- Grouping.
SELECT a, count(*), count(b), count(DISTINCT b), sum(b), avg(b), min(s), max(s) FROM t GROUP BY a
SELECT count(*), sum(b) FROM t WHERE false
SELECT a FROM t GROUP BY a, a, 1
SELECT sum(b) FROM t GROUP BY s
SELECT a % 2 AS odd, s, sum(b) FROM t GROUP BY 1, 2
SELECT a % 2 AS odd, sum(b) FROM t GROUP BY odd
SELECT a % 1 AS a, count(*) FROM t GROUP BY a
SELECT (a + 1) * 2, max(b) - a - 1 + (a + 1) FROM t GROUP BY a + 1, a
SELECT s, sum(b), a + 1 AS z, 5 AS five FROM t GROUP BY ALL
SELECT 5 AS five FROM t GROUP BY ALL
SELECT 5 AS five, count(*) FROM t WHERE false GROUP BY ALL
SELECT 5 AS five, count(*) FROM t WHERE false GROUP BY 1
SELECT * FROM t GROUP BY ALL
SELECT (SELECT 5) AS five FROM t GROUP BY ALL
SELECT (SELECT 5) AS five, count(*) FROM t WHERE false GROUP BY ALL
SELECT (SELECT 5) AS five, a + (SELECT 1) AS z, (SELECT max(c) FROM u WHERE u.c = t.b) AS y, count(*) FROM t GROUP BY ALL
SELECT list_filter(k, lambda x: x > 2) AS z, count(*) FROM n GROUP BY list_filter(k, lambda x: x > 2)
SELECT list_transform(k, lambda x: list_transform(k, lambda y: x)) AS z, count(*) FROM n GROUP BY z HAVING len(z) > 0
SELECT 1 AS one FROM t GROUP BY ()
SELECT a, s FROM t GROUP BY (a, s)
SELECT p.q, count(*) FROM n GROUP BY p.q
SELECT p.q, count(*) FROM n GROUP BY n.p
SELECT sum(b) AS total, total + 1 AS more FROM t
SELECT a FROM t GROUP BY a HAVING count(*) > 1 AND a > 0
SELECT -a AS a, count(*) FROM t GROUP BY a HAVING a > 1
SELECT a, sum(b) AS b FROM t GROUP BY a HAVING b > 10
SELECT a, sum(b) + 5 AS b FROM t GROUP BY a HAVING sum(b) > 10
SELECT a % 1 AS a, count(*) FROM t GROUP BY 1 HAVING a = 0
SELECT a + 1 AS a FROM t GROUP BY a + 1 HAVING a + 1 > 2
SELECT a AS b, b AS a FROM t GROUP BY ALL HAVING a > 5
SELECT a AS b, b AS a FROM t GROUP BY 1, 2 HAVING a > 1
SELECT 1 AS one FROM t HAVING true
SELECT count(*) FROM t HAVING min(a) > 1

-- Order and limits.
SELECT -a AS a FROM t ORDER BY a -- ordered
SELECT -a AS a FROM t ORDER BY a + 0 -- ordered
SELECT -a AS z FROM t ORDER BY z + 0 DESC NULLS FIRST -- ordered
SELECT a, b FROM t ORDER BY 2 DESC, 1 -- ordered
SELECT s, a FROM t ORDER BY ALL DESC -- ordered
SELECT s AS z FROM t ORDER BY b DESC, z -- ordered
SELECT t.a FROM t, u ORDER BY a -- ordered
SELECT p.id FROM n ORDER BY id -- ordered
SELECT t.a FROM t FULL JOIN u USING (a) ORDER BY a DESC -- ordered
SELECT a FROM t GROUP BY a ORDER BY sum(b) DESC -- ordered
SELECT a, -sum(b) AS b FROM t GROUP BY a ORDER BY b -- ordered
SELECT a, -sum(b) AS b FROM t GROUP BY a ORDER BY sum(b) -- ordered
SELECT DISTINCT a + 1 FROM t ORDER BY a + 1 DESC -- ordered
SELECT 1 AS one FROM t ORDER BY count(*)
SELECT b FROM t ORDER BY b LIMIT 2 OFFSET 1 -- ordered
SELECT b FROM t ORDER BY b OFFSET 4 -- ordered
SELECT b FROM t ORDER BY b FETCH FIRST 3 ROWS ONLY -- ordered
SELECT b FROM t ORDER BY b FETCH FIRST ROW ONLY
SELECT b FROM t LIMIT ALL
SELECT b FROM t LIMIT 0
SELECT b FROM t LIMIT 1000000000000

-- Unions.
SELECT a FROM t UNION SELECT a FROM u
SELECT a FROM t UNION ALL SELECT c FROM u UNION ALL SELECT 1.5 UNION ALL SELECT NULL
SELECT a FROM t UNION ALL SELECT a FROM u UNION SELECT 1
SELECT a FROM t UNION SELECT a FROM u UNION ALL SELECT 1
SELECT a FROM t UNION ALL (SELECT a FROM u UNION SELECT 1)
SELECT a, b FROM t UNION ALL SELECT c AS b, a FROM u
SELECT a, b FROM t UNION ALL BY NAME SELECT c AS b, a FROM u
FROM t UNION BY NAME FROM u UNION BY NAME FROM v
SELECT 1 AS a, 2 AS b UNION ALL BY NAME SELECT 3 AS b, 4 AS a UNION ALL SELECT 5 AS b, 6 AS a
SELECT 1 AS a, 2 AS b UNION ALL SELECT 3 AS b, 4 AS a UNION ALL BY NAME SELECT 5 AS b, 6 AS a
(SELECT b FROM t ORDER BY b LIMIT 1) UNION ALL (SELECT c FROM u ORDER BY c DESC LIMIT 2) ORDER BY b DESC LIMIT 2 -- ordered
SELECT a, b FROM t UNION SELECT a, c FROM u ORDER BY 2, 1 DESC -- ordered

-- IN and EXISTS.
SELECT * FROM t WHERE a IN (SELECT a FROM u)
SELECT * FROM t WHERE a NOT IN (SELECT a FROM u)
SELECT * FROM t WHERE a NOT IN (SELECT a FROM u WHERE a IS NOT NULL)
SELECT * FROM t WHERE a NOT IN (SELECT a FROM u WHERE false)
SELECT * FROM t WHERE NOT (a IN (SELECT c FROM v)) AND NOT NOT b IN (SELECT c FROM v)
SELECT * FROM t WHERE a <> ALL (SELECT c FROM v)
SELECT * FROM t WHERE b > ANY (SELECT c FROM v)
SELECT * FROM t WHERE a = ANY ([1, 3])
SELECT * FROM t WHERE 7 IN (SELECT c FROM v) AND 9 NOT IN (SELECT c FROM v)
SELECT * FROM t WHERE a + 0.5 NOT IN (SELECT c - 5.5 FROM v)
SELECT * FROM t WHERE b IN (SELECT DISTINCT c FROM u WHERE u.a = t.a)
SELECT * FROM t WHERE b NOT IN (SELECT c FROM u WHERE u.a = t.a)
SELECT * FROM t WHERE b NOT IN (SELECT c + 0 FROM u WHERE u.a > t.a AND c > 1)
SELECT * FROM t WHERE a IN (SELECT a FROM u GROUP BY a HAVING count(*) > 1)
SELECT * FROM t WHERE a IN (SELECT 1 UNION SELECT 3)
SELECT * FROM t WHERE b IN (SELECT c FROM u ORDER BY c LIMIT 2)
SELECT * FROM t WHERE EXISTS (FROM u WHERE u.a = t.a AND c > 7)
SELECT * FROM t WHERE NOT EXISTS (SELECT 1 FROM u WHERE u.a = t.a)
SELECT * FROM t WHERE NOT EXISTS (SELECT 1 FROM u WHERE a = 1 AND b > 5)
SELECT * FROM t WHERE EXISTS (SELECT 1 FROM u WHERE c = b OR u.a = t.a)
SELECT * FROM t WHERE EXISTS (SELECT 1 FROM u, v WHERE u.c = v.c AND u.a = t.a)
SELECT * FROM t WHERE EXISTS (SELECT 1 FROM u WHERE u.a = t.a AND NOT EXISTS (SELECT 1 FROM v WHERE v.c = u.c))
SELECT * FROM t WHERE EXISTS (SELECT max(c) FROM u WHERE false) AND NOT EXISTS (FROM v WHERE c > 99)
SELECT * FROM t WHERE EXISTS (SELECT 1 WHERE a > 1)
SELECT * FROM t WHERE EXISTS (SELECT 1 FROM t x WHERE x.a = t.a AND x.b > t.b)
SELECT a FROM t GROUP BY a HAVING max(b) IN (SELECT c FROM v) AND EXISTS (FROM u WHERE u.a = t.a AND c < 9)

-- Scalar subqueries.
SELECT * FROM t WHERE b > (SELECT avg(b) FROM t)
SELECT a, (SELECT max(c) FROM u) AS top, (SELECT c FROM v WHERE false) AS none FROM t
SELECT (SELECT (SELECT 1) + 1) AS two
SELECT sum(b - (SELECT min(c) FROM u)) / (SELECT count(*) FROM v) FROM t
SELECT a FROM t GROUP BY a HAVING sum(b) > (SELECT max(c) FROM u)
SELECT (SELECT 1) AS z, count(*) FROM t GROUP BY z
SELECT b FROM t ORDER BY abs(b - (SELECT 7)), b -- ordered
SELECT * FROM t WHERE (SELECT max(c) FROM u) IN (SELECT c FROM v WHERE c > b)
SELECT * FROM t WHERE EXISTS (FROM u WHERE c - b = (SELECT 2))
SELECT a, (SELECT count(*) FROM u WHERE u.a = t.a) AS many, (SELECT sum(c) FROM u WHERE t.a = u.a) AS total FROM t
SELECT a, (SELECT coalesce(max(c), -1) + count(c) FROM u WHERE u.a IS NOT DISTINCT FROM t.a AND c > 1) AS z FROM t
SELECT * FROM t WHERE (SELECT count(*) FROM u WHERE u.a = t.a AND c = b) = 0
SELECT * FROM t WHERE b = (SELECT max(b) FROM t x WHERE x.a = t.a + 0.0)
SELECT sum((SELECT count(*) FROM u WHERE u.a = t.a)) FROM t
