package whatif_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

func TestVariablesAndMonomials(t *testing.T) {
	d := read(open(t))
	eachWay(t, func(t *testing.T, opts ...whatif.Option) {
		pe := provision(t, d.priced().revenue().Where("Mo = 'Jan'"), opts...)
		require.Equal(t, []engine.Row{
			{"family": "p", "key": "Plan1", "default": 1.0}, {"family": "p", "key": "Plan2", "default": 1.0},
			{"family": "s", "key": "Plan1", "default": 0.0}, {"family": "s", "key": "Plan2", "default": 0.0},
		}, collect(t, pe.Variables()))
		monomial := func(coefficient float64, factor string) engine.Row {
			return engine.Row{"Mo": "Jan", "column": "Revenue", "coefficient": coefficient, "factors": []any{factor}}
		}
		requireRows(t, []engine.Row{monomial(4.3, "p[Plan1]"), monomial(23.2, "p[Plan2]"), monomial(43, "s[Plan1]"), monomial(116, "s[Plan2]")},
			collect(t, pe.Monomials().Where("Mo = 'Jan'")))
	})
	pe := provision(t, d.moving().cust.Where("Plan = 'Plan1' AND Zip < 10003").Select("Name"))
	require.Equal(t, engine.Row{"family": "n", "key": "555-465", "default": "Plan2"}, collect(t, pe.Variables())[0])
	require.Equal(t, engine.Row{"Name": "Alice", "column": "provenance", "coefficient": 1.0, "factors": []any{"[n[555-942] = Plan1]"}},
		collect(t, pe.Monomials())[0])
}

func TestNoTrackingColumnShows(t *testing.T) {
	db := open(t)
	d, plain := read(db).priced().moving().leaving(), read(db)
	star := func(d telephony) *engine.Frame {
		return db.SQL("SELECT * FROM cust LEFT JOIN plans USING (Plan)", engine.Tables{"cust": d.cust, "plans": d.plans})
	}
	for _, query := range []func(telephony) *engine.Frame{star, telephony.joined} {
		want := collect(t, query(plain))
		requireRows(t, want, collect(t, query(d)))
		outcome, err := provision(t, query(d)).Eval(t.Context())
		require.NoError(t, err)
		requireRows(t, want, collect(t, outcome.Frame().Select("*")))
		rows, err := outcome.Collect(t.Context())
		require.NoError(t, err)
		requireRows(t, want, rows)
	}
}

func TestLayoutsHoldWhatTheyPromise(t *testing.T) {
	table := whatif.Parameterize(testengine.Numbers(open(t), 12_000), "N", "(N + 1) * x[N]", whatif.Defaults{"x": 1})
	stored := func(q *engine.Frame, layout whatif.Layout) provenance.Monomials {
		pe := provision(t, q, whatif.WithLayout(layout), whatif.MemoryBudget(100_000))
		assert.Contains(t, pe.String(), "evaluated in the engine", "it is over its budget")
		total := 0.0
		for _, row := range eval(t, pe, whatif.Set("x", 2), whatif.Set("x[9]", 0)) {
			total += row["total"].(float64)
		}
		assert.Equal(t, 12_000*12_001-20.0, total)
		return (*provenance.Provenance)(pe).Model().Monomials
	}
	one := table.Agg("sum(N) AS total")
	assert.EqualValues(t, 1, stored(one, whatif.Combined).Table.Count)
	assert.EqualValues(t, 12, stored(one, whatif.Hybrid).Table.Count)
	assert.EqualValues(t, 12_000, stored(one, whatif.Separated).Table.Count)
	assert.Equal(t, provenance.Separated, stored(one, whatif.Auto).Layout)
}

func TestValuesThatFloatsCannotCarry(t *testing.T) {
	db := open(t)
	rows := whatif.Optional(db.From([]engine.Row{
		{"id": 1, "n": int64(1<<60 + 1), "f": math.Inf(1)}, {"id": 2, "n": 2, "f": 1.5}, {"id": 3, "n": -(1 << 60), "f": math.NaN()},
	}), "t[id]")
	pe := provision(t, rows.Agg("sum(n) AS n", "sum(f) AS f", "sum(n::DECIMAL(30,2)) AS d"))
	three, _ := engine.ParseDecimal("3.00")
	two, _ := engine.ParseDecimal("2.00")
	requireRows(t, []engine.Row{{"n": int64(3), "f": math.NaN(), "d": three}}, eval(t, pe))
	requireRows(t, []engine.Row{{"n": int64(2), "f": 1.5, "d": two}}, eval(t, pe, whatif.Set("t", []int{0, 1, 0})))
}

func TestGuardOnItsBoundaryFallsAsTheQueryDoes(t *testing.T) {
	// In floats 0.1·3 is above 0.3.
	prices := open(t).From([]engine.Row{{"price": 0.1}})
	inGoAndInTheEngine(t, func(t *testing.T, budget whatif.Option) {
		pe := provision(t, whatif.Parameterize(prices, "price", "price * g", whatif.Defaults{"g": 1}).Where("price > 0.3").Agg("count(*) AS n"), budget)
		for _, g := range []float64{math.Nextafter(3, 0), 3} {
			requireRows(t, collect(t, prices.Where("price * $1 > 0.3", g).Agg("count(*) AS n")), eval(t, pe, whatif.Set("g", g)))
		}
	})
}

func TestLongChainsOfArithmetic(t *testing.T) {
	q := whatif.Parameterize(testengine.Numbers(open(t), 3), "N", "N * g", whatif.Defaults{"g": 1})
	for range 40 {
		q = q.With("N", "(N + N) / 2 + 1")
	}
	requireRows(t, []engine.Row{{"x": 126.0}}, eval(t, provision(t, q.Agg("sum(N) AS x")), whatif.Set("g", 2)))
}

func TestEmptyInputs(t *testing.T) {
	d := read(open(t))
	d.cust, d.plans = d.cust.Where("false"), d.plans.Where("false")
	eachWay(t, func(t *testing.T, opts ...whatif.Option) {
		q := d.priced().moving().leaving().joined().Agg("sum(Price) AS x", "count(*) AS n")
		requireRows(t, []engine.Row{{"x": nil, "n": int64(0)}}, eval(t, provision(t, q, opts...), whatif.Set("p", 2), whatif.Set("t", []int{})))
	})
}

func TestMistakesAndLimits(t *testing.T) {
	db := open(t)
	d := read(db)
	price := func(column, expr string, defaults whatif.Defaults) *engine.Frame {
		return whatif.Parameterize(d.plans, column, expr, defaults)
	}
	p := whatif.Defaults{"p": 1}
	for message, q := range map[string]*engine.Frame{
		`no column "Prize"; did you mean "Price"?`: price("Prize", "p", p),
		`"q" has no default`:                       price("Price", "p * q[Plan]", p),
		`"p" has a default, but the expression`:    price("Price", "Price * 2", p),
		`"plan" is a column`:                       price("Price", "plan", whatif.Defaults{"plan": 1}),
		"must be a finite number":                  price("Price", "p", whatif.Defaults{"p": math.NaN()}),
		"nothing varies":                           price("Price", "Price", nil),
		"where a number is needed":                 price("Price", "p > 1", p),
		"cannot stand in a key":                    price("Price", "p[p]", p),
		"also declared with a key of 1 part":       price("Price", "p[Plan] + p", p),
		"also declared with another kind":          whatif.Optional(price("Price", "p[Plan]", p), "p[Plan]"),
		"an aggregate cannot stand here":           price("Price", "sum(Price) * p", p),
		"is not a variable":                        whatif.Optional(d.plans, "1 + 1"),
		`"Num" is a column`:                        whatif.Optional(d.cust, "Num"),
		"in the domain: 'far' is not a number":     whatif.Choice(d.cust, "Zip", "n[Num]", "far"),
		"1.5 is not a value of type integer":       whatif.Choice(d.cust, "Zip", "n[Num]", 1.5),
		"the frame is nil":                         whatif.Optional(nil, "t"),
		"nothing in the query varies":              d.revenue(),
		"unanswerable: the key of t is itself":     whatif.Optional(d.priced().plans, "t[Price]"),
		"is parameterized; make the choice first":  whatif.Choice(d.priced().plans, "Price", "n[Plan]"),
		"unanswerable: its rows come from Agg(":    whatif.Optional(d.priced().revenue(), "t[Revenue]"),
		"a choice needs rows of the data":          whatif.Choice(d.priced().revenue(), "Mo", "n[Mo]"),
		"at most 1000 values, since each adds a monomial for every variable; list the values that matter, and merge variables with whatif.Coarsen": whatif.Choice(testengine.Numbers(db, 1001), "N", "c[N]"),
		"c has 100,001 variables with 1,000 values each, and the limit is 100,000,000 monomials; merge variables with whatif.Coarsen":              whatif.Choice(testengine.Numbers(db, 100_001).With("k", "N % 1000"), "k", "c[N]"),
	} {
		_, err := whatif.Provision(t.Context(), q)
		assert.ErrorContains(t, err, message)
	}
	_, err := whatif.Provision(t.Context(), d.priced().revenue(), whatif.MaxMonomials(7))
	assert.ErrorContains(t, err, "the provenance has 8 monomials, and the limit is 7 monomials; merge variables with whatif.Coarsen")

	var none *whatif.Provenance
	_, err = none.Eval(t.Context())
	assert.ErrorContains(t, err, "the provenance is nil")
	_, err = none.Variables().Collect(t.Context())
	assert.ErrorContains(t, err, "the provenance is nil")
}

func TestWhyNotRepairsAParameterizedQuery(t *testing.T) {
	d := read(open(t)).priced().moving().leaving()
	q := d.cust.Join(d.plans, "Plan").Where("Price > 0.15").Select("Name")
	report, err := whynot.Explain(t.Context(), q, whynot.Pattern(`{Name: "Bob"}`))
	require.NoError(t, err)
	require.NotEmpty(t, report.Explanations)
	for _, explanation := range report.Explanations {
		repair := explanation.Repairs[0]
		assert.Contains(t, collect(t, repair.Query), engine.Row{"Name": "Bob"})
		assert.Contains(t, repair.Source(), `whatif.Optional(whatif.Choice(db.Read("testdata/cust.csv"), "Plan", "n[Num]"), "t[Num]")`)
		assert.NotContains(t, eval(t, provision(t, repair.Query), whatif.Set("t[555-777]", 0)), engine.Row{"Name": "Bob"})
	}
	assert.Equal(t, "Where", report.Explanations[0].Operators[0].Kind)
}

// A customer with a choice has a row for each plan, and must still be missing only once.
func TestOuterJoinToOptionalRowsWithAChoice(t *testing.T) {
	d := read(open(t))
	query := func(cust *engine.Frame) *engine.Frame {
		return d.calls.LeftJoin(cust, "Num").Agg("count(*) AS n", "count(Plan) AS known")
	}
	pe := provision(t, query(d.moving().leaving().cust))
	requireRows(t, collect(t, query(d.cust.Where("Name <> 'Bob'"))), eval(t, pe, whatif.Set("t[555-777]", 0)))
}

func TestGuardWithAnInterval(t *testing.T) {
	q := whatif.Parameterize(testengine.Numbers(open(t), 5), "N", "N * g", whatif.Defaults{"g": 1}).
		Where("DATE '2024-01-01' + N::INT + INTERVAL 1 MONTH > '2024-02-04'").Agg("count(*) AS n")
	requireRows(t, []engine.Row{{"n": int64(3)}}, eval(t, provision(t, q), whatif.Set("g", 2)))
}

func TestTermsThatCancel(t *testing.T) {
	db := open(t)
	var rows []engine.Row
	for i := range 300 {
		rows = append(rows, engine.Row{"k": i % 30, "id": i, "x": 1e8 + 0.1*float64(i), "y": 1e8 + 0.1*float64(i) + 0.01, "price": 0.1 * float64(i)})
	}
	plain := db.From(rows).With("old", "price")
	eachWay(t, func(t *testing.T, opts ...whatif.Option) {
		// Every row gives exactly 0, so no order of summation lets an untouched group pass.
		q := whatif.Parameterize(plain, "price", "price * p[id]", whatif.Defaults{"p": 1}).GroupBy("k").Agg("sum(price - old) AS gain").Where("gain <> 0")
		requireRows(t, []engine.Row{{"k": int64(7), "gain": 3.7}}, eval(t, provision(t, q, opts...), whatif.Set("p[37]", 2)))
	})
	// Expanded, the squares are some 10^20 times their difference.
	scaled := whatif.Parameterize(plain, "x", "x * g", whatif.Defaults{"g": 1})
	for _, query := range []func(*engine.Frame) *engine.Frame{
		func(f *engine.Frame) *engine.Frame { return f.Agg("sum((x - y) * (x - y)) AS squares") },
		func(f *engine.Frame) *engine.Frame { return f.Select("id", "(x - y) * (x - y) AS square") },
	} {
		requireRows(t, collect(t, query(plain)), eval(t, provision(t, query(scaled))))
	}
}

func TestVariablesAboveAnAggregate(t *testing.T) {
	d := read(open(t))
	// January is not in the baseline's result, and has its variables all the same.
	top := d.priced().revenue().Where("Revenue > 30")
	net := whatif.Optional(whatif.Parameterize(top, "Revenue", "Revenue * (1 - tax[Mo]) - fee", whatif.Defaults{"tax": 0, "fee": 0}), "t[Mo]")
	eachWay(t, func(t *testing.T, opts ...whatif.Option) {
		pe := provision(t, net, opts...)
		requireRows(t, months(26.5, 77.2), eval(t, pe, whatif.Set("p", 2), whatif.Set("tax[Jan]", 0.5), whatif.Set("fee", 1)))
		requireRows(t, []engine.Row{}, eval(t, pe, whatif.Set("t[Feb]", 0)))
	})
}
