package assist

// This file completes the tables and the columns after a command such as %whynot.

import (
	"go/ast"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/planner"
	"github.com/wherefore-kernel/wherefore/kernel/internal/cell"
	"github.com/wherefore-kernel/wherefore/kernel/internal/command"
)

// bareTree matches the start of a tree pattern that has no braces.
var bareTree = regexp.MustCompile(`^(?:[\pL\pN_.]|"[^"]*")+\s*:(?:[^:]|$)`)

func (r *request) completeQuestion(c command.Command, code string, cursor int) Completion {
	if cursor > c.Body.At && c.Body.Text[cursor-c.Body.At-1] != code[cursor-1] { // it is in a comment
		return Completion{}
	}
	c.Body.Text = c.Body.Text[:cursor-c.Body.At] + placeholder
	q := c.Question()
	word := func(w command.Word) text { return decode(w.Text, 0, cursor-w.At, cursor-w.At, 0).moved(w.At) }
	if n := len(q.Tables); n > 0 && q.Tables[n-1].End() > cursor {
		return r.completeTable(word(q.Tables[n-1]), code[cursor:c.End])
	}
	if len(q.Tables) < c.Tables() || q.Rest.At > cursor {
		return Completion{}
	}
	t, columns := word(q.Rest), plan.Visible(r.columns(r.named(q.Tables[0].Text)))
	switch typed := t.before(); {
	case c.Name == command.Diff:
		others := r.columns(r.named(q.Tables[1].Text))
		columns = slices.DeleteFunc(slices.Clone(columns), func(own plan.Column) bool {
			return others != nil && !slices.ContainsFunc(others, func(other plan.Column) bool { return strings.EqualFold(own.Name, other.Name) })
		})
		return t.offer(completeColumn(typed, unaliased(columns), fieldPath))
	case c.Name == command.Audit || c.Name == command.Differs:
		return Completion{}
	case strings.HasPrefix(typed, "{"):
		return t.offer(completePattern(typed, columns))
	case bareTree.MatchString(typed):
		start, matches := completePattern("{"+typed, columns)
		return t.offer(max(0, start-1), matches)
	default:
		return t.offer(completeColumn(typed, unaliased(columns), expression))
	}
}

// unaliased returns columns as a result has them.
func unaliased(columns []plan.Column) []plan.Column {
	columns = slices.Clone(columns)
	for i := range columns {
		columns[i].Table = ""
	}
	return columns
}

// completeTable completes a file's path, a query in brackets that has some text after the cursor, or else what can follow FROM.
func (r *request) completeTable(t text, after string) Completion {
	switch typed := t.before(); {
	case strings.HasPrefix(typed, "("):
		after, _, _ = strings.Cut(after, "\n")
		if end := strings.LastIndex(after, ")"); end >= 0 {
			after = after[:end]
		}
		t.value, t.cursor, t.offsets = typed[1:]+after, t.cursor-1, t.offsets[1:]
		return r.completeSQL(t, r.frames())
	case strings.HasPrefix(typed, "'") || strings.Contains(typed, "/"):
		path := strings.TrimLeft(typed, `'"`)
		start, matches := completeFile(path)
		return t.offer(start+len(typed)-len(path), matches)
	}
	const from = "FROM "
	t.value, t.cursor, t.offsets = from+t.value, t.cursor+len(from), append(slices.Repeat(t.offsets[:1], len(from)), t.offsets...)
	return r.completeSQL(t, r.frames())
}

// named returns the frame that a question's table stands for.
func (r *request) named(table string) *engine.Frame {
	frames := r.frames()
	if frames[table] != nil {
		return frames[table]
	}
	if command.IsGo(table, r.session.Scope().Lookup) {
		r.draft = r.session.Scope().Draft(table)
		defer r.draft.Discard()
		for _, n := range r.draft.Path(len(table)) {
			if e, ok := n.(ast.Expr); ok && r.isFrame(e) {
				return evaluate[*engine.Frame](r, e)
			}
		}
	}
	query, _ := command.From(table)
	return r.sessionOf(query, frames).SQL(query, frames)
}

// sessionOf returns the session that a query of %%sql runs in. With none, it is that of the frames which the query reads.
func (r *request) sessionOf(query string, frames engine.Tables) *engine.Session {
	if planner.FindTables(query, slices.Collect(maps.Keys(frames))).Used != nil {
		return nil
	}
	return cell.All[*engine.Session](r.session)["db"]
}
