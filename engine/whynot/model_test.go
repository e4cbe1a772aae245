package whynot_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
)

// This file models small queries apart from the product: each step can be evaluated in plain Go, be built as a frame,
// and list every change that a repair may make to it.

type row = map[string]any

type step struct {
	kind       string // a builder's name
	a, b       string // the attributes that it uses, which can be swapped
	op         string // a comparison, a type of join, or an aggregate function
	n, m       int64  // constants
	cond       *step  // a join's further conjunct
	by         string
	descending bool
	inputs     []*step
	rows       []row
}

var (
	counterpart = map[string]string{
		"a": "b", "b": "a", "p": "q", "q": "p", "l": "m", "m": "l", "k": "j", "j": "k", "c": "d", "d": "c", "e.v": "e.w", "e.w": "e.v",
	}
	comparisonOps = []string{"=", "<>", "<", "<=", ">", ">="}
)

const domain = 5 // values are 0 to 4

func get(r row, path string) any {
	first, rest, nested := strings.Cut(path, ".")
	if inner, ok := r[first].(row); nested && ok {
		return get(inner, rest)
	} else if nested {
		return nil
	}
	return r[first]
}

func merge(a, b row) row {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return both
}

func (s *step) holds(r row) bool {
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

func (s *step) condition() string {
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

// order compares two integers with NULL last.
func order(a, b any) int {
	x, xKnown := a.(int64)
	y, yKnown := b.(int64)
	if xKnown != yKnown {
		return map[bool]int{true: -1, false: 1}[xKnown]
	}
	return cmp.Compare(x, y)
}

// eval runs the query with some steps replaced.
func (s *step) eval(changed map[*step]*step) []row {
	var in [2][]row
	for i, input := range s.inputs {
		in[i] = input.eval(changed)
	}
	s = cmp.Or(changed[s], s)
	var out []row
	switch s.kind {
	case "From":
		return s.rows
	case "Union":
		return slices.Concat(in[0], in[1])
	case "Join":
		return s.join(in[0], in[1])
	case "Agg", "Nest", "Distinct":
		return s.group(in[0])
	case "Rollup":
		return append(s.group(in[0]), row{"g": nil, "h": s.total(in[0], s.b)})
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
		sorted := slices.SortedFunc(slices.Values(in[0]), func(x, y row) int {
			return cmp.Or(order(x[s.by], y[s.by]), order(x["g"], y["g"]), order(x["h"], y["h"]))
		})
		return sorted[:min(len(sorted), int(s.n))]
	}
	for _, r := range in[0] {
		switch s.kind {
		case "Where":
			if s.holds(r) {
				out = append(out, r)
			}
		case "Flatten":
			out = append(out, merge(r, row{"x": get(r, s.a+".x"), "y": get(r, s.a+".y")}))
		case "Explode":
			members, _ := r[s.a].([]any)
			if len(members) == 0 && s.op == "outer" {
				members = []any{nil}
			}
			for _, member := range members {
				out = append(out, merge(r, row{"e": member}))
			}
		case "Select":
			out = append(out, row{"g": get(r, s.a), "h": get(r, s.b)})
		}
	}
	return out
}

func (s *step) join(left, right []row) []row {
	var out []row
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

func (s *step) group(rows []row) []row {
	var out []row
	groups := map[[2]any][]any{}
	for _, r := range rows {
		key := [2]any{get(r, s.a)}
		if s.kind == "Distinct" {
			key[1] = r["h"]
		}
		groups[key] = append(groups[key], get(r, s.b))
	}
	for key, values := range groups {
		var total any
		var members []any
		for _, value := range values {
			members = append(members, row{"h": value})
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
		switch s.kind {
		case "Nest":
			out = append(out, row{"g": key[0], "hs": members})
		case "Distinct":
			out = append(out, row{"g": key[0], "h": key[1]})
		default:
			out = append(out, row{"g": key[0], "h": total})
		}
	}
	return out
}

// frame builds the query.
func (s *step) frame(db *engine.Session) *engine.Frame {
	var in [2]*engine.Frame
	for i, input := range s.inputs {
		in[i] = input.frame(db)
	}
	q := in[0]
	switch s.kind {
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

// edit is one admissible change of a step.
type edit struct {
	of, to *step
	swap   bool
}

func (s *step) edits() []edit {
	var all []edit
	add := func(swap bool, change func(*step)) {
		to := *s
		change(&to)
		all = append(all, edit{s, &to, swap})
	}
	if other, ok := counterpart[s.a]; ok {
		add(true, func(to *step) { to.a = other })
	}
	if other, ok := counterpart[s.b]; ok {
		add(true, func(to *step) { to.b = other })
	}
	switch s.kind {
	case "Where":
		add(false, func(to *step) { to.op = "true" })
		for n := int64(-1); n <= 3*domain && (n <= domain || s.a == "h" || s.a == "w"); n++ {
			add(false, func(to *step) { to.n = n })
			if !slices.Contains(comparisonOps, s.op) {
				add(false, func(to *step) { to.m = n })
			}
			if s.op == "between" {
				add(false, func(to *step) { to.n, to.m = n, n+s.m-s.n })
			}
		}
		for _, op := range comparisonOps {
			if slices.Contains(comparisonOps, s.op) {
				add(false, func(to *step) { to.op = op })
			}
		}
	case "Explode":
		add(false, func(to *step) { to.op = "outer" })
	case "Window":
		add(false, func(to *step) { to.descending = !s.descending })
		if other, ok := counterpart[s.by]; ok {
			add(true, func(to *step) { to.by = other })
		}
	case "First":
		add(false, func(to *step) { to.op = "whole" })
	case "Either":
		for _, e := range s.cond.edits() {
			if e.to.op == s.cond.op || e.to.op == "true" { // beside an OR, only a comparison's constant changes
				add(e.swap, func(to *step) { to.cond = e.to })
			}
		}
	case "Join":
		for _, op := range map[string][]string{"": {"Left", "Right", "Full"}, "Left": {"Full"}, "Right": {"Full"}}[s.op] {
			add(false, func(to *step) { to.op = op })
		}
		if s.cond != nil {
			for _, e := range s.cond.edits() {
				add(e.swap, func(to *step) { to.cond = e.to })
			}
		}
	case "Limit":
		add(false, func(to *step) { to.n = 1000 })
	}
	for _, input := range s.inputs {
		all = append(all, input.edits()...)
	}
	return all
}
