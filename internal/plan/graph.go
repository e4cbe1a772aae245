package plan

// This file numbers a plan's operators as its user sees them.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// Operator is one thing that the user wrote: a vertex of the plan's graph.
type Operator struct {
	Origin
	ID     int   // from 1, with every operator after its inputs
	Inputs []int // the IDs of the operators that feed it
}

// Graph is a plan as its user sees it.
type Graph struct {
	operators []Operator
}

// Operators lists the graph's vertices by ID.
func (g Graph) Operators() []Operator { return g.operators }

// NewGraph numbers a plan's operators. Nodes of one origin make one operator, and nodes without an origin none.
func NewGraph(root Node) Graph {
	var operators []Operator
	ids := map[Origin]int{}
	staged := map[*Stage][]int{}
	var number func(Node) []int
	number = func(n Node) []int {
		if stage := StageOf(n); stage != nil {
			if _, done := staged[stage]; !done {
				staged[stage] = number(stage.Root)
			}
			return staged[stage]
		}
		inputs := slices.Concat(lists.Map(n.Inputs(), number)...)
		origin := n.Origin()
		if !origin.Known() { // it may read one subquery several times
			var once []int
			for _, id := range inputs {
				if !slices.Contains(once, id) {
					once = append(once, id)
				}
			}
			return once
		}
		if ids[origin] == 0 {
			ids[origin] = len(operators) + 1
			operators = append(operators, Operator{Origin: origin, ID: ids[origin], Inputs: inputs})
		}
		return []int{ids[origin]}
	}
	number(root)
	return Graph{operators: operators}
}

// String lists the operators, and names the inputs of those that do not simply follow the one before. An operator of
// a model or a %%sql cell has its place too.
func (g Graph) String() string {
	lines := make([]string, len(g.operators))
	for i, op := range g.operators {
		lines[i] = strings.TrimSpace(fmt.Sprintf("%d. %s %s", op.ID, op.Name(), wording.Line(op.Text)))
		if len(op.Inputs) > 1 || len(op.Inputs) == 1 && op.Inputs[0] != op.ID-1 {
			inputs := lists.Map(op.Inputs, strconv.Itoa)
			lines[i] += "  (from " + strings.Join(inputs, " and ") + ")"
		}
		if op.Position.Model != "" || site.InCommand(op.Position) {
			lines[i] += "  [" + op.Position.String() + "]"
		}
	}
	return strings.Join(lines, "\n")
}
