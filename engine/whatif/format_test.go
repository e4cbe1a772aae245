package whatif_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
)

// The folders under testdata/saved were written by Save in the version that they name. They must load for ever, so never
// write them again; a new format version gets new folders.

func TestFormatVersion1(t *testing.T) {
	// Revenue by month, with the price as Price * p[Plan] + s[Plan].
	requireRows(t, months(38.67, 55.23), eval(t, load(t, "testdata/saved/v1-combined"),
		whatif.Set("p[Plan1]", 0.9), whatif.Set("p[Plan2]", 0), whatif.Set("s[Plan2]", 0.3)))

	// Revenue by month through the views byZip and byDuration, with a choice of plans and optional customers. It is
	// evaluated in the engine.
	pe := load(t, "testdata/saved/v1-separated")
	assert.Contains(t, pe.String(), "separated layout, evaluated in the engine")
	requireRows(t, months(39.4, 55.25), eval(t, pe,
		whatif.Set("n[555-777]", "Plan2"), whatif.Set("z[10002]", 0), whatif.Set("w[10002]", 0.3), whatif.Set("d", 0.75).Where("Dur < 10")))
	requireRows(t, months(22.7, 27.3), eval(t, pe, whatif.Set("t[555-465]", 0)))

	// The query below, which has a guard and every kind of operator after evaluation, with priced and optional inputs.
	d := read(open(t))
	d.cust, d.plans = d.cust.Where("Name <> 'Dave'"), d.plans.With("Price", "Price * 2")
	want := collect(t, everyOperator(d))
	require.Len(t, want, 3)
	got := eval(t, load(t, "testdata/saved/v1-hybrid"), whatif.Set("t[555-465]", 0), whatif.Set("p", 2))
	require.True(t, sameRows(want, got, true), "want %v\n got %v", want, got)
}

func everyOperator(d telephony) *engine.Frame {
	sums := d.joined().Where("Dur * Price > 2.5").GroupBy("Num").
		Agg("sum(Dur * Price) / count(*) AS mean", "sum(Dur::DECIMAL(6,2)) AS minutes", "max(Price) AS dearest")
	rows := d.cust.LeftJoin(sums, "Num").Where("mean IS NOT NULL").
		Select("Name", "minutes", "list_transform([mean, dearest], x -> {half: x / 2}) AS halves", "TRY_CAST(Num AS DATE) AS never")
	return rows.Union(rows).OrderBy("minutes DESC NULLS FIRST").Limit(3)
}
