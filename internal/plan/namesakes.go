package plan

// This file tells apart the columns of a result that have one name.

import (
	"slices"
	"strconv"
	"strings"
)

// UniqueNames returns the columns with a number after each visible name that an earlier one has: id, id_1, id_2. DuckDB names the
// columns of a subquery in that way.
func UniqueNames(columns []Column) []Column {
	columns = slices.Clone(columns)
	tried := map[string]int{} // has each name that is taken, with the last number that was put after it
	for i, c := range columns {
		if c.Hidden {
			continue
		}
		base := strings.ToLower(c.Name)
		for _, taken := tried[base]; taken; _, taken = tried[strings.ToLower(columns[i].Name)] {
			tried[base]++
			columns[i].Name = c.Name + "_" + strconv.Itoa(tried[base])
		}
		tried[strings.ToLower(columns[i].Name)] = 0
	}
	return columns
}

// Uniquely gives a node's columns their UniqueNames. They keep their IDs.
func Uniquely(node Node) Node {
	columns := UniqueNames(node.Columns())
	if slices.Equal(columns, node.Columns()) {
		return node
	}
	items := Keep(node.Columns()...)
	for i := range items {
		items[i].Column = columns[i]
	}
	return &Project{node: over(Origin{}, node, items), Input: node, Items: items}
}
