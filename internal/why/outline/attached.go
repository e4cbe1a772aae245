package outline

// This file finds the tables of a database that a block could read besides its own.

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

// beside returns the tables that share a schema with those that the block's SQL names. Each has a name that is written as theirs are,
// if that can mean nothing else, and otherwise its whole name.
func (b *Block) beside() map[string]*lazy.Frame {
	q, call := b.Query, b.Call.Call()
	if b.sql == nil || call.Model != nil { // a model reads what it refers to, and no table by its name
		return nil
	}
	written := map[source.Name][]string{} // what stands before a table's name, for each schema
	for _, scan := range plan.Scans(q.Root) {
		table, ok := scan.Source.(*source.Attached)
		if origin := scan.Origin(); ok && origin.Call == any(b.Call) {
			text := b.sql.Of(origin.Span)
			parts := strings.Split(strings.ReplaceAll(text, `"`, ""), ".")
			written[source.Name{Database: table.Name.Database, Schema: table.Name.Schema}] = lists.Map(parts[:len(parts)-1], strings.TrimSpace)
		}
	}
	if len(written) == 0 {
		return nil
	}
	unread, read := b.CTEs()
	taken := slices.Concat(unread, read)
	for name := range call.Tables {
		taken = append(taken, name[strings.LastIndex(name, ".")+1:])
	}
	frames, all, namesakes := map[string]*lazy.Frame{}, b.Call.Session().Attached(q.ctx), map[string]int{}
	for _, listed := range all {
		namesakes[strings.ToLower(listed.Table)]++
	}
	for _, listed := range all {
		before, near := written[source.Name{Database: listed.Database, Schema: listed.Schema}]
		if !near || listed.Costly || strings.Contains(strings.Join(listed.Parts(), ""), ".") {
			continue
		}
		name := append(slices.Clone(before), listed.Table)
		if slices.ContainsFunc(taken, func(other string) bool { return strings.EqualFold(strings.Trim(other, `"`), listed.Table) }) ||
			namesakes[strings.ToLower(listed.Table)] > 1 && len(name) < 3 {
			name = listed.Parts()
		}
		frames[strings.Join(name, ".")] = b.Call.Listed(q.ctx, listed.Name)
	}
	return frames
}
