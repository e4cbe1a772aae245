package provenance

// This file makes a model ready, and evaluates scenarios on it.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/whatif/flat"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// Provenance is a model that is ready to evaluate. It is safe for concurrent use.
type Provenance struct {
	session    *lazy.Session
	model      *Model
	budget     int64
	data       *Data
	compiled   *compiled  // nil if evaluation stays in the engine
	engineOnly engineOnly // why that or the finish does
	baseline   *Outcome
	// rows is Data.KeepRows, once a scenario has needed it.
	rows        *Provenance
	keepingRows sync.Mutex
	finishings  [2]finishing // by Digits
	book        Book
}

// Data is what a provenance was made from. A loaded one has none.
type Data struct {
	// Frames are the query and then its views, and Plans are their plans as they were then.
	Frames []*lazy.Frame
	Plans  []plan.Node
	// KeepRows runs the query again, for a provenance with the same variables that expands no difference.
	KeepRows func(ctx context.Context) (*Provenance, error)
}

// Unchanged checks that the frames still read the same files, and that those have not been written since.
func (d *Data) Unchanged(ctx context.Context) error {
	for i, frame := range d.Frames {
		scan, err := frame.Changed(ctx, d.Plans[i])
		if err != nil {
			return err
		}
		if scan != nil {
			return Refuse(scan.Origin(), "the data has changed since Provision read it; call Provision again")
		}
	}
	return nil
}

// New compiles a model to Go if it fits a budget of bytes, and evaluates its baseline.
func New(ctx context.Context, session *lazy.Session, model *Model, budget int64, data *Data) (*Provenance, error) {
	defer progress.Step(ctx, "Compiling the polynomials")()
	p := &Provenance{session: session, model: model, budget: budget, data: data}
	var err error
	p.compiled, err = p.compile(ctx)
	if model.Monomials.Flat = nil; err != nil && !errors.As(err, &p.engineOnly) {
		return nil, err
	}
	if p.compiled != nil && !flat.Finite(p.compiled.Baseline()) {
		return nil, errOverflow
	}
	if p.baseline, err = p.Estimate(ctx, nil); err != nil {
		return nil, err
	}
	return p, nil
}

// Check refuses a provenance that came from neither Provision nor Load.
func (p *Provenance) Check() error {
	if p == nil || p.model == nil {
		return errors.New("the provenance is nil; get one from whatif.Provision or whatif.Load, and check their error")
	}
	return nil
}

// Session returns the session whose engine holds the model.
func (p *Provenance) Session() *lazy.Session { return p.session }

// Model returns the model.
func (p *Provenance) Model() *Model { return p.model }

// Budget returns the most bytes that the provenance may take in Go.
func (p *Provenance) Budget() int64 { return p.budget }

// Data returns what the provenance was made from, or nil.
func (p *Provenance) Data() *Data { return p.data }

// Compiled reports whether polynomials are evaluated in Go.
func (p *Provenance) Compiled() bool { return p.compiled != nil }

// FinishesInGo reports whether a scenario needs nothing of the engine.
func (p *Provenance) FinishesInGo() bool { return p.compiled != nil && p.compiled.finish != nil }

// Baseline returns the outcome at the defaults.
func (p *Provenance) Baseline() *Outcome { return p.baseline }

// Summary gives the size and the layout in one line.
func (p *Provenance) Summary() string {
	m, where := p.model, "evaluated in the engine"
	if p.Compiled() {
		where = "compiled"
	}
	return fmt.Sprintf("%s, %s, %s; %s layout, %s", wording.Counted(m.Polynomials(), "polynomial"), wording.Counted(m.Monomials.Count, "monomial"),
		wording.Counted(m.Variables()-1, "variable"), m.Monomials.Layout, where)
}

// Setting gives values to a run of variables of one family.
type Setting = flat.Setting

// Eval gives the outcome once the settings are made in order. Where terms cancel that the query subtracts row by row, it
// turns to those rows.
func (p *Provenance) Eval(ctx context.Context, settings []Setting) (*Outcome, error) {
	o, err := p.Estimate(ctx, settings)
	if err != nil || o.result.Doubt == flat.Sure {
		return o, err
	}
	rows, err := p.keptRows(ctx)
	if errors.Is(err, ErrCancels) && o.result.Doubt == flat.Rounded {
		return o, nil
	}
	if o.Release(); err != nil {
		return nil, err
	}
	fromRows, err := rows.Estimate(ctx, settings)
	if err != nil {
		return nil, err
	}
	return &Outcome{provenance: p, fromRows: fromRows}, nil
}

// Estimate is Eval from the polynomials alone. Each is right to about the last digit of its largest terms.
func (p *Provenance) Estimate(ctx context.Context, settings []Setting) (*Outcome, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	o := &Outcome{provenance: p}
	if p.compiled != nil {
		if o.result = p.compiled.Eval(settings); !flat.Finite(o.result.Values) {
			return nil, errOverflow
		}
		return o, nil
	}
	var err error
	o.kept, o.result.Doubt, err = p.evalInEngine(ctx, settings)
	return o, err
}

// ErrCancels refuses a scenario that needs rows which cannot be had.
var ErrCancels = fmt.Errorf("%w: terms cancel in this scenario, and only the query's rows have the digits that are left", ErrUnanswerable)

// keptRows calls Data.KeepRows until it succeeds once.
func (p *Provenance) keptRows(ctx context.Context) (*Provenance, error) {
	if p.data == nil {
		return nil, fmt.Errorf("%w; a loaded provenance has none, so call Provision on the data", ErrCancels)
	}
	p.keepingRows.Lock()
	defer p.keepingRows.Unlock()
	if p.rows != nil {
		return p.rows, nil
	}
	defer progress.Step(ctx, "Reading the rows, since terms cancel")()
	ctx, end := lazy.Begin(ctx)
	defer end()
	err := p.data.Unchanged(ctx)
	if err == nil {
		p.rows, err = p.data.KeepRows(ctx)
	}
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("%w; reading them failed: %w", ErrCancels, err))
	}
	return p.rows, nil
}

var errOverflow = fmt.Errorf("%w: a polynomial overflows, and might not do so as the query does; use smaller values", ErrUnanswerable)

// Each calls do for every number below n, on all cores if that needs nothing of the engine, which uses them all itself.
// It returns the error of the lowest number that has one.
func (p *Provenance) Each(ctx context.Context, n int, do func(i int) error) error {
	workers, block := 1, 1
	if p.compiled != nil {
		workers = min(runtime.GOMAXPROCS(0), n)
		block = max(1, min(64, n/(4*max(1, workers))))
	}
	var next atomic.Int64
	defer progress.Loop(ctx, func() float64 { return min(1, float64(max(0, next.Load()-int64(block)))/float64(max(1, n))) })()
	var mu sync.Mutex
	var failure error
	failedAt := n
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			for start := int(next.Add(int64(block))) - block; start < n; start = int(next.Add(int64(block))) - block {
				for i := start; i < min(start+block, n); i++ {
					if err := cmp.Or(ctx.Err(), do(i)); err != nil {
						next.Store(int64(n))
						mu.Lock()
						defer mu.Unlock()
						if i < failedAt {
							failedAt, failure = i, err
						}
						return
					}
				}
			}
		})
	}
	group.Wait()
	return cmp.Or(ctx.Err(), failure)
}

// query passes each row of the expressions to yield, sorted by the first few of them.
func (p *Provenance) query(ctx context.Context, input plan.Node, exprs []*plan.Expr, sorted int, yield func(row []any) error) error {
	selected := compose.Select(input, exprs...)
	order := compose.Ascending(plan.Refs(selected.Columns()[:sorted])...)
	return p.session.Backend().Query(ctx, compose.Sort(selected, order...), 0, yield)
}
