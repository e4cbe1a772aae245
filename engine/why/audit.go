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
//
// # What is taken to be meant
//
//   - `count(*)` or `sum(CASE WHEN … THEN 1 END)` over a join. It counts pairs.
//   - `count(o.id) … GROUP BY o.id` over a join. It would otherwise always be 1.
//   - `sum(o.total) … GROUP BY p.method`. An order counts once in each group, unless it has two payments of one method.
//   - `sum(p.price) FROM items JOIN products p`. Each item looks up one price. A note says that this was assumed.
//   - `count(c.id) FROM orders LEFT JOIN customers c`. It counts the orders that have a customer. It gets the same note.
//   - `sum(o.total / n)`, where `n` is a count. The total is shared out among its copies.
//   - `LEFT JOIN … WHERE o.id IS NOT NULL`, or a test on `coalesce`. The NULLs were thought of.
//   - `count(*)` over a `LEFT JOIN` that only looks up, or beside a count of the partners. It counts the kept rows.
//   - `IN ('paid', 'Paid')`. It lists both spellings.
//   - `'2023'` for `'2024'`, `'AKO'` for `'APO'`. Numbers and short codes differ by design.
//   - `<= '2024-03-31 00:00:00'`. It says midnight.
//   - `LIMIT` with no `ORDER BY`; tied rows that agree in all that the result takes from them. Any row will do.
//
// The audit cannot know what a column stands for, so it goes by the name. A price has `price`, `rate`, `unit` or `per` in its
// name, and no `total`; any other value that is looked up and summed is a fan-out. A repair picks a partner by a flag only if
// that has a name such as `is_current`, `deleted` or `status`, or is the open end of a period.
//
// # Limits
//
//   - A query with `random()` is refused, since it gives other rows on each run.
//   - The step of a recursive query is not checked, and a note says so.
//   - A tie in `lag`, `lead` or the order of a list is not looked for. Nor is a near miss in the key of a subquery that gives
//     one value.
//   - A join that lacks a part of its key is no finding if the result shows both its sides. Where an aggregate takes values
//     from both, the key must repeat within the first 100,000 rows of each table.
//   - A fan-out has no repair if it comes from `LATERAL` or from an `unnest` in the select list, or if a window sums the
//     repeated rows.
//   - A near miss in a key has no repair if the join would gain more than 100 million rows, and a note says so.
//   - Evidence keeps the columns that the files had at the audit. Audit again after they change.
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
