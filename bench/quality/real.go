package main

// This file has the table of the real wrong queries.

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/wherefore-kernel/wherefore/bench/internal/bugs"
	"github.com/wherefore-kernel/wherefore/engine"
)

// tally counts cases, those whose fix is among the first three repairs, and those where it is first.
type tally struct{ cases, found, first int }

func (t tally) print(name string) {
	fmt.Printf("| %s | %d | %.0f%% | %.0f%% |\n", name, t.cases, 100*float64(t.found)/float64(t.cases), 100*float64(t.first)/float64(t.cases))
}

// openBugs returns the benchmark with the cases that the flag picks, and the function that removes its files.
func openBugs(db *engine.Session, work string) (b *bugs.Bench, remove func() error, err error) {
	picks, err := regexp.Compile(*only)
	if err != nil {
		return nil, nil, err
	}
	if work, err = os.MkdirTemp(work, "bugs"); err != nil {
		return nil, nil, err
	}
	if b, err = bugs.New(db, filepath.Join(*public, "real-bugs"), work); err == nil {
		b.Cases = slices.DeleteFunc(b.Cases, func(c bugs.Case) bool { return !picks.MatchString(c.ID) })
	}
	return b, func() error { return os.RemoveAll(work) }, err
}

func realBugs(ctx context.Context, b *bugs.Bench) error {
	kinds, sizes := map[string]tally{}, map[string]tally{}
	var times []time.Duration
	for _, c := range b.Cases {
		o, err := b.Run(ctx, c)
		if err != nil {
			return err
		}
		times = append(times, o.Took)
		count := func(in map[string]tally, name string) {
			t := in[name]
			if t.cases++; o.Found() {
				t.found++
			}
			if o.Rank == 1 {
				t.first++
			}
			in[name] = t
		}
		for _, kind := range c.Kinds {
			count(kinds, kind)
		}
		count(sizes, []string{"a rewrite", "1 edit", "2 edits", "3 or more edits"}[min(c.Edits, 3)])
		count(sizes, "all")
		if *misses {
			fmt.Fprintf(os.Stderr, "\n## %s rank %d, %d edits (%s), %.1f s\n", c.ID, o.Rank, c.Edits, strings.Join(c.Kinds, ", "), o.Took.Seconds())
			fmt.Fprintf(os.Stderr, "%s\n%s\n%s\n", c.Wrong, c.Right, o.Report)
		}
	}
	fmt.Print("\n| The fix needs | Cases | In the first three | First |\n|---|--:|--:|--:|\n")
	for _, name := range slices.Sorted(maps.Keys(sizes)) {
		sizes[name].print(name)
	}
	fmt.Print("\n| Among its edits | Cases | In the first three | First |\n|---|--:|--:|--:|\n")
	for _, name := range slices.SortedFunc(maps.Keys(kinds), func(a, b string) int { return cmp.Or(kinds[b].cases-kinds[a].cases, cmp.Compare(a, b)) }) {
		kinds[name].print(name)
	}
	if slices.Sort(times); len(times) > 0 {
		fmt.Printf("\nA search took %.1f s at the median, and %.1f s at most.\n", times[len(times)/2].Seconds(), times[len(times)-1].Seconds())
	}
	return nil
}

func control(ctx context.Context, b *bugs.Bench) error {
	random := rand.New(rand.NewPCG(1, 1))
	asked, fitted, claims := 0, 0, 0
	for _, c := range slices.Repeat(b.Cases, 2) {
		report, claimed, err := b.Control(ctx, c, random)
		if err != nil {
			return err
		}
		if report == nil || report.Present {
			continue
		}
		if asked++; claimed {
			claims++
		} else if repairs := bugs.Repairs(report); len(repairs) > 0 && repairs[0].Verified {
			fitted++
		}
		if *misses && claimed {
			fmt.Fprintf(os.Stderr, "\n## %s, for a random total\n%s\n%s\n", c.ID, c.Wrong, report)
		}
	}
	fmt.Printf("\nOf %d random totals, %d got a repair that is not Fitted, and %d only Fitted ones.\n", asked, claims, fitted)
	return nil
}
