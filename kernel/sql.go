package kernel

// This file runs a %%sql cell.

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/lazy"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/sqlplan"
	"github.com/wherefore-kernel/wherefore/kernel/internal/cell"
	"github.com/wherefore-kernel/wherefore/kernel/internal/command"
)

// sql shows a query over the frames in scope. It binds the name once the query has been planned, so a mistake leaves
// the name alone, and an interrupt of a slow preview does not lose the frame.
func (r *run) sql(c command.Command, query string) *cell.Error {
	if strings.TrimSpace(query) == "" {
		return r.session.Blame(r.cell, c.Line, "CompileError", errors.New("write the query below this line"))
	}
	tables := cell.All[*engine.Frame](r.session)
	db := cell.All[*engine.Session](r.session)["db"]
	var frame *engine.Frame
	err := r.session.Call(r.interrupt, r.cell, func() error {
		built := r.sessionFor(query, tables, db).SQL(query, tables)
		inner := (*lazy.Frame)(built)
		site.Restamp(inner, r.position(c))
		if _, _, err := inner.Result(r.ctx); err != nil {
			return err
		}
		frame = built
		return nil
	})
	if err != nil {
		return err
	}
	if c.Args != "" {
		cell.Define(r.session, c.Args, frame)
	}
	return r.session.Call(r.interrupt, r.cell, func() error { return r.cell.Show([]any{frame}) })
}

// sessionFor returns the session of the frames that a query names, or else the cells' db, or else the kernel's own.
func (r *run) sessionFor(query string, tables engine.Tables, db *engine.Session) *engine.Session {
	for _, name := range sqlplan.FindTables(query, slices.Collect(maps.Keys(tables))).Used {
		if frame := (*lazy.Frame)(tables[name]); frame != nil && frame.Session() != nil {
			return (*engine.Session)(frame.Session())
		}
	}
	if db != nil {
		return db
	}
	return r.db
}
