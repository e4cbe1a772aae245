-- One statement a line, as in agree.sql. Those with "-- spark" at their end run on a cluster too.

-- Set operations.
SELECT a FROM t INTERSECT SELECT a FROM u
SELECT a FROM t EXCEPT SELECT a FROM u
SELECT a FROM u INTERSECT ALL (SELECT a FROM u UNION ALL SELECT a FROM t) -- spark
SELECT a, s FROM t EXCEPT ALL SELECT 2, 'y' -- spark
SELECT a FROM t EXCEPT ALL SELECT a FROM u EXCEPT ALL SELECT 2
SELECT a FROM t EXCEPT SELECT c FROM u INTERSECT SELECT 1.0
SELECT k, p FROM n EXCEPT SELECT k, p FROM n WHERE id < 3 -- spark
SELECT NULL INTERSECT SELECT a FROM t
SELECT a AS "left", b AS "right" FROM t EXCEPT SELECT a, c FROM u
SELECT count(*) FROM (SELECT a FROM t INTERSECT ALL SELECT a FROM t)
SELECT * FROM t WHERE a IN (SELECT a FROM t EXCEPT SELECT a FROM u)
SELECT a, b FROM t UNION SELECT a, c FROM u ORDER BY c DESC, t.a -- ordered
SELECT a + 1 AS z, b FROM t EXCEPT SELECT a, c FROM u ORDER BY t.a+1 DESC, u.c LIMIT 3 -- ordered
SELECT * FROM v UNION ALL BY NAME SELECT a AS z, c FROM u UNION ALL BY NAME SELECT s FROM t ORDER BY a, v.d, 1, s -- ordered
SELECT a FROM t UNION ALL SELECT 2.5 UNION ALL SELECT c FROM u UNION SELECT 7 UNION ALL SELECT 7

-- VALUES.
VALUES (1, 'a'), (2, NULL), (NULL, 'c') -- ordered
VALUES (3), (1.25), ('2') ORDER BY 1 -- ordered
SELECT * FROM (VALUES (1, true, DATE '2024-01-31'), (-2, false, '2024-02-01')) AS x(i, f) -- spark
SELECT * FROM (VALUES (1 + 1, upper('a'), [1]), (3.5, NULL, [])) x LIMIT 1 -- spark
WITH m(a, label) AS (VALUES (1, 'one'), (2, 'two')) SELECT label, b FROM t JOIN m USING (a)
VALUES ((SELECT max(a) FROM t), 1), (0, 2)
VALUES (NULL), (NULL)
VALUES (true, [1]), (2, '[2, 3]')
VALUES ({x: 1}), ({x: 2.5})
SELECT * FROM t WHERE a IN (VALUES (1), (3))
VALUES (1), (2), (2) EXCEPT ALL VALUES (2)

-- Names.
SELECT * FROM (SELECT t.a, u.a, c AS A_1 FROM t JOIN u ON t.a = u.a)
WITH w(x, y, z) AS (SELECT a FROM t) SELECT x FROM w
SELECT main.t.a, memory.main.t.b, t.s FROM main.t
SELECT main.n.p.q FROM n WHERE EXISTS (FROM memory.main.t WHERE main.t.a = main.n.id)
WITH t AS (SELECT a + 1 AS a FROM main.t) SELECT t.a, c FROM t, main.u

-- Files.
SELECT staff_1.name, pay FROM 'testdata/files/staff_1.csv' -- spark
SELECT id, name FROM 'testdata/files/staff_*.csv' s JOIN read_json_auto('testdata/t.jsonl') ON a = s.id
FROM read_csv(['testdata/files/staff_1.csv', 'testdata/files/staff_2.csv'], header = true, nullstr := ['-', ''], filename = true)
FROM read_csv('testdata/files/staff_*.csv', filename = true) -- ordered
SELECT id, path FROM read_csv('./testdata/*/staff_2.cs?', filename = 'path')
FROM read_json(['testdata/u.jsonl', 'testdata/t.jsonl'], union_by_name = true, filename = true)
SELECT pts, pts_1, column2, pts_2 FROM 'testdata/files/games/year=2024/cup=b/games.csv'
FROM read_csv('testdata/files/games/*/*/*.csv', filename = true)
FROM read_csv('testdata/files/games/year=2024/*/*.csv')
FROM read_csv('testdata/files/games/*/*/*.csv', hive_partitioning = false)
FROM read_csv('testdata/files/staff_1.csv', all_varchar = true, sample_size = -1, quote = '"')
FROM read_csv_auto('testdata/files/staff_1.csv', types = {'pay': 'DECIMAL(6,2)', id: 'VARCHAR'}) AS x(k)
FROM read_csv('testdata/files/bare.csv', delim = ';', header = false, dateformat = '%d/%m/%Y')
SELECT column1 FROM 'testdata/files/bare.csv'
FROM read_csv('testdata/files/bare.csv', sep = ';', columns = {n: 'DOUBLE', s: 'TEXT', d: 'VARCHAR'})
FROM read_csv('testdata/files/staff_1.csv', skip = 2, header = false, names = ['k', 'who'], types = ['VARCHAR'])
SELECT id, p::VARCHAR, p ->> 'q', k ->> 0 FROM read_json('testdata/n.jsonl', columns = {id: 'INT', p: 'JSON', k: 'JSON'})
SELECT s::VARCHAR, a ->> '$' FROM read_json('testdata/t.jsonl', columns = {s: 'JSON', a: 'JSON'})
FROM read_ndjson('testdata/t.jsonl', columns = {s: 'VARCHAR', a: 'DOUBLE', z: 'DATE'})
FROM read_json(['testdata/u.jsonl', 'testdata/v.jsonl'], format = 'newline_delimited', union_by_name = true)

-- Series.
FROM range(4) -- ordered
FROM generate_series(10, 1, -4) WITH ORDINALITY AS s(i) -- spark
SELECT r.range, g.generate_series FROM range(2, 4) r, generate_series(1) g
FROM range(1, 10, 3) UNION ALL FROM range(9, 0, -3) UNION ALL FROM range(5, 1) UNION ALL FROM range(NULL) -- ordered
FROM range(1000 * 1000 * 1000::BIGINT * 1000) LIMIT 3 -- ordered
SELECT count(*), sum(i) FROM t, range(a * 40000) r(i)
SELECT a, i, n FROM t LEFT JOIN generate_series(b, a, -3) WITH ORDINALITY g(i, n) ON true -- spark
SELECT a, i FROM t LEFT JOIN range(a) r(i) ON i > 0
SELECT a, b FROM range(5) r(a) LEFT JOIN t USING (a)
SELECT a, b FROM t RIGHT JOIN range(5) r(a) USING (a)
FROM generate_series((SELECT min(a) FROM t), (SELECT max(a) FROM u))
SELECT a, (SELECT sum(range) FROM range(a)) AS s FROM t
FROM generate_series(DATE '2024-01-31', DATE '2024-05-30', INTERVAL 1 MONTH) -- spark
FROM range(TIMESTAMP '2024-01-01 10:00', TIMESTAMP '2024-01-01', -INTERVAL 150 MINUTE) WITH ORDINALITY -- spark
FROM range(TIMESTAMP '1000-01-01', TIMESTAMP '9000-01-01', INTERVAL 1 SECOND) LIMIT 2 -- ordered
SELECT a, d::DATE AS d FROM t, generate_series(DATE '2024-02-28', DATE '2024-02-28' + a::INTEGER, INTERVAL '1 day') g(d)
SELECT range(a) AS x, range(a, b) AS y, generate_series(b, a, -2) AS z, generate_series(a) AS w, range(a, b, 0) AS v FROM t -- spark
SELECT range(DATE '2024-03-31', DATE '2024-01-29', to_months(-a)) AS x, generate_series(DATE '2024-01-01', DATE '2024-01-03', to_days(a)) AS y FROM t -- spark
SELECT * REPLACE (value::VARCHAR AS value, atom::VARCHAR AS atom) FROM json_each('{"z": 1, "b": [2, null]}') -- ordered
SELECT a, e.key, e.value::VARCHAR AS v, fullkey FROM t LEFT JOIN json_tree(to_json({k: range(a)}), '$.k') e ON true

-- Samples, as far as they are the same on each run.
SELECT count(*), count(DISTINCT i) FROM range(1000) r(i) USING SAMPLE 7
SELECT count(*) < 20 AS few FROM t, range(1000) r(i) WHERE i < 10 USING SAMPLE 20
SELECT count(*) BETWEEN 700 AND 1300 AS tenth FROM (FROM range(10000)) TABLESAMPLE bernoulli(10%)

-- Forms of unnest.
SELECT id, m, i FROM n, unnest(k) WITH ORDINALITY AS x(m, i) -- spark
SELECT id, x.* FROM n LEFT JOIN unnest(k) WITH ORDINALITY AS x ON true
SELECT u.unnest FROM unnest([3, 1]) u -- ordered
SELECT id, m FROM n LEFT JOIN unnest(k) e(m) ON m > 1
SELECT a, s FROM t FULL JOIN unnest([1, 9]) e(a) USING (a)
FROM unnest((SELECT list(DISTINCT a) FROM t))
SELECT id, unnest(k) AS m, unnest(l) AS e, generate_subscripts(k, 1) AS i, unnest(NULL) AS z FROM n -- spark
SELECT unnest(k) + unnest([10, 20]) AS m FROM n -- ordered
SELECT k, unnest(p) FROM n
SELECT id, unnest(l, recursive := true) FROM n -- spark
SELECT unnest([1, 2]) AS x, unnest([[1, 2], [3], NULL, [4]], recursive := true) AS y -- ordered
SELECT unnest([[[1], [2]], [[3]]], max_depth := 2) AS x
SELECT unnest({a: 1, b: {c: 2, d: {e: 3}}}, max_depth := 2, keep_parent_names := true)
SELECT unnest(list(DISTINCT s)) AS x, unnest([count(*)]) AS y FROM t WHERE s = 'x'
SELECT regexp_split_to_table('a1b22c', '[0-9]+') AS x

-- Forms of the star.
SELECT * REPLACE (-a AS a, (SELECT max(c) FROM u) AS s) FROM t ORDER BY a, b -- ordered
SELECT * EXCLUDE (u.a) RENAME (t.a AS k, c AS a) FROM t JOIN u ON t.a = u.a
SELECT t.* REPLACE (c AS b) RENAME s AS z FROM t JOIN u USING (a)
SELECT * EXCLUDE (t.a, u.a) FROM t FULL JOIN u USING (a)
SELECT * EXCLUDE (u.a) RENAME (t.a AS k) FROM t FULL JOIN u USING (a)
SELECT p.* EXCLUDE (id) REPLACE (upper(p.q) AS q) FROM n
SELECT * LIKE '_d', * NOT ILIKE '%D', * SIMILAR TO 'zz|k' AS again FROM n
SELECT COLUMNS('^[ab]') + 1, COLUMNS(['s']) FROM t
SELECT s, sum(COLUMNS(* EXCLUDE (s))) AS "sum_\0" FROM t GROUP BY ALL -- spark
SELECT COLUMNS('(.)(d)') AS "\2\1" FROM n
SELECT COLUMNS(lambda c: c < 'c') * 2, COLUMNS('b') * COLUMNS('b') AS square FROM t
FROM t WHERE COLUMNS(*) IS NOT NULL AND COLUMNS('a|b') > 1
SELECT coalesce(*COLUMNS('a|b')) AS x, [0, *COLUMNS(['b', 'a'])] AS y, struct_pack(*COLUMNS(*)) AS z FROM t WHERE greatest(*COLUMNS('a|b')) > 2
WITH w AS (SELECT least(UNPACK(COLUMNS('a|b') + 1)) AS x FROM t) FROM w UNION ALL FROM w
SELECT COLUMNS('a') - lag(COLUMNS('a')) OVER (ORDER BY b, a) AS "d\0" FROM t
FROM t ORDER BY COLUMNS('b|s') DESC, #1 -- ordered

-- Recursion.
WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < 4) FROM r -- spark
WITH RECURSIVE r AS (SELECT a, [a] AS way FROM u WHERE c = 10 UNION ALL SELECT t.a, way || [t.a] FROM r JOIN t ON t.a = r.a + 1) FROM r -- spark
WITH RECURSIVE r(i) AS (SELECT a FROM u UNION SELECT (i * 2) % 7 FROM r) SELECT x.i, y.i AS j FROM r x JOIN r y ON x.i = y.i + 1
WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT i + 0.6 FROM r) SELECT i * 2 AS j FROM r WHERE i % 2 = 0 LIMIT 3 OFFSET 1 -- ordered
WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT a FROM r JOIN u ON a = i) SELECT count(*) FROM (FROM r LIMIT 9)
WITH RECURSIVE w AS (FROM t), r(x) AS (SELECT a FROM w UNION ALL SELECT 2.5) FROM r
WITH RECURSIVE t AS (SELECT a FROM main.t UNION SELECT max(a) + 1 FROM t HAVING max(a) < 6) FROM t
WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT a + 1 FROM t WHERE a IN (FROM r)) FROM r
WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL (WITH RECURSIVE s(j) AS (FROM r UNION ALL SELECT j + 2 FROM s WHERE j < 3) SELECT j + 1 FROM s WHERE j < 4)) FROM r
WITH w AS MATERIALIZED (FROM t), x AS NOT MATERIALIZED (FROM w) FROM x

-- ASOF and POSITIONAL joins.
SELECT b, s, d FROM t ASOF JOIN v ON b >= c
SELECT b, v.* FROM t ASOF LEFT JOIN v ON c > b -- spark
SELECT t.*, c FROM t ASOF LEFT JOIN u ON t.a = u.a AND b <= c
SELECT t.*, c FROM t ASOF JOIN u ON t.a = u.a AND b + 4.5 > c
FROM (SELECT a, b AS c, s FROM t) ASOF LEFT JOIN u USING (a, c)
SELECT id, b, d FROM n, t ASOF JOIN v ON b >= c JOIN u ON u.c = v.c WHERE id = t.a
SELECT t.*, c FROM t ASOF LEFT JOIN u ON t.a = u.a AND b + 9 > c AND c <> 10 AND b < 7
SELECT t.*, c FROM t ASOF JOIN u ON t.a IS NOT DISTINCT FROM u.a AND b + 9 > c
FROM (SELECT a, b AS c, s FROM t) ASOF FULL JOIN u USING (a, c) -- spark
FROM (SELECT b AS c, s FROM t) ASOF RIGHT JOIN v USING (c)
FROM t ASOF ANTI JOIN v ON b >= c
FROM t POSITIONAL JOIN v -- ordered
FROM v POSITIONAL JOIN (SELECT b FROM t ORDER BY b DESC) -- spark

-- Limits and orders.
FROM t LIMIT 1 + 1 OFFSET '2' -- ordered
FROM t LIMIT 2.5 -- ordered
FROM t LIMIT 60% OFFSET 1 -- ordered
SELECT a FROM t ORDER BY b DESC LIMIT 40 PERCENT -- spark
SELECT b FROM t ORDER BY b LIMIT (SELECT count(*) FROM v) OFFSET (SELECT min(a) FROM u) -- ordered
SELECT b FROM t ORDER BY true, 'x'::VARCHAR, b -- ordered
