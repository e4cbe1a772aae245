package duck

// This file tells whether an attached table has changed. Its version may change with any write to its database, which on a busy
// server is all the time, so the rows that were copied are compared by their digests.

import (
	"context"
	"fmt"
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
	most    int64 // of the rows, or 0 for all
	sum     string
}

// sum returns the sum of a digest over the rows of a table expression. Their order counts, since a lineage knows rows by their places,
// and PostgreSQL moves a row whichever of its columns is written.
func (v *visit) sum(ctx context.Context, d digest, table string) (sum string, err error) {
	names := append(lists.Map(d.columns, func(f types.Field) string { return quote.Name(f.Name) }), "row_number() OVER ()")
	if d.most > 0 {
		table = fmt.Sprintf("(FROM %s LIMIT %d)", table, d.most)
	}
	hashes := "SELECT hash(hash(" + strings.Join(names, ", ") + ")) AS one FROM " + table
	err = v.db.QueryRowContext(ctx, "SELECT concat(count(*), ' ', sum(one)) FROM ("+hashes+")").Scan(&sum)
	return sum, err
}

// note records that a table has been read, from a copy or, if that is nil, in place.
func (v *visit) note(ctx context.Context, table *source.Attached, c *copied) error {
	key, all := weak.Make(table), &v.attached.digests
	found, had := all.LoadOrStore(key, &digests{})
	if !had {
		runtime.AddCleanup(table, func(key weak.Pointer[source.Attached]) { all.Delete(key) }, key)
	}
	d := found.(*digests)
	d.mu.Lock()
	defer d.mu.Unlock()
	if c == nil || slices.ContainsFunc(d.each, func(had digest) bool { return covers(had.columns, c.columns) && (had.most == 0 || had.most == c.most) }) {
		return nil
	}
	added := digest{columns: c.columns, most: c.most}
	var err error
	if added.sum, err = v.sum(ctx, added, c.name); err == nil {
		d.each = append(d.each, added)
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
		for _, then := range slices.Backward(each) { // the later are the wider
			if !t.gives(then.columns) {
				return false, nil
			}
			table, err := v.place(ctx, t, then.columns, then.most)
			if err != nil {
				return false, err
			}
			if now, err := v.sum(ctx, then, table); err != nil || now != then.sum {
				return false, err
			}
		}
		return true, nil
	})
}
