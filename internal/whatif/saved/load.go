package saved

// This file reads a saved provenance back, and checks it.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/files/disk"
	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

func damaged(format string, args ...any) error {
	return fmt.Errorf("the saved provenance is damaged: %s; restore it from a copy, or Provision and Save it again", fmt.Sprintf(format, args...))
}

// Load copies a saved provenance into a session's engine.
func Load(ctx context.Context, session *lazy.Session, path string) (p *provenance.Provenance, err error) {
	d := session.Backend().Disk()
	if path, err = d.Abs(path); err != nil {
		return nil, err
	}
	info, err := d.View(ctx).Stat(path)
	if err != nil {
		return nil, disk.Cause(err)
	}
	if !info.IsDir() {
		return nil, errors.New("it is a file; give the folder that Save made")
	}
	text, err := d.ReadFile(ctx, disk.Join(path, manifestName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("it has no %s; give the folder that Save made", manifestName)
	}
	if err != nil {
		return nil, err
	}
	m, err := open(text)
	if err != nil {
		return nil, err
	}
	var tables []*source.Kept
	defer func() {
		for i := 0; err != nil && i < len(tables); i++ {
			tables[i].Release()
		}
	}()
	model, err := decode(m, func(t table, columns []*types.Type) (*source.Kept, error) {
		kept, err := readTable(ctx, session.Backend(), path, t, columns)
		if err == nil {
			tables = append(tables, kept)
		}
		return kept, err
	})
	if err == nil {
		err = checkNumbers(ctx, session, model)
	}
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	if p, err = provenance.New(ctx, session, model, m.Budget, nil); err != nil {
		return nil, err
	}
	return p, restoreNamed(p, m.Scenarios)
}

// readTable keeps a table's file, with the types that it was written from. Parquet does not record all of them.
func readTable(ctx context.Context, b backend.Backend, folder string, t table, columns []*types.Type) (*source.Kept, error) {
	name := t.SHA256 + ".parquet"
	if !tableName.MatchString(name) {
		return nil, damaged("%q is not a checksum", t.SHA256)
	}
	path := disk.Join(folder, name)
	switch sum, err := b.Disk().Checksum(ctx, path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, damaged("%s is missing", name)
	case err != nil:
		return nil, err
	case sum != t.SHA256:
		return nil, damaged("%s has changed since it was written", name)
	}
	file, err := b.Probe(ctx, path, source.ReadOptions{})
	if err != nil {
		return nil, err
	}
	scan, stored := compose.Scan(file)
	exprs := make([]*plan.Expr, len(columns))
	for i, want := range columns {
		j := slices.IndexFunc(stored, func(c plan.Column) bool { return c.Name == compose.Name(i) })
		if j < 0 {
			return nil, damaged("%s lacks a column", name)
		}
		if exprs[i], err = plan.Cast(stored[j].Ref(), want); err != nil {
			return nil, damaged("in %s: %v", name, err)
		}
	}
	kept, err := b.Keep(ctx, compose.Select(scan, exprs...), "")
	if err == nil && kept.Count != t.Rows {
		kept.Release()
		return nil, damaged("%s has %d rows, not %d", name, kept.Count, t.Rows)
	}
	return kept, err
}

// checkNumbers verifies that the monomials name only polynomials and factors that exist, as they may not if tables and
// manifest were put together by other means than Save.
func checkNumbers(ctx context.Context, session *lazy.Session, m *provenance.Model) error {
	terms := m.Monomials.Scan()
	below := func(number *plan.Expr, end int64) *plan.Expr {
		return plan.Must(plan.OpBetween, number, plan.Int(0), plan.Int(end-1))
	}
	valid := []*plan.Expr{below(terms.Polynomial, m.Polynomials()), plan.Must(plan.OpIsNotNull, terms.Coefficient)}
	for _, factor := range terms.Factors {
		valid = append(valid, below(factor, m.Factors()))
	}
	n, err := session.Count(ctx, compose.Filter(terms.Node, valid...))
	if err == nil && n != m.Monomials.Count {
		return damaged("its monomials do not fit its other tables")
	}
	return err
}
