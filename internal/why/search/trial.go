package search

// This file runs the attempts, on as few rows as will do, and counts the work.

import (
	"errors"
	"math"
	"slices"
	"sync/atomic"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/why/hold"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
	"github.com/wherefore-kernel/wherefore/internal/why/slip"
	"github.com/wherefore-kernel/wherefore/internal/why/symptom"
)

// Work is counted in runs of a plain query over a few rows.
const (
	budget        = 1800
	missingBudget = 120 // once the trace has explained a missing row
	planningWork  = 0.2
	expansionWork = 1
	nodesPerRun   = 16
	cellsPerRun   = 2500
	bytesPerRun   = 100_000
	pairsPerRun   = 60_000 // that its joins look at
	fewestRuns    = 8      // that the budget allows, however large the inputs are
	sliceWork     = 6      // the factor for a run on a part of large tables, so that many cost no more than one on the whole
)

// explosion is how many times as many pairs of rows as the original an attempt may look at.
const explosion = 8

var errTooMany = errors.New("the attempt has too many rows")

// mostFetched is the most rows of a trial that are compared in Go.
const mostFetched = 10_000

// trials is where attempts run, and what they have cost.
type trials struct {
	embedded *lazy.Session // opened for a cluster's sake
	work     atomic.Int64  // in thousandths
	limit    float64
	pairs    float64 // that the joins of the original look at
	focus    *focus
}

func (t *trials) close() error {
	if t.embedded == nil {
		return nil
	}
	return t.embedded.Close()
}

func (s *searcher) scaled(n int) int { return int(math.Ceil(float64(n) * max(1, math.Sqrt(s.Effort)))) }

func (s *searcher) spend(work float64) { s.work.Add(int64(1000 * work)) }

func (s *searcher) fraction() float64 { return min(1, float64(s.work.Load())/1000/(s.limit*s.Effort)) }

func (s *searcher) exhausted() bool { return s.fraction() >= 1 }

// largeInputs is the size in bytes from which a run costs far more than to plan it.
const largeInputs = 4 << 20

func (s *searcher) large() bool { return s.staged() || hold.Size(s.root) >= largeInputs }

// narrowed reports whether trials see only some of the result.
func (s *searcher) narrowed() bool { return s.focus != nil }

// wholeWork is that of a run on all the data. It is the same on every engine, so that a report is too.
func (s *searcher) wholeWork() float64 {
	most := s.limit / fewestRuns
	if s.staged() {
		most = stagedBudget / fewestRuns
	}
	return min(float64(hold.Size(s.root))/bytesPerRun, most)
}

// fetch brings the first rows of a plan. It reads the copies of small tables, on an engine in this process, if that is all it needs.
func (s *searcher) fetch(root plan.Node, most int) (rows [][]any, whole bool, err error) {
	pairs := s.data.Rows(root)
	if pairs > explosion*max(s.pairs, pairsPerRun) {
		return nil, false, errTooMany
	}
	if local, held := s.data.Local(root); held {
		if !s.narrowed() {
			s.spend(pairs / pairsPerRun)
		}
		return s.fetchLocal(local, most)
	}
	s.spend(s.wholeWork() * s.share(root))
	return s.fetchFrom(s.query.Session(), root, most, 1)
}

func (s *searcher) fetchLocal(root plan.Node, most int) (rows [][]any, whole bool, err error) {
	session, factor := s.query.Session(), 1.0
	if s.large() {
		factor = sliceWork
	}
	if !session.Embedded() {
		if session, err = s.near(); err != nil {
			return nil, false, err
		}
	}
	return s.fetchFrom(session, root, most, factor)
}

// near returns the engine in this process, which it opens at first.
func (s *searcher) near() (_ *lazy.Session, err error) {
	if s.embedded == nil {
		s.embedded, err = s.Embedded()
	}
	return s.embedded, err
}

func (s *searcher) fetchFrom(session *lazy.Session, root plan.Node, most int, factor float64) (rows [][]any, whole bool, err error) {
	rows, err = session.Some(s.ctx, root, most+1)
	nodes := len(slices.Collect(plan.Nodes(root))) + s.stagedNodes(root)
	s.spend(factor * (0.5 + float64(nodes)/nodesPerRun + float64(len(rows)*len(root.Columns()))/cellsPerRun))
	return rows[:min(len(rows), most)], len(rows) <= most, err
}

// learner runs the plans that package slip learns from.
type learner struct{ *searcher }

func (l learner) Small() bool {
	return l.data.Holds(l.root)
}

func (l learner) InFocus(rows plan.Node, wanted []*plan.Expr) plan.Node {
	return l.focus.among(rows, wanted)
}

// Fetch gives none of too many rows, since the first ones would differ from run to run.
func (l learner) Fetch(root plan.Node) [][]any {
	rows, whole, err := l.fetch(root, slip.MostSummed)
	if !whole || err != nil {
		return nil
	}
	return rows
}

// result fetches the rows of an attempt that a trial compares. It reports false if there are too many.
func (s *searcher) result(root plan.Node) (_ *symptom.Rows, whole bool, err error) {
	columns, err := plan.Result(root)
	if err != nil {
		return nil, false, err
	}
	rows, whole, err := s.fetch(s.focus.narrow(root), mostFetched)
	return symptom.Of(lazy.Table{Columns: columns, Rows: rows}), whole, err
}

// sources has the column of a table that each of a result's copies, or nil.
func (s *searcher) sources(root plan.Node) []*profile.Column {
	return lists.Map(plan.Refs(plan.Visible(root.Columns())), s.data.Sources(root).Of)
}
