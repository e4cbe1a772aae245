package fold

// This file sums one batch. A cell is rows of the batch that agree on all keys; several cells may have the same keys.

import (
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/whatif/figure"
)

const (
	batchRows = backend.BatchRows
	tableBits = 13
	// largest is the size from which coefficients might sum to infinity.
	largest = 1e280
	// After a batch in which few rows shared a cell, so many are taken row by row.
	restAfterScatter = 31
)

// everyRow counts from 0.
var everyRow = func() (rows [batchRows]uint16) {
	for i := range rows {
		rows[i] = uint16(i)
	}
	return rows
}()

// worker is the memory of one thread.
type worker struct {
	*folder
	merger
	words   keyWords
	resting int

	hashes  [batchRows]uint64
	table   [1 << tableBits]uint16 // the first row of a cell plus 1, or 0
	leaders [batchRows]uint16      // by row: the first of its cell
	firsts  [batchRows]uint16      // by cell
	sizes   [batchRows]uint16      // by first row
	counts  [batchRows]uint16      // by first row
	sums    [][batchRows]float64   // by measure and first row

	space      []int64
	grid       grid
	groupNulls [batchRows]int64   // by row
	owners     [batchRows]int32   // by cell: its group
	factors    [][batchRows]int32 // by lookup and cell: its variable

	totals    []tally // by group and total
	monomials [batchRows]monomial
	pending   [][blockSize]monomial // by bucket
	filled    []uint16              // by bucket
}

// tally is a worker's share of a Total.
type tally struct {
	figure.Tally
	count int64
}

func newWorker(f *folder) *worker {
	return &worker{
		folder: f, sums: make([][batchRows]float64, len(f.measures.List)), factors: make([][batchRows]int32, len(f.lookups)),
		pending: make([][blockSize]monomial, len(f.buckets)), filled: make([]uint16, len(f.buckets)),
	}
}

func (w *worker) add(batch backend.Batch) error {
	keys, measures := batch.Columns[:len(w.keys.List)], batch.Columns[len(w.keys.List):]
	if batch.Rows == 0 {
		return nil
	}
	if err := w.words.read(keys, batch.Rows, &w.texts, &w.room); err != nil {
		return err
	}
	leaders, firsts := w.cells(batch.Rows)
	for m := range measures {
		if measures[m].Floats != nil {
			sum(&w.sums[m], &measures[m], leaders)
		}
	}
	if err := w.findGroups(firsts); err != nil {
		return err
	}
	w.addTotals(measures, leaders, firsts)
	for t, most := range w.Most {
		if w.totals[int(w.owners[0])*len(w.folder.totals)+t].Sum() > most { // one group a batch costs nothing
			return ErrUnfit
		}
	}
	for i, l := range w.lookups {
		if factors := w.factors[i][:len(firsts)]; l.variables.span > 0 {
			l.variables.near(&w.words, l.keys[0], firsts, factors)
		} else {
			w.space = w.words.tuples(w.space, l.keys, firsts)
			l.variables.hashed(w.space, factors)
		}
	}
	for _, t := range w.terms {
		if err := w.addTerm(t, firsts); err != nil {
			return err
		}
	}
	return nil
}

// findGroups leaves the group of each cell in owners, and makes room for its totals.
func (w *worker) findGroups(firsts []uint16) error {
	// The keys of groups come first. From the first NULL on, the grid has a column that tells NULL from 0.
	owners, columns := w.owners[:len(firsts)], slices.Clip(w.words.columns[:w.groupColumns])
	if len(w.words.nulls) > 0 || len(w.grid.least) > len(columns) {
		clear(w.groupNulls[:])
		for i, nulls := range w.words.nulls {
			w.groupNulls[i] = nulls & (1<<len(columns) - 1)
		}
		columns = append(columns, w.groupNulls[:])
	}
	if w.grid.find(columns, firsts, owners) {
		return nil
	}
	w.space = w.words.tuples(w.space, w.groupKeys, firsts)
	groups, err := w.numberGroups(w.space, owners)
	if err == nil {
		w.grid.learn(owners)
		w.totals = append(w.totals, make([]tally, groups*len(w.folder.totals)-len(w.totals))...)
	}
	return err
}

// cells gives the first row of each row's cell, and the first row of each cell. It leaves their sizes in the worker.
func (w *worker) cells(rows int) (leaders, firsts []uint16) {
	if w.resting == 0 {
		columns := w.words.columns
		if len(w.words.nulls) > 0 {
			columns = append(columns[:len(columns):len(columns)], w.words.nulls)
		}
		leaders, firsts = w.leaders[:rows], w.firsts[:w.matchHashes(columns, rows)]
		if 4*len(firsts) > 3*rows {
			w.resting = restAfterScatter
		}
		if agree(columns, leaders) {
			return leaders, firsts
		}
	} else {
		w.resting--
	}
	for i := range w.sizes[:rows] {
		w.sizes[i] = 1
	}
	return everyRow[:rows], everyRow[:rows]
}

// matchHashes makes a cell of the rows that have one hash, and counts the cells.
func (w *worker) matchHashes(columns [][]int64, rows int) (cells int) {
	hashes := w.hashes[:rows]
	hash(hashes, columns)
	clear(w.table[:])
	for i, hash := range hashes {
		for slot := hash >> (64 - tableBits); ; slot++ {
			taken := w.table[slot%(1<<tableBits)]
			if taken == 0 {
				w.table[slot%(1<<tableBits)], w.leaders[i], w.sizes[i], w.firsts[cells] = uint16(i+1), uint16(i), 1, uint16(i)
				cells++
				break
			}
			if first := (taken - 1) % batchRows; w.hashes[first] == hash {
				w.leaders[i] = first
				w.sizes[first]++
				break
			}
		}
	}
	return cells
}

// three gives three columns of a list from one on, and repeats the last if they run out. A pass over three costs little
// more than a pass over one.
func three(columns [][]int64, from, rows int) (a, b, c []int64) {
	last := len(columns) - 1
	return columns[from][:rows], columns[min(from+1, last)][:rows], columns[min(from+2, last)][:rows]
}

func hash(hashes []uint64, columns [][]int64) {
	var earlier uint64 // drops what the last batch left
	if len(columns) == 0 {
		clear(hashes)
	}
	for from := 0; from < len(columns); from, earlier = from+3, spread {
		a, b, c := three(columns, from, len(hashes))
		for i := range hashes {
			hashes[i] = (((hashes[i]*earlier+uint64(a[i]))*spread+uint64(b[i]))*spread + uint64(c[i])) * spread
		}
	}
}

// agree reports whether each row has the words of its leader, as it does unless two hashes met by chance.
func agree(columns [][]int64, leaders []uint16) bool {
	var differences int64
	for from := 0; from < len(columns); from += 3 {
		a, b, c := three(columns, from, len(leaders))
		for i, first := range leaders {
			differences |= (a[i] ^ a[first]) | (b[i] ^ b[first]) | (c[i] ^ c[first])
		}
	}
	return differences == 0
}

func sum(sums *[batchRows]float64, v *backend.Vector, leaders []uint16) {
	clear(sums[:len(leaders)])
	values := v.Floats[:len(leaders)]
	if v.Valid == nil {
		for i, first := range leaders {
			sums[first%batchRows] += values[i]
		}
		return
	}
	for i, first := range leaders {
		if !v.Null(i) {
			sums[first%batchRows] += values[i]
		}
	}
}

func (w *worker) addTotals(measures []backend.Vector, leaders, firsts []uint16) {
	width := len(w.folder.totals)
	for t, m := range w.folder.totals {
		counts := &w.sizes
		if v := &measures[m]; v.Valid != nil {
			counts = &w.counts
			clear(counts[:])
			for i, first := range leaders {
				if !v.Null(i) {
					counts[first]++
				}
			}
		}
		sums, totals, owners := &w.sums[m], w.totals, w.owners[:len(firsts)]
		for cell, first := range firsts {
			totals[int(owners[cell])*width+t].count += int64(counts[first%batchRows])
		}
		if measures[m].Floats == nil {
			continue
		}
		for cell, first := range firsts {
			totals[int(owners[cell])*width+t].Add(sums[first%batchRows])
		}
	}
}

func (w *worker) addTerm(t term, firsts []uint16) error {
	sums, factors, owners := &w.sums[t.measure], w.factors[t.lookup][:len(firsts)], w.owners[:len(firsts)]
	slots, count := int32(w.Slots), 0
	for cell, first := range firsts {
		m := monomial{polynomial: owners[cell]*slots + int32(t.slot), factor: factors[cell], coefficient: sums[first%batchRows]}
		if m.coefficient == 0 {
			continue
		}
		if small := math.Abs(m.coefficient) < largest; !small || m.factor < 0 {
			return ErrUnfit
		}
		w.monomials[count%batchRows] = m
		count++
	}
	for left := w.monomials[:count]; len(left) > 0; {
		if left = scatter(left, w.pending, w.filled); len(left) > 0 {
			at := left[0].factor >> bucketBits
			if err := w.deliver(&w.buckets[at], w.pending[at][:], &w.room); err != nil {
				return err
			}
			w.filled[at] = 0
		}
	}
	return nil
}

// scatter puts each monomial in the block of its bucket. It stops at a full one, and returns those that are left. It calls
// nothing, so that its loop stays in registers.
//
//go:noinline
func scatter(monomials []monomial, blocks [][blockSize]monomial, filled []uint16) []monomial {
	for i, m := range monomials {
		at := m.factor >> bucketBits
		n := filled[at]
		if n >= blockSize {
			return monomials[i:]
		}
		blocks[at][n], filled[at] = m, n+1
	}
	return nil
}
