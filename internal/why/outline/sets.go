package outline

// This file reads and edits the set operations of SQL.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// Set is one UNION, INTERSECT or EXCEPT.
type Set struct {
	Operation   string // with ALL, if it has that
	Left, Right *Block // nil for a side that is no plain SELECT

	in          *Block // any block of the same text
	first, last int    // the tokens of its keywords
	sides       *[]*Block
}

func (q *Query) readSet(part lazy.Part, whole *syntax.Query, blocks map[*syntax.Query]*Block) {
	var sides []*Block
	var visit func(*syntax.Query)
	visit = func(node *syntax.Query) {
		if node.Left == nil {
			if b := blocks[node]; b != nil {
				sides = append(sides, b)
			}
			return
		}
		visit(node.Left)
		visit(node.Right)
		if len(sides) == 0 || part.Text.Key(node.At) != node.Operation {
			return
		}
		set := &Set{Operation: node.Operation, Left: blocks[node.Left], Right: blocks[node.Right], in: sides[0], first: node.At, last: node.At, sides: &sides}
		if next := part.Text.Key(node.At + 1); next == "ALL" || next == "DISTINCT" {
			set.last++
		}
		if node.All {
			set.Operation += " ALL"
		}
		for _, side := range sides {
			side.Set = set
		}
		q.Sets = append(q.Sets, set)
	}
	visit(whole)
}

// Sides lists all the SELECTs of the run of set operations that this one is in. A nil set has none.
func (s *Set) Sides() []*Block {
	if s == nil {
		return nil
	}
	return *s.sides
}

func (s *Set) patch(before, after string, edits ...lazy.Edit) Patch {
	kind := s.Operation[:1] + map[byte]string{'U': "nion", 'I': "ntersect", 'E': "xcept"}[s.Operation[0]]
	patch := s.in.patch(kind, s.in.sql.Tokens[s.first].Span, before, after, edits...)
	patch[0].Block = plan.Span{}
	return patch
}

// Becomes gives the sides another operation.
func (s *Set) Becomes(operation string) Patch {
	span := s.in.sql.Between(s.first, s.last)
	return s.patch(s.in.sql.Of(span), s.in.Word(operation), lazy.Edit{Span: span, Text: s.in.Word(operation)})
}

// plain reports whether both sides are SELECTs with no brackets around them.
func (s *Set) plain() bool {
	return s.Left != nil && s.Right != nil && s.Left.sql.last+1 == s.first && s.Right.sql.first == s.last+1
}

// Only leaves one side in place of both.
func (s *Set) Only(side *Block) Patch {
	if !s.plain() {
		return nil
	}
	text := s.in.sql
	if side == s.Left {
		return s.patch(text.Of(text.Between(s.first, s.Right.sql.last)), "", cut(text.Text, s.first, s.Right.sql.last))
	}
	span := text.Span(s.Left.Span().Start, s.Right.Span().Start)
	return s.patch(text.Of(text.Between(s.Left.sql.first, s.last)), "", lazy.Edit{Span: span})
}

// Reversed exchanges the sides.
func (s *Set) Reversed() Patch {
	if !s.plain() {
		return nil
	}
	text := s.in.sql
	left, right, word := text.Of(s.Left.Span()), text.Of(s.Right.Span()), " "+s.in.Word(s.Operation)+" "
	return s.patch(left+word+right, right+word+left, lazy.Edit{Span: s.Left.Span(), Text: right}, lazy.Edit{Span: s.Right.Span(), Text: left})
}

// Twins reports whether the sides differ only in their WHERE.
func (s *Set) Twins() bool {
	if !s.plain() || s.Left.Clause("WHERE") == nil || s.Right.Clause("WHERE") == nil {
		return false
	}
	words := func(b *Block) (all []string) {
		for i := b.sql.first; i <= b.sql.last; i++ {
			if i < b.sql.clauses["WHERE"] || i > b.sql.end("WHERE") {
				all = append(all, b.sql.Key(i)+b.sql.Unquoted(i)[min(len(b.sql.Key(i)), len(b.sql.Unquoted(i))):])
			}
		}
		return all
	}
	return slices.Equal(words(s.Left), words(s.Right))
}
