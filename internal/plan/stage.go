package plan

// This file has the stages of a large query. Without them, models that read each other twice would double its plan at each level.

import (
	"iter"
	"slices"
	"strconv"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Stage is a part of a query that is planned once, and that each use scans. So a plan stays a tree, and whatever has no rule for a
// stage takes it for a table.
type Stage struct {
	Root Node
	// Light is set for a small stage whose rows keep the order of their sources. An engine computes it where it is used, so that
	// filters reach into it. Any other is computed once and kept.
	Light bool
	// Copies is how many tables the stage unites in full, each use counting again.
	Copies float64

	columns []Column  // that a use has; the root may have a last one for the order
	order   []SortKey // over the root's columns
	below   []*Stage  // those that the root scans
	nodes   int       // of the root, and of each use of a light stage in it
}

const mostLightNodes = 200

// NewStage returns a stage with the rows of a plan, in their order. It returns nil if the plan cannot be run by itself, or if a table
// would not hold all that it means.
func NewStage(root Node) *Stage {
	s := &Stage{Root: root, Copies: copies(root), columns: root.Columns()}
	unbound := map[ID]bool{}
	for node := range Nodes(root) {
		s.nodes++
		if last, ok := node.(*LastRound); ok {
			unbound[last.Rounds.ID] = true
		} else if recursion, ok := node.(*Recursion); ok {
			delete(unbound, recursion.Rounds.ID)
		} else if below := StageOf(node); below != nil {
			if s.below = append(s.below, below); below.Light {
				s.nodes += below.nodes
			}
		}
		if IsVast(node) || slices.ContainsFunc(node.Exprs(), func(e *Expr) bool { return e.Has(ties) }) {
			return nil
		}
	}
	if len(unbound) > 0 || InRounds(root) {
		return nil
	}
	drawn := HasExpr(root, func(e *Expr) bool { return e.Has(IsRandom) })
	if s.Light = InSourceOrder(root) && s.nodes <= mostLightNodes && !drawn; !s.Light && (Sorted(root) || InSourceOrder(root)) {
		s.Root, s.order = TieBreak(Origin{}, root, Visible(s.columns))
	}
	return s
}

// copies counts the scans that a node unites, with each stage written out. It looks no further than to an operator that can drop rows.
func copies(node Node) (n float64) {
	if stage := StageOf(node); stage != nil {
		return stage.Copies
	}
	for i := 0; (Is[*Union](node) || Is[*Project](node) || Is[*Sort](node)) && i < len(node.Inputs()); i++ {
		n += copies(node.Inputs()[i])
	}
	return max(n, 1)
}

// ties reports whether an expression ties its plan to the operators above it.
func ties(e *Expr) bool { return IsParameter(e) || IsSubquery(e) || IsCollate(e) || e.Op == OpVariable }

// IsVast reports whether a node reads a series that is too long to be read to its end, as only a query with a limit does.
func IsVast(node Node) bool {
	const most = 1_000_000_000
	if scan, ok := node.(*Scan); ok {
		series, ok := scan.Source.(*source.Range)
		return ok && series.Count > most
	}
	return false
}

// Table returns nothing, since each column keeps its own alias.
func (*Stage) Table() string { return "" }

// Fields names the root's columns by their places.
func (s *Stage) Fields() []types.Field {
	fields := make([]types.Field, len(s.Root.Columns()))
	for i, c := range s.Root.Columns() {
		fields[i] = types.Field{Name: "#" + strconv.Itoa(i), Type: c.Type}
	}
	return fields
}

// Use returns the plan that the stage was made of, with columns of its own.
func (s *Stage) Use() Node {
	scan := &Scan{node: node{columns: slices.Clone(s.Root.Columns())}, Source: s}
	for i, c := range scan.columns {
		scan.columns[i].ID = NewColumn(c.Name, c.Type).ID
	}
	if s.order == nil {
		return scan
	}
	// Both read only what the scan has.
	sorted, _ := NewSort(Origin{}, scan, []SortKey{{Expr: scan.columns[len(s.columns)].Ref()}})
	use, _ := NewProject(Origin{}, sorted, Keep(scan.columns[:len(s.columns)]...))
	return use
}

// StageOf returns the stage that a node scans, or nil.
func StageOf(node Node) *Stage {
	if scan, ok := node.(*Scan); ok {
		stage, _ := scan.Source.(*Stage)
		return stage
	}
	return nil
}

// Stages lists the stages that a plan reads, directly or not, each once and after those that it reads.
func Stages(root Node) (all []*Stage) {
	seen := map[*Stage]bool{}
	var visit func(*Stage)
	visit = func(s *Stage) {
		if s != nil && !seen[s] {
			seen[s] = true
			for _, below := range s.below {
				visit(below)
			}
			all = append(all, s)
		}
	}
	for node := range Nodes(root) {
		visit(StageOf(node))
	}
	return all
}

// Throughout visits the nodes of a plan and of its stages, each after those that it reads.
func Throughout(root Node) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		seen := map[*Stage]bool{}
		var visit func(Node) bool
		visit = func(node Node) bool {
			if s := StageOf(node); s != nil && !seen[s] {
				if seen[s] = true; !visitNode(s.Root, visit) {
					return false
				}
			}
			return yield(node)
		}
		visitNode(root, visit)
	}
}

// Feeds returns a node's inputs, or the root of the stage that it scans. The columns of the latter match the scan's by position.
func Feeds(node Node) []Node {
	if s := StageOf(node); s != nil {
		return []Node{s.Root}
	}
	return node.Inputs()
}

// Opened returns a plan with the same columns and rows, in which stages stand in place of their scans. It opens the nearest first,
// until they have more than so many nodes together. Each is opened at one use only, since its columns can occur only once.
func Opened(root Node, most int) Node {
	chosen, seen := map[Node]bool{}, map[*Stage]bool{}
	for queue := []Node{root}; len(queue) > 0; queue = queue[1:] {
		for _, scan := range Find[*Scan](queue[0]) {
			if s := StageOf(scan); s != nil && !seen[s] && most > 0 {
				chosen[scan], seen[s], queue = true, true, append(queue, s.Root)
				for range Nodes(s.Root) {
					most--
				}
			}
		}
	}
	if len(chosen) == 0 {
		return root
	}
	var open func(Node) (Node, error)
	open = func(node Node) (Node, error) {
		if !chosen[node] {
			return node, nil
		}
		inner, _ := Replace(StageOf(node).Root, open)
		opened := As(inner, node.Columns())
		opened.Opens = StageOf(node)
		return opened, nil
	}
	opened, _ := Replace(root, open) // which never fails
	return opened
}

// As gives the columns of a node, by position, as others.
func As(input Node, columns []Column) *Project {
	items := make([]Item, len(columns))
	for i, c := range columns {
		items[i] = Item{Column: c, Expr: input.Columns()[i].Ref()}
	}
	return &Project{node: over(Origin{}, input, items), Input: input, Items: items}
}
