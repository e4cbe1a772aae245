package lineage

// This file has the polynomial over source rows, which it factors and writes.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
)

// Term is a row, a sum, a product, or a function of a term. A product of nothing is 1.
type Term struct {
	form  form
	terms []*Term
	label Piece // a function's name, or a row that is no table's
	part  *part
	place int64
	key   string // equal for equal terms
}

type form uint8

const (
	row form = iota
	added
	multiplied
	function
)

func compound(f form, name string, terms []*Term) *Term {
	var flat []*Term
	for _, term := range terms {
		if term.form == f && f != function {
			flat = append(flat, term.terms...)
		} else {
			flat = append(flat, term)
		}
	}
	if len(flat) == 1 && f != function {
		return flat[0]
	}
	keys := lists.Map(flat, func(term *Term) string { return term.key })
	slices.Sort(keys)
	return &Term{form: f, label: Piece{Text: name}, terms: flat, key: strconv.Itoa(int(f)) + name + "(" + strings.Join(keys, ",") + ")"}
}

func product(factors ...*Term) *Term { return compound(multiplied, "", factors) }

func applied(name string, to *Term) *Term {
	if len(to.factors()) == 0 {
		return to
	}
	return compound(function, name, []*Term{to})
}

func (t *Term) factors() []*Term {
	if t.form == multiplied {
		return t.terms
	}
	return []*Term{t}
}

func (t *Term) indexOf(factor *Term) int {
	return slices.IndexFunc(t.factors(), func(own *Term) bool { return own.key == factor.key })
}

// sum adds terms, and takes the factor that most of them share out of those, for as long as there is one.
func sum(terms []*Term) *Term {
	all := compound(added, "", terms)
	if all.form != added {
		return all
	}
	var common *Term
	most := 1
	for _, term := range all.terms {
		for _, factor := range term.factors() {
			if n := len(slices.DeleteFunc(slices.Clone(all.terms), func(other *Term) bool { return other.indexOf(factor) < 0 })); n > most {
				common, most = factor, n
			}
		}
	}
	if common == nil {
		return all
	}
	var with, without []*Term
	at, leads := -1, false
	for _, term := range all.terms {
		i := term.indexOf(common)
		if i < 0 {
			without = append(without, term)
			continue
		}
		if at < 0 {
			at, leads = len(without), i == 0 && len(term.factors()) > 1
		}
		with = append(with, product(slices.Delete(slices.Clone(term.factors()), i, i+1)...))
	}
	factors := []*Term{sum(with), common}
	if leads {
		slices.Reverse(factors)
	}
	return sum(slices.Insert(without, at, product(factors...)))
}

// Piece is a sign, a number or a row of a term as it is written.
type Piece struct {
	Text string
	Row  bool   // Text names its table
	Key  string // tells the row from others there
}

// String writes the term, as in orders[101]·(payments[1] + payments[2]).
func (t *Term) String() string {
	return strings.Join(lists.Map(t.Pieces(), func(p Piece) string {
		if p.Row {
			return p.Text + "[" + p.Key + "]"
		}
		return p.Text
	}), "")
}

// Pieces writes the term for a view to typeset.
func (t *Term) Pieces() []Piece {
	bracketed := func(open string, pieces []Piece) []Piece {
		return slices.Concat([]Piece{{Text: open}}, pieces, []Piece{{Text: ")"}})
	}
	var parts [][]Piece
	sign := "·"
	switch t.form {
	case row:
		if t.part != nil {
			return []Piece{t.part.labels[t.place]}
		}
		return []Piece{t.label}
	case function:
		return bracketed(t.label.Text+"(", t.terms[0].Pieces())
	case added:
		others := slices.DeleteFunc(slices.Clone(t.terms), func(term *Term) bool { return len(term.factors()) == 0 })
		if sign, parts = " + ", lists.Map(others, (*Term).Pieces); len(others) < len(t.terms) {
			parts = append(parts, []Piece{{Text: strconv.Itoa(len(t.terms) - len(others))}})
		}
	case multiplied:
		if len(t.terms) == 0 {
			return []Piece{{Text: "1"}}
		}
		for _, factor := range t.terms {
			switch pieces := factor.Pieces(); {
			case factor.form != added:
				parts = append(parts, pieces)
			case len(pieces) > 1:
				parts = append(parts, bracketed("(", pieces))
			default: // a number
				parts = slices.Insert(parts, 0, pieces)
			}
		}
	}
	all := parts[0]
	for _, part := range parts[1:] {
		all = append(append(all, Piece{Text: sign}), part...)
	}
	return all
}
