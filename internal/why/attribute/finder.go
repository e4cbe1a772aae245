package attribute

// This file has the Finder, and says how many guesses each use of an attribute is worth.

import "github.com/wherefore-kernel/wherefore/internal/plan"

// Finder offers alternatives to the attributes that one query uses.
type Finder struct {
	*lineage
	// Discover adds alternatives that look alike, or that hold the pattern's values, to the given ones.
	Discover bool
	// Frugal leaves out the guesses that copy the rows of large inputs, for a trace that cannot prune them.
	Frugal bool
	// OnlyNamesakes is set if Look searched only the attributes that have the expected names. Guesses are slow to trace in
	// such an input, so none is made where an alternative is known to hold the value.
	OnlyNamesakes bool
	// Unguessed is set once Swaps has left out an alternative that Discover came up with.
	Unguessed bool

	root      plan.Node
	groups    []map[key]bool
	sightings []Sighting
	rows      int64 // in all the inputs, once Look has run
	places    map[key]int
	reachable map[plan.ID][]held
}

// NewFinder returns a finder that knows no alternatives yet.
func NewFinder(root plan.Node) *Finder {
	return &Finder{lineage: newLineage(root), root: root, places: map[key]int{}, reachable: map[plan.ID][]held{}}
}

// Active reports whether there can be any alternatives.
func (f *Finder) Active() bool { return f.Discover || len(f.groups) > 0 }

// Role is what an operator does with an attribute. It sets how many guesses are worth their cost.
type Role struct {
	guesses, weight int
	anyLabel        bool // a whole number, a text and a day can stand for each other
}

// On inputs of at most fewRows rows in all, every role gets at least manyGuesses.
const (
	fewRows     = 10_000
	manyGuesses = 16
)

// fewGuesses is the most guesses in a wide input in which Look found the missing values. Each guess reads more columns.
const fewGuesses = 3

func (f *Finder) guesses(role Role) int {
	switch {
	case f.rows <= fewRows:
		return max(role.guesses, manyGuesses)
	case f.Frugal && role != Tested:
		return 0
	case f.OnlyNamesakes:
		return min(role.guesses, fewGuesses)
	default:
		return role.guesses
	}
}

// The roles. A condition's alternative costs a bit in each traced row, a value's a copy of the row, and a join key's a
// copy of the join. That of a window's key costs a sort, so it is guessed only for few rows.
var (
	Tested       = Role{guesses: 12, weight: 2}
	Carried      = Role{guesses: 8, weight: 3}
	Joined       = Role{guesses: 3, weight: 4}
	Windowed     = Role{weight: 3}
	Partitioning = Role{weight: 3, anyLabel: true}
)
