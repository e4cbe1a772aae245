package source

// This file describes a table in a database.

import "github.com/wherefore-kernel/wherefore/internal/types"

// Name is the whole name of a table or a view in a database.
type Name struct{ Database, Schema, Table string }

// Parts returns the three parts of the name.
func (n Name) Parts() []string { return []string{n.Database, n.Schema, n.Table} }

// Listed is an entry in the list of a database's tables.
type Listed struct {
	Name
	Costly bool // even a look at its columns and its first rows may take long
}

// Attached is a table or a view of an attached database, or of a cluster's catalog. It is immutable, and describes one version of
// the table. A plan that outlives that version reads the rows as they are when it runs, as it does those of a file.
type Attached struct {
	Name Name
	View bool
	// Shuffled is set where a cluster gives the rows in another order on each run.
	Shuffled bool
	Columns  []types.Field
	// Keys has the database's own name for each column, by the name in Columns.
	Keys map[string]string
	// Refused says why a query may read a column only with a cast, by its name. Its type is types.UncastText, so an analysis shows its text
	// among the others of a row.
	Refused map[string]string
	Notes   []string // the judgements made in reading it, each a phrase for the user
	Bytes   int64    // an estimate of its size
	// Version differs once the rows may have changed.
	Version string
}

// Table returns the last part of the name.
func (a *Attached) Table() string { return a.Name.Table }

// Fields returns the columns.
func (a *Attached) Fields() []types.Field { return a.Columns }
