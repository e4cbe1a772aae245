package rewrite

// This file keeps out of a part the rows that a join in the finish can match in no scenario.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// bound says that only those rows of a cut's input matter that equal some row of another part.
type bound struct {
	by         *Cut
	join       *plan.Join
	conditions []*plan.Expr // over the input and the other's plain columns
}

// Trimmed is the input without the rows that the finish would drop. The parts of all earlier cuts must have their rows.
func (c *Cut) Trimmed() plan.Node {
	input := c.Input
	for _, b := range c.bounds {
		input = compose.Join(plan.Semi, input, b.by.Part.ScanRows(), b.conditions...)
	}
	return input
}

// trim bounds one side of each join by the other, and puts each cut after those that bound it.
//
// It is sound for a side whose unmatched rows the join drops. NOT IN reads those for their NULLs, and a part that the finish
// scans twice may need them elsewhere.
func (w *rewriter) trim() {
	for _, join := range plan.Find[*plan.Join](w.Finish) {
		left := join.Type == plan.Inner || join.Type == plan.Semi
		right := left || join.Type == plan.Left || join.Type == plan.Anti
		// Where either will do, a side that keeps all its table's rows is the one with rows to lose.
		if done := left && w.bind(join, join.Left, join.Right, unfiltered); right && !done {
			w.bind(join, join.Right, join.Left, func(*Cut) bool { return true })
		}
	}
	var ordered []*Cut
	var place func(*Cut)
	place = func(c *Cut) {
		for _, b := range c.bounds {
			place(b.by)
		}
		if !slices.Contains(ordered, c) {
			ordered = append(ordered, c)
		}
	}
	for _, c := range w.Cuts {
		place(c)
	}
	w.Cuts = ordered
}

func unfiltered(c *Cut) bool { return !plan.HasNode(c.Input, plan.Is[*plan.Filter]) }

// bind bounds the cut below one side of a join, if it is worth that, by the join's equalities. It reports whether it did.
func (w *rewriter) bind(join *plan.Join, side, other plan.Node, worth func(*Cut) bool) (did bool) {
	for _, c := range join.Conditions {
		for i := 0; (c.Op == plan.OpEq || c.Op == plan.OpSame) && i < 2; i++ {
			cut, own := w.keysOf(side, c.Args[i:i+1], true)
			by, theirs := w.keysOf(other, c.Args[1-i:2-i], false)
			if cut == nil || by == nil || !worth(cut) || by.needs(cut) || by.Input == cut.Input || w.scans(cut) > 1 || w.scans(by) > 1 {
				continue
			}
			if fallible(own[0]) || fallible(theirs[0]) { // it might fail for a row that the finish never brings to the join
				continue
			}
			at := slices.IndexFunc(cut.bounds, func(b bound) bool { return b.by == by && b.join == join })
			if at < 0 {
				at, cut.bounds = len(cut.bounds), append(cut.bounds, bound{by: by, join: join})
			}
			cut.bounds[at].conditions, did = append(cut.bounds[at].conditions, plan.Must(c.Op, cut.overInput(own)[0], theirs[0])), true
		}
	}
	return did
}

// needs reports whether a cut cannot be captured before another.
func (c *Cut) needs(other *Cut) bool {
	return c == other || slices.ContainsFunc(c.bounds, func(b bound) bool { return b.by.needs(other) })
}

func (w *rewriter) scans(c *Cut) int {
	return len(slices.DeleteFunc(plan.Scans(w.Finish), func(s *plan.Scan) bool { return s.Source != c.Part }))
}

// overInput gives expressions over the part's keys in terms of the input.
func (c *Cut) overInput(exprs []*plan.Expr) []*plan.Expr {
	return provenance.Substituted(exprs, c.Part.Columns[:len(c.Keys)], c.Keys)
}

// keysOf is provenance.Lower for expressions that read only the keys of a cut.
func (w *rewriter) keysOf(node plan.Node, exprs []*plan.Expr, apart bool) (*Cut, []*plan.Expr) {
	part, exprs := provenance.Lower(node, exprs, apart)
	for _, cut := range w.Cuts {
		if reads := plan.ReadBy(exprs...); cut.Part == part && len(reads.Columns(part.Columns[:len(cut.Keys)])) == len(reads) {
			return cut, exprs
		}
	}
	return nil, nil
}
