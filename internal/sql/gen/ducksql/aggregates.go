package ducksql

// This file spells aggregates.

import (
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// aggregate spells a call with its clauses. Over is its OVER clause, if it stands in a window.
func (d Dialect) aggregate(e *plan.Expr, name gen.Namer, over string) string {
	c := e.Clauses()
	args := lists.Map(e.Operands(), func(arg *plan.Expr) string { return d.Expr(arg, name) })
	if e.Op == plan.OpMax && e.Type.Kind == types.KindFloat && len(c.Order) == 0 {
		// DuckDB answers the max of a bare column from Parquet's statistics, in which the scan has put NaN as a bound.
		args[0] = "(+ " + args[0] + ")"
	}
	inside := strings.Join(args, ", ")
	if e.Distinct {
		inside = "DISTINCT " + inside
	}
	if len(c.Order) > 0 {
		keys := lists.Map(c.Order, func(key plan.SortKey) string { return d.Expr(key.Expr, name) + gen.Direction(key) })
		inside += " ORDER BY " + strings.Join(keys, ", ")
	}
	call := string(e.Op) + "(" + inside + ")"
	if e.Op == plan.OpCountRows {
		call = "count(*)"
	}
	if c.Filter != nil {
		call += " FILTER (WHERE " + d.Expr(c.Filter, name) + ")"
	}
	switch call += over; {
	case e.Op == plan.OpList && len(c.Order) == 0 && over == "":
		return "list_sort(" + call + ")"
	case e.Type.Kind == types.KindDecimal && e.Op != plan.OpMin && e.Op != plan.OpMax || e.Function().Is.Any(plan.Recast):
		return "CAST(" + call + " AS " + quote.Type(e.Type) + ")"
	default:
		return call
	}
}
