package search

// This file has the goal that the result equals a table.

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/why/effects"
	"github.com/wherefore-kernel/wherefore/internal/why/pattern"
	"github.com/wherefore-kernel/wherefore/internal/why/symptom"
)

// expected compares results with a table.
type expected struct {
	table    effects.Side
	original effects.Side
	wanted   *symptom.Rows // those of the table that are in focus
	bits     float64
	reshapes bool // the result must get other columns, which then take the order of the table's
}

func newExpected(s *searcher) (goal, error) {
	root, _, err := s.Expected.Result(s.ctx)
	if err != nil {
		return nil, fmt.Errorf("the expected table: %w", err)
	}
	if s.Expected.Session() != s.query.Session() {
		return nil, errors.New("the query and the expected table belong to different sessions; read both with the same one")
	}
	s.lasting = append(s.lasting, root)
	return &expected{table: effects.Whole(root), original: effects.Whole(s.root)}, s.Expected.Repeatable(root)
}

// held gives a side's rows, without a run if they are kept.
func held(side effects.Side) plan.Node {
	if side.Held != nil {
		return side.Held
	}
	return side.Root
}

// first fetches the first rows of a result. One of large inputs is kept in the engine, so that it is computed once.
func (s *searcher) first(side *effects.Side) (_ *symptom.Rows, whole bool, err error) {
	session := s.query.Session()
	if s.large() {
		if side.Held, _, err = s.store.Keep(s.ctx, session, side.Root, plan.Visible(side.Root.Columns())); err != nil {
			return nil, false, err
		}
	}
	columns, _ := plan.Result(side.Root) // it has been planned as a result
	rows, err := session.First(s.ctx, held(*side), mostFetched+1)
	return symptom.Of(lazy.Table{Columns: columns, Rows: rows[:min(len(rows), mostFetched)]}), len(rows) <= mostFetched, err
}

func (x *expected) start(s *searcher, first *attempt) (reached bool, err error) {
	defer compose.Recover(&err)
	s.limit = budget
	got, whole, err := s.first(&x.original)
	if err != nil {
		return false, err
	}
	if whole {
		s.rows = int64(len(got.Rows))
	}
	wanted, all, err := s.first(&x.table)
	if err != nil {
		return false, fmt.Errorf("the expected table: %w", err)
	}
	if x.wanted = wanted; all && !whole {
		got, whole = s.twiceEach(held(x.original), got)
	}
	sources := s.sources(s.root)
	first.symptom = symptom.Compare(got, wanted, sources)
	looked := []plan.Node{held(x.table)}
	if first.pair = first.symptom.Pair; !slices.Contains(first.pair, -1) {
		own, table := effects.Paired(x.original, x.table, first.pair)
		e := compose.Must(effects.Measure(s.ctx, s.query.Session(), own, table))
		if first.wrong = e.Added + e.Removed; first.wrong == 0 && len(first.symptom.Surplus) == 0 {
			return true, nil
		}
		looked = append(looked, compose.Must(effects.Minus(plan.Origin{}, table, own)), compose.Must(effects.Minus(plan.Origin{}, own, table)))
	}
	if key := keyOf(first.symptom, sources); key >= 0 && (!whole || !all || s.large() && len(wanted.Rows) > 4*fewValues) {
		s.focus = compose.Must(s.focusOn(got.Columns[first.pair[key]].Name, key, fewValues, looked...))
	}
	if s.focus != nil {
		table := held(x.table)
		got = s.inFocus(s.focus.narrow(held(x.original)), got)
		x.wanted = s.inFocus(s.focus.among(table, plan.Refs(plan.Visible(table.Columns()))), wanted)
		first.symptom = symptom.Compare(got, x.wanted, sources)
		s.slice(got.Print())
	}
	if len(x.wanted.Rows) >= mostFetched && !all {
		s.cuts = append(s.cuts, "The expected table is large, and no column that it shares with the result picks out few of its rows, so changes could not be judged. "+
			"Filter both to a part that differs.")
	}
	first.distance, first.print, x.bits = max(first.symptom.Distance, 0.01), got.Print(), first.symptom.Evidence()
	x.reshapes = len(first.symptom.Amiss)+len(first.symptom.Surplus) > 0 && s.query.Call().Name == "SQL"
	if s.staged() {
		return false, x.follow(s, first, keyOf(first.symptom, sources), looked)
	}
	s.queue.add(task{priority: 7, cost: 4, expand: func() { x.trace(s, first) }})
	return false, nil
}

// follow locates the rows of a large query by a key, if there is one. Looked has the table and then, unless a column is amiss, the rows
// that are missing and those that are extra.
func (x *expected) follow(s *searcher, first *attempt, key int, looked []plan.Node) error {
	columns, sym := plan.Visible(s.root.Columns()), first.symptom
	wrong := wish{values: plan.Set{}, counted: true}
	for i, j := range sym.Pair {
		if j >= 0 && i != key && sym.Fit[i] < 1 {
			wrong.values.Add(columns[j])
		}
	}
	if key < 0 || len(looked) == 1 {
		return s.follow(first, wrong, false, nil)
	}
	const few = 3
	keyIn := func(rows plan.Node) *plan.Expr { return plan.Visible(rows.Columns())[key].Ref() }
	sound := looked[0]
	for _, rows := range looked[1:] {
		keys := compose.Select(rows, keyIn(rows))
		sound = compose.Join(plan.Anti, sound, keys, compose.Same([]*plan.Expr{keyIn(sound)}, plan.Refs(keys.Columns()))...)
	}
	own := columns[sym.Pair[key]]
	amiss := compose.Must(s.focusOn(own.Name, key, few, looked[1:]...))
	if amiss == nil {
		return s.follow(first, wrong, false, nil)
	}
	wrong.goal = []*plan.Expr{amiss.test(own.Ref())}
	present := compose.Must(s.query.Session().Count(s.ctx, compose.Filter(held(x.original), wrong.goal...)))
	var right *wish
	if f := compose.Must(s.focusOn(own.Name, key, 2*few, sound)); f != nil {
		right = &wish{goal: []*plan.Expr{f.test(own.Ref())}, values: wrong.values, counted: true}
	}
	return s.follow(first, wrong, present == 0, right)
}

// twiceEach stands for a result that has too many rows, but few distinct ones. It gives each of those twice.
func (s *searcher) twiceEach(root plan.Node, first *symptom.Rows) (_ *symptom.Rows, few bool) {
	distinct := s.inFocus(plan.NewDistinct(plan.Origin{}, root), first)
	if 2*len(distinct.Rows) > mostFetched {
		return first, false
	}
	return symptom.Of(lazy.Table{Columns: first.Columns, Rows: slices.Repeat(distinct.Rows, 2)}), true
}

// fewValues is how many values of the missing rows, of the extra ones and of the others a focus has.
const fewValues = 12

// inFocus fetches the rows of a plan that has the columns of some others.
func (s *searcher) inFocus(root plan.Node, like *symptom.Rows) *symptom.Rows {
	return symptom.Of(lazy.Table{Columns: like.Columns, Rows: compose.Must(s.query.Session().First(s.ctx, root, mostFetched))})
}

// A trace costs so many runs, and stands for so many changes that are as likely as the first that it proposes.
const (
	traceWork    = 3
	tracedRivals = 10
)

// trace asks why the first missing row is missing, and proposes what would bring that in.
func (x *expected) trace(s *searcher, first *attempt) {
	row := first.symptom.FirstMissing()
	if row == nil || len(first.symptom.Amiss) > 0 {
		return
	}
	s.spend(traceWork * max(20, s.wholeWork()))
	edges := make([]string, len(row))
	for i, j := range first.symptom.Pair {
		edges[i] = fmt.Sprintf("%q: $%d", first.symptom.Got.Columns[j].Name, i+1)
	}
	quick := &searcher{Options: s.Options, ctx: s.ctx, query: s.query, root: s.root, store: s.store}
	quick.Quick = true
	e, err := newExplainer(quick, pattern.Parse(site.Mark{}, "{"+strings.Join(edges, ", ")+"}", row))
	if err != nil {
		return
	}
	for i, c := range e.propose() {
		s.propose(first, 0, i+tracedRivals, traced(c.setting))
	}
}

func (x *expected) judge(s *searcher, a *attempt) error {
	got, whole, err := s.result(a.root)
	if err != nil {
		return err
	}
	if !whole {
		return errTooMany
	}
	if !s.data.Holds(a.root) && !s.narrowed() { // that was a run on all the data
		scan, columns := compose.Scan(&source.Rows{Columns: got.Columns, Values: got.Rows})
		a.held = compose.Alias(scan, plan.Visible(a.root.Columns()), plan.Refs(columns))
	}
	a.symptom, a.print = symptom.Compare(got, x.wanted, s.sources(a.root)), got.Print()
	a.distance, a.pair = a.symptom.Distance, a.symptom.Pair
	if x.reshapes && a.distance == 0 && a.symptom.Shuffled() {
		a.distance = 0.001
	}
	return nil
}

func (x *expected) verify(s *searcher, a *attempt) (err error) {
	if slices.Contains(a.pair, -1) {
		return errors.New("a column is missing")
	}
	defer compose.Recover(&err)
	result := effects.Whole(a.root)
	if result.Held = a.held; a.held == nil && s.large() {
		if result.Held, _, err = s.store.Keep(s.ctx, s.query.Session(), a.root, plan.Visible(a.root.Columns())); err != nil {
			return err
		}
	}
	own, table := effects.Paired(result, x.table, a.pair)
	e, err := effects.Measure(s.ctx, s.query.Session(), own, table)
	if err != nil {
		return err
	}
	a.wrong = e.Added + e.Removed
	a.reaches = a.wrong == 0 && len(plan.Visible(a.root.Columns())) == len(a.pair)
	e, err = effects.Measure(s.ctx, s.query.Session(), effects.Renamed(result, s.root), x.original)
	a.added, a.removed = Range{e.Added, e.Added}, Range{e.Removed, e.Removed}
	return err
}

func (x *expected) names(column string) bool {
	return slices.ContainsFunc(x.table.Root.Columns(), func(c plan.Column) bool { return strings.EqualFold(c.Name, column) })
}

func (x *expected) evidence() float64 { return x.bits }
