package whatif_test

import (
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

// The folders under testdata/saved were written by Save in the version that they name. They must load for ever, so never
// write them again; a new format version gets new folders.

func TestFormatVersion1(t *testing.T) {
	// Revenue by month, with the price as Price * p[Plan] + s[Plan].
	requireRows(t, months(38.67, 55.23), eval(t, load(t, "testdata/saved/v1-combined"),
		whatif.Set("p[Plan1]", 0.9), whatif.Set("p[Plan2]", 0), whatif.Set("s[Plan2]", 0.3)))

	// Revenue by month through the views byZip and byDuration, with a choice of plans and optional customers. It is
	// evaluated in the engine.
	pe := load(t, "testdata/saved/v1-separated")
	assert.Contains(t, pe.String(), "separated layout, evaluated in the engine")
	requireRows(t, months(39.4, 55.25), eval(t, pe,
		whatif.Set("n[555-777]", "Plan2"), whatif.Set("z[10002]", 0), whatif.Set("w[10002]", 0.3), whatif.Set("d", 0.75).Where("Dur < 10")))
	requireRows(t, months(22.7, 27.3), eval(t, pe, whatif.Set("t[555-465]", 0)))

	// The query below, which has a guard and every kind of operator after evaluation, with priced and optional inputs.
	d := read(open(t))
	d.cust, d.plans = d.cust.Where("Name <> 'Dave'"), d.plans.With("Price", "Price * 2")
	want := collect(t, everyOperator(d))
	require.Len(t, want, 3)
	got := eval(t, load(t, "testdata/saved/v1-hybrid"), whatif.Set("t[555-465]", 0), whatif.Set("p", 2))
	require.True(t, sameRows(want, got, true), "want %v\n got %v", want, got)
}

// The first release saved these folders, and gave the cells in the text file beside each. After evaluation they call every
// function and aggregate that it had, and use every operator and kind of join that it could save.
func TestWhatTheFirstReleaseSavedGivesTheRowsThatItGave(t *testing.T) {
	for folder, scenario := range map[string]whatif.Scenario{
		"testdata/saved/v1-released-functions": {whatif.Set("t[1]", 0)},
		"testdata/saved/v1-released-operators": {whatif.Set("t[2]", 0), whatif.Set("m[z]", 7), whatif.Set("k[1]", 3)},
	} {
		want, err := os.ReadFile(folder + ".txt")
		require.NoError(t, err)
		outcome, err := load(t, folder).Eval(t.Context(), scenario...)
		require.NoError(t, err)
		got, err := (*lazy.Frame)(outcome.Frame()).Collect(t.Context())
		require.NoError(t, err)
		assert.Equal(t, string(want), strings.Join(testengine.Shown(got), "\n")+"\n", folder)
	}
}

func everyOperator(d telephony) *engine.Frame {
	sums := d.joined().Where("Dur * Price > 2.5").GroupBy("Num").
		Agg("sum(Dur * Price) / count(*) AS mean", "sum(Dur::DECIMAL(6,2)) AS minutes", "max(Price) AS dearest")
	rows := d.cust.LeftJoin(sums, "Num").Where("mean IS NOT NULL").
		Select("Name", "minutes", "list_transform([mean, dearest], x -> {half: x / 2}) AS halves", "TRY_CAST(Num AS DATE) AS never")
	return rows.Union(rows).OrderBy("minutes DESC NULLS FIRST").Limit(3)
}

// savedCase is a folder with all that made it. Its outcome under the scenario must equal the rerun.
type savedCase struct {
	query, rerun *engine.Frame
	options      []whatif.Option
	scenario     whatif.Scenario
}

func TestFormatVersion1HoldsEachKindOfContent(t *testing.T) {
	db := open(t)
	for folder, c := range savedCases(db) {
		t.Run(folder, func(t *testing.T) {
			pe, err := whatif.Load(t.Context(), db, "testdata/saved/"+folder)
			require.NoError(t, err)
			want := collect(t, c.rerun)
			requireRows(t, want, eval(t, pe, c.scenario...))
			requireRows(t, collect(t, c.query), eval(t, pe))
			require.False(t, sameRows(want, eval(t, pe), false), "the scenario changes nothing")
			require.Equal(t, collect(t, provision(t, c.query, c.options...).Variables()), collect(t, pe.Variables()))
		})
	}
}

func savedCases(db *engine.Session) map[string]savedCase {
	// Each plain type has a column, which is NULL in the last row.
	rows := db.SQL(`SELECT *, {tag: s} AS box, [{sku: s, cost: x}, {sku: 'z', cost: 1e0}] AS items FROM (
		SELECT 1 AS id, 1e0 AS x, -7 AS i, 'a, b' AS s, true AS b, 0.1e0 AS f, 1.25 AS d, '\x00'::BLOB AS raw,
			DATE '1969-12-31' AS day, TIMESTAMP '2024-01-31 13:45:07.123456' AS moment
		UNION ALL SELECT 2, 10, 40, 'NULL', false, 'inf'::DOUBLE, -0.50, 'a'::BLOB, DATE '2024-02-29', TIMESTAMP '0001-01-01 00:00:00'
		UNION ALL SELECT 3, 100, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)`, nil)
	return map[string]savedCase{
		"v1-keys": savedKeys(rows), "v1-choices": savedChoices(rows), "v1-operators": savedOperators(db, rows), "v1-functions": savedFunctions(rows),
	}
}

// savedKeys has a key of each type, a compound one, a struct's field, none, and one that is coarsened.
func savedKeys(rows *engine.Frame) savedCase {
	priced := whatif.Parameterize(rows, "x",
		"x * (pi[i] + ps[s] + pb[b] + pf[f] + pd[d] + praw[raw] + pday[day] + pmoment[moment] + pair[(s, day)] + ptag[box.tag] + g + c[id])",
		whatif.Defaults{"pi": 0, "ps": 0, "pb": 0, "pf": 0, "pd": 0, "praw": 0, "pday": 0, "pmoment": 0, "pair": 0, "ptag": 0, "g": 0.5, "c": 0})
	total := func(f *engine.Frame) *engine.Frame { return f.GroupBy("id").Agg("sum(x) AS x") }
	return savedCase{
		query: total(priced), options: []whatif.Option{whatif.Coarsen("c", "id // 2")},
		scenario: whatif.Scenario{
			whatif.Set("pi[-7]", 1), whatif.Set("ps['a, b']", 2), whatif.Set("pb[true]", 4), whatif.Set("pd[1.25]", 8), whatif.Set("praw[0x00]", 16),
			whatif.Set("pmoment[2024-01-31 13:45:07.123456]", 32), whatif.Set("pf[0.1]", 64),
			whatif.Set("pday[2024-02-29]", 1), whatif.Set("pair['NULL', 2024-02-29]", 2), whatif.Set("ptag", 4).Where("box.tag = 'NULL'"),
			whatif.Set("pi[NULL]", 1), whatif.Set("ps[NULL]", 2), whatif.Set("c[1]", 128), whatif.Set("g", 0.25),
		},
		rerun: total(rows.With("x", "x * ([127, 135, 131][id] + 0.25)")),
	}
}

// savedChoices has a domain of each type, with NULL among the values, cells outside it, and cells that share a variable.
func savedChoices(rows *engine.Frame) savedCase {
	var c savedCase
	for _, choice := range []struct {
		column, variable, chosen string
		domain                   []any
	}{
		{"i", "ni[id]", "if(id = 1, 5, i)", []any{5, nil}},
		{"s", "ns[id]", "if(id = 1, NULL, s)", []any{nil, "NULL", ""}},
		{"b", "nb", "false", []any{false}},
		{"f", "nf[id]", "if(id = 1, '-inf'::DOUBLE, f)", []any{math.Inf(-1), 0.1}},
		{"d", "nd[id]", "if(id = 1, 2.75, d)", []any{"2.75"}},
		{"raw", "nraw[id]", `if(id = 1, '\xFF'::BLOB, raw)`, []any{[]byte{255}}},
		{"day", "nday[id]", "if(id = 1, DATE '1900-03-01', day)", []any{"1900-03-01"}},
		{"moment", "nmoment[id]", "if(id = 1, TIMESTAMP '1960-01-01 00:00:00.5', moment)", []any{"1960-01-01 00:00:00.5"}},
	} {
		column := func(f *engine.Frame) *engine.Frame {
			return f.Select("id", engine.Lit(choice.column)+" AS name", choice.column+"::VARCHAR AS cell")
		}
		query, rerun := column(whatif.Choice(rows, choice.column, choice.variable, choice.domain...)), column(rows.With(choice.column, choice.chosen))
		if c.query != nil {
			query, rerun = c.query.Union(query), c.rerun.Union(rerun)
		}
		c.query, c.rerun = query, rerun
		c.scenario = append(c.scenario, whatif.Set(strings.Replace(choice.variable, "[id]", "[1]", 1), choice.domain[0]))
	}
	return c
}

// savedOperators has, after evaluation, each kind of join, an outer explode, an offset, and variables in a list and on a total.
func savedOperators(db *engine.Session, rows *engine.Frame) savedCase {
	query := func(rows *engine.Frame, onTotal func(*engine.Frame) *engine.Frame) *engine.Frame {
		sums := onTotal(rows.GroupBy("id").Agg("sum(x) AS x"))
		return db.SQL(`
			SELECT 'full' AS name, a.x + coalesce(b.x, 0) AS x FROM sums a FULL JOIN sums b ON a.id = b.id + 1
			UNION ALL SELECT 'semi', x FROM sums a WHERE EXISTS (SELECT 1 FROM sums b WHERE b.x > a.x)
			UNION ALL SELECT 'anti', x FROM sums a WHERE NOT EXISTS (SELECT 1 FROM sums b WHERE b.x > a.x)
			UNION ALL SELECT 'not in', x FROM sums WHERE id NOT IN (SELECT id + 1 FROM sums)
			UNION ALL SELECT 'scalar', (SELECT x FROM sums WHERE id = 1)
			UNION ALL SELECT 'distinct', count(DISTINCT x > 0) FROM sums
			UNION ALL SELECT 'offset', x FROM (SELECT x FROM sums ORDER BY x LIMIT 1 OFFSET 1)
			UNION ALL SELECT 'outer', m FROM opened
			UNION ALL SELECT 'list', list_max(list_transform(items, it -> it.cost)) FROM rows`,
			engine.Tables{"sums": sums, "rows": rows, "opened": sums.With("l", "list_filter([x], m -> m > 50)").ExplodeOuter("l", "m")})
	}
	priced := whatif.Parameterize(rows, "items.cost", "items.cost * m[items.sku]", whatif.Defaults{"m": 1})
	return savedCase{
		query: query(whatif.Optional(priced, "t[id]"), func(f *engine.Frame) *engine.Frame {
			return whatif.Parameterize(f, "x", "x * k[id]", whatif.Defaults{"k": 1})
		}),
		scenario: whatif.Scenario{whatif.Set("t[2]", 0), whatif.Set("m[z]", 7), whatif.Set("k[1]", 3)},
		rerun: query(rows.Where("id <> 2").With("items", "[items[1], {sku: 'z', cost: 7e0}]"), func(f *engine.Frame) *engine.Frame {
			return f.With("x", "if(id = 1, 3 * x, x)")
		}),
	}
}

// savedFunctions calls, after evaluation, every function that version 1 has, and holds a constant of each type. The manifest
// knows a function by its name, so that name must go on meaning the same.
func savedFunctions(rows *engine.Frame) savedCase {
	query := func(rows *engine.Frame) *engine.Frame {
		return rows.Limit(2).Select(
			"[b AND i > 0, b OR i >= 0, NOT b, i = 1, i <> 1, i < 1, i <= 1, i IS DISTINCT FROM 1, i IS NOT DISTINCT FROM 1, i BETWEEN 0 AND 50, "+
				"i IN (1, 40), i IS NULL, i IS NOT NULL, isnan(f), isinf(f), s LIKE 'a%', s ILIKE 'n%', contains(s, 'U'), starts_with(s, 'N'), "+
				"ends_with(s, 'b'), regexp_matches(s, 'L+'), regexp_full_match(s, 'L+')] AS tests",
			"[CASE WHEN b THEN 1 END, coalesce(i, 0), nullif(i, 40), greatest(i, 0), least(i, 0), i + 1, i - 1, i * 2, i // 3, i % 3, -i, abs(i), sign(x), "+
				"length(s), strpos(s, 'L'), levenshtein(s, 'NUL'), try(s::BIGINT), date_diff('day', day, moment)] AS integers",
			"[x / 3, round(x / 3, 2), floor(x / 3), ceil(x / 3), trunc(x / 3), pow(x, 2), pi(), sqrt(x), exp(x / 50), ln(x), log10(x), log2(x), "+
				"sin(x), cos(x), tan(x), epoch(moment)] AS floats",
			"[s || '!', concat(s, i), concat_ws('-', s, i), lower(s), upper(s), reverse(s), md5(s), chr(64 + id), trim(s, 'L'), ltrim(s, 'N'), "+
				"rtrim(s, 'L'), substring(s, 2, 2), left(s, 1), right(s, 1), repeat(s, 2), replace(s, 'L', 'l'), lpad(s, 6, '*'), rpad(s, 6, '*'), "+
				"split_part(s, 'U', 2), regexp_extract(s, 'L+'), regexp_replace(s, 'L', '1', 'g'), dayname(day), monthname(day), "+
				"strftime(moment, '%H'), array_to_string(string_split(s, 'U'), '+')] AS texts",
			"[year(day), quarter(day), month(day), week(day), day(day), dayofweek(day), isodow(day), dayofyear(day), hour(moment), minute(moment), "+
				"second(moment)] AS parts",
			"[last_day(day), make_date(2000, id, 1), date_trunc('month', moment), strptime('200' || id, '%Y'), try_strptime(s, '%Y'), to_timestamp(x), "+
				"day + to_years(id) + to_quarters(id) + to_months(id) + to_weeks(id) + to_days(id) + to_hours(id) + to_minutes(id) + to_seconds(x), "+
				"day + INTERVAL '1 month 2 days'] AS moments",
			"[[id, i][1:1], list_sort([i, id]), list_distinct([i, i]), list_reverse([i, id]), flatten([[i], [id]]), list_filter([i, id], m -> m > 1), "+
				"list_transform([i], m -> m + id), [[i, id][2], list_min([i, id]), list_max([i, id]), list_sum([i, id])]] AS lists",
			"*",
		).With("constants", "if(id > 0, $1, NULL)", engine.Row{
			"none": nil, "b": true, "i": math.MinInt64, "d": widestFee, "f": math.NaN(), "s": "é\"", "raw": []byte{0, 255},
			"at": time.Date(1, 2, 3, 4, 5, 6, 7000, time.UTC), "m": map[int]string{2: "two"}, "l": []int{},
		}).With("maps", "{k: map_keys(constants.m), v: map_values(constants.m), e: map_entries(constants.m), day: DATE '1969-12-31'}")
	}
	totals := func(rows *engine.Frame) *engine.Frame {
		return query(rows).Join(rows.Limit(2).Agg("count(*) AS n", "count(i) AS known", "sum(d) AS total", "avg(x) AS mean", "min(s) AS first",
			"max(s) AS last", "list(i) AS every", "bool_and(b) AS both_true", "bool_or(b) AS one_true"), "true")
	}
	return savedCase{query: totals(whatif.Optional(rows, "t[id]")), scenario: whatif.Scenario{whatif.Set("t[1]", 0)}, rerun: totals(rows.Where("id <> 1"))}
}
