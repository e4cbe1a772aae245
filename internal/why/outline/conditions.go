package outline

// This file adds conditions and takes them out.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/builders"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// Clause is a whole condition of a block.
type Clause struct {
	Expr
	Keyword string // WHERE, HAVING, QUALIFY or ON
	Table   *Table // that an ON joins
}

// Clause returns the block's WHERE, HAVING or QUALIFY, or nil.
func (b *Block) Clause(keyword string) *Clause {
	if i := slices.IndexFunc(b.Clauses, func(c *Clause) bool { return c.Keyword == keyword }); i >= 0 {
		return b.Clauses[i]
	}
	return nil
}

// Split lists the operands of an AND or an OR, or else the expression itself.
func (e Expr) Split(word string) (parts []Expr) {
	if e.Type != "CONJUNCTION_"+word {
		return []Expr{e}
	}
	for _, child := range e.Children {
		if !child.Span.Known() {
			return []Expr{e}
		}
		parts = append(parts, e.Part(child).Split(word)...)
	}
	return parts
}

// Loose returns the expression's text, in brackets if it would not hold together as an operand of AND.
func (e Expr) Loose() string {
	if e.Type == "CONJUNCTION_OR" {
		return "(" + e.Written() + ")"
	}
	return e.Written()
}

// Without takes an operand out of an AND or an OR.
func (e Expr) Without(part Expr) Patch {
	span := part.Bracketed()
	first, last := e.Text.First(span), e.Text.Last(span)
	joins := func(i int) bool { return "CONJUNCTION_"+e.Text.Key(i) == e.Type }
	switch {
	case joins(first - 1):
		first--
	case joins(last + 1):
		last++
	default:
		return nil
	}
	return e.Block.patch(e.Kind, part.Span, part.Written(), "", e.Cut(first, last))
}

// Drop takes out one of the clause's conjuncts, and the clause with it if that was all. A join keeps its last one.
func (c *Clause) Drop(conjunct Expr) Patch {
	if conjunct.Expr != c.Expr.Expr {
		return c.Without(conjunct)
	}
	return c.DropAll()
}

// DropAll takes out the clause, unless it is an ON.
func (c *Clause) DropAll() Patch {
	switch {
	case c.Keyword == "ON":
		return nil
	case c.Block.sql == nil:
		return c.Block.dropCall("Where")
	default:
		return c.Block.dropClause("Where", c.Keyword)
	}
}

// And adds a conjunct, on a line of its own if the last one has its own.
func (c *Clause) And(condition string) Patch {
	span := c.Bracketed()
	first, last := c.Text.First(span), c.Text.Last(span)
	var edits []lazy.Edit
	space := " "
	if parts := c.Split("AND"); len(parts) > 1 {
		space = c.Text.Lead(max(0, c.Text.First(parts[len(parts)-1].Bracketed())-1))
	}
	more := space + c.Block.Word("AND ") + condition
	if c.Type == "CONJUNCTION_OR" && span == c.Span {
		edits, more = append(edits, c.Before(first, "(")), ")"+more
	}
	return c.Block.patch(c.Kind, c.Span, "", c.Block.Word("AND ")+condition, append(edits, behind(c.Text, last, more))...)
}

// Filters reports whether AddCondition applies. Among builders, that is where columns may be lost and at the end.
func (b *Block) Filters() bool {
	if b.sql != nil || b.Name() == "Where" {
		return len(b.Columns) > 0
	}
	inputs := b.Call.Call().Inputs
	if len(inputs) > 0 && inputs[0].Call().Name == "GroupBy" {
		inputs = inputs[0].Call().Inputs
	}
	return slices.Contains([]string{"Select", "Agg", "Limit", "Drop", "Nest"}, b.Name()) && inputs[0].Call().Name != "Where" || b.Call == b.Query.Frame
}

// Filterable lists the columns that an added condition can read.
func (b *Block) Filterable() []*Column {
	if b.sql != nil || b.filtersBefore() {
		return b.Columns
	}
	result := &Block{Query: b.Query}
	result.offer(b.Query.Root.Columns(), false)
	return result.Columns
}

func (b *Block) filtersBefore() bool {
	return slices.Contains([]string{"Where", "Select", "Agg", "Limit", "Drop", "Nest", "Distinct", "OrderBy"}, b.Name())
}

// AddCondition adds a conjunct to WHERE or HAVING.
func (b *Block) AddCondition(keyword, condition string) Patch {
	switch c := b.Clause(keyword); {
	case c != nil:
		return c.And(condition)
	case b.sql != nil:
		return b.addClause("Select", keyword, condition)
	case keyword == "WHERE" && b.filtersBefore():
		return b.addCallBefore("Where", builders.Where, condition)
	default:
		return b.addCall("Where", builders.Where, condition)
	}
}

// Rewritten returns the text of a SELECT with some patches made. It reports false for one that sorts, has a limit or starts with
// FROM, since that cannot simply be written twice.
func (b *Block) Rewritten(patches ...Patch) (string, bool) {
	if b.sql == nil || len(b.Orders) > 0 || b.Limit.Expr != nil || b.sql.Key(b.sql.first) != "SELECT" {
		return "", false
	}
	text, err := lazy.Splice(b.sql.Source, b.Span(), slices.Concat(patches...).Edits())
	return text, err == nil
}

// Span returns that of a whole SELECT.
func (b *Block) Span() plan.Span { return b.sql.Between(b.sql.first, b.sql.last) }

// Split writes a SELECT as a set operation of two others.
func (b *Block) Split(left, operation, right string) Patch {
	space := b.sql.Lead(b.sql.clauses["FROM"])
	text := left + space + b.Word(operation) + space + right
	if b.Set != nil {
		text = "(" + text + ")"
	}
	return b.patch("Where", b.Clause("WHERE").Span, b.sql.Of(b.Span()), text, lazy.Edit{Span: b.Span(), Text: text})
}

// With returns a test's block in the query that has another text in the test's place, or nil.
func (q *Query) With(test Expr, text string) *Block {
	frame, err := q.Frame.Edited(test.Becomes(text).Edits())
	if err != nil {
		return nil
	}
	other, err := New(q.ctx, frame, q.Data)
	if err != nil || len(other.Blocks) != len(q.Blocks) {
		return nil
	}
	return other.Blocks[slices.Index(q.Blocks, test.Block)]
}
