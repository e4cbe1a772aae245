package whatif_test

import (
	"fmt"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/whatif/figure"
)

// money has amounts with cents of four sizes, and a cost that is just below each amount after a rise of 10%.
func money(db *engine.Session) *engine.Frame {
	return db.SQL(`SELECT i % 4 AS g, i % 7 AS k, amount, amount * 1.1 - if(i < 4, 0.01, 0) AS cost FROM (
		SELECT i, ((i * 7919 % 9973) * [1, 101, 10007, 1000003][i % 4 + 1] * 0.01)::DECIMAL(18, 2) AS amount FROM range(2000) t(i))`, nil)
}

// The rerun is in decimals, so each figure must be the very float that its digits spell.
func checkCleanFigures(t *testing.T, db, rerunning *engine.Session, opts ...whatif.Option) {
	query := func(f *engine.Frame) *engine.Frame {
		return f.GroupBy("g").Agg("sum(amount) AS total", "sum(amount) - sum(cost) AS margin", "sum(cost::DOUBLE) AS fixed").
			With("running", "sum(total) OVER (ORDER BY g)").OrderBy("g")
	}
	want := collect(t, money(rerunning).With("amount", "amount * 1.1").GroupBy("g").
		Agg("sum(amount) AS total", "sum(amount) - sum(cost) AS margin", "sum(cost) AS fixed").With("running", "sum(total) OVER (ORDER BY g)").OrderBy("g"))
	for _, row := range want {
		for name, value := range row {
			if exact, ok := value.(engine.Decimal); ok {
				row[name] = exact.Float64()
			}
		}
	}
	pe := provision(t, query(whatif.Parameterize(money(db), "amount", "amount * p[k]", whatif.Defaults{"p": 1})), opts...)
	outcome, err := pe.Eval(t.Context(), whatif.Set("p", 1.1))
	require.NoError(t, err)
	assert.Equal(t, want, collect(t, outcome.Frame()))
	assert.Equal(t, want, eval(t, pe, whatif.Set("p", 1.1)))
	if db == rerunning {
		assert.Equal(t, want, eval(t, reloaded(t, db, pe), whatif.Set("p", 1.1)))
		path := filepath.Join(t.TempDir(), "outcome.csv")
		require.NoError(t, outcome.Frame().Write(t.Context(), path))
		written, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.NotRegexp(t, `\.\d{4}`, string(written))
	}
}

func TestFiguresEqualThoseOfARerunInDecimals(t *testing.T) {
	db := open(t)
	checkCleanFigures(t, db, db)
	checkCleanFigures(t, db, db, whatif.MemoryBudget(0))
}

func TestFiguresAreCleanOnSpark(t *testing.T) {
	checkCleanFigures(t, testengine.Spark(t), open(t))
}

// Amounts that repeat are rounded the same way in each addition, so few rows have the noise of millions.
func checkLongSums(t *testing.T, db *engine.Session, keys ...string) {
	rows := db.SQL("SELECT i, i % 5000 AS sku, 1000000.1::DECIMAL(12, 2) AS price, 700000.7::DOUBLE AS cost FROM range(60001) t(i)", nil)
	for _, key := range keys {
		priced := whatif.Parameterize(rows, "price", "price * p["+key+"]", whatif.Defaults{"p": 1})
		pe := provision(t, priced.Agg("sum(price) AS sales", "sum(cost) AS costs", "sum(price - cost) AS profit"))
		assert.Equal(t, []engine.Row{{"sales": 66001106600.11, "costs": 42000742000.7, "profit": 24000364599.41}}, eval(t, pe, whatif.Set("p", 1.1)), key)
		outcome, err := provision(t, priced.Agg("sum(round(price, 2)) AS sales")).Eval(t.Context(), whatif.Set("p", 1.1))
		require.NoError(t, err)
		got, err := outcome.Collect(t.Context())
		require.NoError(t, err)
		assert.Equal(t, []engine.Row{{"sales": 66001106600.11}}, got, key)
		assert.Equal(t, got, collect(t, outcome.Frame()), key)
	}
}

func TestLongSumsAreClean(t *testing.T)        { checkLongSums(t, open(t), "i % 2", "sku", "i") }
func TestLongSumsAreCleanOnSpark(t *testing.T) { checkLongSums(t, testengine.Spark(t), "i % 2") }

func TestWhatBalancesIsZero(t *testing.T) {
	db := open(t)
	assert.Equal(t, []engine.Row{{"v": 0.0}}, eval(t, provision(t, amounts(db, 0.1, 0.2, -0.3)), whatif.Set("p", 1.1)))
	assert.Equal(t, []engine.Row{{"v": 0.11}}, eval(t, provision(t, amounts(db, 7654321.1, 0.2, -7654321.2)), whatif.Set("p", 1.1)))
	even := whatif.Parameterize(money(db).Where("g < 3 AND cost = amount * 1.1"), "amount", "amount * p", whatif.Defaults{"p": 1})
	assert.Equal(t, []engine.Row{{"v": 0.0}}, eval(t, provision(t, even.Agg("sum(amount - cost) AS v")), whatif.Set("p", 1.1)))
}

func TestOnlyComputedFloatsAreCleaned(t *testing.T) {
	db, stored := open(t), math.Nextafter(0.3, 1)
	rows := whatif.Parameterize(db.From([]engine.Row{{"x": stored, "v": 0.1}}), "v", "v * p", whatif.Defaults{"p": 1})
	outcome, err := provision(t, rows.GroupBy("x").Agg("max(x) AS top", "list({'v': v}) AS all")).Eval(t.Context(), whatif.Set("p", 3))
	require.NoError(t, err)
	want := []engine.Row{{"x": stored, "top": stored, "all": []any{engine.Row{"v": 0.3}}}}
	got, err := outcome.Collect(t.Context())
	require.NoError(t, err)
	assert.Equal(t, want, got)
	assert.Equal(t, want, collect(t, outcome.Frame()))

	ranking, err := provision(t, amounts(db, 0.1, 0.2)).Sensitivity(t.Context(), whatif.CellOf("v"), "p")
	require.NoError(t, err)
	assert.Equal(t, whatif.Ranking{Cell: "v", Baseline: 0.3, Effects: []whatif.Effect{{"p[1]", 2.0, 0.5, 0.2}, {"p[0]", 2.0, 0.4, 0.1}}}, *ranking)
}

// Numbers of up to 12 digits come back from a hundred last bits of noise, and amounts keep their cents, in Go and in the engine alike.
func TestTheRuleForFigures(t *testing.T) {
	d := roll(1, 1)
	want := []float64{1e12 + 0.01, 9876543210987.65, 12345678901234.56, 1<<53 - 1, 1e20, 1000000.000001, 1e-300, -1.25e-40, 1020654.6765625, 15822669814.996}
	noisy := append([]float64{}, want...)
	for range 2000 {
		digits := 1 + d.IntN(12)
		exact, _ := new(big.Rat).SetString(fmt.Sprintf("%s%de%d", pick(d, "", "-"), 1+d.Int64N(int64(math.Pow10(digits))), d.IntN(30)-20-digits))
		x, _ := exact.Float64()
		want, noisy = append(want, x), append(noisy, x*(1+float64(d.IntN(61)-30)*0x1p-52))
	}
	var wrong []string
	outcome, err := provision(t, whatif.Parameterize(open(t).From(numbered(noisy)), "v", "v * p", whatif.Defaults{"p": 1})).Eval(t.Context())
	require.NoError(t, err)
	for i, row := range collect(t, outcome.Frame().OrderBy("id")) {
		if got := figure.Clean(noisy[i]); got != want[i] || row["v"] != want[i] {
			wrong = append(wrong, fmt.Sprint(noisy[i], " gave ", got, " and ", row["v"], ", not ", want[i]))
		}
	}
	assert.Empty(t, strings.Join(wrong, "\n"))
}

func numbered(values []float64) (rows []engine.Row) {
	for i, v := range values {
		rows = append(rows, engine.Row{"id": i, "v": v})
	}
	return rows
}
