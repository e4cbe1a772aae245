// Package faults measures how often why-not finds a fault that was put into a correct query.
//
// Read faults.go first. Each case makes one slot of a query in corpus.go go wrong, picks a row that the correct query
// gives and the faulty one does not, and asks about that whole row with Discover and no hints. It counts as found if
// one of the first three explanations is exactly the faulty operators.
package faults

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/testkit/tpch"
)

// Scale is the scale factor of the TPC-H data.
const Scale = 0.01

// Kind is a kind of fault.
type Kind struct {
	Name string
	slot string // empty for two faults of any kinds at once
}

// Kinds lists all that are measured.
var Kinds = []Kind{
	{"wrong constant", "constant"}, {"wrong comparison", "comparison"}, {"range moved", "range"}, {"needless conjunct", "extra"},
	{"wrong attribute in a condition", "tested"}, {"inner for outer join", "type"}, {"wrong join key", "join"},
	{"inner for outer explode", "outer"}, {"wrong list exploded", "exploded"}, {"wrong struct flattened", "flattened"},
	{"wrong attribute selected", "projected"}, {"wrong grouping key", "key"}, {"wrong aggregate argument", "argument"},
	{"limit too small", "limit"}, {"two faults at once", ""},
}

// Result is the outcome for one kind.
type Result struct {
	Cases, Found, First int
	Distinct            int      // cases that differ in the faulty query or in the row asked about
	Misses              []string // a description of each case that was not found
}

// Bench holds the data sets.
type Bench struct {
	db     *engine.Session
	tables engine.Tables
	rights map[*query][]engine.Row
}

// New reads TPC-H from one folder, and DBLP and the tweets from the folder of public data.
func New(db *engine.Session, tpchDir, publicDir string) *Bench {
	b := &Bench{db: db, rights: map[*query][]engine.Row{}, tables: engine.Tables{
		"dblp":   db.Read(filepath.Join(publicDir, "dblp.ndjson")),
		"tweets": db.Read(filepath.Join(publicDir, "twitter", "tweets.ndjson")),
	}}
	for _, table := range tpch.Tables {
		b.tables[table] = db.Read(tpch.Path(tpchDir, table))
	}
	return b
}

// maxDraws bounds the attempts to make one case. A draw fails if the fault is ill typed or loses no row.
const maxDraws = 2000

// Run measures one kind on so many cases, which are the same on each run.
func (b *Bench) Run(ctx context.Context, kind Kind, cases int) (Result, error) {
	in := &injector{Rand: rand.New(rand.NewPCG(uint64(slices.Index(Kinds, kind)), 4)), db: b.db, tables: b.tables}
	var result Result
	reports := map[string]*whynot.Report{}
	for draws := 0; result.Cases < cases; draws++ {
		c, err := b.draw(ctx, in, kind)
		switch {
		case err != nil:
			return result, err
		case draws == maxDraws:
			return result, fmt.Errorf("no case of %q could be made", kind.Name)
		case c == nil:
			continue
		}
		if reports[c.story] == nil {
			if reports[c.story], err = whynot.Explain(ctx, c.faulty, c.missing, whynot.Discover()); err != nil {
				return result, fmt.Errorf("%s: %w", c.story, err)
			}
		}
		rank := slices.IndexFunc(reports[c.story].Explanations, func(e whynot.Explanation) bool {
			return slices.EqualFunc(e.Operators, c.operators, func(op whynot.Operator, id int) bool { return op.ID == id })
		})
		result.Cases, result.Distinct, draws = result.Cases+1, len(reports), 0
		switch {
		case rank < 0 || rank >= 3:
			result.Misses = append(result.Misses, fmt.Sprintf("%s\n%s", c.story, reports[c.story]))
		case rank == 0:
			result.First++
			fallthrough
		default:
			result.Found++
		}
	}
	return result, nil
}

// faultyCase is one question with its right answer.
type faultyCase struct {
	faulty    *engine.Frame
	missing   *whynot.Tree
	operators []int
	story     string
}

// draw picks a data set that has a slot of the kind, then a query, then the slots. It gives nil if that makes no case.
func (b *Bench) draw(ctx context.Context, in *injector, kind Kind) (*faultyCase, error) {
	dataset := []string{"TPC-H", "DBLP", "tweets"}[in.IntN(3)]
	var queries []*query
	for i, q := range corpus {
		if q.dataset == dataset && len(q.slots(kind.slot)) > 0 {
			queries = append(queries, &corpus[i])
		}
	}
	if len(queries) == 0 {
		return nil, nil
	}
	q := queries[in.IntN(len(queries))]
	slots, count := q.slots(kind.slot), 1
	if kind.slot == "" {
		count = 2
	}
	in.Shuffle(len(slots), func(i, j int) { slots[i], slots[j] = slots[j], slots[i] })
	missing, err := b.someRow(ctx, in, q)
	if err != nil || len(slots) < count {
		return nil, err
	}
	c, wrong := &faultyCase{missing: missing}, map[slot]string{}
	for _, s := range slots[:count] {
		if wrong[s], err = in.wrong(ctx, s); err != nil || wrong[s] == "" {
			return nil, err
		}
		// Each fault must lose the row by itself, or the question would not be about it.
		alone := in.build(*q, map[slot]string{s: wrong[s]})
		operator, ok := differing(ctx, in.build(*q, nil), alone)
		if !ok || !loses(ctx, alone, missing) {
			return nil, ctx.Err()
		}
		c.operators = append(c.operators, operator)
		c.story += fmt.Sprintf("%s for %s; ", wrong[s], s.right)
	}
	slices.Sort(c.operators)
	c.operators, c.faulty = slices.Compact(c.operators), in.build(*q, wrong)
	if !loses(ctx, c.faulty, missing) {
		return nil, ctx.Err()
	}
	graph, err := c.faulty.Plan(ctx)
	c.story += fmt.Sprintf("operators %v\n%s\n%s", c.operators, graph, missing)
	return c, err
}

func (b *Bench) someRow(ctx context.Context, in *injector, q *query) (*whynot.Tree, error) {
	if b.rights[q] == nil {
		rows, err := in.build(*q, nil).Collect(ctx)
		if err != nil || len(rows) == 0 {
			return nil, fmt.Errorf("the correct query %q gives %d rows: %w", q.steps, len(rows), err)
		}
		b.rights[q] = rows
	}
	row := b.rights[q][in.IntN(len(b.rights[q]))]
	var edges []string
	var values []any
	for _, name := range slices.Sorted(maps.Keys(row)) {
		values = append(values, row[name])
		edges = append(edges, fmt.Sprintf("%q: $%d", name, len(values)))
	}
	return whynot.Pattern("{"+strings.Join(edges, ", ")+"}", values...), nil
}

// loses reports whether the query runs, and gives no row that matches.
func loses(ctx context.Context, q *engine.Frame, missing *whynot.Tree) bool {
	n, err := whynot.Matches(q, missing).Count(ctx)
	return err == nil && n == 0
}

// differing finds the first operator that two plans of the same shape spell differently.
func differing(ctx context.Context, right, faulty *engine.Frame) (int, bool) {
	var graphs [2][]plan.Operator
	for i, q := range []*engine.Frame{right, faulty} {
		graph, err := q.Plan(ctx)
		if err != nil {
			return 0, false
		}
		graphs[i] = plan.Graph(graph).Operators()
	}
	for i := 0; len(graphs[0]) == len(graphs[1]) && i < len(graphs[0]); i++ {
		if a, b := graphs[0][i], graphs[1][i]; a.Name() != b.Name() || a.Text != b.Text {
			return a.ID, a.Kind == b.Kind
		}
	}
	return 0, false
}
