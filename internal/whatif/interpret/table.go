package interpret

// This file picks and orders rows.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// table is the result of an operator.
type table struct {
	rows    int
	columns []*column
	order   []sortKey // yet to be applied
}

// column is a vector, or some rows of another column. Those are copied only when they are read, so a top-k never touches
// most values of the columns that it only carries.
type column struct {
	words Vector
	from  *column
	picks []int32
}

// noRow stands for the NULLs with which an outer join pads a row.
const noRow = -1

func whole(v Vector) *column { return &column{words: v} }

func (c *column) all() Vector {
	if c.from == nil {
		return c.words
	}
	words := make(Vector, len(c.picks))
	for i, row := range c.picks {
		words[i] = int64(row)
	}
	from := c.from
	for ; from.from != nil; from = from.from {
		for i, row := range words {
			if row != noRow {
				words[i] = int64(from.picks[row])
			}
		}
	}
	for i, row := range words {
		if words[i] = null; row != noRow {
			words[i] = from.words[row]
		}
	}
	*c = column{words: words}
	return words
}

func (c *column) at(row int32) int64 {
	for ; c.from != nil; c = c.from {
		if row = c.picks[row]; row == noRow {
			return null
		}
	}
	return c.words[row]
}

func (t table) pick(rows []int32) table {
	pick := func(c *column) *column { return &column{from: c, picks: rows} }
	return table{rows: len(rows), columns: lists.Map(t.columns, pick), order: lists.Map(t.order, func(key sortKey) sortKey {
		key.column = pick(key.column)
		return key
	})}
}

func trueRows(conditions Vector) []int32 {
	rows, n := make([]int32, len(conditions)+1), 0
	for i, word := range conditions {
		rows[n] = int32(i)
		n += int(truth(word == 1))
	}
	return rows[:n]
}

type sortKey struct {
	*column
	compare                func(a, b int64) int
	descending, nullsFirst bool
}

func (p *Program) sort(n *plan.Sort) operator {
	keys := p.project(n.Exprs(), n.Input.Columns())
	return func(r *run, in []table) table {
		t := in[0]
		t.order = nil
		for i, c := range keys(r, in).columns {
			t.order = append(t.order, sortKey{c, p.compare(n.Keys[i].Expr.Type), n.Keys[i].Descending, n.Keys[i].NullsFirst})
		}
		return t
	}
}

// canonical gives the keys that sort a table by some of its columns.
func (p *Program) canonical(t table, columns, by []plan.Column) []sortKey {
	return lists.Map(by, func(c plan.Column) sortKey {
		return sortKey{column: t.columns[plan.Index(columns, c.ID)], compare: p.compare(c.Type)}
	})
}

func (p *Program) limit(n *plan.Limit) operator {
	ties := n.Ties()
	return func(_ *run, in []table) table {
		t := in[0]
		skipped := int(min(n.Offset, int64(t.rows)))
		count := skipped + int(min(n.Count, int64(t.rows-skipped)))
		return t.pick(t.first(count, slices.Concat(t.order, p.canonical(t, n.Columns(), ties)))[skipped:])
	}
}

// first lists the first rows in an order. It sorts only those that are ahead of the last of the best so far.
func (t table) first(count int, order []sortKey) []int32 {
	if count == 0 {
		return nil
	}
	order[0].all()
	compare := func(i, j int32) int {
		for k := range order {
			key := &order[k]
			switch a, b := key.at(i), key.at(j); {
			case a == b:
			case a == null || b == null:
				return int(2*truth((a == null) != key.nullsFirst) - 1)
			case key.descending:
				a, b = b, a
				fallthrough
			default:
				if c := key.compare(a, b); c != 0 {
					return c
				}
			}
		}
		return 0
	}
	best, last := make([]int32, 0, min(t.rows, 2*count)), int32(noRow)
	for row := range int32(t.rows) {
		if last != noRow && compare(row, last) >= 0 {
			continue
		}
		if best = append(best, row); len(best) == 2*count {
			slices.SortFunc(best, compare)
			best, last = best[:count], best[count-1]
		}
	}
	slices.SortFunc(best, compare)
	return best[:count]
}
