package sparksql

// This file spells range and generate_series as lists.

import (
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// shortestMonth is 28 days in microseconds. A shorter step has no months in it, and so is the same from any time.
const shortestMonth = "2419200000000L"

// In these templates the list goes from @a to @b by @s, and @y is the first step in microseconds. Spark's own sequence of times
// multiplies the step, and so comes back to the 31st after February, where DuckDB adds it again and again.
const (
	leadsThere = "(@s > 0 AND @a <= @b OR @s < 0 AND @a >= @b)"
	integers   = "(CASE WHEN @a IS NULL OR @b IS NULL OR @s IS NULL THEN NULL WHEN " + leadsThere +
		" THEN sequence(@a, @b, @s) ELSE CAST(array() AS ARRAY<BIGINT>) END)"
	times = "transform(array(unix_micros(@4) - unix_micros(@1)), @y -> CASE WHEN @y IS NULL OR @2 IS NULL THEN NULL " +
		"WHEN abs(@y) < " + shortestMonth + " THEN transform(@integers, @x -> timestamp_micros(@x)) " +
		"ELSE filter(aggregate(sequence(0L, abs(unix_micros(@2) - unix_micros(@1)) div (abs(@y) div 10 * 9)), array(@1), " +
		"(@x, @7) -> array_append(@x, transform(array(element_at(@x, -1)), @5 -> @6)[0])), " +
		"@x -> @y > 0 AND @x <= @2 OR @y < 0 AND @x >= @2) END)[0]"
)

func (w sparkWriter) seriesRule(e *plan.Expr) (rule, bool) {
	if e.Op != plan.OpRange && e.Op != plan.OpSeries {
		return rule{}, false
	}
	var r rule
	switch {
	case len(e.Args) == 1 && e.Op == plan.OpRange:
		return rule{sql: "(CASE WHEN @1 > 0 THEN sequence(0L, @1 - 1) WHEN @1 <= 0 THEN CAST(array() AS ARRAY<BIGINT>) END)"}, true
	case len(e.Args) == 1:
		r.sql = with(integers, "@a", "0L", "@b", "@1", "@s", "1L")
	case len(e.Args) == 2:
		r.sql = with(integers, "@a", "@1", "@b", "@2", "@s", "1L")
	case e.Type.Elem.Kind == types.KindInt:
		r.sql = with(integers, "@a", "@1", "@b", "@2", "@s", "@3")
	default:
		last := plan.NewColumn("last", types.Timestamp)
		r.sql = with(times, "@integers", with(integers, "@a", "unix_micros(@1)", "@b", "unix_micros(@2)", "@s", "@y"))
		r.constants = []string{
			w.expr(plan.Must(plan.OpAdd, e.Args[0], e.Args[2])), w.expr(last.Ref()), w.expr(plan.Must(plan.OpAdd, last.Ref(), e.Args[2])), w.fresh(),
		}
	}
	if e.Op == plan.OpRange {
		r.sql = "filter(" + r.sql + ", @x -> @x <> @2)"
	}
	return r, true
}
