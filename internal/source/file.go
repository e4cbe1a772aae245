package source

import "github.com/wherefore-kernel/wherefore/internal/types"

// Format is a way of storing a table.
type Format string

// The formats.
const (
	CSV     Format = "csv"
	JSON    Format = "json"
	Parquet Format = "parquet"
)

// File is a table stored in one or more files. It is immutable, and describes one version of them.
type File struct {
	Name    string // the stem of the file or folder, such as "calls"
	Format  Format
	Paths   []string // absolute, in the order of their rows
	Columns []types.Field
	Notes   []string // the judgements made in reading it, each a phrase for the user
}

// Table returns the stem of the file or folder.
func (f *File) Table() string { return f.Name }

// Fields returns the columns.
func (f *File) Fields() []types.Field { return f.Columns }
