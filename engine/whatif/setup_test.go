package whatif_test

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// open returns an embedded session that ends with the test.
var open = testengine.Embedded

// telephony is the running example: customers on plans make calls.
type telephony struct{ calls, cust, plans *engine.Frame }

func read(db *engine.Session) telephony {
	return telephony{db.Read("testdata/calls.csv"), db.Read("testdata/cust.csv"), db.Read("testdata/plans.csv")}
}

func (d telephony) priced() telephony {
	d.plans = whatif.Parameterize(d.plans, "Price", "Price * p[Plan] + s[Plan]", whatif.Defaults{"p": 1, "s": 0})
	return d
}

func (d telephony) moving() telephony {
	d.cust = whatif.Choice(d.cust, "Plan", "n[Num]")
	return d
}

func (d telephony) leaving() telephony {
	d.cust = whatif.Optional(d.cust, "t[Num]")
	return d
}

func (d telephony) joined() *engine.Frame { return d.calls.Join(d.cust, "Num").Join(d.plans, "Plan") }

func (d telephony) revenue() *engine.Frame {
	return d.joined().GroupBy("Mo").Agg("sum(Dur * Price) AS Revenue")
}

func (d telephony) byZip() *engine.Frame {
	return whatif.Parameterize(d.cust.Join(d.plans, "Plan"), "Price", "Price * z[Zip] + w[Zip]", whatif.Defaults{"z": 1, "w": 0})
}

func (d telephony) byDuration() *engine.Frame {
	return whatif.Parameterize(d.joined(), "Price", "Price * d[Dur]", whatif.Defaults{"d": 1})
}

func using(views ...*engine.Frame) (opts []whatif.Option) {
	for _, view := range views {
		opts = append(opts, whatif.Using(view))
	}
	return opts
}

func provision(t testing.TB, q *engine.Frame, opts ...whatif.Option) *whatif.Provenance {
	t.Helper()
	pe, err := whatif.Provision(t.Context(), q, opts...)
	require.NoError(t, err)
	return pe
}

func eval(t testing.TB, pe *whatif.Provenance, scenario ...whatif.Assignment) []engine.Row {
	t.Helper()
	outcome, err := pe.Eval(t.Context(), scenario...)
	require.NoError(t, err)
	rows, err := outcome.Collect(t.Context())
	require.NoError(t, err)
	return rows
}

func collect(t testing.TB, q *engine.Frame) []engine.Row {
	t.Helper()
	rows, err := q.Collect(t.Context())
	require.NoError(t, err)
	return rows
}

// eachWay runs a test in each layout in the engine, and compiled from each. Under -short it takes the default layout alone.
func eachWay(t *testing.T, test func(t *testing.T, opts ...whatif.Option)) {
	layouts := []whatif.Layout{whatif.Separated, whatif.Combined, whatif.Hybrid}
	for _, layout := range layouts[:testengine.Cases(len(layouts))] {
		t.Run(layout.String()+"/engine", func(t *testing.T) { test(t, whatif.WithLayout(layout), whatif.MemoryBudget(0)) })
		t.Run(layout.String()+"/compiled", func(t *testing.T) { test(t, whatif.WithLayout(layout)) })
	}
}

// agree compares two values: floats to 1e-9, and all else exactly, types too.
func agree(a, b any) bool {
	switch a := a.(type) {
	case float64:
		b, ok := b.(float64)
		return ok && (a == b || math.IsNaN(a) && math.IsNaN(b) || !math.IsInf(a-b, 0) && math.Abs(a-b) <= 1e-9*max(1, math.Abs(a)))
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, agree)
	case engine.Row:
		b, ok := b.(engine.Row)
		return ok && maps.EqualFunc(a, b, agree)
	default:
		return reflect.DeepEqual(a, b)
	}
}

// sameRows compares two results, as bags unless they are ordered.
func sameRows(want, got []engine.Row, ordered bool) bool {
	got = slices.Clone(got)
	for _, row := range want {
		i := slices.IndexFunc(got, func(other engine.Row) bool { return agree(row, other) })
		if i < 0 || ordered && i > 0 {
			return false
		}
		got = slices.Delete(got, i, i+1)
	}
	return len(got) == 0
}

func requireRows(t testing.TB, want, got []engine.Row) {
	t.Helper()
	require.True(t, sameRows(want, got, false), "want %v\n got %v", want, got)
}

func months(jan, feb float64) []engine.Row {
	return []engine.Row{{"Mo": "Jan", "Revenue": jan}, {"Mo": "Feb", "Revenue": feb}}
}

// formulas gives the cells of a provenance's parts as text, a row to a line.
func formulas(t testing.TB, pe *whatif.Provenance) []string {
	t.Helper()
	sheets, err := (*provenance.Provenance)(pe).Preview(t.Context(), 20, 12)
	require.NoError(t, err)
	var lines []string
	for _, sheet := range sheets {
		for _, row := range sheet.Rows {
			var cells []string
			for _, cell := range row {
				cells = append(cells, fmt.Sprint(cell))
			}
			lines = append(lines, strings.Join(cells, " | "))
		}
	}
	return lines
}
