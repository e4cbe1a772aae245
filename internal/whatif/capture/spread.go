package capture

// This file keeps many rows without a polynomial for each. Every row has the numbers of its variables instead, and the finish joins
// it to a small part with their values. A scenario is then the rest of the query, run on rows that are already filtered and joined.

import (
	"context"
	"errors"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
	"github.com/wherefore-kernel/wherefore/internal/whatif/rewrite"
)

// SpreadFrom is the number of kept rows from which a polynomial for each costs more than a join.
const SpreadFrom = 100_000

// mostRepeated is how often a row may occur on average, and be kept that often rather than repeated for each scenario.
const mostRepeated = 4

// spreads reports whether a cut of rows is to be spread. The table has its keys first.
func (c *capturer) spreads(ctx context.Context, cut *rewrite.Cut, table *source.Kept) (bool, error) {
	// A float that is summed twice may miss its variable, which only monomials notice.
	unsure := func(v *plan.Expr) bool {
		return v.Op == plan.OpVariable && (slices.ContainsFunc(v.Args, plan.HasFloats) || c.family(v).Table.Count == 0)
	}
	if !cut.OfRows || len(cut.Slots) == 0 || len(cut.Totals) > 0 || table.Count < c.SpreadFrom || slices.ContainsFunc(cut.Slots, func(s rewrite.Slot) bool {
		return slices.ContainsFunc(s.Terms, func(t rewrite.Term) bool {
			return slices.ContainsFunc(t.Factors, func(e *plan.Expr) bool { return e.Has(unsure) })
		})
	}) {
		return false, nil
	}
	if !cut.Grouped {
		return true, nil
	}
	scan, columns := compose.Scan(table)
	groups, _, _ := compose.Group(scan, plan.Refs(columns[:len(cut.Keys)]))
	n, err := c.session.Count(ctx, groups)
	return n >= c.SpreadFrom, err
}

var errScattered = errors.New("the polynomials are as large as the data")

// checkScatter fails if an aggregation would have about as many monomials as it has rows, and the engine groups those rows faster than
// the monomials are made and evaluated. The scan has the cut's keys first, and at most so many rows.
func (c *capturer) checkScatter(ctx context.Context, cut *rewrite.Cut, scan plan.Node, rows int64, summands []*summand) error {
	if cut.Aggregation == 0 || c.Budget == 0 || c.Layout != provenance.Auto || rows < c.SpreadFrom {
		return nil // whoever asks for the engine or for a layout wants monomials
	}
	excess, err := c.manyGuards(ctx, scan, summands)
	if err == nil && excess == 0 {
		excess, err = c.manyGroups(ctx, cut, scan, rows, len(summands))
	}
	if err != nil || excess == 0 {
		return err
	}
	input, err := c.session.Count(ctx, cut.Input)
	if err == nil && input <= mostRepeated*excess {
		return errScattered
	}
	return err
}

// fewVariables is as many as Sensitivity can try in the engine. With more, a scenario that sets some of them meets few guards.
const fewVariables = 1000

// manyGuards counts the different constants of guards, as in price·p > cost, if they are many and the variables few. It gives 0 otherwise.
func (c *capturer) manyGuards(ctx context.Context, scan plan.Node, summands []*summand) (int64, error) {
	var constants compose.Exprs
	for _, s := range summands {
		for _, f := range s.factors {
			for _, e := range f.constants {
				constants.Add(e)
			}
		}
	}
	if len(constants.List) == 0 || c.model.Variables() > fewVariables {
		return 0, nil
	}
	different, _, _ := compose.Group(scan, constants.List)
	n, err := c.session.Count(ctx, different)
	if n < c.SpreadFrom {
		n = 0
	}
	return n, err
}

// manyGroups counts the scan's rows, if they have many groups and too many monomials for Go. It gives 0 otherwise.
func (c *capturer) manyGroups(ctx context.Context, cut *rewrite.Cut, scan plan.Node, rows int64, terms int) (int64, error) {
	fits := func(groups, rows int64) bool {
		return groups < c.SpreadFrom || provenance.Size(groups*int64(len(cut.Slots)), rows*int64(terms), 1) <= c.Budget
	}
	if len(cut.Keys) == 0 || fits(rows, rows) {
		return 0, nil
	}
	groups, _, counts := compose.Group(scan, plan.Refs(scan.Columns()[:len(cut.Keys)]), plan.Must(plan.OpCountRows))
	sizes, err := c.totals(ctx, groups, plan.Must(plan.OpCountRows), plan.Must(plan.OpSum, counts[0]))
	if err != nil {
		return 0, err
	}
	if rows, _ = sizes[1].(int64); fits(sizes[0].(int64), rows) {
		return 0, nil
	}
	return rows, nil
}

// spreading is a part that is being spread.
type spreading struct {
	rows    plan.Node
	columns []plan.Column // of the part
	kept    compose.Exprs // the same over the rows
	lookups []*rewrite.Cut
	numbers []*plan.Expr // for each lookup, the part's column with its variables
	values  map[string]*plan.Expr
}

func (s *spreading) keep(e *plan.Expr) *plan.Expr {
	i := s.kept.Add(e)
	if i == len(s.columns) {
		s.columns = append(s.columns, plan.NewColumn("value", e.Type))
	}
	return s.columns[i].Ref()
}

// value gives a variable's value in the finish. Where a key has no variable nothing reads it, so any other will do.
func (s *spreading) value(v variable) *plan.Expr {
	name := plan.Variable(v.family.Name, v.key, 0.0, types.Float).Key()
	if s.values[name] == nil {
		variables, lookup := v.family.Scan(), rewrite.Values(v.family)
		s.rows = compose.Join(plan.Left, s.rows, variables.Node, compose.Same(v.key, variables.Key)...)
		s.numbers = append(s.numbers, s.keep(plan.Must(plan.OpCoalesce, variables.Factor, plan.Int(v.family.First))))
		s.lookups, s.values[name] = append(s.lookups, lookup), lookup.Part.Columns[lookup.Part.Plain()].Ref()
	}
	return s.values[name]
}

// holds gives the condition that a factor of a count is 1.
func (s *spreading) holds(f factor) *plan.Expr {
	values := lists.Map(f.variables, s.value)
	if f.guard == nil {
		return plan.Must(plan.OpEq, values[0], compose.Float(1))
	}
	return compose.Substitute(f.guard.Condition, plan.Bind(f.guard.Inputs, append(values, lists.Map(f.constants, s.keep)...)))
}

// spread keeps the rows of a cut, and returns the terms of the parts that it adds. The scan has the cut's keys first, and the terms
// of its count read that scan.
func (c *capturer) spread(ctx context.Context, cut *rewrite.Cut, scan plan.Node, terms []*summand, shapes *shapes) (summands []*summand, err error) {
	part := cut.Part
	keys := part.Columns[:part.Plain()]
	s := &spreading{rows: scan, columns: slices.Clone(keys), values: map[string]*plan.Expr{}}
	for _, column := range scan.Columns()[:len(keys)] {
		s.kept.Add(column.Ref())
	}
	times := lists.Map(terms, func(t *summand) *plan.Expr {
		return compose.Cast(plan.Must(plan.OpCoalesce, t.coefficient, compose.Float(0)), types.Int)
	})
	single := len(terms) == 1 && cut.Repeat != 0
	if single {
		row, err := c.totals(ctx, scan, plan.Must(plan.OpAvg, times[0]))
		if err != nil {
			return nil, err
		}
		mean, _ := row[0].(float64)
		if single = mean <= mostRepeated; single {
			s.rows, _ = compose.Explode(s.rows, plan.Must(plan.OpRange, times[0]), false)
		}
	}
	exprs := plan.Refs(keys)
	for _, slot := range cut.Slots {
		if !slot.Once {
			exprs = append(exprs, s.count(terms, times, single))
			continue
		}
		v := shapes.factor(slot.Terms[0].Factors[0]).variables[0]
		exprs = append(exprs, s.value(variable{v.family, provenance.Substituted(v.key, keys, s.kept.List)}))
	}
	if part.Rows, err = c.number(ctx, compose.Select(s.rows, s.kept.List...)); err != nil {
		return nil, err
	}
	part.Shown = slices.DeleteFunc(part.Shown, func(shown provenance.Shown) bool { return plan.SetOf(part.Columns[len(keys):]...).Feeds(shown.Expr) })
	for _, key := range keys {
		if !slices.ContainsFunc(part.Shown, func(shown provenance.Shown) bool { return plan.SetOf(key).Feeds(shown.Expr) }) {
			part.Shown = append(part.Shown, provenance.Shown{Name: key.Name, Expr: key.Ref()})
		}
	}
	part.Columns, part.Slots, part.Expansions = s.columns, 0, nil
	for _, lookup := range s.lookups {
		more, err := c.cut(ctx, lookup, shapes)
		if err != nil {
			return nil, err
		}
		summands = append(summands, more...)
	}
	c.model.Finish, err = plan.Replace(c.model.Finish, func(n plan.Node) (plan.Node, error) {
		if scan, ok := n.(*plan.Scan); ok && scan.Source == part {
			return compose.Alias(s.joined(part), n.Columns(), exprs), nil
		}
		if repeat, ok := n.(*plan.Explode); ok && single && repeat.Member.ID == cut.Repeat {
			there := compose.Filter(repeat.Input, plan.Must(plan.OpGt, repeat.List.Args[0], plan.Int(0)))
			return compose.Extend(there, plan.Item{Column: repeat.Member, Expr: plan.Int(0)}), nil
		}
		return n, nil
	})
	return summands, err
}

// count gives how often a row is there. Each condition is tested only where those before it hold.
func (s *spreading) count(terms []*summand, times []*plan.Expr, single bool) *plan.Expr {
	count := plan.Int(0)
	for i, t := range terms {
		share, conditions := plan.Int(1), lists.Map(t.factors, s.holds)
		if !single {
			share = s.keep(times[i])
			conditions = slices.Insert(conditions, 0, plan.Must(plan.OpGt, share, plan.Int(0)))
		}
		for _, condition := range slices.Backward(conditions) {
			share = compose.If(condition, share, plan.Int(0))
		}
		if i > 0 {
			share = plan.Must(plan.OpAdd, count, share)
		}
		count = share
	}
	return count
}

// joined scans the part with the values of its variables.
func (s *spreading) joined(part *provenance.Part) plan.Node {
	n := part.Scan()
	for i, lookup := range s.lookups {
		n = compose.Join(plan.Inner, n, lookup.Part.Scan(), plan.Must(plan.OpEq, s.numbers[i], lookup.Part.Columns[0].Ref()))
	}
	return n
}
