package symptom

// This file finds the column of a result that stands for each wanted one.

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
)

// fit is the share of distinct values, NULL being one, that two columns have in common.
func fit(a, b *profile.Values) float64 {
	shared := a.Shared(b) + min(1, a.Nulls, b.Nulls)
	all := len(a.Distinct) + min(1, a.Nulls) + len(b.Distinct) + min(1, b.Nulls) - shared
	if all == 0 {
		return 1
	}
	return float64(shared) / float64(all)
}

func (s *Symptom) named(i int) bool {
	return s.Pair[i] >= 0 && strings.EqualFold(s.Wanted.Columns[i].Name, s.Got.Columns[s.Pair[i]].Name)
}

// pair goes by names, then by values, and last by types and places.
func (s *Symptom) pair(sources []*profile.Column) {
	type couple struct {
		wanted, got int
		score       float64
	}
	var couples []couple
	for i, want := range s.Wanted.Values {
		for j, got := range s.Got.Values {
			c := couple{i, j, 4 * fit(want, got)}
			if sources[j] != nil && sources[j].Holds(want) {
				c.score++
			}
			if strings.EqualFold(s.Wanted.Columns[i].Name, s.Got.Columns[j].Name) {
				c.score += 100
			}
			if profile.Alike(want.Type, got.Type) {
				c.score += 0.1 * (2 - gap(got, want))
			}
			if c.score > 0 || len(s.Got.Values) == len(s.Wanted.Values) {
				c.score -= 0.001 * math.Abs(float64(i-j))
				couples = append(couples, c)
			}
		}
	}
	slices.SortStableFunc(couples, func(a, b couple) int { return cmp.Compare(b.score, a.score) })
	s.Pair, s.Fit = slices.Repeat([]int{-1}, len(s.Wanted.Columns)), make([]float64, len(s.Wanted.Columns))
	for _, c := range couples {
		if s.Pair[c.wanted] < 0 && !slices.Contains(s.Pair, c.got) {
			s.Pair[c.wanted], s.Fit[c.wanted] = c.got, fit(s.Wanted.Values[c.wanted], s.Got.Values[c.got])
		}
	}
	for i, j := range s.Pair {
		if j < 0 || s.Fit[i] < 1 && cannotGive(s.Got.Values[j], sources[j], s.Wanted.Values[i]) {
			s.Amiss = append(s.Amiss, i)
		}
	}
	for j := range s.Got.Columns {
		if !slices.Contains(s.Pair, j) {
			s.Surplus = append(s.Surplus, j)
		}
	}
}

// cannotGive reports whether a column has the wrong type, or copies one that lacks most of the wanted values.
func cannotGive(got *profile.Values, source *profile.Column, want *profile.Values) bool {
	if len(want.Distinct) == 0 {
		return false
	}
	if source != nil && source.Table.Whole {
		return 4*source.Shared(want) < 3*len(want.Distinct)
	}
	fractions := slices.ContainsFunc(want.Distinct, func(value any) bool {
		x, _ := profile.Number(value)
		return x != math.Trunc(x)
	})
	return got.Shared(want) == 0 && (!profile.Alike(got.Type, want.Type) || got.Type.Kind == types.KindInt && fractions)
}

// Shuffled reports whether the columns pair by their values alone, and stand in another order than the wanted ones.
func (s *Symptom) Shuffled() bool {
	for i := range s.Pair {
		if s.named(i) {
			return false
		}
	}
	return !slices.IsSorted(s.Pair)
}
