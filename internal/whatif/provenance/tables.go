package provenance

// This file plans the frames of Variables and Monomials.

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// mostNamed is the most factors that are fetched to be given names.
const mostNamed = 5_000_000

func (p *Provenance) checkNamed(n int64) error {
	if n > mostNamed {
		return fmt.Errorf("there are %s, and at most %d are listed; merge variables with whatif.Coarsen", wording.Counted(n, "name"), mostNamed)
	}
	return nil
}

// VariablesPlan lists the variables by family, key and default, in the order of their factors.
func (p *Provenance) VariablesPlan(ctx context.Context, origin plan.Origin) (plan.Node, error) {
	if err := p.checkNamed(p.model.Variables() - 1); err != nil {
		return nil, err
	}
	table := &source.Rows{Columns: []types.Field{
		{Name: "family", Type: types.Text}, {Name: "key", Type: types.Text}, {Name: "default", Type: types.Float}, pairs[0],
	}}
	asText := slices.ContainsFunc(p.model.Families, func(f *Family) bool { return f.Kind == Choice })
	if asText {
		table.Columns[2].Type = types.Text
	}
	for _, f := range p.model.Families {
		err := p.Variables(ctx, f, nil, func(v Variable) error {
			row := []any{f.Name, nil, v.Default, v.Factor}
			if len(v.Key) > 0 {
				row[1] = f.keyText(v.Key)
			}
			switch {
			case f.Kind == Choice && v.Own == nil:
				row[2] = nil
			case f.Kind == Choice:
				row[2] = types.Format(v.Own, f.Cell)
			case asText:
				row[2] = types.Format(v.Default, types.Float)
			}
			table.Values = append(table.Values, row)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	scan := plan.NewScan(origin, table)
	columns := scan.Columns()
	return compose.Project(compose.Sort(scan, plan.SortKey{Expr: columns[3].Ref()}), plan.Keep(columns[:3]...)...), nil
}

// MonomialsPlan lists the monomials: the plain columns of each one's row, and then its column, coefficient and factors.
func (p *Provenance) MonomialsPlan(ctx context.Context, origin plan.Origin) (plan.Node, error) {
	if err := p.checkNamed(p.model.Factors() - 1); err != nil {
		return nil, err
	}
	names, err := p.factorNames(ctx, nil)
	if err != nil {
		return nil, err
	}
	named := &source.Rows{Columns: []types.Field{pairs[0], {Name: "name", Type: types.Text}}}
	for factor, name := range names {
		named.Values = append(named.Values, []any{factor, name.String()})
	}

	parts := slices.DeleteFunc(slices.Clone(p.model.Parts), func(part *Part) bool { return part.Slots == 0 })
	if len(parts) == 0 {
		parts = p.model.Parts[:1]
	}
	var fields []types.Field
	for _, part := range parts {
		for _, shown := range part.Shown {
			if field := (types.Field{Name: shown.Name, Type: shown.Expr.Type}); part.plainOf(field) >= 0 && indexOfField(fields, field) < 0 {
				fields = append(fields, field)
			}
		}
	}
	var branches []plan.Node
	for _, part := range parts {
		branches = append(branches, p.monomialsOf(part, fields, named))
	}
	all := compose.Union(branches...)
	refs := plan.Refs(all.Columns())
	own := []string{"column", "coefficient", "factors"}
	taken := map[string]bool{own[0]: true, own[1]: true, own[2]: true}
	var items []plan.Item
	for i, f := range fields {
		for n, name := 2, f.Name; taken[strings.ToLower(f.Name)]; n++ {
			f.Name = fmt.Sprintf("%s_%d", name, n)
		}
		taken[strings.ToLower(f.Name)], items = true, append(items, plan.Compute(f.Name, refs[i]))
	}
	for i, name := range own {
		items = append(items, plan.Compute(name, refs[len(fields)+i]))
	}
	return plan.NewProject(origin, compose.Sort(all, compose.Ascending(refs[len(items):]...)...), items)
}

func indexOfField(fields []types.Field, f types.Field) int {
	return slices.IndexFunc(fields, func(g types.Field) bool { return g.Name == f.Name && g.Type.Equal(f.Type) })
}

// plainOf gives the plain column that the part shows as a field, or -1.
func (p *Part) plainOf(f types.Field) int {
	return slices.IndexFunc(p.Columns[:p.Plain()], func(c plan.Column) bool {
		return c.Type.Equal(f.Type) && slices.ContainsFunc(p.Shown, func(s Shown) bool {
			return s.Name == f.Name && s.Expr.Op == plan.OpColumn && s.Expr.Column == c.ID
		})
	})
}

// slotName is the name under which a slot is shown, or else its own.
func (p *Part) slotName(slot int) string {
	for _, shown := range p.Shown {
		if e := shown.Expr; p.SlotOf(e) == slot || e.Op == plan.OpCase && p.SlotOf(e.Args[1]) == slot {
			return shown.Name
		}
	}
	return p.Columns[p.Plain()+slot].Name
}

// monomialsOf gives the fields, the column, the coefficient and the factors' names, and then the keys of their order.
func (p *Provenance) monomialsOf(part *Part, fields []types.Field, named *source.Rows) plan.Node {
	slots := &source.Rows{Columns: []types.Field{pairs[0], {Name: "name", Type: types.Text}, {Name: "unit", Type: types.Float}}}
	for slot, c := range part.Columns[part.Plain():] {
		if part.Expansions[slot].Form != Limb {
			slots.Values = append(slots.Values, []any{int64(slot), part.slotName(slot), math.Pow10(c.Type.Scale)})
		}
	}
	rows, columns := compose.Scan(part.Rows)
	scan, slot := compose.Scan(slots)
	terms := p.model.Monomials.Scan()
	polynomial := plan.Must(plan.OpAdd, part.Polynomial(columns[part.Plain()].Ref(), 0), slot[0].Ref())
	n := compose.Join(plan.Inner, compose.Join(plan.Inner, rows, scan), terms.Node, plan.Must(plan.OpEq, polynomial, terms.Polynomial))
	var exprs, factors []*plan.Expr
	for _, factor := range terms.Factors {
		scan, pair := compose.Scan(named)
		n, factors = compose.Join(plan.Left, n, scan, plan.Must(plan.OpEq, factor, pair[0].Ref())), append(factors, pair[1].Ref())
	}
	for _, f := range fields {
		if i := part.plainOf(f); i >= 0 {
			exprs = append(exprs, columns[i].Ref())
		} else {
			exprs = append(exprs, compose.Null(f.Type))
		}
	}
	names := compose.Each("list_filter", plan.Must("list_value", factors...), func(name *plan.Expr) *plan.Expr {
		return plan.Must(plan.OpIsNotNull, name)
	})
	exprs = append(exprs, slot[1].Ref(), plan.Must(plan.OpDiv, terms.Coefficient, slot[2].Ref()), names, terms.Polynomial)
	return compose.Select(n, append(exprs, terms.Factors...)...)
}
