-- Each result is the same whatever is drawn, or all but surely so.
SELECT count(DISTINCT r) = count(*), bool_and(r = again) FROM (SELECT r, r + 0 AS again FROM (SELECT random() AS r FROM t))
SELECT count(*) FROM (SELECT random() AS r FROM t) WHERE r < 0.5 OR r >= 0.5
SELECT count(*) FROM t WHERE random() BETWEEN 0 AND 1
SELECT count(DISTINCT id), count(*) FROM (SELECT uuid() AS id FROM t), u
SELECT count(*), bool_and(x <> y) FROM (SELECT random() AS x, random() AS y FROM t ORDER BY random() LIMIT 3)
SELECT count(DISTINCT r) FROM (SELECT r, unnest(k) FROM (SELECT random() AS r, k FROM n))

-- Keys that name a random item
SELECT count(*), sum(n) FROM (SELECT floor(random() * 3), count(*) AS n FROM range(500) GROUP BY 1)
SELECT max(r) < 0.2 FROM (SELECT random() AS r FROM range(500) ORDER BY r, range LIMIT 10)
SELECT count(*), count(DISTINCT r) FROM (SELECT DISTINCT ON (r) floor(random() * 9) AS r, range FROM range(900))
SELECT list(range ORDER BY random()) = list(range ORDER BY range) FROM range(50)

-- Outer rows, which a subquery reads again
SELECT count((SELECT max(a) FROM t WHERE a > r)) FROM (SELECT random() AS r FROM range(20))
SELECT count(*) FROM (SELECT random() AS r FROM range(20)), LATERAL (SELECT max(b) FROM t WHERE a > r GROUP BY s)

-- A CTE that is used twice
WITH s AS (SELECT random() AS r FROM range(20)) SELECT count(*) FROM s JOIN s AS again USING (r)
WITH s AS (FROM range(500) USING SAMPLE 20) SELECT count(*) FROM s JOIN s AS again USING (range)
WITH s AS (FROM range(500) ORDER BY random() LIMIT 20) SELECT count(*) FROM s WHERE range NOT IN (FROM s)
WITH s AS (SELECT random() AS r FROM range(20)) SELECT count(*) FROM s WHERE r >= 0 AND EXISTS (FROM s AS i WHERE i.r = s.r)
WITH s AS (SELECT range AS i, random() AS r FROM range(20)), m AS (SELECT i, r + random() AS q FROM s) SELECT count(*) FROM m JOIN m AS again USING (i, q) JOIN s USING (i) WHERE q >= r
WITH s AS (SELECT uuid() AS id, range AS i FROM range(20) ORDER BY i DESC) SELECT s.i FROM (FROM s LIMIT 3) JOIN s USING (id)
WITH s AS (SELECT uuid() AS id, -range AS i FROM range(20)) SELECT i, id IN (SELECT id FROM s) FROM (FROM s UNION ALL FROM s LIMIT 4 OFFSET 18)
WITH RECURSIVE s AS (SELECT range AS i, random() AS r FROM range(5)), w AS (FROM s WHERE i = 0 UNION ALL SELECT s.* FROM s, w WHERE s.i = w.i + 1) SELECT count(*) FROM w JOIN s USING (r)

-- Two calls that only read alike
SELECT count(*) < 20 FROM (FROM range(500) USING SAMPLE 20) JOIN (FROM range(500) USING SAMPLE 20) USING (range)
WITH x AS (SELECT random() AS r FROM range(9)), y AS (SELECT random() AS r FROM range(9)) SELECT count(*) FROM (FROM x UNION ALL FROM x) JOIN (FROM y UNION ALL FROM y) USING (r)
