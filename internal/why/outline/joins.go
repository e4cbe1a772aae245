package outline

// This file reads and edits the tables of a block and their joins.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
)

// Table is an entry of FROM, or the second input of a join among builders.
type Table struct {
	Block       *Block
	Name, Alias string  // a subquery has no name
	Join        string  // INNER, LEFT, RIGHT, FULL, SEMI or ANTI; empty for the first table, and after a comma
	On          *Clause // nil for USING and its kin
	Using       []string

	first, name, last int      // its tokens: where its join starts, where it does itself, and where it ends with its ON
	own               plan.Set // the columns of a builder's second input
}

// readTables reads a chain of joins, and the conditions of any others.
func (b *Block) readTables(from *syntax.Table) {
	var tables []*Table
	chain := true
	var visit func(t *syntax.Table) *Table
	visit = func(t *syntax.Table) *Table {
		if t.Left == nil {
			tables = append(tables, &Table{Block: b, Name: t.Name, Alias: cmp.Or(t.Alias, t.Name)})
			return tables[len(tables)-1]
		}
		visit(t.Left)
		table := visit(t.Right)
		if chain = chain && t.Right.Left == nil; t.Form == "REGULAR" {
			table.Join, table.Using = t.Join, t.Using
		}
		if t.Condition != nil && t.Condition.Span.Known() {
			table.On = &Clause{Expr: Expr{t.Condition, b, b.sql.Text, "Join"}, Keyword: "ON", Table: table}
			b.Clauses = append(b.Clauses, table.On)
		}
		return table
	}
	visit(from)
	s := b.sql
	at, written := s.clauses["FROM"]
	starts := [][2]int{{at + 1, at + 1}}
	for i := at + 1; written && i <= s.end("FROM"); i = max(i, s.Tokens[i].Pair) + 1 {
		if s.Key(i) == "," {
			starts = append(starts, [2]int{i, i + 1})
		} else if s.Key(i) == "JOIN" {
			starts = append(starts, [2]int{s.StartOfJoin(i), i + 1})
		}
	}
	if !written || !chain || len(starts) != len(tables) {
		return
	}
	for i, t := range tables {
		if t.first, t.name, t.last = starts[i][0], starts[i][1], s.end("FROM"); i+1 < len(tables) {
			t.last = starts[i+1][0] - 1
		}
	}
	b.Tables = tables
}

func (b *Block) readJoinCall(part lazy.Part) {
	t := &Table{Block: b, Join: cmp.Or(strings.ToUpper(strings.TrimSuffix(b.Name(), "Join")), "INNER"), own: plan.Set{}}
	if left, err := b.Call.Call().Inputs[0].PlanAsInput(b.Query.ctx); err == nil {
		t.own.Add(part.Columns[min(len(left.Columns()), len(part.Columns)):]...)
	}
	if b.Clauses = b.readCondition("Join", "ON"); len(b.Clauses) > 0 && b.Clauses[0].Class != "COLUMN_REF" {
		t.On, b.Clauses[0].Table = b.Clauses[0], t
	} else {
		b.Clauses = nil
	}
	b.Tables = []*Table{{Block: b}, t}
}

// Has reports whether a column is the table's.
func (t *Table) Has(c *Column) bool {
	if t.Block.sql != nil {
		return c != nil && t.Alias != "" && strings.EqualFold(c.Alias, t.Alias)
	}
	return c != nil && t.Block.Tables[1].own.Feeds(c.Ref) == (t == t.Block.Tables[1])
}

// Columns lists the table's columns.
func (t *Table) Columns() []*Column {
	return slices.DeleteFunc(slices.Clone(t.Block.Columns), func(c *Column) bool { return !t.Has(c) })
}

// Earlier lists the columns of the tables before this one.
func (t *Table) Earlier() (columns []*Column) {
	for _, other := range t.Block.Tables[:slices.Index(t.Block.Tables, t)] {
		columns = append(columns, other.Columns()...)
	}
	return columns
}

func (t *Table) anchor() plan.Span {
	if t.On != nil {
		return t.On.Span
	}
	return t.Block.sql.Between(t.first, t.last)
}

// Retyped gives the table's join another type.
func (t *Table) Retyped(join string) Patch {
	b, words := t.Block, strings.TrimPrefix(join+" JOIN", "INNER ")
	if b.sql == nil {
		return b.Rename(strings.ReplaceAll(words[:1]+strings.ToLower(words[1:]), " j", "J"))
	}
	span := b.sql.Between(t.first, t.name-1)
	return b.patch("Join", t.anchor(), b.sql.Of(span), b.Word(words), lazy.Edit{Span: span, Text: b.Word(words)})
}

// Dropped takes the table out with its join. The first table takes the next one's condition with it.
func (t *Table) Dropped() Patch {
	b := t.Block
	if b.sql == nil {
		if t == b.Tables[0] {
			return nil
		}
		return b.dropCall("Join")
	}
	s := b.sql
	if t != b.Tables[0] {
		edit := cut(s.Text, t.first, t.last)
		edit.Tables = true
		return b.patch("Join", t.anchor(), s.Of(s.Between(t.first, t.last)), "", edit)
	}
	next := b.Tables[1]
	if next.On == nil {
		return nil
	}
	on := s.First(next.On.Bracketed()) - 1
	edits := []lazy.Edit{{Span: s.Span(s.Tokens[t.first].Span.Start, s.Tokens[next.name].Span.Start), Tables: true}, cut(s.Text, on, next.last)}
	return b.patch("Join", next.anchor(), s.Of(s.Between(t.first, next.last)), s.Of(s.Between(next.name, on-1)), edits...)
}

// Other is a table that a block could join: one that the SQL was given, or one that lies beside those that it reads in a database.
type Other struct {
	Name    string
	Columns []*profile.Column
	Names   []string // of the columns
}

// mostOthers bounds the tables that are looked at for a join.
const mostOthers = 60

// Others lists the given tables that the block does not read.
func (b *Block) Others(known map[*lazy.Frame]*Other) (others []*Other) {
	given := b.Call.Call().Tables
	names := slices.Sorted(maps.Keys(given))
	if beside := b.beside(); len(beside) > 0 {
		names = append(names, slices.Sorted(maps.Keys(beside))...)
		maps.Copy(beside, given)
		given = beside
	}
	for _, name := range names[:min(len(names), mostOthers)] {
		if len(b.Tables) == 0 || slices.ContainsFunc(b.Tables, func(t *Table) bool { return strings.EqualFold(t.Name, name[strings.LastIndex(name, ".")+1:]) }) {
			continue
		}
		other, seen := known[given[name]]
		if !seen {
			other = b.Query.other(name, given[name])
			known[given[name]] = other
		}
		if other != nil {
			others = append(others, other)
		}
	}
	return others
}

func (q *Query) other(name string, table *lazy.Frame) *Other {
	root, _, err := table.Shape(q.ctx)
	if err != nil {
		return nil
	}
	other, sources := &Other{Name: name}, q.Data.Sources(root)
	for _, c := range plan.Visible(root.Columns()) {
		if !profile.Plain(c.Type) || c.Type.Native == types.Uncast {
			continue
		}
		if from := sources.Of(c.Ref()); from != nil {
			from.Table.Name = cmp.Or(from.Table.Name, name)
			other.Columns, other.Names = append(other.Columns, from), append(other.Names, c.Name)
		}
	}
	return other
}

// Step is one more join on a way through the tables.
type Step struct {
	Table   *Other
	In, Out int // its columns that meet the table before it, and the one after it
}

// Through joins some tables in a row, the first to a column of the block. They go before a table or, if that is nil, at the end.
// It also spells the column at which the way ends.
func (b *Block) Through(from *Column, way []Step, before *Table) (patch Patch, end string) {
	s := b.sql
	last := b.Tables[len(b.Tables)-1]
	space := s.Lead(max(last.first-1, s.clauses["FROM"]))
	if len(b.Tables) > 1 {
		space = s.Lead(last.first)
	}
	var joins, names []string
	end = quote.Path(append([]string{from.Alias}, from.Path...)...)
	for _, step := range way {
		path := strings.Split(step.Table.Name, ".")
		table, alias := quote.Path(path...), path[len(path)-1]
		for n := 2; slices.ContainsFunc(b.Tables, func(t *Table) bool { return strings.EqualFold(t.Alias, alias) }); n++ {
			alias = fmt.Sprint(path[len(path)-1], n)
			table = quote.Path(path...) + " " + quote.Path(alias)
		}
		joins = append(joins, b.Word("JOIN ")+table+b.Word(" ON ")+end+" = "+quote.Path(alias, step.Table.Names[step.In]))
		end, names = quote.Path(alias, step.Table.Names[step.Out]), append(names, step.Table.Names...)
	}
	text := strings.Join(joins, space)
	edit, at := behind(s.Text, last.last, space+text), last
	if before != nil {
		edit, at = behind(s.Text, before.first-1, space+text), before
	}
	edit.Tables = true
	patch = b.patch("Join", at.anchor(), "", text, edit)
	for _, e := range b.Exprs() {
		for part := range e.All() {
			c := part.Column()
			if c != nil && len(part.Names) == len(c.Path) && part.Meant() == nil && slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, c.Path[0]) }) {
				first, _ := part.Tokens()
				patch = append(patch, part.Edit(part.Before(first, quote.Path(c.Alias)+".")).Quiet()...)
			}
		}
	}
	return patch, end
}

// JoinInstead turns a conjunct x IN (SELECT ...) of WHERE into a join, which has a row for each partner.
func (b *Block) JoinInstead(in Expr) Patch {
	open := in.Find("IN") + 1
	if b.sql == nil || len(b.Tables) == 0 || open == 0 || in.Text.Key(open) != "(" || !in.Child.Span.Known() {
		return nil
	}
	text := b.Word("JOIN ") + in.Text.Of(in.Text.Between(open, in.Text.Tokens[open].Pair)) + b.Word(" AS ") + "partners(partner)" + b.Word(" ON ") +
		in.Part(in.Child).Written() + " = partners.partner"
	edit := behind(in.Text, b.Tables[len(b.Tables)-1].last, in.Text.Lead(b.sql.clauses["FROM"])+text)
	return All(b.Clause("WHERE").Drop(in).Quiet(), b.patch("Join", in.Span, in.Written(), text, edit))
}
