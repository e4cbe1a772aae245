package capture

// This file makes the tables of guards and monomials from the cuts' terms.

import (
	"context"
	"fmt"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// monomials numbers the guards, and then merges the summands' rows into separated monomials.
func (c *capturer) monomials(ctx context.Context, summands []*summand) error {
	defer progress.Step(ctx, "Collecting the monomials")()
	m := provenance.Monomials{Layout: provenance.Separated, Degree: 1}
	for _, s := range summands {
		s.rows = compose.Filter(s.rows, plan.Must(plan.OpNe, s.coefficient, compose.Float(0)))
		m.Degree = max(m.Degree, len(s.factors))
	}
	if err := c.guards(ctx, summands); err != nil {
		return err
	}
	empty := &source.Rows{Columns: []types.Field{{Name: "none", Type: types.Int}}}
	none, _ := compose.Scan(empty)
	branches := []plan.Node{(&summand{rows: none, polynomial: plan.Int(0), coefficient: compose.Float(0)}).monomials(m.Degree)}
	for _, s := range summands {
		branches = append(branches, s.monomials(m.Degree))
	}
	all := compose.Union(branches[min(1, len(summands)):]...)
	refs := plan.Refs(all.Columns())
	merged, keys, sums := compose.Group(all, refs[1:], plan.Must(plan.OpSum, refs[0]))
	merged = compose.Filter(merged, plan.Must(plan.OpNe, sums[0], compose.Float(0)))
	var err error
	if m.Table, err = c.keep(ctx, compose.Select(merged, slices.Concat(keys[:1], sums, keys[1:])...)); err != nil {
		return err
	}
	c.release()
	m.Count, c.model.Monomials.Table = m.Table.Count, m.Table

	terms := m.Scan()
	row, err := c.totals(ctx, terms.Node, plan.Must(plan.OpMin, terms.Factors[0]))
	if err != nil {
		return err
	}
	if row[0] == int64(provenance.Missing) {
		return fmt.Errorf("%w: a key had one value when the variables were listed and another when the query ran; "+
			"do not key variables by a sum of floats", provenance.ErrUnanswerable)
	}
	c.model.Monomials = m
	return nil
}

// arrange gives separated monomials the layout asked for, unless they are too many.
func (c *capturer) arrange(ctx context.Context) (err error) {
	m := c.model.Monomials
	if m.Count > c.MaxMonomials {
		return c.tooMany("the provenance has " + wording.Counted(m.Count, "monomial"))
	}
	// Auto leaves the monomials as they are. At no size of one polynomial has another layout repaid its copy, on either engine.
	if c.Layout != provenance.Auto && c.Layout != provenance.Separated {
		defer progress.Step(ctx, "Arranging the monomials")()
		c.scratch = append(c.scratch, m.Table)
		if m, err = m.Arrange(ctx, c.session.Backend(), c.Layout); err != nil {
			return err
		}
	}
	c.model.Monomials = m
	return nil
}

// guards lists and numbers the guards that occur, condition by condition.
func (c *capturer) guards(ctx context.Context, summands []*summand) error {
	occurrences := map[*provenance.Guard][]plan.Node{}
	for _, s := range summands {
		for _, f := range s.factors {
			if f.guard == nil {
				continue
			}
			if occurrences[f.guard] == nil {
				c.model.Guards = append(c.model.Guards, f.guard)
			}
			rows, inputs := f.inputs(s.rows)
			occurrences[f.guard] = append(occurrences[f.guard], compose.Select(rows, inputs...))
		}
	}
	first := c.model.Variables()
	for _, g := range c.model.Guards {
		var err error
		if g.Table, err = c.number(ctx, plan.NewDistinct(plan.Origin{}, compose.Union(occurrences[g]...))); err != nil {
			return err
		}
		g.First, first = first, first+g.Table.Count
	}
	return nil
}

// inputs joins the rows to the factor's variables. It returns their numbers, which are NULL where a key has no variable,
// and then the constants.
func (f factor) inputs(rows plan.Node) (plan.Node, []*plan.Expr) {
	var inputs []*plan.Expr
	for _, v := range f.variables {
		variables := v.family.Scan()
		rows = compose.Join(plan.Left, rows, variables.Node, compose.Same(v.key, variables.Key)...)
		inputs = append(inputs, variables.Factor)
	}
	return rows, append(inputs, f.constants...)
}

// monomials gives a coefficient, a polynomial and ascending factors for each row.
func (s *summand) monomials(degree int) plan.Node {
	rows := s.rows
	factors := slices.Repeat([]*plan.Expr{plan.Int(provenance.One)}, degree-len(s.factors))
	for _, f := range s.factors {
		var inputs []*plan.Expr
		rows, inputs = f.inputs(rows)
		number := inputs[0]
		if f.guard != nil {
			scan, guardInputs, guardNumber := f.guard.Scan()
			rows, number = compose.Join(plan.Left, rows, scan, compose.Same(inputs, guardInputs)...), guardNumber
		}
		if s.spare {
			rows = compose.Filter(rows, plan.Must(plan.OpIsNotNull, number))
		}
		factors = append(factors, plan.Must(plan.OpCoalesce, number, plan.Int(provenance.Missing)))
	}
	if len(s.factors) > 0 && degree > 1 {
		sorted := plan.Compute("factors", plan.Must("list_sort", plan.Must("list_value", factors...)))
		rows = compose.Extend(rows, sorted)
		for i := range factors {
			factors[i] = plan.Must("element", sorted.Ref(), plan.Int(int64(i+1)))
		}
	}
	return compose.Select(rows, append([]*plan.Expr{s.coefficient, s.polynomial}, factors...)...)
}
