// Command cluster prints the tables of docs/performance.md as Markdown. It starts a cluster of two workers, makes its own data,
// and checks every result against the embedded engine. Read main.go first.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/wherefore-kernel/wherefore/bench/internal/measure"
	"github.com/wherefore-kernel/wherefore/cluster"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

var (
	runs   = flag.Int("runs", 1, "how many times each thing is timed, of which the best counts")
	tables = flag.String("tables", "layouts,whatif,curve,whynot", "the tables to print")
	only   = flag.String("only", "", "time only the rows whose names start with this")
)

// bench is both engines, and what Spark says of its work.
type bench struct {
	embedded, spark *engine.Session
	status          testengine.Addresses
	dir             string // for generated data
}

func main() { measure.Main(run) }

func run(ctx context.Context, dir string) (err error) {
	b := bench{dir: dir, status: testengine.Addresses{URL: os.Getenv(testengine.URLVariable), UI: os.Getenv(testengine.UIVariable)}}
	if b.status.URL == "" {
		return errors.New("there is no cluster; run `make bench-cluster`")
	}
	if b.embedded, err = engine.Open(); err != nil {
		return err
	}
	if b.spark, err = cluster.Connect(ctx, b.status.URL); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.embedded.Close(), b.spark.Close()) }()
	for name := range strings.SplitSeq(*tables, ",") {
		table := map[string]func(context.Context) error{"whynot": b.whyNot, "whatif": b.whatIf, "curve": b.curve, "layouts": b.layouts}[name]
		if table == nil {
			return fmt.Errorf("there is no table %q", name)
		}
		if err := table(ctx); err != nil {
			return err
		}
	}
	return nil
}

// cost is the time of the fastest run, and what the last one made Spark do.
type cost struct {
	took     time.Duration
	jobs     int
	shuffled int64 // bytes
}

func (b bench) measure(ctx context.Context, do func() error) (c cost, err error) {
	for run := range *runs {
		before, err := b.done(ctx)
		if err != nil {
			return c, err
		}
		start := time.Now()
		if err := do(); err != nil {
			return c, err
		}
		if took := time.Since(start); run == 0 || took < c.took {
			c.took = took
		}
		after, err := b.done(ctx)
		if err != nil {
			return c, err
		}
		c.jobs, c.shuffled = after.jobs-before.jobs, after.shuffled-before.shuffled
	}
	return c, nil
}

// baseline times a plain query after a first run, so that no ratio gains from a cold start.
func (b bench) baseline(ctx context.Context, q *engine.Frame) (cost, error) {
	collect := func() error { _, err := q.Collect(ctx); return err }
	if err := collect(); err != nil {
		return cost{}, err
	}
	return b.measure(ctx, collect)
}

// done returns the totals so far, once Spark's pages have caught up.
func (b bench) done(ctx context.Context) (c cost, err error) {
	time.Sleep(300 * time.Millisecond)
	executors, err := b.status.Executors(ctx)
	if err != nil {
		return c, err
	}
	for _, e := range executors {
		c.shuffled += e.TotalShuffleWrite
	}
	c.jobs, err = b.status.Jobs(ctx)
	return c, err
}

func (c cost) megabytes() string { return fmt.Sprintf("%.0f", float64(c.shuffled)/1e6) }
