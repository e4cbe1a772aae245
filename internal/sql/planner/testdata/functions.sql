-- Each line is compared with bare DuckDB on the tables t, u and n.

-- Calls that the catalogue's entries do not take
SELECT a // 2.0, log(2, b), round(b / 3, a::INTEGER), trunc(b / 3, 1), a & 3, a | 4, xor(a, 1), ~a, a << 2, b >> 1, 3!, @(-a) FROM t
SELECT k[1:4:2], k[:-:-1], k[2:-:2], k[:3:2], list_sort(k, 'DESC'), array_length(k, 1), concat(k, [7]), list_concat(k, k, [1]) FROM n
SELECT date_trunc('decade', DATE '2024-02-29' + a::INTEGER), date_part('isoyear', DATE '2021-01-03'), date_diff('ms', DATE '2024-01-01', DATE '2024-01-02') FROM t
SELECT date_part(unit, DATE '2024-02-29'), date_trunc(unit, DATE '2024-02-29') FROM (SELECT if(a = 1, 'year', 'month') AS unit FROM t)
SELECT struct_insert(p, z := id), struct_update(p, id := 'x'), struct_insert({z: 1}, id) FROM n
SELECT regexp_matches(s, 'X', 'i'), regexp_extract(s, '(.)', ['first']), s GLOB '[xz]', s NOT SIMILAR TO 'x', printf('%s-%03d', s, a), format('{}:{}', a, s) FROM t
SELECT list_append([], s), list_prepend(NULL, [a]), list_has_any([], [a]), map([], []) IS NULL, coalesce(NULL, to_json(NULL)) IS NULL, to_json({a: NULL})::VARCHAR FROM t
SELECT typeof(1), typeof(a), typeof(1.5), typeof('a'), typeof(NULL), typeof(a::TINYINT + 1), typeof([1]), typeof(sum(a)) FROM t GROUP BY a
SELECT MAP {'a': a, 'b': b}['b'], map_from_entries([(s, a)])['x'], map_extract(MAP {1: s}, a) FROM t WHERE s IS NOT NULL
SELECT (TIMESTAMP '2024-01-31 10:00' + to_days(a::INTEGER)) AT TIME ZONE 'Asia/Tokyo', TIMESTAMPTZ '2024-01-31 10:00:00+00' AT TIME ZONE 'America/Lima' FROM t
SELECT CASE WHEN a > 100 THEN error('too large') ELSE a END, if(a > 100, error(s), s), coalesce(a IS NULL, error('no')), coalesce(list_first(NULL), s), coalesce(MAP {'a': s}, map())['a'] FROM t
SELECT gcd(a, b), count(*) FROM t GROUP BY gcd(a, b) HAVING gcd(a, b) > 0
SELECT gcd(a, 4), lcm(a, 4), gcd(sum(b), 4) FROM t GROUP BY ALL
SELECT t.a FROM t, u WHERE gcd(t.a, u.c) = 1

-- Aggregates without an entry, and macros that hide one
SELECT a, geomean(b), wavg(b, a), bit_xor(b), product(b), entropy(b), sum(b > 5), max(b, 2), count_if(b > 5) FROM t GROUP BY a
SELECT bit_xor(DISTINCT b), product(b) FILTER (a > 1), json_array_length(json_group_array(b)) FROM t
SELECT json_group_array(s)::VARCHAR, json_group_object(a, s)::VARCHAR, round(geomean(b) + 1, 6) FROM t WHERE a > 0
SELECT count_if(a > 1) * 100 // count(*), (3 * count_if(a > 1) - sum(a)) // 4, round(count_if(a > 0)) // 2, (count_if(a > 1) * 1.0) // 2, typeof(1 + count_if(true)) FROM t

-- Macros
SELECT date_add(DATE '2024-01-31', INTERVAL (a) MONTH), days_in_month(DATE '2024-01-31' + a::INTEGER), fdiv(b, a), fmod(b, a), round_even(b / 4, 0) FROM t
SELECT list_append(k, id), array_prepend(0, k), array_reverse(k), array_pop_front(k), array_pop_back(k), list_avg(k) FROM n
SELECT geomean(b), wavg(b, a), date_add(DATE '2024-01-31', INTERVAL (min(a)) MONTH), count_if(a > 1) * 100 + 1 FROM t -- spark

-- JSON
SELECT (j->'a')::VARCHAR, j->>'a', j->'l'->>0, j->>'$.l[1].k', (j->'l'->1->'k')::VARCHAR, j->>['a', 'z'], json_keys(j) FROM (SELECT '{"a": ' || a || ', "l": ["' || s || '", {"k": null}]}' AS j FROM t)
SELECT j.a::BIGINT, j['a']::VARCHAR, j.l[0]::VARCHAR, j.l[-1] IS NULL, (j).l[1] IS NULL, json_type(j.l), j.z IS NULL FROM (SELECT json_object('a', a, 'l', [s]) AS j FROM t)
SELECT a FROM (SELECT a, to_json({n: b, s: s}) AS j FROM t) WHERE (j->'n') = 5 AND (j->>'s') = 'y' AND (j->>'n')::INTEGER > 1 AND (j->>'n') IN (5, 6)
SELECT from_json(to_json(p), '{"id": "INTEGER"}').id, json_merge_patch(to_json(p), '{"q": 1}')::VARCHAR, json_valid(p.q), to_json(l)::VARCHAR FROM n
SELECT list_transform(['{"a": 1}', '{"a": 2}'], lambda x: x->>'a'), list_transform([to_json(p)], lambda x: (x->'id')::BIGINT) FROM n

-- Lambdas
SELECT list_transform(k, lambda x, i: x * i), list_filter(k, (x, i) -> i > 1), apply(k, x -> x + id), filter(k, lambda x: x - 1), array_transform(k, lambda x: 1) FROM n
SELECT list_reduce(k, lambda x, y: coalesce(x, 0) + y, 10), reduce([1, 2, id], lambda x, y, i: x + y * i), list_reduce([1, 2], lambda x, y: x / y), list_reduce(['a', p.q], (x, y) -> x || y) FROM n
SELECT [x + 1 FOR x IN k], [x * id FOR x IN k IF x > 1], [x + i FOR x, i IN k], [[y FOR y IN m.ys] FOR m IN l] FROM n
SELECT list_transform([{id: 7, z: 1}], lambda n: n.id + n.z), list_transform(l, lambda m: list_reduce(m.ys, lambda x, y: x + y + m.x, 0)) FROM n

-- Rows, chains, positions and tables as values
SELECT (a, b) = (2, 5), (a, b) < (2, 6), (a, s) IN ((1, 'x'), (2, 'z')), (a, b) NOT IN ((1, 10)), row(a, s)::VARCHAR, row(a, s)[2] FROM t
SELECT s.upper(), t.s.upper().concat('!'), (a + 1).gcd(4), main.lower(s), ('x').repeat(a) FROM t
SELECT s.upper(), b.sum() FROM t GROUP BY ALL
SELECT t.a FROM t, u WHERE t.a.abs() = u.a.abs()
SELECT #2, #1 + 1 FROM t WHERE #3 = 'y'
SELECT b, a FROM t ORDER BY #1, #2 -- ordered
SELECT t, to_json(t)::VARCHAR, (t).a FROM t
SELECT count(DISTINCT x) FROM t AS x
SELECT regexp_split_to_table(s || ',z', ','), a FROM t
SELECT generate_subscripts(k, 1), id FROM n
SELECT user, current_schema, current_date = today(), now() = current_timestamp, localtimestamp::DATE = current_date, age(current_date - 3)::VARCHAR, ago(INTERVAL 1 DAY) < now()
SELECT typeof(now()), typeof(current_date), typeof(current_time), typeof(localtime), typeof(localtimestamp), year(now()) > 2000

-- Collations
SELECT s COLLATE NOCASE = 'X', 'é' COLLATE NOCASE.NOACCENT = 'E', 'ä' COLLATE de < 'b' FROM t
SELECT w FROM (SELECT unnest(['b', 'C', 'a']) AS w) ORDER BY w COLLATE NOCASE -- ordered
SELECT count(*) FROM (SELECT unnest(['b', 'B', 'a']) COLLATE NOCASE AS w) GROUP BY w

-- Conversions that nobody wrote
SELECT z = 1, z <> 2, z IN (1, 2.5), 2 = z, z IS DISTINCT FROM 1, nullif(z, 1), CASE z WHEN 2 THEN 'two' END FROM (SELECT '0' || a AS z FROM t)
SELECT t.a FROM (SELECT a, a::VARCHAR AS z FROM t) AS t JOIN u ON t.z = u.a WHERE t.z IN (1, 2) AND (u.c > 5) = 1 AND current_date > DATE '2000-01-01' + t.a::INTEGER AND year(now()) > 2000 -- spark
SELECT * FROM (SELECT '0' || a AS a, b FROM t) AS t LEFT JOIN u USING (a)
SELECT *, t.a AS was FROM t RIGHT JOIN (SELECT '0' || a AS a, c FROM u) AS u USING (a)
SELECT * FROM u NATURAL JOIN (SELECT a::VARCHAR AS a FROM t) AS t
SELECT day = DATE '2024-01-02', day IN (TIMESTAMP '2024-01-01') FROM (SELECT '2024-1-' || a AS day FROM t)
SELECT (a > 1) = 1, (a > 1) < b, coalesce(a > 1, 7), CASE WHEN b > 5 THEN true ELSE 2 END, [a > 1, 3], greatest(a > 1, 0) FROM t
SELECT NOT a, a AND b - 5, CASE WHEN a - 1 THEN 'yes' END, if(b, 1, 2) FROM t WHERE a
SELECT a FROM t UNION ALL SELECT s FROM t
SELECT a > 1 FROM t UNION SELECT 2.5 UNION SELECT 7
SELECT k FROM n UNION ALL SELECT ['x']
SELECT -(a::UTINYINT), abs('-2'::INTEGER), pow('2', a), TIMESTAMP '2024-01-31 10:00' > '2024-01-31 11:00:00+02' FROM t
SELECT to_json({x: coalesce(j -> 'z', '{}'), y: CASE WHEN a > 1 THEN j ELSE '[]' END, z: [j, '1']})::VARCHAR FROM (SELECT a, json_object('a', a) AS j FROM t)
SELECT to_json([j])::VARCHAR FROM (SELECT json_object('a', a) AS j FROM t UNION ALL SELECT '{}')
