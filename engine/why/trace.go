package why

// This file says where the rows of a result come from.

import (
	"context"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/why/lineage"
	"github.com/wherefore-kernel/wherefore/internal/why/pattern"
)

// Lineage says where some rows of a result come from. It displays as the query's graph with the counts, the joins that repeat
// rows, the polynomial if that is small, the largest terms of a sum, and the first rows of each table.
type Lineage struct {
	Steps []Step   // one for each operator, inputs first
	Notes []string // what could not be traced, and what to try next

	traced
}

// traced holds the rest of what was found.
type traced = lineage.File

// Step is an operator's part in a lineage.
type Step struct {
	Operator whynot.Operator
	Rows     int64 // of its output, those that the matching rows come from
}

// Trace finds the source rows that the matching rows of q come from. A nil pattern matches every row.
//
// Each operator has its rule:
//
//   - A row of a join comes from both its parts; one that an outer join padded, from its own side alone.
//   - A row of a group, a rollup's total, Distinct or `UNION` comes from all the rows that it stands for, whichever aggregates
//     it has.
//   - A row of Explode or `UNION ALL` comes from the one row that it was made of.
//   - A row of Limit or `DISTINCT ON` comes from itself, and not the rows that it beat.
//   - A row of a semi join, `IN` or `EXISTS` comes from itself and all its partners, written
//     `orders[101]·any(payments[1] + payments[2])`.
//   - A row of an anti join, `NOT IN`, `NOT EXISTS` or `EXCEPT` comes from its own side alone.
//   - A row of `INTERSECT` comes from the equal rows of both sides.
//   - A row of `ASOF JOIN` comes from itself and its one partner.
//   - A row of an operator with any other subquery, such as a scalar one or one under `OR`, comes from itself, and the rows
//     that the subquery's value was computed from for that row: for `IN`, its partners if it has any.
//   - A row of a window comes from itself and its frame, written `t[3]·over(t[1] + t[2])`, if anything reads the window's
//     value.
//
// `lag` and `lead` come from the row that they read. `row_number` comes from the rows before it, `rank` and `dense_rank` from
// those and the row's peers, and other functions without a frame from the whole partition. If more rows in a table can only add
// rows to the result, then the query gives the matching rows from their lineage alone.
//
// In the view, a row is named by its column `id`, or else its first, and by a second if that is needed. Rows that still look
// alike get `#1` and `#2`. The polynomial is shown up to 40 rows at an operator. Models that read each other twice multiply the
// uses: counts past 2⁵³ are rounded, and 9×10¹⁸ stands for any more.
//
// # Limits
//
//   - Rows are not traced through `WITH RECURSIVE`. A note says so, the operators inside count 0, and Source refuses the tables
//     that they read.
//   - A query with random values is refused, since it gives other rows on each run.
//   - Inside a subquery that reads the outer row other than in an equality, an operator counts a row once for each outer value.
//   - Under a `LIMIT` or a window the whole query runs once, since other rows decide which are kept. Elsewhere the pattern
//     narrows the work.
func Trace(ctx context.Context, q *engine.Frame, rows *whynot.Tree) (*Lineage, error) {
	found, err := lineage.Trace(ctx, (*lazy.Frame)(q), (*pattern.Tree)(rows))
	if err != nil {
		return nil, err
	}
	l := &Lineage{Notes: found.Notes, traced: lineage.Hold(found)}
	for i, op := range found.Graph.Operators() {
		l.Steps = append(l.Steps, Step{Operator: newOperator(op), Rows: found.Rows[i]})
	}
	return l, nil
}

// Source returns the rows of a table that the matching rows come from, each once. One more column, times, says how often the row
// is used; it is called times_1 if the table has a times of its own.
//
// A table goes by its name in engine.Tables, its file's path or stem, or its alias. Go rows that have no name are "rows", or "rows1",
// "rows2" and so on. An unknown name is an error of the frame.
func (l *Lineage) Source(table string) *engine.Frame {
	var found *lineage.Result
	if l != nil {
		found = lineage.Of(l)
	}
	return (*engine.Frame)(found.Source(site.Caller(), table))
}

// String gives what the display shows, as plain text. The first of the two to be asked for fetches a few rows.
func (l *Lineage) String() string {
	if l == nil || lineage.Of(l) == nil {
		return "an empty lineage"
	}
	notes := slices.Clip(l.Notes)
	if err := lineage.Of(l).Describe(context.Background()); err != nil {
		notes = append(notes, "The source rows cannot be shown: "+err.Error())
	}
	lines := []string{lineage.Of(l).String()}
	for _, note := range notes {
		lines = append(lines, "Note: "+note)
	}
	return strings.Join(lines, "\n")
}
