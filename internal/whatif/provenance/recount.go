package provenance

// This file finds the value of a polynomial whose terms cancel.
//
// Adding them exactly is not enough, since each coefficient is a rounded sum over rows. So a recount looks for a point at
// which the value is known, and adds only what has changed from there: from a root, at which every row is 0, or from the
// defaults, at which the query's own value was kept. If those changes cancel too, only the rows can tell.

import (
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/figure"
	"github.com/wherefore-kernel/wherefore/internal/whatif/flat"
)

// Expansion says how a slot's polynomials came from the query's expression.
type Expansion struct {
	// Roots has the families that occur only in multipliers such as 1 − d, each with the value that makes those 0.
	Roots map[string]float64
	// Repeats counts those multipliers, other than the first of each family.
	Repeats int
	// Form is that of the other multipliers.
	Form Form
	// Written is the plain column that has the slot's value at the defaults, as the query computes it. It is NULL only if every
	// row that could count is 0 there, as in new − old, so that it makes no difference which of them are present.
	Written int
}

// Form says what a rerun keeps where terms cancel.
type Form string

// The forms.
const (
	Product  Form = ""         // only rows cancel each other, which costs a rerun the same digits
	Linear   Form = "linear"   // as x·p − y·q, whose products a rerun rounds before it subtracts
	Delicate Form = "delicate" // as x − g or (x·p − y)², which a rerun may keep to the last digit
	Unknown  Form = "unknown"  // of a folder in format version 1
	Limb     Form = "limb"     // some digits of an exact sum, which another slot shows whole
)

// HasWritten reports whether Written is set.
func (x Expansion) HasWritten() bool { return x.Form == Linear || x.Form == Delicate }

// written lists polynomials with their Written. It gives nil if no slot has one.
func (m *Model) written() plan.Node {
	var branches []plan.Node
	for _, part := range m.Parts {
		for slot, x := range part.Expansions {
			if x.HasWritten() {
				scan, columns := compose.Scan(part.Rows)
				branches = append(branches, compose.Select(scan, part.Polynomial(columns[part.Plain()].Ref(), slot), columns[x.Written].Ref()))
			}
		}
	}
	if len(branches) == 0 {
		return nil
	}
	return compose.Union(branches...)
}

func (t *tally) cancels() bool { return math.Abs(t.float()) < flat.LeastShare*t.size }

// recount takes the monomials of one polynomial.
type recount struct {
	Expansion
	model   *Model
	written float64 // NaN for NULL
	floats  bool    // the slot is not of integers or decimals

	value      tally   // from the roots
	atDefaults tally   // if the form is unknown
	change     tally   // from the defaults
	rounded    float64 // the size of the terms whose products a rerun rounds
	// The coefficients and the degrees range from the first to the second.
	coefficients [2]float64
	degrees      [2]int
	powers       bool // some monomial has a factor twice
}

// recount takes the polynomial's Written, if it has one.
func (m *Model) recount(polynomial int64, written float64) recount {
	part := m.Parts[slices.IndexFunc(m.Parts, func(p *Part) bool { return polynomial < p.End() })]
	slot := int((polynomial - part.First) % int64(part.Slots))
	return recount{
		Expansion: part.Expansions[slot], model: m, written: written, floats: part.Columns[part.Plain()+slot].Type.Kind == types.KindFloat,
		coefficients: [2]float64{math.Inf(1), 0}, degrees: [2]int{math.MaxInt, 0},
	}
}

func (r *recount) add(coefficient float64, factors []flat.Factor) {
	term := wide{high: coefficient}
	before, after := term, term
	roots, degree, rounds := 0, 0, false
	for i, f := range factors {
		if f.Number == One {
			continue
		}
		family := r.model.FamilyOf(f.Number)
		if math.IsNaN(r.written) && (family == nil || family.Kind != Value) {
			f.Default = f.Value
		}
		before, after = before.times(f.Default), after.times(f.Value)
		if root, ok := r.rootOf(family); ok {
			term, roots = term.times(f.Value-root), roots+1
		} else {
			term, rounds = term.times(f.Value), rounds || r.Form == Linear && long(f.Value)
		}
		degree, r.powers = degree+1, r.powers || i > 0 && f.Number == factors[i-1].Number
	}
	// Once the variables are counted from their roots, the monomials that lack one of them add up to 0.
	if roots == len(r.Roots)+r.Repeats {
		if r.value.add(term); rounds {
			r.rounded += math.Abs(term.high)
		}
	}
	if r.Form == Unknown {
		r.atDefaults.add(before)
	}
	r.change.add(after.minus(before))
	r.coefficients = [2]float64{min(r.coefficients[0], math.Abs(coefficient)), max(r.coefficients[1], math.Abs(coefficient))}
	r.degrees = [2]int{min(r.degrees[0], degree), max(r.degrees[1], degree)}
}

func (r *recount) rootOf(f *Family) (root float64, ok bool) {
	if f != nil {
		root, ok = r.Roots[f.Name]
	}
	return root, ok
}

// long reports whether a value lies apart from those, such as 1, 0.75 and 100, by which a product can be exact or from
// which a query subtracts.
func long(x float64) bool {
	fraction, _ := math.Frexp(x)
	return math.Abs(1024*fraction-math.Round(1024*fraction)) > 1e-3
}

// lastDigits is the share of the terms' size within which the rounding of the coefficients lies.
const lastDigits = 1e-13

func (r *recount) result() (float64, flat.Doubt) {
	value := r.value.float()
	if !r.value.cancels() {
		return value, flat.Sure
	}
	// A term as small as the rounding of the others may have been lost in them.
	faint := r.coefficients[0] < lastDigits*max(r.value.size, r.atDefaults.size)
	if r.Form == Product || r.Form == Limb {
		if !faint && r.floats {
			value = figure.Settle(value, r.value.size) // as where debits and credits balance
		}
		return value, flat.Sure
	}
	written, known := r.written, true
	if math.IsNaN(written) {
		written = 0
	}
	if r.Form == Unknown {
		// The query was checked at the defaults: either every row is 0 there, as in new − old, or its terms cancel little.
		written = r.atDefaults.float()
		if r.degrees[0] < r.degrees[1] && !faint && math.Abs(written) < lastDigits*r.atDefaults.size {
			written = 0
		}
		known = written == 0 || r.change.size == 0
	}
	if r.change.add(wide{high: written}); known && !r.change.cancels() {
		return r.change.float(), flat.Sure
	}
	// One sum that is every coefficient, as in c − c·d, is rounded alike in each.
	alike := r.coefficients[0] == r.coefficients[1]
	if !r.powers && (alike || value == 0 && !faint) || r.rounded > r.value.size/100 {
		return value, flat.Rounded
	}
	return value, flat.Lost
}
