package whatif_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

func TestIntervalsAndTimesAreKeysAndAreSaved(t *testing.T) {
	ctx, db := t.Context(), testengine.Embedded(t)
	fares := db.SQL(`SELECT starts::TIME AS starts, took::INTERVAL AS took, class::ENUM('z', 'a') AS class, fare::DOUBLE AS fare
		FROM (VALUES ('9:00', '2 days', 'a', 8), ('10:00', '10 days -1 microsecond', 'z', 16), ('9:00', '48 hours', 'a', 32), ('9:00', '1 month', 'z', 64))
		AS v(starts, took, class, fare)`, nil)
	varied := engine.Tables{"t": whatif.Parameterize(fares, "fare", "fare * p[starts]", whatif.Defaults{"p": 1})}
	changed := engine.Tables{"t": fares.With("fare", "fare * if(starts = '9:00', 0.25, 1)")}
	for _, text := range []string{
		"SELECT starts, sum(fare) AS total FROM t GROUP BY 1",
		"SELECT took * 1 + INTERVAL 0 DAY > '3 days' AS long, max(took) > '20 days' AS longest, sum(fare) AS total FROM t GROUP BY 1",
		"SELECT took, sum(fare) AS total FROM t WHERE took > '2 days' GROUP BY 1 ORDER BY took LIMIT 1",
		"SELECT class, sum(fare) AS total FROM t GROUP BY 1 HAVING sum(fare) > 5 ORDER BY class",
		"SELECT class, sum(fare) AS total FROM t GROUP BY 1",
		"SELECT starts, max(took) AS longest, (starts, 1)::VARCHAR AS pair, sum(fare) AS total FROM t GROUP BY 1",
		"SELECT starts, sum(fare) * INTERVAL 1 HOUR AS worked FROM t GROUP BY 1",
		"SELECT starts, sum(fare) AS total FROM t WHERE took * fare > '100 days' GROUP BY 1",
		"SELECT sum(fare) AS total, sum(fare * 2) AS total FROM t",
	} {
		want, err := db.SQL(text, changed).Collect(ctx)
		require.NoError(t, err, text)
		made, err := whatif.Provision(ctx, db.SQL(text, varied))
		require.NoError(t, err, text)
		path := filepath.Join(t.TempDir(), "saved")
		require.NoError(t, made.Save(ctx, path), text)
		loaded, err := whatif.Load(ctx, db, path)
		require.NoError(t, err, text)
		for _, pe := range []*whatif.Provenance{made, loaded} {
			outcome, err := pe.Eval(ctx, whatif.Set("p[9:00]", 0.25))
			require.NoError(t, err, text)
			got, err := outcome.Collect(ctx)
			require.NoError(t, err, text)
			assert.Equal(t, want, got, text)
		}
	}
	pe, err := whatif.Provision(ctx, db.SQL("SELECT class, sum(fare) AS total FROM t GROUP BY 1", varied))
	require.NoError(t, err)
	factor, err := pe.Solve(ctx, "p[9:00]", whatif.CellOf("total", "a"), 80)
	require.NoError(t, err)
	assert.InDelta(t, 2, factor, 1e-9)

	_, err = whatif.Provision(ctx, whatif.Parameterize(fares, "fare", "fare * p[took]", whatif.Defaults{"p": 1}))
	assert.ErrorContains(t, err, "is interval, which cannot be a key")
}

func TestAViewMayHaveTwoColumnsOfOneName(t *testing.T) {
	ctx, db := t.Context(), testengine.Embedded(t)
	calls, cust, plans := db.Read("testdata/calls.csv"), db.Read("testdata/cust.csv"), db.Read("testdata/plans.csv")
	priced := cust.Join(plans, "cust.Plan = plans.Plan")
	revenue := func(priced *engine.Frame) *engine.Frame {
		return calls.Join(priced, "Num").Agg("round(sum(Dur * Price), 6) AS Revenue")
	}
	want, err := revenue(priced.With("Price", "Price * if(Zip = 10002, 2, 1)")).Collect(ctx)
	require.NoError(t, err)
	pe, err := whatif.Provision(ctx, revenue(priced), whatif.Using(whatif.Parameterize(priced, "Price", "Price * z[Zip]", whatif.Defaults{"z": 1})))
	require.NoError(t, err)
	outcome, err := pe.Eval(ctx, whatif.Set("z[10002]", 2))
	require.NoError(t, err)
	got, err := outcome.Collect(ctx)
	require.NoError(t, err)
	assert.Equal(t, want, got)
}
