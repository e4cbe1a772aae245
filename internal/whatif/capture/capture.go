// Package capture runs a rewritten query once, and leaves its provenance in the engine.
//
// Read capture.go first. The variables are listed and numbered (families.go). For each cut, one aggregation groups the data
// by the cut's keys and by the columns that its factors read (cuts.go). The guards and the monomials are made from those
// much smaller tables (monomials.go). A simple aggregation with many variables is summed in Go instead, which is faster
// (folded.go).
package capture

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
	"github.com/wherefore-kernel/wherefore/internal/whatif/rewrite"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// Request is a query to capture.
type Request struct {
	// Query is rewritten to use the views, if there are any.
	Query plan.Node
	// Declared are the plans as the user wrote them: the query, and then the views.
	Declared     []plan.Node
	Layout       provenance.Layout
	MaxMonomials int64
	// Budget is the bytes that the provenance may take in Go. Its rows may be summed there if a family has FoldFrom variables.
	Budget, FoldFrom int64
	// SpreadFrom is the number of kept rows from which they get no polynomials.
	SpreadFrom int64
	// Cautious keeps rows for every expression that may fail, rather than compute it where the query might not.
	Cautious bool
	// AsWritten keeps rows for every number whose terms may cancel within a row.
	AsWritten bool
}

type capturer struct {
	Request
	session *lazy.Session
	model   *provenance.Model
	options rewrite.Options
	scratch []*source.Kept
}

func newCapturer(ctx context.Context, session *lazy.Session, request Request) *capturer {
	c := &capturer{Request: request, session: session, model: &provenance.Model{}}
	c.options = rewrite.Options{
		Families: map[string]*provenance.Family{}, KeepsOwn: map[*provenance.Family]bool{}, Inexact: plan.Set{}, Scattered: plan.Set{},
		Cautious: request.Cautious, AsWritten: request.AsWritten, Unique: c.uniqueness(ctx),
	}
	return c
}

// WorthCaution reports whether a request that failed might succeed if it were Cautious.
func (r Request) WorthCaution(err error) bool {
	_, tooMany := errors.AsType[limitError](err)
	return !tooMany && !errors.Is(err, provenance.ErrUnanswerable) && rewrite.Fallible(r.Query)
}

// Run captures the query's provenance.
func Run(ctx context.Context, session *lazy.Session, request Request) (model *provenance.Model, err error) {
	c := newCapturer(ctx, session, request)
	defer func() {
		if err != nil {
			c.scratch = append(c.scratch, c.model.Tables()...)
		}
		c.release()
	}()
	if err := c.families(ctx); err != nil {
		return nil, err
	}
	sources, folded, err := c.cuts(ctx)
	if err == nil && !folded {
		err = c.monomials(ctx, sources)
	}
	if err == nil {
		err = c.arrange(ctx)
	}
	if err != nil {
		return nil, err
	}
	return c.model, nil
}

func (c *capturer) release() {
	for _, kept := range c.scratch {
		kept.Release()
	}
	c.scratch = nil
}

// cuts rewrites the query and captures its cuts. It starts again if a column or an aggregation proves unfit for polynomials. A query
// that it folded has its monomials already.
func (c *capturer) cuts(ctx context.Context) (_ []*summand, folded bool, _ error) {
	defer progress.Step(ctx, "Running the query with its variables")()
	for {
		result, err := rewrite.Query(c.Query, c.options)
		if err != nil {
			return nil, false, err
		}
		c.model.Finish, c.model.Steps, c.model.Parts = result.Finish, result.Steps, nil
		if folded, err := c.fold(ctx, result.Cuts); folded || err != nil {
			return nil, folded, err
		}
		inexact, scattered, shapes := len(c.options.Inexact), false, &shapes{families: c.options.Families}
		var summands []*summand
		for _, cut := range result.Cuts {
			more, err := c.cut(ctx, cut, shapes)
			if scattered = errors.Is(err, errScattered); scattered {
				c.options.Scattered[cut.Aggregation] = true
				break
			}
			if err != nil {
				return nil, false, err
			}
			summands = append(summands, more...)
		}
		if len(c.options.Inexact) == inexact && !scattered {
			return summands, false, nil
		}
		for _, part := range c.model.Parts {
			if part.Rows != nil {
				part.Rows.Release()
			}
		}
		c.release()
	}
}

const sampledKeys = 2048

// uniqueness answers rewrite.Options.Unique. An answer holds for one rewrite only, since another may give the same join
// more rows.
func (c *capturer) uniqueness(ctx context.Context) func(plan.Node, []*plan.Expr) (bool, error) {
	return func(side plan.Node, key []*plan.Expr) (bool, error) {
		for _, e := range key {
			side = compose.Filter(side, plan.Must(plan.OpIsNotNull, e))
		}
		// A key that repeats mostly does so in the first rows, which spares a pass over them all.
		seen, first := map[string]bool{}, compose.Select(side, append(slices.Clip(key), plan.Bool(true))...)
		rows := 0
		err := c.session.Backend().Query(ctx, first, sampledKeys, func(row []any) error {
			seen[fmt.Sprintf("%#v", row)], rows = true, rows+1
			return nil
		})
		if err != nil || len(seen) < rows {
			return false, err
		}
		grouped, _, counts := compose.Group(side, key, plan.Must(plan.OpCountRows))
		repeated, err := c.session.Count(ctx, compose.Filter(grouped, plan.Must(plan.OpGt, counts[0], plan.Int(1))))
		return repeated == 0, err
	}
}

func (c *capturer) keep(ctx context.Context, n plan.Node) (*source.Kept, error) {
	return c.session.Backend().Keep(ctx, n, "")
}

// number keeps a result with a last column that counts its rows.
func (c *capturer) number(ctx context.Context, n plan.Node) (*source.Kept, error) {
	return c.session.Backend().Keep(ctx, n, compose.Name(len(n.Columns())))
}

// totals runs an aggregation without keys.
func (c *capturer) totals(ctx context.Context, n plan.Node, calls ...*plan.Expr) ([]any, error) {
	grouped, _, _ := compose.Group(n, nil, calls...)
	rows, err := c.session.First(ctx, grouped, 1)
	if err != nil {
		return nil, err
	}
	return rows[0], nil
}

type limitError struct{ error }

func (c *capturer) tooMany(what string) error {
	return limitError{fmt.Errorf("%s, and the limit is %s; merge variables with whatif.Coarsen, or raise whatif.MaxMonomials",
		what, wording.Counted(c.MaxMonomials, "monomial"))}
}
