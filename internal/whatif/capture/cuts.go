package capture

// This file aggregates the data for one cut, and finds the columns that floats cannot carry.

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/figure"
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
	factors                 []factor
	spare                   bool

	number *plan.Expr // of the part's row
	exact  *plan.Expr // the coefficient as a decimal, if the engine summed it so
	size   *plan.Expr // what the coefficient was summed from in floats, without signs
	// unnumbered is the rows without their number, and group tells apart those of different polynomials.
	unnumbered plan.Node
	group      []*plan.Expr
}

// cut keeps a part's rows, and returns the terms of its slots.
func (c *capturer) cut(ctx context.Context, cut *rewrite.Cut, shapes *shapes) (summands []*summand, err error) {
	part, capture := cut.Part, c.rowByRow
	if len(c.model.Parts) > 0 {
		part.First = c.model.Polynomials()
	}
	if cut.Input, c.model.Parts = cut.Trimmed(), append(c.model.Parts, part); cut.Grouped {
		capture = c.grouped
	}
	if summands, err = capture(ctx, cut, shapes); err != nil || part.Slots == 0 {
		return summands, err
	}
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
			s := &summand{slot: i, rows: rows, unnumbered: rows, number: columns[part.Plain()].Ref(), spare: slot.Spare}
			s.group = []*plan.Expr{s.number}
			s.coefficient, s.size = term.Coefficient(), plan.Must("abs", term.Coefficient())
			for _, e := range term.Factors {
				s.factors = append(s.factors, shapes.factor(e))
			}
			once = append(once, s)
		}
	}
	limbs, err := c.checkSizes(ctx, cut, summands)
	if err == nil {
		_, err = c.checkSizes(ctx, cut, once) // these are floats
	}
	summands = slices.Concat(summands, once, limbs)
	for _, s := range summands {
		s.polynomial = part.Polynomial(s.number, s.slot)
	}
	return summands, err
}

// rowByRow keeps each row of the input.
func (c *capturer) rowByRow(ctx context.Context, cut *rewrite.Cut, shapes *shapes) (_ []*summand, err error) {
	rows := compose.Select(cut.Input, cut.Keys...)
	if cut.OfRows && len(cut.Slots) > 0 {
		table, err := c.keep(ctx, rows)
		if err != nil {
			return nil, err
		}
		defer table.Release()
		rows, _ = compose.Scan(table)
		if spreads, err := c.spreads(ctx, cut, table); err != nil {
			return nil, err
		} else if spreads {
			return c.spread(ctx, cut, rows, nil, shapes)
		}
	}
	cut.Part.Rows, err = c.number(ctx, rows)
	return nil, err
}

// grouped makes the one pass over the data.
func (c *capturer) grouped(ctx context.Context, cut *rewrite.Cut, shapes *shapes) ([]*summand, error) {
	var keys, calls compose.Exprs
	for _, key := range cut.Keys {
		keys.Add(key)
	}
	for _, total := range cut.Totals {
		calls.Add(figure.Fine(total))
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
		whole := slot.Column != 0 && cut.Part.Columns[cut.Part.Plain()+i].Type.Kind != types.KindFloat
		exact := whole && !slices.ContainsFunc(slot.Terms, func(t rewrite.Term) bool { return t.Exact() == nil })
		sum := func(e *plan.Expr) *plan.Expr {
			if e = plan.Must(plan.OpSum, e); slot.Column != 0 && !whole {
				e = figure.Fine(e)
			}
			return calls.List[calls.Add(e)]
		}
		for _, term := range slot.Terms {
			s := &summand{slot: i}
			if exact {
				s.exact = sum(term.Exact())
			} else if s.coefficient = sum(term.Coefficient()); whole {
				s.size = sum(plan.Must("abs", term.Coefficient()))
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
	for _, s := range summands {
		if s.exact != nil {
			s.exact = call(s.exact)
			s.coefficient = shifted(s.exact, cut.Part.Columns[cut.Part.Plain()+s.slot].Type.Scale)
		} else {
			s.coefficient = call(s.coefficient)
		}
		if s.size != nil {
			s.size = call(s.size)
		} else {
			s.size = plan.Must("abs", s.coefficient)
		}
		for i, f := range s.factors {
			s.factors[i] = f.over(key)
		}
	}
	if len(cut.Hurdles) > 0 && partial.Count >= c.SpreadFrom {
		if scan, err = c.clearing(ctx, cut, scan, summands); err != nil {
			return nil, err
		}
	}
	if err := c.checkScatter(ctx, cut, scan, partial.Count, summands); err != nil {
		return nil, err
	}
	if spreads, err := c.spreads(ctx, cut, partial); err != nil {
		return nil, err
	} else if spreads {
		return c.spread(ctx, cut, scan, summands, shapes)
	}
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
	rollups := lists.Map(cut.Totals, func(total *plan.Expr) *plan.Expr {
		return figure.Fine(plan.Must(total.Function().Merge, call(figure.Fine(total))))
	})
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
		s.rows, s.number, s.unnumbered, s.group = rows, numberedColumns[len(plain)].Ref(), scan, refs[:len(cut.Keys)]
	}
	return summands, nil
}

// clearing keeps the rows of those groups that may clear the cut's hurdles. The scan has the cut's keys first.
func (c *capturer) clearing(ctx context.Context, cut *rewrite.Cut, scan plan.Node, summands []*summand) (plan.Node, error) {
	var calls, conditions []*plan.Expr
	for _, h := range cut.Hurdles {
		sum, size := compose.Float(0), compose.Float(0)
		for _, s := range summands {
			if x := plan.Must(plan.OpCoalesce, s.coefficient, compose.Float(0)); s.slot == h.Slot {
				sum, size = plan.Must(plan.OpAdd, sum, x), plan.Must(plan.OpAdd, size, plan.Must("abs", x))
			}
		}
		calls = append(calls, plan.Must(plan.OpSum, sum), plan.Must(plan.OpSum, size))
	}
	keys := plan.Refs(scan.Columns()[:len(cut.Keys)])
	groups, found, sums := compose.Group(scan, keys, calls...)
	for i, h := range cut.Hurdles {
		conditions = append(conditions, h.Cleared(sums[2*i], sums[2*i+1]))
	}
	rows := compose.Join(plan.Semi, scan, compose.Filter(groups, conditions...), compose.Same(keys, found)...)
	kept, err := c.keep(ctx, rows)
	if err != nil {
		return nil, err
	}
	c.scratch = append(c.scratch, kept)
	rows, columns := compose.Scan(kept)
	return compose.Alias(rows, scan.Columns(), plan.Refs(columns)), nil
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
// once its row is deleted, and a float drops the last digits of a very large integer. It returns the summands of the limbs that
// mend the latter. The summands share their rows.
func (c *capturer) checkSizes(ctx context.Context, cut *rewrite.Cut, summands []*summand) (limbs []*summand, err error) {
	summands = slices.DeleteFunc(slices.Clone(summands), func(s *summand) bool { return cut.Slots[s.slot].Column == 0 })
	if len(summands) == 0 {
		return nil, nil
	}
	// All polynomials together are seldom too large, and that is quicker to learn.
	sizes, rows, err := c.oversized(ctx, cut, summands, nil)
	if len(sizes) > 0 && err == nil && len(summands[0].group) > 0 {
		sizes, rows, err = c.oversized(ctx, cut, summands, summands[0].group)
	}
	for _, slot := range slices.Sorted(maps.Keys(sizes)) {
		terms := slices.DeleteFunc(slices.Clone(summands), func(s *summand) bool { return s.slot != slot })
		if sizes[slot] < mostWideUnits && terms[0].exact != nil {
			limbs = append(limbs, c.widen(cut.Part, slot, terms, sizes[slot], rows*int64(len(terms)))...)
		} else {
			c.options.Inexact[cut.Slots[slot].Column] = true
		}
	}
	return limbs, err
}

// oversized gives the size of each slot that floats cannot carry in some group of rows, and counts the rows of the largest group.
func (c *capturer) oversized(ctx context.Context, cut *rewrite.Cut, summands []*summand, group []*plan.Expr) (map[int]float64, int64, error) {
	sums := lists.Map(summands, func(s *summand) *plan.Expr { return plan.Must(plan.OpSum, s.size) })
	grouped, _, sums := compose.Group(summands[0].unnumbered, group, append(sums, plan.Must(plan.OpCountRows))...)
	row, err := c.totals(ctx, grouped, lists.Map(sums, func(sum *plan.Expr) *plan.Expr { return plan.Must(plan.OpMax, sum) })...)
	if err != nil {
		return nil, 0, err
	}
	sizes := map[int]float64{}
	for i, s := range summands {
		size, _ := row[i].(float64)
		sizes[s.slot] += size
	}
	maps.DeleteFunc(sizes, func(slot int, size float64) bool {
		return size <= mostUnits || size <= math.MaxFloat64 && cut.Part.Columns[cut.Part.Plain()+slot].Type.Kind == types.KindFloat
	})
	rows, _ := row[len(summands)].(int64)
	return sizes, rows, nil
}
