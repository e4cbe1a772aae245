package capture

// This file settles each family, and lists its variables.

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/declare"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
	"github.com/wherefore-kernel/wherefore/internal/whatif/rewrite"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// families lists each family's variables.
func (c *capturer) families(ctx context.Context) error {
	defer progress.Step(ctx, "Listing the variables")()
	sites, keys, err := c.sight(ctx)
	if err != nil {
		return err
	}
	first := int64(provenance.One + 1)
	for _, f := range c.model.Families {
		if err := c.list(ctx, f, compose.Union(keys[f]...)); err != nil {
			return provenance.Blame(sites[f][0].Origin(), err)
		}
		f.First, first = first, first+f.Table.Count
	}
	return nil
}

// Keys plans the keys that a declared family has in any scenario, with repeats.
func Keys(ctx context.Context, session *lazy.Session, request Request, family string) (plan.Node, error) {
	c := newCapturer(ctx, session, request)
	_, keys, err := c.sight(ctx)
	if err != nil {
		return nil, err
	}
	f := c.options.Families[strings.ToLower(family)]
	all := compose.Union(keys[f]...)
	return compose.Select(all, plan.Refs(all.Columns()[:len(f.Key)])...), nil
}

// sight finds each family's declarations, and plans its keys: those of every row that any scenario could bring to a
// declaration. This takes a rewrite of its own, since the rewrite that captures the query needs the keys.
func (c *capturer) sight(ctx context.Context) (sites map[*provenance.Family][]*declare.Declaration, keys map[*provenance.Family][]plan.Node, err error) {
	sites = map[*provenance.Family][]*declare.Declaration{}
	for _, root := range c.Declared {
		for _, d := range declare.All(root) {
			for _, use := range declare.Uses(d.Expr) {
				f, err := c.declare(d, use.Variable)
				if err != nil {
					return nil, nil, provenance.Blame(d.Origin(), err)
				}
				sites[f] = append(sites[f], d)
			}
		}
	}
	if len(sites) == 0 {
		return nil, nil, errors.New("nothing in the query varies; declare variables with whatif.Parameterize, Choice or Optional, " +
			"or name a view with whatif.Using")
	}
	for _, name := range slices.Sorted(maps.Keys(c.options.Families)) {
		f := c.options.Families[name]
		c.model.Families = append(c.model.Families, f)
		if f.Kind == provenance.Choice && f.Domain == nil {
			if err := c.findDomain(ctx, f, sites[f]); err != nil {
				return nil, nil, provenance.Blame(sites[f][0].Origin(), err)
			}
		}
	}
	keys = map[*provenance.Family][]plan.Node{}
	for _, root := range append([]plan.Node{c.Query}, c.Declared[1:]...) {
		sightings, err := rewrite.Variables(root, c.options)
		if err != nil {
			return nil, nil, err
		}
		for _, s := range sightings {
			keys[s.Family] = append(keys[s.Family], s.Keys)
		}
	}
	return sites, keys, nil
}

// declare returns a variable's family, and checks it against the other declarations of that name.
func (c *capturer) declare(d *declare.Declaration, v *plan.Expr) (*provenance.Family, error) {
	declared := &provenance.Family{Name: v.Name, Kind: d.Kind, Default: 1, Domain: d.Domain}
	for _, part := range v.Args {
		declared.Key = append(declared.Key, d.KeyPart(part))
	}
	switch d.Kind {
	case provenance.Value:
		declared.Default = v.Value.(float64)
	case provenance.Choice:
		declared.Default, declared.Cell = provenance.Own, d.Cell.Type
	}
	f := c.options.Families[strings.ToLower(v.Name)]
	if f == nil {
		c.options.Families[strings.ToLower(v.Name)] = declared
		return declared, nil
	}
	clash := func(what string) error {
		return fmt.Errorf("%s is also declared with %s; make them agree, or give one another name", f.Name, what)
	}
	switch {
	case f.Kind != declared.Kind:
		return nil, clash(fmt.Sprintf("another kind, as a %s variable", f.Kind))
	case f.Default != declared.Default:
		return nil, clash(fmt.Sprintf("the default %v", f.Default))
	case len(f.Key) != len(declared.Key):
		return nil, clash("a key of " + wording.Counted(len(f.Key), "part"))
	case !f.Cell.Equal(declared.Cell) || slices.CompareFunc(f.Domain, declared.Domain, types.Compare) != 0:
		return nil, clash("another domain")
	}
	for i, part := range declared.Key {
		common, ok := types.Common(f.Key[i].Type, part.Type)
		if !ok {
			return nil, clash("a key of type " + f.Key[i].Type.Brief())
		}
		// A condition on the key alone may use only a name that means this part wherever the family stands.
		switch first := f.Key[i]; {
		case !strings.EqualFold(first.Name, part.Name):
			f.Key[i] = provenance.KeyPart{}
		case strings.EqualFold(first.Qualifier, part.Qualifier):
			f.Key[i].Qualified = first.Qualified || part.Qualified
		case first.Qualified || part.Qualified:
			f.Key[i] = provenance.KeyPart{}
		default:
			f.Key[i].Qualifier = ""
		}
		f.Key[i].Type = common
	}
	return f, nil
}

// findDomain gives a choice the values that its cells have.
func (c *capturer) findDomain(ctx context.Context, f *provenance.Family, sites []*declare.Declaration) error {
	var cells []plan.Node
	for _, d := range sites {
		cells = append(cells, compose.Select(compose.Filter(d.Input, plan.Must(plan.OpIsNotNull, d.Cell)), d.Cell))
	}
	rows, err := c.session.First(ctx, plan.NewDistinct(plan.Origin{}, compose.Union(cells...)), declare.MaxDomain+1)
	if len(rows) > declare.MaxDomain {
		return declare.ErrDomain
	}
	for _, row := range rows {
		f.Domain = append(f.Domain, row[0])
	}
	return err
}

// list makes a family's table from the rows of its sightings.
func (c *capturer) list(ctx context.Context, f *provenance.Family, sighted plan.Node) (err error) {
	refs := plan.Refs(sighted.Columns())
	key := refs[:len(f.Key)]
	if f.Kind != provenance.Choice {
		distinct, key, _ := compose.Group(sighted, key)
		if err := c.listInGo(ctx, f, distinct); err != nil || f.Table != nil {
			return err
		}
		f.Table, err = c.number(ctx, compose.Select(distinct, append(key, compose.Float(f.Default))...))
		return err
	}
	distinct, refs, _ := compose.Group(sighted, refs)
	grouped, key, calls := compose.Group(distinct, refs[:len(f.Key)], plan.Must(plan.OpCountRows), plan.Must(plan.OpMin, refs[len(f.Key)]))
	mixed := plan.Must(plan.OpGt, calls[0], plan.Int(1))
	own := compose.If(mixed, compose.Null(f.Cell), calls[1])
	domain, code, value := rewrite.Domain(f, false)
	joined := compose.Join(plan.Left, grouped, domain, plan.Must(plan.OpSame, calls[1], value))
	start := compose.If(plan.Or(mixed, plan.Must(plan.OpIsNull, code)), compose.Float(provenance.Own), code)
	if f.Table, err = c.number(ctx, compose.Select(joined, append(key, start, own, mixed)...)); err != nil {
		return err
	}
	if f.Table.Count*int64(len(f.Domain)) > c.MaxMonomials {
		return c.tooMany(fmt.Sprintf("%s has %s with %s each", f.Name,
			wording.Counted(f.Table.Count, "variable"), wording.Counted(len(f.Domain), "value")))
	}
	variables := f.Scan()
	n, err := c.session.Count(ctx, compose.Filter(variables.Node, plan.Must(plan.OpEq, variables.Default, compose.Float(provenance.Own))))
	c.options.KeepsOwn[f] = n > 0
	return err
}

// listInGo makes the table of a family whose keys are integers, if they fit the budget. A cluster takes five jobs to number them,
// and two more to send them. It leaves other families, and one that has the key NULL.
func (c *capturer) listInGo(ctx context.Context, f *provenance.Family, distinct plan.Node) error {
	remote, ok := c.session.Backend().(backend.Remote)
	if !ok || c.Budget == 0 || len(f.Key) != 1 || f.Key[0].Type.Kind != types.KindInt {
		return nil
	}
	var keys []int64
	null := false
	err := remote.StreamWithin(ctx, distinct, c.Budget/8, func(batch backend.Batch) error {
		keys, null = append(keys, batch.Columns[0].Ints...), null || batch.Columns[0].Valid != nil
		return nil
	})
	if errors.Is(err, backend.ErrTooLarge) || err == nil && null {
		return nil
	}
	if err != nil {
		return err
	}
	slices.Sort(keys)
	columns := []types.Field{
		{Name: compose.Name(0), Type: distinct.Columns()[0].Type}, {Name: compose.Name(1), Type: types.Float}, {Name: compose.Name(2), Type: types.Int},
	}
	start := f.Default
	f.Integers = keys
	f.Table, err = c.session.Backend().Hold(ctx, columns, len(keys), func() func(backend.Batch) {
		var next int64
		return func(batch backend.Batch) {
			for i := range batch.Rows {
				batch.Columns[0].Ints[i], batch.Columns[1].Floats[i], batch.Columns[2].Ints[i] = keys[next], start, next
				next++
			}
		}
	})
	return err
}
