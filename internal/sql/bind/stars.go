package bind

// This file expands * and COLUMNS, alone and inside expressions.

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/wording/nearest"
)

// Spreads reports whether an expression stands for one copy of itself for each of some columns.
func Spreads(e *syntax.Expr) bool {
	return e.Class == "STAR" || sifted(e) != nil || len(columnsIn(e)) > 0
}

// columnsIn finds the uses of COLUMNS in an expression, other than those that are unpacked.
func columnsIn(e *syntax.Expr) (stars []*syntax.Expr) {
	e.Walk(func(part *syntax.Expr) bool {
		if part.Class == "STAR" && part.Columns {
			stars = append(stars, part)
		}
		return part.Class != "STAR" && part.Type != "OPERATOR_UNPACK"
	})
	return stars
}

// sifted returns the star of * LIKE 'a%' or of another such test of its names, or nil.
func sifted(e *syntax.Expr) *syntax.Expr {
	if e.Type == "OPERATOR_NOT" {
		e = e.Children[0]
	}
	tests := strings.Contains(e.Function, "~~") || strings.HasSuffix(e.Function, "like_escape") || e.Function == "regexp_full_match"
	if tests && len(e.Children) > 1 && e.Children[0].Class == "STAR" && !e.Children[0].Columns {
		return e.Children[0]
	}
	return nil
}

// Each binds an expression that Spreads. The copies have no places, since an edit of the text would change them all.
func (s *Scope) Each(e *syntax.Expr) ([]plan.Item, error) {
	if e.Class == "STAR" && !e.Columns {
		return s.star(e)
	}
	stars, choose := columnsIn(e), s.columns
	if sifted(e) != nil {
		stars, choose = []*syntax.Expr{e}, s.sift
	}
	items, pattern, err := choose(stars[0])
	if err != nil {
		return nil, syntax.At(stars[0].Span, err)
	}
	for _, other := range stars[1:] {
		also, _, err := choose(other)
		if err == nil && !slices.EqualFunc(items, also, func(a, b plan.Item) bool { return a.Expr.Key() == b.Expr.Key() }) {
			err = errors.New("each COLUMNS in an expression must stand for the same columns")
		}
		if err != nil {
			return nil, syntax.At(other.Span, err)
		}
	}
	for i, item := range items {
		if e == stars[0] && e.Alias == "" {
			continue
		}
		value := unnamed(item.Expr)
		bound, err := s.replacing(e, func(part *syntax.Expr) *plan.Expr {
			if slices.Contains(stars, part) {
				return value
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if e.Alias != "" {
			if item.Name, err = renamed(e.Alias, item.Name, pattern); err != nil {
				return nil, err
			}
		}
		items[i] = plan.Compute(item.Name, bound.Unplaced())
	}
	return items, nil
}

// Every binds a condition. One that has COLUMNS in it must hold for each of them.
func (s *Scope) Every(e *syntax.Expr) (*plan.Expr, error) {
	if len(columnsIn(e)) == 0 {
		return s.Unpacked(e)
	}
	var parts []*plan.Expr
	var err error
	if e.Type == "CONJUNCTION_AND" {
		parts, err = lists.TryMap(e.Children, s.Every)
	} else {
		var items []plan.Item
		items, err = s.Each(e)
		parts = plan.Exprs(items)
	}
	if err == nil {
		parts, err = lists.TryMap(parts, plan.Condition)
	}
	switch {
	case err != nil:
		return nil, syntax.At(e.Span, err)
	case e.Type == "CONJUNCTION_AND":
		return plan.And(parts...), nil
	default: // the copies have one place between them, and so must stay one conjunct
		return plan.Must(plan.OpCoalesce, plan.And(parts...), plan.Bool(false)).At(e.Span), nil
	}
}

// Unpacked is Expr for an expression that may have *COLUMNS among the arguments of a call.
func (s *Scope) Unpacked(e *syntax.Expr) (*plan.Expr, error) {
	var calls []*syntax.Expr
	e.Walk(func(part *syntax.Expr) bool {
		if slices.ContainsFunc(part.Children, func(arg *syntax.Expr) bool { return arg.Type == "OPERATOR_UNPACK" }) {
			calls = append(calls, part)
		}
		return true
	})
	if calls == nil {
		return s.Expr(e)
	}
	values := map[*syntax.Expr]*plan.Expr{}
	for _, call := range calls {
		var args []*syntax.Expr
		for _, arg := range call.Children {
			if arg.Type != "OPERATOR_UNPACK" {
				args = append(args, arg)
				continue
			}
			if !Spreads(arg.Children[0]) {
				return nil, syntax.Errorf(call.Span, "only * and COLUMNS can be unpacked")
			}
			items, err := s.Each(arg.Children[0])
			if err != nil {
				return nil, syntax.At(call.Span, err)
			}
			for _, item := range items {
				args = append(args, &syntax.Expr{Class: "COLUMN_REF", Type: "COLUMN_REF", Names: []string{item.Name}})
				values[args[len(args)-1]] = unnamed(item.Expr)
			}
		}
		defer func(written []*syntax.Expr) { call.Children = written }(call.Children) // a CTE is bound again for each use
		call.Children = args
	}
	return s.replacing(e, func(part *syntax.Expr) *plan.Expr { return values[part] })
}

// replacing binds an expression, and takes from value the parts for which that gives one.
func (s *Scope) replacing(e *syntax.Expr, value func(*syntax.Expr) *plan.Expr) (*plan.Expr, error) {
	special := s.Special
	defer func() { s.Special = special }()
	s.Special = func(within *Scope, part *syntax.Expr) (*plan.Expr, error) {
		if bound := value(part); bound != nil || special == nil {
			return bound, nil
		}
		return special(within, part)
	}
	return s.Unpacked(e)
}

func unnamed(e *plan.Expr) *plan.Expr {
	e = e.At(e.Span)
	e.Naming = false
	return e
}

// star expands *, table.* and struct.*, with their EXCLUDE, REPLACE and RENAME.
func (s *Scope) star(e *syntax.Expr) ([]plan.Item, error) {
	all, err := s.starred(e.Table)
	if err != nil {
		return nil, err
	}
	items := slices.Clone(all)
	kept := func(c plan.Column) bool {
		return !slices.ContainsFunc(e.QualifiedExclude, func(name syntax.Qualified) bool { return means(name, c) })
	}
	for _, name := range slices.Concat(e.QualifiedExclude, lists.Map(e.Exclude, func(name string) syntax.Qualified { return syntax.Qualified{Column: name} })) {
		merged := s.merged(e, name)
		switch {
		case merged == nil && !slices.ContainsFunc(all, func(item plan.Item) bool { return means(name, item.Column) }):
			return nil, errNoColumn(name.Column, all)
		case merged != nil && !slices.ContainsFunc(merged, kept):
			name.Table = ""
		case merged != nil && !kept(merged[0]): // DuckDB then gives the column in the other table's place
			return nil, fmt.Errorf("EXCLUDE of only the first table's %q, which a join has merged with another's, is not supported; list the columns", name.Column)
		}
		items = slices.DeleteFunc(items, func(item plan.Item) bool { return means(name, item.Column) })
	}
	for _, r := range e.Replace {
		named := func(item plan.Item) bool { return strings.EqualFold(item.Name, r.Key) }
		i := slices.IndexFunc(items, named)
		if i < 0 {
			return nil, errNoColumn(r.Key, items)
		}
		value, err := s.Expr(r.Value)
		if err != nil {
			return nil, err
		}
		table := items[i].Table
		items = slices.Insert(slices.DeleteFunc(items, named), i, plan.Compute(r.Key, value))
		items[i].Table = table
	}
	for i, item := range items {
		for _, r := range e.Rename {
			if merged := s.merged(e, r.Key); merged != nil && means(r.Key, merged[0]) && item.Table == "" {
				r.Key.Table = ""
			}
			if means(r.Key, item.Column) {
				items[i] = plan.Compute(r.Value, unnamed(item.Expr))
			}
		}
	}
	return items, nil
}

// merged returns the tables' own columns that USING has made one, if a qualified name in a bare star means one of them.
func (s *Scope) merged(star *syntax.Expr, name syntax.Qualified) []plan.Column {
	namesakes := slices.DeleteFunc(slices.Clone(s.Columns), func(c plan.Column) bool { return c.Table == "" || !strings.EqualFold(c.Name, name.Column) })
	if star.Table != "" || name.Table == "" || len(plan.Visible(namesakes)) == len(namesakes) ||
		!slices.ContainsFunc(namesakes, func(c plan.Column) bool { return means(name, c) }) {
		return nil
	}
	return namesakes
}

func means(name syntax.Qualified, c plan.Column) bool {
	return strings.EqualFold(name.Column, c.Name) && (name.Table == "" || strings.EqualFold(name.Table, c.Table))
}

func errNoColumn(name string, items []plan.Item) error {
	return fmt.Errorf("no column %q%s", name, nearest.Hint(name, lists.Map(items, func(item plan.Item) string { return item.Name })))
}

// starred returns the columns of a table or the fields of a struct, or without a name all the columns.
func (s *Scope) starred(table string) (items []plan.Item, err error) {
	for _, c := range s.Columns {
		if table == "" && !c.Hidden || table != "" && strings.EqualFold(c.Table, table) {
			items = append(items, s.Named(c.Ref()))
		}
	}
	if len(items) > 0 || table == "" {
		return items, nil
	}
	whole, err := s.Path([]string{table})
	if err != nil || whole.Type.Kind != types.KindStruct {
		return nil, fmt.Errorf("no table or struct is named %q", table)
	}
	for i := range whole.Type.Fields {
		items = append(items, s.Named(plan.Part(whole, i)))
	}
	return items, nil
}
