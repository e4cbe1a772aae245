package model

// This file finds where a query's rows come from, by following each row on its own.

import (
	"slices"
	"strings"
)

// Lineage says what some rows of a result come from.
type Lineage struct {
	Steps []*Step                 // inputs first
	Times map[*Step]map[int]int64 // how often each of a step's rows is used, by its place in the step's output
	// Vague is set if a subquery reads the whole of its table. How often it does so is no part of its meaning.
	Vague bool
}

// derived is a row with those that it comes from.
type derived struct {
	Row
	step        *Step
	place       int
	from, frame []*derived
}

// Trace gives the lineage of the rows that match.
func (s *Step) Trace(matches func(Row) bool) *Lineage {
	l := &Lineage{Times: map[*Step]map[int]int64{}}
	for _, d := range l.derive(s) {
		if matches(d.Row) {
			l.use(d, []string{"g", "h"})
		}
	}
	return l
}

// use counts a row, of which some attributes are read. The frame of a window counts only if its value is.
func (l *Lineage) use(d *derived, read []string) {
	s := d.step
	l.Times[s][d.place]++
	if slices.Contains(read, "w") {
		for _, other := range d.frame {
			l.use(other, []string{s.a, s.b, s.by})
		}
	}
	below := append(slices.Clone(read), s.a, s.b, s.by)
	switch s.Kind {
	case "Select", "Agg", "Rollup":
		if below = nil; slices.Contains(read, "g") || s.Kind != "Select" {
			below = append(below, s.a)
		}
		if slices.Contains(read, "h") {
			below = append(below, s.b)
		}
	case "Window":
		if !slices.Contains(read, "w") {
			below = read
		}
	}
	for _, input := range d.from {
		l.use(input, below)
	}
}

func rowsOf(all []*derived) (rows []Row) {
	for _, d := range all {
		rows = append(rows, d.Row)
	}
	return rows
}

func those(all []*derived, test func(Row) bool) []*derived {
	return slices.DeleteFunc(slices.Clone(all), func(d *derived) bool { return !test(d.Row) })
}

func (l *Lineage) derive(s *Step) (out []*derived) {
	var in [2][]*derived
	for i, input := range s.Inputs {
		in[i] = l.derive(input)
	}
	l.Steps, l.Times[s] = append(l.Steps, s), map[int]int64{}
	give := func(r Row, from ...*derived) {
		out = append(out, &derived{Row: r, step: s, place: len(out), from: from})
	}
	rows := s.apply([2][]Row{rowsOf(in[0]), rowsOf(in[1])})
	switch s.Kind {
	case "From":
		for _, r := range rows {
			give(r)
		}
	case "Union":
		for _, d := range slices.Concat(in[0], in[1]) {
			give(d.Row, d)
		}
	case "Join":
		s.deriveJoin(in, give)
	case "Agg", "Nest", "Distinct", "Rollup":
		for i, r := range rows {
			give(r, those(in[0], func(member Row) bool {
				return s.Kind == "Rollup" && i == len(rows)-1 || get(member, s.a) == r["g"] && (s.Kind != "Distinct" || member["h"] == r["h"])
			})...)
		}
	case "Limit", "First": // each keeps the first of equal rows
		left := slices.Clone(in[0])
		for _, r := range rows {
			i := slices.IndexFunc(left, func(d *derived) bool { return alike(d.Row, r) })
			give(r, left[i])
			left = slices.Delete(left, i, i+1)
		}
	case "Sets": // the copies of a row share the rows that they were counted from
		for i, r := range rows {
			equal := func(other Row) bool { return alike(other, r) }
			switch {
			case slices.ContainsFunc(rows[:i], equal):
				give(r)
			case strings.HasPrefix(s.op, "EXCEPT"):
				give(r, those(in[0], equal)...)
			default:
				give(r, those(slices.Concat(in[0], in[1]), equal)...)
			}
		}
	case "Window":
		for i, r := range rows {
			give(r, in[0][i])
			out[i].frame = s.frameOf(in[0], i)
		}
	case "Either":
		l.Vague = l.Vague || s.op == "not in" || s.op == "all"
		for _, d := range in[0] {
			if v := get(d.Row, s.b); len(s.either([]Row{d.Row}, rowsOf(in[1]))) > 0 {
				give(d.Row, append(those(in[1], func(other Row) bool {
					k := other["k"]
					return s.op == "not in" || s.op == "all" || k != nil && v != nil && Order(k, v) == map[string]int{"count": -1}[s.op]
				}), d)...)
			}
		}
	default:
		for _, d := range in[0] {
			for _, r := range s.apply([2][]Row{{d.Row}}) {
				give(r, d)
			}
		}
	}
	return out
}

func alike(a, b Row) bool { return a["g"] == b["g"] && a["h"] == b["h"] }

func (s *Step) deriveJoin(in [2][]*derived, give func(Row, ...*derived)) {
	inner := *s
	inner.op = ""
	pairs := func(a, b Row) bool { return len(inner.join([]Row{a}, []Row{b})) > 0 }
	for _, left := range in[0] {
		switch partners := those(in[1], func(r Row) bool { return pairs(left.Row, r) }); {
		case len(partners) == 0 && (s.op == "Anti" || s.op == "Left" || s.op == "Full"):
			give(left.Row, left)
		case len(partners) > 0 && s.op == "Semi":
			give(left.Row, append(partners, left)...)
		case s.op != "Anti":
			for _, right := range partners {
				give(merge(left.Row, right.Row), left, right)
			}
		}
	}
	for _, right := range in[1] {
		if (s.op == "Right" || s.op == "Full") && len(those(in[0], func(r Row) bool { return pairs(r, right.Row) })) == 0 {
			give(right.Row, right)
		}
	}
}

// frameOf lists the other rows that the window's value for the i-th row comes from.
func (s *Step) frameOf(all []*derived, i int) (frame []*derived) {
	for j, other := range all {
		c := s.compare(other.Row, all[i].Row)
		within := map[string]bool{"max": true, "row_number": c < 0 || c == 0 && j < i, "lag": c < 0 || c == 0 && j < i}
		if inside, special := within[s.op]; j != i && get(other.Row, s.a) == get(all[i].Row, s.a) && (inside || !special && c <= 0) {
			frame = append(frame, other)
		}
	}
	if s.op == "lag" && len(frame) > 0 {
		slices.SortStableFunc(frame, func(x, y *derived) int { return s.compare(x.Row, y.Row) })
		return frame[len(frame)-1:]
	}
	return frame
}

// Monotone reports whether more rows in a table can only add rows to the result.
func (s *Step) Monotone() bool {
	own := slices.Contains([]string{"From", "Where", "Flatten", "Explode", "Select", "Union", "Distinct"}, s.Kind) ||
		s.Kind == "Join" && (s.op == "" || s.op == "Semi") || s.Kind == "Sets" && strings.HasPrefix(s.op, "INTERSECT") ||
		s.Kind == "Either" && slices.Contains([]string{"in", "exists", "count"}, s.op)
	return own && !slices.ContainsFunc(s.Inputs, func(input *Step) bool { return !input.Monotone() })
}

// Table returns the step that reads some rows.
func Table(rows []Row) *Step { return &Step{Kind: "From", rows: rows} }
