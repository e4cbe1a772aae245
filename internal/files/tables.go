package files

// This file describes a database's table, whose columns are named by the same rules as a file's.

import (
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Column is what a database says of one column.
type Column struct {
	Key     string      // its name there
	Type    *types.Type // which is unused if it is refused
	Note    string
	Refused string // why it cannot be read
}

// Describe makes the description of a table from those of its columns.
func Describe(name source.Name, columns []Column) *source.Attached {
	table := &source.Attached{Name: name, Keys: map[string]string{}, Refused: map[string]string{}}
	keys := make([]string, len(columns))
	for i, c := range columns {
		keys[i] = c.Key
	}
	for i, name := range distinctNames(keys) {
		c := columns[i]
		if name != c.Key {
			table.Notes = append(table.Notes, name+": renamed, since names cannot be empty or differ only in case")
		}
		if c.Refused != "" {
			c.Type, c.Note, table.Refused[name] = types.UncastText, "a query can read it only with a cast: "+c.Refused, c.Refused
		}
		if c.Note != "" {
			table.Notes = append(table.Notes, name+": "+c.Note)
		}
		table.Columns, table.Keys[name] = append(table.Columns, types.Field{Name: name, Type: c.Type}), c.Key
	}
	return table
}
