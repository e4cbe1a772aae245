package duck

// This file holds the attached databases for one action. It opens each when it is first needed, and describes each table once.

import (
	"context"
	"crypto/rand"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/wherefore-kernel/wherefore/engine/internal/database"
	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

// visit is what one action holds.
type visit struct {
	*engine
	once      sync.Once
	action    *backend.Action
	databases []*attachment

	mu        sync.Mutex
	snapshots map[*attachment]*snapshot
	tables    map[source.Name]*visited
	copies    []*copied // that it uses, or has used
}

// snapshot is a database that an action has opened, or has failed to.
type snapshot struct {
	database.Snapshot
	names []source.Listed
	err   error
}

// known is the last description of a table, with the last copy that was made under it.
type known struct {
	table *source.Attached
	copy  *copied
}

// visited is a table as one action sees it.
type visited struct {
	known
	from     *attachment
	snapshot database.Snapshot
	head     *copied // of its first rows only
	fetched  bool    // whole, in this action
	passing  bool    // nothing tells when its rows change, so no later action can use a copy
}

func (e *engine) visit(action *backend.Action) *visit {
	v := backend.Held(action, e, (*visit).release)
	v.once.Do(func() {
		v.engine, v.action, v.databases = e, action, e.attached.list()
		v.snapshots, v.tables = map[*attachment]*snapshot{}, map[source.Name]*visited{}
	})
	return v
}

func (v *visit) release() {
	for _, c := range v.copies {
		c.release()
	}
	for _, s := range v.snapshots {
		if s.Snapshot != nil {
			s.Close()
		}
	}
}

func (a *attachment) open(ctx context.Context) *snapshot {
	s := &snapshot{}
	if s.Snapshot, s.err = a.Open(ctx); s.err == nil {
		s.names, s.err = s.Names(ctx)
	}
	for i := range s.names {
		s.names[i].Database = a.name
	}
	if s.err == nil {
		a.listed.Store(&snapshot{names: s.names})
	}
	return s
}

func (v *visit) snapshot(ctx context.Context, a *attachment) (*snapshot, error) {
	s := v.snapshots[a]
	if s == nil {
		s = a.open(ctx)
		v.snapshots[a] = s
	}
	if s.err != nil {
		return nil, fmt.Errorf("the database %s: %w", a.name, s.err)
	}
	return s, nil
}

// endingIn returns the names that end in some parts, or else those that do so in another letter case.
func (s *snapshot) endingIn(end []string) (found []source.Name) {
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		for _, name := range s.names {
			if slices.EqualFunc(name.Parts()[3-len(end):], end, same) {
				found = append(found, name.Name)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

// table describes a table, or returns nil if it is gone. The description is the same pointer for as long as nothing has changed.
func (v *visit) table(ctx context.Context, name source.Name) (*visited, error) {
	if t := v.tables[name]; t != nil {
		return t, nil
	}
	at := slices.IndexFunc(v.databases, func(a *attachment) bool { return strings.EqualFold(a.name, name.Database) })
	if at < 0 {
		return nil, nil
	}
	a := v.databases[at]
	s, err := v.snapshot(ctx, a)
	if err != nil || !slices.ContainsFunc(s.names, func(listed source.Listed) bool { return listed.Name == name }) {
		return nil, err
	}
	table, err := s.Describe(ctx, name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", strings.Join(name.Parts(), "."), err)
	}
	t := &visited{known: known{table: table}, from: a, snapshot: s.Snapshot, passing: table.Version == ""}
	if t.passing {
		table.Version = rand.Text()
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if last := a.latest[name]; last != nil && reflect.DeepEqual(last.table, table) {
		t.known = *last
		v.use(t.copy)
	} else if a.latest != nil {
		if last != nil {
			last.copy.release()
		}
		a.latest[name] = &known{table: table}
	}
	v.tables[name] = t
	return t, nil
}

// use keeps a copy, which may be nil, until the action ends.
func (v *visit) use(c *copied) {
	if c != nil {
		c.users.Add(1)
		v.copies = append(v.copies, c)
	}
}

// remember keeps a table's copy for later actions, in place of the last one.
func (a *attachment) remember(t known) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if last := a.latest[t.table.Name]; last != nil && last.table == t.table {
		last.copy.release()
		last.copy = t.copy
		t.copy.users.Add(1)
	}
}

// forget frees what is kept of a database that another has replaced.
func (a *attachment) forget() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, last := range a.latest {
		last.copy.release()
	}
	a.latest = nil
}
