package gen

// This file says what a dialect must spell, and has the spellings that both share.

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Dialect spells what differs between engines.
type Dialect interface {
	// Name quotes an identifier.
	Name(name string) string
	// Table returns a table expression whose columns are the source's fields.
	Table(from source.Source) string
	// Expr spells an expression.
	Expr(e *plan.Expr, name Namer) string
	// Windowed spells an aggregate or a window function over a window.
	Windowed(call *plan.Expr, name Namer, over Window) string
	// SortKey returns what to sort a value by, so that a NULL inside it counts as the greatest.
	SortKey(value string, t *types.Type, name Namer) string
	// GroupKey returns what to select for a key of a GROUP BY, so that it is one of the group's own values.
	GroupKey(value string, t *types.Type) string
	// Members spells the select item that repeats a row for each member of a list.
	Members(list string, outer bool) string
	// Sealed returns a table expression with the rows of one that has a LIMIT, into which the engine moves no filter.
	Sealed(table string) string
	// Fenced returns a table expression with the rows of another, whose columns the engine computes before any filter.
	Fenced(table string) string
	// Limit spells the clause that skips some rows and keeps the next.
	Limit(count, offset int64) string
	// Scrambles reports whether an operator loses the order of its input's rows, unless they are numbered with Place and sorted.
	Scrambles(node plan.Node) bool
	Place() string
	// Watch returns a condition that always holds, but ends a cancelled query, for an engine that does not look for a
	// cancellation while it pairs rows. It is empty for one that does.
	Watch() string
	// Recursive returns what follows the columns of a recursive query. If inOrder is set, its rows are wanted round by round.
	Recursive(n *plan.Recursion, inOrder bool) string
	// Reshapes reports whether the engine gains from the shapes of chains.go, correlated.go and shared.go.
	Reshapes() bool
}

// Namer returns a column's quoted name, which no other column or table in the statement has.
type Namer func(id plan.ID, preferred string) string

// Values writes Go rows out in full.
func Values(rows *source.Rows, name func(string) string, typed func(any, *types.Type) string) string {
	names := lists.Map(rows.Columns, func(c types.Field) string { return name(c.Name) })
	values, tail := rows.Values, ""
	if len(values) == 0 {
		values, tail = [][]any{make([]any, len(names))}, " LIMIT 0"
	}
	tuples := make([]string, len(values))
	for i, row := range values {
		cells := make([]string, len(row))
		for j, value := range row {
			cells[j] = typed(value, rows.Columns[j].Type)
		}
		tuples[i] = "(" + strings.Join(cells, ", ") + ")"
	}
	return "(SELECT * FROM (VALUES " + strings.Join(tuples, ", ") + ") AS go_rows(" + strings.Join(names, ", ") + ")" + tail + ")"
}

// LimitClause spells the standard clause that skips some rows and keeps the next.
func LimitClause(count, offset int64) string {
	if offset > 0 {
		return fmt.Sprintf("LIMIT %d OFFSET %d", count, offset)
	}
	return fmt.Sprintf("LIMIT %d", count)
}

// Case takes a condition, a value, a condition, a value, and so on, and then the value otherwise.
func Case(args ...string) string {
	var checks strings.Builder
	for i := 0; i+1 < len(args); i += 2 {
		checks.WriteString(" WHEN " + args[i] + " THEN " + args[i+1])
	}
	return "(CASE" + checks.String() + " ELSE " + args[len(args)-1] + " END)"
}

// InsideOrAfter reports whether a substring's start and length are positive constants. Engines agree on such a substring,
// and differ on one that starts before the text.
func InsideOrAfter(substring *plan.Expr) bool {
	return !slices.ContainsFunc(substring.Args[1:], func(arg *plan.Expr) bool {
		n, _ := arg.Value.(int64)
		return arg.Op != plan.OpLiteral || n < 1 || n > 1<<30
	})
}

// Counted spells the conversion of a stored integer to the number of time units that it stands for. Decimal is the dialect's
// suffix for a decimal constant.
func Counted(value string, s source.Stored, decimal string) string {
	if s.Count.Unit != source.Duration {
		return fmt.Sprintf("(%s * %d + %d)", value, s.Count.Step, s.Count.Start)
	}
	t := s.Type.Fields[0].Type
	return fmt.Sprintf("(CAST(%s AS DECIMAL(%d,0)) * %.*f%s)", value, t.Precision, t.Scale, math.Pow10(-t.Scale), decimal)
}

// FolderPattern finds in a path the escaped value of a source.InPath column. It means the same in RE2 and in Java.
func FolderPattern(key string) string {
	return `(?s).*[/\\]` + regexp.QuoteMeta(key) + `=([^/\\]*)[/\\]`
}
