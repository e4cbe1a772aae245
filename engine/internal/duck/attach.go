package duck

// This file attaches databases, and finds their tables by name. visit.go holds them for an action.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/wherefore-kernel/wherefore/engine/internal/database"
	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
)

var _ backend.Catalog = (*Backend)(nil)

// catalog is the databases of a session.
type catalog struct {
	mu        sync.Mutex
	databases []*attachment
	aliases   aliases
	digests   sync.Map // a *digests for each weak pointer to a source.Attached that has been read
}

// attachment is a database under the name that the user gave it.
type attachment struct {
	database.Database
	name   string
	listed atomic.Pointer[snapshot] // with only the names that it last had

	mu     sync.Mutex
	latest map[source.Name]*known
}

func (c *catalog) list() []*attachment {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.databases)
}

// Attach implements backend.Catalog.
func (b *Backend) Attach(ctx context.Context, name, target string) error {
	e, err := b.start(ctx)
	if err != nil {
		return err
	}
	// The name is not repeated, since it may be a target with a password that was given in the wrong place.
	if name == "" || strings.ContainsAny(name, ".=/\"\x00") {
		return errors.New(`the name comes first, and has no dot, slash, quote or equals sign, as in Attach(ctx, "shop", "shop.duckdb")`)
	}
	db, err := e.open(target)
	if err != nil {
		return err
	}
	c, added := &e.attached, &attachment{Database: db, name: name, latest: map[source.Name]*known{}}
	first := added.open(ctx)
	if first.Snapshot != nil {
		first.Close()
	}
	if first.err != nil {
		return explain(ctx, first.err, nil)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.databases, func(a *attachment) bool { return strings.EqualFold(a.name, name) }); i >= 0 {
		c.databases[i].forget()
		c.databases[i] = added
	} else {
		c.databases = append(c.databases, added)
	}
	return nil
}

// visiting calls a function with what the context's action holds of the databases.
func visiting[T any](ctx context.Context, b *Backend, do func(context.Context, *visit) (T, error)) (result T, err error) {
	e, err := b.start(ctx)
	if err != nil {
		return result, err
	}
	ctx, action, end := backend.Begin(ctx)
	defer end()
	v := e.visit(action)
	v.mu.Lock()
	defer v.mu.Unlock()
	result, err = do(ctx, v)
	return result, explain(ctx, err, nil)
}

// Names implements backend.Catalog.
func (b *Backend) Names(ctx context.Context) []source.Listed {
	names, _ := visiting(ctx, b, func(ctx context.Context, v *visit) (names []source.Listed, _ error) {
		for _, a := range v.databases {
			if s, err := v.snapshot(ctx, a); err == nil {
				names = append(names, s.names...)
			}
		}
		return names, nil
	})
	return names
}

// Find implements backend.Catalog.
func (b *Backend) Find(ctx context.Context, name []string) (*source.Attached, error) {
	return visiting(ctx, b, func(ctx context.Context, v *visit) (*source.Attached, error) {
		found, err := find(v.databases, name, func(a *attachment) (*snapshot, error) { return v.snapshot(ctx, a) })
		switch {
		case err != nil || len(found) == 0:
			return nil, err
		case len(found) > 1:
			return nil, fmt.Errorf("%q could be the table %s or %s; write it as one of those",
				strings.Join(name, "."), quote.Path(found[0].Parts()...), quote.Path(found[1].Parts()...))
		}
		t, err := v.table(ctx, found[0])
		if err != nil {
			return nil, err
		}
		return t.table, nil
	})
}

// Knows implements backend.Catalog.
func (b *Backend) Knows(name []string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.engine == nil {
		return false
	}
	found, _ := find(b.engine.attached.list(), name, func(a *attachment) (*snapshot, error) { return a.listed.Load(), nil })
	return found != nil
}

// find returns the tables that a name could mean. A name that starts with that of a database is looked for there first, so that it
// does not matter whether the others can be read. Only then may the first part be a schema, or a database's own name.
func find(databases []*attachment, name []string, open func(*attachment) (*snapshot, error)) (found []source.Name, err error) {
	if len(name) > 3 {
		return nil, nil
	}
	look := func(wanted func(*attachment) bool, end []string) {
		for _, a := range databases {
			if err != nil || !wanted(a) {
				continue
			}
			var s *snapshot
			if s, err = open(a); err == nil {
				found = append(found, s.endingIn(end)...)
			}
		}
	}
	called := func(a *attachment) bool { return len(name) > 1 && strings.EqualFold(a.name, name[0]) }
	if look(called, name[1:]); len(name) == 2 && len(found) > 1 { // the schema of the same name settles it
		if own := slices.DeleteFunc(slices.Clone(found), func(n source.Name) bool { return !strings.EqualFold(n.Schema, name[0]) }); len(own) > 0 {
			found = own
		}
	}
	if err == nil && found == nil && len(name) < 3 {
		if look(func(*attachment) bool { return true }, name); err != nil && len(databases) > 1 {
			err = fmt.Errorf("%w; if the table is in another database, write that one's name before it", err)
		}
	}
	if found == nil && len(name) > 1 && !slices.ContainsFunc(databases, called) {
		look(func(a *attachment) bool { return strings.EqualFold(a.Own(), name[0]) }, name[1:])
	}
	return found, err
}
