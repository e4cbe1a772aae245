package plan

// This file has sets of columns.

import "slices"

// Set is a set of columns, such as those that an operator has or that something above it reads.
type Set map[ID]bool

// SetOf returns the set of some columns.
func SetOf(columns ...Column) Set { return make(Set, len(columns)).Add(columns...) }

// ReadBy returns the set of columns that some expressions read.
func ReadBy(exprs ...*Expr) Set { return Set{}.AddReads(exprs...) }

// Add adds columns to the set, and returns it.
func (s Set) Add(columns ...Column) Set {
	for _, c := range columns {
		s[c.ID] = true
	}
	return s
}

// AddReads adds the columns that some expressions read to the set, and returns it.
func (s Set) AddReads(exprs ...*Expr) Set {
	for _, e := range exprs {
		for _, id := range e.Reads() {
			s[id] = true
		}
	}
	return s
}

// Has reports whether a column is in the set.
func (s Set) Has(id ID) bool { return s[id] }

// Covers reports whether an expression reads no column outside the set. It may read any parameter.
func (s Set) Covers(e *Expr) bool {
	return !slices.ContainsFunc(e.Reads(), func(id ID) bool { return !s[id] && !id.IsParameter() })
}

// Feeds reports whether an expression reads any column of the set.
func (s Set) Feeds(e *Expr) bool { return slices.ContainsFunc(e.Reads(), s.Has) }

// Columns returns those of some columns that are in the set.
func (s Set) Columns(all []Column) []Column {
	return slices.DeleteFunc(slices.Clone(all), func(c Column) bool { return !s[c.ID] })
}

// Items returns those of some items whose columns are in the set.
func (s Set) Items(all []Item) []Item {
	return slices.DeleteFunc(slices.Clone(all), func(item Item) bool { return !s[item.ID] })
}
