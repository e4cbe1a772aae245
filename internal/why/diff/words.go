package diff

// This file puts a result into words.

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// Verdict says how many rows differ, and what was compared.
func (r *Result) Verdict() (verdict, scope string) {
	var parts []string
	for i, n := range []int64{r.Added, r.Removed, r.Changed} {
		count := wording.Grouped(n)
		if len(parts) == 0 {
			count = wording.Counted(n, "row")
		}
		if n > 0 {
			parts = append(parts, count+" "+[]string{Added, Removed, Changed}[i])
		}
	}
	switch {
	case len(parts) > 0:
		verdict = strings.Join(parts, ", ") + "."
	case slices.ContainsFunc(r.Columns, func(c Column) bool { return !c.Shared() }):
		verdict = "The columns differ; in those that both sides have, no row does."
	case len(r.Differing()) > 0:
		verdict = "The types differ, but no row does."
	default:
		verdict = "No difference."
	}
	how := "whole"
	if len(r.Keys) > 0 {
		how = "by " + strings.Join(r.Keys, ", ")
	}
	return verdict, fmt.Sprintf("%s before and %s after, compared %s.", wording.Counted(r.Counts[before], "row"), wording.Grouped(r.Counts[after]), how)
}

// Differing lists the columns of which there is something to say.
func (r *Result) Differing() []Column {
	return slices.DeleteFunc(slices.Clone(r.Columns), func(c Column) bool { return c.Summary() == "" })
}

// Shared reports whether both sides have the column.
func (c Column) Shared() bool { return c.Types[before] != nil && c.Types[after] != nil }

// Label is the column's name as a query would write it.
func (c Column) Label() string { return quote.Path(c.Name) }

// TypeName spells the column's type on one side, and is empty if that side lacks it. The width of an integer does not count.
func (c Column) TypeName(side int) string {
	switch t := c.Types[side]; {
	case t == nil:
		return ""
	case t.Native == types.Single:
		return "float32"
	default:
		return t.String()
	}
}

// Summary says what differs in the column, if anything does.
func (c Column) Summary() string {
	var parts []string
	switch was, is := c.TypeName(before), c.TypeName(after); {
	case is == "":
		return "only before, as " + was
	case was == "":
		return "only after, as " + is
	case was != is:
		parts = append(parts, "was "+was+", is "+is)
	}
	if c.Changed > 0 {
		changed := wording.Counted(c.Changed, "value") + " changed"
		if t, ok := types.Common(c.Types[before], c.Types[after]); ok && t.Numeric() {
			changed += ", by " + c.signed(c.By) + " in total"
		}
		parts = append(parts, changed)
	}
	if c.signed(c.Total) != c.signed(c.By) {
		parts = append(parts, "the rows added and removed bring the change in its sum to "+c.signed(c.Total))
		if c.Changed == 0 {
			parts[len(parts)-1] = "its sum changed by " + c.signed(c.Total)
		}
	}
	return strings.Join(parts, "; ")
}

// signed writes an amount with its sign, and with the decimals of the column.
func (c Column) signed(amount float64) string {
	sign, size := "+", math.Abs(amount)
	if amount < 0 {
		sign = "-"
	}
	switch {
	case amount == 0 || math.IsNaN(amount):
		return fmt.Sprint(amount)
	case size >= 1e15 || size < 1e-6:
		return sign + strings.TrimPrefix(fmt.Sprint(size), "+")
	}
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(size, 'f', -1, 64), ".")
	decimals := min(max(c.Types[before].Scale, c.Types[after].Scale), 15-len(whole)) // a float knows no more
	fraction += strings.Repeat("0", max(0, decimals-len(fraction)))
	n, _ := strconv.ParseInt(whole, 10, 64) // it has at most 15 digits
	return strings.TrimSuffix(sign+wording.Grouped(n)+"."+fraction, ".")
}
