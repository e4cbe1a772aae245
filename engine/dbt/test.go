package dbt

// This file runs a data test, and says what made its failing rows.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/dbt/manifest"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/why/lineage"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// TestResult is the outcome of a data test. It displays as the failing rows, with what made them.
type TestResult struct {
	Name     string
	Status   string        // "pass", "warn" or "fail", by the test's severity and thresholds
	Failures int64         // as dbt counts them
	Rows     *engine.Frame // that the test's own SQL gives

	// These are set if there are failures, even too few to fail the test.
	Causes   []Cause       // those of the most rows first
	Findings []why.Finding // of an audit of the models, as far as they bear on the rows
	Lineage  *why.Lineage  // of the rows
	Notes    []string
}

// Cause is an operator that made some failing rows: a join that repeated a key, an outer join that gave a NULL, a condition that dropped
// a parent, an expression that computed a value, or a source that had it already.
type Cause struct {
	Operator whynot.Operator
	Message  string  // one sentence, with this data's numbers
	Because  []Cause // what led the operator to do so
}

// Test runs a data test by its name, as dbt prints it and Tests lists it. It runs the test's own compiled SQL over the models as they are
// planned, not over their stored tables.
//
// The kind of test is read from its SQL.
//
//   - If it asks for a unique key, a cause is the join, `unnest`, union, grouping, `DISTINCT`, window or expression that gives
//     several rows for it, or the source that has them.
//   - If it asks for no NULL, a cause is the outer join, subquery or expression that gives it, or the source that has it.
//   - If it asks for a parent for each row, a cause is the condition, join or limit that drops the parent, or the source that
//     has the orphan.
//   - If it asks for anything else of some values, a cause is a join that makes a sum count rows twice; otherwise the
//     expression or the source that each value comes from.
func (p *Project) Test(ctx context.Context, name string) (*TestResult, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	n, err := p.manifest.FindTest(name)
	if err != nil {
		return nil, err
	}
	ctx, end := lazy.Begin(ctx)
	defer end()
	r := &TestResult{Name: n.Short, Rows: p.lockedFrame(n)}
	root, err := (*lazy.Frame)(r.Rows).Plan(ctx)
	if err != nil {
		return nil, err
	}
	r.Notes = lazy.ModelNotes(root)
	rows, err := r.judge(ctx, p.session, n.Config)
	if err != nil || rows == 0 || r.Status == "pass" && r.Failures == 0 {
		return r.orNil(err)
	}
	if err := r.trace(ctx); err != nil {
		r.Notes = append(r.Notes, "The rows could not be traced: "+err.Error())
	}
	if err := r.audit(ctx); err != nil {
		r.Notes = append(r.Notes, "The models could not be audited: "+err.Error())
	}
	return r.orNil(ctx.Err())
}

func (r *TestResult) orNil(err error) (*TestResult, error) {
	if err != nil {
		return nil, err
	}
	return r, nil
}

// judge sets the status as dbt does, and returns the number of rows. The settings that it writes into a query are SQL to dbt too.
func (r *TestResult) judge(ctx context.Context, s *engine.Session, c manifest.Config) (rows int64, err error) {
	failures, from := cmp.Or(c.FailCalc, "count(*)"), "test"
	if c.Limit != nil {
		from = fmt.Sprintf("(FROM test LIMIT %d)", *c.Limit)
	}
	query := s.SQL(fmt.Sprintf("SELECT count(*) AS n, CAST((%s) AS BIGINT) AS failures, %[1]s %s AS warns, %[1]s %[3]s AS fails FROM %s",
		failures, cmp.Or(c.WarnIf, "!= 0"), cmp.Or(c.ErrorIf, "!= 0"), from), engine.Tables{"test": r.Rows})
	site.Restamp((*lazy.Frame)(query), site.Position{})
	verdict, err := query.Collect(ctx)
	if err == nil && len(verdict) != 1 {
		err = errors.New("its fail_calc gives no single number")
	}
	if err != nil {
		return 0, fmt.Errorf("the test %s: %w", r.Name, err)
	}
	r.Failures, _ = verdict[0]["failures"].(int64)
	switch {
	case verdict[0]["fails"] == true && !strings.EqualFold(c.Severity, "warn"):
		r.Status = "fail"
	case verdict[0]["warns"] == true:
		r.Status = "warn"
	default:
		r.Status = "pass"
	}
	rows, _ = verdict[0]["n"].(int64)
	return rows, nil
}

func (r *TestResult) trace(ctx context.Context) (err error) {
	if r.Lineage, err = why.Trace(ctx, r.Rows, nil); err != nil {
		return err
	}
	r.note(r.Lineage.Notes)
	causes, whole, err := lineage.Of(r.Lineage).Blame(ctx)
	if r.Causes = lists.Map(causes, newCause); err == nil && !whole {
		r.Notes = append(r.Notes, "The rows come by too many ways to follow them all, so there may be more causes.")
	} else if err == nil && len(causes) == 0 {
		r.Notes = append(r.Notes, "No one operator is seen to have made the rows. Their Lineage says where they come from.")
	}
	return err
}

func newCause(c lineage.Cause) Cause {
	op := c.Operator
	line, column := lazy.PlaceInSQL(op.Origin)
	operator := whynot.Operator{ID: op.ID, Kind: op.Kind, Text: op.Text, Position: c.Position, SQLLine: line, SQLColumn: column}
	return Cause{Operator: operator, Message: c.Message, Because: lists.Map(c.Because, newCause)}
}

// audit keeps the findings in the models, unless their repairs take none of the rows away. A test is written to find what is not there, so its own are mostly meant.
func (r *TestResult) audit(ctx context.Context) error {
	findings, err := why.Audit(ctx, r.Rows)
	if err != nil {
		return err
	}
	r.note(findings.Notes)
	for _, f := range findings.List {
		mends := len(f.Repairs) == 0 || slices.ContainsFunc(f.Repairs, func(repair whynot.Repair) bool { return repair.Removed.Max > 0 })
		if own := f.Operator.Position.Model == r.Name; own && f.Kind == "near-miss-key" {
			f.Repairs = nil // it is the models that must change
			r.Findings = append(r.Findings, f)
		} else if !own && mends {
			r.Findings = append(r.Findings, f)
		}
	}
	return nil
}

func (r *TestResult) note(notes []string) {
	for _, note := range notes {
		if !slices.Contains(r.Notes, note) {
			r.Notes = append(r.Notes, note)
		}
	}
}

// String gives the position and the message, and below them the reasons.
func (c Cause) String() string {
	text := c.Message
	if position := c.Operator.Position.String(); position != "" {
		text = position + ": " + text
	}
	for _, reason := range c.Because {
		text += strings.ReplaceAll("\nBecause "+reason.String(), "\n", "\n   ")
	}
	return text
}

// String gives the status, the causes, the findings with their repairs, and the notes.
func (r *TestResult) String() string {
	if r == nil {
		return "no test result"
	}
	lines := []string{strings.ToUpper(r.Status) + " " + r.Name}
	if r.Failures != 0 {
		lines[0] += ": " + wording.Counted(r.Failures, "failure")
	}
	for i, c := range r.Causes {
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, c))
	}
	for _, f := range r.Findings {
		lines = append(lines, "Finding: "+f.String())
	}
	for _, note := range r.Notes {
		lines = append(lines, "Note: "+note)
	}
	return strings.Join(lines, "\n")
}
