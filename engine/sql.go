package engine

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/sql/planner"
)

// Tables names the frames that SQL text can read.
type Tables map[string]*Frame

// SQL returns the result of one SELECT statement over the tables, of which only those that it reads matter. In the
// text, $1 and $2 stand for args.
//
// The statement is DuckDB's SQL, and becomes the same operators that the builders make. The few forms that cannot are
// refused by name, with their line and column in the text. The Position of each operator is that of this call.
//
// # Tables
//
// `"shop"."raw"."orders"` means the table whose key in engine.Tables is that dotted name. Failing that, it is the one key that
// ends in the name, or the longest end of the name that is a key. So a compiled dbt model runs with
// `engine.Tables{"orders": ...}`. Two names that may be different tables, such as `raw.orders` and `clean.orders`, are never
// taken for one: give each its key. A name without a schema counts as in `main`.
//
// `FROM 'staff.csv'`, `read_csv`, `read_json`, `read_ndjson`, their `_auto` forms, `read_parquet` and `read_xlsx` take a path,
// a glob or a list of them. They read as Read does, so its judgements apply and not DuckDB's: `NA` among numbers is NULL, an
// empty cell is always NULL, and the files of a glob are matched by column name. Columns have DuckDB's names: from `column0`
// without a header, and `a_1` for a second `a`. Of their options:
//
//   - `header`, `delim`, `skip`, `nullstr`, `dateformat`, `timestampformat`, `decimal_separator`, `encoding` are the like
//     options of Read.
//   - `columns`, `names`, `types`, `all_varchar`, `union_by_name`, `auto_detect`, `filename`, `hive_partitioning` are as in
//     DuckDB.
//   - `quote`, `escape`, `compression`, `format`, `records` are accepted where they say what Read does anyway.
//   - `sample_size`, `parallel` and sizes of buffers are ignored.
//
// # Operators
//
//   - a conjunct of `WHERE`, `HAVING` or `QUALIFY` becomes a Where or, if it ties two tables with a comma between them, a
//     condition of their join
//   - a conjunct that is only an `EXISTS` or an `IN` becomes a SemiJoin or an AntiJoin
//   - any other subquery becomes its own operators, which feed the one that holds it
//   - a window function becomes a Window
//   - `GROUP BY`, also with `ROLLUP`, `CUBE` or `GROUPING SETS` becomes one Agg
//   - `INTERSECT`, `EXCEPT`, or a run of like unions becomes one operator
//
// Tables with commas between them are joined in an order that needs no cross product, if the conditions allow one.
//
//   - A subquery that reads the outer row in anything but equalities is computed once for each distinct value that it reads.
//     That reads the outer rows a second time.
//   - A `PIVOT` without `IN` takes its columns from the data each time the frame is planned, so even Schema reads rows.
//   - A `LIMIT` without `ORDER BY` ends an endless recursion if only filters and maps lie between. Otherwise an interrupt does.
//
// # Differences from DuckDB
//
// Values are DuckDB's even where they surprise. `n = '7.4'` rounds the constant if `n` is an integer. A `CASE` or `UNION` of
// two sums of decimals keeps only the places of the coarser one. `(a, b) IN (SELECT ...)` without a match is NULL if either
// side has any NULL.
//
// A few things that fail in DuckDB work here. `x IN ($1)` and `x IN ([1, 2])` compare with each member, `m.name` reads a field
// of the member in `unnest(l) AS m`, and arithmetic on narrow integers has 64 bits, except under `try`.
//
// A column without an alias is named by its text, so `count(*)` and not `count_star()`. `typeof` and `hash` can show a
// decimal's precision as it is here. In a lateral subquery with no rows, `GROUPING` of the total has its usual value, where
// DuckDB gives NULL.
func (s *Session) SQL(query string, tables Tables, args ...any) *Frame {
	given := map[string]*lazy.Frame{}
	for name, table := range tables {
		given[name] = table.inner()
	}
	return (*Frame)(lazy.New(s.inner(), site.Caller(), reading(s.inner(), lazy.Call{Name: "SQL", Texts: []string{query}, Tables: given}).WithArgs(args)))
}

// reading gives a call of SQL the tables that its text reads as its inputs.
func reading(session *lazy.Session, call lazy.Call) lazy.Call {
	names := planner.FindTablesIn(session, call.Texts[0], slices.Collect(maps.Keys(call.Tables)))
	call.Build, call.Inputs = names.Plan, nil
	for _, name := range names.Used {
		if call.Tables[name] == nil {
			call.Inputs, call.Err = nil, fmt.Errorf("the table %q is nil; a frame starts with Read, From or SQL", name)
			break
		}
		call.Inputs = append(call.Inputs, call.Tables[name])
	}
	call.Reread = func(edited lazy.Call) lazy.Call {
		edited.Tables = maps.Clone(edited.Tables)
		for i, input := range edited.Inputs { // they may be edited too
			edited.Tables[names.Used[i]] = input
		}
		return reading(session, edited)
	}
	call.Code = func(call lazy.Call, inputs []string) string {
		if len(inputs) == 0 {
			return "db.SQL(" + lazy.GoString(call.Texts[0]) + ", nil)"
		}
		var entries strings.Builder
		for i, input := range inputs {
			entries.WriteString("\t" + strconv.Quote(names.Used[i]) + ": " + lazy.Inline(input) + ",\n")
		}
		return "db.SQL(" + lazy.GoString(call.Texts[0]) + ", engine.Tables{\n" + entries.String() + "})"
	}
	return call
}
