package lineage

// This file builds the polynomial of a small lineage.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// link pairs the identities of an operator's rows with those of the input's rows that they come from.
type link struct {
	rows     plan.Node
	from, to []*plan.Expr
}

// value is one column of an identity.
type value struct {
	value any
	typ   *types.Type
}

type identity []value

func identityOf(row []any, exprs []*plan.Expr) identity {
	id := make(identity, len(exprs))
	for i, e := range exprs {
		id[i] = value{row[i], e.Type}
	}
	return id
}

func (id identity) key() string {
	return fmt.Sprintf("%q", lists.Map(id, func(v value) string { return fmt.Sprint(v.value == nil, types.Format(v.value, v.typ)) }))
}

// mostFactors is the size of the largest polynomial that is built, before it is factored.
const mostFactors = 120

// expansion turns identities into terms.
type expansion struct {
	*tracer
	// links has the rows that each row of a class is linked to. Where it is nil, such a row stands for itself.
	links   map[*class]map[string][]identity
	factors int
}

// polynomial returns the sum over the matching rows, or nil if that is large.
func (t *tracer) polynomial(top *class) *Term {
	if t.matching.count > fewRows || slices.ContainsFunc(t.order, func(c *class) bool { return c.linked || c.total.count > fewRows }) {
		return nil
	}
	var owners []*class
	links := []link{{rows: t.matching.rows, to: t.matching.ids}}
	for _, c := range t.order {
		links, owners = append(links, c.links...), append(owners, slices.Repeat([]*class{c}, len(c.links))...)
	}
	const mostLinks = 48
	if len(links) > mostLinks {
		return nil
	}
	var fetched [][][]any
	for some := range slices.Chunk(links, 6) { // each has at most the square of fewRows
		fetched = append(fetched, t.together(lists.Map(some, func(l link) plan.Node { return compose.Select(l.rows, slices.Concat(l.from, l.to)...) }))...)
	}
	x := &expansion{tracer: t, links: map[*class]map[string][]identity{}}
	for i, c := range owners {
		if x.links[c] == nil {
			x.links[c] = map[string][]identity{}
		}
		for _, row := range fetched[i+1] {
			l := links[i+1]
			from, to := identityOf(row, l.from).key(), identityOf(row[len(l.from):], l.to)
			if !slices.ContainsFunc(x.links[c][from], func(other identity) bool { return other.key() == to.key() }) {
				x.links[c][from] = append(x.links[c][from], to)
			}
		}
	}
	all := x.sum(top, lists.Map(fetched[0], func(row []any) identity { return identityOf(row, t.matching.ids) }))
	if x.factors > mostFactors || x.factors == 0 {
		return nil
	}
	return all
}

func (x *expansion) sum(c *class, ids []identity) *Term {
	return sum(lists.Map(ids, func(id identity) *Term { return x.term(c, id) }))
}

// term gives the polynomial of one row.
func (x *expansion) term(c *class, id identity) *Term {
	if id[0].value == nil || c.domain || x.factors > mostFactors {
		return product()
	}
	groups := plan.Is[*plan.Aggregate](c.node) || plan.Is[*plan.Distinct](c.node)
	stage := plan.StageOf(c.node)
	if stage != nil && !stage.Light && x.links == nil {
		return x.term(c.inputs[0], x.inside(stage, id))
	}
	if c.opaque || groups && x.links == nil {
		x.factors++
		values := lists.Map(id[1:], func(v value) string { return brief(v.value, v.typ) })
		return &Term{label: Piece{Text: x.name(c.origin), Row: true, Key: strings.Join(values, ", ")}, key: fmt.Sprint(c.number, id.key())}
	}
	linked := x.links[c][id.key()]
	switch n := c.node.(type) {
	case *plan.Scan:
		if stage != nil && stage.Light {
			break
		}
		if stage != nil {
			return x.sum(c.inputs[0], linked)
		}
		if x.tableOf(n) == nil {
			return product()
		}
		x.factors++
		p, place := x.parts[sourceKey(n)], id[0].value.(int64)
		p.want(place)
		return &Term{part: p, place: place, key: fmt.Sprintf("%p %d", p, place)}
	case *plan.Aggregate, *plan.Distinct:
		if len(linked) == 0 { // the total of no rows
			return product()
		}
		if c.origin.Kind == "Intersect" { // it needs a row of each side
			left := slices.DeleteFunc(slices.Clone(linked), func(id identity) bool { return id[0].value != int64(0) })
			return product(x.sum(c.inputs[0], left), x.sum(c.inputs[0], linked[len(left):]))
		}
		return x.sum(c.inputs[0], linked)
	case *plan.Union:
		i := id[0].value.(int64)
		return x.term(c.inputs[i], pick(id, x.identify(n).parts[i]))
	case *plan.Join:
		var factors []*Term
		for i, places := range x.identify(n).parts {
			if at, seeks := x.foundAt(n); !seeks || i == 0 || id[at].value == nil {
				factors = append(factors, x.term(c.inputs[i], pick(id, places)))
			}
		}
		if len(linked) > 0 {
			factors = append(factors, applied("any", x.sum(c.inputs[1], linked)))
		}
		return product(factors...)
	case *plan.Window:
		own := x.term(c.inputs[0], id[:len(x.identify(n.Input).ids)])
		if len(linked) == 0 {
			return own
		}
		if n.Origin().Kind == "AsOfJoin" {
			return product(own, x.sum(c.inputs[0], linked))
		}
		return product(own, applied("over", x.sum(c.inputs[0], linked)))
	case *plan.Explode:
		return x.term(c.inputs[0], id[:len(id)-1])
	case *plan.Project, *plan.Flatten, *plan.Filter, *plan.Sort, *plan.Limit, *plan.Recursion, *plan.LastRound:
	}
	return x.term(c.inputs[0], id)
}
