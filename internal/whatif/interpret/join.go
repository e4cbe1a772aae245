package interpret

// This file joins two tables by hashing the right one.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// equality is a condition that compares a value of the left row with one of the right.
type equality struct {
	sides  [2]kernel
	t      *types.Type
	strict bool // NULL equals nothing
}

type join struct {
	kind       plan.JoinType
	equalities []equality
	rest       kernel // nil if there are only equalities
}

func (p *Program) join(n *plan.Join) operator {
	j, left, right := join{kind: n.Type}, n.Left.Columns(), n.Right.Columns()
	var rest []*plan.Expr
	for i, c := range n.Conditions {
		sides, ok := separated(c, plan.SetOf(left...), plan.SetOf(right...))
		switch {
		case ok:
			j.equalities = append(j.equalities, equality{[2]kernel{p.kernel(sides[0], left), p.kernel(sides[1], right)}, sides[0].Type, c.Op == plan.OpEq})
		case i == 0 && n.Type == plan.NotIn:
			j.kind, rest = plan.Anti, append(rest, plan.Must(plan.OpCoalesce, c, plan.Bool(true)))
		default:
			rest = append(rest, c)
		}
	}
	if rest != nil {
		j.rest = p.kernel(plan.And(rest...), slices.Concat(left, right))
	}
	return j.run
}

// separated gives the left and the right value of an equality.
func separated(c *plan.Expr, left, right plan.Set) ([2]*plan.Expr, bool) {
	for i := 0; (c.Op == plan.OpEq || c.Op == plan.OpSame) && i < 2; i++ {
		if a, b := c.Args[i], c.Args[1-i]; left.Covers(a) && right.Covers(b) && alike(a.Type, b.Type) {
			return [2]*plan.Expr{a, b}, true
		}
	}
	return [2]*plan.Expr{}, false
}

func beside(left, right table, lefts, rights []int32) table {
	return table{rows: len(lefts), columns: append(left.pick(lefts).columns, right.pick(rights).columns...)}
}

func (j join) run(r *run, in []table) table {
	left, right := in[0], in[1]
	left.order, right.order = nil, nil
	if r.failsIf(j.kind == plan.Scalar && right.rows > 1) {
		return table{}
	}
	lefts, rights := j.pairs(r, left, right)
	if j.rest != nil {
		kept := trueRows(j.rest.over(r, beside(left, right, lefts, rights)))
		for i, pair := range kept {
			lefts[i], rights[i] = lefts[pair], rights[pair]
		}
		lefts, rights = lefts[:len(kept)], rights[:len(kept)]
	}
	if j.kind.Filters() {
		return left.pick(rowsThat(j.kind == plan.Semi, lefts, left.rows))
	}
	var lone [2][]int32
	if j.kind == plan.Left || j.kind == plan.Full || j.kind == plan.Scalar {
		lone[0] = rowsThat(false, lefts, left.rows)
	}
	if j.kind == plan.Right || j.kind == plan.Full {
		lone[1] = rowsThat(false, rights, right.rows)
	}
	padding := func(rows []int32) []int32 { return slices.Repeat([]int32{noRow}, len(rows)) }
	return beside(left, right, append(append(lefts, lone[0]...), padding(lone[1])...), append(append(rights, padding(lone[0])...), lone[1]...))
}

// rowsThat lists the rows that are among the matched ones, or those that are not.
func rowsThat(match bool, matched []int32, rows int) (found []int32) {
	marks := make([]bool, rows)
	for _, row := range matched {
		marks[row] = true
	}
	for row, marked := range marks {
		if marked == match {
			found = append(found, int32(row))
		}
	}
	return found
}

// pairs lists those that meet the equalities. Where it matters only whether a left row has one, it lists one.
func (j join) pairs(r *run, left, right table) (lefts, rights []int32) {
	var keys [2][]Vector
	for _, e := range j.equalities {
		for side, t := range []table{left, right} {
			keys[side] = append(keys[side], identities(e.sides[side].over(r, t), e.t))
		}
	}
	if r.failsIf(j.kind == plan.NotIn && (slices.Contains(keys[0][0], null) || slices.Contains(keys[1][0], null))) {
		return nil, nil
	}
	index, numbers := number(keys[1], right.rows)
	// The rows of a key form a chain. It is empty if the key has a NULL that equals nothing.
	heads, next := slices.Repeat([]int32{noRow}, len(index.firsts)), make([]int32, right.rows)
	for row, n := range slices.Backward(numbers) {
		next[row], heads[n] = heads[n], int32(row)
	}
	for k, e := range j.equalities {
		for n, row := range index.firsts {
			if e.strict && keys[1][k][row] == null {
				heads[n] = noRow
			}
		}
	}
	one := j.kind.Filters() && j.rest == nil
	lefts, rights = make([]int32, 0, left.rows), make([]int32, 0, left.rows)
	for row := range left.rows {
		n := *index.place(keys[0], row) - 1
		if n < 0 {
			continue
		}
		for match := heads[n]; match != noRow; match = next[match] {
			if lefts, rights = append(lefts, int32(row)), append(rights, match); one {
				break
			}
		}
		if r.failsIf(len(lefts) > mostRows) {
			return nil, nil
		}
	}
	return lefts, rights
}
