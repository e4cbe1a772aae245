package display_test

import (
	"encoding/base64"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
)

func TestPolynomialsAreTypeset(t *testing.T) {
	q := prices(t, engine.Row{"item": "jam", "price": 2e-9}, engine.Row{"item": "tea", "price": -0.5})
	shown := render(t, provision(t, q.Where("price < 1").Agg("sum(price * price) AS total").Where("total > 0")))
	assert.Equal(t, `total
-------------------------------------------------------------------
4e-18·p[jam]^2·[2e-09·p[jam] < 1] + 0.25·p[tea]^2·[-0.5·p[tea] < 1]
After evaluation: Where(total > 0). Scenarios are computed in Go, with no query. 2 polynomials, 4 monomials, 2 variables; separated layout, compiled`, shown["text/plain"])
	root := parse(t, shown)
	assert.Equal(t, []string{"jam", "jam", "tea", "tea"}, texts(root.all("sub")))
	assert.Equal(t, []string{"−18", "2", "−9", "2"}, texts(root.all("sup")))
	assert.Contains(t, shown["text/latex"], `4\times 10^{-18}\cdot {p}_{\text{jam}}^{2}\cdot [2\times 10^{-9}\cdot {p}_{\text{jam}} < 1] + `)
}

func TestHugePolynomialShowsItsLargestTermsAndItsSize(t *testing.T) {
	db, digits := open(t), make([]struct{ I int }, 512)
	for i := range digits {
		digits[i].I = i
	}
	rows := db.From(digits).As("a").Join(db.From(digits).As("b"), "true").Select("512 * a.I + b.I AS item").With("price", "item + 1")
	shown := render(t, provision(t, whatif.Parameterize(rows, "price", "price * p[item]", whatif.Defaults{"p": 1}).Agg("sum(price) AS total")))
	assert.Contains(t, shown["text/plain"], "\n262144·p[262143] + 262143·p[262142] + ")
	assert.Contains(t, shown["text/plain"], " + 262133·p[262132] + … (262,144 monomials)\n")
	assert.Contains(t, parse(t, shown).text(), "p262132 + … (262,144 monomials)")
	assert.Contains(t, shown["text/latex"], "(262,144 monomials)")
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
	assert.Equal(t, []string{"", "tea", "1.1", "1.21", "+0.11", "▲ 10%", ""}, texts(page(t, outcome).all("tr")[4].all("td")))

	outcomes, err := pe.EvalMany(t.Context(), []whatif.Scenario{nil, {whatif.Set("p[rye]", 0.5)}})
	require.NoError(t, err)
	assert.Equal(t, `scenario  item  baseline  price  change
--------  ----  --------  -----  ------
       1  rye          9    4.5    -4.5
2 scenarios; only rows that change are shown`, render(t, outcomes)["text/plain"])
}

func TestSweepAndSensitivityAreLabelledCharts(t *testing.T) {
	q := prices(t, engine.Row{"item": "<b>jam", "price": 2}, engine.Row{"item": "oil", "price": 3}, engine.Row{"item": "tea", "price": -8})
	series, err := provision(t, q.Where("price < 5")).Sweep(t.Context(), "p[oil]", 1, 2, 3)
	require.NoError(t, err)
	assert.Equal(t, `p[oil]  price[oil]
------  ----------
     1           3
   1.5         4.5
     2           –
3 points; 1 cell moved`, render(t, series)["text/plain"])
	_, words := page(t, series).all("img")[0].drawing(t)
	assert.Subset(t, words, []string{"p[oil]", "price", "oil", "1", "2", "3", "4"})
	assert.Contains(t, page(t, series).text(), "a line breaks off")

	ranking, err := provision(t, q.Agg("sum(price) AS total")).Sensitivity(t.Context(), whatif.CellOf("total"))
	require.NoError(t, err)
	shown := render(t, ranking)
	assert.Equal(t, `variable   set to  total  change
---------  ------  -----  ------
p[tea]     2         -11      -8
p[oil]     2           0      +3
p[<b>jam]  2          -1      +2
Baseline -3; 3 variables`, shown["text/plain"])
	_, words = parse(t, shown).all("img")[0].drawing(t)
	assert.Subset(t, words, []string{"Change in total", "Variable", "p[tea] = 2", "−8", "p[oil] = 2", "+3", "0"})
}

func TestAChangeBeyondTheDigitsShownIsStillAChange(t *testing.T) {
	for change, c := range map[string][2]float64{`\+1`: {9e14, 1}, `\+0.3`: {9e12, 0.3}} {
		pe := provision(t, prices(t, engine.Row{"item": "oil", "price": c[0]}, engine.Row{"item": "jam", "price": c[1]}).Agg("sum(price) AS total"))
		assert.Regexp(t, change+" *\n1 row, 1 changed", render(t, must(pe.Eval(t.Context(), whatif.Set("p[jam]", 2))))["text/plain"])
		assert.Contains(t, render(t, must(pe.Sweep(t.Context(), "p[jam]", 1, 2, 2)))["text/plain"], "1 cell moved")
	}
}

func TestASweepJoinsOnlyThePointsOfOneRow(t *testing.T) {
	q := prices(t, engine.Row{"item": "jam", "price": 1}, engine.Row{"item": "tea", "price": 2})
	strokes := func(q *engine.Frame) int {
		image := page(t, must(provision(t, q).Sweep(t.Context(), "p[jam]", 0, 4, 5))).all("img")[0]
		source := image.Attr[slices.IndexFunc(image.Attr, func(a html.Attribute) bool { return a.Key == "src" })].Val
		_, encoded, _ := strings.Cut(source, ",")
		return strings.Count(string(must(base64.StdEncoding.DecodeString(encoded))), "stroke-width:1.5")
	}
	assert.Equal(t, 1, strokes(q))
	assert.Zero(t, strokes(q.Select("price")), "the lower price is jam's at first, and then tea's")
}

func TestRowsWithOneKeyAreNotMistakenForEachOther(t *testing.T) {
	pe := provision(t, prices(t, engine.Row{"item": "jam", "price": 1}, engine.Row{"item": "jam", "price": 2}))
	assert.Contains(t, page(t, must(pe.Eval(t.Context(), whatif.Set("p", 3)))).text(), "cannot be paired")
	assert.NotContains(t, page(t, must(pe.Eval(t.Context()))).text(), "cannot be paired")
	assert.Contains(t, page(t, must(pe.Sweep(t.Context(), "p", 1, 2, 2))).text(), "numbered anew at each point")

	pe = provision(t, prices(t, engine.Row{"item": "NULL", "price": 1}, engine.Row{"item": nil, "price": 2}))
	assert.Equal(t, `p  price['NULL']  price[NULL]
-  -------------  -----------
1              1            2
2              2            4
2 points; 2 cells moved`, render(t, must(pe.Sweep(t.Context(), "p", 1, 2, 2)))["text/plain"])
}

func TestChartsTakeAnyNumbers(t *testing.T) {
	var rows []engine.Row
	for i := range 30 {
		rows = append(rows, engine.Row{"item": i, "price": i})
	}
	pe := provision(t, prices(t, rows...))
	for _, span := range [][2]float64{{1, 1}, {2, -2}, {0, 0}, {0, 1e-300}, {-1e90, 1e90}, {1e200, 1e201}, {1e15, 1e15 + 1}} {
		shown := page(t, must(pe.Sweep(t.Context(), "p", span[0], span[1], 1000)))
		for _, img := range shown.all("img") {
			svg := must(base64.StdEncoding.DecodeString(strings.TrimPrefix(img.attribute("src"), "data:image/svg+xml;base64,")))
			assert.NotRegexp(t, "NaN|Inf", string(svg), span)
		}
		assert.Contains(t, shown.text(), "1,000 points", span)
	}
	shown := page(t, &whatif.Ranking{Cell: "total", Effects: []whatif.Effect{
		{Variable: "a", Value: 1, Result: math.NaN()}, {Variable: "b", Value: 1, Result: 12345678.9}, {Variable: "c", Value: 1},
	}})
	_, words := shown.all("img")[0].drawing(t)
	assert.Subset(t, words, []string{"no value", "0", "+12,345,679"})
}

func TestFiguresHaveSeparatorsButYearsAndKeysDoNot(t *testing.T) {
	q := prices(t, engine.Row{"item": 1234567, "year": 2024, "price": 2500000}).GroupBy("item", "year").
		Agg("sum(price) AS revenue", "sum(price) + 1 AS last_id", "sum(price) / 1000 AS small", "sum(item) AS total")
	pe := provision(t, q)
	outcome := must(pe.Eval(t.Context(), whatif.Set("p", 2)))
	assert.Subset(t, texts(page(t, outcome).all("td")),
		[]string{"1234567", "2024", "2,500,000", "5,000,000", "+2,500,000", "2500001", "5000001", "2500", "1,234,567"})
	assert.NotRegexp(t, `\d,\d`, render(t, outcome)["text/plain"])

	_, words := page(t, must(provision(t, q.Select("revenue", "small")).Sweep(t.Context(), "p", 2000, 2030, 2))).all("img")[0].drawing(t)
	assert.Subset(t, words, []string{"2000", "2030", "5,000,000,000", "5,000,000"}, "each column has its own axis")
}
