package change

import (
	"fmt"
	"slices"
	"time"
)

// Reading is the result of one atom for one row, with the value that it tested.
type Reading struct {
	Passed bool
	Value  any // of the atom's operand
}

// maxLoosenings bounds the ways kept for a condition with many ANDs and ORs.
const maxLoosenings = 4

// Loosen lists the smallest changes of constants that let a row through, given the reading of each atom for that row.
func (g *Guard) Loosen(witness []Reading) []*Option {
	var options []*Option
	for _, o := range g.loosen(g.tree, witness) {
		if len(o.Edits) == 0 {
			continue
		}
		if len(g.Atoms) > 1 {
			o.Tuning = nil
		}
		offered := g.Choice.Offer(o)
		offered.Among = 0 // a survey may have offered it too, but here a row calls for it
		options = append(options, offered)
	}
	return options
}

// loosen gives one option without edits for a clause that the row passes already.
func (g *Guard) loosen(c *clause, witness []Reading) []Option {
	passes := []Option{{Widens: true}}
	if c.parts == nil {
		if witness[c.atom].Passed {
			return passes
		}
		options := g.Atoms[c.atom].admit(witness[c.atom].Value)
		for i := 0; i < len(options) && len(g.Atoms) > 1; i++ {
			options[i].Shape += fmt.Sprint(c.atom)
		}
		return options
	}
	var ways []Option
	if !c.any {
		ways = passes
	}
	for _, part := range c.parts {
		options := g.loosen(part, witness)
		if c.any {
			ways = append(ways, options...)
		} else {
			ways = both(ways, options)
		}
		slices.SortStableFunc(ways, func(a, b Option) int { return len(a.Edits) - len(b.Edits) })
		ways = ways[:min(len(ways), maxLoosenings)]
	}
	if len(ways) > 0 && len(ways[0].Edits) == 0 {
		return passes
	}
	return ways
}

func both(firsts, seconds []Option) []Option {
	var options []Option
	for _, a := range firsts {
		for _, b := range seconds {
			options = append(options, Option{
				Edits: slices.Concat(a.Edits, b.Edits), Shape: a.Shape + b.Shape, Distance: a.Distance + b.Distance,
				Widens: a.Widens && b.Widens, Lists: a.Lists || b.Lists, Tuning: b.Tuning,
			})
		}
	}
	return options
}

// admit lists the changes that make a failing atom true for a value.
func (a *Atom) admit(value any) []Option {
	if value == nil {
		return nil
	}
	switch a.form {
	case ranged:
		return a.admitToRange(value)
	case equal:
		if a.guard.Rank { // one who keeps the first row of each partition seldom meant only the fourth
			return a.listed(value)
		}
		return append([]Option{a.replaced(0, value)}, a.listed(value)...)
	case among:
		return []Option{a.extended(value)}
	case notAmong:
		if i := a.index(value); i >= 0 && a.removable(i) {
			return []Option{a.shortened(i)}
		}
	}
	return nil
}

func (a *Atom) admitToRange(value any) []Option {
	side := a.outside(value)
	if side == 0 {
		return nil
	}
	options := []Option{a.widened(value)}
	if side < 0 && a.High != nil && (&Atom{High: a.High}).outside(value) != 0 {
		// The bounds are the wrong way round, so both must give.
		options[0] = a.between("low", &Bound{Value: value}, &Bound{Value: value})
	}
	if first, count := a.months(); count > 0 {
		// A quarter moves to the quarter that holds the value, and a year to the year.
		ahead := monthOf(value.(time.Time)) - first
		return append(options, a.movedToMonth(first+ahead-(ahead%count+count)%count))
	}
	if moved, ok := a.moved(value, side); ok {
		options = append(options, moved)
	}
	return options
}
