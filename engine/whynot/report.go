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

// Report is the answer to a why-not question.
type Report struct {
	Present      bool          // the answer is not missing
	Explanations []Explanation // best first
	Complete     bool          // false when some change was not tried; the notes then say which
	Notes        []string      // what was left out, near values, what to try next
	Plan         engine.Plan   // the query's graph, which an Operator's ID refers to
	Missing      *Tree         // the question

	file
}

// Explanation is a set of operators that can be changed so that the answer appears.
type Explanation struct {
	Operators []Operator // by ID
	Repairs   []Repair   // best first
}

// Operator is one step of the query.
type Operator struct {
	ID       int             // its number in the plan's graph
	Kind     string          // the builder's name: "Where", "Flatten", "Explode", "Join" (every type), "Select", "With", "Agg", ...
	Text     string          // as the user wrote it
	Position engine.Position // Cell or File, Line, Column
	// For an operator of SQL text, Position is that of the call, and these give its place within the text, from 1.
	SQLLine, SQLColumn int
}

// Repair is a changed query that gives the missing answer.
type Repair struct {
	Query          *engine.Frame
	Changes        []Change
	Verified       bool  // it was run, and a row matched the pattern
	Added, Removed Range // rows, against the original result; Min == Max once verified

	file
}

// file holds what a report or a repair was made from.
type file = witness.File

// Change is one edit of an operator's text. A condition that is dropped becomes "true".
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
		changes[i] = fmt.Sprintf("%s %s → %s", c.Operator.Kind, wording.Line(c.Before), wording.Line(c.After))
	}
	text := fmt.Sprintf("%s   +%s −%s", strings.Join(changes, "; "), r.Added, r.Removed)
	if !r.Verified {
		text += "   (not verified)"
	}
	return text
}

// String lists the explanations with their repairs, and then the notes.
func (r *Report) String() string {
	var lines []string
	switch {
	case r.Present:
		lines = append(lines, "The answer is not missing.")
	case len(r.Explanations) == 0:
		lines = append(lines, "No explanation was found.")
	}
	for i, e := range r.Explanations {
		lead := fmt.Sprintf("%d. ", i+1)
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
