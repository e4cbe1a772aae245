package whynot

import (
	"context"
	"slices"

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
	return (*engine.Frame)(lazy.New(nil, at, lazy.Call{
		Name:   name,
		Inputs: []*lazy.Frame{a, b},
		Build: func(_ context.Context, step *lazy.Step) (plan.Node, error) {
			var sides [2]effects.Side
			for i, root := range step.Nodes {
				root = plan.Uniquely(root)
				match, err := witness.Of(r).Match(root)
				if err != nil {
					return nil, err
				}
				sides[i] = effects.Side{Root: root, Match: match}
			}
			return effects.Minus(step.Origin(name, ""), sides[0], sides[1])
		},
		StandIn: lazy.StandIn{Name: "repair", Value: witness.Of(r)},
		Code:    func(_ lazy.Call, names []string) string { return names[0] + "." + name + "()" },
	}))
}

// Source returns the repaired query as text to copy: the SQL, if the query is one SQL call and only its text changed, and
// otherwise a Go expression over the session db, in which rows stands for what was given to From. Several such values are
// rows1, rows2 and so on, from the left. Arguments are written into the text.
func (r Repair) Source() string {
	if r.Query == nil {
		return ""
	}
	repaired := (*lazy.Frame)(r.Query)
	if call := repaired.Call(); call.Name == "SQL" && r.original() != nil && slices.Equal(call.Inputs, r.original().Call().Inputs) {
		return call.Inlined().Texts[0]
	}
	return repaired.Code()
}
