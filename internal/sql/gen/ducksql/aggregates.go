package ducksql

// This file spells aggregates.

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Windowed spells a call over a window. Ties that cannot be in the window's order go into that of the call.
func (d Dialect) Windowed(call *plan.Expr, name gen.Namer, over gen.Window) string {
	n, c := over.Node, call.Clauses()
	if len(n.Ties) > 0 && call.FollowsRows() && !call.Distinct && (n.NeedsPeers() || call.Ordered()) {
		c.Order = slices.Concat(c.Order, n.Order, n.Ties)
	}
	if n.Frame.Unit == plan.ByRange && len(n.Order) == 1 { // the bounds are computed in the types of the key and the offsets
		over.Order = []string{Native(d.Expr(n.Order[0].Expr, name), n.Order[0].Expr.Type) + gen.Direction(n.Order[0])}
		if n.Order[0].Expr.Type.Kind == types.KindDate {
			over.Start, over.End = days(over.Start, n.Frame.Start), days(over.End, n.Frame.End)
		}
	}
	return d.aggregate(call.WithClauses(c), name, &over)
}

// days gives a whole offset the type that DuckDB adds to a date.
func days(offset string, bound plan.Bound) string {
	if bound.Offset != nil && bound.Offset.Type.Kind == types.KindInt {
		return "CAST(" + offset + " AS INTEGER)"
	}
	return offset
}

// aggregate spells a call with its clauses, and with the window that it stands in, if any.
func (d Dialect) aggregate(e *plan.Expr, name gen.Namer, over *gen.Window) string {
	if (e.Op == "arg_min" || e.Op == "arg_max") && e.Ordered() && over == nil { // DuckDB would sort all the rows, but not for first
		e = gen.AsFirst(e)
	}
	c, operands := e.Clauses(), e.Operands()
	args := lists.Map(operands, func(arg *plan.Expr) string { return d.Expr(arg, name) })
	switch e.Op {
	case plan.OpFineSum: // fsum makes NaN of an infinity
		return gen.Case("isfinite(fsum("+args[0]+"))", "fsum("+args[0]+")", "sum("+args[0]+")")
	case "string_agg":
		args[0] = Shown(args[0], operands[0].Type)
	case "median", "quantile_cont":
		if operands[0].Type.Kind == types.KindDecimal { // which may stand for an integer
			args[0] = Native(args[0], operands[0].Type)
		}
	case "approx_count_distinct":
		args[0] = Native(args[0], operands[0].Type)
	}
	if e.Op == plan.OpMax && e.Type.Kind == types.KindFloat && len(c.Order) == 0 {
		// DuckDB answers the max of a bare column from Parquet's statistics, in which the scan has put NaN as a bound.
		args[0] = "(+ " + args[0] + ")"
	}
	joins := e.Op == "string_agg" && (len(operands) == 1 || operands[1].Uncast().Value != nil) // a list would ignore a NULL separator
	if c.AsTheyCome && over == nil && (e.Op == plan.OpList || e.Op == "mode" || joins) {
		return d.overSortedList(e, args, name)
	}
	function, args := callee(e, args)
	inside := strings.Join(args, ", ")
	if e.Distinct {
		inside = "DISTINCT " + inside
	}
	if len(c.Order) > 0 {
		keys := lists.Map(c.Order, func(key plan.SortKey) string {
			// With DISTINCT, DuckDB takes a key only if it is spelt as an argument is.
			if i := slices.IndexFunc(operands, func(arg *plan.Expr) bool { return e.Distinct && arg.Uncast().Key() == key.Expr.Uncast().Key() }); i >= 0 {
				return args[i] + gen.Direction(key)
			}
			return d.Expr(key.Expr, name) + gen.Direction(key)
		})
		inside += " ORDER BY " + strings.Join(keys, ", ")
	}
	if over != nil && over.Node.IgnoreNulls {
		inside += " IGNORE NULLS"
	}
	call := function + "(" + inside + ")"
	if e.Op == plan.OpCountRows {
		call = "count(*)"
	}
	if c.Filter != nil {
		call += " FILTER (WHERE " + d.Expr(c.Filter, name) + ")"
	}
	if over != nil {
		call += over.String()
	}
	switch {
	case e.Op == plan.OpList && len(c.Order) == 0 && over == nil:
		return "list_sort(" + call + ")"
	case e.Type.Kind == types.KindDecimal && e.Op != plan.OpMin && e.Op != plan.OpMax || e.Function().Is.Any(plan.Recast):
		return "CAST(" + call + " AS " + quote.Type(e.Type) + ")"
	default:
		return call
	}
}

// overSortedList spells a call that follows its input as one over the sorted list of its group's values. For an ORDER BY, DuckDB gives each group of
// more than 16 rows buffers of its own, and 50,000 groups then take gigabytes.
func (d Dialect) overSortedList(e *plan.Expr, args []string, name gen.Namer) string {
	c := e.Clauses()
	keys := lists.Map(c.Order, func(key plan.SortKey) string {
		direction := gen.Direction(key)
		if !key.Descending {
			direction = " ASC" + direction
		}
		return d.Expr(key.Expr, name) + ", " + quote.Text(strings.TrimSpace(direction))
	})
	rows := "list({k: create_sort_key(" + strings.Join(keys, ", ") + "), v: " + args[0] + "})"
	if c.Filter != nil {
		rows += " FILTER (WHERE " + d.Expr(c.Filter, name) + ")"
	}
	values := "list_transform(list_sort(" + rows + "), lambda sorted_row: struct_extract(sorted_row, 'v'))"
	if e.Op == plan.OpList {
		return values
	}
	return "list_aggregate(" + strings.Join(slices.Concat([]string{values, quote.Text(string(e.Op))}, args[1:]), ", ") + ")"
}
