package display

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/display/internal/graph"
	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

func planGraph(g plan.Graph) (bundle, error) {
	if len(g.Operators()) == 0 {
		return bundle{markup.Plain: "an empty plan"}, nil
	}
	return markup.Fit(func(room markup.Room) (bundle, error) {
		return bundle{
			markup.Plain: strings.Join(fitted(strings.Split(g.String(), "\n"), nil, room), "\n"),
			markup.Rich:  markup.Page(drawn(g, nil, room)),
		}, nil
	})
}

// drawn gives a graph, and says where the texts stand in which it counts lines of SQL.
func drawn(g plan.Graph, marks map[int]graph.Mark, room markup.Room) markup.HTML {
	var places, notes []string
	for _, op := range g.Operators() {
		line, _ := lazy.PlaceInSQL(op.Origin)
		if line > 0 && op.Position.Line > 0 && !site.InCommand(op.Position) && !slices.Contains(places, op.Position.String()) {
			places = append(places, op.Position.String())
		}
	}
	if places != nil {
		notes = []string{"SQL lines count within the text given at " + strings.Join(places, " and at ") + "."}
	}
	return graph.Draw(g, marks, room) + markup.Notes(markup.Few(notes, room))
}

// fitted clips each of some lines. Of too many it keeps those at the ends, and those whose index has a mark, counted from 1.
func fitted(lines []string, marks map[int]graph.Mark, room markup.Room) (kept []string) {
	ends, left := room.For(160, 10), 0
	if len(lines) > 2*ends {
		ends = min(ends, 40)
	}
	for i, line := range lines {
		if _, marked := marks[i+1]; i >= ends && i < len(lines)-ends && !marked {
			left++
			continue
		}
		if left > 0 {
			kept, left = append(kept, "… "+wording.Counted(left, "more line")), 0
		}
		kept = append(kept, markup.Name(line, room.For(1000, 100)))
	}
	return kept
}
