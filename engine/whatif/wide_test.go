package whatif_test

import (
	"fmt"
	"math/big"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// checkWideSums sums random decimals of so many digits, some of which cancel, and holds each scenario to Go's big integers.
func checkWideSums(t *testing.T, db *engine.Session, seed, digits, scale int, opts ...whatif.Option) {
	d := roll(seed, 3)
	var rows []engine.Row
	var units []*big.Int
	for i := range 40 {
		text := pick(d, "", "", "-") + "9"
		for range digits - 1 {
			text += pick(d, "0", "9", "9", fmt.Sprint(d.IntN(10)))
		}
		n, _ := new(big.Int).SetString(text, 10)
		if i > 1 && d.chance(25) {
			n.Sub(big.NewInt(int64(d.IntN(3))), units[i-2])
		}
		units = append(units, n)
		rows = append(rows, engine.Row{"g": i % 2, "k": i % 7, "x": types.NewDecimal(n, scale), "n": int64(d.Uint64() >> 6)})
	}
	q := whatif.Optional(db.From(rows), "t[k]").GroupBy("g").Agg("sum(x) AS x", "sum(n) AS n")
	pe := provision(t, q, opts...)
	if seed%2 == 0 {
		path := filepath.Join(t.TempDir(), "saved")
		require.NoError(t, pe.Save(t.Context(), path))
		var err error
		pe, err = whatif.Load(t.Context(), db, path)
		require.NoError(t, err)
	}
	parts := (*provenance.Provenance)(pe).Model().Parts
	require.Len(t, parts, 1)
	require.EqualValues(t, 2, parts[0].Rows.Count, "rows are kept")

	present := []int{1, 1, d.IntN(2), d.IntN(2), d.IntN(2), 0, d.IntN(2)}
	var want []engine.Row
	for g := range 2 {
		x, n := new(big.Int), int64(0)
		for i := g; i < len(rows); i += 2 {
			if present[i%7] == 1 {
				x, n = x.Add(x, units[i]), n+rows[i]["n"].(int64)
			}
		}
		want = append(want, engine.Row{"g": int64(g), "x": types.NewDecimal(x, scale), "n": n})
	}
	require.Equal(t, want, eval(t, pe, whatif.Set("t", present)))
}

func TestWideSumsStayExactPolynomials(t *testing.T) {
	db := open(t)
	for seed, size := range [][2]int{{15, 2}, {17, 6}, {18, 0}, {24, 20}, {27, 4}, {34, 0}, {34, 30}, {35, 9}} {
		t.Run(fmt.Sprint(size), func(t *testing.T) {
			checkWideSums(t, db, seed, size[0], size[1], whatif.MemoryBudget(int64(seed%3)<<20), whatif.FoldAtAnySize())
		})
	}
}

func TestWideSumsOnSpark(t *testing.T) {
	spark := testengine.Spark(t)
	for seed := range testengine.Sample(1) {
		checkWideSums(t, spark, seed+1, 30-seed%12, 12)
	}
}

func TestAWideSumIsShownAsOnePolynomial(t *testing.T) {
	rows := open(t).SQL("SELECT k, x::DECIMAL(30,6) AS x FROM (VALUES (1, 4e12), (2, 5e12)) v(k, x)", nil)
	pe := provision(t, whatif.Optional(rows, "t[k]").Agg("sum(x) AS total"))
	require.Equal(t, "4e+12·t[1] + 5e+12·t[2]", formulas(t, pe)[0])
	require.Equal(t, []engine.Row{{"coefficient": 4e12}, {"coefficient": 5e12}},
		collect(t, pe.Monomials().Where(`"column" NOT LIKE 'count%'`).Select("coefficient")))
}
