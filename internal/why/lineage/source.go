package lineage

// This file gives the rows of a table that are in the lineage.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/wording/nearest"
)

// placed reads a source with one more column, which grows from row to row.
func placed(from source.Source, origin plan.Origin) (plan.Node, plan.Column) {
	scan, place := plan.NewScan(origin, from), plan.Compute("place", plan.Must(plan.OpPlace))
	if isRange(from) {
		place.Expr = scan.Columns()[0].Ref()
		return compose.Extend(scan, place), place.Column
	}
	return compose.Must(plan.Window{Input: scan, Calls: []plan.Item{place}, InOrder: true}.Complete(plan.Origin{})), place.Column
}

// isRange reports whether each row of a source is just its place. It may be far too long to be read.
func isRange(from source.Source) bool {
	_, ok := from.(*source.Range)
	return ok
}

// shareTables adds up the shares of all the readings of each table.
func (t *tracer) shareTables() {
	for _, table := range t.result.Tables {
		for _, p := range table.parts {
			var shares []share
			var seen []*class
			for _, scan := range p.scans {
				if c := t.classes[scan]; c.total.count > 0 && !slices.Contains(seen, c) {
					shares, seen = append(shares, c.total), append(seen, c)
				}
			}
			if len(shares) > 0 {
				p.share = t.merge(shares)
				table.Count += p.share.count
			}
		}
	}
}

// unchanged fails if a file has been written since it was traced. Its rows are known by their places, which may then be those of others.
func (r *Result) unchanged(ctx context.Context) error {
	scan, err := r.query.Changed(ctx, r.root)
	if scan != nil {
		return fmt.Errorf("%s has changed since the rows were traced; call why.Trace again", scan.Origin().Text)
	}
	return err
}

// withTimes adds the column of the times, which gets a number if the table has one of that name.
func withTimes(fields []types.Field) []types.Field {
	columns := lists.Map(append(slices.Clip(fields), types.Field{Name: "times", Type: types.Int}), func(f types.Field) plan.Column {
		return plan.Column{Name: f.Name, Type: f.Type}
	})
	return lists.Map(plan.UniqueNames(columns), func(c plan.Column) types.Field { return types.Field{Name: c.Name, Type: c.Type} })
}

// mostTimes stands for any more.
const mostTimes = 9e18

// wholeTimes gives a share's times as an integer.
func wholeTimes(s share) *plan.Expr {
	return compose.Cast(plan.Must("least", s.times, compose.Float(mostTimes)), types.Int)
}

// Source returns the rows of a table that are in the lineage. The result may be nil.
func (r *Result) Source(at site.Mark, name string) *lazy.Frame {
	call := lazy.Call{Name: "Source", Texts: []string{name}, StandIn: lazy.StandIn{Name: "lineage", Value: r}}
	call.Code = func(_ lazy.Call, names []string) string { return names[0] + ".Source(" + lazy.GoString(name) + ")" }
	if r == nil {
		call.Err = errors.New("the lineage is empty; get one from why.Trace")
		return lazy.New(nil, at, call)
	}
	call.Build = func(ctx context.Context, step *lazy.Step) (_ plan.Node, err error) {
		defer compose.Recover(&err)
		table := compose.Must(r.table(name))
		compose.Check(r.unchanged(ctx))
		return table.plan(step.Origin("Source", name)), nil
	}
	return lazy.New(r.query.Session(), at, call)
}

func (r *Result) table(name string) (*Table, error) {
	nameOf := func(table *Table) string { return table.Name }
	switch found := r.named(name); {
	case len(found) == 0:
		names := lists.Map(r.Tables, nameOf)
		if near, ok := nearest.Name(name, names); ok {
			return nil, fmt.Errorf("the query reads no table %q; did you mean %q?", name, near)
		}
		return nil, fmt.Errorf("the query reads no table %q; its tables are: %s", name, cmp.Or(strings.Join(names, ", "), "none"))
	case len(found) > 1:
		return nil, fmt.Errorf("%q could be the table %q or %q; ask for one of those", name, found[0].Name, found[1].Name)
	case found[0].Untraced:
		return nil, fmt.Errorf("a recursion reads %q, and rows are not traced through one", name)
	default:
		return found[0], nil
	}
}

func (table *Table) plan(origin plan.Origin) plan.Node {
	all := compose.Union(lists.Map(table.parts, func(p *part) plan.Node {
		rows, place := placed(p.scans[0].Source, origin)
		values := plan.Refs(rows.Columns()[:len(table.Columns)-1])
		if p.share.count == 0 {
			return compose.Select(compose.Filter(rows, plan.Bool(false)), append(values, plan.Int(0))...)
		}
		used := compose.Select(p.share.rows, p.share.ids[0], wholeTimes(p.share))
		if isRange(p.scans[0].Source) {
			return used
		}
		refs := plan.Refs(used.Columns())
		return compose.Select(compose.Join(plan.Inner, rows, used, plan.Must(plan.OpEq, place.Ref(), refs[0])), append(values, refs[1])...)
	})...)
	items := make([]plan.Item, len(table.Columns))
	for i, f := range table.Columns {
		items[i] = plan.Compute(f.Name, all.Columns()[i].Ref())
		items[i].Table = table.Name
	}
	return compose.Project(all, items...)
}
