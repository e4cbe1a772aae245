package capture

// This file aggregates the data for one cut, and finds the columns that floats cannot carry.

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/rewrite"
)

// mostUnits bounds the integers that polynomials carry. Floats hold them and their sums exactly, with bits to spare for
// scaling a decimal.
const mostUnits = 1 << 50

// summand is a term over kept rows, each of which gives one monomial.
type summand struct {
	slot                    int
	rows                    plan.Node
	polynomial, coefficient *plan.Expr
	size                    *plan.Expr // what the coefficient was summed from, without signs
	factors                 []factor
	spare                   bool
}

// cut keeps a part's rows, and returns the terms of its slots.
func (c *capturer) cut(ctx context.Context, cut *rewrite.Cut, shapes *shapes) (summands []*summand, err error) {
	if cut.Grouped {
		summands, err = c.grouped(ctx, cut, shapes)
	} else {
		cut.Part.Rows, err = c.number(ctx, compose.Select(cut.Input, cut.Keys...))
	}
	if err != nil {
		return nil, err
	}
	part := cut.Part
	scan, columns := compose.Scan(part.Rows)
	rows := compose.Alias(scan, append(slices.Clone(part.Columns[:part.Plain()]), columns[part.Plain()]), plan.Refs(columns))
	var once []*summand
	for i, slot := range cut.Slots {
		if !slot.Once {
			continue
		}
		if slot.Net != nil {
			if err := c.checkCancelling(ctx, slot.Column, rows, slot.Net, slot.Gross); err != nil {
				return nil, err
			}
		}
		for _, term := range slot.Terms {
			s := &summand{slot: i, rows: rows, polynomial: part.Polynomial(columns[part.Plain()].Ref(), i), spare: slot.Spare}
			s.coefficient, s.size = term.Coefficient(), plan.Must("abs", term.Coefficient())
			for _, e := range term.Factors {
				s.factors = append(s.factors, shapes.factor(e))
			}
			once = append(once, s)
		}
	}
	return append(summands, once...), errors.Join(c.checkSizes(ctx, cut, summands), c.checkSizes(ctx, cut, once))
}

// grouped makes the one pass over the data.
func (c *capturer) grouped(ctx context.Context, cut *rewrite.Cut, shapes *shapes) ([]*summand, error) {
	var keys, calls compose.Exprs
	for _, key := range cut.Keys {
		keys.Add(key)
	}
	for _, total := range cut.Totals {
		calls.Add(total)
	}
	var summands []*summand
	for i, slot := range cut.Slots {
		if slot.Once {
			continue
		}
		if slot.Net != nil {
			calls.Add(plan.Must(plan.OpSum, slot.Net))
			calls.Add(plan.Must(plan.OpSum, slot.Gross))
		}
		for _, term := range slot.Terms {
			s := &summand{slot: i, coefficient: plan.Must(plan.OpSum, term.Coefficient())}
			calls.Add(s.coefficient)
			if slot.Column != 0 && cut.Part.Columns[cut.Part.Plain()+i].Type.Kind != types.KindFloat {
				s.size = plan.Must(plan.OpSum, plan.Must("abs", term.Coefficient()))
				calls.Add(s.size)
			}
			for _, e := range term.Factors {
				s.factors = append(s.factors, shapes.factor(e).over(func(e *plan.Expr) *plan.Expr { return keys.List[keys.Add(e)] }))
			}
			summands = append(summands, s)
		}
	}
	grouped, _, _ := compose.Group(cut.Input, keys.List, calls.List...)
	partial, err := c.keep(ctx, grouped)
	if err != nil {
		return nil, err
	}
	c.scratch = append(c.scratch, partial)

	scan, columns := compose.Scan(partial)
	refs := plan.Refs(columns)
	key := func(e *plan.Expr) *plan.Expr { return refs[keys.Add(e)] }
	call := func(e *plan.Expr) *plan.Expr { return refs[len(keys.List)+calls.Add(e)] }
	for _, slot := range cut.Slots {
		if slot.Net == nil || slot.Once {
			continue
		}
		total := func(e *plan.Expr) *plan.Expr { return plan.Must(plan.OpSum, call(plan.Must(plan.OpSum, e))) }
		groups, _, sizes := compose.Group(scan, refs[:len(cut.Keys)], total(slot.Net), total(slot.Gross))
		if err := c.checkCancelling(ctx, slot.Column, groups, sizes[0], sizes[1]); err != nil {
			return nil, err
		}
	}
	rollups := lists.Map(cut.Totals, func(total *plan.Expr) *plan.Expr { return plan.Must(total.Function().Merge, call(total)) })
	groups, plain, totals := compose.Group(scan, refs[:len(cut.Keys)], rollups...)
	for i, total := range totals {
		if cut.Totals[i].Function().Is.Any(plan.Counts) {
			total = plan.Must(plan.OpCoalesce, total, plan.Int(0))
		}
		plain = append(plain, total)
	}
	if cut.Part.Rows, err = c.number(ctx, compose.Select(groups, plain...)); err != nil {
		return nil, err
	}

	numbered, numberedColumns := compose.Scan(cut.Part.Rows)
	rows := compose.Join(plan.Inner, scan, numbered, compose.Same(refs[:len(cut.Keys)], plan.Refs(numberedColumns))...)
	for _, s := range summands {
		s.rows, s.polynomial = rows, cut.Part.Polynomial(numberedColumns[len(plain)].Ref(), s.slot)
		if s.coefficient = call(s.coefficient); s.size != nil {
			s.size = call(s.size)
		} else {
			s.size = plan.Must("abs", s.coefficient)
		}
		for i, f := range s.factors {
			s.factors[i] = f.over(key)
		}
	}
	return summands, nil
}

// mostCancelling is how many times larger than their values a polynomial's terms may be, and still leave ten digits.
const mostCancelling = 1e6

// checkCancelling finds a column that is a small difference of large terms already at the defaults, as a sum of squared
// errors is. Most scenarios would need its rows, so it gets no polynomials. Terms that cancel to exactly 0 do no harm,
// since a scenario is then counted from that 0.
func (c *capturer) checkCancelling(ctx context.Context, column plan.ID, rows plan.Node, net, gross *plan.Expr) error {
	n, err := c.session.Count(ctx, compose.Filter(rows, plan.Must(plan.OpGt, net, compose.Float(0)),
		plan.Must(plan.OpGt, gross, plan.Must(plan.OpMul, net, compose.Float(mostCancelling)))))
	if n > 0 {
		c.options.Inexact[column] = true
	}
	return err
}

// checkSizes finds the columns that polynomials would get wrong. A coefficient that is NaN or infinite spoils a sum even
// once its row is deleted, and a float drops the last digits of a very large integer. The summands share their rows.
func (c *capturer) checkSizes(ctx context.Context, cut *rewrite.Cut, summands []*summand) error {
	summands = slices.DeleteFunc(slices.Clone(summands), func(s *summand) bool { return cut.Slots[s.slot].Column == 0 })
	if len(summands) == 0 {
		return nil
	}
	sums := lists.Map(summands, func(s *summand) *plan.Expr { return plan.Must(plan.OpSum, s.size) })
	grouped, _, sums := compose.Group(summands[0].rows, []*plan.Expr{summands[0].polynomial}, sums...)
	row, err := c.totals(ctx, grouped, lists.Map(sums, func(sum *plan.Expr) *plan.Expr { return plan.Must(plan.OpMax, sum) })...)
	if err != nil {
		return err
	}
	sizes := map[int]float64{}
	for i, s := range summands {
		size, _ := row[i].(float64)
		sizes[s.slot] += size
	}
	for slot, size := range sizes {
		most := float64(mostUnits)
		if cut.Part.Columns[cut.Part.Plain()+slot].Type.Kind == types.KindFloat {
			most = math.MaxFloat64
		}
		if fits := size <= most; !fits {
			c.options.Inexact[cut.Slots[slot].Column] = true
		}
	}
	return nil
}
