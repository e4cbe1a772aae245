package whatif_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
)

func TestWorkedAnswers(t *testing.T) {
	d := read(open(t))
	moves := whatif.Scenario{whatif.Set("n[555-777]", "Plan2")}
	inZip := whatif.Scenario{whatif.Set("z", 0).At(10002), whatif.Set("w[10002]", 0.3)}
	shortCalls := whatif.Scenario{whatif.Set("d", 0.75).Where("Dur < 10")}
	all := whatif.Parameterize(d.moving().joined(), "Price", "(Price * z[Zip] + w[Zip]) * d[Dur]", whatif.Defaults{"z": 1, "w": 0, "d": 1})
	cases := []struct {
		name     string
		query    *engine.Frame
		views    []whatif.Option
		scenario whatif.Scenario
		jan, feb float64
	}{
		{"none", d.priced().revenue(), nil, nil, 27.5, 39.1},
		{"new prices", d.priced().revenue(), nil,
			whatif.Scenario{whatif.Set("p[Plan1]", 0.9), whatif.Set("p[Plan2]", 0), whatif.Set("s[Plan2]", 0.3)}, 38.67, 55.23},
		{"a customer moves", d.moving().revenue(), nil, moves, 31.8, 44.8},
		{"a price in one zip code", d.revenue(), using(d.byZip()), inZip, 36.7, 49.9},
		{"short calls", d.revenue(), using(d.byDuration()), shortCalls, 26.1, 38.925},
		{"three views", d.revenue(), using(d.byZip(), d.byDuration(), d.moving().cust), slices.Concat(moves, inZip, shortCalls), 39.4, 55.25},
		{"one view of all three", d.revenue(), using(all), slices.Concat(moves, inZip, shortCalls), 39.4, 55.25},
		{"a choice in the query and two views", d.moving().revenue(), using(d.byZip(), d.byDuration()),
			slices.Concat(moves, inZip, shortCalls), 39.4, 55.25},
		{"a customer leaves", d.leaving().revenue(), nil, whatif.Scenario{whatif.Set("t[555-465]", 0)}, 22.7, 27.3},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			eachWay(t, func(t *testing.T, opts ...whatif.Option) {
				pe := provision(t, c.query, append(opts, c.views...)...)
				requireRows(t, months(c.jan, c.feb), eval(t, pe, c.scenario...))
				requireRows(t, months(27.5, 39.1), eval(t, pe))
				requireRows(t, months(27.5, 39.1), collect(t, c.query))
			})
		})
	}
}

func TestPriceOfAPlanThroughTheZipViewIsUnanswerable(t *testing.T) {
	d := read(open(t))
	eachWay(t, func(t *testing.T, opts ...whatif.Option) {
		_, err := whatif.Provision(t.Context(), d.plans.Where("Plan = 'Plan1'").Select("Price"), append(opts, whatif.Using(d.byZip()))...)
		require.ErrorIs(t, err, whatif.ErrUnanswerable)
		require.Regexp(t, `^setup_test.go, line \d+: Read\(testdata/plans.csv\): unanswerable: Parameterize\(.*\) defines plans.Price `+
			`only in a join with cust, and the query reads it without that inner join`, err.Error())
	})
}

func TestPolynomials(t *testing.T) {
	d := read(open(t))
	eachWay(t, func(t *testing.T, opts ...whatif.Option) {
		require.Equal(t, []string{
			"Feb | 5.7·p[Plan1] + 33.4·p[Plan2] + 57·s[Plan1] + 167·s[Plan2]",
			"Jan | 4.3·p[Plan1] + 23.2·p[Plan2] + 43·s[Plan1] + 116·s[Plan2]",
		}, formulas(t, provision(t, d.priced().revenue(), opts...)))
	})
	bob := d.moving().joined().Where("Name = 'Bob' AND Mo = 'Jan'")
	for want, q := range map[string]*engine.Frame{
		"4.3·[n[555-777] = Plan1] + 8.6·[n[555-777] = Plan2]": bob.Agg("sum(Dur * Price)"),
		"Plan1 | 0.1·p[Plan1] + s[Plan1]":                     d.priced().plans.Where("Plan = 'Plan1'"),
		"Plan2 | t[555-465] + t[555-942]":                     d.leaving().cust.Select("Plan").Where("Plan = 'Plan2'"),
		"t[555-465]^2 + 2·t[555-465]·t[555-942] + t[555-942]^2": d.leaving().cust.Join(d.leaving().cust, "Plan").
			Where("Plan = 'Plan2'").Agg("count(*)"),
		"[0.1·p[Plan1] + s[Plan1] > 0.15] + [0.2·p[Plan2] + s[Plan2] > 0.15]": d.priced().plans.Where("Price > 0.15").Agg("count(*)"),
		"(0.1·p[Plan1] + 0.2·p[Plan2] + s[Plan1] + s[Plan2]) / 2":             d.priced().plans.Agg("avg(Price)"),
	} {
		assert.Equal(t, []string{want}, formulas(t, provision(t, q)))
	}
}
