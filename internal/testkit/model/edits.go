package model

// This file lists the changes that a repair may make.

import "slices"

var counterpart = map[string]string{
	"a": "b", "b": "a", "p": "q", "q": "p", "l": "m", "m": "l", "k": "j", "j": "k", "c": "d", "d": "c", "e.v": "e.w", "e.w": "e.v",
}

// Edit is one admissible change of a step.
type Edit struct {
	Of, To *Step
	Swap   bool
}

// Edits lists those of the step and of its inputs.
func (s *Step) Edits() []Edit {
	var all []Edit
	add := func(swap bool, change func(*Step)) {
		to := *s
		change(&to)
		all = append(all, Edit{Of: s, To: &to, Swap: swap})
	}
	if other, ok := counterpart[s.a]; ok {
		add(true, func(to *Step) { to.a = other })
	}
	if other, ok := counterpart[s.b]; ok {
		add(true, func(to *Step) { to.b = other })
	}
	switch s.Kind {
	case "Where":
		add(false, func(to *Step) { to.op = "true" })
		for n := int64(-1); n <= 3*domain && (n <= domain || s.a == "h" || s.a == "w"); n++ {
			add(false, func(to *Step) { to.n = n })
			if !slices.Contains(comparisonOps, s.op) {
				add(false, func(to *Step) { to.m = n })
			}
			if s.op == "between" {
				add(false, func(to *Step) { to.n, to.m = n, n+s.m-s.n })
			}
		}
		for _, op := range comparisonOps {
			if slices.Contains(comparisonOps, s.op) {
				add(false, func(to *Step) { to.op = op })
			}
		}
	case "Explode":
		add(false, func(to *Step) { to.op = "outer" })
	case "Window":
		add(false, func(to *Step) { to.descending = !s.descending })
		if other, ok := counterpart[s.by]; ok {
			add(true, func(to *Step) { to.by = other })
		}
	case "First":
		add(false, func(to *Step) { to.op = "whole" })
	case "Either":
		for _, e := range s.cond.Edits() {
			if e.To.op == s.cond.op || e.To.op == "true" { // beside an OR, only a comparison's constant changes
				add(e.Swap, func(to *Step) { to.cond = e.To })
			}
		}
	case "Join":
		for _, op := range map[string][]string{"": {"Left", "Right", "Full"}, "Left": {"Full"}, "Right": {"Full"}}[s.op] {
			add(false, func(to *Step) { to.op = op })
		}
		if s.cond != nil {
			for _, e := range s.cond.Edits() {
				add(e.Swap, func(to *Step) { to.cond = e.To })
			}
		}
	case "Limit":
		add(false, func(to *Step) { to.n = 1000 })
	}
	for _, input := range s.Inputs {
		all = append(all, input.Edits()...)
	}
	return all
}

// Tunes reports whether the edit changes a constant at or below one of some steps.
func (e Edit) Tunes(steps []*Step) bool {
	was, is := e.Of, e.To
	if was.cond != nil {
		was, is = was.cond, is.cond
	}
	var holds func(*Step) bool
	holds = func(s *Step) bool { return s == e.Of || slices.ContainsFunc(s.Inputs, holds) }
	return was.Kind == "Where" && (was.n != is.n || was.m != is.m) && slices.ContainsFunc(steps, holds)
}

// Totals lists the steps whose aggregates an attribute of the step's rows is computed from.
func (s *Step) Totals(attribute string) (totals []*Step) {
	switch {
	case s.Kind == "Window" && attribute == "w":
		if attribute = s.by; s.op == "sum" || s.op == "max" {
			totals = []*Step{s}
		}
	case !slices.Contains([]string{"Select", "Agg", "Rollup", "Nest"}, s.Kind):
	case attribute == "g":
		attribute = s.a
	case s.Kind == "Select" || s.Kind == "Nest":
		attribute = s.b
	default:
		attribute, totals = s.b, []*Step{s}
	}
	for _, input := range s.Inputs {
		totals = append(totals, input.Totals(attribute)...)
	}
	return totals
}
