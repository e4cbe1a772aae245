package whatif_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
)

// Plan1 earns 4.3 in January and 5.7 in February, and Plan2 earns 23.2 and 33.4. February sorts first.
func TestWindowsAndRollupsServeEveryQuestion(t *testing.T) {
	db, ctx := open(t), t.Context()
	q := db.SQL(`SELECT Plan, Mo, sum(Dur * Price) AS Revenue, Revenue / sum(Revenue) OVER (PARTITION BY Mo) AS Share,
			Revenue - lag(Revenue) OVER (PARTITION BY Plan ORDER BY Mo DESC) AS Growth
		FROM calls GROUP BY Plan, ROLLUP (Mo)
		QUALIFY rank() OVER (PARTITION BY Mo ORDER BY Revenue DESC) = 1`, engine.Tables{"calls": read(db).priced().joined()})
	made, path := provision(t, q), filepath.Join(t.TempDir(), "saved")
	require.NoError(t, made.Save(ctx, path))
	loaded, err := whatif.Load(ctx, db, path)
	require.NoError(t, err)
	best := func(plan string, jan, feb, otherJan, otherFeb float64) []engine.Row {
		return []engine.Row{
			{"Plan": plan, "Mo": "Jan", "Revenue": jan, "Share": jan / (jan + otherJan), "Growth": nil},
			{"Plan": plan, "Mo": "Feb", "Revenue": feb, "Share": feb / (feb + otherFeb), "Growth": feb - jan},
			{"Plan": plan, "Mo": nil, "Revenue": jan + feb, "Share": (jan + feb) / (jan + feb + otherJan + otherFeb), "Growth": jan},
		}
	}
	for _, pe := range []*whatif.Provenance{made, loaded} {
		outcomes, err := pe.EvalMany(ctx, []whatif.Scenario{nil, {whatif.Set("p[Plan1]", 10)}})
		require.NoError(t, err)
		requireRows(t, best("Plan2", 23.2, 33.4, 4.3, 5.7), collect(t, outcomes.At(0).Frame()))
		requireRows(t, best("Plan1", 43, 57, 23.2, 33.4), collect(t, outcomes.At(1).Frame()))
	}

	doubled, err := loaded.Eval(ctx, whatif.Set("p[Plan2]", 2))
	require.NoError(t, err)
	changes, err := doubled.Changes(ctx)
	require.NoError(t, err)
	assert.Len(t, changes, 3, "a window's column does not tell rows apart")

	ranking, err := loaded.Sensitivity(ctx, whatif.CellOf("Growth", "Plan2", "Feb"), "p")
	require.NoError(t, err)
	assert.Equal(t, "p[Plan2]", ranking.Effects[0].Variable)
	assert.InDelta(t, 10.2, ranking.Effects[0].Change, 1e-9)

	x, err := loaded.Solve(ctx, "p[Plan2]", whatif.CellOf("Share", "Plan2", "Jan"), 0.9)
	require.NoError(t, err)
	assert.InDelta(t, 9*4.3/23.2, x, 1e-7)
}

// Only the roots of a polynomial can show that there is no solution.
func TestSolveKnowsAPolynomialBesideAWindow(t *testing.T) {
	plans := whatif.Parameterize(read(open(t)).plans, "Price", "Price * p * p", whatif.Defaults{"p": 1})
	pe := provision(t, plans.GroupBy("Plan").Agg("sum(Price) AS x").With("share", "x / sum(x) OVER ()"))
	_, err := pe.Solve(t.Context(), "p", whatif.CellOf("x", "Plan1"), -1)
	assert.ErrorIs(t, err, whatif.ErrNoSolution)
}

// The subquery is joined back on the outer sums, which would differ in their last bits if the finish computed them twice.
func TestTheFinishComputesOuterSumsOnce(t *testing.T) {
	db, ctx := open(t), t.Context()
	q := db.SQL("SELECT Mo, (SELECT count(*) FROM q WHERE Dur < x) AS n FROM (SELECT Mo, sum(sqrt(Dur * Price)) AS x FROM q GROUP BY Mo)",
		engine.Tables{"q": read(db).priced().joined()})
	path := filepath.Join(t.TempDir(), "saved")
	require.NoError(t, provision(t, q).Save(ctx, path))
	pe, err := whatif.Load(ctx, db, path)
	require.NoError(t, err)
	outcome, err := pe.Eval(ctx)
	require.NoError(t, err)
	requireRows(t, collect(t, q), collect(t, outcome.Frame()))
	statement, err := outcome.Frame().SQL(ctx)
	require.NoError(t, err)
	assert.Equal(t, 1, strings.Count(statement, "sqrt("), statement)
}

func TestWhatCannotBeRepeatedIsUnanswerable(t *testing.T) {
	for condition, name := range map[string]string{"random() < Price": "random", "Plan COLLATE NOCASE = 'plan1'": "COLLATE"} {
		_, err := whatif.Provision(t.Context(), read(open(t)).priced().plans.Where(condition))
		assert.ErrorIs(t, err, whatif.ErrUnanswerable)
		assert.ErrorContains(t, err, name)
	}
}

func TestTheClockStopsAtProvision(t *testing.T) {
	db, ctx := open(t), t.Context()
	path := filepath.Join(t.TempDir(), "saved")
	made := provision(t, read(db).priced().revenue().With("at", "now()"))
	require.NoError(t, made.Save(ctx, path))
	loaded, err := whatif.Load(ctx, db, path)
	require.NoError(t, err)
	requireRows(t, eval(t, made), eval(t, loaded))
}

func TestASumThatIsWrittenAgainIsKeptOnce(t *testing.T) {
	db := open(t)
	monomials := func(items string) []engine.Row {
		q := db.SQL("SELECT Mo, "+items+" FROM calls GROUP BY Mo", engine.Tables{"calls": read(db).priced().joined()})
		return collect(t, provision(t, q).Monomials())
	}
	once := monomials("sum(Dur * Price) AS Revenue")
	require.NotEmpty(t, once)
	assert.Equal(t, once, monomials("rank() OVER (ORDER BY sum(Dur * Price)) AS Place, sum(Dur * Price) AS Revenue, 1 / sum(sum(Dur * Price)) OVER () AS Unit"))
}
