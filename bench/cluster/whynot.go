package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/wherefore-kernel/wherefore/bench/internal/measure"
	"github.com/wherefore-kernel/wherefore/bench/internal/worked"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/testkit/tpch"
)

// whyNot times the TPC-H questions at scale factor 1.
func (b bench) whyNot(ctx context.Context) error {
	dir := filepath.Join(b.dir, "tpch-1")
	if err := tpch.Ensure(dir, 1); err != nil {
		return err
	}
	fmt.Print("\n| Query | The query | `Quick` | Verified | Jobs | MB shuffled |\n|---|--:|--:|--:|--:|--:|\n")
	return errors.Join(b.whyNotRows(ctx, dir, "flat"), b.whyNotRows(ctx, dir, "nested"))
}

// whyNotRows prints the questions of one form, and their means. The form also serves as a name for all its rows.
func (b bench) whyNotRows(ctx context.Context, dir, form string) error {
	var ratios [2][]float64
	cases := worked.Form(form == "nested")
	for _, c := range cases {
		if *only != form && !strings.HasPrefix(c.String()+" |", *only) {
			continue
		}
		_, faulty := c.Queries(b.spark, dir)
		_, model := c.Queries(b.embedded, dir)
		plain, err := b.baseline(ctx, faulty)
		if err != nil {
			return err
		}
		times, jobs, shuffled := fmt.Sprintf("%.1f s", plain.took.Seconds()), fmt.Sprint(plain.jobs), plain.megabytes()
		for i, opts := range [][]whynot.Option{{whynot.Quick()}, nil} {
			want, err := c.Report(ctx, model, whynot.Pattern(c.Question), opts...)
			if err != nil {
				return err
			}
			explained, err := b.measure(ctx, func() error {
				got, err := c.Report(ctx, faulty, whynot.Pattern(c.Question), opts...)
				if err == nil && got.String() != want.String() {
					return fmt.Errorf("%s: Spark reports\n%s\nand the embedded engine\n%s", c, got, want)
				}
				return err
			})
			if err != nil {
				return err
			}
			ratio := measure.Ratio(explained.took, plain.took)
			times, ratios[i] = times+fmt.Sprintf(" | %.1f s (%.1f×)", explained.took.Seconds(), ratio), append(ratios[i], ratio)
			jobs, shuffled = fmt.Sprint(jobs, " / ", explained.jobs), shuffled+" / "+explained.megabytes()
		}
		fmt.Printf("| %s | %s | %s | %s |\n", c, times, jobs, shuffled)
	}
	if len(ratios[0]) == len(cases) {
		fmt.Printf("| geometric mean, %s | | %.1f× | %.1f× | | |\n", form, measure.GeometricMean(ratios[0]), measure.GeometricMean(ratios[1]))
	}
	return nil
}
