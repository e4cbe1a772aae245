package lazy

// This file finds out about a query's files: how they are read, what was judged in that, and whether they have changed.

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

type pinKey struct{}

// Pin returns a context for one action, within which each path is probed once and the clock stands still. So an analysis that
// plans a frame many times sees one version of its files, and asks a cluster about them only once.
func Pin(ctx context.Context) context.Context {
	if ctx.Value(pinKey{}) != nil {
		return ctx
	}
	return context.WithValue(context.WithValue(ctx, momentKey{}, time.Now()), pinKey{}, &sync.Map{})
}

// Begin is Pin for an action that reads data. Until end is called, the action sees one state of each attached database, and holds it.
func Begin(ctx context.Context) (_ context.Context, end func()) {
	ctx, _, end = backend.Begin(Pin(ctx))
	return ctx, end
}

// pinned returns what an action has settled.
func pinned(ctx context.Context) *sync.Map { return Pin(ctx).Value(pinKey{}).(*sync.Map) }

// Probe settles how the files at a path are read, as they are now or as they were first seen under Pin.
func (s *Session) Probe(ctx context.Context, path string, options source.ReadOptions) (*source.File, error) {
	pinned := pinned(ctx)
	spelt, _ := json.Marshal(options) // plain data always marshals
	key := [...]any{s, path, string(spelt)}
	if f, ok := pinned.Load(key); ok {
		return f.(*source.File), nil
	}
	f, err := s.backend.Probe(ctx, path, options)
	if err != nil {
		return nil, err
	}
	first, _ := pinned.LoadOrStore(key, f)
	return first.(*source.File), nil
}

// FileNotes lists the judgements made in reading a plan's files and attached tables, each after its path or its name, and then the notes
// of its models.
func FileNotes(root plan.Node) []string {
	var notes []string
	for _, scan := range plan.Scans(root) {
		var own []string
		switch from := scan.Source.(type) {
		case *source.File:
			own = from.Notes
		case *source.Attached:
			own = from.Notes
		}
		for _, note := range own {
			note = scan.Origin().Text + ": " + note
			if f, ok := scan.Origin().Call.(*Frame); ok && f.call.Name == "SQL" {
				note = wording.ForSQL(note)
			}
			if scan.Origin().Known() && !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	return append(notes, ModelNotes(root)...)
}

// Changed takes a plan that was made from an earlier one of the frame, and returns its first scan of files or of an attached table
// that has been written since, or nil.
func (f *Frame) Changed(ctx context.Context, earlier plan.Node) (*plan.Scan, error) {
	ctx, end := Begin(ctx)
	defer end()
	root, err := f.Plan(ctx)
	if err != nil {
		return nil, err
	}
	now := plan.Scans(root)
	for _, then := range plan.Scans(earlier) {
		same := true
		switch from := then.Source.(type) {
		case *source.File:
			same = slices.ContainsFunc(now, func(scan *plan.Scan) bool {
				file, ok := scan.Source.(*source.File)
				return ok && file.Probed() == from.Probed()
			})
		case *source.Attached:
			if same, err = f.session.catalog().Unchanged(ctx, from); err != nil {
				return nil, err
			}
		}
		if !same {
			return then, nil
		}
	}
	return nil, nil
}
