package audit

// This file moves a condition, or another part of an operator, to a place where its columns have other names.

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

// clause is a part of a node's expressions that the user wrote, and that a fix moves.
type clause struct {
	node plan.Node
	expr *plan.Expr
}

// respelled writes a clause as an operator over some inputs must, where join is a node that has their columns.
func (m clause) respelled(join plan.Node, inputs ...plan.Node) (string, bool) {
	operator, ok := m.node.Origin(), placed(m.node.Origin(), m.expr)
	var edits []lazy.Edit
	var visit func(*plan.Expr)
	visit = func(e *plan.Expr) {
		if _, _, isPath := e.Path(); !isPath || !slices.Contains(m.expr.Reads(), e.Reads()[0]) {
			for _, arg := range e.Args {
				visit(arg)
			}
			return
		}
		beside := operator.Call == join.Origin().Call
		if e.Lifted && beside { // a subquery, which moves as it is
			return
		}
		value, found := downTo(m.node.Inputs()[0], e, join)
		if ok = ok && found && e.Span.Known() && !e.Lifted; !ok {
			return
		}
		text, spelt := spell(value, inputs...)
		if _, _, isPath := value.Uncast().Path(); !isPath && beside && placed(operator, value) { // the join's select list computes it
			text, spelt = "("+code(operator, value)+")", true
		} else if short, _ := scopeOf(inputs).Spell(value.Uncast()); strings.EqualFold(short, change.Written(operator, e.Span)) {
			return
		}
		edits, ok = append(edits, lazy.Edit{Span: e.Span, Text: text}), spelt
	}
	if visit(m.expr); !ok {
		return "", false
	}
	return spliced(operator, m.expr.Uncast().Span, edits), true
}

// respelledAll is respelled for each of some clauses.
func respelledAll(clauses []clause, join plan.Node, inputs ...plan.Node) (texts []string, ok bool) {
	for _, m := range clauses {
		text, ok := m.respelled(join, inputs...)
		if !ok {
			return nil, false
		}
		texts = append(texts, text)
	}
	return texts, true
}

// droppedAll returns the options that take conjuncts out of their filters, one for each call.
func (c *check) droppedAll(conjuncts []clause) (options []*change.Option) {
	for len(conjuncts) > 0 {
		operator := conjuncts[0].node.Origin()
		var spans []plan.Span
		var others []clause
		for _, m := range conjuncts {
			if m.node.Origin().Call == operator.Call {
				spans = append(spans, m.expr.Span)
			} else {
				others = append(others, m)
			}
		}
		slices.SortFunc(spans, func(a, b plan.Span) int { return a.Start - b.Start })
		options, conjuncts = append(options, c.dropped(operator, spans...)), others
	}
	return options
}
