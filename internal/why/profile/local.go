package profile

// This file puts rows that are held in Go in the place of a plan's tables.

import (
	"math/rand/v2"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

// Local returns a plan that reads copies of its tables, or the slices of large ones. It reports false if some table has neither,
// and for a plan with stages, whose trials gain more from those that are kept.
func (d *Data) Local(root plan.Node) (_ plan.Node, held bool) { return d.reading(root, (*Table).held) }

// Holds reports whether Local would give a plan.
func (d *Data) Holds(root plan.Node) bool { return d.has(root, (*Table).held) }

func (d *Data) has(root plan.Node, rows func(*Table) *source.Rows) bool {
	return len(plan.Stages(root)) == 0 && !slices.ContainsFunc(plan.Scans(root), func(scan *plan.Scan) bool { return rows(d.Table(scan)) == nil })
}

// Thinned is Local with about a third of each table's rows left out, which depend on the seed alone.
func (d *Data) Thinned(root plan.Node, seed int) (_ plan.Node, held bool) {
	return d.reading(root, func(t *Table) *source.Rows {
		if t.Whole && t.thinned[seed] == nil {
			if t.thinned == nil {
				t.thinned = map[int]*source.Rows{}
			}
			random := rand.New(rand.NewPCG(uint64(seed), uint64(len(t.Rows.Values)+len(t.Rows.Columns)<<20)))
			kept := slices.DeleteFunc(slices.Clone(t.Rows.Values), func([]any) bool { return random.IntN(3) == 0 })
			t.thinned[seed] = &source.Rows{Columns: t.Rows.Columns, Values: kept}
		}
		return t.thinned[seed]
	})
}

func (t *Table) held() *source.Rows {
	if t.Whole {
		return t.Rows
	}
	return t.slice
}

func (d *Data) reading(root plan.Node, rows func(*Table) *source.Rows) (plan.Node, bool) {
	if !d.has(root, rows) {
		return nil, false
	}
	replaced, err := plan.Replace(root, func(n plan.Node) (plan.Node, error) {
		scan, ok := n.(*plan.Scan)
		if !ok || scan.Source == source.Source(rows(d.Table(scan))) {
			return n, nil
		}
		copied, columns := compose.Scan(rows(d.Table(scan)))
		return compose.Alias(copied, scan.Columns(), plan.Refs(columns)), nil
	})
	return replaced, err == nil
}

// mostKeys is the most values by which a table is sliced.
const mostKeys = 2000

// Slice holds the rows that have one of some values in a column. It then follows links between columns, and holds of each large table
// that it reaches the rows which have a partner.
func (d *Data) Slice(column *Column, values []any, links [][2]*Column) {
	d.slice(column, values, links, map[*Table]bool{})
}

func (d *Data) slice(column *Column, values []any, links [][2]*Column, seen map[*Table]bool) {
	if column == nil || column.nested || seen[column.Table] {
		return
	}
	t, keys := column.Table, ValuesOf(values, column.Type)
	rows := slices.DeleteFunc(slices.Clone(t.Rows.Values), func(row []any) bool { return !keys.Has(row[column.index]) })
	if !t.Whole {
		if rows = d.having(column, keys); rows == nil {
			return
		}
		t.slice = &source.Rows{Columns: t.Rows.Columns, Values: rows}
	}
	seen[t] = true
	for _, link := range links {
		for side, own := range link {
			if own != nil && own.Table == t && !own.nested {
				partners := make([]any, len(rows))
				for i, row := range rows {
					partners[i] = row[own.index]
				}
				d.slice(link[1-side], partners, links, seen)
			}
		}
	}
}

// having fetches a table's rows that have one of some values in a column, in the table's order. It gives nil if they are too many.
func (d *Data) having(column *Column, keys *Values) [][]any {
	scan, columns := compose.Scan(column.Table.source)
	args := []*plan.Expr{columns[column.index].Ref()}
	for _, value := range keys.Distinct {
		args = append(args, plan.Literal(value, column.Type))
	}
	if len(args) == 1 {
		return [][]any{}
	}
	test, err := plan.Call(plan.OpIn, args...)
	if err != nil || len(args) > mostKeys {
		return nil
	}
	most := min(maxRows, maxCells/len(columns))
	rows, err := d.session.Some(d.ctx, compose.Filter(scan, test), most+1)
	if err != nil || len(rows) > most {
		return nil
	}
	return append([][]any{}, rows...)
}

// Unslice forgets all slices.
func (d *Data) Unslice() {
	for _, t := range d.tables {
		t.slice = nil
	}
}
