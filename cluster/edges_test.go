package cluster_test

// pools has the values at which engines tend to part ways. Each also gets NULL.
var pools = map[string]string{
	"bool":  `true, false`,
	"int":   `0, 1, -1, 2, 7, -7, 15, -25, 2147483648, 9007199254740993, 9223372036854775807, -9223372036854775807 - 1`,
	"small": `-9, -4, -3, -2, -1, 0, 1, 2, 3, 4, 9`,
	"code":  `-1, 0, 65, 233, 256, 55296, 65279, 128512, 1114112`,
	"float": `0e0, -0e0::DOUBLE, 1e0, -1e0, 0.5e0, -0.5e0, 1.5e0, 2.5e0, -2.5e0, -0.4e0, 0.49999999999999994e0, 1.005e0, 8e0, 536870912e0,
		1e-4, 1.5e-5, 1e-7, 12345678.9e0, 1e15, 1e16, 1.2345e22, 9223372036854775808e0, 1e308, 5e-324, 'inf'::DOUBLE, '-inf'::DOUBLE, 'nan'::DOUBLE`,
	"few":     `0e0, 0.1e0, -2.5e0, 1e300, 'inf'::DOUBLE, 'nan'::DOUBLE`,
	"seconds": `0e0, 1.5e0, -1.5e0, 0.0000005e0, 0.0000015e0, 1706708700.123456e0`,
	"decimal": `0.00::DECIMAL(15,2), 0.05, -0.05, 0.50, 1.50, 2.50, -2.50, -0.01, 14.99, 9999999999999.99, -9999999999999.99`,
	"wide":    `0::DECIMAL(38,10), 0.0000000001, 1.5, -2.5, 12345678901234567890.0123456789, 9999999999999999999999999999.9999999999`,
	"text": `'', ' ', 'a', 'A', 'abc', 'a,b,,c', '  pad ', 'it''s', 'a\b', '%', 'a_c', '.', '$1', '${env:HOME}', 'é', 'e' || chr(769) || 'x', 'ßİΣ ΑΣ ﬁᾳ',
		'😀b', chr(160) || 'x' || chr(9), 'a' || chr(10) || 'b' || chr(10), 'a' || chr(13) || chr(10)`,
	"word":  `'', 'a', 'abc', 'a,b,,c', 'añ😀z'`,
	"piece": `'', 'a', ',', '.', 'b,', 'ñ', '\'`,
	"numeral": `'', ' ', '0', '-0', '+5', ' 42 ', chr(9) || '7' || chr(10), '007', '2.5', '-2.5', '2.49', '.5', '5.', '.', '-', '1e3', '1E-1', '1.55e1', '1e', '1_000', '1__0',
		'1,000', '0x1F', '0b101', '-0x1', '1f', '1d', '1L', '0x1p3', '9223372036854775807', '9223372036854775808', '-9223372036854775808', '1e400', '1e-400',
		'0.005', '99999.995', 'inf', '-Infinity', 'NaN', '-nan', 'true', 'T', 'yes', 'No', ' true', 'on', '1', '٣', 'abc'`,
	"when": `'', '2024', '2024-01', '2024-01-31', '2024-1-5', ' 2024-01-31 ', '2024/01/31', '2024-02-30', '2023-02-29', '20240131', '31/01/2024', '24-01-31',
		'1582-10-10', '0001-01-01', '12024-01-31', '2024-01-31 13:45', '2024-01-31T13:45:07', '2024-01-31 1:2:3', '2024-01-31 13:45:07.123456789',
		'2024-01-31T23:45:07Z', '2024-01-31 23:45:07-02:30', '2024-01-31 00:45:07+0200', '2024-01-31 00:45:07+02', '2024-01-31 13:45:07 UTC',
		'2024-01-31 13:45Z', '2024-01-31 13:45+02', '2024-01-31 25:00:00', '2024-01-31 13:60:00', '2024-01-31 13:45:60', '2024-01-31 13', '2024-01-31x', '13:45:07', 'T13:45', 'today', 'abc'`,
	"written": `'', '31/01/2024', '1/2/2024', ' 01/02/2024 ', '31/02/2024', '1/2/24', '01/02/20245', '31 Jan 2024', '31  jan 2024', '31Jan2024', '5 March 2024',
		'20240131', '2024131', '1/31/69 12:05 AM', '1/31/68 1:05 pm', '1/31/24 13:05 PM', '1/31/24 0:05 AM', '2024-01-31 13:45:07.5', '2024-01-31 24:00:00.0',
		'2024-01-31 13:45:60.0', '2024-01-31T13:45+02:00', '2024-01-31T13:45-0230', '2024-01-31T13:45Z', 'Wed, 31 Jan 2024', '@2024%'`,
	"date": `DATE '1970-01-01', DATE '1969-12-31', DATE '2024-02-29', DATE '2024-01-31', DATE '2021-01-03', DATE '2024-12-30', DATE '1582-10-10',
		DATE '0001-01-01', DATE '9999-12-31'`,
	"timestamp": `TIMESTAMP '1970-01-01 00:00:00', TIMESTAMP '1969-12-31 23:59:59.5', TIMESTAMP '2024-01-31 13:45:07.123456', TIMESTAMP '2024-03-31 02:30:00',
		TIMESTAMP '2021-01-03 12:00:00', TIMESTAMP '2021-01-04 00:00:00.01', TIMESTAMP '1582-10-10 01:02:03', TIMESTAMP '0001-01-01 00:00:00',
		TIMESTAMP '9999-12-31 23:59:59.999999'`,
	"json": `'', 'x', '{', 'null', '7', '[]', '{"a": null}', '{"A": 1}', '{"a": "x\u00e9\n\"", "b c": [1, {"d": true}]}', '{"a": -12, "b c": [0, 1]}',
		'{"a": 1.50}', '{"a": 100.0}', '{"a": -0.001}', '{"a": 0.0}', '{"a": 9223372036854775807}', ' ["1", {"a": 2}] '`,
	"bytes":   `''::BLOB, 'a'::BLOB, '\x00\xFF'::BLOB, '\x7F''"\x5C'::BLOB, '\x80'::BLOB`,
	"ints":    `[]::BIGINT[], [NULL], [1], [1, NULL], [1, 2], [3, 1, NULL, 3, 2], [9223372036854775807, 1], [9223372036854775807, 1, -5]`,
	"floats":  `[]::DOUBLE[], ['nan'::DOUBLE, 1e0, 'nan'::DOUBLE], [0.1e0, NULL, -3e0], ['inf'::DOUBLE]`,
	"words":   `[]::VARCHAR[], [NULL], [''], ['b', NULL, 'a', 'b'], ['1', '2.5'], ['😀', chr(65533), 'Z']`,
	"nested":  `[]::BIGINT[][], [NULL], [[]], [[1, NULL], [1, 2], NULL, [1], [1, 2]], [[NULL], [0]]`,
	"struct":  `{x: 1, y: 'a'}, {x: 1, y: NULL}, {x: NULL, y: 'a'}, {x: NULL, y: NULL}, {x: 2, y: ''}`,
	"map":     `maps[1], maps[2], maps[3], maps[4]`,
	"structs": `[{x: 1, l: [1]}, {x: NULL, l: [1]}, {x: 1, l: NULL}, NULL, {x: 1, l: [NULL]}], [{x: 1, l: []}], [{x: NULL, l: NULL}]`,
}

const comparisons = `
a = b
a <> b
a < b
a <= b
a > b
a >= b
a IS DISTINCT FROM b
a IS NOT DISTINCT FROM b
a IN (b, NULL)
a NOT IN (b)
a BETWEEN b AND a
nullif(a, b)
coalesce(a, b)
greatest(a, b)
least(a, b)
list_contains([a, NULL], b)`

const arithmetic = `
a + b
a - b
a * b
a / b
a % b`

const ofNumber = `
-a
abs(a)
sign(a)
round(a)
round(a, 1)
round(a, 2)
round(a, -1)
floor(a)
ceil(a)
trunc(a)
CAST(a AS BIGINT)
CAST(a AS TINYINT)
CAST(a AS HUGEINT)
CAST(a AS DOUBLE)
CAST(a AS FLOAT) || ''
CAST(a AS FLOAT) * 3 / 7
CAST(CAST(a AS FLOAT) AS DECIMAL(18,9))
CAST(a AS DECIMAL(6,2))
CAST(a AS DECIMAL(38,0))
TRY_CAST(a AS DECIMAL(18,1))
CAST(a AS BOOLEAN)
CAST(a AS VARCHAR)`

const ofMoment = `
[year(a), quarter(a), month(a), week(a), day(a), dayofweek(a), isodow(a), dayofyear(a), hour(a), minute(a), second(a)]
epoch(a)
[isoyear(a), yearweek(a), millisecond(a), microsecond(a), epoch_ms(a), epoch_us(a), year(a::TIMESTAMPTZ), days_in_month(a)]
[dayname(a), monthname(a)]
last_day(a)
[date_trunc('year', a), date_trunc('quarter', a), date_trunc('month', a), date_trunc('week', a), date_trunc('day', a)]
[date_trunc('hour', a), date_trunc('minutes', a), date_trunc('SECOND', a)]
CAST(a AS VARCHAR)
CAST(a AS DATE)
CAST(a AS TIMESTAMP)
strftime(a, '%Y-%m-%d %H:%M:%S.%f|%g|%n|%y|%-d|%-m|%-y|%-H|%I|%-I|%-M|%-S %p')
strftime(a, '%a %A %b %h %B %j %-j %w %u %U %W %V %G %z%Z %% %c %x %X %T ''@1 \')`

const ofList = `
len(a)
list_sort(a)
list_distinct(a)
list_reverse(a)
list_min(a)
list_max(a)
list_filter(a, lambda m: m IS NOT NULL)
list_transform(a, lambda m: [m, a[1]])`

// expressions has, for each list of pools, the expressions over one value from each.
var expressions = map[string]string{
	"bool bool": comparisons + `
a AND b
a OR b
NOT a
a IS NULL
a IS NOT NULL
CASE WHEN a THEN 1 WHEN b THEN 2.5 END
[CAST(a AS BIGINT), CAST(a AS DOUBLE), CAST(a AS DECIMAL(3,1))]
concat(a, '-', b)`,

	"int int":         comparisons + arithmetic + "\na // b\n[a & b, a | b, xor(a, b)]",
	"float float":     comparisons + arithmetic + "\npow(a, b)\nlog(a, b)",
	"decimal decimal": comparisons + arithmetic,
	"wide decimal":    arithmetic + "\na < b",
	"int decimal":     arithmetic + "\na = b",
	"int":             ofNumber + "\nepoch_ms(a)",
	"decimal":         ofNumber + "\nCAST(a / 100 AS DECIMAL(4,4)) || ''",
	"wide":            ofNumber,
	"float": ofNumber + `
round(a, 400)
round(a, -400)
sqrt(a)
exp(a)
ln(a)
log10(a)
log2(a)
floor(log2(a))
sin(a)
cos(a)
tan(a)
a * pi()
asin(a)
acos(a)
[atan(a), cbrt(a), degrees(a), radians(a)]
isfinite(a)
isnan(a)
isinf(a)`,

	"text text": comparisons + `
a || b
concat(a, b, 1.50)
concat_ws(a, b, b)
a LIKE b
a ILIKE b
contains(a, b)
starts_with(a, b)
ends_with(a, b)
strpos(a, b)
levenshtein(a, b)
trim(a, b)
ltrim(a, b)
rtrim(a, b)
replace(a, b, '$0\')
string_split(a, b)`,

	"text": `
length(a)
lower(a)
upper(a)
reverse(a)
[md5(a), sha1(a), sha256(a), translate(a, 'aé😀,a', '1ü')]
[strlen(a), ascii(a), unicode(a)]
[regexp_matches(a, 'A', 'i'), regexp_full_match(a, 'a.B.', 'is'), regexp_extract(a, '(B)', 1, 'i') = 'b']
[regexp_extract_all(a, '\w+'), regexp_extract_all(a, '(.),', 1), regexp_extract_all(a, '[^A]', 0, 'i')]
[string_split_regex(a, ',|\s+'), string_split_regex(a, 'B', 'i')]
[trim(a), ltrim(a), rtrim(a)]
[a LIKE 'a%', a LIKE '%\%', a LIKE '_', a LIKE '_b', a LIKE 'a_b_', a ILIKE 'É', a NOT LIKE '%']
[a LIKE 'a!_c' ESCAPE '!', a LIKE '!%' ESCAPE '!', a LIKE 'a\b' ESCAPE '!', a LIKE '!a%' ESCAPE '!', a ILIKE 'A\_C' ESCAPE '\']
[regexp_matches(a, 'b$'), regexp_matches(a, '(?m)^b$'), regexp_matches(a, 'a.b'), regexp_matches(a, 'a.\n'), regexp_matches(a, '\bx')]
[regexp_matches(a, '^[[:alpha:]]+$'), regexp_matches(a, '[a&&b]'), regexp_matches(a, '(?i)É'), regexp_matches(a, '\p{Greek}'), regexp_matches(a, '\s')]
[regexp_full_match(a, 'a|abc'), regexp_full_match(a, '.b'), regexp_full_match(a, ''), regexp_full_match(a, '\Q$1\E'), a SIMILAR TO '(\w,*){2,}']
[regexp_extract(a, '\w+'), regexp_extract(a, '(?P<first>a)(z)?', 2), regexp_extract(a, '(a)(.*?)c', 2), regexp_extract(a, 'a', 3)]
[regexp_replace(a, ',', '$'), regexp_replace(a, '(a)(,)?', '\2\15\0\\'), regexp_replace(a, '^', '>'), regexp_replace(a, 'A', '@1', 'i')]
[regexp_replace(a, ',*', '-', 'g'), regexp_replace(a, '(\w)(.)', '\2\1', 'gs'), regexp_replace(a, '.', '!', 'gl'), regexp_replace(a, '^a|$', '1', 'g')]
CAST(a AS BLOB)
a || 'x' || chr(0)`,

	"word small": `
substring(a, b)
left(a, b)
right(a, b)
repeat(a, b)
a[b]
substring(a, 2, 2)`,
	"word small small": "substring(a, b, c)\na[b:c]",
	"word small piece": "lpad(a, b, c)\nrpad(a, b, c)\nsplit_part(a, c, b)",
	"code":             "chr(a)",
	"json":             "a->>'a'\na->>0\na->'b c'->1->>'d'\njson_extract_string(a, '$[1].a')",

	"numeral": `
CAST(a AS BIGINT)
CAST(a AS DOUBLE)
CAST(a AS DECIMAL(7,2))
CAST(a AS BOOLEAN)
TRY_CAST(a AS BIGINT)
TRY_CAST(a AS TINYINT)
CAST(a AS FLOAT)
coalesce(TRY_CAST(a AS BIGINT), 0)
coalesce(CAST(a AS BIGINT), 0)
coalesce(try(CAST(a AS BIGINT) + 1), 0)
CAST(a AS DOUBLE) IS NULL
CASE WHEN a < '1' THEN 0 ELSE CAST(a AS BIGINT) END
CASE WHEN a >= '1' AND a < '2' AND CAST(a AS BIGINT) > 1 THEN 1 ELSE 0 END
CASE WHEN a >= '1' OR CAST(a AS BIGINT) > 1 THEN 1 ELSE 0 END
list_transform([a, '1'], lambda m: CAST(m AS BIGINT))`,
	"when": "CAST(a AS DATE)\nCAST(a AS TIMESTAMP)\nCAST(a AS TIMESTAMPTZ) || ''\nTRY_CAST(a AS DATE)",
	"written": `
strptime(a, '%d/%m/%Y')
try_strptime(a, '%d/%m/%y')
try_strptime(a, '%d %b %Y')
try_strptime(a, '%-d %B %Y')
try_strptime(a, '%Y%m%d')
try_strptime(a, '%m/%d/%y %I:%M %p')
try_strptime(a, '%Y-%m-%d %H:%M:%S.%f')
try_strptime(a, '%Y-%m-%dT%H:%M%z')
try_strptime(a, '%a, %d %b %Y')
try_strptime(a, '@%Y%%')`,

	"date":      ofMoment,
	"timestamp": ofMoment,
	"date date": comparisons + "\na - b",
	"date small": `
a + b
a - b
CAST(a + b AS VARCHAR)
[a + to_years(b), a + to_quarters(b), a - to_months(b), a + to_weeks(b), a + to_days(b), a + to_hours(b), a - to_minutes(b)]
a + (INTERVAL 1 MONTH + INTERVAL 30 DAY) * b
a + -to_days(b)
a + INTERVAL '1 Month -2 days 36 hours 5 milliseconds'
make_date(year(a), month(a) + b, day(a))
make_date(b, 2, 29)
generate_series(a, a + 70, to_months(b))
range(a, a - 2, to_hours(b * 7))`,
	"small small small": "range(a)\nrange(a, b, c)\ngenerate_series(a, b)\ngenerate_series(a, b, c)",
	"timestamp seconds": "a + to_seconds(b)\nto_timestamp(b)",
	"timestamp timestamp": comparisons + `
[date_diff('year', a, b), date_diff('quarter', a, b), date_diff('month', a, b), date_diff('week', a, b), date_diff('day', a, b)]
[date_diff('hour', a, b), date_diff('minute', a, b), date_diff('second', a, b)]`,

	"bytes bytes": comparisons + "\nCAST(a AS VARCHAR)\nCAST(CAST(a AS VARCHAR) AS BLOB)",

	"ints": ofList + "\nlist_sum(a)\nCAST(a AS DOUBLE[])\nlist_filter(a, lambda m: m + 1 > 2)\nlist_filter(a, lambda m: NULL)" + `
list_transform(a, lambda x: list_transform(a, lambda y: list_filter(a, lambda z: z > x) = list_filter(a, lambda z: z > y)))`,
	"floats":           ofList + "\nlist_sum(a)\nCAST(a AS BIGINT[])\nlist_contains(a, 'nan'::DOUBLE)",
	"words":            ofList + "\narray_to_string(a, '-')\narray_to_string(a, NULL)\nCAST(a AS BIGINT[])\nTRY_CAST(a AS BIGINT[])",
	"nested":           ofList + "\nflatten(a)",
	"structs":          ofList,
	"ints small small": "a[b]\na[b:c]",
	"ints ints":        comparisons + "\na || b\nlist_concat(a, b)\nlist_has_any(a, b)\nlist_position(a, b[2])\nlist_append(a, b[1])",
	"structs structs":  comparisons,
	"struct struct":    comparisons + "\na.x\n{s: a, t: b.y}\ncoalesce(a, {y: 'z', w: 1.5})",
	"map small":        "a[b]\nmap_keys(a)\nmap_values(a)\nmap_entries(a)\ncardinality(a)\nmap_contains(a, b)",
	"map map":          comparisons,
}

const ofAny = "count(*); count(x); count(DISTINCT x); min(x); max(x); list(x); list(DISTINCT x)"

// ofOrder has the aggregates that follow the order of their rows, and ofScalars those that take no list or struct on Spark.
const (
	ofOrder   = "; first(x); last(x); any_value(x); mode(x); arg_min(n, x); list(n ORDER BY x NULLS FIRST) FILTER (x IS NOT NULL OR n > 1)"
	ofScalars = ofOrder + "; arg_max(x, x); list(x ORDER BY x DESC); quantile_disc(x, 0.4); string_agg(x); string_agg(DISTINCT x, '|')"
	ofNumbers = ofScalars + "; median(x); quantile_cont(x, -0.3); product(x)"
	// Engines differ in the last digits of these.
	ofStatistics = "; round(stddev_samp(x) + stddev_pop(x), 9); round(var_samp(x) + var_pop(x), 9); regr_count(x, n); " +
		"round(covar_samp(x, abs(x)) + covar_pop(x, x), 9) + 1; round(corr(x, x % 3), 9) + 2"
)

// aggregates has, for some pools, the aggregates over their values.
var aggregates = map[string]string{
	"bool":    ofAny + ofScalars + "; count_if(x)" + "; bool_and(x); bool_or(x)",
	"small":   ofAny + ofNumbers + ofStatistics + "; sum(x); avg(x); sum(DISTINCT x); avg(DISTINCT x); sum(x) FILTER (x > 0); sum(NULL)",
	"few":     ofAny + ofNumbers + "; sum(x); avg(x)",
	"decimal": ofAny + ofNumbers + "; sum(x); avg(x)",
	"word":    ofAny + ofScalars,
	"date":    ofAny + ofScalars,
	"ints":    ofAny + ofOrder,
	"struct":  ofAny + ofOrder,
	"structs": ofAny + ofOrder,
	"map":     ofAny + ofOrder,
}
