package kernel

// This file runs a %%sql cell, and tells any cell what it has done to the views.

import (
	"cmp"
	"errors"
	"fmt"
	"go/types"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/sql/planner"
	"github.com/wherefore-kernel/wherefore/kernel/internal/cell"
	"github.com/wherefore-kernel/wherefore/kernel/internal/command"
)

// sql shows a query over the frames in scope. It binds the name once the query has been planned, so a mistake leaves
// the name alone, and an interrupt of a slow preview does not lose the frame.
// A named query that another follows in its cell is not shown.
func (r *run) sql(c command.Command, next []command.Command) *cell.Error {
	query := c.Body.Text
	if strings.TrimSpace(query) == "" {
		return r.session.Blame(r.cell, c.Line, "CompileError", errors.New("write the query below this line"))
	}
	r.rescope()
	view := &origin{at: r.position(c), query: query, tables: cell.All[*engine.Frame](r.session)}
	db := r.defaultSession()
	var used []string
	err := r.call(c, func() error {
		used = planner.FindTablesIn((*lazy.Session)(db), query, slices.Collect(maps.Keys(view.tables))).Used
		view.build(sessionOf(used, view.tables, db), view.tables)
		return r.plan(view.frame)
	})
	if err != nil {
		return err
	}
	maps.DeleteFunc(view.tables, func(name string, _ *engine.Frame) bool { return !slices.Contains(used, name) })
	if through := r.views.circle(c.Args, view); through != "" {
		return r.session.Blame(r.cell, c.Line, "Error", fmt.Errorf("%s cannot read %s, which reads %[1]s; give this query "+
			"another name", c.Args, through))
	}
	r.views.use(used)
	frame := view.frame
	if c.Args != "" {
		frame = r.views.define(c.Args, view)
		cell.Define(r.session, c.Args, frame)
	}
	if len(next) > 0 && next[0].Name == command.SQL && c.Args != "" {
		return nil
	}
	if err := r.reportViews(true); err != nil {
		return err
	}
	return r.call(c, func() error { return r.show(frame, len(next) == 0) })
}

// defaultSession returns the session that cells call db, or else the kernel's own.
func (r *run) defaultSession() *engine.Session {
	return cmp.Or(cell.All[*engine.Session](r.session)["db"], r.db)
}

// sessionOf returns the session of the frames that a query reads, or else db.
func sessionOf(used []string, tables engine.Tables, db *engine.Session) *engine.Session {
	for _, name := range used {
		if frame := (*lazy.Frame)(tables[name]); frame != nil && frame.Session() != nil {
			return (*engine.Session)(frame.Session())
		}
	}
	return db
}

func (r *run) plan(frame *engine.Frame) error {
	_, _, err := (*lazy.Frame)(frame).Result(r.ctx)
	return err
}

func (r *run) rescope() {
	r.views.rescope(cell.Variables[*engine.Frame](r.session), func(name string) bool {
		_, ok := r.session.Scope().Lookup(name).(*types.Var)
		return ok
	})
}

// reportViews says which views a cell has refreshed, and which variables it has left out of date. With replan, it also
// says which of those views no longer plan. Its error is an interrupt.
func (r *run) reportViews(replan bool) *cell.Error {
	r.rescope()
	refreshed, outdated := r.views.news()
	if refreshed != nil {
		fmt.Printf("Refreshed %s.\n", strings.Join(refreshed, ", "))
		r.streams.Flush()
	}
	if outdated != nil {
		fmt.Fprintf(os.Stderr, "warning: now out of date: %s; run again the Go cells that made them\n", strings.Join(outdated, ", "))
	}
	if !replan {
		return nil
	}
	frames := cell.All[*engine.Frame](r.session)
	for _, name := range refreshed {
		err := r.session.Call(r.interrupt, cell.Cell{Cancel: r.cell.Cancel}, func() error { return r.plan(frames[name]) })
		if err != nil && r.ctx.Err() != nil {
			return err
		} else if err != nil {
			fmt.Fprintf(os.Stderr, "warning: %s now fails: %s\n", name, err.Message)
		}
	}
	return nil
}
