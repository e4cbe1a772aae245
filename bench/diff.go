package main

// This file times the comparison of two large results.

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/wherefore-kernel/wherefore/bench/internal/measure"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
)

var diffTrials = []measure.Trial{{Name: "diff", Prepare: prepareDiff, Run: measure.WithEngines(timeDiff)}}

func diffPaths(s measure.Setup) (before, after string) {
	return filepath.Join(s.Dir, "diff-before.parquet"), filepath.Join(s.Dir, "diff-after.parquet")
}

// prepareDiff writes ten million orders twice, in different orders. The second time 1% are replaced by others, and about 2% change.
func prepareDiff(ctx context.Context, s measure.Setup) error {
	orders := func(from, every int) string {
		return fmt.Sprintf(`SELECT i AS id, (i * 7919 %% 1000003)::INTEGER AS customer,
			(i * 31 %% 100000 / 100 + (i %% %[2]d = 1)::INTEGER)::DECIMAL(12, 2) AS total, i * 17 %% 9973 / 7 AS weight,
			['open', 'paid', 'shipped'][1 + (i + (i %% %[2]d = 2)::INTEGER) %% 3] AS status, DATE '2020-01-01' + (i %% 1500)::INTEGER AS day
			FROM range(%[1]d, %[1]d + 10000000) t(i) ORDER BY hash(i + %[1]d)`, from, every)
	}
	before, after := diffPaths(s)
	return errors.Join(measure.Store(ctx, before, orders(0, 1e9)), measure.Store(ctx, after, orders(100_000, 100)))
}

// fullJoin counts the rows and each column's changes as a person would, who trusts the key to be unique and never NULL.
const fullJoin = `SELECT count(*) FILTER (b.id IS NULL), count(*) FILTER (a.id IS NULL),
	count(*) FILTER (a.id = b.id AND (a.customer IS DISTINCT FROM b.customer OR a.total IS DISTINCT FROM b.total OR
		a.weight IS DISTINCT FROM b.weight OR a.status IS DISTINCT FROM b.status OR a.day IS DISTINCT FROM b.day)),
	count(*) FILTER (a.total <> b.total), sum(a.total - b.total)::DOUBLE
	FROM read_parquet(%s) b FULL JOIN read_parquet(%s) a ON a.id = b.id`

// groupBoth counts the rows that were added and removed, with no key.
const groupBoth = `SELECT sum(greatest(net, 0))::BIGINT, sum(greatest(-net, 0))::BIGINT FROM (
	SELECT sum(sign) AS net FROM (SELECT *, -1 AS sign FROM read_parquet(%s) UNION ALL SELECT *, 1 FROM read_parquet(%s))
	GROUP BY id, customer, total, weight, status, day)`

func timeDiff(ctx context.Context, s measure.Engines) ([]measure.Figure, error) {
	before, after := diffPaths(s.Setup)
	var want, wantBags [][]any
	var keyed, bags *why.Difference
	times, err := s.Race(func() (err error) {
		want, err = s.Bare.Rows(ctx, fmt.Sprintf(fullJoin, quote.Text(before), quote.Text(after)))
		return err
	}, func() (err error) {
		keyed, err = why.Diff(ctx, s.DB.Read(before), s.DB.Read(after), "id")
		return err
	}, func() (err error) {
		wantBags, err = s.Bare.Rows(ctx, fmt.Sprintf(groupBoth, quote.Text(before), quote.Text(after)))
		return err
	}, func() (err error) {
		bags, err = why.Diff(ctx, s.DB.Read(before), s.DB.Read(after))
		return err
	})
	if err != nil {
		return nil, err
	}
	var total why.ColumnChange
	for _, c := range keyed.Columns {
		if c.Name == "total" {
			total = c
		}
	}
	if got := []any{keyed.Added, keyed.Removed, keyed.Changed, total.Changed, total.By}; fmt.Sprint(got) != fmt.Sprint(want[0]) {
		return nil, fmt.Errorf("the baseline gives %v, and Diff %v", want[0], got)
	}
	if got := []any{bags.Added, bags.Removed}; fmt.Sprint(got) != fmt.Sprint(wantBags[0]) {
		return nil, fmt.Errorf("as bags, the baseline gives %v, and Diff %v", wantBags[0], got)
	}
	fmt.Printf("\n| Full join in bare DuckDB | `Diff` by key | `GROUP BY` in bare DuckDB | `Diff` as bags |\n|--:|--:|--:|--:|\n| %.2f s | %.2f s | %.2f s | %.2f s |\n",
		times[0].Seconds(), times[1].Seconds(), times[2].Seconds(), times[3].Seconds())
	return []measure.Figure{
		measure.AtMost("`Diff` by key, ten million rows a side, against a full join", measure.Ratio(times[1], times[0]), 2),
		measure.AtMost("`Diff` as bags, against the same join", measure.Ratio(times[3], times[0]), 2),
	}, nil
}
