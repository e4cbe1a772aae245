package testengine

import (
	"fmt"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Shown gives each cell of a table with its place and type. Floats have 12 digits, as the order of a summation may change
// the rest.
func Shown(table lazy.Table) (cells []string) {
	for i, row := range table.Rows {
		for j, c := range table.Columns {
			cells = append(cells, fmt.Sprintf("%d %s %T %s", i, c.Name, row[j], types.Show(row[j], c.Type)))
		}
	}
	return cells
}
