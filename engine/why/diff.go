package why

import (
	"context"
	"fmt"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/why/diff"
)

type compared = diff.File

// Difference is what differs between two results.
type Difference struct {
	compared
	// Added and Removed count the rows that only the second result has, and only the first. Changed counts those whose key is
	// in both, with other values; without keys it is 0.
	Added, Removed, Changed int64
	// Columns lists those that differ: in their values or their total, in their type, or by being on one side only.
	Columns []ColumnChange
	// Notes say what was allowed for.
	Notes []string
}

// ColumnChange is what differs in one column.
type ColumnChange struct {
	Name string
	// Before and After are its types. One is empty if that side lacks the column, which is then not compared.
	Before, After string
	// Changed counts the values that differ between rows of the same key.
	Changed int64
	// By is the sum of those changes, if the values are numbers. NULL counts as 0.
	By float64
	// Total is how much the column's sum rose, with the rows that were added and removed.
	Total float64
}

// Diff compares two results. Rows pair by the keys, which are columns or paths into structs and must be unique on each side.
// Without keys it compares whole rows, and counts duplicates. Columns pair by name.
//
// # What counts as the same
//
//   - Columns pair by name, in any order and letter case. One that a side lacks is reported, and the others are compared.
//   - NULL and NaN are each the same as itself, also in a key. In a total, NULL counts as 0.
//   - Numbers of two types compare by value. The decimal 19.99 is the float 19.99, but an integer that no float holds differs
//     from every float.
//   - Types that do not mix, as text and integer, are reported, and compare as text.
//   - Text must be equal, whatever its collation.
//   - Intervals compare as in SQL, so a month is 30 days.
//   - Nested values: lists compare in order, structs by field name, and maps in any order.
//   - Floats must be equal, unless either query sums them.
//
// A sum of floats depends on the order of its terms, which can change from run to run. So beside each sum, Diff has the engine
// compute how far any order could move it: n × 2⁻⁵² of the sum of the n terms' sizes, and at most 10⁻¹¹ of it. Values within
// that are the same, and a note gives the largest allowance. This holds when the other side is a file, and when the terms
// cancel. Sums of whole numbers, rounded sums and all other columns get none. The allowance follows a sum through arithmetic,
// joins and further sums. Behind other functions, for statistics such as `stddev`, and inside nested values, it is 10⁻¹¹ of the
// value.
//
// # Limits
//
//   - A key must be unique on each side. If it is not, the error shows the keys that repeat most.
//   - Both frames must belong to one session. Write one to a file, and Read that in the other's session.
//   - Values are compared as they were read, so timestamps to the microsecond. Notes repeats what reading each file had to
//     decide.
//   - Two files are compared exactly, since neither says how it was computed. Round both, or compare a file with the query.
//   - A sum of millions of equal fractions can drift by more than 10⁻¹¹, and then shows as changed. Decimals add up exactly.
//   - Without keys, sums inside a list are compared in fixed steps, so two that are close can fall either side of one. With
//     keys they cannot.
func Diff(ctx context.Context, before, after *engine.Frame, keys ...string) (*Difference, error) {
	r, err := diff.Run(ctx, site.Caller(), [2]*lazy.Frame{(*lazy.Frame)(before), (*lazy.Frame)(after)}, keys)
	if err != nil {
		return nil, err
	}
	d := &Difference{compared: diff.Hold(r), Added: r.Added, Removed: r.Removed, Changed: r.Changed, Notes: r.Notes}
	for _, c := range r.Differing() {
		d.Columns = append(d.Columns, ColumnChange{Name: c.Name, Before: c.TypeName(0), After: c.TypeName(1), Changed: c.Changed, By: c.By, Total: c.Total})
	}
	return d, nil
}

// Rows returns the rows that differ. The column change says "added", "removed" or "changed".
//
// With keys, those follow, and then columns, which lists the names of the columns that changed. Each other column x comes
// twice, as x_before and x_after. Without keys the columns that both sides have follow as they are, and a row comes as
// often as it was added or removed.
func (d *Difference) Rows() *engine.Frame {
	if d == nil {
		d = &Difference{}
	}
	return (*engine.Frame)(diff.Of(d).Rows(site.Caller()))
}

// String gives the counts, a line for each column that differs, and the notes.
func (d *Difference) String() string {
	if d == nil || diff.Of(d) == nil {
		return "Nothing was compared."
	}
	verdict, scope := diff.Of(d).Verdict()
	lines := []string{verdict + " " + scope}
	for _, c := range diff.Of(d).Differing() {
		lines = append(lines, fmt.Sprintf("  %s: %s", c.Label(), c.Summary()))
	}
	return strings.Join(append(lines, d.Notes...), "\n")
}
