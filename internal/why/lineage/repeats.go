package lineage

// This file finds the joins and the explodes at which a row begins to count more than once.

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

// Repeat says that several of an operator's rows in the lineage come from one row of an input.
type Repeat struct {
	Operator plan.Operator
	Input    string   // a table's name, or an operator's
	Rows, Of int64    // the input's rows that are repeated, and all those in the lineage
	Most     int64    // copies of one row
	Sums     []string // the sums, means and counts that take in each copy, and values of that input alone

	copies plan.Node // has Rows and Most
	class  *class
	input  int
}

// String says so in a sentence.
func (r Repeat) String() string {
	operator := fmt.Sprint(r.Operator.Name(), " ", r.Operator.ID)
	if at := r.Operator.Position; at.Model != "" {
		operator += " (" + at.String() + ")"
	}
	rows, most := fmt.Sprintf("%s of %s", wording.Grouped(r.Rows), wording.Counted(r.Of, "row")), "up to "
	if r.Rows == r.Of {
		rows = wording.Counted(r.Of, "row")
	}
	if r.Rows == 1 {
		most = ""
	}
	sentence := fmt.Sprintf("%s repeats %s of %s, %s%s times.", operator, rows, r.Input, most, wording.Grouped(r.Most))
	if len(r.Sums) > 0 {
		sentence += " Each copy counts in " + joined(r.Sums) + "."
	}
	return sentence
}

// suspect takes the share of an input that has fewer rows than its operator's. Operators that the user did not write as a join or an
// explode repeat rows only to look values up or to regroup them, and are left out.
func (t *tracer) suspect(c *class, input int, s share) {
	op, known := t.operators[c.node.Origin()]
	if !known || setOperation(c.node) || !slices.ContainsFunc(plan.Scans(c.node.Inputs()[input]), func(n *plan.Scan) bool { return t.tableOf(n) != nil }) {
		return
	}
	repeated := compose.Filter(s.rows, plan.Must(plan.OpGt, s.extra[0], plan.Int(1)))
	copies, _, _ := compose.Group(repeated, nil, plan.Must(plan.OpCountRows), plan.Must(plan.OpMax, s.extra[0]))
	t.suspects = append(t.suspects, Repeat{Operator: op, Input: t.nameRows(c.inputs[input]), Of: s.count, copies: copies, class: c, input: input})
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

// measureRepeats leaves the suspects that do repeat a row, in the order of the graph, but first those that a sum takes in.
func (t *tracer) measureRepeats() {
	var found []Repeat
	for i, rows := range t.together(lists.Map(t.suspects, func(r Repeat) plan.Node { return r.copies })) {
		r := t.suspects[i]
		r.Rows, r.Sums = rows[0][0].(int64), t.addersOf(r.class, r.input)
		r.copies, r.class = nil, nil
		r.Most, _ = rows[0][1].(int64)
		if r.Rows > 0 && !slices.ContainsFunc(found, func(other Repeat) bool { return other.String() == r.String() }) {
			found = append(found, r)
		}
	}
	slices.SortStableFunc(found, func(a, b Repeat) int {
		return cmp.Or(min(len(b.Sums), 1)-min(len(a.Sums), 1), a.Operator.ID-b.Operator.ID)
	})
	t.result.Repeats = found
}

// together fetches the rows of some small plans in few queries.
func (t *tracer) together(plans []plan.Node) (results [][][]any) {
	for some := range slices.Chunk(plans, 16) {
		results = append(results, compose.Must(t.session.Together(t.ctx, some))...)
	}
	return results
}
