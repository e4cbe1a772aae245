package whatif_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
)

func TestQueriesThatAViewAnswers(t *testing.T) {
	db := open(t)
	d := read(db)
	view, doubled := d.byZip(), whatif.Set("z[10002]", 2)
	sql := func(text string) *engine.Frame {
		return db.SQL(text, engine.Tables{"calls": d.calls, "cust": d.cust, "plans": d.plans})
	}
	for name, c := range map[string]struct {
		query *engine.Frame
		want  []engine.Row
	}{
		"joins in another order": {sql(`SELECT Mo, sum(Dur * p.Price) AS Revenue FROM plans p, calls, cust c
			WHERE calls.Num = c.Num AND p.Plan = c.Plan GROUP BY Mo`), months(45.9, 60.7)},
		"an equality that follows from two": {sql(`SELECT sum(Price) AS x FROM plans p, cust c, (SELECT DISTINCT Plan FROM cust) o
			WHERE p.Plan = o.Plan AND o.Plan = c.Plan`), []engine.Row{{"x": 0.7}}},
		"a filter on the price": {d.cust.Join(d.plans.Where("Price > 0.3"), "Plan").Select("Name"), []engine.Row{{"Name": "Alice"}}},
		"the join inside an outer one": {d.calls.LeftJoin(d.cust.Join(d.plans, "Plan"), "Num").GroupBy("Mo").
			Agg("sum(Dur * Price) AS Revenue"), months(45.9, 60.7)},
		"the view itself":        {view.Agg("sum(Price) AS x"), []engine.Row{{"x": 0.7}}},
		"other tables":           {d.calls.Agg("sum(Dur) AS x"), []engine.Row{{"x": int64(383)}}},
		"other columns":          {d.plans.Select("Plan").Where("Plan > 'Plan1'"), []engine.Row{{"Plan": "Plan2"}}},
		"every column, no other": {sql("SELECT * FROM cust JOIN plans USING (Plan) WHERE Zip = 10002"), []engine.Row{{"Num": "555-942", "Name": "Alice", "Zip": int64(10002), "Plan": "Plan2", "Price": 0.4}}},
	} {
		t.Run(name, func(t *testing.T) {
			requireRows(t, c.want, eval(t, provision(t, c.query, whatif.Using(view)), doubled))
		})
	}
}

func TestViewMatchesEqualRowsThatHoldNaN(t *testing.T) {
	db := open(t)
	rows := func(last float64) *engine.Frame {
		return db.From([]engine.Row{{"x": 1.0, "y": math.NaN(), "nested": []any{engine.Row{"z": math.NaN()}, engine.Row{"z": last}}}})
	}
	view := whatif.Using(whatif.Parameterize(rows(0), "x", "x * g", whatif.Defaults{"g": 1}))
	requireRows(t, []engine.Row{{"x": 2.0}}, eval(t, provision(t, rows(0).Select("x"), view), whatif.Set("g", 2)))
	requireRows(t, []engine.Row{{"x": 1.0}}, eval(t, provision(t, rows(1).Select("x"), view), whatif.Set("g", 2)))
}

func TestViewThatCouldMeanTwoThingsIsRefused(t *testing.T) {
	db := open(t)
	table := func() *engine.Frame { return db.From([]engine.Row{{"x": 1.0, "y": 1.0}}) }
	scaled := func(f *engine.Frame, column, family string) *engine.Frame {
		return whatif.Parameterize(f, column, column+" * "+family, whatif.Defaults{family: 1})
	}
	budget, actual := table(), table()
	byG := scaled(budget, "x", "g")
	for _, c := range []struct {
		message string
		query   *engine.Frame
		views   []*engine.Frame
	}{
		{"another call of From has equal rows", budget.Union(actual), []*engine.Frame{byG}},
		{"another call of From has equal rows", actual, []*engine.Frame{byG, scaled(actual, "x", "h")}},
		{"would apply twice", scaled(budget, "x", "g"), []*engine.Frame{byG}},
		{"would apply twice", budget, []*engine.Frame{byG, scaled(budget, "x", "g")}},
	} {
		_, err := whatif.Provision(t.Context(), c.query, using(c.views...)...)
		require.ErrorIs(t, err, whatif.ErrUnanswerable)
		require.ErrorContains(t, err, c.message)
	}
	// One call applies once, another column may share its family, and a second call on top of the first is meant.
	g := whatif.Set("g", 2)
	requireRows(t, []engine.Row{{"x": 2.0, "y": 2.0}}, eval(t, provision(t, byG, using(byG, scaled(budget, "y", "g"))...), g))
	requireRows(t, []engine.Row{{"x": 4.0, "y": 1.0}}, eval(t, provision(t, byG, whatif.Using(scaled(byG, "x", "g"))), g))
}

func TestViewMakesAnIntegerColumnAFloat(t *testing.T) {
	d := read(open(t))
	view := whatif.Parameterize(d.calls.Join(d.cust, "Num"), "Dur", "Dur * e[Zip]", whatif.Defaults{"e": 1})
	pe := provision(t, d.joined().Where("Mo = 'Jan'").Agg("sum(Dur) AS x"), whatif.Using(view), whatif.Using(d.byZip()))
	requireRows(t, []engine.Row{{"x": 137.5}}, eval(t, pe, whatif.Set("e[10001]", 0.5)))
}

func TestViewOfOptionalPairsAndOfNestedFields(t *testing.T) {
	d := read(open(t))
	pairs := whatif.Optional(d.calls.Join(d.cust, "Num"), "t[(Zip, Mo)]")
	requireRows(t, months(23.2, 39.1), eval(t, provision(t, d.revenue(), whatif.Using(pairs)), whatif.Set("t[10001, Jan]", 0)))

	type terms struct{ Price, Fee int }
	type tariff struct {
		Plan  string
		Terms terms
	}
	db := open(t)
	d = read(db)
	plans := db.From([]tariff{{"Plan1", terms{1, 10}}, {"Plan2", terms{2, 20}}})
	view := whatif.Parameterize(d.cust.Join(plans, "Plan").Flatten("Terms"), "Price", "Price * z[Zip]", whatif.Defaults{"z": 1})
	pe := provision(t, plans.Join(d.cust, "Plan").Agg("sum(Terms.Price + Terms.Fee) AS x"), whatif.Using(view))
	requireRows(t, []engine.Row{{"x": 53.5}}, eval(t, pe, whatif.Set("z[10003]", 0.25)))
}

func TestQueriesThatAViewCannotAnswer(t *testing.T) {
	db := open(t)
	d := read(db)
	price := func(f *engine.Frame, column string) *engine.Frame {
		return whatif.Parameterize(f, column, column+" * z[Zip]", whatif.Defaults{"z": 1})
	}
	outcome, err := provision(t, d.priced().plans).Eval(t.Context())
	require.NoError(t, err)
	for reason, c := range map[string][2]*engine.Frame{
		"the view reads an outcome":         {outcome.Frame(), whatif.Optional(outcome.Frame(), "t[Plan]")},
		"without that inner join":           {d.cust.LeftJoin(d.plans, "Plan").Agg("sum(Price)"), d.byZip()},
		"only where cust.Plan = plans.Plan": {d.cust.Join(d.plans, "cust.Plan <> plans.Plan").Agg("sum(Price)"), d.byZip()},
		"only where cust.Zip > 10001":       {d.revenue(), price(d.cust.Where("Zip > 10001").Join(d.plans, "Plan"), "Price")},
		"in more than one way":              {d.cust.As("a").Join(d.plans, "Plan").Join(d.cust.As("b"), "Plan").Agg("sum(Price)"), d.byZip()},
		"is computed in the view":           {d.revenue(), price(d.joined().With("Cost", "Dur * Price"), "Cost")},
		"declare it on its table":           {d.revenue(), whatif.Choice(d.cust.Join(d.plans, "Plan"), "Plan", "n[Num]")},
		"only inner joins":                  {d.revenue(), price(d.cust.LeftJoin(d.plans, "Plan"), "Price")},
		"reads plans twice":                 {d.revenue(), d.priced().plans.As("a").Join(d.plans.As("b"), "Plan")},
		"reads \"Dur\", which the view changes": {whatif.Parameterize(d.calls, "Mo", "Dur * r", whatif.Defaults{"r": 1}).Select("Mo"),
			whatif.Parameterize(d.calls, "Dur", "Dur * e", whatif.Defaults{"e": 1})},
		"defines the rows of cust": {d.cust.Agg("count(*)"), whatif.Optional(d.cust.Join(d.plans, "Plan"), "t[Num]")},
		"from before that was parameterized": {d.revenue(), whatif.Parameterize(price(d.joined().With("Old", "Price"), "Price"),
			"Dur", "Dur * Old * e", whatif.Defaults{"e": 1})},
		"rows come from no table":      {db.SQL("SELECT 5 AS other", nil), whatif.Optional(db.SQL("SELECT 1 AS id", nil), "t")},
		"the same file in another way": {db.Read("testdata/plans.csv", engine.ColumnType("Price", "decimal(5,2)")), d.priced().plans},
	} {
		_, err := whatif.Provision(t.Context(), c[0], whatif.Using(c[1]))
		assert.ErrorIs(t, err, whatif.ErrUnanswerable, reason)
		assert.ErrorContains(t, err, reason)
	}
}

func TestCoarsen(t *testing.T) {
	d := read(open(t))
	view := whatif.Parameterize(d.cust.Join(d.plans, "Plan"), "Price", "Price * c[Num]", whatif.Defaults{"c": 1})
	pe := provision(t, d.revenue(), whatif.Using(view), whatif.Coarsen("c", "Plan"))
	assert.Equal(t, []string{"Feb | 5.7·c[Plan1] + 33.4·c[Plan2]", "Jan | 4.3·c[Plan1] + 23.2·c[Plan2]"}, formulas(t, pe))
	fine := provision(t, d.revenue(), whatif.Using(view))
	requireRows(t, eval(t, fine, whatif.Set("c[555-942]", 2), whatif.Set("c[555-465]", 2)), eval(t, pe, whatif.Set("c[Plan2]", 2)))

	// Merged choices start with each customer on their own plan.
	pe = provision(t, d.moving().revenue(), whatif.Coarsen("n", ""))
	requireRows(t, months(27.5, 39.1), eval(t, pe))
	requireRows(t, months(15.9, 22.4), eval(t, pe, whatif.Set("n", "Plan1")))

	for message, opt := range map[string]whatif.Option{
		"would split 1 variable":      whatif.Coarsen("t", "Zip"),
		`no variable "q"`:             whatif.Coarsen("q", "Zip"),
		`"Zipp"; did you mean "Zip"?`: whatif.Coarsen("t", "Zipp"),
	} {
		_, err := whatif.Provision(t.Context(), whatif.Optional(d.cust, "t[Plan]"), opt)
		assert.ErrorContains(t, err, message)
	}
}

func TestCoarsenNeedsAKeyThatNoScenarioMoves(t *testing.T) {
	d := read(open(t))
	scaled := func(f *engine.Frame) *engine.Frame {
		return whatif.Parameterize(f, "Dur", "Dur * k[Num]", whatif.Defaults{"k": 1}).Agg("sum(Dur) AS x")
	}
	for name, c := range map[string]struct{ query, view *engine.Frame }{
		"a choice":           {query: scaled(d.calls.Join(d.moving().cust, "Num"))},
		"a choice in a view": {scaled(d.calls.Join(d.cust, "Num")), d.moving().cust},
		"an outer join":      {query: scaled(d.calls.LeftJoin(d.leaving().cust, "Num"))},
	} {
		opts := []whatif.Option{whatif.Coarsen("k", "Plan")}
		if c.view != nil {
			opts = append(opts, whatif.Using(c.view))
		}
		_, err := whatif.Provision(t.Context(), c.query, opts...)
		assert.ErrorContains(t, err, "would split 3 variables", name)
	}
	pe := provision(t, scaled(d.calls.Join(d.moving().cust, "Num")), whatif.Coarsen("k", "Zip"), whatif.Coarsen("n", ""), whatif.Coarsen("n", ""))
	requireRows(t, []engine.Row{{"x": 283.0}}, eval(t, pe, whatif.Set("k[10001]", 0), whatif.Set("n", "Plan2")))
}

func TestCoarsenInAList(t *testing.T) {
	orders := open(t).SQL("SELECT [{sku: 'a', kind: 'x', price: 1}, {sku: 'b', kind: 'x', price: 2}, {sku: 'c', kind: 'y', price: 4}] AS items", nil)
	orders = whatif.Parameterize(orders, "items.price", "items.price * m[items.sku]", whatif.Defaults{"m": 1})
	pe := provision(t, orders.Explode("items", "it").Agg("sum(it.price) AS x"), whatif.Coarsen("m", "items.kind"))
	assert.Equal(t, []string{"3·m[x] + 4·m[y]"}, formulas(t, pe))
	requireRows(t, []engine.Row{{"x": 4.0}}, eval(t, pe, whatif.Set("m", 0).Where("items.kind = 'x'")))
}
