package attribute

// This file searches the inputs for the values that the pattern asks for.

import (
	"context"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/why/hold"
	"github.com/wherefore-kernel/wherefore/internal/why/pattern"
)

// maxProbes is the most tests in one pass over an input. Each looks for one value in one attribute.
const maxProbes = 4000

// manyAttributes is the number past which large inputs are first searched by name.
const manyAttributes = 100

// Sighting says where the inputs hold a value that the pattern asks for.
type Sighting struct {
	Clue     pattern.Clue
	Expected []Attribute // where the query takes that part of its result from
	Found    []Attribute
}

// Held reports whether an attribute that the query reads holds the value.
func (s Sighting) Held() bool { return slices.ContainsFunc(s.Expected, s.has) }

func (s Sighting) has(a Attribute) bool {
	return slices.ContainsFunc(s.Found, func(found Attribute) bool { return found.key() == a.key() })
}

// Look finds the attributes that hold each clue's value, in one pass over each input. It looks only once.
//
// That pass reads nearly all of an input. So where the inputs are wide and large, it first reads the attributes that have
// the expected one's name, and stops there if those account for the missing values.
func (f *Finder) Look(ctx context.Context, session *lazy.Session, clues []pattern.Clue) ([]Sighting, error) {
	if f.sightings != nil {
		return f.sightings, nil
	}
	sightings := []Sighting{}
	for _, clue := range clues {
		if expected := f.origins(clue.Column.Ref(), clue.Path...); len(expected) > 0 {
			sightings = append(sightings, Sighting{Clue: clue, Expected: expected})
		}
	}
	attributes := 0
	for _, scan := range f.scans {
		attributes += len(attributesOf(scan))
	}
	passes := []func(Sighting, Attribute) bool{func(Sighting, Attribute) bool { return true }}
	if attributes > manyAttributes && hold.Worth(f.root) {
		passes = []func(Sighting, Attribute) bool{Sighting.namesake, func(s Sighting, a Attribute) bool { return !s.namesake(a) }}
	}
	for i, wanted := range passes {
		if f.OnlyNamesakes = i > 0 && misplaced(sightings); f.OnlyNamesakes {
			break
		}
		f.rows = 0
		for _, scan := range f.scans {
			if err := f.lookIn(ctx, session, scan, sightings, wanted); err != nil {
				return nil, err
			}
		}
	}
	f.sightings = sightings
	return sightings, nil
}

// namesake reports whether an attribute's last name is that of an expected one.
func (s Sighting) namesake(a Attribute) bool {
	last := func(a Attribute) string { names := a.names(); return names[len(names)-1] }
	return slices.ContainsFunc(s.Expected, func(e Attribute) bool { return strings.EqualFold(last(e), last(a)) })
}

// misplaced reports whether every value was found, and some value only where the query does not look.
func misplaced(sightings []Sighting) bool {
	return !slices.ContainsFunc(sightings, func(s Sighting) bool { return len(s.Found) == 0 }) &&
		slices.ContainsFunc(sightings, func(s Sighting) bool { return !s.Held() })
}

func (f *Finder) lookIn(ctx context.Context, session *lazy.Session, scan *plan.Scan, sightings []Sighting, wanted func(Sighting, Attribute) bool) error {
	calls := []plan.Item{plan.Compute("rows", plan.Must(plan.OpCountRows))}
	var record []func()
	for _, own := range []bool{true, false} {
		for _, a := range attributesOf(scan) {
			for i := range sightings {
				s := &sightings[i]
				expected := slices.ContainsFunc(s.Expected, func(e Attribute) bool { return e.key() == a.key() })
				if expected != own || !wanted(*s, a) || !own && (a.Type.Nested() || similarShape(s.Expected[0].Type, a.Type) == 0 || len(calls) >= maxProbes) {
					continue
				}
				if test, err := anywhere(a.column(), a.Path[1:], s.Clue); err == nil {
					calls = append(calls, plan.Compute("found", plan.Must("bool_or", test)))
					record = append(record, func() { s.Found = append(s.Found, a) })
				}
			}
		}
	}
	totals, err := session.Totals(ctx, scan, calls...)
	if err != nil {
		return err
	}
	f.rows += totals[0].(int64)
	for i, found := range totals[1:] {
		if found == true {
			record[i]()
		}
	}
	return nil
}

func (a Attribute) column() *plan.Expr {
	columns := a.Scan.Columns()
	return columns[slices.IndexFunc(columns, func(c plan.Column) bool { return c.Name == a.Path[0] })].Ref()
}

// anywhere tests the clue at a path below a value, in every member of the lists on the way.
func anywhere(value *plan.Expr, steps []string, clue pattern.Clue) (*plan.Expr, error) {
	if len(steps) == 0 {
		return clue.Test(value)
	}
	if steps[0] != members {
		field, err := plan.Field(value, steps[0])
		if err != nil {
			return nil, err
		}
		return anywhere(field, steps[1:], clue)
	}
	member := plan.NewColumn("member", plan.Member(value.Type))
	test, err := anywhere(member.Ref(), steps[1:], clue)
	if err != nil {
		return nil, err
	}
	return plan.Call(plan.OpGt, plan.CountMembers(value, member, test), plan.Int(0))
}
