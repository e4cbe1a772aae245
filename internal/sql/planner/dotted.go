package planner

// This file matches names that have a schema or a database in front.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// nameOf returns the parts of a table's name, as they are written.
func nameOf(t *syntax.Table) []string {
	return slices.DeleteFunc([]string{t.Catalog, t.Schema, t.Name}, func(part string) bool { return part == "" })
}

func dotted(name []string) string { return strings.Join(name, ".") }

// partsOf splits a key of engine.Tables at its dots. The parts may have quotes.
func partsOf(key string) []string {
	if strings.Contains(key, `"`) {
		if text, err := syntax.Scan(key, 0); err == nil {
			if parts, ok := text.Path(); ok {
				return parts
			}
		}
	}
	return strings.Split(key, ".")
}

func sameName(a, b []string) bool { return slices.EqualFunc(a, b, strings.EqualFold) }

func endsIn(name, end []string) bool {
	return len(end) <= len(name) && sameName(name[len(name)-len(end):], end)
}

// matches returns the keys that a table's name could mean. They are the first of these that there are: the name itself, the name
// in another letter case, the keys that end in the name, and the longest of the name's own ends.
func matches(name []string, keys []string) []string {
	if slices.Contains(keys, dotted(name)) {
		return []string{dotted(name)}
	}
	tests := []func(key string) bool{
		func(key string) bool { return strings.EqualFold(key, dotted(name)) || sameName(partsOf(key), name) },
		func(key string) bool { return endsIn(partsOf(key), name) },
	}
	for _, test := range tests {
		if found := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !test(key) }); len(found) > 0 {
			return found
		}
	}
	for i := 1; i < len(name); i++ {
		if found := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !sameName(partsOf(key), name[i:]) }); len(found) > 0 {
			return found
		}
	}
	return nil
}

// claim notes that a name has been taken for a key. It fails if an earlier name for that key may mean another table, as raw.orders
// and clean.orders do. A name without a schema is in the schema main, unless the key gives it another.
func (p *planner) claim(key string, name []string) error {
	full := name
	if parts := partsOf(key); len(parts) > len(full) {
		full = parts
	}
	if len(full) == 1 {
		full = []string{"main", full[0]}
	}
	earlier, claimed := p.claims[key]
	switch {
	case !claimed || endsIn(full, earlier.full):
		p.claims[key] = claim{written: dotted(name), full: full}
	case !endsIn(earlier.full, full):
		return fmt.Errorf("%s and %s would both be the table %q; give each its whole name in engine.Tables, as in %q",
			earlier.written, dotted(name), key, dotted(name))
	}
	return nil
}

// claim is the longest name that a statement has for a table.
type claim struct {
	written string
	full    []string
}

// unaliased lists the tables of a FROM clause that go by their own names. Those that share the last part of it get the whole
// for an alias.
func unaliased(from *syntax.Table) []*syntax.Table {
	var tables []*syntax.Table
	var gather func(*syntax.Table)
	gather = func(t *syntax.Table) {
		if t.Left != nil {
			gather(t.Left)
			gather(t.Right)
		} else if t.Type == "BASE_TABLE" && t.Alias == "" {
			tables = append(tables, t)
		}
	}
	if from != nil {
		gather(from)
	}
	for _, t := range tables {
		if t.Schema != "" && slices.ContainsFunc(tables, func(other *syntax.Table) bool { return other != t && strings.EqualFold(other.Name, t.Name) }) {
			t.Alias = dotted(nameOf(t))
		}
	}
	return tables
}

// shorten makes table.column of schema.table.column and of database.schema.table.column. The tables are those in reach, the
// nearest first.
func (f finder) shorten(e *syntax.Expr, tables []*syntax.Table) {
	for n := min(3, len(e.Names)-1); n >= 2; n-- {
		for _, t := range tables {
			if !f.qualifies(e.Names[:n], t) {
				continue
			}
			if e.Names = e.Names[n-1:]; t.Alias != "" {
				e.Names[0] = t.Alias
			}
			return
		}
	}
}

func (f finder) qualifies(qualifier []string, t *syntax.Table) bool {
	name := nameOf(t)
	if keys := matches(name, f.given); len(keys) == 1 && len(partsOf(keys[0])) > len(name) {
		name = partsOf(keys[0])
	}
	if len(name) == 1 {
		name = []string{"main", name[0]}
	}
	return endsIn(name, qualifier) || endsIn(qualifier, name) || len(name) == 3 && sameName(qualifier, []string{name[0], name[2]})
}
