package lazy

import (
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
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
