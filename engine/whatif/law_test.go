package whatif_test

import (
	"errors"
	"flag"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

var (
	lawCases = flag.Int("cases", 126, "how many random cases TestEvalEqualsARerun tries")
	lawSeed  = flag.Int("seed", 0, "the seed of its first case")
)

// randomRows joins the tables in some way. The result has the columns No, ID, Mo, Dur, Fee, Items, Zip, Plan and Price.
func randomRows(d dice, t tables, view bool) *engine.Frame {
	join := func(left, right *engine.Frame, on string) *engine.Frame {
		return pick(d, left.Join, left.Join, left.Join, left.LeftJoin, left.LeftJoin, left.RightJoin, left.FullJoin)(right, on)
	}
	var q *engine.Frame
	// One case in ten with a view reads prices apart from customers, which may be refused.
	if view && d.chance(90) || d.chance(30) {
		q = join(t.calls, t.members, "ID")
	} else if view {
		q = t.calls.Join(t.plans, "Dur > 3").With("Zip", "1")
	} else if d.chance(25) {
		q = join(join(t.calls, t.cust, "ID"), t.plans.Rename("Plan", "Tariff"), "Dur > 3 AND Tariff = 'a'")
	} else {
		q = join(join(t.calls, t.cust, "ID"), t.plans, "Plan")
	}
	q = q.Select("No", "ID", "Mo", "Dur", "Fee", "Items", "Zip", "Plan", "Price")
	others := t.members.Select("ID AS other", "Zip AS place", "Price AS cost")
	for range d.IntN(3) {
		switch d.IntN(10) {
		case 0, 1, 2:
			q = q.Where(pick(d, "Price > 0.5", "Dur * Price <= 2 OR Zip = 1", "Plan <> 'a'", "Plan IS NULL OR Dur > 1", "NOT Price BETWEEN 0 AND 1",
				"Price IS NOT NULL", "floor(Price) <> 1", "coalesce(Price, 1) IN (0, 1, 1.5)"))
		case 3:
			q = q.With("Price", pick(d, "Price * Price - Dur", "coalesce(Price, 2)", "CASE WHEN Price > 1 THEN Price / 2 WHEN Dur > 2 THEN -Price END",
				"greatest(Price, 1)", "Price / Dur * Dur * 0 + Price", "(Price > 0.5)::INT * 1e0"))
		case 4:
			q = q.Union(q.Where("Dur > 2").With("Price", pick(d, "Price + 1", "0.5e0")))
		case 5:
			q = pick(d, q.SemiJoin, q.AntiJoin)(others, pick(d, "Dur = other", "Zip = place AND ID <> other", "Dur = other AND cost > Price"))
		case 6:
			q = pick(d, q.Explode, q.ExplodeOuter)("Items", "it").With("Price", pick(d, "Price * it.Amount", "it.Amount")).Drop("it")
		case 7:
			q = pick(d, q.Join, q.LeftJoin)(others, pick(d, "Dur = other", "Zip = place", "cost < Price")).
				With("Price", "Price * coalesce(cost, 1)").Drop("other", "place", "cost")
		case 8:
			q = q.Pack("packed", "Price", "Dur").Flatten("packed").Drop("packed")
		case 9:
			q = q.OrderBy(pick(d, "Dur DESC", "Price")).Limit(2 + d.IntN(8))
		}
	}
	return q
}

// plainKinds counts the kinds of query that randomQuery has besides randomForms.
const plainKinds = 12

// randomQuery takes the kinds in turn by the seed, in steps that mix them in a short run too. It also reports whether the result's
// order is the query's own, and names the features that it has.
func randomQuery(seed int, t tables, view bool) (q *engine.Frame, ordered bool, feature string) {
	d, kind := roll(seed, 2), (plainKinds+seed*11)%(plainKinds+len(randomForms))
	if q = randomRows(d, t, view); d.chance(25) {
		q = randomStage(d, t, q)
	}
	if d.chance(20) {
		q = t.byMonth(q)
	}
	if kind >= plainKinds {
		form := randomForms[kind-plainKinds]
		return t.db.SQL(form.text(d), engine.Tables{"q": q, "cust": t.cust, "plans": t.plans, "calls": t.calls}), false, form.feature
	}
	key := pick(d, "Mo", "Mo", "Plan", "Zip", "Price")
	grouped := q.GroupBy(key + " AS k")
	total := pick(d, "sum(Dur * Price)", "sum(Price)", "sum(Dur)", "sum(Fee)", "count(*)", "count(Price)", "sum(Dur) FILTER (WHERE Price > 0.5)")
	other := pick(d, "avg(Price)", "avg(Dur)", "min(Price)", "max(Dur)", "count(DISTINCT ID)", "sum(1 / Dur)", "sum(Dur * 1234567890123457)",
		"list(Price)", "sum(CASE WHEN Price > 1 THEN Fee ELSE 1 END)", "bool_or(Price > 1)", "count(Plan)", "avg(Dur * Price)")
	switch kind {
	case 0:
		return q.Agg(total+" AS x", other+" AS y"), false, "total"
	case 1, 2:
		return grouped.Agg(total+" AS x", other+" AS y"), false, "groups"
	case 3:
		return grouped.Agg("avg(Price) AS x", "avg(Dur) AS y"), false, "avg"
	case 4:
		return grouped.Agg("sum(Dur * Price) / " + total + " AS x"), false, "ratio"
	case 5:
		return grouped.Agg(total + " AS x").Where(pick(d, "x > 1", "x = 0", "x IS NULL OR x < 3")), false, "having"
	case 6:
		return grouped.Agg(total + " AS x").OrderBy(pick(d, "x DESC", "x NULLS FIRST")).Limit(2), true, "top-k"
	case 7:
		sums := grouped.Agg(total + " AS x")
		return sums.Join(sums.Agg("min(x) AS worst"), "x >= worst").Agg("count(*) AS n", "sum(x - worst) AS x", "max(worst)"), false, "above"
	case 8:
		return q.Select(pick(d, "*", "Mo, Price", "Plan", "Items, Dur * Price AS x")), false, "rows"
	case 9:
		return q.Select(key+" AS k", "Dur > 2 AS long").Distinct().OrderBy("k DESC"), true, "distinct"
	case 10:
		return q.Select("Mo", "Plan", "Price").Nest("plans", "Plan", "Price"), false, "nest"
	default:
		return t.db.SQL(pick(d,
			"SELECT Mo, sum(Price) AS x FROM q GROUP BY Mo HAVING count(*) > 1",
			"SELECT * FROM q WHERE Price > (SELECT min(Price) FROM q)",
			"SELECT ID FROM cust WHERE ID NOT IN (SELECT Dur FROM q WHERE Price > 1)",
			"SELECT ID, Plan FROM cust c WHERE EXISTS (SELECT 1 FROM q WHERE q.ID = c.ID AND Price > 0)",
			"SELECT Plan FROM q UNION SELECT Plan FROM cust",
		), engine.Tables{"q": q, "cust": t.cust}), false, "SQL"
	}
}

func roll(seed int, stream uint64) dice { return dice{rand.New(rand.NewPCG(uint64(seed), stream))} }

// lawTally counts what the cases of the law came to.
type lawTally struct {
	refused, moved int
	features       map[string]int
	// query stands in for randomQuery, if it is set.
	query func(seed int, t tables, view bool) (*engine.Frame, bool, string)
}

// check provisions one random case in db, and holds it to a rerun in another session or the same.
func (tally *lawTally) check(t *testing.T, seed int, db, rerunning *engine.Session) {
	d := roll(seed, 1)
	w, v := newWorld(d), newDeclarations(d)
	declared, opts := v.declare(w.tables(db))
	query := randomQuery
	if tally.query != nil {
		query = tally.query
	}
	q, ordered, feature := query(seed, declared, v.view)
	opts = append(opts, whatif.WithLayout(whatif.Layout(d.IntN(4))), whatif.MemoryBudget(pick[int64](d, 0, 1<<20, 1<<20)))
	if seed%3 > 0 {
		opts = append(opts, whatif.FoldAtAnySize())
	}
	if seed%5 < 2 {
		opts = append(opts, whatif.SpreadAtAnySize())
	}
	code := (*lazy.Frame)(q).Code()
	pe, err := whatif.Provision(t.Context(), q, opts...)
	if errors.Is(err, whatif.ErrUnanswerable) {
		tally.refused++
		t.Log(err)
		return
	}
	require.NoError(t, err, code)
	if d.chance(20) {
		path := filepath.Join(t.TempDir(), "saved")
		require.NoError(t, pe.Save(t.Context(), path))
		before := formulas(t, pe)
		pe, err = whatif.Load(t.Context(), db, path)
		require.NoError(t, err, code)
		require.Equal(t, before, formulas(t, pe))
	}
	families := map[string]bool{}
	for _, row := range collect(t, pe.Variables()) {
		families[row["family"].(string)] = true
	}
	baseline := eval(t, pe)
	var reruns [][]engine.Row
	for n := range 2 {
		s := &scenario{dice: d, families: families, values: map[string]any{}}
		rerun, _, _ := query(seed, s.modify(rerunning, w, v), v.view)
		want, got := collect(t, rerun), eval(t, pe, s.assignments...)
		require.True(t, sameRows(want, got, ordered), "%s\n%+v\n%v\nwant %v\n got %v", code, v, s.values, want, got)
		if !sameRows(baseline, got, false) {
			tally.features[feature]++
			tally.moved++
		}
		if seed%3 == 0 {
			require.NoError(t, pe.Define(t.Context(), strconv.Itoa(n), s.assignments...))
			reruns = append(reruns, want)
		}
	}
	if reruns != nil {
		checkComparison(t, pe, baseline, reruns)
	}
}

// TestEvalEqualsARerun holds the one law. The rerun is the same query with no variables, on data that Go code has modified.
func TestEvalEqualsARerun(t *testing.T) {
	db := open(t)
	tally := &lawTally{features: map[string]int{}}
	for seed := *lawSeed; seed < *lawSeed+testengine.Cases(*lawCases); seed++ {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			tally.check(t, seed, db, db)
		})
	}
	t.Logf("%d of %d cases refused; %d scenarios changed the result: %v", tally.refused, testengine.Cases(*lawCases), tally.moved, tally.features)
	require.LessOrEqual(t, tally.refused, testengine.Cases(*lawCases)/10, "too many cases are refused")
	if !testing.Short() && !strings.Contains(flag.Lookup("test.run").Value.String(), "/") {
		require.Len(t, tally.features, 11+len(randomForms), "no scenario changed the result of some kind of query")
	}
}
