package files

// This file finds the types of the plain values in JSON records, by reading them as text.

import (
	"context"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

func (t *jsonTable) values(columns []*column) []Values {
	places := make([]Place, len(columns))
	for i, c := range columns {
		places[i] = Place{Index: c.index, Steps: t.steps[c]}
	}
	var all []Values
	for _, part := range t.file().Parts {
		all = append(all, Values{Format: source.JSON, Part: part, Places: places})
	}
	return all
}

// look makes the places that pass a test the table's columns, to be read as text.
func (t *jsonTable) look(test func(s *shape) bool) []*column {
	var columns []*column
	t.columns, t.steps = map[*shape]*column{}, map[*column][]Step{}
	t.walk(func(s *shape, path string, steps []Step) bool {
		if !test(s) {
			return true
		}
		c := &column{index: len(columns), name: path}
		columns, t.columns[s], t.steps[c] = append(columns, c), c, steps
		return false
	})
	return columns
}

// settleUnsure tells empty objects from mixtures within arrays. It takes a pass for each level that has any.
func (t *jsonTable) settleUnsure(ctx context.Context) error {
	for {
		columns := t.look(func(s *shape) bool { return s.unsure && !s.mixed() })
		if len(columns) == 0 {
			return nil
		}
		var i int
		mixed := map[int]bool{}
		const query = "SELECT DISTINCT i FROM texts WHERE NOT starts_with(v, '{')"
		if err := t.reader.pass(ctx, t.values(columns), query, []any{&i}, func() error { mixed[i] = true; return nil }); err != nil {
			return err
		}
		for s, c := range t.columns {
			if s.unsure = false; mixed[c.index] {
				s.kinds |= mixture
			}
		}
	}
}

// typeValues finds the dates among the texts and the integers too long for 64 bits, and applies the user's types.
func (t *jsonTable) typeValues(ctx context.Context) error {
	all := t.look(func(s *shape) bool { return s.mixed() || s.kinds&(objects|arrays) == 0 })
	if err := t.asked.giveTypes(all); err != nil {
		return faultAt(t.found.path, 0, "%v", err)
	}
	var surveyed, numbers, others []*column
	anyNullWords := len(t.asked.NullWords) > 0
	for s, c := range t.columns {
		c.someNumbers, c.someFloats = s.kinds&(integers|fractions) != 0, s.kinds&fractions != 0
		switch {
		case c.given != nil || s.kinds == texts || s.mixed() && anyNullWords:
			others = append(others, c)
		case c.someNumbers && !s.mixed() && (s.long || anyNullWords):
			numbers = append(numbers, c)
		default:
			delete(t.columns, s)
		}
	}
	for _, columns := range [][]*column{others, numbers} {
		slices.SortFunc(columns, func(a, b *column) int { return a.index - b.index })
		surveyed = append(surveyed, columns...)
	}
	if len(surveyed) == 0 {
		t.steps = nil
		return nil
	}
	if err := t.survey(ctx, t.values(surveyed), all); err != nil {
		return err
	}
	// The columns stay text while the chooser has them scanned, and take their types all at once.
	ch := chooser{probe: t.probe, text: t, columns: others}
	if err := ch.choose(ctx); err != nil {
		return err
	}
	for _, c := range numbers {
		if c.only(class.number) {
			ch.spellNumbers(c, ".")
		} else {
			c.typ = types.Float
			t.notes.about(c.name, roundedByFloats, excerpt(c.sample(not(class.number))))
		}
		ch.settleNulls(c)
	}
	t.steps = nil
	return nil
}
