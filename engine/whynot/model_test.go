package whynot_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
)

// This file models small queries apart from the product: each step can be evaluated in plain Go, be built as a frame,
// and list every change that a repair may make to it.

type row = map[string]any

type step struct {
	kind   string // a builder's name
	a, b   string // the attributes that it uses, which can be swapped
	op     string // a comparison, a type of join, or an aggregate function
	n, m   int64  // constants
	cond   *step  // a join's further conjunct
	by     string
	inputs []*step
	rows   []row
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

// frame builds the query, and numbers its steps as the plan's graph does.
func (s *step) frame(db *engine.Session, ids map[*step]int) *engine.Frame {
	var in [2]*engine.Frame
	for i, input := range s.inputs {
		in[i] = input.frame(db, ids)
	}
	ids[s] = len(ids) + 1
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
		for n := int64(-1); n <= 3*domain && (n <= domain || s.a == "h"); n++ {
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

type generator struct{ *rand.Rand }

func (g generator) pick(from ...string) string { return from[g.IntN(len(from))] }

// value is never NULL in a table's first row, so that every attribute has a type.
func (g generator) value(i int) any {
	if i > 0 && g.IntN(8) == 0 {
		return nil
	}
	return g.Int64N(domain)
}

func (g generator) tables() (t, u []row) {
	for i := range 5 + g.IntN(3) {
		r := row{"id": int64(i % 6), "a": g.value(i), "b": g.value(i)}
		for _, name := range []string{"p", "q"} {
			if r[name] = nil; g.value(i) != nil {
				r[name] = row{"x": g.value(i), "y": g.value(i)}
			}
		}
		for _, name := range []string{"l", "m"} {
			members := []any{}
			for range max(g.IntN(3), 1-i) {
				members = append(members, row{"v": g.value(i), "w": g.value(i)})
			}
			r[name] = members
		}
		t = append(t, r)
	}
	for i := range 4 + g.IntN(3) {
		u = append(u, row{"k": g.value(i), "j": g.value(i), "c": g.value(i), "d": g.value(i)})
	}
	return t, u
}

func (g generator) where(input *step, attributes ...string) *step {
	s := &step{kind: "Where", a: g.pick(attributes...), op: g.pick(comparisonOps...), n: g.Int64N(domain)}
	if g.IntN(3) == 0 {
		if s.op, s.m = g.pick("between", "or", "in"), s.n+1+g.Int64N(2); s.op == "or" {
			s.b = g.pick(attributes...)
		}
	}
	if input != nil {
		s.inputs = []*step{input}
	}
	return s
}

// rows makes a query over the inputs, and lists the attributes that its rows have.
func (g generator) rows(t, u []row) (*step, []string) {
	s, attributes := &step{kind: "From", rows: t}, []string{"id", "a", "b"}
	then := func(next step, inputs ...*step) { next.inputs, s = append([]*step{s}, inputs...), &next }
	maybeFilter := func(among ...string) {
		if g.IntN(2) == 0 {
			s = g.where(s, among...)
		}
	}
	maybeFilter("a", "b")
	switch g.IntN(4) {
	case 0:
		then(step{kind: "Flatten", a: g.pick("p", "q")})
		attributes = append(attributes, "x", "y")
		maybeFilter("x", "y")
	case 1:
		then(step{kind: "Explode", a: g.pick("l", "m"), op: g.pick("", "", "outer")})
		attributes = append(attributes, "e.v", "e.w")
		maybeFilter("e.v", "e.w")
	}
	if g.IntN(2) == 0 {
		other := &step{kind: "From", rows: u}
		if g.IntN(2) == 0 {
			other = g.where(other, "c", "d")
		}
		join := step{kind: "Join", a: g.pick("a", "b"), b: g.pick("k", "j"), op: g.pick("", "", "Left", "Right", "Full", "Semi", "Anti")}
		if g.IntN(3) == 0 {
			join.cond = g.where(nil, "c", "d")
		}
		if then(join, other); join.op != "Semi" && join.op != "Anti" {
			attributes = append(attributes, "c", "d")
		}
		if g.IntN(4) == 0 {
			s = g.where(s, attributes...)
		}
	}
	return s, attributes
}

// query makes a query whose result has the columns g and h, or g and the list hs.
func (g generator) query() *step {
	t, u := g.tables()
	over := func(s step, inputs ...*step) *step { s.inputs = inputs; return &s }
	start := func(kind, op string) *step {
		input, attributes := g.rows(t, u)
		return over(step{kind: kind, op: op, a: g.pick(attributes...), b: g.pick(attributes...)}, input)
	}
	s := start("Select", "")
	if g.IntN(5) < 2 {
		s = start("Agg", g.pick("sum", "count", "max"))
	}
	switch g.IntN(9) {
	case 0:
		return over(step{kind: "Union"}, s, start("Select", ""))
	case 1:
		return over(step{kind: "Distinct", a: "g"}, s)
	case 2:
		by := g.pick("g", "h")
		return over(step{kind: "Limit", by: by, n: 1 + g.Int64N(3)}, over(step{kind: "OrderBy", by: by}, s))
	case 3:
		return over(step{kind: "Nest", a: "g", b: "h"}, s)
	case 4:
		return over(step{kind: "Agg", op: "count", a: "h", b: "g"}, s)
	case 5:
		return g.where(s, "h")
	default:
		return s
	}
}
