package whynot

import (
	"context"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/why/pattern"
)

// Tree is a pattern that describes an answer. It displays as a tree.
type Tree pattern.Tree

// Pattern reads a tree pattern such as {name: "Jay", text: ?}, in which $1 and $2 stand for args. A mistake in it comes
// back from the call that uses it.
//
// A float equals a constant of up to 12 digits if a table would show it so, and a longer one to within one part in 10¹³.
func Pattern(text string, args ...any) *Tree {
	return (*Tree)(pattern.Parse(site.Caller(), text, args))
}

func (t *Tree) inner() *pattern.Tree { return (*pattern.Tree)(t) }

// String draws the tree, or gives the pattern's syntax error.
func (t *Tree) String() string { return t.inner().String() }

// Matches returns the rows of q that match the pattern.
func Matches(q *engine.Frame, pattern *Tree) *engine.Frame {
	return (*engine.Frame)(lazy.New(nil, site.Caller(), lazy.Call{
		Name:   "Matches",
		Inputs: []*lazy.Frame{(*lazy.Frame)(q)},
		Build: func(_ context.Context, step *lazy.Step) (plan.Node, error) {
			result := plan.Uniquely(step.Nodes[0])
			question, err := pattern.inner().Compile(result.Columns())
			if err != nil {
				return nil, err
			}
			return plan.NewFilter(step.Origin("Matches", pattern.inner().Text()), result, question.Condition)
		},
		Code: func(_ lazy.Call, inputs []string) string {
			return "whynot.Matches(" + lazy.Inline(inputs[0]) + ", whynot.Pattern(" + lazy.GoString(pattern.inner().Text()) + "))"
		},
	}))
}
