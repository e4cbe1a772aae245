package main

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"syscall"

	"github.com/wherefore-kernel/wherefore/bench/internal/measure"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/testkit/tpch"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// traceLimit is far less than the lineages of the trial on memory would take, in bytes.
const traceLimit = 200_000_000

var traceTrials = []measure.Trial{
	{Name: "trace", Prepare: func(_ context.Context, s measure.Setup) error { return s.EnsureTPCH(1) }, Run: measure.WithEngines(timeTrace)},
	{Name: "trace-memory", Prepare: repeatLineItems, Run: measure.WithEngines(traceWithinLimit, engine.MemoryLimit(traceLimit))},
}

func tpchFrames(db *engine.Session, dir string) engine.Tables {
	tables := engine.Tables{}
	for _, name := range tpch.Tables {
		tables[name] = db.Read(tpch.Path(dir, name))
	}
	return tables
}

// tracing is the work of one question with its text, which fails unless the lineage has so many line items.
func tracing(ctx context.Context, q *engine.Frame, pattern string, lineItems int64) func() error {
	return func() error {
		l, err := why.Trace(ctx, q, whynot.Pattern(pattern))
		if want := wording.Counted(lineItems, "row") + " of lineitem"; err == nil && !strings.Contains(l.String(), want) {
			return fmt.Errorf("%s should come from %s:\n%s", pattern, want, l)
		}
		return err
	}
}

const (
	firstOrder   = "{l_orderkey: 2456423}" // of Q3
	largestGroup = `{l_returnflag: "N", l_linestatus: "O"}`
	groupSize    = 2_920_374 // its count_order in the answer to Q1
)

func timeTrace(ctx context.Context, s measure.Engines) (figures []measure.Figure, err error) {
	for _, name := range tpch.Tables {
		if _, err := s.Bare.ExecContext(ctx, "CREATE VIEW "+name+" AS FROM "+quote.Text(tpch.Path(s.TPCH(1), name))); err != nil {
			return nil, err
		}
	}
	unlimited, _, _ := strings.Cut(tpch.Query(3), "LIMIT")
	fmt.Print("\n| Traced | Bare DuckDB | `Trace` | With its view |\n|---|--:|--:|--:|\n")
	for _, c := range []struct {
		name, text, pattern string
		lineItems           int64
		limit               float64
	}{
		{"one order of Q3", tpch.Query(3), firstOrder, 7, 1},
		{"one order of Q3 without its `LIMIT`", unlimited, firstOrder, 7, 1},
		{"the largest group of Q1", tpch.Query(1), largestGroup, groupSize, 3},
	} {
		q := s.DB.SQL(c.text, tpchFrames(s.DB, s.TPCH(1)))
		times, err := s.Race(func() error {
			_, err := s.Bare.Rows(ctx, c.text)
			return err
		}, func() error {
			_, err := why.Trace(ctx, q, whynot.Pattern(c.pattern))
			return err
		}, tracing(ctx, q, c.pattern, c.lineItems))
		if err != nil {
			return nil, err
		}
		fmt.Printf("| %s | %.2f s | %.1f× | %.1f× |\n", c.name, times[0].Seconds(), measure.Ratio(times[1], times[0]), measure.Ratio(times[2], times[0]))
		figures = append(figures, measure.AtMost("`Trace` of "+c.name, measure.Ratio(times[1], times[0]), c.limit))
	}
	return figures, nil
}

// traceWithinLimit traces a group over one table and one over a join, and then the same with six times the line items. What Go
// allocates in all must not grow with them.
func traceWithinLimit(ctx context.Context, s measure.Engines) (figures []measure.Figure, err error) {
	joined := "SELECT l_returnflag, l_linestatus, sum(o_totalprice) FROM lineitem JOIN orders ON l_orderkey = o_orderkey " +
		"WHERE l_shipdate <= DATE '1998-09-02' GROUP BY ALL"
	for _, c := range [][2]string{{"a group of Q1", tpch.Query(1)}, {"a group over a join", joined}} {
		var allocated [2]float64
		var usage [2]syscall.Rusage
		for i, dir := range []string{s.TPCH(1), repeatedDir(s.Setup)} {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			if err := tracing(ctx, s.DB.SQL(c[1], tpchFrames(s.DB, dir)), largestGroup, groupSize*[]int64{1, lineItemCopies}[i])(); err != nil {
				return nil, err
			}
			runtime.ReadMemStats(&after)
			allocated[i] = float64(after.TotalAlloc-before.TotalAlloc) / 1e6
			if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage[i]); err != nil {
				return nil, err
			}
		}
		figures = append(figures, measure.Figure{
			Work:     fmt.Sprintf("`Trace` of %s, from 2.9 and 17.5 million line items, with a memory limit of 200 MB", c[0]),
			Target:   "finishes, and Go allocates under 20 MB",
			Measured: fmt.Sprintf("%.1f MB and %.1f MB; the peak after the first is %d MB", allocated[0], allocated[1], peakOf(&usage[0])/1e6),
			Met:      max(allocated[0], allocated[1]) < 20, Peak: peakOf(&usage[1]),
		})
	}
	return figures, nil
}
