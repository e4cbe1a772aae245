package search

// This file weeds out the repairs that have a needless step, and those that only spell another in other words.

import (
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
	"github.com/wherefore-kernel/wherefore/internal/why/symptom"
)

// needsAll reports whether an attempt is further from the goal without any one of its steps, or any one option that a trace proposed.
func (s *searcher) needsAll(a *attempt) bool {
	asNear := func(frame *lazy.Frame, err error) bool {
		less := &attempt{frame: frame}
		return err == nil && frame != a.frame && s.plan(less) == nil && s.goal.judge(s, less) == nil && less.distance <= a.distance
	}
	for _, at := range a.steps() {
		if at != a && asNear(a.frame.Edited(undone(at.parent.frame, at.frame, a.frame))) || at == a && a.parent.distance <= a.distance {
			return false
		}
		for i := 0; len(at.setting) > 1 && at.Rule == tracedRule && i < len(at.setting); i++ {
			fewer, err := slices.Delete(slices.Clone(at.setting), i, i+1).Apply(s.query, s.root)
			if err == nil && at != a {
				fewer, err = a.frame.Edited(undone(fewer, at.frame, a.frame))
			}
			if asNear(fewer, err) {
				return false
			}
		}
	}
	return true
}

// undone gives the edits that take a step out of a query which has had others since. It leaves what those have touched.
func undone(before, after, last *lazy.Frame) []lazy.Edit {
	return undoing(before, after, last, map[*lazy.Frame]bool{})
}

func undoing(before, after, last *lazy.Frame, seen map[*lazy.Frame]bool) (edits []lazy.Edit) {
	if seen[last] {
		return nil
	}
	seen[last] = true
	was, is, now := before.Call(), after.Call(), last.Call()
	if before == after || len(was.Texts) != len(is.Texts) || len(is.Texts) != len(now.Texts) || !before.SameCall(after) || is.Name != now.Name {
		return nil
	}
	was, is, now = was.Inlined(), is.Inlined(), now.Inlined()
	for i, text := range is.Texts {
		both, fit := udiff.Merge(udiff.Strings(text, was.Texts[i]), udiff.Strings(text, now.Texts[i]))
		if merged, err := udiff.Apply(text, both); fit && err == nil && merged != now.Texts[i] {
			edits = append(edits, lazy.Edit{Call: last, Span: plan.Span{Arg: i, End: len(last.Call().Texts[i])}, Text: merged, Tables: true})
		}
	}
	if was.Name != is.Name && len(was.Inputs) == len(is.Inputs) && len(is.Texts) > 0 {
		edits = append(edits, lazy.Edit{Call: last, Name: was.Name})
	}
	for i := 0; len(was.Inputs) == len(is.Inputs) && len(is.Inputs) == len(now.Inputs) && i < len(is.Inputs); i++ {
		edits = append(edits, undoing(was.Inputs[i], is.Inputs[i], now.Inputs[i], seen)...)
	}
	return edits
}

// extends reports whether a repair makes all the changes of another, and more.
func extends(larger, smaller change.Setting) bool {
	return len(larger) > len(smaller) && !slices.ContainsFunc(smaller, func(o *change.Option) bool {
		return !slices.ContainsFunc(larger, func(p *change.Option) bool {
			return o.Choice.Operator == p.Choice.Operator && o.Choice.Before == p.Choice.Before && o.After == p.After
		})
	})
}

// thinnings is how many other databases tell repairs apart.
const thinnings = 8

// alike reports whether two attempts also agree on the tables with some of their rows left out. Where those are too large to tell,
// it reports false.
func (s *searcher) alike(a, b *attempt) bool {
	for i := range thinnings {
		if x, y := s.behaviour(a, i), s.behaviour(b, i); x == 0 || x != y {
			return false
		}
	}
	return true
}

// behaviour is the print of an attempt's result on thinned tables, or 0.
func (s *searcher) behaviour(a *attempt, seed int) uint64 {
	if thinned, held := s.data.Thinned(a.root, seed); held && a.thinned[seed] == 0 {
		if rows, _, err := s.fetchLocal(thinned, mostFetched); err == nil {
			columns, _ := plan.Result(a.root) // it has run
			a.thinned[seed] = symptom.Of(lazy.Table{Columns: columns, Rows: rows}).Print()
		}
	}
	return a.thinned[seed]
}
