package main

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/bench/internal/measure"
	"github.com/wherefore-kernel/wherefore/bench/internal/telephony"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

var mostCalls = flag.Int("calls", 2048, "the most calls a customer on the curve")

var layouts = []whatif.Layout{whatif.Combined, whatif.Separated, whatif.Hybrid}

// provisioned is the costs of one shape of query in one way.
type provisioned struct{ provision, eval cost }

// provision times a provenance, and a scenario that sets each of its variables.
func (b bench) provision(ctx context.Context, db *engine.Session, d telephony.Data, s telephony.Shape, opts ...whatif.Option) (p provisioned, err error) {
	const factor = 1.5
	want, err := d.Plain(b.embedded, s, factor).Collect(ctx)
	if err != nil {
		return p, err
	}
	var pe *whatif.Provenance
	if p.provision, err = b.measure(ctx, func() (err error) {
		pe, err = whatif.Provision(ctx, d.Varying(db, s), opts...)
		return err
	}); err != nil {
		return p, err
	}
	all := whatif.Set("c", slices.Repeat([]float64{factor}, s.Customers))
	eval := func() error {
		outcome, err := pe.Eval(ctx, all)
		if err != nil {
			return err
		}
		got, err := outcome.Collect(ctx)
		if err != nil {
			return err
		}
		return telephony.Check(want, got)
	}
	if err := eval(); err != nil { // as for the query, the first run does not count
		return p, err
	}
	p.eval, err = b.measure(ctx, eval)
	return p, err
}

// whatIf times benchmark 1 at 128 calls a customer, with the provenance left on the cluster.
func (b bench) whatIf(ctx context.Context) error {
	d, err := b.warm(ctx)
	if err != nil {
		return err
	}
	fmt.Print("\n| Layout | The query | `Provision` | Jobs | MB shuffled | `Eval` | Jobs |\n|---|--:|--:|--:|--:|--:|--:|\n")
	for _, layout := range []whatif.Layout{whatif.Separated, whatif.Combined, whatif.Hybrid} {
		if err := b.row(ctx, layout.String(), d, whatif.WithLayout(layout), whatif.MemoryBudget(0)); err != nil {
			return err
		}
	}
	return nil
}

// curve times benchmark 1 at ever more calls, which leaves the provenance as large as it was.
func (b bench) curve(ctx context.Context) error {
	if _, err := b.warm(ctx); err != nil {
		return err
	}
	fmt.Print("\n| Calls a customer | The query | `Provision` | Jobs | MB shuffled | `Eval` | Jobs |\n|--:|--:|--:|--:|--:|--:|--:|\n")
	for each := 128; each <= *mostCalls; each *= 2 {
		name := wording.Grouped(int64(each))
		if !strings.HasPrefix(name, *only) {
			continue
		}
		d, err := telephony.Ensure(ctx, b.dir, telephony.Calls{Each: each})
		if err == nil {
			err = b.row(ctx, name, d)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// warm runs both sides of benchmark 1, since a new cluster is several times slower. It returns the data.
func (b bench) warm(ctx context.Context) (telephony.Data, error) {
	d, err := telephony.Ensure(ctx, b.dir, telephony.Calls{Each: 128})
	if err != nil {
		return d, err
	}
	for range 2 {
		if _, err := d.Plain(b.spark, telephony.Monthly, 1).Collect(ctx); err != nil {
			return d, err
		}
	}
	_, err = whatif.Provision(ctx, d.Varying(b.spark, telephony.Monthly))
	return d, err
}

// row times the query of benchmark 1, and right after it Provision and Eval.
func (b bench) row(ctx context.Context, name string, d telephony.Data, opts ...whatif.Option) error {
	if !strings.HasPrefix(name, *only) {
		return nil
	}
	q := d.Plain(b.spark, telephony.Monthly, 1)
	if _, err := q.SQL(ctx); err != nil { // which probes the files
		return err
	}
	plain, err := b.measure(ctx, func() error { _, err := q.Collect(ctx); return err })
	if err != nil {
		return err
	}
	p, err := b.provision(ctx, b.spark, d, telephony.Monthly, opts...)
	if err == nil {
		fmt.Printf("| %s | %.1f s | %.1f s (%.1f×) | %d | %s | %.0f ms (%.2g×) | %d |\n", name, plain.took.Seconds(),
			p.provision.took.Seconds(), measure.Ratio(p.provision.took, plain.took), p.provision.jobs, p.provision.megabytes(),
			1000*p.eval.took.Seconds(), measure.Ratio(p.eval.took, plain.took), p.eval.jobs)
	}
	return err
}

// layouts times benchmark 2, which is one polynomial, and then the same monomials in ever more polynomials.
func (b bench) layouts(ctx context.Context) error {
	d, err := telephony.Ensure(ctx, b.dir, telephony.Calls{Each: 32})
	if err != nil {
		return err
	}
	for _, layout := range layouts { // a new cluster is slow at first
		if _, err := b.provision(ctx, b.spark, d, telephony.Shape{Customers: 16}, whatif.WithLayout(layout), whatif.MemoryBudget(0)); err != nil {
			return err
		}
	}
	fmt.Print("\n| Engine | Polynomials × monomials | Combined | Separated | Hybrid |\n|---|--:|--:|--:|--:|\n")
	for _, on := range []struct {
		name string
		db   *engine.Session
	}{{"Spark", b.spark}, {"DuckDB", b.embedded}} {
		for _, size := range [][2]int{{1, 1 << 10}, {1, 1 << 14}, {1, 1 << 18}, {1 << 8, 1 << 10}, {1 << 14, 1 << 4}} {
			s := telephony.Shape{Customers: size[0] * size[1]}
			if size[0] > 1 {
				s.Keys = []string{fmt.Sprintf("Num %% %d AS Area", size[0])}
			}
			line := fmt.Sprintf("%s | %d × %d |", on.name, size[0], size[1])
			if !strings.HasPrefix(line, *only) {
				continue
			}
			for _, layout := range layouts {
				p, err := b.provision(ctx, on.db, d, s, whatif.WithLayout(layout), whatif.MemoryBudget(0))
				if err != nil {
					return err
				}
				line += fmt.Sprintf(" %.2f + %.3f |", p.provision.took.Seconds(), p.eval.took.Seconds())
			}
			fmt.Println("|", line)
		}
	}
	return nil
}
