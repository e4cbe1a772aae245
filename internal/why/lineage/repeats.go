package lineage

// This file finds the joins and the explodes at which a row begins to count more than once.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// Repeat says that several of an operator's rows in the lineage come from one row of an input.
type Repeat struct {
	Operator plan.Operator
	Input    string // a table's name, or an operator's
	Rows, Of int64  // the input's rows that are repeated, and all those in the lineage
	Most     int64  // copies of one row
	Sum      string // the traced sum, if its terms are values of that input alone

	copies plan.Node // has Rows and Most
}

// String says so in a sentence.
func (r Repeat) String() string {
	rows, most := fmt.Sprintf("%s of %s", wording.Grouped(r.Rows), wording.Counted(r.Of, "row")), "up to "
	if r.Rows == r.Of {
		rows = wording.Counted(r.Of, "row")
	}
	if r.Rows == 1 {
		most = ""
	}
	sentence := fmt.Sprintf("%s %d repeats %s of %s, %s%s times.", r.Operator.Name(), r.Operator.ID, rows, r.Input, most, wording.Grouped(r.Most))
	if r.Sum != "" {
		sentence += " Each copy counts in " + r.Sum + "."
	}
	return sentence
}

// suspect takes the share of an input that has fewer rows than its operator's. Operators that the user did not write as a join or an
// explode repeat rows only to look values up or to regroup them, and are left out.
func (t *tracer) suspect(c *class, input int, s share) {
	op, written := t.operators[c.node.Origin()]
	if !written || setOperation(c.node) || !slices.ContainsFunc(plan.Scans(c.node.Inputs()[input]), func(n *plan.Scan) bool { return t.tableOf(n) != nil }) {
		return
	}
	repeated := compose.Filter(s.rows, plan.Must(plan.OpGt, s.extra[0], plan.Int(1)))
	copies, _, _ := compose.Group(repeated, nil, plan.Must(plan.OpCountRows), plan.Must(plan.OpMax, s.extra[0]))
	repeat := Repeat{Operator: op, Input: t.nameRows(c.inputs[input]), Of: s.count, copies: copies}
	if t.sum != nil && t.addsOnly(t.sum.node.Input, plan.ReadBy(t.sum.operand()), c, input) {
		repeat.Sum = t.sum.text()
	}
	t.suspects = append(t.suspects, repeat)
}

// addsOnly reports whether some columns of a node are computed from one input of a class below it, and from nothing else. It looks
// through other sums, and through no other aggregate.
func (t *tracer) addsOnly(node plan.Node, columns plan.Set, c *class, input int) bool {
	if groups, ok := node.(*plan.Aggregate); plan.Is[*plan.Distinct](node) || ok && (len(columns.Items(groups.Keys)) > 0 ||
		slices.ContainsFunc(columns.Items(groups.Calls), func(call plan.Item) bool { return call.Expr.Op != plan.OpSum || call.Expr.Distinct })) {
		return false
	}
	below := computedFrom(node, columns)
	for i, own := range node.Inputs() {
		if len(below) > 0 && len(below.Columns(own.Columns())) == len(below) {
			return t.classes[node] == c && i == input || t.addsOnly(own, below, c, input)
		}
	}
	return false
}

// nameRows says whose rows a class gives: a table's, or else those of an operator over some tables.
func (t *tracer) nameRows(c *class) string {
	for len(c.inputs) > 0 {
		if p := c.node.Properties(); !p.AddsNoRows || plan.Is[*plan.Aggregate](c.node) || plan.Is[*plan.Distinct](c.node) {
			if c.node.Origin().Known() {
				break
			}
		}
		c = c.inputs[0]
	}
	var tables []string
	for _, scan := range plan.Scans(c.node) {
		if table := t.tableOf(scan); table != nil && !slices.Contains(tables, table.Name) {
			tables = append(tables, table.Name)
		}
	}
	const mostTables = 4
	if len(tables) > mostTables {
		tables = append(tables[:mostTables-1], "…")
	}
	if plan.Is[*plan.Scan](c.node) && len(tables) == 1 {
		return tables[0]
	}
	return fmt.Sprintf("%s (from %s)", t.name(c.node.Origin()), strings.Join(tables, ", "))
}

// measureRepeats leaves the suspects that do repeat a row, in the order of the graph.
func (t *tracer) measureRepeats() {
	var found []Repeat
	for i, rows := range t.together(lists.Map(t.suspects, func(r Repeat) plan.Node { return r.copies })) {
		r := t.suspects[i]
		r.Rows, r.copies = rows[0][0].(int64), nil
		r.Most, _ = rows[0][1].(int64)
		if r.Rows > 0 && !slices.ContainsFunc(found, func(other Repeat) bool { return other.String() == r.String() }) {
			found = append(found, r)
		}
	}
	slices.SortStableFunc(found, func(a, b Repeat) int { return a.Operator.ID - b.Operator.ID })
	t.result.Repeats = found
}

// together fetches the rows of some small plans in few queries.
func (t *tracer) together(plans []plan.Node) (results [][][]any) {
	for some := range slices.Chunk(plans, 16) {
		results = append(results, compose.Must(t.session.Together(t.ctx, some))...)
	}
	return results
}
