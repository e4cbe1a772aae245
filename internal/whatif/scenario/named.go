package scenario

// This file resolves assignments to steps that can be kept, and lists what those assume.

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/govalue"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// Steps gives a step for each assignment, and its own steps for a named scenario. They hold nothing of the caller's.
func Steps(ctx context.Context, p *provenance.Provenance, assignments []Assignment) (steps []provenance.Step, err error) {
	for _, a := range assignments {
		if a.Named {
			named, err := a.named(p)
			if err != nil {
				return nil, err
			}
			steps = append(steps, named.Steps...)
			continue
		}
		settings, err := Resolve(ctx, p, nil, a)
		if err != nil {
			return nil, err
		}
		for i := range settings {
			settings[i].Values = slices.Clone(settings[i].Values)
		}
		text, err := caption(ctx, p, a, settings)
		if err != nil {
			return nil, err
		}
		steps = append(steps, provenance.Step{Caption: text, Settings: settings})
	}
	return steps, nil
}

func (a Assignment) named(p *provenance.Provenance) (named provenance.Named, err error) {
	if a.HasKey || len(a.Conditions) > 0 {
		return named, fmt.Errorf("Named(%s): At and Where narrow only what Set returns", lazy.GoString(a.Variable))
	}
	if named, err = p.Book().Find(a.Variable); err != nil {
		return named, fmt.Errorf("Named(%s): %w", lazy.GoString(a.Variable), err)
	}
	return named, nil
}

// Spell writes a scalar, and gives other words for any other value.
func Spell(value any, otherwise string) string {
	if _, isFrame := value.(interface {
		Count(context.Context) (int64, error)
	}); isFrame {
		return otherwise
	}
	converted, t, err := govalue.Of(value)
	if err != nil || t.Nested() {
		return otherwise
	}
	return types.Show(converted, t)
}

// mostSpelt is the most values of a map, a slice or a frame that a caption lists.
const mostSpelt = 3

// caption says what an assignment does.
func caption(ctx context.Context, p *provenance.Provenance, a Assignment, settings []provenance.Setting) (string, error) {
	text, count := strings.TrimSpace(a.Variable), int64(0)
	for _, s := range settings {
		count += s.Count
	}
	if Spell(a.Value, "") == "" && count > 0 && count <= mostSpelt {
		all, err := assumed(ctx, p, [][]provenance.Setting{settings})
		if err != nil {
			return "", err
		}
		return strings.Join(lists.Map(all[0], func(a assumption) string { return a.variable + " = " + Spell(a.value, "") }), ", "), nil
	}
	if a.HasKey {
		parts := lists.Map(a.Key, func(part any) string { return Spell(part, "…") })
		text += "[" + strings.Join(parts, ", ") + "]"
	}
	text += " = " + Spell(a.Value, wording.Counted(count, "given value"))
	for i, condition := range a.Conditions {
		text += []string{" where ", " and "}[min(i, 1)] + lazy.Call{Texts: []string{condition.Text}, Args: condition.Args}.Inlined().Texts[0]
	}
	return text, nil
}

// assumption is the value of a variable or of a whole family. That of a choice is text, and a family of choices has no default.
type assumption struct {
	variable     string
	value, usual any
}

// assumed spells out each of some lists of settings. It leaves out a name that a later one overrides.
func assumed(ctx context.Context, p *provenance.Provenance, scenarios [][]provenance.Setting) ([][]assumption, error) {
	m := p.Model()
	wanted, variables := map[*provenance.Family][]int64{}, map[int64]provenance.Variable{}
	for _, s := range slices.DeleteFunc(slices.Concat(scenarios...), m.IsWhole) {
		f := m.FamilyOf(s.First)
		for i := range s.Count {
			wanted[f] = append(wanted[f], s.First+i)
		}
	}
	for f, factors := range wanted {
		err := p.Variables(ctx, f, factors, func(v provenance.Variable) error {
			variables[v.Factor] = v
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return lists.Map(scenarios, func(settings []provenance.Setting) (all []assumption) {
		seen := map[string]bool{}
		add := func(name string, v provenance.Variable, value float64) {
			a := assumption{name, value, v.Default}
			if v.Family.Kind == provenance.Choice {
				if a.value, a.usual = v.Chosen(value), nil; v.Factor != provenance.One && !v.Mixed {
					a.usual = v.Chosen(provenance.Own)
				}
			}
			if !seen[name] && !seen[v.Family.Name] {
				seen[name], all = true, append(all, a)
			}
		}
		for _, s := range slices.Backward(settings) {
			if f := m.FamilyOf(s.First); m.IsWhole(s) {
				add(f.Name, provenance.Variable{Family: f, Default: f.Default}, s.Value)
				continue
			}
			for i := s.Count - 1; i >= 0; i-- {
				v := variables[s.First+i]
				add(v.Name(), v, provenance.ValueOf(v, []provenance.Setting{s}))
			}
		}
		slices.Reverse(all)
		return all
	}), nil
}

// Assumptions lists what scenarios set, in the form that FromSheet reads. The values are floats, or text if any is a choice.
func Assumptions(ctx context.Context, p *provenance.Provenance, scenarios []provenance.Named) (*source.Rows, error) {
	all, err := assumed(ctx, p, lists.Map(scenarios, func(n provenance.Named) []provenance.Setting { return provenance.Settings(n.Steps) }))
	if err != nil {
		return nil, err
	}
	t := types.Float
	if slices.ContainsFunc(slices.Concat(all...), func(a assumption) bool { _, isText := a.value.(string); return isText }) {
		t = types.Text
	}
	cell := func(value any) any {
		if x, isFloat := value.(float64); isFloat && t == types.Text {
			return types.Format(x, types.Float)
		}
		return value
	}
	rows := &source.Rows{Columns: []types.Field{
		{Name: headings[0], Type: types.Text}, {Name: headings[1], Type: types.Text}, {Name: headings[2], Type: t}, {Name: "default", Type: t},
	}}
	for i, n := range scenarios {
		for _, a := range all[i] {
			rows.Values = append(rows.Values, []any{n.Name, a.variable, cell(a.value), cell(a.usual)})
		}
	}
	return rows, nil
}
