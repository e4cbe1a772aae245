package lazy

// This file finds the tables of attached databases, and refuses the columns of theirs that cannot be read.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

func (s *Session) catalog() backend.Catalog {
	if s == nil {
		return nil
	}
	catalog, _ := s.backend.(backend.Catalog)
	return catalog
}

// Attach gives a database a name in the session.
func (s *Session) Attach(ctx context.Context, name, target string) error {
	if s.catalog() == nil {
		return errors.New("the session is not open; get one from engine.Open")
	}
	return s.catalog().Attach(ctx, name, target)
}

// Find describes the attached table or view whose name ends in these parts. It returns nil if there is none, and fails if there are several.
func (s *Session) Find(ctx context.Context, name []string) (*source.Attached, error) {
	if s.catalog() == nil {
		return nil, nil
	}
	return s.catalog().Find(ctx, name)
}

// Attached lists the tables and the views of the databases that can be read now.
func (s *Session) Attached(ctx context.Context) []source.Name {
	if s.catalog() == nil {
		return nil
	}
	return s.catalog().Names(ctx)
}

// TableNames lists the attached tables for a hint, each with as many parts of its name as a mistaken name has.
func (s *Session) TableNames(ctx context.Context, like string) (names []string) {
	parts := min(strings.Count(like, ".")+1, 3)
	for _, name := range s.Attached(ctx) {
		if names = append(names, strings.Join(name.Parts()[3-parts:], ".")); parts == 2 {
			names = append(names, name.Database+"."+name.Table)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// reading returns the frame's plan if its result can be read, and tells the action to expect it.
func (f *Frame) reading(ctx context.Context, root plan.Node) (plan.Node, error) {
	if err := f.readable(root, plan.SetOf(plan.Visible(root.Columns())...)); err != nil {
		return nil, err
	}
	_, action, end := backend.Begin(ctx)
	defer end()
	action.Expect(root)
	return root, nil
}

// readable fails if the wanted columns of a plan, or its rows, depend on a column that is refused. To break a tie by one is no use of
// it. The rows that an analysis gives are spared, since they have every column of a table without the user's asking.
func (f *Frame) readable(root plan.Node, wanted plan.Set) error {
	scans := slices.DeleteFunc(plan.Scans(root), func(scan *plan.Scan) bool {
		table, ok := scan.Source.(*source.Attached)
		return !ok || len(table.Refused) == 0
	})
	if len(scans) == 0 || slices.ContainsFunc(f.StandIns(), func(call *Frame) bool { return call.call.Name != "From" }) {
		return nil
	}
	for before := -1; before < len(wanted); {
		before = len(wanted)
		for _, node := range slices.Backward(slices.Collect(plan.Throughout(root))) {
			addUses(node, wanted)
		}
	}
	for _, scan := range scans {
		for _, c := range scan.Columns() {
			if reason := scan.Source.(*source.Attached).Refused[c.Name]; reason != "" && wanted[c.ID] {
				return f.BlameExpr(scan, &plan.Expr{Span: scan.Origin().Span}, refusedColumn(scan, c.Name, reason))
			}
		}
	}
	return nil
}

func refusedColumn(scan *plan.Scan, name, reason string) error {
	return fmt.Errorf("column %q of %s cannot be read: %s; leave it out, or cast it in a view of the database", name, scan.Origin().Text, reason)
}

// addUses adds the columns that a node uses to give its rows, and those of its columns that are in the set.
func addUses(node plan.Node, used plan.Set) {
	if stage := plan.StageOf(node); stage != nil {
		for i, c := range node.Columns() {
			if used[c.ID] {
				used.Add(stage.Root.Columns()[i])
			}
		}
	}
	computes := node.Properties().Computes
	for _, item := range used.Items(computes) {
		used.AddReads(item.Expr)
	}
	switch n := node.(type) {
	case *plan.Project, *plan.Flatten:
	case *plan.Union:
		for _, input := range n.Inputs() {
			for i, c := range n.Columns() {
				if used[c.ID] {
					used.Add(input.Columns()[i])
				}
			}
		}
	case *plan.Distinct, *plan.Recursion:
		for _, input := range n.Inputs() {
			used.Add(plan.Visible(input.Columns())...)
		}
	case *plan.Scan, *plan.Filter, *plan.Explode, *plan.Join, *plan.Aggregate, *plan.Sort, *plan.Window, *plan.Limit, *plan.LastRound:
		used.AddReads(node.Exprs()...)
	}
}
