// Package model has small random queries apart from the product: each step can be evaluated in plain Go, be built as a frame, say
// where its rows come from, and list every change that a repair may make to it. Read model.go first.
package model

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
)

// Row is a row by the names of its attributes.
type Row = map[string]any

// Step is an operator over its inputs.
type Step struct {
	Kind       string // a builder's name
	a, b       string // the attributes that it uses, which can be swapped
	op         string // a comparison, a type of join, or an aggregate function
	n, m       int64  // constants
	cond       *Step  // a join's further conjunct
	by         string
	descending bool
	Inputs     []*Step
	rows       []Row
}

var comparisonOps = []string{"=", "<>", "<", "<=", ">", ">="}

const domain = 5 // values are 0 to 4

func get(r Row, path string) any {
	first, rest, nested := strings.Cut(path, ".")
	if inner, ok := r[first].(Row); nested && ok {
		return get(inner, rest)
	} else if nested {
		return nil
	}
	return r[first]
}

func merge(a, b Row) Row {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return both
}

func (s *Step) holds(r Row) bool {
	if s == nil || s.op == "true" {
		return true
	}
	v, ok := get(r, s.a).(int64)
	switch c := cmp.Compare(v, s.n); s.op {
	case "=":
		return ok && c == 0
	case "<>":
		return ok && c != 0
	case "<":
		return ok && c < 0
	case "<=":
		return ok && c <= 0
	case ">":
		return ok && c > 0
	case ">=":
		return ok && c >= 0
	case "or":
		w, known := get(r, s.b).(int64)
		return ok && c > 0 || known && w == s.m
	case "in":
		return ok && (c == 0 || v == s.m)
	default:
		return ok && c >= 0 && v <= s.m
	}
}

func (s *Step) condition() string {
	switch s.op {
	case "between":
		return fmt.Sprintf("%s BETWEEN %d AND %d", s.a, s.n, s.m)
	case "or":
		return fmt.Sprintf("%s > %d OR %s = %d", s.a, s.n, s.b, s.m)
	case "in":
		return fmt.Sprintf("%s IN (%d, %d)", s.a, s.n, s.m)
	default:
		return fmt.Sprintf("%s %s %d", s.a, s.op, s.n)
	}
}

// Order compares two integers with NULL last.
func Order(a, b any) int {
	x, xKnown := a.(int64)
	y, yKnown := b.(int64)
	if xKnown != yKnown {
		return map[bool]int{true: -1, false: 1}[xKnown]
	}
	return cmp.Compare(x, y)
}

// Eval runs the query with some steps replaced.
func (s *Step) Eval(changed map[*Step]*Step) []Row {
	var in [2][]Row
	for i, input := range s.Inputs {
		in[i] = input.Eval(changed)
	}
	return cmp.Or(changed[s], s).apply(in)
}

// apply runs one step over the rows of its inputs.
func (s *Step) apply(in [2][]Row) []Row {
	var out []Row
	switch s.Kind {
	case "From":
		return s.rows
	case "Union":
		return slices.Concat(in[0], in[1])
	case "Join":
		return s.join(in[0], in[1])
	case "Agg", "Nest", "Distinct":
		return s.group(in[0])
	case "Rollup":
		return append(s.group(in[0]), Row{"g": nil, "h": s.total(in[0], s.b)})
	case "Window":
		return s.window(in[0])
	case "First":
		return s.first(in[0])
	case "Sets":
		return s.compareSets(in[0], in[1])
	case "Either":
		return s.either(in[0], in[1])
	case "OrderBy":
		return in[0]
	case "Limit":
		sorted := slices.SortedStableFunc(slices.Values(in[0]), func(x, y Row) int {
			return cmp.Or(Order(x[s.by], y[s.by]), Order(x["g"], y["g"]), Order(x["h"], y["h"]))
		})
		return sorted[:min(len(sorted), int(s.n))]
	}
	for _, r := range in[0] {
		switch s.Kind {
		case "Where":
			if s.holds(r) {
				out = append(out, r)
			}
		case "Flatten":
			out = append(out, merge(r, Row{"x": get(r, s.a+".x"), "y": get(r, s.a+".y")}))
		case "Explode":
			members, _ := r[s.a].([]any)
			if len(members) == 0 && s.op == "outer" {
				members = []any{nil}
			}
			for _, member := range members {
				out = append(out, merge(r, Row{"e": member}))
			}
		case "Select":
			out = append(out, Row{"g": get(r, s.a), "h": get(r, s.b)})
		}
	}
	return out
}

func (s *Step) join(left, right []Row) []Row {
	var out []Row
	matched := map[int]bool{}
	for _, l := range left {
		found := false
		for i, r := range right {
			if l[s.a] != nil && l[s.a] == r[s.b] && s.cond.holds(r) {
				if found, matched[i] = true, true; s.op != "Semi" && s.op != "Anti" {
					out = append(out, merge(l, r))
				}
			}
		}
		if found && s.op == "Semi" || !found && (s.op == "Anti" || s.op == "Left" || s.op == "Full") {
			out = append(out, l)
		}
	}
	for i, r := range right {
		if !matched[i] && (s.op == "Right" || s.op == "Full") {
			out = append(out, r)
		}
	}
	return out
}

func (s *Step) group(rows []Row) []Row {
	var out []Row
	groups := map[[2]any][]any{}
	for _, r := range rows {
		key := [2]any{get(r, s.a)}
		if s.Kind == "Distinct" {
			key[1] = r["h"]
		}
		groups[key] = append(groups[key], get(r, s.b))
	}
	for key, values := range groups {
		var total any
		var members []any
		for _, value := range values {
			members = append(members, Row{"h": value})
			v, known := value.(int64)
			sum, _ := total.(int64)
			switch {
			case s.op == "count":
				total = sum + map[bool]int64{true: 1}[known]
			case known && s.op == "sum":
				total = sum + v
			case known && s.op == "max":
				total = max(sum, v)
			}
		}
		switch s.Kind {
		case "Nest":
			out = append(out, Row{"g": key[0], "hs": members})
		case "Distinct":
			out = append(out, Row{"g": key[0], "h": key[1]})
		default:
			out = append(out, Row{"g": key[0], "h": total})
		}
	}
	return out
}

// Frame builds the query.
func (s *Step) Frame(db *engine.Session) *engine.Frame {
	var in [2]*engine.Frame
	for i, input := range s.Inputs {
		in[i] = input.Frame(db)
	}
	q := in[0]
	switch s.Kind {
	case "From":
		return db.From(s.rows)
	case "Where":
		return q.Where(s.condition())
	case "Flatten":
		return q.Flatten(s.a)
	case "Explode":
		if s.op == "outer" {
			return q.ExplodeOuter(s.a, "e")
		}
		return q.Explode(s.a, "e")
	case "Join":
		on := s.a + " = " + s.b
		if s.cond != nil {
			on += " AND (" + s.cond.condition() + ")"
		}
		return map[string]func(*engine.Frame, string) *engine.Frame{
			"": q.Join, "Left": q.LeftJoin, "Right": q.RightJoin, "Full": q.FullJoin, "Semi": q.SemiJoin, "Anti": q.AntiJoin,
		}[s.op](in[1], on)
	case "Select":
		return q.Select(s.a+" AS g", s.b+" AS h")
	case "Agg":
		return q.GroupBy(s.a + " AS g").Agg(fmt.Sprintf("%s(%s) AS h", s.op, s.b))
	case "Nest":
		return q.Nest("hs", "h")
	case "Union":
		return q.Union(in[1])
	case "Distinct":
		return q.Distinct()
	case "First":
		return q.DistinctOn("g")
	case "Window":
		return q.With("w", s.windowText())
	case "Rollup", "Sets", "Either":
		return s.sql(db, in)
	case "OrderBy":
		return q.OrderBy(s.by)
	default:
		return q.Limit(int(s.n))
	}
}

// Kinds lists those of a query's steps.
func (s *Step) Kinds() []string {
	all := []string{s.Kind}
	for _, input := range s.Inputs {
		all = append(all, input.Kinds()...)
	}
	return all
}
