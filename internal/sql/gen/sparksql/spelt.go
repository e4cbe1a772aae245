package sparksql

// This file has the types that Spark lacks. A time of day and a UUID are their texts, which compare as the values do. An interval
// is Spark's own, which cannot be a column.

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// checkColumns refuses a plan that computes a column of a type that Spark cannot hold. A file's own are refused if they are read.
func (d *spark) checkColumns(root plan.Node) {
	for node := range plan.Nodes(root) {
		for _, e := range node.Exprs() {
			if _, _, path := e.Path(); !path && e.Type.Has((*types.Type).Opaque) {
				d.refuse("a column or a key cannot have the type %s", e.Type.Brief())
			}
		}
	}
}

func sparkInterval(text string) string {
	l, _ := types.ParseInterval(text)
	return fmt.Sprintf("make_interval(0, %d, 0, %d, 0, 0, %sBD)", l.Months, l.Days, types.NewDecimal(big.NewInt(l.Micros), 6))
}

// speltCast converts to a spelt type or from one.
func (w sparkWriter) speltCast(from, to *types.Type) rule {
	text := from.Kind == types.KindText && from.Native == ""
	switch {
	case !from.Opaque() && types.Identical(to, types.Text):
		return rule{sql: "@1"}
	case from.Kind == types.KindTimestamp && from.Native != types.Zoned && to.Equal(types.Time):
		return rule{sql: "substring_index(string(@1), ' ', -1)"}
	case from.Native == types.Nanos && to.Kind == types.KindInterval:
		return rule{sql: "make_interval(0, 0, 0, 0, 0, 0, CAST(@1 DIV 1000 AS DECIMAL(18,0)) * 0.000001BD)"}
	case text && to.Equal(types.Time):
		const minutes = `\A([01]\d|2[0-3]):[0-5]\d`
		return rule{sql: gen.Case(matches(minutes+`:[0-5]\d(\.\d{0,5}[1-9])?\z`)+" OR @1 IS NULL", "@1", matches(minutes+`\z`), "concat(@1, ':00')",
			unreadable("a time", "13:45:00"))}
	case text && to.Equal(types.UUID):
		return rule{sql: gen.Case(matches(`\A\p{XDigit}{8}(-\p{XDigit}{4}){3}-\p{XDigit}{12}\z`)+" OR @1 IS NULL", "lower(@1)",
			unreadable("a UUID", "f81d4fae-7dec-11d0-a765-00a0c91e6bf6"))}
	default:
		return rule{sql: w.refuse("a value cannot be cast from %s to %s", from, to)}
	}
}

// speltRule spells arithmetic on times, and refuses what Spark's intervals would do otherwise than DuckDB's.
func (w sparkWriter) speltRule(e *plan.Expr) (rule, bool) {
	has := func(test func(*types.Type) bool) bool {
		return slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return test(arg.Type) })
	}
	switch {
	case !slices.Contains([]plan.Op{plan.OpAdd, plan.OpSub, plan.OpMul, plan.OpDiv}, e.Op):
		return rule{}, false
	case e.Op == plan.OpAdd && e.Args[0].Type.Kind == types.KindDate && e.Args[1].Type.Equal(types.Time):
		return rule{sql: "CAST(concat(string(@1), ' ', @2) AS TIMESTAMP)"}, true
	case e.Type.Kind == types.KindOther, e.Type.Kind == types.KindInterval && (has((*types.Type).Temporal) || has(types.Float.Equal)):
		return rule{sql: w.refuse("%s %s %s is not supported", e.Args[0].Type, e.Op, e.Args[1].Type)}, true
	default:
		return rule{}, false
	}
}
