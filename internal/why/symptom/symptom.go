// Package symptom says how a result differs from the rows that it should have. That tells the search where to look, and whether
// an edit has brought it nearer.
//
// Read symptom.go first, then pair.go. All of it works on a few thousand rows at most, in Go.
package symptom

import (
	"hash/fnv"
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
)

// Rows is a result, with a summary of each column.
type Rows struct {
	lazy.Table
	Values []*profile.Values
	keys   [][]string // by row and column
}

// Of sums up a result.
func Of(table lazy.Table) *Rows {
	r := &Rows{Table: table, keys: lists.Map(table.Rows, func(row []any) []string { return lists.Map(row, profile.Key) })}
	for j, c := range table.Columns {
		r.Values = append(r.Values, profile.ValuesOf(lists.Map(table.Rows, func(row []any) any { return row[j] }), c.Type))
	}
	return r
}

// Bag counts the rows by their values in some columns, as profile.RowKey joins those.
func (r *Rows) Bag(columns []int) map[string]int {
	bag := make(map[string]int, len(r.keys))
	var key []byte
	for _, row := range r.keys {
		key = key[:0]
		for _, j := range columns {
			key = append(append(key, row[j]...), 1)
		}
		bag[string(key)]++
	}
	return bag
}

// Print is equal for results with the same rows, in any order.
func (r *Rows) Print() (sum uint64) {
	for _, row := range r.keys {
		h := fnv.New64a()
		for _, key := range row {
			_, _ = h.Write(append([]byte(key), 1)) // a hash takes all that it is given
		}
		// The hash is linear in its last bytes, so that the changes to two rows could cancel out.
		x := h.Sum64()
		x = (x ^ x>>32) * 0x9e3779b97f4a7c15
		sum += x ^ x>>29
	}
	return sum + uint64(len(r.Columns))
}

// Symptom compares a result with the wanted rows.
type Symptom struct {
	Got, Wanted *Rows
	// Pair has, for each wanted column, the place of the result's column that stands for it, or -1.
	Pair []int
	// Fit has, for each wanted column, the share of values that it has in common with that one.
	Fit []float64
	// Amiss has the wanted columns that no change to the rows alone can give, and Surplus the result's that stand for none.
	Amiss, Surplus []int
	// The numbers of distinct rows that only one side has, and of the further copies of the others. They leave out the columns that
	// are amiss.
	Missing, Extra, Few, Many int
	// Distance is 0 for equal results, and about 1 for those that have nothing in common.
	Distance float64
}

// Compare pairs the columns and then the rows. Sources has the column of a table that each of the result's copies, or nil.
func Compare(got, wanted *Rows, sources []*profile.Column) *Symptom {
	s := &Symptom{Got: got, Wanted: wanted}
	s.pair(sources)
	s.measure()
	// Two columns with the same values may have been paired the wrong way round.
	for i := 0; i < len(s.Pair) && s.Missing > 0; i++ {
		for j := range i {
			if s.Fit[i] == 1 && s.Fit[j] == 1 && !s.named(i) && !s.named(j) && fit(wanted.Values[i], wanted.Values[j]) == 1 {
				other := *s
				other.Pair = slices.Clone(s.Pair)
				other.Pair[i], other.Pair[j] = s.Pair[j], s.Pair[i]
				if other.measure(); other.Distance < s.Distance {
					*s = other
				}
			}
		}
	}
	return s
}

// SameRows reports whether both have the same distinct rows in the wanted columns.
func (s *Symptom) SameRows() bool { return len(s.Amiss)+s.Missing+s.Extra == 0 }

func (s *Symptom) measure() {
	var own, theirs []int
	columns := 0.0
	for i, j := range s.Pair {
		if slices.Contains(s.Amiss, i) {
			columns++
			continue
		}
		own, theirs = append(own, i), append(theirs, j)
		columns += 0.6 * (1 - s.Fit[i]) * (0.6 + 0.4*gap(s.Got.Values[j], s.Wanted.Values[i]))
	}
	got, wanted := s.Got.Bag(theirs), s.Wanted.Bag(own)
	s.Missing, s.Extra, s.Few, s.Many = 0, len(got), 0, 0
	for key, n := range wanted {
		if got[key] == 0 {
			s.Missing++
			continue
		}
		s.Extra, s.Few, s.Many = s.Extra-1, s.Few+max(0, n-got[key]), s.Many+max(0, got[key]-n)
	}
	// A row that is missing counts for more than one too many, since a condition that takes those out can be learnt.
	rows := 0.65*share(s.Missing, len(wanted)) + 0.35*share(s.Extra, len(got))
	if len(own) == 0 {
		rows = 1
	}
	a, b := len(s.Got.Rows), len(s.Wanted.Rows)
	s.Distance = 0.45*columns/float64(len(s.Pair)) + 0.35*rows + 0.08*share(s.Few+s.Many, max(a, b)) + 0.1*share(max(a, b)-min(a, b), max(a, b))
	if len(s.Surplus) > 0 {
		s.Distance += 0.02
	}
}

// share is at least a tenth unless it is 0, so that the last wrong row still counts.
func share(some, all int) float64 {
	if some == 0 {
		return 0
	}
	return 0.1 + 0.9*float64(some)/float64(all)
}

// Total sums a column of numbers.
func Total(v *profile.Values) (sum float64) {
	for _, value := range v.Distinct {
		x, _ := profile.Number(value)
		sum += x * float64(v.Counts[profile.Key(value)])
	}
	return sum
}

// gap says how far apart the totals of two columns of numbers are, from 0 to 1. Nothing is as far off as no value at all, or a 0.
func gap(got, wanted *profile.Values) float64 {
	a, b := Total(got), Total(wanted)
	switch {
	case len(got.Distinct) == 0 || a == 0 && b != 0:
		return 1
	case a == b || math.IsNaN(a-b) || math.IsInf(a-b, 0):
		return 0.4
	default:
		return 0.2 + 0.3*math.Abs(a-b)/(math.Abs(a)+math.Abs(b))
	}
}

// Known returns a test of whether a row is one of these.
func (r *Rows) Known() func(row []any) bool {
	keys := map[string]bool{}
	for _, row := range r.Rows {
		keys[profile.RowKey(row)] = true
	}
	return func(row []any) bool { return keys[profile.RowKey(row)] }
}

// FirstMissing returns the first wanted row that the result lacks, or nil.
func (s *Symptom) FirstMissing() []any {
	if slices.Contains(s.Pair, -1) {
		return nil
	}
	got := s.Got.Bag(s.Pair)
	if i := slices.IndexFunc(s.Wanted.Rows, func(row []any) bool { return got[profile.RowKey(row)] == 0 }); i >= 0 {
		return s.Wanted.Rows[i]
	}
	return nil
}
