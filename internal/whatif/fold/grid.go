package fold

// This file finds the groups of cells without hashing, while their keys lie close together.

import (
	"math"
	"math/bits"
	"slices"
)

// gridBits is how many bits of a place the columns may take between them.
const gridBits = 16

// grid is one worker's memory of groups. A key's place is the bits of each word's distance from the least in its column.
type grid struct {
	least, most []int64
	numbers     []int32 // by place: a group plus 1, or 0
	tooWide     bool
	places      [batchRows]uint16 // by cell
}

// find writes the group of each of the rows, and reports whether it knew them all. If not, learn must follow.
func (g *grid) find(columns [][]int64, rows []uint16, groups []int32) bool {
	if !g.tooWide && (len(columns) != len(g.least) || g.numbers == nil || !g.place(columns, rows)) {
		g.widen(columns, rows)
	}
	if g.tooWide {
		return false
	}
	var unknown int32
	for i, place := range g.places[:len(groups)] {
		groups[i] = g.numbers[place] - 1
		unknown |= groups[i]
	}
	return unknown >= 0
}

func (g *grid) learn(groups []int32) {
	for i := 0; i < len(groups) && !g.tooWide; i++ {
		g.numbers[g.places[i]] = groups[i] + 1
	}
}

// place reports whether all the rows lie within the grid.
func (g *grid) place(columns [][]int64, rows []uint16) bool {
	places := g.places[:len(rows)]
	clear(places)
	for c, words := range columns {
		least, width := g.least[c], bits.Len64(uint64(g.most[c]-g.least[c]))%32
		var distances uint64
		for i, row := range rows {
			distance := uint64(words[row] - least)
			places[i], distances = uint16(uint64(places[i])<<width|distance), distances|distance
		}
		if distances>>width != 0 {
			return false
		}
	}
	return true
}

// widen forgets all groups, and places the rows in a grid that has room for them.
func (g *grid) widen(columns [][]int64, rows []uint16) {
	g.least = append(g.least, slices.Repeat([]int64{math.MaxInt64}, len(columns)-len(g.least))...)
	g.most = append(g.most, slices.Repeat([]int64{math.MinInt64}, len(columns)-len(g.most))...)
	width := 0
	for c, words := range columns {
		for _, row := range rows {
			g.least[c], g.most[c] = min(g.least[c], words[row]), max(g.most[c], words[row])
		}
		width += bits.Len64(uint64(g.most[c] - g.least[c]))
	}
	if g.tooWide = width > gridBits; !g.tooWide {
		g.numbers = append(g.numbers[:0], make([]int32, 1<<width)...)
		g.place(columns, rows)
	}
}
