package rewrite

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/declare"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// declaration brings variables into a relation, and notes where their keys can be found.
func (w *rewriter) declaration(d *declare.Declaration, r relation, need plan.Set) (relation, error) {
	names := map[string]bool{}
	e := r.bind(compose.Swap(d.Expr, func(part *plan.Expr) *plan.Expr {
		if part.Op != plan.OpVariable {
			return nil
		}
		family := w.Families[strings.ToLower(part.Name)]
		key := make([]*plan.Expr, len(part.Args))
		for i, arg := range part.Args {
			key[i] = compose.Cast(arg, family.Key[i].Type)
		}
		names[family.Name] = true
		return plan.Variable(family.Name, key, part.Value, part.Type)
	}))
	if r.late() {
		return w.declareLate(d, r, e)
	}
	var seen compose.Exprs
	for _, use := range declare.Uses(e) {
		if !names[use.Variable.Name] || len(seen.List) > seen.Add(use.Variable) {
			continue
		}
		if !use.Fixed() {
			return r, provenance.Refuse(d.Origin(), "the key of %s is itself parameterized, so no list of its variables is complete; "+
				"key it by a column that has no value variables", use.Variable.Name)
		}
		input, key := use.Keys(r.node)
		if d.Kind == provenance.Choice {
			key = append(slices.Clone(key), r.bind(d.Cell))
			if compose.Varies(r.bind(d.Cell)) {
				return r, provenance.Refuse(d.Origin(), "%s is parameterized; make the choice first", d.Cell.Describe())
			}
		}
		w.sightings = append(w.sightings, Sighting{w.Families[strings.ToLower(use.Variable.Name)], compose.Select(input, key...)})
	}
	if d.Kind == provenance.Value {
		column := d.Columns()[d.Index]
		r.columns[column.ID] = e
		w.name(column)
		return r, nil
	}
	variable := plan.Variable(e.Name, e.Args, 0.0, types.Float)
	if d.Kind == provenance.Row {
		return r.where(plan.Must(plan.OpEq, variable, compose.Float(1))), nil
	}
	if need[d.Columns()[d.Index].ID] {
		return w.choose(d, r, variable), nil
	}
	return r, nil
}

// choose repeats each row for each value that its cell may take. The cell is then a plain column again, on which joins,
// filters and groups work as ever.
func (w *rewriter) choose(d *declare.Declaration, r relation, variable *plan.Expr) relation {
	family := w.Families[strings.ToLower(variable.Name)]
	keepsOwn := family.Table == nil || w.KeepsOwn[family]
	options, code, value := Domain(family, keepsOwn)
	r.node = compose.Join(plan.Inner, r.node, options)
	if keepsOwn {
		own := plan.Must(plan.OpEq, code, compose.Float(provenance.Own))
		value = compose.If(own, r.bind(d.Cell), value)
		if family.Table != nil {
			variables := family.Scan()
			r.node = compose.Filter(compose.Join(plan.Left, r.node, variables.Node, compose.Same(variable.Args, variables.Key)...),
				plan.Or(negate(own), plan.Must(plan.OpEq, variables.Default, code)))
		}
	}
	root, path, _ := d.Cell.Path()
	r.columns[root.Column] = simplify(declare.WithField(r.bind(root), path, value))
	return r.where(plan.Must(plan.OpEq, variable, code))
}

// Domain scans the values of a choice, each with the value that its variable has when it is chosen.
func Domain(family *provenance.Family, withOwn bool) (n plan.Node, code, value *plan.Expr) {
	rows := &source.Rows{Columns: []types.Field{{Name: "code", Type: types.Float}, {Name: "value", Type: family.Cell}}}
	if withOwn {
		rows.Values = append(rows.Values, []any{float64(provenance.Own), nil})
	}
	for i, v := range family.Domain {
		rows.Values = append(rows.Values, []any{float64(i + 1), v})
	}
	n, columns := compose.Scan(rows)
	return n, columns[0].Ref(), columns[1].Ref()
}
