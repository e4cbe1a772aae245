package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/wherefore-kernel/wherefore/bench/internal/measure"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
)

var explainSizeTrial = measure.Trial{Name: "explain-size", Run: measure.WithEngines(timeExplainSize)}

// repeated joins n parts, which are numbered from 1.
func repeated(n int, separator string, part func(i int) string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = part(i + 1)
	}
	return strings.Join(parts, separator)
}

// growing lists queries over the table t that can have any size, each with the smaller of the two that are timed.
var growing = []struct {
	parts, missing string
	size           int
	query          func(n int) string
}{
	{"joins in a chain", "{ID: 3}", 5, func(n int) string {
		return "SELECT t0.ID FROM t t0 " + repeated(n, " ", func(i int) string {
			return fmt.Sprintf("JOIN t t%d ON t%d.Next = t%[1]d.ID", i, i-1)
		}) + " WHERE t0.V > 3"
	}},
	{"joins in a star", "{ID: 3}", 5, func(n int) string {
		return "SELECT t0.ID FROM t t0 " + repeated(n, " ", func(i int) string {
			return fmt.Sprintf("JOIN t t%d ON t0.Next = t%[1]d.ID", i)
		}) + " WHERE t0.V > 3"
	}},
	{"CTEs that each join", "{ID: 3}", 5, func(n int) string {
		return "WITH c0 AS (FROM t WHERE V > 3), " + repeated(n, ", ", func(i int) string {
			return fmt.Sprintf("c%d AS (SELECT c.ID, t.Next FROM c%d c JOIN t ON c.Next = t.ID)", i, i-1)
		}) + fmt.Sprint(" FROM c", n)
	}},
	{"members of an `IN` below a count", "{n: 5}", 1000, func(n int) string {
		return "SELECT count(*) AS n FROM t WHERE ID IN (" + repeated(n, ", ", func(i int) string { return fmt.Sprint(2 * i) }) + ")"
	}},
	{"branches of an `OR` below a count", "{n: 5}", 100, func(n int) string {
		return "SELECT count(*) AS n FROM t WHERE " + repeated(n, " OR ", func(i int) string { return fmt.Sprint("ID = ", 2*i) })
	}},
}

func timeExplainSize(ctx context.Context, s measure.Engines) (figures []measure.Figure, err error) {
	type row struct{ ID, Next, V int }
	var rows []row
	for i := range 10 {
		rows = append(rows, row{i, (i + 1) % 10, i * 7 % 10})
	}
	tables := engine.Tables{"t": s.DB.From(rows)}
	for _, g := range growing {
		explain := func(n int) func() error {
			return func() error {
				report, err := whynot.Explain(ctx, s.DB.SQL(g.query(n), tables), whynot.Pattern(g.missing), whynot.Discover())
				if err == nil && len(report.Explanations) == 0 {
					return fmt.Errorf("%d %s: no explanation", n, g.parts)
				}
				return err
			}
		}
		times, err := s.Race(explain(g.size), explain(10*g.size))
		if err != nil {
			return nil, err
		}
		work := fmt.Sprintf("`Explain` with `Discover` at %d %s, against %d", 10*g.size, g.parts, g.size)
		figure := measure.AtMost(work, measure.Ratio(times[1], times[0]), 15)
		figure.Measured += fmt.Sprintf(" (%.1f s)", times[1].Seconds())
		figures = append(figures, figure)
	}
	return figures, nil
}
