package duck

// This file tells whether an attached table has changed. Its version may change with any write to its database, which on a busy
// server is all the time, so the rows that were copied are compared by their digests.

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"sync"
	"weak"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// digests stands for what has been read of one version of a table. It is empty if that was read in place.
type digests struct {
	mu   sync.Mutex
	each []digest
}

type digest struct {
	columns []types.Field
	sum     string
}

func (c *copied) sum(ctx context.Context, columns []types.Field) (sum string, err error) {
	names := append(lists.Map(columns, func(f types.Field) string { return quote.Name(f.Name) }), "0")
	err = c.db.QueryRowContext(ctx, "SELECT concat(count(*), ' ', sum(hash(hash("+strings.Join(names, ", ")+")))) FROM "+c.name).Scan(&sum)
	return sum, err
}

// note records that a table has been read.
func (v *visit) note(ctx context.Context, t *visited) error {
	key, all := weak.Make(t.table), &v.attached.digests
	found, had := all.LoadOrStore(key, &digests{})
	if !had {
		runtime.AddCleanup(t.table, func(key weak.Pointer[source.Attached]) { all.Delete(key) }, key)
	}
	d := found.(*digests)
	d.mu.Lock()
	defer d.mu.Unlock()
	if t.copy == nil || slices.ContainsFunc(d.each, func(earlier digest) bool { return covers(earlier.columns, t.copy.columns) }) {
		return nil
	}
	sum, err := t.copy.sum(ctx, t.copy.columns)
	if err == nil {
		d.each = append(d.each, digest{t.copy.columns, sum})
	}
	return err
}

// Unchanged implements backend.Catalog.
func (b *Backend) Unchanged(ctx context.Context, earlier *source.Attached) (bool, error) {
	return visiting(ctx, b, func(ctx context.Context, v *visit) (bool, error) {
		t, err := v.table(ctx, earlier.Name)
		if err != nil || t == nil || t.table == earlier {
			return t != nil, err
		}
		found, wasRead := v.attached.digests.Load(weak.Make(earlier))
		if !wasRead {
			return t.gives(earlier.Columns), nil
		}
		d := found.(*digests)
		d.mu.Lock()
		each := slices.Clone(d.each)
		d.mu.Unlock()
		if len(each) == 0 {
			return t.table.Version == earlier.Version, nil
		}
		var columns []types.Field
		for _, then := range each {
			columns = united(columns, then.columns)
		}
		if !t.gives(columns) {
			return false, nil
		}
		if _, err := v.place(ctx, t, columns); err != nil || t.copy == nil {
			return false, err
		}
		for _, then := range each {
			if now, err := t.copy.sum(ctx, then.columns); err != nil || now != then.sum {
				return false, err
			}
		}
		return true, nil
	})
}
