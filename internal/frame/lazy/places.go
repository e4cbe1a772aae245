package lazy

// This file says where in a cell, and in which CTE, an operator of SQL is written.

import (
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// inCell is PositionOf for a call that is no model. The text of a %%sql command starts on the line below that, so each span of it
// has a line of the cell. Any other text may have been written anywhere.
func (f *Frame) inCell(span plan.Span) site.Position {
	position := site.Of(f)
	if site.InCommand(position) && f.call.Name == "SQL" && span.Known() {
		line, _ := f.Place(span)
		position.Line += line
	}
	return position
}

// CTEs names the innermost CTE that each of some operators lies in, if any.
func CTEs(operators []plan.Operator) []string {
	names, texts := make([]string, len(operators)), map[*Frame]*syntax.Text{}
	for i, op := range operators {
		f, ok := op.Call.(*Frame)
		if !ok || f.call.Name != "SQL" {
			continue
		}
		if texts[f] == nil {
			texts[f], _ = syntax.Scan(f.call.Texts[0], 0) // as when it was planned
		}
		names[i] = texts[f].CTEAround(op.Span)
	}
	return names
}
