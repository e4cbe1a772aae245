package search

// This file says how hard the totals in a pattern are to meet by accident, which decides the shortcuts for large inputs.

import (
	"math"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
	"github.com/wherefore-kernel/wherefore/internal/why/symptom"
)

const (
	// exactBits is how hard an exact total is to hit by accident: one in a thousand.
	exactBits = 10
	// steadyBits are those that say nothing in a mean, a ratio or an extreme of many rows. Unlike a sum, it keeps its first four
	// digits under almost any change to the rows.
	steadyBits = 14
)

// totalsOf lists the aggregates from which a column of the result is computed.
func (e *explainer) totalsOf(column plan.Column) (calls []*plan.Expr) {
	sources := e.data.Sources(e.root)
	for _, group := range plan.Find[*plan.Aggregate](plan.Opened(e.root, math.MaxInt)) {
		for _, call := range group.Calls {
			if sources.Derives(column.ID, call.ID) {
				calls = append(calls, call.Expr)
			}
		}
	}
	return calls
}

// exactness is the bits of the total that the pattern gives most exactly, by its value or between two bounds.
func (e *explainer) exactness() (most float64) {
	for _, c := range e.root.Columns() {
		bits, calls := e.bitsBetween(c), e.totalsOf(c)
		for _, clue := range e.question.Clues {
			if clue.Column.ID == c.ID && clue.Value != nil {
				bits = max(bits, symptom.Bits(clue.Value.Value))
			}
		}
		if len(calls) == 0 {
			continue
		}
		if op := calls[0].Op; len(calls) > 1 || op != plan.OpSum && op != plan.OpCount && op != plan.OpCountRows {
			bits -= steadyBits
		}
		most = max(most, bits)
	}
	return most
}

// bitsBetween says how narrow the pattern's bounds on a column are, against their size.
func (e *explainer) bitsBetween(c plan.Column) float64 {
	low, high := math.Inf(-1), math.Inf(1)
	for _, test := range plan.Conjuncts(e.question.Condition) {
		if len(test.Args) != 2 || test.Args[0].Uncast().Column != c.ID {
			continue
		}
		if bound, ok := profile.Number(test.Args[1].Uncast().Value); ok && (test.Op == plan.OpGt || test.Op == plan.OpGe) {
			low = max(low, bound)
		} else if ok && (test.Op == plan.OpLt || test.Op == plan.OpLe) {
			high = min(high, bound)
		}
	}
	switch {
	case low == high:
		return symptom.Bits(low)
	case low > high || math.IsInf(high-low, 0):
		return 0
	default:
		return math.Log2(min(math.Abs(low), math.Abs(high)) / (high - low))
	}
}
