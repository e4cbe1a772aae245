package search

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/why/attribute"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

// shownPlaces is how many other attributes a note names.
const shownPlaces = 3

// lastResort takes over when no traced change explains the absence. It gives the guesses that work, or else notes on why none can.
func (e *explainer) lastResort() (found []candidate, notes []string, err error) {
	end := progress.Step(e.ctx, "Looking for near values")
	sightings, err := e.finder.Look(e.ctx, e.query.Session(), e.question.Clues)
	if err == nil {
		notes, err = e.lacking(sightings)
	}
	if end(); err != nil || len(notes) > 0 {
		return nil, notes, err
	}
	found, cuts, err := e.guess()
	switch e.cuts = append(e.cuts, cuts...); {
	case err != nil || len(found)+len(e.standIns()) > 0:
		return found, nil, err
	case len(sightings) > 1:
		return nil, []string{"The inputs hold each value of the pattern, but no change that was tried brings them together in one answer. " +
			"Try a pattern with fewer values."}, nil
	default:
		return nil, []string{"No change that was tried gives a row that matches."}, nil
	}
}

// lacking says which input lacks which value, and what it has instead.
func (e *explainer) lacking(sightings []attribute.Sighting) ([]string, error) {
	var notes []string
	for _, s := range sightings {
		if s.Held() || slices.ContainsFunc(s.Expected, unwritten) {
			continue
		}
		s.Found = slices.DeleteFunc(slices.Clone(s.Found), unwritten)
		var places, near []string
		for _, a := range s.Expected {
			values, err := attribute.Near(e.ctx, e.query.Session(), a, s.Clue.Value)
			if err != nil {
				return nil, err
			}
			places, near = append(places, a.Where()), append(near, values...)
		}
		note := fmt.Sprintf("No value of %s matches %s.", strings.Join(slices.Compact(places), " or of "), s.Clue)
		if len(near) > 0 {
			note += " Near values: " + strings.Join(slices.Compact(near), ", ") + "."
		}
		if len(s.Found) > 0 {
			elsewhere := lists.Map(s.Found[:min(len(s.Found), shownPlaces)], attribute.Attribute.Where)
			note += " It does occur as " + strings.Join(elsewhere, ", and as ") + "."
		}
		notes = append(notes, note)
	}
	return notes, nil
}

// unwritten reports whether an attribute is in a table that the user never named, such as those behind an outcome.
func unwritten(a attribute.Attribute) bool {
	kind := a.Scan.Origin().Kind
	return kind != "Read" && kind != "From"
}

// standIns names the frames within the query that have no code to change.
func (s *searcher) standIns() (notes []string) {
	for _, call := range s.query.StandIns() {
		note := call.Code() + " was taken as it is, with no change to its operators and no swap of its attributes. " +
			"Ask about the query that it came from, or Write it to a file and Read that."
		if call.Call().Name != "From" && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return notes
}

// displaced says why a DISTINCT ON is blamed, which its repair does not show.
func displaced(found []candidate) (notes []string) {
	for _, c := range found {
		for _, o := range c.setting {
			note := o.Choice.Before + " keeps only the first row of each key, and another row comes before the one that is needed. " +
				"To keep that one instead, sort the rows otherwise or filter them first."
			if o.Choice.Operator.Kind == "Distinct" && o.Kind == change.Drop && !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	return notes
}
