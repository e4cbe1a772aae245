package attribute

import (
	"cmp"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/whynot/change"
)

// Finder offers alternatives to the attributes that one query uses.
type Finder struct {
	*lineage
	// Discover adds alternatives that look alike, or that hold the pattern's values, to the given ones.
	Discover bool
	// Frugal leaves out the guesses that copy the rows of large inputs, for a trace that cannot prune them.
	Frugal bool
	// OnlyNamesakes is set if Look left out the attributes that are named unlike the expected ones. Each guess is
	// dear in such an input, so a use that has an alternative which holds the value gets none.
	OnlyNamesakes bool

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
}

// On inputs of at most fewRows rows in all, every role gets at least manyGuesses.
const (
	fewRows     = 10_000
	manyGuesses = 16
)

// fewGuesses is the most in a wide input that was seen to hold the missing values elsewhere. Each reads more columns.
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
// copy of the join.
var (
	Tested  = Role{guesses: 12, weight: 2}
	Carried = Role{guesses: 8, weight: 3}
	Joined  = Role{guesses: 3, weight: 4}
)

// Use is an expression of one operator.
type Use struct {
	Operator plan.Origin
	Expr     *plan.Expr
	Echoes   []*plan.Expr
	Role     Role
	// From are the columns that an alternative may be read from, and Scope all those that the text can name.
	From, Scope []plan.Column
	// Partner is the other side of a join key. An alternative with a name like its own is more likely.
	Partner *plan.Expr
}

// Swap is a use with one attribute replaced by another.
type Swap struct {
	Expr     *plan.Expr
	From, To *plan.Expr // the two paths
	Option   change.Option
}

// held is a path that an operator can write, with the attribute that it holds.
type held struct {
	path      *plan.Expr
	attribute Attribute
}

// Swaps lists the swaps of a use that are well typed and that fit accepts, the given ones first. Each place where an
// attribute is written is swapped alone, and all its places together.
func (f *Finder) Swaps(use Use, fit func(*Swap) bool) []Swap {
	if !f.Active() {
		return nil
	}
	var swaps []Swap
	written := paths(use.Expr)
	for i, path := range written {
		same := func(other *plan.Expr) bool { return other.Key() == path.Key() }
		if slices.IndexFunc(written, same) < i {
			continue
		}
		places := slices.DeleteFunc(slices.Clone(written), func(other *plan.Expr) bool { return !same(other) })
		sets := [][]*plan.Expr{places}
		for j := 0; len(places) > 1 && len(places) <= 4 && j < len(places); j++ {
			sets = append(sets, places[j:j+1])
		}
		guesses, placed := 0, false
		for _, alternative := range f.alternatives(use, path) {
			if alternative.weight > 1 && (guesses >= f.guesses(use.Role) || placed && f.OnlyNamesakes) {
				break
			}
			before := len(swaps)
			for _, set := range sets {
				if swap, ok := use.swap(set, alternative); ok && fit(&swap) {
					swaps = append(swaps, swap)
				}
			}
			if len(swaps) > before {
				guesses, placed = guesses+1, placed || alternative.weight == 1 && alternative.score > 0
			}
		}
	}
	slices.SortStableFunc(swaps, func(a, b Swap) int { return a.Option.Weight - b.Option.Weight })
	return swaps
}

// paths lists the longest paths that the user wrote in an expression, once for each place.
func paths(e *plan.Expr) []*plan.Expr {
	var found []*plan.Expr
	var search func(*plan.Expr)
	search = func(e *plan.Expr) {
		root, _, isPath := e.Path()
		if !isPath {
			for _, arg := range e.Args {
				search(arg)
			}
		} else if e.Span.Known() && !root.Lifted && !slices.ContainsFunc(found, func(p *plan.Expr) bool { return p.Span == e.Span }) {
			found = append(found, e)
		}
	}
	search(e)
	return found
}

type alternative struct {
	path   *plan.Expr
	weight int
	score  float64 // 0 for a given one
}

func (a alternative) unlikeness() float64 {
	if a.score == 0 {
		return 0
	}
	return 1 / a.score
}

// alternatives lists what could stand for a path, the likeliest first. A given group also applies to the start of the
// path: if retweeted may be quoted, then retweeted.count may be quoted.count.
func (f *Finder) alternatives(use Use, path *plan.Expr) []alternative {
	var found []alternative
	var rest []string
	for start := path; ; start = start.Args[0] {
		for _, a := range f.origins(start) {
			seen := map[key]bool{a.key(): true}
			for _, h := range f.offered(use.From) {
				if seen[h.attribute.key()] || h.attribute.Scan != a.Scan && h.attribute.Scan.Source == a.Scan.Source {
					continue
				}
				seen[h.attribute.key()] = true
				if alt, ok := f.judge(use, a, h, rest); ok {
					found = append(found, alt)
				}
			}
		}
		if start.Op != plan.OpField {
			break
		}
		rest = append([]string{start.Name}, rest...)
	}
	slices.SortStableFunc(found, func(a, b alternative) int {
		return cmp.Or(a.weight-b.weight, cmp.Compare(a.unlikeness(), b.unlikeness()))
	})
	seen := map[string]bool{path.Key(): true}
	return slices.DeleteFunc(found, func(alt alternative) bool {
		repeated := seen[alt.path.Key()]
		seen[alt.path.Key()] = true
		return repeated
	})
}

func (f *Finder) judge(use Use, a Attribute, h held, rest []string) (alternative, bool) {
	alt := alternative{path: h.path, weight: 1}
	for _, name := range rest {
		var err error
		if alt.path, err = plan.Field(alt.path, name); err != nil {
			return alt, false
		}
	}
	if f.given(a, h.attribute) {
		return alt, true
	}
	if !f.Discover || len(rest) > 0 {
		return alt, false
	}
	if alt.score = f.likeness(a, h.attribute); alt.score == 0 {
		return alt, false
	}
	if use.Partner != nil {
		alt.score += 4 * similarName(use.Partner.Uncast().Name, h.path.Name)
	}
	if use.Role != Carried || !f.sighted(a, h.attribute, use.Operator.Kind == "Flatten") {
		alt.weight = use.Role.weight
	}
	return alt, use.Role != Joined || a.Type.Kind == h.attribute.Type.Kind
}

// offered lists the paths into some columns, the shortest first.
func (f *Finder) offered(columns []plan.Column) []held {
	var all []held
	for _, c := range columns {
		if _, ok := f.reachable[c.ID]; !ok {
			f.reachable[c.ID] = f.inside(c.Ref())
		}
		all = append(all, f.reachable[c.ID]...)
	}
	depth := func(h held) int {
		n := 0
		for e := h.path; e.Op == plan.OpField; e = e.Args[0] {
			n++
		}
		return n
	}
	slices.SortStableFunc(all, func(a, b held) int { return depth(a) - depth(b) })
	return all
}

func (f *Finder) inside(path *plan.Expr) []held {
	var all []held
	for _, a := range f.origins(path) {
		all = append(all, held{path, a})
	}
	for i := range path.Type.Fields {
		all = append(all, f.inside(plan.Part(path, i))...)
	}
	return all
}
