package search

// This file finds the stages of a large query in which a missing row is lost. Only those are traced, since a trace of all the changes
// to a hundred models would never end.

import (
	"fmt"
	"maps"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
)

// suspect is a part of a query, a stage's root or its own, that gives no row for which a goal holds.
type suspect struct {
	root plan.Node
	goal *plan.Expr
}

// wish is what the pattern asks of a node's rows.
type wish struct {
	goal   []*plan.Expr // holds for the rows that the answer would come from
	values plan.Set     // the columns from which the values in the pattern are computed
	vital  bool         // without such a row there is no answer
}

// scanned is a stage that a part reads, with a wish on the columns of its root.
type scanned struct {
	stage *plan.Stage
	wish
}

// The most suspects, and the most wishes that are put to one stage.
const (
	mostSuspects = 3
	mostWishes   = 4
	mostParts    = 500 // of a condition, which can double at each operator
)

type locator struct {
	*searcher
	empty    map[*plan.Stage]map[string]bool // by the wish
	suspects []suspect
}

// locate lists the parts that lack the rows which the pattern asks of them, although the stages that they need have theirs. The lowest
// come first.
func (s *searcher) locate(match *plan.Expr) (_ []suspect, err error) {
	defer compose.Recover(&err)
	l := &locator{searcher: s, empty: map[*plan.Stage]map[string]bool{}}
	l.visit(s.root, wish{goal: plan.Conjuncts(match), values: plan.ReadBy(match), vital: true}, true)
	return l.suspects[:min(len(l.suspects), s.scaled(mostSuspects))], nil
}

// visit goes on from a part that is empty of the rows wished for, or that has them but may lack some that a value is computed from.
func (l *locator) visit(root plan.Node, w wish, empty bool) {
	w.vital = true
	reads := slices.DeleteFunc(wishes(root, w, nil), func(r scanned) bool { return len(r.goal) == 0 || !r.vital && len(r.values) == 0 })
	lacks := make([]bool, len(reads))
	var fresh []int
	for i, r := range reads {
		key := fmt.Sprint(plan.And(r.goal...).Key(), slices.Sorted(maps.Keys(r.values)))
		if l.empty[r.stage] == nil {
			l.empty[r.stage] = map[string]bool{}
		}
		known, asked := l.empty[r.stage][key]
		if lacks[i] = known; !asked && len(l.empty[r.stage]) < mostWishes {
			scan, columns := compose.Scan(r.stage)
			goal := compose.Substitute(plan.And(r.goal...), plan.Bind(r.stage.Root.Columns(), plan.Refs(columns)))
			rows, err := l.query.Session().Some(l.ctx, compose.Select(compose.Filter(scan, goal)), 1)
			compose.Check(l.ctx.Err())
			lacks[i] = err == nil && len(rows) == 0 // a goal can fail on rows that the query drops
			l.empty[r.stage][key], fresh = lacks[i], append(fresh, i)
		}
	}
	excused := false
	for i, r := range reads {
		excused = excused || lacks[i] && r.vital
	}
	for _, i := range fresh {
		r := reads[i]
		keys := plan.ReadBy(r.goal...)
		keysOnly := !slices.ContainsFunc(r.values.Columns(r.stage.Root.Columns()), func(c plan.Column) bool { return !keys[c.ID] })
		if lacks[i] && (r.vital || !excused) || !excused && !keysOnly {
			l.visit(r.stage.Root, r.wish, lacks[i])
		}
	}
	if empty && !excused {
		l.suspects = append(l.suspects, suspect{root, plan.And(w.goal...)})
	}
}

// wishes adds to a list the stages that a node scans, with what a wish on its rows asks of theirs.
func wishes(node plan.Node, w wish, found []scanned) []scanned {
	if stage := plan.StageOf(node); stage != nil {
		return append(found, scanned{stage, w.restated(plan.Bind(node.Columns(), plan.Refs(stage.Root.Columns())), stage.Root)})
	}
	defined := map[plan.ID]*plan.Expr{}
	for _, item := range node.Properties().Computes {
		defined[item.ID] = item.Expr
	}
	for i, input := range node.Inputs() {
		below := w
		switch n := node.(type) {
		case *plan.Union:
			below.vital, defined = false, plan.Bind(n.Columns(), plan.Refs(input.Columns()))
		case *plan.Join:
			below = w.across(n, i)
		case *plan.Aggregate:
			below.goal, below.vital = apartFrom(w.goal, n.Calls), w.vital && len(n.Keys) > 0
		case *plan.Window:
			below.goal = apartFrom(w.goal, n.Calls)
		case *plan.Explode:
			below.values = plan.Set{}.Add(w.values.Columns(input.Columns())...)
			if w.values[n.Member.ID] {
				below.values.AddReads(n.List)
			}
		case *plan.Recursion, *plan.LastRound:
			return found
		case *plan.Scan, *plan.Project, *plan.Filter, *plan.Flatten, *plan.Distinct, *plan.Sort, *plan.Limit:
		}
		found = wishes(input, below.restated(defined, input), found)
	}
	return found
}

// apartFrom leaves out the conditions that read some items.
func apartFrom(goal []*plan.Expr, items []plan.Item) []*plan.Expr {
	return slices.DeleteFunc(slices.Clone(goal), func(g *plan.Expr) bool { return len(plan.ReadBy(g).Items(items)) > 0 })
}

// restated gives the wish on an input, by the definitions of some columns. It leaves out the conditions that read any other.
func (w wish) restated(defined map[plan.ID]*plan.Expr, input plan.Node) wish {
	below, has := wish{values: plan.Set{}, vital: w.vital}, plan.SetOf(input.Columns()...)
	for _, g := range w.goal {
		if e, err := g.Substitute(defined); err == nil && has.Covers(e) && len(e.Reads()) > 0 && !compose.Longer(e, mostParts) {
			below.goal = append(below.goal, e)
		}
	}
	for id := range w.values {
		if below.values[id] = defined[id] == nil; defined[id] != nil {
			below.values.AddReads(defined[id])
		}
	}
	below.values = plan.SetOf(below.values.Columns(input.Columns())...)
	return below
}

// across gives the wish on one side of a join. What is asked of a key is asked of its partner too.
func (w wish) across(n *plan.Join, side int) wish {
	own, partners := plan.SetOf(n.Inputs()[side].Columns()...), map[plan.ID]*plan.Expr{}
	for _, e := range n.Conditions {
		for i := 0; (e.Op == plan.OpEq || e.Op == plan.OpSame) && i < 2; i++ {
			if key := e.Args[i].Uncast(); key.Op == plan.OpColumn && !own[key.Column] && own.Covers(e.Args[1-i]) {
				partners[key.Column] = e.Args[1-i]
			}
		}
	}
	goal := w.goal
	w.goal = nil
	asked := false // a condition is about this side itself
	for _, g := range goal {
		if e, err := g.Substitute(partners); err == nil {
			w.goal, asked = append(w.goal, e), asked || own.Covers(g)
		}
	}
	switch optional := n.Type == plan.Full || n.Type == plan.Right && side == 0 || side == 1 && n.Type != plan.Inner && n.Type != plan.Semi && n.Type != plan.Right; {
	case side == 1 && (n.Type == plan.Anti || n.Type == plan.NotIn): // its rows can only stand in the way
		return wish{}
	case optional:
		w.vital = w.vital && asked && n.Type != plan.Full
	}
	return w
}
