package engine_test

import (
	"database/sql"
	"fmt"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/duckdb/duckdb-go/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
)

var scalarSamples = strings.Split(`i + j;i - j;i * j;i / j;i // j;i % j;-i;+i;- - i;2000000000 + 2000000000::BIGINT;7 / 2;-7 // 2;-7 % 3
d + 1;d - 0.005;d * d;d * (1 - d) * (1 + d);d / 3;d % 2;d + i;d * i;d + f;f * 2;f % 2;1.50;1e3;99999999999999999999999 + 1
0.12345678901234567890123 * 2;-9223372036854775807;i ** 2;abs(i);abs(d);abs(f);sign(d);sign(i);round(f);round(f, 1);round(d);round(d, 1)
round(i, -1);round(d, -1);floor(d);floor(f);floor(i);ceil(d);ceil(i);trunc(f);trunc(d);sqrt(abs(i));exp(1);ln(abs(f) + 1);log10(100);log(100);log2(8)
sin(f);cos(f);tan(f);pi();isnan(f);isinf(i / 0);greatest(i, j, 2);least(d, i);nullif(i, 7);coalesce(i, d, 0);ifnull(s, 'none');try(sqrt(f))
i = j;i <> j;i < d;i <= f;d > '1.5';s >= 'a';day < '2024-02-01';at_ > '2024-01-31 10:00';day < at_;i IS NULL;l IS NOT NULL
i IS DISTINCT FROM j;i IS NOT DISTINCT FROM j;b IS TRUE;b IS NOT FALSE;NOT b;b AND i > 0;b OR i > 0;NOT (i < j)
i IN (7, 0);i NOT IN (7, NULL);s IN ('Go lang', '');d IN (1.25, 3);i IN [7, 8];i BETWEEN 0 AND 7;d NOT BETWEEN 1 AND 2
s LIKE 'G%';s NOT LIKE '_o%';s ILIKE 'g%';s NOT ILIKE 'g%';s LIKE '%!%%' ESCAPE '!';s NOT LIKE '%!%%' ESCAPE '!';s SIMILAR TO 'G.*'
CASE WHEN i > 0 THEN 'up' WHEN i < 0 THEN 'down' END;CASE i WHEN 7 THEN d ELSE 1 END;if(b, i, f);CASE WHEN b THEN day ELSE '2020-01-01' END
i::VARCHAR;d::DOUBLE;f::BIGINT;d::INTEGER;'12'::INT;i::DECIMAL(10,3);TRY_CAST(s AS BIGINT);b::INT;at_::DATE;day::TIMESTAMP;day::VARCHAR
l::VARCHAR[];DATE '2024-02-29';TIMESTAMP '2024-02-29 01:02:03.5';'\x00\xFF'::BLOB;E'a\n''b';$$it's$$;NULL;NULL + 1;true
s || '!' || i;concat(s, i, NULL);concat_ws('-', s, i);length(s);upper(s);lower(s);reverse(s);md5(s);chr(228);trim(s);ltrim(s, 'G');rtrim(s)
trim(BOTH 'g' FROM s);substring(s, 2);substring(s FROM 2 FOR 3);substr(s, -2, 1);left(s, 2);right(s, 2);repeat(s, 2);replace(s, 'o', '0')
lpad(s, 9, '*');rpad(s, 3, '*');strpos(s, 'l');position('l' IN s);levenshtein(s, 'Go');starts_with(s, 'G');ends_with(s, 'g');contains(s, 'o')
regexp_matches(s, '[a-z]+');regexp_extract(s, '(G)(o)', 2);regexp_replace(s, '[aeiou]', '', 'g');split_part(s, ' ', 2);string_split(s, ' ');s[2];s[2:3]
year(day);quarter(day);month(at_);week(day);day(day);dayofweek(day);isodow(day);dayofyear(day);hour(at_);minute(at_);second(at_);epoch(at_)
extract(year FROM day);date_part('dow', at_);dayname(day);monthname(day);last_day(day);make_date(2024, 2, 29);date_trunc('month', at_)
date_diff('day', day, at_);strftime(day, '%d/%m/%Y');strptime('31.01.2024', '%d.%m.%Y');try_strptime(s, '%Y');to_timestamp(1700000000.5)
day + 1;1 + day;day - j::INT;day - DATE '2024-01-01';day + INTERVAL 1 MONTH;day - INTERVAL '1' YEAR;at_ + INTERVAL '2 days 3 hours';day + INTERVAL (j) DAY
at_ + INTERVAL 1 QUARTER + INTERVAL 1 WEEK + INTERVAL 2 HOUR + INTERVAL 3 MINUTE - INTERVAL 4 SECOND;day + j * INTERVAL 1 DAY
[i, j, 3];[i, d];[];l[1];l[-1];l[9];l[2:];l[:1];len(l);list_contains(l, 3);3 IN l;list_sort(l);list_sort(list_distinct(l));list_reverse(l);l || [9]
list_min(l);list_max(l);list_sum(l);flatten([l, l]);array_to_string(string_split(s, ' '), '+');list_filter(l, x -> x > j)
list_transform(l, lambda x: x * 2 + i);p.x;p['y'];{a: i, b: [s]};struct_pack(i, t := s);[p][1].x;p IS NULL
list_concat(l, [1]);list_concat(NULL, l);list_concat(l, l);l || NULL;d * 100000000000000000;.12345678901234567890123456789012345678
m[1];cardinality(m);map_keys(m);map_values(m);map_entries(m);map_contains(m, 1)`, "\n")

var aggregateSamples = strings.Split(`count(*);count(i);count(DISTINCT b);sum(i);sum(d);sum(f);sum(DISTINCT j);avg(i);avg(d);min(s);max(day);min(l)
list_sort(list(i));list_sort(array_agg(DISTINCT b));bool_and(b);bool_or(b);sum(i) FILTER (WHERE b);count(*) FILTER (WHERE i > 0);sum(i) / count(*) + 1`, "\n")

type point struct {
	X int64  `json:"x"`
	Y string `json:"y"`
}

func samples(t *testing.T, db *engine.Session) *engine.Frame {
	moment := time.Date(2024, 1, 31, 13, 45, 7, 250000000, time.UTC)
	return db.From([]engine.Row{
		{"id": 1, "i": 7, "j": 2, "f": 2.55, "d": decimalOf(t, "1.25"), "s": "Go lang", "b": true, "at_": moment, "l": []any{3, 1, nil, 3},
			"p": point{1, "a"}, "m": map[int]string{1: "one", 2: "two"}},
		{"id": 2, "i": -15, "j": 0, "f": -0.5, "d": decimalOf(t, "-30.55"), "s": " 10% é ", "b": false, "at_": moment.AddDate(0, 1, 0), "l": []any{}},
		{"id": 3, "j": 2},
	}).With("day", "at_::DATE")
}

// Each expression must give what DuckDB gives for the same text, with no plan in between.
func TestExpressionsAgreeWithDuckDB(t *testing.T) {
	db := open(t)
	bare, err := sql.Open("duckdb", "")
	require.NoError(t, err)
	defer func() { require.NoError(t, bare.Close()) }()
	table := samples(t, db)
	statement, err := table.SQL(t.Context())
	require.NoError(t, err)
	_, err = bare.Exec("SET GLOBAL TimeZone = 'UTC'; CREATE TABLE samples AS " + statement)
	require.NoError(t, err)

	compare := func(text string, q *engine.Frame, tail string) {
		var want, got []string
		rows, err := bare.Query("SELECT " + text + " FROM samples" + tail)
		require.NoError(t, err, text)
		for rows.Next() {
			var value any
			require.NoError(t, rows.Scan(&value))
			want = append(want, spell(value))
		}
		require.NoError(t, rows.Err())
		result, err := q.Collect(t.Context())
		if !assert.NoError(t, err, text) {
			return
		}
		for _, row := range result {
			got = append(got, spell(row["v"]))
		}
		assert.Equal(t, want, got, text)
	}
	for _, text := range strings.Split(strings.Join(scalarSamples, ";"), ";") {
		compare(text, table.With("v", text), " ORDER BY id")
	}
	for _, text := range strings.Split(strings.Join(aggregateSamples, ";"), ";") {
		compare(text, table.Agg(text+" AS v"), "")
		compare(text, table.Where("id > 9").Agg(text+" AS v"), " WHERE id > 9")
	}
}

// spell writes a value so that equal numbers of different types look alike.
func spell(value any) string {
	switch v := value.(type) {
	case duckdb.Decimal:
		exact, _ := new(big.Rat).SetString(v.String())
		return exact.RatString()
	case engine.Decimal:
		return v.Rat().RatString()
	case time.Time:
		return v.UTC().String()
	case string:
		return fmt.Sprintf("%q", v)
	case []any:
		parts := make([]string, len(v))
		for i, member := range v {
			parts[i] = spell(member)
		}
		return fmt.Sprint(parts)
	default:
		return fmt.Sprint(v)
	}
}

func TestTimeZonesAreHonoured(t *testing.T) {
	q := open(t).From([]engine.Row{{"s": "2024-01-31 10:00:00+02:00"}}).
		Select("s::TIMESTAMPTZ AS a", "TIMESTAMPTZ '2024-01-31T10:00:00+02:00' AS b", "strptime('2024-01-31 10:00 +0200', '%Y-%m-%d %H:%M %z') AS c")
	requireRows(t, `[{"a": "2024-01-31T08:00:00Z", "b": "2024-01-31T08:00:00Z", "c": "2024-01-31T08:00:00Z"}]`, q)
}

func TestUnknownTypesReadAsNull(t *testing.T) {
	q := open(t).From([]engine.Row{{"none": nil, "empty": []any{}}})
	requireRows(t, `[{"a": null, "b": null, "c": null, "d": 0, "e": "x", "f": [], "g": null}]`,
		q.ExplodeOuter("empty", "h").Select("h.text AS a", "h.x.y + 1 AS b", "upper(none) AS c", "len(empty) AS d",
			"coalesce(none, 'x') AS e", "list_filter(empty, x -> x.a > 1) AS f", "none > DATE '2020-01-01' AS g"))
	requireRows(t, `[]`, q.Explode("none", "h"))
	requireRows(t, `[{"low": null, "total": null}]`, q.Union(q).Agg("min(none) AS low", "sum(none) AS total"))
}

func TestALiteralInBracketsIsNamedByAllItsText(t *testing.T) {
	q := open(t).From([]engine.Row{{"x": 1, "y": 2}})
	for _, text := range []string{
		"[x]", "[]", "[[x], [y]]", "ARRAY[x]", "{a: x}", "{a: x, b: y}.a", "({a: {b: x}}.a).b", "coalesce([x])",
		"list_value([x])", "[list_value(x)]", "[[list_value(x)], [list_value()]]", "{a: struct_pack(b := x)}",
	} {
		schema, err := q.Select(text).Schema(t.Context())
		require.NoError(t, err)
		assert.Equal(t, text, schema.Columns[0].Name)
	}
}
