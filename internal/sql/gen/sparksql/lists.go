package sparksql

// This file spells the functions of lists and maps.

import (
	"fmt"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Where a slice of @n members starts and how many it has. Both ends count from 1, or from the end if negative.
const (
	sliceStart  = "greatest(1L, CASE WHEN @2 < 0 THEN @n + @2 + 1 ELSE least(@2, @n + 1L) END)"
	sliceLength = "greatest(0L, least(@n, CASE WHEN @3 < 0 THEN greatest(@n + @3 + 1, 0L) ELSE @3 END) - " + sliceStart + " + 1)"
	slicing     = "(CASE WHEN @2 IS NOT NULL AND @3 IS NOT NULL THEN @cut(@1, int(" + sliceStart + "), int(" + sliceLength + ")) END)"
)

func (w sparkWriter) listRule(e *plan.Expr) (rule, bool) {
	if len(e.Args) == 0 || e.Args[0].Type.Elem == nil {
		return rule{}, false
	}
	t := e.Args[0].Type
	switch e.Op {
	case "length":
		return rule{sql: "bigint(array_size(@1))"}, true
	case "list_filter":
		if e.Args[1].Type.Kind == types.KindNull {
			return rule{sql: "slice(@1, 1, 0)"}, true
		}
		return rule{sql: "filter(@1, @2)"}, true
	case "contains": // Spark gives NULL for a value that it does not find beside a NULL
		if t.Kind == types.KindMap {
			return rule{sql: "(array_position(@1['key'], @2) > 0)"}, true
		}
		return rule{sql: "(array_position(@1, @2) > 0)"}, true
	case "element":
		if t.Kind == types.KindMap {
			return rule{sql: "get(@1, int(array_position(@1['key'], @2)) - 1)['value']"}, true
		}
		return rule{sql: "try_element_at(@1, try_cast(nullif(@2, 0) AS INT))"}, true
	case "slice":
		return rule{sql: with(slicing, "@cut", "slice", "@n", "array_size(@1)")}, true
	case "list_sum":
		return listSum(e.Type), true
	default:
		return rule{}, false
	}
}

// listSum adds integers as decimals, since only the total has to fit.
func listSum(t *types.Type) rule {
	total := t
	if t.Kind == types.KindInt {
		total = types.DecimalOf(types.MaxPrecision, 0)
	}
	sum := fmt.Sprintf("aggregate(@1, %s, (@x, @y) -> coalesce(%s, @x, %s))", sparkValue(nil, total), sparkAs("@x + @y", total), sparkAs("@y", total))
	if t.Kind != types.KindInt {
		return rule{sql: sum}
	}
	return rule{sql: sparkAs(sum, t), lenient: "try_cast(" + sum + " AS BIGINT)", given: "array_size(array_compact(@1)) > 0"}
}
