package planner

// This file plans the tables of attached databases that a FROM clause names.

import (
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// attached plans the attached table that a name means, or returns nil. The keys are those of the given tables that the name could
// mean. They come first, unless the name says more than they do: shop.orders is that database's table even beside a frame called orders.
func (p *planner) attached(name, keys []string, span plan.Span) (plan.Node, error) {
	if !saysMore(name, keys) || len(name) == 1 && isFile(name[0]) {
		return nil, nil
	}
	table, err := p.step.Session.Find(p.ctx, name)
	if table == nil {
		return nil, syntax.At(span, err)
	}
	origin := p.origin("Read", "", span)
	origin.Text = dotted(table.Name.Parts())
	return p.step.Source(plan.NewScan(origin, table)), p.count(1)
}

func saysMore(name, keys []string) bool { return len(keys) == 0 || len(partsOf(keys[0])) < len(name) }

// PartsOf splits the name of a table at its dots. The parts may have quotes.
func PartsOf(name string) []string { return partsOf(name) }
