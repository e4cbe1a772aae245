package outline

// This file reads a SELECT, and adds clauses to it and takes them out.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// clauseOrder has the keywords that open the clauses of a SELECT.
var clauseOrder = []string{"SELECT", "FROM", "WHERE", "GROUP", "HAVING", "WINDOW", "QUALIFY", "ORDER", "LIMIT", "OFFSET"}

// selectText is where the clauses of a SELECT stand.
type selectText struct {
	*syntax.Text
	query       *syntax.Query
	clauses     map[string]int // the token of each keyword
	first, last int
	lower       bool
}

// readSelect reports false for a query that the parser made up.
func (b *Block) readSelect(part lazy.Part) bool {
	q, text := part.Query, part.Text
	if key := text.Key(q.At); key != "SELECT" && key != "FROM" {
		return false
	}
	s := &selectText{Text: text, query: q, clauses: map[string]int{}, first: q.At}
	b.sql, s.lower = s, text.Source[text.Tokens[q.At].Span.Start] >= 'a'
	s.findClauses()
	b.readTables(q.From)
	b.offer(part.Columns, slices.ContainsFunc(q.Exprs(), qualifies) || q.From.Left != nil)
	in := func(kind string, e *syntax.Expr) Expr { return Expr{e, b, text, kind} }
	for _, c := range []Clause{{Expr: in("Where", q.Where), Keyword: "WHERE"}, {Expr: in("Where", q.Having), Keyword: "HAVING"}, {Expr: in("Where", q.Qualify), Keyword: "QUALIFY"}} {
		if c.Expr.Expr != nil && c.Span.Known() {
			b.Clauses = append(b.Clauses, &c)
		}
	}
	if _, written := s.clauses["SELECT"]; written {
		b.readItems(in("Select", nil), q.Items, text.Clause(s.clauses["SELECT"]), part.Gives)
	}
	for _, key := range q.Groups {
		if key.Span.Known() && len(q.GroupSets) <= 1 {
			b.Keys = append(b.Keys, in("Agg", key))
		}
	}
	for _, m := range q.Modifiers {
		b.Orders = append(b.Orders, in("OrderBy", nil).OrdersOf(m.Orders)...)
		b.Distinct = b.Distinct || m.Type == "DISTINCT_MODIFIER" && len(m.DistinctOn) == 0
		if m.Limit != nil && m.Limit.Span.Known() && m.Type == "LIMIT_MODIFIER" {
			b.Limit = in("Limit", m.Limit)
		}
		if m.Offset != nil && m.Offset.Span.Known() {
			b.Offset = in("Limit", m.Offset)
		}
	}
	b.Groups = len(q.Groups) > 0 || q.Having != nil || slices.ContainsFunc(b.Exprs(), Expr.Aggregates)
	return true
}

func qualifies(e *syntax.Expr) (found bool) {
	e.Walk(func(part *syntax.Expr) bool {
		found = found || len(part.Names) > 1
		return !found
	})
	return found
}

// findClauses stops at an ORDER BY or a LIMIT that belongs to a set operation.
func (s *selectText) findClauses() {
	sorts := slices.ContainsFunc(s.query.Modifiers, func(m syntax.Modifier) bool { return m.Type != "DISTINCT_MODIFIER" })
	inside := s.Tokens[s.first].Inside
	for i := s.first; i < len(s.Tokens) && s.Tokens[i].Inside == inside; i = s.last + 1 {
		key := s.Key(i)
		if slices.Contains([]string{"UNION", "EXCEPT", "INTERSECT", ";"}, key) || !sorts && slices.Index(clauseOrder, key) >= slices.Index(clauseOrder, "ORDER") {
			return
		}
		if slices.Contains(clauseOrder, key) && (key != "FROM" || s.Key(i-1) != "DISTINCT") && s.Key(i-1) != "WITHIN" {
			s.clauses[key] = i
		}
		s.last = max(i, s.Tokens[i].Pair)
	}
}

// end returns the last token before the clauses that come after a keyword's.
func (s *selectText) end(keyword string) int {
	last := s.last
	for _, later := range clauseOrder[slices.Index(clauseOrder, keyword)+1:] {
		if at, ok := s.clauses[later]; ok {
			last = min(last, at-1)
		}
	}
	if at, ok := s.clauses["SELECT"]; ok && keyword == "FROM" && at > s.clauses["FROM"] {
		return at - 1
	}
	return last
}

// behind is the edit that puts text after a token. Text that starts a line goes after a comment at the end of the token's.
func behind(text *syntax.Text, token int, more string) lazy.Edit {
	at := text.Tokens[token].Span.End
	line, _, _ := strings.Cut(text.Source[at:], "\n")
	if strings.HasPrefix(strings.TrimSpace(line), "--") && strings.ContainsAny(more[:1], "\r\n") {
		at += len(strings.TrimSuffix(line, "\r"))
	}
	return lazy.Edit{Span: text.Span(at, at), Text: more}
}

// lostComments returns the comments that an edit would take out and that none of some others puts back, with the space around them.
func (s *selectText) lostComments(edit lazy.Edit, all []lazy.Edit) (lost string) {
	if !edit.Span.Known() {
		return ""
	}
	for i := max(0, s.First(edit.Span)-1); i+1 < len(s.Tokens) && s.Tokens[i].Span.End < edit.Span.End; i++ {
		from, to := max(s.Tokens[i].Span.End, edit.Span.Start), min(s.Tokens[i+1].Span.Start, edit.Span.End)
		gap := s.Source[min(from, to):to]
		if comment := strings.TrimSpace(gap); comment != "" && !slices.ContainsFunc(all, func(e lazy.Edit) bool { return strings.Contains(e.Text, comment) }) {
			lost += gap
		}
	}
	if lost != "" && s.Source[edit.Span.End-1] == '\n' {
		old := s.Of(edit.Span)
		return old[:len(old)-len(strings.TrimLeft(old, " \t"))] + strings.TrimSpace(lost) + "\n"
	}
	return lost
}

// addClause writes a clause that the SELECT lacks, on a line of its own if FROM has one.
func (b *Block) addClause(kind, keywords, body string) Patch {
	s := b.sql
	from, ok := s.clauses["FROM"]
	if !ok {
		return nil
	}
	keyword, _, _ := strings.Cut(keywords, " ")
	clause := b.Word(keywords) + " " + body
	return b.patch(kind, b.Head(), "", clause, behind(s.Text, s.end(keyword), s.Lead(from)+clause))
}

// dropClause takes out a whole clause.
func (b *Block) dropClause(kind, keyword string) Patch {
	first, last := b.sql.clauses[keyword], b.sql.end(keyword)
	span := b.sql.Between(first, last)
	return b.patch(kind, span, b.sql.Of(span), "", cut(b.sql.Text, first, last))
}

// Head returns the span at which a change to the block as a whole is blamed.
func (b *Block) Head() plan.Span {
	if b.sql == nil {
		return plan.Span{}
	}
	return b.sql.Clause(b.sql.first)
}

// SetDistinct puts DISTINCT in, or takes it out.
func (b *Block) SetDistinct(on bool) Patch {
	if b.sql == nil {
		return b.setDistinctCall(on)
	}
	at, ok := b.sql.clauses["SELECT"]
	switch {
	case !ok || on == b.Distinct || on && (b.sql.Key(at+1) == "DISTINCT" || b.sql.Key(at+1) == "ALL"):
		return nil
	case on:
		return b.patch("Select", b.Head(), b.Word("SELECT"), b.Word("SELECT DISTINCT"), behind(b.sql.Text, at, b.Word(" DISTINCT")))
	default:
		return b.patch("Distinct", b.sql.Tokens[at+1].Span, b.Word("SELECT DISTINCT"), b.Word("SELECT"), cut(b.sql.Text, at+1, at+1))
	}
}

// DropLimit takes out the limit.
func (b *Block) DropLimit() Patch {
	if b.sql == nil {
		return b.dropCall("Limit")
	}
	return b.dropClause("Limit", "LIMIT")
}

// DropOrder takes out the sort.
func (b *Block) DropOrder() Patch { return b.dropClause("OrderBy", "ORDER") }

// Picks reports whether a SELECT has DISTINCT ON.
func (b *Block) Picks() bool {
	return slices.ContainsFunc(b.sql.query.Modifiers, func(m syntax.Modifier) bool { return len(m.DistinctOn) > 0 })
}

// AddLimit keeps the first rows of a SELECT, by a key if one is given.
func (b *Block) AddLimit(key string, rows int) Patch {
	switch count := strconv.Itoa(rows); {
	case b.sql == nil:
		return nil
	case key == "":
		return b.addClause("OrderBy", "LIMIT", count)
	default:
		return b.addClause("Select", "ORDER BY", key+b.Word(" LIMIT ")+count)
	}
}
