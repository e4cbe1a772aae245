package why

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/why/audit"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
	"github.com/wherefore-kernel/wherefore/internal/why/search"
)

// Findings is the result of an audit.
type Findings struct {
	List  []Finding // the gravest first
	Notes []string  // what could not be checked
}

// Finding is a trap that a query falls into on its data.
type Finding struct {
	// Kind is one of fan-out, not-in-null, undone-outer-join, near-miss-key, near-miss-constant, wrong-column, last-day,
	// null-comparison, self-comparison, counted-empty-row, arbitrary-pick and empty-step.
	Kind     string
	Operator whynot.Operator
	Message  string          // one sentence, with this data's numbers
	Evidence *engine.Frame   // the rows that show it
	Repairs  []whynot.Repair // the likeliest first; each was run, and the finding was then gone
}

// Audit reports the classic traps that q falls into on its data, such as a join that makes a sum count rows twice. A finding needs both
// a shape in the query and rows that it affects, so the same join is no finding where each key occurs once.
func Audit(ctx context.Context, q *engine.Frame) (*Findings, error) {
	at, query := site.Caller(), (*lazy.Frame)(q)
	ctx, end := lazy.Begin(ctx)
	defer end()
	root, err := query.Plan(ctx)
	if err != nil {
		return nil, err
	}
	found, notes, err := audit.Run(ctx, query, root, -1, &change.Choices{}, audit.AmongIn(ctx))
	if err != nil {
		return nil, err
	}
	repairs, err := audit.Verify(ctx, query, root, found)
	if err != nil {
		return nil, err
	}
	findings, operators := &Findings{Notes: append(notes, lazy.ModelNotes(root)...)}, plan.NewGraph(root).Operators()
	for i, f := range found {
		op := operators[slices.IndexFunc(operators, func(op plan.Operator) bool { return op.Origin == f.Operator })]
		findings.List = append(findings.List, Finding{
			Kind: f.Kind, Operator: newOperator(op), Message: f.Message, Evidence: evidence(at, query, &found[i]),
			Repairs: newRepairs(query, root, lists.Map(repairs[i], verified)),
		})
	}
	return findings, nil
}

func verified(r audit.Repair) search.Repair {
	return search.Repair{
		Setting: r.Setting, Query: r.Query, Verified: true,
		Added: search.Range{Min: r.Added, Max: r.Added}, Removed: search.Range{Min: r.Removed, Max: r.Removed},
	}
}

// evidence returns the frame of a finding's rows. Each use of it has columns of its own.
func evidence(at site.Mark, query *lazy.Frame, f *audit.Finding) *engine.Frame {
	rows := plan.Uniquely(f.Evidence)
	return (*engine.Frame)(lazy.New(nil, at, lazy.Call{
		Name:   "Evidence",
		Inputs: []*lazy.Frame{query},
		Build: func(_ context.Context, step *lazy.Step) (plan.Node, error) {
			items := lists.Map(plan.Visible(rows.Columns()), func(c plan.Column) plan.Item { return plan.Compute(c.Name, c.Ref()) })
			return plan.NewProject(step.Origin("Evidence", f.Kind), rows, items)
		},
		StandIn: lazy.StandIn{Name: "finding", Value: f},
		Code:    func(_ lazy.Call, names []string) string { return names[0] + ".Evidence" },
	}))
}

// String gives the kind and the message, and then the repairs.
func (f Finding) String() string {
	lines, lead := []string{f.Kind + ": " + f.Message}, "   Repair: "
	if f.Operator.Position.Model != "" {
		lines[0] = f.Operator.Position.String() + ": " + lines[0]
	}
	for _, r := range f.Repairs {
		lines, lead = append(lines, lead+r.String()), "   or "
	}
	return strings.Join(lines, "\n")
}

// String lists the findings with their repairs, and then the notes.
func (f *Findings) String() string {
	var lines []string
	for i, finding := range f.List {
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, finding))
	}
	if len(lines) == 0 {
		lines = []string{"Nothing was found."}
	}
	for _, note := range f.Notes {
		lines = append(lines, "Note: "+note)
	}
	return strings.Join(lines, "\n")
}
