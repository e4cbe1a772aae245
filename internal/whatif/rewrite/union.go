package rewrite

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
)

// union stacks its inputs. A column that varies in any of them becomes a CASE on the input that a row came from, and
// what each input's expression reads is carried in columns that are NULL for the others.
func (w *rewriter) union(n *plan.Union, inputs []relation, need plan.Set) (relation, error) {
	r := relation{columns: map[plan.ID]*plan.Expr{}}
	late := slices.ContainsFunc(inputs, relation.late)
	for i := range inputs {
		if !w.inOrder {
			inputs[i].order = nil
		}
		var err error
		if inputs[i], err = w.cutUnless(!late, n, inputs[i], otherInputIsLate); err != nil {
			return r, err
		}
		r.finishing = inputs[i].finishing
	}

	// stacked holds, for each column of the union, its expression in each input.
	stacked := [][]*plan.Expr{make([]*plan.Expr, len(inputs))}
	plain, varying := map[plan.ID]int{}, map[plan.ID][]*plan.Expr{}
	present := make([]*plan.Expr, len(inputs))
	reads := plan.Set{}
	for i, in := range inputs {
		stacked[0][i], present[i] = plan.Int(int64(i)), plan.And(in.present...)
	}
	reads.AddReads(present...)
	for j, c := range n.Columns() {
		if !need[c.ID] {
			continue
		}
		exprs := make([]*plan.Expr, len(inputs))
		for i, in := range inputs {
			exprs[i] = in.columns[n.Inputs()[i].Columns()[j].ID]
		}
		if w.name(c); slices.ContainsFunc(exprs, compose.Varies) {
			varying[c.ID] = exprs
			reads.AddReads(exprs...)
		} else {
			plain[c.ID], stacked = len(stacked), append(stacked, exprs)
		}
	}
	// The order of the sources is by input, and then by each input's own keys, which are all places.
	keys := []int{0}
	for i, in := range inputs {
		for _, key := range in.order {
			exprs := slices.Repeat([]*plan.Expr{compose.Null(key.Expr.Type)}, len(inputs))
			exprs[i] = key.Expr
			keys, stacked = append(keys, len(stacked)), append(stacked, exprs)
		}
	}
	carried := map[plan.ID]int{}
	for i, in := range inputs {
		for _, c := range in.node.Columns() {
			if reads[c.ID] {
				exprs := slices.Repeat([]*plan.Expr{compose.Null(c.Type)}, len(inputs))
				exprs[i] = c.Ref()
				carried[c.ID], stacked = len(stacked), append(stacked, exprs)
			}
		}
	}

	branches := make([]plan.Node, len(inputs))
	for i, in := range inputs {
		exprs := make([]*plan.Expr, len(stacked))
		for j := range stacked {
			exprs[j] = stacked[j][i]
		}
		branches[i] = compose.Select(in.node, exprs...)
	}
	r.node = compose.Union(branches...)
	refs, moved := plan.Refs(r.node.Columns()), map[plan.ID]*plan.Expr{}
	for id, j := range carried {
		moved[id] = refs[j]
	}
	for _, j := range keys {
		if w.inOrder {
			r.order = append(r.order, plan.SortKey{Expr: refs[j]})
		}
	}
	byInput := func(exprs []*plan.Expr) *plan.Expr {
		e := compose.Substitute(exprs[len(exprs)-1], moved)
		for i := len(exprs) - 2; i >= 0; i-- {
			e = compose.If(plan.Must(plan.OpEq, refs[0], plan.Int(int64(i))), compose.Substitute(exprs[i], moved), e)
		}
		return e
	}
	for id, j := range plain {
		r.columns[id] = refs[j]
	}
	for id, exprs := range varying {
		r.columns[id] = byInput(exprs)
	}
	if slices.ContainsFunc(present, compose.Varies) {
		r = r.where(byInput(present))
	}
	return r, nil
}
