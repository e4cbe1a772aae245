// Bench prints the project's benchmark tables as Markdown. It makes its own TPC-H data, and checks every result.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/wherefore-kernel/wherefore/bench/internal/faults"
	"github.com/wherefore-kernel/wherefore/bench/internal/worked"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/tpch"
)

var (
	work   = flag.String("work", filepath.Join("build", "bench"), "the folder for generated data, which is kept")
	public = flag.String("public", filepath.Join("..", "shared", "data"), "the folder that holds dblp.ndjson and twitter/tweets.ndjson")
	runs   = flag.Int("runs", 3, "how many times each TPC-H question is timed, of which the best counts; 0 skips the table")
	cases  = flag.Int("faults", 100, "how many faults of each kind are injected; 0 skips the table")
	misses = flag.Bool("misses", false, "describe each fault that is not found")
)

func main() {
	flag.Parse()
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) (err error) {
	db, err := engine.Open()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if *runs > 0 {
		if err := timeWorked(ctx, db); err != nil {
			return err
		}
	}
	if *cases > 0 {
		return findFaults(ctx, db)
	}
	return nil
}

func data(scale float64) (string, error) {
	dir := filepath.Join(*work, fmt.Sprint("tpch-", scale))
	return dir, tpch.Ensure(dir, scale)
}

func best(do func() error) (time.Duration, error) {
	least := time.Duration(1<<63 - 1)
	for range *runs {
		start := time.Now()
		if err := do(); err != nil {
			return 0, err
		}
		least = min(least, time.Since(start))
	}
	return least, nil
}

func timeWorked(ctx context.Context, db *engine.Session) error {
	dir, err := data(1)
	if err != nil {
		return err
	}
	fmt.Print("\n| Query | Rank of the fault | The query | `Quick` | Verified |\n|---|--:|--:|--:|--:|\n")
	for _, c := range worked.Cases() {
		_, faulty := c.Queries(db, dir)
		plain, err := best(func() error { _, err := faulty.Collect(ctx); return err })
		if err != nil {
			return err
		}
		var rank int
		var cells string
		for _, opts := range [][]whynot.Option{{whynot.Quick()}, nil} {
			took, err := best(func() (err error) {
				rank, err = c.Explain(ctx, faulty, whynot.Pattern(c.Question), opts...)
				return err
			})
			if err != nil {
				return err
			}
			cells += fmt.Sprintf(" %.2f s (%.1f×) |", took.Seconds(), took.Seconds()/plain.Seconds())
		}
		fmt.Printf("| %s | %d | %.2f s |%s\n", c, rank, plain.Seconds(), cells)
	}
	return nil
}

func findFaults(ctx context.Context, db *engine.Session) error {
	dir, err := data(faults.Scale)
	if err != nil {
		return err
	}
	bench := faults.New(db, dir, *public)
	fmt.Print("\n| Fault | Cases | Distinct | In the first three | First |\n|---|--:|--:|--:|--:|\n")
	var all faults.Result
	row := func(name string, r faults.Result) {
		share := func(n int) float64 { return 100 * float64(n) / float64(r.Cases) }
		fmt.Printf("| %s | %d | %d | %.0f%% | %.0f%% |\n", name, r.Cases, r.Distinct, share(r.Found), share(r.First))
	}
	for _, kind := range faults.Kinds {
		r, err := bench.Run(ctx, kind, *cases)
		if err != nil {
			return err
		}
		row(kind.Name, r)
		all.Cases, all.Distinct, all.Found, all.First = all.Cases+r.Cases, all.Distinct+r.Distinct, all.Found+r.Found, all.First+r.First
		for i := 0; *misses && i < len(r.Misses); i++ {
			fmt.Fprintf(os.Stderr, "\n%s: %s\n", kind.Name, r.Misses[i])
		}
	}
	row("all", all)
	return nil
}
