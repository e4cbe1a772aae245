package whynot

import (
	"fmt"
	"math"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/why/witness"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// Report is the answer of Explain, why.Unwanted or why.Differs.
type Report struct {
	Present      bool          // nothing is wrong: the answer is there, no row is unwanted, or the result is as expected
	Explanations []Explanation // best first
	Complete     bool          // false when some change was not tried; the notes then say which
	Notes        []string      // what was left out, near values, what to try next
	Plan         engine.Plan   // the query's graph, which an Operator's ID refers to
	Missing      *Tree         // the pattern that was asked about; nil for Differs

	file
}

// Explanation is a set of operators that can be changed to reach the goal.
type Explanation struct {
	Cause     string     // the message of the finding of why.Audit that its best repair mends, if any
	Operators []Operator // by ID
	Repairs   []Repair   // best first
}

// Operator is one step of the query.
type Operator struct {
	ID       int             // its number in the plan's graph
	Kind     string          // the builder's name: "Where", "Flatten", "Explode", "Join" (every type), "Select", "With", "Agg", ...
	Text     string          // as the user wrote it
	Position engine.Position // Cell or File, Line, Column
	// For an operator of SQL text, these give its place within the text, from 1. Position then has its own line in a %%sql cell,
	// or else that of the call. For one of a dbt model they are 0, and Position is in the model's file.
	SQLLine, SQLColumn int
}

// Repair is a changed query that reaches the goal, or comes near it.
type Repair struct {
	Query          *engine.Frame
	Changes        []Change
	Verified       bool  // it was run, and reaches the goal; that does not say that this was the bug
	Fitted         bool  // the search was so free that it would have met many other goals too, so this may be a coincidence
	Wrong          int64 // rows that are still missing or extra, if it only comes near the goal
	Added, Removed Range // rows, against the original result; Min == Max once verified

	file
}

// file holds what a report or a repair was made from.
type file = witness.File

// Change is one edit of an operator's text. Before is empty for what is added. After is empty for what is taken out, or
// "true" for a condition.
type Change struct {
	Operator      Operator
	Before, After string
}

// Range bounds a number of rows. Max is math.MaxInt64 where no bound is known.
type Range struct{ Min, Max int64 }

// String gives "3", "1 to 5" or "1 or more".
func (r Range) String() string {
	switch r.Max {
	case r.Min:
		return fmt.Sprint(r.Min)
	case math.MaxInt64:
		return fmt.Sprintf("%d or more", r.Min)
	default:
		return fmt.Sprintf("%d to %d", r.Min, r.Max)
	}
}

// String names the explanation's operators, as in "{Flatten, Where}".
func (e Explanation) String() string {
	kinds := lists.Map(e.Operators, func(op Operator) string { return op.Kind })
	return "{" + strings.Join(kinds, ", ") + "}"
}

// String lists the changes and their side effects.
func (r Repair) String() string {
	changes := make([]string, len(r.Changes))
	for i, c := range r.Changes {
		switch before, after := wording.Line(c.Before), wording.Line(c.After); {
		case before == "":
			changes[i] = fmt.Sprintf("%s add %s", c.Operator.Kind, after)
		case after == "":
			changes[i] = fmt.Sprintf("%s remove %s", c.Operator.Kind, before)
		default:
			changes[i] = fmt.Sprintf("%s %s → %s", c.Operator.Kind, before, after)
		}
		if at := c.Operator.Position; at.Model != "" {
			changes[i] += " (" + at.String() + ")"
		}
	}
	text := fmt.Sprintf("%s   +%s −%s", strings.Join(changes, "; "), r.Added, r.Removed)
	switch {
	case r.Wrong > 0:
		text += "   (not verified: " + wording.Counted(r.Wrong, "row") + " still wrong)"
	case !r.Verified:
		text += "   (not verified)"
	case r.Fitted:
		text += "   (may be a coincidence)"
	}
	return text
}

// String lists the explanations with their repairs, and then the notes.
func (r *Report) String() string {
	var lines []string
	switch {
	case r.Present && witness.Of(r) != nil && witness.Of(r).Goal == witness.Unwanted:
		lines = append(lines, "No row matches.")
	case r.Present && witness.Of(r) != nil && witness.Of(r).Goal == witness.Expected:
		lines = append(lines, "The result is as expected.")
	case r.Present:
		lines = append(lines, "The answer is not missing.")
	case len(r.Explanations) == 0:
		lines = append(lines, "No explanation was found.")
	}
	for i, e := range r.Explanations {
		lead := fmt.Sprintf("%d. ", i+1)
		if e.Cause != "" {
			lines, lead = append(lines, lead+e.Cause), "   "
		}
		for _, repair := range e.Repairs {
			lines = append(lines, lead+repair.String())
			lead = "   or "
		}
	}
	for _, note := range r.Notes {
		lines = append(lines, "Note: "+note)
	}
	return strings.Join(lines, "\n")
}
