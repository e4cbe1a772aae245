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
//
// Auto is Separated at every size. The others cost a copy of the monomials, which measurements show repaid in one case only:
// Combined on a cluster, for millions of monomials in many polynomials that are evaluated there often.
func WithLayout(l Layout) Option { return Option{func(s *settings) { s.layout = l }} }

// MemoryBudget sets the most bytes that the provenance may take in Go, where scenarios are fastest. One that needs more is
// evaluated in the engine. It is 256 MiB by default, and 0 keeps all evaluation in the engine.
//
// A provenance that fits MemoryBudget is also compiled to flat arrays in Go. A first-degree monomial takes 22 bytes there, or
// 20 if there are more than 65,536 polynomials, and one of degree d takes 8 + 12d. Arithmetic, comparisons, filters, joins, the
// common aggregates, orders and limits after evaluation run in Go too, and a function of kept values is computed once. A
// window, a nested value, a number of more than 18 digits, or a join or grouping of over 250,000 kept rows costs an engine
// query when an outcome's rows are read. Past the budget, or with a guard that calls another function, all evaluation stays in
// the engine.
//
// While it sums in Go, Provision can take a few times MemoryBudget, which engine.MemoryLimit does not count. The engine gets
// its copy of the monomials when they are first displayed, listed or saved.
func MemoryBudget(bytes int64) Option { return Option{func(s *settings) { s.budget = bytes }} }

// MaxMonomials sets the size past which Provision fails. It is 100,000,000 by default.
func MaxMonomials(n int64) Option { return Option{func(s *settings) { s.maxMonomials = n }} }

// Provision runs a query once, and returns its result in terms of the variables that its frames declare.
//
// Rows that the other side of a join can never match are not kept. From 100,000 rows on, neither are groups that a `HAVING` on
// a sum or a count drops whichever rows are deleted, and kept rows get no polynomials: each scenario joins them to its values.
// An aggregation of that many groups keeps its rows too, if its monomials would be about as many as its rows and not fit
// MemoryBudget, or if it would have about a guard for each row on at most 1,000 variables, as `Price * p[Plan] > Cost` can. A
// layout or a budget of 0 keeps those.
//
// A cast or a function such as `ln` may fail for a row that a guard removes, or in a branch of `CASE` that is not taken. So
// `ln`, `log2`, `log10`, `sqrt` and casts from floats to exact numbers are applied after evaluation if they read a variable,
// except in a filter or a join whose input has the same rows in every scenario. If any other expression fails while the
// provenance is built, Provision tries once more, with all that could fail applied after evaluation. A scenario that reaches
// such a row then fails when its rows are read.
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
//
// A declaration in a view changes one column of one table, and its context is the inner joins and filters below it. What stands
// above a view's declarations has no effect.
//
//   - A query that does not read the changed column is answerable, and unaffected.
//   - A query that reads it inside inner joins that have the context's tables and conditions, in any order, is answerable.
//   - A query that reads it anywhere else, or can be matched in two ways, is unanswerable.
//
// Tables match when they read the same source in the same way. Two calls of From are the same source if their rows are equal
// and in the same order, unless that is in doubt, as docs/scenarios.md says. A condition matches if the query states it, or if
// it is an equality that follows from the query's equalities. Optional in a view touches every table of its context. A query's
// own declarations on a table apply first, then the views without value variables, and then the other views, each in order.
func Using(view *engine.Frame) Option {
	return Option{func(s *settings) { s.views = append(s.views, (*lazy.Frame)(view)) }}
}

// Coarsen merges a family's variables by a coarser key, such as "Zip" or "(Zip, Plan)" for a family that was declared by
// customer. An empty key merges them into one. The provenance is smaller, and exact for the scenarios that it can still
// express: those that give one value to all the variables that were merged. The key reads the frame that the family was
// declared on, and each old key must have only one new key, whatever a choice or a deleted row does.
//
// So customers cannot be merged by a plan that is itself a choice. In the key, a list's name stands for its member as in Parameterize.
func Coarsen(family, key string) Option {
	return Option{func(s *settings) { s.coarser = append(s.coarser, capture.Coarser{Family: family, Key: key}) }}
}
