package whatif

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/whatif/capture"
	"github.com/wherefore-kernel/wherefore/internal/whatif/figure"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// ErrUnanswerable is in every error that refuses a query or a scenario because the answer could differ from a rerun. The
// message names the operator and the reason.
var ErrUnanswerable = provenance.ErrUnanswerable

// Provenance is a query's result with polynomials in place of values. It is safe for concurrent use, and lasts as long as
// its session.
type Provenance provenance.Provenance

func (p *Provenance) inner() *provenance.Provenance { return (*provenance.Provenance)(p) }

// Option changes how Provision works.
type Option struct {
	apply func(*settings)
}

type settings struct {
	layout       Layout
	budget       int64
	maxMonomials int64
	foldFrom     int64
	spreadFrom   int64
	views        []*lazy.Frame
	coarser      []capture.Coarser
}

// Layout is how the engine stores polynomials. All layouts give the same answers.
type Layout int

// The layouts.
const (
	Auto      Layout = iota // the one that measures best, which is Separated
	Combined                // a whole polynomial in each row
	Separated               // one monomial in each row
	Hybrid                  // at most 1,024 monomials of one polynomial in each row
)

var layouts = [...]provenance.Layout{provenance.Auto, provenance.Combined, provenance.Separated, provenance.Hybrid}

// String gives the layout's name in lower case.
func (l Layout) String() string {
	if l < Auto || l > Hybrid {
		return fmt.Sprintf("Layout(%d)", int(l))
	}
	return string(layouts[l])
}

// WithLayout sets the layout. It is Auto by default.
func WithLayout(l Layout) Option { return Option{func(s *settings) { s.layout = l }} }

// MemoryBudget sets the most bytes that the provenance may take in Go, where scenarios are fastest. One that needs more is
// evaluated in the engine. It is 256 MiB by default, and 0 keeps all evaluation in the engine.
func MemoryBudget(bytes int64) Option { return Option{func(s *settings) { s.budget = bytes }} }

// MaxMonomials sets the size past which Provision fails. It is 100,000,000 by default.
func MaxMonomials(n int64) Option { return Option{func(s *settings) { s.maxMonomials = n }} }

// Provision runs a query once, and returns its result in terms of the variables that its frames declare.
func Provision(ctx context.Context, q *engine.Frame, opts ...Option) (*Provenance, error) {
	ctx, end := lazy.Begin(ctx)
	defer end()
	s := settings{budget: 256 << 20, maxMonomials: 100_000_000, foldFrom: capture.FoldFrom, spreadFrom: capture.SpreadFrom}
	for _, opt := range opts {
		if opt.apply != nil {
			opt.apply(&s)
		}
	}
	switch {
	case s.layout < Auto || s.layout > Hybrid:
		return nil, fmt.Errorf("%v is not a layout; there are Auto, Combined, Separated and Hybrid", s.layout)
	case s.budget < 0:
		return nil, errors.New("MemoryBudget cannot be negative")
	case s.maxMonomials < 1:
		return nil, errors.New("MaxMonomials must be at least 1")
	}
	defer progress.Step(ctx, "Provisioning")()
	frame := (*lazy.Frame)(q)
	root, data, err := capture.Prepare(ctx, frame, s.views, s.coarser)
	if err != nil {
		return nil, err
	}
	request := capture.Request{
		Query: root, Declared: data.Plans, Layout: layouts[s.layout], MaxMonomials: s.maxMonomials, Budget: s.budget, FoldFrom: s.foldFrom,
		SpreadFrom: s.spreadFrom,
	}
	asWritten := request
	asWritten.AsWritten, asWritten.MaxMonomials = true, math.MaxInt64 // the limit is for the polynomials that were asked for
	data.KeepRows = func(ctx context.Context) (*provenance.Provenance, error) {
		ctx, end := lazy.Begin(ctx)
		defer end()
		p, err := s.provision(ctx, frame.Session(), asWritten, data)
		return p.inner(), err
	}
	return s.provision(ctx, frame.Session(), request, data)
}

func (s *settings) provision(ctx context.Context, session *lazy.Session, request capture.Request, data *provenance.Data) (*Provenance, error) {
	p, err := s.capture(ctx, session, request, data)
	if err == nil || ctx.Err() != nil || !request.WorthCaution(err) {
		return p, err
	}
	// A cast or a logarithm may have failed on a row or in a branch that the query itself never reaches.
	request.Cautious = true
	if p, again := s.capture(ctx, session, request, data); again == nil {
		return p, nil
	}
	return nil, cmp.Or(ctx.Err(), err)
}

func (s *settings) capture(ctx context.Context, session *lazy.Session, request capture.Request, data *provenance.Data) (*Provenance, error) {
	model, err := capture.Run(ctx, session, request)
	if err != nil {
		return nil, err
	}
	model.Noise = figure.NoiseOf(request.Query)
	p, err := provenance.New(ctx, session, model, s.budget, data)
	if err == nil && request.Cautious {
		err = p.Baseline().Try(ctx) // the query itself may be what fails
	}
	if err == nil {
		err = data.Unchanged(ctx) // it was read more than once
	}
	if err != nil {
		for _, table := range model.Tables() {
			table.Release()
		}
		return nil, err
	}
	return (*Provenance)(p), nil
}

// String gives the size, the layout and where scenarios are evaluated. Package display shows the polynomials.
func (p *Provenance) String() string {
	if err := p.inner().Check(); err != nil {
		return err.Error()
	}
	return p.inner().Summary()
}

// Variables lists the variables, sorted by family and then by key. Its columns are family, key and default. The key is
// text, as it stands between brackets. The default is a float, or text if any family is a choice.
func (p *Provenance) Variables() *engine.Frame {
	return p.frame(site.Caller(), "Variables", p.inner().VariablesPlan)
}

// Monomials lists the monomials. Each has the plain columns of its row, and then column, which names its polynomial,
// coefficient, and factors, a list of the variables and bracketed conditions that the coefficient is multiplied by.
func (p *Provenance) Monomials() *engine.Frame {
	return p.frame(site.Caller(), "Monomials", p.inner().MonomialsPlan)
}

func (p *Provenance) frame(at site.Mark, name string, build func(context.Context, plan.Origin) (plan.Node, error)) *engine.Frame {
	call := lazy.Call{
		Name: name,
		Err:  p.inner().Check(),
		Build: func(ctx context.Context, step *lazy.Step) (plan.Node, error) {
			return build(ctx, step.Origin(name, ""))
		},
		StandIn: lazy.StandIn{Name: "pe", Value: p},
		Code:    func(_ lazy.Call, names []string) string { return names[0] + "." + name + "()" },
	}
	if call.Err != nil {
		return (*engine.Frame)(lazy.New(nil, at, call))
	}
	return (*engine.Frame)(lazy.New(p.inner().Session(), at, call))
}

// Using answers a query over base tables through a parameterized view: a join of some of those tables, with variables. A
// table of the query matches one of the view if they read the same source in the same way.
//
// Wherever the query reads a column that the view parameterizes, it must make the inner join that lies below that
// declaration, with at least the same conditions. Otherwise it is unanswerable. Several views apply in their order.
func Using(view *engine.Frame) Option {
	return Option{func(s *settings) { s.views = append(s.views, (*lazy.Frame)(view)) }}
}

// Coarsen merges a family's variables by a coarser key, such as "Zip" or "(Zip, Plan)" for a family that was declared by
// customer. An empty key merges them into one. The provenance is smaller, and exact for the scenarios that it can still
// express: those that give one value to all the variables that were merged. The key reads the frame that the family was
// declared on, and each old key must have only one new key, whatever a choice or a deleted row does.
func Coarsen(family, key string) Option {
	return Option{func(s *settings) { s.coarser = append(s.coarser, capture.Coarser{Family: family, Key: key}) }}
}
