package assist

// This file completes the names of attached tables.

import (
	"context"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
)

// attachedTables offers the next part of a table's name. At the start that is a table, a database or a schema, and a table whose name
// alone would not tell it from another is offered whole.
func (r *request) attachedTables(db *engine.Session, p typed) (matches []Match) {
	ctx, cancel := context.WithDeadline(r.background, r.deadline)
	defer cancel()
	names, namesakes := (*lazy.Session)(db).Attached(ctx), map[string]int{}
	for _, name := range names {
		namesakes[strings.ToLower(name.Table)]++
	}
	for _, at := range []int{2, 0, 1} { // tables come first
		for _, name := range names {
			parts := name.Parts()
			follows := len(p.steps) <= at && slices.EqualFunc(parts[at-len(p.steps):at], p.steps, strings.EqualFold)
			alone := namesakes[strings.ToLower(name.Table)] == 1
			skipsSchema := at == 2 && alone && slices.EqualFunc(parts[:1], p.steps, strings.EqualFold)
			if !hasPrefixFold(parts[at], p.prefix) || !follows && !skipsSchema {
				continue
			}
			text := spell(parts[at])
			if at == 2 && p.steps == nil && !alone {
				text = strings.Join(lists.Map(parts, spell), ".")
			}
			matches = add(matches, Match{text, "module", []string{"database", "schema", "table"}[at]})
		}
	}
	return matches
}
