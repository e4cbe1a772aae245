package interpret_test

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/whatif/interpret"
)

func edgeValues(t *testing.T) *engine.Frame {
	db, err := engine.Open()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	floats := []any{nil, 0.0, 0.1, -2.5, 0.285, 3.0, 1e308, 5e-324, math.Inf(1), math.Inf(-1), math.NaN()}
	var rows []engine.Row
	for i, a := range floats {
		for j, b := range floats {
			rows = append(rows, engine.Row{"a": a, "b": b, "n": int64(i-j) << (5 * j), "s": []any{nil, "", "B", "a", "é"}[(i+j)%5]})
		}
	}
	return db.From(rows)
}

// run interprets a plan that scans Go values.
func run(t *testing.T, root plan.Node) ([][]any, bool) {
	t.Helper()
	program, err := interpret.Plan(root, interpret.NewDictionary(), nil)
	require.NoError(t, err)
	tables := map[source.Source][]interpret.Vector{}
	for _, scan := range plan.Scans(root) {
		rows := scan.Source.(*source.Rows)
		tables[rows] = make([]interpret.Vector, len(rows.Columns))
		for _, row := range rows.Values {
			for i, c := range rows.Columns {
				word, ok := program.Encode(row[i], c.Type)
				require.True(t, ok)
				tables[rows][i] = append(tables[rows][i], word)
			}
		}
	}
	return program.Run(func(from source.Source) []interpret.Vector { return tables[from] })
}

// exactValues has every pair of some integers and decimals, with text and a date that repeat.
func exactValues(t *testing.T) (*engine.Session, *engine.Frame) {
	db := testengine.Embedded(t)
	var rows []engine.Row
	for i, n := range []any{nil, 0, 1, -3, 7, 99} {
		for j, text := range []string{"", "0.00", "0.07", "-2.50", "7.00", "123456.78"} {
			row := engine.Row{"n": n, "d": nil, "s": []any{nil, "", "B", "a"}[(i+j)%4], "day": time.Date(2020, 1, 9-j, 0, 0, 0, 0, time.UTC)}
			if text != "" {
				row["d"] = compose.Must(engine.ParseDecimal(text))
			}
			rows = append(rows, row)
		}
	}
	return db, db.From(rows)
}

// requireAgreement runs a frame in the engine and in Go, which must give the same values in the same order.
func requireAgreement(t *testing.T, q *engine.Frame) {
	t.Helper()
	frame := (*lazy.Frame)(q)
	root, err := frame.Plan(t.Context())
	require.NoError(t, err)
	want, err := frame.Session().First(t.Context(), root, 100_000)
	require.NoError(t, err, frame.Code())
	got, ok := run(t, root)
	require.True(t, ok, frame.Code())
	// The engine's sort does not keep the sign of a zero.
	text := func(rows [][]any) string {
		return regexp.MustCompile(`-0([] ])`).ReplaceAllString(fmt.Sprint(rows), "0$1")
	}
	require.Equal(t, text(want), text(got), frame.Code())
}

func TestExpressionsGiveTheEnginesBits(t *testing.T) {
	table := edgeValues(t)
	for _, e := range strings.Split(`a + b;a - b;a * b;a / b;-a;abs(a);a * b + a;a + n;round(a);round(a, 2);a = b;a <> b;a < b;a <= b;a > b;a >= b;`+
		`a IS DISTINCT FROM b;a IS NOT DISTINCT FROM b;a BETWEEN b AND 3;a IN (b, 0.1);nullif(a, b);greatest(a, b);least(a, b, 1);coalesce(a, b);`+
		`a IS NULL;s IS NOT NULL;s < 'a';n > 3;NOT a > b;a > 0 AND b > 0;a > 0 OR b > 0;CASE WHEN a > b THEN s WHEN a < b THEN 'less' END`, ";") {
		requireAgreement(t, table.Select("a", "b", e+" AS x"))
	}
}

func TestOrdersAndLimitsAgreeWithTheEngine(t *testing.T) {
	table := edgeValues(t)
	for _, order := range []string{"a", "a DESC", "s DESC NULLS FIRST, a * b", "a > b NULLS FIRST"} {
		requireAgreement(t, table.Where("n <> 0").OrderBy(order))
		requireAgreement(t, table.OrderBy(order).Limit(17).OrderBy("b DESC").Limit(9))
	}
}

func TestExactArithmeticGivesTheEnginesDigits(t *testing.T) {
	_, table := exactValues(t)
	for _, e := range strings.Split(`n + n;n - 5;-n;n * n;d + n;n - d;d * d;d * 0.0001;-d;d / 7;d / n;d > n;d = n;d * 1.5 <= d + 1;coalesce(d, n);`+
		`greatest(d, 1);nullif(s, 'a');least(s, 'C');d IN (7, 0.07);(n > 0)::BIGINT;CASE WHEN n > 0 THEN d WHEN s = 'a' THEN 0.125 END;`+
		`(d * 123456789012 + 0.01)::DOUBLE;day > TIMESTAMP '2020-01-06'`, ";") {
		requireAgreement(t, table.Select("n", "d", e+" AS x"))
	}
}

func TestJoinsGroupsAndUnionsAgreeWithTheEngine(t *testing.T) {
	db, table := exactValues(t)
	check := func(text string) { requireAgreement(t, db.SQL(text, engine.Tables{"t": table})) }
	for _, join := range []string{"INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"} {
		for _, on := range []string{"a.n = b.d", "a.s IS NOT DISTINCT FROM b.s AND b.n = a.n", "a.s = b.s AND a.d > b.d", "a.n > b.d", "a.n * 0e0 = b.d * -1e0"} {
			check("SELECT * FROM (SELECT n, d, s FROM t WHERE day > '2020-01-05') a " + join + " JOIN (FROM t WHERE n <> 1 OR n IS NULL) b ON " + on)
		}
	}
	for _, keys := range []string{"", "s,", "n > 0, day,", "n * 0e0,"} {
		for _, where := range []string{"true", "n > 100"} {
			check("SELECT " + keys + " count(*), count(d), sum(n), sum(d), sum(n / 4), avg(n), avg(n / 4), min(s), max(day), min(d), count(DISTINCT s), " +
				"sum(DISTINCT n), bool_and(n > 0), bool_or(d > 7) FROM t WHERE " + where + " GROUP BY ALL")
		}
	}
	check("SELECT n FROM t WHERE d > (SELECT min(d) FROM t)")
	check("SELECT n, (SELECT d FROM t WHERE n > 100) AS x FROM t")
	check("FROM (FROM t WHERE n > -9) WHERE n NOT IN (SELECT n FROM t WHERE n > 1)")
	check("SELECT n, s FROM t UNION ALL SELECT d, 'x' FROM t ORDER BY 1 DESC LIMIT 20 OFFSET 3")
}

func TestARunThatGoCannotFinishIsLeftToTheEngine(t *testing.T) {
	db, table := exactValues(t)
	for _, text := range []string{
		"SELECT n * 1000000000000000000 FROM t", "SELECT 9223372036854775800 + n FROM t", "SELECT sum(n * 90000000000000000) FROM t", "SELECT d * d * d FROM t",
		"SELECT (SELECT n FROM t) FROM t", "FROM t WHERE n NOT IN (SELECT n FROM t)",
	} {
		root, err := (*lazy.Frame)(db.SQL(text, engine.Tables{"t": table})).Plan(t.Context())
		require.NoError(t, err)
		_, ok := run(t, root)
		require.False(t, ok, text)
	}
}

func TestWhatOnlyTheEngineKnowsIsNamed(t *testing.T) {
	for e, name := range map[string]string{
		"sqrt(a)": "the function sqrt", "a::BIGINT": "a cast from float to integer", "[a] = [b]": "a value of type list", "rank() OVER (ORDER BY a)": "a window",
	} {
		root, err := (*lazy.Frame)(edgeValues(t).Select(e)).Plan(t.Context())
		require.NoError(t, err)
		_, err = interpret.Plan(root, interpret.NewDictionary(), nil)
		require.ErrorContains(t, err, name)
	}
}
