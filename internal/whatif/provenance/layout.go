package provenance

// This file stores the monomials in each layout.

import (
	"context"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/whatif/flat"
)

// Layout is how monomials are spread over the rows of their table.
type Layout string

// The layouts.
const (
	Auto      Layout = "auto"
	Combined  Layout = "combined"  // polynomial, list of all its monomials
	Separated Layout = "separated" // polynomial, coefficient, factors
	Hybrid    Layout = "hybrid"    // polynomial, list of at most Chunk monomials
)

// Chunk is the most monomials in a row of the hybrid layout.
const Chunk = 1024

// Monomials is the table of all monomials. Each has Degree factors, padded with One.
type Monomials struct {
	Layout Layout
	Degree int
	Count  int64
	Table  *source.Kept
	// Flat is the same monomials, if they were made in Go. New takes it away.
	Flat *flat.Polynomials
}

// Terms is a plan with one row for each monomial.
type Terms struct {
	plan.Node
	Polynomial, Coefficient *plan.Expr
	Factors                 []*plan.Expr
}

// Row lists the polynomial, the coefficient and the factors, as a row of the separated layout has them.
func (t Terms) Row() []*plan.Expr {
	return append([]*plan.Expr{t.Polynomial, t.Coefficient}, t.Factors...)
}

// Scan reads the monomials one to a row, whatever their layout.
func (m Monomials) Scan() Terms {
	n, columns := compose.Scan(m.Table)
	refs := plan.Refs(columns)
	if m.Layout == Separated {
		return Terms{Node: n, Polynomial: refs[0], Coefficient: refs[1], Factors: refs[2 : 2+m.Degree]}
	}
	n, member := compose.Explode(n, refs[1], false)
	coefficient, factors := m.unpack(member)
	return Terms{Node: n, Polynomial: refs[0], Coefficient: coefficient, Factors: factors}
}

func (m Monomials) unpack(member *plan.Expr) (coefficient *plan.Expr, factors []*plan.Expr) {
	for i := range m.Degree {
		factors = append(factors, compose.Field(member, compose.Name(i)))
	}
	return compose.Field(member, compose.Name(m.Degree)), factors
}

// Arrange copies separated monomials into one of the other layouts.
func (m Monomials) Arrange(ctx context.Context, b backend.Backend, layout Layout) (Monomials, error) {
	terms := m.Scan()
	keys := []*plan.Expr{terms.Polynomial}
	if layout == Hybrid {
		numbered, err := b.Keep(ctx, compose.Select(terms.Node, terms.Row()...), "number")
		if err != nil {
			return Monomials{}, err
		}
		defer numbered.Release()
		m.Table = numbered
		terms = m.Scan()
		keys = []*plan.Expr{terms.Polynomial, plan.Must("//", terms.Columns()[2+m.Degree].Ref(), plan.Int(Chunk))}
	}
	packed := compose.Struct(append(slices.Clone(terms.Factors), terms.Coefficient)...)
	grouped, keys, lists := compose.Group(terms.Node, keys, plan.Must(plan.OpList, packed))
	var err error
	m.Layout = layout
	m.Table, err = b.Keep(ctx, compose.Select(grouped, keys[0], lists[0]), "")
	return m, err
}
