package slip

// This file counts the rows of the result that would be wrong if only some rows passed a condition.

import (
	"math"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
	"github.com/wherefore-kernel/wherefore/internal/why/symptom"
)

// tally follows the result while rows are let through and held back, at a constant cost for each.
type tally struct {
	rows  []weighed
	calls []*plan.Expr
	wrong int
	// exact is set if no wrong group means that the result is right. Otherwise it only means that it may be.
	exact bool
}

// weighed stands for the rows that agree on the columns which are tested, and go to the same group.
type weighed struct {
	group  *group
	count  int
	values []any // for each measure, the count of its argument and then a partial result
}

// group stands for the rows of the result that have the same values in the columns which are not aggregates.
type group struct {
	least, most int // of rows
	rows        int
	measures    []measure
}

// measure follows one aggregate of a group.
type measure struct {
	wanted       any
	leeway       float64
	count        int
	sum          float64
	seen         map[string]int
	equal, worse int // values that are the wanted least or greatest, and those beyond it
}

const unbounded = 1 << 30

// newTally starts with no row let through. The rows are those of the lesson's summary.
func newTally(l lesson, s *symptom.Symptom, rows [][]any) *tally {
	wanted, shown := s.Wanted.Bag(l.keys), map[string]int{}
	var theirs []int
	for _, i := range l.keys {
		theirs = append(theirs, s.Pair[i])
	}
	if l.cuts {
		shown = s.Got.Bag(theirs)
	}
	measured := !l.partial && len(wanted) == len(s.Wanted.Rows) && (!l.hidden || len(l.keys) > 0)
	t := &tally{exact: !l.cuts && !l.partial && (len(l.measures) == 0 || measured) || l.cuts && measured && len(l.measures) > 0}
	t.exact = t.exact && !l.blind
	groups := map[string]*group{}
	for _, row := range s.Wanted.Rows {
		var key []any
		for _, i := range l.keys {
			key = append(key, row[i])
		}
		g := &group{least: 1, most: unbounded}
		if n := wanted[profile.RowKey(key)]; !l.groups && !l.cuts && !l.partial {
			g.least, g.most = n, n
		}
		for i := 0; measured && i < len(l.measures); i++ {
			g.least, g.measures = min(1, len(l.keys)), append(g.measures, measure{wanted: row[l.measures[i]], leeway: l.leeway[s.Pair[l.measures[i]]], seen: map[string]int{}})
		}
		groups[profile.RowKey(key)] = g
	}
	for _, i := range l.measures {
		t.calls = append(t.calls, l.outputs[s.Pair[i]])
	}
	met := map[*group]bool{}
	for _, row := range rows {
		key := profile.RowKey(row[:len(l.keys)])
		if groups[key] == nil {
			// Under a cut, only a row that is shown now and is one row of the input must go.
			if groups[key] = new(group); l.cuts && (shown[key] == 0 || l.groups) {
				groups[key].most = unbounded
			}
		}
		values := row[len(l.keys) : len(l.keys)+1+2*len(l.measures)]
		t.rows, met[groups[key]] = append(t.rows, weighed{groups[key], int(values[0].(int64)), values[1:]}), true
	}
	for _, g := range groups {
		if (met[g] || !l.partial) && t.isWrong(g) {
			t.wrong++
		}
	}
	return t
}

// pass lets a row through if by is 1, and holds it back again if by is -1.
func (t *tally) pass(row, by int) {
	r := t.rows[row]
	g := r.group
	if t.isWrong(g) {
		t.wrong--
	}
	g.rows += by * r.count
	for i := range g.measures {
		m, value, call := &g.measures[i], r.values[2*i+1], t.calls[i]
		if value == nil {
			continue
		}
		x, _ := profile.Number(value)
		m.count, m.sum = m.count+by*int(r.values[2*i].(int64)), m.sum+float64(by)*x
		if call.Distinct {
			key := profile.Key(value)
			if m.seen[key] += by; m.seen[key] == 0 {
				delete(m.seen, key)
			}
		} else if call.Op == plan.OpMin || call.Op == plan.OpMax {
			if order := compare(value, m.wanted); order == 0 {
				m.equal += by
			} else if order < 0 == (call.Op == plan.OpMin) {
				m.worse += by
			}
		}
	}
	if t.isWrong(g) {
		t.wrong++
	}
}

func compare(a, b any) int {
	x, isNumber := profile.Number(a)
	y, both := profile.Number(b)
	switch {
	case profile.Key(a) == profile.Key(b):
		return 0
	case isNumber && both:
		return types.Compare(x, y)
	default:
		return types.Compare(profile.Key(a), profile.Key(b))
	}
}

func (t *tally) isWrong(g *group) bool {
	if g.rows < g.least || g.rows > g.most {
		return true
	}
	for i, m := range g.measures {
		got := m.sum
		switch call := t.calls[i]; {
		case call.Distinct:
			got = float64(len(m.seen))
		case call.Op == plan.OpCount || call.Op == plan.OpCountRows:
			got = float64(m.count)
		case m.count == 0:
			if m.wanted != nil {
				return true
			}
			continue
		case call.Op == plan.OpMin || call.Op == plan.OpMax:
			if m.equal == 0 || m.worse > 0 {
				return true
			}
			continue
		case call.Op == plan.OpAvg:
			got /= float64(m.count)
		}
		if want, isNumber := profile.Number(m.wanted); !isNumber || math.Abs(got-want) > m.leeway+1e-9*math.Abs(want) {
			return true
		}
	}
	return false
}

// wrongWithAll counts the rows that are wrong if all pass.
func (t *tally) wrongWithAll() int {
	for row := range t.rows {
		t.pass(row, 1)
	}
	wrong := t.wrong
	for row := range t.rows {
		t.pass(row, -1)
	}
	return wrong
}
