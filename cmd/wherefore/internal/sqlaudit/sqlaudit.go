// Package sqlaudit audits files of SQL, and dbt projects, for the command line.
//
// Read sqlaudit.go first. script.go finds the queries in a file, accept.go the comments that accept findings, and output.go prints.
// project.go audits the models of a project.
package sqlaudit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/sql/planner"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// Run audits the queries in some files, over tables that are given as paths by name. A mistake in one of those goes into the report,
// and the rest are audited all the same.
func Run(ctx context.Context, db *engine.Session, files []string, paths map[string]string) *Report {
	r := newReport()
	tables := r.read(ctx, db, paths)
	for i, path := range files {
		if !slices.Contains(files[:i], path) {
			(&fileAudit{Report: r, db: db, tables: maps.Clone(tables)}).run(ctx, path)
		}
	}
	return r
}

// read returns the tables at some paths. One that has a mistake is nil.
func (r *Report) read(ctx context.Context, db *engine.Session, paths map[string]string) engine.Tables {
	tables := engine.Tables{}
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		table := unplaced(db.Read(paths[name]))
		root, _, err := (*lazy.Frame)(table).Result(ctx)
		if tables[name] = table; err != nil {
			tables[name] = nil
			r.fail(Place{}, fmt.Errorf("--table %s: %w", name, err))
			continue
		}
		for _, note := range lazy.FileNotes(root) {
			r.note(Place{}, note)
		}
	}
	return tables
}

// unplaced keeps the position of this program's own call out of a frame's messages.
func unplaced(f *engine.Frame) *engine.Frame {
	site.Restamp((*lazy.Frame)(f), site.Position{})
	return f
}

// fileAudit is the audit of one file.
type fileAudit struct {
	*Report
	script
	db *engine.Session
	// tables gains those that the file defines. One that has a mistake is nil.
	tables engine.Tables
	found  []Finding
}

func (a *fileAudit) run(ctx context.Context, path string) {
	var unread error
	a.script, unread = readScript(path, nil)
	errorsBefore, queries := len(a.Errors), 0
	for _, s := range a.statements(unread == nil) {
		first := a.Key(s.first)
		if slices.Contains(chores, first) {
			a.note(a.start(s), first+" holds no query, and is passed over")
			continue
		}
		if queries++; first == "INSERT" {
			a.note(a.start(s), "INSERT is audited but not run, so later queries do not see its rows")
		}
		if q := a.query(s); ctx.Err() == nil {
			a.define(q, a.audit(ctx, q.statement))
		}
	}
	if placed, ok := errors.AsType[*syntax.Error](unread); ok {
		a.fail(a.place(placed.Span.Start), unread)
	} else if unread != nil {
		a.fail(Place{File: path}, unread)
	} else if queries == 0 {
		a.fail(Place{File: path}, errors.New("the file holds no query"))
	}
	a.settle(len(a.Errors) == errorsBefore)
}

// audit returns the frame of a query, or nil if it has a mistake.
func (a *fileAudit) audit(ctx context.Context, q statement) *engine.Frame {
	text, start := a.padded(q), a.start(q)
	for _, name := range planner.FindTables(text, slices.Collect(maps.Keys(a.tables))).Used {
		if a.tables[name] == nil {
			a.fail(start, fmt.Errorf("the query is not audited, because of the error in its table %s", name))
			return nil
		}
	}
	frame := unplaced(a.db.SQL(text, a.tables))
	_, _, err := (*lazy.Frame)(frame).Result(ctx)
	if placed, ok := errors.AsType[*syntax.Error](err); ok {
		if err = placed.Err; strings.TrimSpace(text[:min(placed.Span.Start, len(text))]) != "" {
			start = placeIn(a.path, text, placed.Span.Start)
		}
		if strings.Contains(text, "{{") || strings.Contains(text, "{%") {
			err = fmt.Errorf("%w; if the file is a template, audit the SQL that it compiles to", err)
		}
	}
	if err != nil {
		a.fail(start, err)
		return nil
	}
	findings, err := why.Audit(ctx, frame)
	if err != nil {
		a.fail(start, err)
		return frame
	}
	a.Queries++
	for _, f := range findings.List {
		found := newFinding(start, f)
		// A query that reads a view meets that view's findings again.
		if !slices.ContainsFunc(a.found, func(old Finding) bool { return old.Remark == found.Remark && old.Kind == found.Kind }) {
			a.found = append(a.found, found)
		}
	}
	for _, note := range findings.Notes {
		a.note(start, note)
	}
	return frame
}

// define lets the file's later queries read a view or a table.
func (a *fileAudit) define(q held, frame *engine.Frame) {
	if q.name == "" {
		return
	}
	if frame != nil && q.columns != "" {
		name := quote.Name(q.name)
		frame = unplaced(a.db.SQL("FROM "+name+" AS "+name+q.columns, engine.Tables{q.name: frame}))
	}
	maps.DeleteFunc(a.tables, func(name string, _ *engine.Frame) bool { return strings.EqualFold(name, q.name) })
	a.tables[q.name] = frame
}

// settle reports the file's findings by their places, as accepted or not. If all of it was audited, it also notes the comments that
// accept nothing. That is no error, since the data decides whether there is a finding.
func (a *fileAudit) settle(complete bool) {
	slices.SortStableFunc(a.found, func(x, y Finding) int { return cmp.Or(x.Line-y.Line, x.Column-y.Column) })
	comments := a.acceptances()
	for _, f := range a.found {
		list, lines := &a.Findings, a.linesOf(f.Place)
		for _, c := range comments {
			if (slices.Contains(lines, c.line) || f.Line == 0) && c.kind == f.Kind {
				c.used, list = true, &a.Accepted
			}
		}
		*list = append(*list, f)
	}
	for _, c := range comments {
		if c.kind == "" {
			a.fail(c.at, fmt.Errorf("name the kind of finding to accept, as in `%s fan-out`", AcceptComment))
		} else if !c.used && complete {
			a.note(c.at, fmt.Sprintf("the comment accepts %s, but line %d has no such finding", c.kind, c.line))
		}
	}
}
