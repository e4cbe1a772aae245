package display

import (
	"context"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/display/internal/graph"
	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
)

var scrolling = markup.Template[markup.HTML](`<div style="@scroll">{{.}}</div>`)

func planGraph(ctx context.Context, g plan.Graph) (bundle, error) {
	if len(g.Operators()) == 0 {
		return bundle{markup.Plain: "an empty plan"}, nil
	}
	return markup.Fit(func(room markup.Room) (bundle, error) {
		drawing, err := graph.Draw(ctx, g, nil, 860, room)
		if err != nil {
			return nil, err
		}
		return bundle{
			markup.Plain: strings.Join(operatorLines(g, room), "\n"),
			markup.Rich:  markup.Page(scrolling(drawing.HTML()), markup.Notes(sqlNotes(g, room))),
		}, nil
	})
}

// operatorLines gives a line of plain text for each operator.
func operatorLines(g plan.Graph, room markup.Room) []string {
	lines := strings.Split(g.String(), "\n")
	for i, line := range lines {
		lines[i] = markup.Clip(line, room.For(400, 30))
	}
	return lines
}

// sqlNotes says where the text stands in which a graph counts its lines of SQL.
func sqlNotes(g plan.Graph, room markup.Room) []string {
	var places []string
	for _, op := range g.Operators() {
		if line, _ := lazy.PlaceInSQL(op.Origin); line > 0 && op.Position.Line > 0 && !slices.Contains(places, op.Position.String()) {
			places = append(places, op.Position.String())
		}
	}
	if len(places) == 0 {
		return nil
	}
	return markup.Few([]string{"SQL lines count within the text given at " + strings.Join(places, " and at ") + "."}, room)
}
