package lineage

// This file has the share of an operator, and the ways to keep, merge and look up shares.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// share lists, each once, the rows of an operator that the matching rows come from.
type share struct {
	rows  plan.Node
	ids   []*plan.Expr
	times *plan.Expr   // how often the row is used: a float, which cannot overflow
	extra []*plan.Expr // further values, which are kept with it
	count int64
}

// use is a share that one reader of a class has asked for, with the places of the columns that it reads.
type use struct {
	share
	reads  []bool
	reader *class // nil for the result
	input  int    // of the reader, or inFrames
}

// inFrames marks the use of a window's input for the frames of its rows, and not for the rows themselves.
const inFrames = -1

func (c *class) receive(u use, node plan.Node, need plan.Set) {
	if u.count > 0 {
		u.reads = lists.Map(node.Columns(), func(column plan.Column) bool { return need[column.ID] })
		c.received = append(c.received, u)
	}
}

// need gives the columns that a use reads, as those of the class's own node.
func (c *class) need(u use) plan.Set {
	need := plan.Set{}
	for i, column := range c.node.Columns() {
		need[column.ID] = u.reads[i]
	}
	return need
}

func (t *tracer) keep(rows plan.Node, columns []plan.Column) (plan.Node, int64) {
	kept, count, err := t.store.Keep(t.ctx, t.session, rows, columns)
	compose.Check(err)
	return kept, count
}

// kept runs a share, and holds it in the engine.
func (t *tracer) kept(s share) share {
	selected := compose.Select(s.rows, slices.Concat(s.ids, []*plan.Expr{s.times}, s.extra)...)
	refs, n := plan.Refs(selected.Columns()), len(s.ids)
	s.rows, s.count = t.keep(selected, selected.Columns())
	s.ids, s.times, s.extra = refs[:n:n], refs[n], refs[n+1:]
	return s
}

func (t *tracer) counted(s share) share {
	s.count = compose.Must(t.session.Count(t.ctx, s.rows))
	return s
}

// settle readies a class's share for use. One that only filters a table is read from there again, and so takes no memory.
func (t *tracer) settle(c *class, s share) share {
	if c.plain {
		return t.counted(s)
	}
	return t.kept(s)
}

// gather makes a share of rows in which an identity can occur several times, with an aggregate of their times. Its extra value is
// the number of those rows.
func (t *tracer) gather(rows plan.Node, ids []*plan.Expr, times *plan.Expr) share {
	groups, keys, calls := compose.Group(rows, ids, times, plan.Must(plan.OpCountRows))
	return t.kept(share{rows: groups, ids: keys, times: calls[0], extra: calls[1:]})
}

// merge adds up some shares of one class.
func (t *tracer) merge(shares []share) share {
	if len(shares) == 1 {
		return shares[0]
	}
	all := compose.Union(lists.Map(shares, func(s share) plan.Node { return compose.Select(s.rows, append([]*plan.Expr{s.times}, s.ids...)...) })...)
	refs := plan.Refs(all.Columns())
	return t.gather(all, refs[1:], plan.Must(plan.OpSum, refs[0]))
}

// fewKeys is the most keys that are written into a query, where they spare the engine most of a table.
const fewKeys = 32

// lookUp joins rows with those of a table that have the same keys. The table has count rows, whose keys all differ. It returns the
// wanted values of the table, as expressions over the result.
func (t *tracer) lookUp(rows plan.Node, keys []*plan.Expr, table plan.Node, count int64, own, wanted []*plan.Expr) (plan.Node, []*plan.Expr) {
	table = compose.Select(table, slices.Concat(own, wanted)...)
	refs, computed := plan.Refs(table.Columns()), compose.Named("key", keys...)
	rows, keys = compose.Extend(rows, computed...), plan.Refs(columnsOf(computed))
	if count <= fewKeys {
		fetched := compose.Must(t.session.First(t.ctx, table, fewKeys))
		for i, key := range keys {
			if spelt(key) {
				rows = compose.Filter(rows, among(key, lists.Map(fetched, func(row []any) any { return row[i] })))
			}
		}
		if count == 1 && !slices.ContainsFunc(refs[:len(own)], func(e *plan.Expr) bool { return !spelt(e) }) &&
			!slices.ContainsFunc(refs[len(own):], func(e *plan.Expr) bool { return !spelt(e) && e.Type != types.Float }) {
			for i, ref := range refs {
				refs[i] = plan.Literal(fetched[0][i], ref.Type)
			}
			return rows, refs[len(own):]
		}
	}
	return compose.Join(plan.Inner, rows, table, compose.Same(keys, refs[:len(own)])...), refs[len(own):]
}

// spelt reports whether each value of an expression's type can be fetched, and written as a constant that equals it.
func spelt(e *plan.Expr) bool {
	kind := e.Type.Kind
	return kind == types.KindBool || kind == types.KindInt && e.Type.Native != types.Int128 || kind == types.KindText && e.Type.Native == ""
}

// among tests for some values, of which NULL can be one.
func among(e *plan.Expr, values []any) *plan.Expr {
	var tests, listed []*plan.Expr
	for i, value := range values {
		switch {
		case slices.Contains(values[:i], value):
		case value == nil:
			tests = append(tests, plan.Must(plan.OpIsNull, e))
		default:
			listed = append(listed, plan.Literal(value, e.Type))
		}
	}
	if len(listed) == 1 {
		tests = append(tests, plan.Must(plan.OpEq, e, listed[0]))
	} else if len(listed) > 1 {
		tests = append(tests, plan.Must(plan.OpIn, append([]*plan.Expr{e}, listed...)...))
	}
	return plan.Or(tests...)
}

func pick[T any](all []T, places []int) []T {
	return lists.Map(places, func(i int) T { return all[i] })
}
