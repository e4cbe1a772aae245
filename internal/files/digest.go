package files

// This file boils the values of each column down to a few, so that the passes which judge them need not read the files again.

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
)

// Stream runs a SELECT of a BIGINT that is never NULL, and so many texts. It passes the rows to yield in batches, from several
// threads at once and in no order. Yield may keep nothing of a batch, and its error ends the query.
type Stream func(ctx context.Context, statement string, texts int, yield func(Batch) error) error

// Batch is some rows of a Stream, column by column.
type Batch struct {
	Numbers []int64
	Texts   [][]string // empty for NULL
	Null    func(column, row int) bool
}

// A thread's digests have at most digestEntries entries, of which one column's has at most columnEntries: the days of 45 years. A
// long key counts as an entry for each entryBytes.
const (
	digestEntries = 1 << 18
	columnEntries = 1 << 14
	entryBytes    = 64
)

// grain says which values a digest tells apart, from the finest to the coarsest.
type grain uint8

const (
	byValue grain = iota
	byForm
	noDigest
)

// digest stands for the values of a column.
type digest struct {
	grain   grain
	entries []entry
}

// add takes in the digest of more values, or gives up if the two would outgrow a column's room among so many.
func (d *digest) add(more digest, columns int) {
	d.grain, d.entries = max(d.grain, more.grain), append(d.entries, more.entries...)
	if d.grain == noDigest || len(d.entries) > roomAmong(columns) {
		*d = digest{grain: noDigest}
	}
}

func roomAmong(columns int) int { return min(columnEntries, digestEntries/columns) }

func noDigests(indexes int) []digest { return slices.Repeat([]digest{{grain: noDigest}}, indexes) }

// entry stands for N values, and V is the least of them without the spaces around it.
type entry struct {
	I int    `json:"i"`
	V string `json:"v"`
	N int64  `json:"n"`

	key, trimmed string
}

// gathering is a digest in the making. It turns coarser whenever it runs out of room.
type gathering struct {
	grain      grain
	entries    map[string]*entry
	latest     *entry
	room, used int
}

func newGathering(g grain, room int) *gathering {
	return &gathering{grain: g, entries: map[string]*entry{}, latest: &entry{key: "\xFF\xFF"}, room: room}
}

func (g *gathering) add(f *former, v string, n int64) {
	var e *entry
	key, t := v, ""
	switch g.grain {
	case noDigest:
		return
	case byValue:
		if e = g.entries[v]; e != nil {
			e.N += n
			return
		}
	case byForm:
		t = trimmed(v)
		form := f.form(v, t)
		if e = g.latest; e.key != string(form) {
			e = g.entries[string(form)]
		}
		if e != nil {
			if e.N, g.latest = e.N+n, e; t < e.trimmed {
				e.V = strings.Clone(v)
				e.trimmed = trimmed(e.V)
			}
			return
		}
		key = string(form)
	}
	if g.used += 1 + len(key)/entryBytes; g.used > g.room {
		g.coarsen(f)
		g.add(f, v, n)
		return
	}
	e = &entry{V: strings.Clone(v), N: n}
	if e.trimmed = trimmed(e.V); g.grain == byValue {
		key = e.V
	}
	e.key, g.entries[key] = key, e
}

func (g *gathering) coarsen(f *former) {
	finer := g.entries
	*g = *newGathering(g.grain+1, g.room)
	for _, e := range finer {
		g.add(f, e.V, e.N)
	}
}

// merge takes in what another thread has gathered.
func (g *gathering) merge(f *former, other *gathering) {
	for g.grain < other.grain {
		g.coarsen(f)
	}
	for _, e := range other.entries {
		g.add(f, e.V, e.N)
	}
}

func (g *gathering) digest(index int) digest {
	d := digest{grain: g.grain}
	for _, e := range g.entries {
		d.entries = append(d.entries, entry{I: index, V: e.V, N: e.N})
	}
	return d
}

// eachThread is the state of the threads of a Stream, of which each batch borrows one.
type eachThread[T any] struct {
	mu   sync.Mutex
	idle []*T // all of them, once the stream has ended
}

func (e *eachThread[T]) use(work func(*T)) {
	state := new(T)
	e.mu.Lock()
	if n := len(e.idle) - 1; n >= 0 {
		state, e.idle = e.idle[n], e.idle[:n]
	}
	e.mu.Unlock()
	work(state)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.idle = append(e.idle, state)
}

// gather reads the values once, and returns a gathering for each index.
func (e embedded) gather(ctx context.Context, values []Values, indexes int) ([]*gathering, error) {
	type thread struct {
		former
		columns []*gathering
	}
	start := func(t *thread) {
		t.former = newFormer(e.nullWords())
		for range indexes {
			t.columns = append(t.columns, newGathering(byValue, roomAmong(indexes)))
		}
	}
	var threads eachThread[thread]
	read := func(statement string, texts int, add func(*thread, Batch)) error {
		return e.stream(ctx, statement, texts, func(b Batch) error {
			threads.use(func(t *thread) {
				if t.columns == nil {
					start(t)
				}
				add(t, b)
			})
			return nil
		})
	}
	err := e.inShares(ctx, values, func(values []Values) error {
		if v := values[0]; len(values) == 1 && v.Format == source.CSV {
			return read(csvColumns(v), len(v.Places), func(t *thread, b Batch) {
				for at, place := range v.Places {
					g := t.columns[place.Index]
					for row, text := range b.Texts[at] {
						if apart := b.Numbers[row]; apart >= 0 {
							t.columns[apart].add(&t.former, "x", 1)
						} else if apart != leftOut && (text != "" || !b.Null(at, row)) {
							g.add(&t.former, text, 1)
						}
					}
				}
			})
		}
		return read("SELECT CAST(i AS BIGINT), v FROM "+valuesTable(values), 1, func(t *thread, b Batch) {
			for row, i := range b.Numbers {
				t.columns[i].add(&t.former, b.Texts[0][row], 1)
			}
		})
	})
	if err != nil {
		return nil, err
	}
	var all thread
	start(&all)
	for _, t := range threads.idle {
		for i, g := range t.columns {
			all.columns[i].merge(&all.former, g)
		}
	}
	return all.columns, nil
}

// digests returns the digest of each index, and the same values in the shape that is quickest to survey.
func (e embedded) digests(ctx context.Context, values []Values, indexes int) ([]digest, []Values, error) {
	if e.stream == nil {
		return noDigests(indexes), values, nil
	}
	gathered, err := e.gather(ctx, values, indexes)
	if err != nil {
		return nil, nil, err
	}
	digests, f := make([]digest, indexes), newFormer(e.nullWords())
	var forms Values
	for i, g := range gathered {
		if digests[i] = g.digest(i); g.grain == byValue {
			g.room = digestEntries // a form can be a little longer than its value
			g.coarsen(&f)
		}
		forms.listed = append(forms.listed, g.digest(i).entries...)
	}
	rest := only(values, func(index int) bool { return digests[index].grain == noDigest })
	for i, v := range rest {
		rest[i].Apart = slices.Clone(v.Apart)
		for j := range v.Apart {
			rest[i].Apart[j].Index = leftOut // the digests have counted those rows
		}
	}
	if len(forms.listed) > 0 {
		rest = append(rest, forms)
	}
	return digests, rest, nil
}

// only returns the values at the places whose index passes a test.
func only(values []Values, wanted func(index int) bool) []Values {
	var some []Values
	for _, v := range values {
		v.Places = slices.DeleteFunc(slices.Clone(v.Places), func(p Place) bool { return !wanted(p.Index) })
		if len(v.Places) > 0 {
			some = append(some, v)
		}
	}
	return some
}

// valuesAt asks for the text of columns, from their digests where those have the grain that a pass needs.
func valuesAt(needed grain, text cells, columns []*column) []Values {
	var listed Values
	var rest []*column
	for _, c := range columns {
		if c.digest.grain > needed {
			rest = append(rest, c)
		} else {
			listed.listed = append(listed.listed, c.digest.entries...)
		}
	}
	var values []Values
	if len(rest) > 0 {
		values = text.values(rest)
	}
	if len(listed.listed) > 0 {
		values = append(values, listed)
	}
	return values
}

// listOf selects the members of a Go slice, given their type in the notation of from_json.
func listOf(slice any, member string) string {
	text, _ := json.Marshal(slice) // plain data always marshals
	return fmt.Sprintf("unnest(from_json(%s, '[%s]'), recursive := true)", quote.Text(string(text)), member)
}
