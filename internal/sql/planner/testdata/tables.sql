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
FROM read_csv('testdata/files/staff_1.csv', all_varchar = true, sample_size = -1, quote = '"')
FROM read_csv_auto('testdata/files/staff_1.csv', types = {'pay': 'DECIMAL(6,2)', id: 'VARCHAR'}) AS x(k)
FROM read_csv('testdata/files/bare.csv', delim = ';', header = false, dateformat = '%d/%m/%Y')
SELECT column1 FROM 'testdata/files/bare.csv'
FROM read_csv('testdata/files/bare.csv', sep = ';', columns = {n: 'DOUBLE', s: 'TEXT', d: 'VARCHAR'})
FROM read_csv('testdata/files/staff_1.csv', skip = 2, header = false, names = ['k', 'who'], types = ['VARCHAR'])
FROM read_ndjson('testdata/t.jsonl', columns = {s: 'VARCHAR', a: 'DOUBLE', z: 'DATE'})
FROM read_json(['testdata/u.jsonl', 'testdata/v.jsonl'], format = 'newline_delimited', union_by_name = true)
