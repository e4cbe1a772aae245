package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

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
	for _, c := range worked.Cases() {
		if !strings.HasPrefix(c.String()+" |", *only) {
			continue
		}
		_, faulty := c.Queries(b.spark, dir)
		_, model := c.Queries(b.embedded, dir)
		plain, err := b.baseline(ctx, faulty)
		if err != nil {
			return err
		}
		times, jobs, shuffled := fmt.Sprintf("%.1f s", plain.took.Seconds()), fmt.Sprint(plain.jobs), plain.megabytes()
		for _, opts := range [][]whynot.Option{{whynot.Quick()}, nil} {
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
			times += fmt.Sprintf(" | %.1f s (%.1f×)", explained.took.Seconds(), explained.took.Seconds()/plain.took.Seconds())
			jobs, shuffled = fmt.Sprint(jobs, " / ", explained.jobs), shuffled+" / "+explained.megabytes()
		}
		fmt.Printf("| %s | %s | %s | %s |\n", c, times, jobs, shuffled)
	}
	return nil
}
