// Package planner turns the text of a SELECT statement into a plan, or refuses it by name and place.
//
// Read planner.go first, then select.go, which takes one SELECT through its clauses. Every operator and expression keeps
// its span, since a repair is an edit of the text. Nodes that the user did not write have no origin.
package planner

import (
	"cmp"
	"context"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// planner holds what all parts of one statement share.
type planner struct {
	ctx    context.Context
	step   *lazy.Step
	text   *syntax.Text
	tables Tables
	reads  map[*syntax.Query]int // how often each CTE is named
	taken  map[int]bool          // the inputs whose first plan is in use
	claims map[string]claim      // for each key of the tables
	oneRow source.Source         // which every SELECT without FROM reads, so that an engine loads it once
	// unnamed holds the members of each unnest in FROM that has an alias but no name for its column.
	unnamed []plan.Column

	expanded int // the parts of expressions that aliases have stood for
}

// env is what a query can name besides its own tables.
type env struct {
	ctes  *cte
	outer *bind.Scope // the columns of the queries around it, nearest first
}

// Plan plans a call whose one text is the statement, and whose inputs are the frames of t.Used.
func (t Tables) Plan(ctx context.Context, step *lazy.Step) (plan.Node, error) {
	text, err := step.Scan(0)
	if err != nil {
		return nil, err
	}
	q, err := text.Statement()
	if err != nil {
		return nil, err
	}
	found := t.finder()
	found.query(q, env{}, nil)
	p := &planner{ctx: ctx, step: step, text: text, tables: t, reads: found.reads, taken: map[int]bool{}, claims: map[string]claim{}, oneRow: oneRow().Source}
	root, err := lower(p.query(q, env{}))
	if err != nil {
		return nil, err
	}
	return root, p.checkMembers(root)
}

func (p *planner) query(q *syntax.Query, e env) (plan.Node, error) {
	if q.Type == "SELECT_NODE" {
		b, err := p.start(q, e)
		if err != nil {
			return nil, err
		}
		return b.finish()
	}
	if q.Type == "SET_OPERATION_NODE" {
		p.step.Planned(p.ctx, lazy.Part{Text: p.text, Query: q})
		node, _, err := p.setOperation(q, e)
		return node, err
	}
	if q.Type == "RECURSIVE_CTE_NODE" {
		return p.recursion(q, e)
	}
	return nil, p.refuse(q.At, words(q.Type), "")
}

// enter counts a query and brings its CTEs into reach.
func (p *planner) enter(q *syntax.Query, e env) (env, error) {
	for _, entry := range q.With.Map {
		if len(entry.Value.Keys) > 0 {
			return e, p.refuse(p.text.Back(entry.Value.Query.Node.At, "USING"), "USING KEY", "")
		}
	}
	return e.with(q), p.count(1)
}

// count stops a statement whose CTEs multiply long before its plan is complete.
func (p *planner) count(parts int) error { return cmp.Or(p.step.Count(parts), p.ctx.Err()) }

// origin returns that of an operator which is written at a span.
func (p *planner) origin(kind, label string, span plan.Span) plan.Origin {
	origin := p.step.Origin(kind, p.text.Of(span)).At(span)
	origin.Label = label
	return origin
}

func (p *planner) token(i int) plan.Span { return p.text.Tokens[i].Span }

// refuse names what is not supported at a token, and what to try if there is anything.
func (p *planner) refuse(token int, what, try string) error {
	return refuse(p.token(token), what, try)
}

func refuse(span plan.Span, what, try string) error {
	if try != "" {
		try = "; " + try
	}
	return syntax.Errorf(span, "%s is not supported%s", what, try)
}

// words spells one of the parser's constants.
func words(constant string) string { return strings.ReplaceAll(constant, "_", " ") }
