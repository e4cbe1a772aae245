package diff

// This file fetches the first rows that differ, for a view.

import (
	"context"
	"fmt"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Sample is some of the rows that differ, in the columns that both sides have.
type Sample struct {
	Columns []Column // with their names and types only; the keys come first
	Keys    int
	Rows    []Row
}

// Row is a row that differs.
type Row struct {
	Change  string
	Values  [][2]any // of each column, before and after
	Differs []bool
}

// Sample fetches at most n rows. Where there are keys, each kind of change gets its share of them.
func (r *Result) Sample(ctx context.Context, n int) (s Sample, err error) {
	defer compose.Recover(&err)
	total := r.Added + r.Removed + r.Changed
	if total == 0 {
		return s, nil
	}
	ctx, end := lazy.Begin(ctx)
	defer end()
	for side, f := range r.Frames {
		if scan := compose.Must(f.Changed(ctx, r.Roots[side])); scan != nil {
			return s, fmt.Errorf("%s has changed since Diff read it; call Diff again", scan.Origin().Text)
		}
	}
	c, session := compose.Must(compare(r.Roots, r.Keys)), r.Frames[before].Session()
	if len(c.keys) == 0 {
		node, items := c.bagRows()
		s.Columns = lists.Map(items[1:], func(item plan.Item) Column {
			return Column{Name: item.Name, Types: [2]*types.Type{item.Type, item.Type}}
		})
		for _, values := range compose.Must(session.First(ctx, compose.Project(node, items...), n)) {
			s.Rows = append(s.Rows, Row{values[0].(string), lists.Map(values[1:], func(v any) [2]any { return [2]any{v, v} }), make([]bool, len(s.Columns))})
		}
		return s, nil
	}

	node, items := c.keyedRows()
	for i, key := range c.keys {
		t := key.Common[before].Type
		s.Columns = append(s.Columns, Column{Name: c.names[i], Types: [2]*types.Type{t, t}})
	}
	s.Columns, s.Keys = append(s.Columns, lists.Map(c.Pairs, columnOf)...), len(c.keys)
	fetch := func(where *plan.Expr, n int) {
		for _, values := range compose.Must(session.First(ctx, compose.Project(compose.Filter(node, where), items...), n)) {
			row, changed := Row{Change: values[0].(string)}, values[1+s.Keys].([]any)
			for i, column := range s.Columns {
				pair := [2]any{values[1+i], values[1+i]}
				if i >= s.Keys {
					pair = [2]any(values[2+s.Keys+2*(i-s.Keys):])
				}
				row.Values, row.Differs = append(row.Values, pair), append(row.Differs, i >= s.Keys && slices.Contains(changed, any(column.Name)))
			}
			s.Rows = append(s.Rows, row)
		}
	}
	if total <= int64(n) {
		fetch(plan.Bool(true), n)
		return s, nil
	}
	counts, shares := []int64{r.Changed, r.Removed, r.Added}, make([]int, 3)
	for i := 0; n > 0; i = (i + 1) % len(shares) {
		if int64(shares[i]) < counts[i] {
			shares[i], n = shares[i]+1, n-1
		}
	}
	for i, change := range []string{Changed, Removed, Added} {
		if shares[i] > 0 {
			fetch(plan.Must(plan.OpEq, items[0].Expr, plan.Text(change)), shares[i])
		}
	}
	return s, nil
}
