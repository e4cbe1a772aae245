package search

// This file makes an edited query of a step, and says which operators of the original that changes.

import (
	"math"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
	"github.com/wherefore-kernel/wherefore/internal/why/outline"
	"github.com/wherefore-kernel/wherefore/internal/why/slip"
	"github.com/wherefore-kernel/wherefore/internal/why/symptom"
)

// step is an edit by a rule, or else a setting from the trace or the audit, which applies only to the query as it was written.
type step struct {
	slip.Edit
	setting change.Setting
	cause   string // the message of the finding that it mends
}

// attempt is the query after some steps.
type attempt struct {
	parent *attempt // nil for the query as it was written
	step
	// Over all its steps: their number, their cost, their hope, how many have a tuned constant, and the logarithm of the number of
	// attempts that were as likely.
	depth, tuned       int
	cost, hope, leeway float64

	frame *lazy.Frame
	root  plan.Node
	parts []lazy.Part
	held  plan.Node // gives its rows without a run, if a trial has fetched them all

	distance float64 // from the goal, as a trial shows it
	symptom  *symptom.Symptom
	print    uint64 // of the trial's result
	thinned  [thinnings]uint64

	changes        change.Setting // once they are described
	checked        bool           // verify has run
	reaches        bool
	clears         bool // no unwanted row is left
	left           int  // the rows that a trial for unwanted ones gives
	added, removed Range
	wrong          int64
	pair           []int // see witness.Case
}

// next returns the attempt that takes one more step, which has so many rivals. It is not yet made.
func (a *attempt) next(st step, rivals int) *attempt {
	n := &attempt{parent: a, step: st, depth: a.depth + 1, tuned: a.tuned, cost: a.cost + st.Cost, hope: a.hope + min(st.Hope, 4), leeway: a.leeway}
	if st.Tuned {
		n.tuned++
	}
	if st.cause == "" && (st.Hope < slip.Closing || st.Among > 0) {
		n.leeway += math.Log2(float64(max(1, rivals, st.Among)))
	}
	return n
}

// steps lists the attempts that lead to this one, which comes last.
func (a *attempt) steps() (all []*attempt) {
	for ; a.parent != nil; a = a.parent {
		all = append(all, a)
	}
	slices.Reverse(all)
	return all
}

// mends returns the message of the finding that the attempt mends, if any.
func (a *attempt) mends() string {
	if a.parent == nil {
		return ""
	}
	return a.steps()[0].cause
}

// edited makes the attempt's last step.
func (s *searcher) edited(a *attempt) (*lazy.Frame, error) {
	if a.setting != nil {
		return a.setting.Apply(s.query, s.root)
	}
	return a.parent.frame.Edited(a.Patch.Edits())
}

// plan fails for an attempt that is ill typed.
func (s *searcher) plan(a *attempt) (err error) {
	a.root, a.parts, err = a.frame.Parts(s.ctx)
	return err
}

// changes describes an attempt as a setting of the original's operators. Those of rules have no edits, since each may build on the last.
func (s *searcher) changes(a *attempt) (setting change.Setting) {
	if a.changes != nil {
		return a.changes
	}
	operators := plan.NewGraph(s.root).Operators()
	for _, at := range a.steps() {
		earlier := len(setting)
		setting = append(setting, at.setting...)
		for _, piece := range at.Patch {
			// A change to what an earlier step wrote is shown as a part of that.
			if i := slices.IndexFunc(setting[:earlier], func(o *change.Option) bool { return a.rewrites(piece, o.After) }); i >= 0 {
				merged := *setting[i]
				merged.After = strings.Replace(merged.After, piece.Before, piece.After, 1)
				setting[i] = &merged
			} else if piece.Before != "" || piece.After != "" {
				choice := &change.Choice{Operator: blamed(operators, piece), Before: piece.Before}
				setting = append(setting, &change.Option{Choice: choice, After: piece.After, Kind: change.Reshape, At: placeOf(piece)})
			}
		}
	}
	a.changes = setting
	return setting
}

// placeOf gives the position at which a piece starts to change the text.
func placeOf(piece outline.Piece) site.Position {
	if len(piece.Edits) == 0 {
		return site.Position{}
	}
	return piece.Call.PositionOf(piece.Edits[0].Span)
}

// rewrites reports whether a piece changes some text of SQL, which the attempt then no longer has.
func (a *attempt) rewrites(piece outline.Piece, text string) bool {
	return piece.Before != "" && piece.After != "" && a.frame.SameCall(piece.Call) && strings.Count(text, piece.Before) == 1 &&
		!strings.Contains(strings.Join(a.frame.Call().Texts, "\n"), text)
}

// blamed finds the operator of the original that a piece changes, or that stands nearest to what it adds. One of the piece's own kind
// in its own block comes before any other.
func blamed(operators []plan.Operator, piece outline.Piece) plan.Origin {
	const otherKind = 1 << 24
	best, least := operators[len(operators)-1].Origin, math.MaxInt
	var moved []udiff.Edit
	for _, op := range operators {
		call := change.Call(op.Origin)
		if call == nil || !call.SameCall(piece.Call) {
			continue
		}
		gap, near := 0, true
		if op.Span.Known() && piece.At.Known() && op.Span.Arg == piece.At.Arg {
			if moved == nil {
				moved = udiff.Strings(piece.Call.Call().Texts[piece.At.Arg], call.Call().Texts[op.Span.Arg])
			}
			at := formerly(moved, piece.At.Start)
			gap = max(op.Span.Start-at, at+1-op.Span.End, 0)
			near = !piece.Block.Known() || op.Span.End > formerly(moved, piece.Block.Start) && op.Span.Start < formerly(moved, piece.Block.End)
		}
		if op.Kind == "Window" && gap == 0 {
			gap = -1
		} else if op.Kind != piece.Kind || !near {
			gap += otherKind
		}
		if gap < least {
			best, least = op.Origin, gap
		}
	}
	return best
}

// formerly returns where an offset in an edited text was, given the edits that lead back to the original.
func formerly(back []udiff.Edit, offset int) int {
	at := offset
	for _, e := range back {
		if e.Start < offset {
			at += len(e.New) - (min(e.End, offset) - e.Start)
		}
	}
	return at
}
