package bind

// This file picks columns by their names, for COLUMNS and for * LIKE.

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

var errNoneMatch = errors.New("no column's name matches")

// columns returns what one use of COLUMNS stands for, and its regular expression if it has one.
func (s *Scope) columns(e *syntax.Expr) ([]plan.Item, *regexp.Regexp, error) {
	items, err := s.star(e)
	if err == nil && len(items) == 0 {
		err = errNoneMatch
	}
	if err != nil || e.Body == nil {
		return items, nil, err
	}
	var inner error
	bound, err := (&Scope{Args: s.Args}).replacing(e.Body, func(part *syntax.Expr) *plan.Expr {
		if part.Class != "STAR" || part.Columns {
			return nil
		}
		all, err := s.star(part) // within COLUMNS, a star is the list of its names
		inner = errors.Join(inner, err)
		return plan.Must("list_value", lists.Map(all, func(item plan.Item) *plan.Expr { return plan.Text(item.Name) })...)
	})
	if err = errors.Join(inner, err); err != nil {
		return nil, nil, err
	}
	chosen, err := Constant(bound)
	if err != nil {
		return nil, nil, err
	}
	var pattern *regexp.Regexp
	switch chosen := chosen.(type) {
	case string:
		if pattern, err = regexp.Compile(chosen); err != nil {
			return nil, nil, err
		}
		items = slices.DeleteFunc(items, func(item plan.Item) bool { return !pattern.MatchString(item.Name) })
	case []any:
		wanted := map[string]bool{}
		for _, member := range chosen {
			name := fmt.Sprint(member)
			if wanted[strings.ToLower(name)] = true; !slices.ContainsFunc(items, func(item plan.Item) bool { return strings.EqualFold(item.Name, name) }) {
				return nil, nil, errNoColumn(name, items)
			}
		}
		items = slices.DeleteFunc(items, func(item plan.Item) bool { return !wanted[strings.ToLower(item.Name)] })
	default:
		return nil, nil, errors.New("COLUMNS takes *, a regular expression, a list of names or a function of a name")
	}
	if len(items) == 0 {
		return nil, nil, errNoneMatch
	}
	return items, pattern, nil
}

// sift returns the columns whose names pass a test such as * LIKE 'a%'.
func (s *Scope) sift(test *syntax.Expr) ([]plan.Item, *regexp.Regexp, error) {
	star := sifted(test)
	if len(star.Replace)+len(star.Rename) > 0 {
		return nil, nil, errors.New("a test of the names cannot follow REPLACE or RENAME")
	}
	if test.Function == "regexp_full_match" && len(star.Exclude)+len(star.QualifiedExclude) == 0 {
		return s.columns(&syntax.Expr{Table: star.Table, Body: test.Children[1]}) // to DuckDB a part of the name is enough here
	}
	items, err := s.star(star)
	if err != nil {
		return nil, nil, err
	}
	tests, err := lists.TryMap(items, func(item plan.Item) (*plan.Expr, error) {
		return (&Scope{Args: s.Args}).replacing(test, func(part *syntax.Expr) *plan.Expr {
			if part == star {
				return plan.Text(item.Name)
			}
			return nil
		})
	})
	if err != nil {
		return nil, nil, err
	}
	passed, err := Constant(plan.Must("list_value", tests...))
	if err != nil {
		return nil, nil, err
	}
	var kept []plan.Item
	for i, passes := range passed.([]any) {
		if passes == true {
			kept = append(kept, items[i])
		}
	}
	if len(kept) == 0 {
		return nil, nil, errNoneMatch
	}
	return kept, nil, nil
}

var backslashed = regexp.MustCompile(`(?s)\\.?`)

// renamed fills in an alias of COLUMNS, in which \0 stands for the column's name, and \1 for the first group of the pattern.
func renamed(alias, name string, pattern *regexp.Regexp) (_ string, err error) {
	groups := []string{name}
	if pattern != nil {
		groups = slices.Concat(groups, pattern.FindStringSubmatch(name)[1:], make([]string, 9))
	}
	filled := backslashed.ReplaceAllStringFunc(alias, func(code string) string {
		if code == `\\` {
			return `\`
		}
		if n := strings.Index("0123456789", code[1:]); len(code) == 2 && n >= 0 && n < len(groups) {
			return groups[n]
		}
		err = fmt.Errorf(`the alias has %s, where \0 can stand for the name, and \1 to \9 for the groups of a regular expression`, code)
		return ""
	})
	if filled == "" {
		return name, err
	}
	return filled, err
}
