package lazy

// This file finds out about a query's files: how they are read, what was judged in that, and whether they have changed.

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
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

// Probe settles how the files at a path are read, as they are now or as they were first seen under Pin.
func (s *Session) Probe(ctx context.Context, path string, options source.ReadOptions) (*source.File, error) {
	pinned, _ := Pin(ctx).Value(pinKey{}).(*sync.Map)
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

// FileNotes lists the judgements made in reading a plan's files, each after its file's path.
func FileNotes(root plan.Node) []string {
	var notes []string
	for _, scan := range plan.Scans(root) {
		if file, ok := scan.Source.(*source.File); ok && scan.Origin().Known() {
			for _, note := range file.Notes {
				if note = scan.Origin().Text + ": " + note; !slices.Contains(notes, note) {
					notes = append(notes, note)
				}
			}
		}
	}
	return notes
}

// Changed takes an earlier plan of the frame, and returns its first scan of files that have been written since, or nil.
func (f *Frame) Changed(ctx context.Context, earlier plan.Node) (*plan.Scan, error) {
	root, err := f.Plan(ctx)
	if err != nil {
		return nil, err
	}
	now := plan.Scans(root)
	for i, then := range plan.Scans(earlier) {
		if file := probed(then); file != nil && (i >= len(now) || probed(now[i]) != file) {
			return then, nil
		}
	}
	return nil, nil
}

func probed(scan *plan.Scan) *source.File {
	if file, ok := scan.Source.(*source.File); ok {
		return file.Probed()
	}
	return nil
}
