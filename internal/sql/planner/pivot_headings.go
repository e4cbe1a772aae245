package planner

// This file finds the values that a PIVOT makes columns of. Unless they are written as plain constants, that takes a query.

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// headings lists those of a key, whose expressions give these texts.
func (p *pivot) headings(key syntax.PivotKey, texts []*plan.Expr) ([]heading, error) {
	switch {
	case key.Enum == syntax.FromData && len(texts) == 1:
		distinct, err := plan.NewAggregate(plan.Origin{}, p.input, []plan.Item{plan.Compute("value", texts[0])}, nil)
		if err != nil {
			return nil, err
		}
		return p.fetchHeadings(distinct)
	case key.Enum != "":
		return nil, refuse(key.Exprs[0].Span, "a PIVOT on the values of a type, or on a row without IN,", "list the values with IN")
	case len(key.Entries) == 1 && key.Entries[0].Expr.Class == "SUBQUERY" && len(texts) == 1:
		node, err := p.query(key.Entries[0].Expr.Subquery.Node, env{ctes: p.env.ctes})
		if err != nil {
			return nil, err
		}
		if columns := plan.Visible(node.Columns()); len(columns) != 1 {
			return nil, syntax.Errorf(key.Entries[0].Expr.Span, "the subquery gives %d columns, where one is needed", len(columns))
		}
		return p.fetchHeadings(node)
	default:
		return p.listedHeadings(key)
	}
}

// fetchHeadings reads the values of a node's one column, as text and without NULL. They come in the node's order if it has one, and
// otherwise in ascending order of that text.
func (p *pivot) fetchHeadings(node plan.Node) ([]heading, error) {
	text, err := plan.WrittenCast(plan.OpCast, plan.Visible(node.Columns())[0].Ref(), types.Text)
	if err != nil {
		return nil, err
	}
	if node, err = plan.NewFilter(plan.Origin{}, node, plan.Must(plan.OpIsNotNull, text)); err != nil {
		return nil, err
	}
	if node, err = plan.NewProject(plan.Origin{}, node, []plan.Item{plan.Compute("value", text)}); err != nil {
		return nil, err
	}
	if node, err = lower(plan.NewFirst(plan.Origin{}, node, maxPivoted+1, 0)); err != nil {
		return nil, err
	}
	if len(plan.ParametersOf(node)) > 0 {
		return nil, errors.New("a PIVOT that reads an outer query must list its values with IN")
	}
	rows, err := p.step.Session.Fetch(p.ctx, node)
	headings := lists.Map(rows, func(row []any) heading {
		return heading{name: row[0].(string), values: []*plan.Expr{plan.Text(row[0].(string))}}
	})
	if len(rows) > maxPivoted {
		return headings, nil // which are too many, though some may be the same
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(headings, func(h heading) bool {
		repeated := seen[h.name]
		seen[h.name] = true
		return repeated
	}), err
}

func (p *pivot) listedHeadings(key syntax.PivotKey) ([]heading, error) {
	var texts []plan.Item
	for _, entry := range key.Entries {
		values, err := p.entryValues(entry.Expr)
		if err != nil {
			return nil, err
		}
		if len(values) != len(key.Exprs) {
			return nil, syntax.Errorf(entry.Expr.Span, "a member of the list has %d values, where the key has %d", len(values), len(key.Exprs))
		}
		for _, value := range values {
			text, err := plan.WrittenCast(plan.OpCast, value, types.Text)
			if err != nil {
				return nil, err
			}
			texts = append(texts, plan.Compute("value"+strconv.Itoa(len(texts)), text))
		}
	}
	row, err := p.constants(texts)
	if err != nil {
		return nil, err
	}
	headings := make([]heading, len(key.Entries))
	for i, entry := range key.Entries {
		var names []string
		for _, value := range row[i*len(key.Exprs):][:len(key.Exprs)] {
			name, isText := value.(string)
			if !isText {
				name = "NULL"
			}
			names, headings[i].values = append(names, name), append(headings[i].values, plan.Literal(value, types.Text))
		}
		headings[i].name = cmp.Or(entry.Alias, strings.Join(names, "_"))
	}
	return headings, nil
}

// constants computes items that read no column.
func (p *pivot) constants(items []plan.Item) ([]any, error) {
	if !slices.ContainsFunc(items, func(item plan.Item) bool { return item.Expr.Op != plan.OpLiteral }) {
		return lists.Map(items, func(item plan.Item) any { return item.Expr.Value }), nil
	}
	node, err := plan.NewProject(plan.Origin{}, oneRow(), items)
	if err != nil {
		return nil, err
	}
	rows, err := p.step.Session.Fetch(p.ctx, node)
	if err != nil {
		return nil, err
	}
	return rows[0], nil
}

// entryValues binds the constants of one member of a list. A bare name stands for its text.
func (p *pivot) entryValues(e *syntax.Expr) ([]*plan.Expr, error) {
	members := []*syntax.Expr{e}
	if e.Function == "row" {
		members = e.Children
	}
	return lists.TryMap(members, func(member *syntax.Expr) (*plan.Expr, error) {
		if name, bare := bareName(member); bare {
			return plan.Text(name), nil
		}
		return (&bind.Scope{Args: p.step.Args}).Expr(member)
	})
}
