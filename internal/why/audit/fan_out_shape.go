package audit

// This file finds, from the plan alone, the rows that a consumer's values come from and the operators that could repeat them.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
)

// spread is the part of the plan between a consumer and the rows that its values come from.
type spread struct {
	shows    bool            // the consumer is the result
	owners   []plan.Node     // each value comes from one row of each
	members  []*plan.Explode // and from one member of each
	suspects []suspect       // the lowest first
	pairs    []*plan.Join    // the joins of which both sides give values
	partial  bool            // other operators than the suspects may repeat rows too
	links    plan.Set        // the columns that count as shown only since they join tables that are
}

// suspect is an explode whose members give no value, or a side of a join that gives none.
type suspect struct {
	explode *plan.Explode
	join    *plan.Join
	side    int
	rows    plan.Node     // the side, or the part of it that has the key
	key     []*plan.Expr  // over rows
	taken   []plan.Column // the values that the other side gives
}

func (p suspect) node() plan.Node {
	if p.join != nil {
		return p.join
	}
	return p.explode
}

func (p suspect) name() string {
	if p.join != nil {
		return joinNamed(p.join, p.rows)
	}
	return named(p.explode.Origin())
}

func spreadOf(to consumer) *spread {
	s, valued := &spread{shows: to.call == nil, links: plan.Set{}}, plan.Set{}
	if s.shows {
		valued.Add(plan.Visible(to.input.Columns())...)
	} else {
		s.addValues(valued, to.call.Expr.Args[0])
	}
	s.walk(to.input, valued)
	return s
}

// table names the rows that are repeated, if they are those of one table.
func (s *spread) table() string {
	if len(s.owners) > 1 || len(s.members) > 0 {
		return ""
	}
	return tableOf(s.owners[0])
}

// addValues adds the columns that give an expression its value. For an aggregate the conditions of a CASE give none, since they only
// choose rows: sum(CASE WHEN urgent THEN 1 END) counts pairs as count(*) does.
func (s *spread) addValues(valued plan.Set, e *plan.Expr) {
	if e.Op == plan.OpColumn {
		valued[e.Column] = true
	}
	for i, arg := range e.Args {
		if s.shows || e.Op != plan.OpCase || i%2 == 1 || i == len(e.Args)-1 {
			s.addValues(valued, arg)
		}
	}
}

// walk is given the columns of a node that the values come from. A node with no suspect below it is an owner.
func (s *spread) walk(node plan.Node, valued plan.Set) {
	owners, members, suspects := len(s.owners), len(s.members), len(s.suspects)
	if valued = plan.SetOf(valued.Columns(node.Columns())...); len(valued) > 0 {
		s.descend(node, valued)
	}
	if len(s.suspects) == suspects {
		s.owners, s.members = append(s.owners[:owners], node), s.members[:members]
	}
}

func (s *spread) descend(node plan.Node, valued plan.Set) {
	switch n := node.(type) {
	case *plan.Scan, *plan.Aggregate, *plan.Distinct, *plan.Recursion, *plan.LastRound:
		return
	case *plan.Project, *plan.Flatten:
		for _, item := range valued.Items(n.Properties().Computes) {
			s.addValues(valued, item.Expr)
		}
	case *plan.Window:
		if len(valued.Items(n.Calls)) > 0 { // each copy may have a value of its own
			return
		}
	case *plan.Sort:
		if s.shows && n.Origin().Known() { // to rank rows by their partners is to list the pairs
			valued.AddReads(n.Exprs()...)
		}
	case *plan.Explode:
		if valued[n.Member.ID] || n.Origin().Kind != "Explode" {
			s.members = append(s.members, n)
			s.walk(n.Input, valued.AddReads(n.List))
		} else {
			s.walk(n.Input, valued)
			s.suspects = append(s.suspects, suspect{explode: n})
		}
		return
	case *plan.Union:
		for _, input := range n.Inputs() {
			own := plan.Set{}
			for i, column := range n.Columns() {
				own[input.Columns()[i].ID] = valued[column.ID]
			}
			s.walk(input, own)
		}
		return
	case *plan.Join:
		s.join(n, valued)
		return
	case *plan.Filter, *plan.Limit:
	}
	s.walk(node.Inputs()[0], valued)
}

func (s *spread) join(n *plan.Join, valued plan.Set) {
	if n.Type.Filters() || n.Type == plan.Scalar || !n.Origin().Known() { // a row has at most one partner, as in a subquery
		if len(valued.Columns(n.Right.Columns())) > 0 {
			valued.AddReads(n.Conditions...)
		}
		s.walk(n.Left, valued)
		return
	}
	// A side gives nothing of its own if it gives only a key that USING has merged, or one that just links it to a later table.
	keys := keysOf(n)
	var gives, givesMore [2]bool
	for side, input := range n.Inputs() {
		for _, column := range valued.Columns(input.Columns()) {
			isKey := slices.ContainsFunc(sideOf(keys, side), func(e *plan.Expr) bool { return e.Uncast().Column == column.ID })
			gives[side], givesMore[side] = true, givesMore[side] || !isKey || !n.Shared && !s.links[column.ID]
		}
	}
	for side := range 2 {
		if !gives[side] || !givesMore[side] && givesMore[1-side] {
			if gives[side] {
				valued.AddReads(sideOf(keys, 1-side)...)
			}
			s.walk(n.Inputs()[1-side], valued)
			s.partners(suspect{join: n, side: side, rows: n.Inputs()[side], key: sideOf(keys, side), taken: valued.Columns(n.Inputs()[1-side].Columns())})
			return
		}
	}
	if s.shows { // a table that links two which are shown has a row for each of the result
		for id := range plan.ReadBy(n.Conditions...) {
			s.links[id], valued[id] = s.links[id] || !valued[id], true
		}
	}
	s.pairs = append(s.pairs, n)
	s.walk(n.Left, valued)
	s.walk(n.Right, valued)
}

// partners adds a side of a join as a suspect, unless its key is unique by its making. A side that is itself a join is taken apart, so
// that each table is probed alone and the right join is blamed.
func (s *spread) partners(p suspect) {
	node, key := p.rows, p.key
	for node.Properties().AddsNoRows && !uniqueOn(node, key) {
		input, restated, ok := allBelow(node, key)
		if !ok || merges(node) || !node.Properties().RowByRow && !plan.Is[*plan.Join](node) {
			break
		}
		node, key = input, restated
	}
	if uniqueOn(node, key) {
		return
	}
	if n, ok := node.(*plan.Join); ok && n.Origin().Known() && n.Type <= plan.Full && len(key) > 0 {
		if input, restated, ok := allBelow(n, key); ok && !slices.ContainsFunc(key, risky) {
			other := 1 - slices.Index(n.Inputs(), input)
			s.partners(suspect{join: p.join, side: p.side, rows: input, key: restated, taken: p.taken})
			s.partners(suspect{join: n, side: other, rows: n.Inputs()[other], key: sideOf(keysOf(n), other)})
			return
		}
	}
	s.suspects = append(s.suspects, p)
}

// allBelow is below for several expressions, which must all come from one input.
func allBelow(node plan.Node, exprs []*plan.Expr) (plan.Node, []*plan.Expr, bool) {
	if len(exprs) == 0 {
		return node.Inputs()[0], nil, true
	}
	input, packed, ok := below(node, compose.Struct(exprs...))
	if !ok {
		return nil, nil, false
	}
	return input, packed.Args, true
}

// uniqueOn reports whether a node gives at most one row for each value of a key, whatever its input.
func uniqueOn(node plan.Node, key []*plan.Expr) bool {
	has := func(c plan.Column) bool {
		return slices.ContainsFunc(key, func(e *plan.Expr) bool { return e.Op == plan.OpColumn && e.Column == c.ID })
	}
	var identity []plan.Column
	if n, ok := node.(*plan.Aggregate); ok {
		identity = n.Columns()[:len(n.Keys)]
	} else if n, ok := node.(*plan.Limit); ok {
		return n.Count <= 1
	} else if identity = node.Columns(); !plan.Is[*plan.Distinct](node) {
		return false
	}
	return !slices.ContainsFunc(identity, func(c plan.Column) bool { return !has(c) })
}
