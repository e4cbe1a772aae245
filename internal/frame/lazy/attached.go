package lazy

// This file finds the tables of attached databases.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/files/disk"
	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/wording/nearest"
)

func (s *Session) catalog() backend.Catalog {
	if s == nil {
		return nil
	}
	catalog, _ := s.backend.(backend.Catalog)
	return catalog
}

// Attach gives a database a name in the session.
func (s *Session) Attach(ctx context.Context, name, target string) error {
	if s.catalog() == nil {
		return errors.New("the session is not open; get one from engine.Open")
	}
	return s.catalog().Attach(ctx, name, target)
}

// Knows reports whether a name was that of an attached table when its database was last seen. It asks no database.
func (s *Session) Knows(name []string) bool { return s.catalog() != nil && s.catalog().Knows(name) }

// Find describes the attached table or view whose name ends in these parts. It returns nil if there is none, and fails if there are several.
func (s *Session) Find(ctx context.Context, name []string) (*source.Attached, error) {
	if s.catalog() == nil {
		return nil, nil
	}
	table, err := s.catalog().Find(ctx, name)
	if table != nil && len(table.Refused) > 0 {
		pinned(ctx).Store(table, nil) // for withRefusal
	}
	return table, err
}

// Attached lists the tables and the views of the databases that can be read now.
func (s *Session) Attached(ctx context.Context) []source.Listed {
	if s.catalog() == nil {
		return nil
	}
	return s.catalog().Names(ctx)
}

// TableNames lists the attached tables for a hint, each with as many parts of its name as a mistaken name has.
func (s *Session) TableNames(ctx context.Context, like string) (names []string) {
	parts := min(strings.Count(like, ".")+1, 3)
	for _, name := range s.Attached(ctx) {
		if names = append(names, strings.Join(name.Parts()[3-parts:], ".")); parts == 2 {
			names = append(names, name.Database+"."+name.Table)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Table returns the frame of an attached table. The name is as the user wrote it, and has these parts.
func (s *Session) Table(at site.Mark, name string, parts []string) *Frame {
	return New(s, at, Call{
		Name:  "Table",
		Texts: []string{name},
		Build: func(ctx context.Context, step *Step) (plan.Node, error) {
			table, err := s.Find(ctx, parts)
			if err != nil {
				return nil, err
			}
			if table != nil {
				return plan.NewScan(step.Origin("Read", strings.Join(table.Name.Parts(), ".")), table), nil
			}
			name := disk.Redacted(name) // it may be a target that was meant for Attach
			if names := s.TableNames(ctx, name); len(names) > 0 {
				return nil, fmt.Errorf("no table %q%s", name, nearest.Hint(name, names))
			}
			if !s.Embedded() {
				return nil, fmt.Errorf("no table %q in the cluster's catalog; Read takes a file", name)
			}
			return nil, fmt.Errorf("no table %q; Attach a database that has it, or Read a file", name)
		},
		Code: func(Call, []string) string { return "db.Table(" + GoString(name) + ")" },
	})
}

// Listed returns the frame of an attached table at the frame's place in the user's code. It is the same one throughout an action.
func (f *Frame) Listed(ctx context.Context, name source.Name) *Frame {
	frame, _ := pinned(ctx).LoadOrStore([...]any{f.session, name}, f.session.Table(f.mark, quote.Path(name.Parts()...), name.Parts()))
	return frame.(*Frame)
}
