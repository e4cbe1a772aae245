package profile

// This file judges which columns are keys to each other.

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/types"
)

// NoLink is the Link of two columns that nobody would join.
var NoLink = math.Inf(1)

// Link says how surprising a join on two columns would be, in bits. It is 0 for a foreign key whose name says so.
func (d *Data) Link(a, b *Column) float64 {
	if a == nil || b == nil || !a.Unique() && !b.Unique() && !slices.Equal(a.words, b.words) {
		return NoLink
	}
	cost, known := d.links[[2]*Column{a, b}]
	if !known {
		cost = min(refers(a, b), refers(b, a))
		d.links[[2]*Column{a, b}], d.links[[2]*Column{b, a}] = cost, cost
	}
	return cost
}

// refers takes one column for a reference to the other.
//
// That its values lie among the other's says much of text, and little of numbers: any small ids lie among those of a larger table.
func refers(from, to *Column) float64 {
	if !keyLike(from) || !keyLike(to) {
		return NoLink
	}
	namesakes := slices.Equal(from.words, to.words)
	named := namesakes && (len(from.stems) > 0 || !from.Unique()) || to.Unique() && (overlap(from.stems, to.stems) || overlap(from.stems, stems(to.Table.Name)))
	if !named && !to.Unique() {
		return NoLink
	}
	shared, whole := from.Shared(to.Values), from.Table.Whole && to.Table.Whole
	contained := 10*shared >= 8*len(from.Distinct)
	switch {
	case named && (contained || !whole && Alike(from.Type, to.Type)) && to.Unique():
		return 0
	case named && (contained || 10*shared >= 3*len(from.Distinct) || !whole && Alike(from.Type, to.Type)):
		return 1.5
	case !contained || shared < 2:
		return NoLink
	case from.Type.Kind == types.KindText && to.Type.Kind == types.KindText:
		return 1
	case shared >= 20 && 10*shared >= 9*len(to.Distinct):
		return 1
	case len(to.stems) == len(to.words): // its name does not say that it is a key
		return NoLink
	default:
		return 5
	}
}

func keyLike(c *Column) bool {
	return Plain(c.Type) && c.Type.Kind != types.KindFloat && c.Type.Kind != types.KindBool && len(c.Distinct) > 0
}

var word = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+|\pL+|\d+`)

// Words splits a name, in lower case, and leaves out the prefix of a name such as l_orderkey.
func Words(name string) []string {
	if prefix, rest, ok := strings.Cut(name, "_"); ok && len(prefix) <= 2 && len(rest) > 2 && !strings.EqualFold(prefix, "id") {
		name = rest
	}
	words := word.FindAllString(name, -1)
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	return words
}

// stems lists the words of a name that say what it is about.
func stems(name string) []string {
	return slices.DeleteFunc(Words(name), func(w string) bool {
		return len(w) < 3 || slices.Contains([]string{"uid", "key", "code", "num", "number"}, w)
	})
}

// overlap reports whether two lists have a word in common, give or take its ending.
func overlap(a, b []string) bool {
	for _, x := range a {
		for _, y := range b {
			if n := max(4, min(len(x), len(y))-1); x == y || len(x) >= n && len(y) >= n && x[:n] == y[:n] {
				return true
			}
		}
	}
	return false
}

// Akin reports whether two names have a word in common.
func Akin(a, b string) bool { return overlap(stems(a), stems(b)) }
