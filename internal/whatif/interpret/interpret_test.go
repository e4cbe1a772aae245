package interpret_test

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/whatif/interpret"
)

func edgeValues(t *testing.T) *engine.Frame {
	db, err := engine.Open()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	floats := []any{nil, 0.0, 0.1, -2.5, 0.285, 3.0, 1e308, 5e-324, math.Inf(1), math.Inf(-1), math.NaN()}
	var rows []engine.Row
	for i, a := range floats {
		for j, b := range floats {
			rows = append(rows, engine.Row{"a": a, "b": b, "n": int64(i-j) << (5 * j), "s": []any{nil, "", "B", "a", "é"}[(i+j)%5]})
		}
	}
	return db.From(rows)
}

// requireAgreement runs a frame in the engine and in Go, which must give the same values in the same order.
func requireAgreement(t *testing.T, q *engine.Frame) {
	t.Helper()
	frame := (*lazy.Frame)(q)
	root, err := frame.Plan(t.Context())
	require.NoError(t, err)
	program := interpret.Plan(root)
	require.NotNil(t, program, frame.Code())
	want, err := frame.Session().First(t.Context(), root, 1000)
	require.NoError(t, err)
	for len(root.Inputs()) > 0 {
		root = root.Inputs()[0]
	}
	got, ok := program.Run(root.(*plan.Scan).Source.(*source.Rows).Values)
	require.True(t, ok)
	// The engine's sort does not keep the sign of a zero.
	text := func(rows [][]any) string {
		return regexp.MustCompile(`-0([] ])`).ReplaceAllString(fmt.Sprint(rows), "0$1")
	}
	require.Equal(t, text(want), text(got), frame.Code())
}

func TestExpressionsGiveTheEnginesBits(t *testing.T) {
	table := edgeValues(t)
	for _, e := range strings.Split(`a + b;a - b;a * b;a / b;-a;abs(a);a * b + a;a + n;round(a);round(a, 2);a = b;a <> b;a < b;a <= b;a > b;a >= b;`+
		`a IS DISTINCT FROM b;a IS NOT DISTINCT FROM b;a BETWEEN b AND 3;a IN (b, 0.1);nullif(a, b);greatest(a, b);least(a, b, 1);coalesce(a, b);`+
		`a IS NULL;s IS NOT NULL;s < 'a';n > 3;NOT a > b;a > 0 AND b > 0;a > 0 OR b > 0;CASE WHEN a > b THEN s WHEN a < b THEN 'less' END`, ";") {
		requireAgreement(t, table.Select("a", "b", e+" AS x"))
	}
}

func TestOrdersAndLimitsAgreeWithTheEngine(t *testing.T) {
	table := edgeValues(t)
	for _, order := range []string{"a", "a DESC", "s DESC NULLS FIRST, a * b", "a > b NULLS FIRST"} {
		requireAgreement(t, table.Where("n <> 0").OrderBy(order))
		requireAgreement(t, table.OrderBy(order).Limit(17).OrderBy("b DESC").Limit(9))
	}
}

func TestWhatCanFailIsLeftToTheEngine(t *testing.T) {
	for _, e := range []string{"n + 1", "sqrt(a)", "a::BIGINT", "[a] = [b]"} {
		root, err := (*lazy.Frame)(edgeValues(t).Select(e)).Plan(t.Context())
		require.NoError(t, err)
		require.Nil(t, interpret.Plan(root), e)
	}
}
