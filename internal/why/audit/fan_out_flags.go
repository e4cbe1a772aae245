package audit

// This file offers the fixes of a fan-out that pick one partner by its own values: a flag, a status, or the latest time.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

// sample is a preview of the partners in a join. It only suggests fixes, each of which is later run in full.
type sample struct {
	columns []plan.Column
	keys    [][][]any // for each key, all its rows
}

// sample fetches the partners of the first keys, starting with the repeated ones.
func (c *check) sample(p suspect) (s sample) {
	side, key := c.passing(p.join, p.join.Inputs()[p.side]), sideOf(keysOf(p.join), p.side)
	s.columns = slices.DeleteFunc(p.spare(discrete...), func(c plan.Column) bool { // a number that names a row says nothing of it
		return c.Type.Kind == types.KindInt && (strings.HasSuffix(strings.ToLower("_"+c.Name), "_id") || strings.HasSuffix(c.Name, "Id"))
	})
	if len(key) == 0 || len(s.columns) == 0 {
		return sample{}
	}
	slices.SortStableFunc(s.columns, func(a, b plan.Column) int { // booleans first
		return cmp.Compare(min(a.Type.Kind, types.KindInt), min(b.Type.Kind, types.KindInt))
	})
	groups, values, counts := compose.Group(compose.Join(plan.Semi, side, p.join.Inputs()[1-p.side], p.join.Conditions...), key, countRows())
	first := compose.Limit(compose.Select(groups, append([]*plan.Expr{equals(counts[0], 1)}, values...)...), sampleRows/4, 0)
	rows := compose.Join(plan.Semi, side, first, compose.Same(key, plan.Refs(first.Columns()[1:]))...)
	packed := plan.Tuple(key...)
	fetched := c.fetch(compose.Limit(compose.Select(rows, append([]*plan.Expr{packed}, plan.Refs(s.columns)...)...), sampleRows, 0))[0]
	for i, row := range fetched {
		if i == 0 || types.Format(row[0], packed.Type) != types.Format(fetched[i-1][0], packed.Type) {
			s.keys = append(s.keys, nil)
		}
		s.keys[len(s.keys)-1] = append(s.keys[len(s.keys)-1], row[1:])
	}
	if len(fetched) == sampleRows { // the last key may lack rows
		s.keys = s.keys[:len(s.keys)-1]
	}
	return s
}

// tally is what a sample shows of one value of a column.
type tally struct {
	value          any
	keys, repeated int  // the keys that have it, and those of them with several rows
	twice          bool // some key has it in two rows
}

// tallies returns those of the i-th column, with the values that most keys have first.
func (s sample) tallies(i int) (all []*tally) {
	byValue := map[string]*tally{}
	for _, rows := range s.keys {
		seen := map[*tally]bool{}
		for _, row := range rows {
			text := quote.Value(row[i], s.columns[i].Type)
			if byValue[text] == nil {
				byValue[text] = &tally{value: row[i]}
				all = append(all, byValue[text])
			}
			t := byValue[text]
			t.keys, t.repeated, t.twice, seen[t] = t.keys+1, t.repeated+min(1, len(rows)-1), t.twice || seen[t], true
		}
	}
	slices.SortStableFunc(all, func(a, b *tally) int { return b.keys - a.keys })
	return all
}

// flags finds a value that one row of each key has. In any table some value may do so by chance, as the first line number does, so it
// must also be one that picks rows by design.
func (s sample) flags(picks func(column plan.Column, value any) bool) (found []narrowing) {
	repeated := len(slices.DeleteFunc(slices.Clone(s.keys), func(rows [][]any) bool { return len(rows) == 1 }))
	for i, column := range s.columns {
		tallies := slices.DeleteFunc(s.tallies(i), func(t *tally) bool { return t.twice || !picks(column, t.value) })
		for _, t := range tallies[:min(len(tallies), mostRepairs)] {
			if kept := float64(t.keys) / float64(len(s.keys)); kept > leastKept && float64(t.repeated) > leastKept*float64(repeated) {
				found = append(found, narrowing{kept: kept, link: link{columns: []plan.Column{column}, format: being(t.value, column.Type)}})
			}
		}
	}
	return found
}

// marksCurrent reports whether a value marks the row that holds now: it is that of a flag or a status, or the open end of a period.
func marksCurrent(column plan.Column, value any) bool {
	switch end, isTime := value.(time.Time); {
	case column.Type.Temporal():
		return value == nil || isTime && end.Year() >= 2099
	case mentionsAny(column, "current", "latest", "active", "primary", "default", "main", "preferred", "valid", "enabled", "live", "final"):
		return value != nil && !slices.Contains([]string{"false", "0", "n", "no", "f"}, strings.ToLower(fmt.Sprint(value)))
	case mentionsAny(column, "deleted", "archived", "inactive", "obsolete", "superseded", "expired", "cancelled", "canceled", "duplicate"):
		return !slices.Contains([]string{"true", "1", "y", "yes", "t"}, strings.ToLower(fmt.Sprint(value)))
	default:
		return column.Type.Kind == types.KindText && mentionsAny(column, "status")
	}
}

// marksKind reports whether a value may name a kind of row, such as the billing address or the English title.
func marksKind(column plan.Column, value any) bool {
	return column.Type.Kind == types.KindBool && value == true ||
		column.Type.Kind == types.KindText && mentionsAny(column, "type", "kind", "role", "lang", "language", "locale", "scenario", "state")
}

// being gives the format of the condition that a column has a value.
func being(value any, t *types.Type) string {
	switch value {
	case nil:
		return "%s IS NULL"
	case true:
		return "%s"
	case false:
		return "NOT %s"
	default:
		return "%s = " + strings.ReplaceAll(quote.Value(value, t), "%", "%%")
	}
}

// latest keeps the last row of each key, by each time or version that tells its rows apart.
func (c *check) latest(p suspect, s sample) (options []*change.Option) {
	names := lists.Map(plan.ReadBy(sideOf(keysOf(p.join), p.side)...).Columns(p.join.Inputs()[p.side].Columns()), nameOf)
	for i, column := range s.columns {
		counts := mentionsAny(column, "version", "revision", "seq", "sequence")
		if (column.Type.Temporal() || column.Type.Kind == types.KindInt && counts) && !slices.ContainsFunc(s.tallies(i), func(t *tally) bool { return t.twice }) {
			last := "row_number() OVER (PARTITION BY " + strings.Join(names, ", ") + " ORDER BY " + nameOf(column) + " DESC) = 1"
			options = append(options, c.reshaped(p.join, p.side, "SELECT *", "QUALIFY "+last, step{name: "Where", texts: []string{last}}))
		}
	}
	return options
}
