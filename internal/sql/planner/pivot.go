package planner

// This file plans PIVOT. The rows are aggregated by the groups and the keys, and a second aggregation by the groups alone moves
// each result into its column. As in DuckDB, a key's values are compared as text.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// maxPivoted is the most columns that a PIVOT makes.
const maxPivoted = 2000

// pivot is a PIVOT or an UNPIVOT while it is planned.
type pivot struct {
	*planner
	*syntax.Pivot
	env   env
	span  plan.Span
	input plan.Node
	scope *bind.Scope
}

// pivot plans a PIVOT or an UNPIVOT.
func (f *from) pivot(t *syntax.Table) (plan.Node, error) {
	input, err := f.table(t.Source)
	if err != nil {
		return nil, err
	}
	keyword, _ := f.text.Locate(t.Location)
	p := &pivot{planner: f.planner, Pivot: &t.Pivot, env: f.env, span: f.text.PivotSpan(keyword), input: input}
	p.scope = &bind.Scope{Columns: input.Columns(), Args: f.step.Args}
	build := p.widen
	if len(t.ValueNames) > 0 {
		build = p.lengthen
	}
	node, err := build()
	return node, syntax.At(p.span, err)
}

// heading is a value for each of some keys, with the name of its columns.
type heading struct {
	name   string
	values []*plan.Expr // texts
}

func (p *pivot) widen() (plan.Node, error) {
	results, err := lists.TryMap(p.Aggregates, p.result)
	if err != nil {
		return nil, err
	}
	var on []plan.Item
	headings := []heading{{}}
	for _, key := range p.On {
		texts, err := lists.TryMap(key.Exprs, p.asText)
		if err != nil {
			return nil, err
		}
		own, err := p.headings(key, texts)
		if err != nil {
			return nil, err
		}
		if len(headings)*len(own)*len(results) > maxPivoted {
			return nil, fmt.Errorf("the PIVOT would make more than %d columns; list the values that you want with IN", maxPivoted)
		}
		on, headings = append(on, lists.Map(texts, func(e *plan.Expr) plan.Item { return plan.Compute("key", e) })...), combine(headings, own)
	}
	groups, err := p.groups(plan.ReadBy(plan.Exprs(slices.Concat(on, results))...))
	if err != nil {
		return nil, err
	}
	var calls bind.Grouping
	for i, result := range results {
		if results[i].Expr, err = calls.Lift(result.Expr, nil); err != nil {
			return nil, err
		}
	}
	cells := bind.Grouping{Keys: slices.Concat(groups, on), Calls: calls.Calls}
	origin := p.origin("Agg", "Pivot", p.span)
	origin.Text, origin.FromData = p.afterKeyword(), slices.ContainsFunc(p.On, func(key syntax.PivotKey) bool { return key.Enum == syntax.FromData })
	node, err := cells.Plan(origin, p.input)
	if err != nil {
		return nil, err
	}
	return spread(origin, node, cells, len(groups), headings, results)
}

func (p *pivot) afterKeyword() string {
	return p.text.Of(p.text.Between(p.text.First(p.span)+1, p.text.Last(p.span)))
}

// spread gives each heading and result a column. A group has at most one row for a heading, whose value is therefore the greatest.
func spread(origin plan.Origin, node plan.Node, cells bind.Grouping, groups int, headings []heading, results []plan.Item) (plan.Node, error) {
	keys := plan.Keep(node.Columns()[:groups]...)
	items := slices.Clone(keys)
	var calls []plan.Item
	for _, h := range headings {
		var matches []*plan.Expr
		for i, value := range h.values {
			matches = append(matches, plan.Must(plan.OpSame, cells.Keys[groups+i].Ref(), value))
		}
		values := map[plan.ID]*plan.Expr{}
		for _, cell := range cells.Calls {
			call := plan.Compute("cell", plan.Must(plan.OpMax, plan.If(plan.And(matches...), cell.Ref())))
			if calls, values[cell.ID] = append(calls, call), call.Ref(); cell.Expr.Function().Is.Any(plan.Counts) {
				values[cell.ID] = plan.Must(plan.OpCoalesce, call.Ref(), plan.Int(0))
			}
		}
		for _, result := range results {
			value, err := result.Expr.Substitute(values)
			if err != nil {
				return nil, err
			}
			items = append(items, plan.Compute(cmp.Or(h.name+result.Name, "(empty)"), value.Unplaced()))
		}
	}
	grouped, err := plan.NewAggregate(origin, node, keys, calls)
	if err != nil {
		return nil, err
	}
	return plan.NewProject(origin, grouped, items)
}

// result binds an aggregate of the PIVOT. The item's name is what follows a heading in the names of its columns.
func (p *pivot) result(e *syntax.Expr) (plan.Item, error) {
	var filter *syntax.Expr
	e.Walk(func(part *syntax.Expr) bool {
		filter = cmp.Or(filter, part.Filter)
		return true
	})
	if filter != nil {
		return plan.Item{}, refuse(filter.Span, "FILTER in a PIVOT, which DuckDB would drop,", "use CASE in the aggregate's argument")
	}
	bound, err := p.scope.Expr(e)
	if err != nil {
		return plan.Item{}, err
	}
	if !bound.Has(plan.IsAggregate) {
		return plan.Item{}, syntax.Errorf(e.Span, "a PIVOT needs an aggregate here, such as sum or first")
	}
	name := e.Alias
	if name == "" && len(p.Aggregates) > 1 {
		name, err = p.text.Spelling(e)
	}
	if name != "" {
		name = "_" + name
	}
	return plan.Compute(name, bound), err
}

func (p *pivot) asText(e *syntax.Expr) (*plan.Expr, error) {
	bound, err := p.scope.Expr(e)
	if err != nil {
		return nil, err
	}
	return plan.WrittenCast(plan.OpCast, bound, types.Text)
}

// groups returns the columns that GROUP BY lists, or else all those that the PIVOT does not read.
func (p *pivot) groups(read plan.Set) ([]plan.Item, error) {
	if len(p.Groups) == 0 {
		return p.unread(read), nil
	}
	return lists.TryMap(p.Groups, func(name string) (plan.Item, error) {
		column, err := p.scope.Path([]string{name})
		if err != nil {
			return plan.Item{}, err
		}
		return plan.Compute(column.Name, column), nil
	})
}

func (p *pivot) unread(read plan.Set) []plan.Item {
	return plan.Keep(slices.DeleteFunc(plan.Visible(p.input.Columns()), func(c plan.Column) bool { return read[c.ID] })...)
}

// combine pairs each of the first headings with each of the others.
func combine(first, others []heading) (pairs []heading) {
	for _, a := range first {
		if a.name != "" {
			a.name += "_"
		}
		for _, b := range others {
			pairs = append(pairs, heading{a.name + b.name, slices.Concat(a.values, b.values)})
		}
	}
	return pairs
}
