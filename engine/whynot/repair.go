package whynot

import (
	"context"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/why/effects"
	"github.com/wherefore-kernel/wherefore/internal/why/witness"
)

// AddedRows returns the rows that the repaired query gives and the original does not, with their duplicates.
func (r Repair) AddedRows() *engine.Frame {
	return r.minus(site.Caller(), "AddedRows", (*lazy.Frame)(r.Query), r.original())
}

// RemovedRows returns the rows that the original query gives and the repaired one does not, with their duplicates.
func (r Repair) RemovedRows() *engine.Frame {
	return r.minus(site.Caller(), "RemovedRows", r.original(), (*lazy.Frame)(r.Query))
}

func (r Repair) original() *lazy.Frame {
	if c := witness.Of(r); c != nil {
		return c.Original
	}
	return nil
}

func (r Repair) minus(at site.Mark, name string, a, b *lazy.Frame) *engine.Frame {
	return r.derived(at, name, a, b, func(step *lazy.Step) (plan.Node, error) {
		var sides [2]effects.Side
		for i, root := range step.Nodes {
			if root = plan.Uniquely(root); step.Inputs[i] != r.original() {
				root = effects.Renamed(effects.Whole(root), plan.Uniquely(step.Nodes[1-i])).Root
			}
			match, err := witness.Of(r).Match(root)
			if err != nil {
				return nil, err
			}
			sides[i] = effects.Side{Root: root, Match: match}
		}
		return effects.Minus(step.Origin(name, ""), sides[0], sides[1])
	})
}

// derived returns the frame that a method of the repair makes of two others.
func (r Repair) derived(at site.Mark, method string, a, b *lazy.Frame, build func(*lazy.Step) (plan.Node, error)) *engine.Frame {
	return (*engine.Frame)(lazy.New(nil, at, lazy.Call{
		Name:    method,
		Inputs:  []*lazy.Frame{a, b},
		Build:   func(_ context.Context, step *lazy.Step) (plan.Node, error) { return build(step) },
		StandIn: lazy.StandIn{Name: "repair", Value: witness.Of(r)},
		Code:    func(_ lazy.Call, names []string) string { return names[0] + "." + method + "()" },
	}))
}

// Source returns the repaired query as text to copy: the SQL, if the query is one SQL call and only its text changed, and
// otherwise a Go expression over the session db, in which rows stands for what was given to From. Several such values are
// rows1, rows2 and so on, from the left. Arguments are written into the text. For a repair of dbt models it is the text of their files.
func (r Repair) Source() string {
	if r.Query == nil {
		return ""
	}
	_, repaired := witness.Texts(r.original(), (*lazy.Frame)(r.Query))
	return repaired
}

// Diff returns the repair as a unified diff, from the query's own text to that of Source.
//
// A repair of dbt models is a patch of their files, which git apply takes in the project's folder or at the top of its repository.
// Where the text that changes comes from Jinja there is no patch, but only comments that say so and show the compiled lines.
func (r Repair) Diff() string {
	if r.Query == nil || r.original() == nil {
		return ""
	}
	return witness.Diff(r.original(), (*lazy.Frame)(r.Query))
}

// WrongRows returns the rows that are still wrong after the repair. Its first column, wrong, is "missing" or "extra".
func (r Repair) WrongRows() *engine.Frame {
	c, other := witness.Of(r), r.original()
	if c != nil && c.Expected != nil {
		other = c.Expected
	}
	return r.derived(site.Caller(), "WrongRows", (*lazy.Frame)(r.Query), other, func(step *lazy.Step) (plan.Node, error) {
		return c.Wrong(step.Origin("WrongRows", ""), plan.Uniquely(step.Nodes[0]), plan.Uniquely(step.Nodes[1]))
	})
}
