package attribute

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/types"
)

// likeness scores how easily b is mistaken for a, by type, shape, name and position. It is 0 if b cannot stand for a.
func (f *Finder) likeness(a, b Attribute) float64 {
	shape := similarShape(a.Type, b.Type)
	if shape == 0 {
		return 0
	}
	from, to := a.names(), b.names()
	score := 3*shape + 4*similarName(from[len(from)-1], to[len(to)-1])
	if a.Scan != b.Scan {
		return score
	}
	// Siblings are the likeliest slips, and the nearer the likelier; then cousins.
	shared := 0
	for shared < min(len(from), len(to))-1 && from[shared] == to[shared] {
		shared++
	}
	apart := len(from) + len(to) - 2*shared - 2
	gap := f.place(a) - f.place(b)
	return score + 1 + 2/float64(1+apart) + 1/float64(1+max(gap, -gap))
}

// place numbers the attributes of an input in the schema's order.
func (f *Finder) place(a Attribute) int {
	if _, ok := f.places[a.key()]; !ok {
		f.places[a.key()] = 0
		for i, each := range attributesOf(a.Scan) {
			f.places[each.key()] = i
		}
	}
	return f.places[a.key()]
}

// similarShape is 1 for equal types, and 0 for types of which one cannot stand for the other.
func similarShape(a, b *types.Type) float64 {
	switch {
	case a.Kind == types.KindNull && b.Kind != types.KindNull:
		return 0.3
	case a.Numeric() && b.Numeric() || a.Temporal() && b.Temporal():
		if a.Kind == b.Kind {
			return 1
		}
		return 0.4
	case a.Kind != b.Kind || b.Kind == types.KindNull:
		return 0
	case a.Elem != nil:
		return similarShape(a.Elem, b.Elem)
	case a.Kind == types.KindStruct:
		shared := 0
		for _, f := range a.Fields {
			if _, ok := b.Field(f.Name); ok {
				shared++
			}
		}
		// Even structs with no field in common can be confused, since a name that Flatten lacks finds an outer column.
		return max(0.01, 2*float64(shared)/float64(len(a.Fields)+len(b.Fields)))
	default:
		return 1
	}
}

// similarName is the share of three-letter runs that two names have in common.
func similarName(a, b string) float64 {
	runs := func(name string) []string {
		letters := []rune(" " + strings.ToLower(strings.ReplaceAll(name, "_", " ")) + " ")
		var all []string
		for i := 0; i+3 <= len(letters); i++ {
			all = append(all, string(letters[i:i+3]))
		}
		slices.Sort(all)
		return slices.Compact(all)
	}
	ours, theirs, shared := runs(a), runs(b), 0
	for _, run := range ours {
		if _, ok := slices.BinarySearch(theirs, run); ok {
			shared++
		}
	}
	return 2 * float64(shared) / float64(max(1, len(ours)+len(theirs)))
}
