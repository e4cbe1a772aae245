package lineage

// This file finds why a row has no partner: some operator dropped that, or no source had it.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// orphans reports whether a join of the test's own gives the rows that have no partner, and if so finds why they have none.
func (b *blamer) orphans(s some, n *plan.Join, conditions []*plan.Expr) bool {
	if n.Type == plan.Anti || n.Type == plan.NotIn {
		b.unmatched(s, n, 1)
		return true
	}
	found := false
	for side, input := range n.Inputs() {
		own := plan.SetOf(input.Columns()...)
		if slices.ContainsFunc(conditions, func(e *plan.Expr) bool {
			return e.Has(func(part *plan.Expr) bool { return part.Op == plan.OpIsNull && own.Feeds(part) && own.Covers(part) })
		}) {
			if without, _ := b.padded(s, n, side); without.count > 0 {
				found = true
				b.unmatched(without, n, side)
			}
		}
	}
	return found
}

// joinKeys gives the values of each side that a join says are equal.
func joinKeys(n *plan.Join) (keys [2][]*plan.Expr) {
	left, right := plan.SetOf(n.Left.Columns()...), plan.SetOf(n.Right.Columns()...)
	for _, e := range plan.Conjuncts(plan.And(n.Conditions...)) {
		for i := 0; (e.Op == plan.OpEq || e.Op == plan.OpSame) && i < 2; i++ {
			if l, r := e.Args[i], e.Args[1-i]; left.Feeds(l) && left.Covers(l) && right.Feeds(r) && right.Covers(r) {
				keys[0], keys[1] = append(keys[0], l), append(keys[1], r)
			}
		}
	}
	return keys
}

// wanted is some different keys, which the engine holds.
type wanted struct {
	rows  plan.Node
	count int64
}

func (b *blamer) want(rows plan.Node) wanted {
	kept, count := b.keep(rows, rows.Columns())
	return wanted{kept, count}
}

func (w wanted) keys() []*plan.Expr { return plan.Refs(w.rows.Columns()) }

// unmatched takes rows of a join that have no partner on one side.
func (b *blamer) unmatched(s some, n *plan.Join, side int) {
	keys, in := joinKeys(n), b.below(s)[1-side]
	own, theirs := keys[1-side], keys[side]
	for _, key := range own {
		var nulls some
		nulls, in = b.split(in, isNull(key))
		b.nullOf(nulls, key, s.origin, key)
	}
	if len(own) == 0 || in.count == 0 {
		return
	}
	groups, refs, _ := compose.Group(b.values(in), own)
	l := &loss{blamer: b}
	missing := l.dropped(n.Inputs()[side], theirs, b.want(compose.Select(groups, refs...)), s.origin, "The other conditions of the join reject")
	if missing = l.lost(n.Inputs()[side], theirs, missing, s.origin); missing.count == 0 || len(l.ends) == 0 || b.visits > mostVisits {
		return
	}
	// These keys were never there, so it matters too where the rows that seek them have them from.
	in = b.those(in, func(rows plan.Node) plan.Node {
		return compose.Join(plan.Semi, rows, missing.rows, compose.Same(own, missing.keys())...)
	})
	ends, examples := strings.Join(l.ends, ", and "), b.examples(missing.rows, missing.keys()...)
	if columns := columnsRead(in.node, own...); len(own) == 1 && len(columns) == 1 && b.reasons == 1 {
		b.value(in, columns[0], []Cause{{Operator: b.operators[l.end], Position: l.end.Position, Message: ends + " " + examples + "."}})
	} else {
		b.blame(l.end, nil, in.count, ends+" "+examples+".")
	}
}

// loss is the search for the operators that drop some keys.
type loss struct {
	*blamer
	ends []string    // for each table or expression at which the search has ended, a clause that lacks only the keys
	end  plan.Origin // of the first
}

// dropped blames an operator for the wanted keys that one of its inputs has, and returns the others.
func (l *loss) dropped(input plan.Node, keys []*plan.Expr, w wanted, origin plan.Origin, does string) wanted {
	others := l.want(compose.Join(plan.Anti, w.rows, l.steadily(input), compose.Same(w.keys(), keys)...))
	if n := w.count - others.count; n > 0 {
		had := compose.Join(plan.Semi, w.rows, l.steadily(input), compose.Same(w.keys(), keys)...)
		l.blame(origin, nil, n, fmt.Sprintf("%s the partner rows with %s %s.", does, named(keys), l.examples(had, w.keys()...)))
	}
	return others
}

// lost takes keys that a node lacks, and returns those that no operator at or below it has dropped.
func (l *loss) lost(node plan.Node, keys []*plan.Expr, w wanted, origin plan.Origin) wanted {
	if l.stops(some{share: share{count: w.count}}) {
		return w
	}
	origin = cmp.Or(known(node), origin)
	followed := false
	for i, input := range plan.Feeds(node) {
		below := lists.Map(keys, func(key *plan.Expr) *plan.Expr { return inInput(node, i, key) })
		if slices.Contains(below, nil) || l.classes[node].opaque || w.count == 0 {
			continue
		}
		if followed = true; plan.Is[*plan.Filter](node) || plan.Is[*plan.Join](node) || plan.Is[*plan.Limit](node) || plan.Is[*plan.Explode](node) {
			w = l.dropped(input, below, w, origin, operatorName(origin)+" drops")
		}
		w = l.lost(input, below, w, origin)
	}
	if !followed {
		end := fmt.Sprintf("%s gives no %s", operatorName(origin), named(keys))
		if scan, ok := node.(*plan.Scan); ok {
			end = fmt.Sprintf("%s has no %s", l.tableName(scan), named(keys))
		}
		if l.end = cmp.Or(l.end, origin); !slices.Contains(l.ends, end) {
			l.ends = append(l.ends, end)
		}
	}
	return w
}

// operatorName names an operator as the subject of a sentence.
func operatorName(origin plan.Origin) string {
	switch origin.Kind {
	case "Where":
		return "The condition " + wording.Line(origin.Text)
	case "Join":
		return strings.TrimSuffix("The join on "+wording.Line(origin.Text), " on ")
	default:
		return strings.TrimSpace(origin.Name() + " " + wording.Line(origin.Text))
	}
}
