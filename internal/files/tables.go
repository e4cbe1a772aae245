package files

// This file describes a database's table, whose columns are named by the same rules as a file's.

import (
	"fmt"
	"strings"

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
	keys, alike, seen := make([]string, len(columns)), map[string]int{}, map[string]int{}
	for _, c := range columns {
		alike[strings.ToLower(c.Key)]++
	}
	for i, c := range columns {
		// Of "Id" and id, neither keeps its name, or a query that was written for one would read the other.
		keys[i] = c.Key
		for lower := strings.ToLower(c.Key); alike[lower] > 1 && alike[strings.ToLower(keys[i])] > 0; {
			seen[lower]++
			keys[i] = fmt.Sprint(c.Key, "_", seen[lower])
		}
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
