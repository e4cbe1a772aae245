-- Statements over the typed rows of values_test.go.

-- Intervals
SELECT id, span, ts - d, tz - ts, ts - TIMESTAMP '2020-01-31 23:00', -span, span * 2, 1.5 * span, span / 7, span + INTERVAL 1 MONTH - INTERVAL '90 minutes' FROM t
SELECT INTERVAL (i8) DAY, INTERVAL (id) HOUR, INTERVAL '1 year 14 months -1 day -00:00:01.5', INTERVAL '1.5 hours', '2 weeks ago'::INTERVAL, INTERVAL '0 days' FROM t
SELECT ts + span, d - span, ts + '36 hours', span + d, (id || ' days')::INTERVAL, TRY_CAST(s AS INTERVAL) FROM t
SELECT id, span > '1 month', span = INTERVAL 168 HOUR, span BETWEEN '1 day' AND '1 week', span IN ('7 days', '0 days'), span = id || ' weeks' FROM t
SELECT span FROM t ORDER BY span DESC -- ordered
SELECT id FROM t ORDER BY ts - d, id LIMIT 3 -- ordered
SELECT span > INTERVAL 7 DAY AS long, min(span), max(ts - d), count(DISTINCT span), list(span ORDER BY id) FROM t GROUP BY 1
SELECT count(*) FROM (SELECT span FROM t UNION ALL SELECT INTERVAL 168 HOUR) GROUP BY span
SELECT a.id, b.id FROM t a JOIN t b ON a.span = to_hours(b.id * 168)
SELECT [span, NULL, INTERVAL 1 DAY], {wait: span, clocks: [clock]}, list_sort([span, '1 month']), coalesce(span, '1 day'), greatest(span, '8 days') FROM t
SELECT span FROM t UNION ALL SELECT 'all'
SELECT id, ts - lag(ts) OVER (ORDER BY id), rank() OVER (ORDER BY span), max(span) OVER () FROM t
SELECT id FROM t JOIN (SELECT id || ' weeks' AS span FROM t) USING (span)
SELECT [span] = ['1 week'], {a: clock} = {a: '9:00'}, (id, span) IN ((1, '1 week'), (4, '0 days')) FROM t
SELECT span FROM t EXCEPT SELECT INTERVAL 8 DAY
SELECT ts + INTERVAL '1 month 2 days 03:00:00.25', d - INTERVAL '-1 year', ts + '36 hours' FROM t -- spark

-- Times and UUIDs
SELECT clock, clock + INTERVAL 15 HOUR, clock - span, d + clock, clock + d, TIME '9:05', '24:00:00'::TIME, '10:00:00+02'::TIME FROM t
SELECT ts::TIME AS c, ts::TIME > '9:30', d + ts::TIME, (ts::TIME)::VARCHAR, ('0' || id || ':30')::TIME FROM t -- spark
SELECT ts::TIME AS c, count(*), max(ts::TIME) FROM t GROUP BY 1 -- spark
SELECT id FROM t WHERE clock = (id + 8) || ':0'
SELECT uu, uu::VARCHAR, uu = upper(uu::VARCHAR), uu::BLOB, uu::BLOB::UUID FROM t ORDER BY uu -- ordered
SELECT ('F81D4FAE-7DEC-11D0-A765-00A0C91E6BF' || id)::UUID, UUID 'F81D4FAE7DEC11D0A76500A0C91E6BF6' FROM t -- spark
SELECT uu FROM t UNION SELECT upper(uu::VARCHAR) FROM t
SELECT z FROM (SELECT ('10:00:00+0' || id)::TIMETZ AS z FROM t) ORDER BY z -- ordered

-- The other types
SELECT e, e < 'b', upper(e), e = 'z' FROM (SELECT (['b', 'it''s', 'a'])[id]::ENUM('it''s', 'b', 'a') AS e FROM t) ORDER BY e -- ordered
SELECT i8::BIT, '0101'::BIT, '0101'::BIT::INTEGER, i64::BIGNUM, ('1' || repeat('0', 50))::BIGNUM, 1::HUGEINT::BIGNUM FROM t
SELECT TRY_CAST(i32 AS UTINYINT), TRY_CAST(i32 AS USMALLINT), TRY_CAST(i32 AS UINTEGER), TRY_CAST(i64 AS UBIGINT), TRY_CAST(i32 AS UTINYINT) + 1 FROM t -- spark
SELECT TRY_CAST(s AS UTINYINT), TRY_CAST(f AS UHUGEINT), TRY_CAST(s AS HUGEINT), 18446744073709551615::UBIGINT, TRY_CAST(d AS INTEGER) FROM t
SELECT hash(id) % 10 // 4, (i64::HUGEINT + 1) // 4, coalesce(i64::HUGEINT, 1) // 4, sum(i64::HUGEINT) OVER () // 4, (m::DECIMAL(20,0) + 1) // 4 FROM t
SELECT typeof(hash(id) % 10), typeof(hash(id) + i8), typeof([u8, i8]), typeof([u8, i32]), typeof(u8::UINTEGER * i8) FROM t WHERE id = 1
SELECT ts::TIMESTAMP_S, ts::TIMESTAMP_MS, ts::TIMESTAMP(0), '2024-01-01 00:00:00.123456789'::TIMESTAMP_NS, ts::TIMESTAMP_NS >= d FROM t
SELECT 'infinity'::DATE > d, ts < 'infinity', 'epoch'::TIMESTAMP, '2024/2/29'::DATE, d = '2024/02/29', '0044-03-15 (BC)'::DATE::VARCHAR FROM t
SELECT s::VARCHAR(1), ('[' || id || ', "a"]')::JSON::VARCHAR, ns::JSON::VARCHAR, o::JSON::VARCHAR, tz::JSON::VARCHAR, '"7"'::JSON::INTEGER, TRY_CAST(w AS JSON) IS NULL FROM t
SELECT ns::BIGINT[2], ns::BIGINT[2]::VARCHAR[], TRY_CAST(ns AS BIGINT[3]), (ns::BIGINT[2])[1], ns::BIGINT[2] = [7, 700] FROM t
SELECT {a: id, b: s}::STRUCT(b DOUBLE, c DATE), '{a: 1, b: [2]}'::STRUCT(a TINYINT, b INTEGER[]), ('[' || id || ', NULL]')::INTEGER[], ns = '[7, 700]' FROM t
SELECT '{a=1, b=2}'::MAP(VARCHAR, INTEGER)::VARCHAR, ('{a=1 day}'::MAP(VARCHAR, INTERVAL))['a'], {a: span, b: [clock]}::VARCHAR FROM t
SELECT (id, s)::VARCHAR, (id, r)::STRUCT(a DOUBLE, b VARCHAR), (id, i8) < (2, 101), (id, i8) IN ((1, 7), (2, 7)), {a: id, b: m} = (1, 7.4), [(id, 1)]::VARCHAR FROM t
SELECT count(DISTINCT (i8 > 0, d)), count(*) FILTER ((id, i8) = (1, 7.0)) FROM t -- spark
SELECT id FROM t WHERE id - 2 AND (id > 1)::VARCHAR -- spark

-- Two columns of one name
SELECT a.id, b.id, a.s AS "ID", b.s AS id_1 FROM t a JOIN t b ON a.id = b.id + 1 -- spark
SELECT max(id) AS n, max(id) AS n FROM t
SELECT id, i8 AS id FROM t ORDER BY 2 DESC LIMIT 2 -- ordered
SELECT id, i8 AS id FROM t LIMIT 2 -- ordered
SELECT id_1 - id AS gap, x.s_1 FROM (SELECT * FROM t a JOIN t b ON a.id < b.id) AS x
WITH pairs(first) AS (SELECT a.id, a.s, b.s FROM t a, t b) SELECT * FROM pairs WHERE s_1 > s
SELECT id, id FROM t UNION SELECT i8, i16 FROM t
