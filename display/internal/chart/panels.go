package chart

// This file decides which lines share an axis.

import (
	"cmp"
	"math"
	"slices"
)

// A line is flat beside one that is many times its size. Lines of one measure are meant to be compared, so they part later.
const (
	sameMeasureRatio  = 50
	otherMeasureRatio = 5
)

// size is the largest of a line's values, without its sign.
func (l Line) size() (size float64) {
	for _, value := range l.Values {
		if Drawable(value) {
			size = max(size, math.Abs(value))
		}
	}
	return size
}

// panels groups lines that are of about one size, by their indexes, in the order of the lines.
func panels(lines []Line) (groups [][]int) {
	order := make([]int, len(lines))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(lines[b].size(), lines[a].size()) })
	// Each group starts with its largest line. A line of nothing but zeros fits any.
	join := func(parts [][]int, ratio float64, kin func(a, b Line) bool) (groups [][]int) {
		for _, part := range parts {
			line := lines[part[0]]
			at := slices.IndexFunc(groups, func(g []int) bool {
				return kin(lines[g[0]], line) && (line.size() == 0 || line.size()*ratio >= lines[g[0]].size())
			})
			if at < 0 {
				at, groups = len(groups), append(groups, nil)
			}
			groups[at] = append(groups[at], part...)
		}
		return groups
	}
	groups = join(slices.Collect(slices.Chunk(order, 1)), sameMeasureRatio, func(a, b Line) bool { return a.Measure == b.Measure })
	groups = join(groups, otherMeasureRatio, func(Line, Line) bool { return true })
	for _, g := range groups {
		slices.Sort(g)
	}
	slices.SortFunc(groups, slices.Compare)
	return groups
}
