package dbt

// This file makes the frames at which planning stops: sources, seeds, stored tables, and the frames that the user gives.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/wherefore-kernel/wherefore/internal/dbt/manifest"
	"github.com/wherefore-kernel/wherefore/internal/dbt/seed"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/sql/planner"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// queried lists the materializations whose rows are those of their SQL.
var queried = []string{"view", "table", "ephemeral", "materialized_view", "dynamic_table"}

// storedAs says what a node is, if its rows cannot be had from its SQL.
func storedAs(n *manifest.Node) string {
	switch {
	case n.Type == manifest.Test:
		return ""
	case n.Type != manifest.Model:
		return n.Type
	case n.Language == "python":
		return "Python model"
	case slices.Contains(queried, n.Config.Materialized):
		return ""
	default:
		return n.Config.Materialized + " model"
	}
}

func code(name string) func(lazy.Call, []string) string {
	return func(lazy.Call, []string) string { return "project.Model(" + strconv.Quote(name) + ")" }
}

// leaf returns the frame of a node that reads no other.
func (p *Project) leaf(n *manifest.Node, build func(context.Context, *lazy.Step) (plan.Node, error), notes func() []string) *lazy.Frame {
	call := lazy.Call{Name: "Model", Texts: []string{n.Short}, Build: build, Code: code(n.Short)}
	call.Model = &lazy.Model{Name: n.Short, File: p.manifest.File(n), Project: p, Notes: notes}
	return lazy.New((*lazy.Session)(p.session), site.Fresh(), call)
}

// stored reads a node's table from an attached database.
func (p *Project) stored(n *manifest.Node, what string) *lazy.Frame {
	return p.leaf(n, func(ctx context.Context, step *lazy.Step) (plan.Node, error) {
		table, err := p.find(ctx, step, n, true)
		if table != nil || err != nil {
			return table, err
		}
		mend := "attach the database that has it"
		if n.Type != manifest.Source {
			mend = "run `dbt build` and attach its database"
		}
		return nil, fmt.Errorf("the %s %s is read from the table %s, which no attached database has; %s, or give its rows with dbt.Sources",
			what, n.Short, strings.Join(n.Table(), "."), mend)
	}, func() []string {
		if n.Type == manifest.Source {
			return nil
		}
		return []string{fmt.Sprintf("The %s %s is read as its stored table, so nothing is traced or repaired in its code or upstream of it.", what, n.Short)}
	})
}

// find plans the reading of a node's table, or returns nil. If renamed is set, the database may have another name than dbt has for it.
func (p *Project) find(ctx context.Context, step *lazy.Step, n *manifest.Node, renamed bool) (plan.Node, error) {
	name := n.Table()
	table, err := step.Session.Find(ctx, name)
	if table == nil && err == nil && renamed && len(name) == 3 {
		// A table of that schema and name in another of dbt's databases is another table.
		if table, err = step.Session.Find(ctx, name[1:]); table != nil && p.namesakes(n) {
			table = nil
		}
	}
	if table == nil {
		return nil, err
	}
	return plan.NewScan(step.Origin("Read", strings.Join(table.Name.Parts(), ".")), table), nil
}

// namesakes reports whether the project has a node's schema and table in a second database.
func (p *Project) namesakes(n *manifest.Node) bool {
	return slices.ContainsFunc(p.manifest.Nodes, func(other *manifest.Node) bool {
		name := other.Table()
		return len(name) == 3 && !strings.EqualFold(other.Database, n.Database) && key(name[1:]) == key(n.Table()[1:])
	})
}

// external reports whether a source stands for files, which the compiled SQL then names itself.
func external(n *manifest.Node) bool {
	return n.Type == manifest.Source && strings.ContainsAny(n.Relation, "'(")
}

func (p *Project) external(n *manifest.Node) *lazy.Frame {
	call := (*lazy.Frame)(p.session.SQL("FROM "+n.Relation, nil)).Call()
	call.Model = &lazy.Model{Name: n.Short, File: p.manifest.File(n), Folder: p.manifest.Folder, Project: p, Patch: declared}
	return lazy.New((*lazy.Session)(p.session), site.Fresh(), call)
}

// standIn returns the frame that the user has given for a node, where no repair reaches into it.
func (p *Project) standIn(n *manifest.Node) *lazy.Frame {
	given := (*lazy.Frame)(p.given[n])
	if call := given.Call(); len(call.Inputs) == 0 && call.Name != "SQL" {
		return given
	}
	return lazy.New((*lazy.Session)(p.session), site.Fresh(), lazy.Call{
		Name: "Model", Texts: []string{n.Short}, Inputs: []*lazy.Frame{given},
		Build:   func(_ context.Context, step *lazy.Step) (plan.Node, error) { return step.Nodes[0], nil },
		StandIn: lazy.StandIn{Name: "project", Value: p},
		Code:    code(n.Short),
	})
}

// seed reads the table that dbt has made of a seed or, if no attached database has that, its file as it is at each action.
func (p *Project) seed(n *manifest.Node) *lazy.Frame {
	var mu sync.Mutex
	var seen fs.FileInfo
	var rows *source.Rows
	path := p.manifest.OnDisk(n)
	return p.leaf(n, func(ctx context.Context, step *lazy.Step) (plan.Node, error) {
		mu.Lock()
		defer mu.Unlock()
		info, err := os.Stat(path)
		if table, err := p.find(ctx, step, n, info == nil); table != nil || err != nil {
			return table, err
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil, errors.New("the seed's file is missing; keep the manifest in the project's folder, attach the database that `dbt seed` has filled, " +
				"or give the rows with dbt.Sources")
		}
		if err == nil && !unchanged(seen, info) {
			rows, err = p.readSeed(ctx, n, path)
		}
		if seen = info; err != nil {
			seen = nil
			return nil, err
		}
		return plan.NewScan(step.Origin("Read", n.Name), rows), nil
	}, nil)
}

func unchanged(before, now fs.FileInfo) bool {
	return before != nil && now != nil && os.SameFile(before, now) && before.ModTime().Equal(now.ModTime()) && before.Size() == now.Size()
}

func (p *Project) readSeed(ctx context.Context, n *manifest.Node, path string) (*source.Rows, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	options := seed.Options{Delimiter: n.Config.Delimiter, Types: map[string]*types.Type{}, Copied: !p.foreign() && n.Config.Fast != false}
	for column, name := range n.Config.ColumnTypes {
		if options.Types[column], err = planner.TypeNamed(fmt.Sprint(name)); err != nil {
			return nil, fmt.Errorf("column_types for %q %w", column, err)
		}
	}
	return seed.Read(ctx, (*lazy.Session)(p.session), n.Name, data, options)
}
