// Package sparksql is the dialect of a cluster. Read sparksql.go first, which has its statements, and then expr.go.
//
// A plan means what it means in DuckDB. Most of Spark's functions differ from DuckDB's on some value, so few can simply be
// called by name. A timestamp is a TIMESTAMP in a UTC session, and the type null is an INT. A map is the list of its
// entries, since Spark can neither compare nor sort maps.
package sparksql

import (
	"cmp"
	"fmt"
	"math"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Settings lists the Spark settings that the generated SQL relies on. Each session sets them, whatever its cluster's
// defaults.
var Settings = map[string]string{
	"spark.sql.ansi.enabled":                                "true",
	"spark.sql.ansi.doubleQuotedIdentifiers":                "false",
	"spark.sql.caseSensitive":                               "false",
	"spark.sql.datetime.java8API.enabled":                   "true",
	"spark.sql.decimalOperations.allowPrecisionLoss":        "false",
	"spark.sql.groupByOrdinal":                              "true",
	"spark.sql.lateralColumnAlias.enableImplicitResolution": "false",
	"spark.sql.legacy.timeParserPolicy":                     "CORRECTED",
	"spark.sql.parser.escapedStringLiterals":                "false",
	"spark.sql.parser.quotedRegexColumnNames":               "false",
	"spark.sql.session.timeZone":                            "UTC",
	"spark.sql.timestampType":                               "TIMESTAMP_LTZ",
	"spark.sql.variable.substitute":                         "false",
	"spark.sql.execution.arrow.useLargeVarTypes":            "false",
	// A part that occurs twice after an AND must not be computed ahead of the guard before it.
	"spark.sql.subexpressionElimination.skipForShortcutExpr": "true",
	// This rule takes two lambdas for the same if they differ only in which outer parameter they read.
	"spark.sql.optimizer.excludedRules": "org.apache.spark.sql.catalyst.optimizer.SimplifyBinaryComparison",
	// A filter on a struct's float would skip rows by Parquet's statistics, which leave NaN out.
	"spark.sql.optimizer.nestedPredicatePushdown.supportedFileSources": "",
	// With this, a union may interleave its inputs' rows.
	"spark.sql.unionOutputPartitioning": "false",
	// The parser otherwise keeps what it learns of every statement, and generated ones fill the driver's memory.
	"spark.sql.parser.manageParserCaches": "true", "spark.sql.parser.parserDfaCacheFlushRatio": "15",
	// Each operator is a subquery, and Spark takes a round of analysis for each.
	"spark.sql.analyzer.maxIterations": "10000",
	// Below this a limit makes room for all its rows in each task; Collect's limit is as high as the user likes.
	"spark.sql.execution.topKSortFallbackThreshold": "2000000",
}

// Tuning names the settings that change no result. Without them a query is slower, or fails.
var Tuning = []string{
	"spark.sql.parser.manageParserCaches", "spark.sql.parser.parserDfaCacheFlushRatio", "spark.sql.analyzer.maxIterations",
	"spark.sql.execution.topKSortFallbackThreshold", "spark.sql.subexpressionElimination.skipForShortcutExpr",
}

// Select returns the statement for a plan, or says what in it Spark cannot do. The sources are read from the table
// expressions given for them; Go rows that have none are written out in full. Watch is that of Dialect, if the
// session has one.
func Select(root plan.Node, tables map[source.Source]string, watch string) (string, error) {
	d := &spark{tables: tables, watch: watch}
	d.checkColumns(root)
	root, err := plan.Replace(root, simplerWindow)
	if err != nil {
		return "", err
	}
	statement, err := gen.Select(d, root)
	return statement, cmp.Or(err, d.refusal)
}

// spark is the dialect of a cluster. Every expression that it writes has exactly the plan's type.
type spark struct {
	tables  map[source.Source]string
	watch   string
	refusal error // the first
}

// refuse records what Spark cannot do, and returns SQL to go on with.
func (d *spark) refuse(format string, args ...any) string {
	if d.refusal == nil {
		d.refusal = fmt.Errorf("on a cluster, "+format, args...)
	}
	return "NULL"
}

func (*spark) Name(name string) string { return Name(name) }

func (*spark) Place() string { return "monotonically_increasing_id()" }

// Scrambles holds for a limit and a window, which gather the partitions in the order in which they arrive.
func (*spark) Scrambles(node plan.Node) bool {
	return plan.Is[*plan.Limit](node) || plan.Is[*plan.Window](node)
}

func (d *spark) Watch() string { return d.watch }

func (d *spark) Table(from source.Source) string {
	if table, ok := d.tables[from]; ok {
		return table
	}
	if r, ok := from.(*source.Range); ok {
		return fmt.Sprintf("range(%d)", r.Count)
	}
	return gen.Values(from.(*source.Rows), Name, sparkValue)
}

func (*spark) Members(list string, outer bool) string {
	if outer {
		return "explode_outer(" + list + ")"
	}
	return "explode(" + list + ")"
}

// Sealed adds nothing, since Spark moves no filter below a limit.
func (*spark) Sealed(table string) string { return "(SELECT * FROM " + table + ")" }

// Fenced samples every row. Spark sees through OFFSET 0, but moves no filter below a sample.
func (*spark) Fenced(table string) string {
	return "(SELECT * FROM (SELECT * FROM " + table + ") TABLESAMPLE (100 PERCENT) REPEATABLE (0))"
}

func (d *spark) Limit(count, offset int64) string {
	if count >= plan.Endless && offset <= math.MaxInt32 {
		return fmt.Sprintf("LIMIT ALL OFFSET %d", offset)
	}
	if count > math.MaxInt32-offset {
		return d.refuse("a limit and its offset add up to at most %d rows", math.MaxInt32)
	}
	return gen.LimitClause(count, offset)
}

func (d *spark) Expr(e *plan.Expr, name gen.Namer) string {
	return sparkWriter{spark: d, name: name}.expr(e)
}

func (d *spark) SortKey(value string, t *types.Type, name gen.Namer) string {
	return sparkWriter{spark: d, name: name}.sortKey(value, t)
}

// Reshapes does not hold, since Spark cannot be told to compute a table once, and sees through subqueries around joins.
func (*spark) Reshapes() bool { return false }
