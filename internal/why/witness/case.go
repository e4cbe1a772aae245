package witness

// This file has what a report or a repair was made from.

import (
	"maps"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/why/effects"
	"github.com/wherefore-kernel/wherefore/internal/why/pattern"
)

// Goal says which question was asked.
type Goal uint8

// The goals.
const (
	Missing  Goal = iota // some row matches the pattern
	Unwanted             // none does, and the others stay
	Expected             // the result is the expected table
)

// Case holds the queries and the question that a repair was made from. The case of a whole report has no Repaired, Without or Pair.
type Case struct {
	Original, Repaired *lazy.Frame
	Root               plan.Node // of the original, when it was explained
	Goal               Goal
	Pattern            *pattern.Tree // nil for a finding, and for an expected table
	Expected           *lazy.Frame
	// Pair has, for each column of the expected table, the place of the repaired result's that stands for it.
	Pair []int
	// Without has, by the ID of each changed operator, the repaired query with that one as it was written.
	Without  map[int]*lazy.Frame
	Reshapes bool // the repair may have added operators, or taken some out
}

// Match gives the pattern's condition on a result. With no pattern, no row matches.
func (c *Case) Match(result plan.Node) (*plan.Expr, error) {
	if c.Pattern == nil {
		return plan.Bool(false), nil
	}
	question, err := c.Pattern.Compile(result.Columns())
	if err != nil {
		return nil, err
	}
	return question.Condition, nil
}

// Split gives the rows of a result that match, and the others.
func Split(result plan.Node, match *plan.Expr) (matching, others plan.Node) {
	return compose.Filter(result, match), compose.Filter(result, plan.Must(plan.OpDiffers, match, plan.Bool(true)))
}

// Wrong gives the rows that keep the repaired result from its goal, with a first column that says "missing" or "extra". The other
// plan is the expected table's if there is one, and else the original's.
func (c *Case) Wrong(origin plan.Origin, repaired, other plan.Node) (_ plan.Node, err error) {
	defer compose.Recover(&err)
	minus := func(a, b effects.Side) plan.Node { return compose.Must(effects.Minus(plan.Origin{}, a, b)) }
	missing, extra := compose.Filter(repaired, plan.Bool(false)), compose.Filter(repaired, plan.Bool(false))
	switch c.Goal {
	case Expected:
		own, table := effects.Paired(effects.Whole(repaired), effects.Whole(other), c.Pair)
		missing, extra = minus(table, own), minus(own, table)
	case Unwanted:
		_, others := Split(other, compose.Must(c.Match(other)))
		missing = minus(effects.Whole(others), effects.Whole(repaired))
		extra, _ = Split(repaired, compose.Must(c.Match(repaired)))
	case Missing:
	}
	labelled := func(label string, rows plan.Node) plan.Node {
		items := append([]plan.Item{plan.Compute("wrong", plan.Text(label))}, plan.Keep(plan.Visible(rows.Columns())...)...)
		return plan.Uniquely(compose.Project(rows, items...))
	}
	return plan.NewUnion(origin, labelled("missing", missing), labelled("extra", extra))
}

// File holds a Case. A public type embeds it through an unexported alias, which adds nothing to that type's API.
type File struct{ held *Case }

func (f File) witnessCase() *Case { return f.held }

// Hold returns the File that holds a case.
func Hold(c *Case) File { return File{c} }

// Of returns the case of a value that embeds a File, or nil.
func Of(v interface{ witnessCase() *Case }) *Case { return v.witnessCase() }

// Texts spells a query and a repair of it: as SQL if it is one SQL call of which only the text has changed, as the
// files of the models if only those have, and otherwise as Go.
func Texts(original, repaired *lazy.Frame) (before, after string) {
	call := repaired.Call()
	if original == nil {
		return "", repaired.Code()
	}
	if OnlyModels(original, repaired) {
		return files(repaired.Patches())
	}
	given := slices.Collect(maps.Values(original.Call().Tables))
	if call.Name == "SQL" && original.Call().Name == "SQL" && !slices.ContainsFunc(call.Inputs, func(input *lazy.Frame) bool { return !slices.Contains(given, input) }) {
		return original.Call().Inlined().Texts[0], call.Inlined().Texts[0]
	}
	return original.Code(), repaired.Code()
}
