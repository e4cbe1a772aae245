package builders

// This file reads the keys of GroupBy, among which may be ROLLUP(...) and CUBE(...).

import (
	"fmt"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// grouping binds the call's first few texts as keys.
func (c call) grouping(texts int) (*bind.Grouping, error) {
	g := &bind.Grouping{ListsAscend: true}
	sets := [][]int{nil}
	for i := range texts {
		own, err := c.groupingSets(g, i)
		if err != nil {
			return nil, err
		}
		if len(sets)*len(own) > bind.MaxSets {
			return nil, errManySets
		}
		var product [][]int
		for _, a := range sets {
			for _, b := range own {
				product = append(product, slices.Concat(a, b))
			}
		}
		sets = product
	}
	if len(sets) > 1 {
		g.Sets = sets
	}
	return g, nil
}

var errManySets = fmt.Errorf("there can be at most %d grouping sets", bind.MaxSets)

// groupingSets adds the keys of one text, and returns the sets that the text stands for.
func (c call) groupingSets(g *bind.Grouping, i int) ([][]int, error) {
	text, err := c.Scan(i)
	if err != nil || text.Key(0) != "ROLLUP" && text.Key(0) != "CUBE" || text.Key(1) != "(" || text.Tokens[1].Pair != len(text.Tokens)-1 {
		keys, err := c.itemsOf(i)
		var set []int
		for _, key := range keys {
			set, g.Keys = append(set, len(g.Keys)), append(g.Keys, key)
		}
		return [][]int{set}, err
	}
	parsed, err := text.Expression()
	if err != nil {
		return nil, err
	}
	sets := [][]int{nil}
	for _, member := range parsed.Children {
		unit, err := c.unit(g, text, member)
		if err != nil {
			return nil, err
		}
		grown := sets
		if text.Key(0) == "ROLLUP" {
			grown = sets[len(sets)-1:]
		}
		for _, set := range grown {
			sets = append(sets, slices.Concat(set, unit))
		}
		if len(sets) > bind.MaxSets {
			return nil, errManySets
		}
	}
	return sets, nil
}

// unit adds the keys of one member of a ROLLUP or a CUBE, which may have several in brackets, and returns their positions.
func (c call) unit(g *bind.Grouping, text *syntax.Text, member *syntax.Expr) (positions []int, _ error) {
	parts := []*syntax.Expr{member}
	if member.Function == "row" {
		parts = member.Children
	}
	var keys []plan.Item
	for _, part := range parts {
		more, err := c.scope.Items(text, part)
		if err != nil {
			return nil, err
		}
		keys = append(keys, more...)
	}
	for _, key := range keys {
		if g.KeyOf(key.Expr) < 0 {
			g.Keys = append(g.Keys, key)
		}
		positions = append(positions, g.KeyOf(key.Expr))
	}
	return positions, nil
}
