package slip

// This file finds the tests of one column that leave the fewest rows of the result wrong.

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
)

// predicate is a test of a column against constants.
type predicate struct {
	op     string
	values []any
	wrong  int // rows of the result that it leaves wrong
	among  int // tests of its form
	edge   any // the last value that a range lets through
	beyond any // and the first that it holds back
}

// text writes the test with its keywords in some letter case.
func (p predicate) text(column string, t *types.Type, word func(string) string) string {
	values := lists.Map(p.values, func(value any) string { return literal(value, t) })
	switch {
	case t.Kind == types.KindBool && p.op == "=":
		return word(map[any]string{false: "NOT "}[p.values[0]]) + column
	case strings.HasSuffix(p.op, "IN"):
		return column + " " + word(p.op) + " (" + strings.Join(values, ", ") + ")"
	default:
		return strings.Join(append([]string{column, word(p.op)}, values...), " ")
	}
}

// asStrict writes a bound on numbers with an operator that the user chose, if that takes no more digits.
func (p predicate) asStrict(op string) predicate {
	if _, isNumber := profile.Number(p.edge); !isNumber || op == p.op || op == "<>" || op[0] != p.op[0] {
		return p
	}
	bound := p.values[0]
	if compare(bound, p.edge) == 0 {
		bound = p.beyond
	} else if compare(bound, p.beyond) == 0 {
		bound = p.edge
	}
	if digits := func(x any) int { return len(strings.Trim(profile.Key(x), "-0.")) }; digits(bound) <= digits(p.values[0]) {
		p.op, p.values = op, []any{bound}
	}
	return p
}

// inclusive gives a range's bound as BETWEEN takes it. One before the start of a month becomes the last day of the month before.
func (p predicate) inclusive() any {
	if len(p.op) == 2 {
		return p.values[0]
	}
	if start, ok := p.values[0].(time.Time); ok && p.op == "<" && !start.AddDate(0, 0, -1).Before(p.edge.(time.Time)) {
		return start.AddDate(0, 0, -1)
	}
	return p.edge
}

func literal(value any, t *types.Type) string {
	if _, isMoment := value.(time.Time); isMoment {
		return quote.Text(profile.Key(value))
	}
	if x, isNumber := profile.Number(value); isNumber && x == math.Trunc(x) && math.Abs(x) < 1e15 {
		return profile.Key(x)
	}
	return quote.Value(value, t)
}

// The most values of a column among which pairs are tried, and among which a longer list is grown.
const (
	mostPaired = 12
	mostListed = 300
)

// sweep holds one column's rows by their values, in ascending order.
type sweep struct {
	*tally
	kind    *types.Type
	values  []any
	rows    [][]int
	nulls   []int
	passing int
	bar     int // a test is kept if it leaves fewer rows wrong
	found   []predicate
}

// predicates tries all the simple tests of a column, in time that is linear in its rows.
func (t *tally) predicates(column []any, kind *types.Type, bar int) []predicate {
	s := &sweep{tally: t, kind: kind, values: profile.ValuesOf(column, kind).Distinct, bar: bar}
	places := map[string]int{}
	for i, value := range s.values {
		places[profile.Key(value)] = i
	}
	s.rows = make([][]int, len(s.values))
	for row, value := range column {
		if value == nil {
			s.nulls = append(s.nulls, row)
		} else {
			i := places[profile.Key(value)]
			s.rows[i] = append(s.rows[i], row)
		}
	}
	s.equalities("=", "IN", 1)
	if s.let(s.nulls, 1); len(s.nulls) > 0 {
		s.note("IS NULL", 1)
	}
	s.let(s.nulls, -1)
	s.ranges()
	for _, rows := range s.rows {
		s.let(rows, 1)
	}
	if len(s.nulls) > 0 {
		s.note("IS NOT NULL", 1)
		s.let(s.nulls, 1)
		s.equalities("IS DISTINCT FROM", "", -1)
		s.let(s.nulls, -1)
	}
	if len(s.values) > 2 {
		s.equalities("<>", "NOT IN", -1)
	}
	for _, rows := range s.rows {
		s.let(rows, -1)
	}
	return s.found
}

func (s *sweep) let(rows []int, by int) {
	for _, row := range rows {
		s.pass(row, by)
	}
	s.passing += by * len(rows)
}

func (s *sweep) note(op string, among int, values ...any) {
	if s.wrong < s.bar && s.passing > 0 && s.passing < len(s.tally.rows) {
		s.found = append(s.found, predicate{op, values, s.wrong, among, nil, nil})
	}
}

// equalities lets each value through, or holds it back. Of few values it tries pairs, and of more the list of all that help.
func (s *sweep) equalities(one, list string, by int) {
	before, n := s.wrong, len(s.values)
	var helpful []int
	for i, rows := range s.rows {
		s.let(rows, by)
		if s.note(one, n, s.values[i]); s.wrong < before {
			helpful = append(helpful, i)
		}
		for j := 0; j < i && n <= mostPaired && n > 3 && list != ""; j++ {
			s.let(s.rows[j], by)
			s.note(list, n*(n-1)/2, s.values[j], s.values[i])
			s.let(s.rows[j], -by)
		}
		s.let(rows, -by)
	}
	if k := len(helpful); list == "" || n > mostListed || k < 2 || k > 4 || k == 2 && n <= mostPaired && n > 3 || k == n-1 && n > 3 {
		return
	}
	for _, i := range helpful {
		s.let(s.rows[i], by)
	}
	s.note(list, int(math.Pow(float64(n), float64(len(helpful)))/2), lists.Map(helpful, func(i int) any { return s.values[i] })...)
	for _, i := range helpful {
		s.let(s.rows[i], -by)
	}
}

// ranges lets the values through from the least up, and from the greatest down. Of a run of bounds that do equally well it keeps
// the roundest.
func (s *sweep) ranges() {
	n := len(s.values)
	if !s.kind.Numeric() && !s.kind.Temporal() || n < 3 {
		return
	}
	for _, op := range []string{"<", ">"} {
		order := make([]int, n)
		for i := range order {
			order[i] = i
		}
		if op == ">" {
			slices.Reverse(order)
		}
		best, from, to := s.bar, -1, -1
		for k, i := range order {
			if s.let(s.rows[i], 1); k < n-1 && s.wrong < best {
				best, from, to = s.wrong, k, k
			} else if k < n-1 && s.wrong == best && to == k-1 && from >= 0 {
				to = k
			}
		}
		for _, rows := range s.rows {
			s.let(rows, -1)
		}
		if from >= 0 {
			op, bound := roundest(op, s.values[order[from]], s.values[order[to+1]])
			s.found = append(s.found, predicate{op, []any{bound}, best, n, s.values[order[from]], s.values[order[to+1]]})
		}
	}
}

// roundest gives the bound that a person is likeliest to have written, which lets one value through and not another.
func roundest(op string, in, out any) (string, any) {
	settle := func(bound any) (string, any) {
		if compare(bound, in) == 0 {
			return op + "=", in
		}
		return op, bound
	}
	if a, isMoment := in.(time.Time); isMoment {
		late, early := a, out.(time.Time)
		if op == "<" {
			late, early = early, late
		}
		y, m, d := late.Date()
		for _, start := range []time.Time{time.Date(y, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(y, m, 1, 0, 0, 0, 0, time.UTC), time.Date(y, m, d, 0, 0, 0, 0, time.UTC)} {
			if start.After(early) {
				return map[string]string{"<": "<", ">": ">="}[op], start
			}
		}
		return settle(in)
	}
	a, _ := profile.Number(in)
	b, _ := profile.Number(out)
	for power := 15; power >= -6; power-- {
		for _, times := range []float64{1, 0.5} {
			unit := times * math.Pow10(power)
			if bound := math.Round(math.Ceil(min(a, b)/unit)*unit*1e9) / 1e9; bound <= max(a, b) && bound >= min(a, b) {
				return settle(bound)
			}
		}
	}
	return settle(in)
}
