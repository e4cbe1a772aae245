package lazy

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/wherefore-kernel/wherefore/internal/source"
)

type pinKey struct{}

// Pin returns a context for one action, within which each path is probed once. So an analysis that plans a frame many
// times sees one version of its files, and asks a cluster about them only once.
func Pin(ctx context.Context) context.Context {
	if ctx.Value(pinKey{}) != nil {
		return ctx
	}
	return context.WithValue(ctx, pinKey{}, &sync.Map{})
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
