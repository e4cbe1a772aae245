package lineage

// This file says, for each operator but the window, which rows of its inputs one of its rows comes from.

import (
	"fmt"
	"maps"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/decorrelate"
)

// pass counts the share of a class, and hands it on to the inputs. All the readers of the class must have been passed.
func (t *tracer) pass(c *class) {
	if len(c.received) == 0 || c.domain {
		return
	}
	uses := t.mergeUses(c)
	c.total = t.merge(lists.Map(uses, func(u use) share { return u.share }))
	if c.last {
		t.result.Rows[t.operators[c.origin].ID-1] += c.total.count
	}
	if c.opaque {
		t.giveUp(c)
		return
	}
	for _, u := range uses {
		t.handOn(c, u.share, c.need(u))
	}
}

// mergeUses adds up the uses of a class that read the same windows. Others stay apart, since a row comes from the frame of a window
// only if something reads the window's value.
func (t *tracer) mergeUses(c *class) []use {
	var keys []string
	alike := map[string][]use{}
	for _, u := range c.received {
		var key string
		if len(c.received) > 1 {
			key = fmt.Sprint(t.windowsRead(c.node, c.need(u), map[int]bool{}))
		}
		if alike[key] = append(alike[key], u); len(alike[key]) == 1 {
			keys = append(keys, key)
		}
	}
	return lists.Map(keys, func(key string) use {
		merged := use{share: t.merge(lists.Map(alike[key], func(u use) share { return u.share })), reads: make([]bool, len(c.node.Columns()))}
		for _, u := range alike[key] {
			for i, read := range u.reads {
				merged.reads[i] = merged.reads[i] || read
			}
		}
		return merged
	})
}

// windowsRead adds to a set the classes of the windows that some columns of a node depend on.
func (t *tracer) windowsRead(node plan.Node, need plan.Set, found map[int]bool) map[int]bool {
	c := t.classes[node]
	if w, ok := node.(*plan.Window); ok && looksAround(w) && len(need.Items(w.Calls)) > 0 {
		found[c.number] = true
	}
	if !c.windows || c.opaque {
		return found
	}
	need = neededBelow(node, need)
	if stage := plan.StageOf(node); stage != nil {
		key := fmt.Sprint(c.number, need)
		if t.windows[key] == nil {
			t.windows[key] = t.windowsRead(stage.Root, need, map[int]bool{})
		}
		maps.Copy(found, t.windows[key])
	}
	for _, input := range node.Inputs() {
		t.windowsRead(input, plan.SetOf(need.Columns(input.Columns())...), found)
	}
	return found
}

// neededBelow leaves out the columns that a limit reads only to break ties.
func neededBelow(node plan.Node, need plan.Set) plan.Set {
	if plan.Is[*plan.Limit](node) {
		return need
	}
	if plan.StageOf(node) != nil {
		return inRoot(node, need)
	}
	return compose.NeededBelow(node, need)
}

func (t *tracer) handOn(c *class, s share, need plan.Set) {
	below := neededBelow(c.node, need)
	give := func(input int, s share) {
		c.inputs[input].receive(use{share: s, reader: c, input: input}, plan.Feeds(c.node)[input], below)
	}
	switch n := c.node.(type) {
	case *plan.Project, *plan.Flatten, *plan.Filter, *plan.Sort, *plan.Limit:
		give(0, s)
	case *plan.Explode:
		times := plan.OpSum
		if setOperation(n) { // the copies of a row stand for the rows that it was counted from, and do not repeat those
			times = plan.OpMax
		}
		give(0, t.narrow(c, 0, s, s.ids[:len(s.ids)-1], times))
	case *plan.Union:
		for i, places := range t.identify(n).parts {
			rows := compose.Filter(s.rows, plan.Must(plan.OpEq, s.ids[0], plan.Int(int64(i))))
			give(i, t.counted(share{rows: rows, ids: pick(s.ids, places), times: s.times}))
		}
	case *plan.Join:
		parts := t.identify(n).parts
		if n.Type == plan.Semi {
			give(1, t.partners(c, n, s))
		}
		if n.Type.Filters() {
			s.ids = pick(s.ids, parts[0])
			give(0, s)
			return
		}
		for i, places := range parts {
			if at, seeks := t.foundAt(n); seeks && i == 1 {
				s.rows = compose.Filter(s.rows, plan.Must(plan.OpIsNull, s.ids[at]))
			}
			give(i, t.narrow(c, i, s, pick(s.ids, places), plan.OpSum))
		}
	case *plan.Aggregate:
		t.noteAdders(c, need.Items(n.Calls))
		give(0, t.members(c, plan.Exprs(n.Keys), s))
	case *plan.Distinct:
		give(0, t.members(c, plan.Refs(n.Columns()), s))
	case *plan.Window:
		if calls := need.Items(n.Calls); looksAround(n) && len(calls) > 0 {
			c.inputs[0].receive(use{share: t.frames(c, n, calls, s), reader: c, input: inFrames}, n.Input, plan.ReadBy(n.Exprs()...))
			if addsAll(n, calls) {
				t.noteAdders(c, calls)
			}
		}
		s.ids = s.ids[:len(t.identify(n.Input).ids)]
		give(0, s)
	case *plan.Scan:
		if stage := plan.StageOf(n); stage != nil {
			give(0, t.within(c, stage, s))
		}
	case *plan.Recursion, *plan.LastRound:
	}
}

// foundAt takes the join by which IN or ANY looks for a NULL among all its rows, which matters only if it has found no partner. It
// gives the place of the partners in the join's identity. For any other join it reports false.
func (t *tracer) foundAt(n *plan.Join) (int, bool) {
	if !decorrelate.SeeksNull(n) || t.identify(n.Left).parts == nil {
		return 0, false
	}
	return t.identify(n.Left).parts[1][0], true
}

func setOperation(node plan.Node) bool {
	return node.Origin().Kind == "Intersect" || node.Origin().Kind == "Except"
}

// narrow gives the share of an input whose identity is a part of the operator's. A row that an outer join padded has none.
func (t *tracer) narrow(c *class, input int, s share, ids []*plan.Expr, times plan.Op) share {
	if c.inputs[input].domain {
		return share{}
	}
	if join, ok := c.node.(*plan.Join); s.count == 1 && (!ok || join.Type == plan.Inner || join.Type == plan.Left && input == 0) {
		return share{rows: s.rows, ids: ids, times: s.times, count: 1}
	}
	narrowed := t.gather(compose.Filter(s.rows, plan.Must(plan.OpIsNotNull, ids[0])), ids, plan.Must(times, s.times))
	if narrowed.count < s.count && narrowed.count > 0 {
		t.suspect(c, input, narrowed)
	}
	return narrowed
}

// members gives all the rows of some groups. What EXCEPT leaves comes from its left side alone.
func (t *tracer) members(c *class, keys []*plan.Expr, groups share) share {
	in, wanted := t.identify(c.node.Inputs()[0]), []*plan.Expr{groups.times}
	if c.node.Origin().Kind == "Except" {
		in.node = compose.Filter(in.node, plan.Must(plan.OpEq, in.ids[0].Ref(), plan.Int(0)))
	}
	if groups.count <= fewRows {
		wanted = append(wanted, groups.ids...)
	}
	rows, values := t.lookUp(in.node, keys, groups.rows, groups.count, groups.ids[1:], wanted)
	s := share{rows: rows, ids: in.refs(), times: values[0], extra: values[1:]}
	summing := slices.IndexFunc(t.sums, func(sum *summed) bool { return t.classes[sum.node] == c })
	if summing >= 0 {
		s.extra = append(s.extra, t.sums[summing].value(c))
	}
	s = t.settle(c.inputs[0], s)
	if summing >= 0 {
		t.sums[summing].terms = append(t.sums[summing].terms, s)
	}
	if c.linked = c.linked || groups.count > fewRows || s.count > fewRows; !c.linked {
		c.links = append(c.links, link{s.rows, s.extra[:len(groups.ids)], s.ids})
	}
	return s
}

// partners gives the right rows for which a semi join kept some left ones. Left rows that seek the same are looked up once.
func (t *tracer) partners(c *class, n *plan.Join, s share) share {
	right, columns := t.identify(n.Right), sought(n)
	values := s.ids[len(s.ids)-len(columns):]
	groups, keys, calls := compose.Group(s.rows, values, plan.Must(plan.OpSum, s.times))
	times := plan.NewColumn("times", calls[0].Type)
	pairs := compose.Join(plan.Inner, compose.Alias(groups, append(slices.Clip(columns), times), append(keys, calls...)), right.node, n.Conditions...)
	if s.count > fewRows {
		c.linked = true
		return t.gather(pairs, right.refs(), plan.Must(plan.OpSum, times.Ref()))
	}
	found := t.kept(share{rows: pairs, ids: right.refs(), times: times.Ref(), extra: plan.Refs(columns)})
	if c.linked = c.linked || found.count > fewRows; !c.linked {
		c.links = append(c.links, link{compose.Join(plan.Inner, s.rows, found.rows, compose.Same(values, found.extra)...), s.ids, found.ids})
	}
	return t.gather(found.rows, found.ids, plan.Must(plan.OpSum, found.times))
}
