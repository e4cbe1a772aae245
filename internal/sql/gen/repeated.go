package gen

// This file computes once the parts that a large plan has several times. Short of stages, each use of a CTE or a frame is planned
// anew, and an analysis may read a plan many times over.

import (
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// manyNodes is the size from which a plan's repeated parts are held. In a smaller one they cost little, and filters reach into them.
const manyNodes = 300

// holdRepeated holds the largest parts that a plan has more than once, and reports whether the plan is large enough for that. Rows
// that have an order are not held, since a table would lose it.
func (g *generator) holdRepeated(root plan.Node) bool {
	nodes := 0
	if len(g.drifting) > 0 || !plan.HasNode(root, func(plan.Node) bool { nodes++; return nodes > manyNodes }) {
		return false
	}
	class := g.classes(root)
	uses, first := map[int]int{}, []plan.Node{}
	var visit func(plan.Node)
	visit = func(node plan.Node) {
		if !plan.InSourceOrder(node) && !plan.Sorted(node) && !plan.HasNode(node, plan.Is[*plan.Recursion]) {
			if uses[class[node]]++; uses[class[node]] > 1 {
				return
			}
			defer func() { first = append(first, node) }()
		}
		for _, input := range node.Inputs() {
			if !plan.Is[*plan.Recursion](node) {
				visit(input)
			}
		}
	}
	visit(root)
	tables := map[int]*held{}
	for _, node := range first {
		if uses[class[node]] > 1 {
			tables[class[node]] = g.newHeld(node, plan.Set{})
			g.drifting = append(g.drifting, tables[class[node]])
		}
	}
	for node, c := range class {
		if tables[c] != nil {
			g.held[node] = tables[c]
		}
	}
	return true
}

// classes numbers a plan's nodes so that those of one number give the same rows. They are written as the same statement, when each
// of their inputs is taken for a table that is named by its own number.
func (g *generator) classes(root plan.Node) map[plan.Node]int {
	class, numbers, standIns := map[plan.Node]int{}, map[string]int{}, map[plan.Node]*held{}
	draws := map[plan.Draw]int{}
	for node := range plan.Nodes(root) {
		if standIns[node] != nil {
			continue
		}
		own := newGenerator(g.dialect)
		own.held = standIns
		columns := node.Columns()
		r := own.relation(node, plan.SetOf(columns...), true)
		text := strings.Join(append(own.with, r.selecting(lists.Map(plan.Refs(columns), own.expr))+own.orderBy(r)), "\n")
		for _, input := range node.Inputs() {
			text += "\n" + strconv.Itoa(class[input]) // the statement need not read them all
		}
		for _, draw := range plan.Draws(node) { // two calls that read alike still draw other values
			if draws[draw] == 0 {
				draws[draw] = len(draws) + 1
			}
			text += "\ndraw " + strconv.Itoa(draws[draw])
		}
		if numbers[text] == 0 {
			numbers[text] = len(numbers) + 1
		}
		byPlace := &source.Rows{}
		for i, c := range columns {
			byPlace.Columns = append(byPlace.Columns, types.Field{Name: "#" + strconv.Itoa(i), Type: c.Type})
		}
		class[node] = numbers[text]
		standIns[node] = &held{name: "#" + strconv.Itoa(class[node]), node: plan.NewScan(plan.Origin{}, byPlace), need: plan.Set{}}
	}
	return class
}
