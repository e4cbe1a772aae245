package sqlaudit

// This file audits the models of a dbt project.

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/dbt"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/internal/dbt/jinja"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/why/audit"
)

// projectAudit is the audit of one project.
type projectAudit struct {
	*Report
	folder string
	found  map[string][]Finding // by file; it has every file that was audited
	seen   map[findingKey]bool
}

// findingKey is the same for a finding in whichever model's lineage it is met.
type findingKey struct {
	at             site.Position
	kind, operator string
}

// RunProject audits the selected models of a project with their lineages, or else all its models. Paths gives files that stand for
// sources. A finding is reported once, in the file that has its operator.
func RunProject(ctx context.Context, db *engine.Session, manifest string, selected []string, paths map[string]string) *Report {
	a := &projectAudit{Report: newReport(), found: map[string][]Finding{}, seen: map[findingKey]bool{}}
	a.ofModels = true
	ctx, end := lazy.Begin(ctx) // so a model that several read is computed once
	defer end()
	tables := a.read(ctx, db, paths)
	if len(a.Errors) > 0 {
		return a.Report
	}
	project, err := dbt.Load(ctx, db, manifest, dbt.Sources(tables))
	if err != nil {
		a.fail(Place{}, errors.New(strings.Replace(errors.Unwrap(err).Error(), "dbt.Sources", "--table", 1)))
		return a.Report
	}
	names, done := selected, map[*engine.Frame]bool{}
	if len(selected) == 0 {
		names = project.Models()
	}
	for _, name := range names {
		if model := unplaced(project.Model(strings.TrimPrefix(name, "+"))); !done[model] && ctx.Err() == nil {
			done[model] = true
			a.audit(ctx, name, model, len(selected) == 0)
		}
	}
	complete := len(a.Errors) == 0 && len(selected) == 0
	for _, file := range slices.Sorted(maps.Keys(a.found)) {
		s, _ := readScript(filepath.Join(a.folder, file), jinja.Blanked) // what cannot be read accepts nothing
		s.path = file
		(&fileAudit{Report: a.Report, script: s, found: a.found[file]}).settle(complete)
	}
	return a.Report
}

// audit takes a model. If all are audited, it passes over those upstream of it where it can.
func (a *projectAudit) audit(ctx context.Context, name string, frame *engine.Frame, all bool) {
	own, at := (*lazy.Frame)(frame), Place{}
	model := own.Call().Model
	if model != nil {
		at.File = model.File
	}
	if all && (model == nil || own.Call().Name != "SQL") {
		a.note(at, name+" is read as a table, so its code is not audited")
		return
	}
	if all {
		ctx = audit.Only(ctx, func(part plan.Node) bool { return lazy.CallOf(part) == own })
	}
	findings, err := why.Audit(ctx, frame)
	if err != nil {
		a.failed(at, err)
		return
	}
	a.Queries++
	if _, listed := a.found[at.File]; !listed && model != nil && model.Folder != "" {
		a.folder, a.found[at.File] = model.Folder, nil
	}
	met := maps.Clone(a.seen) // one operator can have two findings of a kind
	for _, f := range findings.List {
		if key := (findingKey{f.Operator.Position, f.Kind, f.Operator.Text}); !met[key] {
			a.seen[key], a.found[key.at.File] = true, append(a.found[key.at.File], newFinding(placeOf(key.at), f))
		}
	}
	root, _ := own.Plan(ctx) // the audit has planned it
	for _, note := range findings.Notes {
		if root != nil && slices.Contains(lazy.ModelNotes(root), note) {
			a.note(Place{}, note)
		} else {
			a.note(at, note)
		}
	}
}

func placeOf(p site.Position) Place { return Place{p.File, p.Line, p.Column} }

// failed reports a mistake once, where it is, and notes each other model that it keeps from being audited.
func (a *projectAudit) failed(at Place, err error) {
	failure := Remark{at, strings.TrimPrefix(err.Error(), at.File+": ")}
	if placed, ok := errors.AsType[*lazy.ModelError](err); ok {
		failure = Remark{placeOf(placed.Position), placed.Err.Error()}
	}
	failure.Message = strings.NewReplacer("with dbt.Sources", "with --table", "attach the database", "--attach the database").Replace(failure.Message)
	if !slices.Contains(a.Errors, failure) {
		a.Errors = append(a.Errors, failure)
	}
	if failure.File != at.File {
		a.note(at, fmt.Sprintf("the model is not audited, because of the error in %s", failure.File))
	}
}
