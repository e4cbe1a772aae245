package gen

// This file settles the order in which aggregates read their rows.

import "github.com/wherefore-kernel/wherefore/internal/plan"

// Direction spells what follows a key of an ORDER BY.
func Direction(key plan.SortKey) string {
	direction := " NULLS LAST"
	if key.NullsFirst {
		direction = " NULLS FIRST"
	}
	if key.Descending {
		return " DESC" + direction
	}
	return direction
}
