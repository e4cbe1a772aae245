package explore

// This file writes a cell as a ratio in one variable, to list every solution.

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/interpret"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// Limits past which Solve searches instead.
const (
	mostSources  = 16 // rows of the provenance that could give the cell
	mostBranches = 64 // ratios that one cell could be
	mostDegree   = 24
)

// roots lists values among which every solution is, if it reports that the list is complete. It follows the finish down to
// the polynomials, and writes the cell as a ratio in the variable. Filters are left out, since they only take solutions
// away, and a cell with a CASE may be any of its branches.
func (s *solver) roots(ctx context.Context) (roots []float64, complete bool, err error) {
	p := s.cell.p
	part, columns := inline(p.Model().Finish)
	if part == nil {
		return nil, false, nil
	}
	plain := part.Columns[:part.Plain()]
	sources, err := s.cell.partRows(ctx, part, columns, mostSources+1)
	if err != nil || len(sources) == 0 || len(sources) > mostSources || columns[s.cell.column] == nil {
		return nil, false, err
	}
	complete = true
	for _, row := range sources {
		first := part.First + row[len(plain)].(int64)*int64(part.Slots)
		slots, ok, err := p.Restrict(ctx, s.axis.at(1), s.axis.first, s.axis.count, first, part.Slots)
		if err != nil || !ok {
			return nil, false, err
		}
		r := &restriction{part: part, slots: slots, columns: slices.Clone(plain), row: row[:len(plain):len(plain)]}
		for i, c := range part.Columns[len(plain):] {
			if len(slots[i]) == 1 {
				r.columns, r.row = append(r.columns, c), append(r.row, provenance.SlotValue(slots[i][0], c.Type))
			}
		}
		ratios := r.ratios(columns[s.cell.column])
		complete = complete && !r.failed
		for _, ratio := range ratios {
			difference := ratio.above.minus(ratio.below.times(polynomial{s.target}))
			complete = complete && len(difference) > 0 // or else the branch is the target wherever it applies
			// Where the cell only touches the target, it does so at a turning point, which rounding may flank by two roots.
			turns := difference.derivative().roots()
			crossings := slices.DeleteFunc(difference.roots(), func(x float64) bool {
				return slices.ContainsFunc(turns, func(turn float64) bool { return math.Abs(x-turn) <= nudge*math.Abs(x) })
			})
			roots = slices.Concat(roots, crossings, turns)
		}
	}
	return roots, complete, nil
}

// partRows fetches some of the rows of a part that can give the cell's row, with their numbers last. It gives none if it cannot tell them.
func (c *Cell) partRows(ctx context.Context, part *provenance.Part, columns []*plan.Expr, most int) ([][]any, error) {
	scan, stored := compose.Scan(part.Rows)
	rows := compose.Alias(scan, append(slices.Clone(part.Columns[:part.Plain()]), stored[part.Plain()]), plan.Refs(stored))
	for i, value := range c.key {
		e := columns[c.keyColumns[i]]
		if e == nil {
			return nil, nil
		}
		rows = compose.Filter(rows, plan.Must(plan.OpSame, e, plan.Literal(value, e.Type)))
	}
	sources, err := c.p.Session().First(ctx, rows, most)
	if err == nil && len(sources) == 0 {
		err = fmt.Errorf("no scenario has a row for %s; %s", c.Name, c.advice())
	}
	return sources, err
}

// inline gives the result's columns in terms of the only part's, if each row of the result comes from one of its rows. A column
// that reads a window is nil.
func inline(finish plan.Node) (part *provenance.Part, result []*plan.Expr) {
	columns := map[plan.ID]*plan.Expr{}
	for node := range plan.Nodes(finish) {
		if n, ok := node.(*plan.Scan); ok {
			part = n.Source.(*provenance.Part)
			maps.Copy(columns, plan.Bind(n.Columns(), plan.Refs(part.Columns)))
		} else if n, ok := node.(*plan.Project); ok {
			computed := map[plan.ID]*plan.Expr{}
			for _, item := range n.Items {
				if slices.ContainsFunc(item.Expr.Reads(), func(id plan.ID) bool { return columns[id] == nil }) {
					continue
				}
				if e := compose.Substitute(item.Expr, columns); !compose.Longer(e, 1000) {
					computed[item.ID] = e
				}
			}
			columns = computed
		} else if len(node.Inputs()) > 1 || !node.Properties().RowByRow && !plan.Is[*plan.Limit](node) && !plan.Is[*plan.Window](node) {
			return nil, nil
		}
	}
	return part, lists.Map(finish.Columns(), func(c plan.Column) *plan.Expr { return columns[c.ID] })
}

// restriction is a row of a part, with its slots as polynomials in the one variable.
type restriction struct {
	part    *provenance.Part
	slots   [][]float64
	columns []plan.Column // those that do not depend on the variable
	row     []any
	failed  bool
}

type ratio struct{ above, below polynomial }

// ratios lists what an expression may be wherever it is not NULL.
func (r *restriction) ratios(e *plan.Expr) (all []ratio) {
	if f := interpret.Expr(e, r.columns); f != nil {
		number, ok := provenance.Number(f(r.row))
		if r.failed = r.failed || number-number != 0; !ok {
			return nil
		}
		return []ratio{{polynomial{number}, polynomial{1}}}
	}
	if slot := r.part.SlotOf(e); slot >= 0 {
		return []ratio{{r.slots[slot], polynomial{math.Pow10(e.Type.Scale)}}}
	}
	negated := func(ratios []ratio) []ratio {
		return lists.Map(ratios, func(a ratio) ratio { return ratio{a.above.times(polynomial{-1}), a.below} })
	}
	switch e.Op {
	case plan.OpCase, plan.OpCoalesce, "greatest", "least":
		for i, arg := range e.Args {
			if e.Op != plan.OpCase || i%2 == 1 || i == len(e.Args)-1 {
				all = append(all, r.ratios(arg)...)
			}
		}
	case "nullif":
		all = r.ratios(e.Args[0])
	case plan.OpNegate:
		all = negated(r.ratios(e.Args[0]))
	case "abs":
		all = r.ratios(e.Args[0])
		all = append(all, negated(all)...)
	case plan.OpCast:
		r.failed = r.failed || e.Type.Kind != types.KindFloat || !e.Args[0].Type.Numeric()
		all = r.ratios(e.Args[0])
	case plan.OpAdd, plan.OpSub, plan.OpMul, plan.OpDiv:
		right := r.ratios(e.Args[1])
		if e.Op == plan.OpAdd {
			right = negated(right)
		}
		for _, a := range r.ratios(e.Args[0]) {
			for _, b := range right {
				all = append(all, combine(e.Op, a, b))
			}
		}
	default:
		r.failed = true
	}
	if r.failed = r.failed || len(all) > mostBranches || slices.ContainsFunc(all, func(a ratio) bool {
		return max(len(a.above), len(a.below)) > mostDegree
	}); r.failed {
		return nil
	}
	return all
}

// combine multiplies, divides, or else subtracts.
func combine(op plan.Op, a, b ratio) ratio {
	switch op {
	case plan.OpMul:
		return ratio{a.above.times(b.above), a.below.times(b.below)}
	case plan.OpDiv:
		return ratio{a.above.times(b.below), a.below.times(b.above)}
	default:
		return ratio{a.above.times(b.below).minus(b.above.times(a.below)), a.below.times(b.below)}
	}
}
