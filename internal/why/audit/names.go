package audit

// This file reads what the names of columns say of them.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
)

var word = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+`)

// mentionsAny reports whether a column's name has one of some words, as is_current and IsCurrent have "current".
func mentionsAny(c plan.Column, words ...string) bool {
	return slices.ContainsFunc(word.FindAllString(c.Name, -1), func(w string) bool { return slices.Contains(words, strings.ToLower(w)) })
}

// stem gives a column's name without the short prefix that may stand for its table, as in ps_partkey.
func stem(c plan.Column) string {
	if prefix, rest, _ := strings.Cut(c.Name, "_"); len(prefix) <= 3 && len(rest) > 3 {
		return strings.ToLower(rest)
	}
	return strings.ToLower(c.Name)
}

// refers reports whether a column is named as a foreign key to the id of some rows, as plan_id is to that of plans.
func refers(c, id plan.Column, rows plan.Node) bool {
	thing, isKey := strings.CutSuffix(strings.ToLower(c.Name), "id")
	if thing = strings.TrimRight(thing, "_y"); !isKey || thing == "" || !strings.EqualFold(id.Name, "id") {
		return false
	}
	from, _ := source(rows, id.Ref())
	table := strings.ToLower(tableOf(from))
	return slices.ContainsFunc([]string{"", "s", "es", "y", "ys", "ies"}, func(ending string) bool { return strings.HasSuffix("_"+table, "_"+thing+ending) })
}

// perUnit reports whether a column is named as the figure for one unit of something, which is there to be taken once for each use.
func perUnit(c plan.Column) bool {
	name := strings.ToLower(c.Name)
	return !strings.Contains(name, "total") && (strings.HasSuffix(name, "price") || mentionsAny(c, "price", "rate", "unit", "per"))
}
