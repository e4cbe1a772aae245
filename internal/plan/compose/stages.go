package compose

// This file turns a plan with stages into plans that an engine can run, one after the other.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

// StageFor returns the stage whose rows a node gives, or nil.
func StageFor(node plan.Node) *plan.Stage {
	if opened, ok := node.(*plan.Project); ok {
		return opened.Opens
	}
	return plan.StageOf(node)
}

// StageNeeds lists the stages that a plan's result depends on, each after those that it reads, with the columns of each root that are
// needed. Widen may be nil. It is given each stage after all its readers, and returns the columns to compute, or nil to leave it out.
func StageNeeds(root plan.Node, widen func(*plan.Stage, plan.Set) plan.Set) ([]*plan.Stage, map[*plan.Stage]plan.Set) {
	var order []*plan.Stage
	seen := map[*plan.Stage]bool{}
	var list func(plan.Node)
	list = func(node plan.Node) {
		if s := StageFor(node); s == nil {
			for _, input := range node.Inputs() {
				list(input)
			}
		} else if !seen[s] {
			seen[s] = true
			list(s.Root)
			order = append(order, s)
		}
	}
	if list(root); len(order) == 0 {
		return nil, nil
	}
	needs := map[*plan.Stage]plan.Set{}
	var ask func(plan.Node, plan.Set)
	ask = func(node plan.Node, need plan.Set) {
		s := StageFor(node)
		if s == nil {
			below := NeededBelow(node, need)
			for _, input := range node.Inputs() {
				ask(input, plan.SetOf(below.Columns(input.Columns())...))
			}
			return
		}
		if needs[s] == nil {
			needs[s] = plan.Set{}
		}
		for i, c := range node.Columns() {
			if need[c.ID] {
				needs[s].Add(s.Root.Columns()[i])
			}
		}
	}
	ask(root, plan.SetOf(plan.Visible(root.Columns())...))
	for _, s := range slices.Backward(order) {
		if needs[s] == nil {
			continue
		}
		if len(needs[s]) == 0 { // a table has a column
			needs[s].Add(s.Root.Columns()[0])
		}
		if widen != nil {
			needs[s] = widen(s, needs[s])
		}
		if needs[s] != nil {
			ask(s.Root, needs[s])
		}
	}
	return slices.DeleteFunc(order, func(s *plan.Stage) bool { return needs[s] == nil }), needs
}

// Table is what an engine keeps of a stage.
type Table struct {
	Rows *source.Kept
	has  plan.Set // the root's columns that the rows have, in their order
}

// Unstaged returns a plan with the same result and no stages. Each that is not light is read from a table. Keep is asked for one
// unless held has it, with the columns that are needed. So that no stage is computed more than twice, its second table has all columns.
func Unstaged(root plan.Node, held map[*plan.Stage]Table, keep func(plan.Node) (*source.Kept, error)) (_ plan.Node, err error) {
	defer Recover(&err)
	tables := map[*plan.Stage]plan.Node{}
	stages, needs := StageNeeds(root, func(s *plan.Stage, need plan.Set) plan.Set {
		table, ok := held[s]
		switch {
		case !ok:
			return need
		case slices.ContainsFunc(need.Columns(s.Root.Columns()), func(c plan.Column) bool { return !table.has[c.ID] }):
			return plan.SetOf(s.Root.Columns()...)
		}
		tables[s] = stored(s, table)
		return nil
	})
	for _, s := range stages {
		if tables[s] = reading(s.Root, tables); !s.Light {
			held[s] = Table{Must(keep(Select(tables[s], plan.Refs(needs[s].Columns(s.Root.Columns()))...))), needs[s]}
			tables[s] = stored(s, held[s])
		}
	}
	return reading(root, tables), nil
}

// stored reads the table of a stage. The columns that it lacks are NULL, and nothing reads them.
func stored(s *plan.Stage, table Table) plan.Node {
	scan, columns := Scan(table.Rows)
	values := plan.Bind(table.has.Columns(s.Root.Columns()), plan.Refs(columns))
	return Select(scan, lists.Map(s.Root.Columns(), func(c plan.Column) *plan.Expr {
		if values[c.ID] == nil {
			return Null(c.Type)
		}
		return values[c.ID]
	})...)
}

// reading puts plans in the place of stages.
func reading(root plan.Node, tables map[*plan.Stage]plan.Node) plan.Node {
	if len(tables) == 0 {
		return root
	}
	done := map[plan.Node]plan.Node{}
	var visit func(plan.Node) plan.Node
	visit = func(node plan.Node) plan.Node {
		if s := StageFor(node); done[node] == nil && s != nil {
			done[node] = plan.As(tables[s], node.Columns())
		} else if done[node] == nil {
			done[node] = plan.WithInputs(node, lists.Map(node.Inputs(), visit)...)
		}
		return done[node]
	}
	return visit(root)
}
