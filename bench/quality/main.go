// Quality prints as Markdown how often the search finds the fix of real wrong queries, how often it claims one for a random total, and
// how often it names faults that are injected into correct queries.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/wherefore-kernel/wherefore/bench/internal/faults"
	"github.com/wherefore-kernel/wherefore/bench/internal/measure"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/testkit/tpch"
)

var (
	public = flag.String("public", filepath.Join("..", "shared", "data"), "the folder that holds real-bugs, dblp.ndjson and twitter/tweets.ndjson")
	cases  = flag.Int("faults", 100, "how many faults of each kind are injected")
	misses = flag.Bool("misses", false, "describe each real case, and each injected fault that is not found")
	parts  = flag.String("parts", "real,control,injected", "the measures to take")
	only   = flag.String("only", "", "a regular expression for the ids of the real cases")
)

func main() { measure.Main(run) }

func run(ctx context.Context, work string) (err error) {
	db, err := engine.Open()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	b, remove, err := openBugs(db, work)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, remove()) }()
	for part := range strings.SplitSeq(*parts, ",") {
		switch part {
		case "real":
			err = realBugs(ctx, b)
		case "control":
			err = control(ctx, b)
		case "injected":
			err = injected(ctx, db, work)
		default:
			err = fmt.Errorf("-parts: there is no measure %q", part)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func injected(ctx context.Context, db *engine.Session, work string) error {
	dir := filepath.Join(work, fmt.Sprint("tpch-", faults.Scale))
	if err := tpch.Ensure(dir, faults.Scale); err != nil {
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
