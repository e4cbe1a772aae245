// Package source describes the inputs of a plan, fully enough that any engine reads the same rows from them. Read
// source.go first.
package source

import "github.com/wherefore-kernel/wherefore/internal/types"

// Source is a table that a plan can scan: a *File, *Attached, *Rows, *Range or *Kept, or a stage of the plan itself.
type Source interface {
	// Table is the name that qualifies its columns until As gives another. It may be empty.
	Table() string
	// Fields are its columns, whose names differ in more than letter case.
	Fields() []types.Field
}

// Rows is a table held in Go.
type Rows struct {
	Name    string // of a dbt seed; Go values have none
	Columns []types.Field
	Values  [][]any // one slice a row, in the forms that package types lists
}

// Table returns the name, if there is one.
func (r *Rows) Table() string { return r.Name }

// Fields returns the columns.
func (r *Rows) Fields() []types.Field { return r.Columns }
