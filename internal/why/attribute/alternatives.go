package attribute

// This file lists the attributes that could stand for one, and ranks them.

import (
	"cmp"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// held is a path that an operator can write, with the attribute that it holds.
type held struct {
	path      *plan.Expr
	attribute Attribute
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
	if alt.score = f.likeness(a, h.attribute); alt.score == 0 && use.Role.anyLabel && labels(a) && labels(h.attribute) {
		alt.score = 1
	}
	if alt.score == 0 {
		return alt, false
	}
	if use.Partner != nil {
		if f.rows > fewRows && use.Effort <= 1 && farFetched(use, h) {
			f.Unguessed = true
			return alt, false
		}
		alt.score += 4 * similarName(use.Partner.Uncast().Name, h.path.Name)
	}
	if use.Role != Carried || !f.sighted(a, h.attribute, use.Operator.Kind == "Flatten") {
		alt.weight = use.Role.weight
	}
	return alt, use.Role != Joined || a.Type.Kind == h.attribute.Type.Kind
}

// farFetched reports whether a join's keys are named after each other, and a guess after neither. Such guesses mostly have few values, and
// pair very many rows. Names as short as id say nothing.
func farFetched(use Use, h held) bool {
	const alike, unlike, short = 0.4, 0.25, 3
	own, partner := use.Expr.Uncast().Name, use.Partner.Uncast().Name
	return min(len(own), len(partner)) > short && similarName(own, partner) >= alike && similarName(partner, h.path.Name) <= unlike
}

// labels reports whether an attribute is of a type by which people divide rows.
func labels(a Attribute) bool {
	return a.Type.Kind == types.KindInt || a.Type.Kind == types.KindText || a.Type.Kind == types.KindDate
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

// sighted reports whether b holds a wanted value at the place where the query looks for it in a. If b is to be
// flattened, it may also hold the value under a name that the query now finds outside a.
func (f *Finder) sighted(a, b Attribute, flattened bool) bool {
	for _, s := range f.sightings {
		for _, expected := range s.Expected {
			if flattened && s.has(b.below(expected.Path...)) {
				return true
			}
			if len(expected.Path) < len(a.Path) {
				continue
			}
			start := Attribute{Scan: expected.Scan, Path: expected.Path[:len(a.Path)]}
			if start.key() == a.key() && s.has(b.below(expected.Path[len(a.Path):]...)) {
				return true
			}
		}
	}
	return false
}
