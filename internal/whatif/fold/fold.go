// Package fold sums a query's rows into first-degree polynomials in Go, while the engine streams them. Read fold.go first.
//
// An engine that groups by a large family's key builds a hash table of every monomial, which costs several times the query.
// Here the rows of a batch that agree on all keys are summed first, into a cell (batch.go). The cell's group and variable
// are then looked up as dense numbers (grid.go, tuples.go, variables.go). Its monomial goes to a bucket of neighbouring variables,
// where the monomials that have the same group and variable are merged (buckets.go).
//
// Grouping by the key of a large family costs the embedded engine several times the query, and making the monomials costs a
// cluster some thirty jobs. So Provision sums in Go, from the joined rows or from a cluster's one grouping of them, when all of
// these hold:
//
//   - the provenance fits MemoryBudget, and on the embedded engine a family in the result has at least 4,096 variables;
//   - the query has one aggregation over the variables, and no monomial has a guard or more than one variable;
//   - the keys of groups and variables are integers, text, booleans, dates or timestamps;
//   - the aggregates that no scenario changes are counts, and sums or averages of integers or floats.
//
// Any other query is grouped by the engine, with the same result; one that proves too large is read a second time.
package fold

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/flat"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// ErrUnfit says that a job is for the engine: it has a key of another type, a result past its budget or a limit, a coefficient that
// is nearly or wholly infinite, or a key without a variable.
var ErrUnfit = errors.New("the rows cannot be summed in Go")

// Job is an aggregation. Without keys it has one group, even of no rows.
type Job struct {
	Input plan.Node
	Keys  []*plan.Expr
	// Totals are integers or floats. Each is counted by group, and a float is summed too.
	Totals []*plan.Expr
	// Most has a limit for some of the totals, by their positions. The job ends early if it sees a group pass one.
	Most   map[int]float64
	Terms  []Term
	Slots  int   // polynomials in a group
	Budget int64 // in bytes, for the result
}

// Term gives a monomial for each row whose coefficient is not NULL.
type Term struct {
	Slot        int
	Coefficient *plan.Expr
	Family      *provenance.Family // nil for a constant
	Key         []*plan.Expr
}

// Result has the groups in the canonical order of their keys, and their polynomials group by group. The monomials of a
// polynomial ascend by factor, and none is 0.
type Result struct {
	Groups      []Group
	Polynomials flat.Polynomials
}

// Group is the rows that have one key.
type Group struct {
	Key    []any
	Totals []Total
}

// Total is the sum and the count of the values in a group that are not NULL.
type Total struct {
	Sum   float64
	Count int64
}

// What a result takes, in bytes.
const (
	bytesPerMonomial = 20
	bytesPerVariable = 48
	bytesPerValue    = 64 // a group's key, total or polynomial
)

// mostNumbers bounds the factors, the polynomials and the monomials, which are numbered in 32 bits.
const mostNumbers = math.MaxInt32 / 2

// room is what is left of the budget.
type room struct{ left, monomials atomic.Int64 }

func (r *room) take(bytes int64) error {
	if r.left.Add(-bytes) < 0 {
		return ErrUnfit
	}
	return nil
}

// folder is one run of a job. The stream's columns are the keys, those of the groups first, and then the measures.
type folder struct {
	Job
	keys, measures compose.Exprs
	groupKeys      []int // positions among the keys
	groupColumns   int   // how many different ones those are
	totals         []int // positions among the measures, of the job's totals and then of its constant terms
	constants      []int // the slots of those terms
	terms          []term
	lookups        []lookup

	room    room
	texts   texts
	groups  groups
	buckets []bucket

	mu            sync.Mutex
	workers, idle []*worker
}

type term struct{ slot, measure, lookup int }

// lookup finds a family's variables by some of the keys.
type lookup struct {
	family    *provenance.Family
	keys      []int
	variables *variables
}

// Run does the job in one pass over its input.
func Run(ctx context.Context, engine backend.Vectors, job Job) (*Result, error) {
	f, err := newFolder(job)
	if err != nil {
		return nil, err
	}
	factors, listed := int64(provenance.One+1), map[*provenance.Family]*variables{}
	for i, l := range f.lookups {
		if listed[l.family] == nil {
			if listed[l.family], err = f.list(ctx, engine, l.family); err != nil {
				return nil, err
			}
		}
		f.lookups[i].variables, factors = listed[l.family], max(factors, l.family.End())
	}
	if factors >= mostNumbers {
		return nil, ErrUnfit
	}
	f.buckets = make([]bucket, factors>>bucketBits+1)
	add := func(batch backend.Batch) error {
		w := f.hire()
		defer f.dismiss(w)
		return w.add(batch)
	}
	rows := compose.Select(job.Input, slices.Concat(f.keys.List, f.measures.List)...)
	if remote, ok := engine.(backend.Remote); !ok {
		err = engine.Stream(ctx, rows, add)
	} else if err = remote.StreamWithin(ctx, rows, job.Budget, add); errors.Is(err, backend.ErrTooLarge) {
		err = ErrUnfit
	}
	if err != nil {
		return nil, err
	}
	return f.result(ctx)
}

func newFolder(job Job) (*folder, error) {
	f := &folder{Job: job}
	f.room.left.Store(job.Budget)

	f.groupKeys, f.totals = lists.Map(job.Keys, f.keys.Add), lists.Map(job.Totals, f.measures.Add)
	f.groupColumns = len(f.keys.List)
	for _, t := range job.Terms {
		if t.Coefficient.Type.Kind != types.KindFloat {
			return nil, ErrUnfit
		}
		if t.Family == nil { // it is summed over all the rows of a group, as a total is
			f.totals, f.constants = append(f.totals, f.measures.Add(t.Coefficient)), append(f.constants, t.Slot)
			continue
		}
		l := lookup{family: t.Family, keys: lists.Map(t.Key, f.keys.Add)}
		for i, part := range t.Key {
			if !part.Type.Equal(t.Family.Key[i].Type) {
				return nil, ErrUnfit
			}
		}
		i := slices.IndexFunc(f.lookups, func(other lookup) bool { return other.family == l.family && slices.Equal(other.keys, l.keys) })
		if i < 0 {
			i, f.lookups = len(f.lookups), append(f.lookups, l)
		}
		f.terms = append(f.terms, term{slot: t.Slot, measure: f.measures.Add(t.Coefficient), lookup: i})
	}
	// Floats are no keys, since some that differ in their bits are the same.
	noKey := func(e *plan.Expr) bool { return !backend.Streamable(e.Type) || e.Type.Kind == types.KindFloat }
	noMeasure := func(e *plan.Expr) bool { return e.Type.Kind != types.KindFloat && e.Type.Kind != types.KindInt }
	if len(f.keys.List) > 64 || slices.ContainsFunc(f.keys.List, noKey) || slices.ContainsFunc(f.measures.List, noMeasure) {
		return nil, ErrUnfit
	}
	f.groups.tuples = newTuples(len(f.groupKeys))
	if len(f.groupKeys) == 0 {
		f.groups.add([]int64{0})
	}
	return f, nil
}

// hire gives a worker that nobody else is using.
func (f *folder) hire() *worker {
	f.mu.Lock()
	defer f.mu.Unlock()
	if last := len(f.idle) - 1; last >= 0 {
		w := f.idle[last]
		f.idle = f.idle[:last]
		return w
	}
	w := newWorker(f)
	f.workers = append(f.workers, w)
	return w
}

func (f *folder) dismiss(w *worker) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.idle = append(f.idle, w)
}

func (f *folder) result(ctx context.Context) (*Result, error) {
	for _, w := range f.workers {
		for i, n := range w.filled {
			b, block := &f.buckets[i], w.pending[i][:n]
			b.blocks, b.loose = append(b.blocks, block), b.loose+len(block)
		}
	}
	found, err := f.listGroups()
	if err == nil {
		err = f.takeConstants(found)
	}
	if err != nil {
		return nil, err
	}
	shares := shareOut(f.buckets)
	failures := make([]error, len(shares))
	together(len(shares), func(s int) {
		var m merger
		for i := 0; i < len(shares[s]) && failures[s] == nil && ctx.Err() == nil; i++ {
			failures[s] = m.merge(&shares[s][i], &f.room)
			m.sort(&shares[s][i])
			m.spare = nil // no more blocks are filled
		}
	})
	if err = errors.Join(append(failures, ctx.Err())...); err != nil {
		return nil, err
	}
	order := make([]int, len(found))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return slices.CompareFunc(found[a].Key, found[b].Key, types.Compare) })
	r := &Result{}
	var polynomials []int32
	for _, group := range order {
		r.Groups = append(r.Groups, found[group])
		for slot := range f.Slots {
			polynomials = append(polynomials, int32(group*f.Slots+slot))
		}
	}
	r.Polynomials = gather(f.buckets, polynomials)
	return r, nil
}

// takeConstants makes monomials of the totals that stand for constant terms.
func (f *folder) takeConstants(groups []Group) error {
	var constants []monomial
	for i, g := range groups {
		for k, slot := range f.constants {
			sum := g.Totals[len(f.Totals)+k].Sum
			if small := math.Abs(sum) < largest; !small {
				return ErrUnfit
			}
			constants = append(constants, monomial{polynomial: int32(i*f.Slots + slot), factor: provenance.One, coefficient: sum})
		}
		groups[i].Totals = g.Totals[:len(f.Totals)]
	}
	b := &f.buckets[provenance.One>>bucketBits]
	b.blocks, b.loose = slices.AppendSeq(b.blocks, slices.Chunk(constants, blockSize)), b.loose+len(constants)
	return nil
}

// listGroups gives the groups in the order in which they were met.
func (f *folder) listGroups() ([]Group, error) {
	found := make([]Group, f.groups.count)
	for i := range found {
		g, tuple := &found[i], f.groups.at(int32(i))
		for k, key := range f.Keys {
			var value any
			if tuple[len(f.Keys)]>>k&1 == 0 {
				if value = f.texts.value(tuple[k], key.Type); value == nil {
					return nil, ErrUnfit
				}
			}
			g.Key = append(g.Key, value)
		}
		g.Totals = make([]Total, len(f.totals))
		for _, w := range f.workers {
			for t := 0; t < len(f.totals) && i*len(f.totals) < len(w.totals); t++ {
				g.Totals[t].Sum += w.totals[i*len(f.totals)+t].Sum()
				g.Totals[t].Count += w.totals[i*len(f.totals)+t].count
			}
		}
	}
	return found, nil
}
