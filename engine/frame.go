package engine

// This file has the frame and its builders.

import (
	"context"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/builders"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
)

// Frame is a query. It is immutable, and runs only when an action asks for its result.
//
// # Large queries
//
// Past about 300 operators, with each use counted, a query is cut into stages: each frame or model that SQL names, and each
// frame or CTE that is used twice or is large itself. A stage is planned once. The engine computes it once for an action, with
// only the columns that the query reads, and keeps it until the action ends. So a filter does not reach into a stage, unless
// that only filters and maps one table.
//
//   - Trace gives the same answer as without stages.
//   - Audit checks each stage with the nearest ones below it in view. It reports a trap that changes the columns which are read
//     of that stage, even if a later one hides the change.
//   - Explain, Unwanted and Differs first follow the rows in question down through the stages. They try changes where those
//     rows are dropped, where a filter lets several labels through, and where a wrong value is computed. A change comes first
//     if it reaches all the wrong columns and few of the right ones. A question about one row has room for about eight runs of
//     the query, and Differs for up to three times as many. Each repair is still run on the whole query.
//   - What-if cuts no stage that reads a variable, and none at all with Using. Each use of those counts, up to 15,000 operators
//     and SELECTs.
//
// # Limits
//
// A query past one of these is refused before any rows are fetched.
//
//   - Operators in a query, with a frame or a CTE counted once however often it is used: 5,000
//   - Operators in a row, within one stage: 500
//   - Tables that unions of unions read in full: 16,777,216
//   - Nodes of a plan, once its subqueries are joins: 5,000
//   - Columns that a `PIVOT` makes: 2,000; `PIVOT`s or their keys in one text: 100
//   - Keys in grouping sets: 47
//   - Depth of an expression, or of brackets: 200
//   - Bytes in one text: 1 MiB
//   - Terms that a statement's aliases stand for: 50,000
//   - Fields in a struct that a query makes, at all depths: 20,000
//   - Depth of a Go value: 64
type Frame lazy.Frame

type build = func(context.Context, *lazy.Step) (plan.Node, error)

func (f *Frame) inner() *lazy.Frame { return (*lazy.Frame)(f) }

// call starts the record of a builder that has this frame as its input.
func (f *Frame) call(name string, b build, texts ...string) lazy.Call {
	return lazy.Call{Name: name, Inputs: []*lazy.Frame{f.inner()}, Texts: slices.Clone(texts), Build: b}
}

// pair starts the record of a builder that has two inputs.
func (f *Frame) pair(name string, b build, other *Frame, texts ...string) lazy.Call {
	call := f.call(name, b, texts...)
	call.Inputs = append(call.Inputs, other.inner())
	return call
}

func record(at site.Mark, call lazy.Call) *Frame { return (*Frame)(lazy.New(nil, at, call)) }

// Select keeps the given columns and expressions, such as "name", "m.name", "price * 2 AS double" and "*".
func (f *Frame) Select(exprs ...string) *Frame {
	return record(site.Caller(), f.call("Select", builders.Select, exprs...))
}

// With adds a column, or replaces the one of that name. In expr, $1 and $2 stand for args.
func (f *Frame) With(name, expr string, args ...any) *Frame {
	return record(site.Caller(), f.call("With", builders.With, name, expr).WithArgs(args))
}

// Rename gives a column another name.
func (f *Frame) Rename(from, to string) *Frame {
	return record(site.Caller(), f.call("Rename", builders.Rename, from, to))
}

// Drop removes columns.
func (f *Frame) Drop(columns ...string) *Frame {
	return record(site.Caller(), f.call("Drop", builders.Drop, columns...))
}

// As gives every column an alias, which tells columns of one name apart after a join.
func (f *Frame) As(alias string) *Frame {
	return record(site.Caller(), f.call("As", builders.As, alias))
}

// Where keeps the rows for which cond is true, and so drops those for which it is NULL. In cond, $1 and $2 stand for
// args.
func (f *Frame) Where(cond string, args ...any) *Frame {
	return record(site.Caller(), f.call("Where", builders.Where, cond).WithArgs(args))
}

// Join pairs the rows that match. On is a condition, or the names of columns that both frames have, such as "Zip, Plan";
// each of those then comes out once.
func (f *Frame) Join(other *Frame, on string) *Frame {
	return record(site.Caller(), f.pair("Join", builders.Join, other, on))
}

// LeftJoin is Join, and also keeps this frame's rows that match nothing.
func (f *Frame) LeftJoin(other *Frame, on string) *Frame {
	return record(site.Caller(), f.pair("LeftJoin", builders.Join, other, on))
}

// RightJoin is Join, and also keeps the other frame's rows that match nothing.
func (f *Frame) RightJoin(other *Frame, on string) *Frame {
	return record(site.Caller(), f.pair("RightJoin", builders.Join, other, on))
}

// FullJoin is Join, and also keeps the rows of either frame that match nothing.
func (f *Frame) FullJoin(other *Frame, on string) *Frame {
	return record(site.Caller(), f.pair("FullJoin", builders.Join, other, on))
}

// SemiJoin keeps this frame's rows that have a match, once each.
func (f *Frame) SemiJoin(other *Frame, on string) *Frame {
	return record(site.Caller(), f.pair("SemiJoin", builders.Join, other, on))
}

// AntiJoin keeps this frame's rows that have no match.
func (f *Frame) AntiJoin(other *Frame, on string) *Frame {
	return record(site.Caller(), f.pair("AntiJoin", builders.Join, other, on))
}

// Flatten lifts a struct's fields to columns, which shadow those of the same name. The struct's own column stays, and a
// NULL struct gives NULL fields.
func (f *Frame) Flatten(path string) *Frame {
	return record(site.Caller(), f.call("Flatten", builders.Flatten, path))
}

// Explode gives one row for each member of a list, in a new column. A row with an empty or NULL list is dropped. The
// members of a map are structs with the fields key and value.
func (f *Frame) Explode(path, as string) *Frame {
	return record(site.Caller(), f.call("Explode", builders.Explode, path, as))
}

// ExplodeOuter is Explode, but a row with an empty or NULL list stays, with a NULL member.
func (f *Frame) ExplodeOuter(path, as string) *Frame {
	return record(site.Caller(), f.call("ExplodeOuter", builders.Explode, path, as))
}

// Pack moves columns into a struct.
func (f *Frame) Pack(name string, columns ...string) *Frame {
	return record(site.Caller(), f.call("Pack", builders.Pack, append([]string{name}, columns...)...))
}

// Nest moves columns into a list of structs, with one row for each value of all the other columns.
func (f *Frame) Nest(name string, columns ...string) *Frame {
	return record(site.Caller(), f.call("Nest", builders.Nest, append([]string{name}, columns...)...))
}

// Grouped is a frame with grouping keys, waiting for its aggregates.
type Grouped struct {
	mark
	frame *Frame
	keys  []string
}

type mark = site.Mark

// GroupBy names the columns or expressions to group by. NULL keys make a group too.
func (f *Frame) GroupBy(keys ...string) *Grouped {
	return &Grouped{mark: site.Caller(), frame: f, keys: slices.Clone(keys)}
}

// Agg gives one row for each group: its keys, then expressions such as "sum(Dur * Price) AS Revenue".
func (g *Grouped) Agg(exprs ...string) *Frame {
	return record(site.Caller(), builders.GroupedAgg(lazy.New(nil, g.mark, builders.GroupBy(g.frame.inner(), g.keys)), exprs))
}

// Agg aggregates all rows into one, even if there are none.
func (f *Frame) Agg(exprs ...string) *Frame {
	return record(site.Caller(), f.call("Agg", builders.Agg(0), exprs...))
}

// Union gives the rows of both frames, duplicates too. Columns match by name.
func (f *Frame) Union(other *Frame) *Frame {
	return record(site.Caller(), f.pair("Union", builders.Union, other))
}

// Distinct removes duplicate rows.
func (f *Frame) Distinct() *Frame {
	return record(site.Caller(), f.call("Distinct", builders.Distinct))
}

// DistinctOn keeps the first row for each value of the keys. An OrderBy before it says which is first.
func (f *Frame) DistinctOn(key string, more ...string) *Frame {
	return record(site.Caller(), f.call("DistinctOn", builders.Distinct, append([]string{key}, more...)...))
}

// OrderBy sorts by keys such as "total DESC". NULLs come last unless a key says NULLS FIRST. The order lasts until a
// join, an aggregation, Union, Distinct or another OrderBy.
func (f *Frame) OrderBy(keys ...string) *Frame {
	return record(site.Caller(), f.call("OrderBy", builders.OrderBy, keys...))
}

// Limit keeps the first n rows. Where no order tells rows apart, they are sorted by each column in turn, so the same
// rows are kept on every run.
func (f *Frame) Limit(n int) *Frame {
	return record(site.Caller(), builders.Limit(f.inner(), n))
}
