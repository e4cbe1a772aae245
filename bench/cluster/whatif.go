package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/bench/internal/telephony"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
)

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
	p.eval, err = b.measure(ctx, func() error {
		outcome, err := pe.Eval(ctx, all)
		if err != nil {
			return err
		}
		got, err := outcome.Collect(ctx)
		if err != nil {
			return err
		}
		return telephony.Check(want, got)
	})
	return p, err
}

// whatIf times benchmark 1, at 128 calls a customer.
func (b bench) whatIf(ctx context.Context) error {
	d, err := telephony.Ensure(ctx, b.dir, telephony.Calls{Each: 128})
	if err != nil {
		return err
	}
	s := telephony.Monthly
	plain, err := b.baseline(ctx, d.Plain(b.spark, s, 1))
	if err != nil {
		return err
	}
	fmt.Print("\n| Work | Time | Jobs | MB shuffled | `Eval` |\n|---|--:|--:|--:|--:|\n")
	fmt.Printf("| the query | %.1f s | %d | %s | |\n", plain.took.Seconds(), plain.jobs, plain.megabytes())
	row := func(name string, opts ...whatif.Option) error {
		if !strings.HasPrefix(name, *only) {
			return nil
		}
		p, err := b.provision(ctx, b.spark, d, s, opts...)
		if err == nil {
			fmt.Printf("| `Provision`, %s | %.1f s (%.1f×) | %d | %s | %.0f ms, %d jobs |\n", name, p.provision.took.Seconds(),
				p.provision.took.Seconds()/plain.took.Seconds(), p.provision.jobs, p.provision.megabytes(), 1000*p.eval.took.Seconds(), p.eval.jobs)
		}
		return err
	}
	for _, layout := range layouts {
		if err := row(layout.String(), whatif.WithLayout(layout), whatif.MemoryBudget(0)); err != nil {
			return err
		}
	}
	return row("hybrid, then compiled", whatif.WithLayout(whatif.Hybrid))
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
