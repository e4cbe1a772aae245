package display_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
)

func prices(t *testing.T, rows ...engine.Row) *engine.Frame {
	return whatif.Parameterize(open(t).From(rows), "price", "price * p[item]", whatif.Defaults{"p": 1})
}

func provision(t *testing.T, q *engine.Frame) *whatif.Provenance {
	t.Helper()
	pe, err := whatif.Provision(t.Context(), q)
	require.NoError(t, err)
	return pe
}

func TestPolynomialsKeepMarkupAsText(t *testing.T) {
	q := prices(t, engine.Row{"item": "<script>$x$", "price": 2}, engine.Row{"item": "tea", "price": -0.5})
	shown := render(t, provision(t, q.Agg("sum(price) AS total").Where("total > 0")))
	assert.Equal(t, `total
-----------------------------
2·p[<script>$x$] − 0.5·p[tea]
After evaluation: Where(total > 0). 1 polynomial, 2 monomials, 2 variables; combined layout, compiled`, shown["text/plain"])
	assert.Contains(t, shown["text/html"], "<i>p</i><sub>tea</sub>")
	assert.Contains(t, readable(t, shown["text/html"]), "2·p<script>$x$ − 0.5·ptea")
}

func TestHugePolynomialShowsItsLargestTermsAndItsSize(t *testing.T) {
	var rows []engine.Row
	for i := range 5000 {
		rows = append(rows, engine.Row{"item": i, "price": i + 1})
	}
	shown := render(t, provision(t, prices(t, rows...).Agg("sum(price) AS total")))
	assert.Contains(t, shown["text/plain"], "\n5000·p[4999] + 4999·p[4998] + ")
	assert.Contains(t, shown["text/plain"], " + 4989·p[4988] + … (5,000 monomials)\n")
	assert.Less(t, len(shown["text/html"]), 5000)
}

func TestOutcomeShowsBaselineValueAndChange(t *testing.T) {
	q := prices(t, engine.Row{"item": "jam", "price": 0.1}, engine.Row{"item": "oil", "price": 3},
		engine.Row{"item": "rye", "price": 9}, engine.Row{"item": "tea", "price": 1.1})
	pe := provision(t, q.Where("price > 1"))
	scenario := whatif.Scenario{whatif.Set("p[jam]", 20), whatif.Set("p[oil]", 0), whatif.Set("p[tea]", 1.1)}
	outcome, err := pe.Eval(t.Context(), scenario...)
	require.NoError(t, err)
	assert.Equal(t, `item  baseline  price  change  row
----  --------  -----  ------  -------
jam          –      2       –  added
rye          9      9       0
tea        1.1   1.21   +0.11
oil          3      –       –  removed
4 rows, 3 changed`, render(t, outcome)["text/plain"])

	outcomes, err := pe.EvalMany(t.Context(), []whatif.Scenario{nil, {whatif.Set("p[rye]", 0.5)}})
	require.NoError(t, err)
	assert.Equal(t, `scenario  item  baseline  price  change
--------  ----  --------  -----  ------
       1  rye          9    4.5    -4.5
2 scenarios; only rows that change are shown`, render(t, outcomes)["text/plain"])
}

func TestSweepAndSensitivityTables(t *testing.T) {
	q := prices(t, engine.Row{"item": "<b>jam", "price": 2}, engine.Row{"item": "oil", "price": 3}, engine.Row{"item": "tea", "price": -8})
	series, err := provision(t, q.Where("price < 5")).Sweep(t.Context(), "p[oil]", 1, 2, 3)
	require.NoError(t, err)
	assert.Equal(t, `p[oil]  price[oil]
------  ----------
     1           3
   1.5         4.5
     2           –
3 points; 1 cell moved`, render(t, series)["text/plain"])

	ranking, err := provision(t, q.Agg("sum(price) AS total")).Sensitivity(t.Context(), whatif.CellOf("total"))
	require.NoError(t, err)
	shown := render(t, ranking)
	assert.Equal(t, `variable   set to  total  change  size
---------  ------  -----  ------  --------------------
p[tea]     2         -11      -8  ████████████████████
p[oil]     2           0      +3  ████████
p[<b>jam]  2          -1      +2  █████
Baseline -3; 3 variables`, shown["text/plain"])
	assert.Contains(t, readable(t, shown["text/html"]), "p[<b>jam]")
}
