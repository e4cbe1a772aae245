-- Aggregates, one statement a line. Those that end in "-- spark" also run on a cluster.
SELECT a, string_agg(s), string_agg(b, ' | '), listagg(s, NULL), first(b), last(s), any_value(s), arbitrary(s) FROM t GROUP BY a -- spark
SELECT string_agg(s, '' ORDER BY b DESC, a), group_concat(s, '-' ORDER BY s DESC NULLS FIRST) FILTER (b < 10), list(a ORDER BY s DESC, b / 2 DESC NULLS FIRST) FROM t -- spark
SELECT string_agg(DISTINCT a ORDER BY a DESC), string_agg(DISTINCT s, ', ' || 'x' ORDER BY s), list(DISTINCT s ORDER BY s DESC NULLS FIRST), first(DISTINCT a ORDER BY a DESC) FROM t
SELECT s, list(b ORDER BY b) FILTER (a = 2), first(b) FILTER (a > 1), last(b ORDER BY a), any_value(b ORDER BY a DESC) FROM t GROUP BY s
SELECT arg_max(b, a), arg_min(s, b), max_by(s, a // 2), min_by(a, s), arg_max(b, s ORDER BY b), arg_min(s, 1 ORDER BY a DESC), arg_max(a, b) FILTER (s = 'y') FROM t -- spark
SELECT a, mode(s), mode(b), mode(b ORDER BY b DESC), mode() WITHIN GROUP (ORDER BY s DESC) FROM t GROUP BY ROLLUP (a)
SELECT s, median(b), median(b * 0.15), median(a / 3), quantile_cont(b, 0.3), quantile_disc(b, 0.3), quantile(s, 0.5), median(DISTINCT a), median(b) FILTER (a < 3) FROM t GROUP BY ROLLUP (s)
SELECT percentile_cont(0.3) WITHIN GROUP (ORDER BY b DESC), percentile_disc(0.2) WITHIN GROUP (ORDER BY b DESC), percentile_disc(0) WITHIN GROUP (ORDER BY b DESC), percentile_cont(0.9) WITHIN GROUP (ORDER BY (b * 1.01)::DECIMAL(9,2)), quantile_disc(b, 1) FROM t -- spark
SELECT s, stddev(b), stddev_pop(b), variance(a), var_pop(a), corr(a, b), covar_pop(a, b), covar_samp(a, b) FILTER (a > 1), regr_count(a, b), count_if(b > 5), product(b) FROM t GROUP BY ROLLUP (s) -- spark
SELECT string_agg(s), first(s), list(s ORDER BY a), arg_max(a, b), mode(a), median(a), quantile_disc(a, 0.5), stddev(a), corr(a, b), count_if(a > 1), product(a), regr_count(a, b) FROM t WHERE a > 9
SELECT list(s), string_agg(b), first(a), last(a) FROM (FROM t ORDER BY b DESC)
SELECT a, list(b) FROM (SELECT a, b FROM t ORDER BY s DESC, b LIMIT 5) WHERE b > 1 GROUP BY a -- spark
SELECT id, string_agg(m), list(m ORDER BY m % 2), last(l), arg_min(p, m) FROM n, unnest(k) AS x(m) GROUP BY id HAVING id = 4
SELECT string_agg(c) FROM (SELECT c FROM v UNION ALL SELECT c FROM u)
SELECT string_agg(b) FROM t WHERE b IN (1, 2, 3, 4, 5, 6, 7, 10)
SELECT a, (SELECT string_agg(b) FROM t WHERE t.a = u.a) FROM u WHERE c > 1
SELECT count(t.*), sum(b / 3 ORDER BY a), min(b ORDER BY a), sum(DISTINCT a ORDER BY a) FROM t
SELECT a, approx_count_distinct(b), entropy(b) FROM t WHERE a > 9 GROUP BY ROLLUP (a)
SELECT approx_count_distinct(b), entropy(s), string_agg(b::FLOAT / 3), string_agg([a, b]) FROM t
SELECT a, sum(b) FROM t GROUP BY a HAVING string_agg(s, '' ORDER BY b) = 'yy' ORDER BY arg_max(s, b)
SELECT count(*) FROM t GROUP BY ALL HAVING a > 1
SELECT a % 2 AS z, count(*) FROM t GROUP BY ALL HAVING z > 0
SELECT s, count(*) AS n FROM t GROUP BY ALL HAVING n > 1 AND s > 'x'
SELECT count(*) FROM t GROUP BY 'a', NULL, 1.5, true
SELECT s, wavg(b, a), geomean(b), json_group_array(b)::VARCHAR, json_group_object(b % 2 IS NULL, s)::VARCHAR FROM t GROUP BY ROLLUP (s)
SELECT string_agg(DISTINCT s, '' ORDER BY strpos('zxy', s)), median(b::HUGEINT), quantile(b / 2, 0.2 ORDER BY b DESC) FROM t
SELECT max(b, 2), arg_max(s, b, 2), arg_min_null(s, -b), bit_xor(b) FILTER (a = 2), percentile_disc([0.2, 0.9]) WITHIN GROUP (ORDER BY b DESC), median(s) FROM t
SELECT a, sum(b), rank() OVER (PARTITION BY grouping(a) ORDER BY sum(b)), sum(sum(b)) OVER (ORDER BY grouping(a)) FROM t GROUP BY ROLLUP (a)
SELECT b, string_agg(s) OVER w, arg_max(s, a) OVER w, mode(a) OVER w, median(a) OVER w, stddev(a) OVER w, any_value(s) OVER w, list(a ORDER BY a DESC) OVER w FROM (SELECT DISTINCT * FROM t WHERE s > '') WINDOW w AS (ORDER BY b) -- spark
SELECT string_agg(b), list(b), first(b + (SELECT 1)) FROM (FROM t ORDER BY b DESC) WHERE a IN (SELECT a FROM u) AND b > (SELECT 1)
SELECT list_transform(list_zip(list(a), list(b)), p -> p[1] * p[2]) FROM t
SELECT s, unnest(list(a)), unnest(list(b)) FROM t GROUP BY s -- spark
SELECT unnest(list(t.b)), unnest(list(c)) FROM t JOIN u USING (a)
SELECT map(list(range), list(-range))[2] FROM range(5)
SELECT count(DISTINCT COLUMNS(*)) FROM t
SELECT list(m) FROM (SELECT unnest([3, NULL, 1, 2]) AS m) -- spark
SELECT a, list(b) FROM t GROUP BY a
