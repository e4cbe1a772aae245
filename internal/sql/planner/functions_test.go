package planner_test

import (
	"flag"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

var everyFunction = flag.Bool("every-function", false, "compare every overload of every scalar function with DuckDB, and not a sample")

// samples has, for each type of parameter, the arguments to try. The first reads a column of the table of typed values.
var samples = func() map[string][]string {
	const (
		object = `('{"a": ' || i8 || ', "b": [1, "x"]}')`
		clock  = "'10:20:30.5'"
	)
	anything := []string{"i32", "s", "ns", "o", "m", "'sum'", "map([s], [i8])", "d", "s::ENUM('700', '0.7', '-7.5', '1e2')", "x := i8"}
	lists := []string{"ns", "[s, w]", "[ns, ns]", "[{key: s, value: i8}]", "[id > 1, true]"}
	all := map[string][]string{
		"VARCHAR": {"s", "'0'", "'month'", "'%Y'", "w", object, "'$.a'", "'Asia/Tokyo'", "'DESC'", "'NULLS FIRST'", "'sum'", "'i'", "'x'", "'3 kB'",
			`'{"a": "INTEGER"}'`, "'QUJD'", "'2024'", "'SELECT 1'", "'ASC NULLS LAST'"},
		"BLOB": {"s::BLOB"}, "BOOLEAN": {"id > 1", "true"}, "DATE": {"d"}, "INTERVAL": {"to_hours(i8)", "INTERVAL 2 DAY"},
		"TIME": {"ts::TIME"}, "TIME WITH TIME ZONE": {"tz::TIMETZ"}, "TIME_NS": {clock + "::TIME_NS"},
		"TIMESTAMP": {"ts"}, "TIMESTAMP WITH TIME ZONE": {"tz"}, "TIMESTAMP_NS": {"ts::TIMESTAMP_NS"},
		"FLOAT": {"r"}, "DOUBLE": {"f", "2.5e0"}, "DECIMAL": {"m", "1.25"}, "JSON": {object + "::JSON"}, "BIT": {"i8::BIT"}, "UUID": {"uu", "'018f2f3e-7b1a-7000-8000-000000000000'::UUID"},
		"BIGNUM": {"i64::BIGNUM"}, "VARIANT": {"o::VARIANT"}, "UNION": {"union_value(x := i8)"},
		"STRUCT": {"o", "(i8, s)"}, "MAP(K, V)": {"map([id], [s])"}, "STRUCT(K, V)[]": {"[{key: id, value: s}]"},
		`STRUCT("year" BIGINT, "month" BIGINT, "day" BIGINT)`: {"{year: i8, month: id, day: 2}"},
		"LAMBDA": {"lambda x: x > 7", "lambda x, y: x + y"},
		"ANY":    anything, "T": anything, "K": {"id"}, "V": anything, "ANY[]": lists, "T[]": lists, "K[]": {"[id, 9]"}, "V[]": lists, "T[][]": {"[ns, ns]"},
		"VARCHAR[]": {"[s, w]", "['$.a', '$.b']", "['year', 'day']", "['%Y', '%d']", "['x']"}, "BIGINT[]": {"ns", "[2, 1]"}, "BOOLEAN[]": {"[id > 1, true]"},
		"FLOAT[]": {"rs"}, "DOUBLE[]": {"[f, 2]"},
	}
	for _, float := range []string{"FLOAT", "DOUBLE"} {
		all[float+"[3]"] = []string{"[f, 2, id]::" + float + "[3]"}
		all[float+"[ANY]"] = all[float+"[3]"]
	}
	for _, integer := range strings.Fields("TINYINT SMALLINT INTEGER BIGINT HUGEINT UTINYINT USMALLINT UINTEGER UBIGINT UHUGEINT") {
		all[integer] = []string{"i8::" + integer, "id::" + integer, "1::" + integer, "0::" + integer}
	}
	return all
}()

// overload is one signature of one of DuckDB's scalar functions or macros.
type overload struct {
	name       string
	parameters []string
}

// overloads leaves out what gives other values on each run, and DuckDB's own helpers.
func (p pair) overloads(t *testing.T) (all []overload) {
	rows, err := p.bare.Query(`SELECT DISTINCT function_name,
			coalesce(list_aggregate(list_transform(parameter_types, lambda t: coalesce(t, 'ANY')) || if(varargs IS NULL OR NOT more, [], [varargs]), 'string_agg', ';'), '')
		FROM duckdb_functions(), (VALUES (true), (false)) AS v(more) WHERE function_type IN ('scalar', 'macro') AND coalesce(stability, 'CONSISTENT') = 'CONSISTENT'
			AND function_name NOT SIMILAR TO '__internal.*|ago|current_local.*|pg_sleep|pg_.*_time' ORDER BY ALL`)
	require.NoError(t, err)
	for rows.Next() {
		var name, parameters string
		require.NoError(t, rows.Scan(&name, &parameters))
		all = append(all, overload{name, strings.FieldsFunc(parameters, func(r rune) bool { return r == ';' })})
	}
	require.NoError(t, rows.Err())
	return all
}

// mostTries bounds the choices of arguments for one overload.
const mostTries = 400

// calls lists an overload's calls, the plainest first.
func (o overload) calls() (calls []string) {
	type choice struct {
		args []string
		rank int
	}
	choices := []choice{{}}
	for _, parameter := range o.parameters {
		var longer []choice
		for _, c := range choices {
			for i, sample := range samples[parameter] {
				longer = append(longer, choice{append(slices.Clone(c.args), sample), c.rank + i})
			}
		}
		slices.SortStableFunc(longer, func(a, b choice) int { return a.rank - b.rank })
		choices = longer[:min(len(longer), mostTries)]
	}
	for _, c := range choices {
		calls = append(calls, quote.Name(o.name)+"("+strings.Join(c.args, ", ")+")")
	}
	return calls
}

// bareRuns reports whether DuckDB takes a statement.
func (p pair) bareRuns(text string) bool {
	_, err := p.bare.Exec(text)
	return err == nil
}

// refusedFunctions read the state of the session, or have a type or a value that no column can hold.
var refusedFunctions = regexp.MustCompile(`^(alias|current_query|current_setting|getvariable|json_serialize_plan|vector_type|format_type|` +
	`get_block_size|pg_get_constraintdef|pg_get_viewdef|get_type|make_type|union_\w+|variant_\w+|md5_number|~|-|subtract)$`)

// otherwise lists the calls that differ on purpose. Here the members of list_distinct ascend, cardinality has a sign, and an
// empty list has a type.
var otherwise = regexp.MustCompile(`^"(list_distinct|array_distinct|cardinality)"|^"(list_pack|list_value|map|list_concat|list_cat|array_cat|array_concat)"\(\)`)

func TestFunctionsAgreeWithDuckDB(t *testing.T) { small(t).agreeOnFile(t, "functions") }

func TestFunctionsOnSpark(t *testing.T) { small(t).agreeOnFileOnSpark(t, "functions") }

func TestEachScalarFunctionGivesDuckDBsValue(t *testing.T) {
	p := typed(t)
	all, tries := p.overloads(t), 2*mostTries
	if !*everyFunction {
		rand.New(rand.NewPCG(1, 2)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		all, tries = all[:testengine.Cases(150)], 10
	}
	var same, refused int
	var uncalled []string
	for _, o := range all {
		// The fifth row is all NULL, which some functions do not take.
		var statements []string
		for _, call := range slices.DeleteFunc(o.calls(), otherwise.MatchString) {
			for _, rows := range []string{"1, 5", "1"} {
				statements = append(statements, "SELECT [v::VARCHAR, typeof(v)] FROM (SELECT "+call+" AS v FROM t WHERE id IN ("+rows+")) ORDER BY 1")
			}
		}
		at := slices.IndexFunc(statements[:min(tries, len(statements))], p.bareRuns)
		if at < 0 {
			uncalled = append(uncalled, o.name)
			continue
		}
		want, got, err := p.values(t, statements[at])
		if err != nil && refusedFunctions.MatchString(o.name) {
			assert.Regexp(t, `not supported|to DECIMAL\(38,0\)`, err.Error(), statements[at])
			refused++
		} else if assert.NoError(t, err, statements[at]) && assert.Equal(t, want, got, statements[at]) {
			same++
		}
	}
	t.Logf("of %d overloads, %d are the same and %d refused; %d had no sample that DuckDB takes: %v", len(all), same, refused, len(uncalled), slices.Compact(uncalled))
	assert.Greater(t, same, len(all)/2)
}

func TestRandomValuesAreDrawnOnceARow(t *testing.T) {
	p := small(t)
	p.agreeOnFile(t, "drawn")
	for text, want := range map[string]string{
		"SELECT random() AS r, r + 1 FROM t": `(r): "r" is random`,
		"WITH RECURSIVE w AS (SELECT 1 AS i UNION ALL SELECT i + 1 FROM w WHERE random() < 0.5) FROM w AS a, w AS b": "in the rounds of a recursion",
	} {
		_, err := p.db.SQL(text, p.tables).Count(t.Context())
		assert.ErrorContains(t, err, want)
	}

	drawn := p.db.SQL("SELECT uuid() AS id FROM range(50)", nil)
	pairs, err := drawn.Join(drawn, "id").Count(t.Context())
	require.NoError(t, err)
	assert.EqualValues(t, 50, pairs)
}
