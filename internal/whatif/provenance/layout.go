package provenance

// This file stores the monomials in each layout, and sums them there.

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

const (
	// Chunk is the most monomials in a row of the hybrid layout.
	Chunk = 1024
	// mostBroadcast is the most factors whose values are handed to every row as one list.
	mostBroadcast = 1 << 22
)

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

// Times multiplies each coefficient by the values of its factors. Values has the columns factor and value.
func (t Terms) Times(values *source.Kept) (plan.Node, *plan.Expr) {
	n, product := t.Node, t.Coefficient
	for _, factor := range t.Factors {
		scan, columns := compose.Scan(values)
		n = compose.Join(plan.Inner, n, scan, plan.Must(plan.OpEq, factor, columns[0].Ref()))
		product = plan.Must(plan.OpMul, product, columns[1].Ref())
	}
	return n, product
}

// evaluate gives each polynomial that has monomials, its value and the size of its terms. Separated monomials are joined to
// their factors. A list of monomials is summed where it lies, against a list of all values.
func (m Monomials) evaluate(values *source.Kept) plan.Node {
	var n plan.Node
	var polynomial, value, size *plan.Expr
	if m.Layout == Separated || values.Count > mostBroadcast {
		terms := m.Scan()
		polynomial = terms.Polynomial
		n, value = terms.Times(values)
		size = plan.Must("abs", value)
	} else {
		pairs, pair := compose.Scan(values)
		all, _, sorted := compose.Group(pairs, nil, plan.Must(plan.OpList, compose.Struct(plan.Refs(pair)...)))
		all = compose.Select(all, compose.Each("list_transform", sorted[0], func(pair *plan.Expr) *plan.Expr {
			return compose.Field(pair, compose.Name(1))
		}))
		lists, columns := compose.Scan(m.Table)
		n, polynomial = compose.Join(plan.Inner, lists, all), columns[0].Ref()
		products := plan.Compute("products", compose.Each("list_transform", columns[1].Ref(), func(member *plan.Expr) *plan.Expr {
			product, factors := m.unpack(member)
			for _, factor := range factors {
				product = plan.Must(plan.OpMul, product, plan.Must("element", all.Columns()[0].Ref(), offset(factor, 1)))
			}
			return product
		}))
		n, value = compose.Extend(n, products), plan.Must("list_sum", products.Ref())
		size = plan.Must("list_sum", compose.Each("list_transform", products.Ref(), func(x *plan.Expr) *plan.Expr { return plan.Must("abs", x) }))
	}
	if m.Layout != Combined || values.Count > mostBroadcast {
		var keys, sums []*plan.Expr
		n, keys, sums = compose.Group(n, []*plan.Expr{polynomial}, plan.Must(plan.OpSum, value), plan.Must(plan.OpSum, size))
		polynomial, value, size = keys[0], sums[0], sums[1]
	}
	return compose.Select(n, polynomial, value, size)
}
