package trace

import (
	bitwise "math/bits"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

// maxBits is how many settings a set of bits tells apart.
const maxBits = 60

// mark is a column of the trace that says under which settings of some choices a row exists. NULL means under all of them:
// the row did not pass through those operators, as a row from the other side of a union does not.
type mark struct {
	column   *plan.Expr
	settings []change.Setting // the first is the query as written
	// single is set if the column holds the index of one setting. Otherwise it holds a bit for each.
	single   bool
	nullable bool
	settled  bool // its rows were repeated for its settings
	parts    bool // it says under which changes a row loses its partners
	subquery bool // it names the setting under which a subquery's totals were computed
	// lenient is set if a setting that is not listed counts as the query as written. Otherwise the mark cannot judge it.
	lenient bool
	// choices are the parts of the query whose changes the mark records.
	choices map[*change.Choice]bool
	indexes map[string]int

	// The mark of a condition has one more bit, which is set in every row and stands for dropping or loosening it. Passed and
	// operands hold the result and the tested value of each of its atoms, from which a repair's constants are made.
	guard            *change.Guard
	passed, operands []*plan.Expr
	recipe           *recipe // kept only for a large input, and until its rows are joined or regrouped
	late             bool    // a constant request is answered from the recipe
}

func newMark(column *plan.Expr, settings []change.Setting, single bool) *mark {
	m := &mark{column: column, settings: settings, single: single, choices: map[*change.Choice]bool{}, indexes: map[string]int{}}
	for i, s := range settings {
		m.indexes[s.Key()] = i
		for _, o := range s {
			m.choices[o.Choice] = true
		}
	}
	return m
}

// covering makes the mark speak for all that some others spoke for, whether or not its settings change those choices.
func (m *mark) covering(others []*mark) *mark {
	for _, other := range others {
		for choice := range other.choices {
			m.choices[choice] = true
		}
	}
	return m
}

// each makes a setting of each option, after the one that changes nothing.
func each(options []*change.Option) []change.Setting {
	settings := []change.Setting{nil}
	for _, o := range options {
		settings = append(settings, change.Setting{o})
	}
	return settings
}

func (m *mark) remap(to func(*plan.Expr) *plan.Expr) *mark {
	mapped := *m
	if mapped.column = to(m.column); mapped.column != m.column {
		mapped.recipe = nil
	}
	for _, list := range []*[]*plan.Expr{&mapped.passed, &mapped.operands} {
		*list = slices.Clone(*list)
		for i, e := range *list {
			if e != nil {
				(*list)[i] = to(e)
			}
		}
	}
	return &mapped
}

// columnsOf lists the marks' own columns.
func columnsOf(marks []*mark) []*plan.Expr {
	return lists.Map(marks, func(m *mark) *plan.Expr { return m.column })
}

// optional returns copies of the marks that may be NULL, for use beside rows that do not have them.
func optional(marks []*mark) []*mark {
	result := make([]*mark, len(marks))
	for i, m := range marks {
		copied := *m
		copied.nullable, result[i] = true, &copied
	}
	return result
}

// tunable returns the atom whose constants a setting can change, or nil.
func (m *mark) tunable() *change.Atom {
	if m.guard == nil {
		return nil
	}
	return m.guard.Tunable()
}

// freeBit is the bit of a guard's mark that is set in every row.
func (m *mark) freeBit() int {
	if m.guard.Count {
		return len(m.settings)
	}
	return len(m.settings) - 1
}

// asWritten is true for the rows that exist when none of the mark's choices is changed.
func (m *mark) asWritten() *plan.Expr {
	want, _ := m.request(nil)
	return m.admits(want.constants(m))
}

// request is what one setting asks of a mark: an index or a bit, and for a tuned guard its constants.
type request struct {
	want  int64
	slots [change.Slots]any
}

// request reports false for a setting that the mark cannot judge.
func (m *mark) request(s change.Setting) (request, bool) {
	own := s.Only(func(o *change.Option) bool { return m.choices[o.Choice] })
	i, listed := m.indexes[own.Key()]
	switch {
	case listed && m.single:
		return request{want: int64(i)}, true
	case listed || m.lenient:
		return request{want: 1 << i}, true
	case m.tunable() == nil || own[0].Tuning == nil:
		return request{}, false
	}
	tuning := own[0].Tuning
	r := request{want: map[change.Base]int64{change.Everything: 1 << m.freeBit(), change.AsWritten: 1}[tuning.Base]}
	r.slots = tuning.Constants()
	return r, true
}

// parameters is a request as expressions: constants, or the columns of a table of requests. An unused slot is nil.
type parameters struct {
	want  *plan.Expr
	slots [change.Slots]*plan.Expr
}

func (r request) constants(m *mark) parameters {
	p := parameters{want: plan.Int(r.want)}
	for i, value := range r.slots {
		if value != nil {
			p.slots[i] = plan.Literal(value, m.operands[0].Type)
		}
	}
	return p
}

// admits is true for the rows that exist under a request.
func (m *mark) admits(p parameters) *plan.Expr {
	passes := call(plan.OpEq, m.column, p.want)
	if !m.single {
		passes = call(plan.OpNe, call(plan.OpBitAnd, m.column, p.want), plan.Int(0))
	}
	if want, constant := p.want.Value.(int64); m.late && constant && want != 0 {
		passes = m.recipe.tests[bitwise.TrailingZeros64(uint64(want))]
	}
	if m.tunable() != nil {
		passes = change.Admits(passes, m.operands[0], p.slots)
	}
	if m.nullable {
		return plan.Or(call(plan.OpIsNull, m.column), passes)
	}
	return passes
}

// bits packs conditions into an integer, the first in its lowest bit.
func bits(conditions []*plan.Expr) *plan.Expr {
	terms := make([]*plan.Expr, len(conditions))
	for i, c := range conditions {
		if terms[i] = plan.Int(1 << i); !c.Is(true) {
			terms[i] = call(plan.OpCase, c, terms[i], plan.Int(0))
		}
	}
	return total(terms)
}

// total adds integers as a balanced tree, which keeps the expression shallow.
func total(terms []*plan.Expr) *plan.Expr {
	switch half := len(terms) / 2; len(terms) {
	case 0:
		return plan.Int(0)
	case 1:
		return terms[0]
	default:
		return call(plan.OpAdd, total(terms[:half]), total(terms[half:]))
	}
}

// satisfied gives, for each row, a bit for each setting under which the marks admit it.
func satisfied(marks []*mark, settings []change.Setting) *plan.Expr {
	conditions := make([]*plan.Expr, len(settings))
	for i, s := range settings {
		var tests []*plan.Expr
		for _, m := range marks {
			r, _ := m.request(s) // the settings were chosen so that every mark can judge them
			tests = append(tests, m.admits(r.constants(m)))
		}
		conditions[i] = plan.And(tests...)
	}
	return bits(conditions)
}

// limitSwaps drops the rows that need more swaps than one repair may make. Without it, each operator's alternatives
// would multiply the copies that the others made.
func (t *Tracer) limitSwaps(r *relation) { r.where(t.fewSwaps(r.marks)) }

func (t *Tracer) fewSwaps(marks []*mark) *plan.Expr {
	var terms []*plan.Expr
	most := 0
	seen := map[*change.Choice]bool{}
	for _, m := range marks {
		if !m.single || len(m.choices) != 1 || len(m.settings) > maxBits || len(m.settings) < 2 || seen[m.settings[1][0].Choice] {
			continue
		}
		seen[m.settings[1][0].Choice] = true
		weights, heaviest := make([]any, len(m.settings)), 0
		for i, s := range m.settings {
			weights[i], heaviest = int64(s.Weight()), max(heaviest, s.Weight())
		}
		weight := call("element", plan.Literal(weights, types.ListOf(types.Int)), call(plan.OpAdd, m.column, plan.Int(1)))
		terms, most = append(terms, call(plan.OpCoalesce, weight, plan.Int(0))), most+heaviest
	}
	if most <= change.MaxWeight {
		return plan.Bool(true)
	}
	if !t.finder.Discover {
		remark(&t.Cuts, "Repairs with more than %d swaps were not tried.", change.MaxWeight)
	}
	return call(plan.OpLe, total(terms), plan.Int(change.MaxWeight))
}
