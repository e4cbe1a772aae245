package kernel

// This file finds the frame that a question names.

import (
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/sql/planner"
	"github.com/wherefore-kernel/wherefore/kernel/internal/cell"
	"github.com/wherefore-kernel/wherefore/kernel/internal/command"
)

// table returns the frame that a word of a question stands for: a variable's, that of an expression of Go, or else the rows of
// whatever FROM would make of the word. A table that needs no particular session is read in that of the frames before it.
func (r *run) table(name command.Word, before []*engine.Frame) (*engine.Frame, *cell.Error) {
	frames, scope := cell.All[*engine.Frame](r.session), r.session.Scope()
	if command.IsGo(name.Text, scope.Lookup) {
		return r.evaluated(name)
	}
	query, lead := command.From(name.Text)
	used := planner.FindTables(query, slices.Collect(maps.Keys(frames))).Used
	if frames[name.Text] != nil { // it may be a keyword of SQL
		used = []string{name.Text}
	}
	r.views.use(used)
	if len(used) == 1 && strings.EqualFold(strings.Trim(name.Text, `"'`), used[0]) {
		return frames[used[0]], nil
	}
	if v, ok := scope.Lookup(name.Text).(*types.Var); ok {
		return nil, r.blame(command.Command{}, "Error", name.Errorf("%s is no table: it is %s", name.Text, r.assistant.Summary(v)))
	}
	db := r.defaultSession()
	if len(before) > 0 && (*lazy.Frame)(before[0]) != nil && (*lazy.Frame)(before[0]).Session() != nil {
		db = (*engine.Session)((*lazy.Frame)(before[0]).Session())
	}
	frame := sessionOf(used, frames, db).SQL(query, frames)
	above := r.cell.Written[:name.At]
	site.Restamp((*lazy.Frame)(frame), site.Position{Cell: r.cell.Count, Line: strings.Count(above, "\n") + 1, Column: len(above) - strings.LastIndex(above, "\n")})
	return frame, r.call(command.Command{}, func() error {
		for _, input := range used { // the error of one has a place of its own
			if _, err := (*lazy.Frame)(frames[input]).Plan(r.ctx); err != nil {
				return err
			}
		}
		_, err := (*lazy.Frame)(frame).Plan(r.ctx)
		if err != nil {
			return within(name, lead, err)
		}
		return nil
	})
}

// evaluated runs an expression of Go where it stands in the cell.
func (r *run) evaluated(expression command.Word) (frame *engine.Frame, _ *cell.Error) {
	c, isFrame := r.cell, false
	c.Code = command.Blank(c.Written[:expression.At]) + expression.Text
	c.Show = func(values []any) error {
		frame, isFrame = values[0].(*engine.Frame)
		return nil
	}
	r.setContext(r.ctx)
	if err := r.session.Run(r.interrupt, c); err != nil {
		return nil, err
	}
	if !isFrame {
		return nil, r.blame(command.Command{}, "Error", expression.Errorf("this gives no table"))
	}
	return frame, nil
}
