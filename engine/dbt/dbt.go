// Package dbt makes frames of the models of a dbt project, and traces the rows that fail its tests.
//
// A model is its compiled SQL with each upstream model planned in place, down to sources and seeds. So every question works across
// models, and blames a line of a model's own file.
//
// Read dbt.go first, then model.go. stored.go reads what is not planned, file.go leads to a model's file, and test.go runs a test.
package dbt

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/dbt/manifest"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// Project is a dbt project as it was compiled when Load read it. It is safe for concurrent use.
type Project struct {
	session  *engine.Session
	manifest *manifest.Manifest
	tables   map[string]*manifest.Node // by key
	given    map[*manifest.Node]*engine.Frame
	texts    map[*manifest.Node]string // that With has put in the place of compiled SQL
	err      error                     // of a call of With

	mu     sync.Mutex
	frames map[*manifest.Node]*lazy.Frame // nil while it is being made
}

// Option changes how a project is read.
type Option struct{ tables engine.Tables }

// Sources gives frames that stand for sources, seeds or models, by the names that Model takes. They are taken as they are: no repair
// changes them.
func Sources(tables engine.Tables) Option { return Option{maps.Clone(tables)} }

// Load reads the manifest.json that `dbt compile` or `dbt build` wrote. The path may also be the project's folder.
//
// Sources and seeds come from the session's attached databases, and failing that seeds from their files. No model is planned until it is used.
//
//   - Manifests of versions 7 to 12 are read, as dbt Core 1.3 to 1.11 write them. Only version 12 has been tried.
//   - `dbt run --select` and a `dbt build` that skips models leave those uncompiled. Using one is an error that says to run
//     `dbt compile`.
//   - The SQL is read as DuckDB's. A project that was compiled for another database gets a note, since `1 / 2` and the order of
//     NULLs may differ.
//   - A seed's file has dbt's types, but not DuckDB's guesses at a date's format or at comment lines. Attach the database for
//     those.
//   - Hooks are not run, so a function or a setting that one makes is unknown. Unit tests are not read.
//
// # Lines and patches
//
// Wherefore does not run Jinja. It matches a file against the SQL that dbt compiled from it, and gives a line or a patch only
// where just one reading fits.
//
//   - Text of the file itself, within `{% if %}` or not, gets its line and a patch, in which a table is `{{ ref('x') }}`.
//   - Text from a macro, a loop or a variable gets the line of that tag, and comments with the compiled lines. A tag that is
//     only moved, wrapped or dropped is patched.
//   - Text that is open to two readings, or whose file is missing or has changed since the compile, gets the file's name and
//     comments.
//   - Text in an installed package gets its line under `dbt_packages`, and a patch with a comment that `dbt deps` will undo it.
//
// A repair is patched as a whole or not at all. It may add a join with one of the 24 nearest tables of the layers before its
// model.
func Load(ctx context.Context, s *engine.Session, manifest string, opts ...Option) (*Project, error) {
	p, err := load(s, manifest, opts)
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		return nil, fmt.Errorf("dbt.Load: %w", err)
	}
	return p, nil
}

func load(s *engine.Session, path string, opts []Option) (*Project, error) {
	if s == nil {
		return nil, errors.New("the session is nil; get one from engine.Open")
	}
	m, err := manifest.Read(path)
	if err != nil {
		return nil, err
	}
	p := &Project{
		session: s, manifest: m, tables: map[string]*manifest.Node{}, given: map[*manifest.Node]*engine.Frame{},
		texts: map[*manifest.Node]string{}, frames: map[*manifest.Node]*lazy.Frame{},
	}
	for _, n := range m.Nodes {
		if known := p.tables[key(n.Table())]; n.Type != manifest.Test && (known == nil || known.Type == manifest.Source && n.Type == manifest.Seed) {
			p.tables[key(n.Table())] = n
		}
	}
	for _, opt := range opts {
		for _, name := range slices.Sorted(maps.Keys(opt.tables)) {
			n, err := m.FindGiven(name)
			if err != nil {
				return nil, fmt.Errorf("dbt.Sources: %w", err)
			}
			switch n = p.filler(n); {
			case opt.tables[name] == nil:
				return nil, fmt.Errorf("dbt.Sources: the frame for %q is nil; a frame starts with Read, From or SQL", name)
			case p.given[n] != nil:
				return nil, fmt.Errorf("dbt.Sources: %s is given twice", n.Short)
			}
			p.given[n] = opt.tables[name]
		}
	}
	return p, nil
}

// key is the same for two names of one table.
func key(name []string) string { return strings.ToLower(strings.Join(name, "\x00")) }

// filler returns, for a source that is the table of a seed or of another source, that node. Any other node stands for itself.
func (p *Project) filler(n *manifest.Node) *manifest.Node {
	if other := p.tables[key(n.Table())]; n.Type == manifest.Source && (other.Type == manifest.Seed || other.Type == manifest.Source) {
		return other
	}
	return n
}

// Model returns the rows of a model, a seed, a snapshot or a source. A name is as ref has it, or package.model, model.v2 or
// source.table. An unknown name is an error of the frame.
//
// An incremental model, a snapshot and a Python model are read as their stored tables, with a note.
func (p *Project) Model(name string) *engine.Frame {
	var n *manifest.Node
	err := p.check()
	if err == nil {
		n, err = p.manifest.Find(name)
	}
	if err != nil {
		return (*engine.Frame)(lazy.New(nil, site.Caller(), lazy.Call{Name: "Model", Texts: []string{name}, Err: err, Code: code(name)}))
	}
	return p.lockedFrame(n)
}

func (p *Project) lockedFrame(n *manifest.Node) *engine.Frame {
	p.mu.Lock()
	defer p.mu.Unlock()
	return (*engine.Frame)(p.frame(n))
}

func (p *Project) check() error {
	if p == nil || p.manifest == nil {
		return errors.New("the project is not loaded; get one from dbt.Load")
	}
	return p.err
}

// With returns the project as it would be if a model compiled to other SQL. The Go code of a repair uses it. A mistake comes back
// from the models and the tests of the result.
func (p *Project) With(model, sql string) *Project {
	if p.check() != nil {
		return p
	}
	next := &Project{session: p.session, manifest: p.manifest, tables: p.tables, given: p.given, texts: maps.Clone(p.texts), frames: map[*manifest.Node]*lazy.Frame{}}
	n, err := p.manifest.Find(model)
	if err == nil && (storedAs(n) != "" || p.given[n] != nil) {
		err = fmt.Errorf("%s is read as a table, and not by its SQL", model)
	}
	if next.texts[n] = sql; err != nil {
		next.err = fmt.Errorf("With: %w", err)
	}
	return next
}

// Models lists the names of the models, each after those that it reads.
func (p *Project) Models() []string { return p.names(manifest.Model) }

// Tests lists the names of the data tests.
func (p *Project) Tests() []string { return p.names(manifest.Test) }

func (p *Project) names(nodeType string) (names []string) {
	if p == nil || p.manifest == nil {
		return nil
	}
	for _, n := range slices.SortedStableFunc(slices.Values(p.manifest.Nodes), func(a, b *manifest.Node) int { return a.Depth - b.Depth }) {
		if n.Type == nodeType {
			names = append(names, n.Short)
		}
	}
	return names
}

// String gives the project's name, and the numbers of its models and tests.
func (p *Project) String() string {
	if err := p.check(); err != nil {
		return err.Error()
	}
	return fmt.Sprintf("dbt project %s: %s, %s", p.manifest.Project, wording.Counted(len(p.Models()), "model"), wording.Counted(len(p.Tests()), "test"))
}
